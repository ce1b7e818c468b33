#include "run/annotate.h"

#include <math.h>
#include <stdlib.h>

#include "common/util.h"
#include "health/device_faults.h"
#include "health/thresholds.h"
#include "mpi/bootstrap.h"
#include "results/json.h"
#include "run/trace_events.h"

enum {
    TRACKS = 1000 /* of a rank */
};

static const assay_ranks *ranks_of(const assay_annotator *review)
{
    return review->agenda->post->ranks;
}

/* The host that stands in for a rank without a device comes after the devices. */
static assay_trace_events start_timeline(const assay_annotator *review,
                                         const assay_listed_device *device)
{
    size_t place = 0;

    while (place < review->agenda->device_count && review->agenda->devices[place] != device)
        place++;
    return (assay_trace_events){ json_array(), review->origin_s,
                                 ranks_of(review)->rank * TRACKS + (int)place + 1 };
}

static void send_timeline(const assay_annotator *review, assay_trace_events *timeline)
{
    assay_recorder_events(review->report, timeline->events);
    json_decref(timeline->events);
}

static void name_track(const assay_annotator *review, const assay_listed_device *device)
{
    assay_trace_events timeline = start_timeline(review, device);
    const char *name = assay_device_name(device);
    char *ranked = assay_format("rank %d: %s", ranks_of(review)->rank, name);

    assay_trace_events_name(&timeline, assay_is_launched(ranks_of(review)) ? ranked : name);
    send_timeline(review, &timeline);
    free(ranked);
}

static void report_faults(const assay_annotator *review, assay_monitored_gpu *card)
{
    assay_err fault;

    while (assay_health_next_fault(card, &fault))
        assay_recorder_problem(review->report, &fault);
    while (assay_health_next_doubt(card, &fault))
        assay_recorder_remark(review->report, "warning: %s", fault.text);
}

/* That NVML is not installed is for `assay doctor` to say, and for a slow row. */
static void mention_trouble(assay_annotator *review)
{
    assay_err *trouble = &review->observer.trouble;

    if (*trouble->text && trouble->kind != ASSAY_ERR_ABSENT)
        assay_recorder_remark(review->report, "warning: sensors and error counters go unread: %s",
                              trouble->text);
    *trouble->text = '\0';
    assay_recorder_say_remarks(review->report);
}

static void introduce(const assay_annotator *review, const assay_listed_device *device)
{
    const assay_monitored_gpu *card = assay_monitor_client_find(&review->observer, device);
    assay_device typed = assay_device_record(device);
    json_t *record = assay_json_of_record(&typed.base);

    if (*device->info.warning)
        assay_recorder_remark(review->report, "warning: %s:%zu: %s", device->backend, device->index,
                              device->info.warning);
    if (card)
        assay_health_describe(card, record);
    assay_recorder_device(review->report, record);
    json_decref(record);
    if (review->agenda->traced)
        name_track(review, device);
}

void assay_annotator_begin(assay_annotator *review)
{
    const assay_run_config *agenda = review->agenda;

    if (!review->unmonitored)
        assay_monitor_client_start(&review->observer, agenda->devices, agenda->device_count,
                                   agenda->deadline_s);
    for (size_t i = 0; i < agenda->device_count; i++)
        introduce(review, agenda->devices[i]);
    mention_trouble(review);
    /* The ranks have just met, so their timelines agree whatever their hosts' clocks say. */
    review->origin_s = assay_now_s();
}

const assay_monitored_gpu *assay_annotator_last_look(assay_annotator *review,
                                                     const assay_listed_device *device)
{
    assay_monitored_gpu *card = assay_monitor_client_find(&review->observer, device);

    if (card && !card->finished && !assay_stop_signal()) {
        assay_monitor_client_poll(&review->observer, card, true);
        report_faults(review, card);
    }
    return card;
}

