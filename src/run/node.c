#include "run/node.h"

#include "common/signals.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "run/node_work.h"

#define PROGRESS_S 0.25

typedef struct {
    const assay_run_config *config;
    const assay_run_callbacks *callbacks;
    assay_node_cards cards;
    assay_process process;
    int open_count;
    bool halted;
} node;

static bool is_stopping(const node *n)
{
    return n->halted || assay_stop_signal();
}

static void kill_worker(node *n)
{
    bool is_stuck = !assay_process_kill(&n->process);

    n->open_count = 0;
    ASSAY_EACH (card, n->cards) {
        if (is_stuck && card->place >= 0) {
            card->lost = true;
            assay_err_set(&card->reason, ASSAY_ERR_DRIVER,
                          "an earlier worker is stuck in the driver and cannot be killed; the "
                          "device or the host needs a reset");
        }
        card->place = -1;
    }
}

static void explain_time_out(const node *n, const assay_node_work *work, assay_err *why)
{
    double timeout_s = n->config->timeout_s;
    bool has_hung =
        assay_silence_is_hang(work->silent_s, timeout_s,
                              work->opening                                 ? ASSAY_SILENT_OPENING
                              : work->step.activity == ASSAY_GROUP_SAMPLING ? ASSAY_SILENT_SAMPLING
                                                                            : ASSAY_SILENT_ON_HOST);

    if (has_hung)
        assay_err_set(why, ASSAY_ERR_FAILED,
                      "%s, and had been silent for %s; see the kernel's log (dmesg)",
                      work->opening ? "the device did not open" : "the worker gave no result",
                      assay_text_seconds(round(work->silent_s)).text);
    else if (assay_now_s() >= n->config->deadline_s)
        assay_err_set(why, ASSAY_ERR_DEADLINE,
                      "the --deadline passed before this row was done; allow more time or ask for "
                      "less work");
    else
        assay_err_set(why, ASSAY_ERR_DEADLINE,
                      "no result within %s; for many cards or large parameters, raise --timeout",
                      assay_text_seconds(timeout_s).text);
}

/* Returns PASSED with the worker's next message, or else the status that its silence earns. */
static assay_status receive(node *n, assay_node_work *work, assay_message *message, assay_err *why)
{
    int got = 0;

    while (!got && work->left_s > 0 && assay_now_s() < n->config->deadline_s && !is_stopping(n)) {
        double start_s = assay_now_s(), waited_s;

        n->callbacks->progress(n->callbacks->context, work->made.plans);
        got = assay_process_recv(&n->process, start_s + PROGRESS_S, message);
        /* Time far beyond the wait is the supervisor's: it was suspended, or its output blocked. */
        waited_s = fmin(assay_now_s() - start_s, 1);
        work->left_s -= waited_s;
        work->silent_s = got ? 0 : work->silent_s + waited_s;
    }
    if (got > 0)
        return ASSAY_STATUS_PASSED;
    if (got < 0)
        assay_process_explain(&n->process, why);
    else
        explain_time_out(n, work, why);
    return got < 0 ? ASSAY_STATUS_ERROR : ASSAY_STATUS_TIMEOUT;
}

/* Each card has the whole timeout to open, as it has in its own cases. */
static assay_status open_card(node *n, assay_node_work *work, assay_node_card *card, assay_err *why)
{
    assay_message message;
    assay_status status;

    *why = card->reason;
    if (card->lost || assay_run_config_check_idle(n->config, card->device, why))
        return assay_status_of_error(why);
    if (card->place >= 0)
        return ASSAY_STATUS_PASSED;
    if (!n->process.pid && assay_process_start(&n->process, ASSAY_NODE_BACKEND, why)) {
        n->callbacks->problem(n->callbacks->context, why);
        n->halted = true;
        return ASSAY_STATUS_ERROR;
    }
    assay_channel_send(&n->process.channel, ASSAY_MSG_ADD_CARD, &card->device->info,
                       sizeof(assay_info));
    work->left_s = n->config->timeout_s;
    status = receive(n, work, &message, why);
    if (status == ASSAY_STATUS_PASSED) {
        if (message.type == ASSAY_MSG_FAILED) {
            *why = *(const assay_err *)message.body;
            status = assay_status_of_error(why);
        } else {
            card->place = n->open_count++;
        }
        free(message.body);
    }
    return status;
}

