#include "run/cooperative.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "common/parallel.h"
#include "common/util.h"
#include "device/inventory.h"
#include "device/null_backend.h"
#include "measure/make_result.h"
#include "measure/measurement.h"
#include "measure/rank_reduce.h"
#include "mpi/watchdog.h"
#include "run/cooperative_team.h"

/* The joint cases, through one way to each rank's device. */
struct round {
    const assay_run_config *agenda;
    const assay_run_callbacks *listener;
    assay_team_setup roster;
    char *dump_folder;

    const struct assay_backend *backend;
    assay_dev *dev;
    bool lost;        /* the device did not open... */
    assay_err reason; /* ...for this reason */

    /* The watchdog reads these when it ends the job. */
    assay_plan heading; /* of the row in hand; the trial has a plan of its own to change */
    bool owes_row;
};

static bool has_joint_case(const assay_run_config *agenda)
{
    size_t choice = 0;

    while (choice < agenda->cases.count && !assay_run_config_is_joint(agenda, choice))
        choice++;
    return choice < agenda->cases.count;
}

static assay_request request_for(const assay_run_config *agenda, const assay_team_setup *roster,
                                 size_t choice, unsigned step)
{
    assay_request request = assay_run_config_request(agenda, choice, step);

    request.team = &roster->team;
    request.sizer = &roster->sizer;
    return request;
}

static const assay_listed_device *device_for(const assay_team_setup *roster,
                                             const assay_request *request)
{
    return request->which->no_device ? &roster->host : roster->device;
}

int assay_cooperative_check(const assay_run_config *agenda, size_t *rows, assay_err *err)
{
    assay_team_setup roster = { 0 };
    bool formed = has_joint_case(agenda) && assay_team_set_up(&roster, agenda, 0);
    int status = 0;

    for (size_t choice = 0; formed && choice < agenda->cases.count && !status; choice++) {
        assay_request request = request_for(agenda, &roster, choice, 0);

        if (assay_run_config_is_joint(agenda, choice))
            status = assay_run_config_check_case(agenda, request, device_for(&roster, &request),
                                                 rows, err);
    }
    free(roster.members);
    return status;
}

static void last_act(void *context, const char *status, const assay_err *why)
{
    const struct round *round = context;
    const assay_run_callbacks *listener = round->listener;

    if (status && round->owes_row) {
        assay_plan heading = round->heading;
        json_t *row;

        heading.pairwise = false; /* it need not be rank 0's link that failed */
        row = assay_row_failed(&heading, status, why);
        listener->row(listener->context, round->roster.device, &heading, row);
        json_decref(row);
    } else if (status) {
        listener->problem(listener->context, why);
    }
    listener->abandon(listener->context);
}

/* Takes the row. `problem` may be NULL. */
static void hand_in(struct round *round, json_t *row, const assay_err *problem)
{
    const assay_run_callbacks *listener = round->listener;

    assay_watchdog_enter();
    if (problem)
        listener->problem(listener->context, problem);
    if (assay_rank_leads(&round->heading))
        listener->row(listener->context, round->roster.device, &round->heading, row);
    else
        listener->part(listener->context, round->roster.device, &round->heading, row);
    round->owes_row = false;
    assay_watchdog_leave();
    json_decref(row);
}

/* A device that cannot be opened is not tried again for each row. */
static int open_device(struct round *round, assay_err *err)
{
    const assay_listed_device *device = round->roster.device;

    if (device == &round->roster.host)
        return assay_fail(err, "it has no device for its part; see 'assay devices' there");
    if (!round->dev && !round->lost)
        round->lost = assay_device_open(device->backend, &device->info, &round->backend,
                                        &round->dev, &round->reason) != 0;
    *err = round->reason;
    return round->lost ? -1 : 0;
}

static json_t *try_row(assay_measurement *trial)
{
    assay_err err;

    if (assay_measurement_prepare(trial, &err))
        return assay_row_from_error(trial->job.plan, &err);
    if (assay_measurement_time(trial, &err))
        assay_watchdog_raise(&err);
    return assay_measurement_validate(trial);
}

