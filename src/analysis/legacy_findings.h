/* What compare, screen and history find, as records. doc/records.md has the keys. */
#ifndef ASSAY_LEGACY_ANALYSIS_FINDINGS_H
#define ASSAY_LEGACY_ANALYSIS_FINDINGS_H

#include <stdbool.h>

#include "common/error.h"
#include "results/describe.h"
#include "results/fields.h"

typedef struct {
    json_t *summary;
    json_t *records; /* that follow it; they lack `run` */
    size_t faults;
} assay_findings_list;

assay_findings_list assay_findings_start(void);
void assay_findings_free(assay_findings_list *list);

/* Appends a record, about a device and a case unless those are NULL, and lends it. */
json_t *assay_json_finding(assay_findings_list *list, const char *kind, const json_t *device,
                           const json_t *work);

/* Appends a notice. `host` may be empty. */
void assay_add_notice(assay_findings_list *list, const char *kind, const char *host, bool fault,
                      const char *format, ...) ASSAY_PRINTF(5, 6);

void assay_finding_blame(assay_findings_list *list, json_t *finding);

/* Sets its verdict, and counts that in the summary. */
void assay_finding_judge(assay_findings_list *list, json_t *finding, const char *verdict);
size_t assay_findings_count(const assay_findings_list *list, const char *verdict);

void assay_set_about_case(json_t *record, const json_t *work);
void assay_set_sentence(json_t *record, const char *key, const char *format, ...)
    ASSAY_PRINTF(3, 4);
void assay_findings_method(assay_findings_list *list, const char *format, ...) ASSAY_PRINTF(2, 3);

#endif
