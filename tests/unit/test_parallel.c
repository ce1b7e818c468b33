#include "unit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/bench.h"

enum {
    ITEMS = 10007,
    GRAIN = 100
};

struct visits {
    atomic_int of[ITEMS], short_ranges;
    pthread_t caller;
    atomic_int by_others;
};

static void visit(void *context, uint64_t first, uint64_t count)
{
    struct visits *visits = context;

    visits->short_ranges += count < GRAIN;
    visits->by_others += !pthread_equal(pthread_self(), visits->caller);
    for (uint64_t i = first; i < first + count; i++)
        visits->of[i]++;
}

static void assert_each_once(const struct visits *visits)
{
    assert_int_equal(visits->short_ranges, 0);
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(visits->of[i], 1);
}

static void overlapping_loops_each_visit_every_item_once(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        struct visits outer = { 0 }, inner = { 0 };
        assay_loop loop;

        assay_parallel_start(&loop, ITEMS, GRAIN, visit, &outer);
        assay_parallel_for(ITEMS, GRAIN, visit, &inner);
        assert_each_once(&inner);
        assay_parallel_finish(&loop);
        assert_each_once(&outer);
    }
}

static void a_limit_of_one_keeps_a_loop_on_its_caller(void **state)
{
    struct visits visits = { .caller = pthread_self() };

    (void)state;
    assay_parallel_limit(1);
    assay_parallel_for(ITEMS, GRAIN, visit, &visits);
    assert_each_once(&visits);
    assert_int_equal(visits.by_others, 0);
}

static int builds;

static void number_block(const assay_plan *plan, void *block)
{
    (void)plan;
    *(int *)block += ++builds;
}

/* Returns the number of the build that a worker's plan gets. */
static int build_for(int store_fd, uint64_t length)
{
    const assay_bench bench = { .name = "sort" };
    const assay_case bcase = { .name = "keys" };
    const assay_info device = { 0 };
    assay_plan plan = { &bench, &bcase, &device, .store = { store_fd, 2 } };
    int number;

    assay_plan_show(&plan, "length", length);
    number = *(const int *)assay_plan_share(&plan, sizeof number, number_block);
    assay_plan_free(&plan);
    return number;
}

static void workers_share_a_block_only_if_it_is_whole_and_of_their_own_work(void **state)
{
    int fd = memfd_create("store", 0), half_built = 7;

    (void)state;
    /* A builder has died after writing to the block, which starts at 2 MiB. */
    assert_int_equal(pwrite(fd, &half_built, sizeof half_built, 2 << 20), sizeof half_built);
    assert_int_equal(build_for(fd, 10), 1);
    assert_int_equal(build_for(fd, 10), 1);
    assert_int_equal(build_for(fd, 11), 2);
    assert_int_equal(build_for(fd, 10), 1);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_loops_each_visit_every_item_once),
        cmocka_unit_test(a_limit_of_one_keeps_a_loop_on_its_caller),
        cmocka_unit_test(workers_share_a_block_only_if_it_is_whole_and_of_their_own_work),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
