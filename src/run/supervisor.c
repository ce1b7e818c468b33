#include "run/supervisor.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/util.h"
#include "run/awake_clock.h"
#include "run/node.h"
#include "run/slot.h"

#define STALLED_S 0.5 /* of silence, after which a device's samples hold up no other's check */
#define ORDER_S 5.0   /* for which a result waits, to be recorded after those of earlier devices */

int assay_supervise_check(const assay_run_config *config, size_t *results, assay_err *err)
{
    for (size_t d = 0; d < config->device_count; d++) {
        for (size_t choice = 0; choice < config->cases.count; choice++) {
            if (!assay_run_config_is_cooperative(config, choice) &&
                !assay_node_takes(config, choice, config->devices[d]) &&
                assay_run_config_check_case(config, assay_run_config_request(config, choice, 0),
                                            config->devices[d], results, err))
                return -1;
        }
    }
    return assay_node_check(config, results, err);
}

/* A burn's load must not pause, so its devices do not wait for each other. */
static void start_checks(struct batch *batch)
{
    struct slot *end = batch->slots + batch->count;

    for (struct slot *slot = batch->slots; slot < end && batch->config->repeat_s <= 0; slot++) {
        if (slot->state == RUNNING && slot->silent_s < STALLED_S)
            return;
    }
    for (struct slot *slot = batch->slots; slot < end; slot++) {
        if (slot->state == SAMPLED)
            assay_slot_go(slot);
    }
}

/* Whether a slot's result is left unread for now, so that results come in the devices' order. */
static bool waits_for_earlier(const struct batch *batch, const struct slot *slot)
{
    if (slot->state != CHECKING || slot->silent_s >= ORDER_S || batch->config->repeat_s > 0)
        return false;
    for (const struct slot *earlier = batch->slots; earlier < slot; earlier++) {
        if (earlier->state == CHECKING)
            return true;
    }
    return false;
}

/* Returns when every slot is ready, or has its result. */
static void await_slots(struct batch *batch)
{
    assay_process **processes = assay_new(batch->count, sizeof(assay_process *));

    while (!stopping(batch)) {
        double now_s = assay_now_s(), until_s = batch->config->deadline_s, waited_s;
        size_t count = 0;

        start_checks(batch);
        for (struct slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
            if (!busy(slot) || waits_for_earlier(batch, slot))
                continue;
            if (!count)
                batch->callbacks->progress(batch->callbacks->context, &slot->plan);
            processes[count++] = &slot->process;
            until_s = fmin(until_s, now_s + slot->left_s);
        }
        if (!count)
            break;
        assay_process_wait(processes, count, until_s);
        /* Time beyond the wait is the supervisor's: it was suspended, or its output blocked. */
        waited_s = fmin(assay_now_s() - now_s, 1);
        for (struct slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
            if (busy(slot)) {
                slot->left_s -= waited_s;
                slot->silent_s += waited_s;
                if (!waits_for_earlier(batch, slot))
                    assay_slot_attend(batch, slot);
            }
        }
        assay_control_poll(batch->config->control);
    }
    free(processes);
}

/* Counted round from the device itself, so that devices that run at once have different peers. */
static const assay_listed_device *peer_of(const assay_listed_device *device,
                                          const assay_request *request)
{
    size_t count = device->info.peers + 1;

    if (request->bench->mpi_mode != ASSAY_WITH_PEER || request->bcase->all_cards || count == 1)
        return NULL;
    return device - device->index + (device->index + 1 + request->step) % count;
}

static bool takes_part(const struct batch *batch, const struct slot *slot)
{
    const assay_run_callbacks *callbacks = batch->callbacks;

    return !slot->resting && !stopping(batch) &&
           (!callbacks->takes_part || callbacks->takes_part(callbacks->context, slot->device));
}

/*
 * Lets the slots that are ready take their samples. A turn lasts until its results are checked,
 * since a check copies too.
 */
