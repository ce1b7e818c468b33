#include "mpi/control.h"

#include <time.h>

#include "common/signals.h"
#include "common/text.h"
#include "common/util.h"
#include "health/judge.h"

#define MIN_NAP_S 20e-6
#define MAX_NAP_S 2e-3 /* bounds how far apart two ranks leave a barrier */
#define SLACK_S 15.0   /* for a rank to bury a worker that will not die */
#define ROLL_CALL_S 5.0

enum {
    ROLL_CALL = 0,    /* the kind of the question, and of the answer */
    MAX_INCOMING = 64 /* messages that rank 0 holds at a time */
};

/* A long message moves only while both ends poll, so neither ever blocks on one. */
struct assay_control_msg {
    assay_pending *pending;
    char *bytes; /* its kind, then its text */
    size_t size;
    int from;
};

static assay_control_msg *add_message(assay_control *control, int from, size_t size)
{
    assay_control_msg *message;

    control->messages =
        assay_resize(control->messages, control->message_count + 1, sizeof *message);
    message = &control->messages[control->message_count++];
    *message = (assay_control_msg){ NULL, assay_resize(NULL, size + 1, 1), size, from };
    message->bytes[size] = '\0';
    return message;
}

static void start_sending(assay_control *control, int to, int kind, const char *text, size_t size)
{
    assay_control_msg *message = add_message(control, control->ranks->rank, size + 1);

    message->bytes[0] = (char)kind;
    memcpy(message->bytes + 1, text, size);
    control->ranks->comm->send(message->bytes, message->size, to, ASSAY_TAG_RECORDS,
                               &message->pending);
}

void assay_control_send(assay_control *control, int kind, const char *text, size_t size)
{
    char *copy;

    if (control->ranks->rank) {
        start_sending(control, 0, kind, text, size);
        control->sent++;
        return;
    }
    copy = memcpy(assay_new(size + 1, 1), text, size);
    control->read(control->context, 0, kind, copy, size);
    control->on_idle(control->context);
    free(copy);
}

static void deliver(assay_control *control, const assay_control_msg *message)
{
    if (message->bytes[0] != ROLL_CALL) {
        control->received++;
        control->read(control->context, message->from, message->bytes[0], message->bytes + 1,
                      message->size - 1);
    } else if (control->ranks->rank) {
        start_sending(control, 0, ROLL_CALL, "", 0);
    } else if (control->answered) {
        control->answered[message->from] = true;
    }
}

static bool any_from(const assay_control_msg *messages, size_t count, int from)
{
    for (size_t i = 0; i < count; i++) {
        if (messages[i].from == from)
            return true;
    }
    return false;
}

/*
 * Returns how many are still coming in. MPI matches a rank's messages in order, but may complete a
 * short one before the long one ahead of it.
 */
static size_t finish_messages(assay_control *control)
{
    size_t kept = 0, incoming = 0;

    for (size_t i = 0; i < control->message_count; i++) {
        assay_control_msg message = control->messages[i];
        bool is_incoming = message.from != control->ranks->rank;

        if ((is_incoming && any_from(control->messages, kept, message.from)) ||
            !control->ranks->comm->test(&message.pending)) {
            control->messages[kept++] = message;
            incoming += is_incoming;
            continue;
        }
        if (is_incoming)
            deliver(control, &message);
        free(message.bytes);
    }
    control->message_count = kept;
    return incoming;
}

bool assay_control_poll(assay_control *control)
{
    const struct assay_comm *comm = control->ranks->comm;
    uint64_t before = control->received, bytes;
    int from;

    while (finish_messages(control) < MAX_INCOMING &&
           comm->probe(ASSAY_TAG_RECORDS, &from, &bytes)) {
        assay_control_msg *message = add_message(control, from, bytes);

        comm->receive(message->bytes, bytes, from, ASSAY_TAG_RECORDS, &message->pending);
    }
    if (control->received == before)
        return false;
    control->on_idle(control->context);
    return true;
}

/* One wait for the other ranks. */
typedef struct {
    double nap_s, waited_s, allowed_s;
} wait_state;

