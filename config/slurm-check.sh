#!/bin/sh
# Runs `assay check` for Slurm, and drains the node with the reason if it fails. In slurm.conf:
#     Prolog=/etc/slurm/slurm-check.sh
#     Epilog=/etc/slurm/slurm-check.sh
#     HealthCheckProgram=/etc/slurm/slurm-check.sh
#     HealthCheckInterval=300
# Options such as `require` and `waive` go into check.conf, beside this script.
PATH=${PATH:-/usr/bin:/bin}:/usr/local/bin # Slurm gives these scripts none
assay=${ASSAY:-assay}
conf=$(dirname "$0")/check.conf
node=${SLURMD_NODENAME-}

# A prolog loads its job's cards, and no others. The other two only read, and take the whole node.
case ${SLURM_SCRIPT_CONTEXT-}:${CUDA_VISIBLE_DEVICES-} in
prolog*: | prolog*:NoDevFiles | :NoDevFiles) exit 0 ;;
epilog*:* | :) unset CUDA_VISIBLE_DEVICES && set -- ;;
*) set -- --quick --slurm ;;
esac

check() {
    report=$("$assay" check --format drain "$@" 2>&1)
    status=$?
    [ $status = 0 ] ||
        echo "${SLURM_JOB_ID:+job $SLURM_JOB_ID, }exit status $status: $report" | logger -s -t assay
}

# Status 2 means that nothing ran, and a mistake in check.conf must not spare the cards.
status=2
[ ! -e "$conf" ] || check "$@" -c "$conf"
[ $status != 2 ] || check "$@"
# Any other status is no fault of the hardware, and no reason to lose the node.
[ $status = 1 ] || exit 0

# A reason that someone else gave stays.
reason=$(echo "$report" | sed -n "s/^[^ ]*$(printf '\t')assay: //p")
[ -z "$node" ] || case $(sinfo -h -N -n "$node" -o %E | sed 1q) in
    '' | none | assay:*)
        scontrol update nodename="$node" state=drain reason="assay: ${reason:-failed}" ||
            echo "scontrol could not drain $node" | logger -s -t assay
        ;;
    esac
exit 1
