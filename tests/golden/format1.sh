#!/bin/sh
# Each file that assay 1.0 wrote opens whole, and is judged by today's rules in every format.
# shellcheck source=tests/golden/lib.sh
. "${top_srcdir:?}/tests/golden/lib.sh"

# reproduces INPUT RECORDS: `show` gives the records back byte for byte, among its alerts, and
# has nothing to note.
reproduces() {
    assay show "$1" --format jsonl >out 2>&1 || [ $? != 2 ] || fail "$1 does not open"
    without_alerts <out >shown
    same "$2" shown "show does not reproduce $1"
}

for file in format1/*.jsonl h100.jsonl; do
    name=${file##*/}
    golden "show-${name%.jsonl}"
    pin_views show "$file"
    reproduces "$file" "$file"
    same out embedded "the report of $file holds other records than jsonl gives"
done
for file in format1/history/runs/*; do
    reproduces "$file" "$file"
done
reproduces format1/report.html format1/failures.jsonl

# This one page is kept whole, with its style sheet and its script.
golden page
capture show format1/above-peak.jsonl --format html
cat out >>"$actual"
finish
