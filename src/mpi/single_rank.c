#include "common/abi/comm.h"
#include "common/util.h"

static int open_alone(bool threaded, int *rank, int *count, assay_comm_lost *lost, assay_err *err)
{
    (void)threaded, (void)lost, (void)err;
    *rank = 0;
    *count = 1;
    return 0;
}

static void close_alone(void)
{
}

static void version(char *text, size_t size)
{
    assay_print_to(text, size, "%s", "");
}

static bool takes_cuda_memory(void)
{
    return false;
}

static bool probe(int tag, int *from, uint64_t *bytes)
{
    (void)tag;
    *from = 0;
    *bytes = 0;
    return false;
}

static void pass(assay_pending **pending)
{
    (void)pending;
}

static void broadcast(void *data, uint64_t bytes, int root, assay_pending **pending)
{
    (void)data, (void)bytes, (void)root, (void)pending;
}

static void all_gather(const void *mine, void *all, uint64_t bytes, assay_pending **pending)
{
    (void)pending;
    memmove(all, mine, bytes);
}

static void all_reduce(const void *mine, void *result, uint64_t count, assay_reduction how,
                       assay_pending **pending)
{
    all_gather(mine, result, count * assay_reduction_bytes(how), pending);
}

static bool test(assay_pending **pending)
{
    (void)pending;
    return true;
}

const struct assay_comm assay_comm_alone = {
    .abi = ASSAY_COMM_ABI,
    .open = open_alone,
    .close = close_alone,
    .abort = _Exit,
    .version = version,
    .takes_cuda_memory = takes_cuda_memory,
    .probe = probe,
    .barrier = pass,
    .broadcast = broadcast,
    .all_gather = all_gather,
    .all_reduce = all_reduce,
    .test = test,
    .wait = pass,
};
