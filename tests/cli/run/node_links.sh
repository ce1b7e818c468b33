#!/bin/sh
# The links within a node, without MPI: all are measured, and a fault is put on the right card.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
export FAKE_CUDA_DEVICES=3
small='--length 1001 -n 1'

# with_slow_nvlinks: they carry 9 MB/s, so that any host's memcpy beats them, and a pause does not.
with_slow_nvlinks() {
    with_fake_nvml
    warm_up=1us
    export FAKE_NVML="links=9 link_mbps=1 $*"
}

# shellcheck disable=SC2086
small_run() {
    runs "$@" $small
}

test_every_pair_of_cards_is_measured() {
    small_run 0 run peer -d 0,2
    holds 'results | map(.case[:1] + .device[-1:] + (.peer // "")[-1:]) | join(" ") ==
        "c01 c02 c20 c21 d01 d02 d20 d21 l01 l02 l20 l21 r02 r20 f0 f2 t0 t2"'
    holds 'results | all(.status == "passed" and (has("note") | not))'
    holds 'results | map([.case, .directions, .work, .params.cards]) | unique == [
        ["copy", 1, 1001, null], ["duplex", 2, 2002, null], ["from-host", 1, 1001, 2],
        ["latency", null, 4095, null], ["ring", 1, 1001, 2], ["to-host", 1, 1001, 2]]'
    fits_schema results
    says out 'peer/latency 4095, in us' 'cuda:0 cuda:2 fa4e0001 cuda:0 - '
    [ "$(grep -c 'peer/copy' out)" = 1 ] || fail 'the matrix does not replace the rows'
    [ "$(grep -c '^context' driver.log)" = 3 ] || fail 'a card was opened more than once'
}

test_exclusive_cards_are_opened_by_one_worker() {
    small_run 0 FAKE_CUDA_DEVICES=2 FAKE_CUDA_EXCLUSIVE="$work/card" run vecadd peer/copy peer/ring
    statuses passed passed passed passed passed passed
}

test_wrong_copies_fail_their_common_end() {
    small_run 1 FAKE_CUDA_FAULT=peer-short FAKE_CUDA_CARD=2 run peer/copy peer/ring
    statuses passed wrong wrong passed passed passed passed wrong passed
    raises 02:wrong-message:fail
    says out 'WRONG cuda:1'
    small_run 1 FAKE_CUDA_FAULT=peer-flip FAKE_CUDA_CARD=1 run peer/duplex
    raises 01:wrong-message:fail
}

test_one_wrong_link_fails_both_its_ends() {
    small_run 1 FAKE_CUDA_FAULT=peer-flip FAKE_CUDA_CARD=1 FAKE_CUDA_PEER=2 run peer/ring
    statuses passed wrong passed
    raises 01:wrong-message:fail 02:wrong-message:fail
}

test_a_link_is_retested_in_its_direction_and_with_a_new_card() {
    export FAKE_CUDA_DEVICES=2
    small_run 1 FAKE_CUDA_FAULT=peer-flip FAKE_CUDA_CARD=1 run peer/copy
    mv results before
    small_run 0 run peer/copy -d 0
    exits 1 show before results
    small_run 0 run peer/copy
    for card in 0 1; do
        sed "s/fa4e000$card/fa4e009$card/g" results >replaced
        exits 0 show before replaced
    done
}

test_the_host_s_copies_and_the_chain_are_checked() {
    small_run 1 FAKE_CUDA_FAULT=skip-copy FAKE_CUDA_CARD=1 run peer/from-host peer/to-host
    statuses passed wrong passed passed wrong passed
    small_run 1 FAKE_CUDA_FAULT=wrong-last FAKE_CUDA_CARD=1 run peer/latency
    raises 01:wrong-message:fail
}

test_a_peer_that_does_not_open_is_named() {
    small_run 3 FAKE_CUDA_FAULT=prohibited FAKE_CUDA_CARD=1 run peer/copy peer/ring -d 0,1
    holds 'results | map(.culprit // "" | .[-1:]) == ["1", "", "1", "1", "1"]'
    raises 01:device-busy:incomplete
}

