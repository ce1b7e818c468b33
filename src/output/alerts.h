/* The judge's alerts in the words that all formats share, and an index to look them up by device.
 */
#pragma once

#include <stdio.h>

#include "health/judge.h"

/* One group of alerts, in words. A text that does not apply is "". */
typedef struct {
    assay_severity severity;
    bool waived;
    const char *code, *host, *devices, *text, *date;
    const char *action; /* of a waived alert, the waiver's date and reason */
} assay_alert_line;
typedef ASSAY_LIST(assay_alert_line) assay_alert_lines;

/*
 * Returns a line for each group, the worst first. Unless `all`, many groups of one code and
 * severity are cut short, and a line at the end counts the rest, so that a fleet's page stays
 * readable.
 */
assay_alert_lines assay_alert_lines_of(assay_arena *arena, const assay_judgement *judgement,
                                       bool all);

/* Returns the word of the line's severity, or "waived". */
const char *assay_alert_line_label(const assay_alert_line *line);

/* Returns all of a line but its severity: "CODE on HOST (DEVICES): TEXT [DATE; action: ACTION]". */
const char *assay_alert_line_text(const assay_alert_line *line);

/* Explains a rule in sentences: its evidence, how long it lasts, and which commands raise it. */
const char *assay_rule_help(const assay_rule *rule);

/* Whether an alert stands in the way of "Passed": it is neither a warning nor waived. */
bool assay_alert_blocks(const assay_alert *alert);

/* The worst alert that has been added for each device, through whichever back end, or host. */
typedef ASSAY_MAP(const assay_alert *) assay_alert_index;

void assay_alert_index_add(assay_arena *arena, assay_alert_index *index, const assay_alert *alert);

/* Returns NULL if there is none. A `device` of "" finds the alerts that are on no device. */
const assay_alert *assay_alert_index_find(const assay_alert_index *index, const char *host,
                                          const char *device);
