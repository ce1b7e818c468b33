#include "analysis/screen/cohorts.h"

#include <math.h>

#include "common/util.h"
#include "results/describe.h"

#define HISTOGRAM_BINS 40

size_t assay_cohorts_enter(assay_cohorts *c, const assay_workload *workload)
{
    if (!c->numbers)
        c->numbers = assay_arena_new(&c->arena, assay_workload_count(), sizeof *c->numbers);
    if (!c->numbers[workload->id]) {
        assay_arena *arena = &c->screening->findings->arena;
        assay_cohort *record = ASSAY_NEW(arena, assay_cohort);

        record->workload = workload;
        record->name = c->example->name;
        record->backend = c->example->backend;
        record->failed = 0;
        record->bins.items = assay_arena_new(arena, HISTOGRAM_BINS, sizeof(int64_t));
        record->bins.count = HISTOGRAM_BINS;
        ASSAY_APPEND(&c->arena, c->records, record);
        c->numbers[workload->id] = c->records.count;
    }
    return c->numbers[workload->id] - 1;
}

void assay_cohorts_add(assay_cohorts *c, const assay_result *result, double speed,
                       bool starts_device)
{
    size_t index = assay_cohorts_enter(c, result->workload);
    assay_cohort *record = c->records.items[index];

    record->min = fmin(record->min, result->median);
    record->max = fmax(record->max, result->median);
    record->peak = fmax(record->peak, result->peak);
    ASSAY_APPEND(&c->arena, c->samples,
                 (assay_cohort_sample){ speed, (uint32_t)index, starts_device, false });
    ASSAY_APPEND(&c->arena, c->results, result);
}

static void fill_histograms(const assay_cohorts *c)
{
    for (size_t i = 0; i < c->samples.count; i++) {
        assay_cohort *record = c->records.items[c->samples.items[i].cohort];
        double range = record->max - record->min;
        double position = range > 0 ? (c->results.items[i]->median - record->min) / range : 0;

        record->bins.items[(size_t)fmin(position * HISTOGRAM_BINS, HISTOGRAM_BINS - 1)]++;
    }
}

void assay_cohorts_solve(assay_cohorts *c, const char *members)
{
    assay_screening *s = c->screening;
    size_t small = 0;

    c->stats = assay_arena_new(&c->arena, c->records.count, sizeof *c->stats);
    assay_outliers_find(c->samples.items, c->samples.count, c->stats, c->records.count,
                        s->threshold);
    fill_histograms(c);
    for (size_t i = 0; i < c->records.count; i++) {
        const assay_cohort_stats *stats = &c->stats[i];
        assay_cohort *record = c->records.items[i];

        if (!stats->count)
            continue;
        small += stats->count < ASSAY_MIN_COHORT;
        record->count = (int64_t)stats->count;
        record->median = assay_speed(record->workload, stats->median);
        record->sigma = stats->sigma;
        record->cutoff = assay_speed(record->workload, stats->cutoff);
        ASSAY_APPEND(&s->scratch, s->cohorts, record);
    }
    if (small)
        assay_findings_add_notice(s->findings, ASSAY_NOTICE_SMALL_COHORT, "", false,
                                  "%s: too few peers to compare speed in %zu case%s, which under "
                                  "%d %s passed with the same parameters",
                                  assay_describe_model(c->example->name, c->example->backend),
                                  small, assay_plural(small), ASSAY_MIN_COHORT, members);
}
