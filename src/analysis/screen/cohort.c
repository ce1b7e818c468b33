/* Holds each device against the others of its model: their speeds, results, driver and link. */
#include <math.h>

#include "analysis/screen/outliers.h"
#include "analysis/screen/private.h"
#include "analysis/screen/telemetry_diff.h"
#include "common/util.h"
#include "results/describe.h"

#define HISTOGRAM_BINS 40

/* One workload on the devices of one model. */
typedef struct {
    assay_cohort *record;
    size_t present;                    /* devices that passed or failed */
    const assay_screened_device *last; /* the latest device that was seen to have it */
    bool optional;                     /* only some devices are meant to have it */
    bool has_outlier;
    ASSAY_LIST(const assay_sensors *) sensors; /* of each sample, if it has an outlier */
    assay_sensors usual_sensors;
} cohort;

/* The devices of one model and back end. */
typedef struct {
    assay_screening *screening;
    assay_screened_device *const *devices;
    size_t count;
    const char *title;
    assay_arena scratch;
    size_t *cohort_numbers; /* from 1, by the workload's ID */
    ASSAY_LIST(cohort) cohorts;
    ASSAY_LIST(assay_cohort_sample) samples;
    assay_cohort_stats *stats; /* of each cohort */
} model;

static cohort *cohort_of(model *m, const assay_workload *workload)
{
    size_t *number = &m->cohort_numbers[workload->id];

    if (!*number) {
        assay_arena *arena = &m->screening->findings->arena;
        assay_cohort *record = ASSAY_NEW(arena, assay_cohort);

        record->workload = workload;
        record->name = m->devices[0]->record->name;
        record->backend = m->devices[0]->record->backend;
        record->failed = 0;
        record->bins.items = assay_arena_new(arena, HISTOGRAM_BINS, sizeof(int64_t));
        record->bins.count = HISTOGRAM_BINS;
        ASSAY_PUSH(&m->scratch, m->cohorts)->record = record;
        *number = m->cohorts.count;
    }
    return &m->cohorts.items[*number - 1];
}

/* Returns the result that stands for the device in its cohort, or NULL. */
static const assay_device_result *sampled_result(const assay_result_group *group)
{
    return assay_result_is_cooperative(group->items->record) ? NULL : group->median;
}

static void add_sample(model *m, const assay_result_group *group, bool starts_device)
{
    const assay_result *first = group->items->record, *median;
    cohort *c = cohort_of(m, first->workload);
    bool failed = false;

    for (size_t i = 0; i < group->count; i++)
        failed |= assay_device_result_is_fault(&group->items[i]);
    c->record->failed += failed;
    c->present +=
        group->median || assay_status_is_failure(group->items[group->count - 1].record->status);
    c->optional |=
        assay_result_is_multi_rank(first) || assay_equal(first->workload->benchmark, "burn");
    if (!sampled_result(group))
        return;
    median = group->median->record;
    c->record->min = fmin(c->record->min, median->median);
    c->record->max = fmax(c->record->max, median->median);
    c->record->peak = fmax(c->record->peak, median->peak);
    *ASSAY_PUSH(&m->scratch, m->samples) =
        (assay_cohort_sample){ assay_speed(median->workload, median->median),
                               (uint32_t)(c - m->cohorts.items), starts_device, false };
}

typedef void sample_visitor(model *m, assay_screened_device *device,
                            const assay_device_result *result, const assay_cohort_sample *sample);

/* Calls `visit` for each sample, with the device and the result that it was taken from. */
static void visit_samples(model *m, sample_visitor *visit)
{
    size_t next = 0;

    for (size_t i = 0; i < m->count; i++) {
        for (assay_result_group group = { 0 }; assay_next_result_group(m->devices[i], &group);) {
            if (sampled_result(&group))
                visit(m, m->devices[i], group.median, &m->samples.items[next++]);
        }
    }
}

