#include "common/ipc.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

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
