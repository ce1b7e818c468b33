#include "analysis/ledger.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analysis/standing.h"
#include "common/util.h"
#include "health/attribution.h"
#include "results/dedup.h"
#include "results/json.h"
#include "results/results.h"

static const char *keep_text(assay_ledger *ledger, const json_t *record, const char *key)
{
    const char *text = assay_record_text(record, key);

    if (*text && !json_object_get(ledger->texts, text))
        json_object_set_nocheck(ledger->texts, text, json_object_get(record, key));
    return *text ? assay_record_text(ledger->texts, text) : "";
}

static uint64_t number_or(const json_t *record, const char *key, double otherwise)
{
    double value = assay_number_or_nan(record, key);

    return (uint64_t)(value >= 0 && value < 1e9 ? value : otherwise);
}

static uint32_t place_of_work(assay_ledger *ledger, const json_t *result)
{
    json_t *params = json_object_get(result, "params"), *place, *work;
    char *spelled = assay_json_params_text(result);
    uint64_t digest = params ? assay_hash_text(0, spelled) : assay_hash_text(0, "");
    char key[64];

    digest = assay_hash_text(digest, assay_record_text(result, "benchmark"));
    digest = assay_hash_text(digest, assay_record_text(result, "case"));
    digest = assay_hash_text(digest, assay_record_text(result, "unit"));
    assay_print_to(key, sizeof key, "%" PRIx64 " %" PRIu64 " %" PRIu64, digest,
                   number_or(result, "revision", 1), number_or(result, "shared_by", 1));
    free(spelled);
    place = json_object_get(ledger->work_places, key);
    if (place)
        return (uint32_t)json_integer_value(place);
    work = json_object();
    assay_set_about_case(work, result);
    json_object_set_new(ledger->work_places, key,
                        json_integer((json_int_t)json_array_size(ledger->works)));
    json_array_append_new(ledger->works, work);
    return (uint32_t)json_array_size(ledger->works) - 1;
}

static json_t *run_of(assay_ledger *ledger, const json_t *record)
{
    const char *id = assay_record_text(record, "run");
    json_t *run = assay_json_member(ledger->runs, id, json_object);

    if (!json_object_size(run)) {
        json_object_set_new(run, "run", json_string(id));
        json_object_set_new(run, "order", json_integer((json_int_t)json_object_size(ledger->runs)));
    }
    return run;
}

static assay_visit *visit_of(assay_ledger *ledger, const json_t *record)
{
    json_t *places =
        assay_json_member(ledger->visit_places, assay_record_text(record, "run"), json_object);
    const char *name = assay_record_text(record, "device");
    const json_t *place = json_object_get(places, name);

    if (place)
        return &ledger->visits[json_integer_value(place)];
    json_object_set_new_nocheck(places, name, json_integer((json_int_t)ledger->count));
    ledger->visits = assay_grow(ledger->visits, ledger->count, sizeof *ledger->visits);
    ledger->visits[ledger->count] =
        (assay_visit){ run_of(ledger, record), .device = assay_device_told(record) };
    return &ledger->visits[ledger->count++];
}

void assay_visit_add(assay_visit *visit, assay_mark mark)
{
    visit->marks = assay_grow(visit->marks, visit->count, sizeof mark);
    visit->marks[visit->count++] = mark;
}

static void take_result(assay_ledger *ledger, const json_t *result)
{
    assay_visit *visit = visit_of(ledger, result);
    assay_mark mark = {
        assay_number_or_nan(result, "median"),
        assay_number_or_nan(result, "low"),
        assay_number_or_nan(result, "high"),
        assay_number_or_nan(result, "limit"),
        keep_text(ledger, result, "status"),
        keep_text(ledger, result, "reason"),
        keep_text(ledger, result, "cause"),
        keep_text(ledger, result, "peer"),
        keep_text(ledger, result, "culprit"),
        place_of_work(ledger, result),
        (int)number_or(result, "rank", 0),
        assay_row_outcome_of(result),
        .host_timed = assay_record_is(result, "timer", "host"),
        .in_cache = assay_record_is(result, "cache", "fits"),
        .above_limit = strstr(assay_record_text(result, "note"), "above the nominal limit") != NULL,
        .of_several = json_object_get(result, "peer_rank") ||
                      assay_record_number(json_object_get(result, "params"), "ranks") > 1,
        .joint = assay_row_is_joint(result),
        .sensors = assay_sensors_of(result),
    };

    if (mark.outcome == ASSAY_ROW_PASSED && !(mark.median > 1e-100 && mark.median < 1e100)) {
        mark.outcome = ASSAY_ROW_FAILED;
        mark.status = "error";
        mark.reason = "its record says that it passed, but has no rate";
    }
    if (mark.outcome != ASSAY_ROW_PASSED)
        mark.median = mark.low = mark.high = mark.limit = NAN;
    if (!json_object_get(visit->run, "started"))
        assay_record_set_text(visit->run, "started", assay_record_text(result, "time"));
    if (mark.of_several) {
        char key[16];

        assay_print_to(key, sizeof key, "%" PRIu32, mark.work);
        json_object_set_new(assay_json_member(visit->run, "shared", json_object), key,
                            json_integer(mark.work));
    }
    assay_visit_add(visit, mark);
}

