#include "bench/job.h"

static int load(assay_job *job, assay_err *err)
{
    if (job->plan->device->is_host)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "no bus lies between the host and its own cores; see memory/copy");
    if (job->plan->device->plain_copies)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "this back end can neither pin memory nor overlap copies; measure the "
                             "bus through cuda or opencl");
    return 0; /* copies need no kernel */
}

static int copy_pair(const assay_job *job, int queue, int target, uint64_t bytes, assay_err *err)
{
    return job->backend->copy(job->dev, queue, (assay_place){ job->arrays[target], 0 },
                              (assay_place){ job->arrays[target + 1], 0 }, bytes, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    if (!job->arrays[2])
        return copy_pair(job, 0, 0, range.count, err);
    if (assay_job_order(job, 0, 1, ASSAY_EVENT_FORK, err) ||
        copy_pair(job, 0, 0, range.count, err) || copy_pair(job, 1, 2, range.count, err))
        return -1;
    return assay_job_order(job, 1, 0, ASSAY_EVENT_JOIN, err);
}

const assay_launcher assay_bus_launcher = { .load = load, .enqueue = enqueue };
