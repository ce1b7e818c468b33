/* Holds each device against the others of its model: their speeds, their rows, driver and link. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/screen/outliers.h"
#include "analysis/screen/private.h"
#include "common/util.h"
#include "output/text/details.h"
#include "results/json.h"

typedef struct {
    const json_t *work;
    size_t present, failed; /* devices that passed or failed, and the latter */
    size_t last;            /* the latest subject seen to have it, from 1 */
    bool optional;          /* only some devices are meant to have it */
    bool has_outlier;
    assay_packed_sensors *sensors, usual; /* if it has one: of each reading, and their medians */
    size_t sensor_count;
    double least, most, limit;
    size_t bins[ASSAY_COHORT_BINS];
} cohort;

typedef struct {
    const assay_ledger *ledger;
    assay_subject *const *subjects;
    size_t count;
    char *title;

    size_t *places; /* of the cohorts, from 1, by their work's number */
    cohort *cohorts;
    size_t cohort_count;
    assay_cohort_sample *readings;
    const assay_mark **marks; /* that each reading was taken from */
    size_t reading_count;
    assay_cohort_stats *norms;
} model;

static cohort *cohort_of(model *m, const assay_mark *mark)
{
    size_t *place = &m->places[mark->work];

    if (*place)
        return &m->cohorts[*place - 1];
    *place = m->cohort_count + 1;
    m->cohorts = assay_grow(m->cohorts, m->cohort_count, sizeof *m->cohorts);
    m->cohorts[m->cohort_count] =
        (cohort){ assay_ledger_work(m->ledger, mark), .least = NAN, .most = NAN, .limit = NAN };
    return &m->cohorts[m->cohort_count++];
}

/* Takes a device's rows of one work. */
static void add_rows(model *m, size_t subject, const assay_mark *first, const assay_mark *end)
{
    cohort *c = cohort_of(m, first);
    const assay_mark *middle = assay_rows_middle(c->work, first, end);
    bool failed = false;

    for (const assay_mark *mark = first; mark < end; mark++)
        failed |= mark->outcome == ASSAY_ROW_FAILED && !mark->blameless;
    c->present += middle || end[-1].outcome == ASSAY_ROW_FAILED;
    c->failed += failed;
    c->optional |= first->of_several || assay_record_is(c->work, "benchmark", "burn");
    if (!middle || first->joint)
        return;
    first = middle;
    c->least = fmin(c->least, first->median);
    c->most = fmax(c->most, first->median);
    c->limit = fmax(c->limit, first->limit);
    m->readings = assay_grow(m->readings, m->reading_count, sizeof *m->readings);
    m->marks = assay_grow(m->marks, m->reading_count, sizeof(assay_mark *));
    m->readings[m->reading_count] =
        (assay_cohort_sample){ (uint32_t)subject, (uint32_t)(c - m->cohorts),
                               .speed = assay_json_speed(c->work, first->median) };
    m->marks[m->reading_count++] = first;
}

static void take_readings(model *m)
{
    for (size_t i = 0; i < m->count; i++) {
        const assay_visit *visit = m->subjects[i]->visit;

        for (size_t first = 0; first < visit->count;) {
            const assay_mark *end = assay_rows_end(visit, &visit->marks[first]);

            add_rows(m, i, &visit->marks[first], end);
            first = (size_t)(end - visit->marks);
        }
    }
}

static void find_usual_sensors(model *m)
{
    for (size_t i = 0; i < m->reading_count; i++)
        m->cohorts[m->readings[i].cohort].has_outlier |= m->readings[i].found != ASSAY_USUAL;
    for (size_t i = 0; i < m->reading_count; i++) {
        cohort *c = &m->cohorts[m->readings[i].cohort];

        if (!c->has_outlier)
            continue;
        c->sensors = assay_grow(c->sensors, c->sensor_count, sizeof *c->sensors);
        c->sensors[c->sensor_count++] = m->marks[i]->sensors;
    }
    for (cohort *c = m->cohorts; c < m->cohorts + m->cohort_count; c++) {
        c->usual = assay_sensors_usual(c->sensors, c->sensor_count);
        free(c->sensors);
    }
}

