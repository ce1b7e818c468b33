#!/bin/sh
# The monitor finds each cause and each fault on the right card, and its own failures cost no
# result.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml

# The host does these cards' work, far below their limit of 256 GB/s.
export FAKE_CUDA_MEMORY_KHZ=200000
set -- run vecadd --length 1 -n 1

test_each_slow_card_gets_its_cause() {
    # CUDA's order is not NVML's.
    runs 0 FAKE_CUDA_DEVICES=13 CUDA_VISIBLE_DEVICES=12,11,10,9,8,7,6,5,4,3,2,1,0 \
        FAKE_NVML1='clock=1110 reasons=0x20 temperature=91' FAKE_NVML2='clock=345 reasons=0x88' \
        FAKE_NVML3='clock=1200 reasons=4 limit_mw=300000' FAKE_NVML4='clock=1005 reasons=2 old=1' \
        FAKE_NVML5='clock=1500 reasons=0x10' FAKE_NVML6='clock=345 reasons=4 power_mw=90000' \
        FAKE_NVML7='memory=1593 generation=3 width=8' FAKE_NVML8='processes=2' \
        FAKE_NVML9='sensors=3' FAKE_NVML10='drawing=2' FAKE_NVML11='unknown=1' FAKE_NVML12='mig=1' \
        run vecadd --length 4Mi --parallel
    jq -r 'select(.record == "result") | "\(.device[-2:]) \(.verdict): \(.cause)"' results |
        sort >causes
    diff - causes <<'END' || fail 'the causes differ'
00 slow: no cause was found in the card's clocks, link or processes
01 slow: clock held at 1110 of 1980 MHz by heat (91 C)
02 slow: clock held at 345 of 1980 MHz by the power supply's brake signal
03 slow: clock held at 1200 of 1980 MHz by a power limit of 300 W, where the card's default is 700 W
04 slow: clock held at 1005 of 1980 MHz by a clock setting (see nvidia-smi -q -d CLOCK)
05 slow: clock held at 1500 of 1980 MHz by a slower card in its sync-boost group
06 slow: clock held at 345 of 1980 MHz by the power cap, though the card draws only 90 of 700 W
07 slow: memory clock at 1593 of 2619 MHz
08 slow: another process uses the card
09 slow: no cause was found, as NVML gave no readings
0a slow: no cause was found, but the card also draws for 2 programs
0b slow: no cause was found, as no monitor reads this device
0c unknown: null
END
    # shellcheck disable=SC2016
    card='def card($n): map(select(.device // "" | endswith($n)));'
    holds "$card"' card("00") | .[0].serial == "1650000" and .[0].power_limit_w == 700 and
        (.[1] | .floor == 204.8 and (.joules_per_work * .median * 1e9 | round) == 690)'
    holds "$card"' card("07")[1].sensors | del(.readings) == {clock_mhz: 1980,
        memory_clock_mhz: 1593, power_w: 690, temperature_c: 55, link_generation: 3, link_width: 8}'
    holds "$card"' card("02")[1].sensors.held_by == ["power-brake", "hardware"]'
    holds 'results | map(select(.cause_kind == "not-found") | .device[-2:]) | sort == ["00", "09", "0a", "0b"]'
    holds "$card"' card("0c")[0].parent == "GPU-board12" and
        (card("08") + card("0c") | all(has("joules_per_work") | not))'
    says out SLOW 'by heat (91 C)' ' nJ' '13 passed, 12 of them slow'
    says err 'warning: sensors and error counters go unread: GPU-fa4e000b'
    fits_schema results
    lacks out '.{101}'
    cp results slow.jsonl
    exits 0 show -q slow.jsonl
    says out 'another process uses the card'
    exits 0 show --format markdown slow.jsonl
    says out '12 of 13 results are slow' 'another process uses the card'
    jq -c 'if .record == "run" then .ranks = 13 else . end' slow.jsonl >ranks.jsonl
    exits 0 show ranks.jsonl
    says out 'and 4 more such slow rows' '(12 rows)'
    exits 0 show -v ranks.jsonl
    says out 'by heat (91 C)'
}

