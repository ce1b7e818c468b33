/*
 * The records that a run writes, as structs. doc/records.md explains each member, and
 * field_table.c gives its key. node_record.h has a host's state, and finding_records.h the
 * analyses' records.
 *
 * A value that is unknown is "" for a text, NaN for a real, -1 for an integer and 0 for an enum;
 * ASSAY_NEW starts a struct so. A record from a file may lack any value, and an enum in it may
 * stand for a word that only a later release knows. Texts are interned, or literals.
 */
#pragma once

#include <math.h>

#include "common/abi/monitor.h"
#include "common/intern.h"
#include "results/workload.h"

#define ASSAY_RECORD_FORMAT 1

/* Each kind of record: its enumerator, and its name in a file and in its struct's name. */
/* clang-format off */
#define ASSAY_RECORD_KINDS(KIND) \
    KIND(ASSAY_RECORD_RUN, run) \
    KIND(ASSAY_RECORD_DEVICE, device) \
    KIND(ASSAY_RECORD_RESULT, result) \
    KIND(ASSAY_RECORD_HEALTH, health) \
    KIND(ASSAY_RECORD_NODE, node) \
    KIND(ASSAY_RECORD_ROUND, round) \
    KIND(ASSAY_RECORD_BURN, burn) \
    KIND(ASSAY_RECORD_ALERT, alert) \
    KIND(ASSAY_RECORD_INTERRUPT, interrupt) \
    KIND(ASSAY_RECORD_END, end) \
    KIND(ASSAY_RECORD_SUMMARY, summary) \
    KIND(ASSAY_RECORD_NOTICE, notice) \
    KIND(ASSAY_RECORD_STEP, step) \
    KIND(ASSAY_RECORD_POOL, pool) \
    KIND(ASSAY_RECORD_PAIR, pair) \
    KIND(ASSAY_RECORD_CHANGE, change) \
    KIND(ASSAY_RECORD_SCREENED, screened) \
    KIND(ASSAY_RECORD_COHORT, cohort) \
    KIND(ASSAY_RECORD_TRACKED, tracked) \
    KIND(ASSAY_RECORD_SERIES, series)
/* clang-format on */

#define ASSAY_KIND_ENUMERATOR(enumerator, name) enumerator,
typedef enum {
    ASSAY_NO_RECORD,
    ASSAY_RECORD_KINDS(ASSAY_KIND_ENUMERATOR) ASSAY_RECORD_KIND_COUNT
} assay_record_kind;

/* Every record starts with this, as `base`. One of an unknown kind has no more, but always `json`.
 */
typedef struct {
    assay_record_kind kind;
    const char *run;
    const char *json; /* its whole line, unknown keys too, if it was read with ASSAY_WITH_JSON */
} assay_record;

typedef enum {
    ASSAY_ANALYSIS_COMPARE = 1,
    ASSAY_ANALYSIS_SCREEN,
    ASSAY_ANALYSIS_HISTORY,
    ASSAY_ANALYSIS_DOCTOR
} assay_analysis_kind;

typedef enum {
    ASSAY_SCOPE_ALL = 1,
    ASSAY_SCOPE_SOME
} assay_scope;

/* What the user chose to run, on the command line or in an option file. */
typedef struct {
    assay_scope devices;    /* ALL unless -d left out a GPU by choice */
    assay_scope backends;   /* ALL unless -b named some */
    assay_scope memory;     /* of a burn: ALL unless --memory was given */
    assay_texts loads;      /* of a burn: those that it holds */
    bool replay;            /* of a burn: it only repeats the work of some finds */
    assay_texts benchmarks; /* those that were asked for by name */
} assay_run_selection;

typedef struct {
    const char *version, *compiler;
} assay_build;

/* How the devices of a host were run. */
typedef enum {
    ASSAY_SCHEDULE_CONCURRENT = 1, /* at once, but in turns where they would disturb each other */
    ASSAY_SCHEDULE_SERIAL,
    ASSAY_SCHEDULE_PARALLEL /* at once, whatever they share */
} assay_schedule;

