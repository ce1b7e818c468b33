#include "run/cooperative.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "bench/level0/rail.h"
#include "common/module.h"
#include "common/parallel.h"
#include "common/util.h"
#include "device/inventory.h"
#include "measure/buffers.h"
#include "measure/measurement.h"
#include "mpi/pair.h"
#include "mpi/watchdog.h"
#include "run/rail_pair.h"
#include "run/rail_rounds.h"

typedef struct {
    assay_team team;
    struct assay_comm staging;         /* the ranks' communicator, under --host-staging */
    assay_member *members;             /* to free(), even after a failure */
    const assay_listed_device *device; /* `host`, for a rank that has none */
    assay_listed_device host;
    assay_info sizer;
    size_t turns; /* that rank 0 has, and at least one */
} team_setup;

/* The cooperative cases, through one back end on each rank. */
struct round {
    const assay_run_config *config;
    const assay_run_callbacks *callbacks;
    team_setup setup;
    char *dump_directory;

    const struct assay_backend *backend;
    assay_dev *dev;
    bool lost;        /* the device did not open... */
    assay_err reason; /* ...for this reason */

    assay_rail_rounds *rails; /* while the rail test has pairs; else NULL */

    /* The watchdog reads these when it ends the job. */
    assay_plan heading; /* of the result in hand; the measurement has a plan of its own to change */
    bool owes_result;
};

static uint64_t backend_number(const assay_listed_device *device)
{
    uint64_t number = 0;

    while (strcmp(assay_backend_names[number], device->backend) != 0)
        number++;
    return number;
}

static bool choose_backend(team_setup *setup, const assay_run_config *config, size_t turn)
{
    size_t count = config->device_count;
    uint64_t leader[] = { 0, 0 }; /* how many back ends it has, and which this one is */

    if (config->control->ranks->rank == 0 && count) {
        leader[0] = count;
        leader[1] = backend_number(config->devices[turn]);
    }
    if (!assay_control_reduce(config->control, leader, ASSAY_COUNT_OF(leader), ASSAY_SUM_U64))
        return false;
    setup->turns = assay_max(leader[0], 1);
    setup->device = count ? config->devices[0] : &setup->host;
    for (size_t i = 0; i < count; i++) {
        if (backend_number(config->devices[(turn + i) % count]) == leader[1]) {
            setup->device = config->devices[(turn + i) % count];
            break;
        }
    }
    return true;
}

static bool find_sizer(team_setup *setup, assay_control *control)
{
    const assay_info *own = &setup->device->info;
    uint64_t min[] = { own->kind == ASSAY_GPU, own->units, own->cache_bytes, own->memory_bytes,
                       own->max_buffer_bytes };

    if (!assay_control_reduce(control, min, ASSAY_COUNT_OF(min), ASSAY_MIN_U64))
        return false;
    setup->sizer = (assay_info){ .kind = min[0] ? ASSAY_GPU : ASSAY_CPU,
                                 .units = (uint32_t)min[1],
                                 .cache_bytes = min[2],
                                 .memory_bytes = min[3],
                                 .max_buffer_bytes = min[4] };
    return true;
}

/*
 * All ranks call this. Rank 0 takes its back end number `turn`, and each of the others the same one
 * if it has that, or else its best. Returns false if the control channel is broken.
 */
static bool set_up_team(team_setup *setup, const assay_run_config *config, size_t turn)
{
    const assay_ranks *ranks = config->control->ranks;
    const assay_rank_location *location = &ranks->locations[ranks->rank];
    assay_member mine = { .node = location->node,
                          .place = location->place,
                          .sharers = (int)config->shared_by };
    const char *name;

    *setup = (team_setup){
        .members = assay_new((size_t)ranks->count, sizeof mine),
        .host = { .backend = assay_null_backend.name, .id = "cpu", .info = assay_host_info() },
    };
    setup->team = (assay_team){ ranks->comm,  ranks->comm,       ranks->rank,
                                ranks->count, ranks->node_count, setup->members };
    if (config->host_staging) {
        setup->staging = *ranks->comm;
        setup->staging.takes_cuda_memory = assay_comm_alone.takes_cuda_memory;
        setup->team.comm = setup->team.direct = &setup->staging;
    }
    if (!choose_backend(setup, config, turn) || !find_sizer(setup, config->control))
        return false;
    name = assay_device_name(setup->device);
    assay_print_to(mine.host, sizeof mine.host, "%s", location->host);
    assay_print_to(mine.device, sizeof mine.device, "%s", name);
    return assay_control_gather(config->control, &mine, setup->members, sizeof mine);
}

