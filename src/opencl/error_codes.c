/* OpenCL's status codes in words. */
#include "opencl/private.h"

#include <stdio.h>

#define LESS_MEMORY "choose a smaller size, or stop other programs that use the memory"
#define CHECK_DEVICE "look for the driver's messages in dmesg, and try another device"
#define REPORT "update the OpenCL driver, and report this if it persists"

#define NAMED(status) status, #status

static const struct meaning {
    assay_err_kind kind;
    cl_int status;
    const char *name, *cause, *remedy;
} meanings[] = {
    { ASSAY_ERR_BUSY, NAMED(CL_DEVICE_NOT_AVAILABLE), "the device is not available",
      "stop any program that has it to itself" },
    { ASSAY_ERR_DRIVER, NAMED(CL_COMPILER_NOT_AVAILABLE), "the driver has no compiler",
      "install the whole OpenCL driver" },
    { ASSAY_ERR_BUSY, NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE), "out of device memory",
      LESS_MEMORY },
    { ASSAY_ERR_FAILED, NAMED(CL_OUT_OF_RESOURCES),
      "out of device memory or registers, or a kernel faulted",
      "choose a smaller size, and look for the driver's messages in dmesg" },
    { ASSAY_ERR_SELF, NAMED(CL_OUT_OF_HOST_MEMORY), "out of host memory", LESS_MEMORY },
    { ASSAY_ERR_SELF, NAMED(CL_MAP_FAILURE), "out of memory that the host can map", LESS_MEMORY },
    { ASSAY_ERR_SELF, NAMED(CL_INVALID_BUFFER_SIZE), "the device allows no buffer this large",
      "choose a smaller size" },
    { ASSAY_ERR_FAILED, NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
      "the driver kept no time for the work", REPORT },
    { ASSAY_ERR_FAILED, NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      "earlier work on the device failed", CHECK_DEVICE },
    { ASSAY_ERR_FAILED, NAMED(CL_INVALID_COMMAND_QUEUE),
      "the queue was lost, as it is after a kernel faults", CHECK_DEVICE },
    { ASSAY_ERR_SELF, NAMED(CL_INVALID_WORK_GROUP_SIZE),
      "the device cannot run this kernel's groups", REPORT },
    { ASSAY_ERR_SELF, NAMED(CL_INVALID_GLOBAL_WORK_SIZE), "the device cannot run this many threads",
      "choose a smaller size" },
    { ASSAY_ERR_SELF, NAMED(CL_INVALID_ARG_SIZE), "an argument has the wrong size", REPORT },
    { ASSAY_ERR_SELF, NAMED(CL_INVALID_MEM_OBJECT), "a buffer is of the wrong kind", REPORT },
    { ASSAY_ERR_SELF, NAMED(CL_INVALID_BUILD_OPTIONS), "the compiler refused its options", REPORT },
    { ASSAY_ERR_FAILED, NAMED(CL_INVALID_VALUE), "the driver refused a value", REPORT },
};

static const struct meaning *meaning_of(cl_int status)
{
    for (size_t i = 0; i < ASSAY_COUNT_OF(meanings); i++)
        if (meanings[i].status == status)
            return &meanings[i];
    return NULL;
}

void assay_opencl_explain(assay_err *err, const assay_dev *dev, cl_int status, const char *format,
                          ...)
{
    const struct meaning *meaning = meaning_of(status);
    char doing[256], held[96] = "";
    va_list args;

    va_start(args, format);
    vsnprintf(doing, sizeof doing, format, args);
    va_end(args);

    /* Drivers allocate on first use, so the call that fails need not be the one that asked. */
    if (dev && (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES))
        assay_print_to(held, sizeof held, ", with %.1f MiB of the device's %.1f MiB asked for",
                       (double)dev->held_bytes / ASSAY_MI,
                       (double)dev->device.info.memory_bytes / ASSAY_MI);
    if (meaning)
        assay_err_set(err, meaning->kind, "%s: %s (%s)%s; %s", doing, meaning->cause, meaning->name,
                      held, meaning->remedy);
    else
        assay_err_set(err, ASSAY_ERR_FAILED, "%s: the OpenCL driver gave error %d; " CHECK_DEVICE,
                      doing, status);
    /* A CPU's memory is the host's. */
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE && dev && dev->device.info.kind == ASSAY_CPU)
        err->kind = ASSAY_ERR_SELF;
}
