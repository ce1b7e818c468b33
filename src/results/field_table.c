/*
 * The table of every record's fields, in the order in which they are written. A new field is one
 * line in its struct and one here. Keys and words are released: add to them, and change none.
 */
#include "results/field.h"

/* NOLINTBEGIN(bugprone-sizeof-expression): some members are pointers, whose size is meant */

/* clang-format off */
#define FIELD ASSAY_FIELD
#define LIST ASSAY_FIELD_LIST
#define ENUM(...) ASSAY_FIELD_WORDS(ASSAY_FIELD_ENUM, __VA_ARGS__)
#define BITS(...) ASSAY_FIELD_WORDS(ASSAY_FIELD_BITS, __VA_ARGS__)
#define INLINE(type, member, table) FIELD(type, member, NULL, .object = &(table))
#define RECORD(type, kind, ...) \
    ASSAY_FIELDS(type, kind, INLINE(type, base, assay_record_fields), __VA_ARGS__)
#define PART(type, ...) ASSAY_FIELDS(type, ASSAY_NO_RECORD, __VA_ARGS__)
#define WORDS(name, ...) const char *const name[] = { "", __VA_ARGS__, NULL }

#define KIND_WORD(enumerator, name) #name,
const char *const assay_record_words[] = { "", ASSAY_RECORD_KINDS(KIND_WORD) NULL };
WORDS(assay_analysis_words, "compare", "screen", "history", "doctor");
static WORDS(scope_words, "all", "some");
static WORDS(schedule_words, "concurrent", "serial", "parallel");
static WORDS(check_words, "passive", "quick");
static WORDS(basis_words, "saved", "requirement");
WORDS(assay_device_kind_words, "gpu", "cpu");
WORDS(assay_ecc_words, "on", "off");
WORDS(assay_better_words, "higher", "lower");
WORDS(assay_status_words, "passed", "wrong", "error", "timeout", "unsupported", "interrupted");
WORDS(assay_speed_words, "ok", "slow", "unknown");
WORDS(assay_timer_words, "device", "host");
WORDS(assay_route_words, "nvswitch", "nvlink", "pcie-switch", "pcie-host", "pcie-numa");
static WORDS(peer_access_words, "direct", "none", "exhausted");
WORDS(assay_cache_words, "fits", "flushed", "partly");
static WORDS(blame_words, "device", "driver", "other-user", "assay", "deadline");
static WORDS(cause_words, "power-brake", "heat", "hardware", "shared", "setting", "link",
             "not-found");
WORDS(assay_severity_words, "fail", "error", "incomplete", "warn");
static WORDS(burn_case_words, "arithmetic", "memory", "units", "fp64", "fp32", "tf32", "fp16", "fp8",
             "int8");
WORDS(assay_summary_words, "pass", "fail", "worse", "undecided");
WORDS(assay_notice_words, "absent", "count", "floor", "run", "peers", "mixed");
WORDS(assay_state_words, "fine", "absent", "broken");
WORDS(assay_change_words, "faster", "slower", "same", "undecided", "failed", "failing", "fixed",
      "only_a", "only_b", "incomparable");
WORDS(assay_issue_words, "failed", "missing", "slow", "floor", "differs");
WORDS(assay_screened_words, "suspect", "clear", "unjudged");
WORDS(assay_trend_words, "undecided", "steady", "better", "worse", "failing", "abandoned");
WORDS(assay_shift_words, "step", "drift", "latest", "failure");
const char *const assay_throttle_words[] = { "heat", "power-brake", "hardware", "power-cap",
                                              "setting", "sync-boost", "module-power-cap", NULL };
static const char *const condition_words[] = { "uncorrected-ecc", "remap-failed", "remap-pending",
                                               "needs-reset", "lost", "other", NULL };

PART(assay_record,
    ENUM(assay_record, kind, assay_record_words, "record", .required = true),
    FIELD(assay_record, run, "run", .required = true, .csv = 1, .sql = true));

PART(assay_run_selection,
    ENUM(assay_run_selection, devices, scope_words, "devices"),
    ENUM(assay_run_selection, backends, scope_words, "backends"),
    ENUM(assay_run_selection, memory, scope_words, "memory"),
    LIST(assay_run_selection, loads, "loads"),
    FIELD(assay_run_selection, replay, "replay"),
    LIST(assay_run_selection, benchmarks, "benchmarks"));

PART(assay_stage,
    FIELD(assay_stage, accept, "accept", .required = true),
    FIELD(assay_stage, name, "name", .required = true),
    FIELD(assay_stage, number, "number", .required = true),
    FIELD(assay_stage, count, "count", .required = true));

PART(assay_build,
    FIELD(assay_build, version, "version"),
    FIELD(assay_build, compiler, "compiler"));

