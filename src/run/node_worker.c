#include "run/node_worker.h"

#include "common/surroundings.h"
#include "device/inventory.h"

typedef struct {
    assay_info info;
    assay_dev *dev;
    cpu_set_t cores; /* the allowed ones nearest to it */
} open_card;

typedef struct {
    assay_channel *channel;
    const char *backend_name;
    const struct assay_backend *backend;
    assay_arena arena;
    ASSAY_LIST(open_card) cards;
    cpu_set_t allowed;
    const assay_group_member *members; /* of the group in hand */
} node_worker;

int assay_group_plans_make(assay_group_plans *made, assay_request request,
                           const assay_group_member *members, const assay_info *const *infos,
                           size_t count, assay_err *err)
{
    int status = 0;

    *made = (assay_group_plans){ assay_new(count, sizeof *made->plans),
                                 assay_new(count, sizeof *made->teams),
                                 assay_new(count, sizeof *made->identities), count };
    request.cards = (unsigned)count;
    request.sizer = infos[0];
    for (size_t i = 0; i < count; i++) {
        made->identities[i] = members[i].identity;
        if (infos[i]->memory_bytes < request.sizer->memory_bytes)
            request.sizer = infos[i];
    }
    for (size_t i = 0; i < count; i++) {
        /* The cards of a joint case are its ranks, and one thread stands for all of them. */
        made->teams[i] = (assay_team){ &assay_comm_alone, &assay_comm_alone, (int)i,
                                       (int)count,        .nodes = 1,        made->identities };
        request.team = assay_case_is_joint(request.bench) ? &made->teams[i] : NULL;
        status |= assay_plan_make(&made->plans[i], &request, infos[i], err);
    }
    return status;
}

void assay_group_plans_free(assay_group_plans *made)
{
    for (size_t i = 0; i < made->count; i++)
        assay_plan_free(&made->plans[i]);
    free(made->plans);
    free(made->teams);
    free(made->identities);
}

static void add_card(node_worker *worker, const assay_info *info)
{
    open_card card = { *info, .cores = assay_cores_near(ASSAY_PCI_DIRECTORY, info->pci) };
    assay_err err = { 0 };

    CPU_AND(&card.cores, &card.cores, &worker->allowed);
    if (!CPU_COUNT(&card.cores))
        card.cores = worker->allowed;
    if (assay_device_open(worker->backend_name, info, &worker->backend, &card.dev, &err)) {
        assay_blame_surroundings(&err, worker->backend_name);
        assay_channel_send(worker->channel, ASSAY_MSG_FAILED, &err, sizeof err);
        return;
    }
    ASSAY_APPEND(&worker->arena, worker->cards, card);
    assay_channel_send(worker->channel, ASSAY_MSG_READY, NULL, 0);
}

/* Pinned memory lies on the side of the host where the thread that allocates it runs. */
static void on_step(void *context, assay_group_step step)
{
    node_worker *worker = context;

    if (step.activity == ASSAY_GROUP_ALLOCATING)
        sched_setaffinity(0, sizeof(cpu_set_t),
                          step.member == ASSAY_WHOLE_GROUP
                              ? &worker->allowed
                              : &worker->cards.items[worker->members[step.member].card].cores);
    assay_channel_send(worker->channel, ASSAY_MSG_HEARTBEAT, &step, sizeof step);
}

static void send_failure(const node_worker *worker, const assay_group *group, assay_err *err)
{
    bool is_of_one = group->step.member != ASSAY_WHOLE_GROUP;
    assay_measurement *member = &group->members[is_of_one ? group->step.member : 0];
    assay_plan *plan = member->job.plan;

    if (is_of_one && !err->has_culprit)
        assay_team_blame(plan->team, plan->team->rank, err);
    assay_blame_surroundings(err, worker->backend_name);
    assay_result_msg_send(
        worker->channel,
        assay_measurement_add_spans(member, assay_make_error_result(&plan->arena, plan, err)));
}

static void send_results(const node_worker *worker, assay_group *group)
{
    bool is_joint = assay_case_is_joint(group->members->job.plan->bench), goes_on = true;
    const assay_dump *dump = &group->members->buffers.dump;

    for (size_t i = 0; i < (is_joint ? 1 : group->count) && goes_on; i++) {
        const assay_result_msg *msg =
            is_joint ? assay_group_validate_all(group) : assay_group_validate(group, i);

        if (i == 0 && dump->failed)
            assay_channel_send(worker->channel, ASSAY_MSG_PROBLEM, &dump->err, sizeof dump->err);
        assay_result_msg_send(worker->channel, msg);
        goes_on =
            msg->result.status == ASSAY_STATUS_PASSED || msg->result.status == ASSAY_STATUS_WRONG;
    }
}

/* Only the first member is dumped. The supervisor has made the same plans, so none fails here. */
static void measure(node_worker *worker, assay_prepare_msg *prepare, size_t count)
{
    assay_group group = { assay_new(count, sizeof *group.members), count, on_step,
                          .context = worker };
    const assay_info **infos = assay_new(count, sizeof(assay_info *));
    assay_group_plans made;
    assay_err err;

    for (size_t i = 0; i < count; i++)
        infos[i] = &worker->cards.items[worker->members[i].card].info;
    assay_group_plans_make(&made, prepare->request, worker->members, infos, count, &err);
    for (size_t i = 0; i < count; i++) {
        const assay_group_member *member = &worker->members[i];

        assay_measurement_init(&group.members[i], worker->backend,
                               worker->cards.items[member->card].dev, &made.plans[i],
                               &prepare->opts);
        group.members[i].job.peer = member->peer < 0 ? NULL : worker->cards.items[member->peer].dev;
        prepare->opts.dump_directory = NULL;
    }
    if (assay_group_time(&group, &err))
        send_failure(worker, &group, &err);
    else
        send_results(worker, &group);
    for (size_t i = 0; i < count; i++)
        assay_measurement_release(&group.members[i]);
    assay_group_plans_free(&made);
    free(infos);
    free(group.members);
}

static void serve_group(node_worker *worker, const assay_message *members)
{
    assay_settings settings = { 0 };
    assay_prepare_msg prepare;
    assay_message message;

    if (assay_channel_receive(worker->channel, true, &message) <= 0)
        return;
    assay_prepare_read(&message, &prepare, &settings);
    worker->members = members->body;
    measure(worker, &prepare, members->size / sizeof *worker->members);
    assay_settings_free(&settings);
    free(message.body);
}

void assay_node_worker_serve(assay_channel *channel, const char *backend_name,
                             const assay_message *first)
{
    node_worker worker = { channel, .backend_name = backend_name };
    assay_message message;

    sched_getaffinity(0, sizeof worker.allowed, &worker.allowed);
    assay_parallel_keep_cores();
    add_card(&worker, first->body);
    while (assay_channel_receive(channel, true, &message) > 0) {
        if (message.type == ASSAY_MSG_ADD_CARD)
            add_card(&worker, message.body);
        else
            serve_group(&worker, &message);
        free(message.body);
    }
    ASSAY_EACH (card, worker.cards)
        worker.backend->close(card->dev);
    assay_arena_free(&worker.arena);
}
