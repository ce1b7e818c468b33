#!/bin/sh
# Every format tells the judge's verdict, and no other.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

errs='case("triad"; fails | .status = "error" | .reason = "it stopped" | .blame = '

made_up r-good 01 n1 1 >good
made_up r-wrong 01 n2 2 'case("triad"; fails)' >wrong
made_up r-ours 01 n3 3 "$errs\"assay\")" >ours
made_up r-busy 01 n4 4 "$errs\"other-user\")" >busy
made_up differs 01 n5 5 'device(.driver = "1.2")' >warned
made_up other 01 n6 6 | cat - good >>warned

# shows STATUS ARGUMENT...: leaves each format's output in a file of its name, and in NAME.err.
shows() {
    status=$1
    shift
    for format in table jsonl csv shoc html markdown junit prometheus hosts drain; do
        exits "$status" show "$@" --format $format
        mv out $format
        mv err $format.err
    done
}

# headline TEXT
headline() {
    [ "$(tail -n 1 table)" = "$1" ] || fail "the table ends with: $(tail -n 1 table)"
    says html "<h1>$1</h1>"
    says markdown "# Device report: $1"
    says junit "<property name=\"verdict\" value=\"$1\"/>"
    [ "$(head -n 1 prometheus)" = "# $1" ] || fail 'the metrics have another headline'
}

# alert SEVERITY CODE HOST ACTION
alert() {
    line="^$(echo "$1" | tr '[:lower:]' '[:upper:]') *$2 on $3 (cuda:GPU-.*\[2026-01-01; action: $4\]$"
    for file in table csv.err shoc.err; do
        [ "$(grep -c "$line" $file)" = 1 ] || fail "$file lacks the alert's line"
    done
    holds "any(.record == \"alert\" and [.severity, .code, .host] == [\"$1\", \"$2\", \"$3\"])" jsonl
    says html ">$1</td>" ">$2</td>" ">$3<small>"
    says markdown "| $2 | $3 (cuda:GPU-" "| 2026-01-01 | $4 |"
    says junit "classname=\"$3\" name=\"$2\"" "message=\"$1: $2 on $3"
    says prometheus "assay_alert{code=\"$2\",severity=\"$1\",host=\"$3\",device=\"$3/cuda:GPU-"
}

drains_nothing() {
    [ -z "$(cat hosts drain)" ] || fail 'a host is named for draining'
    lacks junit '<failure'
}

test_a_pass_has_only_its_headline() {
    shows 0 good
    headline Passed
    drains_nothing
    lacks junit '<error'
    lacks prometheus assay_alert
    [ -z "$(cat ./*.err)" ] || fail 'a pass says something on standard error'
}

test_a_fail_names_its_host_alone() {
    shows 1 good wrong ours busy
    headline 'Failed: n2'
    alert fail wrong-answer n2 replace
    says junit '<failure type="wrong-answer"' '<failure type="wrong"'
    says prometheus 'assay_run_success{host="n1"} 1' 'assay_run_success{host="n2"} 0'
    [ "$(cat hosts)" = n2 ] || fail 'other hosts are listed'
    [ "$(tr '\t' '|' <drain)" = 'n2|assay: wrong answer in memory/triad' ] ||
        fail 'the reason is wrong'
}

test_our_own_error_drains_nothing() {
    shows 4 good ours
    headline Error
    alert error assay-error n3 fix-config
    drains_nothing
    says junit '<error type="assay-error"'
    says prometheus 'assay_run_success{host="n3"} 0'
    says hosts.err 'assay-error on n3'
}

test_a_busy_gpu_drains_nothing() {
    shows 3 good busy
    headline Incomplete
    alert incomplete device-busy n4 retest
    drains_nothing
    says junit '<error type="device-busy"'
}

test_a_warning_is_seen_and_fails_nothing() {
    shows 0 warned
    headline 'Passed, with 1 warning'
    alert warn driver-differs n5 fix-config
    drains_nothing
    lacks junit '<error'
    says prometheus 'assay_run_success{host="n5"} 1'
}

test_what_a_later_run_cleared_fails_nowhere() {
    made_up r-first 01 n1 1 "$errs\"device\")" >first
    shows 1 first
    made_up r-later 02 n1 1 >later
    shows 0 first later
    headline Passed
    drains_nothing
    lacks junit '<error'
}

test_a_waived_alert_has_its_reason_as_text() {
    echo 'n2 wrong-answer 2026-01-01 <b>"new" | [2] riser' >waivers
    shows 0 good wrong --waive waivers
    headline 'Passed, with 1 alert waived'
    drains_nothing
    says table 'WAIVED wrong-answer on n2' 'waived until 2026-01-01: <b>"new" | [2] riser'
    says html '>waived until 2026-01-01: &#60;b&#62;'
    says markdown '&lt;b&gt;"new" \| \[2\] riser'
    says junit '&#60;b&#62;&#34;new&#34;'
    says prometheus 'reason="<b>\"new\" | [2] riser",UUID=' 'assay_run_success{host="n2"} 1'
    lacks prometheus '^assay_alert\{'
}

test_one_cause_on_eight_cards_is_one_line() {
    for card in 1 2 3 4 5 6 7 8; do
        made_up r 01 n1 "$card" "select($card == 1 or .record != \"run\") |
            select($card == 8 or .record != \"end\") | device(.pci = \"0000:0$card:00.0\") |
            case(\"triad\"; fails | .reason = \"é$card\" * 60)"
    done >node
    shows 1 node
    [ "$(grep -c '^FAIL' table)" = 1 ] || fail 'the cause has several lines'
    says table 'wrong-answer on n1 (8 devices: cuda:GPU-1, ' 'cuda:GPU-8)'
    [ "$(grep -c '^assay_alert{' prometheus)" = 8 ] || fail 'a card has no series'
    [ "$(cut -f 2 drain | wc -c)" -le 81 ] || fail 'the reason is too long'
    iconv -f UTF-8 -t UTF-8 drain >converted || fail 'the reason is cut inside a character'
}

test_a_page_counts_the_hosts_that_it_has_no_room_for() {
    for host in $(seq 40); do
        sed "s/\"run\":\"r-wrong\"/\"run\":\"r$host\"/; s/n2/n$host/g; s/GPU-2/GPU-$host/g
            s/one value/value $host/" wrong
    done >fleet
    shows 1 fleet
    headline 'Failed: n1, n2, n3, n4 and 36 more'
    [ "$(grep -c '^FAIL' table) $(grep -c . hosts)" = '26 40' ] || fail 'the lines are miscounted'
    says html '15 more, on n26, n27,' 'n40;'
    exits 1 show fleet -v
    [ "$(grep -c '^FAIL' out)" = 40 ] || fail '-v leaves alerts out'
}

test_a_burn_has_its_speed_and_its_share_of_memory() {
    exits 1 show "$top_srcdir/tests/data/format1/burn-faults.jsonl" -o burn.md
    grep -q -E '^ +speed: (ok|SLOW|unknown); share of the memory tested: [0-9.]+%$' out ||
        fail 'the table lacks them'
    says burn.md '| Speed | Memory tested |'
}

run_cases "$@"
