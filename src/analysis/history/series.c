#include "analysis/history/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/config_diff.h"
#include "analysis/findings.h"
#include "analysis/history/changepoint.h"
#include "common/stats.h"
#include "common/util.h"
#include "output/text/details.h"
#include "results/json.h"

typedef struct {
    json_t *record, *shifts;
    const json_t *visits;
    const json_t **rows; /* that passed */
    double *speeds;
    size_t count;
} series;

json_t *assay_visit_differences(const json_t *before, const json_t *after)
{
    return assay_json_differences(
        json_object_get(before, "head"), json_object_get(before, "described"),
        json_object_get(after, "head"), json_object_get(after, "described"));
}

/* Appends a shift, with what else changed from one row's run to another's. */
static json_t *add_shift(const series *s, const char *kind, const json_t *began,
                         const json_t *before, const json_t *after)
{
    json_t *shift = json_pack("{ss}", "kind", kind);

    assay_record_set_text(shift, "began", assay_record_text(began, "time"));
    assay_record_set_text(shift, "measured_in", assay_record_text(began, "run"));
    json_object_set_new(
        shift, "differences",
        assay_visit_differences(json_object_get(s->visits, assay_record_text(before, "run")),
                                json_object_get(s->visits, assay_record_text(after, "run"))));
    json_array_append_new(s->shifts, shift);
    return shift;
}

static void add_change(const series *s, const assay_changepoint *found)
{
    static const char *const kinds[] = {
        [ASSAY_STEP] = "step", [ASSAY_DRIFT] = "drift", [ASSAY_LATEST] = "latest"
    };
    const json_t *began = s->rows[found->first];
    size_t before = found->first - assay_min(found->doubt + 1, found->first);
    json_t *shift = add_shift(s, kinds[found->kind], began, s->rows[before],
                              s->rows[assay_min(found->first + found->doubt, s->count - 1)]);
    double from = assay_json_speed(s->record, found->from),
           to = assay_json_speed(s->record, found->to);
    double change = found->to / found->from - 1;

    if (found->kind == ASSAY_DRIFT)
        assay_record_set_text(shift, "until", assay_record_text(s->rows[found->last], "time"));
    assay_record_set_number(shift, "from", from);
    assay_record_set_number(shift, "to", to);
    assay_record_set_number(shift, "change", change);
    assay_set_sentence(
        shift, "text", "%s %.1f%% %s, from %s to %s %s%s%s",
        found->kind == ASSAY_STEP    ? "a step to"
        : found->kind == ASSAY_DRIFT ? "a drift to"
                                     : "not yet a step, but lately",
        100 * fabs(change), change < 0 ? "slower" : "faster", assay_prose_figure(from).text,
        assay_prose_figure(to).text, assay_record_text(s->record, "unit"),
        *assay_record_text(began, "cause") ? "; " : "", assay_record_text(began, "cause"));
}

static bool has_rate(const json_t *row)
{
    double median = assay_number_or_nan(row, "median");

    return assay_record_is(row, "status", "passed") && median > 1e-100 && median < 1e100;
}

/* A shift for each streak of failures. */
static void add_failures(const series *s, const json_t *rows)
{
    const json_t *row, *before = NULL;
    json_t *streak = NULL;

    ASSAY_JSON_EACH (row, rows) {
        if (has_rate(row) && streak)
            assay_record_set_text(streak, "until", assay_record_text(row, "time"));
        if (has_rate(row)) {
            streak = NULL;
            before = row;
        } else if (!streak) {
            streak = add_shift(s, "failure", row, before, row);
            assay_set_sentence(streak, "text", "failed (%s): %s", assay_record_text(row, "status"),
                               assay_record_text(row, "reason"));
        }
    }
}

static int by_beginning(const void *a, const void *b)
{
    return strcmp(assay_record_text(*(json_t *const *)a, "began"),
                  assay_record_text(*(json_t *const *)b, "began"));
}

/* The usual relative deviation of a median, by its own samples. */
static double noise_within(const series *s)
{
    double *widths = assay_new(s->count, sizeof *widths), usual;
    size_t count = 0;

    for (size_t i = 0; i < s->count; i++) {
        double width = fabs(
            log(assay_number_or_nan(s->rows[i], "high") / assay_number_or_nan(s->rows[i], "low")));

        if (isfinite(width))
            widths[count++] = width / 4;
    }
    usual = count ? assay_median(widths, count) : 0;
    free(widths);
    return usual;
}

