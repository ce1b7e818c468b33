#include "measure/buffers.h"

#define REMEDY "if it happens again, suspect the device or its driver"

/* What a rank found, from the least telling to the most. */
enum fault {
    NONE,
    WRONG_TOTAL,   /* which every rank sees, whoever caused it */
    WRONG_MESSAGE, /* which either end of a link may have spoiled */
    WRONG_PART,    /* which may follow from what another rank sent */
    OWN,
    FAULTS
};

struct finding {
    enum fault fault;
    uint64_t first_wrong;
    assay_err why;
};

/* An element of a halo counts as the one that it stands for. */
static uint64_t index_in_whole(const assay_array *array, uint64_t index)
{
    const assay_slice *mine = &array->portion;
    uint64_t start;

    if (!mine->count || !mine->stride)
        return index;
    start = mine->to + index / mine->stride * mine->pitch + index % mine->stride;
    return start -
           assay_min(start, mine->from / mine->stride * mine->pitch + mine->from % mine->stride);
}

static void describe(struct finding *finding, const char *whose, const assay_array *array,
                     const assay_check *check, const char *remedy)
{
    int digits = array->type == ASSAY_F64 ? 17 : 15; /* enough to show a wrong last bit */

    finding->first_wrong = index_in_whole(array, check->first_wrong);
    assay_err_set(&finding->why, ASSAY_ERR_FAILED,
                  "%" PRIu64 " of %" PRIu64 " values wrong%s: %s[%" PRIu64
                  "] is %.*g, not %.*g; %s",
                  check->wrong, check->checked, whose, array->name, finding->first_wrong, digits,
                  check->got, digits, check->expected, remedy);
}

static struct finding own_finding(const assay_buffers *buffers)
{
    bool pairwise = buffers->job->plan->pairwise;
    struct finding finding = { .fault = OWN };

    /* Of a pair's arrays, only the messages are in pageable memory. */
    if (buffers->check.wrong && pairwise && buffers->wrong_array->space == ASSAY_PAGEABLE) {
        describe(&finding, "", buffers->wrong_array, &buffers->check,
                 "suspect the link and both its ends, which --pairs all tells apart");
        finding.fault = WRONG_MESSAGE;
    } else if (buffers->check.wrong) {
        describe(&finding, "", buffers->wrong_array, &buffers->check, REMEDY);
        finding.fault = pairwise ? OWN : WRONG_PART;
    } else if (buffers->term_check.wrong) {
        describe(&finding, " in its term of the total", buffers->wrong_total, &buffers->term_check,
                 REMEDY);
    } else if (buffers->overrun) {
        assay_err_set(&finding.why, ASSAY_ERR_FAILED,
                      "memory past the end of '%s' was overwritten; " REMEDY,
                      buffers->overrun->name);
        finding.first_wrong = buffers->total_check.first_wrong;
    } else if (buffers->total_check.wrong) {
        describe(&finding, " in the ranks' total", buffers->wrong_total, &buffers->total_check,
                 "run without --cooperative to test each device, and 'assay run network' to test "
                 "the links");
        finding.fault = WRONG_TOTAL;
    } else {
        finding.fault = NONE;
    }
    return finding;
}

/* Every rank checks its copy of a total, which counts once. */
static assay_check join_checks(const assay_buffers *buffers)
{
    const assay_check *own = &buffers->check, *total = &buffers->total_check;
    double sums[] = { (double)own->checked, (double)own->wrong };
    double largest[] = { (double)total->checked, (double)total->wrong,
                         fmax(own->error, total->error), fmax(own->tolerance, total->tolerance) };

    assay_ranks_reduce(buffers->job->plan, sums, ASSAY_COUNT_OF(sums), ASSAY_SUM_F64);
    assay_ranks_reduce(buffers->job->plan, largest, ASSAY_COUNT_OF(largest), ASSAY_MAX_F64);
    return (assay_check){ .checked = (uint64_t)(sums[0] + largest[0]),
                          .wrong = (uint64_t)(sums[1] + largest[1]),
                          .error = largest[2],
                          .tolerance = largest[3] };
}

/* `rank` is the lowest that has the fault, so it is blamed only if no other can have caused it. */
static void name_rank(const assay_team *team, int rank, enum fault fault, const double *ranks,
                      assay_err *why)
{
    if (ranks[fault] > 1 && fault >= WRONG_PART)
        assay_err_prefix(why, "the first of %.0f wrong ranks", ranks[fault]);
    if (fault == OWN || (fault != WRONG_MESSAGE && ranks[fault] == 1))
        assay_team_blame(team, rank, why);
    else if (fault != WRONG_TOTAL || ranks[NONE] > 0)
        assay_err_prefix(why, "seen by rank %d on %s", rank, team->members[rank].host);
}

assay_validation assay_validate(const assay_buffers *buffers)
{
    const assay_plan *plan = buffers->job->plan;
    struct finding finding = own_finding(buffers);
    double ranks[FAULTS] = { 0 }; /* with each finding */
    assay_validation validation = { .check = join_checks(buffers) };
    int worst;

    ranks[finding.fault] = 1;
    assay_ranks_reduce(plan, ranks, ASSAY_COUNT_OF(ranks), ASSAY_SUM_F64);
    worst = assay_ranks_worst(plan, finding.fault, &finding, sizeof finding);
    validation.wrong = finding.fault != NONE;
    validation.check.first_wrong = finding.first_wrong;
    validation.why = finding.why;
    if (validation.wrong)
        name_rank(plan->team, worst, finding.fault, ranks, &validation.why);
    return validation;
}
