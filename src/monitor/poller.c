#include "monitor/poller.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "common/module.h"
#include "common/util.h"

#define MAX_DUTY 0.25 /* of the time, in the driver, however many cards there are */

enum {
    MAX_READINGS = 8192 /* over 3 minutes are left when half of them go */
};

struct station {
    assay_card *card; /* NULL if it was not found */
    assay_readings readings;
};

struct lookout {
    assay_channel *channel;
    const struct assay_monitor *monitor;
    struct station *stations;
    size_t count;
};

void assay_readings_add(assay_readings *readings, const assay_reading *reading)
{
    if (!readings->items)
        readings->items = assay_resize(NULL, MAX_READINGS, sizeof *reading);
    if (readings->count == MAX_READINGS) {
        readings->count /= 2;
        memcpy(readings->items, readings->items + readings->count,
               readings->count * sizeof *reading);
    }
    readings->items[readings->count++] = *reading;
}

static void open_cards(const struct lookout *lookout, const assay_uuid *uuids)
{
    assay_gpu_found *all = assay_new(lookout->count, sizeof *all);

    for (size_t i = 0; i < lookout->count; i++) {
        assay_card **card = &lookout->stations[i].card;

        if (!lookout->monitor->open(uuids[i].text, card, &all[i].facts, &all[i].trouble))
            lookout->monitor->examine(*card, true, &all[i].state);
    }
    assay_channel_send(lookout->channel, ASSAY_MSG_CARDS, all, lookout->count * sizeof *all);
    free(all);
}

static void read_cards(const struct lookout *lookout)
{
    assay_reading reading;

    for (struct station *station = lookout->stations; station < lookout->stations + lookout->count;
         station++) {
        if (!station->card)
            continue;
        lookout->monitor->read(station->card, &reading);
        assay_readings_add(&station->readings, &reading);
    }
}

static void send_news(const struct lookout *lookout, const assay_poll_request *look)
{
    struct station *station = &lookout->stations[look->card];
    size_t size = sizeof(assay_poll_reply) + station->readings.count * sizeof(assay_reading);
    assay_poll_reply *news = assay_new(1, size);

    news->card = look->card;
    lookout->monitor->examine(station->card, look->with_links, &news->state);
    for (size_t i = 0; i < station->readings.count; i++)
        news->readings[i] = station->readings.items[i];
    station->readings.count = 0;
    assay_channel_send(lookout->channel, ASSAY_MSG_READINGS, news, size);
    free(news);
}

static void keep_looking(const struct lookout *lookout)
{
    struct pollfd asked = { lookout->channel->fd, .events = POLLIN };
    assay_message message;
    double next_s = 0;
    int got;

    do {
        if (assay_now_s() >= next_s) {
            double start_s = assay_now_s();

            read_cards(lookout);
            next_s = start_s + fmax(ASSAY_READING_PERIOD_S, (assay_now_s() - start_s) / MAX_DUTY);
        }
        got = assay_channel_receive(lookout->channel, false, &message);
        if (got > 0) {
            send_news(lookout, message.body);
            free(message.body);
        } else if (!got) {
            poll(&asked, 1, (int)ceil(fmax(next_s - assay_now_s(), 0) * 1e3));
        }
    } while (got >= 0);
}

void assay_poller_serve(assay_channel *channel, const assay_message *watch)
{
    struct lookout lookout = { channel, .count = watch->size / sizeof(assay_uuid) };
    assay_err err = { 0 };

    if (!(lookout.monitor = assay_module_load(ASSAY_MODULE_MONITOR, "nvml", &err)) ||
        lookout.monitor->start(&err)) {
        assay_channel_send(channel, ASSAY_MSG_FAILED, &err, sizeof err);
        return;
    }
    lookout.stations = assay_new(lookout.count, sizeof *lookout.stations);
    open_cards(&lookout, watch->body);
    keep_looking(&lookout);
    for (size_t i = 0; i < lookout.count; i++)
        free(lookout.stations[i].readings.items);
    free(lookout.stations);
}
