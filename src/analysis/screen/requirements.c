/* Holds a fleet against what was promised: floors, a count of devices, and a list of hosts. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/screen/private.h"
#include "common/module.h"
#include "common/text.h"
#include "common/util.h"
#include "results/json.h"

static size_t rank_of_backend(const assay_subject *subject)
{
    size_t rank = 0;

    while (assay_backend_names[rank] &&
           !assay_record_is(subject->visit->device, "backend", assay_backend_names[rank]))
        rank++;
    return rank;
}

/* By hardware, the place of its best way. A CPU counts only in a fleet without GPUs. */
static json_t *counted_devices(const assay_subject *subjects, size_t count)
{
    json_t *places = json_object();
    bool gpus = false;

    for (size_t i = 0; i < count; i++)
        gpus = gpus || !assay_visit_is_cpu(subjects[i].visit);
    for (size_t i = 0; i < count; i++) {
        const json_t *rival = json_object_get(places, subjects[i].visit->hardware);

        if (gpus != assay_visit_is_cpu(subjects[i].visit) &&
            subjects[i].visit->fate == ASSAY_PRESENCE_PRESENT &&
            (!rival ||
             rank_of_backend(&subjects[i]) < rank_of_backend(&subjects[json_integer_value(rival)])))
            json_object_set_new_nocheck(places, subjects[i].visit->hardware,
                                        json_integer((json_int_t)i));
    }
    return places;
}

static double length_of(const json_t *work)
{
    return assay_record_number(json_object_get(work, "params"), "length");
}

/* The device's row of the case: of a sweep the longest, and of several links the middle one. */
static const assay_mark *row_for(const assay_ledger *ledger, const assay_visit *visit,
                                 const json_t *which)
{
    const assay_mark *chosen = NULL;

    for (size_t i = 0; i < visit->count;) {
        const assay_mark *first = &visit->marks[i], *end = assay_rows_end(visit, first), *mark;
        const json_t *work = assay_ledger_work(ledger, first), *before;

        i = (size_t)(end - visit->marks);
        if (!assay_json_is_same_case(work, which) ||
            (first->of_several && json_object_get(work, "total")))
            continue;
        mark = first->outcome == ASSAY_ROW_PASSED ? assay_rows_middle(work, first, end) : end - 1;
        before = chosen ? assay_ledger_work(ledger, chosen) : work;
        if (mark->outcome != ASSAY_ROW_UNSUPPORTED &&
            (!chosen || length_of(work) > length_of(before) ||
             (length_of(work) == length_of(before) &&
              assay_json_speed(work, mark->median) < assay_json_speed(work, chosen->median))))
            chosen = mark;
    }
    return chosen;
}

/* Returns whether the row meets the floor. */
static bool hold_to(assay_subject *subject, const json_t *work, const assay_mark *mark,
                    const assay_requirement *floor)
{
    double least = floor->is_share ? floor->value * assay_json_speed(work, mark->limit)
                                   : assay_json_speed(work, floor->value);
    size_t flaws = json_array_size(subject->flaws);
    char what[48] = "the floor of";

    subject->judged = true;
    if (mark->outcome == ASSAY_ROW_FAILED || (floor->is_share && mark->above_limit))
        return mark->outcome != ASSAY_ROW_FAILED;
    if (floor->is_share)
        assay_print_to(what, sizeof what, "%g%% of the limit,", 100 * floor->value);
    if (mark->in_cache || isnan(least))
        assay_set_sentence(assay_json_flaw(subject, "floor", work), "text",
                           "%s/%s cannot be held to its floor, as %s", floor->benchmark,
                           floor->which,
                           mark->in_cache ? "it ran in the cache" : "its limit is not known");
    else if (assay_json_speed(work, mark->median) < least * (1 - 1e-12))
        assay_flaw_slow(subject, "floor", work, mark, assay_json_speed(work, least), what, "");
    return json_array_size(subject->flaws) == flaws;
}

