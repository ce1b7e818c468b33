#!/bin/sh
# Which devices a run measures: never another in place of one that is missing.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_pocl
export FAKE_CUDA_DEVICES=3
with_modules cuda opencl
first=cuda:GPU-fa4e0000 second=cuda:GPU-fa4e0001 third=cuda:GPU-fa4e0002

# measures 'ID...' [VARIABLE=VALUE...] run ARGUMENT...: UUIDs are cut to their first eight digits.
measures() {
    ids=$1
    shift
    runs 0 "$@" launch/latency -n 1
    holds "(results | map(.device | sub(\".*/\"; \"\") | .[:17]) | join(\" \")) == \"$ids\""
}

test_every_gpu_is_measured_by_default() {
    measures "$first $second $third" run
    measures "$first $second $third opencl:cpu" run -b all
}

test_a_device_is_chosen_by_any_of_its_names() {
    measures "$third $first" run -d 2,0,2
    for name in 1 cuda:1 GPU-fa4e0001-1122-3344-5566-778899aabb01 gpu-FA4E0001 0000:3c:00.0 \
        3C:00.0 00000000:3C:00.0 "$(uname -n)/cuda:GPU-fa4e0001-1122-3344-5566-778899aabb01"; do
        measures "$second" run -d "$name"
    done
    measures "$third" CUDA_VISIBLE_DEVICES=2 run -d 0
    measures opencl:cpu run -d cpu
    measures opencl:cpu run -b OpenCL -d 0
}

test_the_run_records_what_was_selected() {
    runs 0 run launch/latency 'vec*' -n 1 --length 1
    holds 'first.selection == {devices: "all", backends: "all", benchmarks: ["launch"]}'
    runs 0 run VecAdd -n 1 --length 1 -d GPU -b cuda --tag launch
    holds 'first.selection == {devices: "all", backends: "some", benchmarks: ["vecadd"]}'
    runs 0 CUDA_VISIBLE_DEVICES=0,2 run vecadd -n 1 --length 1
    holds 'first.selection.devices == "some"'
    echo 'device = 1' >options
    runs 0 run 'vec*' -n 1 --length 1 -c options
    holds 'first.selection == {devices: "some", backends: "all"}'
}

test_an_unsupported_result_records_its_remedy() {
    runs 0 FAKE_CUDA_DEVICES=1 run launch/latency network peer gemm/fp32 --dimension 256 -n 1
    holds 'results | map(select(.status == "unsupported") | [.benchmark, .remedy]) | unique == [
        ["gemm", "to add it, configure with --with-cublas"],
        ["network", "start them with mpirun or srun"], ["peer", null]]'
    # shellcheck disable=SC2016
    holds 'results | map(select(.remedy)) |
        all(.remedy as $remedy | .reason | endswith("; " + $remedy))'
}

test_without_a_gpu_the_cpu_is_measured_with_a_notice() {
    measures opencl:cpu CUDA_VISIBLE_DEVICES= run
    says err 'no GPU was found' CUDA_VISIBLE_DEVICES
}

test_a_missing_device_is_not_replaced() {
    exits 3 run -d 3
    says err "no device '3'" GPU-fa4e0000 GPU-fa4e0002
    exits 3 run -d 0,GPU-12345678
    exits 3 run -b cuda -d cpu
    exits 3 CUDA_VISIBLE_DEVICES=1 run -d 1
    says err "CUDA_VISIBLE_DEVICES is set to '1'" GPU-fa4e0001
    exits 3 CUDA_VISIBLE_DEVICES=9 run -q
    says err "CUDA_VISIBLE_DEVICES is set to '9'" '-d cpu'
    exits 3 CUDA_VISIBLE_DEVICES= run -d 0
    says err CUDA_VISIBLE_DEVICES
    exits 3 CUDA_VISIBLE_DEVICES= run -b cuda,opencl
    says err 'cuda back end is not available'
    [ ! -e state ] || fail 'a run that measured nothing was saved'
}

