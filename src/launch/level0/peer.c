#include "bench/job.h"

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

const assay_launcher assay_peer_launcher = { .load = load, .enqueue = enqueue };
