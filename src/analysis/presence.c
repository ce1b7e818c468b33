/*
 * Which cards a host still has, and which problems. A call is a host's part in one run:
 * { order, cards: the places of their visits by hardware, backends, newest, shared }.
 */
#include <stdlib.h>
#include <string.h>

#include "analysis/standing.h"
#include "common/util.h"
#include "results/json.h"

/* Each of the objects has keys of two parts. */
typedef struct {
    assay_ledger *ledger;
    json_t *last;    /* hardware and a kind of run, or none: the place of its latest visit */
    json_t *slots;   /* host and PCI address: the same, of whichever card */
    json_t *arrived; /* host and hardware: the order of the first run that has it there */
    json_t *latest;  /* host and kind of run: the call */
    json_t *open;    /* host and back end: the latest call that chose no devices */
    json_t *full;    /* and the latest that left out no card; without a back end, that found none */
} attendance;

static json_t *get(const json_t *object, const char *first, const char *second)
{
    char *key = assay_format("%s\n%s", first, second);
    json_t *value = json_object_get(object, key);

    free(key);
    return value;
}

/* Takes the value. */
static void put(json_t *object, const char *first, const char *second, json_t *value)
{
    char *key = assay_format("%s\n%s", first, second);

    json_object_set_new_nocheck(object, key, value);
    free(key);
}

static const assay_visit *visit_at(const attendance *a, const json_t *place)
{
    return place ? &a->ledger->visits[json_integer_value(place)] : NULL;
}

static const char *kind_of(const json_t *run)
{
    return assay_run_is_burn(run) ? "burn" : "run";
}

static double order_of(const json_t *run_or_call)
{
    return assay_record_number(run_or_call, "order");
}

static json_t *call_of(json_t *run, const char *host)
{
    json_t *call =
        assay_json_member(assay_json_member(run, "calls", json_object), host, json_object);

    ASSAY_COPY_KEYS(call, run, "order");
    return call;
}

static size_t cards_in(const json_t *call)
{
    return json_object_size(json_object_get(call, "cards"));
}

/* The slices of a card have its address, and a back end may know a card by that alone. */
static const char *slot_of(const assay_visit *visit)
{
    return strncmp(visit->hardware, "GPU-", 4) == 0 ? assay_record_text(visit->device, "pci") : "";
}

static void note_visit(attendance *a, const json_t *place)
{
    const assay_visit *visit = visit_at(a, place);
    const char *host = assay_record_text(visit->device, "host");
    json_t *call = call_of(visit->run, host);

    put(a->last, visit->hardware, "", json_deep_copy(place));
    put(a->last, visit->hardware, kind_of(visit->run), json_deep_copy(place));
    if (assay_visit_is_cpu(visit))
        return;
    if (*slot_of(visit))
        put(a->slots, host, slot_of(visit), json_deep_copy(place));
    if (!get(a->arrived, host, visit->hardware))
        put(a->arrived, host, visit->hardware, json_real(order_of(call)));
    if (json_number_value(get(a->arrived, host, visit->hardware)) >
        assay_record_number(call, "newest"))
        json_object_set(call, "newest", get(a->arrived, host, visit->hardware));
    json_object_set_new_nocheck(assay_json_member(call, "cards", json_object), visit->hardware,
                                json_deep_copy(place));
    assay_count_up(assay_json_member(call, "backends", json_object),
                   assay_record_text(visit->device, "backend"));
    if (assay_record_number(visit->device, "shared_by") > 1)
        json_object_set_new(call, "shared", json_true());
}

/* Ranks take a card each, so they have taken all only if some had to share. */
static void note_call(attendance *a, const json_t *run, const char *host, json_t *call)
{
    bool launched = json_object_get(json_object_get(run, "head"), "nodes") ||
                    assay_record_number(json_object_get(run, "head"), "ranks") > 1;
    const char *backend;
    const json_t *unused;

    put(a->latest, host, kind_of(run), json_incref(call));
    if (!json_object_get(run, "end") || !json_is_true(json_object_get(run, "any_device")))
        return;
    if (!cards_in(call) && json_is_true(json_object_get(run, "any_backend")))
        put(a->full, host, "", json_incref(call));
    json_object_foreach (json_object_get(call, "backends"), backend, unused) {
        put(a->open, host, backend, json_incref(call));
        if (!launched || json_object_get(call, "shared"))
            put(a->full, host, backend, json_incref(call));
    }
}

static void note_run(attendance *a, json_t *run)
{
    const json_t *head = json_object_get(run, "head"), *item;
    json_t *places = json_object_get(a->ledger->visit_places, assay_record_text(run, "run")), *call;
    const char *host;

    ASSAY_JSON_EACH_VALUE (item, places)
        note_visit(a, item);
    if (!places)
        call_of(run, assay_record_text(head, "host"));
    ASSAY_JSON_EACH (item, json_object_get(json_object_get(run, "end"), "problems")) {
        char *named = assay_problem_host(head, item);

        if (*named)
            call_of(run, named);
        free(named);
    }
    json_object_foreach (json_object_get(run, "calls"), host, call)
        note_call(a, run, host, call);
}