/* Returns the verdict on its speed. */
static const char *add_trend(const series *s, double threshold)
{
    assay_trend trend = assay_trend_of(s->speeds, s->count, noise_within(s), threshold);
    double net = 1;

    for (size_t i = 0; i < trend.count; i++) {
        add_change(s, &trend.shifts[i]);
        net *= trend.shifts[i].to / trend.shifts[i].from;
    }
    free(trend.shifts);
    if (trend.noise > 0) {
        assay_record_set_number(s->record, "noise", trend.noise);
        assay_record_set_number(s->record, "change", net - 1);
    }
    if (fabs(log(net)) >= log1p(threshold))
        return net < 1 ? "worse" : "better";
    return s->count < ASSAY_TREND_LEAST_RUNS ? "undecided" : "steady";
}

void assay_series_fill(json_t *record, const json_t *rows, const json_t *visits, double threshold)
{
    size_t size = json_array_size(rows);
    series s = { record,
                 json_array(),
                 visits,
                 assay_new(size, sizeof(json_t *)),
                 assay_new(size, sizeof(double)),
                 0 };
    const json_t *row, *last = json_array_get(rows, size - 1);
    json_t *points = json_array();
    const char *verdict;

    ASSAY_JSON_EACH (row, rows) {
        json_t *point = json_object();

        ASSAY_COPY_KEYS(point, row, "time", "status");
        assay_record_set_text(point, "measured_in", assay_record_text(row, "run"));
        json_array_append_new(points, point);
        if (!has_rate(row))
            continue;
        ASSAY_COPY_KEYS(point, row, "median");
        s.speeds[s.count] = assay_json_speed(record, assay_record_number(row, "median"));
        s.rows[s.count++] = row;
    }
    verdict = add_trend(&s, threshold);
    add_failures(&s, rows);
    assay_json_sort(s.shifts, by_beginning);
    assay_record_set_text(record, "verdict", has_rate(last) ? verdict : "failing");
    if (has_rate(last))
        ASSAY_COPY_KEYS(record, last, "median", "limit");
    json_object_set_new(record, "shifts", s.shifts);
    json_object_set_new(record, "points", points);
    free(s.speeds);
    free(s.rows);
}

static const json_t *last_of(const json_t *rows)
{
    return json_array_get(rows, json_array_size(rows) - 1);
}

/* By run, its place from 1 among the device's burns, or else among its other runs. */
static json_t *number_runs(const json_t *visits, bool burns)
{
    json_t *places = json_object();
    const json_t *visit;

    ASSAY_JSON_EACH (visit, visits) {
        const char *run = assay_record_text(visit, "run");

        if (assay_head_is_burn(json_object_get(visit, "head")) == burns &&
            !json_object_get(places, run))
            json_object_set_new(places, run,
                                json_integer((json_int_t)json_object_size(places) + 1));
    }
    return places;
}

static double place_of(const json_t *places, const json_t *row)
{
    return assay_record_number(places, assay_record_text(row, "run"));
}

/* A later run has passed the case through the same back end, with whatever parameters. */
static bool has_passed_since(const json_t *row, json_t *all, const json_t *places)
{
    const json_t *other;

    ASSAY_JSON_EACH_VALUE (other, all) {
        const json_t *last = last_of(other);

        if (has_rate(last) && assay_json_is_same_case(last, row) &&
            assay_record_is(last, "backend", assay_record_text(row, "backend")) &&
            place_of(places, last) > place_of(places, row))
            return true;
    }
    return false;
}

/* A case that only every tenth run has is not given up after nine. */
bool assay_series_is_abandoned(const json_t *rows, json_t *all, const json_t *visits)
{
    const json_t *last = last_of(rows);
    json_t *places = number_runs(visits, assay_record_is(last, "benchmark", "burn"));
    double patience = ASSAY_TREND_LEAST_RUNS;
    bool abandoned;

    for (size_t i = 1; i < json_array_size(rows); i++)
        patience = fmax(patience, 2 * (place_of(places, json_array_get(rows, i)) -
                                       place_of(places, json_array_get(rows, i - 1))));
    abandoned = (double)json_object_size(places) - place_of(places, last) >= patience ||
                (!has_rate(last) && has_passed_since(last, all, places));
    json_decref(places);
    return abandoned;
}
