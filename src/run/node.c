#include "run/node.h"

#include "common/signals.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "measure/footprint.h"
#include "run/node_worker.h"

#define BACKEND "cuda" /* the only one whose devices reach each other */
#define PROGRESS_S 0.25

/* A card that CUDA shows. A peer need not be among the selected. */
typedef struct {
    const assay_listed_device *device;
    int place; /* among the worker's open cards; -1 if it is not open */
    bool lost; /* it did not open, for `reason` */
    assay_err reason;
} node_card;

typedef struct {
    const assay_run_config *config;
    const assay_run_callbacks *callbacks;
    node_card *cards; /* in the back end's order */
    size_t card_count;
    assay_process process;
    int open_count;
    bool halted;
} node;

/* One step of a case, on the cards that run it at once: a card with its peer, or all selected. */
typedef struct {
    assay_prepare_msg prepare;
    bool by_default;
    size_t count;
    node_card **cards, **peers; /* of each member; a peer may be NULL */
    assay_group_member *members;
    assay_group_plans made;
    assay_result_msg **results; /* of each member; NULL where there is none */
    assay_arena arena;

    assay_group_step step; /* the worker's latest */
    double left_s, silent_s;
    bool opening;
} node_work;

static bool is_card(const assay_listed_device *device)
{
    return assay_equal(device->backend, BACKEND) && device->info.peers > 0;
}

static size_t count_selected(const assay_run_config *config)
{
    size_t count = 0;

    for (size_t i = 0; i < config->device_count && config->control->ranks->count == 1; i++)
        count += is_card(config->devices[i]);
    return count;
}

static bool runs_on(const assay_run_config *config, size_t choice,
                    const assay_listed_device *device)
{
    const assay_choice *chosen = &config->cases.items[choice];

    if (!is_card(device))
        return false;
    return chosen->bcase->all_cards
               ? count_selected(config) > 1
               : chosen->bench->mpi_mode == ASSAY_WITH_PEER && count_selected(config) > 0;
}

bool assay_node_takes(const assay_run_config *config, size_t choice,
                      const assay_listed_device *device)
{
    return assay_choice_needs_cards(&config->cases.items[choice]) ||
           runs_on(config, choice, device);
}

static node node_of(const assay_run_config *config, const assay_run_callbacks *callbacks)
{
    node made = { config, .callbacks = callbacks };

    for (size_t i = 0; i < config->device_count && !made.cards; i++) {
        const assay_listed_device *device = config->devices[i];

        if (!is_card(device))
            continue;
        made.card_count = device->info.peers + 1;
        made.cards = assay_new(made.card_count, sizeof *made.cards);
        for (size_t index = 0; index < made.card_count; index++)
            made.cards[index] = (node_card){ device - device->index + index, .place = -1 };
    }
    return made;
}

/* In a ring the peer is the next member. The peers of one card are counted round from itself. */
static void choose_peers(const node *n, node_work *work)
{
    for (size_t i = 0; i < work->count && assay_plan_needs_peer(work->made.plans); i++)
        work->peers[i] =
            work->count > 1
                ? work->cards[(i + 1) % work->count]
                : &n->cards[(work->cards[0]->device->index + 1 + work->prepare.request.step) %
                            n->card_count];
}

