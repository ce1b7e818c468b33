#include "results/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/util.h"
#include "output/text/details.h"
#include "results/json.h"
#include "results/results.h"

json_t *assay_json_member(json_t *parent, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(parent, key))
        json_object_set_new_nocheck(parent, key, make());
    return json_object_get(parent, key);
}

assay_row_outcome assay_row_outcome_of(const json_t *result)
{
    if (assay_record_is(result, "status", "passed"))
        return ASSAY_ROW_PASSED;
    return assay_record_is(result, "status", "unsupported") ? ASSAY_ROW_UNSUPPORTED
                                                            : ASSAY_ROW_FAILED;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

char *assay_json_params_text(const json_t *record)
{
    json_t *params = json_object_get(record, "params");
    size_t count = 0, length = 0;
    char **pairs = assay_new(json_object_size(params), sizeof *pairs), *text, *end;

    for (void *at = json_object_iter(params); at; at = json_object_iter_next(params, at)) {
        char *value = assay_prose_param(json_object_iter_value(at));

        pairs[count] = assay_format("%s=%s", json_object_iter_key(at), value);
        length += strlen(pairs[count++]) + 1;
        free(value);
    }
    qsort(pairs, count, sizeof *pairs, by_text);
    end = text = assay_new(length + 1, 1);
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(stpcpy(end, i ? " " : ""), pairs[i]);
        free(pairs[i]);
    }
    free(pairs);
    return text;
}

char *assay_list_extend(char *text, char *more)
{
    char *longer = assay_format("%s%s%s", text, *text ? ", " : "", more);

    free(text);
    free(more);
    return longer;
}

char *assay_json_work_text(const json_t *record)
{
    char *text = assay_json_params_text(record);

    if (assay_record_number(record, "directions") == 2)
        text = assay_list_extend(text, assay_format("both ways"));
    if (json_is_true(json_object_get(record, "total")))
        text = assay_list_extend(text, assay_format("all ranks together"));
    if (json_object_get(record, "shared_by"))
        text = assay_list_extend(
            text, assay_format("shared by %g", assay_record_number(record, "shared_by")));
    return text;
}

char *assay_json_seat_text(const json_t *record)
{
    char *text = assay_new(1, 1);

    if (json_object_get(record, "shared_by") && json_object_get(record, "rank"))
        text =
            assay_list_extend(text, assay_format("rank %g", assay_record_number(record, "rank")));
    if (*assay_record_text(record, "peer"))
        text = assay_list_extend(text, assay_format("to %s", assay_record_text(record, "peer")));
    return text;
}

double assay_number_or_nan(const json_t *record, const char *key)
{
    const json_t *value = json_object_get(record, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

double assay_time_or_nan(const json_t *record, const char *key)
{
    struct tm parts = { 0 };

    if (!strptime(assay_record_text(record, key), "%Y-%m-%dT%H:%M:%SZ", &parts))
        return NAN;
    return (double)timegm(&parts);
}

json_t *assay_device_told(const json_t *record)
{
    const char *id = assay_record_text(record, "device"); /* HOST/BACKEND:ID */
    const char *slash = strchr(id, '/'), *colon = slash ? strchr(slash, ':') : NULL;

    if (!colon)
        return json_pack("{ss}", "device", id);
    return json_pack("{ss ss% ss%}", "device", id, "host", id, (size_t)(slash - id), "backend",
                     slash + 1, (size_t)(colon - slash - 1));
}

json_t *assay_device_known(const json_t *record)
{
    json_t *told = assay_device_told(record), *device, *value;
    const char *key;

    if (!assay_record_is(record, "record", "device"))
        return told;
    device = json_deep_copy(record);
    json_object_foreach (told, key, value) {
        if (!*assay_record_text(device, key))
            json_object_set(device, key, value);
    }
    json_decref(told);
    return device;
}

char *assay_json_device_hardware(const json_t *record)
{
    const char *name = assay_record_text(record, "device");
    const char *slash = strchr(name, '/'), *colon = slash ? strchr(slash, ':') : NULL;

    if (*assay_record_text(record, "uuid"))
        return assay_format("%s", assay_record_text(record, "uuid"));
    if (!colon)
        return assay_format("%s", name);
    if (strncmp(colon, ":GPU-", 5) == 0 || strncmp(colon, ":MIG-", 5) == 0)
        return assay_format("%s", colon + 1);
    return assay_format("%.*s/%s", (int)(slash - name), name, colon + 1);
}

char *assay_json_device_on_host(const json_t *device)
{
    const char *name = assay_record_text(device, "device"), *id = strchr(name, ':');

    if (assay_record_is(device, "kind", "cpu"))
        id = "cpu";
    return assay_format("%s/%s", assay_record_text(device, "host"), id ? id : name);
}

void assay_count_up(json_t *counts, const char *key)
{
    json_object_set_new_nocheck(counts, key,
                                json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

char *assay_json_model_text(const json_t *device)
{
    const char *name = assay_record_text(device, "name");
    const char *backend = assay_record_text(device, "backend");

    return assay_format("%s%s%s", *name ? name : "Unnamed device", *backend ? " through " : "",
                        backend);
}

bool assay_json_is_same_case(const json_t *a, const json_t *b)
{
    return assay_record_is(a, "benchmark", assay_record_text(b, "benchmark")) &&
           assay_record_is(a, "case", assay_record_text(b, "case"));
}

void assay_json_sort(json_t *array, int (*order)(const void *, const void *))
{
    size_t count = json_array_size(array);
    json_t **items = assay_new(count, sizeof(json_t *));

    for (size_t i = 0; i < count; i++)
        items[i] = json_incref(json_array_get(array, i));
    qsort(items, count, sizeof(json_t *), order);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(array, i, items[i]);
    free(items);
}

double assay_json_speed(const json_t *work, double figure)
{
    return assay_record_is(work, "better", "lower") ? 1 / figure : figure;
}

/* Of several ranks, it starts with "HOST, rank N". */
char *assay_problem_host(const json_t *run, const json_t *problem)
{
    const char *text = json_is_string(problem) ? json_string_value(problem) : "";
    size_t length = strcspn(text, ", ");

    if (assay_record_number(run, "ranks") > 1)
        return assay_format("%.*s", strncmp(text + length, ", rank ", 7) == 0 ? (int)length : 0,
                            text);
    return assay_format("%s", assay_record_text(run, "host"));
}

bool assay_row_is_slow(const json_t *result)
{
    return assay_record_is(result, "verdict", "slow") &&
           assay_record_is(result, "status", "passed");
}

bool assay_is_detail(const char *key)
{
    static const char *const quoted[] = { ASSAY_DETAILS };
    size_t length = strlen(key);

    for (size_t i = 0; i < ASSAY_COUNT_OF(quoted); i++) {
        if (strncmp(quoted[i] + 1, key, length) == 0 && quoted[i][length + 1] == '"')
            return true;
    }
    return false;
}
