/* The fake driver's memory, copies and textures. fake.h says how to steer it. */
#include "fake.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/*
 * As on a real card, a block is aligned, and a small overrun lands in slack rather than faulting.
 * A header is kept in the bytes before it.
 */
enum {
    ALIGN = 512
};

struct header {
    size_t bytes;
    CUcontext owner;
};

static struct header *header_of(CUdeviceptr address)
{
    return fake_pointer(address - ALIGN);
}

bool fake_can_read(CUdeviceptr block)
{
    CUcontext owner = header_of(block)->owner;

    return owner == fake_context || fake_context->peers >> (unsigned)owner->card & 1;
}

static uint64_t free_bytes(void)
{
    long all_mib = (long)(fake_memory_bytes() >> 20);

    return ((uint64_t)fake_number("FAKE_CUDA_FREE_MIB", all_mib) << 20) - fake_context->used_bytes;
}

CUresult cuMemGetInfo(size_t *available, size_t *total)
{
    FAKE_NEED_CONTEXT();
    *available = free_bytes();
    *total = fake_memory_bytes();
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    void *block;

    FAKE_NEED_CONTEXT();
    if (bytes == 0)
        return CUDA_ERROR_INVALID_VALUE;
    fake_log("alloc", fake_context->card, bytes);
    if (fake_fault("oom", fake_context->card, NULL) || bytes > free_bytes() ||
        posix_memalign(&block, ALIGN, ALIGN + bytes + ALIGN))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *(struct header *)block = (struct header){ bytes, fake_context };
    fake_context->used_bytes += bytes;
    *address = (uintptr_t)block + ALIGN;
    return CUDA_SUCCESS;
}

/* Frees even after a sticky error, so that a leak checker sees only the caller's leaks. */
CUresult cuMemFree(CUdeviceptr address)
{
    struct header *block = header_of(address);

    if (!fake_context)
        return CUDA_ERROR_INVALID_CONTEXT;
    block->owner->used_bytes -= block->bytes;
    free(block);
    return fake_context->sticky;
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags)
{
    (void)flags;
    FAKE_NEED_CONTEXT();
    return posix_memalign(memory, 4096, bytes) ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *memory)
{
    free(memory);
    FAKE_NEED_CONTEXT();
    return CUDA_SUCCESS;
}

CUresult cuMemHostRegister(void *memory, size_t bytes, unsigned flags)
{
    (void)flags;
    FAKE_NEED_CONTEXT();
    return memory && bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostUnregister(void *memory)
{
    FAKE_NEED_CONTEXT();
    return memory ? CUDA_SUCCESS : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

/* Spared by skip-copy, because this is how a kernel's shape is read. */
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
    FAKE_NEED_CONTEXT();
    memcpy(to, fake_pointer(from), bytes);
    return CUDA_SUCCESS;
}

static CUresult copy(void *to, const void *from, size_t bytes, CUstream stream)
{
    CUresult status = cuStreamSynchronize(stream);

    if (status == CUDA_SUCCESS && !fake_fault("skip-copy", fake_context->card, NULL))
        memcpy(to, from, bytes);
    return status;
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    fake_trace("to-host", stream, bytes);
    return copy(to, fake_pointer(from), bytes, stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    fake_trace("to-card", stream, bytes);
    return copy(fake_pointer(to), from, bytes, stream);
}

/*
 * Only from the start of one block to the start of another, on the card that is said to hold it.
 * As in CUDA, the copy needs no peer access.
 */
CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t bytes, CUstream stream)
{
    CUresult status = cuStreamSynchronize(stream);

    if (status != CUDA_SUCCESS)
        return status;
    if (header_of(to)->owner != to_context || header_of(from)->owner != from_context ||
        bytes > header_of(to)->bytes || bytes > header_of(from)->bytes)
        return CUDA_ERROR_INVALID_VALUE;
    if (fake_link_fault("peer-hang", from_context, to_context))
        fake_hang(from_context->card);
    if (fake_link_fault("peer-slow", from_context, to_context) ||
        fake_link_fault("peer-slow", to_context, from_context))
        nanosleep(&(struct timespec){ 0, 5000000 }, NULL);
    memcpy(fake_pointer(to), fake_pointer(from),
           bytes - fake_link_fault("peer-short", to_context, from_context));
    if (fake_link_fault("peer-flip", from_context, to_context))
        ((unsigned char *)fake_pointer(to))[bytes / 2] ^= 4;
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream)
{
    CUresult status = cuStreamSynchronize(stream);

    if (status == CUDA_SUCCESS)
        memset(fake_pointer(to), byte, bytes);
    return status;
}

/* No fake kernel reads a texture, so this only checks the description. */
CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *source,
                           const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view)
{
    CUdeviceptr rows = source->res.pitch2D.devPtr;
    size_t pitch = source->res.pitch2D.pitchInBytes;

    FAKE_NEED_CONTEXT();
    if (source->resType != CU_RESOURCE_TYPE_PITCH2D || source->flags || view || rows % ALIGN ||
        pitch % 32 || sampling->filterMode != CU_TR_FILTER_MODE_POINT ||
        pitch * source->res.pitch2D.height > header_of(rows)->bytes)
        return CUDA_ERROR_INVALID_VALUE;
    *texture = ~rows;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectDestroy(CUtexObject texture)
{
    FAKE_NEED_CONTEXT();
    return ~texture % ALIGN ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}
