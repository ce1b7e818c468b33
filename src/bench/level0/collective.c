#include "bench/interconnect.h"

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", LINK_FIELD(length), ASSAY_MAX_LENGTH),
      .help = "bytes that each rank ends up with, rounded up to whole floats from each; sizes 1 to "
              "4 are 1Mi, 8Mi, 64Mi and 256Mi, and auto is 1Gi where the devices have room" },
    { "sweep", 0, ASSAY_FLAG, .offset = LINK_FIELD(sweep),
      .help = "give a row for each size from 1 KiB, doubling up to the length" },
    { ASSAY_STALL_OPTION },
    { 0 }
};

#define COLLECTIVE_CASE .unit = &assay_gigabytes_per_s, .all_cards = true

static const assay_case cases[] = {
    { "allreduce", "the sums of all ranks' floats, given to all", COLLECTIVE_CASE,
      .variant = LINK_ALL_REDUCE, .headline = true },
    { "allgather", "each rank's part, given to all", COLLECTIVE_CASE, .variant = LINK_ALL_GATHER },
    { "alltoall", "a different part from each rank to each", COLLECTIVE_CASE,
      .variant = LINK_ALL_TO_ALL },
    { 0 }
};

static uint64_t part_bytes(const assay_plan *plan)
{
    return plan->items * sizeof(float);
}

static void sent_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    assay_payload((uint64_t)plan->team->rank, first, count, out);
}

/* Part r is from rank r: the whole of what that has or, in alltoall, this rank's part of it. */
static void received_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    uint64_t part = part_bytes(plan), length;
    uint64_t start =
        plan->bcase->variant == LINK_ALL_TO_ALL ? (uint64_t)plan->team->rank * part : 0;

    for (uint64_t i = first; i < first + count; i += length) {
        length = assay_min(part - i % part, first + count - i);
        assay_payload(i / part, start + i % part, length, (uint8_t *)out + (i - first));
    }
}

/* `items` is the count of floats that NCCL is given. */
static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 1, 8, 64, 256 };
    const assay_link_params *params = plan->params;
    bool sums = plan->bcase->variant == LINK_ALL_REDUCE;
    uint64_t ranks = (uint64_t)plan->team->count, parts = sums ? 1 : ranks;
    uint64_t length =
        params->length ? params->length : assay_min(assay_plan_bytes(plan, mebibytes), ASSAY_GI);

    (void)err;
    if (params->sweep)
        length = assay_plan_sweep(plan, ASSAY_KI, length, 1);
    plan->items = assay_divide_up(length, parts * sizeof(float));
    length = parts * part_bytes(plan);
    assay_plan_show(plan, "length", length);
    if (sums) {
        assay_plan_array(plan, "sums", ASSAY_OUTPUT, ASSAY_F32, plan->items, assay_payload_sums);
        assay_plan_array(plan, "terms", ASSAY_INPUT, ASSAY_F32, plan->items, assay_payload_terms);
    } else {
        assay_plan_array(plan, "received", ASSAY_OUTPUT, ASSAY_U8, length, received_values);
        assay_plan_array(plan, "sent", ASSAY_INPUT, ASSAY_U8,
                         plan->bcase->variant == LINK_ALL_GATHER ? part_bytes(plan) : length,
                         sent_values);
    }
    plan->work = ranks > 1 ? assay_bus_bytes(sums ? 2 * length : length, ranks) : length;
    if (ranks == 1)
        plan->note = "one rank crosses no link: this is a copy within the card, and its bytes "
                     "count once";
    return 0;
}

/* The launcher. */

typedef struct {
    const struct assay_collectives *module;
    assay_nccl_comm *nccl_comm;
    assay_nccl_buffers *buffers; /* room for those of each card of this process */
} nccl;

static int load(assay_job *job, assay_err *err)
{
    const assay_team *team = job->plan->team;
    nccl *state = job->state = assay_arena_new(&job->plan->arena, 1, sizeof *state);

    state->buffers = assay_arena_new(&job->plan->arena, job->plan->cards, sizeof *state->buffers);
    /* NCCL takes ranks whose NCCL_HOSTID differs to be on different hosts. */
    if (job->backend->cuda_stream && team->members[team->rank].sharers > 1 &&
        !getenv("NCCL_HOSTID"))
        return assay_fail_unsupported(err, "start one rank for each",
                                      "NCCL refuses ranks that share a card");
    if (job->plan->cards > 1 && strstr(job->plan->device->name, " MIG "))
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED, "NCCL does not join MIG slices");
    return assay_load_nccl(job, false, &state->module, err);
}

