#!/bin/sh
# assay history dates a step and a drift, and its index follows the saved runs.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

"$assay" history >out 2>err && fail 'there is a history without a run'
! grep -q 'needs SQLite' err || skip 'SQLite is not in this build'
exits 3 history
saved=state/assay/runs index=state/assay/index.sqlite
mkdir -p $saved

# From the 11th there is another driver and a step; from the 16th a drift; and the card has moved.
for day in $(seq -w 24); do
    made_up "r$day" "$day" "$([ "$day" -le 20 ] && echo "o'hara" || echo n2)" 5f1c02ab-1 "$day as \$day |
        case(\"triad\"; times(if \$day >= 11 then 0.94 else 1 end + \$day % 3 * 0.001)) |
        case(\"fp64\"; times(1 - 0.01 * ([\$day - 15, 0] | max))) |
        case(\"latency\"; if \$day == 5 then times(2) else . end) |
        device(if \$day >= 11 then .driver = \"580.2\" else . end)" >"$saved/$day.jsonl"
done
made_up other 01 n3 77777777-1 >$saved/other.jsonl

shifts() {
    runs 0 history "$@"
    holds 'map(select(.record == "series") | [.case, .verdict, (.points | length), (.shifts[] | .kind, .began[:10])]) ==
        [["triad", "worse", 24, "step", "2026-01-11"], ["fp64", "worse", 24, "drift", "2026-01-16"], ["latency", "steady", 24]]'
}
shifts GPU-5F1C02AB
says out 'a step to 6.0% slower' 'driver 570.1 -> 580.2' "host o'hara -> n2"
holds 'map(.shifts // empty | .[].differences | map(.what)) == [["driver"], []]'
fits_schema results
shifts -d n2 $saved
cat $saved/* $saved/03.jsonl | shifts 5f1c -
exits 3 history GPU-1234
exits 2 history missing.jsonl
exits 3 history --case triad
says err 'no row of pipeline/fp32'
runs 0 history --case 'Memory/*'
holds '.[1].counts == {worse: 1, undecided: 1} and (map(.case // empty) | unique) == ["triad"]'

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
if command -v sqlite3 >/dev/null; then
    [ "$(sqlite3 $index "SELECT count(*) FROM results JOIN devices USING (run, device)
        WHERE host = 'o''hara' AND \"case\" = 'triad' AND median < 2900")" = 10 ] || fail 'the query disagrees'
    sqlite3 $index "DELETE FROM results WHERE run = 'r03'"
    shifts 5f1c
fi

# A file's name need not be UTF-8.
mv $saved/03.jsonl "$saved/$(printf '\351')"
shifts 5f1c
[ ! -s err ] || fail 'a file was left out'

# Records that name no run count as one, as in other views, and go with their file.
made_up r 01 n4 88888888-1 'del(.run)' >$saved/nameless.jsonl
runs 0 history 8888
holds 'map(select(.record == "series")) | length == 3'
rm $saved/nameless.jsonl
exits 3 history 8888

# Files that come, change and go.
made_up r25 25 n2 5f1c02ab-1 'case("latency"; fails)' >>$saved/24.jsonl
rm $saved/other.jsonl
runs 0 history --case launch
holds '.[1].counts == {failing: 1} and (map(.shifts // empty)[0] | map([.kind, .began[:10]])) == [["failure", "2026-01-25"]]'

# A set selects its cases. A failure stops counting once its case has passed with other parameters.
made_up r26 26 n2 5f1c02ab-1 'case("latency"; .params.length = 8)' >$saved/26.jsonl
runs 0 history --case level0
holds '.[1].counts == {steady: 1} and map(select(.case == "latency").verdict) == ["abandoned", "undecided"]'
fits_schema results

# Or once six runs have left it out. A link's failure is not its writer's if the far end is at fault.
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
