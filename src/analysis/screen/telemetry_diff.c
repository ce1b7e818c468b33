#include "analysis/screen/telemetry_diff.h"

#include <math.h>
#include <stdlib.h>

#include "common/stats.h"
#include "common/util.h"
#include "results/json.h"

/* A reading stands out below `least` times the usual one, or at `excess` above it. */
static const struct sensor {
    const char *key, *name, *unit;
    double least, excess;
} sensors[ASSAY_SENSORS] = {
    { "clock_mhz", "clock", " MHz", 0.97, HUGE_VAL },
    { "memory_clock_mhz", "memory clock", " MHz", 0.97, HUGE_VAL },
    { "temperature_c", "temperature", " C", 0, 10 },
    { "power_w", "power", " W", 0.8, HUGE_VAL },
    { "link_width", "link", " lanes", 1, HUGE_VAL },
    { "link_generation", "PCIe generation", "", 1, HUGE_VAL },
};

assay_packed_sensors assay_sensors_of(const json_t *result)
{
    const json_t *object = json_object_get(result, "sensors");
    assay_packed_sensors found = { 0 };

    for (size_t i = 0; object && i < ASSAY_SENSORS; i++) {
        double value = assay_record_number(object, sensors[i].key);

        found.values[i] = value > 0 && value <= UINT16_MAX ? (uint16_t)value : 0;
    }
    return found;
}

assay_packed_sensors assay_sensors_usual(const assay_packed_sensors *rows, size_t count)
{
    double *values = assay_new(count, sizeof *values);
    assay_packed_sensors usual = { 0 };

    for (size_t i = 0; i < ASSAY_SENSORS; i++) {
        size_t known = 0;

        for (size_t k = 0; k < count; k++) {
            if (rows[k].values[i])
                values[known++] = rows[k].values[i];
        }
        usual.values[i] = known ? (uint16_t)assay_median(values, known) : 0;
    }
    free(values);
    return usual;
}

char *assay_sensors_contrast(assay_packed_sensors own, assay_packed_sensors usual)
{
    char *text = assay_new(1, 1);

    for (size_t i = 0; i < ASSAY_SENSORS; i++) {
        const struct sensor *s = &sensors[i];
        unsigned value = own.values[i], theirs = usual.values[i];
        char *longer;

        if (!value || !theirs || (value >= s->least * theirs && value < theirs + s->excess))
            continue;
        longer = assay_format("%s%sits %s is %u%s against their %u", text, *text ? ", " : "",
                              s->name, value, s->unit, theirs);
        free(text);
        text = longer;
    }
    return text;
}
