#include "bench/interconnect.h"

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", LINK_FIELD(length), ASSAY_MAX_LENGTH),
      .help = "bytes in a message of bandwidth or allreduce; sizes 1 to 4 are 1Mi, 4Mi, 16Mi and "
              "64Mi, and auto is 16Mi" },
    { "sweep", 0, ASSAY_FLAG, .offset = LINK_FIELD(sweep),
      .help = "give a row for each size from 8 bytes, doubling up to the length" },
    { ASSAY_PAIRS_OPTION },
    { 0 }
};

static const assay_case cases[] = {
    { "latency", "half the time for 8 bytes to go to another node and back", &assay_microseconds,
      .variant = LINK_LATENCY, .no_device = true },
    { "bandwidth", "a long message to another node and back, one way at a time",
      &assay_gigabytes_per_s, .variant = LINK_BANDWIDTH, .no_device = true },
    { "allreduce", "the sums of all ranks' floats, given to all", &assay_gigabytes_per_s,
      .variant = LINK_ALL_REDUCE, .no_device = true },
    { 0 }
};

static uint64_t settle_length(assay_plan *plan, unsigned rounds)
{
    static const unsigned mebibytes[] = { 16, 1, 4, 16, 64 };
    const assay_link_params *params = plan->params;
    uint64_t length = params->length ? params->length : mebibytes[plan->size] * ASSAY_MI;

    if (plan->bcase->variant == LINK_LATENCY)
        return LINK_SHORT_BYTES;
    return params->sweep ? assay_plan_sweep(plan, LINK_SHORT_BYTES, length, rounds) : length;
}

static void plan_all_reduce(assay_plan *plan)
{
    uint64_t ranks = (uint64_t)plan->team->count;

    plan->items = assay_divide_up(settle_length(plan, 1), sizeof(float));
    assay_plan_show(plan, "length", plan->items * sizeof(float));
    assay_plan_array(plan, "sums", ASSAY_OUTPUT, ASSAY_F32, plan->items, assay_payload_sums)
        ->space = ASSAY_PAGEABLE;
    assay_plan_array(plan, "terms", ASSAY_INPUT, ASSAY_F32, plan->items, assay_payload_terms)
        ->space = ASSAY_PAGEABLE;
    plan->work = assay_bus_bytes(2 * plan->items * sizeof(float), ranks);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    const assay_link_params *params = plan->params;

    (void)err;
    if (plan->bcase->variant == LINK_ALL_REDUCE) {
        plan_all_reduce(plan);
        return 0;
    }
    plan->items = settle_length(plan, assay_pairs_count(plan->team, params->pairs));
    assay_plan_show(plan, "length", plan->items);
    assay_pairs_plan(plan, params->pairs, false);
    assay_pairs_add_message(plan, plan->items);
    plan->work =
        plan->bcase->variant == LINK_LATENCY ? UINT64_C(2) * LINK_SHORT_TRIPS : 2 * plan->items;
    plan->directions = 1;
    return 0;
}

/* The launcher. */

static int load(assay_job *job, assay_err *err)
{
    if (job->plan->team->count == 1)
        return assay_fail_unsupported(err, "start them with mpirun or srun",
                                      "it takes two ranks or more");
    return 0;
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    (void)err;
    if (job->plan->bcase->variant == LINK_ALL_REDUCE)
        job->plan->team->direct->all_reduce(job->backend->host(job->arrays[1]),
                                            job->backend->host(job->arrays[0]), range.count,
                                            ASSAY_SUM_F32, NULL);
    else if (job->plan->partner >= 0)
        assay_pairs_ping_pong(job, 0,
                              job->plan->bcase->variant == LINK_LATENCY ? LINK_SHORT_TRIPS : 1);
    return 0;
}

const assay_bench assay_network_bench = {
    .name = "network",
    .level = 0,
    .summary = "MPI's messages between nodes",
    .about = "Measures the network from host memory to host memory, under mpirun or srun. In "
             "latency and bandwidth the first rank of each node plays ping-pong with that of "
             "another, all pairs at once, and each pair gets a row. On a single node the ranks "
             "are paired instead.",
    .work_help = "Two messages, or their bytes, for each round trip. allreduce counts its bytes "
                 "2(n-1)/n times for n ranks, as nccl-tests' bus bandwidth does, so that the rate "
                 "can be held against that of a link.",
    .check_help = "Every byte must arrive as it was sent, at both ends, and every sum must be "
                  "exact on every rank.",
    .untimed_help = "Making the messages, and MPI's first contact between two ranks.",
    ASSAY_BENCH_MEMBERS(assay_link_params),
    .mpi_mode = ASSAY_COMMUNICATES,
    .launcher = { .load = load, .enqueue = enqueue },
};
