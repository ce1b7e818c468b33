#include "results/json.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "common/text.h"
#include "results/codec/codec.h"

static json_t *assay_text_json(const char *bytes)
{
    char *valid = assay_text_utf8(bytes);
    json_t *string = json_string(valid);

    free(valid);
    return string;
}

const char *assay_record_text(const json_t *record, const char *key)
{
    const char *value = json_string_value(json_object_get(record, key));

    return value ? value : "";
}

double assay_record_number(const json_t *record, const char *key)
{
    return json_number_value(json_object_get(record, key));
}

bool assay_record_is(const json_t *record, const char *key, const char *value)
{
    return strcmp(assay_record_text(record, key), value) == 0;
}

void assay_record_set_text(json_t *record, const char *key, const char *value)
{
    if (value && *value)
        json_object_set_new(record, key, assay_text_json(value));
}

void assay_record_set_number(json_t *record, const char *key, double value)
{
    if (isfinite(value))
        json_object_set_new(record, key, json_real(value));
}

void assay_record_set_time(json_t *record, const char *key)
{
    time_t now = time(NULL);
    struct tm parts;
    char text[32];

    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    assay_record_set_text(record, key, text);
}

void assay_copy_keys(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++)
        json_object_set(to, *keys, json_object_get(from, *keys));
}

json_t *assay_json_of_record(const assay_record *record)
{
    assay_arena arena = { 0 };
    json_t *json = json_loads(assay_record_encode(&arena, record), 0, NULL);

    assay_arena_free(&arena);
    return json;
}

const assay_record *assay_record_of_json(assay_arena *arena, const json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT);
    const assay_record *record = assay_record_decode(arena, text, strlen(text));

    free(text);
    return record;
}
