#!/bin/sh
# Slurm's check drains a node only where its hardware is at fault, and says why.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml
with_modules cuda nvml
mkdir bin etc
cp "$top_srcdir/config/slurm-check.sh" etc
ln -s "$assay" bin/assay
printf '#!/bin/sh\nexec cat >>%s/syslog\n' "$work" >bin/logger
printf '#!/bin/sh\nprintf "%%s\\n" "$@" >%s/scontrol\n' "$work" >bin/scontrol
# shellcheck disable=SC2016
printf '#!/bin/sh\necho "${DRAINED_FOR:-none}"\n' >bin/sinfo
chmod +x bin/logger bin/scontrol bin/sinfo
export PATH="$work/bin:$PATH" SLURM_CONF="$work/etc/slurm.conf" SLURMD_NODENAME=node12
export FAKE_CUDA_DEVICES=3 FAKE_CUDA_UNITS=4 FAKE_CUDA_MEMORY_MIB=8
wrong='FAKE_CUDA_FAULT=wrong-sm FAKE_CUDA_SM=2'

# health_check STATUS VARIABLE=VALUE...: calls the script on a node that has no past.
health_check() {
    wanted=$1 got=0
    shift
    rm -rf state syslog scontrol driver.log
    env "$@" "${script:-etc/slurm-check.sh}" >out 2>err || got=$?
    [ "$got" = "$wanted" ] || fail "with $*, the exit status is $got: $(cat syslog)"
    [ "$got" = 1 ] || [ ! -e scontrol ] || fail 'the node was drained'
}

prolog() {
    health_check "$@" SLURM_SCRIPT_CONTEXT=prolog_slurmd SLURM_JOB_ID=77
}

drained_for() {
    [ "$(xargs <scontrol)" = "update nodename=node12 state=drain reason=$1" ] ||
        fail "scontrol got $(xargs <scontrol)"
}

# loaded CARD...: just those got a context.
loaded() {
    [ "$(sed -n 's/^context card=\([0-9]*\).*/\1/p' driver.log | sort -u | xargs)" = "$*" ] ||
        fail "the cards under load were not $*"
}

test_a_job_without_cards_is_not_held_up() {
    prolog 0 FAKE_NVML=remap_failed=1
    prolog 0 FAKE_NVML=remap_failed=1 CUDA_VISIBLE_DEVICES=NoDevFiles
}

test_only_the_jobs_own_cards_are_checked_and_each_once() {
    # shellcheck disable=SC2086
    prolog 0 CUDA_VISIBLE_DEVICES=0,2,0 $wrong FAKE_CUDA_CARD=1 FAKE_NVML1=remap_failed=1
    loaded 0 2
    [ ! -e syslog ] || fail 'a healthy node is in the log'
}

test_a_faulty_or_missing_card_drains_the_node() {
    # shellcheck disable=SC2086
    prolog 1 CUDA_VISIBLE_DEVICES=2 $wrong FAKE_CUDA_CARD=2
    drained_for 'assay: GPU2 wrong answer in burn/units on SM 2, in fp32'
    says syslog 'job 77' 'GPU2 wrong answer'
    prolog 1 CUDA_VISIBLE_DEVICES=3
    drained_for 'assay: missing GPU'
}

test_a_fault_counts_though_nothing_can_be_saved() {
    # shellcheck disable=SC2086
    prolog 1 CUDA_VISIBLE_DEVICES=1 $wrong XDG_STATE_HOME=/dev/null/state
}

test_the_epilog_and_the_health_check_read_every_card_and_load_none() {
    health_check 0
    health_check 1 FAKE_NVML1=remap_failed=1
    drained_for 'assay: GPU1 row remapping failed'
    health_check 1 FAKE_NVML1=remap_failed=1 SLURM_SCRIPT_CONTEXT=epilog_slurmd CUDA_VISIBLE_DEVICES=0
    drained_for 'assay: GPU1 row remapping failed'
    [ ! -e driver.log ] || fail 'a context was opened'
}

test_only_our_own_reason_is_replaced_and_a_call_by_hand_drains_nothing() {
    export FAKE_NVML1=remap_failed=1
    health_check 1 'DRAINED_FOR=assay: GPU0 Xid 79'
    drained_for 'assay: GPU1 row remapping failed'
    health_check 1 'DRAINED_FOR=new fans'
    [ ! -e scontrol ] || fail "the administrator's reason is lost"
    health_check 1 SLURMD_NODENAME=
    [ ! -e scontrol ] || fail 'a call by hand drained the node'
}

