#!/bin/sh
# On a real GPU: NVIDIA's compute-sanitizer finds no stray access and no race in any CUDA kernel.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

command -v compute-sanitizer >/dev/null || skip 'compute-sanitizer is not installed'
"$assay" devices --format jsonl >results || :
jq -e -s 'any(.backend == "cuda" and .kind == "gpu")' results >/dev/null || skip 'there is no GPU'

# Launchers ask for kernels that a back end need not have, so a failed call is not a fault.
clean() {
    for tool in memcheck racecheck; do
        echo "$tool: $*" >arguments
        compute-sanitizer --tool $tool --target-processes all --report-api-errors no \
            --error-exitcode 1 "$assay" "$@" -b cuda -d 0 --no-save >out 2>err || fail "$tool failed"
        grep -q 'SUMMARY: 0 ' out || fail "$tool found something"
    done
}

set -- run -n 1 --warm-up 1us
clean "$@" level0 -s 1 --length 100003 --chains 4099 --iterations 131 --launches 10
clean "$@" reduction scan sort pipeline rng md5 --length 300007 --key-bytes 4 --base 17
clean "$@" sort --length 2000003
clean "$@" bfs spmv --scale 13 --vertices 5001 --pattern power-law --rows 20011
clean "$@" md stencil2d ep --atoms 3001 --rows 301 --cols 1031 --steps 19 --class S
clean "$@" md gemm fft -s 1 --atoms 3001 --order random --batch 7
clean burn --time 1s --memory 8Mi
