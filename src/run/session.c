#include "run/session.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/backend/isa.h"
#include "common/signals.h"
#include "common/text.h"
#include "measure/buffers.h"
#include "mpi/bootstrap.h"
#include "run/cooperative.h"
#include "run/input_files.h"
#include "run/supervisor.h"
#include <strings.h>

/* Reports what is wrong with the machine as a whole. */
static void report_faults(assay_session *session, bool others_have_devices)
{
    bool launched = assay_is_launched(&session->ranks);
    size_t found = launched ? session->placement.taken : session->selection.physical_count;
    assay_err err;

    if (!session->selection.count && others_have_devices) {
        session->absence.kind = ASSAY_ERR_FAILED;
        assay_recorder_problem(&session->recorder, &session->absence);
    }
    for (size_t i = 0; i < session->inventory.backend_count; i++) {
        if (session->selection.broken >> i & 1) {
            err = session->inventory.backends[i].trouble;
            assay_err_prefix(&err, "the %s back end fails", session->inventory.backends[i].name);
            assay_recorder_problem(&session->recorder, &err);
        }
    }
    if (found < session->expected_devices &&
        session->ranks.locations[session->ranks.rank].place == 0) {
        assay_err_set(&err, ASSAY_ERR_FAILED, "found %zu of the %" PRIu64 " devices expected; %s",
                      found, session->expected_devices,
                      session->placement.spare
                          ? "start a rank for each device of the node"
                          : "see 'assay devices', and the kernel's log (dmesg) "
                            "for a card that has dropped off the bus");
        assay_recorder_problem(&session->recorder, &err);
    }
}

/* Tells of back ends that fail without harm to this run and, if `absent`, of those not there. */
static void mention_backends(assay_session *session, bool absent)
{
    for (size_t i = 0; i < session->inventory.backend_count && !session->backends; i++) {
        const assay_backend_state *state = &session->inventory.backends[i];

        if (assay_backend_fails(state) ? !(session->selection.broken >> i & 1)
                                       : absent && !state->count)
            assay_recorder_remark(&session->recorder, "%s: %s", state->name, state->trouble.text);
    }
}

static void explain_choice(assay_session *session, bool others_have_devices, bool quiet)
{
    const assay_selection *selection = &session->selection;
    assay_recorder *recorder = &session->recorder;

    if (!selection->count && !others_have_devices)
        assay_recorder_remark(recorder, "%s", session->absence.text);
    else if (selection->count && selection->cpu_by_default)
        assay_recorder_remark(recorder, session->backends
                                            ? "a back end that finds no GPU measures the CPU"
                                            : "no GPU was found, so the CPU is measured");
    mention_backends(session, !selection->count || (selection->cpu_by_default && !quiet));
    if (session->placement.spare)
        assay_recorder_remark(recorder,
                              "no rank measures %zu of the node's devices; start a rank for each",
                              session->placement.spare);
    if (session->placement.far)
        assay_recorder_remark(recorder, "warning: the job has no core near the rank's card, which "
                                        "slows copies; ask the batch system for the whole node");
    assay_recorder_log_remarks(recorder);
}

static void find_devices(assay_session *session)
{
    assay_selection *selection = &session->selection;

    free(selection->devices);
    assay_inventory_free(&session->inventory);
    /* A short --timeout is meant for a result; starting a driver of many cards takes seconds. */
    assay_inventory_take(&session->inventory,
                         fmin(fmin(fmax(session->config.timeout_s, 5), 60), session->allowed_s));
    if (assay_select(&session->inventory, session->backend_choice, session->devices, selection,
                     &session->absence))
        selection->count = selection->physical_count = 0;
}

static void choose_devices(assay_session *session)
{
    assay_selection *selection = &session->selection;

    find_devices(session);
    if (assay_is_launched(&session->ranks) &&
        assay_place_rank(&session->control, &session->inventory, selection, &session->placement) &&
        session->placement.moved && selection->count &&
        selection->devices[0]->info.kind == ASSAY_CPU) {
        find_devices(session); /* a CPU is the cores that it was listed on */
        assay_place_narrow(&session->placement, &session->inventory, selection);
    }
    session->config.devices = selection->devices;
    session->config.device_count = selection->count;
    session->config.shared_by = session->placement.shared_by ? session->placement.shared_by : 1;
}

