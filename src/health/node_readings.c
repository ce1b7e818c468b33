#include "health/node_readings.h"

#define MIN_RETEST_S 1.0 /* of timed load, which one small result does not reach */
#define MINUTE_S 60
#define START_UP_S 300

assay_gpu_reading assay_gpu_reading_in(const assay_hardware_run *run)
{
    for (size_t i = run->on->nodes.count; i-- > 0;) {
        const assay_node *node = run->on->nodes.items[i];
        const assay_gpu_state *gpu = assay_node_gpu(node, run->entries.items[0]->device);

        if (gpu && gpu->presence == ASSAY_GPU_PRESENT)
            return (assay_gpu_reading){ run, node, gpu };
    }
    return (assay_gpu_reading){ 0 };
}

assay_gpu_reading assay_latest_gpu_reading(const assay_hardware *hardware)
{
    assay_gpu_reading latest = { 0 };

    ASSAY_EACH (run, hardware->runs) {
        assay_gpu_reading own = assay_gpu_reading_in(run);

        if (own.gpu && (!latest.gpu || assay_run_follows(run->on, latest.run->on)))
            latest = own;
    }
    return latest;
}

const assay_host_reading *assay_latest_reading_of(const assay_host *host, assay_state_source source)
{
    for (size_t i = host->readings.count; i-- > 0;) {
        if (!assay_node_unread(host->readings.items[i].node, source))
            return &host->readings.items[i];
    }
    return NULL;
}

bool assay_is_clean_load(const assay_hardware_run *run)
{
    return run->passed && !run->failed && run->load_s >= MIN_RETEST_S && !run->on->run->head->check;
}

static bool comes_after(const assay_host_run *later, const assay_host_run *on,
                        const assay_node *node)
{
    return later == on ? on->nodes.count > 1 && node == on->nodes.items[0]
                       : assay_run_may_clear(later, on);
}

bool assay_gpu_is_retested(const assay_hardware *hardware, const assay_host_run *on,
                           const assay_node *node)
{
    for (size_t i = hardware->runs.count; i-- > 0;) {
        const assay_hardware_run *run = &hardware->runs.items[i];

        if (assay_is_clean_load(run) && comes_after(run->on, on, node))
            return true;
    }
    return false;
}

/* A run of some of the host's GPUs, or of its CPU alone, has not tried what lies between them. */
static bool loads_whole_host(const assay_timeline *timeline, const assay_host_run *part)
{
    if (!part->nodes.count || !part->devices.count ||
        (part->nodes.items[0]->gpus.count && !part->gpus.count) ||
        part->run->head->selection.devices != ASSAY_SCOPE_ALL)
        return false;
    ASSAY_EACH_VALUE (entry, part->devices) {
        const assay_hardware *hardware = ASSAY_MAP_FIND(timeline->hardware, entry->hardware);
        const assay_hardware_run *run = hardware->runs.items + hardware->runs.count - 1;

        while (run > hardware->runs.items && run->on != part)
            run--;
        if (!assay_is_clean_load(run))
            return false;
    }
    return true;
}

bool assay_host_is_retested(const assay_timeline *timeline, const assay_host_reading *reading)
{
    const assay_host *host = reading->on->host;

    for (size_t i = host->runs.count; i-- > 0;) {
        const assay_host_run *part = host->runs.items[i];

        if (!part->run->is_check && comes_after(part, reading->on, reading->node) &&
            loads_whole_host(timeline, part))
            return true;
    }
    return false;
}

assay_interval assay_interval_to(const assay_host_reading *reading, assay_state_source source)
{
    const assay_host_reading *first = reading->on->host->readings.items, *before = reading;
    assay_interval interval = { reading, .seconds = reading->node->uptime_seconds };

    while (before > first && !interval.before) {
        before--;
        if (!assay_equal(before->node->boot, reading->node->boot))
            break;
        if (!assay_node_unread(before->node, source))
            interval.before = before->node;
    }
    if (interval.before) {
        interval.seconds =
            assay_time_seconds(reading->node->time) - assay_time_seconds(interval.before->time);
        interval.is_under_load = before->on == reading->on;
    }
    if (interval.seconds < MINUTE_S)
        interval.seconds = MINUTE_S;
    return interval;
}

bool assay_growth_stands(const assay_timeline *timeline, const assay_interval *interval, bool fails)
{
    const assay_host *host = interval->now->on->host;

    if (fails || interval->is_under_load)
        return !assay_host_is_retested(timeline, interval->now);
    return interval->now->on == host->readings.items[host->readings.count - 1].on;
}

const char *assay_interval_text(const assay_interval *interval)
{
    if (interval->is_under_load)
        return "during the run";
    return interval->before ? assay_internf("since %s", interval->before->time)
                            : "since the host started";
}

assay_subject assay_subject_of_reading(assay_rule_id rule, const assay_host_reading *reading)
{
    return (assay_subject){ rule, .run = reading->on->run, .host = reading->on->host->name,
                            .time = reading->node->time };
}

bool assay_host_is_starting(const assay_node *node)
{
    return node->uptime_seconds < START_UP_S;
}

const char *assay_allow_for_start(assay_subject *subject, const assay_node *node)
{
    if (!assay_host_is_starting(node) || subject->severity == ASSAY_SEVERITY_WARN)
        return "";
    subject->severity = ASSAY_SEVERITY_INCOMPLETE;
    subject->action = "retest";
    return assay_internf("; the host had been up for only %.0f s", node->uptime_seconds);
}

const assay_port *assay_find_port(const assay_node *node, const assay_port *like)
{
    ASSAY_EACH (port, node->ports) {
        if (port->port == like->port && assay_equal(port->pci, like->pci) &&
            (*like->pci || assay_equal(port->adapter, like->adapter)))
            return port;
    }
    return NULL;
}

const assay_host_reading *assay_reading_before_flaps(const assay_host_reading *now,
                                                     const assay_port *port, int64_t flaps)
{
    double earliest_s = assay_time_seconds(now->node->time) - ASSAY_FLAP_WINDOW_S;

    for (const assay_host_reading *then = now; then-- > now->on->host->readings.items;) {
        const assay_port *old = assay_find_port(then->node, port);

        if (!assay_equal(then->node->boot, now->node->boot) ||
            !(assay_time_seconds(then->node->time) >= earliest_s) ||
            (old && !assay_port_is_active_infiniband(old)))
            break;
        if (old && old->link_downs >= 0 && port->link_downs - old->link_downs >= flaps)
            return then;
    }
    return NULL;
}

void assay_usual_add(assay_arena *arena, assay_usual *usual, double value)
{
    size_t seen =
        value >= 0 ? assay_tally_add(arena, &usual->tally, assay_internf("%g", value)) : 0;

    usual->known += seen > 0;
    if (seen > usual->count || (seen && seen == usual->count && value > usual->value)) {
        usual->value = value;
        usual->count = seen;
    }
}
