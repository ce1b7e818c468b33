#include "analysis/findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/text.h"
#include "results/json.h"

/* The text of the calling function's `format` and the arguments after it. */
#define SENTENCE(text)                                                                             \
    char text[4096];                                                                               \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    vsnprintf(text, sizeof(text), format, args);                                                   \
    va_end(args)

assay_findings_list assay_findings_start(void)
{
    return (assay_findings_list){
        json_pack("{ss s{} s[]}", "record", "summary", "counts", "method"), json_array(), 0
    };
}

void assay_findings_free(assay_findings_list *list)
{
    json_decref(list->summary);
    json_decref(list->records);
}

void assay_set_about_case(json_t *record, const json_t *work)
{
    ASSAY_COPY_KEYS(record, work, "benchmark", "case", "params", "revision", "unit", "better",
                    "directions", "total", "shared_by");
}

json_t *assay_json_finding(assay_findings_list *list, const char *kind, const json_t *device,
                           const json_t *work)
{
    json_t *record = json_pack("{ss}", "record", kind);

    ASSAY_COPY_KEYS(record, device, "device", "host", "backend", "name", "uuid", "pci");
    assay_set_about_case(record, work);
    json_array_append_new(list->records, record);
    return record;
}

void assay_finding_blame(assay_findings_list *list, json_t *finding)
{
    json_object_set_new(finding, "fault", json_true());
    list->faults++;
}

void assay_finding_judge(assay_findings_list *list, json_t *finding, const char *verdict)
{
    assay_record_set_text(finding, "verdict", verdict);
    assay_count_up(json_object_get(list->summary, "counts"), verdict);
}

size_t assay_findings_count(const assay_findings_list *list, const char *verdict)
{
    return (size_t)assay_record_number(json_object_get(list->summary, "counts"), verdict);
}

void assay_add_notice(assay_findings_list *list, const char *kind, const char *host, bool fault,
                      const char *format, ...)
{
    json_t *notice = assay_json_finding(list, "notice", NULL, NULL);
    SENTENCE(text);

    assay_record_set_text(notice, "kind", kind);
    assay_record_set_text(notice, "host", host);
    assay_record_set_text(notice, "text", text);
    if (fault)
        assay_finding_blame(list, notice);
}

void assay_set_sentence(json_t *record, const char *key, const char *format, ...)
{
    SENTENCE(text);

    assay_record_set_text(record, key, text);
}

void assay_findings_method(assay_findings_list *list, const char *format, ...)
{
    SENTENCE(text);

    json_array_append_new(json_object_get(list->summary, "method"), assay_text_json(text));
}