static void run_turns(struct batch *batch)
{
    for (unsigned turn = 0; turn < batch->turn_counts[batch->turn_kind]; turn++) {
        assay_control_barrier(batch->config->control); /* the gate */
        batch->started = true;
        for (size_t i = 0; i < batch->count && !stopping(batch); i++) {
            if (batch->slots[i].state == READY && batch->turns[batch->turn_kind][i].place == turn)
                assay_slot_go(&batch->slots[i]);
        }
        await_slots(batch);
    }
    /* Those that are ready now have a slow result to confirm. */
    for (struct slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        while (slot->state == READY && !stopping(batch)) {
            assay_slot_go(slot);
            await_slots(batch);
        }
    }
}

/* Fills in the request for one step of a case, and makes its plan. */
static void plan_step(const struct batch *batch, const struct slot *slot, size_t choice,
                      unsigned step, assay_prepare_msg *prepare, assay_plan *plan)
{
    const assay_run_config *config = batch->config;
    const assay_listed_device *peer;
    assay_err err;

    *prepare =
        (assay_prepare_msg){ assay_run_config_request(config, choice, step),
                             .opts = { config->passes, config->warm_up_s, .traced = config->traced,
                                       .sharers =
                                           assay_run_config_sharers(config, batch->count) } };
    peer = peer_of(slot->device, &prepare->request);
    prepare->peer = peer ? &peer->info : NULL;
    assay_plan_make(plan, &prepare->request, &slot->device->info, &err);
    if (step + 1 == plan->steps) /* a sweep's results would overwrite each other's dumps */
        prepare->opts.dump_directory = slot->dump_directory;
}

/* Whether work on the host's other cores leaves the samples of a result as they are. */
static bool tolerates_busy_host(const assay_plan *plan)
{
    return plan->device->kind == ASSAY_GPU && !plan->device->shares_host_memory &&
           !assay_sampler_times_on_host(plan) && !plan->bcase->host_waits &&
           plan->bcase->peak != ASSAY_PEAK_BUS && plan->bench->mpi_mode != ASSAY_WITH_PEER;
}

/*
 * Chooses what to prepare during the samples. A case that needs a quiet host prepares no other, so
 * if it has little to prepare itself, the one after it is taken. A burn's next settings are not
 * known yet.
 */
static void look_ahead(const struct batch *batch, struct slot *slot, size_t choice)
{
    const assay_run_config *config = batch->config;
    bool goes_on = config->repeat_s <= 0 && slot->plan.step + 1 >= slot->plan.steps &&
                   tolerates_busy_host(&slot->plan);

    slot->next.request.bcase = NULL;
    while (goes_on && ++choice < config->cases.count) {
        assay_plan plan;

        if (assay_run_config_is_cooperative(config, choice) ||
            assay_node_takes(config, choice, slot->device))
            continue; /* this worker does not run it */
        plan_step(batch, slot, choice, 0, &slot->next, &plan);
        slot->next.store = batch->next_store;
        goes_on = !plan.host_bytes && !tolerates_busy_host(&plan);
        assay_plan_free(&plan);
    }
}

/* Moves on to the next result's store and, if another `follows`, makes one for that. */
static void advance_stores(struct batch *batch, bool follows)
{
    int fd = follows && batch->count > 1 ? memfd_create("assay-reference", MFD_CLOEXEC) : -1;

    if (batch->store.workers)
        close(batch->store.fd);
    batch->store = batch->next_store;
    batch->next_store = (assay_block_store){ fd, fd < 0 ? 0 : (unsigned)batch->count };
}

/* Returns whether some slot, of any rank, has a further step in this case. */
static bool run_step(struct batch *batch, size_t choice, unsigned step)
{
    struct slot *end = batch->slots + batch->count;
    bool more = false;

    advance_stores(batch, true);
    batch->started = false;
    batch->turn_kind = assay_case_turn_kind(batch->config, choice);
    for (struct slot *slot = batch->slots; slot < end; slot++) {
        slot->left_s = batch->config->timeout_s;
        plan_step(batch, slot, choice, step, &slot->prepare, &slot->plan);
        slot->prepare.store = batch->store;
        slot->peer = peer_of(slot->device, &slot->prepare.request);
        look_ahead(batch, slot, choice);
        if (step < slot->plan.steps && takes_part(batch, slot) &&
            !assay_node_takes(batch->config, choice, slot->device))
            assay_slot_begin(batch, slot);
        more = more || step + 1 < slot->plan.steps;
    }
    await_slots(batch);
    run_turns(batch);
    for (struct slot *slot = batch->slots; slot < end; slot++)
        assay_plan_free(&slot->plan);
    return assay_control_drain(batch->config->control, &more) && more;
}

