#!/bin/sh
# Every case fails when its kernel or its copy does nothing, or a little less than it should.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl

all_wrong() {
    holds "rows | map(select(.status != \"unsupported\")) |
        length >= $1 and all(.status == \"wrong\" and (has(\"median\") | not))"
}

runs 1 "$shim" SHIM_CL_FAULT=skip-kernel run -b opencl -s 1 -n 1 --length 100003 \
    vecadd memory flops launch reduction ep
all_wrong 19
runs 1 "$shim" SHIM_CL_FAULT=flip-first run -b opencl -s 1 -n 1 --length 100003 \
    vecadd memory flops launch/compile reduction/fp32
all_wrong 15
holds 'rows | all(.check.first_wrong == 0 or .status == "unsupported")'
runs 1 "$shim" SHIM_CL_GPU=1 SHIM_CL_FAULT=drop-group run -b opencl -s 1 -n 1 --length 100003 \
    vecadd memory flops reduction ep
all_wrong 16

# The last piece of a sum, and the last of EP's counts, which should be 0.
runs 1 "$shim" SHIM_CL_FAULT=skip-kernel SHIM_CL_KERNEL=reduction_fp32_finish \
    run -b opencl reduction -s 1 -n 1
statuses wrong passed
runs 1 "$shim" SHIM_CL_FAULT=flip-last SHIM_CL_BYTES=112 SHIM_CL_KERNEL=ep_fp64_finish \
    run -b opencl ep -s 1 -n 1
reason 'output[13] is 2, not 0'

# Only the timed copies have this size: the harness moves data in smaller pieces.
runs 1 "$shim" SHIM_CL_FAULT=skip-write SHIM_CL_BYTES=3000017 run -b opencl bus --length 3000017 -n 1
statuses wrong passed wrong wrong passed
runs 1 "$shim" SHIM_CL_FAULT=skip-read SHIM_CL_BYTES=3000017 run -b opencl bus --length 3000017 -n 1
statuses passed wrong wrong passed wrong
