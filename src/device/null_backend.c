#include "device/inventory.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/text.h"

/* A buffer is its own address. */
static int alloc(assay_dev *dev, assay_space space, uint64_t bytes, assay_buf **buf, assay_err *err)
{
    void *address;

    (void)dev, (void)space;
    if (posix_memalign(&address, (size_t)sysconf(_SC_PAGESIZE), bytes))
        return assay_fail(err, "out of host memory for %s; ask for a smaller size",
                          assay_text_bytes(bytes).text);
    *buf = address;
    return 0;
}

static void *host(assay_buf *buf)
{
    return buf;
}

static void release(assay_buf *buf)
{
    free(buf);
}

static int copy(assay_dev *dev, int queue, assay_place to, assay_place from, uint64_t bytes,
                assay_err *err)
{
    (void)dev, (void)queue, (void)err;
    memcpy((char *)to.buf + to.offset, (char *)from.buf + from.offset, bytes);
    return 0;
}

static int fill(assay_dev *dev, int queue, assay_place to, uint8_t byte, uint64_t bytes,
                assay_err *err)
{
    (void)dev, (void)queue, (void)err;
    memset((char *)to.buf + to.offset, byte, bytes);
    return 0;
}

static int wait_for(assay_dev *dev, int queue, assay_err *err)
{
    (void)dev, (void)queue, (void)err;
    return 0;
}

const struct assay_backend assay_null_backend = {
    .abi = ASSAY_BACKEND_ABI,
    .name = "host",
    .free_bytes = assay_free_bytes_unknown,
    .alloc = alloc,
    .host = host,
    .release = release,
    .copy = copy,
    .fill = fill,
    .wait = wait_for,
};

assay_info assay_host_info(void)
{
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);

    return (assay_info){ .kind = ASSAY_CPU,
                         .memory_bytes = bytes,
                         .max_buffer_bytes = bytes,
                         .shares_host_memory = true,
                         .is_host = true };
}
