/* CUDA buffers and textures, and the commands that move or set their bytes. */
#include "cuda/private.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    TEXEL_BYTES = 16,
    HUGE_PAGE_BYTES = 2 << 20,
    MIN_REGISTERED_BYTES = 8 * HUGE_PAGE_BYTES
};

uint64_t assay_cuda_free_bytes(assay_dev *dev)
{
    size_t available, total;

    assay_cuda_use(dev);
    return assay_cuda.cuMemGetInfo(&available, &total) == CUDA_SUCCESS ? available : UINT64_MAX;
}

/* The driver pins its own memory page by page, at under 2 GB/s. Huge pages are far quicker. */
static void *pin_huge_pages(const assay_dev *dev, size_t size)
{
    void *host;

    size = assay_divide_up(size, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
    if (size < MIN_REGISTERED_BYTES ||
        !assay_cuda_attribute(dev->device,
                              CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) ||
        posix_memalign(&host, HUGE_PAGE_BYTES, size))
        return NULL;
    if (madvise(host, size, MADV_HUGEPAGE) == 0 &&
        assay_cuda.cuMemHostRegister(
            host, size, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP) == CUDA_SUCCESS)
        return host;
    free(host);
    return NULL;
}

int assay_cuda_alloc(assay_dev *dev, assay_space space, uint64_t bytes, assay_buf **buf,
                     assay_err *err)
{
    size_t size = assay_max(bytes, 1);
    const char *kind = "device";
    CUresult status = CUDA_SUCCESS;
    CUdeviceptr address = 0;
    void *host = NULL;
    bool is_registered = false;

    assay_cuda_use(dev);
    switch (space) {
    case ASSAY_DEVICE:
        status = assay_cuda.cuMemAlloc(&address, size);
        break;
    case ASSAY_PINNED:
        kind = "pinned host";
        is_registered = (host = pin_huge_pages(dev, size)) != NULL;
        if (!is_registered)
            status = assay_cuda.cuMemHostAlloc(&host, size, 0);
        address = (uintptr_t)host; /* with unified addressing, the same on the device */
        break;
    case ASSAY_PAGEABLE:
        if (posix_memalign(&host, (size_t)sysconf(_SC_PAGESIZE), size))
            return assay_fail_as(err, ASSAY_ERR_SELF,
                                 "out of host memory, allocating %.1f MiB; see ulimit -v",
                                 (double)bytes / ASSAY_MI);
        break;
    }
    if (status == CUDA_ERROR_OUT_OF_MEMORY && space == ASSAY_PINNED)
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "out of host memory, pinning %.1f MiB; ask for a smaller size",
                             (double)bytes / ASSAY_MI);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "allocating %.1f MiB of %s memory",
                               (double)bytes / ASSAY_MI, kind);
    *buf = ASSAY_CLONE((assay_buf){ .dev = dev,
                                    .space = space,
                                    .bytes = bytes,
                                    .handle = address,
                                    .host = host,
                                    .is_registered = is_registered });
    return 0;
}

static int check_image(CUdevice device, uint32_t width, uint32_t height, assay_err *err)
{
    uint32_t max_pitch =
        assay_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH);
    uint32_t max_width = (uint32_t)assay_min(
        assay_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH),
        max_pitch / TEXEL_BYTES);
    uint32_t max_height =
        assay_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT);

    if (width > max_width || height > max_height)
        return assay_fail_unsupported(err, "choose a smaller size",
                                      "an image of %u x %u texels exceeds the device's %u x %u",
                                      width, height, max_width, max_height);
    return 0;
}

