#!/bin/sh
# Checks a job's GPUs before it starts. Put it beside health.conf, and in slurm.conf write
#     Prolog=/etc/slurm/prolog.sh
# Slurm gives a prolog no PATH, and drains the node if it fails.
PATH=${PATH:-/usr/bin:/bin}:/usr/local/bin
assay=${ASSAY:-assay}
logs=${ASSAY_LOGS:-/var/log/assay}
gres_conf=${GRES_CONF:-$(dirname "${SLURM_CONF:-/etc/slurm/slurm.conf}")/gres.conf}
driver_gpus=${NVIDIA_GPUS:-/proc/driver/nvidia/gpus}
export LC_ALL=C CUDA_DEVICE_ORDER=PCI_BUS_ID

# Slurm names the job's cards here. The others may be busy with other jobs.
case ${CUDA_VISIBLE_DEVICES-} in '' | NoDevFiles) exit 0 ;; esac

# With AutoDetect, Slurm numbers cards by their PCI addresses, as CUDA now does. Without, it numbers
# them by their device files, /dev/nvidiaN. Prints nothing for a card that the driver does not have.
cuda_name() {
    number=$1
    set -- "$driver_gpus"/*/information
    if [ ! -r "$1" ] || grep -q -i -s '^[^#]*AutoDetect=nv' "$gres_conf"; then
        echo "$number"
        return
    fi
    awk -v minor="$number" 'FNR == 1 { cards++ } /^GPU UUID:/ { uuid[cards] = $3 }
        /^Device Minor:/ && $3 == minor { own = cards }
        END { if (own) print uuid[own] ~ /^GPU-[0-9a-f]/ ? uuid[own] : own - 1 }' "$@"
}

# measure CARDS COUNT ARGUMENT...: a card that another job uses has only its error counters read.
measure() {
    visible=$1 expected=$2
    shift 2
    report=$(CUDA_VISIBLE_DEVICES=$visible "$assay" run -q -b cuda --idle-only \
        --expect-devices "$expected" "$@" 2>&1)
    status=$?
    [ $status = 0 ] || [ "$report" = "${logged-}" ] ||
        printf 'job %s, exit status %s:\n%s\n' "${SLURM_JOB_ID-}" $status "$report" | logger -s -t assay
    logged=$report
    # Any other status is a fault of the installation, and no reason to lose the node.
    [ $status != 1 ] || failed=true
    [ $status != 2 ]
}

# Status 2 means that nothing ran. A damaged log or a read-only disk must not spare the cards.
measure_and_log() {
    mkdir -p "$logs" 2>/dev/null
    measure "$@" -o "$logs/$(uname -n)-$(date -u +%Y-%m).jsonl" ||
        measure "$@" -o "$logs/$(uname -n)-$(date -u +%Y-%m-%d).jsonl" ||
        measure "$@" --no-save
}

# Nor must a mistake in health.conf.
check() {
    measure_and_log "$@" -c "$(dirname "$0")/health.conf" ||
        measure_and_log "$@" memory/triad flops/fp32 --parallel --deadline 1m
}

failed=false cards='' absent='' count=0
# CUDA shows no card at all if one is named twice.
for name in $(echo "$CUDA_VISIBLE_DEVICES" | tr , '\n' | awk '!seen[$0]++'); do
    case $name in
    MIG-*) check "$name" 1 ;; # CUDA shows a process one slice
    *)
        case $name in [0-9]*) name=$(cuda_name "$name") ;; esac
        # CUDA reads no further than a card that is not there, so those come last.
        if [ -n "$name" ]; then cards=$cards,$name; else absent=$absent,GPU-absent; fi
        count=$((count + 1))
        ;;
    esac
done
cards=$cards$absent
[ $count = 0 ] || check "${cards#,}" $count
[ $failed = false ]