test_fewer_devices_than_expected_fail_the_run() {
    runs 1 FAKE_CUDA_DEVICES=7 run launch/latency -n 1 --expect-devices 8 --parallel
    statuses passed passed passed passed passed passed passed
    holds 'last | .exit == 1 and (.problems[0] | startswith("found 7 of the 8 devices"))'
    runs 0 FAKE_CUDA_DEVICES=8 run launch/latency -n 1 --expect-devices 8 --parallel
    runs 1 FAKE_CUDA_DEVICES=7 run launch/latency -n 1 --expect-devices 8 --parallel -b all
    runs 1 CUDA_VISIBLE_DEVICES=0,9 run launch/latency -n 1 --expect-devices 2
    raises device-missing:fail
}

test_devices_that_the_user_left_out_are_not_missing() {
    set -- run launch/latency -n 1
    runs 3 CUDA_VISIBLE_DEVICES= "$@" --expect-devices 1
    says err 'found 0 of the 1' 'hides GPUs'
    runs 3 "$@" --expect-devices 1 -b opencl -q
    says err 'measures the CPU' 'leaves some out'
    runs 3 FAKE_CUDA_DEVICES=2 "$@" --expect-devices 2 -d 0
    raises not-judged:incomplete
    exits 3 show results
    runs 1 FAKE_CUDA_DEVICES=2 "$@" --expect-devices 3 -d 0
}

test_a_run_of_fewer_cards_than_were_named_is_incomplete() {
    set -- run launch/latency -n 1
    runs 3 CUDA_VISIBLE_DEVICES=0,9 "$@"
    statuses passed
    raises not-judged:incomplete
    exits 3 show results
    runs 0 CUDA_VISIBLE_DEVICES=0,9 "$@" -d 0
    runs 0 CUDA_VISIBLE_DEVICES=0,-1,9 "$@"
}

test_a_failing_driver_is_no_reason_to_measure_the_cpu() {
    for fault in 1:init-fails 4:stub 1:hang-init; do
        runs "${fault%:*}" FAKE_CUDA_FAULT="${fault#*:}" run launch/latency --timeout 1
        holds 'no_records("result") and (last.problems[0] | startswith("the cuda back end fails"))'
    done
    runs 1 FAKE_CUDA_FAULT=init-fails run launch/latency -n 1 -b all
    statuses passed
    runs 1 FAKE_CUDA_FAULT=init-fails run launch/latency -n 1 -b opencl
    holds 'no_records("result")'
    runs 0 FAKE_CUDA_FAULT=init-fails run launch/latency -n 1 -d cpu
    runs 1 FAKE_CUDA_FAULT=init-fails "$shim" SHIM_CL_GPU=1 run launch/latency -n 1
    statuses passed
    runs 0 FAKE_CUDA_FAULT=init-fails "$shim" SHIM_CL_GPU=1 run launch/latency -n 1 -b opencl
}

test_a_failing_driver_fails_only_a_run_that_needs_it() {
    runs 0 "$shim" SHIM_CL_FAULT=no-listing run launch/latency -n 1 -d 0
    says err 'opencl: the platform Portable Computing Language cannot list'
    runs 1 "$shim" SHIM_CL_FAULT=no-listing run launch/latency -n 1 -d 0 -b all
    runs 1 "$shim" SHIM_CL_FAULT=no-listing CUDA_VISIBLE_DEVICES= run launch/latency
    runs 1 FAKE_CUDA_FAULT=old-driver run launch/latency -n 1 -b all -d 0,cpu
    statuses error passed
}

test_a_card_that_hangs_holds_up_no_other() {
    runs 1 FAKE_CUDA_FAULT=hang FAKE_CUDA_CARD=1 FAKE_CUDA_KERNEL=vecadd \
        run vecadd reduction/fp32 --length 1001 -n 1 --timeout 5
    statuses passed passed timeout passed passed passed
    holds 'results[2].device | contains("fa4e0001")'
}

