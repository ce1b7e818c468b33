#!/bin/sh
# The commands that read results, on seven runs of one real H100 through CUDA and OpenCL. The file
# is of format 1, which every release must open. The names of its files, host, kernel and card are made
# up; the measurements are as taken.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
cp "$top_srcdir/tests/data/h100.jsonl" real

# lines COUNT PATTERN: so many lines of the output match.
lines() {
    [ "$(grep -c -e "$2" out)" = "$1" ] || fail "this is not on $1 lines: $2"
}

# again PREFIX SCRIPT: the runs under other IDs, as sed's script changes them.
again() {
    sed -e "s/\"run\":\"./\"run\":\"$1/" -e "$2" real
}

# Every format has every row, and a report gives its records back.
exits 0 show real --format csv
lines 60 ',passed,'
exits 0 show real --format junit
lines 60 '<testcase '
exits 0 show real --format prometheus
lines 60 '^assay_result_median'
exits 0 show real -o report.html
exits 0 show report.html --format jsonl
[ ! -s err ] || fail 'a rate does not follow from its samples'
[ "$(jq -c . out | sort)" = "$(jq -c . real | sort)" ] || fail 'the report has other records'

# A card is one device, with one table for each back end, however many runs it has.
exits 0 show real --format markdown
[ ! -s err ] || fail 'the file does not read cleanly'
says out '60 results on 1 device.' '| 3079.4 GB/s | ±0.03% | 3352.3 | 91.9% | passed, ok' \
    '2026-12-29T06:35:40Z and 6 other runs' '| 0 of 44 |' '| 0 of 16 |' \
    '| Case | Unit | cuda | opencl |' '| GB/s | 2429.0 (100%) | 1920.1 (79%) |' \
    'gemm/fp16, gemm/bf16, gemm/fp8 is partial'
lines 2 'serial 0'
lines 1 '^| memory/triad'
exits 0 show real --format shoc
says out 'index=0 Table of node01/opencl:GPU-5f1c02ab'

# A run that repeats its work has a table of its own. Side by side, the latest counts.
again 1 's/2026-12-29/2026-12-30/g; s/"median":1920\./"median":960./; s/"work":[0-9]*,//' >later
exits 0 show later real --format markdown
lines 2 '^| memory/triad'
says out '| 2429.0 (100%) | 960.1 (39%) |'
for id in a1 a2 a3 a4 a5 a6 a7 a8 a9; do again $id ''; done >many
exits 0 show many --format markdown
says out '| 3079.4 GB/s | 3352.3 | 91.9% | 9 passed |' # too many tables, so they are summed up

# Headings are text, the roofline has every case, a curve's name tells the cards of a host apart, and
# an axis has no exponent.
again 3 's/"case":"fp32/"case":"other/; s/opencl/<i>/g; /"round"/s/:653/:953/' >odd
exits 0 show real odd --format markdown
says out '| cuda | opencl | &lt;i&gt; |'
exits 0 show real odd --format html
says out '</svg>fft/other-inverse</li>' '</svg>node01 GPU-5f1c02ab</li>' '<th class="number">&#60;i&#62;</th>'
says out '>1000000</text>'
! grep -v '^{' out | grep -q '<i>' || fail 'a name came through as a tag'

# The report of a delivery states the contract, and a card that was not burned does not meet it.
printf 'memory/triad >= 3 TB/s\nflops/fp32 >= 99%%\nlaunch/latency <= 9 us\nBurn/Memory >= 2900 GB/s\n' >terms
runs 0 screen real --require terms
says out '1 of 1 could be judged' 'burn/memory >= 2900 GB/s 1 of 1'
again 4 '/4fef8d46f40ae8bf/d; s/5f1c02ab/111102ab/g; s/"node01/"n2/g; s/"median":8\.91/"median":9.91/' >second
echo 'devices >= 3' >>terms
echo node01 n2 n3 n4 >hosts
runs 1 screen real second --require terms --expect-hosts hosts
says out '1 of 2 devices is suspect' 'memory/triad >= 3000 GB/s 2 of 2 3079.4 GB/s 91.9%' \
    'flops/fp32 >= 99% of the limit 2 of 2' 'launch/latency <= 9 us 1 of 2 9.911 us' \
    'burn/memory >= 2900 GB/s 1 of 2' 'devices >= 3 2 of 3' 'each expected host reports 2 of 4'
holds 'map(.flaws[]?.text) | any(. == "burn/memory is missing, and has a floor")'
fits_schema real results
echo 'burn >= 1 GB/s' >terms
exits 2 screen real --require terms
says err 'name burn/arithmetic or burn/memory'

again 7 's/2026-12-29/2026-12-30/g; s/580\.178\.04/590.1/; s/"power_limit_w":700/"power_limit_w":500/
    s/"median":3079\.39/"median":3079.01/' >after
exits 0 compare real after
says out 'driver 580.178.04 -> 590.1, power limit 700 W -> 500 W'
lines 0 '-0\.0%'

# Ten runs of one idle H100, without their samples: no two differ, but a real loss is found.
awk '/"record":"run"/ { n++ } { print >("idle" n) }' "$top_srcdir/tests/data/h100-ten-runs.jsonl"
for a in $(seq 10); do
    for b in $(seq 10 | grep -v -x "$a"); do
        exits 0 compare "idle$a" "idle$b"
        lines 1 '^Unchanged'
        lines 0 'Faster'
    done
done
jq -c '({ triad: 0.97, bf16: 0.88, h2d: 0.5 }[.case // ""] // 1) as $loss |
    (.median, .low, .high | numbers) *= $loss' idle3 >worse
exits 1 compare idle1 worse
lines 3 'Slower$'

# History names a row as the table does, and tells of a new driver once.
"$assay" history real after >out 2>err || { grep -q 'needs SQLite' err && exit 0; } || fail history
says out 'md5/search 312500000' 'fft/fp32 512' 'bfs/tree 16Mi'
lines 1 '590\.1'
exits 0 history idle*
says out 'Steady: 1'
