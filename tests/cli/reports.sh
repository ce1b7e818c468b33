#!/bin/sh
# Every format holds real output, and keeps any text as text.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
hide_opencl
with_small_cache
[ -f "$top_builddir/.libs/assay_openmp.so" ] || skip 'OpenMP is not in this build'

exits 0 run -b openmp vecadd memory/triad flops/fp32 launch/latency bus/h2d ep -s 1 -n 6 --chains 64 -o run.html
cp state/assay/runs/*.jsonl run.jsonl
fits_schema run.jsonl "$top_srcdir/tests/data/sample.jsonl"
exits 0 show run.html --format jsonl
cmp out run.jsonl || fail 'the report gives other records back'
cp run.html kept.html
exits 0 show run.jsonl -o kept.html
exits 2 run -b openmp vecadd -s 1 --format jsonl -o kept.html
says err 'is not a result file'
cat run.html run.jsonl >joined.html
exits 2 show run.jsonl -o joined.html
says err 'is a result file'
head -c 9000 run.html | cat - run.jsonl | exits 0 show - --format jsonl
cmp out run.jsonl || fail 'a report that is cut short swallows records'
says run.html '<h1>Passed</h1>' Roofline Method
! grep -q -E '(src|href)=|url\(|@import' run.html || fail 'the report has an outside resource'
sed 's/"median":/"median":1/' run.html >forged.html
exits 0 show forged.html
says err 'does not follow from the samples'

# shellcheck disable=SC2016
evil='"=</script><script>document.title=\"broken\"</script>\n\u001b[2J'\''`$(x)` \\ | ]]>"'
for card in 1 2 3 4 5 6 7 8 9; do
    made_up "r$card" "0$card" "n$card" "$card" "device(.name = $evil)"
done >fleet
made_up r 01 =x 0 "device(.name = $evil | .driver = $evil) | case(\"triad\"; fails | .reason = $evil)" >b
made_up r0 01 =x 0 >a
cat b >>fleet

for command in 'show run.jsonl' 'show fleet' 'compare a b' 'screen fleet' 'history fleet'; do
    name=$(echo "$command" | tr -d ' .')
    for format in table csv html markdown junit prometheus hosts; do
        # shellcheck disable=SC2086
        "$assay" $command -v --format $format >"$name.$format" 2>err || [ $? = 1 ] ||
            grep -q 'needs SQLite' err || fail "$command fails as $format"
    done
done
! grep -l "$(printf '\033')" ./*.table ./*.csv ./*.html ./*.markdown ./*.junit ./*.prometheus || fail 'an escape came through'
! grep -l '<script' ./*.markdown || fail 'Markdown has a tag'
[ -z "$(cat ./*.hosts)" ] || fail 'a host that is no plain name came through'
says screenfleet.markdown '# Fleet screening: Failed' '\| \]\]&gt;'
exits 1 screen fleet -v
mv out screened
exits 0 show screenfleet.html -v
diff screened out | grep -v -E '^[0-9-]|assay (screen|0\.)' && fail 'the findings read back differently'

python3 - <<'END' || fail 'Python reads something else'
import csv, glob, xml.etree.ElementTree as tree
for name in glob.glob('*.csv'):
    rows = list(csv.reader(open(name, newline='')))
    assert len({len(row) for row in rows}) <= 1, name
    assert not any(cell.startswith('=') for row in rows for cell in row), name
found = {}
for name in ['showrunjsonl', 'showfleet', 'compareab', 'screenfleet']:
    suites = tree.parse(name + '.junit').getroot()
    found[name] = [sum(int(suite.get(key)) for suite in suites) for key in ['tests', 'failures', 'skipped']]
    assert found[name] == [len(list(suites.iter(tag))) for tag in ['testcase', 'failure', 'skipped']], name
assert found == {'showrunjsonl': [6, 0, 1], 'showfleet': [30, 1, 0], 'compareab': [3, 1, 0], 'screenfleet': [10, 1, 0]}, found
END

# The latest run stands, even where it comes first.
{ made_up b 02 n a 'case("triad"; fails)' && made_up a 01 n a; } | exits 0 show - --format prometheus
[ "$(grep -c 'case="triad"' out) $(grep -c '^assay_result_median' out)" = '1 2' ] || fail 'a stale rate is given'
says out 'assay_result_passed{host="n",backend="cuda",device="n/cuda:GPU-a",name="Card",benchmark="memory",case="triad",unit="GB/s",params="length=1Ki"} 0'
for file in ./*.prometheus; do
    ! command -v promtool >/dev/null || promtool check metrics <"$file" || fail "promtool refuses $file"
done

command -v chromium >/dev/null || exit 0
# browse PAGE: leaves in out what the browser makes of it.
browse() {
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$work/browser" --dump-dom "file://$work/$1" \
        >out 2>err || fail 'the browser failed'
}
browse 'showfleet.html#%3Dx'
says out '<title>Device report: Failed</title>' '>=x/cuda:GPU-0</h3>' '<td class="number">32000 GFLOP/s</td>'
browse screenfleet.html
says out '<title>Fleet screening: Failed</title>' '<button id="save">' '&lt;/script&gt;&lt;script&gt;'
