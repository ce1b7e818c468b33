#include "bench/interconnect.h"

enum {
    COPY,
    DUPLEX,
    LATENCY,
    RING,
    FROM_HOST,
    TO_HOST
};

enum {
    LINE_WORDS = 32,    /* from one link of the chain to the next: a cache line */
    CHAIN_LINES = 4096, /* a power of two, within one page. An execution reads each once */
    CHAIN_WORDS = CHAIN_LINES * LINE_WORDS
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", LINK_FIELD(length), ASSAY_MAX_LENGTH),
      .help = "bytes in each copy; sizes 1 to 4 are 1Mi, 8Mi, 64Mi and 256Mi, and auto is 256Mi "
              "where the device has room" },
    { 0 }
};

static const assay_case cases[] = {
    { "copy", "from this card to another", &assay_gigabytes_per_s, .variant = COPY },
    { "duplex", "both ways at once; the rate is their sum", &assay_gigabytes_per_s,
      .variant = DUPLEX },
    { "latency", "one thread's load from another card's memory", &assay_microseconds,
      .variant = LATENCY, .stands_apart = true },
    { "ring", "from each card to the next, all at once", &assay_gigabytes_per_s, .variant = RING,
      .headline = true, .all_cards = true, .stands_apart = true },
    { "from-host", "from pinned memory to all cards at once", &assay_gigabytes_per_s,
      .variant = FROM_HOST, .all_cards = true, .stands_apart = true },
    { "to-host", "from all cards at once, into pinned memory", &assay_gigabytes_per_s,
      .variant = TO_HOST, .all_cards = true, .stands_apart = true },
    { 0 }
};

/* This generator has the full period, so the chain passes every line before it repeats. */
static uint32_t next_word(uint64_t word)
{
    return (uint32_t)((word / LINE_WORDS * 1664525 + 1013904223) % CHAIN_LINES * LINE_WORDS);
}

ASSAY_DEFINE_FILL(chain_values, uint32_t, next_word(i))

/* The trail is the word at which the walk ends, and the sum of all that it read. */
static void trail_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    uint32_t trail[2] = { 0, 0 };

    for (uint64_t hop = 0; hop < plan->work; hop++) {
        trail[0] = next_word(trail[0]);
        trail[1] += trail[0];
    }
    memcpy(out, trail + first, count * sizeof *trail);
}

/* The walk stops a line short of its start, so that a kernel which writes only zeros is wrong. */
static void plan_latency(assay_plan *plan)
{
    plan->items = 1;
    plan->work = CHAIN_LINES - 1;
    assay_plan_show(plan, "loads", plan->work);
    assay_plan_array(plan, "trail", ASSAY_OUTPUT, ASSAY_U32, 2, trail_values);
    assay_plan_array(plan, "chain", ASSAY_INPUT, ASSAY_U32, CHAIN_WORDS, chain_values)->on_peer =
        true;
}

/* The launcher copies array 1 to array 0, and array 3 to array 2 if there are four. */
static void plan_copies(assay_plan *plan)
{
    static const unsigned mebibytes[] = { 1, 8, 64, 256 };
    uint64_t length = ((const assay_link_params *)plan->params)->length;
    int variant = plan->bcase->variant;
    assay_array *target, *source;

    if (!length)
        length = assay_min(assay_plan_bytes(plan, mebibytes), 256 * ASSAY_MI);
    assay_plan_show(plan, "length", length);
    target = assay_plan_array(plan, "target", ASSAY_OUTPUT, ASSAY_U8, length, assay_payload_out);
    source = assay_plan_array(plan, "source", ASSAY_INPUT, ASSAY_U8, length, assay_payload_out);
    if (variant == FROM_HOST || variant == TO_HOST)
        (variant == TO_HOST ? target : source)->space = ASSAY_PINNED;
    else
        target->on_peer = true;
    if (variant == DUPLEX) {
        assay_plan_array(plan, "back-target", ASSAY_OUTPUT, ASSAY_U8, length, assay_payload_back);
        assay_plan_array(plan, "back-source", ASSAY_INPUT, ASSAY_U8, length, assay_payload_back)
            ->on_peer = true;
    }
    plan->directions = variant == DUPLEX ? 2 : 1;
    plan->items = length;
    plan->work = plan->directions * length;
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    (void)err;
    (plan->bcase->variant == LATENCY ? plan_latency : plan_copies)(plan);
    if (plan->bcase->all_cards)
        assay_plan_show(plan, "cards", plan->cards);
    else if (plan->device->peers)
        plan->steps = plan->device->peers;
    return 0;
}

