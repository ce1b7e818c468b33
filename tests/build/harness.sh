#!/bin/sh
# The tests' own library passes nothing that did not run, and no assertion over nothing.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"
unset TEST_CASE

# reports STATUS TAP LINE...: the script of these lines exits so. TAP is what it prints, without
# comments and with the lines joined by semicolons.
reports() {
    wanted=$1 tap=$2 got=0
    shift 2
    printf '%s\n' ". \"\$top_srcdir/tests/cli/lib.sh\"" "$@" >trial.sh
    sh trial.sh >out 2>err || got=$?
    [ "$got" = "$wanted" ] || fail "the exit status is $got, not $wanted, of: $*"
    [ "$(sed '/^#/d; s/!.*//' out | paste -s -d ';')" = "$tap" ] || fail "this is not $tap, of: $*"
}

# passes COMMANDS and is_failed COMMANDS: the outcome of a case with that body.
passes() {
    reports 0 '1..1;ok - it' "test_it() { $1; }" run_cases
}

is_failed() {
    reports 1 '1..1;not ok - it' "test_it() { $1; }" run_cases
}

records="echo '{\"record\":\"result\",\"n\":1}' >results"

test_each_case_has_its_own_outcome() {
    reports 1 '1..3;not ok - a;ok - b # SKIP why;ok - c' \
        'test_a() { fail no; }' 'test_b() { skip why; }' 'test_c() { :; }' run_cases
}

test_each_case_starts_from_the_set_up() {
    # shellcheck disable=SC2016
    reports 0 '1..2;ok - a;ok - b' 'touch kept; n=1' 'test_a() { rm kept; touch new; n=2; }' \
        'test_b() { [ -f kept ]; [ ! -f new ]; [ $n = 1 ]; }' run_cases
}

test_a_case_that_ends_early_fails() {
    is_failed 'exit 0'
    is_failed 'exit 77'
    is_failed 'false; true'
}

test_a_failure_in_a_subshell_counts() {
    # shellcheck disable=SC2016
    is_failed 'echo "$(fail no)"'
    is_failed 'fail no | cat; skip why'
}

test_a_script_that_ends_early_fails() {
    reports 1 'Bail out' 'test_a() { :; }' 'exit 0' run_cases
    reports 1 'Bail out' 'test_a() { :; }' false run_cases
    reports 1 'Bail out' 'test_a() { :; }'
    reports 1 'Bail out' run_cases
    reports 1 'Bail out' 'test_a() { false; }' 'test_a() { :; }' run_cases
}

test_a_script_of_skips_is_skipped() {
    reports 77 '1..0 # SKIP why' 'skip why' 'test_a() { :; }' run_cases
    reports 77 '1..1;ok - a # SKIP none-such is not installed' 'test_a() { needs none-such; }' \
        run_cases
}

test_a_filter_over_nothing_fails() {
    passes "$records; holds 'results | all(.n == 1) and any(.n == 1) and (first | has(\"n\"))'"
    passes "$records; holds 'no_records(\"end\") and (all(.n == 2) or any(.n == 2) | not)'"
    for filter in '.[1:] | all(.n == 1)' '.[1:] | all' 'all(.[1:][]; true)' 'all(empty)' \
        '.[1:] | any(.n) | not' '.[1:] | max < 1' '.[1] | has("n") | not' 'records("end") != 1' \
        empty 'false, true' 'true, error' length; do
        is_failed "$records; holds '$filter'"
    done
    is_failed ': >results; holds true'
}

test_a_search_of_nothing_fails() {
    passes 'echo a >file; lacks file b; says file a; nonempty <file'
    for body in 'lacks missing b' ': >file; lacks file b' 'echo b >file; lacks file b' \
        'echo a >file; lacks file "("' 'echo a >file; says file ""' ': | nonempty'; do
        is_failed "$body"
    done
}

run_cases "$@"