RECORD(assay_run, ASSAY_RECORD_RUN,
    FIELD(assay_run, format, "format", .required = true, .positive = true,
          .max = ASSAY_RECORD_FORMAT),
    FIELD(assay_run, started, "started", .required = true, .is_time = true, .sql = true),
    LIST(assay_run, command, "command", .required = true),
    FIELD(assay_run, build, "build", .object = &assay_build_fields, .required = true),
    FIELD(assay_run, tag, "tag", .csv = 3, .sql = true),
    FIELD(assay_run, job, "job", .sql = true),
    FIELD(assay_run, host, "host", .csv = 4),
    FIELD(assay_run, cpu, "cpu"),
    FIELD(assay_run, os, "os"),
    FIELD(assay_run, ranks, "ranks"),
    FIELD(assay_run, nodes, "nodes"),
    FIELD(assay_run, mpi, "mpi"),
    FIELD(assay_run, burn_seconds, "burn_seconds"),
    FIELD(assay_run, selection, "selection", .object = &assay_run_selection_fields),
    ENUM(assay_run, schedule, schedule_words, "schedule"),
    ENUM(assay_run, check, check_words, "check"),
    FIELD(assay_run, stage, "stage", .object = &assay_stage_fields),
    FIELD(assay_run, strict, "strict"),
    FIELD(assay_run, pid, "pid"),
    FIELD(assay_run, boot_id, "boot_id"),
    ENUM(assay_run, analysis, assay_analysis_words, "analysis"));

PART(assay_device_peaks,
    FIELD(assay_device_peaks, of[ASSAY_PEAK_MEMORY], "memory"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_LOCAL], "local"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_BUS], "bus"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_FP32], "fp32"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_FP64], "fp64"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_FP16], "fp16"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_INT32], "int32"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_TENSOR_FP64], "tensor_fp64"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_TENSOR_TF32], "tensor_tf32"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_TENSOR_FP16], "tensor_fp16"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_TENSOR_BF16], "tensor_bf16"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_TENSOR_FP8], "tensor_fp8"),
    FIELD(assay_device_peaks, of[ASSAY_PEAK_TENSOR_INT8], "tensor_int8"));

PART(assay_pcie_speed,
    FIELD(assay_pcie_speed, generation, "generation"),
    FIELD(assay_pcie_speed, width, "width"));

PART(assay_rail_end,
    FIELD(assay_rail_end, rail, "rail"),
    FIELD(assay_rail_end, transport, "transport"),
    FIELD(assay_rail_end, adapter, "adapter"),
    FIELD(assay_rail_end, offered, "offered"),
    FIELD(assay_rail_end, gpudirect, "gpudirect"),
    FIELD(assay_rail_end, rdma_refused, "rdma_refused"),
    FIELD(assay_rail_end, in_use, "in_use"));

PART(assay_pcie_hop,
    FIELD(assay_pcie_hop, device, "device", .required = true),
    FIELD(assay_pcie_hop, device_max, "device_max", .object = &assay_pcie_speed_fields),
    FIELD(assay_pcie_hop, port, "port"),
    FIELD(assay_pcie_hop, port_max, "port_max", .object = &assay_pcie_speed_fields));

PART(assay_pcie_path,
    LIST(assay_pcie_path, links, "pcie_path", .object = &assay_pcie_hop_fields),
    FIELD(assay_pcie_path, is_virtual, "pcie_virtual"));

RECORD(assay_device, ASSAY_RECORD_DEVICE,
    FIELD(assay_device, rank, "rank"),
    FIELD(assay_device, shared_by, "shared_by"),
    FIELD(assay_device, id, "device", .required = true, .sql = true),
    FIELD(assay_device, host, "host", .required = true, .csv = 4, .sql = true),
    FIELD(assay_device, backend, "backend", .required = true, .csv = 5, .sql = true),
    FIELD(assay_device, index, "index"),
    FIELD(assay_device, platform, "platform"),
    ENUM(assay_device, kind, assay_device_kind_words, "kind"),
    FIELD(assay_device, name, "name", .csv = 7, .sql = true),
    FIELD(assay_device, model, "model"),
    FIELD(assay_device, vendor, "vendor"),
    FIELD(assay_device, uuid, "uuid", .sql = true),
    FIELD(assay_device, pci, "pci", .sql = true),
    FIELD(assay_device, driver, "driver", .sql = true),
    FIELD(assay_device, runtime, "runtime"),
    FIELD(assay_device, toolkit, "toolkit"),
    FIELD(assay_device, firmware, "firmware"),
    ENUM(assay_device, ecc, assay_ecc_words, "ecc"),
    FIELD(assay_device, compute_capability, "compute_capability"),
    FIELD(assay_device, architecture, "architecture"),
    FIELD(assay_device, pci_device_id, "pci_device_id"),
    FIELD(assay_device, partition, "partition"),
    FIELD(assay_device, units, "units"),
    FIELD(assay_device, threads, "threads"),
    FIELD(assay_device, cores, "cores"),
    FIELD(assay_device, isa, "isa"),
    FIELD(assay_device, warning, "warning"),
    FIELD(assay_device, clock_mhz, "clock_mhz"),
    FIELD(assay_device, memory_bytes, "memory_bytes"),
    FIELD(assay_device, cache_bytes, "cache_bytes"),
    FIELD(assay_device, link, "link"),
    INLINE(assay_device, pcie, assay_pcie_path_fields),
    FIELD(assay_device, peaks, "limits", .object = &assay_device_peaks_fields, .required = true,
          .may_be_absent = true),
    FIELD(assay_device, serial, "serial"),
    FIELD(assay_device, parent, "parent"),
    FIELD(assay_device, power_limit_w, "power_limit_w"),
    FIELD(assay_device, default_power_limit_w, "default_power_limit_w"),
    FIELD(assay_device, part_number, "part_number"),
    FIELD(assay_device, module_id, "module_id"),
    FIELD(assay_device, nvlinks, "nvlinks"),
    FIELD(assay_device, nvlink_gb_per_s, "nvlink_gb_per_s"));

