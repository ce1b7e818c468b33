#!/bin/sh
# A burn passes only if it has checked rounds and no bit was wrong, and says where one was.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml
set -- burn --time 1ms --memory 128KiB

# outcomes STATUS...: those of the burns, in order.
outcomes() {
    holds "(records(\"burn\") | map(.status) | join(\" \")) == \"$*\""
}

test_healthy_cards_pass_in_checked_rounds() {
    # Memory is claimed from what is free, and given back after each phase.
    runs 0 FAKE_CUDA_DEVICES=2 FAKE_CUDA_MEMORY_MIB=2 burn --time 1s
    outcomes passed passed
    statuses passed passed passed passed
    holds 'records("burn") | all(.rounds >= 1 and .wrong == 0 and .elapsed_seconds >= 1 and
        .bytes >= 0.9 * 2097152 and .bytes <= 2097152 and .peak_power_w == 690)'
    raises
    holds '.[0].selection.memory == "all" and (records("round") + records("burn") |
        all(.verdict == "unknown"))'
    holds '.[0].burn_seconds == 1 and (records("round") | group_by(.device) | all(map(.case) ==
        [range(length / 2) | "arithmetic", "memory"] and all(.checked > 0 and .median > 0)))'
    grep -q -E '^cuda:1 +0:[0-9]{2}:[0-9]{2} +arithmetic' out || fail 'a round has no line'
    says out '55 C 690 W 1980 MHz 0 wrong' '0 wrong values; up to 55 C'
    lacks out '.{101}'
    fits_schema results
    cp out live
    exits 0 show results
    cmp out live || fail 'show prints another table'
}

test_a_flipped_bit_of_memory_is_located() {
    # LAUNCH:BIT. The second launch is the device's proof that it finds a bit, planted in the last
    # word.
    for flip in 2:0 2:1048574 3:1048575 4:524289; do
        bit=${flip#*:}
        runs 1 FAKE_CUDA_FAULT=flip FAKE_CUDA_KERNEL=burn_memory \
            FAKE_CUDA_FLIP_LAUNCH="${flip%:*}" FAKE_CUDA_FLIP_BIT="$bit" "$@"
        holds "records(\"burn\")[0] | .status == \"wrong\" and .wrong == 1 and
            (.finds | length == 1 and (.[0] | .index == $((bit / 32)) and
            (.got - .expected | fabs) == $((1 << bit % 32))))"
    done
    statuses wrong passed
    says out 'in round 1: the word at byte 0x10000 is'
    fits_schema results
    exits 1 show results --format html
    says out 'the word at byte 0x10000'
}

test_a_flipped_bit_of_arithmetic_is_located() {
    # The sign of an entry, on one of two cards. It spoils one row of sums.
    runs 1 FAKE_CUDA_DEVICES=2 FAKE_CUDA_CARD=1 FAKE_CUDA_FAULT=flip \
        FAKE_CUDA_KERNEL=burn_arithmetic FAKE_CUDA_FLIP_LAUNCH=2 \
        FAKE_CUDA_FLIP_BIT=$((65536 * 8 + 15)) "$@"
    outcomes passed wrong
    holds 'records("burn")[1] | .wrong > 120 and .wrong <= 128 and (.finds | length == 16 and
        all(.case == "arithmetic" and .index >= 2048 and .index < 2048 + 128))'
}

test_cublas_does_the_arithmetic_where_its_matrices_fit() {
    needs_module cublas
    set -- burn --time 1ms --memory 65Mi
    runs 0 "$@"
    holds 'results[0] | .library == "cuBLASLt 99.8.7" and .params == {dimension: 256} and
        .work == 33554432 and .check.checked % 65536 == 1'
    runs 1 FAKE_CUDA_FAULT=flip FAKE_CUDA_KERNEL=burn_product FAKE_CUDA_FLIP_LAUNCH=2 \
        FAKE_CUDA_FLIP_BIT=$((65535 * 32)) "$@"
    holds 'records("burn")[0] | .wrong == 1 and
        (.finds[0] | .index == 65535 and (.got - .expected | fabs) == 1 and (has("unit") | not))'
    runs 1 FAKE_CUBLAS_FAULT=tired "$@"
    holds 'records("burn")[0] | .wrong == 65536 and .finds[0].got == 4294967295'
}

test_without_cublas_our_kernel_does_the_arithmetic() {
    needs_module cublas
    set -- burn --time 1ms --memory 65Mi
    without_library libcublasLt
    runs 0 FAKE_CUDA_UNITS=1 "$@"
    holds 'results[0] | .params == {chains: 48} and (has("library") | not) and
        (.note | test("cuBLASLt"))'
}

test_a_kernel_that_skips_or_crashes_does_not_pass() {
    for fault in 'skip:wrong values that were planted' 'skip-late:groups_that_ran' \
        'crash:crashed'; do
        runs 1 FAKE_CUDA_FAULT="${fault%%:*}" "$@"
        holds 'records("burn")[0].status != "passed" and
            (results | length == 2 and all(.status != "passed"))'
        reason "${fault#*:}"
    done
}

