#include <math.h>
#include <stdlib.h>

#include "bench/level0/burn/burn.h"
#include "cli/command.h"
#include "cli/session_options.h"
#include "common/signals.h"
#include "measure/footprint.h"
#include "results/describe.h"
#include "run/awake_clock.h"
#include "run/burn_stats.h"
#include "run/supervisor.h"

#define LONGEST_PHASE_S 15.0
#define SHORTEST_PHASE_S 0.01
#define MIN_ROUNDS 4 /* that a short burn is cut into */

struct burn {
    assay_session session;
    uint64_t memory;         /* the loads read it from the settings */
    double began_s;          /* on the awake clock */
    assay_burn_stats *stats; /* in the order of the config's devices */
};

#define FIELD(name) .offset = offsetof(struct burn, name)

static const assay_option options[] = {
    ASSAY_DEVICE_OPTIONS,
    { "time", 0, ASSAY_TIME, FIELD(session.config.repeat_s), "10m",
      .help = "hold the load for this long, and then finish the round" },
    { "memory", 0, ASSAY_COUNT, FIELD(memory), "auto", .min = BURN_TILE_BYTES,
      .max = ASSAY_MAX_LENGTH, .value_name = "BYTES",
      .help = "how much of each device's memory to use; auto is 95% of what is free on a card, and "
              "a tenth of what the job may have of the host's" },
    ASSAY_SESSION_OPTIONS,
    { 0 }
};

static void set_number(assay_settings *settings, const char *name, const char *unit, double value)
{
    char text[32];

    assay_print_to(text, sizeof text, "%.0f%s", value, unit);
    assay_settings_add(settings, name, text, name);
}

static int read_request(assay_session *session, assay_settings *settings, assay_err *err)
{
    assay_run_config *config = &session->config;
    double phase_s = fmin(config->repeat_s / (MIN_ROUNDS * ASSAY_PHASES), config->timeout_s / 4);

    if (settings->word_count)
        return assay_fail(err, "burn takes no argument, such as '%s'; the time goes after --time",
                          settings->words[0]);
    if (session->allowed_s < config->repeat_s + 60)
        return assay_fail(err, "the --deadline could pass before the last round ends; allow a "
                               "minute more than the --time");
    set_number(settings, "hold", "ms",
               1e3 * fmax(fmin(phase_s, LONGEST_PHASE_S), SHORTEST_PHASE_S));
    config->parallel = true;
    config->cases = (assay_choices){ assay_new(ASSAY_PHASES, sizeof(assay_choice)), ASSAY_PHASES };
    for (size_t i = 0; i < ASSAY_PHASES; i++)
        config->cases.items[i] = (assay_choice){ &assay_burn_bench, &assay_burn_bench.cases[i] };
    return 0;
}

/* All burn at once, so a device that several back ends reach has only the first, its best. */
static void keep_best_backend(assay_selection *selection)
{
    size_t kept = 0;

    for (size_t i = 0; i < selection->count; i++) {
        bool repeated = false;

        for (size_t k = 0; k < kept; k++)
            repeated |= selection->devices[k]->physical == selection->devices[i]->physical;
        if (!repeated)
            selection->devices[kept++] = selection->devices[i];
    }
    selection->count = kept;
}

static void settle(assay_session *session)
{
    assay_run_config *config = &session->config;
    bool on_host = config->device_count && config->devices[0]->info.shares_host_memory;

    keep_best_backend(&session->selection);
    config->device_count = session->selection.count;
    set_number(&session->settings, "host-memory", "",
               (double)assay_min(assay_footprint_on_host(), ASSAY_MAX_LENGTH));
    /* Ranks with cores of their own still have one host's memory between them. */
    set_number(&session->settings, "sharers", "",
               on_host ? (double)session->ranks.neighbours : (double)config->shared_by);
}

static assay_burn_stats *stats_of(const struct burn *burn, const assay_listed_device *device)
{
    size_t place = 0;

    while (burn->session.config.devices[place] != device)
        place++;
    return &burn->stats[place];
}

static char *live_line(struct burn *burn, const assay_listed_device *device, size_t phase)
{
    assay_monitor_client *monitor = &burn->session.annotator.monitor;
    assay_monitored_gpu *card = assay_monitor_client_find(monitor, device);
    const assay_burn_stats *stats = stats_of(burn, device);
    const assay_result *result = stats->phases[phase].latest;
    char rate[64] = "-", sensors[64] = "";

    if (card)
        assay_monitor_client_poll(monitor, card, 0);
    if (card && card->readings.count) {
        const assay_reading *now = &card->readings.items[card->readings.count - 1];

        if (now->temperature_c > 0 && now->power_w > 0)
            assay_print_to(sensors, sizeof sensors, "  %3.0f C  %4.0f W", now->temperature_c,
                           now->power_w);
    }
    if (result && isfinite(result->median))
        assay_print_to(rate, sizeof rate, "%s %s", assay_describe_figure(result->median).text,
                       result->workload->unit);
    return assay_format("%s:%zu  %3.0f%%  %-10s %16s%s  %.0f wrong%s%s", device->backend,
                        device->index,
                        fmin(100 * (assay_awake_s() - burn->began_s) / stats->planned_s, 100),
                        assay_burn_bench.cases[phase].name, rate, sensors, stats->wrong,
                        stats->status ? "  " : "", stats->status ? "FAILED" : "");
}

