/* assay check: reads the node's state and judges it, and under --quick loads the idle devices. */
#include <pwd.h>
#include <unistd.h>

#include "analysis/node_log/node_log.h"
#include "cli/command.h"
#include "cli/node_policy.h"
#include "cli/session_options.h"
#include "common/signals.h"
#include "run/burn_session.h"
#include "run/check_selection.h"
#include "run/node_state.h"
#include "run/slurm.h"

#define HOST_MEMORY_BYTES (64 * ASSAY_MI) /* a tenth of a server's would take many seconds */

/* The command and both its stages read the same options. */
struct request {
    assay_burn_session burn;
    bool quick, slurm;
    const char *requirements;
};

struct check {
    struct request given;
    assay_stages stages;
    assay_node_policy policy;
    assay_node_log *log;
    assay_arena arena;
};

#define FIELD(name) .offset = offsetof(struct request, name)

static const assay_option options[] = {
    { "quick", 0, ASSAY_FLAG, FIELD(quick),
      .help = "also put under 3 s of checked load on the idle devices: tests of their units, of "
              "their memory, and a matrix product; a device in use makes the check incomplete" },
    { "require", 0, ASSAY_TEXT, FIELD(requirements), .value_name = "FILE",
      .help =
          "hold the node to this file's requirements, one a line, such as devices-per-host = 8, "
          "nvlinks = 18 or ib-ports >= 8" },
    { "device", 'd', ASSAY_TEXT, FIELD(burn.session.devices), .value_name = "LIST",
      .help = "check only these cards, and the host: indices, UUIDs or PCI addresses; by default "
              "all that CUDA_VISIBLE_DEVICES shows" },
    { "slurm", 0, ASSAY_FLAG, FIELD(slurm),
      .help = "take CUDA_VISIBLE_DEVICES as Slurm gives it to a prolog: it numbers the cards as "
              "gres.conf does, and a card that it names and the node lacks fails" },
    { "backend", 'b', ASSAY_TEXT, FIELD(burn.session.backends), .value_name = "LIST",
      .help = "the back ends through which --quick may reach the devices; by default the best" },
    ASSAY_EXPECT_DEVICES_OPTION,
    { "timeout", 0, ASSAY_TIME, FIELD(burn.session.config.timeout_s), "20s",
      .help = "give up on a driver that does not answer, or on one load, after this long" },
    ASSAY_SAVE_OPTIONS,
    { 0 }
};

static int request_reading(assay_session *session, assay_settings *settings, assay_err *err)
{
    if (settings->word_count)
        return assay_fail(err, "check takes no argument, such as '%s'; devices go after --device",
                          settings->words[0]);
    session->check = ASSAY_CHECK_PASSIVE;
    return 0;
}

static size_t count_unseen(const assay_node *node)
{
    return assay_node_count_gpus(node, ASSAY_GPU_HIDDEN) +
           assay_node_count_gpus(node, ASSAY_GPU_UNREAD);
}

/* Too few cards are the hardware's fault only if every one could have been seen. */
static void count_cards(assay_session *session, const assay_node *node)
{
    size_t present = assay_node_count_gpus(node, ASSAY_GPU_PRESENT), unseen = count_unseen(node);
    assay_err err;

    if (present >= session->expected_devices)
        return;
    assay_err_set(&err, ASSAY_ERR_FAILED, "found %zu of the %" PRIu64 " devices expected", present,
                  session->expected_devices);
    assay_recorder_problem(
        &session->recorder,
        node->all_gpus || (node->gpus.count && present + unseen < session->expected_devices)
            ? ASSAY_RULE_DEVICE_MISSING
            : ASSAY_RULE_NOT_JUDGED,
        &err);
}

static bool has_read_all_cards(const assay_node *node)
{
    return node->gpus.count && !count_unseen(node) && !assay_node_unread(node, ASSAY_SOURCE_NVML);
}

/* Where a load follows, that counts the devices and refuses their names, as it knows more kinds. */
static void read_node(assay_session *session)
{
    const struct request *given = (struct request *)session;
    bool is_all = !given->quick && !*session->stages->stage.accept;
    assay_node_request request = { .is_check = true,
                                   .asks_driver = true,
                                   .timeout_s = session->config.timeout_s };
    assay_arena arena = { 0 };
    assay_node_reading reading = assay_node_read(&arena, &request);
    assay_err err;
    /* Slurm's numbers are no typing mistake. */
    bool must_exist = given->slurm && !session->devices && has_read_all_cards(reading.node);

    if (assay_check_select(&arena, &reading, session->devices, &err) && (is_all || given->slurm))
        assay_recorder_problem(&session->recorder,
                               must_exist ? ASSAY_RULE_DEVICE_MISSING : ASSAY_RULE_NOT_JUDGED,
                               &err);
    if (!assay_stop_signal())
        assay_record_node_reading(&session->recorder, &reading);
    if (is_all && !assay_stop_signal())
        count_cards(session, reading.node);
    assay_arena_free(&arena);
}

const assay_session_ops assay_check_ops = { options, sizeof(struct request),
                                            .read_request = request_reading, .perform = read_node };

static int request_load(assay_session *session, assay_settings *settings, assay_err *err)
{
    assay_burn_session *burn = (assay_burn_session *)session;

    (void)settings, (void)err;
    session->check = ASSAY_CHECK_QUICK;
    session->idle_only = true;
    session->config.repeat_s = assay_burn_schedule_quick(&burn->schedule);
    assay_burn_session_plan(burn);
    return 0;
}

