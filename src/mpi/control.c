#include "mpi/control.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/subprocess.h"
#include "common/text.h"
#include "common/util.h"

#define MIN_NAP_S 20e-6
#define MAX_NAP_S 2e-3 /* bounds how far apart two ranks leave a meeting */
#define SLACK_S 15.0   /* for a rank to bury a worker that will not die */
#define ROLL_CALL_S 5.0

enum {
    ROLL_CALL = 0,    /* the kind of the question, and of the answer */
    MAX_INCOMING = 64 /* letters that rank 0 holds at a time */
};

/* A long letter moves only while both ends poll, so neither ever blocks on one. */
struct assay_control_msg {
    assay_pending *pending;
    char *bytes; /* its kind, then its text */
    size_t size;
    int from;
};

static assay_control_msg *add_letter(assay_control *post, int from, size_t size)
{
    assay_control_msg *letter;

    post->letters = assay_resize(post->letters, post->letter_count + 1, sizeof *letter);
    letter = &post->letters[post->letter_count++];
    *letter = (assay_control_msg){ NULL, assay_resize(NULL, size + 1, 1), size, from };
    letter->bytes[size] = '\0';
    return letter;
}

static void start_sending(assay_control *post, int to, int kind, const char *text, size_t size)
{
    assay_control_msg *letter = add_letter(post, post->ranks->rank, size + 1);

    letter->bytes[0] = (char)kind;
    memcpy(letter->bytes + 1, text, size);
    post->ranks->comm->send(letter->bytes, letter->size, to, ASSAY_TAG_RECORDS, &letter->pending);
}

void assay_control_send(assay_control *post, int kind, const char *text, size_t size)
{
    char *copy;

    if (post->ranks->rank) {
        start_sending(post, 0, kind, text, size);
        post->sent++;
        return;
    }
    copy = memcpy(assay_new(size + 1, 1), text, size);
    post->read(post->context, 0, kind, copy, size);
    post->lull(post->context);
    free(copy);
}

static void open_letter(assay_control *post, const assay_control_msg *letter)
{
    if (letter->bytes[0] != ROLL_CALL) {
        post->received++;
        post->read(post->context, letter->from, letter->bytes[0], letter->bytes + 1,
                   letter->size - 1);
    } else if (post->ranks->rank) {
        start_sending(post, 0, ROLL_CALL, "", 0);
    } else if (post->answered) {
        post->answered[letter->from] = true;
    }
}

static bool any_from(const assay_control_msg *letters, size_t count, int from)
{
    for (size_t i = 0; i < count; i++) {
        if (letters[i].from == from)
            return true;
    }
    return false;
}

/*
 * Returns how many are still coming in. MPI matches a rank's letters in order, but may complete a
 * short one before the long one ahead of it.
 */
static size_t finish_letters(assay_control *post)
{
    size_t kept = 0, incoming = 0;

    for (size_t i = 0; i < post->letter_count; i++) {
        assay_control_msg letter = post->letters[i];
        bool is_incoming = letter.from != post->ranks->rank;

        if ((is_incoming && any_from(post->letters, kept, letter.from)) ||
            !post->ranks->comm->test(&letter.pending)) {
            post->letters[kept++] = letter;
            incoming += is_incoming;
            continue;
        }
        if (is_incoming)
            open_letter(post, &letter);
        free(letter.bytes);
    }
    post->letter_count = kept;
    return incoming;
}

bool assay_control_poll(assay_control *post)
{
    const struct assay_comm *comm = post->ranks->comm;
    uint64_t before = post->received, bytes;
    int from;

    while (finish_letters(post) < MAX_INCOMING && comm->probe(ASSAY_TAG_RECORDS, &from, &bytes)) {
        assay_control_msg *letter = add_letter(post, from, bytes);

        comm->receive(letter->bytes, bytes, from, ASSAY_TAG_RECORDS, &letter->pending);
    }
    if (post->received == before)
        return false;
    post->lull(post->context);
    return true;
}

/* One wait for the other ranks. */
typedef struct {
    double nap_s, waited_s, allowed_s;
} vigil;

static vigil begin_vigil(const assay_control *post)
{
    double left_s = fmax(post->deadline_s - assay_now_s(), 0);

    return (vigil){ MIN_NAP_S, 0, fmin(post->patience_s, left_s) + SLACK_S };
}

static void call_the_roll(assay_control *post)
{
    post->answered = assay_new((size_t)post->ranks->count, sizeof *post->answered);
    for (int rank = 1; rank < post->ranks->count; rank++)
        start_sending(post, rank, ROLL_CALL, "", 0);
}

static void end_roll_call(assay_control *post)
{
    char names[1024] = "", more[32] = "";
    int silent = 0;

    for (int rank = 1; rank < post->ranks->count; rank++) {
        size_t used = strlen(names);

        if (!post->answered[rank] && ++silent <= 8)
            assay_print_to(names + used, sizeof names - used, "%s%s, rank %d", used ? "; " : "",
                           post->ranks->seats[rank].host, rank);
    }
    if (silent > 8)
        assay_print_to(more, sizeof more, " and %d more", silent - 8);
    if (silent)
        assay_err_set(&post->silence, ASSAY_ERR_FAILED,
                      "%s%s: stopped answering, which ends the job; check the host and its network",
                      names, more);
    post->broken = silent > 0;
    free(post->answered);
    post->answered = NULL;
}

