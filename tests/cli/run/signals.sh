#!/bin/sh
# A run that is stopped keeps the results that it finished, and leaves no worker.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda

# stop_with SIGNAL STATUS
stop_with() {
    rm -f driver.log
    FAKE_CUDA_FAULT=hang FAKE_CUDA_KERNEL=reduction \
        "$assay" run vecadd reduction --length 1001 -n 1 -o results >out 2>err &
    worker=$(hung_worker)
    kill -s "$1" $!
    job_exits "$2"
    eventually gone "$worker"
}

test_a_stopped_run_keeps_its_results_and_can_be_appended_to() {
    stop_with INT 130
    stop_with TERM 143
    stop_with KILL 137
    statuses passed passed passed
    holds 'all(.record != "end")'
    exits 3 show results
    says out vecadd/fp32 interrupted

    # A later run is whole, even behind a line that was cut short.
    torn=$(($(wc -l <results) + 1))
    printf '{"record":"result","run":"12' >>results
    exits 0 run reduction --length 1001 -n 1 -o results
    exits 0 show results --format jsonl
    says err "results:$torn"
    mv out results
    statuses passed passed passed passed passed
    holds 'last.exit == 0'
}

on_another_host() {
    sed "s/\"$(uname -n)\([\"\/]\)/\"other\1/g"
}

# judged STATUS ALERT FILTER [FILE]: judges the killed run, after the filter has edited its head.
judged() {
    jq -c "if .record == \"run\" then $3 else . end" killed | on_another_host >edited
    for command in show screen; do
        exits "$1" $command edited ${4:+"$4"} --format jsonl
        holds "records(\"alert\") | map(select(.code == \"host-died\" or .code == \"interrupted\") |
            .code + \": \" + .text) | length == 1 and all(test(\"$2\"))" out
    done
}

test_a_killed_run_is_blamed_only_on_a_host_that_may_have_died() {
    stop_with KILL 137
    sed 's/"20[0-9-]*T/"2020-01-01T/g' results >killed
    judged 3 'interrupted: .* its host stayed up' .
    judged 3 'interrupted: .* its host stayed up' '.boot_id |= sub("/.*"; "/1")' # in a container
    judged 1 host-died '.boot_id = "first/1"'
    judged 3 'interrupted: .* whether a signal' 'del(.pid, .boot_id)' # as release 1.0 wrote it

    # A later run on the CPU clears nothing of the card, but has the host's boot ID.
    needs_module openmp
    runs 0 run vecadd --length 1 -n 1 -d cpu
    for boot in first second; do
        jq -c "if .record == \"run\" then .boot_id = \"$boot/2\" else . end" results |
            on_another_host >$boot
    done
    judged 3 'interrupted: .* its host stayed up' '.boot_id = "first/1"' first
    judged 1 host-died '.boot_id = "first/1"' second
}

test_a_run_from_before_a_reboot_is_not_still_going() {
    stop_with KILL 137
    jq -c 'if .record == "run" then .boot_id = "first/1" else . end' results >rebooted
    exits 1 show rebooted
    says out host-died
}

test_a_worker_that_someone_kills_costs_one_result() {
    FAKE_CUDA_FAULT=hang FAKE_CUDA_KERNEL=vecadd OMPI_COMM_WORLD_RANK=0 \
        "$assay" run vecadd reduction/fp32 --length 1001 -n 1 -o results >out 2>err &
    worker=$(hung_worker)
    lacks "/proc/$worker/environ" OMPI_
    output=$(readlink "/proc/$worker/fd/1")
    [ "$output" != "$work/out" ] || fail 'the worker has standard output'
    kill -s KILL "$worker"
    job_exits 4
    statuses error passed
    reason 'was killed'
}

test_a_signal_that_reaches_the_worker_first_is_an_interruption() {
    FAKE_CUDA_FAULT=hang "$assay" run vecadd --length 1001 -n 1 -o results >out 2>err &
    worker=$(hung_worker)
    kill -s TERM "$worker"
    eventually gone "$worker"
    sleep 0.3
    kill -s TERM $!
    job_exits 143
    holds 'no_records("result") and any(.record == "interrupt")'
    exits 3 show results
}

test_a_run_whose_output_is_blocked_can_be_stopped() {
    mkfifo pipe
    "$assay" run vecadd --length 1 --dump made -o pipe >out 2>err &
    eventually test -d made
    kill -s TERM $!
    eventually gone $!
}

run_cases "$@"
