#include "analysis/config_diff.h"

#include "common/util.h"

#define MAX_DESCRIBED 64 /* a list from a file may be of any length */

typedef struct {
    assay_field field; /* its key is the name that the user sees */
    const char *unit;
} setting;

/* Not `index` or `cores`, which a batch system changes from job to job. */
static const setting device_settings[] = {
    { ASSAY_FIELD(assay_device, name, "model"), "" },
    { ASSAY_FIELD(assay_device, host, "host"), "" },
    { ASSAY_FIELD(assay_device, backend, "back end"), "" },
    { ASSAY_FIELD(assay_device, pci, "PCI address"), "" },
    { ASSAY_FIELD(assay_device, driver, "driver"), "" },
    { ASSAY_FIELD(assay_device, runtime, "runtime"), "" },
    { ASSAY_FIELD(assay_device, toolkit, "toolkit"), "" },
    { ASSAY_FIELD(assay_device, firmware, "firmware"), "" },
    { ASSAY_FIELD_WORDS(ASSAY_FIELD_ENUM, assay_device, ecc, assay_ecc_words, "ECC"), "" },
    { ASSAY_FIELD(assay_device, link, "link"), "" },
    { ASSAY_FIELD(assay_device, power_limit_w, "power limit"), " W" },
    { ASSAY_FIELD(assay_device, clock_mhz, "clock"), " MHz" },
    { ASSAY_FIELD(assay_device, peaks.of[ASSAY_PEAK_MEMORY], "memory limit"), " GB/s" },
    { ASSAY_FIELD(assay_device, memory_bytes, "memory"), " bytes" },
    { ASSAY_FIELD(assay_device, units, "units"), "" },
    { ASSAY_FIELD(assay_device, threads, "threads"), "" },
    { ASSAY_FIELD(assay_device, isa, "instruction set"), "" },
    { ASSAY_FIELD(assay_device, shared_by, "ranks on the device"), "" },
};

static const setting run_settings[] = {
    { ASSAY_FIELD(assay_run, build.version, "assay"), "" },
    { ASSAY_FIELD(assay_run, build.compiler, "compiler"), "" },
    { ASSAY_FIELD(assay_run, os, "system"), "" },
    { ASSAY_FIELD(assay_run, cpu, "CPU"), "" },
};

static const char *spell(const setting *s, const void *record)
{
    assay_value value = assay_field_value(&s->field, record);

    if (assay_field_is_unknown(&s->field, record))
        return "unknown";
    return value.kind == ASSAY_VALUE_TEXT ? value.text
                                          : assay_internf("%.13g%s", value.real, s->unit);
}

static void add_difference(assay_arena *arena, assay_differences *differences, const setting *s,
                           const void *a, const void *b)
{
    assay_difference difference = { s->field.key, spell(s, a), spell(s, b) };

    if (!assay_equal(difference.a, difference.b))
        ASSAY_APPEND(arena, *differences, difference);
}

assay_differences assay_config_diff(assay_arena *arena, assay_config a, assay_config b)
{
    assay_differences differences = { 0 };

    for (size_t i = 0; a.device && b.device && i < ASSAY_COUNT_OF(device_settings); i++)
        add_difference(arena, &differences, &device_settings[i], a.device, b.device);
    for (size_t i = 0; a.run && b.run && i < ASSAY_COUNT_OF(run_settings); i++)
        add_difference(arena, &differences, &run_settings[i], a.run, b.run);
    return differences;
}

const char *assay_describe_differences(const assay_differences *differences)
{
    assay_string text = { 0 };

    for (size_t i = 0; i < assay_min(differences->count, MAX_DESCRIBED); i++) {
        const assay_difference *item = &differences->items[i];

        assay_string_join(&text, ", ", "%s %s -> %s", item->what, item->a, item->b);
    }
    return assay_string_finish(&text);
}
