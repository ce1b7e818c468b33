/*
 * The shared part of back ends that call their kernels directly, as C functions. All work is done
 * when its call returns, so queues need no state and events are readings of the host's clock.
 */
#pragma once

#include "common/backend/c_kernel.h"

struct assay_dev {
    assay_info info;
    unsigned variant; /* the highest ASSAY_VARIANT that the device may run */
    double marks_s[ASSAY_EVENTS];
};

struct assay_buf {
    void *address; /* as kernels see it, or the host if `space` is not the device's */
    uint64_t bytes;
    assay_space space;
};

static inline void *assay_sync_address(assay_place place)
{
    return (char *)place.buf->address + place.offset;
}

/*
 * Fills `words`, which has room for ASSAY_MAX_ARGS, for the kernel's `run`. Parameters beyond the
 * list's end are 0. Fails if an argument has another size than its parameter.
 */
int assay_sync_pack(const assay_kernel *kernel, const assay_arg *args, assay_packed_arg *words,
                    assay_err *err);

/* Describes the host's processor, with its name, model and memory, as a device without a bus. */
void assay_sync_describe_host(assay_info *info);

/* The functions below are members of struct assay_backend. `launch` calls the kernel once, as group
 * 0. */
void assay_sync_close(assay_dev *dev);
int assay_sync_image(assay_dev *dev, assay_buf *rows, uint32_t width, uint32_t height,
                     assay_buf **image, assay_err *err);
void *assay_sync_host(assay_buf *buf);
int assay_sync_kernel(assay_dev *dev, const char *name, assay_kernel **kernel, assay_shape *shape,
                      assay_err *err);
int assay_sync_launch(assay_kernel *kernel, int queue, uint64_t groups, const assay_arg *args,
                      assay_err *err);
int assay_sync_mark(assay_dev *dev, int queue, int event, assay_err *err);
int assay_sync_after(assay_dev *dev, int queue, int event, assay_err *err);
int assay_sync_wait(assay_dev *dev, int queue, assay_err *err);
int assay_sync_elapsed(assay_dev *dev, int from, int to, double *seconds, assay_err *err);

/* The members that no back end needs to replace. `open` must make the device with assay_new. */
#define ASSAY_SYNC_MEMBERS                                                                         \
    .abi = ASSAY_BACKEND_ABI, .free_bytes = assay_free_bytes_unknown, .close = assay_sync_close,   \
    .image = assay_sync_image, .host = assay_sync_host, .kernel = assay_sync_kernel,               \
    .mark = assay_sync_mark, .after = assay_sync_after, .wait = assay_sync_wait,                   \
    .elapsed = assay_sync_elapsed
