#include "run/burn_session.h"

#include <sys/random.h>
#include <time.h>

#include "bench/level0/burn/burn.h"
#include "common/signals.h"
#include "measure/footprint.h"
#include "results/describe.h"
#include "run/awake_clock.h"
#include "run/supervisor.h"

/* Later settings win, but a long burn would pile them up. */
static void set(assay_settings *settings, const char *name, const char *value)
{
    const assay_setting *earlier = assay_settings_find(settings, name);

    if (earlier)
        settings->items[earlier - settings->items].value = assay_intern(value);
    else
        assay_settings_add(settings, name, value, name);
}

static void set_count(assay_settings *settings, const char *name, uint64_t count)
{
    set(settings, name, assay_internf("%" PRIu64, count));
}

static void choose_cases(assay_burn_session *burn)
{
    const assay_burn_schedule *schedule = &burn->schedule;
    assay_session *session = &burn->session;

    session->config.cases =
        (assay_choices){ assay_new(schedule->count, sizeof(assay_choice)), schedule->count };
    for (size_t i = 0; i < schedule->count; i++) {
        session->config.cases.items[i] =
            (assay_choice){ .bench = &assay_burn_bench, .bcase = schedule->phases[i].bcase };
    }
    for (unsigned i = 0; i < ASSAY_BURN_LOADS; i++) {
        if (schedule->loads >> i & 1)
            ASSAY_APPEND(&session->settings.arena, session->loads, assay_burn_loads[i]);
    }
}

