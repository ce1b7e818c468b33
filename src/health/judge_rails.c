/*
 * The rules on the rail test. An adapter stays in its host when a card leaves, so these alerts are
 * of hosts, and their evidence names the adapter.
 */
#include "health/judge.h"
#include "health/rail_survey.h"
#include "health/thresholds.h"
#include "results/describe.h"
#include "results/node_record.h"

#define MIN_PORT_SHARE 0.5 /* of a port's rate; it rests on no measurement, and so only warns */
#define MAX_RANK (1 << 20) /* a damaged record must not size the survey */

/* One rank of a run, as its latest result that has a route describes it. */
typedef struct {
    const assay_result *result; /* NULL if it has none */
    const assay_rail_end *route;
    const char *device, *host;
    const char *slot; /* is the same in later runs, also with another card */
    const assay_host_run *on;
    const assay_node *node; /* may be NULL */
    bool has_own_fault;     /* an alert that explains its bad links */
    bool is_blamed;         /* it is pinned, and has no excuse */
} rail_end;

/* A run that cleared a slot, or blamed it. */
typedef struct {
    const assay_host_run *on;
    double length;
    double rate; /* of its best good link; infinite if that run's own alert speaks for it */
} retest;

typedef ASSAY_LIST(retest) retests;

typedef struct {
    assay_judgement *judgement;
    assay_arena arena;
    ASSAY_MAP(retests) settled;                  /* by slot */
    ASSAY_MAP(const assay_host_run *) connected; /* the latest run, by slot */
    ASSAY_MAP(const assay_host_run *) carried; /* the latest that settled it, by host and adapter */

    /* The rest is of the run in hand. */
    const assay_db_run *run;
    assay_rail_survey survey;
    ASSAY_LIST(const assay_result *) results; /* as the survey's links */
    rail_end *ends;
    assay_tally users; /* by host and adapters: the ranks */
    assay_tally used;  /* by host and single adapter */
} rail_judge;

static double length_of(const assay_result *result)
{
    return assay_values_number(&result->workload->params, "length");
}

static bool uses_sockets(const rail_end *end)
{
    return assay_equal(end->route->transport, "Socket");
}

/* Takes the first of the adapters that are joined by plus signs. Returns NULL after the last. */
static const char *next_adapter(const char **list)
{
    const char *name = *list;
    size_t length = strcspn(name, "+");

    *list += length + (name[length] != 0);
    return *name ? assay_internf("%.*s", (int)length, name) : NULL;
}

static const char *port_name(const assay_port *port)
{
    return assay_internf("%s:%d", port->adapter, port->port);
}

/* Returns the sum of the rates of the end's ports in Gb/s; 0 unless all are known. */
static double port_gbit_per_s(const rail_end *end)
{
    const char *list = end->route->adapter, *name;
    double sum = 0;

    while (end->node && (name = next_adapter(&list))) {
        double rate = 0;

        ASSAY_EACH (port, end->node->ports)
            rate = assay_equal(port_name(port), name) ? port->gbit_per_s : rate;
        if (!(rate > 0))
            return 0;
        sum += rate;
    }
    return sum;
}

static size_t count_users(const rail_judge *c, const rail_end *end)
{
    return assay_tally_count(&c->users, assay_internf("%s %s", end->host, end->route->adapter));
}

static const char *adapter_of(const rail_end *end)
{
    return *end->route->adapter ? end->route->adapter
                                : assay_internf("the adapter of rail %d", end->route->rail);
}

/* Reading a run. */

static void describe_end(rail_judge *c, const assay_result *result, size_t side)
{
    int32_t rank = side ? result->peer_rank : result->rank;
    const char *id = side ? result->peer : result->device;
    const assay_device_run *entry = ASSAY_MAP_FIND(c->run->devices, id);
    rail_end *end = &c->ends[rank];

    if (end->result && *end->route->adapter && !*result->ends.items[side].adapter)
        return;
    *end = (rail_end){ result, &result->ends.items[side], id, .slot = id };
    end->host = entry ? entry->device->host : assay_internf("%.*s", (int)strcspn(id, "/"), id);
    if (entry && *entry->device->pci)
        end->slot = assay_internf("%s %s", end->host, entry->device->pci);
    end->on = ASSAY_MAP_FIND(c->judgement->timeline.host_runs, c->run->id, end->host);
    c->survey.ends[rank].model = assay_hash_text(0, entry ? entry->device->name : "");
}

