/*
 * A stand-in for libnccl.so.2 (2.28.9), beside the fake driver, whose memory is the host's. The
 * ranks of a communicator, in one process or several, pass their floats through a file in memory.
 * An operation is done when its group ends. One that cannot be leaves the stream busy until
 * ncclCommAbort, as NCCL's kernel would. The log has NCCL's lines, under NCCL_DEBUG and
 * NCCL_DEBUG_FILE. Two ranks of a process, or with one NCCL_HOSTID, may not share a card.
 *
 *   FAKE_NCCL_FAULT    short: the last float that it should receive is left out
 *                      flip: a bit of what it sends is wrong
 *                      slow: each operation takes 50 ms longer
 *                      fail: all-reduce returns an error
 *                      fail-init, hang-init: making the communicator fails, or never returns
 *                      no-shm: making it fails, as in a container whose /dev/shm is small
 *                      hang-connect: the first operation's call returns only upon an abort
 *                      hang: operations never end, and nothing is reported
 *                      async: they never end, and ncclCommGetAsyncError reports it
 *                      kill: the process gets SIGKILL
 *   FAKE_NCCL_CARD     limits the fault to the card of this number
 *   FAKE_NCCL_AFTER    limits the last three to a communicator's operations after so many (0)
 *   FAKE_NCCL_NET      between processes: IB (card N has mlx5_N, with GPUDirect), staged (without),
 *                      Socket, or MNNVL. NCCL_IB_DISABLE and NCCL_MNNVL_ENABLE apply.
 *   FAKE_NCCL_ADAPTER  the number of the adapter that it takes, in place of its card's
 */
#include <cuda.h>
#include <fcntl.h>
#include <nccl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_RANKS = 16,
    MAX_CALLS = 2 * MAX_RANKS * MAX_RANKS, /* in a group */
    ADAPTERS = 8,
    FIRST_BUS = 0x3b
};

/* The header leaves their arguments open. */
ncclResult_t ncclGroupStart(void); /* NOLINT(readability-redundant-declaration) */
ncclResult_t ncclGroupEnd(void);   /* NOLINT(readability-redundant-declaration) */

/* The start of the file. After it, each pair of ranks has a place for a message. */
struct board {
    struct {
        atomic_int pid, card, barriers;
        atomic_bool stuck, gone;
        char host[64];
    } ranks[MAX_RANKS];
};

struct ncclComm {
    struct board *board;
    int file, rank, ranks, card, operations;
    bool between_processes, stalled;
    ncclResult_t error;
    atomic_bool aborted, inside;
    CUstream stream; /* that a stall holds up */
};

typedef struct {
    enum {
        REDUCE,
        GATHER,
        SEND,
        RECEIVE
    } kind;
    const float *from;
    float *to;
    size_t count;
    int peer;
    ncclComm_t comm;
    CUstream stream;
} call;

static _Thread_local call calls[MAX_CALLS];
static _Thread_local int call_count, depth;

static long number(const char *variable, long preset)
{
    const char *text = getenv(variable);

    return text && *text ? strtol(text, NULL, 10) : preset;
}

static bool is_set_to(const char *variable, const char *value)
{
    const char *text = getenv(variable);

    return text && strcasecmp(text, value) == 0;
}

static bool planted(const char *fault, int card)
{
    return is_set_to("FAKE_NCCL_FAULT", fault) && number("FAKE_NCCL_CARD", card) == card;
}

static __attribute__((format(printf, 2, 3))) void say(bool warns, const char *format, ...)
{
    static FILE *log;
    const char *path = getenv("NCCL_DEBUG_FILE");
    char text[512];
    va_list args;

    if (!is_set_to("NCCL_DEBUG", "INFO") && !(warns && is_set_to("NCCL_DEBUG", "WARN")))
        return;
    if (!log && !(path && (log = fopen(path, "we"))))
        log = stdout;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(log,
            warns ? "\n[2026-01-01 00:00:00] node:%d:%d [0] transport/net_ib.cc:2458 NCCL WARN %s\n"
                  : "node:%d:%d [0] NCCL INFO %s\n",
            (int)getpid(), (int)gettid(), text);
    fflush(log);
}

ncclResult_t ncclGetVersion(int *version)
{
    *version = NCCL_VERSION(2, 28, 9);
    return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result)
{
    switch (result) {
    case ncclSystemError:
        return "unhandled system error (run with NCCL_DEBUG=INFO for details)";
    case ncclRemoteError:
        return "remote process exited or there was a network error";
    case ncclInvalidUsage:
        return "invalid usage (run with NCCL_DEBUG=WARN for details)";
    case ncclInternalError:
        return "internal error - please report this issue to the NCCL developers";
    default:
        return "invalid argument (run with NCCL_DEBUG=WARN for details)";
    }
}

