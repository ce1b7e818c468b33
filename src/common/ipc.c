#include "common/ipc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/catalog.h"
#include "common/util.h"

struct header {
    uint32_t type, size;
};

static void send_all(int fd, const char *bytes, size_t size)
{
    while (size) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(fd, bytes, size, MSG_NOSIGNAL));

        if (sent < 0)
            return;
        bytes += sent;
        size -= (size_t)sent;
    }
}

void assay_channel_send(const assay_channel *channel, assay_message_type type, const void *body,
                        size_t size)
{
    struct header header = { type, (uint32_t)size };

    send_all(channel->fd, (const char *)&header, sizeof header);
    send_all(channel->fd, body, size);
}

void assay_channel_send_json(const assay_channel *channel, assay_message_type type,
                             const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);

    assay_channel_send(channel, type, text, strlen(text));
    free(text);
}

static bool take_whole(assay_channel *channel, assay_message *message)
{
    struct header header;
    size_t size;

    if (channel->pending_size < sizeof header)
        return false;
    memcpy(&header, channel->pending, sizeof header);
    size = sizeof header + header.size;
    if (channel->pending_size < size)
        return false;
    *message = (assay_message){ (assay_message_type)header.type, header.size,
                                assay_new(header.size + (size_t)1, 1) };
    memcpy(message->body, channel->pending + sizeof header, header.size);
    channel->pending_size -= size;
    memmove(channel->pending, channel->pending + size, channel->pending_size);
    return true;
}

int assay_channel_receive(assay_channel *channel, bool wait, assay_message *message)
{
    enum {
        STEP = 65536
    };

    while (!take_whole(channel, message)) {
        ssize_t got;

        channel->pending = assay_resize(channel->pending, channel->pending_size + STEP, 1);
        got = TEMP_FAILURE_RETRY(recv(channel->fd, channel->pending + channel->pending_size, STEP,
                                      wait ? 0 : MSG_DONTWAIT));
        if (got <= 0)
            return got < 0 && errno == EAGAIN ? 0 : -1;
        channel->pending_size += (size_t)got;
    }
    return 1;
}

void assay_channel_close(assay_channel *channel)
{
    close(channel->fd);
    free(channel->pending);
    *channel = (assay_channel){ .fd = -1 };
}

/* Strings follow the numbers, each with its 0: the folder, then names and values in turn. */
struct order_numbers {
    size_t bench, which;
    int size;
    unsigned step;
    assay_scaling scaling;
    uint64_t passes;
    double warm_up_s;
    bool has_peer, traced;
    assay_info peer;
};

void assay_prepare_send(const assay_channel *channel, const assay_prepare_msg *order)
{
    const assay_request *request = &order->request;
    struct order_numbers numbers = { .which = (size_t)(request->which - request->bench->cases),
                                     .size = request->size,
                                     .step = request->step,
                                     .scaling = request->scaling,
                                     .passes = order->terms.passes,
                                     .warm_up_s = order->terms.warm_up_s,
                                     .has_peer = order->peer != NULL,
                                     .traced = order->terms.traced };
    char *body = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&body, &size);

    numbers.bench = assay_catalog_number(request->bench);
    if (order->peer)
        numbers.peer = *order->peer;
    fwrite(&numbers, sizeof numbers, 1, out);
    fprintf(out, "%s%c", order->terms.dump_folder ? order->terms.dump_folder : "", 0);
    for (size_t i = 0; i < request->settings->count; i++)
        fprintf(out, "%s%c%s%c", request->settings->items[i].name, 0,
                request->settings->items[i].value, 0);
    fclose(out);
    assay_channel_send(channel, ASSAY_MSG_PREPARE, body, size);
    free(body);
}

void assay_prepare_read(const assay_message *message, assay_prepare_msg *order,
                        assay_settings *settings)
{
    const struct order_numbers *numbers = message->body;
    const assay_bench *bench = assay_catalog_at(numbers->bench);
    const char *text = (const char *)(numbers + 1), *end = (char *)message->body + message->size;

    *order = (assay_prepare_msg){
        .request = { bench, &bench->cases[numbers->which], settings, numbers->size,
                     .step = numbers->step, .scaling = numbers->scaling },
        .terms = { numbers->passes, numbers->warm_up_s, *text ? text : NULL, numbers->traced },
        .peer = numbers->has_peer ? &numbers->peer : NULL,
    };
    for (text += strlen(text) + 1; text < end; text += strlen(text) + 1) {
        const char *name = text;

        text += strlen(text) + 1;
        assay_settings_add(settings, name, text, name);
    }
}
