#include "analysis/screen/telemetry_diff.h"

#include <math.h>

#include "common/stats.h"
#include "common/util.h"

/* A reading stands out below `min_ratio` times the usual one, or at `excess` above it. */
static const struct sensor {
    size_t offset; /* of an int16_t */
    const char *name, *unit;
    double min_ratio, excess;
} sensors[] = {
    { offsetof(assay_sensors, clock_mhz), "clock", " MHz", 0.97, HUGE_VAL },
    { offsetof(assay_sensors, memory_clock_mhz), "memory clock", " MHz", 0.97, HUGE_VAL },
    { offsetof(assay_sensors, temperature_c), "temperature", " C", 0, 10 },
    { offsetof(assay_sensors, power_w), "power", " W", 0.8, HUGE_VAL },
    { offsetof(assay_sensors, link_width), "link", " lanes", 1, HUGE_VAL },
    { offsetof(assay_sensors, link_generation), "PCIe generation", "", 1, HUGE_VAL },
};

/* A reading of 0 or less is unknown. */
static int reading(const assay_sensors *all, const struct sensor *sensor)
{
    return *(const int16_t *)((const char *)all + sensor->offset);
}

assay_sensors assay_sensors_median(const assay_sensors *const *all, size_t count)
{
    double *values = assay_new(count, sizeof *values);
    assay_sensors median = { 0 };

    for (const struct sensor *s = sensors; s < sensors + ASSAY_COUNT_OF(sensors); s++) {
        size_t known = 0;

        for (size_t i = 0; i < count; i++) {
            if (reading(all[i], s) > 0)
                values[known++] = reading(all[i], s);
        }
        if (known)
            *(int16_t *)((char *)&median + s->offset) = (int16_t)assay_median(values, known);
    }
    free(values);
    return median;
}

const char *assay_sensors_contrast(const assay_sensors *own, const assay_sensors *usual)
{
    assay_string text = { 0 };

    for (const struct sensor *s = sensors; s < sensors + ASSAY_COUNT_OF(sensors); s++) {
        int value = reading(own, s), theirs = reading(usual, s);

        if (value > 0 && theirs > 0 &&
            (value < s->min_ratio * theirs || value >= theirs + s->excess))
            assay_string_join(&text, ", ", "its %s is %d%s against their %d", s->name, value,
                              s->unit, theirs);
    }
    return assay_string_finish(&text);
}
