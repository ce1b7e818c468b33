#!/bin/sh
# assay screen names the devices that stand out or break a contract, and no others.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

suspects() {
    holds "map(select(.verdict == \"suspect\").uuid[4:]) | join(\" \") == \"$*\""
}

made_up r 02 n g >model
mkdir fleet
for card in 1 2 3 4 5 6 7 8; do
    sed "s/\"r\"/\"r$card\"/; s/\"n\([\"/]\)/\"node0$card\1/g; s/GPU-g/GPU-$card/g" model \
        >"fleet/$card.jsonl"
done
cat fleet/* >healthy

test_a_healthy_fleet_is_clear() {
    runs 0 screen fleet healthy # each run twice
    holds '.[1].counts == {clear: 8} and all(.record != "notice")'
}

test_too_few_devices_cannot_be_judged() {
    runs 3 screen fleet/1.jsonl fleet/2.jsonl
    holds 'any(.record == "notice" and .kind == "peers")'
    says out 'too few peers'
}

test_a_fleet_that_is_slow_alike_is_mentioned() {
    jq -c 'if .case == "triad" then .verdict = "slow" | .cause = "heat" else . end' healthy |
        runs 0 screen -
    says out "8 devices are not suspect, but slow against the hardware's limit, as in memory/triad: heat"
}

test_outliers_are_named_worst_first() {
    {
        made_up a 02 slow a 'case("triad"; times(0.9)) | device(.link = "PCIe 5.0 x8")'
        made_up b 02 slower b 'case("latency"; times(2) | .cause = "another process")'
        made_up c 02 wrong c 'case("fp64"; fails)'
        made_up d 02 cut d 'select(.case != "latency" and .record != "end")'
        made_up e 02 old e 'device(.driver = "535.0")'
        made_up f 02 all f 'if .median then times(if .unit ==
            "us" then 1.04 else 0.96 end) else . end'
        made_up g 02 fast g 'case("triad"; times(1.2))'
        made_up h 03 mended h && made_up i 01 mended h 'case("triad"; fails)'
        made_up j 02 other j 'device(.name = "Smaller") | case("triad"; times(0.5))'
        made_up k 02 dead k 'select(.device | not) | if .exit then .exit = 1 |
            .problems = ["no driver"] else . end'
    } >odd
    runs 1 screen healthy - <odd
    suspects c b a f d e
    holds 'map(select(.record == "screened")) | .[1].shortfall == 0.5 and
        (.[2].shortfall - 0.1 | fabs) < 1e-9'
    says out "2700.0 against its peers' 3000.0 GB/s; its link is PCIe 5.0 x8" \
        'another process' 'launch/latency is missing, as its run was interrupted' \
        'Smaller through cuda: too few peers'
    fits_schema results
    cat odd healthy | sort | exits 1 screen - --format hosts
    [ "$(xargs <out)" = 'dead wrong slower slow all cut old' ] || fail 'other hosts are named'
}

test_a_slow_node_does_not_take_the_far_ends_of_its_links_with_it() {
    jq -c 'select(.record == "device") | .run = "m"' healthy >links
    jq -c -s 'range(8) as $a | range($a + 1; 8) as $b | {record: "result", run: "m", device: .[$a].device,
        peer: .[$b].device, rank: $a, peer_rank: $b, benchmark: "network", case: "bandwidth", status: "passed",
        unit: "GB/s", median: (if $b == 7 then 5 else 24 end)}' links >bandwidths
    runs 1 screen links bandwidths
    suspects 8
}

test_requirements_are_read_however_they_are_typed() {
    printf 'memory/triad >= 3000 GB/s\nflops/fp64 >= 95%%\nlaunch/latency <= 10 us\ndevices >= 8\n' >requirements
    runs 0 screen healthy --require requirements
    printf '\357\273\277# typed\r\n Memory/TRIAD>=3tb/S \r\n\r\nFLOPS / fp64\t\342\211\245 95 %% # why\rlaunch/latency <= 0.01ms\r\nDEVICES = 8' >typed
    for file in requirements typed; do
        made_up a 02 n a 'case("triad"; times(0.999)) | case("fp64"; times(0.97)) |
            case("latency"; times(1.001))' | runs 1 screen - --require $file
        jq -c 'select(.fault) | [.text, .flaws[]?.text]' results >"$file.found"
    done
    cmp requirements.found typed.found || fail 'the typed file means something else'
    holds '(map(.flaws // empty)[0] | map(.kind) == ["floor", "floor", "floor"]) and
        any(.kind == "count")'
    says out 'against 95% of the limit, 31350 GFLOP/s' 'found 1 of the 8 devices'
}

test_a_required_result_must_be_there() {
    echo 'memory/copy >= 1 GB/s' | runs 1 screen healthy --require -
    says out 'no device has a row of memory/copy'
    echo 'bus >= 1 GB/s' | exits 1 screen healthy --require -
    says out 'or of another case of that line'
}

test_a_share_of_the_peak_can_be_required() {
    echo 'flops/fp* >= 95%' | exits 0 screen healthy --require - # only fp64 was run
    echo 'flops/fp* >= 98%' | exits 1 screen healthy --require -
    made_up j 02 other j 'device(.name = "Smaller") |
        case("fp64"; times(0.5) | .limit = 16000)' >smaller
    echo 'flops/fp64 >= 95%' | runs 0 screen healthy smaller --require -
    holds '.[1].terms[0] | .worst == 32000 and .limit == 33000' # the least share, not the least rate
}

test_requirements_may_use_other_units() {
    printf 'flops/fp64 >= 0.031 PFLOPS\nmemory/triad >= 2.875 TB/sec\ngemm/int8 >= 1 TOPS\nbfs/tree >= 1 GTEPS\n' |
        exits 1 screen healthy --require -
    says out 'fp64 >= 31000 GFLOP/s 8 of 8' 'triad >= 2875 GB/s 8 of 8' 'a row of gemm/int8' \
        'a row of bfs/tree'
}

test_a_bad_requirement_is_refused_with_its_line() {
    for line in 'memory/traid >= 1 GB/s' 'memory/triad >= 1 GFLOP/s' 'memory/triad >= 1' \
        'memory/triad <= 1 GB/s' 'memory/triad >= 3.000 GB/s' 'memory/triad >= 3,000 GB/s' \
        'flops/fp64 >= 101%' 'launch/latency >= 90%' 'devices >= 1.5' 'memory/triad'; do
        printf '# a contract\ndevices = 8\n%s\n' "$line" >requirements
        exits 2 screen healthy --require requirements
        says err 'requirements:3: '
    done
}

test_expected_hosts_that_do_not_report_are_named() {
    printf 'NODE[01-07,09] slots=8\r\nnode08.example.org,lost:4 # soon\r\n' >hosts
    exits 1 screen healthy --expect-hosts hosts --format hosts
    [ "$(xargs <out)" = 'NODE09 lost' ] || fail 'other hosts are missed'
    echo 'node[3-1]' >hosts
    exits 2 screen healthy --expect-hosts hosts
    says err 'hosts:1: '
}

test_a_torn_line_does_not_cost_its_neighbor() {
    # The fast reading leaves out part of each line.
    "$top_builddir/tools/simulate" fleet 200 4 6 >many
    sed '/GPU-00000020.*"c2"/ { s/\(.*"seconds":[^,]*\).*/\1/; N; s/\n//; }' many | runs 1 screen -
    holds 'map(select(.fault).flaws | map(.kind + " " + (.case // .what)) | join(",")) ==
        ["failed c1", "slow c0,differs link", "missing c2"]'
    says err 'torn'
}

run_cases "$@"