PART(assay_workload,
    FIELD(assay_workload, benchmark, "benchmark", .csv = 8, .sql = true),
    FIELD(assay_workload, case_name, "case", .csv = 9, .sql = true),
    FIELD(assay_workload, revision, "revision", .csv = 10, .sql = true),
    FIELD(assay_workload, params, "params", .holds = ASSAY_SCALAR_VALUES, .csv = 11, .sql = true),
    FIELD(assay_workload, unit, "unit", .csv = 13, .sql = true),
    ENUM(assay_workload, better, assay_better_words, "better", .csv = 14, .sql = true),
    FIELD(assay_workload, total, "total", .csv = 30, .sql = true),
    FIELD(assay_workload, directions, "directions", .positive = true, .max = 2),
    FIELD(assay_workload, parallel, "parallel"),
    FIELD(assay_workload, shared_by, "shared_by", .csv = 28, .sql = true));

PART(assay_sensors,
    FIELD(assay_sensors, readings, "readings", .required = true),
    FIELD(assay_sensors, clock_mhz, "clock_mhz"),
    FIELD(assay_sensors, memory_clock_mhz, "memory_clock_mhz"),
    FIELD(assay_sensors, power_w, "power_w"),
    FIELD(assay_sensors, temperature_c, "temperature_c"),
    FIELD(assay_sensors, link_generation, "link_generation"),
    FIELD(assay_sensors, link_width, "link_width"),
    FIELD(assay_sensors, other_processes, "other_processes"),
    FIELD(assay_sensors, pcie_replays, "pcie_replays"),
    BITS(assay_sensors, throttled_by, assay_throttle_words, "held_by"));

PART(assay_check_summary,
    FIELD(assay_check_summary, error, "error", .csv = 23),
    FIELD(assay_check_summary, tolerance, "tolerance", .csv = 24),
    FIELD(assay_check_summary, checked, "checked"),
    FIELD(assay_check_summary, wrong, "wrong"),
    FIELD(assay_check_summary, first_wrong, "first_wrong"),
    FIELD(assay_check_summary, executions, "executions"),
    FIELD(assay_check_summary, partial, "partial"));

PART(assay_result_detail,
    FIELD(assay_result_detail, library, "library"),
    FIELD(assay_result_detail, remedy, "remedy"),
    FIELD(assay_result_detail, compute_seconds, "compute_seconds"),
    FIELD(assay_result_detail, communication_seconds, "communication_seconds"),
    FIELD(assay_result_detail, flops, "flops"),
    FIELD(assay_result_detail, bytes, "bytes"),
    FIELD(assay_result_detail, host_seconds, "host_seconds"),
    FIELD(assay_result_detail, work, "work", .csv = 20),
    LIST(assay_result_detail, seconds, "seconds", .positive = true, .never_empty = true),
    FIELD(assay_result_detail, repeats, "repeats"),
    FIELD(assay_result_detail, transfer_seconds, "transfer_seconds"),
    FIELD(assay_result_detail, median_with_transfers, "median_with_transfers"),
    FIELD(assay_result_detail, burst, "burst", .positive = true),
    FIELD(assay_result_detail, check, "check", .object = &assay_check_summary_fields),
    FIELD(assay_result_detail, answer, "answer"));

RECORD(assay_result, ASSAY_RECORD_RESULT,
    FIELD(assay_result, rank, "rank", .csv = 27, .sql = true),
    FIELD(assay_result, time, "time", .is_time = true, .csv = 2, .sql = true),
    FIELD(assay_result, device, "device", .required = true, .csv = 6, .sql = true),
    INLINE(assay_result, workload, assay_workload_fields),
    FIELD(assay_result, peer, "peer", .csv = 29, .sql = true),
    FIELD(assay_result, peer_rank, "peer_rank"),
    ENUM(assay_result, status, assay_status_words, "status", .required = true, .csv = 12,
         .sql = true),
    FIELD(assay_result, reason, "reason", .csv = 25, .sql = true),
    ENUM(assay_result, blame, blame_words, "blame"),
    FIELD(assay_result, culprit, "culprit", .sql = true),
    FIELD(assay_result, median, "median", .csv = 15, .sql = true),
    FIELD(assay_result, low, "low", .csv = 16, .sql = true),
    FIELD(assay_result, high, "high", .csv = 17, .sql = true),
    FIELD(assay_result, peak, "limit", .csv = 18, .sql = true),
    FIELD(assay_result, above_peak, "above_limit", .required = true, .may_be_absent = true),
    FIELD(assay_result, note, "note", .csv = 26),
    ENUM(assay_result, cache, assay_cache_words, "cache", .csv = 22),
    ENUM(assay_result, timer, assay_timer_words, "timer"),
    ENUM(assay_result, route, assay_route_words, "route"),
    ENUM(assay_result, peer_access, peer_access_words, "peer_access"),
    FIELD(assay_result, alone, "alone"),
    ENUM(assay_result, verdict, assay_speed_words, "verdict", .csv = 31),
    FIELD(assay_result, threshold, "floor", .csv = 32),
    FIELD(assay_result, threshold_measured, "floor_measured"),
    FIELD(assay_result, expected, "expected", .positive = true),
    FIELD(assay_result, cause, "cause", .csv = 33, .sql = true),
    ENUM(assay_result, cause_kind, cause_words, "cause_kind"),
    FIELD(assay_result, confirmed, "confirmed"),
    FIELD(assay_result, joules_per_work, "joules_per_work", .positive = true, .csv = 34),
    LIST(assay_result, ends, "ends", .object = &assay_rail_end_fields),
    INLINE(assay_result, detail, assay_result_detail_fields),
    LIST(assay_result, pcie_speeds, "pcie_speeds", .object = &assay_pcie_speed_fields),
    FIELD(assay_result, sensors, "sensors", .object = &assay_sensors_fields));

