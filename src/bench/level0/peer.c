#include "bench/interconnect.h"

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", LINK_FIELD(length), ASSAY_MAX_LENGTH),
      .help = "bytes in each copy; sizes 1 to 4 are 1Mi, 8Mi, 64Mi and 256Mi, and auto is 256Mi "
              "where the device has room" },
    { 0 }
};

/* A variant is the number of directions. */
static const assay_case cases[] = {
    { "copy", "from this card to another", &assay_gigabytes_per_s, .variant = 1 },
    { "duplex", "both ways at once; the rate is their sum", &assay_gigabytes_per_s, .variant = 2 },
    { 0 }
};

/* The launcher copies array 1 to array 0, and array 3 to array 2 if there are four. */
static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 1, 8, 64, 256 };
    uint64_t length = ((const assay_link_params *)plan->params)->length;

    (void)err;
    if (!length)
        length = assay_min(assay_plan_bytes(plan, mebibytes), 256 * ASSAY_MI);
    assay_plan_show(plan, "length", length);
    assay_plan_array(plan, "target", ASSAY_OUTPUT, ASSAY_U8, length, assay_payload_out)->on_peer =
        true;
    assay_plan_array(plan, "source", ASSAY_INPUT, ASSAY_U8, length, assay_payload_out);
    plan->directions = (unsigned)plan->bcase->variant;
    if (plan->directions == 2) {
        assay_plan_array(plan, "back-target", ASSAY_OUTPUT, ASSAY_U8, length, assay_payload_back);
        assay_plan_array(plan, "back-source", ASSAY_INPUT, ASSAY_U8, length, assay_payload_back)
            ->on_peer = true;
    }
    plan->steps = plan->device->peers ? plan->device->peers : 1;
    plan->items = length;
    plan->work = plan->directions * length;
    return 0;
}

/* The launcher. */

static int load(assay_job *job, assay_err *err)
{
    bool there, back;

    if (!job->peer)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "it takes two GPUs or more that the cuda back end can see");
    if (job->backend->peering->join(job->dev, job->peer, &there, err) ||
        job->backend->peering->join(job->peer, job->dev, &back, err))
        return -1;
    if (!there || !back)
        job->plan->note = "the two cards cannot reach each other's memory, so the copy passes "
                          "through the host";
    return 0;
}

/* Each card sends its own, since writing to another's memory is faster than reading from it. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const struct assay_peering *peering = job->backend->peering;
    assay_buf *const *arrays = job->arrays;

    if (!arrays[2])
        return peering->copy(job->dev, 0, arrays[0], arrays[1], range.count, err);
    if (job->backend->mark(job->dev, 0, ASSAY_EVENT_FORK, err) ||
        peering->after(job->peer, 0, job->dev, ASSAY_EVENT_FORK, err) ||
        peering->copy(job->dev, 0, arrays[0], arrays[1], range.count, err) ||
        peering->copy(job->peer, 0, arrays[2], arrays[3], range.count, err) ||
        job->backend->mark(job->peer, 0, ASSAY_EVENT_JOIN, err))
        return -1;
    return peering->after(job->dev, 0, job->peer, ASSAY_EVENT_JOIN, err);
}

const assay_bench assay_peer_bench = {
    .name = "peer",
    .level = 0,
    .summary = "copies between the GPUs of a node",
    .about = "Measures NVLink or PCI Express from each card to each other one that CUDA shows, "
             "whether or not -d names that. Where two cards cannot reach each other's memory, the "
             "driver copies through the host, and the row says so.",
    .work_help = "The bytes copied. In duplex, both directions count.",
    .check_help = "Every byte that arrives must equal the random byte that was sent.",
    .untimed_help = "Opening the other card, and its memory to this one.",
    ASSAY_BENCH_MEMBERS(assay_link_params),
    .mpi_mode = ASSAY_WITH_PEER,
    .launcher = { .load = load, .enqueue = enqueue },
};
