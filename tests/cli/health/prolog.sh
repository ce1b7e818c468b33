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

# prolog STATUS VARIABLE=VALUE...
prolog() {
    wanted=$1 got=0
    shift
    rm -rf logs syslog
    env "$@" "$top_srcdir/config/prolog.sh" >out 2>err || got=$?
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

test_a_faulty_or_missing_card_drains_the_node() {
    prolog 1 CUDA_VISIBLE_DEVICES=0,2 FAKE_CUDA_FAULT=wrong-first FAKE_CUDA_CARD=2
    says syslog 'job 77' 'values wrong'
    prolog 1 CUDA_VISIBLE_DEVICES=2,3
}

test_a_fault_counts_though_no_log_can_be_written() {
    prolog 1 CUDA_VISIBLE_DEVICES=1 FAKE_CUDA_FAULT=wrong-first ASSAY_LOGS=/dev/null/logs
}

test_a_missing_program_drains_no_node() {
    prolog 0 CUDA_VISIBLE_DEVICES=1 ASSAY=missing
    says syslog 'exit status 127'
}

run_cases "$@"