test_a_peer_that_hangs_is_named() {
    small_run 1 FAKE_CUDA_FAULT=hang-open FAKE_CUDA_CARD=1 run peer/copy -d 0 --timeout 4
    statuses timeout passed
    holds 'results[0] | (.peer | endswith("01")) and .culprit == .peer'
}

test_a_ring_that_hangs_names_the_link() {
    small_run 1 FAKE_CUDA_FAULT=peer-hang FAKE_CUDA_CARD=1 run peer/ring --timeout 3
    statuses timeout
    raises 01:device-error:fail 02:device-error:fail
}

test_a_crash_that_does_not_recur_only_warns() {
    small_run 0 FAKE_CUDA_FAULT=crash FAKE_CUDA_ONCE="$work/once" run peer/latency -d 0
    statuses passed passed
    raises transient-error:warn
}

test_a_card_without_peer_access_fails_on_nvlink() {
    with_slow_nvlinks
    export FAKE_CUDA_FAULT=no-peer FAKE_CUDA_CARD=1
    small_run 1 run peer/ring
    raises 01:no-peer-access:fail
    holds 'results | map(.peer_access) == ["none", "none", "direct"] and all(.route == "nvswitch")'
    mv results before
    small_run 0 FAKE_CUDA_FAULT= run peer/copy
    exits 0 show before results
}

test_other_cards_need_no_peer_access() {
    with_slow_nvlinks
    export FAKE_CUDA_FAULT=no-peer FAKE_CUDA_DEVICES=2
    small_run 0 FAKE_NVML=links=0 run peer/copy peer/latency
    statuses passed passed unsupported unsupported
    says out 'no peer access, so through the host' 'n/a: the two cards'
    small_run 0 FAKE_CUDA_NAME='NVIDIA GeForce RTX 3090' FAKE_NVML='links=4 bridged=1' run peer/copy
    holds 'results | all(.route == "nvlink" and .peer_access == "none")'
    small_run 0 FAKE_CUDA_NAME='NVIDIA H100 80GB HBM3 MIG 1g.10gb' run peer/ring collective/allreduce
    statuses passed passed unsupported
    small_run 0 FAKE_CUDA_FAULT=full-peer run peer/copy
    holds 'results | all(.peer_access == "exhausted" and (.note | test("through the host")))'
}

test_bridged_pairs_have_two_routes() {
    with_slow_nvlinks bridged=1
    small_run 0 FAKE_CUDA_DEVICES=4 run peer/ring
    holds 'results | map(.route) == ["nvlink", "pcie-host", "nvlink", "pcie-host"]'
    jq -c 'if .route then del(.seconds) + {median: (if .route == "nvlink" then 250 else 20 end)}
        else . end' results >bridged
    exits 3 screen bridged --format jsonl
    holds 'map(select(.record == "alert") | .code) == ["not-judged"]' out
}

test_a_slow_card_is_measured_again_and_named() {
    with_slow_nvlinks
    export FAKE_CUDA_FAULT=peer-slow FAKE_CUDA_CARD=2
    runs 0 run peer/ring --length 4096 -n 5
    holds 'results | map([.device[-1:], .verdict, .confirmed, ((.limit // 0) * 1e3 | round)]) ==
        [["0", "ok", null, 0], ["1", "slow", true, 9], ["2", "slow", true, 9]]'
    raises 02:slow-unconfirmed:warn
    runs 0 FAKE_NVML2='links=9 link_mbps=1 used_mib=9000' run peer/ring --length 4096 -n 5
    raises 02:slow-shared:warn
}

