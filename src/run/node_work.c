#include "run/node_work.h"

#include "measure/footprint.h"
#include "run/node.h"

static bool is_card(const assay_listed_device *device)
{
    return assay_equal(device->backend, ASSAY_NODE_BACKEND) && device->info.peers > 0;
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

assay_node_cards assay_node_cards_of(const assay_run_config *config)
{
    assay_node_cards cards = { 0 };

    for (size_t i = 0; i < config->device_count && !cards.items; i++) {
        const assay_listed_device *device = config->devices[i];

        if (!is_card(device))
            continue;
        cards.count = device->info.peers + 1;
        cards.items = assay_new(cards.count, sizeof *cards.items);
        for (size_t index = 0; index < cards.count; index++)
            cards.items[index] = (assay_node_card){ device - device->index + index, .place = -1 };
    }
    return cards;
}

/* In a ring the peer is the next member. The peers of one card are counted round from itself. */
static void choose_peers(assay_node_cards cards, assay_node_work *work)
{
    for (size_t i = 0; i < work->count && assay_plan_needs_peer(work->made.plans); i++) {
        size_t index = work->cards[i]->device->index + 1 + work->prepare.request.step;

        work->peers[i] = work->count > 1
                             ? work->cards[(i + 1) % work->count]
                             : &cards.items[index < cards.count ? index : index - cards.count];
    }
}

/* `device` is the only member, unless the case is for all cards. Free the work even on failure. */
static int plan_work(const assay_run_config *config, assay_node_cards cards, assay_node_work *work,
                     size_t choice, unsigned step, const assay_listed_device *device,
                     assay_err *err)
{
    const assay_ranks *ranks = config->control->ranks;
    const assay_info **infos;
    int status;

    *work = (assay_node_work){ .prepare.request = assay_run_config_request(config, choice, step),
                               .by_default = config->cases.items[choice].by_default };
    infos = assay_arena_new(&work->arena, cards.count, sizeof(assay_info *));
    work->cards = assay_arena_new(&work->arena, cards.count, sizeof(assay_node_card *));
    work->peers = assay_arena_new(&work->arena, cards.count, sizeof(assay_node_card *));
    work->members = assay_arena_new(&work->arena, cards.count, sizeof *work->members);
    work->results = assay_arena_new(&work->arena, cards.count, sizeof(assay_result_msg *));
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
        work->cards[work->count++] = &cards.items[member->index];
    }
    work->prepare.opts =
        (assay_measure_opts){ config->passes, config->warm_up_s, .traced = config->traced,
                              .sharers = assay_run_config_sharers(config, work->count) };
    status = assay_group_plans_make(&work->made, work->prepare.request, work->members, infos,
                                    work->count, err);
    choose_peers(cards, work);
    return status;
}

static int visit_steps(const assay_run_config *config, assay_node_cards cards, size_t choice,
                       const assay_listed_device *device, assay_work_visitor *visit, void *context,
                       assay_err *err)
{
    int status = 0;

    for (unsigned step = 0, steps = 1; step < steps && !status; step++) {
        assay_node_work work;

        status = plan_work(config, cards, &work, choice, step, device, err) ||
                 visit(context, &work, err);
        if (status)
            assay_err_prefix(err, "%s/%s on %s:%zu", work.prepare.request.bench->name,
                             work.prepare.request.bcase->name, device->backend, device->index);
        steps = work.made.plans->steps;
        assay_group_plans_free(&work.made);
        assay_arena_free(&work.arena);
    }
    return -status;
}

int assay_node_visit_work(const assay_run_config *config, assay_node_cards cards,
                          assay_work_visitor *visit, void *context, assay_err *err)
{
    for (size_t choice = 0; choice < config->cases.count; choice++) {
        for (size_t i = 0; i < config->device_count; i++) {
            if (!runs_on(config, choice, config->devices[i]))
                continue;
            if (visit_steps(config, cards, choice, config->devices[i], visit, context, err))
                return -1;
            if (config->cases.items[choice].bcase->all_cards)
                break;
        }
    }
    return 0;
}

static int check_work(void *results, assay_node_work *work, assay_err *err)
{
    *(size_t *)results += assay_node_work_is_joint(work) ? 1 : work->count;
    for (size_t i = 0; i < work->count; i++) {
        if (assay_footprint_check_total(&work->made.plans[i], err))
            return -1;
    }
    return 0;
}

int assay_node_check(const assay_run_config *config, size_t *results, assay_err *err)
{
    assay_node_cards cards = assay_node_cards_of(config);
    int status = assay_node_visit_work(config, cards, check_work, results, err);

    free(cards.items);
    return status;
}
