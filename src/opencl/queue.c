/* Launches, events and waits on OpenCL's queues. All of this is on the timed path. */
#include "opencl/private.h"

/*
 * A kernel may be allowed smaller groups than its device. Only a refusal is put down to that,
 * since some drivers run larger groups than they admit to.
 */
static int fail_launch(const assay_kernel *kernel, cl_int status, assay_err *err)
{
    size_t most = 0;

    if (status == CL_INVALID_WORK_GROUP_SIZE &&
        clGetKernelWorkGroupInfo(kernel->handle, kernel->dev->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof most, &most, NULL) == CL_SUCCESS &&
        most < kernel->shape.group)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "kernel %s needs groups of %u threads, and the device allows it %zu",
                             kernel->name, kernel->shape.group, most);
    return assay_opencl_fail(err, kernel->dev, status, "launching kernel %s", kernel->name);
}

int assay_opencl_launch(assay_kernel *kernel, int queue, uint64_t groups, const assay_arg *args,
                        assay_err *err)
{
    assay_dev *dev = kernel->dev;
    size_t local = kernel->shape.group, global;
    cl_uint count = 0;
    cl_int status;

    if (groups == 0 || __builtin_mul_overflow(groups, local, &global))
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "kernel %s cannot run as %" PRIu64 " groups; choose another size",
                             kernel->name, groups);
    for (const assay_arg *arg = args; arg->buf || arg->size; arg++, count++) {
        if (arg->size)
            status = clSetKernelArg(kernel->handle, count, arg->size, &arg->value);
        else
            status = clSetKernelArg(kernel->handle, count, sizeof(cl_mem), &arg->buf->handle);
        if (status != CL_SUCCESS)
            return assay_opencl_fail(err, dev, status, "setting argument %u of kernel %s", count,
                                     kernel->name);
    }
    /* OpenCL would make up the difference from an earlier launch. */
    if (count != kernel->arg_count)
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "kernel %s takes %u arguments and was given %u; report this",
                             kernel->name, kernel->arg_count, count);
    dev->unflushed[queue] = true;
    status = clEnqueueNDRangeKernel(dev->queues[queue], kernel->handle, 1, NULL, &global, &local, 0,
                                    NULL, NULL);
    return status == CL_SUCCESS ? 0 : fail_launch(kernel, status, err);
}

int assay_opencl_mark(assay_dev *dev, int queue, int event, assay_err *err)
{
    cl_event marker;
    cl_int status;

    /* First, so that the release does not fall after the mark, in the time being measured. */
    if (dev->events[event])
        clReleaseEvent(dev->events[event]);
    dev->events[event] = NULL;
    status = clEnqueueMarkerWithWaitList(dev->queues[queue], 0, NULL, &marker);
    if (status != CL_SUCCESS)
        return assay_opencl_fail(err, dev, status, "marking a time");
    dev->events[event] = marker;
    dev->event_queues[event] = queue;
    dev->unflushed[queue] = true;
    return 0;
}

void *assay_opencl_queue(assay_dev *dev, int queue)
{
    dev->unflushed[queue] = true;
    return dev->queues[queue];
}

static int flush(assay_dev *dev, int queue, assay_err *err)
{
    cl_int status = dev->unflushed[queue] ? clFlush(dev->queues[queue]) : CL_SUCCESS;

    dev->unflushed[queue] = false;
    if (status != CL_SUCCESS)
        return assay_opencl_fail(err, dev, status, "starting work on the device");
    return 0;
}

static int check_marked(const assay_dev *dev, int event, assay_err *err)
{
    if (!dev->events[event])
        return assay_fail_as(err, ASSAY_ERR_SELF, "event %d was never marked; report this", event);
    return 0;
}

int assay_opencl_after(assay_dev *dev, int queue, int event, assay_err *err)
{
    cl_int status;

    /* OpenCL lets a queue wait only for an event whose own queue has been flushed. */
    if (check_marked(dev, event, err) || flush(dev, dev->event_queues[event], err))
        return -1;
    dev->unflushed[queue] = true;
    status = clEnqueueBarrierWithWaitList(dev->queues[queue], 1, &dev->events[event], NULL);
    if (status != CL_SUCCESS)
        return assay_opencl_fail(err, dev, status, "making one queue wait for another");
    return 0;
}

int assay_opencl_wait(assay_dev *dev, int queue, assay_err *err)
{
    cl_int status;

    /* Otherwise work that should overlap might start only when its own queue is waited for. */
    for (int other = 0; other < ASSAY_QUEUES; other++)
        if (other != queue && flush(dev, other, err))
            return -1;
    dev->unflushed[queue] = false;
    status = clFinish(dev->queues[queue]);
    if (status != CL_SUCCESS)
        return assay_opencl_fail(err, dev, status, "waiting for the device");
    return 0;
}

int assay_opencl_drain(assay_dev *dev, assay_err *err)
{
    int result = 0;

    for (int queue = 0; queue < ASSAY_QUEUES; queue++)
        if (assay_opencl_wait(dev, queue, err))
            result = -1;
    return result;
}

static int wait_for_time(assay_dev *dev, int event, cl_ulong *time_ns, assay_err *err)
{
    cl_event marker = dev->events[event];
    cl_int status = clWaitForEvents(1, &marker), outcome = CL_COMPLETE;

    /* A negative outcome is the failure's own code, which says more than the wait's. */
    clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
    if (outcome < 0)
        status = outcome;
    if (status != CL_SUCCESS)
        return assay_opencl_fail(err, dev, status, "waiting for the device");
    *time_ns = 0;
    status =
        clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, sizeof *time_ns, time_ns, NULL);
    /* Some drivers report success and no time. */
    if (status == CL_SUCCESS && *time_ns == 0)
        status = CL_PROFILING_INFO_NOT_AVAILABLE;
    if (status != CL_SUCCESS)
        return assay_opencl_fail(err, dev, status, "reading the device's timer");
    return 0;
}

int assay_opencl_elapsed(assay_dev *dev, int from, int to, double *seconds, assay_err *err)
{
    cl_ulong from_ns, to_ns;

    if (check_marked(dev, from, err) || check_marked(dev, to, err))
        return -1;
    for (int queue = 0; queue < ASSAY_QUEUES; queue++)
        if (flush(dev, queue, err))
            return -1;
    if (wait_for_time(dev, to, &to_ns, err) || wait_for_time(dev, from, &from_ns, err))
        return -1;
    *seconds = 1e-9 * (double)(int64_t)(to_ns - from_ns);
    return 0;
}
