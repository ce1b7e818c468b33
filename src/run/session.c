#include "run/session.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "common/backend/device_id.h"
#include "common/backend/isa.h"
#include "common/module.h"
#include "common/signals.h"
#include "common/text.h"
#include "device/visibility.h"
#include "health/waivers.h"
#include "measure/buffers.h"
#include "mpi/bootstrap.h"
#include "run/blame.h"
#include "run/cooperative.h"
#include "run/input_files.h"
#include "run/supervisor.h"

/*
 * Returns the rule for a lack of devices. It is the hardware's only if assay was able to look for
 * them; otherwise the error gets the true cause.
 */
static assay_rule_id rule_for_shortfall(const assay_session *session, assay_err *err)
{
    const assay_inventory *inventory = &session->inventory;
    size_t gpus = 0;

    for (size_t i = 0; i < inventory->count; i++)
        gpus += inventory->devices[i].info.kind == ASSAY_GPU && inventory->devices[i].physical == i;
    for (size_t i = 0; i < inventory->backend_count; i++) {
        const assay_backend_state *state = &inventory->backends[i];
        assay_rule_id rule = assay_rule_for_error(&state->trouble);

        if (assay_backend_fails(state) && rule != ASSAY_RULE_DRIVER_ERROR &&
            (!gpus || session->selection.broken >> i & 1)) {
            assay_err_prefix(err, "the %s back end fails", state->name);
            return rule;
        }
    }
    if (!gpus && !assay_module_exists("cuda")) {
        assay_err_prefix(err, "assay's module assay_cuda.so is missing, or was not built");
        return ASSAY_RULE_ASSAY_ERROR;
    }
    if (assay_mig_slices_hidden(inventory)) {
        assay_err_prefix(err,
                         "CUDA shows a process one MIG slice, so name each in a run of its own");
        return ASSAY_RULE_NOT_JUDGED;
    }
    if (session->expected_devices && gpus >= session->expected_devices) {
        assay_err_prefix(err, "the host has enough GPUs, but -d or -b leaves some out");
        return ASSAY_RULE_NOT_JUDGED;
    }
    if (assay_job_lacks_cards(inventory, session->expected_devices)) {
        assay_err_prefix(err, "CUDA_VISIBLE_DEVICES, a container or a cgroup hides GPUs");
        return ASSAY_RULE_NOT_JUDGED;
    }
    return ASSAY_RULE_DEVICE_MISSING;
}

static void report_shortfall(assay_session *session, assay_err *err, const char *remedy)
{
    assay_rule_id rule = rule_for_shortfall(session, err);

    if (rule == ASSAY_RULE_DEVICE_MISSING && remedy)
        assay_err_add_remedy(err, "%s", remedy);
    assay_recorder_problem(&session->recorder, rule, err);
}

/* Whether -d asks for particular devices, rather than for every GPU. */
static bool picks_devices(const assay_session *session)
{
    return session->devices && strcasecmp(session->devices, "all") != 0 &&
           strcasecmp(session->devices, "gpu") != 0;
}

/* A card that has gone and a mistake in the list look the same, so nobody is blamed. */
static void report_absent_cards(assay_session *session)
{
    const assay_selection *selection = &session->selection;
    assay_err err;

    if (picks_devices(session) || !selection->count ||
        selection->devices[0]->info.kind != ASSAY_GPU ||
        !assay_named_cards_absent(&session->inventory))
        return;
    assay_err_set(
        &err, ASSAY_ERR_FAILED,
        "CUDA does not show all that CUDA_VISIBLE_DEVICES names (%s); see 'assay devices'",
        getenv("CUDA_VISIBLE_DEVICES"));
    assay_recorder_problem(&session->recorder, ASSAY_RULE_NOT_JUDGED, &err);
}