int assay_cuda_image(assay_dev *dev, assay_buf *rows, uint32_t width, uint32_t height,
                     assay_buf **image, assay_err *err)
{
    const CUDA_TEXTURE_DESC sampling = {
        .addressMode = { CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP,
                         CU_TR_ADDRESS_MODE_CLAMP },
        .filterMode = CU_TR_FILTER_MODE_POINT,
        .flags = CU_TRSF_READ_AS_INTEGER,
    };
    CUDA_RESOURCE_DESC source;
    CUtexObject texture;
    CUresult status;

    /* Either queue may still be writing the rows. */
    if (check_image(dev->device, width, height, err) || assay_cuda_drain(dev, err))
        return -1;
    /* An initialiser need not clear the reserved bytes of the union. */
    memset(&source, 0, sizeof source);
    source.resType = CU_RESOURCE_TYPE_PITCH2D;
    source.res.pitch2D.devPtr = rows->handle;
    source.res.pitch2D.format = CU_AD_FORMAT_UNSIGNED_INT32;
    source.res.pitch2D.numChannels = 4;
    source.res.pitch2D.width = width;
    source.res.pitch2D.height = height;
    source.res.pitch2D.pitchInBytes = (size_t)width * TEXEL_BYTES;
    status = assay_cuda.cuTexObjectCreate(&texture, &source, &sampling, NULL);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "making an image of %u x %u texels", width, height);
    *image = ASSAY_CLONE(
        (assay_buf){ .dev = dev, .space = ASSAY_DEVICE, .is_image = true, .handle = texture });
    return 0;
}

void *assay_cuda_host(assay_buf *buf)
{
    return buf->host;
}

assay_native assay_cuda_native(assay_buf *buf)
{
    if (buf->host)
        return (assay_native){ ASSAY_HOST_ADDRESS, buf->host };
    /* A library works in the context that it finds current. */
    assay_cuda_use(buf->dev);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (assay_native){ ASSAY_CUDA_ADDRESS, (void *)(uintptr_t)buf->handle };
}

void assay_cuda_release(assay_buf *buf)
{
    assay_err ignored;

    if (!buf)
        return;
    /* Queued work may still use it. */
    assay_cuda_drain(buf->dev, &ignored);
    if (buf->is_registered)
        assay_cuda.cuMemHostUnregister(buf->host);
    if (buf->is_image)
        assay_cuda.cuTexObjectDestroy(buf->handle);
    else if (buf->space == ASSAY_DEVICE)
        assay_cuda.cuMemFree(buf->handle);
    else if (buf->space == ASSAY_PINNED && !buf->is_registered)
        assay_cuda.cuMemFreeHost(buf->host);
    else
        free(buf->host);
    free(buf);
}

static bool holds(assay_place place, uint64_t bytes)
{
    return place.offset <= place.buf->bytes && bytes <= place.buf->bytes - place.offset;
}

int assay_cuda_copy(assay_dev *dev, int queue, assay_place to, assay_place from, uint64_t bytes,
                    assay_err *err)
{
    bool to_device = to.buf->space == ASSAY_DEVICE;
    CUresult status;

    if (to_device == (from.buf->space == ASSAY_DEVICE) || !holds(to, bytes) || !holds(from, bytes))
        return assay_fail_as(err, ASSAY_ERR_SELF, "a copy does not fit its buffers; report this");
    if (bytes == 0)
        return 0;
    assay_cuda_use(dev);
    if (to_device)
        status = assay_cuda.cuMemcpyHtoDAsync(
            to.buf->handle + to.offset, from.buf->host + from.offset, bytes, dev->streams[queue]);
    else
        status = assay_cuda.cuMemcpyDtoHAsync(
            to.buf->host + to.offset, from.buf->handle + from.offset, bytes, dev->streams[queue]);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "copying %s the device", to_device ? "to" : "from");
    return 0;
}

int assay_cuda_fill(assay_dev *dev, int queue, assay_place to, uint8_t byte, uint64_t bytes,
                    assay_err *err)
{
    CUresult status;

    if (to.buf->space == ASSAY_PAGEABLE || !holds(to, bytes))
        return assay_fail_as(err, ASSAY_ERR_SELF, "a fill does not fit its buffer; report this");
    if (bytes == 0)
        return 0;
    assay_cuda_use(dev);
    status =
        assay_cuda.cuMemsetD8Async(to.buf->handle + to.offset, byte, bytes, dev->streams[queue]);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "filling a device buffer");
    return 0;
}
