#!/bin/sh
# The directive back ends are right on the host, and never pass it off as a GPU.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
hide_opencl
with_small_cache

# passes COUNT THREADS ARGUMENT...
passes() {
    count=$1 threads=$2
    shift 2
    runs 0 OMP_NUM_THREADS="$threads" run -b "$backend" -d cpu -n 1 "$@"
    holds "results | length == $count and
        all(.status == \"passed\" and (.device | endswith(\"/$backend:cpu\")))"
    holds "map(select(.record == \"device\")) | length == 1 and (.[0] | .kind == \"cpu\" and
        (has(\"uuid\") | not) and (.backend == \"openacc\" or .threads == $threads))"
}

# on_the_host BACKEND
on_the_host() {
    backend=$1
    needs_module "$backend"
    set -- memory/read memory/write memory/copy memory/triad vecadd reduction md \
        stencil2d/fp32 stencil2d/fp64 --steps 3
    passes 12 1 "$@" ep --class S --length 1 --atoms 2 --neighbors 1 --rows 1 --cols 1
    passes 11 2 "$@" --length 10007 --atoms 331 --neighbors 37 --rows 67 --cols 31
    passes 1 1 reduction/fp32 --length 2^28
    # Each group of a reduction has several tiles, and the list of neighbours is a direct one.
    passes 12 7 "$@" ep --class S --length 1000003 --atoms 1009 --order random --rows 30 --cols 97
    passes 4 2 memory/read memory/triad --sweep --length 4099
    holds 'results | all(.params.passes > 1)'

    runs 3 run memory/texture stencil2d/fp32-fused -b "$backend" -d cpu -s 1
    statuses unsupported unsupported
}

# beside_cards BACKEND: there are two cards, and `offered` selects the back end's devices.
beside_cards() {
    backend=$1
    needs_module "$backend"
    with_fake_cuda
    export FAKE_CUDA_DEVICES=2
    offered="map(select(.backend == \"$backend\" and .record == \"device\"))"
}

# offers_only_the_cpu BACKEND: the runtime cannot use the fake driver, which is no fault.
offers_only_the_cpu() {
    beside_cards "$1"
    exits 0 devices --format jsonl
    cp out results
    holds "$offered | map(.kind) == [\"cpu\"]"
    runs 0 FAKE_CUDA_FAULT=init-fails run vecadd -b "$backend" -d cpu -n 1 --length 1
}

# notices_a_fallback BACKEND: the runtime claims the cards, and then runs kernels on the host.
notices_a_fallback() {
    needs_offload "$1"
    beside_cards "$1"
    preload=LD_PRELOAD=$top_builddir/tests/fake/offload_shim.so
    exits 0 devices --format jsonl
    cp out results
    holds "def gpus: map(select(.kind == \"gpu\") |
            [.uuid, .pci, .units, .cache_bytes, .compute_capability, .limits]);
        ($offered | gpus) as \$ours | (\$ours | length) == 2 and
        \$ours == (map(select(.backend == \"cuda\")) | gpus)"
    runs 3 run vecadd -b "$backend" -d 1 -n 1 --length 1
    statuses unsupported
    reason 'ran on the host instead'
}

test_openacc_is_right_on_the_host() {
    on_the_host openacc
}

test_openmp_target_is_right_on_the_host() {
    on_the_host openmp-target
}

test_openacc_offers_no_card_that_it_cannot_use() {
    offers_only_the_cpu openacc
}

test_openmp_target_offers_no_card_that_it_cannot_use() {
    offers_only_the_cpu openmp-target
}

test_openacc_notices_a_fallback_to_the_host() {
    notices_a_fallback openacc
}

test_openmp_target_notices_a_fallback_to_the_host() {
    notices_a_fallback openmp-target
}

run_cases "$@"
