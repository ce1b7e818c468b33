#include "analysis/screen/outliers.h"

#include <math.h>
#include <stdlib.h>

#include "common/stats.h"
#include "common/util.h"

#define MIN_SIGMA 0.001 /* rates that agree better than this are taken to agree this well */
#define TRIM 3.5        /* deviations, beyond which a value has no part in the deviation */
#define MAX_SIGMAS 7.0  /* that a small cohort may ask for */
#define SEVERAL_SIGMAS 2.5
#define FALSE_ALARMS 0.01 /* times the bound's own slack, about a tenth */
#define MIN_SCORE_SPREAD 0.2

/* What a device's several worst cases come to, in their cohorts' deviations. */
enum {
    WORST, /* the last of them */
    APART, /* that, less the device's median over all cases, which is what they have in common */
    SCORES
};

typedef struct {
    assay_cohort_sample *first, *end;
    double scores[SCORES];
    bool qualifies; /* enough of its cases are slow enough to matter */
} device;

/* A bound on Student's t that so many tries rarely pass. */
static double sigmas_for(double tries, double freedom)
{
    return sqrt(freedom * (pow(tries / FALSE_ALARMS, 2 / freedom) - 1));
}

/* The median absolute deviation resists outliers but is noisy, so it only says what to leave out.
 */
static double deviation(const double *logs, size_t count, double middle)
{
    double *gaps = assay_new(count, sizeof *gaps), reach, squares = 0;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        gaps[i] = fabs(logs[i] - middle);
    reach = TRIM * 1.4826 * assay_median(gaps, count) * (1 + 4 / (double)count);
    for (; kept < count && gaps[kept] <= reach; kept++)
        squares += gaps[kept] * gaps[kept];
    free(gaps);
    return kept > 1 ? sqrt(squares / (double)(kept - 1)) : 0;
}

static void find_stats(const assay_cohort_sample *samples, size_t count, assay_cohort_stats *stats,
                       size_t cohorts, double threshold)
{
    size_t *ends = assay_new(cohorts + 1, sizeof *ends);
    double *logs = assay_new(count, sizeof *logs);

    for (size_t i = 0; i < count; i++)
        ends[samples[i].cohort + 1]++;
    for (size_t c = 0; c < cohorts; c++) {
        stats[c] = (assay_cohort_stats){ ends[c + 1], NAN, NAN, NAN };
        ends[c + 1] += ends[c];
    }
    for (size_t i = 0; i < count; i++)
        logs[ends[samples[i].cohort]++] = log(samples[i].speed);
    for (assay_cohort_stats *cohort = stats; cohort < stats + cohorts; cohort++) {
        double *own = logs + ends[cohort - stats] - cohort->count, middle, sigmas;

        if (!cohort->count)
            continue;
        middle = assay_median(own, cohort->count);
        cohort->median = exp(own[(cohort->count - 1) / 2]) / 2 + exp(own[cohort->count / 2]) / 2;
        cohort->sigma = deviation(own, cohort->count, middle);
        if (cohort->count < ASSAY_MIN_COHORT)
            continue;
        sigmas = fmin(sigmas_for((double)count, 0.8 * (double)cohort->count), MAX_SIGMAS);
        cohort->cutoff = cohort->median * fmin(1 - threshold, exp(-sigmas * cohort->sigma));
    }
    free(logs);
    free(ends);
}

static double sigmas_below(const assay_cohort_sample *sample, const assay_cohort_stats *cohort)
{
    return log(cohort->median / sample->speed) / fmax(cohort->sigma, MIN_SIGMA);
}

static bool is_one_of_several(const assay_cohort_sample *sample, const assay_cohort_stats *cohort,
                              double threshold)
{
    return cohort->count >= ASSAY_MIN_COHORT && sigmas_below(sample, cohort) > SEVERAL_SIGMAS &&
           sample->speed < cohort->median * (1 - ASSAY_SEVERAL_SHARE * threshold);
}

/* Returns whether it has enough cases for a score. */
static bool score(device *d, const assay_cohort_stats *stats, double threshold)
{
    double *sigmas = assay_new((size_t)(d->end - d->first), sizeof *sigmas);
    size_t count = 0, slow = 0, several;

    for (const assay_cohort_sample *sample = d->first; sample < d->end; sample++) {
        if (stats[sample->cohort].count >= ASSAY_MIN_COHORT)
            sigmas[count++] = sigmas_below(sample, &stats[sample->cohort]);
        slow += is_one_of_several(sample, &stats[sample->cohort], threshold);
    }
    several = assay_min(assay_max(assay_divide_up(count, 6), 3), ASSAY_MAX_SEVERAL);
    if (count >= several) {
        double middle = assay_median(sigmas, count);

        d->scores[WORST] = sigmas[count - several];
        d->scores[APART] = sigmas[count - several] - middle;
        d->qualifies = slow >= several;
    }
    free(sigmas);
    return count >= several;
}

/*
 * Cases that share a clock vary together, by how much nobody knows beforehand. So a score is held
 * against the other devices' scores. Their spread is taken on the slow side, where the tail is.
 */
static double bound_of(const device *devices, size_t count, int which)
{
    double *scores = assay_new(count, sizeof *scores), middle, spread;

    for (size_t i = 0; i < count; i++)
        scores[i] = devices[i].scores[which];
    middle = assay_median(scores, count);
    spread =
        fmax((scores[(count - 1) * 3 / 4] - middle) / 0.6745, deviation(scores, count, middle));
    free(scores);
    return middle + fmax(spread, MIN_SCORE_SPREAD) *
                        fmin(1.2 * sigmas_for((double)count, 0.8 * (double)count), MAX_SIGMAS);
}

static void find_several(assay_cohort_sample *samples, size_t count,
                         const assay_cohort_stats *stats, double threshold)
{
    device *devices = NULL, next = { .end = samples };
    double bounds[SCORES] = { HUGE_VAL, HUGE_VAL };
    size_t scored = 0;

    while (next.end < samples + count) {
        next.first = next.end;
        do
            next.end++;
        while (next.end < samples + count && !next.end->starts_device);
        if (score(&next, stats, threshold)) {
            devices = assay_grow(devices, scored, sizeof next);
            devices[scored++] = next;
        }
    }
    for (int which = 0; which < SCORES && scored >= ASSAY_MIN_COHORT; which++)
        bounds[which] = bound_of(devices, scored, which);
    for (size_t i = 0; i < scored; i++) {
        const device *d = &devices[i];

        if (!d->qualifies ||
            (d->scores[WORST] <= bounds[WORST] && d->scores[APART] <= bounds[APART]))
            continue;
        for (assay_cohort_sample *sample = d->first; sample < d->end; sample++)
            sample->slow |= is_one_of_several(sample, &stats[sample->cohort], threshold);
    }
    free(devices);
}

void assay_outliers_find(assay_cohort_sample *samples, size_t count, assay_cohort_stats *stats,
                         size_t cohorts, double threshold)
{
    find_stats(samples, count, stats, cohorts, threshold);
    for (size_t i = 0; i < count; i++)
        samples[i].slow = samples[i].speed < stats[samples[i].cohort].cutoff;
    if (count)
        find_several(samples, count, stats, threshold);
}
