#include "results_fixture.h"

#include "device/inventory.h"
#include "run/placement.h"

static cpu_set_t set_of(unsigned bits)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    for (size_t cpu = 0; cpu < 32; cpu++) {
        if (bits >> cpu & 1)
            CPU_SET(cpu, &set);
    }
    return set;
}

static unsigned bits_of(cpu_set_t set)
{
    unsigned bits = 0;

    for (size_t cpu = 0; cpu < 32; cpu++)
        bits |= (CPU_ISSET(cpu, &set) ? 1u : 0u) << cpu;
    return bits;
}

static void write_list(const char *directory, const char *name, const char *list)
{
    char path[64];

    mkdir(directory, 0777);
    assay_print_to(path, sizeof path, "%s/%s", directory, name);
    append_bytes(path, list, strlen(list));
}

/* Two packages, numbered in turn, of two cores with two threads. */
static void shares_are_whole_cores_of_one_package(void **state)
{
    static const char *const cores[] = { "0,4\n", "1,5\n", "2,6\n", "3,7\n" };
    cpu_set_t all = set_of(0xff);
    char directory[32];

    (void)state;
    for (int cpu = 0; cpu < 8; cpu++) {
        assay_print_to(directory, sizeof directory, "cpu%d", cpu);
        mkdir(directory, 0777);
        assay_print_to(directory, sizeof directory, "cpu%d/topology", cpu);
        write_list(directory, "core_siblings_list", cpu % 2 ? "1,3,5,7\n" : "0,2,4,6\n");
        write_list(directory, "thread_siblings_list", cores[cpu % 4]);
    }
    assert_int_equal(bits_of(assay_cores_share(".", &all, 0, 2)), 0x55);
    assert_int_equal(bits_of(assay_cores_share(".", &all, 1, 2)), 0xaa);
    assert_int_equal(bits_of(assay_cores_share(".", &all, 1, 4)), 0x44);
    assert_int_equal(bits_of(assay_cores_share(".", &all, 6, 7)), 0x88);
}

static void a_rank_moves_to_the_side_of_its_card(void **state)
{
    cpu_set_t own = set_of(0x01), job = set_of(0x11), near, unknown;

    (void)state;
    write_list("0000:3b:00.0", "local_cpulist", "4-6,9\n");
    near = assay_cores_near(".", "0000:3b:00.0");
    unknown = assay_cores_near(".", "");
    assert_int_equal(bits_of(assay_place_cores(&own, &job, &near)), 0x10);
    assert_int_equal(bits_of(assay_place_cores(&own, &own, &near)), 0x270);
    assert_int_equal(bits_of(assay_place_cores(&own, &job, &unknown)), 0x01);
}

int main(void)
{
    const struct CMUnitTest tests[] = { SCRATCH_TEST(shares_are_whole_cores_of_one_package),
                                        SCRATCH_TEST(a_rank_moves_to_the_side_of_its_card) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
