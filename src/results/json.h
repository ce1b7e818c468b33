/* What writers and readers of records share. doc/records.md has the keys. */
#ifndef ASSAY_RESULTS_JSON_H
#define ASSAY_RESULTS_JSON_H

#include <jansson.h>
#include <stdbool.h>

#include "results/record.h"

/* Converts between a typed record and Jansson's. */
json_t *assay_json_of_record(const assay_record *record);
const assay_record *assay_record_of_json(assay_arena *arena, const json_t *json);

/* The string under `key`; "" if there is none. */
const char *assay_record_text(const json_t *record, const char *key);

/* The number under `key`; 0 if there is none. */
double assay_record_number(const json_t *record, const char *key);

/* Whether `key` holds exactly this string. */
bool assay_record_is(const json_t *record, const char *key, const char *value);

/* These leave the key out where the value is unknown: NULL or empty, and not finite. */
void assay_record_set_text(json_t *record, const char *key, const char *value);
void assay_record_set_number(json_t *record, const char *key, double value);

/* Sets `key` to the present time, as 2026-01-31T09:00:00Z. */
void assay_record_set_time(json_t *record, const char *key);

/* Sets each of the keys that `from` has. */
#define ASSAY_COPY_KEYS(to, from, ...)                                                             \
    assay_copy_keys(to, from, (const char *const[]){ __VA_ARGS__, NULL })
void assay_copy_keys(json_t *to, const json_t *from, const char *const *keys);

#endif
