#!/bin/sh
# What a reading of the node finds in made-up trees of /sys, /proc and /dev, and what is made of it.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml
with_modules cuda nvml amdgpu
export FAKE_CUDA_DEVICES=4
devices=host/sys/bus/pci/devices
uuid3=GPU-fa4e0003-1122-3344-5566-778899aabb03

# function_at PATH NAME=TEXT...: a PCI function with a whole link, below the root bus.
function_at() {
    below=devices/pci0000:00/$1
    shift
    put "host/sys/$below" max_link_width=16 current_link_width=16 max_link_speed='32.0 GT/s PCIe' \
        current_link_speed='32.0 GT/s PCIe' aer_dev_correctable='RxErr 0\nTOTAL_ERR_COR 0' \
        aer_dev_nonfatal='TOTAL_ERR_NONFATAL 0' aer_dev_fatal='TOTAL_ERR_FATAL 0' "$@"
    ln -s "../../../$below" $devices
}

# card NUMBER [NAME=TEXT...]: plugs a card into that port of the switch, as the fake NVML places it.
card() {
    slot=$1 card=0000:$(printf %x $((0x3b + $1))):00.0
    shift
    function_at "$switch/0000:02:0$slot.0" class=0x060400 vendor=0x1000
    function_at "$switch/0000:02:0$slot.0/$card" class=0x030200 vendor=0x10de device=0x2330 "$@"
    ln -s ../drivers/nvidia "$devices/$card/driver"
}

# port NUMBER NAME=TEXT...: sets the files of that adapter's port.
port() {
    adapter=host/sys/class/infiniband/mlx5_$1
    shift
    put "$adapter/ports/1" "$@"
}

switch=0000:00:01.0/0000:01:00.0
mkdir -p $devices host/sys/module/nvidia host/sys/module/nvidia_peermem
function_at 0000:00:01.0 class=0x060400 vendor=0x8086
function_at $switch class=0x060400 vendor=0x1000
for n in 0 1 2 3; do
    card $n
    put host/dev nvidia$n=
    function_at 0000:00:1$n.0 class=0x060400 vendor=0x8086
    function_at 0000:00:1$n.0/0000:a$n:00.0 class=0x020700 vendor=0x15b3
    ln -s ../drivers/mlx5_core $devices/0000:a$n:00.0/driver
    put host/sys/class/infiniband/mlx5_$n/ports/1/counters symbol_error=0 link_downed=0
    port $n state='4: ACTIVE' phys_state='5: LinkUp' rate='400 Gb/sec (4X NDR)' link_layer=InfiniBand
    put "$adapter" board_id=MT_0000000838
    ln -s ../../../bus/pci/devices/0000:a$n:00.0 "$adapter/device"
done
put host/sys/devices/system/edac/mc/mc0 ce_count=0 ue_count=0
put host/proc uptime='900000.00 1.00'
put host/proc/sys/kernel osrelease=6.8.0-45-generic
put host/proc/sys/kernel/random boot_id=first
put host/proc/driver/nvidia version='NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.127.05'

# logs SECONDS MESSAGE...: the kernel logs each message, so long after the host's start.
sequence=0
logs() {
    at=$1
    shift
    for message; do
        printf '4,%d,%d000000,-;%s\n' "$sequence" "$at" "$message" >>host/dev/kmsg
        sequence=$((sequence + 1))
    done
}
loading='NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.127.05  Tue Oct  8 03:22:07 UTC 2024'
named="NVRM: GPU at PCI:0000:3e:00: $uuid3"
xid='NVRM: Xid (PCI:0000:3e:00):'
logs 0 'Linux version 6.8.0-45-generic' "$loading"

# checks STATUS ALERTS [VARIABLE=VALUE...] [OPTION...]: a check of a node that has had none before.
checks() {
    rm -rf state
    rechecks "$@"
}

