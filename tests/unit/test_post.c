/* Rank 0's control channel, over a communicator that takes the liberties which MPI allows. */
#include "mpi/control.h"
#include "unit.h"

struct assay_pending {
    int tests_left; /* that find it incomplete */
};

/* In the order of their arrival. The first byte is the kind. */
static struct {
    int from;
    const char *bytes;
    assay_pending progress;
} mail[] = { { 1, "\1a", { 10 } }, { 1, "\1b", { 0 } }, { 2, "\1c", { 0 } } };

static size_t matched;
static char heard[8];
static assay_control control;
static uint64_t *promised; /* where the operation under way is to put its result */

static bool probe(int tag, int *from, uint64_t *bytes)
{
    if (tag != ASSAY_TAG_RECORDS || matched == ASSAY_COUNT_OF(mail))
        return false;
    *from = mail[matched].from;
    *bytes = strlen(mail[matched].bytes);
    return true;
}

static void receive(void *data, uint64_t bytes, int from, int tag, assay_pending **pending)
{
    (void)from, (void)tag;
    memcpy(data, mail[matched].bytes, bytes);
    *pending = &mail[matched++].progress;
}

static bool test(assay_pending **pending)
{
    if (*pending && (*pending)->tests_left-- > 0)
        return false;
    *pending = NULL;
    return true;
}

static void reduce_until_broken(const void *mine, void *result, uint64_t count, assay_reduction how,
                                assay_pending **pending)
{
    static assay_pending slow = { 1000 };

    (void)mine, (void)count, (void)how;
    promised = result;
    *pending = &slow;
    control.broken = true;
}

static void broadcast_until_broken(void *data, uint64_t bytes, int root, assay_pending **pending)
{
    (void)root;
    reduce_until_broken(data, data, bytes, ASSAY_SUM_U64, pending);
}

static void gather_until_broken(const void *mine, void *all, uint64_t bytes,
                                assay_pending **pending)
{
    reduce_until_broken(mine, all, bytes, ASSAY_SUM_U64, pending);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the control channel's */
static void hear(void *context, int from, int kind, char *text, size_t size)
{
    (void)context, (void)from, (void)kind;
    memcpy(heard + strlen(heard), text, size);
}

static void ignore(void *context)
{
    (void)context;
}

static int open_post(void **state)
{
    static struct assay_comm comm;
    static const assay_ranks ranks = { &comm, .count = 3 };

    (void)state;
    comm = (struct assay_comm){ .probe = probe,
                                .receive = receive,
                                .test = test,
                                .all_reduce = reduce_until_broken,
                                .broadcast = broadcast_until_broken,
                                .all_gather = gather_until_broken };
    control = (assay_control){ &ranks, .read = hear, .on_idle = ignore };
    return 0;
}

static void a_slow_letter_holds_up_its_senders_alone(void **state)
{
    (void)state;
    assay_control_poll(&control);
    assert_string_equal(heard, "c");
    for (int i = 0; i < 10; i++)
        assay_control_poll(&control);
    assert_string_equal(heard, "cab");
    assay_control_free(&control);
}

static void a_late_operation_leaves_its_caller_alone(void **state)
{
    for (int kind = 0; kind < 3; kind++) {
        uint64_t mine = 1, values[3] = { 7 };

        open_post(state);
        assert_false(kind == 0   ? assay_control_reduce(&control, values, 1, ASSAY_SUM_U64)
                     : kind == 1 ? assay_control_broadcast(&control, values, sizeof values)
                                 : assay_control_gather(&control, &mine, values, sizeof mine));
        assay_control_free(&control);
        *promised = 21;
        assert_int_equal(values[0], 7);
        free(control.lent);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_slow_letter_holds_up_its_senders_alone, open_post),
        cmocka_unit_test(a_late_operation_leaves_its_caller_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
