/*
 * The records that compare, screen, history and the doctor write. They follow the rules of
 * record.h. Changes and shortfalls are fractions of speed: 0.05 is 5%, also where lower is better.
 */
#pragma once

#include "results/node_record.h"

/* The device that a finding is about. */
typedef struct {
    const char *id, *host, *backend, *name, *uuid, *pci;
} assay_device_ref;

/* Something that differs between two runs of a device, such as its driver. */
typedef struct {
    const char *what, *a, *b;
} assay_difference;
typedef ASSAY_LIST(assay_difference) assay_differences;

typedef enum {
    ASSAY_SUMMARY_PASS = 1,
    ASSAY_SUMMARY_FAIL,
    ASSAY_SUMMARY_WORSE,
    ASSAY_SUMMARY_UNDECIDED
} assay_summary_verdict;

/* One of screen's requirements, and how many devices or hosts met it. */
typedef struct {
    const char *text;
    int64_t asked, met;
    double worst, peak;
    const char *unit;
    assay_better better;
} assay_term;

typedef struct {
    assay_record base;
    assay_summary_verdict verdict;
    const char *text;
    assay_values counts; /* of the findings, by the word for their verdict */
    double threshold;
    assay_texts method;
    ASSAY_LIST(assay_term) terms;
} assay_summary;

typedef enum {
    ASSAY_NOTICE_ABSENT = 1,
    ASSAY_NOTICE_COUNT,
    ASSAY_NOTICE_REQUIREMENT,
    ASSAY_NOTICE_RUN,
    ASSAY_NOTICE_SMALL_COHORT,
    ASSAY_NOTICE_MIXED
} assay_notice_kind;

/* A finding that is about no one device. */
typedef struct {
    assay_record base;
    assay_notice_kind kind;
    const char *host, *text;
    bool fault;
} assay_notice;

typedef enum {
    ASSAY_STATE_FINE = 1,
    ASSAY_STATE_ABSENT,
    ASSAY_STATE_BROKEN
} assay_state;

/* One of the doctor's checks. */
typedef struct {
    assay_record base;
    const char *part, *step;
    assay_state state;
    const char *device;
    int32_t index;
    const char *text;
    bool fault;
} assay_step;

/* A device and its latest run, on one side of a comparison. */
typedef struct {
    const char *device, *host, *name, *uuid, *run, *started, *tag;
} assay_pair_side;

/* A device of compare's A and its match in B. The `change` records about it follow. */
typedef struct {
    assay_record base;
    assay_device_ref device;
    assay_pair_side a, b;
    assay_differences differences;
} assay_pair;

typedef enum {
    ASSAY_CHANGE_FASTER = 1,
    ASSAY_CHANGE_SLOWER,
    ASSAY_CHANGE_SAME,
    ASSAY_CHANGE_UNDECIDED,
    ASSAY_CHANGE_FAILED,
    ASSAY_CHANGE_FAILING,
    ASSAY_CHANGE_FIXED,
    ASSAY_CHANGE_ONLY_A,
    ASSAY_CHANGE_ONLY_B,
    ASSAY_CHANGE_INCOMPARABLE
} assay_change_verdict;

/* A result on one side of a comparison. Its status is unknown where that side has none. */
typedef struct {
    assay_status status;
    double median, low, high, peak;
    const char *reason;
} assay_change_side;

typedef struct {
    assay_record base;
    assay_device_ref device;
    const assay_workload *workload;
    const char *peer;
    assay_change_side a, b;
    double change, low, high;
    const char *text;
    assay_change_verdict verdict;
    bool fault;
} assay_change;

/* The change of one workload over all paired devices of one model and back end. */
typedef struct {
    assay_record base;
    const assay_workload *workload;
    const char *name, *backend;
    int64_t count, slower; /* how many results were compared, and how many are lower in B at all */
    double change, low, high;
    assay_change_verdict verdict; /* faster, slower, same or undecided */
    bool fault;
} assay_pool;

typedef enum {
    ASSAY_ISSUE_FAILED = 1,
    ASSAY_ISSUE_MISSING,
    ASSAY_ISSUE_SLOW,
    ASSAY_ISSUE_REQUIREMENT,
    ASSAY_ISSUE_DIFFERS
} assay_issue_kind;