test_a_rate_above_the_nominal_peak_is_marked() {
    # The card moves 63 MB a second, and each kHz gives its memory a peak of 1.28 MB/s.
    runs 0 FAKE_CUDA_FAULT=slow-timer FAKE_CUDA_MEMORY_KHZ=40 run vecadd --length 512Ki -n 1
    holds 'results | all(.status == "passed" and .above_limit == true and (has("limit") | not))'
    runs 0 FAKE_CUDA_FAULT=slow-timer FAKE_CUDA_MEMORY_KHZ=50 run vecadd --length 512Ki -n 1
    holds 'results | all(.above_limit == false and .limit > .median)'
}

test_strict_fails_a_slow_result_even_without_the_monitor() {
    runs 1 run vecadd --length 4Mi -n 1 --strict --no-monitor
    holds 'all(.record != "health") and
        (results[0] | .status == "passed" and (has("sensors") | not))'
    says out 'is slow in vecadd/fp32, which --strict forbids'
}

test_growing_counters_are_reported_and_fail_nothing() {
    # Nor does an unknown verdict under --strict.
    runs 0 FAKE_NVML='corrected+=3 replays+=40 nvlink+=2' "$@" --strict
    holds 'results[0].verdict == "unknown" and (.[-2] | .counts.uncorrected_ecc == 5 and
        .growth == {corrected_ecc: 3, pcie_replays: 40, nvlink_errors: 2})'
    says out 'corrected ECC errors +3, PCIe replays +40, NVLink errors +2'
    exits 0 show --format markdown results
    says out 'NVLink errors'
}

test_each_fault_is_put_on_its_card() {
    runs 1 FAKE_CUDA_DEVICES=7 FAKE_NVML1=xid=79 FAKE_NVML2=uncorrected+=1 \
        FAKE_NVML3=remap_pending=1 FAKE_NVML4=remap_failed=1 FAKE_NVML5='old=1 retiring=1' \
        FAKE_NVML6=sensors=15 "$@" --parallel
    holds 'results | length == 7 and all(.status == "passed")'
    # shellcheck disable=SC2016
    holds '(last.problems | length) == 6 and
        ([map(select(.record == "health") | .faults | tostring), ["^null$", "Xid 79.*off the bus",
        "uncorrected ECC", "waits to be", "could not be", "waits to be", "has lost"]] | transpose |
        all(. as [$text, $words] | $text | test($words)))'
    # shellcheck disable=SC2016
    holds '(last.problem_details | sort_by(.hardware)) == [first.host as $host |
        records("health")[] | select(.faults) |
        {host: $host, hardware: (.device | sub(".*:"; "")), text: .faults[0]}]'
    fits_schema results
}

test_nvmls_limits_are_handled() {
    # A card is not lost because another is.
    runs 0 FAKE_CUDA_DEVICES=2 FAKE_NVML='nvlink+=2 other_lost=1' FAKE_NVML0='links=36 long=1' \
        FAKE_NVML1=old=1 "$@" --parallel
    holds 'map(select(.record == "health") | .growth.nvlink_errors) == [2, 2]'
    holds '.[1].firmware | length == 31'
}

test_a_neighbours_bug_is_no_fault_of_the_card() {
    runs 1 FAKE_CUDA_DEVICES=6 FAKE_NVML0='xid=31 processes=2' FAKE_NVML1='xid=31 mig=1' \
        FAKE_NVML2=xid=31 FAKE_NVML3='xid=48 processes=2' FAKE_NVML4=sensors=16 \
        FAKE_NVML5=sensors=4 "$@" --parallel
    holds 'map(select(.record == "health")) | map(has("faults")) == [false, false, true, true, true,
        false] and .[5].xids_unwatched and (.[0] | has("xids_unwatched") or has("partial") | not)'
    says err 'another program on the card may have caused'
    fits_schema results
}

test_a_monitor_that_cannot_start_costs_no_result() {
    runs 0 FAKE_NVML=start=18 "$@"
    statuses passed
    says err 'go unread' 'cannot start'
    holds 'no_records("health")'
}

test_a_monitor_that_stops_answering_leaves_a_partial_record() {
    for fault in 'crash=1:NVML: ' 'hang=1:does not answer'; do
        runs 0 FAKE_NVML="${fault%%:*}" "$@"
        statuses passed
        says err 'go unread' "${fault#*:}"
        holds 'records("health") | length == 1 and all(.partial)'
    done
}

run_cases "$@"
