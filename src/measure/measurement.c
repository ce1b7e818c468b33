#include "measure/measurement.h"

#include "measure/footprint.h"

void assay_measurement_init(assay_measurement *measurement, const struct assay_backend *backend,
                            assay_dev *dev, assay_plan *plan, const assay_measure_opts *opts)
{
    *measurement = (assay_measurement){
        .job = { .backend = backend, .dev = dev, .plan = plan },
        .buffers = { .job = &measurement->job,
                     .staging = opts->staging ? opts->staging : &measurement->own_staging,
                     .dump.directory = opts->dump_directory,
                     .spans = { backend,
                                .arena = opts->traced ? &measurement->buffers.arena : NULL } },
        .sampler = { .buffers = &measurement->buffers,
                     .launcher = &plan->bench->launcher,
                     .flush = &measurement->flush,
                     .passes = opts->passes,
                     .warm_up_s = opts->warm_up_s,
                     .checker.sets.sharers = opts->sharers },
    };
    if (backend->phase)
        backend->phase(assay_internf("%s/%s", plan->bench->name, plan->bcase->name));
}

static int set_up(assay_measurement *measurement, assay_err *err)
{
    const assay_launcher *launcher = measurement->sampler.launcher;
    assay_job *job = &measurement->job;
    bool failed = assay_footprint_check_free(job->plan, job->backend->free_bytes(job->dev), err) ||
                  ASSAY_SPAN(&measurement->buffers.spans, "load", launcher->load(job, err));

    if (assay_team_agree(job->plan->team, failed, err))
        return -1;
    ASSAY_SPAN(&measurement->buffers.spans, "reference", (assay_plan_prepare(job->plan), 0));
    if (assay_buffers_create(&measurement->buffers, err))
        return -1;
    failed = (launcher->set_up &&
              ASSAY_SPAN(&measurement->buffers.spans, "launcher", launcher->set_up(job, err))) ||
             assay_flush_create(&measurement->flush, job, err) ||
             job->backend->wait(job->dev, 0, err);
    return assay_team_agree(job->plan->team, failed, err);
}

int assay_measurement_prepare(assay_measurement *measurement, assay_err *err)
{
    return ASSAY_SPAN(&measurement->buffers.spans, "set-up", set_up(measurement, err));
}

int assay_measurement_time(assay_measurement *measurement, assay_err *err)
{
    if (ASSAY_SPAN(&measurement->buffers.spans, "warm-up",
                   assay_sampler_warm_up(&measurement->sampler, err)))
        return -1;
    return ASSAY_SPAN(&measurement->buffers.spans, "samples",
                      assay_sampler_run(&measurement->sampler, err));
}

static int check(assay_measurement *measurement, assay_err *err)
{
    const assay_launcher *launcher = measurement->sampler.launcher;

    if (launcher->confirm && assay_team_agree(measurement->job.plan->team,
                                              launcher->confirm(&measurement->job, err), err))
        return -1;
    if (assay_buffers_check(&measurement->buffers, err))
        return -1;
    return assay_sampler_burst(&measurement->sampler, err);
}

assay_result_msg *assay_measurement_validate(assay_measurement *measurement)
{
    assay_err err;

    if (ASSAY_SPAN(&measurement->buffers.spans, "check", check(measurement, &err)))
        return assay_make_error_result(&measurement->buffers.arena, measurement->job.plan, &err);
    return assay_make_result(&measurement->sampler);
}

assay_result_msg *assay_measurement_add_spans(const assay_measurement *measurement,
                                              assay_result_msg *msg)
{
    const assay_sampler *sampler = &measurement->sampler;
    /* If the samples are too short to meet a reading of the sensors, the warm-up stands in. */
    double from_s = fmin(sampler->from_s, sampler->until_s - 1.5 * ASSAY_READING_PERIOD_S);

    msg->busy_s = sampler->busy_s;
    msg->from_s = fmax(from_s, sampler->busy_s);
    msg->until_s = sampler->until_s;
    msg->spans = measurement->buffers.spans.ended;
    return msg;
}

void assay_measurement_release(assay_measurement *measurement)
{
    if (measurement->sampler.launcher->release)
        measurement->sampler.launcher->release(&measurement->job);
    assay_executions_release(&measurement->sampler.checker, &measurement->job);
    assay_flush_release(&measurement->flush, &measurement->job);
    assay_buffers_release(&measurement->buffers);
    assay_staging_release(&measurement->own_staging, measurement->job.backend);
    if (measurement->job.backend->phase)
        measurement->job.backend->phase(NULL);
}