PART(assay_counters,
    FIELD(assay_counters, of[ASSAY_CORRECTED_ECC], "corrected_ecc"),
    FIELD(assay_counters, of[ASSAY_UNCORRECTED_ECC], "uncorrected_ecc"),
    FIELD(assay_counters, of[ASSAY_REMAPPED_ROWS], "remapped_rows"),
    FIELD(assay_counters, of[ASSAY_PCIE_REPLAYS], "pcie_replays"),
    FIELD(assay_counters, of[ASSAY_NVLINK_ERRORS], "nvlink_errors"));

PART(assay_gpu_events,
    LIST(assay_gpu_events, xids, "xids"),
    BITS(assay_gpu_events, conditions, condition_words, "conditions"));

RECORD(assay_health, ASSAY_RECORD_HEALTH,
    FIELD(assay_health, rank, "rank"),
    FIELD(assay_health, shared_by, "shared_by"),
    FIELD(assay_health, time, "time", .is_time = true),
    FIELD(assay_health, device, "device", .required = true),
    FIELD(assay_health, counts, "counts", .object = &assay_counters_fields, .required = true),
    FIELD(assay_health, growth, "growth", .object = &assay_counters_fields, .required = true),
    LIST(assay_health, faults, "faults"),
    INLINE(assay_health, events, assay_gpu_events_fields),
    FIELD(assay_health, partial, "partial"),
    FIELD(assay_health, xids_unwatched, "xids_unwatched"));

WORDS(assay_presence_words, "present", "lost", "unusable", "hidden", "unread");
static WORDS(virtualization_words, "none", "pass-through", "vgpu", "vgpu-host");
static WORDS(fabric_words, "not-started", "in-progress", "completed", "failed");
static WORDS(recovery_words, "none", "reset", "reboot", "drain-p2p", "drain-and-reset", "other");
WORDS(assay_layer_words, "infiniband", "ethernet", "nvswitch");
WORDS(assay_port_words, "active", "init", "down", "disabled");
static WORDS(event_words, "xid", "sxid", "machine-check", "host-memory");
WORDS(assay_source_words, "nvml", "amdgpu", "kernel-log", "earlier-log", "pci", "aer", "acs",
      "infiniband", "edac", "sram", "gpudirect", "inforom");
static const char *const flag_words[] = { "repair-pending", "sram-threshold", "inforom-corrupt",
                                          "fabric-degraded", "fabric-recovering",
                                          "fabric-unhealthy", "fabric-misconfigured", NULL };

PART(assay_gpu_links,
    FIELD(assay_gpu_links, count, "count"),
    FIELD(assay_gpu_links, up, "up"),
    FIELD(assay_gpu_links, to_switch, "to_switch"),
    FIELD(assay_gpu_links, gb_per_s, "gb_per_s"));

PART(assay_gpu_state,
    FIELD(assay_gpu_state, index, "index"),
    FIELD(assay_gpu_state, pci, "pci"),
    FIELD(assay_gpu_state, uuid, "uuid"),
    FIELD(assay_gpu_state, name, "name"),
    ENUM(assay_gpu_state, presence, assay_presence_words, "presence", .required = true),
    FIELD(assay_gpu_state, reason, "reason"),
    FIELD(assay_gpu_state, mig, "mig"),
    ENUM(assay_gpu_state, virtualization, virtualization_words, "virtualization"),
    FIELD(assay_gpu_state, nvlinks, "nvlinks", .object = &assay_gpu_links_fields),
    FIELD(assay_gpu_state, c2c, "c2c", .object = &assay_gpu_links_fields),
    ENUM(assay_gpu_state, fabric, fabric_words, "fabric"),
    ENUM(assay_gpu_state, recovery, recovery_words, "recovery"),
    BITS(assay_gpu_state, flags, flag_words, "flags"),
    FIELD(assay_gpu_state, lifetime_corrected_ecc, "lifetime_corrected_ecc"),
    FIELD(assay_gpu_state, lifetime_uncorrected_ecc, "lifetime_uncorrected_ecc"),
    LIST(assay_gpu_state, pcie_speeds, "pcie_speeds", .object = &assay_pcie_speed_fields),
    FIELD(assay_gpu_state, sensors, "sensors", .object = &assay_sensors_fields),
    FIELD(assay_gpu_state, memory_temperature_c, "memory_temperature_c"),
    FIELD(assay_gpu_state, busy_percent, "busy_percent"),
    FIELD(assay_gpu_state, used_bytes, "used_bytes"));

