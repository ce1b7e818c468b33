#!/bin/sh
# On a real GPU, through every back end: all cases pass, at awkward lengths too.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
unset ASSAY_HOST_ROOT
warm_up=

"$assay" devices --format jsonl >results || :
id=$(jq -r 'select(.kind == "gpu") | .device | sub("^[^:]*:"; "")' results | sed 1q)
[ -n "$id" ] || skip 'there is no GPU'
bytes=$(jq 'select(.kind == "gpu") | .memory_bytes' results | sed 1q)
backends=$(jq -r --arg id "$id" 'select(.device // "" | endswith($id)) | .backend' results |
    nonempty)

# The directive back ends have only some of the cases.
all_pass() {
    holds 'results | all(.status == "passed" or .case == "compile" or .case == "fp16" or
        (.case == "graph" and (.device | test("/opencl:"))) or
        (.status == "unsupported" and
            (.reason | test("CLBlast|not in this build|compute capability"; "i"))) or
        (.status == "unsupported" and (.benchmark | test("peer|network|contention|collective|overlap|rail"))) or
        (.device | test("/(openacc|openmp-target):")))'
}

needs_backend() {
    echo "$backends" | grep -q -x "$1" || skip "$1 does not reach the GPU"
}

# burns BACKEND
burns() {
    backend=$1
    needs_backend "$backend"
    runs 0 burn -b "$backend" -d "$id" --time 3s
    holds "map(select(.record == \"burn\"))[0] | .status == \"passed\" and .bytes > 0.85 * $bytes"
    holds 'records("burn")[0].operations | .["gemm-fp32"] > 0 and .["memory-retention"] > 0'
}

test_the_doctor_is_content_and_quick() {
    examines 0 doctor -b all
    holds "any(.step == \"vecadd\" and .state == \"fine\" and (.device | endswith(\"$id\")))"
    examines 0 doctor
    # Each further card may take seconds to start.
    holds '(map(select(.step == "vecadd")) | length) > 2 or
        (last.ended | fromdate) - (first.started | fromdate) <= 5'
}

test_the_doctor_draws_through_opengl() {
    # --gl must work wherever its libraries are installed, but for MIG, which has no graphics.
    needs_backend cuda
    case $id in GPU-*) ;; *) skip 'a MIG instance has no graphics' ;; esac
    "$assay" doctor -b cuda --gl --format jsonl >results || :
    absent=$(jq -r 'select(.part == "gl" and .state == "absent" and .step != "picture") | .text' \
        results | sed 1q)
    [ -z "$absent" ] || skip "$absent"
    step fine 'gl context' NVIDIA
    step fine 'gl picture' 'all 60000 pixels'
    holds 'last.exit == 0'
}

test_every_case_passes_at_awkward_lengths() {
    for length in 1 1000003; do
        runs 0 run all -b all -d "$id" -s 1 -n 1 --length $length --chains 4099 --iterations 131
        all_pass
    done
}

test_the_levels_of_the_memory_are_in_order() {
    runs 0 run latency/l1 latency/l2 latency/memory memory/read memory/l2-read memory/local-read -d "$id"
    # A compiler that merged the loads of l2-read would give the right sums, faster than any L2.
    holds 'results | map(.median) | (.[:3] | . == sort) and (.[3:] | . == sort)'
}

test_rng_passes_at_far_offsets_and_in_curands_order() {
    runs 0 run rng -b all -d "$id" -n 1 --length 1000003 --offset 2^40+3
    all_pass
    runs 0 run 'rng/philox-*' 'rng/mrg32k3a-*' -b all -d "$id" -n 1 --length 1000003 \
        --offset 1234567 --ordering curand
    holds 'results | all(.status == "passed" or .status == "unsupported")'
    runs 0 run 'rng/mt19937-*' 'rng/mtgp32-*' -b all -d "$id" -n 1 --length 5200001 \
        --ordering curand
    all_pass
}

test_sort_passes_with_several_tiles_for_each_block() {
    # On 132 SMs the last tile is whole, for either size of tile, or has one key, or is short.
    for length in 3244032 7569408 7569409 12000003; do
        runs 0 run sort -b all -d "$id" -n 1 --length $length
        all_pass
    done
}

