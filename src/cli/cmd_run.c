#include <stdlib.h>

#include "cli/command.h"
#include "cli/session_options.h"
#include "run/cooperative.h"
#include "run/supervisor.h"

struct run {
    assay_session session;
    bool serial, parallel, cooperative;
    int scaling;
};

const char *const assay_size_words[] = { "auto", "1", "2", "3", "4", NULL };
static const char *const scalings[] = { "strong", "weak", NULL };

#define FIELD(name) .offset = offsetof(struct run, name)

static const assay_option options[] = {
    ASSAY_DEVICE_OPTIONS,
    ASSAY_SIZE_OPTIONS,
    { "serial", 0, ASSAY_FLAG, FIELD(serial),
      .help = "measure a node's devices one after another; by default its GPUs run at once, and "
              "take turns where they share a link" },
    { "parallel", 0, ASSAY_FLAG, FIELD(parallel),
      .help = "measure all devices at once, with no turns; they then share the host's memory, "
              "links and power, and the results are compared only with others of this option" },
    { "dump", 0, ASSAY_TEXT, FIELD(session.config.dump_directory), .value_name = "DIR",
      .help = "write each case's arrays as DIR/BENCHMARK-CASE/NAME.npy, for NumPy; with several "
              "devices, under a folder for each, such as DIR/cuda-0" },
    { "cooperative", 0, ASSAY_FLAG, FIELD(cooperative),
      .help = "under mpirun or srun, let all ranks work on one problem of ep, reduction, scan, "
              "rng, md or "
              "stencil2d, and give their total rate" },
    { "scaling", 0, ASSAY_CHOICE, FIELD(scaling), "strong", .choices = scalings,
      .help = "with --cooperative, whether the parameters give the size of the whole problem "
              "(strong) or of each rank's part (weak)" },
    { "host-staging", 0, ASSAY_FLAG, FIELD(session.config.host_staging),
      .help = "pass the ranks' messages through host memory, for an MPI that claims to take CUDA "
              "memory and crashes on it" },
    ASSAY_SESSION_OPTIONS,
    { 0 }
};

static bool is_parameter(const char *name)
{
    return !assay_option_find(options, name) && !assay_option_find(assay_common_options, name) &&
           !assay_option_find(assay_record_options, name);
}

static int check_has_taker(const assay_choices *cases, const assay_setting *setting, assay_err *err)
{
    const assay_bench *const *owner = assay_benchmarks;

    for (size_t i = 0; i < cases->count; i++) {
        if (assay_option_find(cases->items[i].bench->options, setting->name))
            return 0;
    }
    while (!assay_option_find((*owner)->options, setting->name))
        owner++;
    return assay_fail(err,
                      "%s: none of the selected benchmarks has this parameter; leave it out, or "
                      "select one that does, such as %s",
                      setting->origin, (*owner)->name);
}

static int check_parameters(const assay_choices *cases, const assay_settings *settings,
                            assay_err *err)
{
    int status = 0;

    for (size_t i = 0; i < settings->count && !status; i++) {
        if (is_parameter(settings->items[i].name))
            status = check_has_taker(cases, &settings->items[i], err);
    }
    for (size_t i = 0; i < cases->count && !status; i++) {
        const assay_bench *bench = cases->items[i].bench;
        void *params = assay_new(1, bench->params_size);

        status = assay_options_apply(bench->options, settings, params, err);
        free(params);
    }
    return status;
}

static int settle_scaling(struct run *run, const assay_settings *settings, assay_err *err)
{
    const assay_setting *scaling = assay_settings_find(settings, "scaling");
    const assay_choices *cases = &run->session.config.cases;

    if (!run->cooperative)
        return scaling ? assay_fail(err, "%s is for ranks that share a problem; add --cooperative",
                                    scaling->origin)
                       : 0;
    run->session.config.scaling = run->scaling ? ASSAY_WEAK : ASSAY_STRONG;
    for (size_t i = 0; i < cases->count; i++) {
        assay_mpi_mode mpi_mode = cases->items[i].bench->mpi_mode;

        if (mpi_mode == ASSAY_CAN_DIVIDE || mpi_mode == ASSAY_COMMUNICATES)
            return 0;
    }
    return assay_fail(err, "--cooperative: ranks can share none of the selected benchmarks; leave "
                           "it out, or select ep, reduction, scan, rng, md or stencil2d");
}

static int settle_schedule(struct run *run, assay_err *err)
{
    if (run->serial && run->parallel)
        return assay_fail(err, "--serial and --parallel contradict each other; leave one out");
    if (run->serial || run->parallel)
        run->session.config.schedule =
            run->serial ? ASSAY_SCHEDULE_SERIAL : ASSAY_SCHEDULE_PARALLEL;
    return 0;
}

static int read_request(assay_session *session, assay_settings *settings, assay_err *err)
{
    assay_run_config *config = &session->config;

    if (assay_catalog_choose(settings->words, settings->word_count, &config->cases, err) ||
        check_parameters(&config->cases, settings, err) ||
        settle_scaling((struct run *)session, settings, err) ||
        settle_schedule((struct run *)session, err))
        return -1;
    assay_catalog_suit_inputs(&config->cases, settings);
    if (config->dump_directory && !*config->dump_directory)
        return assay_fail(err, "--dump is empty; name a folder");
    return 0;
}

/* Bad names are refused later. */
static bool needs_device_here(const assay_session *given, const assay_settings *settings)
{
    bool needs = ((const struct run *)given)->cooperative;
    assay_choices cases;
    assay_err err;

    assay_catalog_choose(settings->words, settings->word_count, &cases, &err);
    for (size_t i = 0; i < cases.count && !needs; i++)
        needs = cases.items[i].bench->mpi_mode == ASSAY_COMMUNICATES &&
                !cases.items[i].bcase->no_device && !assay_choice_needs_cards(&cases.items[i]);
    free(cases.items);
    return needs;
}

static void perform(assay_session *session)
{
    assay_run_callbacks callbacks = assay_annotator_callbacks(&session->annotator);

    assay_supervise(&session->config, &callbacks);
    assay_cooperative_run(&session->config, &callbacks);
}

const assay_session_ops assay_run_ops = { options, sizeof(struct run), needs_device_here,
                                          read_request, .perform = perform };

static int run_command(const assay_invocation *invocation)
{
    return assay_session_main(&assay_run_ops, invocation, NULL);
}

const assay_command assay_run_command = {
    .name = "run",
    .arguments = "[OPTION...] [NAME[/CASE]...]",
    .summary = "measures and checks the devices",
    .about = "Runs benchmarks, checks their answers, and prints a row for each. NAME is a "
             "benchmark, level0, level1, all, or standard (the default: each benchmark's headline "
             "cases). Globs work, and letter case is ignored. A parameter applies to each selected "
             "benchmark that has it. Unless --no-save is given the records are kept, in the -o "
             "file if that is jsonl, and else in a new file whose name is printed. Under mpirun or "
             "srun each rank measures one device, and rank 0 writes one result file and one table "
             "for all.",
    .options = options,
    .gives_records = true,
    .takes_parameters = true,
    .joins_ranks = true,
    .run = run_command,
};
