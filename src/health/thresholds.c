#include "health/thresholds.h"

#include "device/affinity.h"
#include "device/inventory.h"
#include "measure/footprint.h"
#include "results/json.h"

/* An execution that would be over sooner at the limit spends too much of its time on starting. */
#define MIN_EXECUTION_S 150e-6
#define INLINE_ECC 0.85 /* what is left of the bandwidth where ECC has no wires of its own */

/* As a share of `limit`; 0 where the case's floor says nothing of this row. */
static double floor_of(const assay_plan *plan, double limit)
{
    const assay_info *device = plan->device;
    double share = plan->which->floor;

    if (limit <= 0 || device->untuned || plan->untuned || plan->team->count > 1 ||
        assay_cache_state_of(plan) != ASSAY_CACHE_IRRELEVANT ||
        (double)plan->work < MIN_EXECUTION_S * limit * plan->which->unit->size)
        return 0;
    if (plan->which->limit == ASSAY_PEAK_MEMORY && assay_has_inline_ecc(device))
        share *= INLINE_ECC;
    return share;
}

static void explain(json_t *row, const assay_plan *plan, const assay_telemetry *conditions,
                    assay_sharing_info company)
{
    assay_peaks limits = assay_read_peaks(plan->device, ASSAY_PCI_DIRECTORY);
    bool on_bus = plan->which->limit == ASSAY_PEAK_BUS;
    assay_err cause = { 0 };

    if (company.sharers > 1)
        assay_cause_add(&cause, "%u ranks share the card", company.sharers);
    assay_cause_others(&cause, conditions);
    if (on_bus)
        assay_cause_link(&cause, conditions, limits.generation, limits.width);
    else
        assay_cause_clocks(&cause, conditions, plan->device->clock_hz / 1e6);
    if (!*cause.text && on_bus && company.neighbours)
        assay_cause_add(&cause, "no cause was found in the card, but others copied at the same "
                                "time, and may share its way to the host's memory");
    assay_cause_finish(&cause, conditions);
    assay_record_set_text(row, "cause", cause.text);
}

/* The share of its floor that is asked of a card: less, if a heavy load has it at its power cap. */
static double allowance(const assay_plan *plan, const assay_telemetry *conditions)
{
    double share = conditions->clock_mhz * 1e6 / plan->device->clock_hz;

    return plan->which->limit != ASSAY_PEAK_BUS && assay_is_merely_capped(conditions) &&
                   share > 0 && share < 1
               ? share
               : 1;
}

/* Only where this row alone makes the board draw its power. */
static void add_energy(json_t *row, const assay_plan *plan, const assay_telemetry *conditions,
                       assay_sharing_info company)
{
    const assay_unit *unit = plan->which->unit;
    double figure = assay_record_number(row, "median") * unit->size;

    if (conditions->power_w > 0 && !conditions->others && company.sharers == 1 &&
        !*conditions->facts.parent && plan->team->count == 1 && !json_object_get(row, "peer"))
        assay_record_set_number(row, "joules_per_work",
                                conditions->power_w * (unit->latency ? figure : 1 / figure));
}

void assay_verdict_give(json_t *row, const assay_plan *plan, const assay_telemetry *conditions,
                        assay_sharing_info company)
{
    double median = assay_record_number(row, "median"), limit = assay_record_number(row, "limit");
    /* A slice reports the memory's width and clock as its card has them. */
    double full = *conditions->facts.parent ? 0 : floor_of(plan, limit) * limit;
    double least = full * allowance(plan, conditions);
    assay_err note;

    assay_record_set_text(row, "verdict", least <= 0 ? "unknown" : median < least ? "slow" : "ok");
    if (least > 0)
        assay_record_set_number(row, "floor", least);
    if (median < least) {
        explain(row, plan, conditions, company);
    } else if (median < full) {
        assay_err_set(&note, ASSAY_ERR_FAILED,
                      "the card is at its power cap, which holds its clock at %.0f of %.0f MHz; "
                      "under a heavy load that is healthy",
                      conditions->clock_mhz, plan->device->clock_hz / 1e6);
        assay_record_set_text(row, "note", note.text);
    }
    add_energy(row, plan, conditions, company);
}