/* In a job on GPUs, a node that shows none has lost them, and its CPU must not hide that. */
static void drop_cpu_among_gpus(assay_session *session)
{
    assay_selection *selection = &session->selection;
    uint64_t on_gpu;
    bool has_gpu = false;

    for (size_t i = 0; i < selection->count; i++)
        has_gpu |= selection->devices[i]->info.kind == ASSAY_GPU;
    on_gpu = has_gpu;
    assay_control_reduce(&session->control, &on_gpu, 1, ASSAY_MAX_U64);
    if (has_gpu || !on_gpu || !selection->count || !selection->cpu_by_default)
        return;
    selection->count = session->config.device_count = 0;
    assay_err_set(&session->absence, ASSAY_ERR_FAILED,
                  "it finds no GPU, though other ranks do; run 'assay doctor' there or, if the "
                  "node has none, give its ranks -d cpu");
}

/* On rank 0. A refusal leaves every file as it was. */
static int open_files(const assay_session *session, const assay_shared *shared,
                      assay_recorder_args *args, assay_err *err)
{
    char *path = shared->output ? assay_expand_path(shared->output) : NULL;
    char *trace = session->trace_path ? assay_expand_path(session->trace_path) : NULL;
    assay_destination destination = { path, shared->format, !session->no_save, shared->quiet,
                                      shared->verbose };
    bool failed = (trace && assay_trace_probe(trace, path, err)) ||
                  assay_output_open(&destination, &args->output, err);

    if (trace && !failed)
        args->trace = assay_trace_open(trace);
    free(trace);
    free(path);
    return failed ? -1 : 0;
}

/* Returns an exit status, the same on all ranks. */
static int open_outputs(assay_session *session, const assay_shared *shared,
                        assay_recorder_args *args)
{
    assay_err err;
    bool failed = session->config.dump_directory &&
                  assay_dump_make_directory(session->config.dump_directory, &err);
    int status = assay_control_first_error(&session->control, failed ? ASSAY_EXIT_USAGE : 0, &err);

    if (!status && session->ranks.rank == 0 && open_files(session, shared, args, &err))
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    status = assay_control_status(&session->control, status);
    if (status && args->output)
        assay_output_close(args->output);
    if (status && args->trace)
        assay_trace_close(args->trace, &err);
    return status;
}

/* NAME and NAME/CASE name a benchmark; a glob or a set such as `all` does not. */
static bool is_named(const assay_settings *settings, const char *benchmark)
{
    for (size_t i = 0; i < settings->word_count; i++) {
        const char *word = settings->words[i];

        if (strcspn(word, "/") == strlen(benchmark) &&
            !strncasecmp(word, benchmark, strlen(benchmark)))
            return true;
    }
    return false;
}

/* A burn asks for its benchmark by the command's own name. */
static assay_run_selection describe_selection(const assay_session *session, assay_arena *arena)
{
    bool all_devices = !session->devices || !strcasecmp(session->devices, "all") ||
                       !strcasecmp(session->devices, "gpu");
    assay_run_selection selection = {
        .devices = all_devices ? ASSAY_SCOPE_ALL : ASSAY_SCOPE_SOME,
        .backends = session->backend_choice.named ? ASSAY_SCOPE_SOME : ASSAY_SCOPE_ALL,
    };
    assay_tally seen = { 0 };

    ASSAY_EACH (choice, session->config.cases) {
        const char *name = choice->bench->name;

        if (assay_tally_add(arena, &seen, name) == 1 &&
            (session->config.repeat_s > 0 || is_named(&session->settings, name)))
            ASSAY_APPEND(arena, selection.benchmarks, name);
    }
    return selection;
}

