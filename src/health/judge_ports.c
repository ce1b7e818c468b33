/*
 * The rules on InfiniBand ports and on GPUDirect. Many ports are never cabled, so one that is down
 * counts only against its own earlier state, the node's other adapters, or the hosts like it.
 */
#include "health/node_readings.h"
#include "health/pcie_link.h"

#define MAX_BIT_ERROR_RATE 1e-12 /* the InfiniBand specification's */
#define MIN_FLAPS 2
/* So many hosts with half the ports or fewer, and a quarter of all, are cabled so by design. */
#define MIN_OWN_KIND 3

typedef struct {
    assay_usual active;
    ASSAY_MAP(assay_usual) rates; /* by port */
} host_kind;

typedef struct {
    assay_judgement *judgement;
    assay_arena arena;
    ASSAY_MAP(host_kind) kinds;
    const assay_node *node; /* the reading in hand */
    assay_tally blamed;     /* the ports of the host in hand that have an alert for being down */
} checker;

/* Adapters are numbered as they are found, so one that has gone gives the next its name. */
static const char *key_of(const assay_port *port)
{
    return assay_internf("%s/%d", *port->pci ? port->pci : port->adapter, port->port);
}

static const char *name_of(const assay_port *port)
{
    return port->port > 1 ? assay_internf("%s:%d", port->adapter, port->port) : port->adapter;
}

static assay_subject subject_of(assay_rule_id rule, const assay_host_reading *reading,
                                const assay_port *port, const char *label)
{
    assay_subject subject = assay_subject_of_reading(rule, reading);

    subject.variant = key_of(port);
    subject.label = assay_internf("%s %s", name_of(port), label);
    return subject;
}

static const char *describe_state(const assay_port *port)
{
    return !port                                ? "is gone"
           : port->state == ASSAY_PORT_INIT     ? "has a link but no subnet manager"
           : port->state == ASSAY_PORT_DISABLED ? "is disabled"
                                                : "is down";
}

static void raise_down(checker *c, assay_subject subject, const assay_port *named,
                       const assay_port *now, const char *why)
{
    const char *start = assay_allow_for_start(&subject, c->node);

    if (assay_tally_add(&c->arena, &c->blamed, key_of(named)) == 1)
        assay_raise(c->judgement, subject, "InfiniBand port %s%s%s %s%s%s", name_of(named),
                    *named->pci ? " at " : "", named->pci, describe_state(now), why, start);
}

static void raise_slow(checker *c, assay_subject subject, const assay_port *port, const char *whose,
                       double gbit_per_s)
{
    assay_alert *alert =
        assay_raise(c->judgement, subject, "InfiniBand port %s runs at %g Gb/s, and %s %g",
                    name_of(port), port->gbit_per_s, whose, gbit_per_s);

    assay_alert_add_evidence(c->judgement, alert, "gbit_per_s", port->gbit_per_s);
    assay_alert_add_evidence(c->judgement, alert, "expected_gbit_per_s", gbit_per_s);
}

/* An alert has the time of the first reading that showed the change, so that a waiver can last. */
static void judge_against_earlier(checker *c, const assay_host_reading *now)
{
    const assay_host_reading *since = now;
    assay_tally slower = { 0 };

    for (const assay_host_reading *then = now; then-- > now->on->host->readings.items;) {
        bool had_more = assay_node_active_ports(then->node) > assay_node_active_ports(now->node);

        ASSAY_EACH (old, then->node->ports) {
            const assay_port *port = assay_find_port(now->node, old);

            if (!assay_port_is_active_infiniband(old) ||
                (port && port->layer != ASSAY_LAYER_INFINIBAND))
                continue;
            if (had_more && (!port || port->state != ASSAY_PORT_ACTIVE))
                raise_down(c, subject_of(ASSAY_RULE_IB_PORT_DOWN, since, old, "down"), old, port,
                           assay_internf(", and was active on %.10s", then->node->time));
            else if (port && port->gbit_per_s < old->gbit_per_s &&
                     assay_tally_add(&c->arena, &slower, key_of(port)) == 1)
                raise_slow(c, subject_of(ASSAY_RULE_IB_PORT_SLOW, since, port, "slow"), port,
                           assay_internf("on %.10s it had", then->node->time), old->gbit_per_s);
        }
        since = assay_node_unread(then->node, ASSAY_SOURCE_INFINIBAND) ? since : then;
    }
}

