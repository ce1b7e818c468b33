#!/bin/sh
# --trace gives each device and rank a track of nested phases, and NVTX gets the same ones.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml

# traced FILTER: like `holds`, of the events in trace.json. of(PHASE) selects those of one kind.
traced() {
    holds "def of(\$phase): map(select(.ph == \$phase)) | nonempty; first | $1" trace.json
}

trace_two_cards() {
    runs 0 FAKE_CUDA_DEVICES=2 FAKE_CUDA_NAME='a"b' FAKE_NVML1=clock=1110 FAKE_NVTX="$work/marks" \
        NVTX_INJECTION64_PATH="$top_builddir/tests/fake/nvtx.so" \
        run vecadd bus/h2d --length 1Mi -n 2 --trace trace.json
}

test_each_device_has_a_track_of_nested_phases() {
    trace_two_cards
    holds 'all(has("times") | not)'
    traced 'of("M") | map(select(.name == "process_name") | .args.name[-2:]) == ["00", "01"]'
    traced 'of("X") | group_by(.pid) | length == 2 and
        all(map(.name) | unique == ["bus/h2d", "check", "copies", "copy to device", "copy to host",
        "kernels", "load", "reference", "samples", "set-up", "vecadd/fp32", "warm-up"])'
    traced 'of("C") | group_by(.pid) | map([.[].args | (.MHz, .W) | values] | unique) ==
        [[690, 1980], [690, 1110]]'
    # A viewer drops spans that overlap without nesting.
    # shellcheck disable=SC2016
    traced 'of("X") | group_by(.pid) | all(sort_by(.ts, -.dur) | reduce .[] as $span ([infinite];
        map(select(. > $span.ts)) | if last < $span.ts + $span.dur then error else
        . + [$span.ts + $span.dur] end) | true)'
    traced 'of("X") | map(select(.name == "warm-up") | .dur) | min >= 100000'
}

test_nvtx_gets_the_same_phases() {
    grep -q NVTX_INJECTION64_PATH "$top_builddir/.libs/assay_cuda.so" ||
        skip 'NVTX is not in this build'
    trace_two_cards
    jq -r '.[] | select(.ph == "X") | "push \(.name)", "pop"' trace.json | sort | nonempty >spans
    sort marks | cmp - spans || fail 'NVTX did not get the same phases'
}

test_the_warm_up_lasts_as_long_as_asked() {
    runs 0 run vecadd --length 1 -n 1 --warm-up 0.4s --trace trace.json
    traced 'of("X") | map(select(.name == "warm-up") | .dur) | min >= 400000'
}

test_a_crash_is_marked() {
    runs 1 FAKE_CUDA_FAULT=crash run vecadd --length 1 --trace trace.json
    traced 'of("i") | map(.args.status) == ["error"]'
}

test_a_trace_replaces_no_result_file() {
    cp "$top_srcdir/tests/data/sample.jsonl" results
    cp results kept
    exits 2 run vecadd --length 1 --trace results
    cmp results kept || fail 'a result file was replaced'
    exits 2 run vecadd --length 1 --trace same.json -o ./same.json
    says err 'both name'
}

test_a_trace_that_cannot_be_written_is_reported() {
    exits 2 run vecadd --length 1 --trace -
    exits 2 run vecadd --length 1 --trace absent/trace.json
    exits 4 run vecadd --length 1 -n 1 --trace /dev/full
}

test_each_rank_has_a_track() {
    with_mpi
    ranks=2
    runs 0 FAKE_CUDA_DEVICES=2 run reduction/fp32 --cooperative --length 1Mi -n 2 --trace trace.json
    traced 'of("M") | map(select(.name == "process_name") | .args.name[:7]) |
        sort == ["rank 0:", "rank 1:"]'
    traced 'of("X") | map(select(.name == "kernels") | .pid) | unique | length == 2'
    holds 'results[0].verdict == "unknown" and (map(select(.record == "health")) | length) == 2'
}

run_cases "$@"
