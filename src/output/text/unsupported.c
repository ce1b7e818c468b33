/*
 * A note is { label, reason, remedy, cases }. A reason ends with its remedy, if it has one, and the
 * rows of a device that have the same remedy share a note.
 */
#include "output/text/unsupported.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/util.h"
#include "output/text/details.h"
#include "results/fields.h"
#include "results/json.h"

static bool is_named(const json_t *run, const json_t *result)
{
    const char *name = assay_record_text(result, "benchmark");
    const json_t *word;

    ASSAY_JSON_EACH (word, json_object_get(run, "command")) {
        const char *text = json_is_string(word) ? json_string_value(word) : "";

        if (strcspn(text, "/") == strlen(name) && strncasecmp(text, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

bool assay_is_skipped(const assay_page *page, const json_t *result)
{
    return assay_row_outcome_of(result) == ASSAY_ROW_UNSUPPORTED && !page->verbose &&
           !is_named(page->run, result);
}

void assay_skipped_add(json_t *notes, const char *label, const json_t *result)
{
    const char *reason = assay_record_text(result, "reason"), *mark = strrchr(reason, ';');
    const char *remedy = mark && mark[1] == ' ' && mark[2] ? mark + 2 : reason;
    char *key = assay_format("%s\n%s", label, remedy), *name = assay_prose_case(result);
    json_t *note = assay_json_member(notes, key, json_object);

    if (!json_object_size(note)) {
        assay_record_set_text(note, "label", label);
        assay_record_set_text(note, "reason", reason);
    } else if (strcmp(reason, assay_record_text(note, "reason")) != 0) {
        assay_record_set_text(note, "remedy", remedy);
    }
    assay_count_up(assay_json_member(note, "cases", json_object), name);
    free(name);
    free(key);
}

static void write_note(FILE *out, const json_t *note)
{
    const char *name, *reason = assay_record_text(note, "reason");
    const json_t *unused;
    char *names = assay_new(1, 1), *text;

    json_object_foreach (json_object_get(note, "cases"), name, unused)
        names = assay_list_extend(names, assay_format("%s", name));
    text = assay_format("unsupported: %s", names);
    free(names);
    assay_prose_line(out, assay_record_text(note, "label"), text);
    free(text);
    if (json_object_get(note, "remedy"))
        text = assay_format("%s; -v gives each one's reason", assay_record_text(note, "remedy"));
    else
        text = assay_format("%s", reason);
    assay_prose_line(out, "", text);
    free(text);
}

void assay_skipped_write(FILE *out, json_t *notes)
{
    const json_t *note;

    ASSAY_JSON_EACH_VALUE (note, notes)
        write_note(out, note);
    if (json_object_size(notes))
        fputc('\n', out);
}
