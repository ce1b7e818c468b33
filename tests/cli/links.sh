#!/bin/sh
# What lies between devices: every pair is measured, and a wrong byte or a slow node is named.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_mpi
with_fake_cuda
export FAKE_CUDA_DEVICES=3

runs 0 run peer -d 0,2 --length 1001 -n 1
holds 'rows | map(.device[-1:] + .peer[-1:] + "/\(.directions) \(.work)") | join(",") ==
    "01/1 1001,02/1 1001,01/2 2002,02/2 2002,20/1 1001,21/1 1001,20/2 2002,21/2 2002"'
holds 'rows | all(.status == "passed" and (has("note") | not))'
says out 'to '"$(uname -n)"/cuda:GPU-fa4e0001
runs 1 FAKE_CUDA_FAULT=peer-short FAKE_CUDA_CARD=2 run peer/copy -d 0 --length 1001 -n 1
statuses passed wrong
runs 1 FAKE_CUDA_FAULT=peer-short FAKE_CUDA_CARD=0 run peer -d 0 --length 1001 -n 1
statuses passed passed wrong wrong
runs 1 FAKE_CUDA_FAULT=hang-open FAKE_CUDA_CARD=1 run peer/copy -d 0 --length 1001 -n 1 --timeout 4
statuses timeout passed
holds 'rows[0].peer | endswith("01")'
for fault in no-peer full-peer; do
    runs 0 FAKE_CUDA_FAULT=$fault FAKE_CUDA_CARD=1 run peer/copy -d 0 --length 1001 -n 1
    holds 'rows | map(.note // "" | test("through the host")) == [true, false]'
done
runs 3 FAKE_CUDA_DEVICES=1 run peer/copy network/latency contention/bus
statuses unsupported unsupported unsupported
reason 'two GPUs' 'two ranks'

# Under MPI, each rank copies from its own card.
ranks=3
runs 0 run peer/copy --length 1001 -n 1 -v
holds 'rows | map("\(.rank)" + .device[-1:] + .peer[-1:]) | sort == ["001", "002", "110", "112", "220", "221"]'
says out 'peer/copy 1001 6 ' "aabb02 (rank 2) to $(uname -n) GPU-fa4e0001" '6 passed'
[ "$(grep -c '^cuda  *peer/copy' out)" = 1 ] || fail 'the copies do not share a line'

# Nodes of two ranks: the first of each plays for it.
ranks=6
export SHIM_NODE_RANKS=2 SHIM_MPI_BYTES=1004
runs 0 "$mpi_shim" RANK2_SHIM_MPI_FAULT=slow run network --pairs all --length 1004 -n 1
holds 'rows | map(select(.case == "bandwidth") | [.rank, .peer_rank, .work, .directions]) | sort ==
    [[0, 2, 2008, 1], [0, 4, 2008, 1], [2, 4, 2008, 1]]'
holds 'rows | map(select(.case == "latency") | .better + .peer[:5]) | sort ==
    ["lowernode1", "lowernode2", "lowernode2"]'
holds 'rows[-1] | .case == "allreduce" and .params.ranks == 6 and .work == 1673'
fits_schema results
says out 'SLOW NODE node1: 2 of its 2 links are slow'

ranks=4
runs 1 "$mpi_shim" SHIM_NODE_RANKS=1 RANK1_SHIM_MPI_FAULT=flip run network/bandwidth \
    network/allreduce --length 1004 -n 1
holds 'rows | map([.case, .rank, .status, .culprit[:5]]) | sort == [["allreduce", 0, "wrong", "node1"],
    ["bandwidth", 0, "passed", null], ["bandwidth", 1, "wrong", null]]'
# The lower rank of a pair gets back what the higher one has spoiled, and is not to blame for it.
runs 1 "$mpi_shim" SHIM_NODE_RANKS=1 RANK3_SHIM_MPI_FAULT=flip run network/bandwidth --pairs all \
    --length 1004 -n 1
holds 'rows | map(select(.status == "wrong") | [.peer_rank, .culprit]) == [[3, null], [3, null], [3, null]]'
says out 'FAILED node3 (3 rows) 3 passed'
runs 1 "$mpi_shim" SHIM_MPI_FAULT=flip run network/allreduce --length 1004 -n 1
holds 'rows | map([.status, .culprit]) == [["wrong", null]]'
reason 'seen by rank 0' 'the first of 4 wrong ranks'
runs 0 "$mpi_shim" run contention --length 1004 -n 2
holds 'rows | length == 12 and all(.status == "passed" and .peer_rank == .rank + 2)'

ranks=2
runs 0 run network/bandwidth --sweep --length 20 -n 1
holds 'rows | map(.params.length) == [8, 16, 20] and all(.note | test("one node"))'
runs 1 "$mpi_shim" RANK1_SHIM_MPI_FAULT=hang run network/bandwidth --length 1004 -n 1 --timeout 2
statuses timeout
holds 'last.exit == 1'
runs 1 "$mpi_shim" RANK0_SHIM_MPI_FAULT=flip run contention --length 1004 -n 1
statuses passed wrong wrong wrong passed passed
exits 1 "$mpi_shim" SHIM_MPI_SHORT=1 run vecadd --length 1 -n 1 --no-save
says err 'MPI failed' 'essage truncated'
# The load does not count, however long it takes.
runs 0 "$mpi_shim" SHIM_MPI_FAULT=slow run contention/bus-loaded contention/network --length 1004 -n 3
holds 'rows | map(.seconds | min > 0.02) == [false, true]'

[ -f "$top_builddir/.libs/assay_nccl.so" ] || exit 0
ranks=3
runs 0 run collective --length 1190 -n 1
statuses passed passed passed
holds 'rows | map([.params.length, .work]) == [[1192, 1589], [1200, 800], [1200, 800]]'
runs 1 RANK2_FAKE_NCCL_FAULT=short run collective --length 1190 -n 1
statuses wrong wrong wrong
reason 'rank 2 on'
runs 3 FAKE_CUDA_DEVICES=2 run collective/allreduce --length 8
reason 'share a card'
ranks=
runs 0 run collective -d 0 --length 1200 -n 1
holds 'rows | length == 3 and all(.work == 1200 and (.note | test("one rank")))'
runs 1 FAKE_NCCL_FAULT=fail run collective -d 0 --length 1200 -n 1
statuses error passed passed
reason 'NCCL failed in all-reduce: unhandled system error'
