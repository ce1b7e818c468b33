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
    # CUDA's order is not NVML's. The long warm-up gives each card a reading under load, even where
    # the monitor must wait for a core.
    runs 1 FAKE_CUDA_DEVICES=13 CUDA_VISIBLE_DEVICES=12,11,10,9,8,7,6,5,4,3,2,1,0 \
        FAKE_NVML1='clock=1110 reasons=0x20 temperature=91' FAKE_NVML2='clock=345 reasons=0x88' \
        FAKE_NVML3='clock=1200 reasons=4 limit_mw=300000' FAKE_NVML4='clock=1005 reasons=2 old=1' \
        FAKE_NVML5='clock=1500 reasons=0x10' FAKE_NVML6='clock=345 reasons=4 power_mw=90000' \
        FAKE_NVML7='memory=1593 generation=3 width=8' FAKE_NVML8='processes=2' \
        FAKE_NVML9='sensors=3' FAKE_NVML10='drawing=2' FAKE_NVML11='unknown=1' FAKE_NVML12='mig=1' \
        run vecadd --length 4Mi -n 3 --parallel --warm-up 2s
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
    # From 1.7 on, jq compares numbers as they are spelled, until they have been computed with.
    holds "$card"' card("00") | .[0].serial == "1650000" and .[0].power_limit_w == 700 and
        .[0].default_power_limit_w == 700 and
        (.[1] | .floor + 0 == 204.8 and
            (.joules_per_work * .median * 1e9 | round) == 690)'
    holds "$card"' card("07")[1].sensors | del(.readings) == {clock_mhz: 1980,
        memory_clock_mhz: 1593, power_w: 690, temperature_c: 55, link_generation: 3, link_width: 8}'
    holds "$card"' card("02")[1].sensors.held_by == ["power-brake", "hardware"]'
    holds 'results | sort_by(.device) | map(.cause_kind) == ["not-found", "heat", "power-brake",
        "setting", "setting", "setting", "hardware", "setting", "shared", "not-found", "not-found",
        "not-found", null]'
    # The hardware's own word needs no second measurement.
    holds 'results | map(select(.confirmed | not) | .device[-2:]) | sort == ["01", "02", "0c"]'
    holds "$card"' card("0c")[0].parent == "GPU-board12" and
        (card("08") + card("0c") | all(has("joules_per_work") | not))'
    says out SLOW 'by heat (91 C)' ' nJ'
    says err 'sensors and error counters go unread: GPU-fa4e000b'
    fits_schema results
    grep -v -E '^(FAIL|WARN) ' out >table # in a file, an alert is one line however long
    lacks table '.{101}'
    cp results slow.jsonl
    exits 1 show -q slow.jsonl
    says out 'another process uses the card'
    exits 1 show --format markdown slow.jsonl
    says out slow-shared 'another process uses the card'
    jq -c 'if .record == "run" then .ranks = 13 else . end' slow.jsonl >ranks.jsonl
    exits 1 show ranks.jsonl
    says out 'and 4 more such slow' '13 passed, 12 of them slow'
    exits 1 show -v ranks.jsonl
    says out 'by heat (91 C)'
}

test_a_slow_result_fails_only_where_the_card_is_to_blame() {
    runs 1 FAKE_CUDA_DEVICES=7 FAKE_CUDA_NAME='NVIDIA H100 80GB HBM3' \
        FAKE_NVML1='clock=1200 reasons=4 limit_mw=300000 later_limit_mw=300000' \
        FAKE_NVML2='busy=80 busy_reads=1' FAKE_NVML3=busy=80 FAKE_NVML4=used_mib=9000 \
        FAKE_NVML5='used_mib=400 drawing=1' FAKE_NVML6='clock=1110 reasons=0x20' \
        run vecadd --length 4Mi -n 1 --parallel
    raises 00:slow:fail 01:power-limit-differs:warn 01:slow-unconfirmed:warn 02:slow:fail \
        03:slow-shared:warn 04:slow-shared:warn 05:slow:fail 06:slow:fail 06:thermal-throttle:fail
    holds 'results | length == 7'
    runs 3 FAKE_NVML=used_mib=9000 run vecadd --length 4Mi -n 1 --strict
    raises slow-shared:incomplete
}

