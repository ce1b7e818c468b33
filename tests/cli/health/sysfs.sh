#!/bin/sh
# Whole runs on made-up trees of sysfs: the PCIe paths of the cards, and the monitor of AMD's.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
export FAKE_SYSFS="$work/sys"
sysfs_shim=$top_builddir/tests/fake/sysfs_shim.so
preload=LD_PRELOAD=$sysfs_shim
devices=sys/bus/pci/devices
mkdir -p $devices

# plug PARENT ADDRESS VENDOR MAX_WIDTH WIDTH: a function of PCIe 1.0, which the fake cards can fill.
# Both addresses lack their domain, and PARENT is - for the root bus.
plug() {
    above=../../../devices/pci0000:00
    [ "$1" = - ] || above=$(readlink "$devices/0000:$1")
    put "sys/${above#../../../}/0000:$2" vendor="$3" max_link_width="$4" current_link_width="$5" \
        max_link_speed='2.5 GT/s PCIe' current_link_speed='2.5 GT/s PCIe'
    ln -s "$above/0000:$2" "$devices/0000:$2"
}

# Cards 0 and 1 are behind one switch, and card 2 has a root port to itself.
three_cards() {
    with_fake_cuda
    plug - 00:01.0 0x8086 1 1
    plug 00:01.0 01:00.0 0x1000 2 1
    plug 01:00.0 02:00.0 0x1000 2 2
    plug 01:00.0 02:01.0 0x1000 2 2
    plug 02:00.0 3b:00.0 0x10de 2 2
    plug 02:01.0 3c:00.0 0x10de 2 2
    plug - 00:02.0 0x8086 2 2
    plug 00:02.0 3d:00.0 0x10de 2 1
    # Each copy takes 0.1 s, which for 16 MiB is two thirds of what one lane carries.
    export FAKE_CUDA_DEVICES=3 FAKE_CUDA_FAULT=slow-timer
}

# Whatever they timed as they prepared, card 0 had ended its copies before card 1 began its own.
took_turns() {
    sed -n 's/^timed card=\([01]\) .*/\1/p' driver.log | tr -d '\n' | tee order | grep -q '0001111*$' ||
        fail "the cards behind one uplink copied at once: $(cat order)"
    holds 'results | sort_by(.device) | map(.note // "" | test("took turns")) == [true, true, false]'
}

test_each_card_is_judged_by_its_own_path_live_and_from_a_file() {
    three_cards
    runs 1 run bus/h2d --length 16Mi -n 1
    took_turns
    holds 'results | sort_by(.device) | map([.limit, .verdict]) == [[0.25, "ok"], [0.25, "ok"], [0.5, "slow"]]'
    holds 'records("device")[1] | .link == "PCIe 1.0 x2" and (.pcie_path | map([.device, .port])) ==
        [["0000:3c:00.0", "0000:02:01.0"], ["0000:01:00.0", "0000:00:01.0"]]'
    alerts='00:pcie-limited:warn 01:pcie-limited:warn 02:pcie-degraded:fail 02:slow-unconfirmed:warn'
    raises "$alerts"
    says out 'port 0000:00:02.0 is PCIe 1.0 x1 under load' 'the uplink of its switch'
    fits_schema results
    grep -v '"record":"alert"' results >bare.jsonl
    preload=
    exits 1 show bare.jsonl --format jsonl
    mv out results
    raises "$alerts"
}

test_cards_of_one_numa_node_take_turns_unless_they_are_to_share() {
    three_cards
    put $devices/0000:3d:00.0 current_link_width=2
    for bus in 3b 3c 3d; do put $devices/0000:$bus:00.0 numa_node=0; done
    runs 0 run bus/h2d --length 16Mi -n 1
    holds 'results | map(.note | startswith("3 devices")) == [true, true, true]'
    runs 0 run bus/h2d --length 16Mi -n 1 --parallel
    holds 'results | map([.note, .parallel]) | unique == [[null, true]]'
}

test_the_ranks_of_a_host_take_turns() {
    with_mpi
    three_cards
    put $devices/0000:3d:00.0 current_link_width=2
    ranks=3
    runs 0 run bus/h2d --length 16Mi -n 1
    took_turns
}

# instinct BUS: a healthy MI300X.
instinct() {
    put "$devices/0000:$1:00.0" vendor=0x1002 unique_id="5f1c0000000000$1" pcie_replay_count=0 \
        vbios_version=113-M3000100-102
    put "$devices/0000:$1:00.0/hwmon/hwmon3" freq1_input=2100000000 power1_input=400000000 \
        power1_cap=750000000 power1_cap_default=750000000 temp2_input=60000 temp2_crit=100000
    put "$devices/0000:$1:00.0/ras" umc_err_count='ue: 0\nce: 2\nde: 0'
}

with_instincts() {
    needs_module amdgpu
    with_pocl
    cards=
    for bus; do
        instinct "$bus"
        cards="$cards mi300x@0000:$bus:00.0"
    done
    with_cards "$cards"
    preload=$preload:$sysfs_shim
}

test_cards_of_both_vendors_meet_the_same_rules() {
    with_fake_cuda
    with_fake_nvml
    with_instincts 05 15 25
    put $devices/0000:15:00.0/hwmon/hwmon3 temp2_input=101000
    put $devices/0000:25:00.0/ras umc_err_count='ue: 1\nce: 0\nde: 0' \
        gpu_vram_bad_pages='0x00000001 : 0x00001000 : P'
    runs 1 FAKE_NVML=xid=79 run vecadd --length 1 -n 1 --parallel
    holds 'results | length == 4 and all(.status == "passed")'
    # shellcheck disable=SC2016
    holds 'map(select(.device // "" | endswith("05:00.0"))) as $own |
        ($own[0] | .serial == "5f1c000000000005" and .firmware == "113-M3000100-102" and
            .power_limit_w == 750) and
        ($own | results[0].sensors.temperature_c == 60 and records("health")[0].counts ==
            {corrected_ecc: 2, uncorrected_ecc: 0, pcie_replays: 0})'
    holds 'records("alert") | map(.device[-7:] + " " + .code) | sort == ["15:00.0 thermal-throttle",
        "25:00.0 needs-reset", "25:00.0 uncorrected-ecc", "9aabb00 xid-fatal"]'
    says out 'page of its memory waits to be retired'
    fits_schema results
}

test_nvidias_threshold_for_replays_fails_no_amd_card() {
    with_instincts 05
    runs 0 run vecadd --length 1 -n 1
    jq -c 'if .record == "health" then .growth.pcie_replays = 900 else . end' results >grown
    runs 0 show grown
    raises pcie-replays:warn
}

test_an_amd_card_is_the_same_one_without_the_monitor() {
    with_instincts 05
    runs 0 run vecadd --length 1 -n 1 --no-monitor
    holds 'records("device")[0].serial == "5f1c000000000005" and no_records("health")'
}

test_the_doctor_keeps_the_monitors_apart() {
    with_fake_cuda
    with_fake_nvml
    with_instincts 05
    with_modules cuda opencl nvml amdgpu
    examines 3 FAKE_NVML=start=9 doctor
    step broken 'nvml monitor' 'NVML cannot start'
    step fine 'amdgpu monitor' 'finds 1 card'
}

run_cases "$@"
