#!/bin/sh
# Ranks measure a device each, and a rank at fault costs only its own results.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_mpi
with_fake_cuda
export FAKE_CUDA_DEVICES=2 SHIM_NODE_RANKS=2
card0=GPU-fa4e0000-1122-3344-5566-778899aabb00 card1=GPU-fa4e0001-1122-3344-5566-778899aabb01
set -- run vecadd reduction/fp32 --length 1001 -n 1

# by_rank STATUS...: each rank's results in order, joined by commas.
by_rank() {
    holds "results | group_by(.rank) | map(map(.status) | join(\",\")) | join(\" \") == \"$*\""
    holds 'last.record == "end" and (map(.run) | unique | length) == 1'
}

test_ranks_on_two_nodes_measure_a_card_each() {
    # Two nodes that differ. On the second, a batch system shows each rank its own "GPU 0".
    ranks=4
    runs 0 "$mpi_shim" RANK2_CUDA_VISIBLE_DEVICES=1 RANK3_CUDA_VISIBLE_DEVICES=0 \
        RANK2_FAKE_CUDA_NAME=Other RANK3_FAKE_CUDA_NAME=Other "$@" --expect-devices 2
    by_rank passed,passed passed,passed passed,passed passed,passed
    holds "first.ranks == 4 and first.nodes == 2 and all(has(\"shared_by\") | not) and (results |
        sort_by(.rank) | map(select(.benchmark == \"vecadd\").device)) == [\"node0/cuda:$card0\",
        \"node0/cuda:$card1\", \"node1/cuda:$card1\", \"node1/cuda:$card0\"]"
    holds 'results | map(.benchmark) | . == sort_by(. != "vecadd")'
    says out 'min median max total' 'NVIDIA H100 80GB HBM3: 2 ranks on node0' 'Other: 2 ranks on node1' \
        '8 passed'
    slowest=$(jq -r -s 'map(select(.case == "fp32" and .rank < 2)) | .[:2] | min_by(.median) |
        "slowest: node0 \(.device[11:]) (rank \(.rank))"' results)
    says out "$slowest"
    lacks out "$(printf '\033')" # mpirun's terminal is not the user's
    mv out table
    ranks=
    exits 0 show results
    diff table out || fail 'the stored run looks different'
}

test_ranks_that_share_a_card_take_turns() {
    ranks=3
    runs 0 "$@" --dump dumps
    holds 'results | map(select(.benchmark == "vecadd")) | sort_by(.rank) |
        map(.shared_by) == [2, null, 2]'
    fits_schema results
    says out '1001 3* ' '2 of them share a device and take turns' ' - GB/s'
    [ -f dumps/rank-2/vecadd-fp32/c.npy ] || fail 'a rank has no dump of its own'
}

test_a_faulty_rank_costs_only_its_own_results() {
    ranks=3
    runs 1 "$mpi_shim" FAKE_CUDA_KERNEL=vecadd RANK0_FAKE_CUDA_FAULT=crash \
        RANK1_FAKE_CUDA_FAULT=hang RANK2_FAKE_CUDA_FAULT=wrong-last "$@" --timeout 5
    by_rank error,passed timeout,passed wrong,passed
    says out "node1/cuda:$card0 (rank 2)" 'Failed: node0, node1'
}

test_a_missing_driver_or_card_is_put_on_its_rank() {
    ranks=3
    # Rank 0, which writes, has no driver, and the other node lacks a card.
    runs 1 "$mpi_shim" RANK0_FAKE_CUDA_FAULT=init-fails RANK2_FAKE_CUDA_DEVICES=1 "$@" \
        --expect-devices 2
    by_rank passed,passed passed,passed
    says out 'driver-error on node0: the cuda back end fails' 'device-missing on node1: found 1 of the 2 devices'
    holds 'last | (.problem_details | map([.host, .rank]) | unique) == [["node0", 0], ["node1", 2]] and
        .problems == (.problem_details | map("\(.host), rank \(.rank): \(.text)"))'
}

test_a_node_that_has_lost_its_cards_does_not_pass_on_its_cpu() {
    needs_module openmp
    ranks=3
    runs 1 "$mpi_shim" RANK2_FAKE_CUDA_DEVICES=0 "$@"
    by_rank passed,passed passed,passed
    says out 'on node1: it finds no GPU, though other ranks do'
}

test_bad_usage_is_refused_once() {
    ranks=2
    for refused in --lenght=5 --length=1Ti --scaling=weak --output=missing/results; do
        exits 2 "$@" "$refused"
        [ "$(grep -c '^assay: ' err)" = 1 ] || fail "$refused is not refused once"
    done
    exits 3 "$@" -d 7
}

test_a_stopped_launcher_keeps_the_finished_results() {
    FAKE_CUDA_FAULT=hang FAKE_CUDA_KERNEL=reduction mpirun -np 2 "$assay" "$@" -o results >out 2>err &
    eventually grep -q '^hang' driver.log
    kill $!
    ! wait $! || fail 'the run passed'
    statuses passed passed
    holds 'all(.record != "end")'
}

test_a_silent_rank_is_put_on_its_host() {
    ranks=3
    runs 1 "$mpi_shim" RANK2_FAKE_CUDA_FAULT=hang "$@" --timeout 3 &
    supervisor=$(awk '$1 == "PPid:" { print $2 }' "/proc/$(hung_worker)/status")
    kill -STOP "$supervisor"
    job_exits 0
    holds 'last.problem_details | map([.host, .rank, .text[:17]]) ==
        [["node1", 2, "stopped answering"]]'
}

test_every_silent_host_is_named() {
    ranks=3
    runs 1 "$mpi_shim" SHIM_NODE_RANKS=1 RANK1_FAKE_CUDA_FAULT=hang RANK2_FAKE_CUDA_FAULT=hang "$@" \
        --timeout 5 &
    eventually awk '/^hang/ { hung++ } END { exit hung != 2 }' driver.log
    hung_worker | while read -r worker; do
        kill -STOP "$(awk '$1 == "PPid:" { print $2 }' "/proc/$worker/status")"
    done
    job_exits 0
    holds 'map(select(.record == "alert" and .severity == "fail") | [.code, .host]) ==
        [["host-died", "node1"], ["host-died", "node2"]]'
}

test_srun_without_pmix_gets_a_remedy() {
    is_open_mpi || skip 'the MPI is not Open MPI'
    runs 2 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 "$@"
    says err 'add --mpi=pmix to srun'
}

test_many_ranks_records_take_more_than_one_write() {
    "$top_builddir/tools/replay" "$top_srcdir/tests/data/sample.jsonl" 1000 4 many.jsonl >out 2>err
    mv many.jsonl results
    holds 'results | length == 4000 and all(.seconds | length > 0)'
    says out '1000 ranks on node0, node1, node2, node3 and 121 more' '256Mi 1000 ' '4000 passed'
}

test_a_build_without_mpi_refuses_ranks_unless_told() {
    with_modules cuda
    ranks=2
    exits 2 "$@"
    says err 'started 2 ranks, but this build has no MPI' --no-mpi
    exits 0 "$mpi_shim" "$@" --no-mpi -o '%h-%r-100%%.jsonl'
    cat node0-0-100%.jsonl node0-1-100%.jsonl >results
    holds '(map(.run) | unique | length) == 2 and all(has("rank") | not)'
    ranks=1
    runs 0 "$@"
}

test_a_build_without_mpi_tells_slurms_steps_apart() {
    with_modules cuda
    runs 2 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 "$@"
    says err 'srun started 2 ranks'
    runs 0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 SLURM_NTASKS=8 PMIX_RANK=0 "$@" # one task
    runs 0 SLURM_JOB_ID=7 SLURM_NTASKS=8 SLURM_PROCID=0 "$@"                      # a batch script
    runs 0 SLURM_SCRIPT_CONTEXT=prolog_task SLURM_STEP_NUM_TASKS=8 "$@"
}

test_each_rank_has_its_own_host_name() {
    ranks=2
    runs 0 ASSAY_HOST=east RANK1_ASSAY_HOST=west "$@"
    holds '.[0].nodes == 2 and (records("device") | sort_by(.rank) | map(.host) == ["east", "west"])'
}

run_cases "$@"