/* A joint result is the first member's, whichever card the worker was busy with. */
static size_t member_in_hand(const assay_node_work *work)
{
    return assay_node_work_is_joint(work) || work->step.member < 0 ? 0 : (size_t)work->step.member;
}

static assay_result_msg *fail(assay_node_work *work, assay_status status, const assay_err *why)
{
    size_t member = member_in_hand(work);

    return work->results[member] =
               assay_make_failed_result(&work->arena, &work->made.plans[member], status, why);
}

/* Returns the result that a card's failure to open costs, and that card in `culprit`; or NULL. */
static assay_result_msg *open_cards(node *n, assay_node_work *work, assay_node_card **culprit)
{
    for (size_t i = 0; i < 2 * work->count; i++) {
        assay_node_card *card = i < work->count ? work->cards[i] : work->peers[i - work->count];
        assay_result_msg *msg;
        assay_status status;
        assay_err why;

        work->step.member = (int)(i < work->count ? i : i - work->count);
        status = card ? open_card(n, work, card, &why) : ASSAY_STATUS_PASSED;
        if (status == ASSAY_STATUS_PASSED)
            continue;
        card->reason = why;
        *culprit = card;
        if (i >= work->count)
            assay_err_prefix(&why, "the peer");
        msg = fail(work, status, &why);
        if (assay_node_work_is_joint(work) || assay_plan_needs_peer(work->made.plans))
            msg->result.culprit = assay_device_name(card->device);
        return msg;
    }
    return NULL;
}

static bool is_measured(const assay_result_msg *msg)
{
    return msg->result.status == ASSAY_STATUS_PASSED || msg->result.status == ASSAY_STATUS_WRONG;
}

/* Fills in the members' results. Returns that which ended the measurement early, if one did. */
static assay_result_msg *await_results(node *n, assay_node_work *work)
{
    static const assay_err garbled = { .text = "the worker's answer could not be read" };

    for (size_t left = assay_node_work_is_joint(work) ? 1 : work->count; left;) {
        assay_result_msg *msg = NULL;
        assay_message message;
        assay_err why;
        assay_status status = receive(n, work, &message, &why);

        if (status != ASSAY_STATUS_PASSED) {
            if (work->step.member != ASSAY_WHOLE_GROUP)
                assay_team_blame(work->made.plans->team, work->step.member, &why);
            return fail(work, status, &why);
        }
        if (message.type == ASSAY_MSG_HEARTBEAT)
            work->step = *(const assay_group_step *)message.body;
        else if (message.type == ASSAY_MSG_PROBLEM)
            n->callbacks->problem(n->callbacks->context, message.body);
        else if ((msg = assay_result_msg_read(&work->arena, &message)))
            work->results[member_in_hand(work)] = msg;
        else
            msg = fail(work, ASSAY_STATUS_ERROR, &garbled);
        free(message.body);
        if (msg && !is_measured(msg))
            return msg;
        left -= msg != NULL;
    }
    return NULL;
}

static assay_result_msg *attempt(node *n, assay_node_work *work, assay_node_card **unopened)
{
    assay_result_msg *failed;
    assay_err why;

    memset(work->results, 0, work->count * sizeof(assay_result_msg *));
    work->silent_s = 0;
    work->opening = true;
    *unopened = NULL;
    if (assay_now_s() >= n->config->deadline_s) {
        explain_time_out(n, work, &why);
        return fail(work, ASSAY_STATUS_TIMEOUT, &why);
    }
    if ((failed = open_cards(n, work, unopened)))
        return failed;
    for (size_t i = 0; i < work->count; i++) {
        work->members[i].card = work->cards[i]->place;
        work->members[i].peer = work->peers[i] ? work->peers[i]->place : -1;
    }
    work->opening = false;
    work->step = (assay_group_step){ ASSAY_WHOLE_GROUP, ASSAY_GROUP_ALLOCATING };
    work->left_s = n->config->timeout_s;
    assay_channel_send(&n->process.channel, ASSAY_MSG_GROUP, work->members,
                       work->count * sizeof *work->members);
    assay_prepare_send(&n->process.channel, ASSAY_MSG_PREPARE, &work->prepare);
    return await_results(n, work);
}

static bool has_wrong_result(const assay_node_work *work)
{
    for (size_t i = 0; i < work->count; i++) {
        if (work->results[i] && work->results[i]->result.status == ASSAY_STATUS_WRONG)
            return true;
    }
    return false;
}

