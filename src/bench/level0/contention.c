
#include "bench/catalog.h"
#include "bench/interconnect.h"

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", LINK_FIELD(length), ASSAY_MAX_LENGTH),
      .help = "bytes in each copy and each long message; sizes 1 to 4 are 1Mi, 4Mi, 16Mi and 64Mi, "
              "and auto is 64Mi" },
    { ASSAY_PAIRS_OPTION },
    { 0 }
};

#define TIMED .own_timer = true, .host_timer = true

static const assay_case cases[] = {
    { "bus", "host to device, from pinned memory", &assay_gigabytes_per_s, .variant = LINK_BUS,
      TIMED },
    { "bus-loaded", "the same, while long messages cross the network", &assay_gigabytes_per_s,
      .variant = LINK_BUS + LINK_LOADED, TIMED },
    { "network", "a long message to another node and back", &assay_gigabytes_per_s,
      .variant = LINK_BANDWIDTH, TIMED },
    { "network-loaded", "the same, while copies cross the bus", &assay_gigabytes_per_s,
      .variant = LINK_BANDWIDTH + LINK_LOADED, TIMED },
    { "latency", "half the time for 8 bytes to go there and back", &assay_microseconds,
      .variant = LINK_LATENCY, TIMED },
    { "latency-loaded", "the same, while copies cross the bus", &assay_microseconds,
      .variant = LINK_LATENCY + LINK_LOADED, TIMED },
    { 0 }
};

/* The launcher copies array 1 to array 0; the messages' arrays follow. */
static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 64, 1, 4, 16, 64 };
    const assay_link_params *params = plan->params;
    int timed = plan->bcase->variant % LINK_LOADED;
    bool loaded = plan->bcase->variant >= LINK_LOADED;
    uint64_t length = params->length ? params->length : mebibytes[plan->size] * ASSAY_MI;
    uint64_t copied = loaded || timed == LINK_BUS ? length : 0;

    (void)err;
    assay_plan_show(plan, "length", length);
    assay_pairs_plan(plan, params->pairs, true);
    if (plan->partner >= 0) {
        assay_plan_array(plan, "target", ASSAY_OUTPUT, ASSAY_U8, copied, assay_payload_out);
        assay_plan_array(plan, "source", ASSAY_INPUT, ASSAY_U8, copied, assay_payload_out)->space =
            ASSAY_PINNED;
    }
    if (loaded || timed != LINK_BUS)
        assay_pairs_add_message(plan, timed == LINK_LATENCY ? LINK_SHORT_BYTES : length);
    plan->work = timed == LINK_BUS       ? length
                 : timed == LINK_LATENCY ? UINT64_C(2) * LINK_SHORT_TRIPS
                                         : 2 * length;
    plan->directions = 1;
    if (plan->device->shares_host_memory)
        plan->note = "this device uses the host's memory, so the copy crosses no bus";
    return 0;
}

/* The launcher. */

enum {
    TARGET,
    SOURCE,
    MESSAGES
};

#define OUTLAST 2.0 /* the load's time, over that of what is timed beside it */
#define MAX_LOAD 65536.0

/* The state is the load: a count of copies or of round trips. */
static int load(assay_job *job, assay_err *err)
{
    uint64_t *count = job->state = assay_arena_new(&job->plan->arena, 1, sizeof *count);

    *count = job->plan->bcase->variant >= LINK_LOADED;
    if (assay_network_bench.launcher.load(job, err))
        return -1;
    return assay_bus_bench.launcher.load(job, err);
}

static int run_both(const assay_job *job, uint64_t copies, uint64_t trips, double *bus_s,
                    double *network_s, assay_err *err)
{
    assay_place to = { job->arrays[TARGET], 0 }, from = { job->arrays[SOURCE], 0 };
    double start_s;

    if (job->backend->mark(job->dev, 0, ASSAY_EVENT_FORK, err))
        return -1;
    for (uint64_t i = 0; i < copies; i++) {
        if (job->backend->copy(job->dev, 0, to, from, job->plan->arrays[TARGET].count, err))
            return -1;
    }
    if (assay_job_order(job, 0, 0, ASSAY_EVENT_JOIN, err))
        return -1;
    start_s = assay_now_s();
    if (trips)
        assay_pairs_ping_pong(job, MESSAGES, trips);
    *network_s = assay_now_s() - start_s;
    return job->backend->elapsed(job->dev, ASSAY_EVENT_FORK, ASSAY_EVENT_JOIN, bus_s, err);
}

/* Both take the larger of their wishes. They leave together, and so start the next one together. */
static uint64_t agree_on(const assay_plan *plan, uint64_t mine)
{
    const struct assay_comm *comm = plan->team->comm;
    assay_pending *pending = NULL;
    uint64_t theirs = 0;

    comm->receive(&theirs, sizeof theirs, plan->partner, ASSAY_TAG_WORK + 1, &pending);
    comm->send(&mine, sizeof mine, plan->partner, ASSAY_TAG_WORK + 1, &pending);
    comm->wait(&pending);
    return assay_max(mine, theirs);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    int timed = job->plan->bcase->variant % LINK_LOADED;
    uint64_t *count = job->state, trips = timed == LINK_LATENCY ? LINK_SHORT_TRIPS : 1;
    double timed_s, load_s, growth;

    (void)range;
    if (job->plan->partner < 0)
        return 0;
    if (timed == LINK_BUS ? run_both(job, 1, *count, &timed_s, &load_s, err)
                          : run_both(job, *count, trips, &load_s, &timed_s, err))
        return -1;
    job->timed_s += timed_s;
    growth = fmin(OUTLAST * timed_s / load_s, 16);
    if (*count)
        *count = (uint64_t)fmax(fmin(ceil((double)*count * growth), MAX_LOAD), 1);
    *count = agree_on(job->plan, *count);
    return 0;
}

const assay_bench assay_contention_bench = {
    .name = "contention",
    .level = 0,
    .summary = "the bus and the network, alone and together",
    .about = "Shows what copies to the devices and MPI's messages cost each other, where a card "
             "and a network adapter share a link or the host's memory. Each rank is paired with "
             "that of the same place on another node, and all pairs run at once. A pair's row has "
             "the times of the slower of its two.",
    .work_help =
        "The bytes of one copy, or the messages of a ping-pong or their bytes. In a loaded "
        "case the other kind of traffic starts with it, is made to last about twice as "
        "long, and does not count.",
    .check_help = "Every byte of the copies and of the messages must arrive as it was sent.",
    .untimed_help = "Allocating and pinning the memory, and waiting for the load to end.",
    ASSAY_BENCH_MEMBERS(assay_link_params),
    .mpi_mode = ASSAY_COMMUNICATES,
    .launcher = { .load = load, .enqueue = enqueue },
};
