/* The rules on the links between a GPU and its root port, as its records give them. */
#include <math.h>

#include "common/util.h"
#include "health/node_readings.h"
#include "health/pcie_link.h"

/* Copies that fill so much of the narrowest link are a load, for which any card speeds it up. */
#define MIN_LOAD_SHARE 0.25

/* A run's fastest copy of those after which the links were read. */
typedef struct {
    const assay_device_run *entry;
    const assay_result *result; /* NULL if there is none */
    double bytes_per_s;
} loaded_copy;

static loaded_copy fastest_copy(const assay_hardware_run *run)
{
    loaded_copy best = { 0 };

    ASSAY_EACH_VALUE (entry, run->entries) {
        ASSAY_EACH_VALUE (result, entry->results) {
            if (assay_is_one_way_copy(result) && result->pcie_speeds.count &&
                result->pcie_speeds.count == entry->device->pcie.links.count &&
                result->median * 1e9 > best.bytes_per_s)
                best = (loaded_copy){ entry, result, result->median * 1e9 };
        }
    }
    return best;
}

static bool fills_a_link(const loaded_copy *copy)
{
    ASSAY_EACH_VALUE (speed, copy->result->pcie_speeds) {
        double bytes_per_s = assay_pcie_bytes_per_s(speed);

        if (bytes_per_s > 0 && copy->bytes_per_s >= MIN_LOAD_SHARE * bytes_per_s)
            return true;
    }
    return false;
}

static bool is_degraded(const loaded_copy *copy, size_t place)
{
    return assay_pcie_is_degraded(&copy->entry->device->pcie, &copy->result->pcie_speeds, place,
                                  copy->bytes_per_s);
}

/* Whether the copy shows how the links run under load: it loaded them, or all were at their best.
 */
static bool is_conclusive(const loaded_copy *copy)
{
    for (size_t i = 0; i < copy->result->pcie_speeds.count; i++) {
        if (is_degraded(copy, i))
            return fills_a_link(copy);
    }
    return true;
}

/* Returns the latest conclusive copy since the GPU came into its slot. */
static loaded_copy latest_copy(const assay_hardware *hardware)
{
    const assay_device *device = hardware->latest->device;
    const assay_host_run *found_in = NULL;
    loaded_copy latest = { 0 };

    ASSAY_EACH (run, hardware->runs) {
        const assay_device *then = run->entries.items[0]->device;
        loaded_copy copy = fastest_copy(run);

        if (!assay_is_same_host(then->host, device->host) || !assay_equal(then->pci, device->pci)) {
            latest = (loaded_copy){ 0 };
        } else if (copy.result && is_conclusive(&copy) &&
                   (!latest.result || assay_run_follows(run->on, found_in))) {
            latest = copy;
            found_in = run->on;
        }
    }
    return latest;
}

static void add_speeds(assay_judgement *j, assay_alert *alert, assay_pcie_speed speed,
                       assay_pcie_speed max)
{
    assay_alert_add_evidence(j, alert, "link_generation", speed.generation);
    assay_alert_add_evidence(j, alert, "link_width", speed.width);
    assay_alert_add_evidence(j, alert, "max_generation", max.generation);
    assay_alert_add_evidence(j, alert, "max_width", max.width);
}

static void judge_loaded_links(assay_judgement *j, const loaded_copy *copy)
{
    const assay_device *device = copy->entry->device;
    const assay_pcie_speeds *speeds = &copy->result->pcie_speeds;

    for (size_t i = 0; i < speeds->count; i++) {
        const assay_pcie_hop *link = &device->pcie.links.items[i];
        assay_pcie_speed max = assay_pcie_hop_speed(&device->pcie, link);
        assay_subject subject = { ASSAY_RULE_PCIE_DEGRADED, copy->entry, .time = copy->result->time,
                                  .variant = link->device };

        if (!is_degraded(copy, i))
            continue;
        if (!i && assay_pcie_is_x8_by_design(assay_model_of_record(device), speeds->items[i], max))
            subject.rule = ASSAY_RULE_PCIE_LIMITED;
        add_speeds(
            j,
            assay_raise(j, subject, "%s", assay_pcie_describe_degraded(&device->pcie, speeds, i)),
            speeds->items[i], max);
    }
}