static void add_fault(assay_visit *visit, const char *text)
{
    if (!visit->faults)
        visit->faults = json_object();
    assay_count_up(visit->faults, text);
}

static void take_health(assay_ledger *ledger, const json_t *health)
{
    const json_t *fault;

    ASSAY_JSON_EACH (fault, json_object_get(health, "faults"))
        add_fault(visit_of(ledger, health),
                  json_is_string(fault) ? json_string_value(fault) : "a fault");
}

/* The value of an option in the command; "" if an option file may hold one, and NULL for none. */
static const char *option_in(const json_t *command, char letter, const char *name)
{
    const char *value = NULL;
    const json_t *item;

    ASSAY_JSON_EACH (item, command) {
        const char *word = json_is_string(item) ? json_string_value(item) : "";
        const char *first = *word == '-' ? word + 1 + strspn(word + 1, "qv") : "", *rest = NULL;

        if (*first == letter)
            rest = first + 1;
        else if (strcspn(word, "=") == strlen(name) && strncmp(word, name, strlen(name)) == 0)
            rest = word + strlen(name);
        else if (!value && (*first == 'c' || strncmp(word, "--config", strlen("--config")) == 0))
            value = "";
        if (rest)
            value = *rest ? rest + (*rest == '=')
                          : json_string_value(json_array_get(command, item_at + 1));
    }
    return value;
}

static void take_head(assay_ledger *ledger, json_t *head)
{
    const char *devices = option_in(json_object_get(head, "command"), 'd', "--device");
    const char *backends = option_in(json_object_get(head, "command"), 'b', "--backend");
    json_t *run = run_of(ledger, head);

    json_object_set_new(
        run, "any_device",
        json_boolean(!devices || !strcasecmp(devices, "all") || !strcasecmp(devices, "gpu")));
    json_object_set_new(run, "any_backend",
                        json_boolean(!backends || !strcasecmp(backends, "all")));
    assay_record_set_text(run, "started", assay_record_text(head, "started"));
    json_object_del(head, "command");
    json_object_set(run, "head", head);
}

static int take(void *context, json_t *record, assay_err *err)
{
    assay_ledger *ledger = context;

    (void)err;
    if (assay_record_is(record, "record", "result")) {
        take_result(ledger, record);
    } else if (assay_record_is(record, "record", "device")) {
        assay_visit *visit = visit_of(ledger, record);

        json_decref(visit->device);
        visit->device = assay_device_known(record);
    } else if (assay_record_is(record, "record", "run")) {
        take_head(ledger, record);
    } else if (assay_record_is(record, "record", "health")) {
        take_health(ledger, record);
    } else if (assay_record_is(record, "record", "end")) {
        json_object_set(run_of(ledger, record), "end", record);
    }
    return 0;
}

/* Of two runs that began in one second, that which ended later, or else was read later. */
static int by_age(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    int order = strcmp(assay_record_text(a, "started"), assay_record_text(b, "started"));

    if (!order)
        order = strcmp(assay_record_text(json_object_get(a, "end"), "ended"),
                       assay_record_text(json_object_get(b, "end"), "ended"));
    return order ? order : (int)(assay_record_number(a, "order") - assay_record_number(b, "order"));
}

/* A card's faults are among the run's problems too, as "UUID: text", and move to the card. */
static void move_faults(assay_ledger *ledger, const json_t *run, const json_t *cards)
{
    json_t *end = json_object_get(run, "end"), *others = json_array(), *problem;

    ASSAY_JSON_EACH (problem, json_object_get(end, "problems")) {
        const char *text = assay_problem_text(json_string_value(problem));
        size_t length = strcspn(text, ":");
        char *hardware = assay_format("%.*s", (int)length, text);
        const json_t *place = json_object_get(cards, hardware);

        if (place && strncmp(text + length, ": ", 2) == 0)
            add_fault(&ledger->visits[json_integer_value(place)], text + length + 2);
        else
            json_array_append(others, problem);
        free(hardware);
    }
    json_object_set_new(end, "problems", others);
}