test_an_xid_fails_the_burn() {
    runs 1 FAKE_NVML=xid=48 "$@"
    raises uncorrected-ecc:fail
    outcomes error
    runs 0 FAKE_NVML=xid=93 "$@"
    raises xid-benign:warn
    outcomes passed
}

test_a_burn_without_its_monitor_is_incomplete() {
    runs 3 FAKE_NVML=start=9 "$@"
    raises unmonitored:incomplete
    with_modules cuda
    runs 3 "$@"
    raises unmonitored:incomplete
    runs 0 "$@" --no-monitor
}

test_throttling_is_given_its_cause() {
    # Cards that are throttled from the start do not slow down. Only the first is as it should be.
    runs 1 FAKE_CUDA_DEVICES=4 \
        FAKE_NVML0='clock=1400 reasons=4' FAKE_NVML1='clock=500 reasons=0x88' \
        FAKE_NVML2='clock=900 reasons=4 power_mw=400000 later_limit_mw=400000' \
        FAKE_NVML3='reasons=0x20 memory_temperature=95' burn --time 2s --memory 64Ki
    holds 'records("burn") | map(.cause) == [null,
        "clock held at 500 of 1980 MHz by the power supply'\''s brake signal",
        "clock held at 900 of 1980 MHz by a power limit of 400 W, where the card'\''s default is 700 W",
        "slowed by heat (95 C in the memory)"]'
    raises 01:power-brake:fail 03:thermal-throttle:fail
    fits_schema results
}

test_a_burn_of_a_sliver_of_the_memory_is_incomplete() {
    export FAKE_CUDA_MEMORY_MIB=16 FAKE_CUDA_FREE_MIB=4 FAKE_CUDA_UNITS=1
    runs 3 burn --time 1ms
    raises burn-coverage:incomplete
    holds 'records("alert")[0].evidence.coverage | . > 0.2 and . <= 0.25'
    runs 0 "$@"
    holds '.[0].selection.memory == "some"'
}

# real_burn STATUS FILTER: judges a real H100's burn, after the filter has edited its rounds.
real_burn() {
    jq -c -s '(.[] | select(.burn_seconds).run) as $run | .[] | select(.run == $run) |
        if .record == "round" then '"$2"' else . end' "$top_srcdir/tests/data/h100.jsonl" >real.jsonl
    exits "$1" show real.jsonl --format jsonl
    mv out results
}

test_every_round_is_judged() {
    real_burn 0 .
    raises
    real_burn 1 'if .round < 3 then .median /= 2 else . end'
    raises slow:fail
    real_burn 1 'if .round == 1 then .sensors += {temperature_c: 92, held_by: ["heat"]} else . end'
    raises thermal-throttle:fail
    real_burn 0 'if .round < 3 then .median /= 2 | .sensors.other_processes = 1 else . end'
    raises slow-shared:warn
    real_burn 1 'if .round == 2 then .sensors.pcie_replays = 40 else . end'
    raises pcie-replays:fail
}

test_an_absurd_temperature_in_an_old_file_is_unknown() {
    real_burn 0 '.sensors.temperature_c = 4294967295'
    sed 's/"peak_temperature_c":68/"peak_temperature_c":4294967295/' real.jsonl >absurd.jsonl
    exits 0 show absurd.jsonl
    says out '714 W'
    lacks out '4294967295|32767|4[.]29'
}

test_a_flipped_bit_outlasts_a_later_burn() {
    runs 1 FAKE_CUDA_FAULT=flip FAKE_CUDA_KERNEL=burn_memory FAKE_CUDA_FLIP_LAUNCH=3 "$@"
    exits 0 "$@" -o later.jsonl
    exits 1 show results later.jsonl
}

test_time_spent_stopped_is_not_burn_time() {
    "$assay" burn --time 3s --memory 64Ki -o results >out 2>err &
    eventually grep -q '"record":"round"' results
    kill -s STOP $!
    sleep 4
    kill -s CONT $!
    job_exits 0
    # The rounds go on until the time is full without the pause.
    # shellcheck disable=SC2016
    holds '((last.ended | fromdate) - (first.started | fromdate)) as $wall |
        (records("round") | last.elapsed_seconds | . > 2.9 and . < $wall - 2.5) and
        (records("burn")[0].elapsed_seconds | . >= 3 and . < $wall - 2.5)'
}

test_bad_usage_is_refused() {
    for bad in 'burn 10m' 'burn --time 0s' 'burn --time 1m --deadline 119s' 'burn --memory 1' \
        'run burn'; do
        # shellcheck disable=SC2086
        exits 2 $bad
    done
}

test_a_stopped_burn_keeps_its_rounds_and_does_not_pass() {
    FAKE_NVML=corrected+=9 "$assay" burn --time 1h --timeout 2s --memory 64Ki \
        -o results >out 2>err &
    eventually grep -q '"case":"memory"' results
    kill -s TERM $!
    job_exits 143
    outcomes interrupted
    holds 'no_records("result") and (records("round") | length >= 2) and
        (records("health")[0] | .growth == {corrected_ecc: 9} and .partial)'
}

