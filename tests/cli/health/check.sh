#!/bin/sh
# A check reads the node without touching it, remembers what still matters, and gives a drain reason.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml
with_modules cuda nvml
export FAKE_CUDA_DEVICES=2 FAKE_CUDA_UNITS=4 FAKE_CUDA_MEMORY_MIB=8 ASSAY_HOST=n1
log=$XDG_STATE_HOME/assay/checks/n1.jsonl
saved=$XDG_STATE_HOME/assay/runs
card0=fa4e0000-1122-3344-5566-778899aabb00

# drains REASON: the last command, given --format drain, named this node for that reason.
drains() {
    [ "$(cat out)" = "$(printf '%s\t%s' "$ASSAY_HOST" "$1")" ] || fail "the reason is not: $1"
}

# logs COUNT: the node's log has so many runs.
logs() {
    holds "records(\"run\") | length == $1" "$log"
}

# saves RUN DAY HOST CARD [FILTER]: a made-up run is among the saved ones.
saves() {
    mkdir -p "$saved"
    made_up "$@" >"$saved/$1.jsonl"
}

test_a_busy_node_passes_and_is_not_touched() {
    runs 0 FAKE_CUDA_DEVICES=8 'FAKE_NVML=processes=1 used_mib=70000 busy=100' check
    raises
    holds '.[0].check == "passive" and (records("device") | length == 8) and no_records("result")'
    [ ! -e driver.log ] || fail 'a context was opened'
    fits_schema results
    says out 'GPU7 PCI 0000:42:00.0, 55 C' '100% busy, 18 of 18 NVLinks up' '8 devices read' Passed
    cp out live
    exits 0 show results
    cmp out live || fail 'show prints another table'
}

test_a_fault_is_named_by_its_card() {
    exits 1 FAKE_CUDA_DEVICES=4 FAKE_NVML1=remap_failed=1 FAKE_NVML2=remap_failed=1 check --format drain
    drains 'assay: GPU1-2 row remapping failed'
    exits 0 FAKE_CUDA_DEVICES=4 check --format drain
    [ ! -s out ] || fail 'a healthy node is named'
}

test_a_prolog_is_judged_by_its_own_cards() {
    export FAKE_NVML1=remap_failed=1
    exits 1 check
    runs 0 check -d 0
    holds 'records("device") | map(.index) == [0]'
    exits 0 CUDA_VISIBLE_DEVICES=GPU-$card0 check
    exits 1 CUDA_VISIBLE_DEVICES=1 check -d 0 --format drain
    drains 'assay: GPU1 row remapping failed'
    runs 3 check -d 0,7
    raises not-judged:incomplete
}

test_a_card_that_has_gone_is_missed_until_it_is_back() {
    exits 0 check
    for _ in 1 2 3; do
        exits 1 FAKE_CUDA_DEVICES=1 check --format drain
    done
    drains 'assay: GPU1 missing GPU'
    logs 2
    exits 0 check
    exits 1 check --expect-devices 3
    exits 0 check
    logs 1
}

test_requirements_hold_for_the_node_and_for_a_jobs_cards() {
    printf 'devices-per-host = 2\nnvlinks = 18\n' >contract
    exits 0 check --require contract
    exits 0 check --require contract -d 1
    runs 1 FAKE_NVML=links=12 check --require contract --host n2 --no-save
    exits 1 show results --format drain
    says out 'assay: GPU0-1 nvlinks 12, needs 18'
}

test_a_link_is_held_against_its_own_past() {
    exits 0 check
    for _ in 1 2 3 4; do
        runs 1 FAKE_NVML=down=2 check
    done
    raises 00:nvlink-down:fail 01:nvlink-down:fail
    holds 'records("run") | length <= 3' "$log" # the last that was up, the first down, and the latest
    exits 1 show results
    exits 0 check
    logs 1
}

test_a_node_without_a_gpu_is_not_drained() {
    runs 3 FAKE_NVML=cards=0 check
    holds 'records("alert") | map(.code) == ["nothing-measured"]'
    exits 1 FAKE_NVML=cards=0 check --expect-devices 1
}

test_quick_loads_the_idle_cards_alone() {
    runs 0 check --quick
    holds 'records("round") | group_by(.device) | length == 2 and all(
        map(.case) == ["units", "memory", "arithmetic"] and all(.checked > 0 and has("verdict")))'
    holds 'records("run") | map(.check) == ["passive", "quick"]'
    seed=$(jq -s 'map(select(.record == "round"))[0].seed' results)
    rm driver.log
    runs 3 'FAKE_NVML0=processes=1 used_mib=900' check --quick
    raises 00:device-busy:incomplete
    lacks driver.log 'context card=0'
    holds "records(\"round\") | map(select(.status == \"passed\")) | length == 3 and .[0].seed != $seed"
    exits 0 check
    [ ! -e "$saved" ] || fail 'a check is among the saved runs'
}

test_wrong_bits_fail_every_later_check_until_they_are_waived() {
    exits 1 FAKE_CUDA_FAULT=wrong-sm FAKE_CUDA_SM=2 FAKE_CUDA_CARD=1 check --quick -d 1
    for _ in 1 2 3; do
        exits 1 check --format drain
    done
    drains 'assay: GPU1 wrong answer in burn/units on SM 2, in fp32'
    logs 2
    exits 0 check -d 0
    exits 1 history
    echo "* wrong-answer $(date -u +%F) the riser was replaced" >waivers
    exits 0 check --waive waivers
    runs 1 check
    holds 'records("alert") | map(.basis) == ["saved"]'
    exits 1 show results
    # The card takes its past to another host that shares the directory.
    exits 1 check --host n2
}