/* Reports what is wrong with the machine as a whole. */
static void report_faults(assay_session *session, bool others_have_devices)
{
    bool launched = assay_is_launched(&session->ranks);
    size_t found = launched ? session->placement.taken : session->selection.physical_count;
    assay_err err;

    if (!session->selection.count && others_have_devices)
        report_shortfall(session, &session->absence, NULL);
    for (size_t i = 0; i < session->inventory.backend_count; i++) {
        if (session->selection.broken >> i & 1) {
            err = session->inventory.backends[i].trouble;
            assay_err_prefix(&err, "the %s back end fails", session->inventory.backends[i].name);
            assay_recorder_problem(&session->recorder, assay_rule_for_error(&err), &err);
        }
    }
    if (found >= session->expected_devices)
        report_absent_cards(session);
    if (found >= session->expected_devices || session->ranks.locations[session->ranks.rank].place)
        return;
    assay_err_set(&err, ASSAY_ERR_FAILED, "found %zu of the %" PRIu64 " devices expected", found,
                  session->expected_devices);
    if (found + session->placement.spare >= session->expected_devices) {
        assay_err_add_remedy(&err, "start a rank for each device of the node");
        assay_recorder_problem(&session->recorder, ASSAY_RULE_NOT_JUDGED, &err);
    } else {
        report_shortfall(session, &err,
                         "see 'assay devices', and the kernel's log (dmesg) for a card that has "
                         "dropped off the bus");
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

/* `only` is the one back end to ask, or NULL. Returns whether the devices asked for are there. */
static bool select_from(assay_session *session, const char *only)
{
    /* A short --timeout is meant for a result; starting a driver of many cards takes seconds. */
    double timeout_s = fmin(fmin(fmax(session->config.timeout_s, 5), 60), session->allowed_s);
    assay_selection *selection = &session->selection;

    free(selection->devices);
    assay_inventory_free(&session->inventory);
    if (only)
        assay_inventory_take_one(&session->inventory, only, timeout_s);
    else
        assay_inventory_take(&session->inventory, timeout_s);
    if (assay_select(&session->inventory, session->backend_choice, session->devices, selection,
                     &session->absence))
        selection->count = selection->physical_count = 0;
    return selection->count > 0;
}

/* Each further back end would start NVIDIA's driver again, for which a check has no time. */
static void find_devices(assay_session *session)
{
    bool cuda_may_do = session->check && !session->backends &&
                       !(session->devices && strcasestr(session->devices, "all")) &&
                       !assay_find_other_accelerators("").given;

    if (cuda_may_do && (select_from(session, "cuda") || session->selection.broken))
        return;
    select_from(session, NULL);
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
static int open_files(assay_session *session, const assay_shared *shared, assay_recorder_args *args,
                      assay_err *err)
{
    char *path = shared->output ? assay_expand_path(shared->output) : NULL;
    char *trace = session->trace_path ? assay_expand_path(session->trace_path) : NULL;
    bool is_logged = session->stages && session->stages->is_logged;
    assay_destination destination = {
        path,          shared->format,  !session->no_save && !is_logged,
        shared->quiet, shared->verbose, is_logged
    };
    bool failed = assay_read_waivers(&session->recorder.judgement, shared->waivers, err) ||
                  (trace && assay_trace_probe(trace, path, err)) ||
                  (!args->output && assay_output_open(&destination, &args->output, err));

    session->recorder.judgement.policy.strict = shared->strict;
    if (failed)
        assay_arena_free(&session->recorder.judgement.arena);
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
    if (session->stages)
        session->stages->output = args->output;
    else if (status && args->output)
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

/* Whether this rank may have left a GPU unmeasured that its host has not lost. */
static bool leaves_gpus_out(const assay_session *session)
{
    for (size_t i = 0; i < session->inventory.backend_count; i++) {
        if (session->selection.broken >> i & 1 &&
            assay_rule_for_error(&session->inventory.backends[i].trouble) !=
                ASSAY_RULE_DRIVER_ERROR)
            return true;
    }
    return picks_devices(session) || assay_gpus_may_be_hidden(&session->inventory);
}

/* A burn asks for its benchmark by the command's own name. */
static assay_run_selection describe_selection(const assay_session *session, bool all_devices,
                                              assay_arena *arena)
{
    assay_run_selection selection = {
        .devices = all_devices ? ASSAY_SCOPE_ALL : ASSAY_SCOPE_SOME,
        .backends = session->backend_choice.named ? ASSAY_SCOPE_SOME : ASSAY_SCOPE_ALL,
        .loads = session->loads,
        .replay = session->replays,
    };
    const assay_setting *memory = assay_settings_find(&session->settings, "memory");
    assay_tally seen = { 0 };

    if (session->config.repeat_s > 0)
        selection.memory =
            memory && strcasecmp(memory->value, "auto") != 0 ? ASSAY_SCOPE_SOME : ASSAY_SCOPE_ALL;
    ASSAY_EACH (choice, session->config.cases) {
        const char *name = choice->bench->name;

        if (assay_tally_add(arena, &seen, name) == 1 &&
            (session->config.repeat_s > 0 || is_named(&session->settings, name)))
            ASSAY_APPEND(arena, selection.benchmarks, name);
    }
    return selection;
}

/* Returns, for each device, whether others use it. It is to free(). */
static bool *find_occupied(assay_session *session)
{
    const assay_run_config *config = &session->config;
    assay_monitor_client *monitor = &session->annotator.monitor;
    bool *occupied = assay_new(config->device_count, sizeof *occupied);

    for (size_t i = 0; i < config->device_count; i++) {
        assay_monitored_gpu *card = assay_monitor_client_find(monitor, config->devices[i]);

        if (!card)
            continue;
        assay_monitor_client_poll(monitor, card, assay_now_s());
        assay_note_present_users(card, config->shared_by);
        occupied[i] = assay_gpu_has_other_users(card);
    }
    return occupied;
}

static void open_recorder(assay_session *session, assay_recorder_args *args)
{
    assay_recorder_open(&session->recorder, &session->control);
    args->check = session->check;
    if (session->stages) {
        session->recorder.judge = session->stages->judge;
        args->stage = &session->stages->stage;
        args->output = session->stages->output;
    }
}

/* A passive check starts no back end. */
static int read_state(assay_session *session, const assay_session_ops *command,
                      const assay_invocation *invocation)
{
    assay_recorder_args args = { invocation->argc, invocation->argv, .quiet = true,
                                 .tag = session->tag };
    int status;

    open_recorder(session, &args);
    if ((status = open_outputs(session, &invocation->shared, &args)))
        return status;
    assay_recorder_begin(&session->recorder, &args);
    command->perform(session);
    return assay_recorder_end(&session->recorder);
}

static int measure(assay_session *session, const assay_session_ops *command,
                   const assay_invocation *invocation)
{
    assay_recorder_args args = { invocation->argc, invocation->argv,
                                 .quiet = invocation->shared.quiet, .tag = session->tag,
                                 .burn_s = session->config.repeat_s };
    assay_stages *stages = session->stages;
    assay_arena arena = { 0 };
    uint64_t devices, broken, narrowed;
    assay_err err;
    bool has_nothing, impossible, *occupied;
    int status;

    open_recorder(session, &args);
    choose_devices(session);
    drop_cpu_among_gpus(session);
    devices = session->selection.count;
    broken = session->selection.broken;
    narrowed = leaves_gpus_out(session);
    if (!assay_control_reduce(&session->control, &devices, 1, ASSAY_SUM_U64) ||
        !assay_control_reduce(&session->control, &broken, 1, ASSAY_MAX_U64) ||
        !assay_control_reduce(&session->control, &narrowed, 1, ASSAY_MAX_U64))
        return assay_control_broken_status();
    has_nothing = !devices && !broken && !session->expected_devices; /* not even a fault */
    if (!stages ||
        (has_nothing ? !args.output : !stages->is_rehearsal && stages->stage.number <= 2))
        explain_choice(session, devices > 0, invocation->shared.quiet);
    if (has_nothing && !args.output)
        return assay_control_status(&session->control,
                                    assay_exit_status_of_rule(ASSAY_RULE_NOTHING_MEASURED));
    if (stages)
        stages->devices = assay_max(stages->devices, session->selection.physical_count);
    if (command->settle)
        command->settle(session);
    impossible = assay_cooperative_check(&session->config, &args.results, &err) ||
                 assay_supervise_check(&session->config, &args.results, &err);
    if ((status = assay_control_first_error(&session->control, impossible ? ASSAY_EXIT_USAGE : 0,
                                            &err)) ||
        (stages && stages->is_rehearsal) ||
        (status = open_outputs(session, &invocation->shared, &args)))
        return status;

    args.shared_by = session->config.shared_by;
    args.schedule = session->config.schedule;
    args.selection = describe_selection(session, !narrowed, &arena);
    assay_recorder_begin(&session->recorder, &args);
    assay_arena_free(&arena);
    if (stages) {
        session->recorder.progress.stage = stages->progress;
        stages->found_no_device |= !devices;
    }
    if (has_nothing)
        assay_recorder_problem(&session->recorder, ASSAY_RULE_NOT_JUDGED, &session->absence);
    assay_annotator_begin(&session->annotator);
    report_faults(session, devices > 0);
    session->control.timeout_s = session->config.timeout_s;
    occupied = session->idle_only ? find_occupied(session) : NULL;
    session->config.occupied = occupied;
    command->perform(session);
    free(occupied);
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
    if (session->idle_only && session->annotator.unmonitored)
        return assay_fail(err, "--idle-only needs the monitor; leave out --no-monitor");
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
    static const char *const own[] = { "backend", "device", "host", NULL };
    assay_err err;
    int status;

    assay_follow_rank_0(&session->control, &invocation->settings, own, &session->settings);
    status = read_request(session, command, &err) ? ASSAY_EXIT_USAGE : 0;
    status = assay_control_first_error(&session->control, status, &err);
    if (!status)
        status = assay_inputs_load(&session->control, &session->config.cases, &session->settings);
    if (!status) {
        assay_catch_signals();
        status = session->check == ASSAY_CHECK_PASSIVE ? read_state(session, command, invocation)
                                                       : measure(session, command, invocation);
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
    int status = assay_mpi_start(
        &session->ranks, &session->control, given->no_mpi || session->stages,
        command->needs_device_here && command->needs_device_here(given, &invocation->settings));

    if (status)
        return status;
    status = assay_control_first_error(&session->control, 0,
                                       &err); /* another's command line may be bad */
    if (!status)
        status = run_as_rank(session, command, invocation);
    return assay_mpi_finish(&session->ranks, &session->control, status);
}

int assay_session_main(const assay_session_ops *command, const assay_invocation *invocation,
                       assay_stages *stages)
{
    assay_session *session = assay_new(1, command->state_size);
    assay_session *given = assay_new(1, command->state_size);
    assay_err err;
    int status;

    session->allowed_s = HUGE_VAL;
    session->config.schedule = ASSAY_SCHEDULE_CONCURRENT;
    session->start_s = stages ? stages->start_s : assay_now_s();
    session->stages = stages;
    if (!assay_options_apply(command->options, &invocation->settings, given, &err))
        status = join_and_run(session, given, command, invocation);
    else if (stages)
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    else
        status = assay_refuse_together(invocation->argc, invocation->argv, &err);
    free(given);
    free(session);
    return status;
}

assay_stages assay_stages_start(assay_judge_hook judge)
{
    return (assay_stages){ .start_s = assay_now_s(),
                           .judge = judge,
                           .stage = ASSAY_BLANK(assay_run).stage };
}

bool assay_stages_judge(assay_stages *stages, assay_judgement *judgement, assay_judge_hook judge)
{
    if (!stages->output)
        return false;
    assay_output_judge(stages->output, judgement, NULL, judge);
    assay_output_set_judgement(stages->output, judgement);
    return true;
}

void assay_judge_last_stage(assay_judgement *judgement, const assay_db *live)
{
    const assay_db own = { .runs = { .items = live->runs.items + live->runs.count - 1,
                                     .count = 1 } };

    judgement->policy.is_excerpt = true;
    assay_judge(judgement, &(const assay_db *){ &own }, 1);
}