# rechecks: the same, of a node that remembers.
rechecks() {
    status=$1 alerts=$2 placed=''
    shift 2
    for word in "$@" ''; do
        case $placed$word in [A-Z]*=*) ;; yes*) ;; *) set -- "$@" check && placed=yes ;; esac
        [ -z "$word" ] || { shift && set -- "$@" "$word"; }
    done
    exits "$status" "$@" --format jsonl
    mv out results
    raises "$alerts"
}

# drains REASON: the records of the last check give this reason.
drains() {
    exits 1 show results --format drain
    [ "$(cut -f 2 out)" = "assay: $1" ] || fail "the reason is not: $1"
}

# loads: appends to the file all a run that, by its records, kept each card busy for seconds.
loads() {
    "$assay" run vecadd -s 1 -n 1 --warm-up 1us --no-save --format jsonl 2>err |
        jq -c 'select(.record != "alert") | if .record == "result" then
            .repeats = (5 / .seconds[0] | ceil) elif .record == "end" then .exit = 0 else . end' >>all
}

# judges STATUS ALERTS: the file all gives those.
judges() {
    exits "$1" history all --format jsonl
    holds '[.[] | select(.record == "alert") | .code + ":" + .severity] | unique | join(" ") == '"\"$2\"" out
}

test_a_healthy_node_passes_and_its_state_is_on_record() {
    checks 0 '' FAKE_NVML=together=4
    holds 'records("node") | length == 1 and (.[0] | .check and .all_gpus and .boot == "first" and
        .memory_uncorrected == 0 and .gpudirect == {peermem: true} and [.unread[].source] == ["acs"] and
        (.gpus | length == 4 and all(.presence == "present" and .fabric == "completed" and
            (.nvlinks | .gb_per_s += 0) == {count: 18, up: 18, to_switch: 18, gb_per_s: 26.562} and .recovery == "none" and
            .sensors.temperature_c == 55 and (.pcie_speeds | length) == 2)) and
        (.ports | length == 4 and all(.state == "active" and .gbit_per_s == 400 and .errors == 0)))'
    holds 'records("device") | map(.module_id) == [1, 2, 3, 4] and
        all(.part_number == "692-2G520-0200-000" and .nvlinks == 18 and .ecc == "on")'
    [ ! -e driver.log ] || fail 'the CUDA driver was used'
    fits_schema results
    checks 0 '' FAKE_NVML=old=1
    holds 'records("node")[0].gpus | all(.nvlinks.up == 18 and .nvlinks.gb_per_s + 0 == 26.562 and
        .fabric == "completed" and (has("recovery") | not))'
}

test_a_run_records_the_state_twice_and_judges_only_its_own_cards() {
    runs 0 FAKE_NVML3=down=1 run vecadd -d 0 -s 1 -n 1
    holds 'records("node") | length == 2 and all(.gpus[3].nvlinks.up == 17 and (.ports | length) == 4)'
    runs 1 'FAKE_NVML3=down=1 inforom=1' run vecadd -d 3 -s 1 -n 1
    holds 'records("alert") | map(select(.severity == "fail").code) == ["nvlink-down", "inforom-corrupt"]'
}

test_a_run_without_nvml_shows_nothing_of_the_links() {
    with_modules cuda
    runs 0 run vecadd -d 0 -s 1 -n 1
    mv results fleet
    echo 'no nvlink-down' >contract
    runs 3 screen fleet --require contract
    holds 'records("alert") | any(.code == "not-judged" and (.text | contains("no nvlink-down")))'
}