/* Communicators. */

ncclResult_t ncclGetUniqueId(ncclUniqueId *uniqueId)
{
    int file = memfd_create("nccl", MFD_CLOEXEC);

    if (file < 0 || ftruncate(file, sizeof(struct board)))
        return ncclSystemError;
    snprintf(uniqueId->internal, sizeof uniqueId->internal, "/proc/%d/fd/%d", (int)getpid(), file);
    return ncclSuccess;
}

static bool uses_sockets(void)
{
    return is_set_to("FAKE_NCCL_NET", "Socket") || number("NCCL_IB_DISABLE", 0);
}

/* NCCL lists a process's adapters once. */
static void list_adapters(void)
{
    static bool listed;
    char list[256] = "";

    for (int i = 0; i < number("FAKE_CUDA_DEVICES", 1) && i < ADAPTERS; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), " [%d]mlx5_%d:1/IB", i, i);
    if (!listed && uses_sockets())
        say(false, "NET/Socket : Using [0]eth0:10.0.0.1<0>");
    else if (!listed)
        say(false, "NET/IB : Using%s [RO]; OOB eth0:10.0.0.1<0>", list);
    listed = true;
    say(false, "Using network %s", uses_sockets() ? "Socket" : "IB");
}

static void free_comm(ncclComm_t comm)
{
    munmap(comm->board, sizeof *comm->board);
    close(comm->file);
    free(comm);
}

static ncclResult_t enter(ncclComm_t *made, int ranks, const ncclUniqueId *id, int rank,
                          CUdevice device)
{
    const char *host = getenv("NCCL_HOSTID");
    struct board *board;
    int bus = 0, file;

    if (ranks < 1 || ranks > MAX_RANKS || rank < 0 || rank >= ranks ||
        cuDeviceGetAttribute(&bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device))
        return ncclInvalidArgument;
    list_adapters();
    while (planted("hang-init", bus - FIRST_BUS))
        pause();
    if ((file = open(id->internal, O_RDWR | O_CLOEXEC)) < 0)
        return ncclRemoteError;
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (board == MAP_FAILED || !(*made = malloc(sizeof **made)))
        abort();
    **made = (struct ncclComm){ board, file, rank, ranks, .card = bus - FIRST_BUS };
    if (planted("fail-init", bus - FIRST_BUS) || planted("no-shm", bus - FIRST_BUS)) {
        say(true, "%s",
            planted("no-shm", bus - FIRST_BUS)
                ? "Error while creating shared memory segment /dev/shm/nccl-cjY8K5 "
                  "(size 10617216), error: No space left on device (28)"
                : "Call to ibv_create_cq failed with error Cannot allocate memory");
        board->ranks[rank].gone = true;
        free_comm(*made);
        *made = NULL;
        return ncclSystemError;
    }
    snprintf(board->ranks[rank].host, sizeof board->ranks[rank].host, "%s", host ? host : "");
    board->ranks[rank].card = bus - FIRST_BUS;
    board->ranks[rank].pid = getpid();
    return ncclSuccess;
}

/* Without NCCL_HOSTID, processes count as hosts, since the MPI shim gives each node all cards. */
static ncclResult_t await_others(ncclComm_t comm)
{
    for (int rank = 0; rank < comm->ranks; rank++) {
        const __typeof__(comm->board->ranks[0]) *other = &comm->board->ranks[rank];

        while (!other->pid && !other->gone)
            usleep(200);
        if (!other->pid)
            return ncclRemoteError;
        comm->between_processes |= other->pid != getpid();
        if (rank != comm->rank && other->card == comm->card &&
            (other->pid == getpid() || (*other->host && is_set_to("NCCL_HOSTID", other->host)))) {
            say(true, "Duplicate GPU detected : rank %d and rank %d both on CUDA device %x000",
                comm->rank, rank, FIRST_BUS + comm->card);
            return ncclInvalidUsage;
        }
    }
    return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int nranks, ncclUniqueId commId, int rank)
{
    CUdevice device;
    ncclResult_t result;

    if (cuCtxGetDevice(&device))
        return ncclUnhandledCudaError;
    if ((result = enter(comm, nranks, &commId, rank, device)))
        return result;
    if ((result = await_others(*comm))) {
        free_comm(*comm);
        *comm = NULL;
    }
    return result;
}

