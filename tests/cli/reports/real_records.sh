#!/bin/sh
# The commands that read results, on seven runs of one real H100 through CUDA and OpenCL. The file
# is of format 1, which every release must open. The names of its files, host, kernel and card are
# made
# up; the measurements are as taken.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
cp "$top_srcdir/tests/data/h100.jsonl" real

# lines COUNT PATTERN: so many lines of the output match.
lines() {
    [ -s out ] || fail 'nothing was printed'
    [ "$(grep -c -e "$2" out)" = "$1" ] || fail "this is not on $1 lines: $2"
}

# again PREFIX SCRIPT: the runs under other IDs, as sed's script changes them.
again() {
    sed -e "s/\"run\":\"./\"run\":\"$1/" -e "$2" real
}

# The same runs a day later, with a new driver and power limit.
again 7 's/2026-12-29/2026-12-30/g; s/580\.178\.04/590.1/; s/"power_limit_w":700/"power_limit_w":500/
    s/"median":3079\.39/"median":3079.01/' >after
# Ten runs of one idle H100, without their samples.
awk '/"record":"run"/ { n++ } { print >("idle" n) }' "$top_srcdir/tests/data/h100-ten-runs.jsonl"

test_every_format_has_every_result() {
    exits 0 show real --format csv
    lines 60 ',passed,'
    exits 0 show real --format junit
    lines 60 '<testcase '
    exits 0 show real --format prometheus
    lines 60 '^assay_result_median'
}

test_a_report_gives_its_records_back() {
    exits 0 show real -o report.html
    exits 0 show report.html --format jsonl
    [ ! -s err ] || fail 'a rate does not follow from its samples'
    [ "$(jq -c . out | sort)" = "$(jq -c . real | sort)" ] || fail 'the report has other records'
}

test_a_card_is_one_device_with_a_table_for_each_back_end() {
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
}

test_a_run_that_repeats_its_work_has_a_table_of_its_own() {
    # Side by side, the latest counts.
    again 1 's/2026-12-29/2026-12-30/g; s/"median":1920\./"median":960./; s/"work":[0-9]*,//' >later
    exits 0 show later real --format markdown
    lines 2 '^| memory/triad'
    says out '| 2429.0 (100%) | 960.1 (39%) |'
    for id in a1 a2 a3 a4 a5 a6 a7 a8 a9; do again $id ''; done >many
    exits 0 show many --format markdown
    says out '| 3079.4 GB/s | 3352.3 | 91.9% | 9 passed |' # too many tables, so they are summed up
}

test_headings_and_charts_name_things_plainly() {
    # Headings are text, the roofline has every case, a curve's name tells the cards of a host
    # apart, and
    # an axis has no exponent.
    again 3 's/"case":"fp32/"case":"other/; s/opencl/<i>/g; /"round"/s/:653/:953/' >odd
    exits 0 show real odd --format markdown
    says out '| cuda | opencl | &lt;i&gt; |'
    exits 0 show real odd --format html
    says out '</svg>fft/other-inverse</li>' '</svg>node01 GPU-5f1c02ab</li>' \
        '<th class="number">&#60;i&#62;</th>'
    says out '>1000000</text>'
    grep -v '^{' out >page
    lacks page '<i>'
}

test_the_report_of_a_delivery_states_the_contract() {
    # A card that was not burned does not meet it.
    printf 'memory/triad >= 3 TB/s\nflops/fp32 >= 99%%\nlaunch/latency <= 9 us\nBurn/Memory >= 2900 GB/s\n' >terms
    runs 0 screen real --require terms
    says out '1 of 1 could be judged' 'burn/memory >= 2900 GB/s 1 of 1'
    again 4 '/4fef8d46f40ae8bf/d; s/5f1c02ab/111102ab/g; s/"node01/"n2/g' |
        jq -c 'if .case == "latency" then (.median, .low, .high, .seconds[]) *= 9.91058 / 8.91058
            else . end' >second
    echo 'devices >= 3' >>terms
    echo node01 n2 n3 n4 >hosts
    runs 1 screen real second --require terms --expect-hosts hosts
    says out '1 of 2 devices is suspect' 'memory/triad >= 3000 GB/s 2 of 2 3079.4 GB/s 91.9%' \
        'flops/fp32 >= 99% of the peak 2 of 2' 'launch/latency <= 9 us 1 of 2 9.911 us' \
        'burn/memory >= 2900 GB/s 1 of 2' 'devices >= 3 2 of 3' 'each expected host reports 2 of 4'
    holds 'map(.flaws[]?) | any(.kind == "missing" and .benchmark == "burn" and
        .case == "memory" and (.text | contains("is not met: the result is missing")))'
    fits_schema real results
    echo 'burn >= 1 GB/s' >terms
    exits 2 screen real --require terms
    says err 'name burn/arithmetic, burn/memory'
}

test_compare_names_what_changed_on_the_card() {
    exits 0 compare real after
    says out 'driver 580.178.04 -> 590.1, power limit 700 W -> 500 W'
    lines 0 '-0\.0%'
}

test_no_two_idle_runs_differ() {
    for a in $(seq 10); do
        for b in $(seq 10 | grep -v -x "$a"); do
            exits 0 compare "idle$a" "idle$b" -o results
            lines 1 '^Unchanged'
        done
    done
    holds 'records("summary") | length == 90 and all(.verdict == "pass")'
    holds 'records("change") | all(.verdict != "faster" and .verdict != "slower")'
}

test_a_real_loss_is_found() {
    jq -c '({ triad: 0.97, bf16: 0.88, h2d: 0.5 }[.case // ""] // 1) as $loss |
        (.median, .low, .high | numbers) *= $loss' idle3 >worse
    runs 1 compare idle1 worse
    holds 'records("change") | map(select(.verdict == "slower").case) |
        sort == ["bf16", "h2d", "triad"]'
    lines 3 'Slower$'
}

test_history_names_results_as_the_table_does_and_a_new_driver_once() {
    exits 0 history real after
    says out 'md5/search 312500000' 'fft/fp32 512' 'bfs/tree 16Mi'
    lines 1 '590\.1'
}

test_the_history_of_idle_runs_is_steady() {
    runs 0 history idle*
    holds 'records("summary")[0].counts == {steady: 1}'
}

run_cases "$@"
