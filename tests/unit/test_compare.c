/* Whom assay compare blames. tests/cli/analysis/compare.sh has the command itself. */
#include "runs_fixture.h"

static const char *const gpus[] = { GPU("n0", "0"), GPU("n1", "1"), GPU("n2", "2"),
                                    GPU("n3", "3") };

static const char *compare(void)
{
    return faults_in(compare_files());
}

/* Leaves the run open. */
static void begin_job(const char *file, size_t count)
{
    begin(file, *file == 'a' ? 1 : 2, "n0", RANKS);
    for (size_t i = 0; i < count; i++)
        healthy(gpus[i]);
}

static void a_problem_fails_b_whether_or_not_a_had_it(void **state)
{
    (void)state;
    begin_job("a", 4);
    end("n1, rank 1: found 1 of the 2 devices");
    begin_job("b", 4);
    end("n1, rank 7: found 1 of the 2 devices");
    assert_string_equal(compare(), "n1");
    begin_job("b", 4);
    end("n2, rank 2: found 1 of the 2 devices");
    assert_string_equal(compare(), "n2");
    begin_job("b", 4);
    end(NULL);
    assert_string_equal(compare(), "");
    assert_has(found, "in A: ");
}

static void a_gpu_that_vanishes_is_a_fault(void **state)
{
    (void)state;
    begin("a", 1, "n", "");
    healthy(GPU("n", "a"));
    healthy(GPU("n", "b"));
    end(NULL);
    run_on("b", 2, GPU("n", "a"), "");
    assert_string_equal(compare(), "n");
    assert_has(found, "GPU-b has vanished");
    assert_has(found, "B is worse than A: 1 device has vanished");

    run_on("b", 2, GPU("n", "a"), COMMAND("'-d','0'"));
    assert_string_equal(compare(), "");
    assert_has(found, "Compared in part");
    assert_has(found, "1 result was not compared (1 only in A)");

    begin("b", 2, "n", "");
    healthy(GPU("n", "a"));
    healthy(GPU("n", "c"));
    end(NULL);
    assert_string_equal(compare(), "");
    assert_has(found, "GPU-b is replaced");
}

static void so_is_a_host_and_a_gpu_that_left_only_the_cpu(void **state)
{
    (void)state;
    begin_job("a", 4);
    end(NULL);
    begin_job("b", 3);
    end(NULL);
    assert_string_equal(compare(), "n3");

    unlink("a");
    run_on("a", 1, gpus[0], "");
    run_on("b", 2, CPU("n0"), "");
    assert_string_equal(compare(), "n0");
    run_on("b", 2, CPU("n0"), COMMAND("'-d','cpu'"));
    assert_string_equal(compare(), "");
    assert_has(found, "Unchanged");
}

static void a_shared_failure_goes_to_its_culprit(void **state)
{
    (void)state;
    begin_job("a", 4);
    result(gpus[0], "network/allreduce", 10, "'params':{'ranks':4}");
    for (size_t i = 0; i < 3; i++)
        link_result(gpus[i], gpus[3], 24);
    end(NULL);

    begin_job("b", 4);
    result(gpus[0], "network/allreduce", FAILS,
           "'params':{'ranks':4},'culprit':'" GPU("n2", "2") "'");
    end(NULL);
    assert_string_equal(compare(), "n2-2");

    begin_job("b", 4);
    result(gpus[0], "network/allreduce", FAILS, "'params':{'ranks':4}");
    end(NULL);
    assert_string_equal(compare(), "");
    assert_has(found, "run fewer hosts");

    begin_job("b", 4);
    for (size_t i = 0; i < 3; i++)
        link_result(gpus[i], gpus[3], FAILS);
    end(NULL);
    assert_string_equal(compare(), "n3-3 n3-3 n3-3");
}

static void slower_links_go_to_their_common_end(void **state)
{
    (void)state;
    for (const char *const *file = (const char *[]){ "a", "b", NULL }; *file; file++) {
        begin_job(*file, 4);
        for (size_t from = 0; from < 4; from++) {
            for (size_t to = from + 1; to < 4; to++)
                link_result(gpus[from], gpus[to], **file == 'b' && to == 3 ? 12 : 24);
        }
        end(NULL);
    }
    assert_string_equal(compare(), "n3-0 n3-1 n3-2");
}

static void a_new_fault_of_health_is_a_failure(void **state)
{
    (void)state;
    begin_job("a", 4);
    end(NULL);
    begin_job("b", 4);
    health_fault(gpus[1], XID);
    end("n1, rank 1: GPU-1: " XID);
    assert_string_equal(compare(), "n1-1");
}

static void burn_in_b(double median)
{
    run_on("b", 2, gpus[0], "'tag':'ordinary'");
    begin("b", 3, "n0", BURN);
    device(gpus[0], "");
    result(gpus[0], "burn/memory", median, "");
    end(NULL);
}

static void a_burn_on_one_side_counts_only_if_it_failed(void **state)
{
    (void)state;
    run_on("a", 1, gpus[0], "");
    burn_in_b(2900);
    assert_string_equal(compare(), "");
    assert_has(found, "\"tag\":\"ordinary\"");
    assert_has(found, "\"counts\":{\"same\":1}");
    burn_in_b(FAILS);
    assert_string_equal(compare(), "n0-0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_problem_fails_b_whether_or_not_a_had_it),
        SCRATCH_TEST(a_gpu_that_vanishes_is_a_fault),
        SCRATCH_TEST(so_is_a_host_and_a_gpu_that_left_only_the_cpu),
        SCRATCH_TEST(a_shared_failure_goes_to_its_culprit),
        SCRATCH_TEST(slower_links_go_to_their_common_end),
        SCRATCH_TEST(a_new_fault_of_health_is_a_failure),
        SCRATCH_TEST(a_burn_on_one_side_counts_only_if_it_failed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
