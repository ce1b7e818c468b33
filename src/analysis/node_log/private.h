/* What the files of a node's log share. */
#pragma once

#include <sys/stat.h>

#include "analysis/node_log/node_log.h"

#define ASSAY_LOG_DIRECTORY "checks" /* in the state directory */

struct assay_node_log {
    const char *path, *seen_path, *lock_path; /* all NULL without a state directory */

    /* The rest is what assay_node_log_read found. */
    bool is_read;
    struct stat stamp; /* of the file at that time; zeroed if there was none */
    assay_arena arena;
    assay_db db;            /* the runs of the log and of the new files, with their lines */
    assay_tally hardware;   /* that the live runs have, or the log has on this host */
    assay_texts seen;       /* the names of the saved files that need not be read again */
    bool seen_changed;      /* since it was read */
    assay_tally unfinished; /* the runs whose files will be read again */
    assay_texts skipped;    /* why a saved file could not be read */
    const char *trouble;    /* why the log or the saved runs could not be read at all, or NULL */
};

/* Reads the log and the new saved runs, unless they have been read and the log is unchanged. */
void assay_node_log_read(assay_node_log *log, const assay_db *live);

/* Copies a run into the log's database, unless that has it, without a burn's uneventful rounds. */
void assay_node_log_copy(assay_node_log *log, const assay_db_run *run);

/* Returns the runs that are to stay, oldest first. */
typedef ASSAY_LIST(assay_db_run *) assay_run_list;
assay_run_list assay_node_log_prune(assay_node_log *log);

/* Whether an alert tells of the hardware. One on a link is incomplete while its host starts. */
static inline bool assay_is_of_hardware(const assay_alert *alert)
{
    assay_rule_id rule = assay_rule_named(alert->code);

    return alert->severity == ASSAY_SEVERITY_FAIL || alert->severity == ASSAY_SEVERITY_WARN ||
           rule == ASSAY_RULE_NVLINK_DOWN || rule == ASSAY_RULE_IB_PORT_DOWN;
}

static inline bool assay_is_this_host(const char *host)
{
    return *host && assay_is_same_host(host, assay_host_name());
}
