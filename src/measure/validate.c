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

static void describe_stray(struct finding *finding, const char *whose, const assay_stray *stray,
                           const char *remedy)
{
    char where[80];

    assay_print_to(where, sizeof where, "%s in execution %" PRIu64, whose, stray->execution);
    if (stray->check.wrong)
        describe(finding, where, stray->array, &stray->check, remedy);
    else
        assay_err_set(&finding->why, ASSAY_ERR_FAILED,
                      "executions 1 and %" PRIu64
                      " of the same work left different bits in '%s'; %s",
                      stray->execution, stray->array->name, remedy);
}

static enum fault fault_in(const assay_plan *plan, const assay_array *array)
{
    if (!plan->pairwise)
        return WRONG_PART;
    return array->is_message ? WRONG_MESSAGE : OWN;
}

static const char *remedy_of(enum fault fault)
{
    if (fault == WRONG_TOTAL)
        return "run without --cooperative to test each device, and 'assay run network' to test "
               "the links";
    return fault == WRONG_MESSAGE
               ? "suspect the link and both its ends, which more partners tell apart (network "
                 "--pairs all)"
               : REMEDY;
}

static struct finding own_finding(const assay_buffers *buffers)
{
    const assay_plan *plan = buffers->job->plan;
    struct finding finding = { .fault = OWN };

    if (buffers->check.wrong) {
        finding.fault = fault_in(plan, buffers->wrong_array);
        describe(&finding, "", buffers->wrong_array, &buffers->check, remedy_of(finding.fault));
    } else if (buffers->term_check.wrong) {
        describe(&finding, " in its term of the total", buffers->wrong_total, &buffers->term_check,
                 REMEDY);
    } else if (buffers->overrun) {
        assay_err_set(&finding.why, ASSAY_ERR_FAILED,
                      "memory past the end of '%s' was overwritten; " REMEDY,
                      buffers->overrun->name);
        finding.first_wrong = buffers->total_check.first_wrong;
    } else if (buffers->unproven) {
        assay_err_set(&finding.why, ASSAY_ERR_FAILED,
                      "the device did not find the errors that were planted in '%s' to test it; %s",
                      buffers->unproven->name, REMEDY);
    } else if (buffers->stray.array) {
        finding.fault = fault_in(plan, buffers->stray.array);
        describe_stray(&finding, "", &buffers->stray, remedy_of(finding.fault));
    } else if (buffers->total_check.wrong) {
        finding.fault = WRONG_TOTAL;
        describe(&finding, " in the ranks' total", buffers->wrong_total, &buffers->total_check,
                 remedy_of(WRONG_TOTAL));
    } else if (buffers->stray_total.array) {
        finding.fault = WRONG_TOTAL;
        describe_stray(&finding, " in the ranks' total", &buffers->stray_total,
                       remedy_of(WRONG_TOTAL));
    } else {
        finding.fault = NONE;
    }
    return finding;
}

/* The check of the last execution stands in the record, unless only an earlier one was wrong. */
static const assay_check *telling(const assay_check *last, const assay_stray *stray)
{
    return stray->check.wrong && !last->wrong ? &stray->check : last;
}

/* Every rank checks its copy of a total, which counts once. */
static assay_check join_checks(const assay_buffers *buffers)
{
    const assay_check *own = telling(&buffers->check, &buffers->stray);
    const assay_check *total = telling(&buffers->total_check, &buffers->stray_total);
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