void assay_annotator_end(assay_annotator *review)
{
    assay_monitor_client *observer = &review->observer;

    for (size_t i = 0; i < observer->count; i++) {
        const assay_monitored_gpu *card =
            assay_annotator_last_look(review, observer->cards[i].device);
        json_t *health;

        if (!card)
            continue;
        health = assay_health_record(card);
        assay_recorder_send(review->report, "health", card->device, health);
        json_decref(health);
    }
    mention_trouble(review);
    assay_monitor_client_stop(observer);
}

static assay_sharing_info company_of(const assay_annotator *review)
{
    const assay_run_config *agenda = review->agenda;

    return (assay_sharing_info){ agenda->shared_by,
                                 (agenda->parallel && agenda->device_count > 1) ||
                                     ranks_of(review)->neighbours > 1 };
}

static void object_to_slowness(const assay_annotator *review, const assay_listed_device *device,
                               const json_t *row)
{
    assay_err err;

    assay_err_set(&err, ASSAY_ERR_FAILED, "%s:%s is slow in %s/%s, which --strict forbids: %s",
                  device->backend, device->id, assay_record_text(row, "benchmark"),
                  assay_record_text(row, "case"), assay_record_text(row, "cause"));
    assay_recorder_problem(review->report, &err);
}

assay_telemetry assay_annotate_result(assay_annotator *review, const assay_listed_device *device,
                                      const assay_plan *plan, json_t *row)
{
    assay_monitored_gpu *card = assay_monitor_client_find(&review->observer, device);
    const json_t *times = json_object_get(row, ASSAY_ROW_TIMES);
    assay_sharing_info company = company_of(review);
    assay_telemetry conditions = { 0 };

    if (card) {
        /* The workers of other cards may have this one open as their peer. */
        unsigned guests = plan->bench->teamwork == ASSAY_WITH_PEER ? device->info.peers : 0;

        assay_monitor_client_poll(&review->observer, card, false);
        card->crowded |= assay_telemetry_of(card, 0, HUGE_VAL, company.sharers + guests).others > 0;
        conditions =
            assay_telemetry_of(card, assay_record_number(times, "from"),
                               assay_record_number(times, "until"), company.sharers + guests);
        json_object_set_new(row, "sensors", assay_telemetry_json(&conditions));
        report_faults(review, card);
    }
    if (assay_record_is(row, "status", "passed"))
        assay_verdict_give(row, plan, &conditions, company);
    if (review->agenda->traced) {
        assay_trace_events timeline = start_timeline(review, device);

        assay_trace_events_row(&timeline, row, times);
        if (card)
            assay_trace_events_counters(&timeline, &card->readings);
        send_timeline(review, &timeline);
    }
    if (card) {
        card->readings.count = 0;
        card->replays_before = card->latest.counts[ASSAY_PCIE_REPLAYS];
    }
    json_object_del(row, ASSAY_ROW_TIMES);
    return conditions;
}

static void on_progress(void *context, const assay_plan *plan)
{
    const assay_annotator *review = context;

    assay_progress_draw(&review->report->progress, plan->bench->name, plan->which->name);
}

static void on_part(void *context, const assay_listed_device *device, const assay_plan *plan,
                    json_t *row)
{
    assay_annotate_result(context, device, plan, row);
}

static void on_row(void *context, const assay_listed_device *device, const assay_plan *plan,
                   json_t *row)
{
    assay_annotator *review = context;

    assay_annotate_result(review, device, plan, row);
    review->report->progress.done++;
    assay_recorder_send(review->report, "result", device, row);
    if (review->strict && assay_record_is(row, "verdict", "slow"))
        object_to_slowness(review, device, row);
}

static void on_problem(void *context, const assay_err *err)
{
    assay_recorder_problem(((assay_annotator *)context)->report, err);
}

static void on_abandon(void *context)
{
    assay_recorder_close(((assay_annotator *)context)->report);
}

assay_run_callbacks assay_annotator_callbacks(assay_annotator *review)
{
    return (assay_run_callbacks){ review, on_progress, on_row, on_part, on_problem, on_abandon };
}