/* The launcher. */

static int join(assay_job *job, assay_err *err)
{
    assay_join_outcome there, back;

    if (job->backend->peering->join(job->dev, job->peer, &there, err) ||
        job->backend->peering->join(job->peer, job->dev, &back, err))
        return -1;
    if (there == ASSAY_JOINED && back == ASSAY_JOINED) {
        job->plan->peer_access = ASSAY_PEER_ACCESS_DIRECT;
        return 0;
    }
    job->plan->peer_access = there == ASSAY_JOIN_REFUSED || back == ASSAY_JOIN_REFUSED
                                 ? ASSAY_PEER_ACCESS_NONE
                                 : ASSAY_PEER_ACCESS_EXHAUSTED;
    job->plan->note = "the two cards cannot reach each other's memory, so the copy passes through "
                      "the host";
    return 0;
}

static int load(assay_job *job, assay_err *err)
{
    const assay_plan *plan = job->plan;

    if (plan->bcase->all_cards && plan->cards == 1)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "it takes two GPUs or more, selected through the cuda back end in a "
                             "run without MPI");
    if (!assay_plan_needs_peer(plan))
        return 0;
    if (!job->peer)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "it takes two GPUs or more that the cuda back end can see");
    if (join(job, err))
        return -1;
    if (plan->bcase->variant != LATENCY)
        return 0;
    if (plan->peer_access != ASSAY_PEER_ACCESS_DIRECT)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "the two cards cannot reach each other's memory");
    return assay_job_load_own(job, err);
}

/* Each card sends its own, since writing to another's memory is faster than reading from it. */
static int copy_both_ways(assay_job *job, uint64_t bytes, assay_err *err)
{
    const struct assay_peering *peering = job->backend->peering;
    assay_buf *const *arrays = job->arrays;

    if (job->backend->mark(job->dev, 0, ASSAY_EVENT_FORK, err) ||
        peering->after(job->peer, 0, job->dev, ASSAY_EVENT_FORK, err) ||
        peering->copy(job->dev, 0, arrays[0], arrays[1], bytes, err) ||
        peering->copy(job->peer, 0, arrays[2], arrays[3], bytes, err) ||
        job->backend->mark(job->peer, 0, ASSAY_EVENT_JOIN, err))
        return -1;
    return peering->after(job->dev, 0, job->peer, ASSAY_EVENT_JOIN, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    assay_buf *const *arrays = job->arrays;

    switch (job->plan->bcase->variant) {
    case DUPLEX:
        return copy_both_ways(job, range.count, err);
    case LATENCY:
        return ASSAY_LAUNCH(job, 0, 1, err, ASSAY_BUF(arrays[0]), ASSAY_BUF(arrays[1]),
                            ASSAY_ARG_U32(CHAIN_WORDS - 1),
                            ASSAY_ARG_U32((uint32_t)job->plan->work));
    case FROM_HOST:
    case TO_HOST:
        return job->backend->copy(job->dev, 0, (assay_place){ arrays[0], 0 },
                                  (assay_place){ arrays[1], 0 }, range.count, err);
    default:
        return job->backend->peering->copy(job->dev, 0, arrays[0], arrays[1], range.count, err);
    }
}

const assay_bench assay_peer_bench = {
    .name = "peer",
    .level = 0,
    .summary = "copies between the GPUs of a node",
    .about = "Measures NVLink or PCI Express. copy, duplex and latency go from each card to each "
             "other one that CUDA shows, whether or not -d names that, one pair at a time. ring, "
             "from-host and to-host load all the selected cards at once, and give a row for each. "
             "Where two cards cannot reach each other's memory, the driver copies through the "
             "host, and the row says so.",
    .work_help = "The bytes that one card copies; in duplex, both directions count. In latency, "
                 "loads of which each needs the one before.",
    .check_help = "Every byte that arrives must equal the random byte that was sent. In latency, "
                  "the words that were read must have the right sum.",
    .untimed_help = "Opening the other card, and its memory to this one.",
    ASSAY_BENCH_MEMBERS(assay_link_params),
    .mpi_mode = ASSAY_WITH_PEER,
    .launcher = { .load = load, .enqueue = enqueue },
};