/* A link's sensors are those of the end that wrote its row. */
static void add_slow(assay_subject *subject, const cohort *c, const assay_mark *mark, double speed)
{
    char *hint = assay_sensors_contrast(
        mark->borrowed ? (assay_packed_sensors){ 0 } : mark->sensors, c->usual);

    assay_flaw_slow(subject, "slow", c->work, mark, assay_json_speed(c->work, speed), "its peers'",
                    hint);
    free(hint);
}

static void find_slow(model *m)
{
    if (!m->cohorts)
        return;
    find_usual_sensors(m);
    for (size_t i = 0; i < m->reading_count; i++) {
        const assay_cohort_sample *reading = &m->readings[i];
        const assay_cohort_stats *norm = &m->norms[reading->cohort];
        assay_subject *subject = m->subjects[reading->device];
        cohort *c = &m->cohorts[reading->cohort];
        double at =
            c->most > c->least ? (m->marks[i]->median - c->least) / (c->most - c->least) : 0;

        c->bins[(size_t)fmin(at * ASSAY_COHORT_BINS, ASSAY_COHORT_BINS - 1)]++;
        if (norm->count < ASSAY_MIN_PEERS)
            continue;
        subject->judged = true;
        subject->shortfall = fmax(subject->shortfall, 1 - reading->speed / norm->median);
        if (reading->found)
            add_slow(subject, c, m->marks[i], norm->median);
    }
}

static void add_missing(const model *m, assay_subject *subject, const cohort *c)
{
    const char *how = json_object_get(subject->ordinary->run, "end")
                          ? "is missing"
                          : "is missing, as its run was interrupted";
    char *name = assay_prose_case(c->work);

    for (size_t i = 0; i < subject->visit->count; i++) {
        const json_t *work = assay_ledger_work(m->ledger, &subject->visit->marks[i]);

        if (work == c->work) {
            how = "is unsupported";
            break;
        }
        if (assay_json_is_same_case(work, c->work))
            how = "ran with other parameters";
    }
    assay_set_sentence(assay_json_flaw(subject, "missing", c->work), "text",
                       "%s %s; %zu of the %zu like devices have it", name, how, c->present,
                       m->count);
    free(name);
}

/* A row is missed if most have it. Half will do to miss it from a run that was interrupted. */
static void find_missing(model *m)
{
    cohort **usual = assay_new(m->cohort_count, sizeof(cohort *));
    size_t count = 0;

    for (size_t i = 0; i < m->cohort_count; i++) {
        if (!m->cohorts[i].optional && 2 * m->cohorts[i].present >= m->count &&
            m->cohorts[i].present < m->count)
            usual[count++] = &m->cohorts[i];
    }
    for (size_t i = 0; i < m->count && count; i++) {
        const assay_visit *visit = m->subjects[i]->visit;

        for (size_t k = 0; k < visit->count; k++) {
            if (visit->marks[k].outcome != ASSAY_ROW_UNSUPPORTED)
                cohort_of(m, &visit->marks[k])->last = i + 1;
        }
        for (size_t k = 0; k < count; k++) {
            if (usual[k]->last != i + 1 && (2 * usual[k]->present > m->count ||
                                            !json_object_get(m->subjects[i]->ordinary->run, "end")))
                add_missing(m, m->subjects[i], usual[k]);
        }
    }
    free(usual);
}

