/* What the files of assay compare share. compare.c calls them in the order of this header. */
#pragma once

#include "analysis/compare/compare.h"
#include "analysis/compare/significance.h"

typedef ASSAY_LIST(const assay_alert *) assay_alert_list;

/* A or B, and what the judge says of it. */
typedef struct {
    const assay_fleet *fleet;
    assay_judgement *judgement;
    ASSAY_MAP(const assay_device_run *) by_id;
    ASSAY_MAP(assay_alert_list) failures; /* the alerts that fail a device, by hardware */
    assay_alert_list others;              /* the alerts of hosts and runs, and of lost devices */
} assay_compared_side;

/* One side of a match is NULL if that fleet lacks the device. */
typedef struct {
    const assay_fleet_device *a, *b;
} assay_device_match;
typedef ASSAY_LIST(assay_device_match) assay_device_matches;

/* One side's results of one workload on one device or link. */
typedef struct {
    const assay_device_result *latest;
    const assay_device_run *entry; /* that has the latest */
    assay_reals logs;              /* of the speeds in its runs, oldest first */
} assay_result_series;

typedef struct {
    assay_findings *findings;
    double threshold, noise;
    assay_arena arena;
    assay_compared_side a, b;
    assay_tally recorded; /* the alerts of B that a `change` record stands for */
    ASSAY_MAP(struct assay_pooled_rates) pools;
    size_t vanished;              /* devices */
    const assay_pool *worst_pool; /* of those that are slower */
    size_t slower_pools;
} assay_comparison;

/* side_alerts.c: judges each side, and holds against B what no run of it could have cleared. */
void assay_compare_judge_sides(assay_comparison *c);

/* Whether an alert fails the device, or else the host, for this failed result of B's. */
bool assay_compare_claim_failure(assay_comparison *c, const assay_device_run *entry,
                                 const assay_result *result);

/* Adds a `change` of the benchmark `health` for each alert that fails the device and has none. */
void assay_compare_add_health(assay_comparison *c, const assay_device *device,
                              const assay_device_match *match);

/* Adds a notice for each alert of either side that is about no present device. */
void assay_compare_add_notices(assay_comparison *c);

/* match_devices.c: pairs the devices, and raises the alerts for those that B has lost. */
assay_device_matches assay_compare_match_devices(assay_comparison *c);

/* match_results.c: adds a `change` for each result, and raises an alert if B lacks some of A's. */
void assay_compare_match_results(assay_comparison *c, const assay_device *device,
                                 const assay_device_match *match);

/* regressions.c: keeps two rates of one workload. Their `change` has no verdict until the test. */
void assay_compare_add_rates(assay_comparison *c, assay_change *change,
                             const assay_result_series *a, const assay_result_series *b);

/* Tests all rates, adds the `pool` records, and raises the regressions. */
void assay_compare_test_rates(assay_comparison *c);

static inline bool assay_alert_is_fault(const assay_alert *alert)
{
    return alert->severity == ASSAY_SEVERITY_FAIL && !assay_alert_is_waived(alert);
}

static inline const assay_hardware *assay_compared_hardware(const assay_compared_side *side,
                                                            const char *hardware)
{
    return ASSAY_MAP_FIND(side->judgement->timeline.hardware, hardware);
}

static inline const assay_host *assay_compared_host(const assay_compared_side *side,
                                                    const char *name)
{
    return ASSAY_MAP_FIND(side->judgement->timeline.hosts, name);
}

/* Says what a pool lost: "gemm/bf16 is 6.0% slower in the median, and slower on 512 of 512 ...". */
const char *assay_compare_describe_loss(const assay_pool *pool);
