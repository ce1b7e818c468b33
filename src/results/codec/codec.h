/* The codec turns records into lines of JSON and back. No other code knows the JSON library. */
#pragma once

#include "results/field.h"

/* Returns any struct that has a table of fields as one line, without a newline. */
const char *assay_encode(assay_arena *arena, const assay_fields *fields, const void *object);

static inline const char *assay_record_encode(assay_arena *arena, const assay_record *record)
{
    return assay_encode(arena, assay_fields_of(record->kind), record);
}

/* Returns named values as a JSON object, in their order. */
const char *assay_values_encode(assay_arena *arena, const assay_values *values);

/* These read back what the three above wrote. They give NULL, or no values, for other text. */
void *assay_decode(assay_arena *arena, const assay_fields *fields, const char *text, size_t length);
assay_record *assay_record_decode(assay_arena *arena, const char *text, size_t length);
assay_values assay_values_decode(assay_arena *arena, const char *text);

/*
 * A result file's line is read in two steps, of which only the first may run in several threads:
 * assay_line_parse finds its records, and assay_record_from_json makes structs of them.
 */
typedef struct assay_json assay_json;

#define ASSAY_LINE_MAX_DEPTH 32 /* of arrays and objects, the record itself included */

typedef struct {
    assay_json *json;
    /*
     * The digest depends on the record alone: not on the order of its keys, nor on whether a number
     * is written as 3 or 3.0. Two of a million agree by chance once in 30 million such sets.
     */
    uint64_t digest;
} assay_line_record;

typedef struct {
    ASSAY_LIST(assay_line_record) records;
    const char *damage; /* what else the line holds, as a crash or `cat` may leave it; or NULL */
    bool too_deep;
} assay_line;

assay_line assay_line_parse(assay_arena *arena, const char *text, size_t length);

/* Returns the number of leading bytes that are white space, byte-order marks or NUL. */
size_t assay_line_padding(const char *text, size_t length);

/* The record has its detail always, and `base.json` if `parts` has ASSAY_WITH_JSON. */
assay_record *assay_record_from_json(assay_arena *arena, const assay_json *json, unsigned parts);

/* Fails if the record starts a run in a format that this release cannot read. */
int assay_json_check_format(const assay_json *json, assay_err *err);

/* Returns what the formats would pass over in silence, such as a median in quotes; or NULL. */
const char *assay_json_doubt(const assay_json *json, const assay_record *record);

/* Gives a record's key a new text, which must last as long as the record does. */
void assay_json_set_string(assay_arena *arena, assay_json *json, const char *key, const char *text);
