#include "results/rate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "results/json.h"

double assay_median(double *values, size_t count)
{
    assay_sort_reals(values, count);
    return values[(count - 1) / 2] / 2 + values[count / 2] / 2;
}

double assay_result_seconds(const json_t *result)
{
    const json_t *samples = json_object_get(result, "seconds");
    size_t count = json_array_size(samples);
    double *sorted, median;

    if (count == 0 || !assay_record_is(result, "status", "passed"))
        return 0;
    sorted = assay_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_number_value(json_array_get(samples, i));
    median = assay_median(sorted, count);
    if (sorted[0] <= 0)
        median = 0;
    free(sorted);
    return median;
}

/* A unit's first letter tells its size: GB/s, Mop/s, us. */
static double prefix_size(char letter)
{
    static const char letters[] = "numkMGT";
    static const double sizes[] = { 1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9, 1e12 };
    const char *found = letter ? strchr(letters, letter) : NULL;

    return found ? sizes[found - letters] : NAN;
}

double assay_result_recomputed(const json_t *result)
{
    const char *unit = assay_record_text(result, "unit"), *slash = strchr(unit, '/');
    double work = assay_record_number(result, "work"), seconds = assay_result_seconds(result);
    double size = prefix_size(*unit);

    if (!(work > 0 && seconds > 0))
        return NAN;
    if (size < 1 && strcmp(unit + 1, "s") == 0)
        return seconds / work / size;
    return size > 1 && slash && strcmp(slash, "/s") == 0 ? work / seconds / size : NAN;
}
