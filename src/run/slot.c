#include "run/slot.h"

#include "common/text.h"
#include "common/util.h"

#define CONFIRMING_WARM_UP_S 0.3 /* at least, so that the clocks and the sensors have settled */

static void kill_worker(struct slot *slot)
{
    if (assay_process_kill(&slot->process))
        return;
    slot->lost = true;
    assay_err_set(&slot->reason, ASSAY_ERR_DRIVER,
                  "an earlier worker is stuck in the driver and cannot be killed; the device or "
                  "the host needs a reset");
}

/* Starts a result again in a new worker, once, if its error does not show whose fault it is. */
static bool retry(struct batch *batch, struct slot *slot, const assay_result *result)
{
    if (result->status != ASSAY_STATUS_ERROR || result->blame || slot->first_error || slot->lost ||
        stopping(batch) || assay_now_s() >= batch->config->deadline_s)
        return false;
    slot->first_error = result->reason;
    kill_worker(slot);
    assay_slot_begin(batch, slot);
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

void assay_slot_go(struct slot *slot)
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

void assay_slot_begin(struct batch *batch, struct slot *slot)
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
            assay_slot_go(slot);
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

void assay_slot_attend(struct batch *batch, struct slot *slot)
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
