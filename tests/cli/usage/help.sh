#!/bin/sh
# The help, the list and the man page tell of every option, benchmark and column.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
hide_opencl

# names NAME...: the cases that these select.
names() {
    exits 0 list --format jsonl "$@"
    jq -r '.benchmark + "/" + .case' out | nonempty | xargs
}

test_the_program_gives_its_version_and_commands() {
    exits 0 --version
    says out 'assay 1.'
    exits 0 --help
    says out run list devices doctor show compare screen history
    says out '1 Failed:' '3 Incomplete:' '4 Error:'
}

test_the_help_and_the_man_page_have_the_options() {
    exits 0 man
    mv out page
    exits 0 run --help
    for option in backend device size passes output format no-save tag timeout deadline parallel \
        expect-devices dump config quiet verbose length class sweep; do
        says out "--$option"
        says page "$(echo "--$option" | sed 's/-/\\-/g')"
    done
}

test_the_man_page_is_clean() {
    needs groff
    exits 0 man
    [ -s out ] || fail 'the man page is empty'
    groff -man -ww -z out 2>err
    [ ! -s err ] || fail 'the man page is not clean'
}

test_names_globs_and_sets_select_cases() {
    [ "$(names bus)" = 'bus/h2d bus/d2h bus/duplex bus/h2d-pageable bus/d2h-pageable' ] || fail bus
    [ "$(names EP 'Memory/local*' ep)" = 'ep/fp64 memory/local-read memory/local-write' ] ||
        fail globs
    [ "$(names 'level0/fp64')" = flops/fp64 ] || fail 'a set with a case'
    [ "$(names level0 level1)" = "$(names all)" ] || fail 'the levels are not all'
    exits 0 list standard --format jsonl
    holds 'all(.standard) and length >= 10' out
}

test_the_list_can_be_csv() {
    exits 0 list --format csv
    says out 'benchmark,case,level' 'flops,int32,0'
}

test_every_benchmark_has_its_help() {
    exits 0 list
    mv out summary
    for benchmark in $(names all | tr ' ' '\n' | cut -d / -f 1 | uniq); do
        says summary "$benchmark"
        exits 0 list "$benchmark"
        says out Cases Parameters 'What counts as work' 'How it is checked' 'Not timed' Units \
            median interval 'of limit' check
        lacks out '\(null\)'
    done
    exits 0 list ep
    says out --class Mop/s
}

test_the_alerts_are_listed_in_every_format_and_in_the_man_page() {
    exits 0 list alerts --format jsonl
    holds 'length > 40 and all(.code and .severity and .action and .evidence and .until)' out
    codes=$(jq -r .code out)
    exits 0 man
    sed 's/\\-/-/g' out >page
    exits 0 list alerts --format csv
    mv out csv
    says csv 'code,severity,action,evidence,until,commands' 'wrong-answer,fail,replace,'
    exits 0 list alerts
    says out 'power-brake: fail; action: check-power' 'It lasts until'
    for code in $codes; do
        grep -q "^$code: " out || fail "the list lacks $code"
        grep -q "^$code," csv || fail "the CSV lacks $code"
        grep -q "$code (" page || fail "the man page lacks $code"
    done
}

test_the_manual_has_the_programs_table_of_alerts() {
    exits 0 list alerts --format jsonl
    jq -r -f "$top_srcdir/doc/alerts.jq" out | nonempty >table
    sed '1,/^| code | severity | action |/d' "$top_srcdir/doc/alerts.md" | sed 1d | diff - table ||
        fail "doc/alerts.md is out of date: run 'make alerts-table'"
}

run_cases "$@"