ncclResult_t ncclCommInitAll(ncclComm_t *comm, int ndev, const int *devlist)
{
    ncclUniqueId id;
    ncclResult_t result = ncclGetUniqueId(&id);
    int made = 0;

    while (!result && made < ndev &&
           !(result = enter(&comm[made], ndev, &id, made, devlist ? devlist[made] : made)))
        made++;
    for (int i = 0; !result && i < ndev; i++)
        result = await_others(comm[i]);
    while (result && made--)
        free_comm(comm[made]);
    return result;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *asyncError)
{
    *asyncError = comm->error;
    for (int rank = 0; rank < comm->ranks && comm->stalled && comm->between_processes; rank++) {
        if (comm->board->ranks[rank].gone)
            *asyncError = ncclRemoteError;
    }
    return ncclSuccess;
}

/* The fake driver keeps a stream busy until this word is at least the value that it waits for. */
static CUresult hold_stream(CUstream stream, cuuint32_t value)
{
    static const cuuint32_t zero;

    return cuStreamWaitValue32(stream, (CUdeviceptr)(uintptr_t)&zero, value,
                               CU_STREAM_WAIT_VALUE_GEQ);
}

ncclResult_t ncclCommAbort(ncclComm_t comm)
{
    if (!comm)
        return ncclSuccess;
    comm->aborted = true;
    comm->board->ranks[comm->rank].gone = true;
    while (comm->inside)
        usleep(200);
    if (comm->stalled)
        hold_stream(comm->stream, 0);
    free_comm(comm);
    return ncclSuccess;
}

/* Unlike an abort, this waits for the communicator's kernels. */
ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    while (comm && comm->stalled)
        pause();
    return ncclCommAbort(comm);
}

/* Operations. */

static void log_channels(const struct ncclComm *comm)
{
    int peer = (comm->rank + 1) % comm->ranks, card = comm->board->ranks[peer].card;
    long adapter = number("FAKE_NCCL_ADAPTER", comm->card % ADAPTERS);
    bool nvlink = is_set_to("FAKE_NCCL_NET", "MNNVL") && number("NCCL_MNNVL_ENABLE", 2);
    char way[64] = "NET/Socket/0";

    if (!uses_sockets())
        snprintf(way, sizeof way, "NET/IB/%ld%s", adapter,
                 is_set_to("FAKE_NCCL_NET", "staged") ? "" : "/GDRDMA");
    for (int channel = 0; channel < 2 && comm->ranks > 1; channel++) {
        if (nvlink || !comm->between_processes) {
            say(false, "Channel %02d/0 : %d[%d] -> %d[%d] via P2P/%s", channel, comm->rank,
                comm->card, peer, card, comm->between_processes ? "MNNVL" : "direct pointer");
            continue;
        }
        say(false, "Channel %02d/1 : %d[%d] -> %d[%d] [receive] via %s/Shared", channel, peer, card,
            comm->rank, comm->card, way);
        say(false, "Channel %02d/1 : %d[%d] -> %d[%d] [send] via %s/Shared", channel, comm->rank,
            comm->card, peer, card, way);
    }
}

static void stall(ncclComm_t comm, ncclResult_t error)
{
    comm->board->ranks[comm->rank].stuck = true;
    comm->error = error;
    comm->stalled = true;
    hold_stream(comm->stream, 1);
}

static void begin(ncclComm_t comm)
{
    bool is_due = comm->operations >= number("FAKE_NCCL_AFTER", 0);

    if (comm->operations++ == 0)
        log_channels(comm);
    while (planted("hang-connect", comm->card) && !comm->aborted)
        usleep(1000);
    if (planted("slow", comm->card))
        usleep(50000);
    if (is_due && planted("kill", comm->card))
        raise(SIGKILL);
    if (is_due && planted("hang", comm->card))
        stall(comm, ncclSuccess);
    if (is_due && planted("async", comm->card)) {
        say(true,
            "NET/IB: Got completion from peer 10.0.0.2<40000> with status=12 opcode=129 "
            "len=0 vendor err 129 (Send) hca mlx5_%d",
            comm->card);
        stall(comm, ncclRemoteError);
    }
}

/* A rank that has left is an error of the network. One that is stuck just holds this one up. */
static void await_barrier(ncclComm_t comm)
{
    int due = comm->board->ranks[comm->rank].barriers;

    for (int rank = 0; rank < comm->ranks; rank++) {
        const __typeof__(comm->board->ranks[0]) *other = &comm->board->ranks[rank];

        while (!comm->stalled && !comm->aborted && other->barriers < due) {
            bool stuck = other->stuck, gone = other->gone || kill(other->pid, 0);

            if (other->barriers < due && (stuck || gone))
                stall(comm, gone && comm->between_processes ? ncclRemoteError : ncclSuccess);
            usleep(50);
        }
    }
}

