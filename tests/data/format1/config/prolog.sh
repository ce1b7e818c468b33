#!/bin/sh
# Checks a job's GPUs before it starts. Put it beside health.conf, and in slurm.conf write
#     Prolog=/etc/slurm/prolog.sh
# Slurm gives a prolog no PATH, and drains the node if it fails.
PATH=${PATH:-/usr/bin:/bin}:/usr/local/bin
assay=${ASSAY:-assay}
folder=${ASSAY_LOGS:-/var/log/assay}

# Slurm names the job's cards here. The others may be busy with other jobs.
case ${CUDA_VISIBLE_DEVICES-} in '' | NoDevFiles) exit 0 ;; esac
cards=$(echo "$CUDA_VISIBLE_DEVICES" | tr , '\n' | grep -c .)
# It counts them as nvidia-smi does.
export CUDA_DEVICE_ORDER=PCI_BUS_ID

# A full or read-only disk must not spare the cards their check.
set -- -o "$folder/$(uname -n)-$(date -u +%Y-%m).jsonl"
{ mkdir -p "$folder" && touch "$2"; } 2>/dev/null || set -- --no-save

report=$("$assay" run -q -b cuda -c "$(dirname "$0")/health.conf" --expect-devices "$cards" "$@" 2>&1)
status=$?
[ $status = 0 ] || printf 'job %s, exit status %s:\n%s\n' "${SLURM_JOB_ID-}" $status "$report" | logger -s -t assay
# Any other status is a fault of the installation, and no reason to lose the node.
[ $status != 1 ]
