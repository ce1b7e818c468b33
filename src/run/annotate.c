#include "run/annotate.h"

#include <math.h>
#include <stdlib.h>

#include "common/signals.h"
#include "common/util.h"
#include "health/pcie_link.h"
#include "health/thresholds.h"
#include "monitor/card_records.h"
#include "mpi/bootstrap.h"
#include "run/blame.h"
#include "run/link_peak.h"
#include "run/node_state.h"
#include "run/speed_verdict.h"
#include "run/trace_events.h"

#define STATE_TIMEOUT_S 5.0 /* the monitor has woken the driver by then */

enum {
    TRACKS = 1000 /* of a rank */
};

static const assay_ranks *ranks_of(const assay_annotator *annotator)
{
    return annotator->config->control->ranks;
}

/* The host that stands in for a rank without a device comes after the devices. */
static assay_trace_events start_events(const assay_annotator *annotator,
                                       const assay_listed_device *device)
{
    size_t place = 0;

    while (place < annotator->config->device_count && annotator->config->devices[place] != device)
        place++;
    return (assay_trace_events){ annotator->origin_s,
                                 .track = ranks_of(annotator)->rank * TRACKS + (int)place + 1 };
}

static void send_events(const assay_annotator *annotator, assay_trace_events *events)
{
    assay_recorder_events(annotator->recorder, &events->json);
    free(events->json.text);
}

static void name_track(const assay_annotator *annotator, const assay_listed_device *device)
{
    assay_trace_events events = start_events(annotator, device);
    const char *name = assay_device_name(device);
    const char *ranked = assay_internf("rank %d: %s", ranks_of(annotator)->rank, name);

    assay_trace_events_name(&events, assay_is_launched(ranks_of(annotator)) ? ranked : name);
    send_events(annotator, &events);
}

static assay_device describe(const assay_annotator *annotator, const assay_listed_device *device)
{
    const assay_monitored_gpu *card = assay_monitor_client_find(&annotator->monitor, device);
    assay_device record = assay_device_record(device);

    if (card)
        assay_card_facts_describe(&card->facts, &record);
    return record;
}

static void report_faults(assay_annotator *annotator, assay_monitored_gpu *card)
{
    assay_gpu_faults found = assay_monitor_client_new_faults(&annotator->monitor, card);

    ASSAY_EACH (fault, found) {
        assay_device record = describe(annotator, card->device);

        assay_recorder_gpu_fault(annotator->recorder, assay_device_hardware(&record), fault);
    }
}

/* Only a burn needs a monitor to be there, since it is to show heat and errors under load. */
static void report_monitor_trouble(assay_annotator *annotator)
{
    for (assay_monitor_kind kind = 0; kind < ASSAY_MONITOR_KINDS; kind++) {
        assay_err *trouble = &annotator->monitor.workers[kind].trouble;

        if (*trouble->text &&
            (trouble->kind != ASSAY_ERR_ABSENT || annotator->config->repeat_s > 0)) {
            assay_err_prefix(trouble, "sensors and error counters go unread");
            assay_recorder_problem(annotator->recorder, ASSAY_RULE_UNMONITORED, trouble);
        }
        *trouble->text = '\0';
    }
    assay_recorder_log_remarks(annotator->recorder);
}

static void record_device(const assay_annotator *annotator, const assay_listed_device *device)
{
    assay_device record = describe(annotator, device);

    if (*device->info.warning)
        assay_recorder_remark(annotator->recorder, "warning: %s:%zu: %s", device->backend,
                              device->index, device->info.warning);
    assay_recorder_send(annotator->recorder, device, &record.base);
    if (annotator->config->traced)
        name_track(annotator, device);
}

/* NVML is not asked again where it has failed the monitor, or the run has none of its cards. */
static void record_node_state(assay_annotator *annotator, bool is_start)
{
    const assay_ranks *ranks = ranks_of(annotator);
    assay_node_request request = {
        .asks_driver = annotator->monitor.workers[ASSAY_MONITOR_NVML].process.pid != 0,
        .skips_inforom = is_start,
        .timeout_s = STATE_TIMEOUT_S,
    };

    if (!annotator->unmonitored && !ranks->locations[ranks->rank].place && !assay_stop_signal())
        assay_record_node_state(annotator->recorder, &request);
}

void assay_annotator_begin(assay_annotator *annotator)
{
    const assay_run_config *config = annotator->config;

    if (!annotator->unmonitored)
        assay_monitor_client_start(&annotator->monitor, config->devices, config->device_count,
                                   config->deadline_s);
    /* No worker of any rank has started yet, but MPI may have opened the card in the ranks. */
    assay_note_earlier_users(&annotator->monitor,
                             assay_is_launched(ranks_of(annotator)) ? config->shared_by : 0);
    for (size_t i = 0; i < config->device_count; i++)
        record_device(annotator, config->devices[i]);
    record_node_state(annotator, true);
    report_monitor_trouble(annotator);
    /* The ranks have just met, so their traces agree whatever their hosts' clocks say. */
    annotator->origin_s = assay_now_s();
}

const assay_monitored_gpu *assay_annotator_last_poll(assay_annotator *annotator,
                                                     const assay_listed_device *device)
{
    assay_monitored_gpu *card = assay_monitor_client_find(&annotator->monitor, device);

    if (card && !card->finished && !assay_stop_signal()) {
        assay_monitor_client_finish(&annotator->monitor, card);
        report_faults(annotator, card);
    }
    return card;
}