/* The first card's job keeps the communicator of all. */
static int connect_cards(assay_job *const *jobs, size_t count, assay_err *err)
{
    const assay_link_params *params = jobs[0]->plan->params;
    void **streams = assay_arena_new(&jobs[0]->plan->arena, count, sizeof *streams);
    nccl *state = jobs[0]->state;

    for (size_t i = 0; i < count; i++)
        streams[i] = jobs[i]->backend->cuda_stream(jobs[i]->dev, 0);
    return state->module->join_all(streams, (int)count, params->stall_s, &state->nccl_comm, err);
}

static int set_up(assay_job *job, assay_err *err)
{
    const assay_team *team = job->plan->team;
    assay_nccl_id unique_id = { 0 };
    const assay_link_params *params = job->plan->params;
    void *stream = job->backend->cuda_stream(job->dev, 0);
    nccl *state = job->state;

    if (job->plan->cards > 1)
        return 0;
    if (team->count == 1)
        return connect_cards(&job, 1, err);
    if (assay_team_agree(team, team->rank == 0 && state->module->invite(&unique_id, err), err))
        return -1;
    team->comm->broadcast(&unique_id, sizeof unique_id, 0, NULL);
    return state->module->join(&unique_id, team->rank, team->count, stream, params->stall_s,
                               &state->nccl_comm, err);
}

static int enqueue_cards(assay_job *const *jobs, size_t count, assay_err *err)
{
    const assay_plan *plan = jobs[0]->plan;
    const nccl *state = jobs[0]->state;
    int variant = plan->bcase->variant;
    assay_nccl_operation operation = variant == LINK_ALL_REDUCE   ? ASSAY_NCCL_ALL_REDUCE
                                     : variant == LINK_ALL_GATHER ? ASSAY_NCCL_ALL_GATHER
                                                                  : ASSAY_NCCL_ALL_TO_ALL;

    for (size_t i = 0; i < count; i++)
        state->buffers[i] =
            (assay_nccl_buffers){ jobs[i]->backend->native(jobs[i]->arrays[1]).address,
                                  jobs[i]->backend->native(jobs[i]->arrays[0]).address };
    return state->module->enqueue(state->nccl_comm, operation, state->buffers, plan->items, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    (void)range;
    return enqueue_cards(&job, 1, err);
}

static int await(assay_job *job, assay_err *err)
{
    const nccl *state = job->state;

    if (state->module->wait(state->nccl_comm, err) == 0)
        return 0;
    /* An error that NCCL reports on one card may come from any other; a fault of the card cannot.
     */
    if (job->plan->cards > 1 && err->kind == ASSAY_ERR_DEVICE &&
        state->module->failed_card(state->nccl_comm) >= 0)
        assay_team_blame(job->plan->team, state->module->failed_card(state->nccl_comm), err);
    return -1;
}

static void release(assay_job *job)
{
    nccl *state = job->state;

    if (state && state->nccl_comm)
        state->module->leave(state->nccl_comm);
}

const assay_bench assay_collective_bench = {
    .name = "collective",
    .level = 0,
    .summary = "NCCL's operations over a node's or a job's GPUs",
    .about = "Measures the paths that training takes between NVIDIA cards, within nodes and "
             "across them. It needs the cuda back end and NCCL. Without MPI its ranks are the "
             "selected cards; under MPI each rank needs a card of its own.",
    .work_help = "Bus bandwidth, as nccl-tests counts it: for n ranks, the length times (n-1)/n, "
                 "and twice that in allreduce.",
    .check_help = "Every byte must arrive as it was sent, and every sum must be exact, on every "
                  "rank.",
    .untimed_help = "Starting NCCL, and its first contact between two ranks.",
    ASSAY_BENCH_MEMBERS(assay_link_params),
    .mpi_mode = ASSAY_COMMUNICATES,
    .launcher = { .load = load,
                  .set_up = set_up,
                  .enqueue = enqueue,
                  .wait = await,
                  .release = release,
                  .connect_cards = connect_cards,
                  .enqueue_cards = enqueue_cards },
};
