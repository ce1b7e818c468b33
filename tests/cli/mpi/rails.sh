#!/bin/sh
# The rail test and NCCL's errors under MPI: a fault is named in seconds, and no innocent host is.
# tests/unit/test_rails.c has the pairing and the rules at full size.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_mpi
with_fake_cuda
needs_module nccl
with_modules cuda mpi nccl
export SHIM_NODE_RANKS=1 ASSAY_HOST_ROOT="$work/host"
preload=$mpi_shim

# alerts ALERT...: all of the alerts, each as CODE:SEVERITY:HOST:ADAPTER.
alerts() {
    holds "map(select(.record == \"alert\") | [.code, .severity, .host, .evidence.adapter] |
        join(\":\")) | join(\" \") == \"$*\""
}

test_wrong_data_is_pinned_on_one_adapter() {
    ranks=6
    runs 1 SHIM_NODE_RANKS=2 FAKE_CUDA_DEVICES=2 RANK3_FAKE_NCCL_FAULT=flip \
        NCCL_DEBUG=INFO NCCL_DEBUG_FILE=log.%p run rail --length 1001 -n 1
    alerts wrong-message:fail:node1:mlx5_1:1
    holds 'results | map([.rank, .peer_rank, .status]) | sort == [[0, 2, "passed"], [0, 4, "passed"],
        [1, 3, "wrong"], [1, 5, "passed"], [2, 4, "passed"], [3, 5, "wrong"]]'
    # shellcheck disable=SC2016
    holds 'results | all(.library == "NCCL 2.28.9" and (.rank % 2) as $rail | .ends | map([.rail,
        .transport, .adapter, .gpudirect]) == ([[$rail, "IB", "mlx5_\($rail):1", true]] | . + .))'
    fits_schema results
    [ "$(grep -l 'via NET/IB' log.* | wc -l)" = 6 ] || fail "the user's own logs are not written"
    ranks=
    for command in show screen; do
        exits 1 $command results --format drain
        [ "$(cut -f 1 out)" = node1 ] || fail "$command does not drain node1 alone"
        says out "mlx5_1:1: wrong data"
    done
}

test_a_broken_link_costs_only_its_own_results() {
    ranks=3
    runs 1 RANK0_FAKE_NCCL_FAULT=async RANK0_FAKE_NCCL_AFTER=2 run rail --length 8 -n 1
    alerts rail-broken:fail:node0:mlx5_0:1
    holds 'results | map([.rank, .peer_rank, .status, .culprit]) | sort ==
        [[0, 1, "error", null], [0, 2, "error", null], [1, 2, "passed", null]]'
    reason 'remote process exited or there was a network error' 'status=12'
    ! grep -q 'NCCL INFO' out err || fail "NCCL's log is shown, though nobody asked for it"
}

test_two_nodes_do_not_show_which_end_stalls() {
    ranks=2
    for fault in hang hang-connect hang-init; do
        runs 3 RANK1_FAKE_NCCL_FAULT=$fault run rail --length 8 -n 1 --stall 50ms
        statuses error error
        alerts rail-unpinned:incomplete::
    done
    reason 'did not finish joining'
}

test_a_card_that_fails_costs_its_partner_nothing() {
    ranks=3
    runs 1 RANK1_FAKE_CUDA_FAULT=illegal-address run rail --length 3Mi -n 1 --timeout 60
    alerts device-error:fail:node1:
    holds 'results | map([.rank, .peer_rank, .status]) == [[0, 1, "error"], [0, 2, "passed"]]'
}

test_sockets_beside_an_active_port_fail() {
    ranks=2
    put host/sys/class/infiniband/mlx5_0/ports/1 state='4: ACTIVE' link_layer=InfiniBand
    runs 1 RANK1_FAKE_NCCL_NET=Socket run rail --length 8 -n 1
    alerts rail-sockets:fail:node1:eth0
    runs 3 NCCL_IB_DISABLE=1 run rail --length 8 -n 1
    alerts rail-sockets:incomplete:node0:eth0 rail-sockets:incomplete:node1:eth0
    runs 0 FAKE_NCCL_NET=Socket run rail --length 8 -n 1 --no-monitor
    alerts rail-untested:warn:node0: rail-untested:warn:node1:
}

test_nvlink_between_nodes_does_not_stand_in_for_adapters() {
    ranks=2
    runs 0 FAKE_NCCL_NET=MNNVL run rail --length 8 -n 1
    holds 'results | map(.ends[].transport) == ["IB", "IB"]'
    mv results rails.jsonl
    runs 3 FAKE_NCCL_NET=MNNVL NCCL_MNNVL_ENABLE=1 run rail --length 8 -n 1
    alerts rail-untested:incomplete:node0: rail-untested:incomplete:node1:
    ranks=
    echo 'rail/exchange >= 40 GB/s' >required
    runs 1 screen rails.jsonl --require required
    holds 'any(.code == "requirement-unmet")'
}

test_one_node_has_no_rails() {
    runs 3 run rail --length 8
    statuses unsupported
    ranks=2
    runs 3 SHIM_NODE_RANKS=2 run rail --length 8
    statuses unsupported
    reason 'two nodes'
}

test_a_collective_with_a_broken_link_ends_and_drains_nobody() {
    ranks=2
    runs 3 RANK1_FAKE_NCCL_FAULT=async run collective/allreduce --length 8 -n 1
    statuses error
    alerts job-failed:incomplete::
    reason 'rank 1 on node1' 'hca mlx5_0' 'assay run rail'
    runs 3 RANK1_FAKE_NCCL_FAULT=hang-init run collective/allreduce --length 8 -n 1 --stall 50ms
    alerts job-failed:incomplete::
    reason 'did not finish joining'
}

run_cases "$@"
