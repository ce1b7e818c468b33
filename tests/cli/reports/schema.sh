#!/bin/sh
# The published schema and the manual follow the table of fields.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
data=$top_srcdir/tests/data schema=$top_srcdir/doc/records.schema.json

# refuses FILE FILTER: the schema does not allow what the jq filter makes of the first record of
# tests/data/format1/FILE.jsonl that it selects.
refuses() {
    jq -c -n "first(inputs | $2)" "$data/format1/$1.jsonl" >altered
    [ -s altered ] || fail "$1 has no record for: $2"
    ! "$(python_with jsonschema)" "$lib/fits_schema.py" "$schema" altered >out 2>err ||
        fail "the schema allows: $2"
    says err ValidationError
}

test_the_schema_is_up_to_date() {
    "$top_builddir/tools/schema" >generated
    diff "$schema" generated || fail "run 'make schema'"
}

test_the_manual_has_every_key() {
    "$top_builddir/tools/schema" --keys >keys
    grep -q -x 'result first_wrong' keys || fail 'the keys were not listed'
    while read -r kind key; do
        grep -q -F -e "\`$key\`" -e "\"$key\":" "$top_srcdir/doc/records.md" || echo "$kind $key"
    done <keys >out
    [ ! -s out ] || fail 'doc/records.md lacks these keys'
}

test_the_records_of_release_1_0_fit() {
    # Not h100-ten-runs.jsonl, whose results were stripped of their samples.
    fits_schema "$data/h100.jsonl" "$data/sample.jsonl" "$data"/format1/*.jsonl \
        "$data"/format1/history/runs/*
}

test_only_a_result_that_passed_has_a_rate() {
    refuses run 'select(.median) | .status = "wrong" | .reason = "why"'
    refuses run 'select(.median) | del(.median)'
}

test_records_that_break_a_fields_rule_are_refused() {
    refuses run 'select(.record == "device") | del(.host)'
    refuses run 'select(.record == "device") | .kind = "abacus"'
    refuses run 'select(.started) | .started = "yesterday"'
    refuses run 'select(.median) | .seconds[0] = 0'
    refuses run 'select(.median) | .params.length = []'
    refuses run 'select(.check) | .check.unlisted = 1'
    refuses links 'select(.directions) | .directions = 3'
    refuses burn 'select(.record == "round") | .case = "other"'
}

run_cases "$@"