test_each_fault_that_the_driver_reports_fails_its_card() {
    checks 1 '00:needs-reset:fail 01:needs-reset:fail 02:sram-threshold:fail 03:inforom-corrupt:fail' \
        FAKE_NVML0=recovery=2 FAKE_NVML1=repair=1 FAKE_NVML2=sram=1 FAKE_NVML3=inforom=1
    holds 'records("alert")[0].action == "reboot"'
    checks 1 '00:fabric-fault:fail 01:fabric-fault:fail 02:fabric-fault:fail 03:fabric-fault:warn' \
        FAKE_NVML0=fabric=2 FAKE_NVML1=fabric_status=999 FAKE_NVML2=fabric_health=0x1a9 \
        FAKE_NVML3=fabric_health=0x1a6
    checks 1 '00:uncorrected-ecc:fail 01:remap-failed:fail 02:power-brake:fail 03:thermal-throttle:fail' \
        FAKE_NVML0=uncorrected=1 FAKE_NVML1=remap_failed=1 FAKE_NVML2=reasons=0x88 FAKE_NVML3=reasons=0x20
    checks 0 '' FAKE_NVML0=fabric_health=0x1aa FAKE_NVML1=reasons=0x4 'FAKE_NVML2=reasons=8 every=2'
}

test_heat_under_a_job_outlasts_the_job() {
    checks 1 '01:thermal-throttle:fail 02:thermal-throttle:fail' FAKE_NVML1=reasons=0x20 \
        'FAKE_NVML2=reasons=0x20 busy=100'
    rechecks 1 02:thermal-throttle:fail
}

test_links_that_are_down_fail_only_against_something() {
    checks 0 '' FAKE_NVML=down=18
    checks 0 '' FAKE_NVML=bridged=1 FAKE_NVML2=down=18 FAKE_NVML3=links=0
    checks 0 '' 'FAKE_NVML3=mig=1 down=18'
    checks 1 '01:nvlink-down:fail 02:nvlink-down:fail 03:nvlink-down:fail' FAKE_NVML1=links=0 \
        FAKE_NVML2=link_mbps=13281 FAKE_NVML3=down=1
    checks 1 03:nvlink-down:fail FAKE_NVML=c2c=10 FAKE_NVML3=c2c_down=1
    drains 'GPU3 9 of 10 C2C links up'
    checks 0 '' FAKE_NVML=bridged=1
    rechecks 1 '02:nvlink-down:fail 03:nvlink-down:fail' FAKE_NVML=bridged=1 FAKE_NVML2=down=18 \
        FAKE_NVML3=down=18
    rechecks 0 '' FAKE_NVML=bridged=1
}

test_counters_are_held_against_the_check_before() {
    checks 0 '' FAKE_NVML=replays=5000
    rechecks 0 01:pcie-replays:warn FAKE_NVML=replays=5000 FAKE_NVML1=replays=5002
    rechecks 1 02:nvlink-errors:fail FAKE_NVML=replays=5000 FAKE_NVML2=nvlink=9000000
    checks 0 00:pcie-replays:warn FAKE_NVML0=replays=200000
}

test_a_card_that_has_fallen_off_the_bus_is_named() {
    printf '\377\377\377\377\377\377\377\377' >$devices/0000:3e:00.0/config
    checks 1 device-missing:fail FAKE_NVML3=handle=999
    drains 'GPU3 off the bus'
    logs 5000 "$named" "$xid 79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus."
    checks 1 '03:needs-reset:fail 03:xid-fatal:fail' FAKE_NVML3=handle=15
    exits 1 show results --format drain
    says out 'assay: GPU3 Xid 79'
    rm $devices/0000:3e:00.0
    checks 1 '03:needs-reset:fail 03:xid-fatal:fail' FAKE_NVML=cards=3
}

test_a_card_that_the_driver_lacks_fails_unless_it_is_kept_from_us() {
    checks 1 device-missing:fail FAKE_NVML=cards=3
    checks 0 '' FAKE_NVML3=handle=4
    rm host/dev/nvidia3
    checks 0 '' FAKE_NVML=cards=3
    holds 'records("node")[0] | .gpus[3].presence == "hidden" and (has("all_gpus") | not)'
    logs 9 'NVRM: GPU 0000:3e:00.0: RmInitAdapter failed! (0x62:0x55:1860)'
    checks 1 device-missing:fail FAKE_NVML=cards=3
    ln -sfn ../drivers/vfio-pci $devices/0000:3e:00.0/driver
    checks 0 '' FAKE_NVML=cards=3
}

