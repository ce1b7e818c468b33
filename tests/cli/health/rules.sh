#!/bin/sh
# One judge: each rule's evidence, planted on one node of a fleet, gives the same code, host and
# exit status in every command and format. evidence.py has the cases.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

asks() {
    python3 -B "$top_srcdir/tests/cli/health/ask_commands.py" "$assay" \
        "$top_srcdir/tests/data/h100.jsonl" "$@" || fail 'the commands answer otherwise'
}

test_every_rule_has_a_case() {
    asks every_rule_has_a_case
}

test_a_healthy_fleet_raises_no_alert() {
    asks healthy
}

test_a_fault_names_its_host_and_no_other() {
    asks planted '^fail '
}

test_our_own_errors_blame_no_host() {
    asks planted '^error '
}

test_what_was_not_judged_is_incomplete() {
    asks planted '^incomplete '
}

test_a_warning_is_in_the_headline_and_fails_nothing() {
    asks planted '^warn '
}

test_a_passing_run_never_hides_a_wrong_answer() {
    asks wrong_answer_stays
}

test_a_waiver_clears_an_alert_up_to_its_date_and_is_shown() {
    asks waived
}

run_cases "$@"