test_a_run_into_a_file_of_its_own_is_remembered_too() {
    runs 1 FAKE_CUDA_FAULT=wrong-last run vecadd/fp32 -s 1 -d 0
    rm results
    exits 1 check --format drain
    drains 'assay: GPU0 wrong answer in vecadd/fp32'
}

test_only_load_clears_what_load_found() {
    hung='case("triad"; del(.median, .low, .high) + {status: "timeout", reason: "it hung"})'
    saves first 01 n1 $card0 "$hung"
    exits 1 check
    exits 1 check --format drain
    drains 'assay: GPU0 device error in memory/triad'
    saves retest 02 n1 $card0
    exits 0 check
    exits 0 check
    logs 1
}

test_another_host_and_an_old_interruption_are_not_this_nodes_fault() {
    saves theirs 01 n10 other 'case("triad"; fails)'
    saves stopped 02 n1 $card0 'select(.record != "end")'
    runs 0 check
    raises
    saves moved 03 n7 $card0 'case("triad"; fails)'
    exits 1 check
    says out 'it was then in n7'
}

test_a_year_of_saved_runs_is_read_once() {
    saves wrong 01 n1 $card0 'case("triad"; fails)'
    made_up ID 02 n1 $card0 | awk -v to="$saved" '{ line[NR] = $0 } END {
        for (day = 0; day < 365; day++) {
            for (i = 1; i <= NR; i++) { own = line[i]; sub(/"ID"/, "\"r" day "\"", own); print own >(to "/" day) }
            close(to "/" day) } }'
    exits 1 check
    logs 2
    # A file that was read again would now be reported.
    for file in "$saved"/*; do echo '{"record":"run","host":"n1' >"$file"; done
    exits 1 check
    [ ! -s err ] || fail 'a saved run was read again'
}

test_checks_at_once_lose_no_fault() {
    for _ in 1 2 3 4; do "$assay" check >/dev/null & done
    exits 1 FAKE_CUDA_FAULT=wrong-last run vecadd/fp32 -s 1 -d 0 --warm-up 1us -o results
    wait
    exits 1 check
}

test_a_damaged_log_is_reported_and_made_again() {
    saves wrong 01 n1 $card0 'case("triad"; fails)'
    exits 1 check
    echo rubbish >"$log"
    runs 1 check
    raises 00:wrong-answer:fail unreadable-file:incomplete
    runs 1 check
    raises 00:wrong-answer:fail
    : >full
    exits 0 XDG_STATE_HOME="$work/full" check
    says err "the node's log is not updated"
}

test_the_hosts_name_is_the_one_given() {
    runs 0 run vecadd/fp32 -s 1 -d 007/cuda:0 --host "$(printf ' 007\r')"
    holds '.[0].host == "007" and (records("device") | all(.host == "007" and
        (.device | startswith("007/cuda:"))))'
    exits 0 'ASSAY_HOST=..<b> "x"' check -o '%h.jsonl'
    holds '.[0].host == "..<b> \"x\""' '..<b> "x".jsonl'
    exits 0 history
    for name in '' a/b a:b "$(printf 'a\tb')" "$(printf '%065d' 0)"; do
        exits 2 check --host "$name"
    done
    exits 2 ASSAY_HOST=a/b check
    says err ASSAY_HOST
}

test_a_check_beside_a_run_does_not_excuse_the_hosts_death() {
    saves died 03 n1 $card0 'select(.record != "end") | if .record == "run" then
        .started = "2026-01-01T09:00:00Z" | .pid = 7 | .boot_id = "earlier/1" else . end'
    runs 0 XDG_STATE_HOME="$work/other" check --host n2
    jq -c '(.started, .time, .ended | strings) |= "2026-01-02T09:00:00Z" |
        if .record == "run" then .boot_id = "earlier/1" else . end' results | sed 's/"n2/"n1/g' >beside
    mkdir -p "${log%/*}"
    cp beside "$log"
    runs 1 check --no-save
    raises host-died:fail
    # A check after the run's last record shows that only its process was killed.
    sed s/2026-01-02/2026-01-04/g beside >"$log"
    exits 0 check
    exits 0 check
}

test_a_check_beside_a_run_makes_no_second_memory_error() {
    runs 1 FAKE_NVML0=uncorrected=1 check --no-save
    mv results after
    runs 0 check --no-save
    made_up long 03 n1 $card0 'if .record == "run" then .started = "2026-01-01T09:00:00Z" else . end |
        if .record == "end" then ({record: "health", run, time: "2026-01-03T09:00:00Z", device: "n1/cuda:GPU-'$card0'",
            counts: {uncorrected_ecc: 1}, growth: {uncorrected_ecc: 1}}, .) else . end' >all
    jq -c '(.started, .time, .ended | strings) |= "2026-01-02T09:00:00Z"' results | cat - after >>all
    exits 1 history all --format jsonl
    holds 'records("alert") | map(select(.code == "uncorrected-ecc").action) == ["reset"]' out
}

test_wrong_bits_under_quick_outlast_a_damaged_log() {
    exits 1 FAKE_CUDA_FAULT=wrong-sm FAKE_CUDA_SM=2 FAKE_CUDA_CARD=1 check --quick -d 1
    exits 1 check
    : >"$log"
    exits 1 check
    exits 1 check
}

run_cases "$@"
