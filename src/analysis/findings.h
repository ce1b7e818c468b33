/* Collects the records that compare, screen or history writes. */
#pragma once

#include "health/judge.h"

/* Start findings with assay_findings_new(), and free them with assay_findings_free(). */
typedef struct {
    assay_arena arena;
    assay_summary summary;
    ASSAY_LIST(assay_record *) records; /* that follow the summary; they have no `run` yet */
    assay_judgement judgement;          /* which alone gives the verdict and the exit status */
} assay_findings;

static inline assay_findings assay_findings_new(void)
{
    return (assay_findings){ .summary = ASSAY_BLANK(assay_summary) };
}

static inline void assay_findings_free(assay_findings *findings)
{
    assay_arena_free(&findings->judgement.arena);
    assay_arena_free(&findings->arena);
}

/* Appends a blank record of a type such as assay_change, and is a pointer to it. */
#define ASSAY_ADD_FINDING(findings, type) ((type *)assay_findings_add(findings, &type##_fields))
void *assay_findings_add(assay_findings *findings, const assay_fields *fields);

/* Appends a notice. `host` may be empty. */
void assay_findings_add_notice(assay_findings *findings, assay_notice_kind kind, const char *host,
                               bool fault, const char *format, ...) ASSAY_PRINTF(5, 6);

/* Appends a sentence to the summary's account of its method. */
void assay_findings_add_method(assay_findings *findings, const char *format, ...)
    ASSAY_PRINTF(2, 3);

/* The summary counts the findings by the word for their verdict. These add one, and read a count.
 */
void assay_findings_add_verdict(assay_findings *findings, const char *word);
size_t assay_findings_with_verdict(const assay_findings *findings, const char *word);

/* Whether a file that could not be read is named after the host, and so may hold its runs. */
bool assay_has_unreadable_file(const assay_db *db, const char *host);
