#include "unit.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/parallel.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_loops_each_visit_every_item_once),
        cmocka_unit_test(a_limit_of_one_keeps_a_loop_on_its_caller),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