test_a_terminal_shows_each_cards_progress() {
    needs script
    FAKE_CUDA_DEVICES=2 script -q -c "'$assay' $* --no-save" /dev/null >out </dev/null
    says out 'cuda:0 ' 'cuda:1 ' '% arithmetic -'
}

test_the_cpu_burns_through_openmp() {
    needs_module openmp
    runs 0 "$@" -b all
    outcomes passed passed
    holds 'map(.backend | values) == ["cuda", "openmp"]'
}

test_a_cpu_burn_fits_a_small_job() {
    needs_module openmp
    # shellcheck disable=SC3045 # every shell that runs these tests has ulimit -v
    ulimit -v 1000000
    "$assay" --version >/dev/null 2>&1 || skip 'this build needs more address space'
    runs 0 OMP_NUM_THREADS=2 burn --time 1ms -b openmp
    holds 'records("burn")[0].bytes | . > 90e6 and . < 103e6'
}

test_opencl_records_the_cores_that_it_is_bound_to() {
    with_pocl
    needs taskset
    [ "$(nproc)" -gt 1 ] || skip 'there is one core'
    core=$(taskset -c -p $$ | sed 's/.*[ ,-]//')
    taskset -c "$core" "$assay" "$@" -b opencl -o results >out 2>err || fail 'the burn failed'
    holds "records(\"device\")[0] | .cores == \"$core\" and has(\"warning\")"
}

test_opencl_burns_in_both_shapes() {
    with_pocl
    for gpu in 0 1; do
        runs 0 "$shim" SHIM_CL_GPU=$gpu "$@" -b opencl
        outcomes passed
    done
}

test_a_wrong_bit_is_put_on_its_rank() {
    with_mpi
    ranks=2
    runs 1 FAKE_CUDA_DEVICES=2 RANK1_FAKE_CUDA_FAULT=flip RANK1_FAKE_CUDA_FLIP_LAUNCH=3 \
        FAKE_CUDA_KERNEL=burn_memory "$@"
    holds 'records("burn") | sort_by(.rank) | map(.status) == ["passed", "wrong"]'
    says out 'the word at byte 0x0 is'
}

# burn_on_two_hosts VARIABLE=VALUE...: starts a long burn, and waits for its third round. The files
# pid0 and pid1 have the ranks' IDs.
burn_on_two_hosts() {
    with_mpi
    # shellcheck disable=SC2016
    FAKE_CUDA_DEVICES=2 mpirun -np 2 env "$mpi_shim" SHIM_NODE_RANKS=1 "$@" \
        sh -c 'echo $$ >"pid${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" && exec "$@"' rank \
        "$assay" burn --time 1h --timeout 4s --memory 64Ki -o results >out 2>err &
    eventually grep -q '"round":3' results
}

test_a_killed_rank_leaves_the_rounds_and_blames_no_host() {
    burn_on_two_hosts FAKE_NVML=reasons=0x88
    kill -s KILL "$(cat pid1)"
    ! wait $! || fail 'the burn passed'
    eventually gone "$(cat pid0)"
    for command in show screen; do
        exits 1 $command results --format jsonl
        holds 'records("alert") | any(.code == "interrupted") and
            (map(select(.severity == "fail") | [.code, .host]) ==
            [["power-brake", "node0"], ["power-brake", "node1"]])' out
        lacks out 'still be going'
    done
}

test_only_a_host_that_is_out_of_step_has_died() {
    burn_on_two_hosts
    kill -s KILL "$(cat pid0)"
    ! wait $! || fail 'the burn passed'
    eventually gone "$(cat pid0)"
    # Rank 0 has four phases. STATUS:PHASES of rank 1:what its last phase was.
    for row in 3:4:. 3:3:. 1:2:. '3:1:.status = "error" | .blame = "other-user"'; do
        rest=${row#*:}
        jq -c -s --argjson phases "${rest%%:*}" 'def rounds($rank):
            map(select(.record == "round" and .rank == $rank));
            map(select(.record != "round")) + rounds(0)[:4] +
            (rounds(1)[:$phases] | last |= ('"${rest#*:}"')) | .[]' results >cut.jsonl
        exits "${row%%:*}" show cut.jsonl
        [ "${row%%:*}" != 1 ] || says out 'host-died on node1'
    done
}

test_the_rounds_of_others_outlast_a_host_that_dies() {
    burn_on_two_hosts
    kill -s STOP "$(cat pid1)"
    eventually grep -q '"record":"end"' results
    kill -s KILL "$(cat pid1)" 2>/dev/null || :
    wait $! || :
    holds 'last.exit == 1 and (records("alert") | map(select(.severity == "fail") |
        [.code, .host]) == [["host-died", "node1"]])'
    holds '(results | map(select(.rank == 0).status) == ["passed", "passed"]) and
        (records("burn") | map(select(.rank == 0)) | all(.rounds >= 1))'
}

run_cases "$@"
