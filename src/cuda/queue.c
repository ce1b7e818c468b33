/* Launches, events and waits on CUDA's streams. All of this is on the timed path. */
#include "cuda/private.h"

int assay_cuda_launch(assay_kernel *kernel, int queue, uint64_t groups, const assay_arg *args,
                      assay_err *err)
{
    void *values[ASSAY_MAX_ARGS] = { 0 };
    CUresult status;

    if (groups == 0 || groups > INT32_MAX)
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "kernel %s cannot run as %" PRIu64 " groups, as CUDA allows 1 to %d; "
                             "choose another size",
                             kernel->name, groups, INT32_MAX);
    for (size_t i = 0; i < ASSAY_MAX_ARGS && (args[i].buf || args[i].size); i++)
        values[i] = args[i].size ? (void *)&args[i].value : &args[i].buf->handle;
    assay_cuda_use(kernel->dev);
    status = assay_cuda.cuLaunchKernel(kernel->function, (unsigned)groups, 1, 1,
                                       kernel->shape.group, 1, 1, kernel->local_bytes,
                                       kernel->dev->streams[queue], values, NULL);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "launching kernel %s", kernel->name);
    return 0;
}

int assay_cuda_mark(assay_dev *dev, int queue, int event, assay_err *err)
{
    CUresult status;

    assay_cuda_use(dev);
    status = assay_cuda.cuEventRecord(dev->events[event], dev->streams[queue]);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "marking a time");
    dev->marked[event] = true;
    return 0;
}

/* The driver would treat such an event as already over. */
static int check_marked(const assay_dev *dev, int event, assay_err *err)
{
    if (!dev->marked[event])
        return assay_fail_as(err, ASSAY_ERR_SELF, "event %d was never marked; report this", event);
    return 0;
}

int assay_cuda_after_peer(assay_dev *dev, int queue, assay_dev *peer, int event, assay_err *err)
{
    CUresult status;

    if (check_marked(peer, event, err))
        return -1;
    assay_cuda_use(dev);
    status = assay_cuda.cuStreamWaitEvent(dev->streams[queue], peer->events[event], 0);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "making one queue wait for another");
    return 0;
}

int assay_cuda_after(assay_dev *dev, int queue, int event, assay_err *err)
{
    return assay_cuda_after_peer(dev, queue, dev, event, err);
}

void *assay_cuda_stream(assay_dev *dev, int queue)
{
    assay_cuda_use(dev);
    return dev->streams[queue];
}

int assay_cuda_wait(assay_dev *dev, int queue, assay_err *err)
{
    CUresult status;

    assay_cuda_use(dev);
    status = assay_cuda.cuStreamSynchronize(dev->streams[queue]);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "waiting for the device");
    return 0;
}

int assay_cuda_drain(assay_dev *dev, assay_err *err)
{
    int result = 0;

    for (int queue = 0; queue < ASSAY_QUEUES; queue++)
        if (assay_cuda_wait(dev, queue, err))
            result = -1;
    return result;
}

int assay_cuda_elapsed(assay_dev *dev, int from, int to, double *seconds, assay_err *err)
{
    CUresult status;
    float ms;

    if (check_marked(dev, from, err) || check_marked(dev, to, err))
        return -1;
    assay_cuda_use(dev);
    status = assay_cuda.cuEventSynchronize(dev->events[to]);
    /* On another stream, `from` need not be over yet. */
    if (status == CUDA_SUCCESS)
        status = assay_cuda.cuEventSynchronize(dev->events[from]);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "waiting for the device");
    status = assay_cuda.cuEventElapsedTime(&ms, dev->events[from], dev->events[to]);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "reading the device's timer");
    *seconds = 1e-3 * (double)ms;
    return 0;
}
