#include "monitor/poller_client.h"

#include <math.h>
#include <stdlib.h>

#include "common/signals.h"
#include "common/util.h"
#include "results/field.h"

#define START_S 20.0 /* without persistence mode, NVML takes over a second for each card */
#define POLL_TIMEOUT_S 5.0

static assay_monitored_gpu *card_of(const assay_monitor_client *monitor,
                                    const assay_listed_device *device)
{
    for (size_t i = 0; i < monitor->count; i++) {
        if (monitor->cards[i].device->physical == device->physical)
            return &monitor->cards[i];
    }
    return NULL;
}

assay_monitored_gpu *assay_monitor_client_find(const assay_monitor_client *monitor,
                                               const assay_listed_device *device)
{
    assay_monitored_gpu *card = card_of(monitor, device);

    return card && card->found ? card : NULL;
}

static assay_monitored_gpu *card_at(const assay_monitor_client *monitor, assay_monitor_kind kind,
                                    size_t place)
{
    assay_monitored_gpu *card = monitor->cards;

    while (card->kind != kind || card->place != place)
        card++;
    return card;
}

/* `got` is what assay_process_recv gave. */
static void note_trouble(assay_monitor_client *monitor, assay_monitor_kind kind, int got)
{
    assay_monitor_worker *worker = &monitor->workers[kind];
    const assay_monitor_names *names = &assay_monitors[kind];

    if (got < 0) {
        assay_process_explain(&worker->process, &worker->trouble);
        assay_err_prefix(&worker->trouble, "%s", names->source);
    } else if (!got && !assay_stop_signal()) {
        assay_err_set(&worker->trouble, ASSAY_ERR_FAILED, "%s does not answer; see whether %s does",
                      names->source, names->tool);
    }
}

static void give_up(assay_monitor_client *monitor, assay_monitor_kind kind, int got)
{
    note_trouble(monitor, kind, got);
    assay_process_kill(&monitor->workers[kind].process);
}

static void take_found(assay_monitor_client *monitor, assay_monitor_kind kind,
                       const assay_gpu_found *found)
{
    assay_monitor_worker *worker = &monitor->workers[kind];

    for (size_t i = 0; i < worker->count; i++) {
        assay_monitored_gpu *card = card_at(monitor, kind, i);

        card->found = !*found[i].trouble.text;
        card->facts = found[i].facts;
        card->use = found[i].use;
        card->first = card->latest = found[i].state;
        card->replays_before = card->first.counts[ASSAY_PCIE_REPLAYS];
        if (!card->found) {
            worker->trouble = found[i].trouble;
            assay_err_prefix(&worker->trouble, "%s", assay_monitor_id_of(&card->device->info));
        }
    }
}

static void start_worker(assay_monitor_client *monitor, assay_monitor_kind kind, double until_s)
{
    assay_monitor_worker *worker = &monitor->workers[kind];
    assay_message reply = { 0 };
    assay_card_id *ids;
    int got;

    if (!worker->count ||
        assay_process_start(&worker->process, assay_monitors[kind].module, &worker->trouble))
        return;
    ids = assay_new(worker->count, sizeof *ids);
    for (size_t i = 0; i < worker->count; i++)
        assay_print_to(ids[i].text, sizeof ids->text, "%s",
                       assay_monitor_id_of(&card_at(monitor, kind, i)->device->info));
    assay_channel_send(&worker->process.channel, ASSAY_MSG_MONITOR, ids,
                       worker->count * sizeof *ids);
    got = assay_process_recv(&worker->process, fmin(until_s, assay_now_s() + START_S), &reply);
    if (got > 0 && reply.type == ASSAY_MSG_FAILED)
        worker->trouble = *(const assay_err *)reply.body;
    if (got > 0 && reply.type == ASSAY_MSG_CARDS)
        take_found(monitor, kind, reply.body);
    else
        give_up(monitor, kind, got);
    free(reply.body);
    free(ids);
}

void assay_monitor_client_start(assay_monitor_client *monitor,
                                const assay_listed_device *const *devices, size_t count,
                                double until_s)
{
    monitor->cards = assay_new(count, sizeof *monitor->cards);
    for (size_t i = 0; i < count; i++) {
        assay_monitor_kind kind = assay_monitor_kind_of(&devices[i]->info);

        if (kind < ASSAY_MONITOR_KINDS && !card_of(monitor, devices[i]))
            monitor->cards[monitor->count++] =
                (assay_monitored_gpu){ devices[i], kind, .place = monitor->workers[kind].count++ };
    }
    for (assay_monitor_kind kind = 0; kind < ASSAY_MONITOR_KINDS; kind++)
        start_worker(monitor, kind, until_s);
}