static void enter_visits(assay_ledger *ledger, const json_t *run)
{
    json_t *places = json_object_get(ledger->visit_places, assay_record_text(run, "run"));
    json_t *cards = json_object(), *place;

    ASSAY_JSON_EACH_VALUE (place, places) {
        assay_visit *visit = &ledger->visits[json_integer_value(place)];
        char *key;

        visit->hardware = assay_json_device_hardware(visit->device);
        visit->started = assay_record_text(run, "started");
        key = assay_format("%s\n%s", visit->hardware, assay_record_text(visit->device, "backend"));
        json_array_append(assay_json_member(ledger->ways, key, json_array), place);
        if (visit->faults || !json_object_get(cards, visit->hardware))
            json_object_set_nocheck(cards, visit->hardware, place);
        free(key);
    }
    move_faults(ledger, run, cards);
    json_decref(cards);
}

static void find_ways(assay_ledger *ledger)
{
    json_t *run;

    ASSAY_JSON_EACH_VALUE (run, ledger->runs)
        json_array_append(ledger->course, run);
    assay_json_sort(ledger->course, by_age);
    ASSAY_JSON_EACH (run, ledger->course) {
        json_object_set_new(run, "order", json_integer((json_int_t)run_at + 1));
        enter_visits(ledger, run);
    }
}

int assay_ledger_read(assay_ledger *ledger, char *const *paths, size_t count, bool with_noise,
                      assay_err *err)
{
    static const char *const details[] = { ASSAY_DETAILS, NULL };
    static const char *const all[] = { ASSAY_WORKINGS,
                                       "\"low\":", "\"high\":", "\"timer\":", NULL };
    const char *id;
    json_t *run;
    void *next;

    *ledger = (assay_ledger){ json_object(),
                              json_array(),
                              .ways = json_object(),
                              .course = json_array(),
                              .problems = json_array(),
                              .visit_places = json_object(),
                              .work_places = json_object(),
                              .texts = json_object() };
    if (assay_json_scan_files(paths, count,
                              &(assay_json_scan){ take, ledger, with_noise ? details : all }, err))
        return -1;
    json_object_foreach_safe (ledger->runs, next, id, run) {
        if (json_object_get(json_object_get(run, "head"), "analysis") &&
            !json_object_get(ledger->visit_places, id))
            json_object_del(ledger->runs, id);
    }
    if (!json_object_size(ledger->runs))
        return assay_fail(
            err, "%s holds findings, and no run; give the result files that they came from",
            paths[0]);
    find_ways(ledger);
    assay_ledger_share_rows(ledger);
    assay_ledger_supersede(ledger);
    assay_ledger_follow_hosts(ledger);
    return 0;
}

void assay_ledger_free(assay_ledger *ledger)
{
    for (size_t i = 0; i < ledger->count; i++) {
        json_decref(ledger->visits[i].device);
        json_decref(ledger->visits[i].faults);
        free(ledger->visits[i].hardware);
        free(ledger->visits[i].marks);
    }
    free(ledger->visits);
    json_decref(ledger->runs);
    json_decref(ledger->works);
    json_decref(ledger->ways);
    json_decref(ledger->course);
    json_decref(ledger->problems);
    json_decref(ledger->visit_places);
    json_decref(ledger->work_places);
    json_decref(ledger->texts);
}

assay_visit *assay_ledger_visit(const assay_ledger *ledger, const json_t *way, size_t age)
{
    size_t count = json_array_size(way);

    return age < count ? &ledger->visits[json_integer_value(json_array_get(way, count - 1 - age))]
                       : NULL;
}

assay_visit *assay_ledger_beside(const assay_ledger *ledger, const assay_visit *visit,
                                 const char *device)
{
    const json_t *places =
        json_object_get(ledger->visit_places, assay_record_text(visit->run, "run"));
    const json_t *place = json_object_get(places, device);

    return place ? &ledger->visits[json_integer_value(place)] : NULL;
}

assay_visit *assay_ledger_ordinary(const assay_ledger *ledger, const json_t *way)
{
    for (size_t age = 0; age < json_array_size(way); age++) {
        assay_visit *visit = assay_ledger_visit(ledger, way, age);

        if (!assay_run_is_burn(visit->run))
            return visit;
    }
    return assay_ledger_visit(ledger, way, 0);
}

const char *assay_problem_text(const char *problem)
{
    const char *rest = problem ? problem + strcspn(problem, ", ") : "";

    if (strncmp(rest, ", rank ", strlen(", rank ")) == 0) {
        rest += strlen(", rank ");
        rest += strspn(rest, "0123456789");
        if (strncmp(rest, ": ", 2) == 0)
            return rest + 2;
    }
    return problem ? problem : "";
}

void assay_problem_notice(assay_findings_list *list, const json_t *problem, const char *side,
                          bool blames)
{
    const char *id = assay_record_text(problem, "run"), *host = assay_record_text(problem, "host");

    if (json_object_get(problem, "text"))
        assay_add_notice(list, "run", host, blames && json_object_get(problem, "fault"),
                         "run %s%s reported: %s", id, side, assay_record_text(problem, "text"));
    else
        assay_add_notice(list, "run", host, false,
                         "run %s%s was interrupted, so results may be missing", id, side);
}
