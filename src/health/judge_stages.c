/* The rule on acceptance tests: each of a test's stages must have run to its end. */
#include "common/util.h"
#include "health/judge.h"

#define MAX_STAGES 64 /* a record that claims more is damaged */

/* One acceptance test of one host. */
typedef struct {
    const assay_host_run *first, *last;
    uint64_t ended; /* a bit for each stage */
    size_t gpus;    /* the most that a stage had */
    double burn_s;
} acceptance;
typedef ASSAY_MAP(acceptance) acceptances;

static void add_stage(acceptance *test, const assay_host_run *part)
{
    const assay_run *head = part->run->head;

    test->first = test->first ? test->first : part;
    test->last = part;
    test->gpus = assay_max(test->gpus, part->gpus.count);
    test->burn_s = fmax(test->burn_s, head->burn_seconds);
    if (part->run->end && head->stage.number >= 1 && head->stage.number <= MAX_STAGES)
        test->ended |= UINT64_C(1) << (head->stage.number - 1);
}

/* Returns the number of the first stage that has not ended; 0 if all have. */
static int first_missing(const acceptance *test)
{
    for (int i = 0; i == 0 || i < test->first->run->head->stage.count; i++) {
        if (i == MAX_STAGES || !(test->ended >> i & 1))
            return i + 1;
    }
    return 0;
}

static bool is_repeated(const acceptances *tests, const acceptance *test)
{
    ASSAY_EACH_VALUE (later, *tests) {
        if (assay_run_follows(later->first, test->last) && !first_missing(later) &&
            later->gpus >= test->gpus && later->burn_s >= test->burn_s)
            return true;
    }
    return false;
}

void assay_judge_stages(assay_judgement *j)
{
    ASSAY_EACH_VALUE (host, j->timeline.hosts) {
        assay_arena arena = { 0 };
        acceptances tests = { 0 };

        ASSAY_EACH_VALUE (part, host->runs) {
            if (*part->run->head->stage.accept)
                add_stage(ASSAY_MAP_ENSURE(&arena, tests, part->run->head->stage.accept), part);
        }
        ASSAY_EACH_VALUE (test, tests) {
            const assay_db_run *run = test->last->run;

            if (first_missing(test) && !is_repeated(&tests, test))
                assay_raise(
                    j, (assay_subject){ ASSAY_RULE_STAGE_MISSING, .run = run, .host = host->name },
                    "the acceptance test of %s has not completed stage %d of %d",
                    test->first->run->started, first_missing(test), run->head->stage.count);
        }
        assay_arena_free(&arena);
    }
}