test_a_driver_that_is_stuck_or_missing_is_no_pass() {
    logs 5000 "$xid 119, pid=77, name=python, Timeout after 6s of waiting for RPC response from GPU3 GSP!"
    checks 1 'unmonitored:incomplete xid-fatal:fail' FAKE_NVML3=stuck=1 --timeout 2s
    holds 'records("node")[0].gpus | map(.presence) == ["present", "present", "present", "unread"]'
    drains 'GPU3 Xid 119'
    logs 6000 "$loading"
    checks 1 driver-error:fail FAKE_NVML=start=18
    checks 3 unmonitored:incomplete FAKE_NVML=sensors=999
    without_library libcuda
    : >broken/libnvidia-ml.so.1
    checks 3 unmonitored:incomplete
}

test_an_xid_counts_until_the_log_or_the_driver_shows_a_reset() {
    logs 1000 "$named" "$xid 74, pid=1, name=a, NVLink: fatal error detected on link 6"
    checks 1 03:xid-fatal:fail
    drains 'GPU3 Xid 74'
    logs 2000 "$named" 'NVRM: Xid (PCI:0000:3e:00 GPU-I:05): 13, pid=2, name=b, Graphics Exception' \
        "$xid 145, RLW_SRC_TRACK Nonfatal XC0 i0 Link 02 (0x00000000)"
    checks 0 03:xid-benign:warn
    logs 3000 "$xid 119, Timeout" "$xid 154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)"
    checks 1 '03:needs-reset:fail 03:xid-benign:warn 03:xid-fatal:fail' FAKE_NVML3=recovery=1
    checks 1 '03:xid-benign:warn 03:xid-fatal:fail' FAKE_NVML=old=1
    drains 'GPU3 Xid 119'
    checks 0 ''
    logs 4000 "$loading" "$xid 48, An uncorrectable double bit error (DBE) has been detected on GPU"
    checks 1 03:uncorrected-ecc:fail FAKE_NVML3=uncorrected=1
    drains 'GPU3 Xid 48'
    checks 0 ''
}

test_a_logged_event_is_one_occasion_and_only_a_load_clears_it() {
    logs 1000 "$named" "$xid 94, pid=1, name=a, Contained: SM (0x1). RST: No, D-RST: No" "$xid 74, NVLink" \
        'nvidia-nvswitch0: SXid (PCI:0000:c3:00.0): 24007, Fatal, Link 30 sourcetrack timeout error' \
        'nvidia-nvswitch0: SXid (PCI:0000:c3:00.0): 24007, Severity 1 Engine instance 12'
    standing='03:uncorrected-ecc:fail 03:xid-fatal:fail sxid:fail'
    checks 1 "$standing"
    cp results all
    rechecks 1 "$standing"
    holds 'records("alert") | all(.action == "reset" and .count == 1)'
    loads
    judges 0 'sxid:warn uncorrected-ecc:warn xid-fatal:warn'
    put host/proc uptime='800000.00 1.00'
    logs 800500 "$xid 94, pid=1, name=a, Contained: SM (0x1). RST: No, D-RST: No"
    jq -c '(.started, .time, .ended | strings) |= "2020-01-01T00:00:00Z"' all >old
    mv old all
    checks 1 "$standing"
    cat results >>all
    judges 1 'sxid:warn uncorrected-ecc:fail xid-fatal:warn'
    holds 'records("alert")[0].action == "replace"' out
}