void assay_burn_session_plan(assay_burn_session *burn)
{
    assay_run_config *config = &burn->session.config;

    config->min_rounds = burn->schedule.min_rounds;
    config->schedule = ASSAY_SCHEDULE_PARALLEL;
    choose_cases(burn);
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

void assay_burn_session_settle(assay_session *session)
{
    assay_run_config *config = &session->config;
    bool on_host = config->device_count && config->devices[0]->info.shares_host_memory;

    keep_best_backend(&session->selection);
    config->device_count = session->selection.count;
    set_count(&session->settings, "host-memory",
              assay_min(assay_footprint_on_host(), ASSAY_MAX_LENGTH));
    /* Ranks with cores of their own still have one host's memory between them. */
    set_count(&session->settings, "sharers",
              on_host ? (uint64_t)session->ranks.neighbours : config->shared_by);
}

static assay_burn_stats *stats_of(const assay_burn_session *burn, const assay_listed_device *device)
{
    size_t place = 0;

    while (burn->session.config.devices[place] != device)
        place++;
    return &burn->stats[place];
}

static size_t place_of(const assay_case *bcase)
{
    return (size_t)(bcase - assay_burn_bench.cases);
}

static void on_begin_case(void *context, uint64_t round, size_t choice)
{
    assay_burn_session *burn = context;
    const assay_phase *phase = &burn->schedule.phases[choice];
    assay_settings *settings = &burn->session.settings;
    double elapsed_s = assay_awake_s() - burn->began_s;
    bool time_is_up = elapsed_s >= burn->session.config.repeat_s;

    burn->phase =
        (assay_ended_phase){ place_of(phase->bcase), round + 1,
                             .seed = assay_burn_schedule_seed(&burn->schedule, round, choice) };
    burn->phase_is_due = phase->rounds == ASSAY_EVERY_ROUND ||
                         (round == 0 && (phase->rounds == ASSAY_FIRST_ROUND || time_is_up));
    if (!burn->phase_is_due)
        return;
    set(settings, "hold",
        assay_internf("%.0fms",
                      ceil(1e3 * assay_burn_schedule_hold(&burn->schedule, choice, elapsed_s))));
    set_count(settings, "seed", burn->phase.seed);
    set_count(settings, "round", round);
    set(settings, "exact-seed", phase->replay >= 0 ? "true" : "false");
    set(settings, "chains", phase->chains ? "true" : "false");
    set_count(settings, "dimension", phase->dimension);
    if (!burn->memory)
        set(settings, "memory", phase->bytes ? assay_internf("%" PRIu64, phase->bytes) : "auto");
}

static bool takes_part(void *context, const assay_listed_device *device)
{
    const assay_burn_session *burn = context;

    return burn->phase_is_due && stats_of(burn, device)->cases[burn->phase.bcase].expected;
}

static char *live_line(assay_burn_session *burn, const assay_listed_device *device, size_t phase)
{
    assay_monitor_client *monitor = &burn->session.annotator.monitor;
    assay_monitored_gpu *card = assay_monitor_client_find(monitor, device);
    const assay_burn_stats *stats = stats_of(burn, device);
    const assay_result *result = stats->cases[phase].latest;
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
    assay_burn_session *burn = context;
    const assay_run_config *config = &burn->session.config;
    assay_progress *progress = &burn->session.recorder.progress;
    char **lines;

    if (!assay_progress_is_due(progress))
        return;
    lines = assay_new(config->device_count, sizeof *lines);
    for (size_t i = 0; i < config->device_count; i++)
        lines[i] = live_line(burn, config->devices[i], place_of(plan->bcase));
    progress->share = (assay_awake_s() - burn->began_s) / config->repeat_s;
    assay_progress_show(progress, (const char *const *)lines, config->device_count);
    for (size_t i = 0; i < config->device_count; i++)
        free(lines[i]);
    free(lines);
}

/* A case's first failure is its result, and is on record at once. */
static void on_result(void *context, const assay_listed_device *device, const assay_plan *plan,
                      assay_result_msg *msg)
{
    assay_burn_session *burn = context;
    assay_recorder *recorder = &burn->session.recorder;
    assay_telemetry telemetry = assay_annotate_result(&burn->session.annotator, device, plan, msg);
    assay_burn_stats *stats = stats_of(burn, device);
    assay_phase_log *log = &stats->cases[burn->phase.bcase];
    bool had_failed = log->failed;
    assay_round round;

    if (msg->result.status == ASSAY_STATUS_UNSUPPORTED && plan->bcase->optional) {
        log->expected = false;
        if (!burn->session.replays)
            return;
    }
    burn->phase.elapsed_s = assay_awake_s() - burn->began_s;
    round = assay_burn_stats_add(stats, burn->phase, msg, &telemetry);
    assay_recorder_send(recorder, device, &round.base);
    if (log->failed && !had_failed)
        assay_recorder_send(recorder, device, &msg->result.base);
}

static void on_problem(void *context, const assay_err *err)
{
    assay_recorder_problem(&((assay_burn_session *)context)->session.recorder,
                           assay_rule_for_error(err), err);
}

static void conclude(assay_burn_session *burn, const assay_listed_device *device)
{
    assay_recorder *recorder = &burn->session.recorder;
    assay_burn_stats *stats = stats_of(burn, device);
    double elapsed_s = assay_awake_s() - burn->began_s;
    bool interrupted = assay_stop_signal() || burn->session.control.broken ||
                       (elapsed_s < stats->planned_s && !burn->session.check);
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
    /*
     * The rounds that were finished count, though another host has died. A phase of another type is
     * too short for its rate to be compared between runs, so that stays in the rounds.
     */
    for (const assay_phase_log *log = stats->cases; log < stats->cases + ASSAY_BURN_CASES; log++) {
        if (!assay_stop_signal() && log->latest && !log->failed && assay_burn_stats_rounds(stats) &&
            (burn->session.replays || !assay_burn_is_other_type(log->latest->workload->case_name)))
            assay_recorder_send(recorder, device, &log->latest->base);
    }
    assay_recorder_send(recorder, device, &summary.base);
    assay_arena_free(&arena);
    assay_burn_stats_free(stats);
}

/* All ranks have one seed, so that a fault of the software leaves the same bits on all. */
static uint64_t draw_seed(assay_control *control)
{
    uint64_t seed;

    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        seed = assay_random(0, (uint64_t)time(NULL));
    seed &= BURN_MAX_SEED;
    assay_control_reduce(control, &seed, 1, ASSAY_MAX_U64);
    return seed;
}

void assay_burn_session_perform(assay_session *session)
{
    assay_burn_session *burn = (assay_burn_session *)session;
    const assay_run_config *config = &session->config;

    burn->schedule.seed = draw_seed(&session->control);
    burn->stats = assay_new(config->device_count, sizeof *burn->stats);
    for (size_t i = 0; i < config->device_count; i++) {
        burn->stats[i].planned_s = config->repeat_s;
        burn->stats[i].full_mhz = config->devices[i]->info.clock_hz / 1e6;
        burn->stats[i].seed = burn->schedule.seed;
        ASSAY_EACH (choice, config->cases)
            burn->stats[i].cases[place_of(choice->bcase)].expected = true;
    }
    assay_awake_clock_start();
    burn->began_s = assay_awake_s();
    assay_supervise(
        config, &(assay_run_callbacks){ burn, on_progress, on_result, .problem = on_problem,
                                        .begin_case = on_begin_case, .takes_part = takes_part });
    for (size_t i = 0; i < config->device_count; i++)
        conclude(burn, config->devices[i]);
    free(burn->stats);
}
