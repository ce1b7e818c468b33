#include "mpi/pair.h"

static struct {
    const struct assay_comm *whole;
    struct assay_comm comm;
    int rank, partner;
    bool is_alone;
    void *inbox;
} pair;

void assay_pair_swap(const struct assay_comm *comm, int partner, const void *mine, void *theirs,
                     uint64_t bytes)
{
    assay_pending *pending = NULL;

    comm->receive(theirs, bytes, partner, ASSAY_TAG_DUMP, &pending);
    comm->send(mine, bytes, partner, ASSAY_TAG_DUMP, &pending);
    comm->wait(&pending);
}

/* Each operation opens with this, so a rank that leaves can never be taken for one that works. */
static bool both_stay(bool stays)
{
    bool partner_stays = false;

    if (!pair.is_alone)
        assay_pair_swap(pair.whole, pair.partner, &stays, &partner_stays, sizeof stays);
    pair.is_alone = !stays || !partner_stays;
    return !pair.is_alone;
}

/* Returns the partner's bytes, to free(). */
static void *exchange(const void *mine, uint64_t bytes)
{
    void *theirs = memcpy(assay_new(1, bytes), mine, bytes);

    if (both_stay(true))
        assay_pair_swap(pair.whole, pair.partner, mine, theirs, bytes);
    return theirs;
}

static void receive(void *data, uint64_t bytes, int from, int tag, assay_pending **pending)
{
    (void)bytes, (void)from, (void)tag, (void)pending;
    pair.inbox = data;
}

static void send_to(const void *data, uint64_t bytes, int to, int tag, assay_pending **pending)
{
    void *theirs = exchange(data, bytes);

    (void)to, (void)tag, (void)pending;
    memcpy(pair.inbox, theirs, bytes);
    free(theirs);
}

static void barrier(assay_pending **pending)
{
    (void)pending;
    both_stay(true);
}

static void broadcast(void *data, uint64_t bytes, int root, assay_pending **pending)
{
    void *theirs = exchange(data, bytes);

    (void)pending;
    if (root != pair.rank)
        memcpy(data, theirs, bytes);
    free(theirs);
}

static void all_reduce(const void *mine, void *result, uint64_t count, assay_reduction how,
                       assay_pending **pending)
{
    void *theirs = exchange(mine, count * assay_reduction_bytes(how));

    (void)pending;
#define COMBINE(type, value)                                                                       \
    for (uint64_t i = 0; i < count; i++) {                                                         \
        type a = ((const type *)mine)[i], b = ((const type *)theirs)[i];                           \
                                                                                                   \
        ((type *)result)[i] = (value);                                                             \
    }
    if (how == ASSAY_SUM_F32)
        COMBINE(float, a + b)
    else if (how == ASSAY_SUM_F64 || how == ASSAY_MAX_F64)
        COMBINE(double, how == ASSAY_SUM_F64 ? a + b : fmax(a, b))
    else if (how == ASSAY_SUM_U64)
        COMBINE(uint64_t, a + b)
    else
        COMBINE(uint64_t, how == ASSAY_MIN_U64 ? assay_min(a, b) : assay_max(a, b))
#undef COMBINE
    free(theirs);
}

assay_team assay_pair_open(const assay_team *team, int partner)
{
    assay_team own = *team;

    pair.whole = team->comm;
    pair.rank = team->rank;
    pair.partner = partner;
    pair.is_alone = false;
    pair.comm = (struct assay_comm){ .takes_cuda_memory = assay_comm_alone.takes_cuda_memory,
                                     .send = send_to,
                                     .receive = receive,
                                     .barrier = barrier,
                                     .broadcast = broadcast,
                                     .all_reduce = all_reduce,
                                     .wait = team->comm->wait };
    own.comm = own.direct = &pair.comm;
    return own;
}

void assay_pair_close(void)
{
    both_stay(false);
}
