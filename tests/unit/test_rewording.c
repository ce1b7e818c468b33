/* No verdict of compare or screen depends on how a record's texts, or its command, are worded. */
#include "runs_fixture.h"

#define ALL "'selection':{'devices':'all','backends':'all'}"
#define SOME "'selection':{'devices':'some','backends':'all'}"

/* Each text, for the records that have a property and for those that do not. */
typedef struct {
    const char *above_peak, *other_note;
    const char *no_cause, *cause;
    const char *host_problem, *gpu_problem, *detail;
    const char *chose_all, *chose_some;
} wording;

static const wording wordings[] = {
    /* As release 1.0 put it. */
    { "above the nominal limit", "few samples", "no cause was found", "heat",
      "n5, rank 5: it has no driver", "n4, rank 4: GPU-4: " XID, "it has no driver", "'run'",
      "'-d','0'" },
    /* In other words. */
    { "faster than the data sheet", "short", "unexplained", "thermal slowdown",
      "the driver is missing (n5)", "Xid 79 on the GPU of n4", "the driver is missing", "'measure'",
      "'--only','0'" },
    /* With the words of 1.0 in the wrong records. */
    { "few samples", "above the nominal limit", "heat", "no cause was found",
      "n4, rank 4: GPU-4: " XID, "n5, rank 5: it has no driver", "GPU-4: " XID, "'-d','0'",
      "'run'" },
};

static const char *const gpus[] = { GPU("n0", "0"), GPU("n1", "1"), GPU("n2", "2"), GPU("n3", "3"),
                                    GPU("n4", "4"), GPU("n5", "5"), GPU("n6", "6") };

/* GPU 0 is above its peak, 1 has no known peak, and 2 and 3 are slow. */
static void add_result(size_t gpu, const wording *w)
{
    const char *slow = "'above_limit':false,'limit':4000,'sensors':{'clock_mhz':1110}";
    const char *usual = "'sensors':{'clock_mhz':1980}";
    const char *more[] = {
        assay_internf("%s,'above_limit':true,'note':'%s'", usual, w->above_peak),
        assay_internf("%s,'above_limit':false,'note':'%s'", usual, w->other_note),
        assay_internf("%s,'cause':'%s','cause_kind':'not-found'", slow, w->no_cause),
        assay_internf("%s,'cause':'%s'", slow, w->cause),
        assay_internf("%s,'above_limit':false,'limit':4000", usual),
    };

    result(gpus[gpu], "memory/triad", gpu == 2 || gpu == 3 ? 2000 : 3000, more[assay_min(gpu, 4)]);
}

/* GPU 4 has a fault, and host n5 a problem. */
static void add_job(const char *file, const wording *w)
{
    begin(file, 1, "n0", RANKS "," ALL);
    for (size_t i = 0; i < ASSAY_COUNT_OF(gpus); i++) {
        device(gpus[i], "");
        add_result(i, w);
    }
    put("end", assay_internf("'exit':1,'problems':['%s','%s']", w->gpu_problem, w->host_problem),
        assay_internf("'problem_details':[{'host':'n4','rank':4,'hardware':'GPU-4','text':'%s'},"
                      "{'host':'n5','rank':5,'text':'%s'}]",
                      w->gpu_problem, w->detail));
}

/* A host has two GPUs in one file, and only the first in a later run. */
static void add_shrinking_host(const char *before, const char *after, const char *host,
                               const char *selection, const char *words)
{
    const char *first = assay_internf("%s/cuda:GPU-%s0", host, host);
    const char *ids[] = { first, assay_internf("%s/cuda:GPU-%s1", host, host) };

    for (size_t count = 2; count > 0; count--) {
        begin(count == 2 ? before : after, count == 2 ? 1 : 2, host,
              assay_internf("%s,'command':['assay',%s]", count == 2 ? ALL : selection, words));
        for (size_t i = 0; i < count; i++) {
            device(ids[i], "");
            result(ids[i], "memory/triad", 3000, "'above_limit':false,'limit':4000");
        }
        end(NULL);
    }
}

static void screen_goes_by_the_fields(void **state)
{
    assay_requirement share = { "memory", "triad", 0.4, true, 0 };

    (void)state;
    for (const wording *w = wordings; w < wordings + ASSAY_COUNT_OF(wordings); w++) {
        unlink("f");
        add_job("f", w);
        add_shrinking_host("f", "f", "lost", ALL, w->chose_all);
        add_shrinking_host("f", "f", "kept", SOME, w->chose_some);
        assert_string_equal(
            faults_in(screen_file("f", (assay_requirements){ .rates = { &share, 1, 0 } })),
            "lost n5 n4-4 n2-2 n3-3");
        assert_int_equal(count_of(found, "\"text\":\"the requirement on memory/triad is not met: "
                                         "its peak is not known"),
                         1);
        assert_int_equal(count_of(found, "\"cause\":\"its clock is 1110"), 1);
        assert_has(found, assay_internf("\"cause\":\"%s; its clock is 1110", w->cause));
    }
}

static void compare_goes_by_the_fields(void **state)
{
    (void)state;
    for (const wording *w = wordings; w < wordings + ASSAY_COUNT_OF(wordings); w++) {
        unlink("a");
        begin("a", 1, "n0", RANKS "," ALL);
        for (size_t i = 0; i < ASSAY_COUNT_OF(gpus); i++)
            healthy(gpus[i]);
        end(NULL);
        add_job("b", w);
        add_shrinking_host("a", "b", "lost", ALL, w->chose_all);
        add_shrinking_host("a", "b", "kept", SOME, w->chose_some);
        assert_string_equal(faults_in(compare_files()), "lost n2-2 n3-3 n4-4 n5");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(screen_goes_by_the_fields),
        SCRATCH_TEST(compare_goes_by_the_fields),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
