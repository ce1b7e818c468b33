/*
 * A node's log, which is what `assay check` remembers: one small result file in the state
 * directory. It has the node's latest check, and those earlier runs without which the judge would
 * say something else. Each saved run is read once, and what it still matters for is then in the
 * log.
 */
#pragma once

#include "health/judge.h"

typedef struct assay_node_log assay_node_log;

/* The log is of this host. Nothing is read yet. */
assay_node_log *assay_node_log_new(void);
void assay_node_log_free(assay_node_log *log);

/*
 * Judges a live check together with the log and the runs saved since. Of the earlier runs' alerts,
 * it keeps those that fail or warn of this host: of any of its devices if `whole_node`, and else of
 * those that the check has.
 */
void assay_node_log_judge(assay_node_log *log, assay_judgement *judgement, assay_db *live,
                          bool whole_node);

/*
 * Adds live runs, and drops what no longer matters. A failure only warns; runs that have `failed`
 * are then saved in a file of their own, for the next check to find. So is a wrong answer always.
 */
void assay_node_log_add(assay_node_log *log, const assay_db *live, bool failed);

/* Adds runs that are not among the saved ones, if they have failed or the node has a log. */
void assay_node_log_offer(const assay_db *live, bool failed);

/* Adds to a database of the saved runs those that only the logs have, of whichever hosts. */
void assay_node_logs_read(assay_db *db);