PART(assay_port,
    FIELD(assay_port, adapter, "adapter", .required = true),
    FIELD(assay_port, port, "port", .required = true),
    FIELD(assay_port, pci, "pci"),
    FIELD(assay_port, board, "board"),
    ENUM(assay_port, layer, assay_layer_words, "layer"),
    ENUM(assay_port, state, assay_port_words, "state"),
    FIELD(assay_port, gbit_per_s, "gbit_per_s"),
    FIELD(assay_port, errors, "errors"),
    FIELD(assay_port, link_downs, "link_downs"),
    FIELD(assay_port, pcie, "pcie", .object = &assay_pcie_speed_fields),
    FIELD(assay_port, pcie_max, "pcie_max", .object = &assay_pcie_speed_fields));

PART(assay_aer_counts,
    FIELD(assay_aer_counts, pci, "pci", .required = true),
    FIELD(assay_aer_counts, serves, "serves"),
    FIELD(assay_aer_counts, corrected, "corrected"),
    FIELD(assay_aer_counts, nonfatal, "nonfatal"),
    FIELD(assay_aer_counts, fatal, "fatal"));

PART(assay_log_event,
    ENUM(assay_log_event, kind, event_words, "kind", .required = true),
    FIELD(assay_log_event, pci, "pci"),
    FIELD(assay_log_event, code, "code"),
    FIELD(assay_log_event, nonfatal, "nonfatal"),
    FIELD(assay_log_event, count, "count"),
    FIELD(assay_log_event, sequence, "sequence"),
    FIELD(assay_log_event, time, "time", .is_time = true),
    FIELD(assay_log_event, text, "text"));

PART(assay_gpudirect,
    FIELD(assay_gpudirect, peermem, "peermem"),
    FIELD(assay_gpudirect, dma_buf, "dma_buf"),
    FIELD(assay_gpudirect, iommu_translates, "iommu_translates"),
    LIST(assay_gpudirect, acs_redirects, "acs_redirects"));

PART(assay_unread,
    ENUM(assay_unread, source, assay_source_words, "source", .required = true),
    FIELD(assay_unread, reason, "reason"),
    FIELD(assay_unread, driver_fault, "driver_fault"));

RECORD(assay_node, ASSAY_RECORD_NODE,
    FIELD(assay_node, time, "time", .is_time = true),
    FIELD(assay_node, host, "host", .required = true),
    FIELD(assay_node, boot, "boot"),
    FIELD(assay_node, uptime_seconds, "uptime_seconds"),
    FIELD(assay_node, check, "check"),
    FIELD(assay_node, all_gpus, "all_gpus"),
    LIST(assay_node, gpus, "gpus", .object = &assay_gpu_state_fields),
    LIST(assay_node, ports, "ports", .object = &assay_port_fields),
    LIST(assay_node, aer, "aer", .object = &assay_aer_counts_fields),
    LIST(assay_node, events, "events", .object = &assay_log_event_fields),
    FIELD(assay_node, memory_corrected, "memory_corrected"),
    FIELD(assay_node, memory_uncorrected, "memory_uncorrected"),
    FIELD(assay_node, gpudirect, "gpudirect", .object = &assay_gpudirect_fields),
    LIST(assay_node, unread, "unread", .object = &assay_unread_fields));

PART(assay_find,
    FIELD(assay_find, index, "index", .required = true),
    FIELD(assay_find, got, "got", .required = true),
    FIELD(assay_find, expected, "expected", .required = true),
    FIELD(assay_find, unit, "unit"),
    FIELD(assay_find, warp, "warp"),
    FIELD(assay_find, lane, "lane"),
    FIELD(assay_find, operation, "operation"),
    FIELD(assay_find, seed, "seed"),
    FIELD(assay_find, temperature_c, "temperature_c"),
    FIELD(assay_find, case_name, "case"),
    FIELD(assay_find, round, "round"),
    FIELD(assay_find, elapsed_seconds, "elapsed_seconds"),
    FIELD(assay_find, time, "time", .is_time = true));

