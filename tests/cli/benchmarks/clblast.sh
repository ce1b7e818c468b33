#!/bin/sh
# gemm through the real CLBlast, on PoCL, which takes seconds to compile it for each type.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_pocl
needs_module clblast
# Optimising CLBlast's own kernels would be most of this test's time.
export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
set -- run -b opencl -n 1 --dimension 52

test_a_product_passes_and_names_the_library() {
    runs 0 "$@" gemm/fp64 gemm/fp16 gemm/int8 --transpose
    statuses passed unsupported unsupported
    holds 'results[0] | (.library | test("^CLBlast [0-9]+\\.[0-9]+\\.[0-9]+$")) and
        .params.layout == "NT"'
}

test_a_shape_passes_in_both_layouts() {
    for transpose in false true; do
        runs 0 run -b opencl -n 1 gemm/fp64 --shape 52x9x31 --transpose=$transpose
        statuses passed
    done
}

test_a_skipped_kernel_is_wrong() {
    runs 1 "$shim" SHIM_CL_FAULT=skip-kernel "$@" gemm/fp64
    statuses wrong
}

test_a_device_without_fp64_is_unsupported() {
    runs 3 "$shim" SHIM_CL_NO_FP64=1 "$@" gemm/fp64
    statuses unsupported
    reason fp64
}

run_cases "$@"
