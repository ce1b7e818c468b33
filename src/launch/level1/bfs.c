#include "bench/job.h"
#include "bench/level1/bfs_graphs.h"

enum {
    START,
    STEP
};

enum {
    QUEUES, /* two, which take turns */
    BITMAPS = QUEUES + 2,
    STATES
};

/*
 * Steps between two looks at whether the search is over. A step after the end does nothing, and
 * costs less than a look. This many finish a Kronecker graph, and bring the queues and the states
 * round to where they began.
 */
enum {
    ROUND = 2 * 2 * BFS_STATES
};

/* The job's state is the pinned buffer for those looks, which the harness frees. */
static int load(assay_job *job, assay_err *err)
{
    uint64_t vertices = job->plan->items;
    uint64_t queue_bytes = assay_bfs_queue_bytes(vertices, job->plan->arrays[BFS_NEIGHBORS].count);
    assay_buf *latest;

    if (assay_job_find(job, "bfs_start", &job->tools[START], err) ||
        assay_job_find(job, "bfs_step", &job->tools[STEP], err) ||
        assay_job_scratch(job, QUEUES, queue_bytes, 0, err) ||
        assay_job_scratch(job, QUEUES + 1, queue_bytes, 0, err) ||
        assay_job_scratch(job, BITMAPS, assay_bfs_bitmaps_bytes(vertices), ASSAY_POISON, err) ||
        assay_job_scratch(job, STATES, BFS_STATES * sizeof(bfs_state), 0, err) ||
        assay_job_add_scratch(job, ASSAY_PINNED, sizeof(bfs_state), false, &latest, err))
        return -1;
    job->state = latest;
    return 0;
}

/* A generated graph is not known before now. The device is not at fault. */
static int set_up(assay_job *job, assay_err *err)
{
    if (job->plan->work)
        return 0;
    return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                         "the source has no neighbors, so there is no search to time; give another "
                         "--source, or leave it out");
}

static assay_arg scratch(const assay_job *job, uint32_t slot)
{
    return ASSAY_BUF(job->scratch[slot].buf);
}

static int take_round(const assay_job *job, bfs_state *state, assay_err *err)
{
    uint64_t vertices = job->plan->items, entries = job->plan->arrays[BFS_NEIGHBORS].count;

    for (uint32_t turn = 0; turn < ROUND; turn++) {
        if (assay_job_launch(
                job, &job->tools[STEP], vertices + entries,
                ASSAY_ARGS(ASSAY_BUF(job->arrays[BFS_LEVEL]), ASSAY_BUF(job->arrays[BFS_STARTS]),
                           ASSAY_BUF(job->arrays[BFS_NEIGHBORS]), ASSAY_ARG_U32((uint32_t)vertices),
                           scratch(job, BITMAPS), scratch(job, QUEUES + turn % 2),
                           scratch(job, QUEUES + (turn + 1) % 2), scratch(job, STATES),
                           ASSAY_ARG_U32(turn)),
                err))
            return -1;
    }
    if (job->backend->copy(job->dev, 0, (assay_place){ job->state, 0 },
                           (assay_place){ job->scratch[STATES].buf, 0 }, sizeof *state, err) ||
        job->backend->wait(job->dev, 0, err))
        return -1;
    *state = *(const bfs_state *)job->backend->host(job->state);
    return 0;
}

/* The depth is the device's to find out: the host's own answer is never consulted. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_bfs_problem *problem = job->plan->reference;
    bfs_state state = { 0 };
    uint32_t level;

    if (assay_job_launch(job, &job->tools[START], range.count,
                         ASSAY_ARGS(ASSAY_BUF(job->arrays[BFS_LEVEL]),
                                    ASSAY_BUF(job->arrays[BFS_STARTS]),
                                    ASSAY_ARG_U32((uint32_t)range.count), scratch(job, BITMAPS),
                                    scratch(job, QUEUES), scratch(job, STATES),
                                    ASSAY_ARG_U32(problem->search.source)),
                         err))
        return -1;
    /* A faulty device that stands still, or never ends, is left to the check. */
    do {
        level = state.level;
        if (take_round(job, &state, err))
            return -1;
    } while (state.entries && state.level > level && state.level < range.count);
    return 0;
}

const assay_launcher assay_bfs_launcher = { .load = load, .set_up = set_up, .enqueue = enqueue };
