/* A list of records as lines of JSON, which a test edits key by key and then prints. */
#ifndef ASSAY_TESTS_EDIT_RECORDS_H
#define ASSAY_TESTS_EDIT_RECORDS_H

#include "common/util.h"
#include "print_records.h"

typedef struct {
    assay_arena arena;
    assay_texts lines; /* each is a JSON object without white space between its members, or "" */
} record_lines;

/* Returns the new record's index. */
static inline size_t add_record(record_lines *records, const char *line)
{
    ASSAY_APPEND(&records->arena, records->lines, assay_intern(line));
    return records->lines.count - 1;
}

/* Returns the comma or the brace that ends the member of an object which starts here. */
static inline const char *end_of_member(const char *at)
{
    bool in_string = false;

    for (int depth = 0; in_string || depth || !strchr(",}", *at); at++) {
        if (*at == '\\')
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    return at;
}

/* Gives a record's key a new value, which is JSON; NULL removes the key. */
static inline void set_key(record_lines *records, size_t index, const char *key, const char *json)
{
    const char *start = assay_internf("\"%s\":", key);
    assay_string members = { 0 };

    for (const char *at = records->lines.items[index], *end; *at != '}'; at = end) {
        end = end_of_member(++at);
        if (!assay_starts_with(at, start))
            assay_string_join(&members, ",", "%.*s", (int)(end - at), at);
    }
    if (json)
        assay_string_join(&members, ",", "%s%s", start, json);
    records->lines.items[index] = assay_internf("{%s}", assay_string_finish(&members));
}

/* The database keeps only what the format says that it needs. */
static inline assay_db load_records(const record_lines *records, int format)
{
    assay_db db = { .parts = assay_formatters[format]->parts };

    ASSAY_EACH_VALUE (line, records->lines)
        add_lines(&db, line);
    return db;
}

/* Returns the text, to free(). */
static inline char *print_lines(const record_lines *records, int format, bool quiet, bool verbose)
{
    assay_db db = load_records(records, format);
    char *text = print_db(&db, format, quiet, verbose);

    assay_db_free(&db);
    return text;
}

/* Calls `check` with each of the values in turn under each key of each record. */
static inline void try_values(record_lines *records, const char *const *values, void (*check)(void))
{
    for (size_t i = 0; i < records->lines.count; i++) {
        const char *original = records->lines.items[i];
        assay_values members = assay_values_decode(&records->arena, original);

        ASSAY_EACH (member, members) {
            for (const char *const *value = values; *value; value++) {
                set_key(records, i, member->name, *value);
                check();
            }
            records->lines.items[i] = original;
        }
    }
}

static inline void clear_records(record_lines *records)
{
    assay_arena_free(&records->arena);
    records->lines = (assay_texts){ 0 };
}

#endif
