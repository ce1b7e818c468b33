/* OpenCL buffers and images, and the commands that move or set their bytes. */
#include "opencl/private.h"

#include <unistd.h>

enum {
    TEXEL_BYTES = 16,
    FILL_ALIGN = 128 /* the widest pattern that OpenCL allows */
};

#define FILL_PIECE ASSAY_GI /* some drivers count a fill's bytes in 32 bits */

static assay_buf *new_buffer(assay_dev *dev, assay_space space, uint64_t bytes)
{
    if (space == ASSAY_DEVICE)
        dev->held_bytes += bytes;
    return ASSAY_CLONE((assay_buf){ .dev = dev, .space = space, .bytes = bytes });
}

/* OpenCL cannot ask for pinned memory, but drivers pin a mapped buffer of this kind. */
static cl_int pin(assay_buf *buf, size_t size)
{
    assay_dev *dev = buf->dev;
    cl_int status;

    buf->handle = clCreateBuffer(dev->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size,
                                 NULL, &status);
    if (status == CL_SUCCESS)
        buf->host = clEnqueueMapBuffer(dev->queues[0], buf->handle, CL_TRUE,
                                       CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status);
    return status;
}

int assay_opencl_alloc(assay_dev *dev, assay_space space, uint64_t bytes, assay_buf **buf,
                       assay_err *err)
{
    assay_buf *made = new_buffer(dev, space, bytes);
    size_t size = assay_max(bytes, 1);
    const char *kind = "device";
    cl_int status = CL_SUCCESS;
    void *pages = NULL;

    switch (space) {
    case ASSAY_DEVICE:
        made->handle = clCreateBuffer(dev->context, CL_MEM_READ_WRITE, size, NULL, &status);
        break;
    case ASSAY_PINNED:
        kind = "pinned host";
        status = pin(made, size);
        break;
    case ASSAY_PAGEABLE:
        kind = "host";
        if (posix_memalign(&pages, (size_t)sysconf(_SC_PAGESIZE), size))
            status = CL_OUT_OF_HOST_MEMORY;
        made->host = pages;
        break;
    }
    if (status != CL_SUCCESS) {
        assay_opencl_explain(err, dev, status, "allocating %.1f MiB of %s memory",
                             (double)bytes / ASSAY_MI, kind);
        assay_opencl_release(made);
        return -1;
    }
    *buf = made;
    return 0;
}

static int check_image(const assay_dev *dev, uint32_t width, uint32_t height, assay_err *err)
{
    cl_device_id id = dev->device.id;
    size_t max_width = assay_opencl_number(id, CL_DEVICE_IMAGE2D_MAX_WIDTH);
    size_t max_height = assay_opencl_number(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT);

    if (!assay_opencl_number(id, CL_DEVICE_IMAGE_SUPPORT))
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED, "the device has no images");
    if (width > max_width || height > max_height)
        return assay_fail_unsupported(err, "choose a smaller size",
                                      "an image of %u x %u texels exceeds the device's %zu x %zu",
                                      width, height, max_width, max_height);
    return 0;
}

int assay_opencl_image(assay_dev *dev, assay_buf *rows, uint32_t width, uint32_t height,
                       assay_buf **image, assay_err *err)
{
    const cl_image_format format = { CL_RGBA, CL_UNSIGNED_INT32 };
    const cl_image_desc layout = { .image_type = CL_MEM_OBJECT_IMAGE2D,
                                   .image_width = width,
                                   .image_height = height };
    const size_t origin[3] = { 0, 0, 0 }, region[3] = { width, height, 1 };
    assay_buf *made;
    cl_int status;

    /* Either queue may still be writing the rows. */
    if (check_image(dev, width, height, err) || assay_opencl_drain(dev, err))
        return -1;
    made = new_buffer(dev, ASSAY_DEVICE, (uint64_t)width * height * TEXEL_BYTES);
    made->handle = clCreateImage(dev->context, CL_MEM_READ_ONLY, &format, &layout, NULL, &status);
    if (status == CL_SUCCESS)
        status = clEnqueueCopyBufferToImage(dev->queues[0], rows->handle, made->handle, 0, origin,
                                            region, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = clFinish(dev->queues[0]);
    if (status == CL_SUCCESS) {
        *image = made;
        return 0;
    }
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_IMAGE_SIZE)
        assay_err_set(err, ASSAY_ERR_UNSUPPORTED,
                      "the device has no images of %u x %u texels of four 32-bit words", width,
                      height);
    else
        assay_opencl_explain(err, dev, status, "making an image of %u x %u texels", width, height);
    assay_opencl_release(made);
    return -1;
}

void *assay_opencl_host(assay_buf *buf)
{
    return buf->host;
}

