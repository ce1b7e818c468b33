#include "monitor/survey.h"

#include <poll.h>
#include <pthread.h>

#include "common/module.h"
#include "common/signals.h"

enum {
    MAX_CARDS = 256,
    CONFIRMING_READINGS = 3 /* NVML may report one hardware slowdown as it changes the clock */
};

#define HARMFUL_THROTTLES (ASSAY_THROTTLE_HEAT | ASSAY_THROTTLE_BRAKE | ASSAY_THROTTLE_HARDWARE)

typedef struct {
    unsigned parts;
    assay_card_id ids[];
} survey_request;

typedef struct {
    const assay_channel *channel;
    const struct assay_monitor *monitor;
    const char *id; /* NULL if the monitor lists its cards */
    unsigned parts;
    bool has_thread;
    pthread_t thread;
    assay_surveyed_card found;
} card_reader;

static void read_sensors(const struct assay_monitor *monitor, assay_card *card,
                         assay_surveyed_card *found)
{
    monitor->read(card, &found->reading);
    for (int i = 0; i < CONFIRMING_READINGS && found->reading.throttled & HARMFUL_THROTTLES; i++) {
        assay_reading again;

        poll(NULL, 0, (int)(1e3 * ASSAY_READING_PERIOD_S));
        monitor->read(card, &again);
        found->reading.throttled &= again.throttled;
    }
    found->use = monitor->use(card);
}

static void *read_card(void *context)
{
    static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;
    card_reader *reader = context;
    const struct assay_monitor *monitor = reader->monitor;
    assay_surveyed_card *found = &reader->found;
    assay_card *card;

    if ((reader->id ||
         !monitor->identify((unsigned)found->place, &found->identity, &found->trouble)) &&
        !monitor->open(reader->id ? reader->id : found->identity.uuid, &card, &found->facts,
                       &found->trouble)) {
        if (monitor->inspect)
            monitor->inspect(card, &found->details);
        if (reader->parts & ASSAY_SURVEY_INFOROM && monitor->has_corrupt_inforom &&
            monitor->has_corrupt_inforom(card))
            found->details.flags |= ASSAY_FLAG_INFOROM_CORRUPT;
        if (reader->parts & ASSAY_SURVEY_SENSORS)
            read_sensors(monitor, card, found);
        monitor->examine(card, reader->parts & ASSAY_SURVEY_SENSORS, &found->state);
    }
    found->answered = true;
    pthread_mutex_lock(&sending);
    assay_channel_send(reader->channel, ASSAY_MSG_SURVEYED, found, sizeof *found);
    pthread_mutex_unlock(&sending);
    return NULL;
}

void assay_survey_serve(assay_channel *channel, const char *module, const assay_message *message)
{
    const survey_request *request = message->body;
    unsigned named = (unsigned)((message->size - sizeof *request) / sizeof *request->ids);
    unsigned count = named;
    assay_err err = { 0 };
    const struct assay_monitor *monitor = assay_module_load(ASSAY_MODULE_MONITOR, module, &err);
    card_reader *readers;

    if (!monitor || monitor->start(&err) || (!named && monitor->count(&count, &err))) {
        assay_channel_send(channel, ASSAY_MSG_FAILED, &err, sizeof err);
        return;
    }
    count = (unsigned)assay_min(count, MAX_CARDS);
    assay_channel_send(channel, ASSAY_MSG_READY, &count, sizeof count);
    readers = assay_new(count, sizeof *readers);
    for (unsigned i = 0; i < count; i++) {
        card_reader *reader = &readers[i];

        *reader = (card_reader){ channel, monitor, named ? request->ids[i].text : NULL,
                                 request->parts, .found.place = i };
        reader->has_thread = pthread_create(&reader->thread, NULL, read_card, reader) == 0;
        if (!reader->has_thread)
            read_card(reader);
    }
    for (unsigned i = 0; i < count; i++) {
        if (readers[i].has_thread)
            pthread_join(readers[i].thread, NULL);
    }
    free(readers);
}

void assay_survey_start(assay_survey *survey, assay_monitor_kind kind, const assay_texts *ids,
                        unsigned parts)
{
    size_t size = sizeof(survey_request) + ids->count * sizeof(assay_card_id);
    survey_request *request;

    *survey = (assay_survey){ .kind = kind };
    if (assay_process_start(&survey->process, assay_monitors[kind].module, &survey->trouble))
        return;
    request = assay_new(1, size);
    request->parts = parts;
    for (size_t i = 0; i < ids->count; i++)
        assay_print_to(request->ids[i].text, sizeof request->ids[i].text, "%s", ids->items[i]);
    assay_channel_send(&survey->process.channel, ASSAY_MSG_SURVEY, request, size);
    free(request);
}

/* Returns how many more messages are due. */
static size_t take_reply(assay_survey *survey, assay_arena *arena, const assay_message *reply,
                         size_t due)
{
    if (reply->type == ASSAY_MSG_FAILED) {
        survey->trouble = *(const assay_err *)reply->body;
        return 0;
    }
    if (reply->type == ASSAY_MSG_READY) {
        for (size_t i = 0; i < *(const unsigned *)reply->body; i++)
            ASSAY_PUSH(arena, survey->cards)->place = i;
        return survey->cards.count;
    }
    survey->cards.items[((const assay_surveyed_card *)reply->body)->place] =
        *(const assay_surveyed_card *)reply->body;
    return due - 1;
}

void assay_survey_finish(assay_survey *survey, assay_arena *arena, double until_s)
{
    const assay_monitor_names *names = &assay_monitors[survey->kind];

    for (size_t due = survey->process.pid != 0; due;) {
        assay_message reply;
        int got = assay_process_recv(&survey->process, until_s, &reply);

        if (got < 0) {
            assay_process_explain(&survey->process, &survey->trouble);
        } else if (!got) {
            survey->timed_out = !assay_stop_signal();
            assay_err_set(&survey->trouble, ASSAY_ERR_FAILED,
                          "%s does not answer; see whether %s does", names->source, names->tool);
        }
        if (got <= 0)
            break;
        due = take_reply(survey, arena, &reply, due);
        free(reply.body);
    }
    assay_process_kill(&survey->process);
}
