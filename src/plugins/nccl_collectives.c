/*
 * Collectives through NCCL. The library is opened here, so that any 2.x of a site serves.
 *
 * The communicators are blocking ones, since NCCL starts a thread for each operation of the other
 * kind, which would be timed. The calls that wait for other ranks on the host therefore run in a
 * thread that can be given up: making a communicator, its first operation, and ending it.
 */
#include "common/abi/collectives.h"

#include <cuda.h>
#include <nccl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#include "common/backend/dlsym.h"
#include "common/util.h"
#include "plugins/nccl_log.h"

/* clang-format off */
#define NCCL_SYMBOLS(X) \
    X(ncclGetVersion) X(ncclGetErrorString) X(ncclGetUniqueId) X(ncclCommInitRank) \
    X(ncclCommInitAll) X(ncclCommDestroy) X(ncclCommAbort) X(ncclCommGetAsyncError) \
    X(ncclAllReduce) X(ncclAllGather) X(ncclGroupStart) X(ncclGroupEnd) X(ncclSend) X(ncclRecv)
#define DRIVER_SYMBOLS(X) \
    X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuStreamGetCtx) X(cuStreamQuery) \
    X(cuGetErrorName)
/* clang-format on */

#define POLL_S 0.001        /* between looks at NCCL's errors */
#define SLOWEST_BYTES_S 2e7 /* a sixth of gigabit Ethernet: work that is slower has stalled */
#define SLOWDOWN 10.0       /* an operation that takes this much longer than before has too */
#define MIN_ENDING_S 5.0    /* NCCL's threads take up to a second to see that they must end */

enum {
    MAX_PENDING = 256 /* operations: a stream that is full would block the next call */
};

_Static_assert(sizeof(ncclUniqueId) == sizeof(assay_nccl_id), "an invitation is NCCL's ID");

typedef struct {
    CUstream stream;
    CUcontext context;
    ncclComm_t comm;
    assay_nccl_buffers buffers;
} card;

typedef ncclResult_t blocking_call(assay_nccl_comm *comm);

struct assay_nccl_comm {
    atomic_int holders; /* the caller, and each thread that is inside NCCL with it */
    ncclUniqueId id;
    int first_rank, ranks;
    double stall_s;
    bool joined, connected;

    assay_nccl_operation operation; /* the latest */
    uint64_t count;
    unsigned pending;   /* operations since the last wait... */
    double first_s;     /* ...which began at this time */
    double operation_s; /* what one took before; 0 if none has been seen */

    bool failed;
    int failed_card;
    assay_err failure;

    int card_count;
    card cards[];
};

#define SYMBOL(name) ASSAY_SYMBOL(library, name),

static struct {
    NCCL_SYMBOLS(ASSAY_SYMBOL_MEMBER)
    DRIVER_SYMBOLS(ASSAY_SYMBOL_MEMBER)
} library;

static char version_text[32];

static const char *const operation_names[] = { "all-reduce", "all-gather", "all-to-all",
                                               "send and receive" };

static int load(bool for_adapters, assay_err *err)
{
    static const assay_symbol nccl[] = { NCCL_SYMBOLS(SYMBOL){ 0 } };
    static const assay_symbol driver[] = { DRIVER_SYMBOLS(SYMBOL){ 0 } };
    int code = 0, major_step;

    if (*version_text)
        return 0;
    if (assay_symbols_load("libnccl.so.2", "2.7", nccl, err) ||
        assay_symbols_load("libcuda.so.1", "CUDA 11", driver, err))
        return -1;
    if (for_adapters)
        setenv("NCCL_MNNVL_ENABLE", "0", 0);
    assay_nccl_log_start();
    library.ncclGetVersion(&code);
    major_step = code < 10000 ? 1000 : 10000; /* up to 2.8, and since */
    assay_print_to(version_text, sizeof version_text, "NCCL %d.%d.%d", code / major_step,
                   code % major_step / 100, code % 100);
    return 0;
}

static const char *version(void)
{
    return version_text;
}

/* NCCL's codes do not tell a lack of memory, or a library that does not suit, from a fault. */
static bool blames_surroundings(const char *warning)
{
    static const char *const signs[] = { "/dev/shm",
                                         "driver version is insufficient",
                                         "no kernel image",
                                         "no socket interface found",
                                         "posix_fallocate",
                                         "invalid device function",
                                         "named symbol not found",
                                         "out of memory",
                                         "Cannot allocate memory" };

    for (size_t i = 0; i < ASSAY_COUNT_OF(signs); i++) {
        if (strstr(warning, signs[i]))
            return true;
    }
    return false;
}

