#!/bin/sh
# Real NCCL, with several ranks on one real card: each rank has a host ID of its own, so NCCL joins
# them by sockets on the loopback interface.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

"$assay" devices --format jsonl >results || :
id=$(jq -r 'select(.backend == "cuda") | .device | sub("^[^:]*:"; "")' results | sed 1q)
[ -n "$id" ] || skip 'there is no GPU'
with_mpi
"$assay" run collective/allreduce -d "$id" --length 4 -n 1 --no-save --format jsonl >results || :
! grep -q '"status":"unsupported"' results || skip 'NCCL is not installed'
rm results
export CUDA_VISIBLE_DEVICES="$id" NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1
export NCCL_DEBUG=INFO NCCL_DEBUG_FILE='log.%p'
export RANK0_NCCL_HOSTID=a RANK1_NCCL_HOSTID=b RANK2_NCCL_HOSTID=c RANK3_NCCL_HOSTID=d

# starts ARGUMENT...: starts a run of $ranks ranks in the background.
starts() {
    mpirun -np "$ranks" --bind-to none "$lib/rank" "$assay" run -b cuda -o results "$@" >out 2>err &
}

# ends STATUS...: waits for that run, whose exit status must be one of those.
ends() {
    got=0
    wait $! || got=$?
    case " $* " in *" $got "*) ;; *) fail "the exit status is $got, not one of $*" ;; esac
}

# logger TEXT: waits until a rank's log has the text, and prints the ID of that process.
logger() {
    eventually sh -c "grep -q -F -e '$1' log.*"
    grep -l -F -e "$1" log.* | sed -n '1s/^log.//p'
}

# stops PID: suspends that rank until the other aborts its communicator. A rank that is stopped
# between two samples holds the other up in MPI instead, and is tried again.
stops() {
    for _ in 1 2 3 4 5 6 7 8; do
        sleep 0.2
        kill -STOP "$1"
        sleep 2.5
        ! grep -q 'Abort' log.* || break
        kill -CONT "$1"
    done
    grep -q 'Abort' log.* || fail 'no communicator was aborted'
}

# A host that has an active InfiniBand port makes the rail test incomplete, as it goes unused.
all_pass() {
    starts collective rail --length 1000003 -n 2
    ends 0 3
    holds 'results | all(.status == "passed" and (.library | test("^NCCL 2"))) and
        (map(.case) | unique) == ["allgather", "allreduce", "alltoall", "exchange"]'
    holds "results | map(select(.ends)) | all(.ends[] | .transport == \"Socket\" and
        .adapter == \"lo\") and (map(.rank, .peer_rank) | unique | length) == $ranks"
    holds 'all(.record != "alert" or .code == "rail-sockets" or .code == "rail-untested")'
}

test_two_ranks_pass() {
    ranks=2
    all_pass
}

test_four_ranks_pass() {
    ranks=4
    all_pass
}

test_a_rail_that_stalls_is_given_up_and_tried_again() {
    ranks=2
    starts rail --length 4Mi -n 300 --stall 1s --no-monitor
    pid=$(logger '1[0] -> 0[0] [send]')
    stops "$pid"
    kill -CONT "$pid"
    ends 0 3
    statuses error passed
    reason 'did not finish'
    holds 'any(.code == "rail-unpinned") and all(.severity != "fail")'
}

test_a_collective_that_stalls_ends_the_job() {
    ranks=2
    starts collective/allreduce --length 4Mi -n 5000 --stall 1s --no-monitor
    stops "$(logger '1[0] -> 0[0] [send]')"
    ends 1
    statuses error
    holds 'results[0] | has("culprit") | not'
    reason 'did not finish all-reduce'
}

# mpirun ends the job by itself unless it is told to go on, as srun does.
test_a_rank_that_is_killed_is_named() {
    is_open_mpi || skip 'this needs Open MPI'
    export OMPI_MCA_orte_enable_recovery=1
    ranks=4
    starts rail --length 1Mi -n 50 --stall 2s --timeout 8s --no-monitor
    pid=$(logger '1[0] -> 0[0] [send]')
    rank=$(tr '\0' '\n' <"/proc/$pid/environ" | sed -n 's/^OMPI_COMM_WORLD_RANK=//p')
    kill -KILL "$pid"
    wait $! || :
    holds 'last.exit == 1 and (results | last.status == "timeout")'
    reason "rank $rank on"
}

run_cases "$@"
