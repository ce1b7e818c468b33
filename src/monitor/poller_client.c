#include "monitor/poller_client.h"

#include <math.h>
#include <stdlib.h>

#include "common/util.h"

#define START_S 20.0 /* without persistence mode, NVML takes over a second for each card */
#define PATIENCE_S 1.0
#define LAST_PATIENCE_S 5.0

static assay_monitored_gpu *card_of(const assay_monitor_client *observer,
                                    const assay_listed_device *device)
{
    for (size_t i = 0; i < observer->count; i++) {
        if (observer->cards[i].device->physical == device->physical)
            return &observer->cards[i];
    }
    return NULL;
}

assay_monitored_gpu *assay_monitor_client_find(const assay_monitor_client *observer,
                                               const assay_listed_device *device)
{
    assay_monitored_gpu *card = card_of(observer, device);

    return card && card->found ? card : NULL;
}

/* `got` is what assay_process_recv gave. */
static void give_up(assay_monitor_client *observer, int got)
{
    if (got < 0) {
        assay_process_explain(&observer->process, &observer->trouble);
        assay_err_prefix(&observer->trouble, "NVML");
    } else if (!got && !assay_stop_signal()) {
        assay_err_set(&observer->trouble, ASSAY_ERR_FAILED,
                      "NVML does not answer; see whether nvidia-smi does");
    }
    assay_process_kill(&observer->process);
}

static void take_sightings(assay_monitor_client *observer, const assay_gpu_found *sightings)
{
    for (size_t i = 0; i < observer->count; i++) {
        assay_monitored_gpu *card = &observer->cards[i];

        card->found = !*sightings[i].trouble.text;
        card->facts = sightings[i].facts;
        card->first = card->latest = sightings[i].state;
        card->replays_before = card->first.counts[ASSAY_PCIE_REPLAYS];
        if (!card->found) {
            observer->trouble = sightings[i].trouble;
            assay_err_prefix(&observer->trouble, "%s", card->device->info.uuid);
        }
    }
}

void assay_monitor_client_start(assay_monitor_client *observer,
                                const assay_listed_device *const *devices, size_t count,
                                double until_s)
{
    assay_uuid *uuids = assay_new(count, sizeof *uuids);
    assay_message reply = { 0 };
    int got;

    observer->cards = assay_new(count, sizeof *observer->cards);
    for (size_t i = 0; i < count; i++) {
        const assay_info *info = &devices[i]->info;

        if (!*info->uuid || !strstr(info->vendor, "NVIDIA") || card_of(observer, devices[i]))
            continue;
        assay_print_to(uuids[observer->count].text, sizeof uuids->text, "%s", info->uuid);
        observer->cards[observer->count++] =
            (assay_monitored_gpu){ devices[i], .faults = json_array(), .doubts = json_array() };
    }
    if (observer->count && !assay_process_start(&observer->process, "nvml", &observer->trouble)) {
        assay_channel_send(&observer->process.channel, ASSAY_MSG_MONITOR, uuids,
                           observer->count * sizeof *uuids);
        got =
            assay_process_recv(&observer->process, fmin(until_s, assay_now_s() + START_S), &reply);
        if (got > 0 && reply.type == ASSAY_MSG_FAILED)
            observer->trouble = *(const assay_err *)reply.body;
        if (got > 0 && reply.type == ASSAY_MSG_CARDS)
            take_sightings(observer, reply.body);
        else
            give_up(observer, got);
    }
    free(reply.body);
    free(uuids);
}

static void take_news(assay_monitor_client *observer, const assay_poll_reply *news, size_t size)
{
    assay_monitored_gpu *card = &observer->cards[news->card];
    assay_card_state before = card->latest;

    card->latest = news->state;
    if (news->state.power_limit_w > 0)
        card->facts.power_limit_w = news->state.power_limit_w;
    for (int i = 0; i < ASSAY_COUNTERS; i++) {
        if (card->latest.counts[i] < 0)
            card->latest.counts[i] = before.counts[i];
        if (card->first.counts[i] < 0)
            card->first.counts[i] = card->latest.counts[i];
    }
    for (size_t i = 0; i < (size - sizeof *news) / sizeof *news->readings; i++)
        assay_readings_add(&card->readings, &news->readings[i]);
}

/* NVML may block for seconds while a card fails, which is when its answer matters most. */
static bool await_news(assay_monitor_client *observer, double patience_s, bool last)
{
    assay_message reply;
    int got = assay_process_recv(&observer->process, assay_now_s() + patience_s, &reply);

    observer->owed = got <= 0;
    if (got > 0) {
        take_news(observer, reply.body, reply.size);
        free(reply.body);
    } else if (got < 0 || last) {
        give_up(observer, got);
    }
    return got > 0;
}

void assay_monitor_client_poll(assay_monitor_client *observer, assay_monitored_gpu *card, bool last)
{
    assay_poll_request look = { (size_t)(card - observer->cards), last };

    if (!observer->process.pid ||
        (observer->owed && !await_news(observer, last ? LAST_PATIENCE_S : 0, last)))
        return;
    assay_channel_send(&observer->process.channel, ASSAY_MSG_POLL, &look, sizeof look);
    card->finished = await_news(observer, last ? LAST_PATIENCE_S : PATIENCE_S, last) && last;
}

void assay_monitor_client_stop(assay_monitor_client *observer)
{
    assay_process_kill(&observer->process);
    for (size_t i = 0; i < observer->count; i++) {
        free(observer->cards[i].readings.items);
        json_decref(observer->cards[i].faults);
        json_decref(observer->cards[i].doubts);
    }
    free(observer->cards);
    *observer = (assay_monitor_client){ 0 };
}