static void count_adapters(rail_judge *c, rail_end *end)
{
    const char *list = end->route->adapter, *name;

    assay_tally_add(&c->arena, &c->users, assay_internf("%s %s", end->host, list));
    while ((name = next_adapter(&list)))
        assay_tally_add(&c->arena, &c->used, assay_internf("%s %s", end->host, name));
    ASSAY_EACH_VALUE (node, c->run->nodes)
        end->node = assay_equal(node->host, end->host) ? node : end->node;
}

static void read_run(rail_judge *c, const assay_db_run *run)
{
    c->run = run;
    c->survey = (assay_rail_survey){ 0 };
    c->users = c->used = (assay_tally){ 0 };
    c->results.count = 0;
    ASSAY_EACH_RECORD (result, assay_result, run) {
        if (!assay_result_is_rail_pair(result) || result->rank >= MAX_RANK ||
            result->peer_rank >= MAX_RANK)
            continue;
        ASSAY_APPEND(&c->arena, c->results, result);
        c->survey.count = assay_max(
            c->survey.count, assay_max((uint64_t)result->rank, (uint64_t)result->peer_rank) + 1);
    }
    if (!c->results.count)
        return;
    c->ends = assay_arena_new(&c->arena, c->survey.count, sizeof *c->ends);
    c->survey.ends = assay_arena_new(&c->arena, c->survey.count, sizeof *c->survey.ends);
    ASSAY_EACH_VALUE (result, c->results) {
        assay_rail_trial trial = assay_rail_trial_of(result);

        describe_end(c, result, 0);
        describe_end(c, result, 1);
        assay_rail_survey_add(&c->arena, &c->survey, &trial);
    }
    assay_rail_survey_update(&c->survey);
    for (size_t rank = 0; rank < c->survey.count; rank++) {
        if (c->ends[rank].result)
            count_adapters(c, &c->ends[rank]);
    }
}

/* Retests. The runs are judged from the latest back. */

static bool follows(const assay_host_run *const *later, const rail_end *end)
{
    return later && end->on && assay_run_follows(*later, end->on);
}

static bool is_connected_since(const rail_judge *c, const rail_end *end)
{
    return follows(ASSAY_MAP_FIND(c->connected, end->slot), end);
}

/* A card whose adapter has since died goes through another, or through sockets, and may pass. */
static bool has_carried_since(const rail_judge *c, const rail_end *end)
{
    const char *list = assay_equal(end->route->transport, "IB") ? end->route->adapter : "", *name;

    while ((name = next_adapter(&list))) {
        if (!follows(ASSAY_MAP_FIND(c->carried, end->host, name), end))
            return false;
    }
    return true;
}

/*
 * In a retest of few nodes the slow link may itself be the usual one, so it is held against the
 * rate that was usual when it was found. `link` is the bad one, and may be NULL.
 */
static bool is_settled_since(const rail_judge *c, const rail_end *end, const assay_rail_link *link)
{
    const retests *all = ASSAY_MAP_FIND(c->settled, end->slot);
    double min_rate = link && link->is_slow ? ASSAY_RAIL_SLOW_SHARE * link->usual : 0;

    for (size_t i = 0; all && i < all->count; i++) {
        const retest *later = &all->items[i];

        if (follows(&later->on, end) && later->length >= length_of(end->result) &&
            later->rate >= min_rate)
            return has_carried_since(c, end);
    }
    return false;
}

static void note_latest(const assay_host_run **latest, const rail_end *end)
{
    *latest = *latest ? *latest : end->on;
}

