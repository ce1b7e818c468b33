#include "run/supervisor.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/signals.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "common/util.h"
#include "run/awake_clock.h"
#include "run/node.h"
#include "run/protocol.h"
#include "run/turns.h"

#define STALLED_S 0.5 /* of silence, after which a device's samples hold up no other's check */
#define ORDER_S 5.0   /* for which a result waits, to be recorded after those of earlier devices */
#define CONFIRMING_WARM_UP_S 0.3 /* at least, so that the clocks and the sensors have settled */

/* A device and its worker. Slots that run at once go through each result together. */
struct slot {
    const assay_listed_device *device;
    const assay_listed_device *peer; /* in this result, or NULL */
    assay_process process;
    char *dump_directory;
    enum {
        IDLE,
        OPENING,
        PREPARING,
        READY,
        RUNNING,
        SAMPLED, /* it waits with its check, which loads the host, until the others have sampled */
        CHECKING
    } state;
    assay_prepare_msg prepare;
    assay_prepare_msg next; /* to work on during the samples; it has no case if nothing is */
    assay_plan plan;
    double left_s;   /* of the result's timeout; waiting for other slots does not use it up */
    double silent_s; /* since the worker was last heard from, or asked anything */
    const char *first_error; /* of a result that is being tried again; else NULL */
    bool confirming;         /* a slow result is being measured once more */
    bool spent;              /* it takes part in no further round */
    bool has_worked;         /* in this round; if not, it has nothing left to do */
    bool resting;            /* nor in this one */
    bool lost;               /* every further result is an error... */
    assay_err reason;        /* ...for this reason */
};

struct batch {
    const assay_run_config *config;
    const assay_run_callbacks *callbacks;
    struct slot *slots;
    size_t count;
    uint64_t round;
    assay_turn *turns[ASSAY_TURN_KINDS];    /* of each slot */
    unsigned turn_counts[ASSAY_TURN_KINDS]; /* the same on all ranks */
    assay_turn_kind turn_kind;              /* of this result */
    assay_block_store store, next_store;    /* of this result, and of the one after it */
    bool started;                           /* the slots have passed the gate of this result */
    bool halted; /* no further result is run, but the other ranks are still met */
};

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

static bool stopping(const struct batch *batch)
{
    return batch->halted || batch->config->control->broken || assay_stop_signal();
}

static void kill_worker(struct slot *slot)
{
    if (assay_process_kill(&slot->process))
        return;
    slot->lost = true;
    assay_err_set(&slot->reason, ASSAY_ERR_DRIVER,
                  "an earlier worker is stuck in the driver and cannot be killed; the device or "
                  "the host needs a reset");
}

static void begin(struct batch *batch, struct slot *slot);

/* Starts a result again in a new worker, once, if its error does not show whose fault it is. */
static bool retry(struct batch *batch, struct slot *slot, const assay_result *result)
{
    if (result->status != ASSAY_STATUS_ERROR || result->blame || slot->first_error || slot->lost ||
        stopping(batch) || assay_now_s() >= batch->config->deadline_s)
        return false;
    slot->first_error = result->reason;
    kill_worker(slot);
    begin(batch, slot);
    return true;
}

static void report_transient(const struct batch *batch, const struct slot *slot)
{
    assay_err err;

    assay_err_set(&err, ASSAY_ERR_TRANSIENT,
                  "%s/%s on %s:%s failed once, and not in a new worker: %s", slot->plan.bench->name,
                  slot->plan.bcase->name, slot->device->backend, slot->device->id,
                  slot->first_error);
    batch->callbacks->problem(batch->callbacks->context, &err);
}

static void send_prepare(struct slot *slot)
{
    assay_prepare_send(&slot->process.channel, ASSAY_MSG_PREPARE, &slot->prepare);
    slot->state = PREPARING;
}

static void send_go(struct slot *slot)
{
    if (slot->next.request.bcase && slot->state != SAMPLED && !slot->confirming)
        assay_prepare_send(&slot->process.channel, ASSAY_MSG_GO, &slot->next);
    else
        assay_channel_send(&slot->process.channel, ASSAY_MSG_GO, NULL, 0);
    slot->state = slot->state == SAMPLED ? CHECKING : RUNNING;
}

/* A slow result is measured again while the other devices rest, so that they are not its cause. */
static bool confirms_alone(const struct batch *batch, const struct slot *slot)
{
    return slot->confirming && batch->count > 1 &&
           batch->config->schedule == ASSAY_SCHEDULE_CONCURRENT;
}