test_a_log_that_is_closed_or_has_wrapped_is_a_note() {
    printf '6,9001,5000000,-;wrapped\n SUBSYSTEM=pci\nnonsense\n4,9002,6000000,c,caller=T1;%s\r\n' \
        "$xid 79, GPU has fallen off the bus." >host/dev/kmsg
    checks 1 03:xid-fatal:fail
    holds 'records("node")[0].unread | any(.source == "earlier-log")'
    rm -r host/dev/kmsg host/sys/devices/system/edac
    checks 0 '' FAKE_NVML=user=1
    holds '[records("node")[0].unread[].source] | sort == ["acs", "edac", "kernel-log", "sram"]'
    for code in xid-fatal host-memory sram-threshold; do
        echo "no $code" >contract
        checks 3 not-judged:incomplete FAKE_NVML=user=1 --require contract
    done
}

test_pcie_lanes_count_when_idle_and_speed_does_not() {
    put $devices/0000:3b:00.0 current_link_speed='2.5 GT/s PCIe'
    checks 0 ''
    put $devices/0000:3c:00.0 current_link_width=8
    put $devices/0000:a1:00.0 current_link_width=8
    checks 1 '01:pcie-degraded:fail pcie-degraded:fail'
}

test_pcie_errors_come_from_the_counters_or_else_the_log() {
    put $devices/0000:02:01.0 aer_dev_correctable='TOTAL_ERR_COR 12'
    logs 50 'pcieport 0000:00:1c.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer'
    checks 0 ''
    put $devices/0000:02:01.0 aer_dev_correctable='TOTAL_ERR_COR 13'
    rechecks 0 pcie-errors:warn
    rechecks 0 ''
    rm $devices/0000:01:00.0/aer_dev_*
    logs 60 'pcieport 0000:01:00.0: AER: PCIe Bus Error: severity=Uncorrectable (Fatal), type=Data Link Layer'
    rechecks 1 pcie-errors:fail
    rechecks 1 pcie-errors:fail
}

test_ports_that_are_down_fail_only_against_something() {
    port 3 state='1: DOWN' phys_state='2: Polling' rate='10 Gb/sec (4X SDR)'
    checks 1 ib-port-down:fail
    drains 'mlx5_3 down'
    port 3 link_layer=Ethernet
    checks 0 ''
    port 3 link_layer=InfiniBand
    port 2 state='1: DOWN' phys_state='2: Polling'
    checks 0 ''
    port 1 state='2: INIT'
    rechecks 1 ib-port-down:fail
    checks 0 ib-port-down:warn
    port 2 counters/link_downed=1
    checks 1 'ib-port-down:fail ib-port-down:warn'
}

test_an_adapter_that_has_gone_is_missed_and_one_that_is_hidden_is_not() {
    checks 0 ''
    rm -r host/sys/class/infiniband/mlx5_3
    rechecks 0 ''
    holds 'records("node")[0].unread | any(.source == "infiniband")'
    rm $devices/0000:a3:00.0
    rechecks 1 ib-port-down:fail
}

test_rates_errors_and_flaps_of_ports() {
    port 0 counters/symbol_error=70 counters/link_downed=1
    checks 0 ''
    port 0 counters/symbol_error=71 counters/link_downed=2
    rechecks 0 'ib-errors:warn ib-flaps:warn'
    port 0 counters/symbol_error=900000 counters/link_downed=4
    rechecks 1 'ib-errors:fail ib-flaps:fail'
    port 0 counters/symbol_error=0 counters/link_downed=0 rate='200 Gb/sec (2X NDR)'
    checks 1 ib-port-slow:fail
}

test_an_adapter_that_hangs_costs_only_its_own_ports() {
    rm host/sys/class/infiniband/mlx5_2/ports/1/state
    mkfifo host/sys/class/infiniband/mlx5_2/ports/1/state
    checks 0 '' --timeout 2s
    holds 'records("node")[0] | (.ports | length) == 2 and (.unread | any(.source == "infiniband"))'
}

