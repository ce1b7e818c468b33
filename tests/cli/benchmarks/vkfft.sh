#!/bin/sh
# fft through the real VkFFT, on PoCL.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_pocl
needs_module vkfft
set -- run -b opencl -n 1 --batch 33

test_both_directions_pass_and_name_the_library() {
    runs 0 "$@" fft/fp32 fft/fp64-inverse
    holds 'results | length == 2 and
        all(.status == "passed" and (.library | test("^VkFFT 1\\.[0-9]+\\.[0-9]+$")))'
}

test_a_skipped_kernel_is_wrong() {
    runs 1 "$shim" SHIM_CL_FAULT=skip-kernel "$@" fft/fp32
    statuses wrong
}

test_a_device_without_fp64_is_unsupported() {
    runs 3 "$shim" SHIM_CL_NO_FP64=1 "$@" fft/fp64
    statuses unsupported
    reason fp64
}

run_cases "$@"