typedef enum {
    ASSAY_CHECK_PASSIVE = 1, /* it only read the node's state */
    ASSAY_CHECK_QUICK        /* it is the load of --quick: a burn of one short round */
} assay_check_kind;

/* A run's place in an acceptance test, each of whose stages is a run. */
typedef struct {
    const char *accept; /* the test's ID; "" in any other run */
    const char *name;
    int32_t number, count; /* from 1 */
} assay_stage;

/* The first record of a run, or of an analysis. */
typedef struct {
    assay_record base;
    int64_t format;
    const char *started;
    assay_texts command;
    assay_build build;
    const char *tag, *job, *host, *cpu, *os, *mpi;
    int32_t ranks, nodes;
    double burn_seconds;
    assay_run_selection selection;
    assay_schedule schedule;
    assay_check_kind check;
    assay_stage stage;
    bool strict;
    int32_t pid;         /* of the process that writes the run */
    const char *boot_id; /* of the kernel, and the PID namespace, in which that runs */
    assay_analysis_kind analysis;
} assay_run;

/* The part of the hardware whose peak rate bounds a case. */
typedef enum {
    ASSAY_NO_PEAK,
    ASSAY_PEAK_MEMORY,
    ASSAY_PEAK_LOCAL,
    ASSAY_PEAK_BUS,
    ASSAY_PEAK_FP32,
    ASSAY_PEAK_FP64,
    ASSAY_PEAK_FP16,
    ASSAY_PEAK_INT32,
    ASSAY_PEAK_TENSOR_FP64,
    ASSAY_PEAK_TENSOR_TF32,
    ASSAY_PEAK_TENSOR_FP16,
    ASSAY_PEAK_TENSOR_BF16,
    ASSAY_PEAK_TENSOR_FP8,
    ASSAY_PEAK_TENSOR_INT8,
    ASSAY_PEAK_KINDS
} assay_peak_kind;

typedef struct {
    double of[ASSAY_PEAK_KINDS]; /* in 10^9 bytes or operations a second */
} assay_device_peaks;

typedef enum {
    ASSAY_DEVICE_GPU = 1,
    ASSAY_DEVICE_CPU
} assay_device_kind;

typedef enum {
    ASSAY_ECC_ON = 1,
    ASSAY_ECC_OFF
} assay_ecc_mode;

typedef struct {
    int16_t generation, width;
} assay_pcie_speed;
typedef ASSAY_LIST(assay_pcie_speed) assay_pcie_speeds;

/* One PCIe link: the addresses of its two ends, and the best that each supports. */
typedef struct {
    const char *device; /* a card, or the upstream port of a switch */
    const char *port;   /* a root port, or a downstream port of a switch; "" if none is shown */
    assay_pcie_speed device_max, port_max;
} assay_pcie_hop;

/* The links from a card to its root port, the card's own first. */
typedef struct {
    ASSAY_LIST(assay_pcie_hop) links;
    bool is_virtual; /* a hypervisor has made up the ports, or shows none */
} assay_pcie_path;

/* A device, as one back end reaches it. */
typedef struct {
    assay_record base;
    int32_t rank, shared_by;
    const char *id; /* HOST/BACKEND:ID, by which other records name it */
    const char *host, *backend;
    int32_t index, platform;
    assay_device_kind kind;
    const char *name, *vendor, *uuid, *pci, *driver, *runtime, *toolkit, *firmware;
    const char *model; /* its name in the table of models */
    assay_ecc_mode ecc;
    const char *compute_capability, *architecture, *pci_device_id;
    int32_t partition;
    int32_t units, threads;
    const char *cores, *isa, *warning;
    int64_t clock_mhz, memory_bytes, cache_bytes;
    const char *link;
    assay_pcie_path pcie;
    assay_device_peaks peaks;
    const char *serial, *parent;
    double power_limit_w, default_power_limit_w;
    const char *part_number;
    int32_t module_id;
    int32_t nvlinks;        /* that were up when the run began */
    double nvlink_gb_per_s; /* of each, each way, as the driver gives it: 26.562 on an H100 */
} assay_device;

