/* The communicator over MPI. */
#include "common/abi/comm.h"

#include <dlfcn.h>
#include <mpi.h>

#include "common/util.h"

/* MPI counts in ints, so more than this goes in pieces. */
#define PIECE_BYTES ASSAY_GI

struct assay_pending {
    int count, complete; /* the first so many are known to be */
    MPI_Request requests[];
};

static assay_comm_lost *on_loss;

static void require(int code)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    assay_err err;
    int length;

    if (code == MPI_SUCCESS)
        return;
    MPI_Error_string(code, text, &length);
    assay_err_set(&err, ASSAY_ERR_FAILED, "MPI failed: %s; check the network and the other ranks",
                  text);
    on_loss(&err);
}

static int open_comm(bool threaded, int *rank, int *count, assay_comm_lost *lost, assay_err *err)
{
    int granted;

    if (MPI_Init_thread(NULL, NULL, threaded ? MPI_THREAD_SERIALIZED : MPI_THREAD_SINGLE,
                        &granted) != MPI_SUCCESS)
        return assay_fail(err, "MPI did not start; use the launcher of the MPI that built assay");
    on_loss = lost;
    require(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    require(MPI_Comm_rank(MPI_COMM_WORLD, rank));
    require(MPI_Comm_size(MPI_COMM_WORLD, count));
    return 0;
}

static void close_comm(void)
{
    MPI_Finalize();
}

static void abort_job(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
}

static void version(char *text, size_t size)
{
    char whole[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;

    MPI_Get_library_version(whole, &length);
    assay_print_to(text, size, "%.*s", (int)strcspn(whole, ",\n"), whole);
}

/* Open MPI and MPICH have this extension, in versions that may differ from the build's. */
static bool takes_cuda_memory(void)
{
    void *symbol = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
    int (*query)(void);
    char name[128];

    /* Cray's takes device memory only if that variable asks for it. */
    version(name, sizeof name);
    if (strstr(name, "CRAY MPICH"))
        return enabled && assay_equal(enabled, "1");
    memcpy(&query, &symbol, sizeof query);
    return symbol && query() == 1;
}

static MPI_Request *add(assay_pending **pending)
{
    int count = *pending ? (*pending)->count : 0;

    *pending =
        assay_resize(*pending, 1, sizeof **pending + (size_t)(count + 1) * sizeof(MPI_Request));
    if (!count)
        (*pending)->complete = 0;
    (*pending)->count = count + 1;
    return &(*pending)->requests[count];
}

static int piece(uint64_t bytes, uint64_t done)
{
    return (int)assay_min(bytes - done, PIECE_BYTES);
}

/* An empty message is one piece. */
#define FOR_EACH_PIECE(done, bytes)                                                                \
    for (uint64_t done = 0; (done) == 0 || (done) < (bytes); (done) += PIECE_BYTES)

static void send(const void *data, uint64_t bytes, int to, int tag, assay_pending **pending)
{
    FOR_EACH_PIECE (done, bytes) {
        const char *at = (const char *)data + done;
        int size = piece(bytes, done);

        require(pending ? MPI_Isend(at, size, MPI_BYTE, to, tag, MPI_COMM_WORLD, add(pending))
                        : MPI_Send(at, size, MPI_BYTE, to, tag, MPI_COMM_WORLD));
    }
}

static void receive(void *data, uint64_t bytes, int from, int tag, assay_pending **pending)
{
    FOR_EACH_PIECE (done, bytes) {
        char *at = (char *)data + done;
        int size = piece(bytes, done);

        require(pending
                    ? MPI_Irecv(at, size, MPI_BYTE, from, tag, MPI_COMM_WORLD, add(pending))
                    : MPI_Recv(at, size, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    }
}

static bool probe(int tag, int *from, uint64_t *bytes)
{
    MPI_Status status;
    int found = 0, count = 0;

    require(MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status));
    if (!found)
        return false;
    require(MPI_Get_count(&status, MPI_BYTE, &count));
    *from = status.MPI_SOURCE;
    *bytes = (uint64_t)count;
    return true;
}

static void barrier(assay_pending **pending)
{
    require(pending ? MPI_Ibarrier(MPI_COMM_WORLD, add(pending)) : MPI_Barrier(MPI_COMM_WORLD));
}

static void broadcast(void *data, uint64_t bytes, int root, assay_pending **pending)
{
    FOR_EACH_PIECE (done, bytes) {
        char *at = (char *)data + done;
        int size = piece(bytes, done);

        require(pending ? MPI_Ibcast(at, size, MPI_BYTE, root, MPI_COMM_WORLD, add(pending))
                        : MPI_Bcast(at, size, MPI_BYTE, root, MPI_COMM_WORLD));
    }
}

static void all_gather(const void *mine, void *all, uint64_t bytes, assay_pending **pending)
{
    int size = (int)bytes;

    require(pending ? MPI_Iallgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, MPI_COMM_WORLD,
                                     add(pending))
                    : MPI_Allgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, MPI_COMM_WORLD));
}

static void all_reduce(const void *mine, void *result, uint64_t count, assay_reduction how,
                       assay_pending **pending)
{
    const struct {
        MPI_Datatype type;
        MPI_Op op;
    } ways[] = {
        [ASSAY_SUM_F32] = { MPI_FLOAT, MPI_SUM },    [ASSAY_SUM_F64] = { MPI_DOUBLE, MPI_SUM },
        [ASSAY_SUM_U64] = { MPI_UINT64_T, MPI_SUM }, [ASSAY_MIN_U64] = { MPI_UINT64_T, MPI_MIN },
        [ASSAY_MAX_U64] = { MPI_UINT64_T, MPI_MAX }, [ASSAY_MAX_F64] = { MPI_DOUBLE, MPI_MAX },
    };
    uint64_t bytes = count * assay_reduction_bytes(how);

    FOR_EACH_PIECE (done, bytes) {
        const void *from = mine == result ? MPI_IN_PLACE : (const char *)mine + done;
        char *to = (char *)result + done;
        int size = piece(bytes, done) / (int)assay_reduction_bytes(how);

        require(pending
                    ? MPI_Iallreduce(from, to, size, ways[how].type, ways[how].op, MPI_COMM_WORLD,
                                     add(pending))
                    : MPI_Allreduce(from, to, size, ways[how].type, ways[how].op, MPI_COMM_WORLD));
    }
}

/* One request at a time: MPI_Testall and MPI_Waitall give any failure as MPI_ERR_IN_STATUS. */
static bool test(assay_pending **pending)
{
    for (assay_pending *all = *pending; all && all->complete < all->count; all->complete++) {
        int done = 0;

        require(MPI_Test(&all->requests[all->complete], &done, MPI_STATUS_IGNORE));
        if (!done)
            return false;
    }
    free(*pending);
    *pending = NULL;
    return true;
}

static void wait_for(assay_pending **pending)
{
    for (assay_pending *all = *pending; all && all->complete < all->count; all->complete++)
        require(MPI_Wait(&all->requests[all->complete], MPI_STATUS_IGNORE));
    free(*pending);
    *pending = NULL;
}

const struct assay_comm assay_comm = {
    .abi = ASSAY_COMM_ABI,
    .open = open_comm,
    .close = close_comm,
    .abort = abort_job,
    .version = version,
    .takes_cuda_memory = takes_cuda_memory,
    .send = send,
    .receive = receive,
    .probe = probe,
    .barrier = barrier,
    .broadcast = broadcast,
    .all_gather = all_gather,
    .all_reduce = all_reduce,
    .test = test,
    .wait = wait_for,
};
