/* The OpenCL back end: opening and closing a device, and the table that the module exports. */
#include "opencl/private.h"

static void close_device(assay_dev *dev)
{
    if (!dev)
        return;
    for (int queue = 0; queue < ASSAY_QUEUES; queue++)
        if (dev->queues[queue])
            clFinish(dev->queues[queue]);
    for (int event = 0; event < ASSAY_EVENTS; event++)
        if (dev->events[event])
            clReleaseEvent(dev->events[event]);
    assay_opencl_release_programs(dev);
    for (int queue = 0; queue < ASSAY_QUEUES; queue++)
        if (dev->queues[queue])
            clReleaseCommandQueue(dev->queues[queue]);
    if (dev->context)
        clReleaseContext(dev->context);
    free(dev);
}

static cl_int create_queues(assay_dev *dev)
{
    const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
                                                 (cl_context_properties)dev->device.platform, 0 };
    cl_int status;

    dev->context = clCreateContext(properties, 1, &dev->device.id, NULL, NULL, &status);
    for (int queue = 0; queue < ASSAY_QUEUES && status == CL_SUCCESS; queue++)
        dev->queues[queue] =
            clCreateCommandQueue(dev->context, dev->device.id, CL_QUEUE_PROFILING_ENABLE, &status);
    return status;
}

/* The loader would call through a null pointer for the functions that these versions lack. */
static bool too_old(const char *version)
{
    return strstr(version, "OpenCL 1.0") == version || strstr(version, "OpenCL 1.1") == version;
}

/* Only the embedded profile may do without these. In a full one their lack is a fault. */
static const char *optional_part_lacking(cl_device_id id)
{
    char profile[32] = "";

    clGetDeviceInfo(id, CL_DEVICE_PROFILE, sizeof profile - 1, profile, NULL);
    if (strcmp(profile, "EMBEDDED_PROFILE") != 0)
        return NULL;
    if (!assay_opencl_number(id, CL_DEVICE_COMPILER_AVAILABLE))
        return "a compiler";
    return assay_opencl_has(id, "cles_khr_int64") ? NULL : "64-bit integers";
}

static int open_device(uint32_t ordinal, assay_dev **dev, assay_err *err)
{
    assay_opencl_device device;
    const char *lacking;
    assay_dev *made;
    cl_int status;

    if (assay_opencl_find(ordinal, &device, err))
        return -1;
    if (too_old(device.info.runtime))
        return assay_fail_unsupported(err, "install a newer one",
                                      "the driver offers %s, and assay needs OpenCL 1.2",
                                      device.info.runtime);
    lacking = optional_part_lacking(device.id);
    if (lacking)
        return assay_fail_unsupported(err, "choose another device",
                                      "the device has OpenCL's embedded profile, without %s",
                                      lacking);
    made = ASSAY_CLONE((assay_dev){ .device = device });
    assay_opencl_start_programs(made);
    status = create_queues(made);
    if (status != CL_SUCCESS) {
        close_device(made);
        return assay_opencl_fail(err, NULL, status, "opening the device");
    }
    *dev = made;
    return 0;
}

const struct assay_backend assay_backend = {
    .abi = ASSAY_BACKEND_ABI,
    .name = "opencl",
    .list = assay_opencl_list,
    .open = open_device,
    .close = close_device,
    .free_bytes = assay_free_bytes_unknown,
    .alloc = assay_opencl_alloc,
    .image = assay_opencl_image,
    .host = assay_opencl_host,
    .native = assay_opencl_native,
    .release = assay_opencl_release,
    .kernel = assay_opencl_kernel,
    .compile = assay_opencl_compile,
    .copy = assay_opencl_copy,
    .fill = assay_opencl_fill,
    .launch = assay_opencl_launch,
    .mark = assay_opencl_mark,
    .after = assay_opencl_after,
    .wait = assay_opencl_wait,
    .opencl_queue = assay_opencl_queue,
    .elapsed = assay_opencl_elapsed,
    .diagnose = assay_opencl_diagnose,
};