void assay_annotator_end(assay_annotator *annotator)
{
    assay_monitor_client *monitor = &annotator->monitor;

    for (size_t i = 0; i < monitor->count; i++) {
        const assay_monitored_gpu *card =
            assay_annotator_last_poll(annotator, monitor->cards[i].device);
        assay_health health;

        if (!card)
            continue;
        health = assay_monitored_gpu_health(card);
        assay_recorder_send(annotator->recorder, card->device, &health.base);
    }
    record_node_state(annotator, false);
    report_monitor_trouble(annotator);
    assay_monitor_client_stop(monitor);
}

static assay_sharing_info sharing_of(const assay_annotator *annotator)
{
    const assay_run_config *config = annotator->config;

    return (assay_sharing_info){ config->shared_by, (config->schedule == ASSAY_SCHEDULE_PARALLEL &&
                                                     config->device_count > 1) ||
                                                        ranks_of(annotator)->neighbours > 1 };
}

assay_telemetry assay_annotate_result(assay_annotator *annotator, const assay_listed_device *device,
                                      const assay_plan *plan, assay_result_msg *msg)
{
    assay_monitored_gpu *card = assay_monitor_client_find(&annotator->monitor, device);
    assay_sharing_info sharing = sharing_of(annotator);
    assay_device record = describe(annotator, device);
    assay_telemetry telemetry = { 0 };

    if (card) {
        /* The workers of other ranks may have this card open as their peer. */
        bool has_guests =
            plan->bench->mpi_mode == ASSAY_WITH_PEER && ranks_of(annotator)->count > 1;
        unsigned guests = has_guests ? device->info.peers : 0;
        assay_load_times load = { msg->busy_s, msg->from_s, msg->until_s };

        assay_monitor_client_poll(&annotator->monitor, card,
                                  isnan(load.from_s) ? assay_now_s() : load.from_s);
        assay_note_present_users(card, sharing.sharers + guests);
        telemetry = assay_telemetry_of(card, load, sharing.sharers + guests);
        if (msg->result.status != ASSAY_STATUS_UNSUPPORTED)
            msg->result.sensors = assay_telemetry_sensors(&telemetry);
        report_faults(annotator, card);
    }
    assay_note_link_users(&msg->result, plan, &annotator->monitor);
    assay_settle_blame(&msg->result, device, card);
    if (msg->result.status == ASSAY_STATUS_PASSED && plan->bcase->peak == ASSAY_PEAK_BUS &&
        plan->team->count == 1)
        assay_fit_link_peak(&msg->result, assay_model_of(&device->info),
                            assay_pcie_path_of(&device->info, ASSAY_PCI_DIRECTORY),
                            plan->peak_scale / plan->bcase->unit->size);
    assay_add_route(&msg->result, plan, device, annotator->config, &annotator->monitor);
    if (msg->result.status == ASSAY_STATUS_PASSED)
        assay_add_speed_verdict(&msg->result, plan, &record, &telemetry, sharing);
    if (annotator->config->repeat_s > 0)
        assay_judge_burn_speed(&msg->result, &record);
    if (assay_result_is_slow(&msg->result)) {
        assay_add_cause(&msg->result, plan, &telemetry, sharing);
        assay_note_link_users(&msg->result, plan, &annotator->monitor);
    }
    if (annotator->config->traced) {
        assay_trace_events events = start_events(annotator, device);

        assay_trace_events_result(&events, msg);
        if (card)
            assay_trace_events_counters(&events, &card->readings);
        send_events(annotator, &events);
    }
    if (card) {
        card->readings.count = 0;
        card->replays_before = card->latest.counts[ASSAY_PCIE_REPLAYS];
    }
    return telemetry;
}

static void on_progress(void *context, const assay_plan *plan)
{
    const assay_annotator *annotator = context;

    assay_progress_draw(&annotator->recorder->progress, plan->bench->name, plan->bcase->name);
}

static void on_part(void *context, const assay_listed_device *device, const assay_plan *plan,
                    assay_result_msg *msg)
{
    assay_annotate_result(context, device, plan, msg);
}

static void on_result(void *context, const assay_listed_device *device, const assay_plan *plan,
                      assay_result_msg *msg)
{
    assay_annotator *annotator = context;

    assay_annotate_result(annotator, device, plan, msg);
    msg->wants_repeat =
        msg->may_repeat && assay_needs_confirming(&msg->result, plan, sharing_of(annotator));
    if (msg->wants_repeat)
        return;
    msg->result.confirmed = msg->is_repeat && assay_result_is_slow(&msg->result);
    annotator->recorder->progress.done++;
    assay_recorder_send(annotator->recorder, device, &msg->result.base);
}

static void on_problem(void *context, const assay_err *err)
{
    assay_recorder_problem(((assay_annotator *)context)->recorder, assay_rule_for_error(err), err);
}

static int on_abandon(void *context)
{
    return assay_recorder_close(((assay_annotator *)context)->recorder);
}

assay_run_callbacks assay_annotator_callbacks(assay_annotator *annotator)
{
    return (assay_run_callbacks){ annotator, on_progress, on_result,
                                  on_part,   on_problem,  .abandon = on_abandon };
}
