#include "measure/buffers.h"
#include "mpi/pair.h"

/* The partner's bytes, to free(). */
static void *swap(const assay_plan *plan, const void *mine, size_t size)
{
    void *theirs = assay_new(1, size);

    assay_pair_swap(plan->team->comm, plan->partner, mine, theirs, size);
    return theirs;
}

void assay_ranks_reduce(const assay_plan *plan, double *values, size_t count, assay_reduction how)
{
    if (!plan->pairwise) {
        plan->team->comm->all_reduce(values, values, count, how, NULL);
    } else if (plan->partner >= 0) {
        double *theirs = swap(plan, values, count * sizeof *values);

        for (size_t i = 0; i < count; i++)
            values[i] = how == ASSAY_SUM_F64 ? values[i] + theirs[i] : fmax(values[i], theirs[i]);
        free(theirs);
    }
}

int assay_ranks_worst(const assay_plan *plan, unsigned score, void *bytes, size_t size)
{
    const assay_team *team = plan->team;
    int worst = team->rank;

    if (!plan->pairwise) {
        worst = assay_team_elect(team, score);
        team->comm->broadcast(bytes, size, worst, NULL);
    } else if (plan->partner >= 0) {
        unsigned *their_score = swap(plan, &score, sizeof score);
        void *theirs = swap(plan, bytes, size);

        if (*their_score > score || (*their_score == score && plan->partner < team->rank)) {
            worst = plan->partner;
            memcpy(bytes, theirs, size);
        }
        free(their_score);
        free(theirs);
    }
    return worst;
}

bool assay_rank_leads(const assay_plan *plan)
{
    return plan->pairwise ? plan->team->rank < plan->partner : plan->team->rank == 0;
}
