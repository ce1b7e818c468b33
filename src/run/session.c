#include "run/session.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/backend/isa.h"
#include "measure/npy_dump.h"
#include "mpi/bootstrap.h"
#include "run/cooperative.h"
#include "run/input_files.h"
#include "run/supervisor.h"

/* Reports what is wrong with the machine as a whole. */
static void report_faults(assay_session *run, bool others_have_devices)
{
    bool launched = assay_is_launched(&run->ranks);
    size_t found = launched ? run->placement.taken : run->selection.physical_count;
    assay_err err;

    if (!run->selection.count && others_have_devices) {
        run->absence.kind = ASSAY_ERR_FAILED;
        assay_recorder_problem(&run->report, &run->absence);
    }
    for (size_t i = 0; i < run->inventory.backend_count; i++) {
        if (run->selection.broken >> i & 1) {
            err = run->inventory.backends[i].trouble;
            assay_err_prefix(&err, "the %s back end fails", run->inventory.backends[i].name);
            assay_recorder_problem(&run->report, &err);
        }
    }
    if (found < run->expected_devices && run->ranks.seats[run->ranks.rank].place == 0) {
        assay_err_set(&err, ASSAY_ERR_FAILED, "found %zu of the %" PRIu64 " devices expected; %s",
                      found, run->expected_devices,
                      run->placement.spare ? "start a rank for each device of the node"
                                           : "see 'assay devices', and the kernel's log (dmesg) "
                                             "for a card that has dropped off the bus");
        assay_recorder_problem(&run->report, &err);
    }
}

/* Tells of back ends that fail without harm to this run and, if `absent`, of those not there. */
static void mention_backends(assay_session *run, bool absent)
{
    for (size_t i = 0; i < run->inventory.backend_count && !run->backends; i++) {
        const assay_backend_state *state = &run->inventory.backends[i];

        if (assay_backend_fails(state) ? !(run->selection.broken >> i & 1)
                                       : absent && !state->count)
            assay_recorder_remark(&run->report, "%s: %s", state->name, state->trouble.text);
    }
}

static void explain_choice(assay_session *run, bool others_have_devices, bool quiet)
{
    const assay_selection *selection = &run->selection;
    assay_recorder *report = &run->report;

    if (!selection->count && !others_have_devices)
        assay_recorder_remark(report, "%s", run->absence.text);
    else if (selection->count && selection->cpu_by_default)
        assay_recorder_remark(report, run->backends
                                          ? "a back end that finds no GPU measures the CPU"
                                          : "no GPU was found, so the CPU is measured");
    mention_backends(run, !selection->count || (selection->cpu_by_default && !quiet));
    if (run->placement.spare)
        assay_recorder_remark(report,
                              "no rank measures %zu of the node's devices; start a rank for each",
                              run->placement.spare);
    if (run->placement.far)
        assay_recorder_remark(report, "warning: the job has no core near the rank's card, which "
                                      "slows copies; ask the batch system for the whole node");
    assay_recorder_say_remarks(report);
}

static void find_devices(assay_session *run)
{
    assay_selection *selection = &run->selection;

    free(selection->devices);
    assay_inventory_free(&run->inventory);
    /* A short --timeout is meant for a row; starting a driver of many cards takes seconds. */
    assay_inventory_take(&run->inventory,
                         fmin(fmin(fmax(run->agenda.timeout_s, 5), 60), run->allowed_s));
    if (assay_select(&run->inventory, run->backend_choice, run->devices, selection, &run->absence))
        selection->count = selection->physical_count = 0;
}

static void choose_devices(assay_session *run)
{
    assay_selection *selection = &run->selection;

    find_devices(run);
    if (assay_is_launched(&run->ranks) &&
        assay_place_rank(&run->post, &run->inventory, selection, &run->placement) &&
        run->placement.moved && selection->count && selection->devices[0]->info.kind == ASSAY_CPU) {
        find_devices(run); /* a CPU is the cores that it was listed on */
        assay_place_narrow(&run->placement, &run->inventory, selection);
    }
    run->agenda.devices = selection->devices;
    run->agenda.device_count = selection->count;
    run->agenda.shared_by = run->placement.shared_by ? run->placement.shared_by : 1;
}

/* In a job on GPUs, a node that shows none has lost them, and its CPU must not hide that. */
static void drop_cpu_among_gpus(assay_session *run)
{
    assay_selection *selection = &run->selection;
    uint64_t on_gpu;
    bool has_gpu = false;

    for (size_t i = 0; i < selection->count; i++)
        has_gpu |= selection->devices[i]->info.kind == ASSAY_GPU;
    on_gpu = has_gpu;
    assay_control_reduce(&run->post, &on_gpu, 1, ASSAY_MAX_U64);
    if (has_gpu || !on_gpu || !selection->count || !selection->cpu_by_default)
        return;
    selection->count = run->agenda.device_count = 0;
    assay_err_set(&run->absence, ASSAY_ERR_FAILED,
                  "it finds no GPU, though other ranks do; run 'assay doctor' there or, if the "
                  "node has none, give its ranks -d cpu");
}

/* On rank 0. A refusal leaves every file as it was. */
static int open_files(const assay_session *run, assay_recorder_args *opening, assay_err *err)
{
    const assay_shared *shared = &opening->invocation->shared;
    char *path = shared->output ? assay_expand_path(shared->output) : NULL;
    char *trace = run->trace_path ? assay_expand_path(run->trace_path) : NULL;
    assay_destination destination = { path, shared->format, !run->no_save, shared->quiet,
                                      shared->verbose };
    bool failed = (trace && assay_trace_probe(trace, path, err)) ||
                  assay_sink_open(&destination, &opening->sink, err);

    if (trace && !failed)
        opening->trace = assay_trace_open(trace);
    free(trace);
    free(path);
    return failed ? -1 : 0;
}

