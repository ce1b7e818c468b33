#include "health/attribution.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "results/fields.h"
#include "results/json.h"

bool assay_row_is_joint(const json_t *result)
{
    return !*assay_record_text(result, "peer") &&
           assay_record_number(json_object_get(result, "params"), "ranks") > 1;
}

assay_failure assay_failure_of(const json_t *result)
{
    return (assay_failure){ assay_record_text(result, "device"), assay_record_text(result, "peer"),
                            assay_record_text(result, "culprit"), assay_row_is_joint(result) };
}

/* The tally has, by device and then by partner, a count of rows. Its own have the partner "". */
static void add_partner(json_t *tally, const char *device, const char *partner)
{
    assay_count_up(assay_json_member(tally, device, json_object), partner);
}

void assay_failure_tally(json_t *tally, assay_failure failure)
{
    if (*failure.culprit) {
        add_partner(tally, failure.culprit, "");
    } else if (*failure.peer) {
        add_partner(tally, failure.device, failure.peer);
        add_partner(tally, failure.peer, failure.device);
    } else if (!failure.joint) {
        add_partner(tally, failure.device, "");
    }
}

assay_culprits assay_failure_culprits(const json_t *tally, assay_failure failure)
{
    size_t near = json_object_size(json_object_get(tally, failure.device));
    size_t far = json_object_size(json_object_get(tally, failure.peer));

    if (*failure.culprit)
        return (assay_culprits){ { failure.culprit } };
    if (!*failure.peer)
        return (assay_culprits){ { failure.joint ? NULL : failure.device } };
    if (near == far)
        return (assay_culprits){ { failure.device, failure.peer } };
    return (assay_culprits){ { near > far ? failure.device : failure.peer } };
}

bool assay_culprits_have(assay_culprits culprits, const char *device)
{
    return (culprits.devices[0] && strcmp(culprits.devices[0], device) == 0) ||
           (culprits.devices[1] && strcmp(culprits.devices[1], device) == 0);
}

/* A link whose ends are both at fault, and in one host, counts for that once. */
static json_int_t rows_blamed_on(const json_t *tally, const char *device)
{
    const json_t *count;
    const char *partner;
    json_int_t rows = 0;

    json_object_foreach (json_object_get(tally, device), partner, count) {
        assay_culprits culprits =
            assay_failure_culprits(tally, (assay_failure){ device, partner, "", false });
        bool twice = culprits.devices[1] && strcmp(device, partner) > 0 &&
                     strncmp(device, partner, strcspn(device, "/") + 1) == 0;

        if (assay_culprits_have(culprits, device) && !twice)
            rows += json_integer_value(count);
    }
    return rows;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(json_string_value(*(json_t *const *)a),
                      json_string_value(*(json_t *const *)b));
}

/* Records of several ranks arrive in no fixed order. */
static json_t *sort_keys(json_t *object)
{
    json_t *names = json_array(), *sorted = json_object(), *value;
    const char *key;

    json_object_foreach (object, key, value)
        json_array_append_new(names, json_string_nocheck(key));
    assay_json_sort(names, by_name);
    for (size_t i = 0; i < json_array_size(names); i++) {
        key = json_string_value(json_array_get(names, i));
        json_object_set_nocheck(sorted, key, json_object_get(object, key));
    }
    json_decref(names);
    json_decref(object);
    return sorted;
}

json_t *assay_failure_hosts(json_t *tally)
{
    json_t *hosts = json_object();
    const json_t *unused;
    const char *device;

    json_object_foreach (tally, device, unused) {
        char *host = assay_format("%.*s", (int)strcspn(device, "/"), device);
        json_int_t rows = rows_blamed_on(tally, device);

        if (rows && *host)
            json_object_set_new_nocheck(
                hosts, host, json_integer(rows + json_integer_value(json_object_get(hosts, host))));
        free(host);
    }
    return sort_keys(hosts);
}
