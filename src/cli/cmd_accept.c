/* assay accept: takes one node through the stages of its acceptance test, each of which is a run.
 */
#include "bench/catalog.h"
#include "bench/level0/burn/burn.h"
#include "cli/command.h"
#include "cli/node_policy.h"
#include "cli/session_options.h"
#include "common/signals.h"
#include "output/alerts.h"

/* The stages read the options for themselves. Here they are only checked, but for the time. */
struct accept {
    assay_session given;
    uint64_t memory;
    const char *requirements;
    assay_stages stages;
    assay_node_policy policy;
};

#define FIELD(name) .offset = offsetof(struct accept, name)

static const assay_option options[] = {
    { "time", 0, ASSAY_TIME, FIELD(given.config.repeat_s), "1h", .help = "burn for this long" },
    { "require", 0, ASSAY_TEXT, FIELD(requirements), .value_name = "FILE",
      .help = "hold the node to this file's requirements, as assay screen does a fleet; the run "
              "includes each case that they name" },
    ASSAY_DEVICE_OPTIONS,
    ASSAY_EXPECT_DEVICES_OPTION,
    ASSAY_SIZE_OPTIONS,
    { "memory", 0, ASSAY_COUNT, FIELD(memory), "auto", .min = BURN_TILE_BYTES,
      .max = ASSAY_MAX_LENGTH, .value_name = "BYTES",
      .help = "how much of each device's memory the burn is to use, as for assay burn" },
    ASSAY_LIMIT_OPTIONS,
    ASSAY_SAVE_OPTIONS,
    { 0 }
};

typedef struct {
    const char *name;
    const assay_session_ops *command;
    double usual_s; /* for the progress bar; 0 for the --time */
    double pair_s;  /* what each pair of devices adds to that */
} stage;

/* One card has no links to others, and takes only the last. */
static const char *const link_cases[] = { "collective", "peer", "overlap", NULL };

enum {
    FIRST_CHECK,
    RUN,
    LINKS,
    BURN,
    LAST_CHECK,
    STAGES
};

static const stage all_stages[STAGES] = {
    [FIRST_CHECK] = { "check", &assay_check_ops, .usual_s = 1 },
    [RUN] = { "run", &assay_run_ops, .usual_s = 20 },
    [LINKS] = { "links", &assay_run_ops, .usual_s = 4, .pair_s = 3.5 },
    [BURN] = { "burn", &assay_burn_ops, .usual_s = 0 },
    [LAST_CHECK] = { "check", &assay_check_ops, .usual_s = 1 },
};

static void judge_all(void *context, assay_judgement *judgement, assay_db *live)
{
    const struct accept *accept = context;

    judgement->policy = accept->policy.waived.policy;
    assay_judge(judgement, &(const assay_db *){ live }, 1);
    assay_node_policy_require(&accept->policy, judgement, live);
}

/* A stage ends with its own alerts, and the last with those of the whole test. */
static void judge_stage(void *context, assay_judgement *judgement, assay_db *live)
{
    const struct accept *accept = context;

    judgement->policy = accept->policy.waived.policy;
    if (accept->stages.stage.number == STAGES) {
        judge_all(context, judgement, live);
        return;
    }
    assay_judge_last_stage(judgement, live);
    /* The verdict is an hour away, and the operator may rather mend the node now. */
    if (judgement->alerts.count && assay_alert_blocks(judgement->alerts.items[0]))
        assay_log("stage %d cannot pass: %s: %s", accept->stages.stage.number,
                  judgement->alerts.items[0]->code, judgement->alerts.items[0]->text);
}

static assay_progress_stage plan_progress(const struct accept *accept, int place)
{
    assay_progress_stage progress = { .name = assay_internf("stage %d of %d, %s", place + 1, STAGES,
                                                            all_stages[place].name) };
    double devices = (double)accept->stages.devices, pairs = devices * (devices - 1) / 2;

    for (int i = 0; i < STAGES; i++) {
        double time_s = i == BURN ? accept->given.config.repeat_s
                                  : all_stages[i].usual_s + pairs * all_stages[i].pair_s;

        *(i < place   ? &progress.earlier_s
          : i > place ? &progress.later_s
                      : &progress.own_s) += time_s;
    }
    return progress;
}

static void choose_cases(assay_settings *settings, const assay_settings *given,
                         const assay_requirements *requirements)
{
    if (!given->word_count)
        assay_settings_add_word(settings, "standard");
    for (size_t i = 0; i < given->word_count; i++)
        assay_settings_add_word(settings, given->words[i]);
    ASSAY_EACH (rate, requirements->rates) {
        if (!assay_equal(rate->benchmark, "burn") &&
            assay_index_of(link_cases, rate->benchmark) < 0)
            assay_settings_add_word(settings,
                                    assay_internf("%s/%s", rate->benchmark, rate->case_name));
    }
}

