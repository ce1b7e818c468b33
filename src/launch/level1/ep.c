#include "bench/job.h"
#include "bench/level1/ep_layout.h"
#include "common/util.h"

enum {
    TALLY,
    FINISH
};

/* Keeps a thread's counts inside 32 bits, and a launch under a display's watchdog. */
#define PAIRS_PER_LAUNCH (4 * ASSAY_GI)

static int load(assay_job *job, assay_err *err)
{
    uint64_t groups;

    if (assay_job_find_own(job, "", &job->tools[TALLY], err) ||
        assay_job_find_own(job, "_finish", &job->tools[FINISH], err))
        return -1;
    groups = assay_kernel_groups(&job->tools[TALLY], PAIRS_PER_LAUNCH, 1);
    return assay_job_scratch(job, 0, groups * EP_TOTALS * sizeof(double), ASSAY_POISON, err);
}

/* Each group leaves its totals. The second kernel adds them up, onto those of earlier launches. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    assay_arg partials = ASSAY_BUF(job->scratch[0].buf);

    for (uint64_t done = 0; done < range.count; done += PAIRS_PER_LAUNCH) {
        uint64_t pairs = assay_min(range.count - done, PAIRS_PER_LAUNCH);
        uint64_t groups = assay_kernel_groups(&job->tools[TALLY], pairs, 1);

        if (assay_job_launch(job, &job->tools[TALLY], pairs,
                             ASSAY_ARGS(partials, ASSAY_BUF(job->arrays[1]),
                                        ASSAY_ARG_U64(range.first + done), ASSAY_ARG_U64(pairs)),
                             err) ||
            assay_job_launch(job, &job->tools[FINISH], EP_TOTALS,
                             ASSAY_ARGS(ASSAY_BUF(job->arrays[0]), partials,
                                        ASSAY_ARG_U32((uint32_t)groups), ASSAY_ARG_U32(done != 0)),
                             err))
            return -1;
    }
    return 0;
}

const assay_launcher assay_ep_launcher = { .load = load, .enqueue = enqueue };