static const char *note_on_sharing(const struct batch *batch, const struct slot *slot)
{
    assay_turn turn = batch->turns[batch->turn_kind][slot - batch->slots];

    if (confirms_alone(batch, slot) && turn.sharers < batch->count)
        return "it was slow beside the other devices, and was measured again alone";
    return batch->turn_kind == ASSAY_TURNS_LINK ? assay_turn_note(turn) : "";
}

/* A second measurement must fit well into what is left of the timeout, and before the deadline. */
static void report(const struct batch *batch, struct slot *slot, assay_result_msg *msg)
{
    double needed_s = 2 * (batch->config->timeout_s - slot->left_s + CONFIRMING_WARM_UP_S);

    msg->is_repeat = slot->confirming;
    msg->may_repeat = !slot->confirming &&
                      needed_s < fmin(slot->left_s, batch->config->deadline_s - assay_now_s());
    batch->callbacks->result(batch->callbacks->context, slot->device, &slot->plan, msg);
    slot->confirming = msg->wants_repeat;
    if (slot->confirming) {
        slot->prepare.opts.warm_up_s = fmax(slot->prepare.opts.warm_up_s, CONFIRMING_WARM_UP_S);
        send_prepare(slot);
    }
}

/* After an error a driver's state cannot be trusted, so the worker is replaced. */
static void finish(struct batch *batch, struct slot *slot, assay_result_msg *msg)
{
    assay_status status = msg->result.status;

    if (retry(batch, slot, &msg->result))
        return;
    if (slot->first_error && status == ASSAY_STATUS_PASSED)
        report_transient(batch, slot);
    slot->first_error = NULL;
    slot->state = IDLE;
    if (slot->peer)
        msg->result.peer = assay_device_name(slot->peer);
    if (status == ASSAY_STATUS_PASSED && !*msg->result.note)
        msg->result.note = note_on_sharing(batch, slot);
    /* A batch system signals the worker too, and that is no fault of the device. */
    if (!stopping(batch))
        report(batch, slot, msg);
    slot->spent |= status != ASSAY_STATUS_PASSED && status != ASSAY_STATUS_WRONG &&
                   !(status == ASSAY_STATUS_UNSUPPORTED && slot->plan.bcase->optional);
    if (status == ASSAY_STATUS_ERROR || status == ASSAY_STATUS_TIMEOUT)
        kill_worker(slot);
}

/* A device that cannot be opened is not tried again for each result. */
static void fail(struct batch *batch, struct slot *slot, assay_status status, const assay_err *why)
{
    assay_result_msg *msg = assay_make_failed_result(&slot->plan.arena, &slot->plan, status, why);

    if (retry(batch, slot, &msg->result))
        return;
    if (slot->state == OPENING) {
        slot->lost = true;
        slot->reason = *why;
    }
    finish(batch, slot, msg);
}

/* Time that runs out on work which is going on, or has hardly begun, is no fault of the device. */
static bool has_hung(const struct batch *batch, const struct slot *slot)
{
    bool opens = slot->state == OPENING || (slot->state == PREPARING && slot->peer);

    return slot->state != IDLE && slot->device->info.kind != ASSAY_CPU &&
           assay_silence_is_hang(slot->silent_s, batch->config->timeout_s,
                                 slot->state == RUNNING ? ASSAY_SILENT_SAMPLING
                                 : opens                ? ASSAY_SILENT_OPENING
                                                        : ASSAY_SILENT_ON_HOST);
}

static void time_out(struct batch *batch, struct slot *slot)
{
    assay_err_kind kind = has_hung(batch, slot) ? ASSAY_ERR_FAILED : ASSAY_ERR_DEADLINE;
    assay_err why;

    if (assay_now_s() >= batch->config->deadline_s && kind != ASSAY_ERR_DEADLINE)
        assay_err_set(&why, kind,
                      "the --deadline passed before this row was done, and the device had been "
                      "silent for %s; see the kernel's log (dmesg)",
                      assay_text_seconds(round(slot->silent_s)).text);
    else if (assay_now_s() >= batch->config->deadline_s)
        assay_err_set(&why, kind,
                      "the --deadline passed before this row %s; allow more "
                      "time or ask for less work",
                      slot->state == IDLE ? "began" : "was done");
    else if (slot->state == PREPARING)
        assay_err_set(&why, kind,
                      "the kernels, inputs and the host's reference were not ready within %s; for "
                      "large parameters, raise --timeout",
                      assay_text_seconds(batch->config->timeout_s).text);
    else
        assay_err_set(&why, kind,
                      "%s within %s; if the device is slow and not hung, raise --timeout",
                      slot->state == OPENING ? "the device did not open" : "no result",
                      assay_text_seconds(batch->config->timeout_s).text);
    fail(batch, slot, ASSAY_STATUS_TIMEOUT, &why);
}