test_only_a_slow_result_is_measured_again() {
    runs 1 run vecadd --length 4Mi -n 1
    holds 'results | length == 1 and all(.confirmed)'
    slow=$(grep -c ^alloc driver.log)
    rm driver.log
    runs 0 FAKE_CUDA_FAULT=slow-timer FAKE_CUDA_MEMORY_KHZ=400 run vecadd --length 4Mi -n 1
    holds 'results | all(.verdict == "ok" and (.confirmed | not))'
    [ "$slow" -gt "$(grep -c ^alloc driver.log)" ] || fail 'both were measured as often'
}

test_cards_that_are_slow_at_once_are_each_measured_again_alone() {
    runs 1 FAKE_CUDA_DEVICES=2 run vecadd --length 4Mi -n 1 --trace trace.json
    holds 'results | length == 2 and all(.confirmed and (.note | contains("again alone")))'
    holds 'first | map(select(.name == "warm-up")) | sort_by(.ts) |
        length == 4 and .[2].ts + .[2].dur < .[3].ts' trace.json
}

test_a_card_that_may_be_at_its_power_cap_is_not_blamed_unread() {
    # The card reaches half of its peak.
    set -- FAKE_CUDA_NAME='Tesla T4' FAKE_CUDA_FAULT=slow-timer FAKE_CUDA_MEMORY_KHZ=100 \
        run vecadd --length 512Ki -n 1 --strict
    runs 3 FAKE_NVML=sensors=3 "$@"
    raises slow-unconfirmed:incomplete
    runs 1 "$@"
    raises slow-unconfirmed:fail
    runs 0 FAKE_NVML='clock=900 reasons=4' "$@"
    raises
}

test_every_result_has_a_reading() {
    warm_up=1us
    runs 0 FAKE_CUDA_DEVICES=8 FAKE_NVML=delay_ms=10 "$@" --parallel
    holds 'results | length == 8 and all(.sensors | .readings >= 1 and .temperature_c == 55)'
}

test_absurd_readings_are_unknown() {
    all=0xffffffff
    runs 0 FAKE_NVML="temperature=$all clock=$all memory=$all power_mw=$all width=$all \
generation=$all reasons=$all uncorrected=$all replays=$all default_mw=$all busy=$all" "$@"
    holds 'results[0].sensors | keys == ["readings"]'
    holds '(records("device")[0] | has("default_power_limit_w") | not) and
        (records("health")[0].counts | keys == ["corrected_ecc", "nvlink_errors", "remapped_rows"])'
    raises
}

test_the_brake_fails_however_rare_and_heat_spares_a_desktop() {
    runs 1 FAKE_NVML='reasons=0x88 every=10' "$@" --warm-up 2s
    raises power-brake:fail
    runs 0 FAKE_CUDA_NAME='NVIDIA GeForce RTX 4090' FAKE_NVML=reasons=0x20 "$@"
    raises thermal-throttle:warn
}

test_a_slice_has_its_cards_health() {
    export FAKE_CUDA_NAME='NVIDIA A100-SXM4-40GB MIG 1g.5gb'
    runs 0 FAKE_NVML=mig=1 run vecadd --length 4Mi -n 1 --strict
    holds '.[1].parent == "GPU-board0" and results[0].verdict == "unknown" and
        records("health")[0].counts.corrected_ecc == 5'
    runs 1 FAKE_NVML='mig=1 xid=79' "$@"
    raises xid-fatal:fail
}

test_a_rate_above_the_nominal_peak_is_marked() {
    # The card moves 63 MB a second, and each kHz gives its memory a peak of 1.28 MB/s.
    runs 0 FAKE_CUDA_FAULT=slow-timer FAKE_CUDA_MEMORY_KHZ=40 run vecadd --length 512Ki -n 1
    holds 'results | all(.status == "passed" and .above_limit == true and (has("limit") | not) and
        .verdict == "ok")'
    runs 0 FAKE_CUDA_FAULT=slow-timer FAKE_CUDA_MEMORY_KHZ=50 run vecadd --length 512Ki -n 1
    holds 'results | all(.above_limit == false and .limit > .median)'
}

test_strict_fails_a_slow_result_even_without_the_monitor() {
    runs 1 run vecadd --length 4Mi -n 1 --strict --no-monitor
    holds 'all(.record != "health") and
        (results[0] | .status == "passed" and (has("sensors") | not))'
    raises slow-unconfirmed:fail
    # Nothing shows that the card was not shared.
    runs 0 run vecadd --length 4Mi -n 1 --no-monitor
    raises slow-unconfirmed:warn
}

