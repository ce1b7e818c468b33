#!/bin/sh
# gemm through the real CLBlast, on PoCL, which takes seconds to compile it for each type.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_pocl
with_module clblast
# Optimising CLBlast's own kernels would be most of this test's time.
export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
set -- run -b opencl -n 1 --dimension 52

runs 0 "$@" gemm/fp64 gemm/fp16 gemm/int8 --transpose
statuses passed unsupported unsupported
holds 'rows[0] | (.library | test("^CLBlast [0-9]+\\.[0-9]+\\.[0-9]+$")) and .params.layout == "NT"'
runs 1 "$shim" SHIM_CL_FAULT=skip-kernel "$@" gemm/fp64
statuses wrong
runs 3 "$shim" SHIM_CL_NO_FP64=1 "$@" gemm/fp64
reason 'the device has no fp64'