/* Returns whether some slot, of any rank, has a further round. */
static bool run_round(struct batch *batch, double start_s)
{
    const assay_run_config *config = batch->config;
    uint64_t more = 0;

    for (size_t choice = 0; choice < batch->config->cases.count; choice++) {
        if (assay_run_config_is_cooperative(batch->config, choice))
            continue;
        if (batch->callbacks->begin_case)
            batch->callbacks->begin_case(batch->callbacks->context, batch->round, choice);
        for (unsigned step = 0; run_step(batch, choice, step);)
            step++;
    }
    if (config->repeat_s <= 0)
        return false;
    batch->round++;
    for (struct slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        slot->spent |= !slot->has_worked;
        slot->has_worked = false;
        slot->resting = slot->spent;
        more |= !slot->spent && !stopping(batch) &&
                (batch->round < config->min_rounds || assay_awake_s() - start_s < config->repeat_s);
    }
    return assay_control_reduce(config->control, &more, 1, ASSAY_MAX_U64) && more;
}

static void run_batch(struct batch *batch)
{
    double start_s = assay_awake_s();

    advance_stores(batch, true);
    while (run_round(batch, start_s))
        continue;
    while (batch->store.workers || batch->next_store.workers)
        advance_stores(batch, false);
    for (size_t i = 0; i < batch->count; i++)
        assay_process_let_go(&batch->slots[i].process);
    for (struct slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        if (stopping(batch))
            assay_process_kill(&slot->process);
        else
            assay_process_dismiss(&slot->process);
        free(slot->dump_directory);
    }
}

/* Takes the next devices that may run at once. Returns whether any rank has one left. */
static bool fill_batch(struct batch *batch, bool *taken)
{
    const assay_run_config *config = batch->config;
    const assay_listed_device **devices = assay_new(config->device_count, sizeof(void *));
    uint64_t max;

    batch->count = 0;
    for (size_t i = 0; i < config->device_count && !stopping(batch); i++) {
        const assay_listed_device *device = config->devices[i];

        if (taken[i] || !assay_may_join(config, devices, batch->count, device))
            continue;
        taken[i] = true;
        devices[batch->count] = device;
        batch->slots[batch->count++] =
            (struct slot){ .device = device,
                           .dump_directory =
                               assay_run_config_dump_directory(config, device, false) };
    }
    max = batch->count;
    assay_control_reduce(config->control, &max, 1, ASSAY_MAX_U64);
    for (assay_turn_kind kind = 0; max && kind < ASSAY_TURN_KINDS; kind++)
        batch->turn_counts[kind] =
            assay_assign_turns(config, kind, devices, batch->count, max, batch->turns[kind]);
    free(devices);
    return max > 0;
}

void assay_supervise(const assay_run_config *config, const assay_run_callbacks *callbacks)
{
    struct batch batch = { config, callbacks,
                           .slots = assay_new(config->device_count, sizeof(struct slot)) };
    assay_turn *turns = assay_new(ASSAY_TURN_KINDS * config->device_count, sizeof *turns);
    bool *taken = assay_new(config->device_count, sizeof *taken);

    for (assay_turn_kind kind = 0; kind < ASSAY_TURN_KINDS; kind++)
        batch.turns[kind] = turns + kind * config->device_count;
    while (fill_batch(&batch, taken))
        run_batch(&batch);
    if (!stopping(&batch))
        assay_node_run(config, callbacks);
    free(taken);
    free(turns);
    free(batch.slots);
}