static void collect_sensors(model *m, assay_screened_device *device,
                            const assay_device_result *result, const assay_cohort_sample *sample)
{
    cohort *c = &m->cohorts.items[sample->cohort];

    (void)device;
    if (c->has_outlier)
        ASSAY_APPEND(&m->scratch, c->sensors, &result->record->sensors);
}

static void find_usual_sensors(model *m)
{
    ASSAY_EACH (sample, m->samples)
        m->cohorts.items[sample->cohort].has_outlier |= sample->slow;
    visit_samples(m, collect_sensors);
    ASSAY_EACH (c, m->cohorts)
        c->usual_sensors = assay_sensors_median(c->sensors.items, c->sensors.count);
}

static void judge_sample(model *m, assay_screened_device *device, const assay_device_result *result,
                         const assay_cohort_sample *sample)
{
    const assay_cohort_stats *stats = &m->stats[sample->cohort];
    const cohort *c = &m->cohorts.items[sample->cohort];
    double range = c->record->max - c->record->min;
    double position = range > 0 ? (result->record->median - c->record->min) / range : 0;

    c->record->bins.items[(size_t)fmin(position * HISTOGRAM_BINS, HISTOGRAM_BINS - 1)]++;
    if (stats->count < ASSAY_MIN_COHORT)
        return;
    device->judged = true;
    device->shortfall = fmax(device->shortfall, 1 - sample->speed / stats->median);
    /* A link's sensors are those of the end that wrote its result. */
    if (sample->slow)
        assay_add_slow_issue(
            m->screening, device, ASSAY_ISSUE_SLOW, result,
            assay_speed(c->record->workload, stats->median), "its peers'",
            result->borrowed ? ""
                             : assay_sensors_contrast(&result->record->sensors, &c->usual_sensors));
}

static bool was_interrupted(const assay_screened_device *device)
{
    return !device->state->latest_ordinary->run->end;
}

static void add_missing(const model *m, assay_screened_device *device, const cohort *c)
{
    const assay_workload *workload = c->record->workload;
    const char *how =
        was_interrupted(device) ? "is missing, as its run was interrupted" : "is missing";

    ASSAY_EACH (result, device->state->results) {
        if (result->record->workload == workload) {
            how = "is unsupported";
            break;
        }
        if (result->record->workload->name == workload->name)
            how = "ran with other parameters";
    }
    assay_add_issue(m->screening, device, ASSAY_ISSUE_MISSING, workload,
                    assay_internf("%s %s; %zu of the %zu like devices have it", workload->name, how,
                                  c->present, m->count));
}

/* A result is missed if most devices have it. Half will do to miss it from an interrupted run. */
static void find_missing(model *m)
{
    ASSAY_LIST(const cohort *) usual = { 0 };

    ASSAY_EACH (c, m->cohorts) {
        if (!c->optional && 2 * c->present >= m->count && c->present < m->count)
            ASSAY_APPEND(&m->scratch, usual, c);
    }
    for (size_t i = 0; i < m->count && usual.count; i++) {
        assay_screened_device *device = m->devices[i];

        ASSAY_EACH (result, device->state->results) {
            if (result->record->status != ASSAY_STATUS_UNSUPPORTED)
                cohort_of(m, result->record->workload)->last = device;
        }
        ASSAY_EACH_VALUE (c, usual) {
            if (c->last != device && (2 * c->present > m->count || was_interrupted(device)))
                add_missing(m, device, c);
        }
    }
}

/* Finds the devices whose text in that field of their record is not the majority's. */
static void find_different(model *m, const assay_field *field)
{
    const assay_tally_entry *usual = NULL;
    assay_tally values = { 0 };
    size_t known = 0;

    for (size_t i = 0; i < m->count; i++) {
        const char *value = assay_field_value(field, m->devices[i]->record).text;

        if (value)
            assay_tally_add(&m->scratch, &values, value);
        known += value != NULL;
    }
    ASSAY_EACH_VALUE (value, values)
        usual = 2 * value->count > known ? value : usual;
    if (!usual && known)
        assay_findings_add_notice(m->screening->findings, ASSAY_NOTICE_MIXED, "", false,
                                  "%s: there are %zu kinds of %s, and none is the usual one",
                                  m->title, values.count, field->key);
    for (size_t i = 0; i < m->count && usual; i++) {
        const char *value = assay_field_value(field, m->devices[i]->record).text;

        if (value && !assay_equal(value, usual->name))
            assay_add_issue(m->screening, m->devices[i], ASSAY_ISSUE_DIFFERS, NULL,
                            assay_internf("its %s is %s, where %zu like devices have %s",
                                          field->key, value, usual->count, usual->name))
                ->what = field->key;
    }
}

