#include "health/retests.h"

#include "common/util.h"
#include "health/rail_survey.h"

void assay_hardware_visit(const assay_hardware *hardware, assay_result_visitor *visit,
                          void *context)
{
    ASSAY_EACH (run, hardware->runs) {
        size_t round = 0;

        ASSAY_EACH_VALUE (entry, run->entries) {
            bool has_failed_round = false;

            for (size_t i = 0; i < entry->rounds.count; i++, round++) {
                has_failed_round |= assay_status_is_failure(entry->rounds.items[i]->status);
                visit(context, run, entry, run->burn_rounds.items[round]);
            }
            /* A burn's result repeats one of its rounds, but says more of a failure. */
            ASSAY_EACH_VALUE (result, entry->results) {
                if (!entry->rounds.count || result->status != ASSAY_STATUS_PASSED ||
                    has_failed_round || result->altered || assay_result_is_slow(result) ||
                    result->sensors.throttled_by)
                    visit(context, run, entry, result);
            }
        }
    }
}

static const assay_host_run **slot_of(assay_retests *r, const assay_result *result,
                                      assay_retest retest)
{
    const char *colon = strchr(result->device, ':'), *slash = strchr(result->device, '/');
    const char *backend =
        slash && colon > slash ? assay_internf("%.*s", (int)(colon - slash), slash) : "";
    assay_workload unshared = *result->workload;

    if (retest == ASSAY_RETEST_CASE_RAN)
        return ASSAY_MAP_ENSURE(&r->arena, r->latest, "ran", result->workload->name, backend);
    unshared.shared_by = -1;
    unshared.parallel = false;
    return ASSAY_MAP_ENSURE(&r->arena, r->latest,
                            retest == ASSAY_RETEST_WORK_FAST ? "fast" : "passed",
                            assay_workload_intern(&unshared)->key, backend,
                            assay_result_is_of_rail(result) ? "" : result->peer);
}

static void note(assay_retests *r, const assay_host_run *on, const assay_result *result,
                 assay_retest retest)
{
    const assay_host_run **latest = slot_of(r, result, retest);

    if (!*latest || assay_run_follows(on, *latest))
        *latest = on;
}

static void index_result(void *context, const assay_hardware_run *run,
                         const assay_device_run *entry, const assay_result *result)
{
    (void)entry;
    note(context, run->on, result, ASSAY_RETEST_CASE_RAN);
    if (result->status == ASSAY_STATUS_PASSED)
        note(context, run->on, result, ASSAY_RETEST_WORK_PASSED);
    if (result->status == ASSAY_STATUS_PASSED && !assay_result_is_slow(result))
        note(context, run->on, result, ASSAY_RETEST_WORK_FAST);
}

static bool has_slow_round(const assay_hardware_run *run)
{
    ASSAY_EACH_VALUE (round, run->burn_rounds) {
        if (assay_result_is_slow(round))
            return true;
    }
    return false;
}

/* Burns differ in their length and their memory, and only one that is no less repeats another. */
static bool is_burned_again(const assay_hardware *hardware, const assay_hardware_run *run,
                            assay_load_kind load, assay_retest retest)
{
    for (const assay_hardware_run *later = hardware->runs.items + hardware->runs.count - 1;
         later > run; later--) {
        const assay_run *head = later->on->run->head;

        if (retest == ASSAY_RETEST_CASE_RAN
                ? assay_db_run_is_burn(later->on->run) && assay_run_may_clear(later->on, run->on) &&
                      assay_burn_holds(head, load) && !head->selection.replay
                : assay_run_covers(later, run) &&
                      !(retest == ASSAY_RETEST_WORK_FAST && has_slow_round(later)))
            return true;
    }
    return false;
}

static bool passes_again(const assay_result *later, const assay_result *result, assay_retest retest)
{
    return later->workload == result->workload && later->status == ASSAY_STATUS_PASSED &&
           !(retest == ASSAY_RETEST_WORK_FAST && assay_result_is_slow(later));
}

/* A copy from one card to another says nothing of the way back. */
static bool goes_one_way(const assay_result *result)
{
    return assay_equal(result->workload->benchmark, "peer") &&
           !assay_equal(result->workload->case_name, "duplex");
}

/* Returns a name for a card's place in its host; "" if the run does not have that. */
static const char *place_of(const assay_db_run *run, const char *id)
{
    const assay_device_run *entry = ASSAY_MAP_FIND(run->devices, id);

    return entry && *entry->device->pci
               ? assay_internf("%s %s", entry->device->host, entry->device->pci)
               : "";
}

static bool is_replaced(const assay_retests *r, const assay_db_run *run, const char *id)
{
    const assay_device_run *entry = ASSAY_MAP_FIND(run->devices, id);
    const assay_hardware *hardware =
        entry ? ASSAY_MAP_FIND(r->timeline->hardware, entry->hardware) : NULL;

    return hardware && hardware->presence == ASSAY_HARDWARE_REPLACED;
}

/* A link or a collective that was mended by replacing a card passes with the card in that slot. */
static bool has_passed_with_new_card(const assay_retests *r, const assay_host_run *on,
                                     const assay_result *result, assay_retest retest)
{
    if (!is_replaced(r, on->run, result->device) && !is_replaced(r, on->run, result->peer))
        return false;
    ASSAY_EACH_VALUE (later, on->host->runs) {
        if (!assay_run_may_clear(later, on))
            continue;
        ASSAY_EACH_RECORD (other, assay_result, later->run) {
            if (passes_again(other, result, retest) &&
                assay_equal(place_of(later->run, other->device),
                            place_of(on->run, result->device)) &&
                assay_equal(place_of(later->run, other->peer), place_of(on->run, result->peer)))
                return true;
        }
    }
    return false;
}

/* Either end may write a link's result, so the far end's later runs count too. */
static bool has_passed_from_far_end(const assay_retests *r, const assay_hardware_run *run,
                                    const assay_result *result, assay_retest retest)
{
    const assay_device_run *peer = ASSAY_MAP_FIND(run->on->run->devices, result->peer);
    const assay_hardware *far = peer ? ASSAY_MAP_FIND(r->timeline->hardware, peer->hardware) : NULL;

    for (size_t i = far ? far->runs.count : 0;
         i-- > 0 && assay_run_follows(far->runs.items[i].on, run->on);) {
        if (!assay_run_may_clear(far->runs.items[i].on, run->on))
            continue;
        ASSAY_EACH_VALUE (entry, far->runs.items[i].entries) {
            ASSAY_EACH_VALUE (other, entry->results) {
                if (passes_again(other, result, retest) && assay_equal(other->peer, result->device))
                    return true;
            }
        }
    }
    return false;
}

bool assay_is_retested(assay_retests *r, const assay_hardware_run *run, const assay_result *result,
                       assay_retest retest)
{
    const assay_host_run *latest;

    if (assay_db_run_is_burn(run->on->run))
        return is_burned_again(r->hardware, run, assay_burn_load_of(result->workload->case_name),
                               retest);
    if (*result->peer && !goes_one_way(result) && has_passed_from_far_end(r, run, result, retest))
        return true;
    if ((*result->peer || assay_result_is_cooperative(result)) &&
        has_passed_with_new_card(r, run->on, result, retest))
        return true;
    if (run == &r->hardware->runs.items[r->hardware->runs.count - 1])
        return false;
    if (!r->is_indexed)
        assay_hardware_visit(r->hardware, index_result, r);
    r->is_indexed = true;
    latest = *slot_of(r, result, retest);
    return latest && assay_run_may_clear(latest, run->on);
}
