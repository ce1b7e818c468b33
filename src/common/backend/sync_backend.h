/*
 * The shared part of back ends that call their kernels directly, as C functions. All work is done
 * when its call returns, so queues need no state and events are readings of the host's clock.
 */
#ifndef ASSAY_COMMON_BACKEND_SYNC_BACKEND_H
#define ASSAY_COMMON_BACKEND_SYNC_BACKEND_H

#include "common/abi/backend.h"
#include "common/backend/c_kernel.h"

struct assay_dev {
    assay_info info;
    unsigned variant; /* the highest that its kernels may have */
    double marks_s[ASSAY_EVENTS];
};

struct assay_buf {
    void *address; /* as kernels see it, or the host if `space` is not the device's */
    uint64_t bytes;
    assay_space space;
};

static inline void *assay_direct_address(assay_place place)
{
    return (char *)place.buf->address + place.offset;
}

/*
 * Fills `words`, which has room for ASSAY_MAX_ARGS, for the kernel's `run`. Parameters beyond the
 * list's end are 0. It fails if an argument has another size than its parameter.
 */
int assay_direct_pack(const assay_kernel *kernel, const assay_arg *args, assay_packed_arg *words,
                      assay_err *err);

/* The name, model and memory of the host's processor, as a device that needs no bus. */
void assay_direct_describe_host(assay_info *info);

/* Members of struct assay_backend. `launch` calls the kernel once, as group 0. */
void assay_direct_close(assay_dev *dev);
int assay_direct_image(assay_dev *dev, assay_buf *rows, uint32_t width, uint32_t height,
                       assay_buf **image, assay_err *err);
void *assay_direct_host(assay_buf *buf);
int assay_direct_kernel(assay_dev *dev, const char *name, assay_kernel **kernel, assay_shape *shape,
                        assay_err *err);
int assay_direct_launch(assay_kernel *kernel, int queue, uint64_t groups, const assay_arg *args,
                        assay_err *err);
int assay_direct_mark(assay_dev *dev, int queue, int event, assay_err *err);
int assay_direct_after(assay_dev *dev, int queue, int event, assay_err *err);
int assay_direct_wait(assay_dev *dev, int queue, assay_err *err);
int assay_direct_elapsed(assay_dev *dev, int from, int to, double *seconds, assay_err *err);

/* Those that no back end needs to replace. `open` makes a device with assay_new. */
#define ASSAY_DIRECT_MEMBERS                                                                       \
    .abi = ASSAY_BACKEND_ABI, .close = assay_direct_close, .image = assay_direct_image,            \
    .host = assay_direct_host, .kernel = assay_direct_kernel, .mark = assay_direct_mark,           \
    .after = assay_direct_after, .wait = assay_direct_wait, .elapsed = assay_direct_elapsed

#endif