static int check(ncclResult_t result, const char *doing, assay_err *err)
{
    const char *meaning, *advice;
    char warning[400];

    if (result == ncclSuccess)
        return 0;
    meaning = library.ncclGetErrorString(result);
    advice = strstr(meaning, " (run with");
    assay_nccl_log_warning(warning, sizeof warning);
    /* What NCCL refuses to do is no fault of the hardware. */
    assay_err_set(err,
                  result == ncclInvalidUsage || result == ncclInvalidArgument ||
                          blames_surroundings(warning)
                      ? ASSAY_ERR_SELF
                      : ASSAY_ERR_FAILED,
                  "NCCL failed in %s: %.*s%s%s", doing,
                  advice ? (int)(advice - meaning) : (int)strlen(meaning), meaning,
                  *warning ? ": " : "", warning);
    return assay_fail_with_remedy(err, "set NCCL_DEBUG=INFO to see more");
}

static int fail_late(const char *doing, double limit_s, assay_err *err)
{
    assay_err_set(err, ASSAY_ERR_FAILED, "NCCL did not finish %s within %.3g s", doing, limit_s);
    return assay_fail_with_remedy(err, "check the links, or raise --stall if they are that slow");
}

/* Calls that may block. */

typedef struct {
    assay_nccl_comm *comm;
    blocking_call *call;
    ncclResult_t result;
    atomic_bool settled; /* the second of the two threads to set this frees the struct */
} pending_call;

static void let_go(assay_nccl_comm *comm)
{
    if (--comm->holders == 0)
        free(comm);
}

static void *call_main(void *argument)
{
    pending_call *pending = argument;
    assay_nccl_comm *comm = pending->comm;

    library.cuCtxSetCurrent(comm->cards[0].context);
    pending->result = pending->call(comm);
    if (atomic_exchange(&pending->settled, true))
        free(pending);
    let_go(comm);
    return NULL;
}

static int call_within(assay_nccl_comm *comm, blocking_call *call, double limit_s,
                       const char *doing, assay_err *err)
{
    pending_call *pending = ASSAY_CLONE((pending_call){ .comm = comm, .call = call });
    double waited_s = 0;
    ncclResult_t result;
    pthread_t thread;
    int problem;

    comm->holders++;
    if ((problem = pthread_create(&thread, NULL, call_main, pending))) {
        comm->holders--;
        free(pending);
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "cannot start a thread: %s; check this user's limits (ulimit -a)",
                             strerror(problem));
    }
    pthread_detach(thread);
    while (!pending->settled && waited_s < limit_s) {
        double before_s = assay_now_s();

        poll(NULL, 0, 1);
        waited_s += fmin(assay_now_s() - before_s, 1); /* a longer gap is a suspended job */
    }
    if (!atomic_exchange(&pending->settled, true))
        return fail_late(doing, limit_s, err);
    result = pending->result;
    free(pending);
    return check(result, doing, err);
}

static double set_up_limit_s(const assay_nccl_comm *comm)
{
    return comm->stall_s * (3 + log2(comm->ranks));
}

/* One card's abort may wait for the kernels of the others, so they are a group. */
static ncclResult_t abort_cards(assay_nccl_comm *comm)
{
    library.ncclGroupStart();
    for (int i = 0; i < comm->card_count; i++)
        library.ncclCommAbort(comm->cards[i].comm);
    return library.ncclGroupEnd();
}

static ncclResult_t destroy_cards(assay_nccl_comm *comm)
{
    for (int i = 0; i < comm->card_count; i++)
        library.ncclCommDestroy(comm->cards[i].comm);
    return ncclSuccess;
}

static void end_with(assay_nccl_comm *comm, blocking_call *call)
{
    assay_err ignored;

    if (comm->joined)
        call_within(comm, call, fmax(comm->stall_s, MIN_ENDING_S), "ending", &ignored);
    comm->joined = false;
}

/* Aborts the communicator for the error in `err`, or puts an earlier one there. */
static int give_up(assay_nccl_comm *comm, assay_err *err)
{
    if (!comm->failed)
        comm->failure = *err;
    comm->failed = true;
    end_with(comm, abort_cards);
    *err = comm->failure;
    return -1;
}

/* Joining and leaving. */