/* Another worker or rank has the peer open, or is about to open it and must not find it taken. */
static int check_peer(const struct batch *batch, const struct slot *slot, assay_err *err)
{
    if (slot->peer && slot->peer->info.is_exclusive &&
        (batch->count > 1 || batch->config->control->ranks->neighbours > 1))
        return assay_fail_unsupported(
            err, "run it on one device at a time, without MPI, or in the default compute mode",
            "the peer is in exclusive-process mode, so only its own process can open it");
    return 0;
}

static void begin(struct batch *batch, struct slot *slot)
{
    assay_err err;

    slot->state = IDLE;
    slot->silent_s = 0;
    slot->has_worked = true;
    if (assay_now_s() >= batch->config->deadline_s) {
        time_out(batch, slot);
    } else if (slot->lost ||
               assay_run_config_check_idle(batch->config, slot->device, &slot->reason)) {
        fail(batch, slot, assay_status_of_error(&slot->reason), &slot->reason);
    } else if (check_peer(batch, slot, &err)) {
        fail(batch, slot, ASSAY_STATUS_UNSUPPORTED, &err);
    } else if (slot->process.pid) {
        send_prepare(slot);
    } else if (assay_process_start(&slot->process, slot->device->backend, &err)) {
        batch->callbacks->problem(batch->callbacks->context, &err);
        batch->halted = true;
    } else {
        assay_channel_send(&slot->process.channel, ASSAY_MSG_OPEN, &slot->device->info,
                           sizeof(assay_info));
        slot->state = OPENING;
    }
}

static void handle(struct batch *batch, struct slot *slot, const assay_message *message)
{
    static const assay_err garbled = { .text =
                                           "the worker's answer was garbled; suspect the driver" };
    assay_result_msg *msg;

    slot->silent_s = 0;
    switch (message->type) {
    case ASSAY_MSG_READY:
        if (slot->state == OPENING)
            send_prepare(slot);
        else if (batch->started && !confirms_alone(batch, slot))
            send_go(slot);
        else
            slot->state = READY;
        break;
    case ASSAY_MSG_HEARTBEAT:
        break;
    case ASSAY_MSG_SAMPLED:
        slot->state = SAMPLED;
        break;
    case ASSAY_MSG_PROBLEM:
        batch->callbacks->problem(batch->callbacks->context, message->body);
        break;
    case ASSAY_MSG_FAILED:
        fail(batch, slot, assay_status_of_error(message->body), message->body);
        break;
    default:
        msg = assay_result_msg_read(&slot->plan.arena, message);
        finish(batch, slot,
               msg ? msg : assay_make_error_result(&slot->plan.arena, &slot->plan, &garbled));
    }
}

static bool busy(const struct slot *slot)
{
    return slot->state != IDLE && slot->state != READY && slot->state != SAMPLED;
}

static void attend(struct batch *batch, struct slot *slot)
{
    assay_message message;
    assay_err why;
    int got = 0;

    while (busy(slot) &&
           (got = assay_channel_receive(&slot->process.channel, false, &message)) > 0) {
        handle(batch, slot, &message);
        free(message.body);
    }
    if (got < 0) {
        assay_process_explain(&slot->process, &why);
        fail(batch, slot, ASSAY_STATUS_ERROR, &why);
    } else if (busy(slot) && (slot->left_s <= 0 || assay_now_s() >= batch->config->deadline_s)) {
        time_out(batch, slot);
    }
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
            send_go(slot);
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
                    attend(batch, slot);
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
                send_go(&batch->slots[i]);
        }
        await_slots(batch);
    }
    /* Those that are ready now have a slow result to confirm. */
    for (struct slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        while (slot->state == READY && !stopping(batch)) {
            send_go(slot);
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

/* A burn's next settings are not known yet. */
static void look_ahead(const struct batch *batch, struct slot *slot, size_t choice)
{
    const assay_run_config *config = batch->config;
    assay_plan plan;

    slot->next.request.bcase = NULL;
    if (config->repeat_s > 0 || slot->plan.step + 1 < slot->plan.steps ||
        choice + 1 == config->cases.count || assay_run_config_is_cooperative(config, choice + 1) ||
        !tolerates_busy_host(&slot->plan))
        return;
    plan_step(batch, slot, choice + 1, 0, &slot->next, &plan);
    slot->next.store = batch->next_store;
    assay_plan_free(&plan);
}

/* Moves on to the next result's store, and makes one for the result after it unless none `follows`.
 */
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
            begin(batch, slot);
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
