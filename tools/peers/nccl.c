/*
 * NCCL's calls as nccl-tests makes them, for comparison. `mpirun nccl CASE BYTES` prints the median
 * rate in GB/s, counted as assay counts it, for allreduce, allgather, alltoall or exchange.
 */
#include <cuda.h>
#include <mpi.h>
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "samples.h"

#define MUST(call)                                                                                 \
    do {                                                                                           \
        if (call) {                                                                                \
            fputs("nccl: " #call " failed\n", stderr);                                             \
            MPI_Abort(MPI_COMM_WORLD, 1);                                                          \
        }                                                                                          \
    } while (0)

enum {
    SAMPLES = 21
};

static int rank, ranks;
static ncclComm_t comm;
static CUstream stream;
static float *sent, *received;

static void swap(size_t at, size_t count, int peer)
{
    MUST(ncclSend(sent + at, count, ncclFloat, peer, comm, stream));
    MUST(ncclRecv(received + at, count, ncclFloat, peer, comm, stream));
}

/* Enqueues the operation, and returns the bytes that count. */
static double enqueue(const char *name, size_t floats)
{
    size_t part = floats / (size_t)ranks;
    double bytes = (double)(floats * sizeof(float)), share = (double)(ranks - 1) / ranks;

    MUST(ncclGroupStart());
    if (strcmp(name, "allreduce") == 0) {
        MUST(ncclAllReduce(sent, received, floats, ncclFloat, ncclSum, comm, stream));
        share *= 2;
    } else if (strcmp(name, "allgather") == 0) {
        MUST(ncclAllGather(sent, received, part, ncclFloat, comm, stream));
    } else if (strcmp(name, "alltoall") == 0) {
        for (int peer = 0; peer < ranks; peer++)
            swap((size_t)peer * part, part, peer);
    } else {
        MUST(strcmp(name, "exchange") != 0 || ranks % 2);
        swap(0, floats, rank ^ 1);
        share = 1;
    }
    MUST(ncclGroupEnd());
    return bytes * share;
}

/* Returns the slowest rank's time for one operation. */
static double sample_s(const char *name, size_t floats, int repeats, double *bytes)
{
    double time_s;

    MPI_Barrier(MPI_COMM_WORLD);
    time_s = MPI_Wtime();
    for (int i = 0; i < repeats; i++)
        *bytes = enqueue(name, floats);
    MUST(cuStreamSynchronize(stream));
    time_s = (MPI_Wtime() - time_s) / repeats;
    MPI_Allreduce(MPI_IN_PLACE, &time_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time_s;
}

static void open_card(size_t bytes)
{
    MPI_Comm node;
    CUcontext context = NULL;
    CUdevice device = 0;
    int place, cards;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place);
    MUST(cuInit(0) || cuDeviceGetCount(&cards) || cuDeviceGet(&device, place % cards));
    MUST(cuDevicePrimaryCtxRetain(&context, device) || cuCtxSetCurrent(context));
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    MUST(cuMemAlloc((CUdeviceptr *)&sent, bytes) || cuMemAlloc((CUdeviceptr *)&received, bytes));
    MUST(cuMemsetD8Async((CUdeviceptr)sent, 0x3f, bytes, stream));
}

int main(int argc, char **argv)
{
    size_t floats = argc == 3 ? strtoull(argv[2], NULL, 10) / sizeof(float) : 0;
    double times_s[SAMPLES], bytes = 0;
    ncclUniqueId id;
    int repeats;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (floats < (size_t)ranks || ranks < 2) {
        fputs("usage: mpirun -np RANKS nccl allreduce|allgather|alltoall|exchange BYTES\n", stderr);
        return 2;
    }
    open_card(floats * sizeof(float));
    MUST(rank == 0 && ncclGetUniqueId(&id));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    MUST(ncclCommInitRank(&comm, ranks, id, rank));
    sample_s(argv[1], floats, 2, &bytes);
    repeats = (int)(0.005 / sample_s(argv[1], floats, 2, &bytes)) + 1;
    for (int i = 0; i < SAMPLES; i++)
        times_s[i] = sample_s(argv[1], floats, repeats, &bytes);
    if (rank == 0)
        printf("%g\n", 1e-9 * bytes / median_of(times_s, SAMPLES));
    ncclCommDestroy(comm);
    MPI_Finalize();
    return 0;
}