static bool is_missed_already(const assay_subject *subject, const json_t *which)
{
    const json_t *flaw;

    ASSAY_JSON_EACH (flaw, subject->flaws) {
        if (assay_record_is(flaw, "kind", "missing") && assay_json_is_same_case(flaw, which))
            return true;
    }
    return false;
}

/* A row of all ranks says nothing of the device that wrote it. */
static bool hold_fleet_to(const json_t *work, const assay_mark *mark,
                          const assay_requirement *floor, assay_findings_list *notices)
{
    assay_subject fleet = { 0 };
    bool met = hold_to(&fleet, work, mark, floor);

    if (fleet.flaws)
        assay_add_notice(notices, "floor", "", true, "on all ranks together, %s",
                         assay_record_text(json_array_get(fleet.flaws, 0), "text"));
    json_decref(fleet.flaws);
    return met;
}

/* Takes the text, and lends the term. */
static json_t *add_term(assay_findings_list *list, char *text, size_t asked, size_t met)
{
    json_t *term = json_pack("{so sI sI}", "text", assay_text_json(text), "asked",
                             (json_int_t)asked, "met", (json_int_t)met);

    json_array_append_new(assay_json_member(list->summary, "terms", json_array), term);
    free(text);
    return term;
}

/* What the floor is held against; NaN if the row does not have that. */
static double standing(const assay_ledger *ledger, const assay_mark *mark,
                       const assay_requirement *floor)
{
    const json_t *work = assay_ledger_work(ledger, mark);

    return assay_json_speed(work, mark->median) /
           (floor->is_share ? assay_json_speed(work, mark->limit) : 1);
}

/* `worst` is the row of the lowest standing, or else any. */
static void add_floor_term(const json_t *work, const assay_mark *worst,
                           const assay_requirement *floor, size_t asked, size_t met,
                           assay_findings_list *list)
{
    const char *unit = assay_record_text(work, "unit");
    char *text = floor->is_share
                     ? assay_format("%s/%s >= %.10g%% of the limit", floor->benchmark, floor->which,
                                    100 * floor->value)
                     : assay_format("%s/%s %c= %.10g %s", floor->benchmark, floor->which,
                                    assay_record_is(work, "better", "lower") ? '<' : '>',
                                    floor->value, unit);
    json_t *term = add_term(list, text, asked, met);

    ASSAY_COPY_KEYS(term, work, "unit", "better");
    assay_record_set_number(term, "worst", worst->median);
    assay_record_set_number(term, "limit", worst->limit);
}

/*
 * Returns whether any device has the row. Only some have those that ranks make together, and a
 * case that is one of a group is asked of all only if half of them have it.
 */
static bool check_floor(const assay_ledger *ledger, assay_subject *subjects, json_t *places,
                        const assay_requirement *floor, assay_findings_list *notices)
{
    json_t *which = json_pack("{ss ss}", "benchmark", floor->benchmark, "case", floor->which),
           *place;
    bool of_several = false, required;
    const assay_mark *worst = NULL;
    size_t count = 0, met = 0;

    ASSAY_JSON_EACH_VALUE (place, places) {
        assay_subject *subject = &subjects[json_integer_value(place)];
        const assay_mark *mark = row_for(ledger, subject->visit, which);
        const json_t *work;

        if (!mark)
            continue;
        work = assay_ledger_work(ledger, mark);
        met += mark->joint ? hold_fleet_to(work, mark, floor, notices)
                           : hold_to(subject, work, mark, floor);
        if (!worst || standing(ledger, mark, floor) < standing(ledger, worst, floor) ||
            (isnan(standing(ledger, worst, floor)) && !isnan(mark->median)))
            worst = mark;
        count++;
        of_several = of_several || mark->of_several;
    }
    required = count && !of_several && (!floor->group || 2 * count >= json_object_size(places));
    ASSAY_JSON_EACH_VALUE (place, places) {
        assay_subject *subject = &subjects[json_integer_value(place)];

        if (required && !row_for(ledger, subject->visit, which) &&
            !is_missed_already(subject, which))
            assay_set_sentence(assay_json_flaw(subject, "missing", which), "text",
                               "%s/%s is missing, and has a floor", floor->benchmark, floor->which);
    }
    if (worst)
        add_floor_term(assay_ledger_work(ledger, worst), worst, floor,
                       required ? json_object_size(places) : count, met, notices);
    json_decref(which);
    return count > 0;
}

