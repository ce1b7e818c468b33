/* Finds the accepted hosts of a cluster whose cards no rail test has had. */
#include "analysis/screen/private.h"
#include "health/peaks.h"
#include "health/rail_survey.h"
#include "results/describe.h"
#include "results/node_record.h"

/* An adapter stays in its host when a card leaves, so the slot counts. */
static const char *slot_of(const assay_device *device)
{
    return *device->pci ? assay_internf("%s %s", device->host, device->pci) : device->id;
}

static void add_tested_slots(assay_screening *s, const assay_db_run *run, assay_tally *tested)
{
    ASSAY_EACH_RECORD (result, assay_result, run) {
        if (!assay_result_is_rail_pair(result) ||
            assay_rail_trial_of(result).outcome == ASSAY_TRIAL_UNSUPPORTED)
            continue;
        for (size_t side = 0; side < 2; side++) {
            const assay_device_run *entry =
                ASSAY_MAP_FIND(run->devices, side ? result->peer : result->device);

            if (entry)
                assay_tally_add(&s->scratch, tested, slot_of(entry->device));
        }
    }
}

static bool is_rail_card(const assay_device *device)
{
    return assay_equal(device->backend, "cuda") && !assay_is_part_of_card(device);
}

/* Returns the latest stage of an acceptance test that had a card for the rail test, or NULL. */
static const assay_host_run *latest_accepted(const assay_host *host)
{
    for (size_t i = host->runs.count; i-- > 0;) {
        const assay_host_run *on = host->runs.items[i];

        ASSAY_EACH_VALUE (entry, on->devices) {
            if (*on->run->head->stage.accept && is_rail_card(entry->device))
                return on;
        }
    }
    return NULL;
}

static bool has_had_active_port(const assay_host *host)
{
    ASSAY_EACH (reading, host->readings) {
        ASSAY_EACH (port, reading->node->ports) {
            if (assay_port_is_active_infiniband(port))
                return true;
        }
    }
    return false;
}

static void report_untested(assay_screening *s, const assay_host_run *on, const assay_tally *tested)
{
    const assay_host *host = on->host;
    bool has_fabric = tested->count || has_had_active_port(host);
    assay_subject subject = { ASSAY_RULE_RAIL_UNTESTED, .run = on->run, .host = host->name,
                              .variant = "no test" };
    size_t cards = 0, untested = 0;

    ASSAY_EACH_VALUE (entry, on->devices) {
        cards += is_rail_card(entry->device);
        untested +=
            is_rail_card(entry->device) && !assay_tally_count(tested, slot_of(entry->device));
    }
    if (!has_fabric && !s->findings->judgement.policy.strict)
        subject.severity = ASSAY_SEVERITY_WARN;
    if (untested)
        assay_screen_add(s, subject,
                         "no rail test has had %zu of its %zu card%s; run 'assay run rail' with a "
                         "rank for each card, and screen its file too",
                         untested, cards, assay_plural(cards));
}

void assay_screen_rails(assay_screening *s)
{
    ASSAY_LIST(const assay_host_run *) accepted = { 0 };
    assay_tally tested = { 0 };

    ASSAY_EACH_VALUE (host, s->timeline->hosts) {
        const assay_host_run *on = latest_accepted(host);

        if (on)
            ASSAY_APPEND(&s->scratch, accepted, on);
    }
    if (accepted.count < 2)
        return;
    ASSAY_EACH_VALUE (run, s->timeline->runs)
        add_tested_slots(s, run, &tested);
    ASSAY_EACH_VALUE (on, accepted)
        report_untested(s, on, &tested);
}