static int invite(assay_nccl_id *unique_id, assay_err *err)
{
    ncclUniqueId id = { 0 };
    ncclResult_t result = library.ncclGetUniqueId(&id);

    memcpy(unique_id, &id, sizeof id);
    return check(result, "starting", err);
}

static ncclResult_t init_rank(assay_nccl_comm *comm)
{
    return library.ncclCommInitRank(&comm->cards[0].comm, comm->ranks, comm->id, comm->first_rank);
}

static ncclResult_t init_all(assay_nccl_comm *comm)
{
    ncclComm_t *made = assay_new((size_t)comm->card_count, sizeof(ncclComm_t));
    int *ordinals = assay_new((size_t)comm->card_count, sizeof *ordinals);
    ncclResult_t result;

    for (int i = 0; i < comm->card_count; i++) {
        library.cuCtxSetCurrent(comm->cards[i].context);
        library.cuCtxGetDevice(&ordinals[i]);
    }
    result = library.ncclCommInitAll(made, comm->card_count, ordinals);
    for (int i = 0; i < comm->card_count; i++)
        comm->cards[i].comm = made[i];
    free(ordinals);
    free(made);
    return result;
}

static assay_nccl_comm *new_comm(void *const *streams, int card_count, int ranks, double stall_s)
{
    assay_nccl_comm *comm = assay_new(1, sizeof *comm + (size_t)card_count * sizeof(card));

    comm->holders = 1;
    comm->ranks = ranks;
    comm->stall_s = stall_s;
    comm->failed_card = -1;
    comm->card_count = card_count;
    for (int i = 0; i < card_count; i++) {
        comm->cards[i].stream = streams[i];
        library.cuStreamGetCtx(streams[i], &comm->cards[i].context);
    }
    return comm;
}

static int start(assay_nccl_comm *comm, blocking_call *init, assay_nccl_comm **started,
                 assay_err *err)
{
    assay_nccl_log_forget();
    if (call_within(comm, init, set_up_limit_s(comm), "joining the ranks", err)) {
        let_go(comm);
        return -1;
    }
    comm->joined = true;
    *started = comm;
    return 0;
}

static int join(const assay_nccl_id *unique_id, int rank, int count, void *stream, double stall_s,
                assay_nccl_comm **joined, assay_err *err)
{
    assay_nccl_comm *comm = new_comm(&stream, 1, count, stall_s);

    memcpy(&comm->id, unique_id, sizeof comm->id);
    comm->first_rank = rank;
    return start(comm, init_rank, joined, err);
}

static int join_all(void *const *streams, int count, double stall_s, assay_nccl_comm **joined,
                    assay_err *err)
{
    return start(new_comm(streams, count, count, stall_s), init_all, joined, err);
}

static void leave(assay_nccl_comm *comm)
{
    end_with(comm, comm->pending ? abort_cards : destroy_cards);
    let_go(comm);
}

/* Waiting. */

static int check_errors(assay_nccl_comm *comm, assay_err *err)
{
    ncclResult_t first = ncclSuccess;

    for (int i = 0; i < comm->card_count; i++) {
        ncclResult_t state = ncclSuccess;

        library.ncclCommGetAsyncError(comm->cards[i].comm, &state);
        if (state == ncclSuccess)
            continue;
        comm->failed_card = first == ncclSuccess ? i : -1;
        first = first == ncclSuccess ? state : first;
    }
    return check(first, operation_names[comm->operation], err);
}

static double wait_limit_s(const assay_nccl_comm *comm)
{
    bool has_parts =
        comm->operation == ASSAY_NCCL_ALL_GATHER || comm->operation == ASSAY_NCCL_ALL_TO_ALL;
    double bytes = (double)comm->count * sizeof(float) * (has_parts ? comm->ranks : 1);
    double each_s = bytes / SLOWEST_BYTES_S;

    if (comm->operation_s > 0)
        each_s = SLOWDOWN * comm->operation_s;
    return comm->stall_s + comm->pending * each_s;
}