static bool is_between_nodes(const char *benchmark)
{
    for (const assay_bench *const *bench = assay_benchmarks; *bench; bench++) {
        if (assay_equal((*bench)->name, benchmark))
            return (*bench)->mpi_mode == ASSAY_COMMUNICATES &&
                   assay_index_of(link_cases, benchmark) < 0;
    }
    return false;
}

/* One contract serves each node and the fleet, so what takes several nodes is left to `screen`. */
static int suit_requirements(struct accept *accept, assay_err *err)
{
    assay_requirements *required = &accept->policy.requirements;
    assay_property_value time = { "", accept->given.config.repeat_s, NAN };

    ASSAY_DROP(rate, required->rates, is_between_nodes(rate->benchmark));
    ASSAY_EACH (condition, required->conditions) {
        if (condition->property == assay_property_named("burn/time") &&
            !assay_condition_holds(condition, time))
            return assay_fail(
                err, "a burn of %s cannot meet the requirement \"%s\"; give a longer --time",
                assay_text_seconds(time.number).text, assay_describe_condition(condition));
    }
    return 0;
}

/* Each stage gets the options that it has in common with this command. */
static assay_settings settings_of(const struct accept *accept, const assay_settings *given,
                                  int place)
{
    const stage *own = &all_stages[place];
    assay_settings settings = { 0 };

    if (place == BURN)
        assay_settings_add(&settings, "time", assay_option_find(options, "time")->preset, "--time");
    ASSAY_EACH (setting, *given) {
        if (assay_option_find(options, setting->name) && !assay_equal(setting->name, "require") &&
            assay_option_find(own->command->options, setting->name))
            assay_settings_add(&settings, setting->name, setting->value, setting->origin);
    }
    if (place == RUN)
        choose_cases(&settings, given, &accept->policy.requirements);
    for (const char *const *name = link_cases; place == LINKS && *name; name++) {
        if (accept->stages.devices > 1 || assay_equal(*name, "overlap"))
            assay_settings_add_word(&settings, *name);
    }
    return settings;
}

static int run_stage(struct accept *accept, const assay_invocation *invocation, int place)
{
    assay_invocation own = *invocation;
    int status;

    own.settings = settings_of(accept, &invocation->settings, place);
    own.shared.waivers = NULL;
    accept->stages.stage.name = all_stages[place].name;
    accept->stages.stage.number = place + 1;
    accept->stages.progress = plan_progress(accept, place);
    status = assay_session_main(all_stages[place].command, &own, &accept->stages);
    assay_settings_free(&own.settings);
    return status;
}

/* Returns the exit status with which some stage would refuse its options or its devices, or 0. */
static int rehearse(struct accept *accept, const assay_invocation *invocation)
{
    int status = 0;

    accept->stages.is_rehearsal = true;
    for (int place = RUN; place <= BURN && !status && !assay_stop_signal(); place++)
        status = run_stage(accept, invocation, place);
    accept->stages.is_rehearsal = false;
    return status;
}

/* A failure stops nothing, since the vendor will want all the evidence. A lack of devices does. */
static int run_stages(struct accept *accept, const assay_invocation *invocation)
{
    assay_stages *stages = &accept->stages;
    assay_judgement judgement = { 0 };
    int status = ASSAY_EXIT_NOTHING;

    for (int place = 0; place < STAGES && !stages->found_no_device && !assay_stop_signal();
         place++) {
        status = run_stage(accept, invocation, place);
        if (!stages->output)
            break;
    }
    if (assay_stages_judge(stages, &judgement, (assay_judge_hook){ judge_all, accept }))
        status = assay_exit_status(&judgement, assay_output_close(stages->output) != 0);
    assay_arena_free(&judgement.arena);
    return status;
}

static int accept_command(const assay_invocation *invocation)
{
    struct accept *accept = assay_new(1, sizeof *accept);
    assay_err err;
    int status;

    accept->stages = assay_stages_start((assay_judge_hook){ judge_stage, accept });
    accept->stages.stage.accept = assay_run_new(&accept->policy.waived.arena, 0, NULL)->base.run;
    accept->stages.stage.count = STAGES;
    if (assay_options_apply(options, &invocation->settings, accept, &err) ||
        assay_node_policy_read(&accept->policy, &invocation->shared, accept->requirements, &err) ||
        suit_requirements(accept, &err))
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    else if (!(status = rehearse(accept, invocation)))
        status = run_stages(accept, invocation);
    assay_node_policy_free(&accept->policy);
    free(accept);
    return status;
}

const assay_command assay_accept_command = {
    .name = "accept",
    .arguments = "[OPTION...] [NAME[/CASE]...]",
    .summary = "takes a node through its whole acceptance test",
    .about = "Takes this node through five stages, into one result file and with one verdict: a "
             "check, a run, the links between its cards, a burn, and a check again. NAME chooses "
             "the cases of the run, as for 'assay run'. It needs no MPI: start one on each node, "
             "with -o 'results/%h.jsonl', and give that directory to 'assay screen'. A test that "
             "lacks a stage is incomplete, and no stage clears what an earlier one has found.",
    .options = options,
    .gives_records = true,
    .run = accept_command,
};