typedef enum {
    ASSAY_STATUS_PASSED = 1,
    ASSAY_STATUS_WRONG,
    ASSAY_STATUS_ERROR,
    ASSAY_STATUS_TIMEOUT,
    ASSAY_STATUS_UNSUPPORTED,
    ASSAY_STATUS_INTERRUPTED /* only of a burn */
} assay_status;

typedef enum {
    ASSAY_SPEED_OK = 1,
    ASSAY_SPEED_SLOW,
    ASSAY_SPEED_UNKNOWN
} assay_speed_verdict;

/* Whose fault an error or a time-out is. Where that is unknown, it counts as the device's. */
typedef enum {
    ASSAY_BLAME_DEVICE = 1,
    ASSAY_BLAME_DRIVER,
    ASSAY_BLAME_OTHER_USER,
    ASSAY_BLAME_ASSAY,   /* or its surroundings: a resource limit, a full disk */
    ASSAY_BLAME_DEADLINE /* nobody's: the run's time was up */
} assay_blame;

/* Why a result is slow. Of several causes, the first here counts. */
typedef enum {
    ASSAY_CAUSE_POWER_BRAKE = 1,
    ASSAY_CAUSE_HEAT,
    ASSAY_CAUSE_HARDWARE, /* another slowdown, or a power cap far above the draw */
    ASSAY_CAUSE_SHARED,
    ASSAY_CAUSE_SETTING, /* a lowered power limit, or a clock that is set or locked */
    ASSAY_CAUSE_LINK,
    ASSAY_CAUSE_NOT_FOUND
} assay_cause_kind;

typedef enum {
    ASSAY_TIMER_DEVICE = 1,
    ASSAY_TIMER_HOST
} assay_timer;

/* What lies between the cards of a result, from the fastest route to the slowest. */
typedef enum {
    ASSAY_ROUTE_NVSWITCH = 1,
    ASSAY_ROUTE_NVLINK,      /* links from card to card: a mesh, or a bridge */
    ASSAY_ROUTE_PCIE_SWITCH, /* PCIe, below one root port */
    ASSAY_ROUTE_PCIE_HOST,   /* PCIe, through the processor */
    ASSAY_ROUTE_PCIE_NUMA    /* the same, from one NUMA node or socket to another */
} assay_route;

/* Whether two cards reach each other's memory. Unless they do, copies pass through the host's. */
typedef enum {
    ASSAY_PEER_ACCESS_DIRECT = 1,
    ASSAY_PEER_ACCESS_NONE,
    ASSAY_PEER_ACCESS_EXHAUSTED /* one of them has as many peers as a card may have */
} assay_peer_access;

/* How a result's data stood to the last-level cache. */
typedef enum {
    ASSAY_CACHE_IRRELEVANT,
    ASSAY_CACHE_FITS,    /* it stayed there */
    ASSAY_CACHE_FLUSHED, /* much of it would fit, so the cache was flushed before each sample */
    ASSAY_CACHE_PARTLY   /* it is too near the cache's size for a pure figure of the memory */
} assay_cache_fit;

/* A GPU's sensors while a result's samples were taken. They are small, as a fleet has millions. */
typedef struct {
    int32_t readings, pcie_replays;
    unsigned throttled_by; /* ASSAY_THROTTLE_ bits */
    int16_t clock_mhz, memory_clock_mhz, power_w, temperature_c;
    int16_t link_generation, link_width, other_processes;
} assay_sensors;

typedef struct {
    double error, tolerance;
    int64_t checked, wrong, first_wrong;
    int64_t executions;
    const char *partial;
} assay_check_summary;

