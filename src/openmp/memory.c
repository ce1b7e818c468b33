/* Buffers. Every space is the host's memory. */
#include "openmp/private.h"

#include <sys/mman.h>
#include <unistd.h>

int assay_openmp_alloc(assay_dev *dev, assay_space space, uint64_t bytes, assay_buf **buf,
                       assay_err *err)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), whole_pages = bytes / page * page;
    void *address;

    (void)dev;
    if (posix_memalign(&address, bytes >= ASSAY_OPENMP_HUGE_PAGE ? ASSAY_OPENMP_HUGE_PAGE : page,
                       bytes))
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "out of host memory; stop the other programs that use it, or ask "
                             "for a smaller size");
    /* Pages that the allocator has used before would stay near whoever touched them then. */
    madvise(address, whole_pages, MADV_DONTNEED);
    if (bytes >= ASSAY_OPENMP_HUGE_PAGE)
        madvise(address, whole_pages, MADV_HUGEPAGE);
    assay_openmp_bind(address, whole_pages);
    *buf = ASSAY_CLONE((assay_buf){ address, bytes, space });
    return 0;
}

void assay_openmp_release(assay_buf *buf)
{
    free(buf->address);
    free(buf);
}

/*
 * By this thread alone. The harness makes or checks data between copies, with threads of its own,
 * and a team that had just worked would be spinning on their cores.
 */
int assay_openmp_copy(assay_dev *dev, int queue, assay_place to, assay_place from, uint64_t bytes,
                      assay_err *err)
{
    (void)dev, (void)queue, (void)err;
    memcpy(assay_sync_address(to), assay_sync_address(from), bytes);
    return 0;
}

/* Equal runs, as the kernels take them: a page lies near the thread that touches it first. */
ASSAY_KERNEL(fill_bytes, 1, 1, 1, (char *, to), (uint64_t, bytes), (uint32_t, byte))
{
    uint64_t first = bytes * my.group / my.groups;

    memset(to + first, (int)byte, bytes * (my.group + 1) / my.groups - first);
}

int assay_openmp_fill(assay_dev *dev, int queue, assay_place to, uint8_t byte, uint64_t bytes,
                      assay_err *err)
{
    assay_buf part = { .address = assay_sync_address(to) };
    const assay_arg args[] = { { .buf = &part },
                               { .size = sizeof(uint64_t), .value.u64 = bytes },
                               { .size = sizeof(uint32_t), .value.u32 = byte },
                               { 0 } };

    return assay_openmp_launch(&fill_bytes_kernel, queue, dev->info.threads, args, err);
}
