#!/bin/sh
# What lies between devices: every pair is measured, and a wrong byte or a slow node is named.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_mpi
with_fake_cuda
export FAKE_CUDA_DEVICES=3
export SHIM_NODE_RANKS=2 SHIM_MPI_BYTES=1004 # for the MPI shim

test_exclusive_cards_are_not_opened_as_peers_of_other_ranks() {
    export FAKE_CUDA_DEVICES=2 FAKE_CUDA_EXCLUSIVE="$work/card"
    ranks=2
    runs 0 run peer/copy vecadd --length 1001 -n 1
    holds 'results | map("\(.benchmark) \(.status)") | sort ==
        ["peer unsupported", "peer unsupported", "vecadd passed", "vecadd passed"]'
    reason exclusive-process
}

test_one_card_has_no_links() {
    runs 3 FAKE_CUDA_DEVICES=1 run peer/copy network/latency contention/bus
    statuses unsupported unsupported unsupported
    reason 'two GPUs' 'two ranks'
}

test_each_rank_copies_from_its_own_card() {
    ranks=3
    runs 0 run peer/copy --length 1001 -n 1 -v
    holds 'results | map("\(.rank)" + .device[-1:] + .peer[-1:]) |
        sort == ["001", "002", "110", "112", "220", "221"]'
    says out 'peer/copy 1001 6 ' "aabb02 (rank 2) to $(uname -n) GPU-fa4e0001" '6 passed'
    [ "$(grep -c '^cuda  *peer/copy' out)" = 1 ] || fail 'the copies do not share a line'
}

test_a_slow_node_is_named() {
    # Nodes of two ranks: the first of each plays for it.
    ranks=6
    runs 0 "$mpi_shim" RANK2_SHIM_MPI_FAULT=slow run network --pairs all --length 1004 -n 1
    holds 'results | map(select(.case == "bandwidth") | [.rank, .peer_rank, .work, .directions]) |
        sort == [[0, 2, 2008, 1], [0, 4, 2008, 1], [2, 4, 2008, 1]]'
    holds 'results | map(select(.case == "latency") | .better + .peer[:5]) | sort ==
        ["lowernode1", "lowernode2", "lowernode2"]'
    holds 'results[-1] | .case == "allreduce" and .params.ranks == 6 and .work == 1673'
    fits_schema results
    says out 'SLOW NODE node1: 2 of its 2 links are slow'
}

test_a_wrong_message_is_put_on_its_sender() {
    ranks=4
    runs 1 "$mpi_shim" SHIM_NODE_RANKS=1 RANK1_SHIM_MPI_FAULT=flip run network/bandwidth \
        network/allreduce --length 1004 -n 1
    holds 'results | map([.case, .rank, .status, .culprit[:5]]) | sort == [["allreduce", 0, "wrong",
        "node1"], ["bandwidth", 0, "passed", null], ["bandwidth", 1, "wrong", null]]'
    # The lower rank of a pair gets back what the higher one has spoiled, and is not to blame for
    # it.
    runs 1 "$mpi_shim" SHIM_NODE_RANKS=1 RANK3_SHIM_MPI_FAULT=flip \
        run network/bandwidth --pairs all --length 1004 -n 1
    holds 'results | map(select(.status == "wrong") | [.peer_rank, .culprit]) ==
        [[3, null], [3, null], [3, null]]'
    says out '3 passed' 'Failed: node3'
    # Where all ranks of several hosts are wrong, no host can be named.
    runs 3 "$mpi_shim" SHIM_MPI_FAULT=flip run network/allreduce --length 1004 -n 1
    holds 'results | map([.status, .culprit]) == [["wrong", null]]'
    reason 'seen by rank 0' 'the first of 4 wrong ranks'
}

test_contention_pairs_ranks_across_nodes() {
    ranks=4
    runs 0 "$mpi_shim" run contention --length 1004 -n 2
    holds 'results | length == 12 and all(.status == "passed" and .peer_rank == .rank + 2)'
}

test_a_sweep_within_one_node_is_noted() {
    ranks=2
    runs 0 run network/bandwidth --sweep --length 20 -n 1
    holds 'results | map(.params.length) == [8, 16, 20] and all(.note | test("one node"))'
}

test_a_message_that_hangs_times_out() {
    ranks=2
    runs 1 "$mpi_shim" RANK1_SHIM_MPI_FAULT=hang \
        run network/bandwidth --length 1004 -n 1 --timeout 2
    statuses timeout
    holds 'last.exit == 1'
}

test_a_wrong_message_under_contention_is_found() {
    ranks=2
    runs 1 "$mpi_shim" RANK0_SHIM_MPI_FAULT=flip run contention --length 1004 -n 1
    statuses passed wrong wrong wrong passed passed
}

test_an_error_of_mpi_leaves_the_run_incomplete() {
    ranks=2
    exits 3 "$mpi_shim" SHIM_MPI_SHORT=1 run vecadd --length 1 -n 1 --no-save
    says err 'MPI failed' 'essage truncated'
}

test_the_time_of_the_load_does_not_count() {
    ranks=2
    runs 0 "$mpi_shim" SHIM_MPI_FAULT=slow \
        run contention/bus-loaded contention/network --length 1004 -n 3
    holds 'results | map(.seconds | min > 0.02) == [false, true]'
}

test_collectives_count_their_work() {
    needs_module nccl
    ranks=3
    runs 0 run collective --length 1190 -n 1
    statuses passed passed passed
    holds 'results | map([.params.length, .work]) == [[1192, 1589], [1200, 800], [1200, 800]]'
}

test_a_short_collective_is_wrong() {
    needs_module nccl
    ranks=3
    runs 1 RANK2_FAKE_NCCL_FAULT=short run collective --length 1190 -n 1
    statuses wrong wrong wrong
    reason 'rank 2 on'
}

test_collectives_need_a_card_for_each_rank() {
    needs_module nccl
    ranks=3
    runs 3 FAKE_CUDA_DEVICES=2 run collective/allreduce --length 8
    statuses unsupported
    reason 'share a card'
}

run_cases "$@"