/* It spins, as the driver's own wait does, since the end of a sample is timed. */
static int drain(assay_nccl_comm *comm, assay_err *err)
{
    double limit_s = wait_limit_s(comm), waited_s = 0, looked_s = assay_now_s();

    for (int i = 0; i < comm->card_count;) {
        CUresult status = library.cuStreamQuery(comm->cards[i].stream);
        const char *name = "an unknown error";
        double gap_s;

        if (status == CUDA_SUCCESS) {
            i++;
        } else if (status != CUDA_ERROR_NOT_READY) {
            comm->failed_card = i;
            library.cuGetErrorName(status, &name);
            return assay_fail_as(err, ASSAY_ERR_DEVICE,
                                 "the card failed in NCCL's %s: %s; see the kernel's log (dmesg)",
                                 operation_names[comm->operation], name);
        } else if ((gap_s = assay_now_s() - looked_s) >= POLL_S) {
            looked_s += gap_s;
            waited_s += fmin(gap_s, 1);
            if (check_errors(comm, err))
                return -1;
            if (waited_s > limit_s)
                return fail_late(operation_names[comm->operation], limit_s, err);
        }
    }
    return check_errors(comm, err);
}

static int wait_for(assay_nccl_comm *comm, assay_err *err)
{
    if (comm->failed || drain(comm, err))
        return give_up(comm, err);
    if (comm->pending)
        comm->operation_s = (assay_now_s() - comm->first_s) / comm->pending;
    comm->pending = 0;
    return 0;
}

static int failed_card(const assay_nccl_comm *comm)
{
    return comm->failed_card;
}

/* Operations. */

static ncclResult_t swap(const card *on, uint64_t count, uint64_t at, int to, int from)
{
    ncclResult_t result = library.ncclSend((const float *)on->buffers.from + at, count, ncclFloat,
                                           to, on->comm, on->stream);

    return result != ncclSuccess ? result
                                 : library.ncclRecv((float *)on->buffers.to + at, count, ncclFloat,
                                                    from, on->comm, on->stream);
}

static ncclResult_t enqueue_on(const assay_nccl_comm *comm, int place)
{
    const card *on = &comm->cards[place];
    int rank = comm->first_rank + place;
    ncclResult_t result = ncclSuccess;

    switch (comm->operation) {
    case ASSAY_NCCL_ALL_REDUCE:
        return library.ncclAllReduce(on->buffers.from, on->buffers.to, comm->count, ncclFloat,
                                     ncclSum, on->comm, on->stream);
    case ASSAY_NCCL_ALL_GATHER:
        return library.ncclAllGather(on->buffers.from, on->buffers.to, comm->count, ncclFloat,
                                     on->comm, on->stream);
    case ASSAY_NCCL_SEND_RECEIVE:
        return swap(on, comm->count, 0, (rank + 1) % comm->ranks,
                    (rank + comm->ranks - 1) % comm->ranks);
    case ASSAY_NCCL_ALL_TO_ALL:
        for (int peer = 0; peer < comm->ranks && result == ncclSuccess; peer++)
            result = swap(on, comm->count, (uint64_t)peer * comm->count, peer, peer);
    }
    return result;
}

static ncclResult_t enqueue_group(assay_nccl_comm *comm)
{
    ncclResult_t result = library.ncclGroupStart(), ended;

    for (int i = 0; i < comm->card_count && result == ncclSuccess; i++)
        result = enqueue_on(comm, i);
    ended = library.ncclGroupEnd();
    return result == ncclSuccess ? ended : result;
}

static int enqueue(assay_nccl_comm *comm, assay_nccl_operation operation,
                   const assay_nccl_buffers *buffers, uint64_t count, assay_err *err)
{
    const char *doing = operation_names[operation];
    bool is_new = !comm->connected || operation != comm->operation || count != comm->count;

    if ((comm->failed || comm->pending >= (is_new ? 1 : MAX_PENDING)) && wait_for(comm, err))
        return -1;
    comm->operation = operation;
    comm->count = count;
    for (int i = 0; i < comm->card_count; i++)
        comm->cards[i].buffers = buffers[i];
    if (is_new ? call_within(comm, enqueue_group, set_up_limit_s(comm), doing, err)
               : check(enqueue_group(comm), doing, err))
        return give_up(comm, err);
    if (is_new)
        comm->operation_s = 0;
    comm->connected = true;
    if (comm->pending++ == 0)
        comm->first_s = assay_now_s();
    return 0;
}

const struct assay_collectives assay_collectives = {
    .abi = ASSAY_COLLECTIVES_ABI,
    .load = load,
    .version = version,
    .invite = invite,
    .join = join,
    .join_all = join_all,
    .leave = leave,
    .enqueue = enqueue,
    .wait = wait_for,
    .failed_card = failed_card,
    .route = assay_nccl_log_route,
};
