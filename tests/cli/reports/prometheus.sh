#!/bin/sh
# Prometheus gets a node's alerts and state under dcgm-exporter's labels, and our rules fire on them.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml
with_modules cuda nvml
export FAKE_CUDA_DEVICES=2 ASSAY_HOST=n1
card1='gpu="1",UUID="GPU-fa4e0001-1122-3344-5566-778899aabb01"'

# sample VALUE METRIC TEXT...: just one series of node.prom has those texts, and it has that value.
sample() {
    value=$1
    grep "^assay_$2{" node.prom >series || fail "there is no $2"
    shift 2
    for text; do
        grep -F -e "$text" series >narrowed || fail "no series has $text"
        mv narrowed series
    done
    [ "$(sed 's/.* //' series)" = "$value" ] || fail "this is not $value: $(cat series)"
}

test_a_check_gives_its_alerts_counters_and_sensors() {
    exits 1 'FAKE_NVML1=remap_failed=1 corrected=7 temperature=83 reasons=4 links=18' \
        FAKE_NVML0=corrected=2 \
        check -o node.prom
    sample 1 alert 'code="remap-failed"' 'command="check"' "$card1"
    sample 7 gpu_errors_total 'kind="corrected_ecc"' "$card1"
    sample 2 gpu_errors_total 'kind="corrected_ecc"' 'gpu="0"'
    sample 83 gpu_temperature_celsius "$card1"
    sample 1 gpu_throttled 'reason="power-cap"' "$card1"
    sample 0 gpu_throttled 'reason="heat"' "$card1"
    sample 18 gpu_nvlinks_up "$card1"
    sample 2 gpus 'host="n1"' 'state="present"'
    sample 0 gpus 'state="lost"'
    says node.prom '# TYPE assay_gpu_errors_total counter'
}

test_a_run_labels_its_results_too() {
    exits 0 run vecadd --length 1001 -n 1 --warm-up 1us -o node.prom
    sample 1 result_passed "$card1"
}

test_promtool_accepts_the_metrics_and_tests_the_rules() {
    needs promtool
    exits 1 FAKE_NVML1=remap_failed=1 check -o node.prom
    promtool check metrics <node.prom || fail 'promtool refuses the metrics'
    cp "$top_srcdir/packaging/prometheus/alerts.yml" "$top_srcdir/tests/data/alerts_test.yml" .
    promtool test rules alerts_test.yml || fail 'the rules do not do as their test says'
    for metric in $(grep -o 'assay_[a-z_]*' alerts.yml | sort -u | nonempty); do
        says node.prom "$metric{"
    done
}

run_cases "$@"
