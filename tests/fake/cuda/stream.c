/* The fake driver's streams and events. fake.h says how to steer it. */
#include "fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct CUstream_st {
    CUcontext context;
    int number;                     /* in the order of creation */
    const cuuint32_t *_Atomic word; /* the stream is busy while this is under `awaited` */
    _Atomic cuuint32_t awaited;
};

struct CUevent_st {
    CUcontext context;
    int64_t time_ns; /* 0 until it is recorded */
};

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    static int created;

    (void)flags;
    FAKE_NEED_CONTEXT();
    *stream = malloc(sizeof **stream);
    if (!*stream)
        return CUDA_ERROR_OUT_OF_MEMORY;
    **stream = (struct CUstream_st){ .context = fake_context, .number = created++ };
    return CUDA_SUCCESS;
}

void fake_trace(const char *what, CUstream stream, uint64_t size)
{
    const char *start = getenv("FAKE_CUDA_TRACE");
    char path[4096];
    FILE *trace;

    if (!start || !stream)
        return;
    snprintf(path, sizeof path, "%s%d", start, stream->context->card);
    trace = fopen(path, "ae");
    if (!trace)
        return;
    fprintf(trace, "%s %d %llu\n", what, stream->number, (unsigned long long)size);
    fclose(trace);
}

CUresult cuStreamDestroy(CUstream stream)
{
    free(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    *context = stream->context;
    return CUDA_SUCCESS;
}

/* This is how the fake NCCL keeps a stream busy. A later call replaces the wait. */
CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags)
{
    stream->awaited = value;
    stream->word = fake_pointer(address);
    return flags == CU_STREAM_WAIT_VALUE_GEQ ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamQuery(CUstream stream)
{
    if (stream->word && *stream->word < stream->awaited)
        return CUDA_ERROR_NOT_READY;
    return stream->context->sticky;
}

static CUresult check_stream(CUstream stream)
{
    FAKE_NEED_CONTEXT();
    return stream && stream->context == fake_context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

/* Commands run at once, so those that use memory call this to check their stream, and to wait. */
CUresult cuStreamSynchronize(CUstream stream)
{
    while (stream && cuStreamQuery(stream) == CUDA_ERROR_NOT_READY)
        nanosleep(&(struct timespec){ 0, 1000000 }, NULL);
    return check_stream(stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    return event && !flags ? check_stream(stream) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    (void)flags;
    FAKE_NEED_CONTEXT();
    *event = calloc(1, sizeof **event);
    if (!*event)
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*event)->context = fake_context;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    free(event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    struct timespec now;

    if (stream && stream->context != event->context)
        return CUDA_ERROR_INVALID_HANDLE;
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->time_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    return check_stream(stream);
}

CUresult cuEventSynchronize(CUevent event)
{
    FAKE_NEED_CONTEXT();
    if (fake_fault("slow-timer", fake_context->card, NULL)) {
        fake_log("timed", fake_context->card, 0);
        nanosleep(&(struct timespec){ 0, 100000000 }, NULL);
    }
    return event ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventElapsedTime(float *ms, CUevent from, CUevent to)
{
    FAKE_NEED_CONTEXT();
    if (!from->time_ns || !to->time_ns || from->context != to->context)
        return CUDA_ERROR_INVALID_HANDLE;
    *ms = (float)(1e-6 * (double)(to->time_ns - from->time_ns));
    if (fake_fault("fast-timer", fake_context->card, NULL))
        *ms *= 1e-6f;
    if (fake_fault("zero-timer", fake_context->card, NULL))
        *ms = 0;
    if (fake_fault("slow-timer", fake_context->card, NULL))
        *ms = 100;
    return CUDA_SUCCESS;
}
