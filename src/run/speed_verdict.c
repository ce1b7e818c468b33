#include "run/speed_verdict.h"

#include "device/inventory.h"
#include "health/pcie_link.h"
#include "health/thresholds.h"
#include "monitor/causes.h"

/* Where the links of a real path were read they tell all; else the monitor tells of the card's. */
static void add_link_causes(assay_string *cause, const assay_result *result, const assay_plan *plan,
                            const assay_telemetry *telemetry)
{
    const assay_pcie_path *path = assay_pcie_path_of(plan->device, ASSAY_PCI_DIRECTORY);
    double measured = result->median * plan->bcase->unit->size / plan->peak_scale;
    assay_pcie_speed card = assay_pcie_card_speed(path);

    for (size_t i = 0; i < path->links.count; i++) {
        if (assay_pcie_is_degraded(path, &result->pcie_speeds, i, measured))
            assay_string_join(cause, "; ", "%s",
                              assay_pcie_describe_degraded(path, &result->pcie_speeds, i));
    }
    if (assay_copies_cross_pcie(plan->device) && (path->is_virtual || !result->pcie_speeds.count))
        assay_cause_link(cause, telemetry, (unsigned)assay_count_or_zero(card.generation),
                         (unsigned)assay_count_or_zero(card.width));
    assay_cause_replays(cause, telemetry);
}

void assay_add_cause(assay_result *result, const assay_plan *plan, const assay_telemetry *telemetry,
                     assay_sharing_info sharing)
{
    bool on_pcie = plan->bcase->peak == ASSAY_PEAK_BUS;
    assay_string cause = { 0 };
    assay_cause_kind kind = 0;
    size_t shared_length;

    if (sharing.sharers > 1)
        assay_string_add(&cause, "%u ranks share the card", sharing.sharers);
    assay_cause_other_procs(&cause, telemetry);
    shared_length = cause.length;
    if (on_pcie)
        add_link_causes(&cause, result, plan, telemetry);
    else
        assay_cause_clocks(&cause, telemetry, plan->device->clock_hz / 1e6);
    if (cause.length > shared_length)
        kind = on_pcie ? ASSAY_CAUSE_LINK : assay_cause_kind_of_clocks(telemetry);
    if (shared_length && (!kind || kind > ASSAY_CAUSE_SHARED))
        kind = ASSAY_CAUSE_SHARED;
    result->cause_kind = cause.length ? kind : ASSAY_CAUSE_NOT_FOUND;
    if (cause.length)
        result->cause = assay_string_finish(&cause);
    else if (on_pcie && sharing.neighbours)
        result->cause = "no cause was found in the card, but others copied at the same time, and "
                        "may share its way to the host's memory";
    else
        result->cause = assay_cause_not_found(telemetry);
}

bool assay_needs_confirming(const assay_result *result, const assay_plan *plan,
                            assay_sharing_info sharing)
{
    return assay_result_is_slow(result) && sharing.sharers == 1 &&
           !(sharing.neighbours && plan->bcase->peak == ASSAY_PEAK_BUS) &&
           !(result->sensors.throttled_by & ASSAY_FAULTY_THROTTLES);
}

/* A result has an energy only where it alone makes the board draw its power. */
static void add_energy(assay_result *result, const assay_plan *plan, const assay_device *device,
                       const assay_telemetry *telemetry, assay_sharing_info sharing)
{
    const assay_unit *unit = plan->bcase->unit;
    double figure = result->median * unit->size;

    if (telemetry->power_w > 0 && !telemetry->other_procs && sharing.sharers == 1 &&
        !assay_is_part_of_card(device) && plan->team->count == 1 && !*result->peer &&
        !(result->alone > 0))
        result->joules_per_work = telemetry->power_w * (unit->latency ? figure : 1 / figure);
}

void assay_add_speed_verdict(assay_result *result, const assay_plan *plan,
                             const assay_device *device, const assay_telemetry *telemetry,
                             assay_sharing_info sharing)
{
    assay_speed_evidence evidence = {
        device,
        .is_tuned =
            !plan->untuned && !plan->device->untuned && (plan->team->count == 1 || plan->cards > 1),
        .work = (double)plan->work / plan->bcase->unit->size,
        .capped_mhz = assay_is_merely_capped(telemetry) ? telemetry->clock_mhz : 0,
    };

    assay_judge_speed(result, &evidence);
    add_energy(result, plan, device, telemetry, sharing);
}