/* One end of a pair of the rail test, as NCCL connected it. */
typedef struct {
    int32_t rail;          /* the card's place in its node; counterparts have the same */
    const char *transport; /* IB, Socket, or the name of a plugin or of a way without a network */
    const char *adapter;   /* mlx5_0:1; several are joined by plus signs */
    const char *offered;   /* all the RDMA ports that NCCL could choose from */
    bool gpudirect;
    bool rdma_refused; /* by the user's settings */
    bool in_use;       /* only of the far end: other processes had its card */
} assay_rail_end;

/* How a result was measured and checked. The analyses do without it. */
typedef struct {
    const char *library;
    const char *remedy; /* of an unsupported result: the end of its `reason` that says what to do */
    double compute_seconds, communication_seconds, host_seconds;
    double flops, bytes;
    int64_t work;
    assay_reals seconds;
    int64_t repeats;
    double transfer_seconds, median_with_transfers;
    double burst;
    assay_check_summary check;
    assay_values answer;
} assay_result_detail;

/* One workload on one device. Only a result that passed has a median, or any of those figures. */
typedef struct {
    assay_record base;
    const char *time, *device;
    const assay_workload *workload;
    int32_t rank, peer_rank;
    const char *peer, *culprit; /* devices: a link's far end, and that which made several fail */
    assay_status status;
    assay_speed_verdict verdict;
    const char *reason, *cause, *note;
    double median, low, high, peak, expected, threshold, joules_per_work;
    double alone; /* the rate without the load that ran beside the work */
    assay_route route;
    assay_peer_access peer_access;
    assay_blame blame;
    assay_cause_kind cause_kind;
    assay_timer timer;
    assay_cache_fit cache;
    ASSAY_LIST(assay_rail_end) ends; /* of `rail`: the device's, and then the peer's */
    assay_sensors sensors;
    assay_pcie_speeds pcie_speeds; /* of the links of its device's path, as its copies ended */
    bool above_peak; /* the median is above the nominal peak, which is therefore not given */
    bool threshold_measured; /* the verdict rests on measurements of the model */
    bool confirmed;          /* it was slow, and again when it was measured once more */
    bool altered;            /* never stored: the reader has recomputed a median that was wrong */
    const assay_result_detail *detail; /* never NULL; blank unless read with ASSAY_WITH_DETAILS */
} assay_result;

typedef struct {
    int64_t of[ASSAY_COUNTERS];
} assay_counters;

/* The faults that a GPU's driver reports besides Xid events: a bit each. */
enum {
    ASSAY_CONDITION_UNCORRECTED_ECC = 1, /* that count grew */
    ASSAY_CONDITION_REMAP_FAILED = 2,
    ASSAY_CONDITION_REMAP_PENDING = 4,
    ASSAY_CONDITION_NEEDS_RESET = 8,
    ASSAY_CONDITION_LOST = 16,
    ASSAY_CONDITION_OTHER = 32
};

typedef struct {
    assay_integers xids; /* each kind of Xid event during the run, harmless ones too */
    unsigned conditions;
} assay_gpu_events;

/* A monitored GPU's error counters and faults, at the end of a run. */
typedef struct {
    assay_record base;
    int32_t rank, shared_by;
    const char *time, *device;
    assay_counters counts, growth;
    assay_texts faults;
    assay_gpu_events events;
    bool partial, xids_unwatched;
} assay_health;

/* A wrong value that a burn found. Only those of a `burn` record say when. */
typedef struct {
    int64_t index, got, expected;
    int64_t unit, warp, lane; /* the SM or core, and the place in it */
    const char *operation;
    int64_t seed; /* of the work that --replay repeats */
    double temperature_c;
    const char *case_name;
    int64_t round;
    double elapsed_seconds;
    const char *time;
} assay_find;
typedef ASSAY_LIST(assay_find) assay_finds;

