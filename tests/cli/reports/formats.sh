#!/bin/sh
# Every format holds real output, and keeps any text as text.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
hide_opencl
with_small_cache
needs_module openmp

exits 0 run -b openmp vecadd memory/triad flops/fp32 launch/latency bus/h2d ep -s 1 -n 6 \
    --chains 64 -o run.html
cp state/assay/runs/*.jsonl run.jsonl

# shellcheck disable=SC2016
evil='"=</script><script>document.title=\"broken\"</script>\n\u001b[2J'\''`$(x)` \\ | ]]>"'
for card in 1 2 3 4 5 6 7 8 9; do
    made_up "r$card" "0$card" "n$card" "$card" "device(.name = $evil)"
done >fleet
made_up r 01 =x 0 "device(.name = $evil | .driver = $evil) |
    case(\"triad\"; fails | .reason = $evil)" >b
made_up r0 01 =x 0 >a
cat b >>fleet

# renders STATUS COMMAND...: leaves the command's output in each format, in files named after it.
renders() {
    status=$1
    shift
    for format in table csv html markdown junit prometheus hosts drain; do
        exits "$status" "$@" -v --format $format
        mv out "$(echo "$*" | tr -d ' .').$format"
    done
}

render_all() {
    renders 0 show run.jsonl
    renders 1 show fleet
    renders 1 compare a b
    renders 1 screen fleet
}

render_history() {
    renders 1 history fleet
}

# text_stays_text: in what was rendered, nothing that a device calls itself takes effect.
text_stays_text() {
    for file in ./*.table ./*.csv ./*.html ./*.markdown ./*.junit ./*.prometheus; do
        lacks "$file" "$(printf '\033')"
    done
    for file in ./*.markdown; do
        lacks "$file" '<script'
    done
    cat ./*.hosts ./*.drain >hosts
    [ ! -s hosts ] || fail 'a host that is no plain name came through'
    python3 - ./*.csv <<'END' || fail 'Python reads something else'
import csv, sys
for name in sys.argv[1:]:
    rows = list(csv.reader(open(name, newline='')))
    assert len({len(row) for row in rows}) == 1, name
    assert not any(cell.startswith('=') for row in rows for cell in row), name
END
}

promtool_accepts_all() {
    for file in ./*.prometheus; do
        promtool check metrics <"$file" || fail "promtool refuses $file"
    done
}

# browse PAGE: leaves in out what the browser makes of it.
browse() {
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --no-first-run --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$work/browser" \
        --dump-dom "file://$work/$1" >out 2>err || fail 'the browser failed'
}

test_a_report_gives_its_records_back() {
    fits_schema run.jsonl "$top_srcdir/tests/data/sample.jsonl"
    exits 0 show run.html --format jsonl
    cmp out run.jsonl || fail 'the report gives other records back'
    head -c 9000 run.html | cat - run.jsonl | exits 0 show - --format jsonl
    grep '"record":"alert"' out >alerts
    holds 'map(.code) == ["altered-record"]' alerts
    grep -v '"record":"alert"' out | cmp - run.jsonl ||
        fail 'a report that is cut short swallows records'
}

test_a_report_replaces_only_a_report() {
    cp run.html kept.html
    exits 0 show run.jsonl -o kept.html
    exits 2 run -b openmp vecadd -s 1 --format jsonl -o kept.html
    says err 'is not a result file'
    cat run.html run.jsonl >joined.html
    exits 2 show run.jsonl -o joined.html
    says err 'is a result file'
}

test_a_report_stands_alone() {
    says run.html '<h1>Passed</h1>' Roofline Method
    lacks run.html '(src|href)=|url\(|@import'
}

test_a_forged_rate_is_noticed() {
    sed 's/"median":/"median":1/' run.html >forged.html
    exits 0 show forged.html
    says err 'does not follow from the samples'
}

test_every_format_keeps_text_as_text() {
    render_all
    text_stays_text
    says screenfleet.markdown '# Fleet screening: Failed' '\| \]\]&gt;'
}

test_every_format_of_history_keeps_text_as_text() {
    render_history
    text_stays_text
}

test_findings_read_back_from_their_report() {
    renders 1 screen fleet
    exits 1 show screenfleet.html -v
    diff screenfleet.table out >differences || [ $? = 1 ]
    ! grep -v -E '^[0-9-]|assay (screen|0\.)' differences ||
        fail 'the findings read back differently'
}

test_junit_counts_its_cases() {
    render_all
    python3 - <<'END' || fail 'Python reads something else'
import xml.etree.ElementTree as tree
found = {}
for name in ['showrunjsonl', 'showfleet', 'compareab', 'screenfleet']:
    suites = tree.parse(name + '.junit').getroot()
    found[name] = [sum(int(suite.get(key)) for suite in suites) for key in ['tests', 'failures', 'skipped']]
    assert found[name] == [len(list(suites.iter(tag))) for tag in ['testcase', 'failure', 'skipped']], name
assert found == {'showrunjsonl': [6, 0, 1], 'showfleet': [32, 2, 1], 'compareab': [4, 2, 0], 'screenfleet': [12, 2, 1]}, found
END
}

test_prometheus_gets_the_latest_run_even_where_it_comes_first() {
    { made_up b 02 n a 'case("triad"; fails)' && made_up a 01 n a; } |
        exits 1 show - --format prometheus
    [ "$(grep -c 'case="triad"' out) $(grep -c '^assay_result_median' out)" = '1 2' ] ||
        fail 'a stale rate is given'
    says out 'assay_result_passed{host="n",backend="cuda",device="n/cuda:GPU-a",name="Card",benchmark="memory",case="triad",unit="GB/s",params="length=1Ki",UUID="GPU-a"} 0'
}

test_promtool_accepts_the_metrics() {
    needs promtool
    render_all
    promtool_accepts_all
}

test_promtool_accepts_the_metrics_of_history() {
    needs promtool
    render_history
    promtool_accepts_all
}

test_a_browser_shows_text_as_text() {
    needs chromium
    render_all
    browse 'showfleet.html#%3Dx'
    says out '<title>Device report: Failed: =x' '>=x/cuda:GPU-0</h3>' \
        '<td class="number">32000 GFLOP/s</td>'
    browse screenfleet.html
    says out '<title>Fleet screening: Failed: =x' '<button id="save">' \
        '&lt;/script&gt;&lt;script&gt;'
}

run_cases "$@"
