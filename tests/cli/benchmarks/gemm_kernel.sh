#!/bin/sh
# OpenCL's own kernel for gemm/fp32 is right in whole tiles and at the edges, and needs no library.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl
with_modules opencl
# Optimising the unrolled kernels would be most of this test's time.
export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
set -- run -b opencl -n 1

test_both_layouts_pass_with_and_without_edges() {
    for problem in 256x128x24 '128x256x16 --transpose' 131x133x19 '5x130x3 --transpose'; do
        # shellcheck disable=SC2086 # a shape, and perhaps an option
        runs 0 "$shim" SHIM_CL_GPU=1 "$@" gemm/fp32 --shape $problem
        holds 'results | length == 1 and all(.status == "passed" and (has("library") | not))'
    done
}

test_a_dropped_tile_is_wrong() {
    runs 1 "$shim" SHIM_CL_GPU=1 SHIM_CL_FAULT=drop-group SHIM_CL_KERNEL=gemm_ "$@" gemm/fp32 \
        --shape 131x133x19
    statuses wrong
}

test_fp64_and_cpus_still_need_the_library() {
    runs 3 "$shim" SHIM_CL_GPU=1 "$@" gemm/fp64 --dimension 8
    reason clblast
    runs 3 "$@" gemm/fp32 --dimension 8
    reason clblast
}

run_cases "$@"