/* The node's InfiniBand adapters of one model. The ports of one adapter may be PCI functions. */
typedef struct {
    assay_tally all, active;
    assay_usual rate;
} adapter_model;

static const char *adapter_of(const assay_port *port)
{
    return *port->pci ? assay_internf("%.*s", (int)strcspn(port->pci, "."), port->pci)
                      : port->adapter;
}

static adapter_model adapters_like(checker *c, const assay_node *node, const assay_port *port)
{
    adapter_model like = { 0 };

    ASSAY_EACH (other, node->ports) {
        if (other->layer != ASSAY_LAYER_INFINIBAND || !assay_equal(other->board, port->board))
            continue;
        assay_tally_add(&c->arena, &like.all, adapter_of(other));
        if (other->state == ASSAY_PORT_ACTIVE) {
            assay_tally_add(&c->arena, &like.active, adapter_of(other));
            assay_usual_add(&c->arena, &like.rate, other->gbit_per_s);
        }
    }
    return like;
}

/* Adapters beyond one for each GPU may be spares, or for storage on a slower network. */
static void judge_against_neighbours(checker *c, const assay_host_reading *now,
                                     const assay_port *port)
{
    adapter_model like = adapters_like(c, now->node, port);
    size_t gpus = now->node->gpus.count;
    assay_subject down = subject_of(ASSAY_RULE_IB_PORT_DOWN, now, port, "down");
    assay_subject slow = subject_of(ASSAY_RULE_IB_PORT_SLOW, now, port, "slow");

    if (port->state == ASSAY_PORT_ACTIVE) {
        slow.severity = like.rate.count < gpus && like.all.count <= gpus ? 0 : ASSAY_SEVERITY_WARN;
        if (port->gbit_per_s < like.rate.value && 4 * like.rate.count >= 3 * like.rate.known)
            raise_slow(c, slow, port, assay_internf("%zu others of its model at", like.rate.count),
                       like.rate.value);
    } else if (port->state != ASSAY_PORT_DISABLED && like.active.count < gpus &&
               !assay_tally_count(&like.active, adapter_of(port)) &&
               4 * like.active.count >= 3 * like.all.count) {
        raise_down(c, down, port, port,
                   assay_internf(", and %zu of the node's %zu adapters of its model are active",
                                 like.active.count, like.all.count));
    } else if (port->state == ASSAY_PORT_DOWN && port->link_downs > 0) {
        raise_down(c, down, port, port, ", and has had a link since the host started");
    } else if (port->state == ASSAY_PORT_INIT) {
        down.severity = ASSAY_SEVERITY_WARN;
        down.action = "fix-config";
        raise_down(c, down, port, port, "");
    }
}

static host_kind *kind_of(checker *c, const assay_host_reading *reading)
{
    const char *model = "";

    ASSAY_EACH_VALUE (entry, reading->on->devices)
        model = *model || !assay_is_gpu(entry->device) ? model : entry->device->name;
    return ASSAY_MAP_ENSURE(&c->arena, c->kinds, model, reading->on->run->head->cpu,
                            assay_internf("%zu", reading->node->gpus.count));
}

static void judge_against_hosts(checker *c, const assay_host_reading *now)
{
    const host_kind *like = kind_of(c, now);
    int active = assay_node_active_ports(now->node);
    size_t same = assay_tally_count(&like->active.tally, assay_internf("%d", active));
    bool is_far_fewer = 2 * active <= like->active.value;
    assay_subject subject = assay_subject_of_reading(ASSAY_RULE_IB_PORT_DOWN, now);
    assay_string lacking = { 0 };
    const char *start;

    ASSAY_EACH (port, now->node->ports) {
        const assay_usual *rate = ASSAY_MAP_FIND(like->rates, key_of(port));

        if (rate && assay_port_is_active_infiniband(port) && port->gbit_per_s < rate->value)
            raise_slow(c, subject_of(ASSAY_RULE_IB_PORT_SLOW, now, port, "slow"), port,
                       assay_internf("in %zu of %zu hosts like it at", rate->count, rate->known),
                       rate->value);
        if (rate && !assay_port_is_active_infiniband(port))
            assay_string_add(&lacking, "; %s %s", name_of(port),
                             port->layer == ASSAY_LAYER_ETHERNET ? "is in Ethernet mode"
                                                                 : describe_state(port));
    }
    subject.severity = is_far_fewer && like->active.count < MIN_OWN_KIND ? ASSAY_SEVERITY_WARN : 0;
    subject.label = assay_internf("%d of %.0f IB ports", active, like->active.value);
    start = assay_allow_for_start(&subject, now->node);
    if (active < like->active.value &&
        !(is_far_fewer && same >= MIN_OWN_KIND && 4 * same >= like->active.known))
        assay_raise(
            c->judgement, subject,
            "the host has %d active InfiniBand port%s, and %zu of %zu hosts like it have %.0f%s%s",
            active, active == 1 ? "" : "s", like->active.count, like->active.known,
            like->active.value, lacking.length ? lacking.text : "", start);
    free(lacking.text);
}

