#include "run/supervisor.h"

#include <math.h>
#include <stdlib.h>

#include "common/subprocess.h"
#include "common/text.h"
#include "common/util.h"
#include "measure/make_result.h"
#include "results/json.h"

/* A device and its worker. Lanes that run at once go through each row together. */
struct lane {
    const assay_listed_device *device;
    const assay_listed_device *peer; /* in this row, or NULL */
    assay_process process;
    char *dump_folder;
    enum {
        IDLE,
        OPENING,
        PREPARING,
        READY,
        RUNNING
    } state;
    assay_prepare_msg order;
    assay_plan plan;
    double left_s;    /* of the row's timeout; waiting for other lanes does not use it up */
    bool spent;       /* it takes part in no further round */
    bool resting;     /* nor in this one */
    bool lost;        /* every further row is an error... */
    assay_err reason; /* ...for this reason */
};

struct crew {
    const assay_run_config *agenda;
    const assay_run_callbacks *listener;
    struct lane *lanes;
    size_t count;
    bool halted; /* no further row is run, but the other ranks are still met */
};

int assay_supervise_check(const assay_run_config *agenda, size_t *rows, assay_err *err)
{
    for (size_t d = 0; d < agenda->device_count; d++) {
        for (size_t choice = 0; choice < agenda->cases.count; choice++) {
            if (!assay_run_config_is_joint(agenda, choice) &&
                assay_run_config_check_case(agenda, assay_run_config_request(agenda, choice, 0),
                                            agenda->devices[d], rows, err))
                return -1;
        }
    }
    return 0;
}

static bool stopping(const struct crew *crew)
{
    return crew->halted || crew->agenda->post->broken || assay_stop_signal();
}

static void kill_worker(struct lane *lane)
{
    if (assay_process_kill(&lane->process))
        return;
    lane->lost = true;
    assay_err_set(&lane->reason, ASSAY_ERR_FAILED,
                  "an earlier worker is stuck in the driver and cannot be killed; the device or "
                  "the host needs a reset");
}

/* Takes the row. After an error a driver's state cannot be trusted, so the worker is replaced. */
static void finish(struct crew *crew, struct lane *lane, json_t *row)
{
    lane->state = IDLE;
    if (lane->peer) {
        const char *name = assay_device_name(lane->peer);

        assay_record_set_text(row, "peer", name);
    }
    /* A batch system signals the worker too, and that is no fault of the device. */
    if (!stopping(crew))
        crew->listener->row(crew->listener->context, lane->device, &lane->plan, row);
    lane->spent |=
        !assay_record_is(row, "status", "passed") && !assay_record_is(row, "status", "wrong");
    if (assay_record_is(row, "status", "error") || assay_record_is(row, "status", "timeout"))
        kill_worker(lane);
    json_decref(row);
}

/* A device that cannot be opened is not tried again for each row. */
static void fail(struct crew *crew, struct lane *lane, const char *status, const assay_err *why)
{
    if (lane->state == OPENING) {
        lane->lost = true;
        lane->reason = *why;
    }
    finish(crew, lane, assay_row_failed(&lane->plan, status, why));
}

static void time_out(struct crew *crew, struct lane *lane)
{
    assay_err why;

    if (assay_now_s() >= crew->agenda->deadline_s)
        assay_err_set(&why, ASSAY_ERR_FAILED,
                      "the --deadline passed before this row %s; allow more "
                      "time or ask for less work",
                      lane->state == IDLE ? "began" : "was done");
    else if (lane->state == PREPARING)
        assay_err_set(&why, ASSAY_ERR_FAILED,
                      "the kernels, inputs and the host's reference were not ready within %s; for "
                      "large parameters, raise --timeout",
                      assay_text_seconds(crew->agenda->timeout_s).text);
    else
        assay_err_set(&why, ASSAY_ERR_FAILED,
                      "%s within %s; if the device is slow and not hung, raise --timeout",
                      lane->state == OPENING ? "the device did not open" : "no result",
                      assay_text_seconds(crew->agenda->timeout_s).text);
    fail(crew, lane, "timeout", &why);
}