RECORD(assay_round, ASSAY_RECORD_ROUND,
    FIELD(assay_round, rank, "rank"),
    FIELD(assay_round, shared_by, "shared_by"),
    FIELD(assay_round, time, "time", .is_time = true),
    FIELD(assay_round, device, "device", .required = true),
    FIELD(assay_round, round, "round", .required = true, .positive = true),
    FIELD(assay_round, elapsed_seconds, "elapsed_seconds", .required = true),
    FIELD(assay_round, case_name, "case", .words = burn_case_words, .required = true),
    FIELD(assay_round, params, "params", .holds = ASSAY_SCALAR_VALUES),
    ENUM(assay_round, status, assay_status_words, "status", .required = true),
    FIELD(assay_round, reason, "reason"),
    ENUM(assay_round, blame, blame_words, "blame"),
    FIELD(assay_round, unit, "unit"),
    FIELD(assay_round, median, "median"),
    ENUM(assay_round, verdict, assay_speed_words, "verdict"),
    FIELD(assay_round, threshold, "floor"),
    FIELD(assay_round, cause, "cause"),
    ENUM(assay_round, cause_kind, cause_words, "cause_kind"),
    FIELD(assay_round, checked, "checked"),
    FIELD(assay_round, wrong, "wrong"),
    LIST(assay_round, finds, "finds", .object = &assay_find_fields),
    FIELD(assay_round, seed, "seed"),
    FIELD(assay_round, operations, "operations", .holds = ASSAY_SCALAR_VALUES),
    FIELD(assay_round, digest, "digest"),
    FIELD(assay_round, sensors, "sensors", .object = &assay_sensors_fields));

PART(assay_slowdown,
    FIELD(assay_slowdown, first, "first", .required = true),
    FIELD(assay_slowdown, last, "last", .required = true),
    FIELD(assay_slowdown, share_lost, "droop", .required = true),
    FIELD(assay_slowdown, case_name, "case", .required = true),
    FIELD(assay_slowdown, unit, "unit"),
    FIELD(assay_slowdown, cause, "cause"));

RECORD(assay_burn, ASSAY_RECORD_BURN,
    FIELD(assay_burn, rank, "rank"),
    FIELD(assay_burn, shared_by, "shared_by"),
    FIELD(assay_burn, time, "time", .is_time = true),
    FIELD(assay_burn, device, "device", .required = true),
    ENUM(assay_burn, status, assay_status_words, "status", .required = true),
    FIELD(assay_burn, reason, "reason"),
    ENUM(assay_burn, verdict, assay_speed_words, "verdict"),
    FIELD(assay_burn, rounds, "rounds", .required = true),
    FIELD(assay_burn, elapsed_seconds, "elapsed_seconds"),
    FIELD(assay_burn, wrong, "wrong", .required = true),
    LIST(assay_burn, finds, "finds", .object = &assay_find_fields),
    FIELD(assay_burn, window_seconds, "window_seconds"),
    LIST(assay_burn, slowdowns, "droops", .object = &assay_slowdown_fields, .required = true),
    FIELD(assay_burn, bytes, "bytes"),
    FIELD(assay_burn, cause, "cause"),
    FIELD(assay_burn, seed, "seed"),
    FIELD(assay_burn, operations, "operations", .holds = ASSAY_SCALAR_VALUES),
    FIELD(assay_burn, digest, "digest"),
    FIELD(assay_burn, peak_temperature_c, "peak_temperature_c"),
    FIELD(assay_burn, peak_power_w, "peak_power_w"));

PART(assay_problem,
    FIELD(assay_problem, host, "host"),
    FIELD(assay_problem, rank, "rank"),
    FIELD(assay_problem, hardware, "hardware"),
    FIELD(assay_problem, text, "text", .required = true),
    FIELD(assay_problem, code, "code"),
    INLINE(assay_problem, events, assay_gpu_events_fields));

PART(assay_alert_waiver,
    FIELD(assay_alert_waiver, until, "until"),
    FIELD(assay_alert_waiver, reason, "reason"));

RECORD(assay_alert, ASSAY_RECORD_ALERT,
    FIELD(assay_alert, time, "time", .is_time = true),
    FIELD(assay_alert, code, "code", .required = true),
    ENUM(assay_alert, severity, assay_severity_words, "severity", .required = true),
    FIELD(assay_alert, host, "host"),
    FIELD(assay_alert, device, "device"),
    FIELD(assay_alert, peer, "peer"),
    FIELD(assay_alert, action, "action", .required = true),
    FIELD(assay_alert, text, "text", .required = true),
    FIELD(assay_alert, evidence, "evidence", .holds = ASSAY_SCALAR_VALUES),
    INLINE(assay_alert, workload, assay_workload_fields),
    FIELD(assay_alert, count, "count"),
    FIELD(assay_alert, measured_in, "measured_in"),
    FIELD(assay_alert, waiver, "waiver", .object = &assay_alert_waiver_fields),
    FIELD(assay_alert, gpu, "gpu"),
    FIELD(assay_alert, label, "label"),
    ENUM(assay_alert, basis, basis_words, "basis"));

RECORD(assay_interrupt, ASSAY_RECORD_INTERRUPT,
    FIELD(assay_interrupt, time, "time", .is_time = true),
    FIELD(assay_interrupt, signal, "signal", .required = true));

RECORD(assay_end, ASSAY_RECORD_END,
    FIELD(assay_end, ended, "ended", .is_time = true),
    FIELD(assay_end, exit_status, "exit", .required = true),
    LIST(assay_end, problems, "problems"),
    LIST(assay_end, problem_details, "problem_details", .object = &assay_problem_fields));

/* The findings of the analyses. */

