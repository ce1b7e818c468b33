#include <math.h>
#include <stdlib.h>

#include "bench/level0/burn/burn.h"
#include "output/text/details.h"
#include "results/json.h"
#include "run/burn_stats.h"
#include "run/session.h"
#include "run/supervisor.h"

#define LONGEST_PHASE_S 15.0
#define SHORTEST_PHASE_S 0.01
#define MIN_ROUNDS 4 /* that a short burn is cut into */

struct burn {
    assay_session campaign;
    uint64_t memory; /* the loads read it from the settings */
    double began_s;
    assay_burn_stats *tallies; /* in the order of the agenda's devices */
};

#define FIELD(name) .offset = offsetof(struct burn, name)

static const assay_option options[] = {
    ASSAY_DEVICE_OPTIONS,
    { "time", 0, ASSAY_TIME, FIELD(campaign.agenda.repeat_s), "10m",
      .help = "hold the load for this long, and then finish the round" },
    { "memory", 0, ASSAY_COUNT, FIELD(memory), "auto", .min = BURN_TILE_BYTES,
      .max = ASSAY_MAX_LENGTH, .value_name = "BYTES",
      .help = "how much of each device's memory to use; auto is 95% of what is free on a card, and "
              "a tenth of the host's" },
    ASSAY_SESSION_OPTIONS,
    { 0 }
};

static void set_number(assay_settings *settings, const char *name, const char *unit, double value)
{
    char text[32];

    assay_print_to(text, sizeof text, "%.0f%s", value, unit);
    assay_settings_add(settings, name, text, name);
}

static int read_request(assay_session *campaign, assay_settings *settings, assay_err *err)
{
    assay_run_config *agenda = &campaign->agenda;
    double phase_s = fmin(agenda->repeat_s / (MIN_ROUNDS * ASSAY_PHASES), agenda->timeout_s / 4);

    if (settings->word_count)
        return assay_fail(err, "burn takes no argument, such as '%s'; the time goes after --time",
                          settings->words[0]);
    if (campaign->allowed_s < agenda->repeat_s + 60)
        return assay_fail(err, "the --deadline could pass before the last round ends; allow a "
                               "minute more than the --time");
    set_number(settings, "hold", "ms",
               1e3 * fmax(fmin(phase_s, LONGEST_PHASE_S), SHORTEST_PHASE_S));
    agenda->parallel = true;
    agenda->cases = (assay_choices){ assay_new(ASSAY_PHASES, sizeof(assay_choice)), ASSAY_PHASES };
    for (size_t i = 0; i < ASSAY_PHASES; i++)
        agenda->cases.items[i] = (assay_choice){ &assay_burn_bench, &assay_burn_bench.cases[i] };
    return 0;
}

/* All burn at once, so a device that several back ends reach has only the first, its best. */
static void keep_one_way(assay_selection *selection)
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

static void settle(assay_session *campaign)
{
    assay_run_config *agenda = &campaign->agenda;
    bool on_host = agenda->device_count && agenda->devices[0]->info.shares_host_memory;

    keep_one_way(&campaign->selection);
    agenda->device_count = campaign->selection.count;
    /* Ranks with cores of their own still have one host's memory between them. */
    set_number(&campaign->settings, "sharers", "",
               on_host ? (double)campaign->ranks.neighbours : (double)agenda->shared_by);
}

static assay_burn_stats *tally_of(const struct burn *burn, const assay_listed_device *device)
{
    size_t place = 0;

    while (burn->campaign.agenda.devices[place] != device)
        place++;
    return &burn->tallies[place];
}

static char *live_line(struct burn *burn, const assay_listed_device *device, size_t phase)
{
    assay_monitor_client *observer = &burn->campaign.review.observer;
    assay_monitored_gpu *card = assay_monitor_client_find(observer, device);
    const assay_burn_stats *tally = tally_of(burn, device);
    const json_t *row = tally->phases[phase].latest;
    char rate[64] = "-", sensors[64] = "";

    if (card)
        assay_monitor_client_poll(observer, card, false);
    if (card && card->readings.count) {
        const assay_reading *now = &card->readings.items[card->readings.count - 1];

        assay_print_to(sensors, sizeof sensors, "  %3.0f C  %4.0f W", (double)now->temperature_c,
                       (double)now->power_w);
    }
    if (json_object_get(row, "median"))
        assay_print_to(rate, sizeof rate, "%s %s",
                       assay_prose_figure(assay_record_number(row, "median")).text,
                       assay_record_text(row, "unit"));
    return assay_format("%s:%zu  %3.0f%%  %-10s %16s%s  %.0f wrong%s%s", device->backend,
                        device->index,
                        fmin(100 * (assay_now_s() - burn->began_s) / tally->planned_s, 100),
                        assay_burn_bench.cases[phase].name, rate, sensors, tally->wrong,
                        tally->status ? "  " : "", tally->status ? "FAILED" : "");
}

