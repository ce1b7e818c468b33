#!/bin/sh
# A fault planted in the driver costs its own result, with its cause in words and no rate.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda

# planted FAULT STATUS TEXT [ARGUMENT...]: the fault hits vecadd, between two results that pass.
planted() {
    fault=$1 status=$2 cause=$3
    shift 3
    runs 1 FAKE_CUDA_FAULT="$fault" FAKE_CUDA_KERNEL=vecadd \
        run reduction/fp32 vecadd reduction/fp64 --length 100003 -n 2 "$@"
    statuses passed "$status" passed
    reason "$cause"
    says out "$cause"
    holds 'last | .record == "end" and .exit == 1'
}

# on_card FAULT STATUS TEXT [ARGUMENT...]: the fault hits the first of two cards.
on_card() {
    fault=$1 status=$2 cause=$3
    shift 3
    runs 1 FAKE_CUDA_DEVICES=2 FAKE_CUDA_CARD=0 FAKE_CUDA_FAULT="$fault" \
        run vecadd reduction/fp32 --length 2Mi -n 2 --serial "$@"
    statuses "$status" "$status" passed passed
    reason "$cause"
}

test_a_healthy_card_passes() {
    runs 0 run reduction/fp32 vecadd reduction/fp64 --length 100003 -n 2
    statuses passed passed passed
    holds 'results | map(.work) == [400012, 1200036, 800024] and
        map(.check.checked) == [1, 100003, 1]'
}

test_a_kernel_that_does_not_run_is_wrong() {
    for fault in skip skip-late; do
        planted $fault wrong 'values wrong'
        wrong_values 100003 100003 0
    done
    runs 1 FAKE_CUDA_FAULT=skip-late run launch/latency launch/throughput -n 1
    statuses wrong wrong
}

test_one_wrong_value_is_found_and_named() {
    planted wrong-first wrong '1 of 100003 values wrong: c[0]'
    wrong_values 1 100003 0
    planted wrong-last wrong 'c[100002]'
    wrong_values 1 100003 100002
    holds 'results[1].check | .error > 0 and .error < 1e-6'
    planted nan wrong 'nan, not'
    holds 'results[1].check | has("error") | not'
}

test_a_write_past_the_end_is_found() {
    planted overrun wrong "past the end of 'c'"
}

test_a_worker_that_dies_costs_one_result() {
    planted crash error 'the worker process'
    planted exit error 'exited with status 1 after printing'
}

test_a_hang_costs_one_result() {
    planted hang timeout 'no result within 5 s' --timeout 5
}

test_a_drivers_error_costs_one_result() {
    planted illegal-address error 'address'
    runs 4 FAKE_CUDA_FAULT=no-binary FAKE_CUDA_KERNEL=vecadd \
        run reduction/fp32 vecadd reduction/fp64 --length 100003 -n 2
    statuses passed error passed
    reason CUDA_ARCHS
    runs 4 FAKE_CUDA_FAULT=no-room run reduction -s 1 -n 1
    statuses passed error
    reason 'loading kernel reduction_fp64'
}

test_a_wrong_value_is_found_in_any_piece_of_the_check() {
    runs 1 FAKE_CUDA_FAULT=wrong-last run reduction/fp64 -s 1 -n 1
    holds 'results[0].reason | capture("is (?<got>[^,]+), not (?<right>[^;]+)") | .got != .right'
    runs 1 FAKE_CUDA_FAULT=wrong-last run vecadd --length 2^22+1 -n 1
    wrong_values 1 4194305 4194304
}

test_a_wrong_sum_is_found() {
    runs 1 FAKE_CUDA_FAULT=drop-block run reduction/fp32 --length 2^28 -n 1
    statuses wrong
    wrong_values 1 1 0
    for fault in nan skip wrong-first; do
        runs 1 FAKE_CUDA_FAULT=$fault run reduction --length 100003 -n 1
        statuses wrong wrong
    done
}

test_a_copy_that_does_not_happen_is_wrong() {
    runs 1 FAKE_CUDA_FAULT=skip-copy run bus vecadd --length 1001 -n 1
    statuses wrong wrong wrong wrong wrong wrong
}

test_a_card_without_memory_costs_only_its_own_results() {
    runs 3 FAKE_CUDA_DEVICES=2 FAKE_CUDA_CARD=0 FAKE_CUDA_FAULT=oom \
        run vecadd reduction/fp32 --length 2Mi -n 2
    statuses error passed error passed
    reason memory
    holds 'results[0].blame == "other-user"'
}

test_a_false_timer_is_an_error() {
    on_card zero-timer error 'timer'
    on_card fast-timer error 'stop other processes that use the device'
    runs 1 FAKE_CUDA_FAULT=fast-timer run vecadd --length 100003 -n 2 # with the cache flushed
    statuses error
}

test_a_card_that_does_not_open_is_given_up() {
    runs 1 FAKE_CUDA_DEVICES=2 FAKE_CUDA_CARD=0 FAKE_CUDA_FAULT=hang-open \
        run vecadd reduction/fp32 --length 1001 -n 1 --timeout 5
    statuses timeout passed error passed
    reason 'did not open'
}

test_too_little_free_memory_is_an_error_before_any_allocation() {
    runs 3 FAKE_CUDA_FREE_MIB=100 run vecadd
    statuses error
    reason 'out of device memory: 1.5 GiB is needed and 100 MiB is free'
    lacks driver.log alloc
}

test_a_card_closed_to_computing_says_so() {
    runs 3 FAKE_CUDA_FAULT=prohibited run vecadd --length 1
    statuses error
    reason 'closed to computing' 'compute mode'
}

test_an_old_driver_is_named() {
    runs 1 FAKE_CUDA_FAULT=old-driver run vecadd launch/latency --length 1001
    statuses error error
    reason 11.4
}

test_an_unsupported_case_is_no_failure_but_alone_it_is_incomplete() {
    runs 0 run launch/compile vecadd --length 1 -n 1
    statuses unsupported passed
    runs 3 run launch/compile
    statuses unsupported
}

test_the_deadline_ends_a_run() {
    runs 1 FAKE_CUDA_FAULT=hang FAKE_CUDA_KERNEL=reduction run vecadd reduction --length 1 -n 1 \
        --deadline 8
    statuses passed timeout timeout
    reason 'before this row was done' 'before this row began'
    holds 'results[1:] | map(.blame) == ["device", "deadline"]'
}

run_cases "$@"