# order: the cards in the order in which they timed something, each streak once.
order() {
    sed -n 's/^timed card=\([0-9]\) .*/\1/p' driver.log | uniq | tr -d '\n'
    rm driver.log
}

test_cards_run_at_once_unless_serial_and_only_parallel_is_not_compared() {
    export FAKE_CUDA_DEVICES=2 FAKE_CUDA_FAULT=slow-timer
    runs 0 run vecadd --length 1Mi -n 1 --serial
    [ "$(order)" = 01 ] || fail 'the cards did not run one after the other'
    holds 'records("run")[0].schedule == "serial"'
    mv results serial.jsonl
    runs 0 run vecadd --length 1Mi -n 1
    order | grep -q ... || fail 'the cards did not run at once'
    holds 'records("run")[0].schedule == "concurrent"'
    exits 0 compare serial.jsonl results
    runs 0 run vecadd --length 1Mi -n 1 --parallel
    exits 3 compare serial.jsonl results
    says out 'only B ran under --parallel'
    # Release 1.0 has the option only in the command.
    jq -c 'del(.schedule, .parallel, .selection)' results >released.jsonl
    exits 0 compare released.jsonl results
    exits 2 run --serial --parallel
}

test_the_cpu_does_not_run_beside_the_cards() {
    with_modules cuda openmp
    runs 0 FAKE_CUDA_DEVICES=2 run vecadd launch/latency --length 1 -n 1 -d all
    holds 'results | map(.device | endswith("cpu")) == [false, false, false, false, true, true]'
}

test_devices_lists_the_cards_with_their_peaks() {
    # The limits of an H100: 2 x 2619 MHz x 5120 bits, and 132 x 128 x 2 x 1980 MHz.
    exits 0 devices --format jsonl
    mv out results
    holds 'map(select(.record == "device") | .backend) == ["cuda", "cuda", "cuda", "opencl"]'
    holds '.[0].limits | [.memory, .fp32, .fp64] | map(round) == [3352, 66908, 33454]'
    exits 0 devices
    says out 'cuda:2 NVIDIA H100 80GB HBM3' '3352.3 GB/s' opencl:0
}

test_devices_tells_a_broken_driver_from_an_absent_one() {
    exits 1 FAKE_CUDA_FAULT=init-fails devices
    exits 4 FAKE_CUDA_FAULT=stub devices
    says out 'cuda BROKEN' stub opencl:0
    rm vendors/*
    exits 3 CUDA_VISIBLE_DEVICES= devices
    says out 'cuda not available' 'opencl not available'
    exits 3 CUDA_VISIBLE_DEVICES= run
    says err 'no device to measure' CUDA_VISIBLE_DEVICES platform
}

test_openmp_is_the_default_for_the_cpu() {
    with_modules cuda opencl openmp
    export FAKE_CUDA_DEVICES=1
    measures "$first" run
    measures openmp:cpu CUDA_VISIBLE_DEVICES= run
    measures "$first openmp:cpu" run -b cuda,openmp
    measures openmp:cpu FAKE_CUDA_FAULT=init-fails run -b openmp
    [ ! -s err ] || fail 'a run that asks for the CPU gets a notice'
    measures opencl:cpu OMP_NUM_THREADS=100000 CUDA_VISIBLE_DEVICES= run -b opencl
}

test_openmp_does_not_hide_a_gpu_driver_that_fails() {
    with_modules cuda opencl openmp
    runs 1 "$shim" SHIM_CL_FAULT=no-listing CUDA_VISIBLE_DEVICES= run launch/latency
    holds 'no_records("result")'
}

test_every_back_end_of_the_cpu_does_the_same_work() {
    with_modules cuda opencl openmp
    export FAKE_CUDA_DEVICES=1
    runs 0 OMP_NUM_THREADS=1 run -b all flops/fp32 --iterations 1 launch/latency -n 1
    holds 'results | map(select(.case == "fp32" and .status == "passed") | .work) |
        length == 2 and .[0] == .[1]'
    says out 'benchmark size unit openmp opencl flops/fp32' 'Each model' '100%'
}

run_cases "$@"
