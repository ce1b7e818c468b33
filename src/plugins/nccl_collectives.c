/* Collectives through NCCL. The library is opened here, so that any 2.x of a site serves. */
#include "common/abi/collectives.h"

#include <nccl.h>

#include "common/backend/dlsym.h"
#include "common/util.h"

/* clang-format off */
#define SYMBOLS(X) \
    X(ncclGetErrorString) X(ncclGetUniqueId) X(ncclCommInitRank) X(ncclCommDestroy) \
    X(ncclAllReduce) X(ncclAllGather) X(ncclGroupStart) X(ncclGroupEnd) X(ncclSend) X(ncclRecv)
/* clang-format on */

_Static_assert(sizeof(ncclUniqueId) == sizeof(assay_nccl_id), "an invitation is NCCL's ID");

struct assay_nccl_comm {
    ncclComm_t comm;
    int count;
};

#define SYMBOL(name) ASSAY_SYMBOL(nccl, name),

static struct {
    SYMBOLS(ASSAY_SYMBOL_MEMBER)
} nccl;

static int load(assay_err *err)
{
    static const assay_symbol symbols[] = { SYMBOLS(SYMBOL){ 0 } };

    return assay_symbols_load("libnccl.so.2", "2.7", symbols, err);
}

static int check(ncclResult_t result, const char *doing, assay_err *err)
{
    if (result == ncclSuccess)
        return 0;
    return assay_fail(err, "NCCL failed in %s: %s; set NCCL_DEBUG=WARN to see why", doing,
                      nccl.ncclGetErrorString(result));
}

static int invite(assay_nccl_id *unique_id, assay_err *err)
{
    ncclUniqueId id = { 0 };
    ncclResult_t result = nccl.ncclGetUniqueId(&id);

    memcpy(unique_id, &id, sizeof id);
    return check(result, "starting", err);
}

static int join(const assay_nccl_id *unique_id, int rank, int count, assay_nccl_comm **nccl_comm,
                assay_err *err)
{
    ncclUniqueId id;
    ncclComm_t comm;

    memcpy(&id, unique_id, sizeof id);
    if (check(nccl.ncclCommInitRank(&comm, count, id, rank), "joining the ranks", err))
        return -1;
    *nccl_comm = ASSAY_CLONE((assay_nccl_comm){ comm, count });
    return 0;
}

static void leave(assay_nccl_comm *nccl_comm)
{
    nccl.ncclCommDestroy(nccl_comm->comm);
    free(nccl_comm);
}

static int all_reduce(assay_nccl_comm *nccl_comm, const void *from, void *to, uint64_t count,
                      void *stream, assay_err *err)
{
    return check(nccl.ncclAllReduce(from, to, count, ncclFloat, ncclSum, nccl_comm->comm, stream),
                 "all-reduce", err);
}

static int all_gather(assay_nccl_comm *nccl_comm, const void *from, void *to, uint64_t count,
                      void *stream, assay_err *err)
{
    return check(nccl.ncclAllGather(from, to, count, ncclFloat, nccl_comm->comm, stream),
                 "all-gather", err);
}

static int all_to_all(assay_nccl_comm *nccl_comm, const void *from, void *to, uint64_t count,
                      void *stream, assay_err *err)
{
    ncclResult_t result = nccl.ncclGroupStart(), ended;

    for (int rank = 0; rank < nccl_comm->count && result == ncclSuccess; rank++) {
        uint64_t at = (uint64_t)rank * count;

        result = nccl.ncclSend((const float *)from + at, count, ncclFloat, rank, nccl_comm->comm,
                               stream);
        if (result == ncclSuccess)
            result =
                nccl.ncclRecv((float *)to + at, count, ncclFloat, rank, nccl_comm->comm, stream);
    }
    ended = nccl.ncclGroupEnd();
    return check(result == ncclSuccess ? ended : result, "all-to-all", err);
}

const struct assay_collectives assay_collectives = {
    ASSAY_COLLECTIVES_ABI, load, invite, join, leave, all_reduce, all_gather, all_to_all,
};