static bool has_cooperative_case(const assay_run_config *config)
{
    size_t choice = 0;

    while (choice < config->cases.count && !assay_run_config_is_cooperative(config, choice))
        choice++;
    return choice < config->cases.count;
}

static assay_request request_for(const assay_run_config *config, const team_setup *setup,
                                 size_t choice, unsigned step)
{
    assay_request request = assay_run_config_request(config, choice, step);

    request.team = &setup->team;
    request.sizer = &setup->sizer;
    return request;
}

static const assay_listed_device *device_for(const team_setup *setup, const assay_request *request)
{
    return request->bcase->no_device ? &setup->host : setup->device;
}

int assay_cooperative_check(const assay_run_config *config, size_t *results, assay_err *err)
{
    team_setup setup = { 0 };
    bool formed = has_cooperative_case(config) && set_up_team(&setup, config, 0);
    int status = 0;

    for (size_t choice = 0; formed && choice < config->cases.count && !status; choice++) {
        assay_request request = request_for(config, &setup, choice, 0);

        if (assay_run_config_is_cooperative(config, choice))
            status = assay_run_config_check_case(config, request, device_for(&setup, &request),
                                                 results, err);
    }
    free(setup.members);
    return status;
}

/* The result names one culprit. Every other host that has a silent rank is named here, once. */
static void report_silent_hosts(const struct round *round, const assay_err *why, const bool *silent)
{
    const assay_team *team = &round->setup.team;
    bool *named = assay_new((size_t)team->nodes, sizeof *named);

    named[team->members[why->culprit].node] = true;
    for (int rank = 0; rank < team->count; rank++) {
        assay_err err = { ASSAY_ERR_DEVICE, true, rank, .text = ASSAY_SILENCE_TEXT };

        if (silent[rank] && !named[team->members[rank].node])
            round->callbacks->problem(round->callbacks->context, &err);
        named[team->members[rank].node] |= silent[rank];
    }
    free(named);
}

static int record_abort(void *context, assay_status status, const assay_err *why,
                        const bool *silent)
{
    const struct round *round = context;
    const assay_run_callbacks *callbacks = round->callbacks;

    if (why && round->owes_result) {
        assay_plan heading = round->heading;
        assay_arena arena = { 0 };

        heading.pairwise = false; /* it need not be rank 0's link that failed */
        callbacks->result(callbacks->context, round->setup.device, &heading,
                          assay_make_failed_result(&arena, &heading, status, why));
        assay_arena_free(&arena);
    } else if (why) {
        callbacks->problem(callbacks->context, why);
    }
    if (silent && why && why->has_culprit && why->kind == ASSAY_ERR_FAILED)
        report_silent_hosts(round, why, silent);
    return callbacks->abandon(callbacks->context);
}

/* `problem` may be NULL. */
static void submit_result(struct round *round, assay_result_msg *result, const assay_err *problem)
{
    const assay_run_callbacks *callbacks = round->callbacks;

    assay_watchdog_enter();
    if (problem)
        callbacks->problem(callbacks->context, problem);
    if (assay_rank_leads(&round->heading))
        callbacks->result(callbacks->context, round->setup.device, &round->heading, result);
    else
        callbacks->part(callbacks->context, round->setup.device, &round->heading, result);
    round->owes_result = false;
    assay_watchdog_leave();
}

/* A device that cannot be opened is not tried again for each result. */
static int open_device(struct round *round, assay_err *err)
{
    const assay_listed_device *device = round->setup.device;

    if (device == &round->setup.host)
        return assay_fail(err, "it has no device for its part; see 'assay devices' there");
    if (!round->dev && !round->lost)
        round->lost = assay_run_config_check_idle(round->config, device, &round->reason) ||
                      assay_device_open(device->backend, &device->info, &round->backend,
                                        &round->dev, &round->reason);
    *err = round->reason;
    return round->lost ? -1 : 0;
}

/* Every rank sees an error of NCCL's, or a stall, so the one that reports it is not to blame. */
static bool is_own_error(const assay_plan *plan, assay_err *err)
{
    if (!plan->bench->launcher.wait || err->kind != ASSAY_ERR_FAILED)
        return true;
    if (plan->team->nodes > 1)
        assay_err_add_remedy(err, "'assay run rail' finds the adapter");
    err->has_culprit = false;
    return false;
}

