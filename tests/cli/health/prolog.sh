#!/bin/sh
# Slurm's prolog fails, which drains the node, only where the job's own cards are at fault.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
mkdir bin
printf '#!/bin/sh\nexec cat >>%s/syslog\n' "$work" >bin/logger
# The fake driver has few kernels, so vecadd joins the cases.
printf '#!/bin/sh\nexec "%s" "$@" vecadd gemm/bf16 --length 1001 --dimension 16 -n 1 --warm-up 1us\n' \
    "$assay" >bin/assay
chmod +x bin/*
export PATH="$work/bin:$PATH" ASSAY_LOGS="$work/logs" FAKE_CUDA_DEVICES=3 SLURM_JOB_ID=77
export GRES_CONF="$work/gres.conf" NVIDIA_GPUS="$work/gpus"

# prolog STATUS VARIABLE=VALUE...
prolog() {
    wanted=$1 got=0
    shift
    rm -rf logs syslog
    eval "${set_up-}"
    env "$@" "${script:-$top_srcdir/config/prolog.sh}" >out 2>err || got=$?
    [ "$got" = "$wanted" ] || fail "with $*, the exit status is $got"
}

test_a_job_without_cards_measures_none() {
    prolog 0 FAKE_CUDA_FAULT=wrong-first
    [ ! -e logs ] || fail 'a job without cards had some measured'
}

test_only_the_jobs_own_cards_are_measured() {
    prolog 0 CUDA_VISIBLE_DEVICES=0,2 FAKE_CUDA_FAULT=wrong-first FAKE_CUDA_CARD=1
    cat logs/* >results
    holds 'results | map(select(.benchmark == "vecadd" and .status == "passed")) | length == 2'
    [ ! -e syslog ] || fail 'a healthy node is in the log'
}

test_a_card_that_is_named_twice_is_measured_once() {
    prolog 0 CUDA_VISIBLE_DEVICES=0,2,0
    cat logs/* >results
    holds 'results | map(select(.benchmark == "vecadd" and .status == "passed")) | length == 2'
}

test_a_faulty_or_missing_card_drains_the_node() {
    prolog 1 CUDA_VISIBLE_DEVICES=0,2 FAKE_CUDA_FAULT=wrong-first FAKE_CUDA_CARD=2
    says syslog 'job 77' 'values wrong'
    prolog 1 CUDA_VISIBLE_DEVICES=2,3
}

test_a_fault_counts_though_no_log_can_be_written() {
    prolog 1 CUDA_VISIBLE_DEVICES=1 FAKE_CUDA_FAULT=wrong-first ASSAY_LOGS=/dev/null/logs
}

test_a_damaged_log_spares_no_card() {
    # shellcheck disable=SC2016
    set_up='mkdir logs && echo "an\":1}" >"logs/$(uname -n)-$(date -u +%Y-%m).jsonl"'
    prolog 1 CUDA_VISIBLE_DEVICES=1 FAKE_CUDA_FAULT=wrong-first
    says syslog 'not a result file' 'values wrong'
    grep -q '"status":"wrong"' logs/* || fail 'the result is not kept'
}

test_a_mistake_in_the_option_file_spares_no_card() {
    mkdir etc
    cp "$top_srcdir/config/prolog.sh" etc
    echo paralel >etc/health.conf
    script=etc/prolog.sh
    prolog 1 CUDA_VISIBLE_DEVICES=1 FAKE_CUDA_FAULT=wrong-first
    says syslog paralel 'values wrong'
    prolog 0 CUDA_VISIBLE_DEVICES=1
}

test_a_card_that_another_job_uses_gets_no_load() {
    with_fake_nvml
    for use in used_mib=3000 processes=2; do
        rm -f driver.log
        prolog 0 CUDA_VISIBLE_DEVICES=0,1 FAKE_NVML1=$use
        says driver.log 'context card=0'
        lacks driver.log card=1
    done
    prolog 1 CUDA_VISIBLE_DEVICES=1 FAKE_NVML1='used_mib=3000 remap_failed=1'
}

test_each_mig_slice_is_measured_in_turn() {
    prolog 0 CUDA_VISIBLE_DEVICES=MIG-fa4e0000,MIG-fa4e0002
    says driver.log 'context card=0' 'context card=2'
    prolog 1 CUDA_VISIBLE_DEVICES=MIG-fa4e0000,MIG-fa4e0002 FAKE_CUDA_FAULT=wrong-first FAKE_CUDA_CARD=2
    # One run cannot reach both, which is no fault of theirs.
    exits 3 CUDA_VISIBLE_DEVICES=MIG-fa4e0000,MIG-fa4e0002 run vecadd --length 1 --expect-devices 2
}

test_slurm_numbers_cards_by_device_file_unless_it_detects_them() {
    mkdir -p gpus/0000:3b:00.0 gpus/0000:3c:00.0 gpus/0000:3d:00.0
    printf 'GPU UUID: \t GPU-fa4e0000-1122\nDevice Minor: \t 2\n' >gpus/0000:3b:00.0/information
    printf 'GPU UUID: \t GPU-????????-????\nDevice Minor: \t 0\n' >gpus/0000:3c:00.0/information
    printf 'GPU UUID: \t GPU-fa4e0002-1122\nDevice Minor: \t 1\n' >gpus/0000:3d:00.0/information
    prolog 0 CUDA_VISIBLE_DEVICES=0,1
    says driver.log 'context card=1' 'context card=2'
    lacks driver.log card=0
    prolog 1 CUDA_VISIBLE_DEVICES=3
    rm driver.log
    prolog 1 CUDA_VISIBLE_DEVICES=3,1
    says driver.log 'context card=2'
    rm driver.log
    echo AutoDetect=nvml >gres.conf
    prolog 0 CUDA_VISIBLE_DEVICES=0,1
    lacks driver.log card=2
}

# Sites keep the copies that they took.
test_the_script_and_options_of_release_1_0_still_work() {
    script=$top_srcdir/tests/data/format1/config/prolog.sh
    prolog 0 CUDA_VISIBLE_DEVICES=0,2 FAKE_CUDA_FAULT=wrong-first FAKE_CUDA_CARD=1
    cat logs/* >results
    holds 'results | map(select(.benchmark == "vecadd" and .status == "passed")) | length == 2'
    prolog 1 CUDA_VISIBLE_DEVICES=0,2 FAKE_CUDA_FAULT=wrong-first FAKE_CUDA_CARD=2
    prolog 1 CUDA_VISIBLE_DEVICES=2,3
    prolog 0 CUDA_VISIBLE_DEVICES=MIG-fa4e0000,MIG-fa4e0002
    prolog 0 CUDA_VISIBLE_DEVICES=1 FAKE_CUDA_FREE_MIB=0
}

test_a_missing_program_drains_no_node() {
    prolog 0 CUDA_VISIBLE_DEVICES=1 ASSAY=missing
    says syslog 'exit status 127'
}

run_cases "$@"
