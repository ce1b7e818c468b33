# Prometheus's alerting rules for assay's metrics. Name this file under rule_files.
# assay has judged the evidence already, so these rules set no threshold on the hardware.
groups:
  - name: assay
    rules:
      - alert: AssayNodeFailed
        expr: assay_alert{severity="fail"}
        labels:
          severity: critical
        annotations:
          summary: "Drain {{ $labels.host }}: {{ $labels.code }}{{ if $labels.gpu }} on GPU{{ $labels.gpu }}{{ end }} (action: {{ $labels.action }})"

      - alert: AssayWarning
        expr: assay_alert{severity="warn"}
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.host }}: {{ $labels.code }}{{ if $labels.gpu }} on GPU{{ $labels.gpu }}{{ end }} (action: {{ $labels.action }})"

      # The hardware is not to blame for these, and may be at fault unseen.
      - alert: AssayCannotJudge
        expr: max without (severity) (assay_alert{severity=~"error|incomplete"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "assay cannot judge {{ $labels.host }}: {{ $labels.code }} (action: {{ $labels.action }})"

      # node_exporter goes on serving a file that nobody renews.
      - alert: AssayCheckStale
        expr: time() - assay_run_start_time_seconds{command="check"} > 15 * 60
        labels:
          severity: warning
        annotations:
          summary: "assay check has not run on {{ $labels.host }} for 15 minutes"

      # This also covers a node whose saved runs are lost, so that assay cannot know what it had.
      - alert: AssayFewerGpus
        expr: >
          max by (host) (assay_gpus{state="present", command="check"})
          < max by (host) (max_over_time(assay_gpus{state="present", command="check"}[1d]))
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }} has {{ $value }} GPUs, and had more within the last day"