static void send_order(struct lane *lane)
{
    assay_prepare_send(&lane->process.channel, &lane->order);
    lane->state = PREPARING;
}

static void begin(struct crew *crew, struct lane *lane)
{
    assay_err err;

    lane->left_s = crew->agenda->timeout_s;
    if (assay_now_s() >= crew->agenda->deadline_s) {
        time_out(crew, lane);
    } else if (lane->lost) {
        fail(crew, lane, assay_row_status_of(&lane->reason), &lane->reason);
    } else if (lane->process.pid) {
        send_order(lane);
    } else if (assay_process_start(&lane->process, lane->device->backend, &err)) {
        crew->listener->problem(crew->listener->context, &err);
        crew->halted = true;
    } else {
        assay_channel_send(&lane->process.channel, ASSAY_MSG_OPEN, &lane->device->info,
                           sizeof(assay_info));
        lane->state = OPENING;
    }
}

static void handle(struct crew *crew, struct lane *lane, const assay_message *message)
{
    json_t *row;

    switch (message->type) {
    case ASSAY_MSG_READY:
        if (lane->state == OPENING)
            send_order(lane);
        else
            lane->state = READY;
        break;
    case ASSAY_MSG_PROBLEM:
        crew->listener->problem(crew->listener->context, message->body);
        break;
    case ASSAY_MSG_FAILED:
        fail(crew, lane, assay_row_status_of(message->body), message->body);
        break;
    default:
        row = json_loadb(message->body, message->size, 0, NULL);
        finish(crew, lane,
               row ? row
                   : assay_row_failed(
                         &lane->plan, "error",
                         &(assay_err){
                             .text = "the worker's answer was garbled; suspect the driver" }));
    }
}

static bool busy(const struct lane *lane)
{
    return lane->state != IDLE && lane->state != READY;
}

static void attend(struct crew *crew, struct lane *lane)
{
    assay_message message;
    assay_err why;
    int got = 0;

    while (busy(lane) &&
           (got = assay_channel_receive(&lane->process.channel, false, &message)) > 0) {
        handle(crew, lane, &message);
        free(message.body);
    }
    if (got < 0) {
        assay_process_explain(&lane->process, &why);
        fail(crew, lane, "error", &why);
    } else if (busy(lane) && (lane->left_s <= 0 || assay_now_s() >= crew->agenda->deadline_s)) {
        time_out(crew, lane);
    }
}

/* Returns when every lane is ready, or has its row. */
static void await_lanes(struct crew *crew)
{
    assay_process **processes = assay_new(crew->count, sizeof(assay_process *));

    while (!stopping(crew)) {
        double now_s = assay_now_s(), until_s = crew->agenda->deadline_s, waited_s;
        size_t count = 0;

        for (struct lane *lane = crew->lanes; lane < crew->lanes + crew->count; lane++) {
            if (!busy(lane))
                continue;
            if (!count)
                crew->listener->progress(crew->listener->context, &lane->plan);
            processes[count++] = &lane->process;
            until_s = fmin(until_s, now_s + lane->left_s);
        }
        if (!count)
            break;
        assay_process_wait(processes, count, until_s);
        /* Time beyond the wait is the supervisor's: it was suspended, or its output blocked. */
        waited_s = fmin(assay_now_s() - now_s, 1);
        for (struct lane *lane = crew->lanes; lane < crew->lanes + crew->count; lane++) {
            if (busy(lane)) {
                lane->left_s -= waited_s;
                attend(crew, lane);
            }
        }
        assay_control_poll(crew->agenda->post);
    }
    free(processes);
}

/* Counted round from the device itself, so that devices that run at once have different peers. */
static const assay_listed_device *peer_of(const assay_listed_device *device,
                                          const assay_request *request)
{
    size_t count = device->info.peers + 1;

    if (request->bench->teamwork != ASSAY_WITH_PEER || count == 1)
        return NULL;
    return device - device->index + (device->index + 1 + request->step) % count;
}