/* An adapter keeps its link's width and speed when it is idle. */
static void judge_adapter_link(checker *c, const assay_host_reading *now, const assay_port *port)
{
    double bytes_per_s = assay_pcie_bytes_per_s(port->pcie);
    assay_subject subject = subject_of(ASSAY_RULE_PCIE_DEGRADED, now, port, "PCIe link degraded");

    subject.variant = adapter_of(port);
    if (assay_port_is_active_infiniband(port) && bytes_per_s > 0 &&
        bytes_per_s < assay_pcie_bytes_per_s(port->pcie_max)) {
        subject.severity = 8 * bytes_per_s < 1e9 * port->gbit_per_s ? 0 : ASSAY_SEVERITY_WARN;
        assay_raise(c->judgement, subject, "the link of adapter %s is %s, and both ends support %s",
                    port->adapter, assay_pcie_describe(port->pcie),
                    assay_pcie_describe(port->pcie_max));
    }
}

/* What a port counted as the host started, or while its switch was down, is no evidence of a rate.
 */
static void judge_counters(checker *c, const assay_interval *interval, const assay_port *port)
{
    const assay_timeline *timeline = &c->judgement->timeline;
    const assay_port *old = interval->before ? assay_find_port(interval->before, port) : NULL;
    double errors = (double)(port->errors - (old ? old->errors : 0));
    double flaps = (double)(port->link_downs - (old ? old->link_downs : 0));
    bool too_many = errors > MAX_BIT_ERROR_RATE * 1e9 * port->gbit_per_s * interval->seconds;
    bool flaps_fail =
        old && (interval->is_under_load ||
                flaps >= MIN_FLAPS * fmax(interval->seconds / ASSAY_FLAP_WINDOW_S, 1));
    assay_subject subject = subject_of(ASSAY_RULE_IB_ERRORS, interval->now, port, "errors");
    const char *when = assay_interval_text(interval);
    const assay_host_reading *first;

    if (!assay_port_is_active_infiniband(port) ||
        (interval->before && (!old || !assay_port_is_active_infiniband(old))))
        return;
    subject.severity = old && too_many ? ASSAY_SEVERITY_FAIL : 0;
    if ((old ? errors > 0 && old->errors >= 0 : too_many) &&
        assay_growth_stands(timeline, interval, subject.severity))
        assay_alert_add_evidence(c->judgement,
                                 assay_raise(c->judgement, subject,
                                             "the errors of InfiniBand port %s grew by %.0f %s",
                                             name_of(port), errors, when),
                                 "errors", errors);
    subject = subject_of(ASSAY_RULE_IB_FLAPS, interval->now, port, "flaps");
    /* Frequent checks see each flap alone. */
    first = flaps > 0 && !flaps_fail ? assay_reading_before_flaps(interval->now, port, MIN_FLAPS)
                                     : NULL;
    if (first) {
        flaps = (double)(port->link_downs - assay_find_port(first->node, port)->link_downs);
        flaps_fail = true;
        when = assay_internf("since %s", first->node->time);
    }
    subject.severity = flaps_fail ? ASSAY_SEVERITY_FAIL : 0;
    if ((old ? flaps > 0 && old->link_downs >= 0 : flaps >= MIN_FLAPS) &&
        assay_growth_stands(timeline, interval, flaps_fail))
        assay_alert_add_evidence(c->judgement,
                                 assay_raise(c->judgement, subject,
                                             "InfiniBand port %s lost its link %.0f time%s %s",
                                             name_of(port), flaps, flaps > 1 ? "s" : "", when),
                                 "link_downs", flaps);
}