static void note_retest(rail_judge *c, size_t rank)
{
    const assay_rail_standing *standing = &c->survey.ends[rank];
    const rail_end *end = &c->ends[rank];
    const char *list, *name;
    retests *all;
    retest found;

    if (!standing->links.count || !*end->route->adapter || !end->on || end->on->clock_ahead)
        return;
    note_latest(ASSAY_MAP_ENSURE(&c->arena, c->connected, end->slot), end);
    if (!(standing->is_cleared || end->is_blamed) || end->has_own_fault)
        return;
    found = (retest){ end->on, length_of(end->result), end->is_blamed ? HUGE_VAL : 0 };
    ASSAY_EACH_VALUE (link, standing->links)
        found.rate = fmax(found.rate, link->is_bad ? 0 : link->trial.rate);
    all = ASSAY_MAP_ENSURE(&c->arena, c->settled, end->slot);
    ASSAY_APPEND(&c->arena, *all, found);
    for (list = end->route->adapter; (name = next_adapter(&list));)
        note_latest(ASSAY_MAP_ENSURE(&c->arena, c->carried, end->host, name), end);
}

/* The rules. */

static assay_subject subject_of(const rail_judge *c, assay_rule_id rule, const rail_end *end)
{
    return (assay_subject){ rule,
                            .run = c->run,
                            .host = end->host,
                            .time = end->result->time,
                            .workload = end->result->workload,
                            .variant = adapter_of(end) };
}

static void add_route(const rail_judge *c, assay_alert *alert, const rail_end *end)
{
    assay_judgement *j = c->judgement;
    const char *const texts[][2] = { { "adapter", end->route->adapter },
                                     { "transport", end->route->transport },
                                     { "card", end->device } };

    for (size_t i = 0; i < ASSAY_COUNT_OF(texts); i++) {
        if (*texts[i][1])
            assay_values_set(&j->arena, &alert->evidence,
                             assay_text_value(texts[i][0], texts[i][1]));
    }
    assay_alert_add_evidence(j, alert, "rail", end->route->rail);
    if (port_gbit_per_s(end) > 0)
        assay_alert_add_evidence(j, alert, "port_gbit_per_s", port_gbit_per_s(end));
}

static bool is_strict(const rail_judge *c)
{
    return c->judgement->policy.strict || c->run->is_strict;
}

/* Sockets are bound by the host, and a card that others use by them. Either may slow a good link.
 */
static bool has_excuse(const rail_judge *c, size_t index)
{
    const assay_result *result = c->results.items[index];

    return c->survey.links.items[index]->is_slow &&
           (assay_result_is_shared(result) || result->ends.items[1].in_use ||
            uses_sockets(&c->ends[result->rank]) || uses_sockets(&c->ends[result->peer_rank]));
}

static assay_severity excused_severity(const rail_judge *c)
{
    return is_strict(c) ? ASSAY_SEVERITY_INCOMPLETE : ASSAY_SEVERITY_WARN;
}

static const char *describe_fault(const assay_rail_link *link, const assay_result *result)
{
    if (link->is_slow)
        return assay_internf("%s %s, %.0f%% of the usual rate",
                             assay_describe_figure(result->median).text, result->workload->unit,
                             100 * result->median / link->usual);
    return *result->reason ? result->reason : "it failed";
}

static const char *explain_slowness(const rail_judge *c, const rail_end *end, const rail_end *far)
{
    assay_string text = { 0 };

    if (port_gbit_per_s(end) > 0 && port_gbit_per_s(end) < port_gbit_per_s(far))
        assay_string_add(&text, "; its port runs at %g Gb/s, and its partner's at %g",
                         port_gbit_per_s(end), port_gbit_per_s(far));
    if (count_users(c, end) > count_users(c, far))
        assay_string_add(&text, "; %zu cards share it, so look for another that is down",
                         count_users(c, end));
    if (!end->route->gpudirect && far->route->gpudirect)
        assay_string_add(&text, "; it goes without GPUDirect");
    return assay_string_finish(&text);
}

