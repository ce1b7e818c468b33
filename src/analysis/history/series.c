#include "analysis/history/series.h"

#include <math.h>

#include "analysis/config_diff.h"
#include "analysis/history/changepoint.h"
#include "common/stats.h"
#include "common/util.h"
#include "results/describe.h"

static bool has_rate(const assay_result *result)
{
    return result->status == ASSAY_STATUS_PASSED && !assay_result_lacks_rate(result);
}

static const assay_observation *last_of(const assay_observations *observations)
{
    return &observations->items[observations->count - 1];
}

/* Appends a shift, with what else changed from the run of `before`, if any, to that of `after`. */
static assay_shift *add_shift(assay_arena *arena, assay_series *series, assay_shift_kind kind,
                              const assay_observation *began, const assay_observation *before,
                              const assay_observation *after)
{
    assay_shift *shift = assay_fields_blank(&assay_shift_fields, ASSAY_PUSH(arena, series->shifts));

    shift->kind = kind;
    shift->began = assay_observation_time(began);
    shift->measured_in = began->result->base.run;
    if (before)
        shift->differences = assay_config_diff(arena, assay_config_of(before->source),
                                               assay_config_of(after->source));
    return shift;
}

static void add_changepoint(assay_arena *arena, assay_series *series,
                            const assay_observations *passed, const assay_changepoint *found)
{
    static const char *const openings[] = { [ASSAY_SHIFT_STEP] = "a step to",
                                            [ASSAY_SHIFT_DRIFT] = "a drift to",
                                            [ASSAY_SHIFT_LATEST] = "not yet a step, but lately" };
    const assay_observation *began = &passed->items[found->first];
    size_t before = found->first - assay_min(found->doubt + 1, found->first);
    size_t after = assay_min(found->first + found->doubt, passed->count - 1);
    assay_shift *shift =
        add_shift(arena, series, found->kind, began, &passed->items[before], &passed->items[after]);

    if (found->kind == ASSAY_SHIFT_DRIFT)
        shift->until = assay_observation_time(&passed->items[found->last]);
    shift->from = assay_speed(series->workload, found->from);
    shift->to = assay_speed(series->workload, found->to);
    shift->change = found->to / found->from - 1;
    shift->text = assay_internf("%s %.1f%% %s, from %s to %s %s%s%s", openings[found->kind],
                                100 * fabs(shift->change), shift->change < 0 ? "slower" : "faster",
                                assay_describe_figure(shift->from).text,
                                assay_describe_figure(shift->to).text, series->workload->unit,
                                *began->result->cause ? "; " : "", began->result->cause);
}

/* Adds a shift for each streak of failures. */
static void add_failures(assay_arena *arena, assay_series *series,
                         const assay_observations *observations)
{
    const assay_observation *before = NULL;
    assay_shift *streak = NULL;

    ASSAY_EACH (observation, *observations) {
        const assay_result *result = observation->result;

        if (has_rate(result)) {
            if (streak)
                streak->until = assay_observation_time(observation);
            streak = NULL;
            before = observation;
        } else if (!streak) {
            streak =
                add_shift(arena, series, ASSAY_SHIFT_FAILURE, observation, before, observation);
            streak->text =
                assay_internf("failed (%s): %s",
                              assay_enum_word(assay_status_words, result->status), result->reason);
        }
    }
}

/* Returns the usual relative deviation of a median, by its own samples. */
static double noise_within_runs(assay_arena *arena, const assay_observations *passed)
{
    assay_reals deviations = { 0 };

    ASSAY_EACH (observation, *passed) {
        double width = fabs(log(observation->result->high / observation->result->low));

        if (isfinite(width))
            ASSAY_APPEND(arena, deviations, width / 4);
    }
    return deviations.count ? assay_median(deviations.items, deviations.count) : 0;
}

/* Adds the steps and drifts, and returns the verdict on the speed. */
static assay_trend_verdict add_trend(assay_arena *arena, assay_series *series,
                                     const assay_observations *passed, double threshold)
{
    double *speeds = assay_arena_new(arena, passed->count, sizeof *speeds), net = 1;
    assay_trend trend;

    if (!passed->count)
        return ASSAY_TREND_UNDECIDED;
    for (size_t i = 0; i < passed->count; i++)
        speeds[i] = assay_speed(series->workload, passed->items[i].result->median);
    trend = assay_trend_of(speeds, passed->count, noise_within_runs(arena, passed), threshold);
    for (size_t i = 0; i < trend.count; i++) {
        add_changepoint(arena, series, passed, &trend.shifts[i]);
        net *= trend.shifts[i].to / trend.shifts[i].from;
    }
    free(trend.shifts);
    if (trend.noise > 0) {
        series->noise = trend.noise;
        series->change = net - 1;
    }
    if (fabs(log(net)) >= log1p(threshold))
        return net < 1 ? ASSAY_TREND_WORSE : ASSAY_TREND_BETTER;
    return passed->count < ASSAY_TREND_MIN_RUNS ? ASSAY_TREND_UNDECIDED : ASSAY_TREND_STEADY;
}

static int by_beginning(const void *a, const void *b)
{
    return strcmp(((const assay_shift *)a)->began, ((const assay_shift *)b)->began);
}

void assay_series_judge(assay_arena *arena, assay_series *series,
                        const assay_observations *observations, double threshold)
{
    const assay_result *last = last_of(observations)->result;
    assay_observations passed = { 0 };

    ASSAY_EACH (observation, *observations) {
        const assay_result *result = observation->result;

        ASSAY_APPEND(arena, series->points,
                     (assay_point){ assay_observation_time(observation), result->status,
                                    result->base.run, has_rate(result) ? result->median : NAN });
        if (has_rate(result))
            ASSAY_APPEND(arena, passed, *observation);
    }
    series->verdict = add_trend(arena, series, &passed, threshold);
    add_failures(arena, series, observations);
    ASSAY_SORT(series->shifts, by_beginning);
    if (has_rate(last)) {
        series->median = last->median;
        series->peak = last->peak;
    } else {
        series->verdict = ASSAY_TREND_FAILING;
    }
}

/* Returns 0 for a run that is not of that sort. */
static double run_number(const assay_series_set *set, bool burn,
                         const assay_observation *observation)
{
    const size_t *number = ASSAY_MAP_FIND(set->run_numbers[burn], observation->result->base.run);

    return number ? (double)*number : 0;
}

/* Whether a later run has passed the case through the same back end, with whatever parameters. */
static bool has_passed_since(const assay_series_set *set, bool burn,
                             const assay_observation *failed)
{
    ASSAY_EACH_VALUE (other, set->series) {
        const assay_observation *last = last_of(other);

        if (has_rate(last->result) &&
            last->result->workload->name == failed->result->workload->name &&
            assay_equal(last->source->device->backend, failed->source->device->backend) &&
            run_number(set, burn, last) > run_number(set, burn, failed))
            return true;
    }
    return false;
}

/* A case that only every tenth run has is not given up after nine. */
bool assay_series_is_abandoned(const assay_series_set *set, const assay_observations *observations)
{
    const assay_observation *last = last_of(observations);
    bool burn = assay_equal(last->result->workload->benchmark, "burn");
    double max_gap = ASSAY_TREND_MIN_RUNS;

    for (const assay_observation *at = observations->items; at < last; at++)
        max_gap = fmax(max_gap, 2 * (run_number(set, burn, at + 1) - run_number(set, burn, at)));
    return (double)set->run_numbers[burn].count - run_number(set, burn, last) >= max_gap ||
           (!has_rate(last->result) && has_passed_since(set, burn, last));
}
