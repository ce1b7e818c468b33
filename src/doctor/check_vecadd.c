#include "doctor/check_vecadd.h"

#include <math.h>

#include "common/util.h"
#include "results/json.h"
#include "run/supervisor.h"

#define LENGTH "100003" /* fills no group evenly */

struct sums {
    assay_diag_log *logs; /* one for each device */
    assay_err problem;    /* why rows are missing, if any are */
};

static void ignore_progress(void *context, const assay_plan *plan)
{
    (void)context, (void)plan;
}

static void take_row(void *context, const assay_listed_device *device, const assay_plan *plan,
                     json_t *row)
{
    const struct sums *sums = context;
    assay_diag_log *log = sums->logs;
    assay_diag_sink chart;
    const char *name = device->info.name, *reason = assay_record_text(row, "reason");

    (void)plan;
    while (log->device != device)
        log++;
    chart = assay_diag_log_sink(log);
    if (assay_record_is(row, "status", "passed"))
        assay_diag_note(&chart, "vecadd", ASSAY_STEP_FINE, "%s got all " LENGTH " sums right",
                        name);
    else if (assay_record_is(row, "status", "wrong"))
        assay_diag_note(&chart, "vecadd", ASSAY_STEP_BROKEN, "%s computes wrongly: %s", name,
                        reason);
    else
        assay_diag_note(&chart, "vecadd",
                        assay_record_is(row, "status", "unsupported") ? ASSAY_STEP_ABSENT
                                                                      : ASSAY_STEP_BROKEN,
                        "%s: %s", name, reason);
}

static void take_problem(void *context, const assay_err *err)
{
    ((struct sums *)context)->problem = *err;
}

static void supervise(assay_run_config *agenda, struct sums *sums)
{
    assay_run_callbacks listener = { sums, ignore_progress, take_row, .problem = take_problem };
    assay_ranks alone;
    assay_control post = { &alone, .patience_s = agenda->timeout_s, .deadline_s = HUGE_VAL };

    if (assay_ranks_join(&alone, &assay_comm_alone, assay_host_name(), false, NULL, &sums->problem))
        return;
    agenda->post = &post;
    assay_supervise(agenda, &listener);
    agenda->post = NULL;
    assay_control_free(&post);
    assay_ranks_leave(&alone);
}

assay_diag_log *assay_vecadd_check(assay_arena *arena, const assay_listed_device *const *devices,
                                   size_t count, double timeout_s)
{
    assay_choice vecadd = { &assay_vecadd_bench, assay_vecadd_bench.cases };
    assay_settings settings = { 0 };
    assay_run_config agenda = { .devices = devices,
                                .device_count = count,
                                .cases = { &vecadd, 1 },
                                .settings = &settings,
                                .passes = 1,
                                .timeout_s = timeout_s,
                                .deadline_s = HUGE_VAL,
                                .parallel = true,
                                .shared_by = 1 };
    struct sums sums = { .logs = assay_arena_new(arena, count, sizeof(assay_diag_log)) };

    for (size_t i = 0; i < count; i++)
        sums.logs[i] = (assay_diag_log){ arena, devices[i]->backend, .device = devices[i] };
    assay_settings_add(&settings, "length", LENGTH, "length");
    supervise(&agenda, &sums);
    assay_settings_free(&settings);
    for (size_t i = 0; i < count; i++) {
        assay_diag_sink chart = assay_diag_log_sink(&sums.logs[i]);

        if (!sums.logs[i].steps.count && *sums.problem.text)
            assay_diag_error(&chart, "vecadd", &sums.problem);
    }
    return sums.logs;
}