/* Grace reaches its GPUs over C2C, and needs its IOMMU to do so. */
static void judge_gpudirect(assay_judgement *j, const assay_host_reading *now)
{
    const assay_gpudirect *direct = &now->node->gpudirect;
    assay_subject subject = assay_subject_of_reading(ASSAY_RULE_GPUDIRECT, now);
    bool has_pcie_gpu = false;

    ASSAY_EACH (gpu, now->node->gpus)
        has_pcie_gpu |= *gpu->uuid && gpu->c2c.count <= 0 && gpu->presence == ASSAY_GPU_PRESENT;
    if (!has_pcie_gpu || assay_node_active_ports(now->node) <= 0)
        return;
    subject.variant = "module";
    if (!direct->peermem && !direct->dma_buf &&
        !assay_node_unread(now->node, ASSAY_SOURCE_GPUDIRECT))
        assay_raise(j, subject,
                    "the adapters cannot reach the GPUs' memory: nvidia-peermem is not loaded, and "
                    "dma-buf needs NVIDIA's open kernel module and Linux 5.12");
    subject.variant = "iommu";
    if (direct->iommu_translates)
        assay_raise(j, subject,
                    "the IOMMU translates the GPUs' addresses, which may slow or stop GPUDirect; "
                    "if the rail test is slow, start the kernel with iommu=pt");
    subject.variant = "acs";
    if (direct->acs_redirects.count)
        assay_raise(j, subject,
                    "ACS sends the traffic between GPUs and adapters through the processor, at %zu "
                    "port%s of PCIe switches such as %s; if the rail test is slow, turn it off",
                    direct->acs_redirects.count, direct->acs_redirects.count > 1 ? "s" : "",
                    direct->acs_redirects.items[0]);
}

static void judge_each_port(checker *c, const assay_host_reading *now)
{
    c->node = now->node;
    ASSAY_EACH (port, now->node->ports) {
        if (port->layer == ASSAY_LAYER_INFINIBAND && port->state)
            judge_against_neighbours(c, now, port);
        judge_adapter_link(c, now, port);
    }
}

/* A reading that lacks an adapter cannot be counted, but it still shows the faults of the rest. */
static void judge_host(checker *c, const assay_host *host)
{
    const assay_host_reading *whole = assay_latest_reading_of(host, ASSAY_SOURCE_INFINIBAND);
    const assay_host_reading *latest = &host->readings.items[host->readings.count - 1];

    c->blamed = (assay_tally){ 0 };
    if (whole) {
        c->node = whole->node;
        judge_against_earlier(c, whole);
        judge_each_port(c, whole);
        judge_against_hosts(c, whole);
        judge_gpudirect(c->judgement, whole);
    }
    if (latest != whole)
        judge_each_port(c, latest);
    ASSAY_EACH (reading, host->readings) {
        assay_interval interval = assay_interval_to(reading, ASSAY_SOURCE_INFINIBAND);

        ASSAY_EACH (port, reading->node->ports)
            judge_counters(c, &interval, port);
    }
}

void assay_judge_ports(assay_judgement *j)
{
    checker c = { .judgement = j };

    ASSAY_EACH_VALUE (host, j->timeline.hosts) {
        const assay_host_reading *now = assay_latest_reading_of(host, ASSAY_SOURCE_INFINIBAND);
        host_kind *like = now ? kind_of(&c, now) : NULL;

        if (!now)
            continue;
        assay_usual_add(&c.arena, &like->active, assay_node_active_ports(now->node));
        ASSAY_EACH (port, now->node->ports) {
            if (assay_port_is_active_infiniband(port))
                assay_usual_add(&c.arena, ASSAY_MAP_ENSURE(&c.arena, like->rates, key_of(port)),
                                port->gbit_per_s);
        }
    }
    ASSAY_EACH_VALUE (host, j->timeline.hosts) {
        if (host->readings.count)
            judge_host(&c, host);
    }
    assay_arena_free(&c.arena);
}
