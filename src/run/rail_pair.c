#include "run/rail_pair.h"

#include "bench/level0/rail.h"
#include "mpi/pair.h"

/* What the two ends tell each other. */
typedef struct {
    assay_nccl_route route;
    bool in_use;
    bool has_own_error; /* of this end's card or process, rather than of the link */
    assay_status status;
    assay_blame blame;
    char reason[sizeof(assay_err)];
} end_report;

assay_result_msg *assay_rail_pair_measure(assay_measurement *measurement, const assay_team *whole)
{
    assay_plan *plan = measurement->job.plan;
    assay_result_msg *msg = NULL;
    assay_err err;
    bool is_ready = assay_measurement_prepare(measurement, &err) == 0;

    whole->comm->barrier(NULL);
    if (is_ready && assay_measurement_time(measurement, &err) == 0)
        msg = assay_measurement_validate(measurement);
    else if (is_ready)
        assay_team_blame(whole, whole->rank, &err);
    /* A partner that still waits for data then gets an error at once. */
    if (!msg)
        plan->bench->launcher.release(&measurement->job);
    assay_pair_close();
    if (msg)
        return msg;
    /* Either end may be the first to see that a link has failed. */
    err.has_culprit &= err.kind != ASSAY_ERR_FAILED;
    return assay_make_error_result(&measurement->buffers.arena, plan, &err);
}

static assay_rail_end record_of(const end_report *report, int rail)
{
    return (assay_rail_end){ rail,
                             assay_intern(report->route.transport),
                             assay_intern(report->route.adapter),
                             assay_intern(report->route.offered),
                             report->route.gpudirect,
                             report->route.rdma_refused,
                             report->in_use };
}

void assay_rail_pair_combine(assay_measurement *measurement, const assay_team *whole,
                             const int rails[2], assay_result *result)
{
    const assay_plan *plan = measurement->job.plan;
    assay_arena *arena = &measurement->buffers.arena;
    end_report theirs, mine = {
        assay_rail_route(&measurement->job),
        result->sensors.other_processes > 0,
        assay_equal(result->culprit, whole->members[whole->rank].device),
        result->status,
        .blame = result->blame,
    };

    assay_print_to(mine.reason, sizeof mine.reason, "%s", result->reason);
    assay_pair_swap(whole->comm, plan->partner, &mine, &theirs, sizeof mine);
    if (theirs.status == ASSAY_STATUS_ERROR && !mine.has_own_error &&
        (theirs.has_own_error || mine.status == ASSAY_STATUS_PASSED)) {
        assay_err err;

        assay_err_set(&err, ASSAY_ERR_FAILED, "%s", theirs.reason);
        err.has_culprit = theirs.has_own_error;
        err.culprit = plan->partner;
        *result = assay_make_error_result(arena, plan, &err)->result;
        result->blame = theirs.blame;
    } else if (theirs.status == ASSAY_STATUS_ERROR && mine.status == ASSAY_STATUS_ERROR &&
               !*result->culprit && !assay_equal(mine.reason, theirs.reason)) {
        result->reason = assay_internf("%s; %s", mine.reason, theirs.reason);
    }
    if (result->status == ASSAY_STATUS_PASSED &&
        assay_equal(mine.route.transport, theirs.route.transport) && *mine.route.transport)
        result->note =
            assay_internf("NCCL's transport is %s, %s GPUDirect", mine.route.transport,
                          mine.route.gpudirect && theirs.route.gpudirect ? "with" : "without");
    ASSAY_APPEND(arena, result->ends, record_of(&mine, rails[0]));
    ASSAY_APPEND(arena, result->ends, record_of(&theirs, rails[1]));
}
