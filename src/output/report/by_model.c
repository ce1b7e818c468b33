#include "output/report/by_model.h"

#include "common/stats.h"
#include "common/util.h"

#define MIN_SWEEP 4 /* lengths */

const char *assay_length_param(const assay_workload *workload)
{
    return assay_values_find(&workload->params, "length") ? "length" : "bytes";
}

static void summarize(assay_result_set *set)
{
    double *medians = assay_new(set->results.count, sizeof *medians);
    double *peaks = assay_new(set->results.count, sizeof *peaks);
    bool lower_is_better;
    size_t peak_count = 0;

    set->workload = set->results.items[0]->workload;
    set->length = assay_values_number(&set->workload->params, assay_length_param(set->workload));
    set->min = set->max = NAN;
    lower_is_better = set->workload->better == ASSAY_BETTER_LOWER;
    ASSAY_EACH_VALUE (result, set->results) {
        set->passed += result->status == ASSAY_STATUS_PASSED;
        set->failed += assay_status_is_failure(result->status);
        if (isnan(result->median))
            continue;
        if (!set->worst ||
            (lower_is_better ? result->median > set->max : result->median < set->min))
            set->worst = result;
        set->min = fmin(set->min, result->median);
        set->max = fmax(set->max, result->median);
        medians[set->rated++] = result->median;
        if (result->peak > 0)
            peaks[peak_count++] = result->peak;
    }
    set->median = set->rated ? assay_median(medians, set->rated) : NAN;
    set->peak = peak_count ? assay_median(peaks, peak_count) : NAN;
    free(medians);
    free(peaks);
}

/* What all points of a sweep share. A shorter length gets more passes, and small pages. */
static const assay_workload *without_length(const assay_workload *workload)
{
    assay_workload shared = *workload;
    assay_arena arena = { 0 };

    shared.params = (assay_values){ 0 };
    ASSAY_EACH (param, workload->params) {
        if (!assay_equal(param->name, assay_length_param(workload)) &&
            !assay_equal(param->name, "passes") && !assay_equal(param->name, "page_bytes"))
            ASSAY_APPEND(&arena, shared.params, *param);
    }
    workload = assay_workload_intern(&shared);
    assay_arena_free(&arena);
    return workload;
}

static int by_length(const void *a, const void *b)
{
    double x = (*(assay_result_set *const *)a)->length, y = (*(assay_result_set *const *)b)->length;

    return (x > y) - (x < y);
}

static void find_sweeps(assay_arena *arena, assay_model_results *model)
{
    ASSAY_MAP(assay_sweep) candidates = { 0 };

    ASSAY_EACH_VALUE (set, model->sets) {
        if (set->length > 0) {
            assay_sweep *sweep =
                ASSAY_MAP_ENSURE(arena, candidates, without_length(set->workload)->key);

            ASSAY_APPEND(arena, *sweep, set);
        }
    }
    ASSAY_EACH_VALUE (sweep, candidates) {
        if (sweep->count < MIN_SWEEP)
            continue;
        ASSAY_SORT(*sweep, by_length);
        ASSAY_EACH_VALUE (set, *sweep)
            set->inside_sweep = set->length < sweep->items[sweep->count - 1]->length;
        ASSAY_APPEND(arena, model->sweeps, sweep);
    }
}

static void add_device_run(assay_arena *arena, assay_model_map *models,
                           const assay_device_run *entry)
{
    const char *title = assay_describe_model(entry->device->name, entry->device->backend);
    assay_model_results *model = ASSAY_MAP_ENSURE(arena, *models, title);

    model->title = title;
    ASSAY_APPEND(arena, model->device_runs, entry);
    ASSAY_EACH_VALUE (result, entry->results) {
        assay_result_set *set = ASSAY_MAP_ENSURE(arena, model->sets, result->workload->key);

        ASSAY_APPEND(arena, set->results, result);
    }
}

assay_model_map assay_results_by_model(assay_arena *arena, const assay_run_list *runs)
{
    assay_model_map models = { 0 };

    ASSAY_EACH_VALUE (run, *runs)
        ASSAY_EACH_VALUE (entry, run->devices)
            add_device_run(arena, &models, entry);
    ASSAY_EACH_VALUE (model, models) {
        ASSAY_EACH_VALUE (set, model->sets)
            summarize(set);
        find_sweeps(arena, model);
    }
    return models;
}
