#!/bin/sh
# An acceptance test has one verdict, and passes only if each of its stages ran to its end.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml
with_modules cuda nvml
export FAKE_CUDA_DEVICES=2 FAKE_CUDA_UNITS=1 FAKE_CUDA_MEMORY_MIB=48 ASSAY_HOST=n1
set -- accept vecadd/fp32 -s 1 -n 1 --warm-up 1us --time 1ms --memory 128KiB

# as_host N: prints the records of ./results as those of another test, on that host's own cards.
as_host() {
    jq -c --arg n "$1" '.run += $n' results | sed "s/\"n1/\"n$1/g; s/fa4e00/fa4e$1/g"
}

test_a_healthy_node_passes_in_every_command() {
    with_modules cuda nvml nccl
    runs 0 "$@"
    holds 'records("run") | map(.stage.name) == ["check", "run", "links", "burn", "check"] and
        (map(.stage.accept) | unique | length == 1)'
    holds '(results | map(.benchmark) | unique) == ["burn", "collective", "overlap", "peer", "vecadd"]'
    raises
    fits_schema results
    [ "$(grep -c '^Passed' out)" = 1 ] || fail 'there is not one verdict'
    cp out live
    exits 0 show results
    cmp out live || fail 'show prints another table'
    # Checks that follow are no change of the device, and replace none of its results.
    cp results later
    for _ in 1 2 3 4 5 6; do exits 0 check -o later; done
    exits 0 check --quick -d 0 -o later
    exits 0 history later --format jsonl
    holds '(records("tracked") | all(.events == [])) and
        (records("series") | all(.verdict == "undecided" and (.points | length) == 1))' out
    exits 0 compare results later --format jsonl
    holds 'records("change") | all(.verdict == "same" or .verdict == "undecided")' out
    mkdir fleet
    for n in 10 11 12; do as_host $n >fleet/$n.jsonl; done
    exits 0 screen fleet --threshold 99%
    says out rail-untested
    as_host 12 | jq -c 'if .record == "node" then
        .ports = [{adapter: "mlx5_0", port: 1, layer: "infiniband", state: "active"}] else . end' \
        >fleet/12.jsonl
    exits 3 screen fleet --threshold 99%
    says out 'no rail test has had 2 of its 2 cards'

    # The last check knows less of a card than the run does, and must not hide what that found.
    as_host 12 | jq -c 'if .units and .index == 1 then .memory_bytes /= 2 else . end' >fleet/12.jsonl
    exits 1 screen fleet --threshold 99% --format drain
    says out 'n12' 'assay: GPU1 less memory'

    # The test is cut off after each stage, and then has each stage taken out.
    as_host 12 >whole
    for id in $(jq -r 'select(.record == "run").run' whole | head -n 4); do
        sed "/\"record\":\"end\",\"run\":\"$id\"/q" whole >fleet/12.jsonl
        exits 3 show fleet/12.jsonl
        says out stage-missing
        grep -v "\"run\":\"$id\"" whole >fleet/12.jsonl
        exits 3 screen fleet --threshold 99%
    done
}

test_several_cards_are_not_accepted_without_a_collective() {
    runs 3 "$@"
    raises collective-untested:incomplete
}

test_a_requirement_is_measured_and_its_verdict_kept() {
    printf '%s\n' 'reduction/fp32 >= 1e9 GB/s' 'nvlinks = 18' 'network/bandwidth >= 10 GB/s' >contract
    runs 1 "$@" -d 0 --require contract
    holds '(results | map(.benchmark) | unique) == ["burn", "overlap", "reduction", "vecadd"]'
    raises 00:requirement-unmet:fail
    exits 1 show results
    exits 1 screen results
    echo 'nvlinks = 18' >amended
    exits 0 screen results --require amended
    exits 0 check
}

test_a_later_stage_clears_nothing() {
    runs 1 FAKE_CUDA_FAULT=hang FAKE_CUDA_KERNEL=vecadd "FAKE_CUDA_ONCE=$work/once" "$@" -d 1 \
        --timeout 2s --format jsonl
    says err 'stage 2 cannot pass: device-error'
    holds 'records("end") | map(.exit) == [0, 1, 0, 0, 1]'
    exits 1 show results --format drain
    says out 'assay: GPU1 device error in vecadd/fp32'
    exits 1 check
}

test_all_pairs_show_which_end_of_the_ring_s_link_is_bad() {
    runs 1 FAKE_CUDA_DEVICES=3 FAKE_CUDA_FAULT=peer-flip FAKE_CUDA_CARD=1 "$@" peer/ring
    # shellcheck disable=SC2016
    holds 'last.run as $last | records("alert") |
        map(select(.run == $last and .severity == "fail") | .device[-2:]) | unique == ["01"]'
}

test_a_node_without_gpus_is_accepted_on_its_cpu() {
    with_modules openmp nvml
    without_library libcuda
    : >broken/libnvidia-ml.so.1
    runs 0 "$@" --host cpu1
    holds 'records("end") | map(.exit) == [0, 0, 0, 0, 0]'
}

test_a_stopped_test_is_incomplete() {
    FAKE_CUDA_FAULT=hang FAKE_CUDA_KERNEL=vecadd "$assay" "$@" -o results >out 2>err &
    hung_worker >/dev/null
    kill $!
    job_exits 143
    says out Incomplete stage-missing
    exits 3 show results
}

test_a_bad_request_is_refused_before_anything_runs() {
    echo 'no such thing' >bad
    echo 'burn/time >= 2h' >long
    for wrong in '--time soon' '--memory 1Ti' nosuch '--waive bad' '--deadline 2s' '-b nosuch' \
        '--require bad' '--require long'; do
        # shellcheck disable=SC2086
        runs 2 "$@" $wrong
        [ ! -e results ] || fail 'a stage ran'
    done
    runs 3 "$@" -d 7
    exits 2 "$@" -o nowhere/results
    [ ! -e driver.log ] || fail 'a card was opened'
}

run_cases "$@"
