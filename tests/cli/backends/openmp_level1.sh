#!/bin/sh
# The host's md, stencil2d and rng kernels, in each instruction set that this machine has.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
needs_module openmp
hide_opencl
with_small_cache
unset OMP_THREAD_LIMIT
export OMP_WAIT_POLICY=passive # other tests need the cores

# passes COUNT ARGUMENT...: so many results pass, with the next of 1, 2 and 7 threads.
threads=7
passes() {
    count=$1
    shift
    threads=$((threads == 1 ? 2 : threads == 2 ? 7 : 1))
    runs 0 ASSAY_MAX_ISA="$isa" OMP_NUM_THREADS=$threads run -b openmp -n 1 "$@"
    holds "results | length == $count and all(.status == \"passed\")"
    holds ".[1] | .threads == $threads and .isa == \"$isa\""
}

# Whole tiles of each generator, and then one that ends inside a vector.
stream='--length 70003 --offset 4099'

exits 0 ASSAY_MAX_ISA= devices --format jsonl
case $(jq -r 'select(.backend == "openmp") | .isa' out) in
avx512) isas='plain avx2 avx512' ;;
avx2) isas='plain avx2' ;;
*) isas=plain ;;
esac

# kernels_pass ISA
kernels_pass() {
    isa=$1
    echo "$isas" | grep -q -w "$isa" || skip "the processor or this build lacks $isa"

    # No count fills a slab or a pack, and the cutoff leaves out many pairs.
    passes 2 md --atoms 1001 --neighbors 37 --cutoff 3.5
    passes 2 md --atoms 131 --neighbors 5 --order random

    # Tiles that touch no edge, and a short last pass. Then a ring that is alone in the last tile.
    passes 4 stencil2d --rows 541 --cols 1101 --steps 11 \
        --weight-center -0.3 --weight-cardinal 0.21 --weight-diagonal 0.125
    passes 2 stencil2d/fp32 stencil2d/fp64-fused --rows 1 --cols 16383 --steps 9

    # shellcheck disable=SC2086
    passes 15 rng $stream
    passes 2 rng/mt2203-u32 rng/mtgp32-u32 --length 70003 --member 199 # runs of many batches
    passes 4 rng/philox-u32 'rng/mrg32k3a-u*' rng/mtgp32-u32 --length 300007 --ordering curand
    passes 1 rng/mt19937-uniform --length 1003 --ordering curand
}

test_plain_kernels_pass() {
    kernels_pass plain
}

test_avx2_kernels_pass() {
    threads=1
    kernels_pass avx2
}

test_avx512_kernels_pass() {
    threads=2
    kernels_pass avx512
}

test_generators_pass_at_their_edges() {
    isa=${isas##* }
    # Philox's counter carries into its second word, and cuRAND's scale takes a word past 2^32.
    passes 1 rng/philox-u32 --length 5000 --offset 2^34-2000
    passes 1 rng/mrg32k3a-u32 --length 1 --seed 1864581849 --ordering curand
}

test_random_words_are_opencls_bit_for_bit() {
    needs_module opencl
    for isa in $isas; do
        # shellcheck disable=SC2086
        passes 5 'rng/*-u32' --dump "$isa" $stream
    done
    only_pocl
    # shellcheck disable=SC2086
    runs 0 run -b opencl -n 1 'rng/*-u32' $stream --dump opencl
    for isa in $isas; do
        for engine in philox mrg32k3a mt19937 mt2203 mtgp32; do
            file=rng-$engine-u32/output.npy
            cmp "$isa/$file" "opencl/$file" || fail "$engine's words in $isa are not OpenCL's"
        done
    done
}

run_cases "$@"
