/* NVIDIA's driver library, opened at run time so that the module loads where there is none. */
#pragma once

#include <cuda.h>

#include "common/backend/dlsym.h"

/*
 * cuda.h's macros turn some of these names into versioned ones, such as cuMemAlloc_v2, both here
 * and where they are called. Each must be in the first driver of the toolkit's major version, and
 * those needed to list in much older ones too.
 */
#define ASSAY_CUDA_TO_LIST(X)                                                                      \
    X(cuInit)                                                                                      \
    X(cuDriverGetVersion)                                                                          \
    X(cuGetErrorName)                                                                              \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceTotalMem)
#define ASSAY_CUDA_TO_RUN(X)                                                                       \
    X(cuDeviceGetUuid_v2)                                                                          \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxRelease)                                                                   \
    X(cuCtxSetCurrent)                                                                             \
    X(cuDeviceCanAccessPeer)                                                                       \
    X(cuCtxEnablePeerAccess)                                                                       \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamSynchronize)                                                                         \
    X(cuStreamWaitEvent)                                                                           \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventRecord)                                                                               \
    X(cuEventSynchronize)                                                                          \
    X(cuEventElapsedTime)                                                                          \
    X(cuMemGetInfo)                                                                                \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemHostAlloc)                                                                              \
    X(cuMemFreeHost)                                                                               \
    X(cuMemcpyDtoH)                                                                                \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyPeerAsync)                                                                           \
    X(cuMemsetD8Async)                                                                             \
    X(cuTexObjectCreate)                                                                           \
    X(cuTexObjectDestroy)                                                                          \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleGetGlobal)                                                                           \
    X(cuFuncSetAttribute)                                                                          \
    X(cuLaunchKernel)

/* A member is NULL until assay_cuda_load, and afterwards if the driver lacks it. */
extern struct assay_cuda_driver {
    ASSAY_CUDA_TO_LIST(ASSAY_SYMBOL_MEMBER)
    ASSAY_CUDA_TO_RUN(ASSAY_SYMBOL_MEMBER)
} assay_cuda;

/* Loads the driver's library, which touches no card. */
int assay_cuda_load(assay_err *err);

extern void *assay_cuda_library; /* the loaded library's handle, for dlsym */

/* Loads and initialises the driver, and returns its number of devices: at least one. */
int assay_cuda_start(int *device_count, assay_err *err);

/* Returns the newest CUDA that a loaded driver offers, as 1000 * major + 10 * minor. */
int assay_cuda_version(void);

#define VERSION_PARTS(version) (version) / 1000, (version) % 1000 / 10

/* Fails if a loaded driver can list devices but cannot run this build's kernels. */
int assay_cuda_check_version(assay_err *err);