PART(assay_device_ref,
    FIELD(assay_device_ref, id, "device", .required = true),
    FIELD(assay_device_ref, host, "host"),
    FIELD(assay_device_ref, backend, "backend"),
    FIELD(assay_device_ref, name, "name"),
    FIELD(assay_device_ref, uuid, "uuid"),
    FIELD(assay_device_ref, pci, "pci"));

PART(assay_difference,
    FIELD(assay_difference, what, "what", .required = true),
    FIELD(assay_difference, a, "a", .required = true),
    FIELD(assay_difference, b, "b", .required = true));

PART(assay_term,
    FIELD(assay_term, text, "text", .required = true),
    FIELD(assay_term, asked, "asked", .required = true),
    FIELD(assay_term, met, "met", .required = true),
    FIELD(assay_term, worst, "worst"),
    FIELD(assay_term, peak, "limit"),
    FIELD(assay_term, unit, "unit"),
    ENUM(assay_term, better, assay_better_words, "better"));

RECORD(assay_summary, ASSAY_RECORD_SUMMARY,
    FIELD(assay_summary, counts, "counts", .holds = ASSAY_COUNT_VALUES, .required = true),
    LIST(assay_summary, method, "method"),
    LIST(assay_summary, terms, "terms", .object = &assay_term_fields),
    ENUM(assay_summary, verdict, assay_summary_words, "verdict", .required = true),
    FIELD(assay_summary, text, "text", .required = true),
    FIELD(assay_summary, threshold, "threshold"));

RECORD(assay_notice, ASSAY_RECORD_NOTICE,
    ENUM(assay_notice, kind, assay_notice_words, "kind", .required = true),
    FIELD(assay_notice, host, "host"),
    FIELD(assay_notice, text, "text", .required = true),
    FIELD(assay_notice, fault, "fault"));

RECORD(assay_step, ASSAY_RECORD_STEP,
    FIELD(assay_step, part, "part", .required = true),
    FIELD(assay_step, step, "step", .required = true),
    ENUM(assay_step, state, assay_state_words, "state", .required = true),
    FIELD(assay_step, device, "device"),
    FIELD(assay_step, index, "index"),
    FIELD(assay_step, text, "text", .required = true),
    FIELD(assay_step, fault, "fault"));

PART(assay_pair_side,
    FIELD(assay_pair_side, device, "device"),
    FIELD(assay_pair_side, host, "host"),
    FIELD(assay_pair_side, name, "name"),
    FIELD(assay_pair_side, uuid, "uuid"),
    FIELD(assay_pair_side, run, "run"),
    FIELD(assay_pair_side, started, "started"),
    FIELD(assay_pair_side, tag, "tag"));

RECORD(assay_pair, ASSAY_RECORD_PAIR,
    INLINE(assay_pair, device, assay_device_ref_fields),
    FIELD(assay_pair, a, "a", .object = &assay_pair_side_fields),
    FIELD(assay_pair, b, "b", .object = &assay_pair_side_fields),
    LIST(assay_pair, differences, "differences", .object = &assay_difference_fields,
         .required = true));

PART(assay_change_side,
    ENUM(assay_change_side, status, assay_status_words, "status"),
    FIELD(assay_change_side, median, "median"),
    FIELD(assay_change_side, low, "low"),
    FIELD(assay_change_side, high, "high"),
    FIELD(assay_change_side, peak, "limit"),
    FIELD(assay_change_side, reason, "reason"));

RECORD(assay_pool, ASSAY_RECORD_POOL,
    INLINE(assay_pool, workload, assay_workload_fields),
    FIELD(assay_pool, name, "name"),
    FIELD(assay_pool, backend, "backend"),
    FIELD(assay_pool, count, "count", .required = true),
    FIELD(assay_pool, slower, "slower", .required = true),
    FIELD(assay_pool, change, "change"),
    FIELD(assay_pool, low, "low"),
    FIELD(assay_pool, high, "high"),
    ENUM(assay_pool, verdict, assay_change_words, "verdict", .required = true),
    FIELD(assay_pool, fault, "fault"));

RECORD(assay_change, ASSAY_RECORD_CHANGE,
    INLINE(assay_change, device, assay_device_ref_fields),
    INLINE(assay_change, workload, assay_workload_fields),
    FIELD(assay_change, peer, "peer"),
    FIELD(assay_change, a, "a", .object = &assay_change_side_fields),
    FIELD(assay_change, b, "b", .object = &assay_change_side_fields),
    FIELD(assay_change, change, "change"),
    FIELD(assay_change, low, "low"),
    FIELD(assay_change, high, "high"),
    FIELD(assay_change, text, "text"),
    ENUM(assay_change, verdict, assay_change_words, "verdict", .required = true),
    FIELD(assay_change, fault, "fault"));

PART(assay_issue,
    ENUM(assay_issue, kind, assay_issue_words, "kind", .required = true),
    INLINE(assay_issue, workload, assay_workload_fields),
    FIELD(assay_issue, median, "median"),
    FIELD(assay_issue, expected, "expected"),
    FIELD(assay_issue, shortfall, "shortfall"),
    FIELD(assay_issue, peer, "peer"),
    FIELD(assay_issue, what, "what"),
    FIELD(assay_issue, cause, "cause"),
    FIELD(assay_issue, text, "text", .required = true));