static bool is_down(const assay_node *node, const char *adapter)
{
    ASSAY_EACH (port, node->ports) {
        if (assay_equal(port_name(port), adapter))
            return port->state != ASSAY_PORT_ACTIVE;
    }
    return false;
}

/*
 * NCCL gives a card whose port is down its neighbour's adapter, and both cards are then slow.
 * Returns that port, which the card's counterpart uses, if it is why this end's adapter is shared.
 */
static const char *port_stood_in_for(const rail_judge *c, const rail_end *end)
{
    for (size_t rank = 0; end->node && rank < c->survey.count; rank++) {
        const rail_end *own = &c->ends[rank];

        if (own->node != end->node || !assay_equal(own->route->adapter, end->route->adapter))
            continue;
        ASSAY_EACH_VALUE (link, c->survey.ends[rank].links) {
            const rail_end *far = &c->ends[assay_rail_far_end(link, (int32_t)rank)];

            if (!link->trial.crossed && count_users(c, own) > count_users(c, far) &&
                is_down(end->node, far->route->adapter))
                return far->route->adapter;
        }
    }
    return NULL;
}

static void raise_pinned(rail_judge *c, size_t index, int32_t rank)
{
    const assay_rail_link *link = c->survey.links.items[index];
    const rail_end *end = &c->ends[rank], *far = &c->ends[assay_rail_far_end(link, rank)];
    const char *down = link->is_slow ? port_stood_in_for(c, end) : NULL;
    bool is_wrong = link->trial.outcome == ASSAY_TRIAL_WRONG;
    assay_subject subject = subject_of(c,
                                       link->is_slow ? ASSAY_RULE_RAIL_SLOW
                                       : is_wrong    ? ASSAY_RULE_WRONG_MESSAGE
                                                     : ASSAY_RULE_RAIL_BROKEN,
                                       end);
    assay_alert *alert;

    c->ends[rank].is_blamed |= !has_excuse(c, index);
    if (is_settled_since(c, end, link))
        return;
    if (has_excuse(c, index))
        subject.severity = excused_severity(c);
    alert = assay_raise(c->judgement, subject, "%s%s %s with each partner, such as %s: %s%s",
                        down ? assay_internf("%s is down, so its card shares a port: ", down) : "",
                        adapter_of(end),
                        link->is_slow ? "is slow"
                        : is_wrong    ? "spoils data"
                                      : "fails",
                        far->host, describe_fault(link, c->results.items[index]),
                        link->is_slow && !down ? explain_slowness(c, end, far) : "");
    alert->label = assay_internf("%s: %s", adapter_of(end), assay_rule_label(subject.rule));
    add_route(c, alert, end);
    if (down) {
        alert->label = assay_internf("%s: port down", down);
        assay_values_set(&c->judgement->arena, &alert->evidence, assay_text_value("adapter", down));
    }
    if (link->is_slow) {
        assay_alert_add_evidence(c->judgement, alert, "rate", link->trial.rate);
        assay_alert_add_evidence(c->judgement, alert, "usual", link->usual);
    }
}

static void raise_unpinned(rail_judge *c, size_t index)
{
    const assay_rail_link *link = c->survey.links.items[index];
    const assay_result *result = c->results.items[index];
    const rail_end *near = &c->ends[result->rank], *far = &c->ends[result->peer_rank];
    bool both_good =
        c->survey.ends[result->rank].is_cleared && c->survey.ends[result->peer_rank].is_cleared;
    bool once = assay_rail_meetings(&c->survey, result->rank, result->peer_rank, true) == 1;
    const char *name =
        assay_internf("%s %s to %s %s", near->host, adapter_of(near), far->host, adapter_of(far));
    assay_subject subject = { ASSAY_RULE_RAIL_UNPINNED, .run = c->run, .time = result->time,
                              .workload = result->workload, .variant = name };
    const char *why = "it takes three nodes with good links to tell which end is at fault";

    if (is_settled_since(c, near, link) && is_settled_since(c, far, link))
        return;
    if (both_good)
        why = once ? "that happened once, and both ends have passed too"
                   : "both ends pass with other partners, so look at the switches between them";
    else if (link->trial.crossed)
        why = "the ends are of different rails, which the fabric may keep apart";
    if (has_excuse(c, index) || (both_good && once && link->trial.outcome != ASSAY_TRIAL_WRONG))
        subject.severity = excused_severity(c);
    assay_raise(c->judgement, subject, "%s: %s; %s", name, describe_fault(link, result), why);
}

