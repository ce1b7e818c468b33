/* Whose a row is, and whether it is the latest of its case. */
#include <stdlib.h>
#include <string.h>

#include "analysis/standing.h"
#include "common/util.h"
#include "health/attribution.h"
#include "results/json.h"

static assay_failure failure_of(const assay_visit *visit, const assay_mark *mark)
{
    return (assay_failure){ assay_record_text(visit->device, "device"), mark->peer, mark->culprit,
                            mark->joint };
}

static json_t *tally_of(json_t *tallies, const assay_visit *visit)
{
    return assay_json_member(tallies, assay_record_text(visit->run, "run"), json_object);
}

/* A failure stays with its writer if its culprit is a card that the run did not measure. */
static void share_row(const assay_ledger *ledger, assay_visit *visit, assay_mark *mark,
                      json_t *tallies)
{
    const char *own = assay_record_text(visit->device, "device");
    const char *name = *mark->peer ? mark->peer : mark->culprit;
    assay_visit *other = *name ? assay_ledger_beside(ledger, visit, name) : NULL;
    assay_mark copy = *mark;

    if (mark->outcome == ASSAY_ROW_FAILED) {
        assay_culprits culprits =
            assay_failure_culprits(tally_of(tallies, visit), failure_of(visit, mark));

        if (assay_culprits_have(culprits, own))
            mark->blameless = assay_is_stand_in(own);
        else
            mark->blameless = other || assay_is_stand_in(name);
        copy.blameless = !assay_culprits_have(culprits, name) || assay_is_stand_in(name);
    }
    if (!other || other == visit)
        return;
    copy.peer = *mark->peer ? own : "";
    copy.borrowed = true;
    assay_visit_add(other, copy);
}

void assay_ledger_share_rows(assay_ledger *ledger)
{
    assay_visit *end = ledger->visits + ledger->count;
    json_t *tallies = json_object();

    for (const assay_visit *visit = ledger->visits; visit < end; visit++) {
        for (size_t i = 0; i < visit->count; i++) {
            if (visit->marks[i].outcome == ASSAY_ROW_FAILED)
                assay_failure_tally(tally_of(tallies, visit), failure_of(visit, &visit->marks[i]));
        }
    }
    for (assay_visit *visit = ledger->visits; visit < end; visit++) {
        for (size_t i = 0; i < visit->count && !visit->marks[i].borrowed; i++)
            share_row(ledger, visit, &visit->marks[i], tallies);
    }
    json_decref(tallies);
}

/* For each work, the first one of its case. A problem that ranks share is another case. */
static uint32_t *cases_of(const assay_ledger *ledger)
{
    uint32_t *cases = assay_new(json_array_size(ledger->works), sizeof *cases);
    json_t *firsts = json_object();
    const json_t *work;

    ASSAY_JSON_EACH (work, ledger->works) {
        char *key = assay_format("%s\n%s\n%d", assay_record_text(work, "benchmark"),
                                 assay_record_text(work, "case"),
                                 json_is_true(json_object_get(work, "total")));

        if (!json_object_get(firsts, key))
            json_object_set_new_nocheck(firsts, key, json_integer((json_int_t)work_at));
        cases[work_at] = (uint32_t)json_integer_value(json_object_get(firsts, key));
        free(key);
    }
    json_decref(firsts);
    return cases;
}

/* One way's visits are walked from the latest back. */
typedef struct {
    uint32_t *cases;
    const json_t *way;
    struct {
        const json_t *way;        /* for which the rest holds */
        const assay_visit *visit; /* the latest that has the case */
    } * holders;
    struct course {
        const assay_visit *latest;
        bool repeated; /* some visit so far was measured again */
    } courses[2];      /* of ordinary runs, and of burns */
} walk;

/* Returns the latest visit that has the work's case. */
static const assay_visit *claim(walk *w, const assay_visit *visit, size_t work)
{
    uint32_t which = w->cases[work];

    if (w->holders[which].way != w->way) {
        w->holders[which].way = w->way;
        w->holders[which].visit = visit;
    }
    return w->holders[which].visit;
}

static void supersede_visit(walk *w, assay_visit *visit)
{
    struct course *course = &w->courses[assay_run_is_burn(visit->run)];
    const assay_visit *latest = course->latest ? course->latest : visit;
    bool by_latest = latest != visit && !latest->count;
    const json_t *work;

    course->latest = latest;
    course->repeated |= latest != visit && !visit->count;
    for (size_t i = 0; i < visit->count; i++) {
        const assay_visit *holder = claim(w, visit, visit->marks[i].work);

        visit->marks[i].superseded = holder != visit;
        course->repeated |= holder != visit;
        by_latest |= holder != visit && holder == latest;
    }
    /* A device has a part in the rows of several ranks, though it need not have one of them. */
    ASSAY_JSON_EACH_VALUE (work, json_object_get(visit->run, "shared"))
        claim(w, visit, (size_t)json_integer_value(work));
    /* The run before must not vouch for the rows that an interrupted one did not reach. */
    for (size_t i = 0; i < visit->count && by_latest && !json_object_get(latest->run, "end"); i++)
        visit->marks[i].superseded |= visit->marks[i].outcome != ASSAY_ROW_FAILED;
    if (course->repeated)
        json_object_clear(visit->faults);
}

void assay_ledger_supersede(assay_ledger *ledger)
{
    walk w = { .cases = cases_of(ledger) };
    const json_t *way;

    w.holders = assay_new(json_array_size(ledger->works), sizeof *w.holders);
    ASSAY_JSON_EACH_VALUE (way, ledger->ways) {
        w.way = way;
        memset(w.courses, 0, sizeof w.courses);
        for (size_t age = 0; age < json_array_size(way); age++)
            supersede_visit(&w, assay_ledger_visit(ledger, way, age));
    }
    free(w.holders);
    free(w.cases);
}