assay_native assay_opencl_native(assay_buf *buf)
{
    if (buf->host)
        return (assay_native){ ASSAY_HOST_ADDRESS, buf->host };
    return (assay_native){ ASSAY_OPENCL_BUFFER, buf->handle };
}

void assay_opencl_release(assay_buf *buf)
{
    assay_dev *dev;
    assay_err ignored;

    if (!buf)
        return;
    dev = buf->dev;
    /* A queued copy keeps its device buffer alive, but not its host memory. */
    assay_opencl_drain(dev, &ignored);
    switch (buf->space) {
    case ASSAY_DEVICE:
        dev->held_bytes -= buf->bytes;
        break;
    case ASSAY_PINNED:
        if (buf->host) {
            clEnqueueUnmapMemObject(dev->queues[0], buf->handle, buf->host, 0, NULL, NULL);
            clFinish(dev->queues[0]);
        }
        break;
    case ASSAY_PAGEABLE:
        free(buf->host);
        break;
    }
    if (buf->handle)
        clReleaseMemObject(buf->handle);
    free(buf);
}

static bool holds(assay_place place, uint64_t bytes)
{
    return place.offset <= place.buf->bytes && bytes <= place.buf->bytes - place.offset;
}

int assay_opencl_copy(assay_dev *dev, int queue, assay_place to, assay_place from, uint64_t bytes,
                      assay_err *err)
{
    bool to_device = to.buf->space == ASSAY_DEVICE;
    cl_int status;

    if (to_device == (from.buf->space == ASSAY_DEVICE) || !holds(to, bytes) || !holds(from, bytes))
        return assay_fail_as(err, ASSAY_ERR_SELF, "a copy does not fit its buffers; report this");
    if (bytes == 0)
        return 0;
    dev->unflushed[queue] = true;
    if (to_device)
        status = clEnqueueWriteBuffer(dev->queues[queue], to.buf->handle, CL_FALSE, to.offset,
                                      bytes, from.buf->host + from.offset, 0, NULL, NULL);
    else
        status = clEnqueueReadBuffer(dev->queues[queue], from.buf->handle, CL_FALSE, from.offset,
                                     bytes, to.buf->host + to.offset, 0, NULL, NULL);
    if (status != CL_SUCCESS)
        return assay_opencl_fail(err, dev, status, "copying %s the device",
                                 to_device ? "to" : "from");
    return 0;
}

/*
 * NVIDIA's driver holds a fill's offset in 32 signed bits, and writes outside the buffer past that.
 * So a far part is filled as the start of a sub-buffer.
 */
static cl_int fill_piece(cl_command_queue queue, assay_place to, const uint8_t *pattern,
                         size_t pattern_bytes, uint64_t bytes)
{
    uint64_t inside = to.offset % FILL_PIECE;
    cl_buffer_region region = { to.offset - inside, inside + bytes };
    cl_mem part = to.buf->handle;
    cl_int status = CL_SUCCESS;

    if (region.origin)
        part = clCreateSubBuffer(part, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    if (status != CL_SUCCESS)
        return status;
    status = clEnqueueFillBuffer(queue, part, pattern, pattern_bytes, inside, bytes, 0, NULL, NULL);
    if (region.origin)
        clReleaseMemObject(part); /* it lives until the fill is done */
    return status;
}

int assay_opencl_fill(assay_dev *dev, int queue, assay_place to, uint8_t byte, uint64_t bytes,
                      assay_err *err)
{
    /* A GPU sets 32-bit words at full speed; a CPU's driver may loop over the pattern. */
    size_t wide = dev->device.info.kind == ASSAY_CPU ? FILL_ALIGN : sizeof(cl_uint);
    uint8_t pattern[FILL_ALIGN];

    if (to.buf->space != ASSAY_DEVICE || !holds(to, bytes))
        return assay_fail_as(err, ASSAY_ERR_SELF, "a fill does not fit its buffer; report this");
    memset(pattern, byte, sizeof pattern);
    dev->unflushed[queue] = true;
    while (bytes > 0) {
        uint64_t past = to.offset % FILL_ALIGN;
        bool edge = past != 0 || bytes < FILL_ALIGN;
        uint64_t piece = edge ? assay_min(bytes, FILL_ALIGN - past)
                              : assay_min(bytes - bytes % FILL_ALIGN, FILL_PIECE);
        cl_int status = fill_piece(dev->queues[queue], to, pattern, edge ? 1 : wide, piece);

        if (status != CL_SUCCESS)
            return assay_opencl_fail(err, dev, status, "filling a device buffer");
        to.offset += piece;
        bytes -= piece;
    }
    return 0;
}