/* Even two nodes show which end is slow, if its port is down, or much slower than the other. */
static bool has_slow_port(const rail_judge *c, const assay_rail_link *link, int32_t rank)
{
    const rail_end *far = &c->ends[assay_rail_far_end(link, rank)];
    double own = port_gbit_per_s(&c->ends[rank]);

    return link->is_slow && !c->survey.ends[rank].is_cleared &&
           ((own > 0 && own < ASSAY_RAIL_SLOW_SHARE * port_gbit_per_s(far)) ||
            port_stood_in_for(c, &c->ends[rank]));
}

static void judge_bad_link(rail_judge *c, size_t index)
{
    const assay_rail_link *link = c->survey.links.items[index];
    bool is_explained = false;

    for (size_t side = 0; side < 2; side++) {
        int32_t rank = link->trial.ranks[side];
        bool is_pinned = c->survey.ends[rank].is_pinned || has_slow_port(c, link, rank);
        bool is_due_to_sockets =
            c->ends[rank].has_own_fault && link->trial.outcome != ASSAY_TRIAL_WRONG;

        /* Of two bad ends, each is shown by its links with good ones. */
        if (is_pinned && !is_due_to_sockets &&
            !c->survey.ends[assay_rail_far_end(link, rank)].is_pinned)
            raise_pinned(c, index, rank);
        is_explained |= is_pinned || is_due_to_sockets;
    }
    if (!is_explained)
        raise_unpinned(c, index);
}

static void judge_transport(rail_judge *c, rail_end *end)
{
    assay_subject subject = subject_of(c, ASSAY_RULE_RAIL_SOCKETS, end);
    const assay_port *active = NULL;

    for (size_t i = end->node ? end->node->ports.count : 0; i-- > 0;) {
        if (assay_port_is_active_infiniband(&end->node->ports.items[i]))
            active = &end->node->ports.items[i];
    }
    end->has_own_fault = active && uses_sockets(end);
    if (!end->has_own_fault || is_connected_since(c, end))
        return;
    subject.variant = NULL;
    if (end->route->rdma_refused)
        subject.severity = ASSAY_SEVERITY_INCOMPLETE;
    add_route(
        c,
        assay_raise(c->judgement, subject,
                    "NCCL used sockets, though InfiniBand port %s is active; %s", port_name(active),
                    end->route->rdma_refused ? "unset NCCL_IB_DISABLE and NCCL_NET to test it"
                                             : "check libibverbs, /dev/infiniband and NCCL_IB_HCA"),
        end);
}

static void judge_coverage(rail_judge *c, size_t rank)
{
    const rail_end *end = &c->ends[rank];
    const assay_rail_standing *standing = &c->survey.ends[rank];
    assay_subject subject = subject_of(c, ASSAY_RULE_RAIL_UNTESTED, end);
    const char *list = end->route->offered, *name;

    if (is_connected_since(c, end))
        return;
    subject.variant = NULL;
    /* A card that failed by itself has that alert. */
    if (!standing->links.count &&
        (!standing->is_unusable || end->result->status == ASSAY_STATUS_UNSUPPORTED))
        assay_raise(c->judgement, subject, "rail %d carried no data: %s", end->route->rail,
                    end->result->reason);
    else if (standing->is_cleared && *end->route->transport && !*end->route->adapter)
        assay_raise(c->judgement, subject,
                    "NCCL went by %s, and through no adapter; run rail by itself, without "
                    "NCCL_MNNVL_ENABLE, on nodes whose NCCL_HOSTID differs",
                    end->route->transport);
    subject.severity = excused_severity(c);
    if (standing->is_cleared && !*end->route->transport)
        assay_raise(c->judgement, subject,
                    "NCCL's log does not say which adapter it used; check NCCL_DEBUG_SUBSYS");
    if (uses_sockets(end) && (!end->node || assay_node_active_ports(end->node) < 0))
        assay_raise(c->judgement, subject,
                    "NCCL used sockets, and the host's InfiniBand ports went unread");
    while (standing->is_cleared && *end->route->adapter && (name = next_adapter(&list))) {
        subject.variant = name;
        if (!assay_tally_count(&c->used, assay_internf("%s %s", end->host, name)))
            assay_raise(c->judgement, subject,
                        "%s carried no data, as NCCL chose it for no card; start a rank for each "
                        "card, or set NCCL_IB_HCA to take it or to leave it out",
                        name);
    }
}