static wait_state begin_wait(const assay_control *control)
{
    double left_s = fmax(control->deadline_s - assay_now_s(), 0);

    return (wait_state){ MIN_NAP_S, 0, fmin(control->timeout_s, left_s) + SLACK_S };
}

static void roll_call(assay_control *control)
{
    control->answered = assay_new((size_t)control->ranks->count, sizeof *control->answered);
    for (int rank = 1; rank < control->ranks->count; rank++)
        start_sending(control, rank, ROLL_CALL, "", 0);
}

/* Each host that has a silent rank gets a problem, under the first of them. */
static void end_roll_call(assay_control *control)
{
    const assay_ranks *ranks = control->ranks;
    bool *named = assay_new((size_t)ranks->node_count, sizeof *named);
    assay_string names = { 0 };
    int silent = 0;

    for (int rank = 1; rank < ranks->count; rank++) {
        const assay_rank_location *location = &ranks->locations[rank];

        if (control->answered[rank])
            continue;
        if (++silent <= 8)
            assay_string_join(&names, "; ", "%s, rank %d", location->host, rank);
        if (named[location->node])
            continue;
        named[location->node] = true;
        control->silent_ranks =
            assay_grow(control->silent_ranks, control->silent_count, sizeof rank);
        control->silent_ranks[control->silent_count++] = rank;
    }
    free(named);
    if (silent > 8)
        assay_string_add(&names, " and %d more", silent - 8);
    if (silent)
        assay_err_set(&control->silence, ASSAY_ERR_FAILED, "%s: " ASSAY_SILENCE_TEXT,
                      assay_string_finish(&names));
    control->broken = silent > 0;
    free(control->answered);
    control->answered = NULL;
}

/* Rank 0 finds out who is missing. Nobody can ask after rank 0, so only a deadline ends that. */
static void handle_timeout(assay_control *control, wait_state *v)
{
    if (control->ranks->rank) {
        control->broken = v->waited_s > 2 * (SLACK_S + ROLL_CALL_S) &&
                          assay_now_s() > control->deadline_s + 2 * (SLACK_S + ROLL_CALL_S);
        if (control->broken)
            assay_err_set(&control->silence, ASSAY_ERR_FAILED,
                          "%s, rank 0: has not ended the job after its --deadline; check the host "
                          "and its network",
                          control->ranks->locations[0].host);
    } else if (!control->answered) {
        roll_call(control);
        v->allowed_s = v->waited_s + ROLL_CALL_S;
    } else {
        end_roll_call(control);
        *v = begin_wait(control);
    }
}

static void wait_once(assay_control *control, wait_state *v)
{
    double start_s = assay_now_s();

    if (assay_control_poll(control)) {
        v->nap_s = MIN_NAP_S;
        return;
    }
    nanosleep(&(struct timespec){ 0, (long)(v->nap_s * 1e9) }, NULL);
    v->nap_s = fmin(v->nap_s * 1.25, MAX_NAP_S);
    /* A longer gap is no rank's fault: the job was suspended. */
    v->waited_s += fmin(assay_now_s() - start_s, 1);
    if (v->waited_s > v->allowed_s)
        handle_timeout(control, v);
}

static bool works(assay_control *control)
{
    control->broken |= assay_stop_signal() != 0;
    return !control->broken;
}

static bool end_wait(assay_control *control)
{
    free(control->answered);
    control->answered = NULL;
    return !control->broken;
}

bool assay_control_wait(assay_control *control, assay_pending **pending)
{
    wait_state v = begin_wait(control);

    while (works(control) && !control->ranks->comm->test(pending))
        wait_once(control, &v);
    return end_wait(control);
}

bool assay_control_barrier(assay_control *control)
{
    assay_pending *pending = NULL;

    if (works(control))
        control->ranks->comm->barrier(&pending);
    return assay_control_wait(control, &pending);
}

/*
 * The shared operations work on a copy, with room for a result after it: MPI may use both long
 * after a broken control channel has given up waiting.
 */