/* In a virtual machine only the card's own link is known, and only if the rate bears it out. */
static void judge_hidden_path(assay_judgement *j, const loaded_copy *copy)
{
    assay_pcie_speed card = assay_pcie_card_speed(&copy->entry->device->pcie);
    assay_pcie_speed speed = copy->result->pcie_speeds.items[0];
    double bytes_per_s = assay_pcie_bytes_per_s(speed);

    if (bytes_per_s < copy->bytes_per_s || copy->bytes_per_s < MIN_LOAD_SHARE * bytes_per_s ||
        bytes_per_s >= assay_pcie_bytes_per_s(card))
        return;
    add_speeds(j,
               assay_raise(j,
                           (assay_subject){ ASSAY_RULE_PCIE_LIMITED, copy->entry,
                                            .time = copy->result->time },
                           "the link is %s under load, and the card supports %s; a virtual machine "
                           "does not show whether the host's port does",
                           assay_pcie_describe(speed), assay_pcie_describe(card)),
               speed, card);
}

static void judge_narrowest(assay_judgement *j, const assay_device_run *entry, double measured)
{
    const assay_pcie_path *path = &entry->device->pcie;
    const assay_pcie_hop *link = assay_pcie_narrowest(path, measured);
    assay_pcie_speed card = assay_pcie_card_speed(path);
    assay_pcie_speed speed = link ? assay_pcie_hop_speed(path, link) : card;

    if (!link || assay_pcie_bytes_per_s(speed) >= assay_pcie_bytes_per_s(card))
        return;
    add_speeds(j,
               assay_raise(j, (assay_subject){ ASSAY_RULE_PCIE_LIMITED, .device = entry },
                           "the card supports %s, but %s at port %s only %s",
                           assay_pcie_describe(card),
                           link == path->links.items ? "its slot" : "the uplink of its switch",
                           link->port, assay_pcie_describe(speed)),
               speed, card);
}

/*
 * An idle card slows its own link down, and a desktop's or AMD's may narrow it too. A switch's
 * uplink is held to its width alone, as some follow their cards' speed.
 */
static void judge_idle_links(assay_judgement *j, assay_gpu_reading r)
{
    const assay_device_run *entry = r.run->entries.items[0];
    const assay_pcie_path *path = &entry->device->pcie;
    const assay_model *model = assay_model_of_record(entry->device);

    for (size_t i = 0; i < r.gpu->pcie_speeds.count; i++) {
        const assay_pcie_hop *link = &path->links.items[i];
        assay_pcie_speed now = r.gpu->pcie_speeds.items[i], max;

        if (!assay_pcie_is_degraded(path, &r.gpu->pcie_speeds, i, 0))
            continue;
        max = assay_pcie_hop_speed(path, link);
        if (now.width >= max.width || (!i && (!assay_keeps_width_when_idle(entry->device) ||
                                              (model->may_run_at_x8 && now.width == 8))))
            continue;
        add_speeds(j,
                   assay_raise(j,
                               (assay_subject){ ASSAY_RULE_PCIE_DEGRADED, entry,
                                                .time = r.node->time, .variant = link->device },
                               "the link from %s to port %s has %d lanes, and both support %d",
                               i ? assay_internf("switch %s", link->device) : "the card",
                               link->port, now.width, max.width),
                   now, max);
    }
}

/* Returns the GPU in its latest check, unless a copy has shown its links under load since. */
static assay_gpu_reading latest_check(const assay_hardware *hardware, const loaded_copy *copy)
{
    for (size_t i = hardware->runs.count; i-- > 0;) {
        const assay_hardware_run *run = &hardware->runs.items[i];

        if ((copy->result && copy->entry->run == run->on->run) ||
            !assay_equal(run->entries.items[0]->device->pci, hardware->latest->device->pci))
            break;
        if (run->on->run->is_check)
            return assay_gpu_reading_in(run);
    }
    return (assay_gpu_reading){ 0 };
}

void assay_judge_pcie(assay_judgement *j)
{
    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        assay_gpu_reading checked;
        loaded_copy copy;

        if (hardware->presence != ASSAY_HARDWARE_PRESENT)
            continue;
        copy = latest_copy(hardware);
        if (copy.result && copy.entry->device->pcie.is_virtual)
            judge_hidden_path(j, &copy);
        else if (copy.result)
            judge_loaded_links(j, &copy);
        checked = latest_check(hardware, &copy);
        if (checked.gpu && checked.gpu->pcie_speeds.count ==
                               checked.run->entries.items[0]->device->pcie.links.count)
            judge_idle_links(j, checked);
        if (!hardware->latest->device->pcie.is_virtual)
            judge_narrowest(j, hardware->latest, copy.bytes_per_s);
    }
}