/* Something that screen holds against a device. */
typedef struct {
    assay_issue_kind kind;
    const assay_workload *workload;
    double median, expected, shortfall;
    const char *peer, *what, *cause, *text;
} assay_issue;
typedef ASSAY_LIST(assay_issue) assay_issues;

typedef enum {
    ASSAY_SCREENED_SUSPECT = 1,
    ASSAY_SCREENED_CLEAR,
    ASSAY_SCREENED_UNJUDGED
} assay_screened_verdict;

typedef struct {
    assay_record base;
    assay_device_ref device;
    assay_screened_verdict verdict;
    const char *measured_in, *time;
    int64_t results;
    double shortfall;
    bool fault;
    const char *serial, *firmware, *driver, *link, *cause;
    assay_issues issues;
} assay_screened;

/* One workload on all devices of one model and back end. */
typedef struct {
    assay_record base;
    const assay_workload *workload;
    const char *name, *backend;
    int64_t count, failed;
    double median, min, max, peak, sigma, cutoff;
    assay_integers bins;
} assay_cohort;

/* These go from the best to the worst, but for the last, which does not count. */
typedef enum {
    ASSAY_TREND_UNDECIDED = 1,
    ASSAY_TREND_STEADY,
    ASSAY_TREND_BETTER,
    ASSAY_TREND_WORSE,
    ASSAY_TREND_FAILING,
    ASSAY_TREND_ABANDONED
} assay_trend_verdict;

/* A run whose device or build differs from that of the run before. */
typedef struct {
    const char *time, *measured_in;
    assay_differences differences;
} assay_config_change;

/* An alert that runs of a device raised, one after another, when each is judged by itself. */
typedef struct {
    const char *code;
    assay_severity severity; /* the worst */
    const char *first, *last;
    int64_t runs;
    const char *measured_in, *text; /* of the latest that was the worst */
} assay_episode;

/* What one run learned of a GPU's health. */
typedef struct {
    const char *time, *measured_in;
    double temperature_c;          /* the highest */
    assay_counters counts, growth; /* since the run before, or else during this one */
    assay_integers xids;
} assay_health_point;

/* A device's history. The `series` records about it follow. */
typedef struct {
    assay_record base;
    assay_device_ref device;
    int64_t runs;
    const char *first, *last;
    ASSAY_LIST(assay_config_change) events;
    ASSAY_LIST(assay_episode) episodes;
    ASSAY_LIST(assay_health_point) health;
    assay_trend_verdict verdict;
} assay_tracked;

typedef struct {
    const char *time;
    assay_status status;
    const char *measured_in;
    double median;
} assay_point;

typedef enum {
    ASSAY_SHIFT_STEP = 1,
    ASSAY_SHIFT_DRIFT,
    ASSAY_SHIFT_LATEST,
    ASSAY_SHIFT_FAILURE
} assay_shift_kind;

typedef struct {
    assay_shift_kind kind;
    const char *began, *measured_in, *until;
    assay_differences differences;
    double from, to, change;
    const char *text;
} assay_shift;

/* One workload on one device, over time. */
typedef struct {
    assay_record base;
    assay_device_ref device;
    const assay_workload *workload;
    const char *peer;
    assay_trend_verdict verdict;
    double noise, change, median, peak;
    ASSAY_LIST(assay_shift) shifts;
    ASSAY_LIST(assay_point) points;
} assay_series;

static inline assay_device_ref assay_device_ref_of(const assay_device *device)
{
    return (assay_device_ref){ device->id,   device->host, device->backend,
                               device->name, device->uuid, device->pci };
}

/* Defines assay_as_result and the like, which return NULL for a record of another kind. */
#define ASSAY_DEFINE_CAST(enumerator, name)                                                        \
    static inline const assay_##name *assay_as_##name(const assay_record *record)                  \
    {                                                                                              \
        return record->kind == (enumerator) ? (const assay_##name *)record : NULL;                 \
    }
ASSAY_RECORD_KINDS(ASSAY_DEFINE_CAST)