static void run_row(struct round *round, const assay_request *request)
{
    const assay_run_config *agenda = round->agenda;
    const assay_team *team = request->team;
    bool on_host = request->which->no_device;
    assay_measurement trial;
    assay_plan plan;
    assay_err err;
    int status = assay_plan_make(&plan, request, &device_for(&round->roster, request)->info, &err);

    if (assay_team_agree(team, status || (!on_host && open_device(round, &err)), &err)) {
        hand_in(round, assay_row_from_error(&plan, &err), NULL);
    } else {
        assay_measure_opts terms = { agenda->passes, agenda->warm_up_s,
                                     plan.step + 1 == plan.steps ? round->dump_folder : NULL,
                                     agenda->traced };
        json_t *row;

        assay_measurement_init(&trial, on_host ? &assay_host_backend : round->backend,
                               on_host ? NULL : round->dev, &plan, &terms);
        row = assay_measurement_add_spans(&trial, try_row(&trial));
        hand_in(round, row, trial.data.dump.failed ? &trial.data.dump.err : NULL);
        assay_measurement_release(&trial);
    }
    assay_plan_free(&plan);
    team->comm->barrier(NULL); /* so that rank 0 is listening, should freeing memory crash */
}

/* Returns whether the case has a further step. */
static bool run_step(struct round *round, size_t choice, unsigned step)
{
    const assay_run_config *agenda = round->agenda;
    assay_request request = request_for(agenda, &round->roster, choice, step);
    bool late = assay_now_s() >= agenda->deadline_s, going;
    assay_err err;

    assay_watchdog_enter();
    assay_plan_free(&round->heading);
    assay_plan_make(&round->heading, &request, &device_for(&round->roster, &request)->info, &err);
    going = round->owes_row = assay_control_drain(agenda->post, &late);
    round->listener->progress(round->listener->context, &round->heading);
    assay_watchdog_leave();
    if (going && late) {
        hand_in(
            round,
            assay_row_failed(&round->heading, "timeout",
                             &(assay_err){ .text = "the --deadline passed before this row began; "
                                                   "allow more time or ask for less work" }),
            NULL);
    } else if (going) {
        assay_watchdog_arm(agenda->timeout_s, agenda->deadline_s);
        run_row(round, &request);
        assay_watchdog_disarm();
    }
    return going && step + 1 < round->heading.steps;
}

static void run_cases(struct round *round, size_t way)
{
    const assay_run_config *agenda = round->agenda;

    for (size_t choice = 0; choice < agenda->cases.count; choice++) {
        if (!assay_run_config_is_joint(agenda, choice) ||
            (way && agenda->cases.items[choice].which->no_device))
            continue;
        for (unsigned step = 0; run_step(round, choice, step);)
            step++;
    }
    if (agenda->post->broken)
        return;
    assay_watchdog_arm(agenda->timeout_s, HUGE_VAL);
    if (round->dev)
        round->backend->close(round->dev);
    round->roster.team.comm->barrier(NULL);
    assay_watchdog_disarm();
}

/* Returns whether there is a further way. */
static bool run_round(const assay_run_config *agenda, const assay_run_callbacks *listener,
                      size_t way)
{
    struct round round = { agenda, .listener = listener };
    uint64_t unwatched = 1;
    assay_err err;

    if (assay_team_set_up(&round.roster, agenda, way)) {
        unwatched = assay_watchdog_start(&round.roster.team, last_act, &round, &err) != 0;
        if (unwatched)
            listener->problem(listener->context, &err);
        if (!assay_control_reduce(agenda->post, &unwatched, 1, ASSAY_MAX_U64))
            unwatched = 1;
    }
    if (!unwatched) {
        round.dump_folder = assay_run_config_dump_folder(agenda, round.roster.device, true);
        run_cases(&round, way);
    }
    assay_watchdog_stop();
    assay_plan_free(&round.heading);
    free(round.dump_folder);
    free(round.roster.members);
    return !unwatched && way + 1 < round.roster.ways;
}

void assay_cooperative_run(const assay_run_config *agenda, const assay_run_callbacks *listener)
{
    bool more = has_joint_case(agenda);
    cpu_set_t cores;

    assay_parallel_keep_cores();
    sched_getaffinity(0, sizeof cores, &cores);
    for (size_t way = 0; more; way++) {
        more = run_round(agenda, listener, way);
        sched_setaffinity(0, sizeof cores, &cores); /* OpenMP leaves this thread on one of them */
    }
}
