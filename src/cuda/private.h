/* What the files of the CUDA device layer share. backend.h describes the operations. */
#pragma once

#include <cuda.h>

#include "common/abi/backend.h"
#include "common/backend/dlsym.h"
#include "common/util.h"

/* NVIDIA's driver library, opened at run time so that the module loads where there is none. */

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
    X(cuMemHostRegister)                                                                           \
    X(cuMemHostUnregister)                                                                         \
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
    X(cuStreamBeginCapture)                                                                        \
    X(cuStreamEndCapture)                                                                          \
    X(cuGraphInstantiate)                                                                          \
    X(cuGraphDestroy)                                                                              \
    X(cuGraphLaunch)                                                                               \
    X(cuGraphExecDestroy)                                                                          \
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

struct assay_kernel {
    assay_dev *dev;
    CUfunction function;
    assay_shape shape;
    uint32_t local_bytes; /* that each launch must ask for */
    char *name;
    assay_kernel *next;
};

struct assay_dev {
    CUdevice device;
    CUcontext context;
    CUstream streams[ASSAY_QUEUES];
    CUevent events[ASSAY_EVENTS];
    bool marked[ASSAY_EVENTS];
    CUmodule *modules; /* one for each of assay_programs; NULL until it is needed */
    assay_kernel *kernels;
};

struct assay_buf {
    assay_dev *dev;
    assay_space space;
    bool is_image;
    bool is_registered; /* pinned memory that is from malloc, and not from the driver */
    uint64_t bytes;
    unsigned long long handle;      /* what a kernel is given: a CUdeviceptr or a CUtexObject */
    char *host;                     /* NULL if on the device */
    CUgraphicsResource gl_resource; /* NULL unless it is borrowed from OpenGL */
};

/* error_codes.c makes an error of a driver's status. The text says what was being done. */
void assay_cuda_explain(assay_err *err, CUresult status, const char *format, ...)
    ASSAY_PRINTF(3, 4);
#define assay_cuda_fail(...) (assay_cuda_explain(__VA_ARGS__), -1)

/* backend.c. assay_cuda_use makes the device's context current, if another one was. */
void assay_cuda_use(const assay_dev *dev);
int assay_cuda_open(uint32_t ordinal, assay_dev **dev, assay_err *err);
void assay_cuda_close(assay_dev *dev);

/* diagnose.c */
int assay_cuda_diagnose(const assay_diag_sink *sink);

/* graph.c */
extern const struct assay_graphs assay_cuda_graphs;

/* list_devices.c */
int assay_cuda_list(assay_info **devices, size_t *count, assay_err *err);
uint32_t assay_cuda_attribute(CUdevice device, CUdevice_attribute what); /* 0 if the query fails */
uint32_t assay_cuda_capability(CUdevice device);                         /* 10 * major + minor */

/* memory.c */
uint64_t assay_cuda_free_bytes(assay_dev *dev);
int assay_cuda_alloc(assay_dev *dev, assay_space space, uint64_t bytes, assay_buf **buf,
                     assay_err *err);
int assay_cuda_image(assay_dev *dev, assay_buf *rows, uint32_t width, uint32_t height,
                     assay_buf **image, assay_err *err);
void *assay_cuda_host(assay_buf *buf);
assay_native assay_cuda_native(assay_buf *buf);
void assay_cuda_release(assay_buf *buf);
int assay_cuda_copy(assay_dev *dev, int queue, assay_place to, assay_place from, uint64_t bytes,
                    assay_err *err);
int assay_cuda_fill(assay_dev *dev, int queue, assay_place to, uint8_t byte, uint64_t bytes,
                    assay_err *err);

/* peer_access.c */
extern const struct assay_peering assay_cuda_peering;

/* program.c */
void assay_cuda_release_programs(assay_dev *dev);
int assay_cuda_kernel(assay_dev *dev, const char *name, assay_kernel **kernel, assay_shape *shape,
                      assay_err *err);

/* queue.c */
int assay_cuda_launch(assay_kernel *kernel, int queue, uint64_t groups, const assay_arg *args,
                      assay_err *err);
int assay_cuda_mark(assay_dev *dev, int queue, int event, assay_err *err);
int assay_cuda_after(assay_dev *dev, int queue, int event, assay_err *err);
int assay_cuda_after_peer(assay_dev *dev, int queue, assay_dev *peer, int event, assay_err *err);
void *assay_cuda_stream(assay_dev *dev, int queue);
int assay_cuda_wait(assay_dev *dev, int queue, assay_err *err);
int assay_cuda_drain(assay_dev *dev, assay_err *err); /* waits for every queue */
int assay_cuda_elapsed(assay_dev *dev, int from, int to, double *seconds, assay_err *err);

/* gl_interop.c */
extern const struct assay_sharing assay_cuda_sharing;
