#!/bin/sh
# assay history dates steps, drifts and faults, and its index follows the saved runs.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
saved=state/assay/runs index=state/assay/index.sqlite
mkdir -p $saved

# From the 11th there is another driver and a step; from the 16th a drift; and the card has moved.
for day in $(seq -w 24); do
    made_up "r$day" "$day" "$([ "$day" -le 20 ] && echo "o'hara" || echo n2)" 5f1c02ab-1 \
        "$day as \$day |
        case(\"triad\"; times(if \$day >= 11 then 0.94 else 1 end + \$day % 3 * 0.001)) |
        case(\"fp64\"; times(1 - 0.01 * ([\$day - 15, 0] | max))) |
        case(\"latency\"; if \$day == 5 then times(2) else . end) |
        device(if \$day >= 11 then .driver = \"580.2\" else . end)" >"$saved/$day.jsonl"
done
made_up other 01 n3 77777777-1 >$saved/other.jsonl

shifts() {
    runs 0 history "$@"
    holds 'map(select(.record == "series") |
        [.case, .verdict, (.points | length), (.shifts[] | .kind, .began[:10])]) ==
        [["triad", "worse", 24, "step", "2026-01-11"], ["fp64", "worse", 24, "drift", "2026-01-16"],
            ["latency", "steady", 24]]'
}

# alerts FILE: prints the alerts among its records, without what tells the commands apart. One
# about a file is dated now.
alerts() {
    jq -c 'select(.record == "alert" and .code != "slowdown") | del(.run, .measured_in) |
        if .host then . else del(.time) end' "$1" | sort
}

# as_in_show STATUS CODE...: history gives show's status and alerts from the files, from a new
# index, and from one that is up to date. They have these codes, and no others.
as_in_show() {
    status=$1
    shift
    runs "$status" show "$work/$saved"
    alerts results >shown
    rm -f $index
    for files in "$work/$saved" '' ''; do
        runs "$status" history ${files:+"$files"}
        alerts results | diff shown - || fail 'history and show have different alerts'
    done
    holds "records(\"alert\") | map(.code) | unique | join(\" \") == \"$*\""
}

# monitored RUN DAY HEALTH [CHANGE]: a run of n's card, whose health record has these members.
monitored() {
    made_up "$1" "$2" n 11111111-1 "${4:-.} | if .record == \"end\" then
        {record: \"health\", run, time: \"2026-01-$2T09:00:00Z\", device: \"n/cuda:GPU-11111111-1\",
            counts: {}, growth: {}} + $3, . else . end"
}

test_a_wrong_answer_fails_whatever_came_later_and_whichever_case_is_asked_for() {
    rm $saved/*
    for day in 01 02 03 04 05 06 07 08 09; do
        made_up "w$day" $day n 11111111-1 'case("fp64"; fails)'
    done >$saved/wrong.jsonl
    made_up w10 10 n 11111111-1 >$saved/right.jsonl
    made_up other 10 m 22222222-1 >$saved/other.jsonl
    as_in_show 1 wrong-answer
    runs 1 history 1111
    holds 'records("tracked")[0] | .verdict == "failing" and (.alerts | map([.code, .first[:10], .last[:10], .runs])) ==
        [["wrong-answer", "2026-01-01", "2026-01-09", 9]]'
    holds 'records("series") | map(.verdict) == ["steady", "failing", "steady"]'
    fits_schema results
    exits 1 history --case memory
    exits 1 history --case spmv
    runs 0 history m
    holds 'all(.record != "alert")'
    echo 'GPU-11111111-1 wrong-answer 2026-01-09 repaired' >waivers
    runs 0 history n --waive waivers
    holds 'records("tracked")[0].verdict == "steady"'
}

test_xids_counters_and_temperatures_have_their_dates() {
    rm $saved/*
    long='.seconds = [1, 1] | .sensors.temperature_c'
    {
        monitored a 01 '{counts: {corrected_ecc: 2}}' "case(\"triad\"; $long = 60)"
        monitored b 02 '{counts: {corrected_ecc: 9}, xids: [48]}' "case(\"triad\"; $long = 81)"
        monitored c 03 '{}' 'case("triad"; .seconds = [0.01])'
    } >$saved/first.jsonl
    as_in_show 1 uncorrected-ecc
    monitored d 04 '{}' "case(\"triad\"; $long = 65)" >$saved/clean.jsonl
    as_in_show 0 uncorrected-ecc
    says out 'Xid 48' 'on 2026-01-02; a later run was clean' 'corrected_ecc +7 (now 9)' \
        '60 C in the first run and 65 C in the latest; the highest was 81 C, on 2026-01-02'
    holds 'records("tracked")[0] | (.alerts | map([.code, .severity, .first[:10]])) ==
        [["uncorrected-ecc", "fail", "2026-01-02"]] and
        (.health | map(.temperature_c)) == [60, 81, null, 65] and .health[1].xids == [48]'
    fits_schema results
}

test_the_index_has_all_the_evidence_that_the_files_have() {
    rm $saved/*
    mkdir $saved/rack
    jq -c 'if .record == "round" and .round == 2 then .sensors.held_by = ["power-brake"] else . end' \
        "$top_srcdir/tests/data/h100.jsonl" | gzip >$saved/rack/burn.jsonl.gz
    made_up a 01 a 11111111-1 'case("fp64"; fails | .status = "error" | .blame = "other-user")' >$saved/a
    cp $saved/a $saved/a-again
    made_up b 01 b 22222222-1 'case("triad"; .work = 1500e9 | .seconds = [1])' >$saved/b
    made_up c 01 c 33333333-1 'select(.record != "end")' >$saved/c
    { made_up d1 02 d 44444444-1 && made_up d2 01 d 44444444-1 | sed s/T09/T23/; } >$saved/d
    made_up e 01 e 55555555-1 'select(.record == "run"), (select(.record == "end") |
        .exit = 1 | .problems = ["the driver hangs"])' >$saved/e
    : >$saved/empty.jsonl
    as_in_show 1 altered-record clock-skew device-busy driver-error host-died power-brake unreadable-file
    holds 'records("series") | map(select(.host == "b" and .case == "triad").median) == [1500]'

    # A host's alerts go with its name or its devices, and those of no host with every name.
    runs 1 history e
    holds 'records("alert") | map(.code) == ["driver-error", "unreadable-file"]'
    runs 3 history 2222 --case flops
    holds 'records("alert") | map(.code) == ["unreadable-file", "altered-record"]'
}

test_a_device_that_is_named_is_still_held_against_the_others() {
    for host in 1 2 3; do
        made_up "f$host" 01 "f$host" "999$host-1" "device(.units = if $host == 1 then 100 else 132 end)"
    done >$saved/fleet.jsonl
    runs 1 history f1
    holds 'records("alert") | map(.code) | index("fewer-sms") != null'
}

test_a_run_whose_only_wrong_line_is_damaged_does_not_pass() {
    rm $saved/*
    made_up a 01 n 11111111-1 'case("fp64"; fails) | if .record == "end" then .exit = 1 else . end' |
        sed '/"wrong"/s/}$//' >$saved/a.jsonl
    as_in_show 3 altered-record evidence-lost
    sed '/"wrong"/{s/$/}/;s/"result"/"Result"/;}' $saved/a.jsonl >edited
    mv edited $saved/a.jsonl
    as_in_show 3 altered-record evidence-lost
}

test_a_file_that_cannot_be_read_to_its_end_makes_the_verdict_incomplete() {
    rm $saved/*
    made_up a 01 n 11111111-1 >$saved/a.jsonl
    made_up b 01 m 22222222-1 | gzip | head -c -4 >$saved/cut.jsonl.gz
    made_up c 01 o 33333333-1 'if .record == "run" then .format = 2 else . end' >$saved/later.jsonl
    ln -s nowhere $saved/link.jsonl
    echo 'a job log' >$saved/slurm-1.out
    as_in_show 3 unreadable-file
    says out cut.jsonl.gz later.jsonl link.jsonl
    holds 'records("alert") | length == 3'
}

test_a_file_system_without_locks_is_not_waited_for() {
    needs_sqlite
    started=$(date +%s)
    preload=LD_PRELOAD=$top_builddir/tests/fake/no_locks_shim.so
    shifts 5f1c
    says err 'No locks available' 'read without it'
    [ $(($(date +%s) - started)) -lt 30 ] || fail 'it waited for a lock'
}

test_there_is_no_history_without_a_run() {
    rm -r state
    exits 3 history
}

test_a_step_and_a_drift_are_dated() {
    shifts GPU-5F1C02AB
    says out 'a step to 6.0% slower' 'driver 570.1 -> 580.2' "host o'hara -> n2"
    holds 'records("alert") | map([.code, .severity, .host, .count]) == [["slowdown", "warn", "n2", 2]]'
    holds 'map(.shifts // empty | .[].differences | map(.what)) == [["driver"], []]'
    fits_schema results
}

test_runs_come_from_directories_or_standard_input() {
    shifts -d n2 $saved
    cat $saved/* $saved/03.jsonl | shifts 5f1c -
}

test_devices_and_cases_are_selected() {
    exits 3 history GPU-1234
    exits 2 history missing.jsonl
    exits 3 history --case triad
    says out 'no result of pipeline/fp32'
    runs 0 history --case 'Memory/*'
    holds '.[1].counts == {worse: 1, undecided: 1} and (map(.case // empty) | unique) == ["triad"]'
}

test_a_lost_or_damaged_index_is_rebuilt() {
    needs_sqlite
    shifts 5f1c
    rm $index
    shifts 5f1c
    # Another program may have the index open, so it is rebuilt in the same file.
    echo junk >$index
    ln $index opened
    shifts 5f1c
    says err rebuilt
    cmp -s $index opened || fail 'the index was replaced'
    head -c 9000 $index >half && mv half $index
    shifts 5f1c
}

test_sqlite3_can_query_the_index_and_not_spoil_it() {
    needs_sqlite
    needs sqlite3
    shifts 5f1c
    [ "$(sqlite3 $index "SELECT count(*) FROM results JOIN devices USING (run, device)
        WHERE host = 'o''hara' AND \"case\" = 'triad' AND median < 2900")" = 10 ] || fail 'the query disagrees'
    sqlite3 $index "DELETE FROM results WHERE run = 'r03'"
    shifts 5f1c
    sqlite3 $index "UPDATE packed SET records = substr(records, 2) WHERE name = '03.jsonl'"
    shifts 5f1c
    says err rebuilt
    sqlite3 $index "UPDATE packed SET layout = 0, records = 'of another release'"
    shifts 5f1c
    [ ! -s err ] || fail 'the index counted as damaged'
}

test_an_index_of_release_1_0_keeps_its_rows_and_gains_the_other_records() {
    needs_sqlite
    needs sqlite3
    rm -r state/assay
    cp -R "$top_srcdir/tests/data/format1/history" state/assay
    chmod -R u+w state
    # The index has these times for its files, so that it counts as up to date.
    TZ=UTC0 touch -t 202612310500 $saved/*
    sqlite3 $index "UPDATE results SET cause = 'kept'; SELECT * FROM results" >before
    runs 1 history
    [ ! -s err ] || fail 'the index was not taken as it is'
    sqlite3 $index 'SELECT * FROM results' | cmp -s before - || fail 'the rows changed'
    sqlite3 $index 'SELECT record FROM other_records' >others
    holds 'records("end") | length == 7' others
}

test_a_column_that_the_index_lacks_is_added_and_filled() {
    needs_sqlite
    needs sqlite3
    shifts 5f1c
    sqlite3 $index 'ALTER TABLE results RENAME median TO other'
    shifts 5f1c
    [ ! -s err ] || fail 'the index counted as damaged'
}

test_a_damaged_line_is_noted_once() {
    needs_sqlite
    echo '{"record":"result","run":"r0' >>$saved/03.jsonl
    shifts 5f1c
    says err 03.jsonl
    shifts 5f1c
    [ ! -s err ] || fail 'the note was repeated'
}

test_the_far_end_of_a_failed_link_is_judged_with_the_whole_run() {
    # The card m fails with two partners, of which only n is asked about.
    for host in n o; do
        made_up links 01 $host "9999$host" 'case("latency"; fails | .peer = "m/cuda:GPU-2")'
    done >$saved/links.jsonl
    runs 0 history n
    holds 'records("series") | map(.case) == ["triad", "fp64"]'
}

test_a_files_name_need_not_be_utf8() {
    shifts 5f1c
    mv $saved/03.jsonl "$saved/$(printf '\351')"
    shifts 5f1c
    [ ! -s err ] || fail 'a file was left out'
}

test_records_that_name_no_run_go_with_their_file() {
    # They count as one run, as in other views.
    made_up r 01 n4 88888888-1 'del(.run)' >$saved/nameless.jsonl
    runs 0 history 8888
    holds 'map(select(.record == "series")) | length == 3'
    rm $saved/nameless.jsonl
    exits 3 history 8888
}

test_the_index_follows_files_that_come_change_and_go() {
    shifts 5f1c
    made_up r25 25 n2 5f1c02ab-1 'case("latency"; fails)' >>$saved/24.jsonl
    rm $saved/other.jsonl
    runs 1 history --case launch
    holds '.[1].counts == {failing: 1} and (map(.shifts // empty)[0] | map([.kind, .began[:10]])) == [["failure", "2026-01-25"]]'

    # A set selects its cases. A wrong answer still counts when its case has passed with other parameters.
    made_up r26 26 n2 5f1c02ab-1 'case("latency"; .params.length = 8)' >$saved/26.jsonl
    runs 1 history --case level0
    holds '.[1].counts == {failing: 1} and (records("series") | map(select(.case == "latency").verdict)) == ["failing", "undecided"]'
    fits_schema results
}

test_a_failure_counts_however_many_runs_have_left_it_out() {
    # A link's failure is not its writer's if the far end is at fault.
    {
        made_up a 01 n 1 'case("fp64"; fails) | case("latency"; fails | .peer = "m/cuda:GPU-2" | .culprit = .peer)'
        for day in 02 03 04 05 06; do
            printf '{"record":"device","run":"%s","device":"n/cuda:GPU-1","uuid":"GPU-1"}\n' $day
            printf '{"record":"run","run":"%s","started":"2026-01-%sT09:00:00Z"}\n' $day $day
        done
    } >five
    runs 1 history five
    holds 'map(select(.record == "series").verdict) == ["undecided", "failing"]'
    made_up g 07 n 1 'select(.case != "fp64")' | runs 1 history five -
    holds '.[1].counts == {failing: 1}'
}

test_a_slowdown_stops_counting_once_six_runs_have_left_it_out() {
    for day in 25 26 27 28 29 30; do
        made_up "r$day" $day n2 5f1c02ab-1 'select(.case != "triad" and .case != "fp64") | device(.driver = "580.2")'
    done >$saved/later.jsonl
    runs 0 history 5f1c
    holds '.[1].counts == {steady: 1} and all(.record != "alert") and
        (records("series") | map(.verdict)) == ["abandoned", "abandoned", "steady"]'
}

run_cases "$@"