/* Returns whether some lane, of any rank, has a further step in this case. */
static bool run_step(struct crew *crew, size_t choice, unsigned step)
{
    struct lane *end = crew->lanes + crew->count;
    bool more = false;
    assay_err err;

    for (struct lane *lane = crew->lanes; lane < end; lane++) {
        lane->order = (assay_prepare_msg){ assay_run_config_request(crew->agenda, choice, step),
                                           .terms = { crew->agenda->passes, crew->agenda->warm_up_s,
                                                      .traced = crew->agenda->traced } };
        lane->peer = peer_of(lane->device, &lane->order.request);
        lane->order.peer = lane->peer ? &lane->peer->info : NULL;
        assay_plan_make(&lane->plan, &lane->order.request, &lane->device->info, &err);
        if (step + 1 == lane->plan.steps) /* a sweep's rows would overwrite each other's dumps */
            lane->order.terms.dump_folder = lane->dump_folder;
        if (step < lane->plan.steps && !lane->resting && !stopping(crew))
            begin(crew, lane);
        more = more || step + 1 < lane->plan.steps;
    }
    await_lanes(crew);
    assay_control_barrier(crew->agenda->post); /* the gate */
    for (struct lane *lane = crew->lanes; lane < end && !stopping(crew); lane++) {
        if (lane->state == READY) {
            assay_channel_send(&lane->process.channel, ASSAY_MSG_GO, NULL, 0);
            lane->state = RUNNING;
        }
    }
    await_lanes(crew);
    for (struct lane *lane = crew->lanes; lane < end; lane++)
        assay_plan_free(&lane->plan);
    return assay_control_drain(crew->agenda->post, &more) && more;
}

/* Returns whether some lane, of any rank, has a further round. */
static bool run_round(struct crew *crew, double start_s)
{
    const assay_run_config *agenda = crew->agenda;
    uint64_t more = 0;

    for (size_t choice = 0; choice < crew->agenda->cases.count; choice++) {
        if (assay_run_config_is_joint(crew->agenda, choice))
            continue;
        for (unsigned step = 0; run_step(crew, choice, step);)
            step++;
    }
    if (agenda->repeat_s <= 0)
        return false;
    for (struct lane *lane = crew->lanes; lane < crew->lanes + crew->count; lane++) {
        lane->resting = lane->spent;
        more |= !lane->spent && !stopping(crew) && assay_now_s() - start_s < agenda->repeat_s;
    }
    return assay_control_reduce(agenda->post, &more, 1, ASSAY_MAX_U64) && more;
}

static void run_crew(struct crew *crew)
{
    double start_s = assay_now_s();

    while (run_round(crew, start_s))
        continue;
    for (struct lane *lane = crew->lanes; lane < crew->lanes + crew->count; lane++) {
        if (stopping(crew))
            assay_process_kill(&lane->process);
        else
            assay_process_dismiss(&lane->process);
        free(lane->dump_folder);
    }
}

/* Two ways to one device never run at once: each would measure the other. */
static bool may_join(const struct crew *crew, const assay_listed_device *device)
{
    for (size_t i = 0; i < crew->count; i++) {
        if (!crew->agenda->parallel || crew->lanes[i].device->physical == device->physical)
            return false;
    }
    return true;
}

/* Takes the next devices that may run at once. Returns whether any rank has one left. */
static bool muster(struct crew *crew, bool *taken)
{
    const assay_run_config *agenda = crew->agenda;
    uint64_t most;

    crew->count = 0;
    for (size_t i = 0; i < agenda->device_count && !stopping(crew); i++) {
        const assay_listed_device *device = agenda->devices[i];

        if (taken[i] || !may_join(crew, device))
            continue;
        taken[i] = true;
        crew->lanes[crew->count++] =
            (struct lane){ .device = device,
                           .dump_folder = assay_run_config_dump_folder(agenda, device, false) };
    }
    most = crew->count;
    assay_control_reduce(agenda->post, &most, 1, ASSAY_MAX_U64);
    return most > 0;
}

void assay_supervise(const assay_run_config *agenda, const assay_run_callbacks *listener)
{
    struct crew crew = { agenda, listener, assay_new(agenda->device_count, sizeof(struct lane)), 0,
                         false };
    bool *taken = assay_new(agenda->device_count, sizeof *taken);

    while (muster(&crew, taken))
        run_crew(&crew);
    free(taken);
    free(crew.lanes);
}
