# For `promtool test rules`: the rules of packaging/prometheus/alerts.yml, over time.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: assay_alert{code="xid-fatal",severity="fail",host="n1",action="reset",gpu="3"}
        values: 1+0x20
      - series: assay_alert{code="driver-differs",severity="warn",host="n2",action="fix-config"}
        values: 1+0x20
      - series: assay_alert{code="unmonitored",severity="incomplete",host="n3",action="fix-config"}
        values: 1+0x20
      - series: assay_alert_waived{code="wrong-answer",severity="fail",host="n4",action="replace"}
        values: 1+0x20
    alert_rule_test:
      - eval_time: 1m
        alertname: AssayNodeFailed
        exp_alerts:
          - exp_labels: {code: xid-fatal, severity: critical, host: n1, action: reset, gpu: "3"}
            exp_annotations: {summary: "Drain n1: xid-fatal on GPU3 (action: reset)"}
      - eval_time: 1m
        alertname: AssayWarning
        exp_alerts:
          - exp_labels: {code: driver-differs, severity: info, host: n2, action: fix-config}
            exp_annotations: {summary: "n2: driver-differs (action: fix-config)"}
      - eval_time: 10m
        alertname: AssayCannotJudge
      - eval_time: 20m
        alertname: AssayCannotJudge
        exp_alerts:
          - exp_labels: {code: unmonitored, severity: warning, host: n3, action: fix-config}
            exp_annotations: {summary: "assay cannot judge n3: unmonitored (action: fix-config)"}

  - interval: 1m
    input_series:
      - series: assay_run_start_time_seconds{host="stopped",command="check"}
        values: 0+0x20
      - series: assay_run_start_time_seconds{host="running",command="check"}
        values: 0+60x20
      - series: assay_run_start_time_seconds{host="running",command="burn"}
        values: 0+0x20
      - series: assay_gpus{host="lost",state="present",command="check"}
        values: 8+0x5 7+0x15
      - series: assay_gpus{host="repaired",state="present",command="check"}
        values: 7+0x5 8+0x15
    alert_rule_test:
      - eval_time: 14m
        alertname: AssayCheckStale
      - eval_time: 16m
        alertname: AssayCheckStale
        exp_alerts:
          - exp_labels: {severity: warning, host: stopped, command: check}
            exp_annotations: {summary: "assay check has not run on stopped for 15 minutes"}
      - eval_time: 15m
        alertname: AssayFewerGpus
        exp_alerts:
          - exp_labels: {severity: warning, host: lost}
            exp_annotations: {summary: "lost has 7 GPUs, and had more within the last day"}
