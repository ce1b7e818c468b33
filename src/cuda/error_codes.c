/* The CUDA driver's status codes in words. */
#include "cuda/private.h"

#include <stdio.h>
#include <sys/resource.h>

#define CHECK_CARD "run nvidia-smi, and look for Xid or NVRM in dmesg"
#define KERNEL_FAULT                                                                               \
    "look for Xid in dmesg and try another card: if this one alone fails it is faulty, and if "    \
    "all do, report this"

static const struct meaning {
    CUresult status;
    assay_err_kind kind;
    const char *cause, *remedy;
} meanings[] = {
    { CUDA_ERROR_STUB_LIBRARY, ASSAY_ERR_SELF, "libcuda.so.1 is the toolkit's stub, not a driver",
      "take the toolkit's stubs folder out of LD_LIBRARY_PATH" },
    { CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, ASSAY_ERR_DRIVER,
      "the driver's library and its kernel module are of different versions",
      "reboot to finish a driver update, or take the other libcuda.so.1 out of LD_LIBRARY_PATH" },
    { CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, ASSAY_ERR_DRIVER,
      "the driver's library is newer than its kernel module, which this card does not allow",
      "reboot to finish a driver update, or remove the cuda-compat package" },
    { CUDA_ERROR_SYSTEM_NOT_READY, ASSAY_ERR_DRIVER, "a service that the GPUs need is not ready",
      "on a machine with NVSwitch, start nvidia-fabricmanager of the driver's version" },
    { CUDA_ERROR_NOT_INITIALIZED, ASSAY_ERR_FAILED, "the driver could not initialise", CHECK_CARD },
    { CUDA_ERROR_DEVICE_UNAVAILABLE, ASSAY_ERR_BUSY, "the card is busy or closed to computing",
      "stop the program that has it, and check its compute mode with nvidia-smi" },
    { CUDA_ERROR_DEVICE_NOT_LICENSED, ASSAY_ERR_DRIVER, "the virtual GPU has no licence",
      "check its licence with `nvidia-smi -q`" },
    { CUDA_ERROR_MPS_CONNECTION_FAILED, ASSAY_ERR_SELF, "the MPS server does not answer",
      "restart nvidia-cuda-mps-control, or unset CUDA_MPS_PIPE_DIRECTORY" },
    { CUDA_ERROR_OUT_OF_MEMORY, ASSAY_ERR_BUSY, "out of memory",
      "choose a smaller size, or stop other programs that use the memory" },
    { CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, ASSAY_ERR_SELF,
      "the kernel needs more registers than the card has",
      "build without your own NVCCFLAGS, and report this if it persists" },
    { CUDA_ERROR_UNKNOWN, ASSAY_ERR_FAILED, "the driver failed without saying why",
      "check that the module nvidia_uvm is loaded, " CHECK_CARD },

    /* After one of these, every call in the process gives it again. */
    { CUDA_ERROR_ILLEGAL_ADDRESS, ASSAY_ERR_DEVICE, "a kernel used an illegal address",
      KERNEL_FAULT },
    { CUDA_ERROR_MISALIGNED_ADDRESS, ASSAY_ERR_DEVICE, "a kernel used a misaligned address",
      KERNEL_FAULT },
    { CUDA_ERROR_ILLEGAL_INSTRUCTION, ASSAY_ERR_DEVICE, "a kernel met an illegal instruction",
      KERNEL_FAULT },
    { CUDA_ERROR_HARDWARE_STACK_ERROR, ASSAY_ERR_DEVICE, "a kernel's stack was corrupted",
      KERNEL_FAULT },
    { CUDA_ERROR_INVALID_PC, ASSAY_ERR_DEVICE, "a kernel jumped to an invalid address",
      KERNEL_FAULT },
    { CUDA_ERROR_LAUNCH_FAILED, ASSAY_ERR_DEVICE, "a kernel faulted", KERNEL_FAULT },
    { CUDA_ERROR_ECC_UNCORRECTABLE, ASSAY_ERR_DEVICE,
      "the card's memory had an uncorrectable ECC error",
      "take the card out of service, and see `nvidia-smi -q -d ECC,ROW_REMAPPER`" },
    { CUDA_ERROR_NVLINK_UNCORRECTABLE, ASSAY_ERR_DEVICE, "an NVLink had an uncorrectable error",
      "take the card out of service, and see `nvidia-smi nvlink -e`" },
    { CUDA_ERROR_LAUNCH_TIMEOUT, ASSAY_ERR_DEADLINE,
      "the display's watchdog stopped a kernel that ran too long",
      "choose a smaller size, or a card that drives no display" },
};

static bool is_memory_limited(void)
{
    struct rlimit addresses, data;

    return !getrlimit(RLIMIT_AS, &addresses) && !getrlimit(RLIMIT_DATA, &data) &&
           (addresses.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

void assay_cuda_explain(assay_err *err, CUresult status, const char *format, ...)
{
    const char *name = NULL, *cause = NULL, *remedy = CHECK_CARD;
    assay_err_kind kind = ASSAY_ERR_FAILED;
    char doing[256], code[64];
    va_list args;

    va_start(args, format);
    vsnprintf(doing, sizeof doing, format, args);
    va_end(args);

    /* The stub library answers neither of these. */
    assay_cuda.cuGetErrorName(status, &name);
    assay_cuda.cuGetErrorString(status, &cause);
    if (name)
        assay_print_to(code, sizeof code, "%s", name);
    else
        assay_print_to(code, sizeof code, "CUDA error %d", (int)status);
    for (size_t i = 0; i < ASSAY_COUNT_OF(meanings); i++) {
        if (meanings[i].status == status) {
            kind = meanings[i].kind;
            cause = meanings[i].cause;
            remedy = meanings[i].remedy;
        }
    }
    if (status == CUDA_ERROR_OUT_OF_MEMORY && is_memory_limited()) {
        kind = ASSAY_ERR_SELF;
        remedy = "lift ulimit -v and ulimit -d, since the driver maps all of a card's memory";
    }
    assay_err_set(err, kind, "%s: %s (%s); %s", doing, cause ? cause : "the driver failed", code,
                  remedy);
}
