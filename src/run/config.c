#include "run/config.h"

#include "common/util.h"
#include "measure/footprint.h"

/* A GPU that is silent for so long has hung: in a sample, and where the host has work too. */
#define HUNG_SAMPLE_S 3.0
#define HUNG_HOST_WORK_S 30.0

assay_request assay_run_config_request(const assay_run_config *config, size_t choice, unsigned step)
{
    const assay_choice *chosen = &config->cases.items[choice];
    bool divides = chosen->bench->mpi_mode == ASSAY_CAN_DIVIDE;

    return (assay_request){
        chosen->bench, chosen->bcase, config->settings,
        config->size,  .step = step,  .scaling = divides ? config->scaling : ASSAY_UNSHARED
    };
}

bool assay_run_config_is_cooperative(const assay_run_config *config, size_t choice)
{
    assay_request request = assay_run_config_request(config, choice, 0);

    return config->control->ranks->count > 1 &&
           !assay_choice_needs_cards(&config->cases.items[choice]) &&
           (request.scaling || request.bench->mpi_mode == ASSAY_COMMUNICATES);
}

char *assay_run_config_dump_directory(const assay_run_config *config,
                                      const assay_listed_device *device, bool cooperative)
{
    const assay_ranks *ranks = config->control->ranks;
    char rank[24] = "";

    if (!config->dump_directory)
        return NULL;
    if (ranks->count > 1 && !cooperative)
        assay_print_to(rank, sizeof rank, "/rank-%d", ranks->rank);
    if (config->device_count <= 1)
        return assay_format("%s%s", config->dump_directory, rank);
    return assay_format("%s%s/%s-%zu", config->dump_directory, rank, device->backend,
                        device->index);
}

static bool suits_a_sibling(const assay_run_config *config, assay_request request,
                            const assay_listed_device *device)
{
    bool suits = false;

    request.step = 0;
    for (size_t choice = 0; choice < config->cases.count && !suits; choice++) {
        assay_plan plan;
        assay_err err;

        if (config->cases.items[choice].bench != request.bench)
            continue;
        request.bcase = config->cases.items[choice].bcase;
        suits = assay_plan_make(&plan, &request, &device->info, &err) == 0;
        assay_plan_free(&plan);
    }
    return suits;
}

int assay_run_config_check_case(const assay_run_config *config, assay_request request,
                                const assay_listed_device *device, size_t *results, assay_err *err)
{
    int status = 0;

    for (unsigned steps = 1; request.step < steps && !status; request.step++, ++*results) {
        assay_plan plan;

        if (assay_plan_make(&plan, &request, &device->info, err) == 0)
            status = assay_footprint_check_total(&plan, err);
        else if (err->kind != ASSAY_ERR_UNSUPPORTED || !suits_a_sibling(config, request, device))
            status = -1;
        if (status)
            assay_err_prefix(err, "%s/%s on %s:%zu", request.bench->name, request.bcase->name,
                             device->backend, device->index);
        steps = plan.steps;
        assay_plan_free(&plan);
    }
    return status;
}

assay_sharers assay_run_config_sharers(const assay_run_config *config, size_t devices)
{
    return (assay_sharers){ config->shared_by,
                            (unsigned)config->control->ranks->neighbours * (unsigned)devices };
}

int assay_run_config_check_idle(const assay_run_config *config, const assay_listed_device *device,
                                assay_err *err)
{
    for (size_t i = 0; config->occupied && i < config->device_count; i++) {
        if (config->devices[i] == device && config->occupied[i])
            return assay_fail_as(err, ASSAY_ERR_BUSY,
                                 "no load is put on it; run again when it is idle");
    }
    return 0;
}

bool assay_silence_is_hang(double silent_s, double timeout_s, assay_silence during)
{
    double half_timeout_s = fmax(timeout_s / 2, 0.9);

    if (during == ASSAY_SILENT_SAMPLING)
        return silent_s >= fmin(HUNG_SAMPLE_S, half_timeout_s);
    if (during == ASSAY_SILENT_OPENING)
        return silent_s >= fmin(HUNG_HOST_WORK_S, fmax(half_timeout_s, HUNG_SAMPLE_S));
    return silent_s >= HUNG_HOST_WORK_S;
}