/*
 * After an error a driver's state cannot be trusted, so the worker is replaced. An error that does
 * not show whose fault it is gets a second try, and a card that did not open gets no third.
 */
static void measure(node *n, assay_node_work *work)
{
    const char *first_error = NULL;
    assay_result_msg *failed;
    assay_node_card *unopened;
    assay_err err;

    while ((failed = attempt(n, work, &unopened))) {
        bool was_lost = unopened && unopened->lost;

        if (failed->result.status != ASSAY_STATUS_UNSUPPORTED && !was_lost)
            kill_worker(n);
        if (failed->result.status != ASSAY_STATUS_ERROR || failed->result.blame || first_error ||
            was_lost || has_wrong_result(work) || is_stopping(n)) {
            if (unopened && failed->result.blame != ASSAY_BLAME_DEADLINE)
                unopened->lost = true;
            return;
        }
        first_error = failed->result.reason;
    }
    if (!first_error)
        return;
    assay_err_set(&err, ASSAY_ERR_TRANSIENT, "%s/%s failed once, and not in a new worker: %s",
                  work->prepare.request.bench->name, work->prepare.request.bcase->name,
                  first_error);
    n->callbacks->problem(n->callbacks->context, &err);
}

/* The sensors of a joint case's other cards are read too, so that their faults are on record. */
static void report_parts(const node *n, assay_node_work *work)
{
    for (size_t i = 1; assay_node_work_is_joint(work) && i < work->count; i++) {
        assay_result_msg part = *work->results[0];

        n->callbacks->part(n->callbacks->context, work->cards[i]->device, &work->made.plans[i],
                           &part);
    }
}

/* Nobody asked for the default run's collective, so a container that NCCL cannot run in only warns.
 */
static void excuse_surroundings(assay_result *result)
{
    if (result->status != ASSAY_STATUS_ERROR || result->blame != ASSAY_BLAME_ASSAY)
        return;
    result->status = ASSAY_STATUS_UNSUPPORTED;
    result->blame = 0;
    result->culprit = "";
}

/*
 * Reports the members' results, and returns whether a slow one is to be measured again. `due` says
 * for each member whether it still lacks a result; one that has it reports only a failure.
 */
static bool report(const node *n, assay_node_work *work, bool *due, bool is_repeat)
{
    double spent_s = n->config->timeout_s - work->left_s;
    bool again = false;

    for (size_t i = 0; i < work->count && !is_stopping(n); i++) {
        assay_result_msg *msg = work->results[i];

        if (!msg || (!due[i] && msg->result.status == ASSAY_STATUS_PASSED) ||
            (work->by_default && msg->result.status == ASSAY_STATUS_UNSUPPORTED))
            continue;
        if (work->by_default && assay_node_work_is_joint(work))
            excuse_surroundings(&msg->result);
        if (work->peers[i])
            msg->result.peer = assay_device_name(work->peers[i]->device);
        report_parts(n, work);
        msg->is_repeat = is_repeat;
        msg->may_repeat = !is_repeat && 2 * spent_s < n->config->deadline_s - assay_now_s();
        n->callbacks->result(n->callbacks->context, work->cards[i]->device, &work->made.plans[i],
                             msg);
        again |= due[i] = msg->wants_repeat;
    }
    return again;
}

static int run_work(void *context, assay_node_work *work, assay_err *err)
{
    node *n = context;
    const assay_plan *plan = work->made.plans;
    bool *due = assay_arena_new(&work->arena, work->count, sizeof *due);
    char *dump_directory = NULL;

    (void)err;
    if (is_stopping(n))
        return 0;
    if (plan->step + 1 == plan->steps) /* a sweep's results would overwrite each other's dumps */
        dump_directory = assay_run_config_dump_directory(n->config, work->cards[0]->device, false);
    work->prepare.opts.dump_directory = dump_directory;
    memset(due, true, work->count * sizeof *due);
    measure(n, work);
    if (report(n, work, due, false)) {
        measure(n, work);
        report(n, work, due, true);
    }
    free(dump_directory);
    return 0;
}

void assay_node_run(const assay_run_config *config, const assay_run_callbacks *callbacks)
{
    node n = { config, callbacks, .cards = assay_node_cards_of(config) };
    assay_err checked_before;

    assay_node_visit_work(config, n.cards, run_work, &n, &checked_before);
    if (is_stopping(&n))
        assay_process_kill(&n.process);
    else
        assay_process_dismiss(&n.process);
    free(n.cards.items);
}
