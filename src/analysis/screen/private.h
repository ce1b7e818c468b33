/* What the parts of assay screen share. */
#pragma once

#include "analysis/screen/screen.h"

/* An issue of a device, with the severity of the alert that it comes from. */
typedef struct {
    assay_issue issue;
    assay_severity severity;
} assay_graded_issue;

/* A GPU or CPU through one back end, and what is wrong with it. */
typedef struct {
    const assay_hardware *hardware;
    const assay_device *record;     /* of its latest run */
    const assay_device_run *latest; /* that is no burn, unless all are */
    /* Its own current results, sorted by workload. A burn has its two slowest rounds here. */
    ASSAY_LIST(const assay_result *) results;
    size_t result_count; /* as its runs wrote them, with those of its links */
    ASSAY_LIST(assay_graded_issue) issues;
    double shortfall;
    bool judged; /* it was held against the others of its model, or against a requirement */
} assay_screened_device;

/* One end of a link. */
typedef struct {
    const char *id;
    const assay_device_run *entry; /* NULL if the run has no record of it */
    bool retested;                 /* a later run has measured the case on it */
} assay_link_end;

/* A current result of two devices, or of all ranks together: then only the writer is an end. */
typedef struct {
    const assay_result *result;
    assay_link_end ends[2];
    bool within_host;
} assay_link;

/* An alert of screen's own that is yet to be raised. Its figures are NaN if it has none. */
typedef struct {
    assay_subject subject;
    const char *text, *cause, *peer;
    double median, expected, shortfall;
} assay_pending_alert;

/* The state of one screening. */
typedef struct {
    const assay_db *db;
    const assay_timeline *timeline;
    double threshold;
    assay_findings *findings;
    assay_arena scratch;
    ASSAY_MAP(assay_screened_device) devices; /* by hardware and back end; none that is replaced */
    ASSAY_MAP(assay_screened_device *) by_id;
    ASSAY_LIST(assay_link) links;
    ASSAY_LIST(assay_pending_alert) pending;
    ASSAY_LIST(assay_cohort *) cohorts; /* in the findings' arena */
    assay_tally doubtful_hosts; /* have an alert that keeps their devices from being clear */
    size_t superseded;          /* runs of a device that have no current result */
} assay_screening;

/* The devices that requirements are about, by their hardware. */
typedef ASSAY_MAP(assay_screened_device *) assay_counted_devices;

/* current.c lists the devices and links with the results that no later run has replaced. */
void assay_screen_find_current(assay_screening *screening);

/* A device's results of one workload. It has several if ranks share it, or in a burn. */
typedef struct {
    const assay_result *const *items; /* those that passed, slowest first; unsupported; failed */
    size_t count;
    const assay_result *typical; /* the median or, of a burn, the second slowest; NULL if none */
} assay_result_group;

/* Moves a group, which starts zeroed, to the device's next workload. Returns false at the end. */
bool assay_next_result_group(const assay_screened_device *device, assay_result_group *group);

static inline bool assay_is_present(const assay_screened_device *device)
{
    return device->hardware->presence == ASSAY_HARDWARE_PRESENT;
}

/* Returns the device that has had this ID, or NULL. */
assay_screened_device *assay_screened_device_of(const assay_screening *screening, const char *id);

/* alerts.c raises screen's alerts, and turns all alerts into issues and notices. */
void assay_screen_add(assay_screening *screening, assay_subject subject, const char *format, ...)
    ASSAY_PRINTF(3, 4);

/* A result that is slower than `expected`, which `what` names. All after that may be left out. */
typedef struct {
    const assay_result *result;
    double expected;
    const char *what;
    const char *hint; /* at the cause */
    const char *peer;
} assay_shortfall;

void assay_screen_add_shortfall(assay_screening *screening, assay_subject subject,
                                assay_shortfall shortfall);

/* Returns the subject of an alert on the device that wrote the result, in the result's run. */
assay_subject assay_subject_of_result(const assay_screening *screening, assay_rule_id rule,
                                      const assay_result *result);

/* Gives the judge's alerts to their devices and to notices. Call it before screen raises any. */
void assay_screen_take_alerts(assay_screening *screening);

/* Raises the pending alerts, and does the same with those. */
void assay_screen_raise_pending(assay_screening *screening);

/* models.c holds each device against the others of its model and back end. */
void assay_screen_models(assay_screening *screening);

/* digests.c holds the digest of each device's burns against those of the others like it. */
void assay_screen_digests(assay_screening *screening);

/* links.c holds each link, and each host's own collective, against the others of its kind. */
void assay_screen_links(assay_screening *screening);

/* rails.c finds the accepted hosts that the rail test has left out. */
void assay_screen_rails(assay_screening *screening);

typedef struct {
    const assay_link *link;
    assay_shortfall shortfall;
    assay_severity severity;    /* 0 for the rule's */
    bool may_be_design;         /* it only warns if both its ends have several slow links */
    const assay_tally *cleared; /* hosts that were fast enough with others; it may be NULL */
} assay_slow_link;
typedef ASSAY_LIST(assay_slow_link) assay_slow_links;

/* Adds each link's alert to its common end, or else to both. Returns how many links got one. */
size_t assay_screen_blame_links(assay_screening *screening, const assay_slow_links *slow,
                                assay_rule_id rule, const char *variant);

/* Marks the devices that took part in a link's result as judged. */
void assay_screen_mark_link(assay_screening *screening, const assay_link *link);

/* requirements.c checks all requirements. It raises what is pending, as some forbid alerts. */
void assay_screen_requirements(assay_screening *screening, const assay_requirements *requirements);

/*
 * Where the usual driver, VBIOS or power limit is against a requirement, the devices that meet it
 * only warn for differing. Call it before the judge's alerts are taken.
 */
void assay_screen_excuse_required(assay_screening *screening,
                                  const assay_requirements *requirements);

/* Adds a line to the summary's account of the requirements. */
assay_term *assay_screen_add_term(assay_screening *screening, const char *text, size_t asked,
                                  size_t met);

/* rates.c checks the requirements on rates, and hosts.c that each host has reported, and lately. */
void assay_screen_rates(assay_screening *screening, const assay_counted_devices *devices,
                        const assay_requirements *requirements);
void assay_screen_hosts(assay_screening *screening, const assay_counted_devices *devices,
                        const assay_texts *expected);
