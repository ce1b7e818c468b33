#include "health/waivers.h"

#include <ctype.h>
#include <time.h>

#include "common/file.h"
#include "common/text.h"
#include "common/util.h"

#define FORM "write DEVICE CODE DATE REASON, as: GPU-5f1c... wrong-answer 2026-01-31 reseated"

/* Cuts the next word off. A spreadsheet may have put a comma or a semicolon after it. */
static char *take_word(char **rest)
{
    char *word = *rest, *end = word + strcspn(word, " \t,;");

    *rest = end + strspn(end, " \t,;");
    *end = '\0';
    return word;
}

static bool is_date(const char *text)
{
    struct tm parts = { 0 };
    const char *end = strptime(text, "%Y-%m-%d", &parts);
    char again[32];

    if (!end || *end)
        return false;
    timegm(&parts);
    strftime(again, sizeof again, "%Y-%m-%d", &parts);
    return assay_equal(text, again);
}

int assay_read_alert_code(const char *code, assay_rule_id *rule, assay_err *err)
{
    assay_nearest nearest = { .typed = code };

    *rule = assay_rule_named(code);
    if (*rule < ASSAY_RULE_COUNT)
        return 0;
    for (assay_rule_id id = 0; id < ASSAY_RULE_COUNT; id++)
        assay_nearest_offer(&nearest, assay_rules[id].code);
    if (*nearest.best)
        return assay_fail(err, "no alert has the code \"%s\"; did you mean %s?", code,
                          nearest.best);
    return assay_fail(err, "no alert has the code \"%s\"; 'assay list alerts' lists them", code);
}

static int take_waiver(void *context, char *line, const char *file, size_t number, assay_err *err)
{
    assay_judgement *judgement = context;
    char *device = take_word(&line), *code = take_word(&line), *date = take_word(&line);
    assay_rule_id rule;

    (void)file, (void)number;
    for (char *at = code; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    for (size_t end = strlen(line); end && isspace((unsigned char)line[end - 1]); end--)
        line[end - 1] = '\0';
    if (!*date)
        return assay_fail(err, "this is no waiver; " FORM);
    if (assay_read_alert_code(code, &rule, err))
        return -1;
    if (!is_date(date))
        return assay_fail(err, "\"%s\" is no date; write it as 2026-01-31", date);
    if (!*line)
        return assay_fail(err, "the waiver has no reason; " FORM);
    ASSAY_APPEND(&judgement->arena, judgement->policy.waivers,
                 (assay_waiver){ assay_intern(device), assay_intern(code), assay_intern(date),
                                 assay_intern(line) });
    return 0;
}

int assay_read_waivers(assay_judgement *judgement, const char *path, assay_err *err)
{
    return path ? assay_linefile_read(path, "file of waivers", "--waive", take_waiver, judgement,
                                      err)
                : 0;
}