test_growing_counters_warn_and_fail_past_their_thresholds() {
    # An unknown verdict fails nothing under --strict.
    runs 0 FAKE_NVML='corrected+=3 replays+=4 nvlink+=2' "$@" --strict
    holds 'results[0].verdict == "unknown" and (records("health")[0] | .counts.corrected_ecc == 8 and
        .growth == {corrected_ecc: 3, pcie_replays: 4, nvlink_errors: 2})'
    raises corrected-ecc:warn nvlink-errors:warn pcie-replays:warn
    runs 1 FAKE_NVML='corrected+=50000 replays+=90000 nvlink+=450000' "$@"
    raises corrected-ecc:warn nvlink-errors:fail pcie-replays:fail
}

test_uncorrected_errors_from_before_the_run_fail() {
    runs 1 FAKE_NVML=uncorrected=5 "$@"
    raises uncorrected-ecc:fail
    holds 'records("alert")[0].action == "reset"'
    # A second run reads the same errors again, which is no second occasion.
    exits 1 FAKE_NVML=uncorrected=5 "$@" -o again.jsonl
    exits 1 show results again.jsonl --format jsonl
    holds 'records("alert") | all(.action == "reset")' out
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
        records("health")[] | select(.faults) | {xids, conditions} + {host: $host,
        hardware: (.device | sub(".*:"; "")), text: .faults[0]} | del(.[] | nulls)]'
    holds 'records("health") | map(.xids // .conditions) == [null, [79], ["uncorrected-ecc"],
        ["remap-pending"], ["remap-failed"], ["remap-pending"], ["lost"]]'
    raises 01:xid-fatal:fail 02:uncorrected-ecc:fail 03:needs-reset:fail 04:remap-failed:fail \
        05:needs-reset:fail 06:needs-reset:fail
    fits_schema results
}

test_nvmls_limits_are_handled() {
    # A card is not lost because another is.
    runs 0 FAKE_CUDA_DEVICES=2 FAKE_NVML='nvlink+=2 other_lost=1' \
        FAKE_NVML0='links=36 down=18 long=1' FAKE_NVML1=old=1 "$@" --parallel
    holds 'map(select(.record == "health") | .growth.nvlink_errors) == [2, 2]'
    holds '.[1].firmware | length == 31'
}

test_harmless_xids_only_warn() {
    runs 0 FAKE_CUDA_DEVICES=6 FAKE_NVML0=xid=31 FAKE_NVML1='xid=45 mig=1' FAKE_NVML2=xid=93 \
        FAKE_NVML3=xid=106 FAKE_NVML4=xid=121 FAKE_NVML5=xid=137 "$@" --parallel
    holds '(last | has("problems") | not) and (records("health") |
        map(.xids[]) == [31, 45, 93, 106, 121, 137] and all(has("faults") or has("partial") | not))'
    holds 'records("alert") | length == 6 and all(.code == "xid-benign" and .severity == "warn")'
    fits_schema results
}

test_a_fault_of_a_shared_card_is_still_its_own() {
    runs 1 FAKE_CUDA_DEVICES=2 FAKE_NVML0='xid=48 processes=2' FAKE_NVML1=sensors=16 "$@" --parallel
    raises 00:uncorrected-ecc:fail 01:needs-reset:fail
}

test_a_monitor_that_fails_costs_no_result_and_warns() {
    runs 0 FAKE_NVML='start=9 remap_failed=1' "$@"
    statuses passed
    says err 'go unread' 'cannot start'
    holds 'no_records("health")'
    raises unmonitored:warn
    runs 3 FAKE_NVML=start=9 "$@" --strict
    raises unmonitored:incomplete
    runs 0 FAKE_NVML=sensors=4 "$@"
    holds 'records("health")[0].xids_unwatched'
    raises unmonitored:warn
}

test_a_monitor_that_stops_answering_leaves_a_partial_record() {
    for fault in 'crash=1:NVML: ' 'hang=1:does not answer'; do
        runs 0 FAKE_NVML="${fault%%:*}" "$@"
        statuses passed
        says err 'go unread' "${fault#*:}"
        holds 'records("health") | length == 1 and all(.partial)'
        raises unmonitored:warn
    done
}

test_a_slow_monitor_is_waited_for_and_a_late_one_is_reported() {
    runs 0 FAKE_NVML=stall_ms=1500 "$@" --strict
    holds 'results[0].sensors.temperature_c == 55'
    # The reply comes too late for the result, and in time for the end of the run.
    runs 3 FAKE_NVML=stall_ms=6500 "$@" --strict
    raises unmonitored:incomplete
    holds 'records("health")[0] | has("partial") | not'
}

run_cases "$@"
