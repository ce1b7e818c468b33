#!/bin/sh
# atomic, memory/l2-read and launch/graph count their work, and notice any of it that is lost.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
set -- run -s 1 -n 2

test_atomics_and_the_l2_pass_in_both_shapes() {
    only_pocl
    for gpu in 0 1; do
        runs 0 SHIM_CL_GPU=$gpu "$@" -b opencl atomic memory/l2-read --length 50002
        statuses passed passed passed
    done
    holds 'results | map(.work)[:2] == [50002 * 21, 50001 * 21] and
        map(.unit) == ["GOP/s", "GOP/s", "GB/s"] and (.[2] | .work == .check.checked * 3 * 16384)'
}

test_one_lost_update_or_pass_is_wrong() {
    only_pocl
    runs 1 SHIM_CL_GPU=1 \
        SHIM_CL_OLD="$(printf '%s\n' 'atomic_add(words' 'atomic_add(word,')" \
        SHIM_CL_NEW="$(printf '%s\n' 'if (round || at != 77) atomic_add(words' 'if (round || item != 77) atomic_add(word,')" \
        "$@" -b opencl atomic --length 50002
    statuses wrong wrong
    wrong_values 1 50002 77
    runs 1 SHIM_CL_GPU=1 'SHIM_CL_OLD=uint pass = 0' 'SHIM_CL_NEW=uint pass = GROUP_ID == 5' \
        "$@" -b opencl memory/l2-read
    holds 'results[0] | .status == "wrong" and .check.wrong == 1 and .check.first_wrong == 5'
}

test_a_graph_is_launched_whole() {
    with_fake_cuda
    runs 0 FAKE_CUDA_TRACE="$work/trace" "$@" launch/graph --launches 70
    holds 'results[0] | .status == "passed" and .work == 70 and .unit == "klaunch/s"'
    graphs=$(grep -c '^graph 0 70$' trace0)
    holds "results[0].check | .executions == $graphs and (has(\"partial\") | not) and
        70 * $graphs == $(grep -c '^launch_count' trace0)"
    runs 1 FAKE_CUDA_FAULT=skip FAKE_CUDA_EVERY=7 "$@" launch/graph --launches 70
    statuses wrong
}

run_cases "$@"