/* `device` is the only member, unless the case is for all cards. Free the work even on failure. */
static int plan_work(const node *n, node_work *work, size_t choice, unsigned step,
                     const assay_listed_device *device, assay_err *err)
{
    const assay_run_config *config = n->config;
    const assay_ranks *ranks = config->control->ranks;
    const assay_info **infos;
    int status;

    *work = (node_work){ .prepare.request = assay_run_config_request(config, choice, step),
                         .by_default = config->cases.items[choice].by_default };
    infos = assay_arena_new(&work->arena, n->card_count, sizeof(assay_info *));
    work->cards = assay_arena_new(&work->arena, n->card_count, sizeof(node_card *));
    work->peers = assay_arena_new(&work->arena, n->card_count, sizeof(node_card *));
    work->members = assay_arena_new(&work->arena, n->card_count, sizeof *work->members);
    work->results = assay_arena_new(&work->arena, n->card_count, sizeof(assay_result_msg *));
    for (size_t i = 0; i < config->device_count; i++) {
        const assay_listed_device *member = config->devices[i];
        assay_member *identity;

        if (work->prepare.request.bcase->all_cards ? !is_card(member) : member != device)
            continue;
        identity = &work->members[work->count].identity;
        *identity = (assay_member){ .place = (int)work->count, .sharers = 1 };
        assay_print_to(identity->host, sizeof identity->host, "%s",
                       ranks->locations[ranks->rank].host);
        assay_print_to(identity->device, sizeof identity->device, "%s", assay_device_name(member));
        infos[work->count] = &member->info;
        work->cards[work->count++] = &n->cards[member->index];
    }
    work->prepare.opts =
        (assay_measure_opts){ config->passes, config->warm_up_s, .traced = config->traced,
                              .sharers = assay_run_config_sharers(config, work->count) };
    status = assay_group_plans_make(&work->made, work->prepare.request, work->members, infos,
                                    work->count, err);
    choose_peers(n, work);
    return status;
}

static bool is_joint(const node_work *work)
{
    return assay_case_is_joint(work->prepare.request.bench);
}

typedef int work_visitor(node *n, node_work *work, void *context, assay_err *err);

static int visit_steps(node *n, size_t choice, const assay_listed_device *device,
                       work_visitor *visit, void *context, assay_err *err)
{
    int status = 0;

    for (unsigned step = 0, steps = 1; step < steps && !status; step++) {
        node_work work;

        status = plan_work(n, &work, choice, step, device, err) || visit(n, &work, context, err);
        if (status)
            assay_err_prefix(err, "%s/%s on %s:%zu", work.prepare.request.bench->name,
                             work.prepare.request.bcase->name, device->backend, device->index);
        steps = work.made.plans->steps;
        assay_group_plans_free(&work.made);
        assay_arena_free(&work.arena);
    }
    return -status;
}

static int visit_all(node *n, work_visitor *visit, void *context, assay_err *err)
{
    const assay_run_config *config = n->config;

    for (size_t choice = 0; choice < config->cases.count; choice++) {
        for (size_t i = 0; i < config->device_count; i++) {
            if (!runs_on(config, choice, config->devices[i]))
                continue;
            if (visit_steps(n, choice, config->devices[i], visit, context, err))
                return -1;
            if (config->cases.items[choice].bcase->all_cards)
                break;
        }
    }
    return 0;
}

static int check_work(node *n, node_work *work, void *results, assay_err *err)
{
    (void)n;
    *(size_t *)results += is_joint(work) ? 1 : work->count;
    for (size_t i = 0; i < work->count; i++) {
        if (assay_footprint_check_total(&work->made.plans[i], err))
            return -1;
    }
    return 0;
}

int assay_node_check(const assay_run_config *config, size_t *results, assay_err *err)
{
    node n = node_of(config, NULL);
    int status = visit_all(&n, check_work, results, err);

    free(n.cards);
    return status;
}

/* Supervises the worker. */

static bool is_stopping(const node *n)
{
    return n->halted || assay_stop_signal();
}

static void kill_worker(node *n)
{
    bool is_stuck = !assay_process_kill(&n->process);

    n->open_count = 0;
    for (node_card *card = n->cards; card < n->cards + n->card_count; card++) {
        if (is_stuck && card->place >= 0) {
            card->lost = true;
            assay_err_set(&card->reason, ASSAY_ERR_DRIVER,
                          "an earlier worker is stuck in the driver and cannot be killed; the "
                          "device or the host needs a reset");
        }
        card->place = -1;
    }
}

