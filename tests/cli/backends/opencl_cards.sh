#!/bin/sh
# AMD's and Intel's cards are told apart, and described rightly, from what their drivers report.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_pocl
with_modules opencl

# lists [VARIABLE=VALUE...]: leaves the device records in ./results.
lists() {
    exits 0 "$@" devices --format jsonl
    jq -c 'select(.record == "device")' out >results
}

# ids ID...: those of the devices, in order.
ids() {
    holds "map(.device | sub(\".*/opencl:\"; \"\")) | join(\" \") == \"$*\""
}

test_eight_amd_cards_are_eight_devices() {
    addresses=$(for bus in 05 26 46 65 85 a6 c6 e5; do printf '0000:%s:00.0 ' $bus; done)
    # shellcheck disable=SC2046,SC2086 # these are lists
    with_cards $(printf 'mi300x@%s ' $addresses)
    lists
    ids "${addresses% }"
    holds 'all([.name, .architecture, .pci_device_id, .units, .partition] ==
        ["AMD Instinct MI300X", "gfx942", "0x74a1", 304, null] and .cache_bytes != 32768)'
    runs 0 run launch/latency -n 1 --expect-devices 8
    holds 'results | map(select(.status == "passed").device) | unique | length == 8'
}

test_cards_that_run_at_once_share_a_reference_that_was_made_ahead() {
    with_cards mi300x@0000:05:00.0 mi300x@0000:26:00.0
    runs 0 run vecadd bfs/tree --length 1 --vertices 1000 -n 1
    statuses passed passed passed passed
    holds 'results[2:] | map(.answer) | unique == [{reached: 1000, depth: 9}]'
    # It is made two cases ahead, since launch needs a quiet host.
    runs 0 run vecadd launch/latency bfs/tree --length 1 --vertices 1000 -n 1
    statuses passed passed passed passed passed passed
    holds 'results[4:] | map(.answer) | unique == [{reached: 1000, depth: 9}]'
}

test_amd_cards_that_differ_only_in_their_domain() {
    with_cards mi300x@0002:00:00.0 mi300x@0003:00:00.0 mi300x@0004:00:00.0 mi300x@0005:0c:00.0
    lists
    ids 0002:00:00.0 0003:00:00.0 0004:00:00.0 0005:0c:00.0
    lists ROCR_VISIBLE_DEVICES=3,2,0
    ids 0005:0c:00.0 0004:00:00.0 0002:00:00.0
}

test_partitions_share_their_cards_address() {
    with_cards mi300x@0000:85:00.0/4 mi300x@0000:a6:00.0
    lists
    ids 0000:85:00.0-p0 0000:85:00.0-p1 0000:85:00.0-p2 0000:85:00.0-p3 0000:a6:00.0
    holds '.[:4] | all(.pci == "0000:85:00.0" and .units == 76) and map(.partition) == [0, 1, 2, 3]'
    lists ROCR_VISIBLE_DEVICES=2
    ids 0000:85:00.0-p2
    runs 0 run launch/latency -n 1 -d 0000:85:00.0
    holds 'results | map(select(.status == "passed").device[-2:]) | sort == ["p0", "p1", "p2", "p3"]'
}

test_rdna_has_two_units_in_a_work_group_processor() {
    with_cards rx7900xtx@0000:03:00.0 mi210@0000:04:00.0 nameless@0000:05:00.0
    lists
    holds 'map([.name, .architecture, .units]) == [["Radeon RX 7900 XTX", "gfx1100", 96],
        ["AMD Instinct MI210", "gfx90a", 104], ["gfx942", "gfx942", 304]]'
}

test_intels_tiles_and_cores() {
    with_cards max1550@0000:18:00.0/2 max1100@0000:42:00.0 a750@0000:03:00.0 b580@0000:04:00.0
    lists
    holds 'map([.pci[5:7], .partition, .architecture, .pci_device_id, .units]) == [
        ["18", 0, "Xe-HPC", "0x0bd5", 64], ["18", 1, "Xe-HPC", "0x0bd5", 64],
        ["42", null, "Xe-HPC", "0x0bda", 56], ["03", null, "Xe-HPG", "0x56a1", 28],
        ["04", null, "Xe2", "0xe20b", 20]]'
    holds '.[1].uuid == "GPU-8680d50b-2f00-0000-1800-000000000002" and
        (map(.device) | unique | length) == 5'
    runs 0 run launch/latency -n 1 -d 0000:18:00.0 --expect-devices 2
}

run_cases "$@"
