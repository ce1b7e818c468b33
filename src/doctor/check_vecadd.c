#include "doctor/doctor.h"

#include "health/attribution.h"
#include "run/blame.h"
#include "run/supervisor.h"

#define LENGTH "100003" /* fills no group evenly */

struct sums {
    assay_monitor_client *monitor;
    assay_diag_log *logs; /* one for each device */
    assay_err problem;    /* why results are missing, if any are */
};

static void ignore_progress(void *context, const assay_plan *plan)
{
    (void)context, (void)plan;
}

static void take_result(void *context, const assay_listed_device *device, const assay_plan *plan,
                        assay_result_msg *msg)
{
    const struct sums *sums = context;
    assay_diag_log *log = sums->logs;
    assay_diag_sink sink;
    const char *name = device->info.name, *reason;
    assay_monitored_gpu *card = assay_monitor_client_find(sums->monitor, device);
    assay_status status = msg->result.status;

    (void)plan;
    if (card) {
        assay_monitor_client_poll(sums->monitor, card, assay_now_s());
        assay_note_present_users(card, 1);
    }
    assay_settle_blame(&msg->result, device, card);
    reason = msg->result.reason;
    while (log->device != device)
        log++;
    sink = assay_diag_log_sink(log);
    if (status == ASSAY_STATUS_PASSED)
        assay_diag_note(&sink, "vecadd", ASSAY_STEP_FINE, "%s got all " LENGTH " sums right", name);
    else if (status == ASSAY_STATUS_UNSUPPORTED)
        assay_diag_note(&sink, "vecadd", ASSAY_STEP_ABSENT, "%s: %s", name, reason);
    else
        assay_diag_log_broken(log, "vecadd", assay_rule_for_result(&msg->result),
                              assay_internf("%s%s: %s", name,
                                            status == ASSAY_STATUS_WRONG ? " computes wrongly" : "",
                                            reason));
}

static void take_problem(void *context, const assay_err *err)
{
    struct sums *sums = context;

    if (err->kind == ASSAY_ERR_TRANSIENT)
        assay_raise(sums->logs->judgement,
                    (assay_subject){ assay_rule_for_error(err), .host = assay_host_name() }, "%s",
                    err->text);
    else
        sums->problem = *err;
}

static void supervise(assay_run_config *config, struct sums *sums)
{
    assay_run_callbacks callbacks = { sums, ignore_progress, take_result, .problem = take_problem };
    assay_ranks alone;
    assay_control control = { &alone, .timeout_s = config->timeout_s, .deadline_s = HUGE_VAL };

    if (assay_ranks_join(&alone, &assay_comm_alone, assay_host_name(), false, NULL, &sums->problem))
        return;
    config->control = &control;
    assay_supervise(config, &callbacks);
    config->control = NULL;
    assay_control_free(&control);
    assay_ranks_leave(&alone);
}

assay_diag_log *assay_vecadd_check(assay_judgement *judgement, assay_monitor_client *monitor,
                                   const assay_listed_device *const *devices, size_t count,
                                   double timeout_s)
{
    assay_choice vecadd = { .bench = &assay_vecadd_bench, .bcase = assay_vecadd_bench.cases };
    assay_settings settings = { 0 };
    assay_run_config config = { .devices = devices,
                                .device_count = count,
                                .cases = { &vecadd, 1 },
                                .settings = &settings,
                                .passes = 1,
                                .timeout_s = timeout_s,
                                .deadline_s = HUGE_VAL,
                                .schedule = ASSAY_SCHEDULE_PARALLEL,
                                .shared_by = 1 };
    struct sums sums = { monitor, .logs = assay_arena_new(&judgement->arena, count,
                                                          sizeof(assay_diag_log)) };

    for (size_t i = 0; i < count; i++)
        sums.logs[i] = (assay_diag_log){ judgement, devices[i]->backend, .device = devices[i] };
    assay_settings_add(&settings, "length", LENGTH, "length");
    supervise(&config, &sums);
    assay_settings_free(&settings);
    for (size_t i = 0; i < count; i++) {
        assay_diag_sink sink = assay_diag_log_sink(&sums.logs[i]);

        if (!sums.logs[i].steps.count && *sums.problem.text)
            assay_diag_error(&sink, "vecadd", &sums.problem);
    }
    return sums.logs;
}
