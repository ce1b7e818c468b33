#include "output/report/by_model.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/config_diff.h"
#include "common/stats.h"
#include "common/text.h"
#include "common/util.h"
#include "results/json.h"

#define MIN_SWEEP 4 /* lengths */

double assay_length_of(const json_t *result)
{
    const json_t *params = json_object_get(result, "params");

    return assay_record_number(params, json_object_get(params, "length") ? "length" : "bytes");
}

/* To free(). */
static char *work_key(const json_t *result, const json_t *params)
{
    const json_t *revision = json_object_get(result, "revision");
    char *spelled = params ? json_dumps(params, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    char *key = assay_format("%s\n%s\n%s\n%s\n%g %g %g %s", assay_record_text(result, "benchmark"),
                             assay_record_text(result, "case"), assay_record_text(result, "unit"),
                             assay_record_text(result, "better"),
                             revision ? json_number_value(revision) : 1,
                             assay_record_number(result, "directions"),
                             assay_record_number(result, "shared_by"), spelled ? spelled : "{}");

    free(spelled);
    return key;
}

/* The same for every point of a sweep, in which a shorter length gets more passes. */
static char *sweep_key(const json_t *result)
{
    json_t *params = json_copy(json_object_get(result, "params"));
    char *key;

    json_object_del(params, json_object_get(params, "length") ? "length" : "bytes");
    json_object_del(params, "passes");
    key = work_key(result, params);
    json_decref(params);
    return key;
}

static int by_length(const void *a, const void *b)
{
    double x = assay_length_of(json_array_get(*(json_t *const *)a, 0));
    double y = assay_length_of(json_array_get(*(json_t *const *)b, 0));

    return (x > y) - (x < y);
}

static void find_sweeps(json_t *model)
{
    json_t *all = json_object(), *group, *groups;

    ASSAY_JSON_EACH_VALUE (group, json_object_get(model, "groups")) {
        char *key = sweep_key(json_array_get(group, 0));

        if (assay_length_of(json_array_get(group, 0)) > 0)
            json_array_append(assay_json_member(all, key, json_array), group);
        free(key);
    }
    ASSAY_JSON_EACH_VALUE (groups, all) {
        assay_json_sort(groups, by_length);
        if (json_array_size(groups) >= MIN_SWEEP)
            json_object_set_nocheck(json_object_get(model, "sweeps"),
                                    json_object_iter_key(groups_at), groups);
    }
    json_decref(all);
}

bool assay_is_inside_sweep(const json_t *model, const json_t *result)
{
    char *key = sweep_key(result);
    const json_t *sweep = json_object_get(json_object_get(model, "sweeps"), key);
    const json_t *last = json_array_get(json_array_get(sweep, json_array_size(sweep) - 1), 0);

    free(key);
    return assay_length_of(result) > 0 && assay_length_of(result) < assay_length_of(last);
}

static json_t *model_of(json_t *models, json_t *device)
{
    char *title = assay_json_model_text(device);
    json_t *model = json_object_get(models, title);

    if (!model) {
        model = json_pack("{so sO s[] s{} s{}}", "title", assay_text_json(title), "device", device,
                          "subjects", "groups", "sweeps");
        json_object_set_new_nocheck(models, title, model);
    }
    free(title);
    return model;
}

json_t *assay_models_make(const assay_dossier *dossier)
{
    json_t *models = json_object(), *subject, *result, *model;

    ASSAY_JSON_EACH (subject, dossier->subjects) {
        model = model_of(models, json_object_get(subject, "device"));
        json_array_append(json_object_get(model, "subjects"), subject);
        ASSAY_JSON_EACH (result, json_object_get(subject, "results")) {
            char *key = work_key(result, json_object_get(result, "params"));

            json_array_append(assay_json_member(json_object_get(model, "groups"), key, json_array),
                              result);
            free(key);
        }
    }
    ASSAY_JSON_EACH_VALUE (model, models)
        find_sweeps(model);
    return models;
}

static bool fits_sheet(const json_t *sheet, const json_t *subject, json_t *works)
{
    json_t *differences = assay_json_differences(NULL, json_object_get(sheet, "device"), NULL,
                                                 json_object_get(subject, "device"));
    bool fits = sheet && !json_array_size(differences);
    const json_t *unused;
    const char *key;

    json_object_foreach (works, key, unused)
        fits = fits && !json_object_get(json_object_get(sheet, "works"), key);
    json_decref(differences);
    return fits;
}

json_t *assay_model_sheets(const json_t *model)
{
    json_t *sheets = json_array(), *latest = json_object();
    const json_t *subject, *result;

    ASSAY_JSON_EACH (subject, json_object_get(model, "subjects")) {
        const char *id = assay_record_text(json_object_get(subject, "device"), "device");
        json_t *sheet = json_object_get(latest, id), *works = json_object();

        ASSAY_JSON_EACH (result, json_object_get(subject, "results")) {
            char *key = work_key(result, json_object_get(result, "params"));

            assay_count_up(works, key);
            free(key);
        }
        if (!fits_sheet(sheet, subject, works)) {
            sheet = json_pack("{s[] s{}}", "results", "works");
            ASSAY_COPY_KEYS(sheet, subject, "device", "head");
            json_object_set(latest, id, sheet);
            json_array_append_new(sheets, sheet);
        }
        assay_count_up(sheet, "runs");
        json_array_extend(json_object_get(sheet, "results"), json_object_get(subject, "results"));
        json_object_update(json_object_get(sheet, "works"), works);
        json_decref(works);
    }
    json_decref(latest);
    return sheets;
}

assay_group_stats assay_group_stats_of(const json_t *group)
{
    double *medians = assay_new(json_array_size(group), sizeof *medians);
    double *limits = assay_new(json_array_size(group), sizeof *limits);
    bool lower = assay_record_is(json_array_get(group, 0), "better", "lower");
    assay_group_stats spread = { .least = INFINITY, .most = -INFINITY };
    size_t limit_count = 0;
    const json_t *result;

    ASSAY_JSON_EACH (result, group) {
        double median = assay_json_result_figure(result, "median");

        spread.failed += assay_row_outcome_of(result) == ASSAY_ROW_FAILED;
        if (isnan(median))
            continue;
        if (lower ? median > spread.most : median < spread.least)
            spread.worst = result;
        spread.least = fmin(spread.least, median);
        spread.most = fmax(spread.most, median);
        medians[spread.count++] = median;
        if (assay_json_result_figure(result, "limit") > 0)
            limits[limit_count++] = assay_json_result_figure(result, "limit");
    }
    spread.median = spread.count ? assay_median(medians, spread.count) : NAN;
    spread.limit = limit_count ? assay_median(limits, limit_count) : NAN;
    free(medians);
    free(limits);
    return spread;
}