test_gpudirect_only_warns_and_takes_either_module() {
    rmdir host/sys/module/nvidia_peermem
    checks 0 gpudirect:warn
    put host/proc/driver/nvidia version='NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.1'
    put $devices/0000:3b:00.0/iommu_group type=identity
    # An AER capability leads to that of ACS, whose control only validates sources.
    for n in 0 1 2 3; do
        { head -c 256 /dev/zero && printf '\1\0\201\20\0\0\0\0\15\0\1\0\137\0\1\0\0\0'; } \
            >$devices/0000:02:0$n.0/config
    done
    checks 0 ''
    holds 'records("node")[0] | .gpudirect == {dma_buf: true} and (has("unread") | not)'
    put $devices/0000:3b:00.0/iommu_group type=DMA-FQ
    printf '\35' | dd of=$devices/0000:02:01.0/config bs=1 seek=270 conv=notrunc 2>err
    checks 0 gpudirect:warn
    holds '(records("alert") | length) == 2 and records("node")[0].gpudirect.acs_redirects == ["0000:02:01.0"]'
    checks 0 '' FAKE_NVML=c2c=10
}

test_errors_of_the_host() {
    put host/sys/devices/system/edac/mc/mc1 ce_count=3 ue_count=0
    logs 70 'mce: [Hardware Error]: Machine check events logged'
    checks 0 'host-memory:warn machine-check:warn'
    logs 80 'EDAC MC1: 1 UE memory read error on CPU_SrcID#0_MC#1_Chan#0_DIMM#0'
    put host/sys/devices/system/edac/mc/mc1 ue_count=1
    rechecks 1 'host-memory:fail machine-check:warn'
    rechecks 1 'host-memory:fail machine-check:warn'
    holds 'records("alert")[0].action == "reboot"'
    put host/proc/sys/kernel/random boot_id=second
    exits 1 check --format jsonl
    holds 'records("alert")[0].action == "replace"' out
}

test_requirements_on_links_and_ports() {
    printf 'nvlinks = 18\nib-ports >= 4\ndevices-per-host = 4\npcie >= 5.0 x16\nno sxid\n' >contract
    checks 0 '' --require contract
    cp results fleet
    exits 0 screen fleet --require contract
    checks 3 d3:not-judged:incomplete 'FAKE_NVML3=mig=1 down=18' --require contract
    port 3 link_layer=Ethernet
    checks 1 '00:requirement-unmet:fail requirement-unmet:fail' FAKE_NVML=bridged=1 FAKE_NVML0=links=0 \
        --require contract
    rm -r host/sys/class/infiniband
    checks 3 not-judged:incomplete --require contract
    echo 'nvlinks >= 17.5' >contract
    exits 2 check --require contract
    says err 'write it as nvlinks = 18'
}

test_a_card_of_amd_is_checked_through_its_monitor() {
    rm $devices/0000:3[bcde]:00.0
    card 4 vendor=0x1002 class=0x120000 product_name='AMD Instinct MI300X' unique_id=5f1c000000000005
    ln -sfn ../drivers/amdgpu "$devices/$card/driver"
    put "$devices/$card/ras" umc_err_count='ue: 0\nce: 3'
    put "$devices/$card/hwmon/hwmon2" temp2_input=44000
    export FAKE_SYSFS="$work/host/sys"
    preload=LD_PRELOAD=$top_builddir/tests/fake/sysfs_shim.so
    checks 0 '' FAKE_CUDA_DEVICES=0
    holds 'records("health")[0].counts.corrected_ecc == 3 and records("device")[0].serial == "5f1c000000000005"
        and (records("node")[0].gpus | length == 1 and .[0].sensors.temperature_c == 44)'
    put "$devices/$card/ras" umc_err_count='ue: 1\nce: 3'
    checks 1 uncorrected-ecc:fail FAKE_CUDA_DEVICES=0
}