/* `last` is the card's latest visit, through any back end. */
static assay_presence fate_of(const attendance *a, const assay_visit *last, const char *backend)
{
    const char *host = assay_record_text(last->device, "host");
    const assay_visit *heir = visit_at(a, get(a->slots, host, slot_of(last)));
    const json_t *open = get(a->open, host, backend), *full = get(a->full, host, backend);
    size_t cards = cards_in(call_of(last->run, host));
    double then = order_of(last->run);

    if (assay_visit_is_cpu(last))
        return ASSAY_PRESENCE_PRESENT;
    if (heir ? order_of(heir->run) > then
             : !*assay_record_text(last->device, "pci") && cards_in(open) >= cards &&
                   assay_record_number(open, "newest") > then)
        return ASSAY_PRESENCE_REPLACED;
    /* A batch system may show each job the same number of a host's cards, but other ones. */
    if (order_of(full) > then && cards_in(full) != cards)
        return ASSAY_PRESENCE_ABSENT;
    return order_of(get(a->full, host, "")) > then ? ASSAY_PRESENCE_ABSENT : ASSAY_PRESENCE_PRESENT;
}

/* A card has one fate, whichever of its back ends tells of it. */
static void find_fates(const attendance *a)
{
    assay_ledger *ledger = a->ledger;
    const json_t *way;

    ASSAY_JSON_EACH_VALUE (way, ledger->ways) {
        const assay_visit *visit = assay_ledger_visit(ledger, way, 0);
        assay_visit *last = &ledger->visits[json_integer_value(get(a->last, visit->hardware, ""))];
        assay_presence fate = fate_of(a, last, assay_record_text(visit->device, "backend"));

        last->fate = fate > last->fate ? fate : last->fate;
    }
    for (size_t i = 0; i < ledger->count; i++)
        ledger->visits[i].fate = visit_at(a, get(a->last, ledger->visits[i].hardware, ""))->fate;
}

/* It is the host's latest run of its kind, or that of a card which the host still has. */
static bool stands(const attendance *a, const json_t *run, const char *host, const json_t *call)
{
    const char *hardware;
    const json_t *place;

    json_object_foreach (json_object_get(call, "cards"), hardware, place) {
        if (visit_at(a, place)->fate == ASSAY_PRESENCE_PRESENT &&
            visit_at(a, get(a->last, hardware, kind_of(run)))->run == run)
            return true;
    }
    return get(a->latest, host, kind_of(run)) == call;
}

static void add_problem(const attendance *a, const json_t *run, const char *host, const char *text)
{
    json_t *problem = json_object();

    ASSAY_COPY_KEYS(problem, run, "run");
    assay_record_set_text(problem, "host", host);
    assay_record_set_text(problem, "text", text);
    if (assay_record_number(json_object_get(run, "end"), "exit") == ASSAY_EXIT_FAULT)
        json_object_set_new(problem, "fault", json_true());
    json_array_append_new(a->ledger->problems, problem);
}

static void find_problems(const attendance *a, const json_t *run)
{
    const json_t *head = json_object_get(run, "head"), *end = json_object_get(run, "end"), *item;
    json_t *hosts = json_object(); /* for which the run stands */
    const char *host;

    json_object_foreach (json_object_get(run, "calls"), host, item) {
        if (stands(a, run, host, item))
            assay_count_up(hosts, host);
    }
    ASSAY_JSON_EACH (item, json_object_get(end, "problems")) {
        char *named = assay_problem_host(head, item);

        if (*named ? json_object_get(hosts, named) != NULL : json_object_size(hosts) > 0)
            add_problem(a, run, named,
                        json_string_length(item) ? json_string_value(item) : "a problem");
        free(named);
    }
    if (!end && json_object_size(hosts))
        add_problem(a, run, assay_record_text(head, "host"), NULL);
    json_decref(hosts);
}

void assay_ledger_follow_hosts(assay_ledger *ledger)
{
    attendance a = { ledger,        json_object(), json_object(), json_object(),
                     json_object(), json_object(), json_object() };
    json_t *run;

    ASSAY_JSON_EACH (run, ledger->course)
        note_run(&a, run);
    find_fates(&a);
    ASSAY_JSON_EACH (run, ledger->course)
        find_problems(&a, run);
    json_decref(a.last);
    json_decref(a.slots);
    json_decref(a.arrived);
    json_decref(a.latest);
    json_decref(a.open);
    json_decref(a.full);
}
