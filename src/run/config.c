#include "run/config.h"

#include "common/util.h"
#include "measure/footprint.h"

assay_request assay_run_config_request(const assay_run_config *agenda, size_t choice, unsigned step)
{
    const assay_choice *chosen = &agenda->cases.items[choice];
    bool divides = chosen->bench->teamwork == ASSAY_CAN_DIVIDE;

    return (assay_request){
        chosen->bench, chosen->which, agenda->settings,
        agenda->size,  .step = step,  .scaling = divides ? agenda->scaling : ASSAY_UNSHARED
    };
}

bool assay_run_config_is_joint(const assay_run_config *agenda, size_t choice)
{
    assay_request request = assay_run_config_request(agenda, choice, 0);

    return agenda->post->ranks->count > 1 &&
           (request.scaling || request.bench->teamwork == ASSAY_COMMUNICATES);
}

char *assay_run_config_dump_folder(const assay_run_config *agenda,
                                   const assay_listed_device *device, bool joint)
{
    const assay_ranks *ranks = agenda->post->ranks;
    char rank[24] = "";

    if (!agenda->dump_folder)
        return NULL;
    if (ranks->count > 1 && !joint)
        assay_print_to(rank, sizeof rank, "/rank-%d", ranks->rank);
    if (agenda->device_count <= 1)
        return assay_format("%s%s", agenda->dump_folder, rank);
    return assay_format("%s%s/%s-%zu", agenda->dump_folder, rank, device->backend, device->index);
}

static bool suits_a_sibling(const assay_run_config *agenda, assay_request request,
                            const assay_listed_device *device)
{
    bool suits = false;

    request.step = 0;
    for (size_t choice = 0; choice < agenda->cases.count && !suits; choice++) {
        assay_plan plan;
        assay_err err;

        if (agenda->cases.items[choice].bench != request.bench)
            continue;
        request.which = agenda->cases.items[choice].which;
        suits = assay_plan_make(&plan, &request, &device->info, &err) == 0;
        assay_plan_free(&plan);
    }
    return suits;
}

int assay_run_config_check_case(const assay_run_config *agenda, assay_request request,
                                const assay_listed_device *device, size_t *rows, assay_err *err)
{
    int status = 0;

    for (unsigned steps = 1; request.step < steps && !status; request.step++, ++*rows) {
        assay_plan plan;

        if (assay_plan_make(&plan, &request, &device->info, err) == 0)
            status = assay_footprint_check_total(&plan, err);
        else if (err->kind != ASSAY_ERR_UNSUPPORTED || !suits_a_sibling(agenda, request, device))
            status = -1;
        if (status)
            assay_err_prefix(err, "%s/%s on %s:%zu", request.bench->name, request.which->name,
                             device->backend, device->index);
        steps = plan.steps;
        assay_plan_free(&plan);
    }
    return status;
}
