#!/bin/sh
# `show` of large jobs, of several runs, and of files that are odd, incomplete or damaged.
# shellcheck source=tests/golden/lib.sh
. "${top_srcdir:?}/tests/golden/lib.sh"
derive healthy outliers big_job big_burn unsupported one_card slow_card two_backends_once small_job

for file in sample.jsonl irregular/*.jsonl; do
    name=${file##*/}
    golden "show-${name%.jsonl}"
    pin_views show "$file"
    pin show "$file" --format jsonl
    same out embedded "the report of $file holds other records than jsonl gives"
done

golden show-ten-runs
pin_formats '-q markdown prometheus hosts' show h100-ten-runs.jsonl
# The other formats are as long as the file, so they get two of its runs.
sed 54q h100-ten-runs.jsonl >two-runs.jsonl
pin_formats 'table csv shoc junit html' show two-runs.jsonl
canonical <h100-ten-runs.jsonl >stored
assay show h100-ten-runs.jsonl --format jsonl | without_alerts | canonical >shown
same stored shown 'show changes the records of h100-ten-runs.jsonl'

golden show-fleet
pin_formats '-q markdown hosts html' show healthy.jsonl outliers.jsonl

golden show-big-job
pin_views show big_job.jsonl

golden show-big-burn
pin_views show big_burn.jsonl

golden show-remedies
pin_formats 'table markdown' show unsupported.jsonl
pin_formats 'table shoc' show small_job.jsonl
sed 's/"run"\]/"run","flops"]/' small_job.jsonl >named.jsonl
pin show named.jsonl

golden show-cards
pin_formats 'table markdown junit' show slow_card.jsonl
pin_formats 'table shoc markdown' show two_backends_once.jsonl
# The extension of -o chooses the format of the file, and the table is printed too.
for file in copy.txt copy.CSV copy.md copy.xml copy.prom; do
    pin show slow_card.jsonl -q -o $file
    cat $file >>"$actual" || fail "$file is not written"
done

golden show-incomplete
sed '$d' format1/sweep.jsonl | sed '4,$d' >interrupted.jsonl
sed '1d' one_card.jsonl >no-run.jsonl
sed '2d' one_card.jsonl >no-device.jsonl
sed 's/"run":"[^"]*",//' one_card.jsonl >no-id.jsonl
for file in interrupted no-run no-device no-id; do
    pin_formats 'table csv shoc markdown junit prometheus hosts jsonl' show $file.jsonl
done
grep '"record":"result"' format1/links.jsonl >only-results.jsonl
pin_formats 'table csv markdown html' show only-results.jsonl
sed '/"record":"burn"/,$d' format1/burn.jsonl >cut-burn.jsonl
pin_formats 'table markdown junit' show cut-burn.jsonl
sed '$d' format1/screen.jsonl | sed '5,$d' >cut-findings.jsonl
pin_formats 'table junit' show cut-findings.jsonl

golden show-damaged
sed 's/"d1c1"/"second"/' one_card.jsonl >second.jsonl
paste -d '\n' one_card.jsonl second.jsonl >interleaved.jsonl
pin show interleaved.jsonl
LC_ALL=C sort one_card.jsonl >sorted.jsonl
pin show sorted.jsonl
{ printf '\357\273\277' && awk 'NR == 2 { printf "%s", $0; next } { printf "%s\r\n\n", $0 }' one_card.jsonl; } >dos.jsonl
pin show dos.jsonl
{ sed 2q one_card.jsonl && printf '{"record":"result","run":"d1' && sed 1,3d one_card.jsonl && printf '\0\0\0\nnoise\n'; } >torn.jsonl
pin show torn.jsonl
pin show one_card.jsonl - <second.jsonl
pin show -q one_card.jsonl one_card.jsonl
{ cat one_card.jsonl && echo '{"record":"end","run":"d1c1","exit":1}'; } >two-ends.jsonl
pin show -q two-ends.jsonl
{ cat one_card.jsonl && seq 25 | sed 's/^/{"record":/'; } >many-notes.jsonl
pin show -q many-notes.jsonl
cat format1/report.html one_card.jsonl >joined.html
pin show joined.html --format hosts
{ sed '/"record":"health"/,$d' format1/report.html && cat one_card.jsonl; } >cut.html
pin show -q cut.html
mkdir -p directory/inner nothing
cp one_card.jsonl directory/inner
cp second.jsonl directory/.hidden
echo 'a log' >directory/job.log
: >directory/empty
ln -s inner directory/link
pin show -q directory
pin show -q one_card.jsonl directory/empty

golden show-refused
sed 's/"format":1/"format":99/' one_card.jsonl >newer.jsonl
sed 's/"format":1/"format":"1"/' one_card.jsonl >format-text.jsonl
jq . one_card.jsonl >indented.json
printf '{"record":"run","ru' >only-torn.jsonl
printf '\377\376{\0"\0r\0' >utf16.jsonl
printf '\037\213\010' >packed.gz
printf '<!DOCTYPE html>\n<html></html>\n' >other.html
printf '{"record":"run","deep":%s1%s}\n' "$(printf '%040d' 0 | tr 0 '[')" "$(printf '%040d' 0 | tr 0 ']')" >deep.jsonl
for file in newer.jsonl format-text.jsonl indented.json only-torn.jsonl utf16.jsonl packed.gz other.html \
    deep.jsonl directory/empty nothing missing.jsonl; do
    pin show $file
done
pin show
pin show one_card.jsonl -o second.jsonl --format csv
finish
