/* The CUDA back end: opening and closing a device, and the table that the module exports. */
#include "cuda/private.h"

/* Only a header, which finds the profiler when there is one. Some toolkits leave it out. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

static void mark_phase(const char *name)
{
    if (name)
        nvtxRangePushA(name);
    else
        nvtxRangePop();
}
#else
#define mark_phase NULL
#endif

static CUcontext current;

void assay_cuda_use(const assay_dev *dev)
{
    if (current == dev->context)
        return;
    /* If this fails, so does the call that follows it, which is checked. */
    assay_cuda.cuCtxSetCurrent(dev->context);
    current = dev->context;
}

void assay_cuda_close(assay_dev *dev)
{
    if (!dev)
        return;
    assay_cuda_use(dev);
    for (int queue = 0; queue < ASSAY_QUEUES; queue++) {
        if (dev->streams[queue]) {
            assay_cuda.cuStreamSynchronize(dev->streams[queue]);
            assay_cuda.cuStreamDestroy(dev->streams[queue]);
        }
    }
    for (int event = 0; event < ASSAY_EVENTS; event++)
        if (dev->events[event])
            assay_cuda.cuEventDestroy(dev->events[event]);
    assay_cuda_release_programs(dev);
    assay_cuda.cuCtxSetCurrent(NULL);
    current = NULL;
    assay_cuda.cuDevicePrimaryCtxRelease(dev->device);
    free(dev);
}

static CUresult create_queues(assay_dev *dev)
{
    CUresult status = CUDA_SUCCESS;

    assay_cuda_use(dev);
    for (int queue = 0; queue < ASSAY_QUEUES && status == CUDA_SUCCESS; queue++)
        status = assay_cuda.cuStreamCreate(&dev->streams[queue], CU_STREAM_NON_BLOCKING);
    /* Without CU_EVENT_BLOCKING_SYNC a wait may spin, which ends it soonest. */
    for (int event = 0; event < ASSAY_EVENTS && status == CUDA_SUCCESS; event++)
        status = assay_cuda.cuEventCreate(&dev->events[event], CU_EVENT_DEFAULT);
    return status;
}

/* The primary context is the one that NVIDIA's libraries work in. */
static CUresult retain_context(CUdevice device, CUcontext *context)
{
    CUresult status = assay_cuda.cuDevicePrimaryCtxRetain(context, device);

    /* For a card that is closed to computing, this call may give no more than UNKNOWN. */
    if (status == CUDA_ERROR_UNKNOWN &&
        assay_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED)
        return CUDA_ERROR_DEVICE_UNAVAILABLE;
    return status;
}

int assay_cuda_open(uint32_t ordinal, assay_dev **dev, assay_err *err)
{
    CUcontext context;
    CUdevice device;
    CUresult status;
    assay_dev *made;
    int count;

    if (assay_cuda_start(&count, err) || assay_cuda_check_version(err))
        return -1;
    if (ordinal >= (uint32_t)count)
        return assay_fail(err, "CUDA device %u is not there; `assay devices` lists those that are",
                          ordinal);
    status = assay_cuda.cuDeviceGet(&device, (int)ordinal);
    if (status == CUDA_SUCCESS)
        status = retain_context(device, &context);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "opening the device");

    made = ASSAY_CLONE((assay_dev){ .device = device, .context = context });
    made->modules = assay_new(assay_programs_count(), sizeof(CUmodule));
    status = create_queues(made);
    if (status != CUDA_SUCCESS) {
        assay_cuda_close(made);
        return assay_cuda_fail(err, status, "opening the device");
    }
    *dev = made;
    return 0;
}

const struct assay_backend assay_backend = {
    .abi = ASSAY_BACKEND_ABI,
    .name = "cuda",
    .list = assay_cuda_list,
    .open = assay_cuda_open,
    .close = assay_cuda_close,
    .free_bytes = assay_cuda_free_bytes,
    .alloc = assay_cuda_alloc,
    .image = assay_cuda_image,
    .host = assay_cuda_host,
    .native = assay_cuda_native,
    .release = assay_cuda_release,
    .kernel = assay_cuda_kernel,
    .copy = assay_cuda_copy,
    .fill = assay_cuda_fill,
    .launch = assay_cuda_launch,
    .mark = assay_cuda_mark,
    .after = assay_cuda_after,
    .wait = assay_cuda_wait,
    .elapsed = assay_cuda_elapsed,
    .peering = &assay_cuda_peering,
    .cuda_stream = assay_cuda_stream,
    .phase = mark_phase,
    .sharing = &assay_cuda_sharing,
    .graphs = &assay_cuda_graphs,
    .diagnose = assay_cuda_diagnose,
};
