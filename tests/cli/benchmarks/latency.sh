#!/bin/sh
# latency: its chains on every back end, the host's NUMA nodes, and how its figures are judged.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
set -- run -n 2 --length 100003 --hops 1001

test_every_chase_ends_where_it_should_in_both_shapes() {
    only_pocl
    for gpu in 0 1; do
        runs 0 SHIM_CL_GPU=$gpu "$@" -b opencl latency
        statuses passed passed passed passed
    done
    holds 'results | all(.unit == "ns" and .better == "lower" and .work == 1001 and
        .check.executions > 2 and (has("median_with_transfers") | not) and
        (.median * 1001e-9 / (.seconds | add / 2) - 1 | fabs) < 1e-5)'
    holds 'results | map(.cache) == [null, null, null, "flushed"]'
    fits_schema results
}

test_a_wrong_or_missing_load_is_wrong() {
    only_pocl
    runs 1 SHIM_CL_FAULT=flip-lowest SHIM_CL_KERNEL=latency_chase SHIM_CL_ONLY=2 "$@" -b opencl latency/memory
    reason 'in execution 2'
    runs 1 SHIM_CL_FAULT=skip-kernel SHIM_CL_KERNEL=latency_link "$@" -b opencl latency
    statuses passed wrong wrong wrong
    runs 1 'SHIM_CL_OLD=, hops));' 'SHIM_CL_NEW=, hops - 1));' "$@" -b opencl latency/l1
    statuses wrong
    runs 1 SHIM_CL_FAULT=skip-kernel SHIM_CL_KERNEL=latency_shared "$@" -b opencl latency/shared
    statuses wrong
    exits 2 "$@" -b opencl latency/l1 --hops 1Ki
    says err 'whole laps'
}

test_each_numa_node_has_its_results() {
    with_modules openmp
    with_small_cache
    # Both have every core, and neither any memory.
    for node in 41 63; do
        mkdir -p sys/devices/system/node/node$node
        echo 0-1023 >sys/devices/system/node/node$node/cpulist
    done
    echo 41,63 >sys/devices/system/node/online
    preload="$preload:$top_builddir/tests/fake/sysfs_shim.so"
    runs 0 FAKE_SYSFS="$work/sys" "$@" latency vecadd --length 4Mi
    holds 'results | all(.status == "passed") and
        map(.params.numa_node) == [41, 63, 41, 63, 41, 63, 41, 63, null]'
    [ ! -r /proc/self/numa_maps ] || holds 'results[6:8] | all(.params.placement == "remote")'
    says out '4Mi node 63' 'the TLB misses of pages of'
}

test_a_sweep_is_drawn() {
    with_modules openmp
    with_small_cache
    runs 0 "$@" latency/memory --sweep --length 32Ki
    holds "results | (map(.params.length) | unique) == [4096, 8192, 16384, 32768] and
        all(.cache == \"fits\" and .params.page_bytes == $(getconf PAGESIZE))"
    exits 0 show results --format html
    says out Sweeps 'latency: ' '<svg'
}

# hosts FILTER: prints a run for each of six hosts, with two NUMA nodes at about 100 ns.
hosts() {
    jq -n -c -L "$lib" 'include "made_up"; range(1; 7) as $h |
        run("r\($h)"; "2026-01-02T09:00:00Z"; "node\($h)"; "") |
        if .device then .device = "node\($h)/openmp:cpu" else . end |
        device(. + {backend: "openmp", kind: "cpu"} | del(.uuid, .link)) |
        select(.case | IN(null, "latency")) |
        case("latency"; . + {benchmark: "latency", case: "memory", unit: "ns"} | times(10 + $h / 50) |
            .params += {numa_node: (0, 1), page_bytes: 2097152}) |
        def host1: select($h == 1);
        def at($host; $node; change):
            if $h == $host and .params.numa_node == $node then change else . end; '"$1"
}

test_screen_names_the_node_whose_memory_is_slow() {
    hosts 'at(2; 0; times(0.7)) | at(5; 1; times(1.3))' >fleet
    runs 1 screen fleet
    holds 'records("alert") | map([.code, .severity, .host]) == [["outlier", "fail", "node5"]]'
    says results 'latency/memory on NUMA node 1 is'
    echo 'latency/memory <= 120 ns' >requirements
    runs 1 screen fleet --require requirements
    holds 'records("alert") | map(select(.code == "requirement-unmet").host) == ["node5"]'
    # Small pages are slower on a healthy host.
    hosts 'at(5; 1; times(1.3) | .params.page_bytes = 4096)' >fleet
    runs 3 screen fleet
    holds 'records("alert") | map([.code, .host]) == [["not-judged", "node5"]]'
}

test_compare_takes_a_lower_figure_as_better() {
    hosts 'host1' >before
    hosts 'host1 | .run = "s" | at(1; 0; times(0.5)) | at(1; 1; times(2))' >after
    runs 1 compare before after
    holds 'records("change") | map([.params.numa_node, .verdict]) | sort == [[0, "faster"], [1, "slower"]]'
    says out 'latency/memory on NUMA node 1 is 50.0% slower'
}

run_cases "$@"