static int measure(assay_session *session, const assay_session_ops *command,
                   const assay_invocation *invocation)
{
    assay_recorder_args args = { invocation->argc, invocation->argv,
                                 .quiet = invocation->shared.quiet, .tag = session->tag,
                                 .burn_s = session->config.repeat_s };
    assay_arena arena = { 0 };
    uint64_t devices, broken;
    assay_err err;
    bool impossible;
    int status;

    assay_recorder_open(&session->recorder, &session->control);
    choose_devices(session);
    drop_cpu_among_gpus(session);
    devices = session->selection.count;
    broken = session->selection.broken;
    if (!assay_control_reduce(&session->control, &devices, 1, ASSAY_SUM_U64) ||
        !assay_control_reduce(&session->control, &broken, 1, ASSAY_MAX_U64))
        return ASSAY_EXIT_FAULT;
    explain_choice(session, devices > 0, invocation->shared.quiet);
    if (!devices && !broken && !session->expected_devices) /* nor a fault to put on record */
        return assay_control_status(&session->control, ASSAY_EXIT_NOTHING);
    if (command->settle)
        command->settle(session);
    impossible = assay_cooperative_check(&session->config, &args.results, &err) ||
                 assay_supervise_check(&session->config, &args.results, &err);
    if ((status = assay_control_first_error(&session->control, impossible ? ASSAY_EXIT_USAGE : 0,
                                            &err)) ||
        (status = open_outputs(session, &invocation->shared, &args)))
        return status;

    args.shared_by = session->config.shared_by;
    args.selection = describe_selection(session, &arena);
    assay_recorder_begin(&session->recorder, &args);
    assay_arena_free(&arena);
    assay_annotator_begin(&session->annotator);
    report_faults(session, devices > 0);
    session->control.timeout_s = session->config.timeout_s;
    command->perform(session);
    assay_annotator_end(&session->annotator);
    return assay_recorder_end(&session->recorder);
}

/* Everything that can be refused without asking a driver. */
static int read_request(assay_session *session, const assay_session_ops *command, assay_err *err)
{
    if (assay_options_apply(command->options, &session->settings, session, err) ||
        command->read_request(session, &session->settings, err) ||
        assay_backends_parse(session->backends, &session->backend_choice, err) ||
        assay_devices_check(session->devices, err) || assay_isa_cap(err) < 0)
        return -1;
    if (session->trace_path && !*session->trace_path)
        return assay_fail(err, "--trace is empty; name a file");
    session->config.settings = &session->settings;
    session->config.control = &session->control;
    session->config.traced = session->trace_path != NULL;
    session->config.deadline_s = session->control.deadline_s =
        session->start_s + session->allowed_s;
    session->annotator.recorder = &session->recorder;
    session->annotator.config = &session->config;
    return 0;
}

static int run_as_rank(assay_session *session, const assay_session_ops *command,
                       const assay_invocation *invocation)
{
    static const char *const own[] = { "backend", "device", NULL };
    assay_err err;
    int status;

    assay_follow_rank_0(&session->control, &invocation->settings, own, &session->settings);
    status = read_request(session, command, &err) ? ASSAY_EXIT_USAGE : 0;
    status = assay_control_first_error(&session->control, status, &err);
    if (!status)
        status = assay_inputs_load(&session->control, &session->config.cases, &session->settings);
    if (!status) {
        assay_catch_signals();
        status = measure(session, command, invocation);
    }
    free(session->config.cases.items);
    free(session->selection.devices);
    assay_inventory_free(&session->inventory);
    assay_settings_free(&session->settings);
    return status;
}

/* `given` has this rank's own options. */
static int join_and_run(assay_session *session, const assay_session *given,
                        const assay_session_ops *command, const assay_invocation *invocation)
{
    assay_err err = { 0 };
    int status = assay_mpi_start(&session->ranks, &session->control, given->no_mpi,
                                 command->needs_device_here &&
                                     command->needs_device_here(given, &invocation->settings));

    if (status)
        return status;
    status = assay_control_first_error(&session->control, 0,
                                       &err); /* another's command line may be bad */
    if (!status)
        status = run_as_rank(session, command, invocation);
    return assay_mpi_finish(&session->ranks, &session->control, status);
}

int assay_session_main(const assay_session_ops *command, const assay_invocation *invocation)
{
    assay_session *session = assay_new(1, command->state_size);
    assay_session *given = assay_new(1, command->state_size);
    assay_err err;
    int status;

    session->allowed_s = HUGE_VAL;
    session->start_s = assay_now_s();
    status = assay_options_apply(command->options, &invocation->settings, given, &err)
                 ? assay_refuse_together(invocation->argc, invocation->argv, &err)
                 : join_and_run(session, given, command, invocation);
    free(given);
    free(session);
    return status;
}
