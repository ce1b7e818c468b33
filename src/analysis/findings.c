#include "analysis/findings.h"

#include "common/util.h"
#include <ctype.h>

void *assay_findings_add(assay_findings *findings, const assay_fields *fields)
{
    assay_record *record =
        assay_fields_blank(fields, assay_arena_new(&findings->arena, 1, fields->size));

    ASSAY_APPEND(&findings->arena, findings->records, record);
    return record;
}

ASSAY_PRINTF(1, 0) static const char *intern_sentence(const char *format, va_list args)
{
    char *text = assay_vformat(format, args);
    const char *interned = assay_intern(text);

    free(text);
    return interned;
}

void assay_findings_add_notice(assay_findings *findings, assay_notice_kind kind, const char *host,
                               bool fault, const char *format, ...)
{
    assay_notice *notice = ASSAY_ADD_FINDING(findings, assay_notice);
    va_list args;

    va_start(args, format);
    *notice = (assay_notice){ notice->base, kind, host, intern_sentence(format, args), fault };
    va_end(args);
}

void assay_findings_add_method(assay_findings *findings, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    ASSAY_APPEND(&findings->arena, findings->summary.method, intern_sentence(format, args));
    va_end(args);
}

void assay_findings_add_verdict(assay_findings *findings, const char *word)
{
    int64_t count = (int64_t)assay_findings_with_verdict(findings, word) + 1;

    assay_values_set(&findings->arena, &findings->summary.counts, assay_integer_value(word, count));
}

size_t assay_findings_with_verdict(const assay_findings *findings, const char *word)
{
    return (size_t)assay_values_number(&findings->summary.counts, word);
}

bool assay_has_unreadable_file(const assay_db *db, const char *host)
{
    const char *label = assay_internf("%.*s", (int)strcspn(host, "."), host);

    ASSAY_EACH_VALUE (why, db->log.unreadable) {
        for (const char *at = why; *label && (at = strcasestr(at, label)); at++) {
            if ((at == why || !isalnum((unsigned char)at[-1])) &&
                !isalnum((unsigned char)at[strlen(label)]))
                return true;
        }
    }
    return false;
}
