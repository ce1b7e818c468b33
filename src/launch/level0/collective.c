#include <stdlib.h>

#include "bench/job.h"
#include "bench/level0/links.h"
#include "common/module.h"
#include "common/util.h"

typedef struct {
    const struct assay_collectives *module;
    assay_nccl_comm *circle;
} nccl;

static int load(assay_job *job, assay_err *err)
{
    const assay_team *team = job->plan->team;
    nccl *state = job->state = assay_new(1, sizeof *state);

    if (!job->backend->cuda_stream)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED, "NCCL needs the cuda back end");
    if (team->members[team->rank].sharers > 1)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "NCCL refuses ranks that share a card; start one rank for each");
    if (assay_collectives_load(&state->module, err) == 0 && state->module->load(err) == 0)
        return 0;
    if (err->kind == ASSAY_ERR_ABSENT)
        err->kind = ASSAY_ERR_UNSUPPORTED;
    return assay_fail_in(err, "NCCL");
}

static int set_up(assay_job *job, assay_err *err)
{
    const assay_team *team = job->plan->team;
    assay_nccl_id invitation = { 0 };
    nccl *state = job->state;

    job->backend->cuda_stream(job->dev, 0);
    if (assay_team_agree(team, team->rank == 0 && state->module->invite(&invitation, err), err))
        return -1;
    team->comm->broadcast(&invitation, sizeof invitation, 0, NULL);
    return state->module->join(&invitation, team->rank, team->count, &state->circle, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const nccl *state = job->state;
    int variant = job->plan->which->variant;
    assay_collective *operation = variant == LINK_ALL_REDUCE   ? state->module->all_reduce
                                  : variant == LINK_ALL_GATHER ? state->module->all_gather
                                                               : state->module->all_to_all;

    return operation(state->circle, job->backend->native(job->arrays[1]).address,
                     job->backend->native(job->arrays[0]).address, range.count,
                     job->backend->cuda_stream(job->dev, 0), err);
}

static void release(assay_job *job)
{
    nccl *state = job->state;

    if (state && state->circle)
        state->module->leave(state->circle);
    free(state);
}

const assay_launcher assay_collective_launcher = {
    .load = load, .set_up = set_up, .enqueue = enqueue, .release = release
};
