#!/bin/sh
# Every case passes on a second real implementation of OpenCL, Intel's for CPUs.
# INTEL_OPENCL names its libintelocl.so, unless that is installed for the whole system.
# shellcheck source=tests/portability/lib.sh
. "${top_srcdir:?}/tests/portability/lib.sh"

driver=${INTEL_OPENCL:-$(grep -h -s libintelocl /etc/OpenCL/vendors/*.icd | head -n 1)}
[ -n "$driver" ] || skip "Intel's OpenCL for CPUs is not installed"
only_driver "$driver"
for library in clblast vkfft; do
    [ ! -f "$top_builddir/.libs/assay_$library.so" ] ||
        cp "$top_builddir/.libs/assay_$library.so" own/.libs
done

test_every_case_passes() {
    runs 0 run all -s 1 -n 1 --length 100003 --chains 4099 --iterations 131 --launches 10 \
        --atoms 3001 --key-bytes 4 --base 17 --rows 301 --cols 1031 --steps 11 \
        --dimension 52 --batch 7 "$patience"
    all_passed
    holds 'records("device")[0].vendor | test("Intel")'
    runs 0 run rng --ordering curand -n 1 --length 101
    all_passed
    runs 0 run md --order random -n 1 --atoms 3001
    all_passed
    runs 0 burn --time 1ms --memory 1Mi "$patience"
    # Only ranks that cooperate copy halos, and only GPUs have a kernel for gemm.
    every_kernel_ran 'copy2d|gemm'
}

test_a_planted_wrong_answer_is_found() {
    runs 1 SHIM_CL_FAULT=flip-first SHIM_CL_KERNEL=vecadd run vecadd -n 1 --length 1001
    statuses wrong
}

run_cases "$@"