static void find_different(const model *m, const char *key, assay_findings_list *notices)
{
    json_t *counts = json_object(), *count;
    const char *value, *usual = NULL;
    json_int_t known = 0;

    for (size_t i = 0; i < m->count; i++) {
        value = assay_record_text(m->subjects[i]->visit->device, key);
        if (*value)
            assay_count_up(counts, value);
        known += *value != '\0';
    }
    json_object_foreach (counts, value, count)
        usual = 2 * json_integer_value(count) > known ? value : usual;
    if (!usual && known)
        assay_add_notice(notices, "mixed", "", false,
                         "%s: there are %zu kinds of %s, and none is the usual one", m->title,
                         json_object_size(counts), key);
    for (size_t i = 0; i < m->count && usual; i++) {
        json_t *flaw;

        value = assay_record_text(m->subjects[i]->visit->device, key);
        if (!*value || strcmp(value, usual) == 0)
            continue;
        flaw = assay_json_flaw(m->subjects[i], "differs", NULL);
        assay_record_set_text(flaw, "what", key);
        assay_set_sentence(flaw, "text", "its %s is %s, where %.0f like devices have %s", key,
                           value, assay_record_number(counts, usual), usual);
    }
    json_decref(counts);
}

static void add_cohort(const model *m, const cohort *c, const assay_cohort_stats *norm,
                       assay_findings_list *list)
{
    json_t *record = assay_json_finding(list, "cohort", NULL, c->work), *bins = json_array();

    ASSAY_COPY_KEYS(record, m->subjects[0]->visit->device, "name", "backend");
    json_object_set_new(record, "count", json_integer((json_int_t)norm->count));
    json_object_set_new(record, "failed", json_integer((json_int_t)c->failed));
    assay_record_set_number(record, "median", assay_json_speed(c->work, norm->median));
    assay_record_set_number(record, "least", c->least);
    assay_record_set_number(record, "most", c->most);
    assay_record_set_number(record, "limit", c->limit);
    assay_record_set_number(record, "sigma", norm->sigma);
    assay_record_set_number(record, "cutoff", assay_json_speed(c->work, norm->cutoff));
    for (size_t i = 0; i < ASSAY_COHORT_BINS; i++)
        json_array_append_new(bins, json_integer((json_int_t)c->bins[i]));
    json_object_set_new(record, "bins", bins);
}

static void add_cohorts(const model *m, assay_findings_list *notices, assay_findings_list *cohorts)
{
    size_t small = 0;

    for (size_t i = 0; i < m->cohort_count; i++) {
        small += m->norms[i].count && m->norms[i].count < ASSAY_MIN_PEERS;
        if (m->norms[i].count)
            add_cohort(m, &m->cohorts[i], &m->norms[i], cohorts);
    }
    if (m->count < ASSAY_MIN_PEERS)
        assay_add_notice(notices, "peers", "", false,
                         "%s: too few peers to judge speed: %zu device%s, and it takes %d",
                         m->title, m->count, assay_plural(m->count), ASSAY_MIN_PEERS);
    else if (small)
        assay_add_notice(notices, "peers", "", false,
                         "%s: too few peers to judge speed in %zu case%s, which under %d devices "
                         "passed with the same parameters",
                         m->title, small, assay_plural(small), ASSAY_MIN_PEERS);
}

void assay_screen_peers(const assay_ledger *ledger, assay_subject *const *subjects, size_t count,
                        double threshold, assay_findings_list *notices,
                        assay_findings_list *cohorts)
{
    model m = { ledger, subjects, count, assay_json_model_text(subjects[0]->visit->device),
                .places = assay_new(json_array_size(ledger->works), sizeof(size_t)) };

    take_readings(&m);
    m.norms = assay_new(m.cohort_count, sizeof *m.norms);
    assay_outliers_find(m.readings, m.reading_count, m.norms, m.cohort_count, threshold);
    find_slow(&m);
    find_missing(&m);
    find_different(&m, "driver", notices);
    find_different(&m, "link", notices);
    add_cohorts(&m, notices, cohorts);
    free(m.norms);
    free(m.marks);
    free(m.readings);
    free(m.cohorts);
    free(m.title);
    free(m.places);
}