static char *lend(assay_control *control, const void *data, size_t bytes, size_t room)
{
    control->lent = assay_resize(control->lent, bytes + room + 1, 1);
    return memcpy(control->lent, data, bytes);
}

static bool take_back(assay_control *control, assay_pending *pending, void *to, size_t from,
                      size_t bytes)
{
    if (!assay_control_wait(control, &pending))
        return false;
    memcpy(to, control->lent + from, bytes);
    return true;
}

bool assay_control_reduce(assay_control *control, uint64_t *values, size_t count,
                          assay_reduction how)
{
    assay_pending *pending = NULL;

    if (works(control)) {
        char *copy = lend(control, values, count * sizeof *values, 0);

        control->ranks->comm->all_reduce(copy, copy, count, how, &pending);
    }
    return take_back(control, pending, values, 0, count * sizeof *values);
}

bool assay_control_broadcast(assay_control *control, void *data, size_t bytes)
{
    assay_pending *pending = NULL;

    if (works(control))
        control->ranks->comm->broadcast(lend(control, data, bytes, 0), bytes, 0, &pending);
    return take_back(control, pending, data, 0, bytes);
}

bool assay_control_gather(assay_control *control, const void *mine, void *all, size_t bytes)
{
    size_t total = bytes * (size_t)control->ranks->count;
    assay_pending *pending = NULL;

    if (works(control)) {
        char *copy = lend(control, mine, bytes, total);

        control->ranks->comm->all_gather(copy, copy + bytes, bytes, &pending);
    }
    return take_back(control, pending, all, bytes, total);
}

bool assay_control_drain(assay_control *control, bool *any)
{
    uint64_t sums[] = { control->sent, *any };
    wait_state v = begin_wait(control);

    assay_control_reduce(control, sums, ASSAY_COUNT_OF(sums), ASSAY_SUM_U64);
    while (works(control) && !control->ranks->rank && control->received < sums[0])
        wait_once(control, &v);
    *any = sums[1] > 0;
    return end_wait(control);
}

int assay_control_broken_status(void)
{
    return assay_exit_status_of_rule(assay_stop_signal() ? ASSAY_RULE_INTERRUPTED
                                                         : ASSAY_RULE_HOST_DIED);
}

int assay_control_first_error(assay_control *control, int status, const assay_err *err)
{
    const assay_ranks *ranks = control->ranks;
    uint64_t first = status ? (uint64_t)ranks->rank << 8 | (uint64_t)status : INT64_MAX;
    uint64_t failures = status != 0;
    char others[48] = "";

    if (!assay_control_reduce(control, &failures, 1, ASSAY_SUM_U64))
        return assay_control_broken_status();
    if (!failures)
        return 0;
    if (!assay_control_reduce(control, &first, 1, ASSAY_MIN_U64))
        return assay_control_broken_status();
    if (first >> 8 == (uint64_t)ranks->rank) {
        if (failures > 1)
            assay_print_to(others, sizeof others, " and %" PRIu64 " more", failures - 1);
        if (failures == (uint64_t)ranks->count)
            assay_log("%s", err->text);
        else
            assay_log("%s, rank %d%s: %s", ranks->locations[ranks->rank].host, ranks->rank, others,
                      err->text);
    }
    /* A launcher kills the job at the first exit that is not 0. */
    return assay_control_barrier(control) ? (int)(first & 0xff) : assay_control_broken_status();
}

int assay_control_status(assay_control *control, int status)
{
    uint64_t common = control->ranks->rank ? 0 : (uint64_t)status;

    return assay_control_reduce(control, &common, 1, ASSAY_SUM_U64) ? (int)common
                                                                    : assay_control_broken_status();
}

void assay_control_free(assay_control *control)
{
    for (size_t i = 0; i < control->message_count && !control->broken; i++) {
        control->ranks->comm->wait(&control->messages[i].pending);
        free(control->messages[i].bytes);
    }
    free(control->messages);
    free(control->silent_ranks);
    if (!control->broken)
        free(control->lent);
}