static void on_progress(void *context, const assay_plan *plan)
{
    struct burn *burn = context;
    const assay_run_config *config = &burn->session.config;
    assay_progress *progress = &burn->session.recorder.progress;
    char **lines;

    if (!assay_progress_is_due(progress))
        return;
    lines = assay_new(config->device_count, sizeof *lines);
    for (size_t i = 0; i < config->device_count; i++)
        lines[i] = live_line(burn, config->devices[i], (size_t)plan->bcase->variant);
    assay_progress_show(progress, (const char *const *)lines, config->device_count);
    for (size_t i = 0; i < config->device_count; i++)
        free(lines[i]);
    free(lines);
}

/* A case's first failure is its result, and is on record at once. */
static void on_result(void *context, const assay_listed_device *device, const assay_plan *plan,
                      assay_result_msg *msg)
{
    struct burn *burn = context;
    assay_recorder *recorder = &burn->session.recorder;
    assay_telemetry telemetry = assay_annotate_result(&burn->session.annotator, device, plan, msg);
    assay_burn_stats *stats = stats_of(burn, device);
    size_t phase = (size_t)plan->bcase->variant;
    bool had_failed = stats->phases[phase].failed;
    assay_round round =
        assay_burn_stats_add(stats, phase, msg, &telemetry, assay_awake_s() - burn->began_s);

    assay_recorder_send(recorder, device, &round.base);
    if (stats->phases[phase].failed && !had_failed)
        assay_recorder_send(recorder, device, &msg->result.base);
}

static void on_problem(void *context, const assay_err *err)
{
    assay_recorder_problem(&((struct burn *)context)->session.recorder, assay_rule_for_error(err),
                           err);
}

static void conclude(struct burn *burn, const assay_listed_device *device)
{
    assay_recorder *recorder = &burn->session.recorder;
    assay_burn_stats *stats = stats_of(burn, device);
    double elapsed_s = assay_awake_s() - burn->began_s;
    bool interrupted =
        assay_stop_signal() || burn->session.control.broken || elapsed_s < stats->planned_s;
    const assay_monitored_gpu *card = assay_annotator_last_poll(&burn->session.annotator, device);
    assay_arena arena = { 0 };
    assay_burn summary;

    if (card && card->latest.no_xid_events)
        assay_recorder_remark(
            recorder,
            "warning: %s: NVML gives no Xid events, so look for them in the kernel's log (dmesg)",
            device->info.uuid);
    if (card && card->faults.count)
        assay_burn_stats_fail(stats, ASSAY_STATUS_ERROR, card->faults.items[0]);
    summary = assay_burn_stats_summary(&arena, stats, interrupted, elapsed_s);
    /* The rounds that were finished count, though another host has died. */
    for (size_t i = 0; i < ASSAY_PHASES; i++) {
        if (!assay_stop_signal() && !stats->phases[i].failed && assay_burn_stats_rounds(stats))
            assay_recorder_send(recorder, device, &stats->phases[i].latest->base);
    }
    assay_recorder_send(recorder, device, &summary.base);
    assay_arena_free(&arena);
    assay_burn_stats_free(stats);
}

static void perform(assay_session *session)
{
    struct burn *burn = (struct burn *)session;
    const assay_run_config *config = &session->config;

    burn->stats = assay_new(config->device_count, sizeof *burn->stats);
    for (size_t i = 0; i < config->device_count; i++) {
        burn->stats[i].planned_s = config->repeat_s;
        burn->stats[i].full_mhz = config->devices[i]->info.clock_hz / 1e6;
    }
    assay_awake_clock_start();
    burn->began_s = assay_awake_s();
    assay_supervise(config,
                    &(assay_run_callbacks){ burn, on_progress, on_result, .problem = on_problem });
    for (size_t i = 0; i < config->device_count; i++)
        conclude(burn, config->devices[i]);
    free(burn->stats);
}

static int burn_command(const assay_invocation *invocation)
{
    static const assay_session_ops command = { options, sizeof(struct burn),
                                               NULL,    read_request,
                                               settle,  perform };

    return assay_session_main(&command, invocation);
}

const assay_command assay_burn_command = {
    .name = "burn",
    .arguments = "[OPTION...]",
    .summary = "holds a checked load on the devices for a time",
    .about =
        "The stability test. Every selected device at once, and under mpirun or srun every "
        "rank's, alternates matrix arithmetic with pattern tests of its memory, and every "
        "value is checked. Records are written as it goes. It ends with the wrong values that "
        "were found, and with how far the rate fell from the first minute to the last, and "
        "why. Every round is judged: a wrong value, a fault of the card, throttling by heat or "
        "the power brake, or a rate far below the card's peak gives exit status 1.",
    .options = options,
    .gives_records = true,
    .joins_ranks = true,
    .run = burn_command,
};