test_a_collective_runs_over_the_selected_cards() {
    needs_module nccl
    runs 0 run collective --length 1190 -n 2
    statuses passed passed passed
    holds 'results | map([.params.ranks, .params.length, .work, .check.checked]) ==
        [[3, 1192, 1589, 894], [3, 1200, 800, 3600], [3, 1200, 800, 3600]]'
    runs 0 run collective/allreduce -d 1,2 --sweep --length 2Ki -n 1 --dump dumps
    holds 'results | map([.params.ranks, .work]) == [[2, 1024], [2, 2048]]'
    runs 0 run collective -d 0 --length 1200 -n 1
    holds 'results | length == 3 and all(.work == 1200 and (.note | test("one rank")))'
}

test_a_wrong_collective_blames_no_innocent_card() {
    needs_module nccl
    small_run 1 FAKE_NCCL_FAULT=short FAKE_NCCL_CARD=2 run collective
    statuses wrong wrong wrong
    raises 02:wrong-message:fail
    small_run 1 FAKE_NCCL_FAULT=flip FAKE_NCCL_CARD=2 run collective/allreduce
    raises wrong-message:fail
    reason 'cards got wrong data'
}

test_an_error_of_nccl_costs_one_result_and_fails_the_host() {
    needs_module nccl
    small_run 1 FAKE_NCCL_FAULT=fail run collective
    statuses error passed passed
    reason 'NCCL failed in all-reduce: unhandled system error'
    small_run 1 FAKE_NCCL_FAULT=async FAKE_NCCL_CARD=1 run collective/allreduce
    raises device-error:fail
}

test_an_error_of_nccl_that_has_another_cause_blames_no_hardware() {
    needs_module nccl
    small_run 4 FAKE_NCCL_FAULT=no-shm run collective/allreduce
    raises assay-error:error
    with_slow_nvlinks
    small_run 3 FAKE_NCCL_FAULT=fail FAKE_NVML2=used_mib=9000 run collective/allreduce
    raises device-busy:incomplete
}

test_the_default_run_has_a_ring_and_a_collective() {
    needs_module nccl
    links='map(select(.benchmark == "peer" or .benchmark == "collective") | .case) | join(" ")'
    set -- -b cuda -s 1 -n 1 --length 1024 --dimension 16 --points 16 --batch 1
    runs 0 FAKE_CUDA_DEVICES=2 run "$@"
    holds "$links == \"ring ring allreduce\""
    runs 0 run -d 1 "$@"
    holds "$links == \"\""
    runs 0 FAKE_CUDA_DEVICES=2 FAKE_NCCL_FAULT=no-shm run "$@"
    holds 'any(.code == "collective-untested" and .severity == "warn" and (.text | test("/dev/shm")))'
    without_library libnccl
    runs 0 FAKE_CUDA_DEVICES=2 run "$@"
    holds "$links == \"ring ring\""
}

test_a_collective_that_was_asked_for_is_not_skipped() {
    with_modules cuda
    small_run 3 run collective peer/ring
    statuses unsupported unsupported unsupported passed passed passed
    raises collective-untested:incomplete
    small_run 0 run collective vecadd -d 0
}

test_overlap_checks_the_product_and_the_copies() {
    needs_module cublas
    set -- run overlap -d 0 --dimension 32
    small_run 0 FAKE_CUDA_TRACE="$work/trace" "$@"
    holds 'results | map([.case, .work, .alone > 0]) == [["gemm", 65536, true], ["copies", 2002, true]]'
    says out 'GFLOP/s alone'
    says trace0 'to-card 1 1001 to-host 1 1001'
    small_run 1 FAKE_CUBLAS_FAULT=tired run overlap/gemm -d 0 --dimension 32
    statuses wrong
}

test_a_requirement_on_peer_is_about_copies_between_cards() {
    small_run 0 run peer -d 0,1
    jq -c 'if .median then .median = 1 | del(.seconds) else . end' results >even
    for line in 'peer >= 1 kB/s:copy duplex' 'peer/*-host >= 1 kB/s:from-host to-host'; do
        echo "${line%:*}" | exits 0 screen even --require -
        [ "$(sed -n 's,^peer/\([a-z-]*\) >=.*,\1,p' out | xargs)" = "${line#*:}" ] ||
            fail "${line%:*} is held against other cases"
    done
}

run_cases "$@"