static assay_result_msg *measure_result(assay_measurement *measurement)
{
    const assay_plan *plan = measurement->job.plan;
    assay_err err;

    if (assay_measurement_prepare(measurement, &err)) {
        is_own_error(plan, &err);
        return assay_make_error_result(&measurement->buffers.arena, plan, &err);
    }
    if (assay_measurement_time(measurement, &err))
        assay_watchdog_raise(&err, is_own_error(plan, &err));
    return assay_measurement_validate(measurement);
}

static assay_measure_opts options_for(const struct round *round, const assay_plan *plan)
{
    const assay_run_config *config = round->config;

    return (assay_measure_opts){ config->passes, config->warm_up_s,
                                 plan->step + 1 == plan->steps ? round->dump_directory : NULL,
                                 config->traced, .sharers = assay_run_config_sharers(config, 1) };
}

static void run_result(struct round *round, const assay_request *request)
{
    const assay_team *team = request->team;
    bool on_host = request->bcase->no_device;
    assay_measurement measurement;
    assay_plan plan;
    assay_err err;
    int status = assay_plan_make(&plan, request, &device_for(&round->setup, request)->info, &err);

    if (assay_team_agree(team, status || (!on_host && open_device(round, &err)), &err)) {
        submit_result(round, assay_make_error_result(&plan.arena, &plan, &err), NULL);
    } else {
        assay_measure_opts opts = options_for(round, &plan);
        assay_result_msg *result;

        assay_measurement_init(&measurement, on_host ? &assay_null_backend : round->backend,
                               on_host ? NULL : round->dev, &plan, &opts);
        result = assay_measurement_add_spans(&measurement, measure_result(&measurement));
        submit_result(round, result,
                      measurement.buffers.dump.failed ? &measurement.buffers.dump.err : NULL);
        assay_measurement_release(&measurement);
    }
    assay_plan_free(&plan);
    team->comm->barrier(NULL); /* so that rank 0 is listening, should freeing memory crash */
}

/* The higher rank's part comes first, so that the result can say whether its card was in use. */
static void submit_pair(struct round *round, assay_measurement *measurement, assay_result_msg *msg)
{
    const assay_team *team = &round->setup.team;
    const assay_rail_seat *seats = round->rails->seats;
    int partner = measurement->job.plan->partner;
    int rails[] = { seats[team->rank].rail, seats[partner].rail };

    round->heading.pairwise = true;
    round->heading.partner = partner;
    if (team->rank > partner)
        submit_result(round, msg, NULL);
    assay_rail_pair_combine(measurement, team, rails, &msg->result);
    if (team->rank < partner)
        submit_result(round, msg, NULL);
    round->owes_result = true; /* should another pair hang */
    assay_rail_rounds_share(round->rails, team->rank < partner ? &msg->result : NULL);
}

static void run_pair(struct round *round, assay_request request, int partner)
{
    const assay_team *team = &round->setup.team;
    assay_team pair = assay_pair_open(team, partner);
    assay_measurement measurement;
    assay_measure_opts opts;
    assay_result_msg *msg;
    assay_plan plan;
    assay_err err;
    bool failed;

    request.team = &pair;
    failed = assay_plan_make(&plan, &request, &round->setup.device->info, &err) ||
             open_device(round, &err);
    plan.partner = partner;
    opts = options_for(round, &plan);
    assay_measurement_init(&measurement, failed ? &assay_null_backend : round->backend,
                           failed ? NULL : round->dev, &plan, &opts);
    if (assay_team_agree(&pair, failed, &err)) {
        assay_pair_close();
        team->comm->barrier(NULL);
        msg = assay_make_error_result(&plan.arena, &plan, &err);
    } else {
        msg =
            assay_measurement_add_spans(&measurement, assay_rail_pair_measure(&measurement, team));
    }
    submit_pair(round, &measurement, msg);
    assay_measurement_release(&measurement);
    assay_plan_free(&plan);
}

/* The first barrier starts all pairs' samples together. */
static void run_rail_round(struct round *round, const assay_request *request)
{
    const assay_team *team = &round->setup.team;
    int partner = round->rails->seats[team->rank].partner;

    if (partner >= 0) {
        run_pair(round, *request, partner);
    } else {
        team->comm->barrier(NULL);
        assay_rail_rounds_share(round->rails, NULL);
    }
    team->comm->barrier(NULL);
    assay_watchdog_enter();
    round->owes_result = false;
    assay_watchdog_leave();
}

