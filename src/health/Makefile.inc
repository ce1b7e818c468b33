libassay_la_SOURCES += src/health/attribution.c
libassay_la_SOURCES += src/health/attribution.h
libassay_la_SOURCES += src/health/device_faults.c
libassay_la_SOURCES += src/health/device_faults.h
libassay_la_SOURCES += src/health/judge.c
libassay_la_SOURCES += src/health/judge.h
libassay_la_SOURCES += src/health/judge_configuration.c
libassay_la_SOURCES += src/health/judge_gpu_health.c
libassay_la_SOURCES += src/health/judge_node_links.c
libassay_la_SOURCES += src/health/judge_node_links.h
libassay_la_SOURCES += src/health/judge_gpu_state.c
libassay_la_SOURCES += src/health/judge_host_state.c
libassay_la_SOURCES += src/health/judge_pcie.c
libassay_la_SOURCES += src/health/judge_ports.c
libassay_la_SOURCES += src/health/judge_results.c
libassay_la_SOURCES += src/health/judge_runs.c
libassay_la_SOURCES += src/health/judge_speed.c
libassay_la_SOURCES += src/health/judge_stages.c
libassay_la_SOURCES += src/health/link_thresholds.c
libassay_la_SOURCES += src/health/link_thresholds.h
libassay_la_SOURCES += src/health/model_rows.c
libassay_la_SOURCES += src/health/model_rows.h
libassay_la_SOURCES += src/health/models.c
libassay_la_SOURCES += src/health/models.h
libassay_la_SOURCES += src/health/node_readings.c
libassay_la_SOURCES += src/health/node_readings.h
libassay_la_SOURCES += src/health/pcie_link.c
libassay_la_SOURCES += src/health/pcie_link.h
libassay_la_SOURCES += src/health/peaks.c
libassay_la_SOURCES += src/health/peaks.h
libassay_la_SOURCES += src/health/rejudge.c
libassay_la_SOURCES += src/health/rejudge.h
libassay_la_SOURCES += src/health/retests.c
libassay_la_SOURCES += src/health/retests.h
libassay_la_SOURCES += src/health/routes.c
libassay_la_SOURCES += src/health/routes.h
libassay_la_SOURCES += src/health/rules.c
libassay_la_SOURCES += src/health/rules.h
libassay_la_SOURCES += src/health/speed_cases.c
libassay_la_SOURCES += src/health/speed_cases.h
libassay_la_SOURCES += src/health/thresholds.c
libassay_la_SOURCES += src/health/thresholds.h
libassay_la_SOURCES += src/health/timeline.c
libassay_la_SOURCES += src/health/timeline.h
libassay_la_SOURCES += src/health/waivers.c
libassay_la_SOURCES += src/health/waivers.h
libassay_la_SOURCES += src/health/xid.c
libassay_la_SOURCES += src/health/xid.h

## The table of models, as a string for each row.
model_rows = src/health/models.txt.inc
$(model_rows): src/health/models.txt
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)sed '/^#/d; /^$$/d; s/[\\"?]/\\&/g; s/.*/"&",/' $< >$@
models_object = src/health/models.lo
$(models_object): | $(model_rows)
EXTRA_DIST += src/health/models.txt
CLEANFILES += $(model_rows)