static void explain_time_out(const node *n, const node_work *work, assay_err *why)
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
static assay_status receive(node *n, node_work *work, assay_message *message, assay_err *why)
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
static assay_status open_card(node *n, node_work *work, node_card *card, assay_err *why)
{
    assay_message message;
    assay_status status;

    *why = card->reason;
    if (card->lost || assay_run_config_check_idle(n->config, card->device, why))
        return assay_status_of_error(why);
    if (card->place >= 0)
        return ASSAY_STATUS_PASSED;
    if (!n->process.pid && assay_process_start(&n->process, BACKEND, why)) {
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
static size_t member_in_hand(const node_work *work)
{
    return is_joint(work) || work->step.member < 0 ? 0 : (size_t)work->step.member;
}

static assay_result_msg *fail(node_work *work, assay_status status, const assay_err *why)
{
    size_t member = member_in_hand(work);

    return work->results[member] =
               assay_make_failed_result(&work->arena, &work->made.plans[member], status, why);
}

/* Returns the result that a card's failure to open costs, and that card in `culprit`; or NULL. */
static assay_result_msg *open_cards(node *n, node_work *work, node_card **culprit)
{
    for (size_t i = 0; i < 2 * work->count; i++) {
        node_card *card = i < work->count ? work->cards[i] : work->peers[i - work->count];
        assay_result_msg *msg;
        assay_status status;
        assay_err why;

        work->step.member = (int)(i % work->count);
        status = card ? open_card(n, work, card, &why) : ASSAY_STATUS_PASSED;
        if (status == ASSAY_STATUS_PASSED)
            continue;
        card->reason = why;
        *culprit = card;
        if (i >= work->count)
            assay_err_prefix(&why, "the peer");
        msg = fail(work, status, &why);
        if (is_joint(work) || assay_plan_needs_peer(work->made.plans))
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
static assay_result_msg *await_results(node *n, node_work *work)
{
    static const assay_err garbled = { .text = "the worker's answer could not be read" };

    for (size_t left = is_joint(work) ? 1 : work->count; left;) {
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

static assay_result_msg *attempt(node *n, node_work *work, node_card **unopened)
{
    assay_result_msg *failed;

    memset(work->results, 0, work->count * sizeof(assay_result_msg *));
    work->silent_s = 0;
    work->opening = true;
    *unopened = NULL;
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

static bool has_wrong_result(const node_work *work)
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
static void measure(node *n, node_work *work)
{
    const char *first_error = NULL;
    assay_result_msg *failed;
    node_card *unopened;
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
static void report_parts(const node *n, node_work *work)
{
    for (size_t i = 1; is_joint(work) && i < work->count; i++) {
        assay_result_msg part = *work->results[0];

        n->callbacks->part(n->callbacks->context, work->cards[i]->device, &work->made.plans[i],
                           &part);
    }
}

/*
 * Reports the members' results, and returns whether a slow one is to be measured again. `due` says
 * for each member whether it still lacks a result; one that has it reports only a failure.
 */
static bool report(const node *n, node_work *work, bool *due, bool is_repeat)
{
    double spent_s = n->config->timeout_s - work->left_s;
    bool again = false;

    for (size_t i = 0; i < work->count && !is_stopping(n); i++) {
        assay_result_msg *msg = work->results[i];

        if (!msg || (!due[i] && msg->result.status == ASSAY_STATUS_PASSED) ||
            (work->by_default && msg->result.status == ASSAY_STATUS_UNSUPPORTED))
            continue;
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

static int run_work(node *n, node_work *work, void *context, assay_err *err)
{
    const assay_plan *plan = work->made.plans;
    bool *due = assay_arena_new(&work->arena, work->count, sizeof *due);
    char *dump_directory = NULL;

    (void)context, (void)err;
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
    node n = node_of(config, callbacks);
    assay_err checked_before;

    visit_all(&n, run_work, NULL, &checked_before);
    if (is_stopping(&n))
        assay_process_kill(&n.process);
    else
        assay_process_dismiss(&n.process);
    free(n.cards);
}