static void take_reply(assay_monitored_gpu *card, const assay_poll_reply *polled, size_t size)
{
    assay_card_state before = card->latest;

    card->latest = polled->state;
    if (polled->state.power_limit_w > 0)
        card->facts.power_limit_w = polled->state.power_limit_w;
    for (int i = 0; i < ASSAY_COUNTERS; i++) {
        if (card->latest.counts[i] < 0)
            card->latest.counts[i] = before.counts[i];
        if (card->first.counts[i] < 0)
            card->first.counts[i] = card->latest.counts[i];
    }
    for (size_t i = 0; i < (size - sizeof *polled) / sizeof *polled->readings; i++)
        assay_readings_add(&card->readings, &polled->readings[i]);
}

/* A driver may block for seconds while a card fails, which is when its answer matters most. */
static bool await_reply(assay_monitor_client *monitor, assay_monitor_kind kind, double timeout_s,
                        bool last)
{
    assay_monitor_worker *worker = &monitor->workers[kind];
    assay_message reply;
    int got = assay_process_recv(&worker->process, assay_now_s() + timeout_s, &reply);

    worker->owed = got <= 0;
    if (got > 0) {
        const assay_poll_reply *polled = reply.body;

        take_reply(card_at(monitor, kind, polled->card), polled, reply.size);
        free(reply.body);
    } else if (got < 0 || last) {
        give_up(monitor, kind, got);
    } else {
        note_trouble(monitor, kind, got); /* a late reply comes after its result is on record */
    }
    return got > 0;
}

static bool ask(assay_monitor_client *monitor, const assay_monitored_gpu *card, bool last,
                double since_s)
{
    assay_monitor_worker *worker = &monitor->workers[card->kind];
    assay_poll_request request = { card->place, last, since_s };

    if (!worker->process.pid ||
        (worker->owed && !await_reply(monitor, card->kind, last ? POLL_TIMEOUT_S : 0, last)))
        return false;
    assay_channel_send(&worker->process.channel, ASSAY_MSG_POLL, &request, sizeof request);
    return await_reply(monitor, card->kind, POLL_TIMEOUT_S, last);
}

void assay_monitor_client_poll(assay_monitor_client *monitor, assay_monitored_gpu *card,
                               double since_s)
{
    ask(monitor, card, false, since_s);
}

void assay_monitor_client_finish(assay_monitor_client *monitor, assay_monitored_gpu *card)
{
    card->finished = ask(monitor, card, true, 0);
    if (card->latest.sensor_error)
        assay_err_set(&monitor->workers[card->kind].trouble, ASSAY_ERR_FAILED,
                      "%s: %s cannot read the card (error %u); see whether %s can",
                      assay_monitor_id_of(&card->device->info), assay_monitors[card->kind].source,
                      card->latest.sensor_error, assay_monitors[card->kind].tool);
}

assay_gpu_faults assay_monitor_client_new_faults(assay_monitor_client *monitor,
                                                 assay_monitored_gpu *card)
{
    assay_arena *arena = &monitor->arena;
    assay_gpu_faults all, unreported = { 0 };
    unsigned earlier = card->events.conditions;

    card->events = assay_find_gpu_events(arena, &card->first, &card->latest);
    card->events.conditions |= earlier;
    all = assay_find_gpu_faults(arena, &card->events, card->kind == ASSAY_MONITOR_AMDGPU);
    ASSAY_EACH_VALUE (fault, all) {
        if (assay_tally_add(arena, &card->reported, fault.text) > 1)
            continue;
        ASSAY_APPEND(arena, unreported, fault);
        ASSAY_APPEND(arena, card->faults, fault.text);
    }
    return unreported;
}

assay_health assay_monitored_gpu_health(const assay_monitored_gpu *card)
{
    assay_health health = ASSAY_BLANK(assay_health);

    for (int i = 0; i < ASSAY_COUNTERS; i++) {
        health.counts.of[i] = card->latest.counts[i];
        if (card->latest.counts[i] > card->first.counts[i])
            health.growth.of[i] = card->latest.counts[i] - card->first.counts[i];
    }
    health.faults = card->faults;
    health.events = card->events;
    health.partial = !card->finished;
    health.xids_unwatched = card->latest.no_xid_events;
    return health;
}

void assay_monitor_client_stop(assay_monitor_client *monitor)
{
    for (assay_monitor_kind kind = 0; kind < ASSAY_MONITOR_KINDS; kind++)
        assay_process_kill(&monitor->workers[kind].process);
    for (size_t i = 0; i < monitor->count; i++)
        free(monitor->cards[i].readings.items);
    assay_arena_free(&monitor->arena);
    free(monitor->cards);
    *monitor = (assay_monitor_client){ 0 };
}