static void add_cohorts(const model *m)
{
    assay_screening *s = m->screening;
    size_t small = 0;

    for (size_t i = 0; i < m->cohorts.count; i++) {
        const assay_cohort_stats *stats = &m->stats[i];
        assay_cohort *record = m->cohorts.items[i].record;

        if (!stats->count)
            continue;
        small += stats->count < ASSAY_MIN_COHORT;
        record->count = (int64_t)stats->count;
        record->median = assay_speed(record->workload, stats->median);
        record->sigma = stats->sigma;
        record->cutoff = assay_speed(record->workload, stats->cutoff);
        ASSAY_APPEND(&s->scratch, s->cohorts, record);
    }
    if (m->count < ASSAY_MIN_COHORT)
        assay_findings_add_notice(s->findings, ASSAY_NOTICE_SMALL_COHORT, "", false,
                                  "%s: too few peers to judge speed: %zu device%s, and it takes %d",
                                  m->title, m->count, assay_plural(m->count), ASSAY_MIN_COHORT);
    else if (small)
        assay_findings_add_notice(
            s->findings, ASSAY_NOTICE_SMALL_COHORT, "", false,
            "%s: too few peers to judge speed in %zu case%s, which under %d devices "
            "passed with the same parameters",
            m->title, small, assay_plural(small), ASSAY_MIN_COHORT);
}

static void screen_model(assay_screening *s, assay_screened_device *const *devices, size_t count)
{
    static const assay_field uniform[] = { ASSAY_FIELD(assay_device, driver, "driver"),
                                           ASSAY_FIELD(assay_device, link, "link") };
    const assay_device *first = devices[0]->record;
    model m = { s, devices, count, .title = assay_describe_model(first->name, first->backend) };

    m.cohort_numbers = assay_arena_new(&m.scratch, assay_workload_count(), sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        size_t first_sample = m.samples.count;

        for (assay_result_group group = { 0 }; assay_next_result_group(devices[i], &group);)
            add_sample(&m, &group, m.samples.count == first_sample);
    }
    m.stats = assay_arena_new(&m.scratch, m.cohorts.count, sizeof *m.stats);
    assay_outliers_find(m.samples.items, m.samples.count, m.stats, m.cohorts.count, s->threshold);
    find_usual_sensors(&m);
    visit_samples(&m, judge_sample);
    find_missing(&m);
    for (size_t i = 0; i < ASSAY_COUNT_OF(uniform); i++)
        find_different(&m, &uniform[i]);
    add_cohorts(&m);
    assay_arena_free(&m.scratch);
}

static int compare_models(const assay_device *a, const assay_device *b)
{
    int order = strcmp(a->name, b->name);

    return order ? order : strcmp(a->backend, b->backend);
}

static int by_model(const void *left, const void *right)
{
    const assay_device *a = (*(assay_screened_device *const *)left)->record;
    const assay_device *b = (*(assay_screened_device *const *)right)->record;
    int order = compare_models(a, b);

    return order ? order : strcmp(a->id, b->id);
}

void assay_screen_cohorts(assay_screening *screening)
{
    ASSAY_LIST(assay_screened_device *) sorted = { 0 };

    ASSAY_EACH (device, screening->devices)
        ASSAY_APPEND(&screening->scratch, sorted, device);
    ASSAY_SORT(sorted, by_model);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        while (end < sorted.count &&
               compare_models(sorted.items[first]->record, sorted.items[end]->record) == 0)
            end++;
        screen_model(screening, sorted.items + first, end - first);
    }
}