RECORD(assay_screened, ASSAY_RECORD_SCREENED,
    INLINE(assay_screened, device, assay_device_ref_fields),
    ENUM(assay_screened, verdict, assay_screened_words, "verdict", .required = true),
    FIELD(assay_screened, measured_in, "measured_in"),
    FIELD(assay_screened, time, "time", .is_time = true),
    FIELD(assay_screened, results, "rows"),
    FIELD(assay_screened, shortfall, "shortfall"),
    FIELD(assay_screened, fault, "fault"),
    FIELD(assay_screened, serial, "serial"),
    FIELD(assay_screened, firmware, "firmware"),
    FIELD(assay_screened, driver, "driver"),
    FIELD(assay_screened, link, "link"),
    FIELD(assay_screened, cause, "cause"),
    LIST(assay_screened, issues, "flaws", .object = &assay_issue_fields));

RECORD(assay_cohort, ASSAY_RECORD_COHORT,
    INLINE(assay_cohort, workload, assay_workload_fields),
    FIELD(assay_cohort, name, "name"),
    FIELD(assay_cohort, backend, "backend"),
    FIELD(assay_cohort, count, "count", .required = true),
    FIELD(assay_cohort, failed, "failed"),
    FIELD(assay_cohort, median, "median"),
    FIELD(assay_cohort, min, "least"),
    FIELD(assay_cohort, max, "most"),
    FIELD(assay_cohort, peak, "limit"),
    FIELD(assay_cohort, sigma, "sigma"),
    FIELD(assay_cohort, cutoff, "cutoff"),
    LIST(assay_cohort, bins, "bins", .required = true));

PART(assay_config_change,
    FIELD(assay_config_change, time, "time", .is_time = true),
    FIELD(assay_config_change, measured_in, "measured_in"),
    LIST(assay_config_change, differences, "differences", .object = &assay_difference_fields,
         .required = true));

PART(assay_episode,
    FIELD(assay_episode, code, "code", .required = true),
    ENUM(assay_episode, severity, assay_severity_words, "severity", .required = true),
    FIELD(assay_episode, first, "first", .is_time = true),
    FIELD(assay_episode, last, "last", .is_time = true),
    FIELD(assay_episode, runs, "runs", .required = true),
    FIELD(assay_episode, measured_in, "measured_in"),
    FIELD(assay_episode, text, "text"));

PART(assay_health_point,
    FIELD(assay_health_point, time, "time", .is_time = true),
    FIELD(assay_health_point, measured_in, "measured_in"),
    FIELD(assay_health_point, temperature_c, "temperature_c"),
    FIELD(assay_health_point, counts, "counts", .object = &assay_counters_fields),
    FIELD(assay_health_point, growth, "growth", .object = &assay_counters_fields),
    LIST(assay_health_point, xids, "xids"));

RECORD(assay_tracked, ASSAY_RECORD_TRACKED,
    INLINE(assay_tracked, device, assay_device_ref_fields),
    FIELD(assay_tracked, runs, "runs", .required = true),
    FIELD(assay_tracked, first, "first", .is_time = true),
    FIELD(assay_tracked, last, "last", .is_time = true),
    LIST(assay_tracked, events, "events", .object = &assay_config_change_fields, .required = true),
    LIST(assay_tracked, episodes, "alerts", .object = &assay_episode_fields),
    LIST(assay_tracked, health, "health", .object = &assay_health_point_fields),
    ENUM(assay_tracked, verdict, assay_trend_words, "verdict", .required = true));

PART(assay_point,
    FIELD(assay_point, time, "time", .is_time = true),
    ENUM(assay_point, status, assay_status_words, "status"),
    FIELD(assay_point, measured_in, "measured_in"),
    FIELD(assay_point, median, "median"));

PART(assay_shift,
    ENUM(assay_shift, kind, assay_shift_words, "kind", .required = true),
    FIELD(assay_shift, began, "began", .is_time = true),
    FIELD(assay_shift, measured_in, "measured_in"),
    LIST(assay_shift, differences, "differences", .object = &assay_difference_fields,
         .required = true),
    FIELD(assay_shift, until, "until", .is_time = true),
    FIELD(assay_shift, from, "from"),
    FIELD(assay_shift, to, "to"),
    FIELD(assay_shift, change, "change"),
    FIELD(assay_shift, text, "text", .required = true));

RECORD(assay_series, ASSAY_RECORD_SERIES,
    INLINE(assay_series, device, assay_device_ref_fields),
    INLINE(assay_series, workload, assay_workload_fields),
    FIELD(assay_series, peer, "peer"),
    FIELD(assay_series, noise, "noise"),
    FIELD(assay_series, change, "change"),
    ENUM(assay_series, verdict, assay_trend_words, "verdict", .required = true),
    FIELD(assay_series, median, "median"),
    FIELD(assay_series, peak, "limit"),
    LIST(assay_series, shifts, "shifts", .object = &assay_shift_fields, .required = true),
    LIST(assay_series, points, "points", .object = &assay_point_fields, .required = true));
/* clang-format on */
/* NOLINTEND(bugprone-sizeof-expression) */
