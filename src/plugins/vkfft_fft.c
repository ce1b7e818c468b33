/* fft through VkFFT, which is all in its header, and writes a kernel for each size and device. */
#include "common/abi/mathlib.h"

#define CL_TARGET_OPENCL_VERSION 120
#define VKFFT_BACKEND 3 /* OpenCL */
#include <vkFFT.h>

#include "common/util.h"

/* VkFFT keeps pointers to these members. */
struct assay_routine {
    VkFFTApplication application;
    bool planned;
    int direction;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem input, output;
    uint64_t bytes;
};

static int check(VkFFTResult result, const char *doing, assay_err *err)
{
    switch (result) {
    case VKFFT_SUCCESS:
        return 0;
    case VKFFT_ERROR_UNSUPPORTED_RADIX:
    case VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH:
        return assay_fail_unsupported(err, "choose other --points",
                                      "VkFFT has no transform of this size");
    case VKFFT_ERROR_MALLOC_FAILED:
    case VKFFT_ERROR_FAILED_TO_ALLOCATE:
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "VkFFT ran out of memory in %s; ask for a smaller size", doing);
    default:
        return assay_fail(err,
                          "VkFFT failed in %s with status %d, which vkFFT.h names; update the "
                          "driver, or build with a later VkFFT",
                          doing, (int)result);
    }
}

static int find_device(assay_routine *routine, bool fp64, assay_err *err)
{
    cl_device_fp_config doubles = 0;

    if (clGetCommandQueueInfo(routine->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                              &routine->device, NULL) != CL_SUCCESS ||
        clGetCommandQueueInfo(routine->queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                              &routine->context, NULL) != CL_SUCCESS)
        return assay_fail(err, "the driver does not tell whose queue it is; update it");
    clGetDeviceInfo(routine->device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    if (fp64 && !doubles)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED, "the device has no fp64");
    return 0;
}

static int prepare(const assay_lib_problem *lib_problem, void *queue, assay_routine **made,
                   assay_lib_plan *lib_plan, assay_err *err)
{
    assay_routine *routine = *made = assay_new(1, sizeof *routine);
    bool fp64 = lib_problem->precision == ASSAY_IN_FP64;
    int version = VkFFTGetVersion();
    VkFFTConfiguration wanted = { .FFTdim = 1,
                                  .size = { lib_problem->length },
                                  .numberBatches = lib_problem->batch,
                                  .doublePrecision = fp64,
                                  .makeForwardPlanOnly = !lib_problem->inverse,
                                  .makeInversePlanOnly = lib_problem->inverse,
                                  .isInputFormatted = 1, /* its word for an input that is apart */
                                  .device = &routine->device,
                                  .context = &routine->context,
                                  .inputBuffer = &routine->input,
                                  .buffer = &routine->output,
                                  .inputBufferSize = &routine->bytes,
                                  .bufferSize = &routine->bytes };

    assay_print_to(lib_plan->version, sizeof lib_plan->version, "VkFFT %d.%d.%d", version / 10000,
                   version / 100 % 100, version % 100);
    lib_plan->candidates = 1;
    routine->queue = queue;
    routine->direction = lib_problem->inverse ? 1 : -1;
    routine->bytes =
        lib_problem->length * lib_problem->batch * 2 * (fp64 ? sizeof(double) : sizeof(float));
    /* If it fails, it cleans up by itself. */
    routine->planned = !find_device(routine, fp64, err) &&
                       !check(initializeVkFFT(&routine->application, wanted), "planning", err);
    return routine->planned ? 0 : -1;
}

static int enqueue(assay_routine *routine, unsigned candidate, void *queue,
                   const assay_operands *operands, assay_err *err)
{
    VkFFTLaunchParams launch = { .commandQueue = &routine->queue,
                                 .inputBuffer = &routine->input,
                                 .buffer = &routine->output };

    (void)candidate, (void)queue;
    routine->input = operands->inputs[0];
    routine->output = operands->output;
    return check(VkFFTAppend(&routine->application, routine->direction, &launch), "transforming",
                 err);
}

static void release(assay_routine *routine)
{
    if (routine->planned)
        deleteVkFFT(&routine->application);
    free(routine);
}

const struct assay_library assay_library = { ASSAY_LIBRARY_ABI, prepare, enqueue, release };
