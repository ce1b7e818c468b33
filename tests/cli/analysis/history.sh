#!/bin/sh
# assay history dates a step and a drift, and its index follows the saved runs.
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

test_there_is_no_history_without_a_run() {
    rm -r state
    exits 3 history
}

test_a_step_and_a_drift_are_dated() {
    shifts GPU-5F1C02AB
    says out 'a step to 6.0% slower' 'driver 570.1 -> 580.2' "host o'hara -> n2"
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
    says err 'no row of pipeline/fp32'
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
    runs 0 history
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
    runs 0 history --case launch
    holds '.[1].counts == {failing: 1} and (map(.shifts // empty)[0] | map([.kind, .began[:10]])) == [["failure", "2026-01-25"]]'

    # A set selects its cases. A failure stops counting once its case has passed with other parameters.
    made_up r26 26 n2 5f1c02ab-1 'case("latency"; .params.length = 8)' >$saved/26.jsonl
    runs 0 history --case level0
    holds '.[1].counts == {steady: 1} and map(select(.case == "latency").verdict) == ["abandoned", "undecided"]'
    fits_schema results
}

test_a_failure_stops_counting_once_six_runs_have_left_it_out() {
    # A link's failure is not its writer's if the far end is at fault.
    {
        made_up a 01 n 1 'case("fp64"; fails) | case("latency"; fails | .peer = "m/cuda:GPU-2" | .culprit = .peer)'
        for day in 02 03 04 05 06; do
            printf '{"record":"device","run":"%s","device":"n/cuda:GPU-1","uuid":"GPU-1"}\n' $day
            printf '{"record":"run","run":"%s","started":"2026-01-%sT09:00:00Z"}\n' $day $day
        done
    } >five
    runs 0 history five
    holds 'map(select(.record == "series").verdict) == ["undecided", "failing"]'
    made_up g 07 n 1 'select(.case != "fp64")' | runs 0 history five -
    holds '.[1].counts == {undecided: 1} and map(select(.case == "fp64").verdict) == ["abandoned"]'
}

run_cases "$@"
