#include "bench/level0/rail.h"

#include "bench/interconnect.h"

/* Pairs that share an adapter or an uplink must be sampled while the others run. */
#define SPAN_S 1.0

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", LINK_FIELD(length), ASSAY_MAX_LENGTH),
      .help = "bytes that each card sends, rounded up to whole floats; sizes 1 to 4 are 1Mi, 16Mi, "
              "64Mi and 256Mi, and auto is 128Mi. Speed is judged from 16Mi on" },
    { ASSAY_STALL_OPTION },
    { 0 }
};

static const assay_case cases[] = {
    { "exchange", "a card and its counterpart on another node send to each other at once",
      &assay_gigabytes_per_s, .host_timer = true },
    { 0 }
};

static void sent_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    assay_payload((uint64_t)plan->team->rank, first, count, out);
}

static void received_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    assay_payload((uint64_t)plan->partner, first, count, out);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 128, 1, 16, 64, 256 };
    const assay_link_params *params = plan->params;
    uint64_t length = params->length ? params->length : mebibytes[plan->size] * ASSAY_MI;
    assay_array *received;

    (void)err;
    plan->items = assay_divide_up(length, sizeof(float));
    plan->work = plan->items * sizeof(float);
    plan->directions = 1;
    plan->min_span_s = SPAN_S;
    assay_plan_show(plan, "length", plan->work);
    received =
        assay_plan_array(plan, "received", ASSAY_OUTPUT, ASSAY_U8, plan->work, received_values);
    received->is_message = received->no_dump = true;
    assay_plan_array(plan, "sent", ASSAY_INPUT, ASSAY_U8, plan->work, sent_values)->no_dump = true;
    plan->pairwise = plan->team->count > 1;
    return 0;
}

/* The launcher. */

typedef struct {
    const struct assay_collectives *module;
    assay_nccl_comm *nccl_comm;
    bool has_tried; /* to join, so that the module's route is this job's */
} rail;

static int load(assay_job *job, assay_err *err)
{
    rail *state = job->state = assay_arena_new(&job->plan->arena, 1, sizeof *state);

    if (job->plan->partner < 0)
        return assay_fail_unsupported(err, "start a rank for each card with mpirun or srun",
                                      "it takes two nodes or more");
    return assay_load_nccl(job, true, &state->module, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const rail *state = job->state;
    assay_nccl_buffers buffers = { job->backend->native(job->arrays[1]).address,
                                   job->backend->native(job->arrays[0]).address };

    return state->module->enqueue(state->nccl_comm, ASSAY_NCCL_SEND_RECEIVE, &buffers, range.count,
                                  err);
}

static int await(assay_job *job, assay_err *err)
{
    const rail *state = job->state;

    return state->module->wait(state->nccl_comm, err);
}

/*
 * A communicator of just these two has no other card on either node, so NCCL cannot send through
 * a neighbour's adapter (PXN). The first exchange makes the connections, before any pair is timed.
 */
static int set_up(assay_job *job, assay_err *err)
{
    const assay_plan *plan = job->plan;
    const assay_team *team = plan->team;
    const assay_link_params *params = plan->params;
    void *stream = job->backend->cuda_stream(job->dev, 0);
    bool invites = team->rank < plan->partner;
    assay_nccl_id id = { 0 };
    rail *state = job->state;

    if (assay_team_agree(team, invites && state->module->invite(&id, err), err))
        return -1;
    team->comm->broadcast(&id, sizeof id, invites ? team->rank : plan->partner, NULL);
    state->has_tried = true;
    if (assay_team_agree(
            team,
            state->module->join(&id, !invites, 2, stream, params->stall_s, &state->nccl_comm, err),
            err))
        return -1;
    return enqueue(job, plan->range, err) || await(job, err) ? -1 : 0;
}

/* This may be called twice. */
static void release(assay_job *job)
{
    rail *state = job->state;

    if (!state || !state->nccl_comm)
        return;
    state->module->leave(state->nccl_comm);
    state->nccl_comm = NULL;
}

assay_nccl_route assay_rail_route(const assay_job *job)
{
    const rail *state = job->state;
    assay_nccl_route route = { 0 };

    if (state && state->has_tried)
        state->module->route(&route);
    return route;
}

const assay_bench assay_rail_bench = {
    .name = "rail",
    .level = 0,
    .summary = "each card's network adapter, through NCCL",
    .about = "Tests the network from GPU memory, under mpirun or srun with a rank for each card. "
             "Each card exchanges data with its counterpart on another node, all pairs at once. "
             "The ends of a link that is slow, wrong or broken then get other partners, until the "
             "fault is pinned on one host and adapter. It needs the cuda back end, and NCCL.",
    .work_help = "The bytes of one direction, while as many go the other way, so that the rate can "
                 "be held against that of a port.",
    .check_help = "Every byte of every timed exchange must arrive as it was sent, at both ends.",
    .untimed_help = "Starting NCCL, and its first contact between the two cards.",
    ASSAY_BENCH_MEMBERS(assay_link_params),
    .mpi_mode = ASSAY_COMMUNICATES,
    .launcher = { .load = load,
                  .set_up = set_up,
                  .enqueue = enqueue,
                  .wait = await,
                  .release = release },
};