/* One phase of one round of a burn. */
typedef struct {
    assay_record base;
    int32_t rank, shared_by;
    const char *time, *device;
    int64_t round;
    double elapsed_seconds;
    const char *case_name;
    assay_values params;
    assay_status status;
    assay_blame blame;
    const char *reason, *unit, *cause;
    double median, threshold;
    assay_speed_verdict verdict;
    assay_cause_kind cause_kind;
    assay_sensors sensors;
    int64_t checked, wrong;
    assay_finds finds;
    int64_t seed;
    assay_values operations; /* how many of each kind were checked */
    const char *digest;      /* of the work that is the same in every burn */
} assay_round;

/* How much slower one case was at the end of a burn than at its start. */
typedef struct {
    double first, last, share_lost;
    const char *case_name, *unit, *cause;
} assay_slowdown;

/* A whole burn of one device. */
typedef struct {
    assay_record base;
    int32_t rank, shared_by;
    const char *time, *device;
    assay_status status;
    assay_speed_verdict verdict; /* slow if any round is */
    const char *reason, *cause;
    int64_t rounds, bytes, wrong;
    double elapsed_seconds, window_seconds, peak_temperature_c, peak_power_w;
    assay_finds finds;
    ASSAY_LIST(assay_slowdown) slowdowns;
    int64_t seed;            /* from which those of its rounds follow */
    assay_values operations; /* of all rounds */
    const char *digest;
} assay_burn;

/* A fault that belongs to no result, taken apart. */
typedef struct {
    const char *host;        /* where it arose; "" if that is no one host */
    int32_t rank;            /* that reported it, in a run of several */
    const char *hardware;    /* the GPU that it is about, if any, as assay_device_hardware has it */
    const char *text;        /* without any of those */
    const char *code;        /* of the rule that it is evidence for */
    assay_gpu_events events; /* that it reports of that GPU */
} assay_problem;

/* From the worst to the least. */
typedef enum {
    ASSAY_SEVERITY_FAIL = 1,
    ASSAY_SEVERITY_ERROR,
    ASSAY_SEVERITY_INCOMPLETE,
    ASSAY_SEVERITY_WARN
} assay_severity;

typedef struct {
    const char *until, *reason;
} assay_alert_waiver;

/* What an alert rests on that the records of its own file do not have. */
typedef enum {
    ASSAY_BASIS_SAVED = 1, /* the node's earlier runs */
    ASSAY_BASIS_REQUIREMENT
} assay_alert_basis;

/* What the judge holds against a device, a host or a run. health/rules.h has the codes. */
typedef struct {
    assay_record base;
    const char *time; /* of the evidence */
    const char *code;
    assay_severity severity;
    const char *host, *device, *peer;
    const char *action, *text;
    const assay_workload *workload;
    assay_values evidence;
    int64_t count;           /* how many pieces of evidence it stands for */
    const char *measured_in; /* the run that has the evidence */
    assay_alert_waiver waiver;
    int32_t gpu;       /* the device's number in its host */
    const char *label; /* a few words for a drain reason; "" where the rule's own will do */
    assay_alert_basis basis;
} assay_alert;

/* Says that a signal stopped the run, which therefore has no `end`. */
typedef struct {
    assay_record base;
    const char *time;
    int32_t signal;
} assay_interrupt;

/* The last record of a run. A run without one was interrupted. */
typedef struct {
    assay_record base;
    const char *ended;
    int32_t exit_status;
    assay_texts problems;                      /* as the user is told them */
    ASSAY_LIST(assay_problem) problem_details; /* one for each of `problems` */
} assay_end;

/* Makes a `run` record with a new ID, the present time, this command line and the build. */
assay_run *assay_run_new(assay_arena *arena, int argc, char *const *argv);

/* Gives a run the name and the operating system of this host. */
void assay_run_set_host(assay_run *run);

/* Returns the present time as records spell it: 2026-01-31T09:00:00Z. */
const char *assay_time_now(void);

/* Spells so a time that is given in seconds since 1970. */
const char *assay_time_text(double seconds);

/* Returns such a time in seconds since 1970; NaN if the text is none. */
double assay_time_seconds(const char *time);

