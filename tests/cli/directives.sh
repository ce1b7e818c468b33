#!/bin/sh
# The directive back ends are right on the host, and never pass it off as a GPU.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
hide_opencl
with_small_cache

# passes ROWS THREADS ARGUMENT...
passes() {
    rows=$1 threads=$2
    shift 2
    runs 0 OMP_NUM_THREADS="$threads" run -b "$backend" -d cpu -n 1 "$@"
    holds "rows | length == $rows and all(.status == \"passed\" and
        (.device | endswith(\"/$backend:cpu\")))"
    holds "map(select(.record == \"device\")) | length == 1 and (.[0] | .kind == \"cpu\" and
        (has(\"uuid\") | not) and (.backend == \"openacc\" or .threads == $threads))"
}

on_the_host() {
    set -- memory/read memory/write memory/copy memory/triad vecadd reduction md \
        stencil2d/fp32 stencil2d/fp64 --steps 3
    passes 12 1 "$@" ep --class S --length 1 --atoms 2 --neighbors 1 --rows 1 --cols 1
    passes 11 2 "$@" --length 10007 --atoms 331 --neighbors 37 --rows 67 --cols 31
    passes 1 1 reduction/fp32 --length 2^28
    # Each group of a reduction has several tiles, and the list of neighbours is a direct one.
    passes 12 7 "$@" ep --class S --length 1000003 --atoms 1009 --order random --rows 30 --cols 97
    passes 4 2 memory/read memory/triad --sweep --length 4099
    holds 'rows | all(.params.passes > 1)'

    runs 3 run memory/texture stencil2d/fp32-fused -b "$backend" -d cpu -s 1
    statuses unsupported unsupported
}

# Only a build with code for GPUs looks for them.
beside_gpus() {
    with_fake_cuda
    export FAKE_CUDA_DEVICES=2
    offered="map(select(.backend == \"$backend\" and .record == \"device\"))"

    # The runtime cannot use this driver, which is no fault.
    exits 0 devices --format jsonl
    cp out results
    holds "$offered | map(.kind) == [\"cpu\"]"
    runs 0 FAKE_CUDA_FAULT=init-fails run vecadd -b "$backend" -d cpu -n 1 --length 1

    grep -q '[.]target sm_' "$top_builddir/.libs/assay_$backend.so" || return 0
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

jobs=
for backend in openacc openmp-target; do
    [ -f "$top_builddir/.libs/assay_$backend.so" ] || continue
    mkdir $backend
    (
        cd $backend
        on_the_host
        [ ! -f "$top_builddir/.libs/assay_cuda.so" ] || beside_gpus
    ) >$backend.log 2>&1 &
    jobs="$jobs $!"
done
[ -n "$jobs" ] || skip 'neither OpenACC nor OpenMP target is in this build'
status=0
for job in $jobs; do
    wait "$job" || status=1
done
cat ./*.log
exit $status