/* Returns whether the case has a further step, or the rail test may have a further round. */
static bool run_step(struct round *round, size_t choice, unsigned step)
{
    const assay_run_config *config = round->config;
    assay_request request = request_for(config, &round->setup, choice, step);
    bool late = assay_now_s() >= config->deadline_s, going;
    assay_err err;

    assay_watchdog_enter();
    assay_plan_free(&round->heading);
    assay_plan_make(&round->heading, &request, &device_for(&round->setup, &request)->info, &err);
    if (request.bench == &assay_rail_bench)
        round->heading.pairwise = false; /* rank 0 writes what belongs to no pair */
    going = round->owes_result = assay_control_drain(config->control, &late);
    round->callbacks->progress(round->callbacks->context, &round->heading);
    assay_watchdog_leave();
    if (going && late) {
        assay_arena arena = { 0 };

        assay_err_set(
            &err, ASSAY_ERR_DEADLINE,
            "the --deadline passed before this row began; allow more time or ask for less work");
        submit_result(round,
                      assay_make_failed_result(&arena, &round->heading, ASSAY_STATUS_TIMEOUT, &err),
                      NULL);
        assay_arena_free(&arena);
    } else if (going) {
        assay_watchdog_arm(config->timeout_s, config->deadline_s);
        (round->rails ? run_rail_round : run_result)(round, &request);
        assay_watchdog_disarm();
    }
    return going && (round->rails ? !late : step + 1 < round->heading.steps);
}

static void run_rails(struct round *round, size_t choice)
{
    const assay_info *card = &round->setup.device->info;
    assay_rail_rounds rails;

    if (round->config->control->broken)
        return;
    assay_watchdog_arm(round->config->timeout_s, HUGE_VAL);
    assay_rail_rounds_start(&rails, &round->setup.team, card->pci, card->name);
    assay_watchdog_disarm();
    if (rails.nodes > 1) {
        round->rails = &rails;
        while (assay_rail_rounds_next(&rails) && run_step(round, choice, 0))
            continue;
        round->rails = NULL;
    } else {
        run_step(round, choice, 0);
    }
    assay_arena_free(&rails.arena);
}

static void run_cases(struct round *round, size_t turn)
{
    const assay_run_config *config = round->config;

    for (size_t choice = 0; choice < config->cases.count; choice++) {
        if (!assay_run_config_is_cooperative(config, choice) ||
            (turn && config->cases.items[choice].bcase->no_device))
            continue;
        if (assay_run_config_request(config, choice, 0).bench == &assay_rail_bench) {
            run_rails(round, choice);
            continue;
        }
        for (unsigned step = 0; run_step(round, choice, step);)
            step++;
    }
    if (config->control->broken)
        return;
    assay_watchdog_arm(config->timeout_s, HUGE_VAL);
    if (round->dev)
        round->backend->close(round->dev);
    round->setup.team.comm->barrier(NULL);
    assay_watchdog_disarm();
}

/* Returns whether there is a further back end. */
static bool run_round(const assay_run_config *config, const assay_run_callbacks *callbacks,
                      size_t turn)
{
    struct round round = { config, .callbacks = callbacks };
    uint64_t unwatched = 1;
    assay_err err;

    if (set_up_team(&round.setup, config, turn)) {
        unwatched = assay_watchdog_start(&round.setup.team, record_abort, &round, &err) != 0;
        if (unwatched)
            callbacks->problem(callbacks->context, &err);
        if (!assay_control_reduce(config->control, &unwatched, 1, ASSAY_MAX_U64))
            unwatched = 1;
    }
    if (!unwatched) {
        round.dump_directory = assay_run_config_dump_directory(config, round.setup.device, true);
        run_cases(&round, turn);
    }
    assay_watchdog_stop();
    assay_plan_free(&round.heading);
    free(round.dump_directory);
    free(round.setup.members);
    return !unwatched && turn + 1 < round.setup.turns;
}

void assay_cooperative_run(const assay_run_config *config, const assay_run_callbacks *callbacks)
{
    bool more = has_cooperative_case(config);
    cpu_set_t cores;

    assay_parallel_keep_cores();
    sched_getaffinity(0, sizeof cores, &cores);
    for (size_t turn = 0; more; turn++) {
        more = run_round(config, callbacks, turn);
        sched_setaffinity(0, sizeof cores, &cores); /* OpenMP leaves this thread on one of them */
    }
}
