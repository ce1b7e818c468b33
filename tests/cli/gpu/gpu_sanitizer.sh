#!/bin/sh
# On a real GPU: NVIDIA's compute-sanitizer finds no stray access and no race in any CUDA kernel.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

"$assay" devices --format jsonl >results || :
jq -e -s 'any(.backend == "cuda" and .kind == "gpu")' results >/dev/null || skip 'there is no GPU'
needs compute-sanitizer

# Launchers ask for kernels that a back end need not have, so a failed call is not a fault.
clean() {
    for tool in memcheck racecheck; do
        echo "$tool: $*" >arguments
        compute-sanitizer --tool $tool --target-processes all --report-api-errors no \
            --error-exitcode 1 "$assay" "$@" -b cuda -d 0 --no-save >out 2>err ||
            fail "$tool failed"
        grep -q 'SUMMARY: 0 ' out || fail "$tool found something"
    done
}

set -- run -n 1 --warm-up 1us

test_level0_is_clean() {
    clean "$@" level0 -s 1 --length 100003 --chains 4099 --iterations 131 --launches 10 \
        --hops 1001
}

test_primitives_rng_and_md5_are_clean() {
    clean "$@" reduction scan sort pipeline rng md5 --length 300007 --key-bytes 4 --base 17
}

test_a_large_sort_is_clean() {
    clean "$@" sort --length 2000003
}

test_bfs_and_spmv_are_clean() {
    clean "$@" bfs spmv --scale 13 --vertices 5001 --pattern power-law --rows 20011
}

test_md_stencil2d_and_ep_are_clean() {
    clean "$@" md stencil2d ep --atoms 3001 --rows 301 --cols 1031 --steps 19 --class S
}

test_random_md_gemm_and_fft_are_clean() {
    clean "$@" md gemm fft -s 1 --atoms 3001 --order random --batch 7
}

test_a_burn_is_clean() {
    clean burn --time 1s --memory 8Mi
}

run_cases "$@"
