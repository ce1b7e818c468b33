/* The database in memory: records grouped by run, and within a run by device. */
#pragma once

#include "results/reader.h"

typedef struct assay_db_run assay_db_run;

/* One device, through one back end, in one run. */
typedef struct {
    const assay_db_run *run;
    const assay_device *device; /* its first record or, if that is lost, what its ID says */
    bool described;             /* its record is not lost */
    const char *hardware;       /* as assay_device_hardware gives it */
    ASSAY_LIST(const assay_result *) results;
    ASSAY_LIST(const assay_health *) healths; /* ranks that share a device each write one */
    ASSAY_LIST(const assay_round *) rounds;
    ASSAY_LIST(const assay_burn *) burns;
    size_t measured, passed; /* how many results and rounds it has, and how many of those passed */
    double load_s;           /* for which it was timed or, in a burn, under load */
    size_t index;            /* among all of the database's */
} assay_device_run;

typedef ASSAY_LIST(const assay_record *) assay_records;

/* A run, or the findings of an analysis. */
struct assay_db_run {
    const char *id;
    const assay_run *head; /* never NULL: if the record is lost, this has only the run's ID */
    bool has_head;
    const assay_end *end; /* NULL if the run was interrupted */
    const char *started;  /* the head's or, failing that, the time of the first result */
    assay_records device_records;
    assay_records body;                   /* all others, in their order, of unknown kinds too */
    ASSAY_MAP(assay_device_run) devices;  /* by their ID, in the order of their first record */
    ASSAY_LIST(const assay_node *) nodes; /* the readings of its hosts' state, in their order */
    bool is_check;                        /* it only read that state, and put no load on anything */
    size_t index;                         /* among the database's */
    size_t file, sequence; /* where it was read: which file, and which of all runs that were */
    bool is_strict;        /* it ran under --strict */
};

/* A database starts zeroed, but for `parts`. */
typedef struct {
    unsigned parts; /* that it keeps of each record: ASSAY_WITH_DETAILS, ASSAY_WITH_JSON */
    assay_scan_log log;
    assay_arena arena;
    ASSAY_MAP(assay_db_run) runs; /* by their ID, in the order of their first record */
    ASSAY_LIST(assay_device_run *) device_runs;
} assay_db;

/* Adds all that assay_results_scan reads. The database must be freed after a failure too. */
int assay_db_read(assay_db *db, char *const *paths, size_t count, assay_err *err);

/* Adds a copy of the record, and returns that copy. A result that failed keeps its detail. */
const assay_record *assay_db_add(assay_db *db, const assay_record *record);
const assay_record *assay_db_add_parts(assay_db *db, const assay_record *record, unsigned parts);

/*
 * Gives each host one spelling in all records of the databases: that among `preferred`, which may
 * be NULL, or else the shortest. assay_db_read does this for its own. A short name that several
 * long ones share stays a host of its own.
 */
void assay_db_unify_hosts(assay_db *const *dbs, size_t count, const assay_texts *preferred);

void assay_db_free(assay_db *db);

/* Returns the device that a device, result, health, round or burn record is of; else NULL. */
const char *assay_record_device(const assay_record *record);

/* Calls `visit` for each of a run's records: the `run`, each `device`, the others, the `end`. */
void assay_db_run_visit(const assay_db_run *run,
                        void (*visit)(void *context, const assay_record *record), void *context);

/* Loops over the records of one type, such as assay_burn, in a run's `body`. */
#define ASSAY_EACH_RECORD(item, type, run)                                                         \
    for (const type *(item), *item##_once = (const void *)(run); item##_once; item##_once = NULL)  \
        for (size_t item##_at = 0; ((item) = ASSAY_NEXT_RECORD(type, run, &item##_at)); item##_at++)

/* Moves the index `*at` of a run's `body` on to a record of this type, and is that; else NULL. */
#define ASSAY_NEXT_RECORD(type, run, at)                                                           \
    ((const type *)assay_db_run_seek(run, type##_fields.kind, at))
const assay_record *assay_db_run_seek(const assay_db_run *run, assay_record_kind kind, size_t *at);

/* Returns one of a run's problems. In a run of one rank, each is of that run's host. */
assay_problem assay_db_problem(const assay_db_run *run, size_t index);

/* Whether a run measured devices: it is no analysis, nor just some records of unknown kinds. */
static inline bool assay_db_run_is_measurement(const assay_db_run *run)
{
    return !run->head->analysis && (run->has_head || run->end || run->devices.count);
}

static inline bool assay_db_run_is_burn(const assay_db_run *run)
{
    return run->head->burn_seconds >= 0;
}

/* Says how well a run stands for its device: an ordinary one best, then a burn, and last a check.
 */
static inline int assay_db_run_rank(const assay_db_run *run)
{
    return run->head->check ? 0 : assay_db_run_is_burn(run) ? 1 : 2;
}
