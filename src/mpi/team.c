#include "mpi/team.h"

static const assay_member loner = { .sharers = 1 };

const assay_team assay_team_alone = { &assay_comm_alone, &assay_comm_alone, .count = 1, .nodes = 1,
                                      .members = &loner };

assay_range assay_range_part(uint64_t items, uint64_t grain, int index, int parts)
{
    uint64_t grains = assay_divide_up(items, grain), before = (uint64_t)index;
    uint64_t each = grains / (uint64_t)parts, longer = grains % (uint64_t)parts;
    uint64_t first = assay_min((before * each + assay_min(before, longer)) * grain, items);

    return (assay_range){ first, assay_min((each + (before < longer)) * grain, items - first) };
}

uint64_t assay_team_reduce(const assay_team *team, uint64_t mine, assay_reduction how)
{
    team->comm->all_reduce(&mine, &mine, 1, how, NULL);
    return mine;
}

double assay_team_reduce_real(const assay_team *team, double mine, assay_reduction how)
{
    team->comm->all_reduce(&mine, &mine, 1, how, NULL);
    return mine;
}

int assay_team_elect(const assay_team *team, uint64_t score)
{
    uint64_t best =
        assay_team_reduce(team, score << 32 | (uint32_t)(INT32_MAX - team->rank), ASSAY_MAX_U64);

    return INT32_MAX - (int)(best & INT32_MAX);
}

void assay_team_blame(const assay_team *team, int rank, assay_err *err)
{
    if (team->count == 1)
        return;
    assay_err_prefix(err, "rank %d on %s", rank, team->members[rank].host);
    err->has_culprit = true;
    err->culprit = rank;
}

int assay_team_agree(const assay_team *team, int status, assay_err *err)
{
    int culprit;

    if (!assay_team_reduce(team, status != 0, ASSAY_MAX_U64))
        return 0;
    culprit = assay_team_elect(team, !status ? 0 : err->kind == ASSAY_ERR_UNSUPPORTED ? 1 : 2);
    team->comm->broadcast(err, sizeof *err, culprit, NULL);
    /* A launcher may have had the ranks agree on this very error before. */
    if (!err->has_culprit)
        assay_team_blame(team, culprit, err);
    return -1;
}