static void barrier(ncclComm_t *comms, int count)
{
    for (int i = 0; i < count; i++)
        comms[i]->board->ranks[comms[i]->rank].barriers += !comms[i]->stalled;
    for (int i = 0; i < count; i++)
        await_barrier(comms[i]);
}

static off_t place_of(int from, int to)
{
    return (off_t)(1 + from * MAX_RANKS + to) << 32;
}

static void post(const call *one)
{
    const struct ncclComm *comm = one->comm;
    off_t at = place_of(comm->rank, one->kind == SEND ? one->peer : comm->rank);
    size_t bytes = one->count * sizeof(float);
    unsigned char spoilt = ((const unsigned char *)one->from)[2] ^ 1;

    if (pwrite(comm->file, one->from, bytes, at) != (ssize_t)bytes ||
        (planted("flip", comm->card) && pwrite(comm->file, &spoilt, 1, at + 2) != 1))
        abort();
}

static void fetch(const call *one, int from, float *to)
{
    size_t bytes = one->count * sizeof(float);
    off_t at = place_of(from, one->kind == RECEIVE ? one->comm->rank : from);

    if (pread(one->comm->file, to, bytes, at) != (ssize_t)bytes)
        abort();
}

static void collect(const call *one)
{
    int ranks = one->comm->ranks;
    float *last = one->to + one->count * (one->kind == GATHER ? (size_t)ranks : 1) - 1,
          kept = *last;
    float *terms = one->kind == REDUCE ? malloc(one->count * sizeof *terms) : NULL;

    fetch(one, one->kind == RECEIVE ? one->peer : 0, one->to);
    for (int rank = 1; rank < ranks && one->kind != RECEIVE; rank++) {
        fetch(one, rank, terms ? terms : one->to + (size_t)rank * one->count);
        for (size_t i = 0; terms && i < one->count; i++)
            one->to[i] += terms[i];
    }
    free(terms);
    if (planted("short", one->comm->card))
        *last = kept;
}

static ncclResult_t run_group(void)
{
    ncclComm_t comms[MAX_RANKS];
    ncclResult_t result = ncclSuccess;
    int count = 0;

    for (int i = 0; i < call_count; i++) {
        if (!atomic_exchange(&calls[i].comm->inside, true))
            comms[count++] = calls[i].comm;
        calls[i].comm->stream = calls[i].stream;
    }
    for (int i = 0; i < count; i++)
        begin(comms[i]);
    for (int i = 0; i < call_count; i++) {
        if (calls[i].kind != RECEIVE && !calls[i].comm->stalled)
            post(&calls[i]);
    }
    barrier(comms, count);
    for (int i = 0; i < call_count; i++) {
        if (calls[i].kind != SEND && !calls[i].comm->stalled && !calls[i].comm->aborted)
            collect(&calls[i]);
    }
    barrier(comms, count);
    call_count = 0;
    for (int i = 0; i < count; i++) {
        result = comms[i]->aborted ? ncclInternalError : result;
        comms[i]->inside = false;
    }
    return result;
}

ncclResult_t ncclGroupStart(void)
{
    depth++;
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void)
{
    if (depth == 0)
        return ncclInvalidUsage;
    return --depth ? ncclSuccess : run_group();
}

static ncclResult_t add(call one, ncclDataType_t datatype)
{
    if (datatype != ncclFloat || !one.comm || !one.stream || !one.count || one.peer < 0 ||
        one.peer >= one.comm->ranks || call_count == MAX_CALLS)
        return ncclInvalidArgument;
    calls[call_count++] = one;
    return depth ? ncclSuccess : run_group();
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream)
{
    if (op != ncclSum)
        return ncclInvalidArgument;
    if (planted("fail", comm->card))
        return ncclSystemError;
    return add((call){ REDUCE, sendbuff, recvbuff, count, 0, comm, stream }, datatype);
}

ncclResult_t ncclAllGather(const void *sendbuff, void *recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream)
{
    return add((call){ GATHER, sendbuff, recvbuff, sendcount, 0, comm, stream }, datatype);
}

ncclResult_t ncclSend(const void *sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    return add((call){ SEND, sendbuff, NULL, count, peer, comm, stream }, datatype);
}

ncclResult_t ncclRecv(void *recvbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    return add((call){ RECEIVE, NULL, recvbuff, count, peer, comm, stream }, datatype);
}