static void check_floors(const assay_ledger *ledger, assay_subject *subjects, json_t *places,
                         const assay_requirements *contract, assay_findings_list *notices)
{
    for (size_t i = 0; i < contract->floor_count;) {
        const assay_requirement *first = &contract->floors[i];
        bool any = false;

        do
            any |= check_floor(ledger, subjects, places, &contract->floors[i++], notices);
        while (first->group && i < contract->floor_count &&
               contract->floors[i].group == first->group);
        if (!any)
            assay_add_notice(notices, "floor", "", true,
                             "no device has a row of %s/%s, which has a floor%s", first->benchmark,
                             first->which, first->group ? ", or of another case of that line" : "");
    }
}

/* To free(): in lower case, and with `mark` before it. `length` may cut it short. */
static char *host_key(char mark, const char *host, size_t length)
{
    char *key = assay_format("%c%.*s", mark, (int)length, host);

    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return key;
}

static void note_host(json_t *seen, const char *host)
{
    char *keys[] = { host_key('=', host, strlen(host)), host_key('.', host, strcspn(host, ".")) };

    for (int i = 0; i < 2; i++) {
        json_object_set_new_nocheck(seen, keys[i], json_true());
        free(keys[i]);
    }
}

/* node01 and node01.example.org are one host, but two names with domains must agree in full. */
static bool has_reported(const json_t *seen, const char *host)
{
    char *keys[] = { host_key(strchr(host, '.') ? '=' : '.', host, strlen(host)),
                     host_key('=', host, strcspn(host, ".")) };
    bool found = json_object_get(seen, keys[0]) || json_object_get(seen, keys[1]);

    free(keys[0]);
    free(keys[1]);
    return found;
}

static void check_hosts(const assay_ledger *ledger, const assay_subject *subjects, json_t *places,
                        json_t *hosts, assay_findings_list *notices)
{
    json_t *seen = json_object(), *counted = json_object(), *place, *unused;
    size_t met = 0;
    const char *host;

    for (size_t i = 0; i < ledger->count; i++)
        note_host(seen, assay_record_text(ledger->visits[i].device, "host"));
    ASSAY_JSON_EACH_VALUE (place, places)
        note_host(counted,
                  assay_record_text(subjects[json_integer_value(place)].visit->device, "host"));
    json_object_foreach (hosts, host, unused) {
        if (has_reported(counted, host))
            met++;
        else
            assay_add_notice(notices, "absent", host, true, "%s %s", host,
                             has_reported(seen, host) ? "has reported, but has no GPU now"
                                                      : "never reported a device");
    }
    if (json_object_size(hosts))
        add_term(notices, assay_format("each expected host reports"), json_object_size(hosts), met);
    json_decref(counted);
    json_decref(seen);
}

void assay_screen_contract(const assay_ledger *ledger, assay_subject *subjects, size_t count,
                           const assay_requirements *contract, assay_findings_list *notices)
{
    json_t *places = counted_devices(subjects, count);
    size_t devices = json_object_size(places);

    check_floors(ledger, subjects, places, contract, notices);
    if (devices < contract->devices)
        assay_add_notice(notices, "count", "", true, "found %zu of the %.0f devices expected",
                         devices, (double)contract->devices);
    if (contract->devices)
        add_term(notices, assay_format("devices >= %.0f", (double)contract->devices),
                 contract->devices, devices);
    check_hosts(ledger, subjects, places, contract->hosts, notices);
    json_decref(places);
}
