#include "measure/measurement.h"

#include <math.h>
#include <stdlib.h>

#include "common/util.h"
#include "measure/footprint.h"
#include "measure/make_result.h"
#include "monitor/poller.h"

void assay_measurement_init(assay_measurement *trial, const struct assay_backend *backend,
                            assay_dev *dev, assay_plan *plan, const assay_measure_opts *terms)
{
    *trial = (assay_measurement){
        .job = { .backend = backend, .dev = dev, .plan = plan },
        .data = { .job = &trial->job,
                  .dump.folder = terms->dump_folder,
                  .phases = { backend, .spans = terms->traced ? json_array() : NULL } },
        .sampler = { .data = &trial->data,
                     .launcher = &plan->bench->launcher,
                     .flush = &trial->flush,
                     .passes = terms->passes,
                     .warm_up_s = terms->warm_up_s },
    };
    assay_print_to(trial->name, sizeof trial->name, "%s/%s", plan->bench->name, plan->which->name);
    if (backend->phase)
        backend->phase(trial->name);
}

static int set_up(assay_measurement *trial, assay_err *err)
{
    const assay_launcher *launcher = trial->sampler.launcher;
    assay_job *job = &trial->job;
    bool failed = assay_footprint_check_free(job->plan, job->backend->free_bytes(job->dev), err) ||
                  launcher->load(job, err);

    if (assay_team_agree(job->plan->team, failed, err))
        return -1;
    if (job->plan->bench->prepare)
        job->plan->bench->prepare(job->plan);
    if (assay_data_create(&trial->data, err))
        return -1;
    failed = (launcher->set_up && launcher->set_up(job, err)) ||
             assay_flush_create(&trial->flush, job, err) || job->backend->wait(job->dev, 0, err);
    return assay_team_agree(job->plan->team, failed, err);
}

int assay_measurement_prepare(assay_measurement *trial, assay_err *err)
{
    return ASSAY_PHASE(&trial->data.phases, "set-up", set_up(trial, err));
}

int assay_measurement_time(assay_measurement *trial, assay_err *err)
{
    if (ASSAY_PHASE(&trial->data.phases, "warm-up", assay_sampler_warm_up(&trial->sampler, err)))
        return -1;
    return ASSAY_PHASE(&trial->data.phases, "samples", assay_sampler_run(&trial->sampler, err));
}

static int check(assay_measurement *trial, assay_err *err)
{
    const assay_launcher *launcher = trial->sampler.launcher;

    if (launcher->confirm &&
        assay_team_agree(trial->job.plan->team, launcher->confirm(&trial->job, err), err))
        return -1;
    return assay_data_check(&trial->data, err);
}

json_t *assay_measurement_validate(assay_measurement *trial)
{
    assay_err err;

    if (ASSAY_PHASE(&trial->data.phases, "check", check(trial, &err)))
        return assay_row_from_error(trial->job.plan, &err);
    return assay_row_measured(&trial->sampler);
}

json_t *assay_measurement_run(assay_measurement *trial)
{
    assay_err err;

    if (assay_measurement_time(trial, &err))
        return assay_row_from_error(trial->job.plan, &err);
    return assay_measurement_validate(trial);
}

json_t *assay_measurement_add_spans(const assay_measurement *trial, json_t *row)
{
    const assay_sampler *sampler = &trial->sampler;
    /* If the samples are too short to meet a reading of the sensors, the warm-up stands in. */
    double from_s = fmin(sampler->from_s, sampler->until_s - 1.5 * ASSAY_READING_PERIOD_S);

    json_object_set_new(row, ASSAY_ROW_TIMES,
                        json_pack("{sf sf sO?}", "from", fmax(from_s, sampler->busy_s), "until",
                                  sampler->until_s, "spans", trial->data.phases.spans));
    return row;
}

void assay_measurement_release(assay_measurement *trial)
{
    if (trial->sampler.launcher->release)
        trial->sampler.launcher->release(&trial->job);
    assay_flush_release(&trial->flush, &trial->job);
    assay_data_release(&trial->data);
    json_decref(trial->data.phases.spans);
    free(trial->sampler.seconds);
    free(trial->sampler.compute_seconds);
    if (trial->job.backend->phase)
        trial->job.backend->phase(NULL);
}