static void settle_load(assay_session *session)
{
    assay_burn_session *burn = (assay_burn_session *)session;

    assay_burn_session_settle(session);
    for (size_t i = 0; i < session->config.device_count; i++) {
        const assay_info *info = &session->config.devices[i]->info;

        if (info->kind == ASSAY_CPU || info->shares_host_memory)
            burn->memory = HOST_MEMORY_BYTES;
    }
    if (burn->memory)
        assay_settings_add(&session->settings, "memory", assay_text_count(burn->memory).text,
                           "memory");
}

static const assay_session_ops load_ops = { options, sizeof(struct request),
                                            .read_request = request_load, .settle = settle_load,
                                            .perform = assay_burn_session_perform };

static void judge_all(void *context, assay_judgement *judgement, assay_db *live)
{
    struct check *check = context;
    bool whole_node = !assay_check_is_narrowed(check->given.burn.session.devices);
    assay_requirements *required = &check->policy.requirements;

    judgement->policy = check->policy.waived.policy;
    assay_node_log_judge(check->log, judgement, live, whole_node);
    /* One file then serves both the node's health check and a prolog, which sees only some cards.
     */
    if (live->runs.items[0]->head->selection.devices != ASSAY_SCOPE_ALL && !whole_node) {
        required->devices = 0;
        ASSAY_DROP(condition, required->conditions,
                   condition->property == assay_property_named("devices-per-host"));
    }
    assay_node_policy_require(&check->policy, judgement, live);
}

static void judge_stage(void *context, assay_judgement *judgement, assay_db *live)
{
    const struct check *check = context;

    judgement->policy = check->policy.waived.policy;
    if (check->given.quick && live->runs.count == 1)
        assay_judge_last_stage(judgement, live);
    else
        judge_all(context, judgement, live);
}

/*
 * Slurm gives its prolog and its health check no HOME, and they must still find the node's log.
 * CUDA is to number the cards as the reading does.
 */
static void complete_environment(void)
{
    const char *home = getenv("HOME");
    const struct passwd *user = home && *home ? NULL : getpwuid(geteuid());

    if (user)
        setenv("HOME", user->pw_dir, 1);
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
}

/* Loads the devices once or, if there are `turns`, with each as CUDA_VISIBLE_DEVICES. */
static int load_devices(assay_stages *stages, const assay_invocation *invocation, assay_texts turns)
{
    int status = turns.count ? 0 : assay_session_main(&load_ops, invocation, stages);

    for (size_t i = 0; i < turns.count && !assay_stop_signal(); i++) {
        setenv("CUDA_VISIBLE_DEVICES", turns.items[i], 1);
        status = assay_session_main(&load_ops, invocation, stages);
    }
    return status;
}

static int run_stages(struct check *check, assay_invocation invocation)
{
    assay_stages *stages = &check->stages;
    assay_judgement judgement = { 0 };
    assay_texts turns =
        check->given.slurm ? assay_slurm_name_cards(&check->arena) : (assay_texts){ 0 };
    int status;

    invocation.shared.waivers = NULL;
    status = assay_session_main(&assay_check_ops, &invocation, stages);
    if (stages->output && check->given.quick && !assay_stop_signal())
        status = load_devices(stages, &invocation, turns);
    if (!assay_stages_judge(stages, &judgement, (assay_judge_hook){ judge_all, check }))
        return status;
    if (check->given.quick && assay_output_runs(stages->output)->runs.count == 1)
        assay_raise(&judgement, (assay_subject){ ASSAY_RULE_NOT_JUDGED, .host = assay_host_name() },
                    "the load of --quick did not start");
    if (!check->given.burn.session.no_save)
        assay_node_log_add(check->log, assay_output_runs(stages->output),
                           assay_judgement_severity(&judgement) == ASSAY_SEVERITY_FAIL);
    status = assay_exit_status(&judgement, assay_output_close(stages->output) != 0);
    assay_arena_free(&judgement.arena);
    return status;
}

static int check_command(const assay_invocation *invocation)
{
    struct check *check = assay_new(1, sizeof *check);
    assay_err err;
    int status;

    complete_environment();
    check->log = assay_node_log_new();
    check->stages = assay_stages_start((assay_judge_hook){ judge_stage, check });
    check->stages.is_logged = true;
    if (assay_options_apply(options, &invocation->settings, &check->given, &err) ||
        assay_node_policy_read(&check->policy, &invocation->shared, check->given.requirements,
                               &err))
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    else
        status = run_stages(check, *invocation);
    assay_node_log_free(check->log);
    assay_node_policy_free(&check->policy);
    assay_arena_free(&check->arena);
    free(check);
    return status;
}

const assay_command assay_check_command = {
    .name = "check",
    .arguments = "[OPTION...]",
    .summary = "reads the node's state and judges it, beside any job",
    .about = "The health check, for a prolog or a timer. It reads the cards, their links and error "
             "counters, the kernel's log and the host, and judges them together with the node's "
             "saved runs. It runs no kernel and opens no context, unless --quick is given. Its "
             "records go to one small log for the node, and not to a file each. The exit status is "
             "1 if the node is to be drained, and --format drain then gives the reason.",
    .options = options,
    .gives_records = true,
    .run = check_command,
};