/* Whether a record is of a kind that only a later release knows. */
static inline bool assay_record_is_foreign(const assay_record *record)
{
    return record->kind >= ASSAY_RECORD_KIND_COUNT;
}

/* These take a value that is unknown as 0. */
static inline uint64_t assay_count_or_zero(int64_t count)
{
    return count < 0 ? 0 : (uint64_t)count;
}

static inline double assay_real_or_zero(double real)
{
    return isnan(real) ? 0 : real;
}

/* Returns what tells this boot and PID namespace from all others; "" if it cannot be read. */
const char *assay_boot_id(void);

/* Whether two names are one host's: alike but for letter case, or for a domain that one lacks. */
bool assay_is_same_host(const char *a, const char *b);

/* A status that is unknown counts as a failure. */
static inline bool assay_status_is_failure(assay_status status)
{
    return status != ASSAY_STATUS_PASSED && status != ASSAY_STATUS_UNSUPPORTED;
}

/* Whether the record says that it passed, and yet has no rate that can be used. */
static inline bool assay_result_lacks_rate(const assay_result *result)
{
    return result->status == ASSAY_STATUS_PASSED &&
           !(result->median > 1e-100 && result->median < 1e100);
}

static inline bool assay_result_is_slow(const assay_result *result)
{
    return result->status == ASSAY_STATUS_PASSED && result->verdict == ASSAY_SPEED_SLOW;
}

/* Whether all ranks of a job made the result together, rather than one alone or a pair. */
bool assay_result_is_cooperative(const assay_result *result);

/* Returns the share of its peak that a result reached, 1 being all of it; NaN if unknown. */
double assay_result_share(const assay_result *result);

/* Returns the median time of one execution; 0 unless the result passed and has samples. */
double assay_result_seconds(const assay_result *result);

/* Returns the time that all samples of a result took together; 0 without its detail. */
double assay_result_timed_seconds(const assay_result *result);

/* Returns what the median must be, going by the work and the samples; NaN if they do not say. */
double assay_result_recomputed(const assay_result *result);

/* The loads of a burn. Each is one case, but for the arithmetic, which has one for each type. */
typedef enum {
    ASSAY_LOAD_ARITHMETIC,
    ASSAY_LOAD_MEMORY,
    ASSAY_LOAD_UNITS,
    ASSAY_BURN_LOADS
} assay_load_kind;
extern const char *const assay_burn_loads[ASSAY_BURN_LOADS];

/* Returns the load to which a case of a burn belongs. */
assay_load_kind assay_burn_load_of(const char *case_name);

/* Whether a case of a burn is one of the arithmetic's short phases, of a type other than bf16. */
bool assay_burn_is_other_type(const char *case_name);

/* Whether a burn was to hold this load. One that does not list its loads had no `units`. */
bool assay_burn_holds(const assay_run *burn, assay_load_kind load);

/* Whether a burn had every load that its release has, and is no replay. */
bool assay_burn_is_whole(const assay_run *burn);

/* Whether a burn, which is no replay, had every load of an earlier one. */
bool assay_burn_repeats_loads(const assay_run *later, const assay_run *earlier);

/* Whether a burn passed, and names no cause of its own or of a slowdown. */
bool assay_burn_is_clean(const assay_burn *burn);

/* Fills in the device's host and back end from its ID, where it lacks them. */
void assay_device_complete(assay_device *device);

/* A device whose vendor is not recorded counts as NVIDIA's. */
bool assay_is_nvidia(const assay_device *device);

/*
 * Returns what stays the same through any back end and, if it can, in another host: a UUID, a
 * serial number, or else HOST/ID. Only NVIDIA's UUIDs count, as others make theirs from the PCI
 * address.
 */
const char *assay_device_hardware(const assay_device *device);

/*
 * Returns a name that is the same for every back end that reaches one GPU or CPU of one host. A CPU
 * has several IDs where several OpenCL platforms offer it.
 */
const char *assay_device_on_host(const assay_device *device);