static void on_progress(void *context, const assay_plan *plan)
{
    struct burn *burn = context;
    const assay_run_config *agenda = &burn->campaign.agenda;
    assay_progress *progress = &burn->campaign.report.progress;
    char **lines;

    if (!assay_progress_is_due(progress))
        return;
    lines = assay_new(agenda->device_count, sizeof *lines);
    for (size_t i = 0; i < agenda->device_count; i++)
        lines[i] = live_line(burn, agenda->devices[i], (size_t)plan->which->variant);
    assay_progress_show(progress, (const char *const *)lines, agenda->device_count);
    for (size_t i = 0; i < agenda->device_count; i++)
        free(lines[i]);
    free(lines);
}

/* A case's first failure is its result, and is on record at once. */
static void on_row(void *context, const assay_listed_device *device, const assay_plan *plan,
                   json_t *row)
{
    struct burn *burn = context;
    assay_recorder *report = &burn->campaign.report;
    assay_telemetry conditions = assay_annotate_result(&burn->campaign.review, device, plan, row);
    assay_burn_stats *tally = tally_of(burn, device);
    size_t phase = (size_t)plan->which->variant;
    bool had_failed = tally->phases[phase].failed;
    json_t *round =
        assay_burn_stats_add(tally, phase, row, &conditions, assay_now_s() - burn->began_s);

    assay_recorder_send(report, "round", device, round);
    json_decref(round);
    if (tally->phases[phase].failed && !had_failed)
        assay_recorder_send(report, "result", device, row);
}

static void on_problem(void *context, const assay_err *err)
{
    assay_recorder_problem(&((struct burn *)context)->campaign.report, err);
}

static void conclude(struct burn *burn, const assay_listed_device *device)
{
    assay_recorder *report = &burn->campaign.report;
    assay_burn_stats *tally = tally_of(burn, device);
    double elapsed_s = assay_now_s() - burn->began_s;
    bool interrupted =
        assay_stop_signal() || burn->campaign.post.broken || elapsed_s < tally->planned_s;
    const assay_monitored_gpu *card = assay_annotator_last_look(&burn->campaign.review, device);
    json_t *summary;

    if (card && card->latest.deaf)
        assay_recorder_remark(
            report,
            "warning: %s: NVML gives no Xid events, so look for them in the kernel's log (dmesg)",
            device->info.uuid);
    if (card && json_array_size(card->faults))
        assay_burn_stats_fail(tally, "error", json_array_get(card->faults, 0));
    summary = assay_burn_stats_summary(tally, interrupted, elapsed_s);
    for (size_t i = 0; i < ASSAY_PHASES; i++) {
        if (!interrupted && !tally->phases[i].failed && assay_burn_stats_rounds(tally))
            assay_recorder_send(report, "result", device, tally->phases[i].latest);
    }
    assay_recorder_send(report, "burn", device, summary);
    json_decref(summary);
    assay_burn_stats_free(tally);
}

static void perform(assay_session *campaign)
{
    struct burn *burn = (struct burn *)campaign;
    const assay_run_config *agenda = &campaign->agenda;

    burn->tallies = assay_new(agenda->device_count, sizeof *burn->tallies);
    for (size_t i = 0; i < agenda->device_count; i++) {
        burn->tallies[i].planned_s = agenda->repeat_s;
        burn->tallies[i].full_mhz = agenda->devices[i]->info.clock_hz / 1e6;
    }
    burn->began_s = assay_now_s();
    assay_supervise(agenda,
                    &(assay_run_callbacks){ burn, on_progress, on_row, .problem = on_problem });
    for (size_t i = 0; i < agenda->device_count; i++)
        conclude(burn, agenda->devices[i]);
    free(burn->tallies);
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
    .about = "The stability test. Every selected device at once, and under mpirun or srun every "
             "rank's, alternates matrix arithmetic with pattern tests of its memory, and every "
             "value is checked. Records are written as it goes. It ends with the wrong values that "
             "were found, and with how far the rate drooped from the first minute to the last, and "
             "why. A wrong value, an error or a fault of the card gives exit status 1.",
    .options = options,
    .gives_records = true,
    .joins_ranks = true,
    .run = burn_command,
};
