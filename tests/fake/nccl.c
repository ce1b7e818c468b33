/*
 * A stand-in for libnccl.so.2, beside the fake driver, whose memory is the host's. It moves floats
 * through the MPI that the process has started, or copies them if there is one rank.
 *
 *   FAKE_NCCL_FAULT    short: the last float that it should receive is left out
 *                      fail: all-reduce returns an error
 */
#include <mpi.h>
#include <nccl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    TAG = 30000,
    MAX_RANKS = 8
};

/* The header leaves their arguments open. */
ncclResult_t ncclGroupStart(void); /* NOLINT(readability-redundant-declaration) */
ncclResult_t ncclGroupEnd(void);   /* NOLINT(readability-redundant-declaration) */

static int my_rank, ranks, request_count;
static MPI_Request requests[2 * MAX_RANKS];
static const void *to_myself;
static float *last, kept;

static bool planted(const char *fault)
{
    const char *wanted = getenv("FAKE_NCCL_FAULT");

    return wanted && strcmp(wanted, fault) == 0;
}

static void note_last(void *to, size_t count)
{
    last = (float *)to + count - 1;
    kept = *last;
}

static ncclResult_t finish(void)
{
    if (planted("short"))
        *last = kept;
    return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result)
{
    return result == ncclSystemError ? "unhandled system error" : "invalid argument";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *uniqueId)
{
    memset(uniqueId, 'x', sizeof *uniqueId);
    return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int nranks, ncclUniqueId commId, int rank)
{
    *comm = NULL;
    my_rank = rank;
    ranks = nranks;
    return commId.internal[127] == 'x' && ranks <= MAX_RANKS ? ncclSuccess : ncclInvalidArgument;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    (void)comm;
    return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream)
{
    (void)comm;
    if (planted("fail"))
        return ncclSystemError;
    if (datatype != ncclFloat || op != ncclSum || !stream)
        return ncclInvalidArgument;
    note_last(recvbuff, count);
    if (ranks == 1)
        memcpy(recvbuff, sendbuff, count * sizeof(float));
    else
        MPI_Allreduce(sendbuff, recvbuff, (int)count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    return finish();
}

ncclResult_t ncclAllGather(const void *sendbuff, void *recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream)
{
    (void)datatype, (void)comm, (void)stream;
    note_last(recvbuff, sendcount * (size_t)ranks);
    if (ranks == 1)
        memcpy(recvbuff, sendbuff, sendcount * sizeof(float));
    else
        MPI_Allgather(sendbuff, (int)sendcount, MPI_FLOAT, recvbuff, (int)sendcount, MPI_FLOAT,
                      MPI_COMM_WORLD);
    return finish();
}

ncclResult_t ncclGroupStart(void)
{
    request_count = 0;
    return ncclSuccess;
}

ncclResult_t ncclSend(const void *sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    (void)datatype, (void)comm, (void)stream;
    if (peer == my_rank)
        to_myself = sendbuff;
    else
        MPI_Isend(sendbuff, (int)count, MPI_FLOAT, peer, TAG, MPI_COMM_WORLD,
                  &requests[request_count++]);
    return ncclSuccess;
}

ncclResult_t ncclRecv(void *recvbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    (void)datatype, (void)comm, (void)stream;
    note_last(recvbuff, count);
    if (peer == my_rank)
        memcpy(recvbuff, to_myself, count * sizeof(float));
    else
        MPI_Irecv(recvbuff, (int)count, MPI_FLOAT, peer, TAG, MPI_COMM_WORLD,
                  &requests[request_count++]);
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void)
{
    if (request_count)
        MPI_Waitall(request_count, requests, MPI_STATUSES_IGNORE);
    return finish();
}
