#!/bin/sh
# assay compare tells a change from noise, and compares only like with like.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

# changes STATUS VERDICTS FILTER [OPTION...]: from a run to the one that the filter makes of it.
changes() {
    status=$1 verdicts=$2
    made_up r2 02 n1 aa "$3" >b
    shift 3
    runs "$status" compare a b "$@"
    holds "map(select(.record == \"change\").verdict) | join(\" \") == \"$verdicts\""
    fits_schema results
}
made_up r1 01 n1 aa >a

test_a_change_within_the_threshold_is_none() {
    changes 0 'same same same' 'case("triad"; times(0.99))'
    holds 'records("summary")[0].verdict == "pass"'
    says out Unchanged
    changes 0 'same same same' 'case("triad"; times(0.97))' --threshold 5%
}

test_a_regression_and_a_gain_are_measured() {
    changes 1 'slower same faster' 'case("triad"; times(0.97)) | case("latency"; times(0.8)) |
        device(.driver = "580.2")'
    holds 'map(select(.record == "change")) | (.[0] | (.change + 0.03 | fabs) < 1e-9 and
        .low < .change and .change < .high and .high < 0 and .fault) and
        (.[2].change - 0.25 | fabs) < 1e-9'
    holds 'records("pair")[0].differences == [{what: "driver", a: "570.1", b: "580.2"}]'
    says out 'driver 570.1 -> 580.2' '3000.0 GB/s 2910.0 GB/s -3.0%'
    changes 1 'same same slower' 'case("latency"; times(1.1))'
}

test_a_change_within_the_noise_is_undecided() {
    changes 0 'undecided same same' 'case("triad"; times(0.97))' --noise 2
    changes 0 'undecided same same' 'case("triad"; times(0.97) | .timer = "host")'
}

test_a_failure_is_new_fixed_or_lasting() {
    changes 1 'failed same same' 'case("triad"; fails)'
    says out 'one value is wrong'
    runs 0 compare b a
    holds 'any(.verdict == "fixed") and all(.record != "notice")'
    runs 0 compare b b
    says out 'is compared with itself'
    holds 'any(.verdict == "failing")'
}

test_different_work_is_not_compared() {
    changes 3 'incomparable incomparable only_b only_a' 'case("triad"; times(0.5) |
        .params.length = 8) | case("fp64"; times(0.5) | .revision = 2) |
        case("latency"; .case = "other")'
    says out 'length=1Ki in A, and length=8 in B' 'Nothing could be compared'
}

test_a_run_without_a_device_is_a_failure() {
    changes 1 'only_a only_a only_a' 'select(.device | not) | if .exit then .exit = 1 |
        .problems = ["no driver"] else . end'
    says out 'no driver'
}

test_devices_are_paired_alone_or_by_uuid() {
    # The one device of each side is paired; of several, those with one UUID, wherever they are now.
    made_up r2 02 n2 bb 'case("triad"; times(0.9))' >b
    exits 1 compare a b
    made_up c 01 n2 cc >>a
    made_up d 02 n9 aa >>b
    runs 0 compare a - <b
    holds 'map(select(.record == "pair") | [.a.uuid, .b.uuid]) | sort ==
        [[null, "GPU-bb"], ["GPU-aa", "GPU-aa"], ["GPU-cc", null]]'
    says out 'host n1 -> n9'
    fits_schema results
}

test_bad_usage_is_refused() {
    exits 2 compare a
    exits 2 compare - -
    exits 2 compare a b --threshold 0.02
    says err 'write 2% or 0.02%'
    runs 0 compare a a
    exits 2 compare a results
    says err 'holds findings'
}

run_cases "$@"