/* Returns an exit status, the same on all ranks. */
static int open_outputs(assay_session *run, assay_recorder_args *opening)
{
    assay_err err;
    bool failed = run->agenda.dump_folder && assay_dump_make_folder(run->agenda.dump_folder, &err);
    int status = assay_control_first_error(&run->post, failed ? ASSAY_EXIT_USAGE : 0, &err);

    if (!status && run->ranks.rank == 0 && open_files(run, opening, &err))
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    status = assay_control_status(&run->post, status);
    if (status && opening->sink)
        assay_sink_close(opening->sink);
    if (status && opening->trace)
        assay_trace_close(opening->trace, &err);
    return status;
}

static int measure(assay_session *run, const assay_session_ops *command,
                   const assay_invocation *invocation)
{
    assay_recorder_args opening = { invocation, .tag = run->tag, .burn_s = run->agenda.repeat_s };
    uint64_t devices, broken;
    assay_err err;
    bool impossible;
    int status;

    assay_recorder_open(&run->report, &run->post);
    choose_devices(run);
    drop_cpu_among_gpus(run);
    devices = run->selection.count;
    broken = run->selection.broken;
    if (!assay_control_reduce(&run->post, &devices, 1, ASSAY_SUM_U64) ||
        !assay_control_reduce(&run->post, &broken, 1, ASSAY_MAX_U64))
        return ASSAY_EXIT_FAULT;
    explain_choice(run, devices > 0, invocation->shared.quiet);
    if (!devices && !broken && !run->expected_devices) /* nor a fault to put on record */
        return assay_control_status(&run->post, ASSAY_EXIT_NOTHING);
    if (command->settle)
        command->settle(run);
    impossible = assay_cooperative_check(&run->agenda, &opening.rows, &err) ||
                 assay_supervise_check(&run->agenda, &opening.rows, &err);
    if ((status = assay_control_first_error(&run->post, impossible ? ASSAY_EXIT_USAGE : 0, &err)) ||
        (status = open_outputs(run, &opening)))
        return status;

    opening.shared_by = run->agenda.shared_by;
    assay_recorder_begin(&run->report, &opening);
    assay_annotator_begin(&run->review);
    report_faults(run, devices > 0);
    run->post.patience_s = run->agenda.timeout_s;
    command->perform(run);
    assay_annotator_end(&run->review);
    return assay_recorder_end(&run->report);
}

/* Everything that can be refused without asking a driver. */
static int read_request(assay_session *run, const assay_session_ops *command, assay_err *err)
{
    if (assay_options_apply(command->options, &run->settings, run, err) ||
        command->read_request(run, &run->settings, err) ||
        assay_backends_parse(run->backends, &run->backend_choice, err) ||
        assay_devices_check(run->devices, err) || assay_isa_cap(err) < 0)
        return -1;
    if (run->trace_path && !*run->trace_path)
        return assay_fail(err, "--trace is empty; name a file");
    run->agenda.settings = &run->settings;
    run->agenda.post = &run->post;
    run->agenda.traced = run->trace_path != NULL;
    run->agenda.deadline_s = run->post.deadline_s = run->start_s + run->allowed_s;
    run->review.report = &run->report;
    run->review.agenda = &run->agenda;
    return 0;
}

static int run_as_rank(assay_session *run, const assay_session_ops *command,
                       const assay_invocation *invocation)
{
    static const char *const own[] = { "backend", "device", NULL };
    assay_err err;
    int status;

    assay_follow_rank_0(&run->post, &invocation->settings, own, &run->settings);
    status = read_request(run, command, &err) ? ASSAY_EXIT_USAGE : 0;
    status = assay_control_first_error(&run->post, status, &err);
    if (!status)
        status = assay_inputs_load(&run->post, &run->agenda.cases, &run->settings);
    if (!status) {
        assay_catch_signals();
        status = measure(run, command, invocation);
    }
    free(run->agenda.cases.items);
    free(run->selection.devices);
    assay_inventory_free(&run->inventory);
    assay_settings_free(&run->settings);
    return status;
}

/* `given` has this rank's own options. */
static int join_and_run(assay_session *run, const assay_session *given,
                        const assay_session_ops *command, const assay_invocation *invocation)
{
    assay_err err = { 0 };
    int status = assay_mpi_start(&run->ranks, &run->post, given->no_mpi,
                                 command->needs_device_here &&
                                     command->needs_device_here(given, &invocation->settings));

    if (status)
        return status;
    status = assay_control_first_error(&run->post, 0, &err); /* another's command line may be bad */
    if (!status)
        status = run_as_rank(run, command, invocation);
    return assay_mpi_finish(&run->ranks, &run->post, status);
}

int assay_session_main(const assay_session_ops *command, const assay_invocation *invocation)
{
    assay_session *run = assay_new(1, command->state_size);
    assay_session *given = assay_new(1, command->state_size);
    assay_err err;
    int status;

    run->allowed_s = HUGE_VAL;
    run->start_s = assay_now_s();
    status = assay_options_apply(command->options, &invocation->settings, given, &err)
                 ? assay_refuse_together(invocation->argc, invocation->argv, &err)
                 : join_and_run(run, given, command, invocation);
    free(given);
    free(run);
    return status;
}
