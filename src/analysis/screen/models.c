/* Holds each device against the others of its model: its speed, and which results it has. */
#include <math.h>

#include "analysis/screen/cohorts.h"
#include "analysis/screen/telemetry_diff.h"
#include "common/stats.h"
#include "common/util.h"
#include "health/thresholds.h"

/* What the devices of one model have of one workload. */
typedef struct {
    size_t present;                    /* devices that passed or failed */
    const assay_screened_device *last; /* the latest device that was seen to have it */
    bool optional;                     /* only some devices are meant to have it */
    bool has_sensors;                  /* they are found when an outlier needs them */
    assay_sensors usual_sensors;
    double max_speed;
    double upper_median; /* of the speeds; 0 until a slow device needs it */
} attendance;

/* The devices of one model and back end. */
typedef struct {
    ASSAY_LIST(assay_screened_device *) devices;
    assay_cohorts cohorts;
    ASSAY_LIST(attendance) attendances; /* of each cohort */
} model;

static bool is_burn(const assay_workload *workload)
{
    return assay_equal(workload->benchmark, "burn");
}

static void add_group(model *m, const assay_result_group *group, bool starts_device)
{
    const assay_result *last = group->items[group->count - 1];
    size_t index = assay_cohorts_enter(&m->cohorts, last->workload);
    bool failed = assay_status_is_failure(last->status);

    if (index == m->attendances.count)
        ASSAY_PUSH(&m->cohorts.arena, m->attendances);
    m->cohorts.records.items[index]->failed += failed;
    m->attendances.items[index].present += group->typical || failed;
    m->attendances.items[index].optional |= last->peer_rank >= 0 || is_burn(last->workload);
    if (group->typical) {
        double speed = assay_speed(last->workload, group->typical->median);

        assay_cohorts_add(&m->cohorts, group->typical, speed, starts_device);
        m->attendances.items[index].max_speed = fmax(m->attendances.items[index].max_speed, speed);
    }
}

static const assay_sensors *usual_sensors(model *m, size_t cohort)
{
    attendance *a = &m->attendances.items[cohort];
    ASSAY_LIST(const assay_sensors *) all = { 0 };
    assay_arena arena = { 0 };

    if (a->has_sensors)
        return &a->usual_sensors;
    for (size_t i = 0; i < m->cohorts.samples.count; i++) {
        if (m->cohorts.samples.items[i].cohort == cohort)
            ASSAY_APPEND(&arena, all, &m->cohorts.results.items[i]->sensors);
    }
    a->usual_sensors = assay_sensors_median(all.items, all.count);
    a->has_sensors = true;
    assay_arena_free(&arena);
    return &a->usual_sensors;
}

static double upper_median(model *m, size_t cohort)
{
    attendance *a = &m->attendances.items[cohort];
    assay_reals speeds = { 0 };
    assay_arena arena = { 0 };

    if (a->upper_median > 0)
        return a->upper_median;
    ASSAY_EACH (sample, m->cohorts.samples) {
        if (sample->cohort == cohort)
            ASSAY_APPEND(&arena, speeds, sample->speed);
    }
    if (speeds.count) {
        assay_sort_reals(speeds.items, speeds.count);
        a->upper_median = speeds.items[speeds.count / 2];
    }
    assay_arena_free(&arena);
    return a->upper_median;
}

/* `is_doubtful` says that chance may explain it. */
static void add_outlier(model *m, const assay_result *result, size_t cohort, double usual_speed,
                        bool is_doubtful)
{
    assay_screening *s = m->cohorts.screening;
    assay_subject subject = assay_subject_of_result(s, ASSAY_RULE_OUTLIER, result);
    bool strict = s->findings->judgement.policy.strict || subject.device->run->is_strict;

    /* Cards that copy all at once get unequal parts of the host, by their slots. */
    is_doubtful |= assay_values_find(&result->workload->params, "cards") != NULL;
    if (assay_result_is_shared(result) || assay_model_of_record(subject.device->device)->is_virtual)
        subject.severity = strict ? ASSAY_SEVERITY_INCOMPLETE : ASSAY_SEVERITY_WARN;
    else if (!strict && (is_doubtful || assay_is_capped_by_setting(subject.device->device, result)))
        subject.severity = ASSAY_SEVERITY_WARN;
    assay_screen_add_shortfall(
        s, subject,
        (assay_shortfall){
            result, assay_speed(result->workload, usual_speed), "its peers'",
            .hint = assay_sensors_contrast(&result->sensors, usual_sensors(m, cohort)) });
}

/* Whether even the fast end of the result's interval is further below `speed` than noise goes. */
static bool is_grossly_slow(const model *m, const assay_result *result, double speed)
{
    double best = fmax(assay_speed(result->workload, result->low),
                       assay_speed(result->workload, result->high));

    return assay_is_gpu(m->cohorts.example) && !assay_is_bound_by_host(result) &&
           result->cache != ASSAY_CACHE_FITS &&
           best < fmin(ASSAY_GROSS_SHARE, 1 - m->cohorts.screening->threshold) * speed;
}

