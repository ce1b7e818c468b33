#!/bin/sh
# Every case fails when its kernel or its copy does nothing, or a little less than it should.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl

all_wrong() {
    holds "results | map(select(.status != \"unsupported\")) |
        length >= $1 and all(.status == \"wrong\" and (has(\"median\") | not))"
}

test_a_skipped_kernel_is_wrong() {
    runs 1 "$shim" SHIM_CL_FAULT=skip-kernel run -b opencl -s 1 -n 1 --length 100003 \
        vecadd memory flops launch reduction ep
    all_wrong 19
}

test_a_flipped_first_value_is_wrong() {
    runs 1 "$shim" SHIM_CL_FAULT=flip-first run -b opencl -s 1 -n 1 --length 100003 \
        vecadd memory flops launch/compile reduction/fp32
    all_wrong 15
    holds 'results | all(.check.first_wrong == 0 or .status == "unsupported")'
}

test_a_dropped_work_group_is_wrong() {
    runs 1 "$shim" SHIM_CL_GPU=1 SHIM_CL_FAULT=drop-group run -b opencl -s 1 -n 1 --length 100003 \
        vecadd memory flops reduction ep
    all_wrong 16
}

test_the_last_step_of_a_sum_is_checked() {
    # The last piece of a sum, and the last of EP's counts, which should be 0.
    runs 1 "$shim" SHIM_CL_FAULT=skip-kernel SHIM_CL_KERNEL=reduction_fp32_finish \
        run -b opencl reduction -s 1 -n 1
    statuses wrong passed
    runs 1 "$shim" SHIM_CL_FAULT=flip-last SHIM_CL_BYTES=112 SHIM_CL_KERNEL=ep_fp64_finish \
        run -b opencl ep -s 1 -n 1
    holds 'results[0] | .status == "wrong" and .check.first_wrong == 13'
    reason 'is 2, not 0'
}

test_a_skipped_copy_is_wrong() {
    # Only the timed copies have this size: the harness moves data in smaller pieces.
    runs 1 "$shim" SHIM_CL_FAULT=skip-write SHIM_CL_BYTES=3000017 \
        run -b opencl bus --length 3000017 -n 1
    statuses wrong passed wrong wrong passed
    runs 1 "$shim" SHIM_CL_FAULT=skip-read SHIM_CL_BYTES=3000017 \
        run -b opencl bus --length 3000017 -n 1
    statuses passed wrong wrong passed wrong
}

run_cases "$@"
