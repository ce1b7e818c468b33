#!/bin/sh
# Ranks that share a problem get one rank's answer, and a fault of one is put on record.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_mpi
hide_opencl
with_small_cache
export OMP_NUM_THREADS=1
set -- run --cooperative reduction/fp64 reduction/fp32 --length 100003 -n 1

with_three_nodes() {
    with_fake_cuda
    export FAKE_CUDA_DEVICES=3 SHIM_NODE_RANKS=1 FAKE_CUDA_KERNEL=reduction_fp32
}

# blames RANK FAULT STATUS REASON [ARGUMENT...]
blames() {
    rank=$1 fault=$2 status=$3 text=$4
    shift 4
    runs 1 "$mpi_shim" "RANK${rank}_FAKE_CUDA_FAULT=$fault" "$@"
    statuses passed "$status"
    reason "rank $rank on node$rank" "$text"
    holds "last.exit == 1 and (results[1].culprit | startswith(\"node$rank/cuda:\"))"
    says out "Failed: node$rank"
    lacks out '^Failed: node., node'
}

test_any_number_of_ranks_get_one_ranks_answer() {
    needs_module openmp
    set -- run -b openmp ep reduction/fp32 rng/philox-normal rng/mt19937-u32 rng/mrg32k3a-uniform \
        rng/mtgp32-u32 -n 1 --class S --length 100003 --offset 77
    runs 0 "$@" --dump alone
    mv results alone.jsonl
    for ranks in 1 2 3 4 7; do
        runs 0 "$@" --cooperative --dump "team$ranks"
        holds "results | length == 6 and
            all(.status == \"passed\" and .total and .params.ranks == $ranks and
            .params.scaling == \"strong\" and .compute_seconds > 0 and .communication_seconds >= 0)"
        jq -c 'select(.work) | [.work, .answer.sum, .answer.pairs, .answer.q]' alone.jsonl results |
            nonempty | sort | uniq -u >odd
        [ ! -s odd ] || fail "$ranks ranks have another answer, or count other work"
        # ep's sums are rounded in another order.
        for dump in alone/r*/output.npy alone/reduction-fp32/input.npy; do
            cmp "$dump" "team$ranks/${dump#alone/}" || fail "$ranks ranks dump something else"
        done
    done
    fits_schema results
    says out 'total of 7 ranks (strong), computing'
}

test_other_cases_run_apart_and_first() {
    needs_module openmp
    # There are more ranks than terms.
    ranks=3
    runs 0 run -b openmp --cooperative reduction/fp64 vecadd --length 2 -n 1
    holds 'results | map(.total) == [null, null, null, true]'
}

test_weak_scaling_multiplies_the_work() {
    needs_module openmp
    ranks=3
    runs 0 run -b openmp --cooperative --scaling weak ep reduction/fp64 --class S --length 1000 -n 1
    holds 'results | map(.work) == [3 * 33554432, 3 * 8000]'
}

test_a_selection_that_ranks_cannot_share_is_refused() {
    ranks=3
    exits 2 run --cooperative memory
    says err 'ranks can share none'
}

test_a_wrong_term_is_put_on_its_rank() {
    with_three_nodes
    ranks=3
    blames 2 drop-block wrong 'in its term of the total' "$@"
    fits_schema results
}

test_a_rank_that_dies_is_named() {
    with_three_nodes
    ranks=3
    blames 1 crash error 'crashed (Segmentation fault)' "$@"
    blames 0 crash error 'crashed (Segmentation fault)' "$@"
    blames 1 exit error 'a library ended the process' "$@"
    blames 2 illegal-address error ILLEGAL_ADDRESS "$@"
}

test_a_rank_that_hangs_is_named() {
    with_three_nodes
    ranks=3
    blames 1 hang timeout 'no result within' "$@" --timeout 6
}

test_a_rank_that_dies_is_named_while_another_is_busy() {
    with_three_nodes
    ranks=3
    # Rank 0 is busy for longer than the grace that the others give it.
    blames 1 crash error 'crashed (Segmentation fault)' RANK0_FAKE_CUDA_FAULT=hang "$@" --timeout 12
}

test_a_fault_that_leaves_no_rank_waiting_does_not_end_the_job() {
    with_three_nodes
    ranks=3
    runs 3 RANK1_FAKE_CUDA_FAULT=oom "$@"
    statuses error error
    runs 1 RANK0_FAKE_CUDA_FAULT=init-fails "$@"
    statuses error error
    reason 'rank 0 on' 'has no device'
}

test_a_gpu_and_a_cpu_cooperate_if_asked() {
    needs_module openmp
    with_three_nodes
    mpirun -np 1 "$assay" "$@" -o results : -np 1 "$assay" "$@" -d cpu >out 2>err ||
        fail 'the job fails'
    statuses passed passed
    holds 'map(.kind // empty) | sort == ["cpu", "gpu"]'
}

run_cases "$@"