test_a_port_that_flaps_between_frequent_checks_fails() {
    checks 0 ''
    port 0 counters/link_downed=1
    rechecks 0 ib-flaps:warn
    rechecks 0 ''
    rechecks 0 ''
    port 0 counters/link_downed=2
    cp -r state young
    rechecks 1 ib-flaps:fail
    rechecks 1 ib-flaps:fail
    drains 'mlx5_0 flaps'
    # The same two flaps are years apart.
    rm -r state && mv young state
    sed -i 's/"20[0-9][0-9]-\([0-9-]*T\)/"2020-\1/g' state/assay/checks/*.jsonl
    rechecks 0 ib-flaps:warn
}

test_errors_of_training_after_a_restart_do_not_fail() {
    checks 0 ''
    put host/proc/sys/kernel/random boot_id=second
    put host/proc uptime='100.00 1.00'
    rechecks 0 00:pcie-replays:warn FAKE_NVML0=replays=200
    put host/proc uptime='400.00 1.00'
    rechecks 0 00:pcie-replays:warn FAKE_NVML0=replays=500 FAKE_NVML1=nvlink=9000
    rechecks 1 00:pcie-replays:fail FAKE_NVML0=replays=1000 FAKE_NVML1=nvlink=9000
}

test_links_have_five_minutes_to_come_up_after_a_restart() {
    printf 'nvlinks = 18\nib-ports >= 4\n' >contract
    checks 0 ''
    put host/proc/sys/kernel/random boot_id=second
    put host/proc uptime='45.00 1.00'
    for n in 0 1 2 3; do port $n state='1: DOWN' phys_state='2: Polling'; done
    rechecks 3 '00:fabric-fault:incomplete ib-port-down:incomplete' FAKE_NVML0=fabric=2
    exits 3 FAKE_NVML=down=18 check --require contract
    exits 3 FAKE_NVML=down=18 check
    put host/proc uptime='400.00 1.00'
    rechecks 1 '00:nvlink-down:fail 01:nvlink-down:fail 02:nvlink-down:fail 03:nvlink-down:fail ib-port-down:fail' \
        FAKE_NVML=down=18
}

test_the_ports_that_manage_nvswitches_are_no_network() {
    for n in 0 1 2 3; do
        function_at 0000:00:10.0/0000:b0:00.$n class=0x020700 vendor=0x15b3 'vpd=\0202ConnectX-7\0000V1'
        port 1$n state='4: ACTIVE' rate='100 Gb/sec (2X HDR)' link_layer=InfiniBand
        ln -s ../../../bus/pci/devices/0000:b0:00.$n "$adapter/device"
    done
    echo 'ib-ports = 4' >contract
    checks 1 requirement-unmet:fail --require contract
    put $devices/0000:b0:00.2 'vpd=\0202ConnectX-7\0000VA:SMDL=SW_MNG'
    checks 0 '' --require contract
    holds 'records("node")[0].ports | map(select(.layer == "nvswitch")) | length == 4'
    fits_schema results
    rm $devices/0000:b0:00.?/vpd # as for a user who is not root
    checks 0 '' --require contract
}

test_an_unread_adapter_does_not_hide_the_others() {
    rm -r host/sys/class/infiniband/mlx5_3
    port 0 state='1: DOWN' phys_state='2: Polling' counters/link_downed=1
    checks 1 ib-port-down:fail
    port 0 state='4: ACTIVE'
    rechecks 0 ''
}

test_cards_that_a_check_cannot_see_are_not_missing() {
    echo 'devices-per-host = 4' >contract
    checks 0 ''
    rechecks 0 '' FAKE_NVML3=handle=4
    rechecks 3 unmonitored:incomplete FAKE_NVML=sensors=999
    rm host/dev/nvidia[23]
    rechecks 0 '' FAKE_NVML=cards=2
    exits 3 FAKE_NVML=cards=2 check --require contract
    without_library libcuda
    : >broken/libnvidia-ml.so.1
    rechecks 3 unmonitored:incomplete
}

run_cases "$@"