/* Returns the GB/s that an end's ports and its card's PCIe link allow it; 0 if that is unknown. */
static double peak_of(const rail_judge *c, const rail_end *end)
{
    const assay_device_run *entry = ASSAY_MAP_FIND(c->run->devices, end->device);
    double peak = port_gbit_per_s(end) / 8 / (double)count_users(c, end);

    return entry && entry->device->peaks.of[ASSAY_PEAK_BUS] > 0
               ? fmin(peak, entry->device->peaks.of[ASSAY_PEAK_BUS])
               : peak;
}

/* This finds what slows all links alike, and so escapes their comparison. */
static void judge_port_share(rail_judge *c, size_t rank)
{
    const rail_end *end = &c->ends[rank];
    assay_subject subject = subject_of(c, ASSAY_RULE_RAIL_UNDER_RATE, end);
    double share = 0, rate = 0;
    assay_alert *alert;

    ASSAY_EACH_VALUE (link, c->survey.ends[rank].links) {
        const rail_end *far = &c->ends[assay_rail_far_end(link, (int32_t)rank)];
        double peak = fmin(peak_of(c, end), peak_of(c, far) > 0 ? peak_of(c, far) : HUGE_VAL);

        if (!link->is_bad && peak > 0 && link->trial.rate / peak > share) {
            rate = link->trial.rate;
            share = rate / peak;
        }
    }
    if (share == 0 || share >= MIN_PORT_SHARE || is_settled_since(c, end, NULL))
        return;
    subject.severity = excused_severity(c);
    subject.variant = NULL;
    alert = assay_raise(c->judgement, subject, "%s carries %s GB/s, %.0f%% of its port's rate%s",
                        adapter_of(end), assay_describe_figure(rate).text, 100 * share,
                        end->route->gpudirect ? "" : "; it goes without GPUDirect");
    add_route(c, alert, end);
    assay_alert_add_evidence(c->judgement, alert, "rate", rate);
}

static void judge_run(rail_judge *c)
{
    bool is_supported = false;

    ASSAY_EACH_VALUE (link, c->survey.links)
        is_supported |= link->trial.outcome != ASSAY_TRIAL_UNSUPPORTED;
    for (size_t rank = 0; is_supported && rank < c->survey.count; rank++) {
        if (!c->ends[rank].result)
            continue;
        judge_transport(c, &c->ends[rank]);
        judge_coverage(c, rank);
        judge_port_share(c, rank);
    }
    for (size_t i = 0; i < c->survey.links.count; i++) {
        if (c->survey.links.items[i]->is_bad)
            judge_bad_link(c, i);
    }
    for (size_t rank = 0; rank < c->survey.count; rank++)
        note_retest(c, rank);
}

void assay_judge_rails(assay_judgement *j)
{
    rail_judge c = { .judgement = j };

    for (size_t i = j->timeline.runs.count; i-- > 0;) {
        if (j->timeline.runs.items[i]->head->ranks == 1)
            continue;
        read_run(&c, j->timeline.runs.items[i]);
        judge_run(&c);
    }
    assay_arena_free(&c.arena);
}
