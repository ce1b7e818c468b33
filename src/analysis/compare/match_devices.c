#include "analysis/compare/match_devices.h"

#include "common/util.h"

/* By hardware, an object of its ways by back end. A card that was replaced is left out. */
static json_t *by_hardware(const assay_ledger *ledger)
{
    json_t *all = json_object(), *way;

    ASSAY_JSON_EACH_VALUE (way, ledger->ways) {
        const assay_visit *visit = assay_ledger_visit(ledger, way, 0);

        if (visit->fate != ASSAY_PRESENCE_REPLACED)
            json_object_set_nocheck(assay_json_member(all, visit->hardware, json_object),
                                    assay_record_text(visit->device, "backend"), way);
    }
    return all;
}

/* The member under `key` or, if each object has just one, that. It leaves `theirs`. */
static json_t *take_partner(json_t *theirs, const char *key, bool lone)
{
    json_t *partner;

    if (lone)
        key = json_object_iter_key(json_object_iter(theirs));
    partner = json_incref(json_object_get(theirs, key));
    json_object_del(theirs, key);
    return partner;
}

static size_t pair_ways(assay_device_match *pairs, const assay_ledger *a, json_t *ways_a,
                        const assay_ledger *b, json_t *ways_b)
{
    bool lone = json_object_size(ways_a) == 1 && json_object_size(ways_b) == 1;
    const char *backend;
    size_t count = 0;
    json_t *way;

    json_object_foreach (ways_b, backend, way) {
        json_t *partner = take_partner(ways_a, backend, lone);

        pairs[count++] = (assay_device_match){ { { a, partner }, { b, way } } };
        json_decref(partner); /* the ledger keeps it */
    }
    ASSAY_JSON_EACH_VALUE (way, ways_a)
        pairs[count++] = (assay_device_match){ { { a, way }, { b, NULL } } };
    return count;
}

/* The latest visit, through any of the hardware's ways; NULL if it has none. */
static const assay_visit *latest_of(const assay_ledger *ledger, json_t *ways)
{
    const assay_visit *latest = NULL;
    const json_t *way;

    ASSAY_JSON_EACH_VALUE (way, ways) {
        const assay_visit *visit = assay_ledger_visit(ledger, way, 0);

        if (!latest ||
            assay_record_number(visit->run, "order") > assay_record_number(latest->run, "order"))
            latest = visit;
    }
    return latest;
}

/* A CPU that was measured only for want of a GPU is not the partner of the host's lost card. */
static bool are_lone(const assay_ledger *a, json_t *in_a, const assay_ledger *b, json_t *in_b)
{
    const assay_visit *before = latest_of(a, json_object_iter_value(json_object_iter(in_a)));
    const assay_visit *after = latest_of(b, json_object_iter_value(json_object_iter(in_b)));

    return json_object_size(in_a) == 1 && json_object_size(in_b) == 1 && before && after &&
           (assay_visit_is_cpu(before) || !assay_visit_is_cpu(after) ||
            !json_is_true(json_object_get(after->run, "any_device")) ||
            !json_is_true(json_object_get(after->run, "any_backend")) ||
            !assay_record_is(before->device, "host", assay_record_text(after->device, "host")));
}

/* By host of B: whether a run there was `open` to any device, and how many cards are `new`. */
static json_t *survey_hosts(const assay_ledger *b, const json_t *in_a, json_t *in_b)
{
    json_t *hosts = json_object(), *run, *ways, *call;
    const char *key;

    ASSAY_JSON_EACH (run, b->course) {
        json_object_foreach (json_object_get(run, "calls"), key, call) {
            json_t *host = assay_json_member(hosts, key, json_object);

            if (json_is_true(json_object_get(run, "any_device")) &&
                (json_is_true(json_object_get(run, "any_backend")) ||
                 json_object_get(call, "cards")))
                assay_count_up(host, "open");
        }
    }
    json_object_foreach (in_b, key, ways) {
        const assay_visit *visit = latest_of(b, ways);

        if (visit && !json_object_get(in_a, key) && !assay_visit_is_cpu(visit) &&
            visit->fate == ASSAY_PRESENCE_PRESENT)
            assay_count_up(json_object_get(hosts, assay_record_text(visit->device, "host")), "new");
    }
    return hosts;
}

/* `related`: some host is in both files, so they are not just of two different machines. */
static void notice_lost(const assay_visit *visit, json_t *hosts, bool related,
                        assay_findings_list *list)
{
    const char *name = assay_record_text(visit->device, "host");
    const char *device = assay_record_text(visit->device, "device");
    json_t *host = json_object_get(hosts, name);
    json_int_t fresh = json_integer_value(json_object_get(host, "new"));

    if (!host) {
        if (related)
            assay_add_notice(list, "absent", name, true,
                             "%s has vanished: B has no run of its host", device);
    } else if (assay_visit_is_cpu(visit)) {
        return;
    } else if (fresh > 0) {
        json_object_set_new(host, "new", json_integer(fresh - 1));
        assay_add_notice(list, "absent", name, false, "%s is replaced by another card in B",
                         device);
    } else if (json_object_get(host, "open")) {
        assay_add_notice(list, "absent", name, true,
                         "%s has vanished: its host no longer shows it in B", device);
    } else {
        assay_add_notice(list, "absent", name, false, "%s is not among the devices that B chose",
                         device);
    }
}

static void notice_all_lost(const assay_ledger *a, json_t *in_a, const assay_ledger *b,
                            json_t *in_b, bool lone, assay_findings_list *list)
{
    json_t *hosts = survey_hosts(b, in_a, in_b), *ways;
    const char *hardware;
    bool related = false;

    for (size_t i = 0; i < a->count; i++)
        related |= json_object_get(hosts, assay_record_text(a->visits[i].device, "host")) != NULL;
    json_object_foreach (in_a, hardware, ways) {
        const assay_visit *before = latest_of(a, ways);
        const assay_visit *after =
            latest_of(b, lone ? json_object_iter_value(json_object_iter(in_b))
                              : json_object_get(in_b, hardware));

        if (before && before->fate == ASSAY_PRESENCE_PRESENT &&
            (!after || after->fate == ASSAY_PRESENCE_ABSENT))
            notice_lost(after ? after : before, hosts, related, list);
    }
    json_decref(hosts);
}

assay_device_match *assay_pair_devices(const assay_ledger *a, const assay_ledger *b, size_t *count,
                                       assay_findings_list *list)
{
    assay_device_match *pairs =
        assay_new(json_object_size(a->ways) + json_object_size(b->ways), sizeof *pairs);
    json_t *in_a = by_hardware(a), *in_b = by_hardware(b), *ways;
    bool lone = are_lone(a, in_a, b, in_b);
    const char *hardware;

    notice_all_lost(a, in_a, b, in_b, lone, list);
    *count = 0;
    json_object_foreach (in_b, hardware, ways) {
        json_t *partner = take_partner(in_a, hardware, lone);

        *count += pair_ways(pairs + *count, a, partner, b, ways);
        json_decref(partner);
    }
    ASSAY_JSON_EACH_VALUE (ways, in_a)
        *count += pair_ways(pairs + *count, a, ways, b, NULL);
    json_decref(in_a);
    json_decref(in_b);
    return pairs;
}
