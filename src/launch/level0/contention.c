#include <math.h>
#include <stdlib.h>

#include "bench/level0/links.h"
#include "common/util.h"
#include "launch/level0/ping_pong.h"

enum {
    TARGET,
    SOURCE,
    MESSAGES
};

#define OUTLAST 2.0 /* the load's time, over that of what is timed beside it */
#define MAX_LOAD 65536.0

/* The state is the load: a count of copies or of round trips. */
static int load(assay_job *job, assay_err *err)
{
    uint64_t *count = job->state = assay_new(1, sizeof *count);

    *count = job->plan->which->variant >= LINK_LOADED;
    if (assay_network_launcher.load(job, err))
        return -1;
    return assay_bus_launcher.load(job, err);
}

static void release(assay_job *job)
{
    free(job->state);
}

static int run_both(const assay_job *job, uint64_t copies, uint64_t trips, double *bus_s,
                    double *network_s, assay_err *err)
{
    assay_place to = { job->arrays[TARGET], 0 }, from = { job->arrays[SOURCE], 0 };
    double start_s;

    if (job->backend->mark(job->dev, 0, ASSAY_EVENT_FORK, err))
        return -1;
    for (uint64_t i = 0; i < copies; i++) {
        if (job->backend->copy(job->dev, 0, to, from, job->plan->arrays[TARGET].count, err))
            return -1;
    }
    if (assay_job_order(job, 0, 0, ASSAY_EVENT_JOIN, err))
        return -1;
    start_s = assay_now_s();
    if (trips)
        assay_ping_pong(job, MESSAGES, trips);
    *network_s = assay_now_s() - start_s;
    return job->backend->elapsed(job->dev, ASSAY_EVENT_FORK, ASSAY_EVENT_JOIN, bus_s, err);
}

/* Both take the larger of their wishes. They leave together, and so start the next one together. */
static uint64_t agree_on(const assay_plan *plan, uint64_t mine)
{
    const struct assay_comm *comm = plan->team->comm;
    assay_pending *pending = NULL;
    uint64_t theirs = 0;

    comm->receive(&theirs, sizeof theirs, plan->partner, ASSAY_TAG_WORK + 1, &pending);
    comm->send(&mine, sizeof mine, plan->partner, ASSAY_TAG_WORK + 1, &pending);
    comm->wait(&pending);
    return assay_max(mine, theirs);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    int timed = job->plan->which->variant % LINK_LOADED;
    uint64_t *count = job->state, trips = timed == LINK_LATENCY ? LINK_SHORT_TRIPS : 1;
    double timed_s, load_s, growth;

    (void)range;
    if (job->plan->partner < 0)
        return 0;
    if (timed == LINK_BUS ? run_both(job, 1, *count, &timed_s, &load_s, err)
                          : run_both(job, *count, trips, &load_s, &timed_s, err))
        return -1;
    job->timed_s += timed_s;
    growth = fmin(OUTLAST * timed_s / load_s, 16);
    if (*count)
        *count = (uint64_t)fmax(fmin(ceil((double)*count * growth), MAX_LOAD), 1);
    *count = agree_on(job->plan, *count);
    return 0;
}

const assay_launcher assay_contention_launcher = { .load = load,
                                                   .enqueue = enqueue,
                                                   .release = release };
