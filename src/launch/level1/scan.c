#include <stdlib.h>

#include "bench/job.h"
#include "common/util.h"

enum {
    OUTPUT,
    INPUT,
    PART
};

/*
 * SUMS leaves the sum of each of its groups' shares. A SCAN with a group for each tile does without
 * those: its groups hand their sums on, through two words each on the BOARD.
 */
enum {
    SCAN,
    SUMS
};

enum {
    BOARD,
    PARTIALS
};

struct ranks {
    assay_buf *partials; /* on the host */
    double parts[];
};

static bool is_single_pass(const assay_job *job)
{
    return !job->tools[SCAN].shape.most_groups;
}

static uint64_t partial_bytes(const assay_job *job)
{
    return assay_kernel_groups(&job->tools[SUMS], assay_max(job->plan->range.count, 1), 1) *
           assay_type_bytes(job->plan->arrays[INPUT].type);
}

static int load(assay_job *job, assay_err *err)
{
    size_t count = (size_t)job->plan->team->count;
    struct ranks *ranks = job->state = assay_new(1, sizeof *ranks + count * sizeof(double));
    uint64_t groups;

    if (assay_job_find_own(job, "", &job->tools[SCAN], err) ||
        assay_job_find_own(job, "_sums", &job->tools[SUMS], err))
        return -1;
    groups = assay_kernel_groups(&job->tools[SCAN], assay_max(job->plan->range.count, 1), 1);
    if (assay_job_scratch(job, BOARD, groups * 2 * sizeof(uint64_t), 0, err) ||
        assay_job_scratch(job, PARTIALS, partial_bytes(job), ASSAY_POISON, err))
        return -1;
    return assay_job_add_scratch(job, ASSAY_PINNED, partial_bytes(job), true, &ranks->partials,
                                 err);
}

/* Finds the sum of all that the ranks before this one have. */
static int ask_ranks(assay_job *job, assay_range range, double *before, assay_err *err)
{
    const assay_team *team = job->plan->team;
    struct ranks *ranks = job->state;
    double *part = job->backend->host(job->arrays[PART]), start_s;

    if (job->backend->copy(job->dev, 0, (assay_place){ ranks->partials, 0 },
                           (assay_place){ job->scratch[PARTIALS].buf, 0 }, partial_bytes(job),
                           err) ||
        job->backend->wait(job->dev, 0, err))
        return -1;
    *part = 0;
    for (uint64_t i = 0; i < assay_kernel_groups(&job->tools[SUMS], range.count, 1); i++)
        *part += assay_type_element(job->plan->arrays[INPUT].type,
                                    job->backend->host(ranks->partials), i);
    start_s = assay_now_s();
    team->comm->all_gather(part, ranks->parts, sizeof *part, NULL);
    job->communication_s += assay_now_s() - start_s;
    for (int rank = 0; rank < team->rank; rank++)
        *before += ranks->parts[rank];
    return 0;
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    assay_arg input = ASSAY_BUF(job->arrays[INPUT]), length = ASSAY_ARG_U64(range.count);
    assay_arg partials = ASSAY_BUF(job->scratch[PARTIALS].buf);
    /* Tells what this launch has put on the board from what earlier ones left there. */
    uint32_t edition = (uint32_t)(job->plan->executions % INT32_MAX) + 1;
    bool shared = job->plan->team->count > 1;
    double before = 0;

    if ((shared || !is_single_pass(job)) &&
        assay_job_launch(job, &job->tools[SUMS], range.count, ASSAY_ARGS(partials, input, length),
                         err))
        return -1;
    if (shared && ask_ranks(job, range, &before, err))
        return -1;
    return assay_job_launch(
        job, &job->tools[SCAN], range.count,
        ASSAY_ARGS(ASSAY_BUF(job->arrays[OUTPUT]), input, length,
                   job->plan->which->variant == ASSAY_F32 ? ASSAY_ARG_F32((float)before)
                                                          : ASSAY_ARG_F64(before),
                   is_single_pass(job) ? ASSAY_BUF(job->scratch[BOARD].buf) : partials,
                   ASSAY_ARG_U32(edition)),
        err);
}

static void release(assay_job *job)
{
    free(job->state);
}

const assay_launcher assay_scan_launcher = { .load = load, .enqueue = enqueue, .release = release };