test_a_silent_sinfo_spares_no_node_and_a_failed_drain_is_logged() {
    echo 'exit 1' | tee bin/sinfo >>bin/scontrol
    health_check 1 FAKE_NVML1=remap_failed=1
    drained_for 'assay: GPU1 row remapping failed'
    says syslog 'could not drain node12'
}

test_the_option_file_counts_and_a_mistake_in_it_spares_no_card() {
    echo 'expect-devices 4' >etc/check.conf
    health_check 1
    echo requier >etc/check.conf
    health_check 1 FAKE_NVML1=remap_failed=1
    says syslog requier 'row remapping failed'
    health_check 0
}

test_a_card_that_another_job_uses_gets_no_load() {
    for use in used_mib=3000 processes=2; do
        prolog 0 CUDA_VISIBLE_DEVICES=0,1 FAKE_NVML1=$use
        loaded 0
    done
    prolog 1 CUDA_VISIBLE_DEVICES=1 FAKE_NVML1='used_mib=3000 remap_failed=1'
}

test_each_mig_slice_is_loaded_in_turn() {
    export FAKE_NVML=mig=1 CUDA_VISIBLE_DEVICES=MIG-fa4e0000,MIG-fa4e0002
    prolog 0
    loaded 0 2
    # shellcheck disable=SC2086
    prolog 1 $wrong FAKE_CUDA_CARD=2
    # One run cannot reach both, which is no fault of theirs.
    exits 3 FAKE_NVML= run vecadd --length 1 --expect-devices 2
}

test_slurm_numbers_cards_by_device_file_unless_it_detects_them() {
    gpus=$ASSAY_HOST_ROOT/proc/driver/nvidia/gpus
    put "$gpus/0000:3b:00.0" 'information=GPU UUID: \t GPU-fa4e0000-1122\nDevice Minor: \t 2'
    put "$gpus/0000:3c:00.0" 'information=GPU UUID: \t GPU-????????-????\nDevice Minor: \t 0'
    put "$gpus/0000:3d:00.0" 'information=GPU UUID: \t GPU-fa4e0002-1122\nDevice Minor: \t 1'
    echo '# AutoDetect=nvml' >etc/gres.conf
    prolog 0 CUDA_VISIBLE_DEVICES=0,1
    loaded 1 2
    prolog 1 CUDA_VISIBLE_DEVICES=3,1
    loaded 2
    echo autodetect=nvml >etc/gres.conf
    prolog 0 CUDA_VISIBLE_DEVICES=0
    loaded 0
}

test_a_missing_program_drains_no_node() {
    prolog 0 CUDA_VISIBLE_DEVICES=1 ASSAY=missing
    says syslog 'exit status 127'
}

# Sites keep the copies that they took. The fake driver has few kernels, so vecadd joins the cases.
test_the_script_and_options_of_release_1_0_still_work() {
    rm bin/assay
    printf '#!/bin/sh\nexec "%s" "$@" vecadd gemm/bf16 --length 1001 --dimension 16 -n 1 --warm-up 1us\n' \
        "$top_builddir/assay" >bin/assay
    chmod +x bin/assay
    unset FAKE_CUDA_UNITS FAKE_CUDA_MEMORY_MIB
    export ASSAY_LOGS="$work/logs" LD_LIBRARY_PATH="$top_builddir/tests/fake/cuda"
    script=$top_srcdir/tests/data/format1/config/prolog.sh
    prolog 0 CUDA_VISIBLE_DEVICES=0,2 FAKE_CUDA_FAULT=wrong-first FAKE_CUDA_CARD=1
    cat logs/* >results
    holds 'results | map(select(.benchmark == "vecadd" and .status == "passed")) | length == 2'
    prolog 1 CUDA_VISIBLE_DEVICES=0,2 FAKE_CUDA_FAULT=wrong-first FAKE_CUDA_CARD=2
    prolog 1 CUDA_VISIBLE_DEVICES=2,3
    prolog 0 CUDA_VISIBLE_DEVICES=MIG-fa4e0000,MIG-fa4e0002
    prolog 0 CUDA_VISIBLE_DEVICES=1 FAKE_CUDA_FREE_MIB=0
}

run_cases "$@"