/* Too few devices, or half of them slow, give no deviation. The faster half still gives a speed. */
static void judge_group(model *m, assay_screened_device *device, const assay_result_group *group,
                        const assay_cohort_sample *sample)
{
    const assay_cohort_stats *stats = &m->cohorts.stats[sample->cohort];
    const assay_result *slowest = group->items[0];
    double min_speed = assay_speed(slowest->workload, slowest->median);
    /* A short phase catches the clock anywhere in its swing, so only a gross shortfall counts. */
    bool is_short =
        is_burn(slowest->workload) && assay_burn_is_other_type(slowest->workload->case_name);
    bool has_peers = stats->count >= ASSAY_MIN_COHORT && !is_short;

    device->judged |= has_peers;
    if (has_peers)
        device->shortfall = fmax(device->shortfall, 1 - sample->speed / stats->median);
    if (sample->slow && !is_short)
        add_outlier(m, group->typical, sample->cohort, stats->median, false);
    else if (is_grossly_slow(m, group->typical, m->attendances.items[sample->cohort].max_speed) &&
             is_grossly_slow(m, group->typical, upper_median(m, sample->cohort)))
        add_outlier(m, group->typical, sample->cohort, upper_median(m, sample->cohort),
                    stats->count == 2);
    else if (has_peers && is_burn(slowest->workload) && min_speed < stats->cutoff)
        add_outlier(m, slowest, sample->cohort, stats->median,
                    min_speed > ASSAY_GROSS_SHARE * stats->median);
}

static void add_missing(const model *m, const assay_screened_device *device, size_t cohort)
{
    const assay_workload *workload = m->cohorts.records.items[cohort]->workload;
    const char *how =
        device->latest->run->end ? "is missing" : "is missing, as its run was interrupted";

    ASSAY_EACH_VALUE (result, device->results) {
        if (result->workload == workload) {
            how = "is unsupported";
            break;
        }
        if (result->workload->name == workload->name)
            how = "ran with other parameters";
    }
    assay_screen_add(m->cohorts.screening,
                     (assay_subject){ ASSAY_RULE_NOT_JUDGED, device->latest, .workload = workload },
                     "%s %s; %zu of the %zu devices of its model have it", workload->name, how,
                     m->attendances.items[cohort].present, m->devices.count);
}

static void find_missing(model *m)
{
    ASSAY_LIST(size_t) usual = { 0 };

    for (size_t i = 0; i < m->attendances.count; i++) {
        const attendance *a = &m->attendances.items[i];

        if (!a->optional && 2 * a->present > m->devices.count && a->present < m->devices.count)
            ASSAY_APPEND(&m->cohorts.arena, usual, i);
    }
    for (size_t i = 0; i < m->devices.count && usual.count; i++) {
        const assay_screened_device *device = m->devices.items[i];

        ASSAY_EACH_VALUE (result, device->results) {
            if (result->status != ASSAY_STATUS_UNSUPPORTED)
                m->attendances.items[assay_cohorts_enter(&m->cohorts, result->workload)].last =
                    device;
        }
        ASSAY_EACH_VALUE (cohort, usual) {
            if (m->attendances.items[cohort].last != device)
                add_missing(m, device, cohort);
        }
    }
}

static void screen_model(model *m)
{
    size_t next = 0;

    ASSAY_EACH_VALUE (device, m->devices) {
        size_t first_sample = m->cohorts.samples.count;

        for (assay_result_group group = { 0 }; assay_next_result_group(device, &group);)
            add_group(m, &group, m->cohorts.samples.count == first_sample);
    }
    assay_cohorts_solve(&m->cohorts, "devices");
    ASSAY_EACH_VALUE (device, m->devices) {
        for (assay_result_group group = { 0 }; assay_next_result_group(device, &group);) {
            if (group.typical)
                judge_group(m, device, &group, &m->cohorts.samples.items[next++]);
        }
    }
    find_missing(m);
    assay_arena_free(&m->cohorts.arena);
}

static int by_name(const void *left, const void *right)
{
    const assay_device *a = (*(model *const *)left)->cohorts.example;
    const assay_device *b = (*(model *const *)right)->cohorts.example;
    int order = strcmp(a->name, b->name);

    order = order ? order : strcmp(a->backend, b->backend);
    return order ? order : (a->units > b->units) - (a->units < b->units);
}

void assay_screen_models(assay_screening *s)
{
    ASSAY_MAP(model) models = { 0 };

    ASSAY_EACH_VALUE (device, s->devices) {
        model *m;

        if (!assay_is_present(device))
            continue;
        m = ASSAY_MAP_ENSURE(&s->scratch, models, device->record->name, device->record->backend,
                             assay_model_of_record(device->record)->name,
                             assay_partition_size(device->record));
        m->cohorts = (assay_cohorts){ s, .example = device->record };
        ASSAY_APPEND(&s->scratch, m->devices, device);
    }
    ASSAY_SORT(models, by_name);
    ASSAY_EACH_VALUE (m, models)
        screen_model(m);
}
