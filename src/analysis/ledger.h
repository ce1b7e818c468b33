/* The results of many runs, without their samples, and small enough for a million of them. */
#ifndef ASSAY_ANALYSIS_LEDGER_H
#define ASSAY_ANALYSIS_LEDGER_H

#include <stdint.h>

#include "analysis/findings.h"
#include "analysis/screen/telemetry_diff.h"
#include "health/attribution.h"
#include "results/json.h"

/* One result. A figure that it lacks is NaN, and a text is empty. */
typedef struct {
    double median, low, high, limit;
    const char *status, *reason, *cause, *peer, *culprit;
    uint32_t work; /* its place in the ledger's `works` */
    int rank;
    assay_row_outcome outcome;
    bool host_timed, in_cache, above_limit;
    bool of_several; /* ranks made it together, and one of them wrote it */
    bool joint;      /* all ranks did */
    bool borrowed;   /* another device wrote it: the near end of the link, or rank 0 */
    bool blameless;  /* it failed by another device's fault */
    bool superseded; /* a later run of the device has its case, with whatever parameters */
    assay_packed_sensors sensors;
    const char *earlier; /* for screen: when its run began, unless that is the device's latest */
} assay_mark;

typedef enum {
    ASSAY_PRESENCE_PRESENT,
    ASSAY_PRESENCE_ABSENT,  /* a later run of its host would have measured it, and did not */
    ASSAY_PRESENCE_REPLACED /* another card has its place */
} assay_presence;

/* A device, through one back end, in one run. */
typedef struct {
    json_t *run;    /* { run, head, end, started, order, ... }; `head` and `end` may be lost */
    json_t *device; /* its record, or what its name tells */
    char *hardware;
    const char *started; /* the run's, or else the time of its first result */
    assay_mark *marks;
    size_t count;
    json_t *faults;      /* of its health, as keys, unless it was measured again since; or NULL */
    assay_presence fate; /* of the hardware, by all runs */
} assay_visit;

typedef struct {
    json_t *runs;  /* by ID */
    json_t *works; /* each distinct case, revision and set of parameters, as in a finding */
    assay_visit *visits;
    size_t count;
    json_t *ways;   /* by hardware and back end, the places of its visits, oldest first */
    json_t *course; /* the runs, oldest first */
    /* Of hosts that were not measured since: { run, host, text, fault }; no text if interrupted. */
    json_t *problems;

    json_t *visit_places, *work_places, *texts;
} assay_ledger;

/* Marks have `low`, `high` and `host_timed`, or else `sensors`. Free it after a failure too. */
int assay_ledger_read(assay_ledger *ledger, char *const *paths, size_t count, bool with_noise,
                      assay_err *err);
void assay_ledger_free(assay_ledger *ledger);

/* `way` is one of `ways`, and `age` 0 for its latest visit. NULL if it has no such. */
assay_visit *assay_ledger_visit(const assay_ledger *ledger, const json_t *way, size_t age);

/* The visit of another device in the same run, or NULL. */
assay_visit *assay_ledger_beside(const assay_ledger *ledger, const assay_visit *visit,
                                 const char *device);

void assay_visit_add(assay_visit *visit, assay_mark mark);

static inline json_t *assay_ledger_work(const assay_ledger *ledger, const assay_mark *mark)
{
    return json_array_get(ledger->works, mark->work);
}

static inline bool assay_visit_is_cpu(const assay_visit *visit)
{
    return assay_record_is(visit->device, "kind", "cpu") ||
           assay_is_stand_in(assay_record_text(visit->device, "device"));
}

static inline bool assay_run_is_burn(const json_t *run)
{
    return assay_head_is_burn(json_object_get(run, "head"));
}

/* The way's latest visit that is no burn; if all are, the latest of those. */
assay_visit *assay_ledger_ordinary(const assay_ledger *ledger, const json_t *way);

/* A problem without the host and the rank that may come first; "" for NULL. */
const char *assay_problem_text(const char *problem);

/* Adds a notice of one of the `problems`. `side` follows the run's ID. */
void assay_problem_notice(assay_findings_list *list, const json_t *problem, const char *side,
                          bool blames);

#endif
