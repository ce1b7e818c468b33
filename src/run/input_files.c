#include "run/input_files.h"

#include "measure/footprint.h"

static int agree(assay_control *control, bool failed, const assay_setting *setting, assay_err *err)
{
    if (!failed)
        return assay_control_first_error(control, 0, err);
    assay_err_prefix(err, "%s", setting->origin);
    return assay_control_first_error(
        control, err->kind == ASSAY_ERR_SELF ? ASSAY_EXIT_SELF : ASSAY_EXIT_USAGE, err);
}

static int load(assay_control *control, const assay_input_kind *kind, assay_settings *settings)
{
    const assay_setting *setting = assay_settings_find(settings, kind->option);
    bool reads = control->ranks->rank == 0, failed;
    assay_pending *pending = NULL;
    assay_image image = { 0 };
    assay_err err;
    int status;

    if (!setting)
        return 0;
    failed =
        reads && assay_image_make(&image, kind, setting->value, assay_footprint_on_host(), &err);
    if ((status = agree(control, failed, setting, &err)))
        return status;
    if (!assay_control_reduce(control, &image.size, 1, ASSAY_MAX_U64))
        return ASSAY_EXIT_FAULT;
    failed = !reads && assay_image_make_blank(&image, image.size, &err);
    if ((status = agree(control, failed, setting, &err)))
        return status;
    control->ranks->comm->broadcast(image.bytes, image.size, 0, &pending);
    if (!assay_control_wait(control, &pending))
        return ASSAY_EXIT_FAULT;
    assay_image_publish(&image, kind, settings);
    return 0;
}

int assay_inputs_load(assay_control *control, const assay_choices *cases, assay_settings *settings)
{
    int status = 0;

    for (const assay_bench *const *bench = assay_benchmarks; *bench && !status; bench++) {
        if ((*bench)->input.option && assay_choices_include(cases, *bench))
            status = load(control, &(*bench)->input, settings);
    }
    return status;
}