/* Rank 0 finds out who is missing. Nobody can ask after rank 0, so only a deadline ends that. */
static void lose_patience(assay_control *post, vigil *v)
{
    if (post->ranks->rank) {
        post->broken = v->waited_s > 2 * (SLACK_S + ROLL_CALL_S) &&
                       assay_now_s() > post->deadline_s + 2 * (SLACK_S + ROLL_CALL_S);
        if (post->broken)
            assay_err_set(&post->silence, ASSAY_ERR_FAILED,
                          "%s, rank 0: has not ended the job after its --deadline; check the host "
                          "and its network",
                          post->ranks->seats[0].host);
    } else if (!post->answered) {
        call_the_roll(post);
        v->allowed_s = v->waited_s + ROLL_CALL_S;
    } else {
        end_roll_call(post);
        *v = begin_vigil(post);
    }
}

static void keep_vigil(assay_control *post, vigil *v)
{
    double start_s = assay_now_s();

    if (assay_control_poll(post)) {
        v->nap_s = MIN_NAP_S;
        return;
    }
    nanosleep(&(struct timespec){ 0, (long)(v->nap_s * 1e9) }, NULL);
    v->nap_s = fmin(v->nap_s * 1.25, MAX_NAP_S);
    /* A longer gap is no rank's fault: the job was suspended. */
    v->waited_s += fmin(assay_now_s() - start_s, 1);
    if (v->waited_s > v->allowed_s)
        lose_patience(post, v);
}

static bool works(assay_control *post)
{
    post->broken |= assay_stop_signal() != 0;
    return !post->broken;
}

static bool end_vigil(assay_control *post)
{
    free(post->answered);
    post->answered = NULL;
    return !post->broken;
}

bool assay_control_wait(assay_control *post, assay_pending **pending)
{
    vigil v = begin_vigil(post);

    while (works(post) && !post->ranks->comm->test(pending))
        keep_vigil(post, &v);
    return end_vigil(post);
}

bool assay_control_barrier(assay_control *post)
{
    assay_pending *pending = NULL;

    if (works(post))
        post->ranks->comm->barrier(&pending);
    return assay_control_wait(post, &pending);
}

/*
 * The shared operations work on a copy, with room for a result after it: MPI may use both long
 * after a broken post has given up waiting.
 */
static char *lend(assay_control *post, const void *data, size_t bytes, size_t room)
{
    post->lent = assay_resize(post->lent, bytes + room + 1, 1);
    return memcpy(post->lent, data, bytes);
}

static bool take_back(assay_control *post, assay_pending *pending, void *to, size_t from,
                      size_t bytes)
{
    if (!assay_control_wait(post, &pending))
        return false;
    memcpy(to, post->lent + from, bytes);
    return true;
}

bool assay_control_reduce(assay_control *post, uint64_t *values, size_t count, assay_reduction how)
{
    assay_pending *pending = NULL;

    if (works(post)) {
        char *copy = lend(post, values, count * sizeof *values, 0);

        post->ranks->comm->all_reduce(copy, copy, count, how, &pending);
    }
    return take_back(post, pending, values, 0, count * sizeof *values);
}

bool assay_control_broadcast(assay_control *post, void *data, size_t bytes)
{
    assay_pending *pending = NULL;

    if (works(post))
        post->ranks->comm->broadcast(lend(post, data, bytes, 0), bytes, 0, &pending);
    return take_back(post, pending, data, 0, bytes);
}

bool assay_control_gather(assay_control *post, const void *mine, void *all, size_t bytes)
{
    size_t total = bytes * (size_t)post->ranks->count;
    assay_pending *pending = NULL;

    if (works(post)) {
        char *copy = lend(post, mine, bytes, total);

        post->ranks->comm->all_gather(copy, copy + bytes, bytes, &pending);
    }
    return take_back(post, pending, all, bytes, total);
}

bool assay_control_drain(assay_control *post, bool *any)
{
    uint64_t sums[] = { post->sent, *any };
    vigil v = begin_vigil(post);

    assay_control_reduce(post, sums, ASSAY_COUNT_OF(sums), ASSAY_SUM_U64);
    while (works(post) && !post->ranks->rank && post->received < sums[0])
        keep_vigil(post, &v);
    *any = sums[1] > 0;
    return end_vigil(post);
}

int assay_control_first_error(assay_control *post, int status, const assay_err *err)
{
    const assay_ranks *ranks = post->ranks;
    uint64_t first = status ? (uint64_t)ranks->rank << 8 | (uint64_t)status : INT64_MAX;
    uint64_t failures = status != 0;
    char others[48] = "";

    if (!assay_control_reduce(post, &failures, 1, ASSAY_SUM_U64))
        return ASSAY_EXIT_FAULT;
    if (!failures)
        return 0;
    if (!assay_control_reduce(post, &first, 1, ASSAY_MIN_U64))
        return ASSAY_EXIT_FAULT;
    if (first >> 8 == (uint64_t)ranks->rank) {
        if (failures > 1)
            assay_print_to(others, sizeof others, " and %" PRIu64 " more", failures - 1);
        if (failures == (uint64_t)ranks->count)
            assay_log("%s", err->text);
        else
            assay_log("%s, rank %d%s: %s", ranks->seats[ranks->rank].host, ranks->rank, others,
                      err->text);
    }
    /* A launcher kills the job at the first exit that is not 0. */
    return assay_control_barrier(post) ? (int)(first & 0xff) : ASSAY_EXIT_FAULT;
}

int assay_control_status(assay_control *post, int status)
{
    uint64_t common = post->ranks->rank ? 0 : (uint64_t)status;

    return assay_control_reduce(post, &common, 1, ASSAY_SUM_U64) ? (int)common : ASSAY_EXIT_FAULT;
}

void assay_control_free(assay_control *post)
{
    for (size_t i = 0; i < post->letter_count && !post->broken; i++) {
        post->ranks->comm->wait(&post->letters[i].pending);
        free(post->letters[i].bytes);
    }
    free(post->letters);
    if (!post->broken)
        free(post->lent);
}