test_bfs_passes_on_awkward_graphs() {
    # The least graphs; a path; a star; and queues with more pieces than there are threads.
    for shape in '1 2 1' '7 1001 1' '15 3000017 3000000' '22 30000001 3'; do
        echo "$shape" | {
            read -r scale vertices degree
            runs 0 run bfs -b all -d "$id" -n 1 --scale "$scale" --vertices "$vertices" \
                --degree "$degree"
        }
        all_pass
    done
}

test_md5_passes_on_awkward_key_spaces() {
    # One run of keys, a last segment that is not whole, and the largest bytes.
    for space in '1 2' '4 37' '3 256' '7 11'; do
        runs 0 run md5 -b all -d "$id" -n 1 --key-bytes "${space% *}" --base "${space#* }"
        all_pass
    done
}

test_spmv_passes_on_awkward_matrices() {
    # One entry, rows that end in every lane, and rows of a few tiles and of many.
    for matrix in 'banded 1' 'banded 70001' 'uniform 701' 'uniform 30011' 'power-law 1000003'; do
        runs 0 run spmv -b all -d "$id" -n 1 --pattern "${matrix% *}" --rows "${matrix#* }"
        all_pass
    done
}

test_gemm_passes_at_awkward_dimensions() {
    # Matrices that fill no tile, and the size at which the sums are longest by default.
    for dimension in 16 1008 auto; do
        runs 0 run gemm launch/latency -b all -d "$id" -n 1 --dimension $dimension
        all_pass
    done
    for dimension in 1 2501; do
        runs 0 run gemm/fp64 gemm/fp32 gemm/tf32 gemm/fp16 gemm/bf16 launch/latency -b all \
            -d "$id" -n 1 --dimension $dimension --transpose
        all_pass
    done
}

test_fft_passes_at_awkward_lengths() {
    # The shortest transform, mixed radices, a prime, and one that takes several passes.
    for points in 2 1000 4099 1Mi; do
        runs 0 run fft launch/latency -b all -d "$id" -n 1 --points $points --batch 7
        all_pass
    done
}

test_stencil2d_passes_on_awkward_grids() {
    # Tiles that touch no edge, tiles that touch each, and a last pass that is short. The tall grids
    # reach the deep kernel, with one strip and with three that have fixed columns.
    for shape in '1 1' '3 70001' '70001 3' '3001 2501' '9001 2020'; do
        runs 0 run stencil2d -b all -d "$id" -n 1 --rows "${shape% *}" --cols "${shape#* }" \
            --steps 19
        all_pass
    done
}

test_cuda_burns_most_of_the_memory() {
    burns cuda
}

test_opencl_burns_most_of_the_memory() {
    burns opencl
}

test_a_burn_with_too_little_memory_for_cublas_uses_our_kernel() {
    needs_backend cuda
    runs 0 burn -b cuda -d "$id" --time 1s --memory 32Mi
    holds 'results[0].params.chains > 0'
}

test_ranks_share_the_card() {
    # Strips of rows and of columns, corners, and both forms of list.
    with_mpi
    for backend in $backends; do
        set -- run --cooperative -b "$backend" -d "$id" -n 1 --rows 1501 --cols 1301 --steps 19 \
            --atoms 50001
        ranks=4
        runs 0 "$@" stencil2d md scan --length 5000011
        holds 'results | all(.total and (.status == "passed" or .status == "unsupported" and
            (.device | test("/(openacc|openmp-target):")) and
            (.benchmark == "scan" or (.case | endswith("-fused")))))'
        ranks=3
        runs 0 "$@" stencil2d/fp64 md --halo 5 --order random --scaling weak
        statuses passed passed passed
    done
    ranks=2
    runs 0 run contention -d "$id" -s 2 -n 1
    all_pass
}

test_arrays_may_have_more_than_2_to_the_31_elements() {
    [ "$bytes" -gt 75000000000 ] || skip 'the GPU has less than 75 GB'
    runs 0 run vecadd bus memory reduction scan sort/keys -b all -d "$id" -n 1 --length 2^31+1
    all_pass
}

run_cases "$@"
