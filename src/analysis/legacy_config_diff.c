#include "analysis/config_diff.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "results/json.h"

typedef struct {
    const char *what, *key;
    const char *within; /* the object that holds the key; NULL for the record itself */
    const char *unit;
} trait;

/* Not `index` or `cores`, which a batch system changes from job to job. */
static const trait device_traits[] = {
    { .what = "model", .key = "name" },
    { .what = "host", .key = "host" },
    { .what = "back end", .key = "backend" },
    { .what = "PCI address", .key = "pci" },
    { .what = "driver", .key = "driver" },
    { .what = "runtime", .key = "runtime" },
    { .what = "toolkit", .key = "toolkit" },
    { .what = "firmware", .key = "firmware" },
    { .what = "ECC", .key = "ecc" },
    { .what = "link", .key = "link" },
    { .what = "power limit", .key = "power_limit_w", .unit = " W" },
    { .what = "clock", .key = "clock_mhz", .unit = " MHz" },
    { .what = "memory limit", .key = "memory", .within = "limits", .unit = " GB/s" },
    { .what = "memory", .key = "memory_bytes", .unit = " bytes" },
    { .what = "units", .key = "units" },
    { .what = "threads", .key = "threads" },
    { .what = "instruction set", .key = "isa" },
    { .what = "ranks on the device", .key = "shared_by" },
    { 0 }
};

static const trait run_traits[] = { { .what = "assay", .key = "version", .within = "build" },
                                    { .what = "compiler", .key = "compiler", .within = "build" },
                                    { .what = "system", .key = "os" },
                                    { .what = "CPU", .key = "cpu" },
                                    { 0 } };

static char *spell(const json_t *record, const trait *t)
{
    const json_t *value =
        json_object_get(t->within ? json_object_get(record, t->within) : record, t->key);

    if (json_is_number(value))
        return assay_format("%.13g%s", json_number_value(value), t->unit ? t->unit : "");
    return assay_format("%s", json_is_string(value) ? json_string_value(value) : "unknown");
}

static void add(json_t *differences, const trait *traits, const json_t *a, const json_t *b)
{
    if (!json_object_get(a, "record") || !json_object_get(b, "record"))
        return;
    for (const trait *t = traits; t->what; t++) {
        char *before = spell(a, t), *after = spell(b, t);

        if (strcmp(before, after) != 0)
            json_array_append_new(
                differences, json_pack("{ss ss ss}", "what", t->what, "a", before, "b", after));
        free(before);
        free(after);
    }
}

json_t *assay_json_differences(const json_t *run_a, const json_t *device_a, const json_t *run_b,
                               const json_t *device_b)
{
    json_t *differences = json_array();

    add(differences, device_traits, device_a, device_b);
    add(differences, run_traits, run_a, run_b);
    return differences;
}

char *assay_differences_text(const json_t *differences)
{
    char *text = assay_new(1, 1);

    /* An array from a file may be of any length. */
    for (size_t i = 0; i < assay_min(json_array_size(differences), 64); i++) {
        const json_t *item = json_array_get(differences, i);
        char *longer =
            assay_format("%s%s%s %s -> %s", text, i ? ", " : "", assay_record_text(item, "what"),
                         assay_record_text(item, "a"), assay_record_text(item, "b"));

        free(text);
        text = longer;
    }
    return text;
}
