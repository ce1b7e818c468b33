#include "run/rail_rounds.h"

/* One or two bad nodes can slow most first links of so few alike, so all meet more partners. */
#define FEW_NODES 6

typedef ASSAY_LIST(int) node_ranks;

static int find_card(const node_ranks *node, const assay_rail_card *cards, const char *pci)
{
    for (size_t place = 0; *pci && place < node->count; place++) {
        if (assay_equal(cards[node->items[place]].pci, pci))
            return (int)place;
    }
    return -1;
}

/* A node that lacks a card keeps the rails of its others, if its slots are those of the fullest. */
static void number_rails(assay_rail_rounds *r, const node_ranks *node, const node_ranks *fullest,
                         const assay_rail_card *cards)
{
    bool is_alike = true;

    ASSAY_EACH_VALUE (rank, *node)
        is_alike &= find_card(fullest, cards, cards[rank].pci) >= 0;
    for (size_t place = 0; place < node->count; place++) {
        int rank = node->items[place];

        r->seats[rank].rail = is_alike ? find_card(fullest, cards, cards[rank].pci) : (int)place;
    }
}

void assay_rail_rounds_start(assay_rail_rounds *r, const assay_team *team, const char *pci,
                             const char *model)
{
    const char *host_id = getenv("NCCL_HOSTID");
    size_t count = (size_t)team->count, fullest = 0;
    assay_rail_card mine = { .model = assay_hash_text(0, model),
                             .host_id = assay_hash_text(0, host_id ? host_id : "") },
                    *cards;
    ASSAY_MAP(node_ranks) nodes = { 0 };

    *r = (assay_rail_rounds){ team, .survey.count = count };
    r->seats = assay_arena_new(&r->arena, count, sizeof *r->seats);
    r->survey.ends = assay_arena_new(&r->arena, count, sizeof *r->survey.ends);
    cards = assay_arena_new(&r->arena, count, sizeof *cards);
    assay_print_to(mine.pci, sizeof mine.pci, "%s", pci);
    team->comm->all_gather(&mine, cards, sizeof mine, NULL);
    for (int rank = 0; rank < team->count; rank++) {
        node_ranks *node =
            ASSAY_MAP_ENSURE(&r->arena, nodes, team->members[rank].host,
                             assay_arena_format(&r->arena, "%" PRIx64, cards[rank].host_id));

        ASSAY_APPEND(&r->arena, *node, rank);
        r->seats[rank].node = node->items[0];
        r->survey.ends[rank].model = cards[rank].model;
    }
    for (size_t i = 0; i < nodes.count; i++)
        fullest = nodes.items[i]->count > nodes.items[fullest]->count ? i : fullest;
    ASSAY_EACH_VALUE (node, nodes)
        number_rails(r, node, nodes.items[fullest], cards);
    r->nodes = (int)nodes.count;
}

/* Why a rank wants a partner. The earlier reasons choose first. */
typedef enum {
    UNTESTED,
    SUSPECT,
    ONE_OF_FEW,
    WITHOUT_COUNTERPART, /* no other node has its rail */
    UNCONFIRMED,         /* a suspect that has found no new partner tries its old one again */
    NEEDS
} need;

/* How well a rank suits another as its partner. */
typedef enum {
    UNFIT,
    LAST_RESORT,
    NEW,
    NEW_AND_CLEARED
} fitness;

static bool is_candidate(const assay_rail_rounds *r, int rank, int other)
{
    return r->seats[other].node != r->seats[rank].node && !r->survey.ends[other].is_unusable;
}

static bool has_counterpart(const assay_rail_rounds *r, int rank)
{
    for (int other = 0; other < r->team->count; other++) {
        if (r->seats[other].rail == r->seats[rank].rail && is_candidate(r, rank, other))
            return true;
    }
    return false;
}

static bool has_need(const assay_rail_rounds *r, int rank, need why)
{
    const assay_rail_standing *end = &r->survey.ends[rank];

    if (end->is_unusable || end->is_pinned || r->seats[rank].partner >= 0)
        return false;
    if (why == UNTESTED || why == WITHOUT_COUNTERPART)
        return !end->links.count && (why == UNTESTED || !has_counterpart(r, rank));
    return r->round <= ASSAY_RAIL_ROUNDS && end->links.count &&
           (why == ONE_OF_FEW ? r->nodes <= FEW_NODES : !end->is_cleared);
}

static fitness fitness_of(const assay_rail_rounds *r, int rank, need why, int other)
{
    const assay_rail_standing *theirs = &r->survey.ends[other];
    bool on_rail = r->seats[other].rail == r->seats[rank].rail;
    size_t meetings;

    if (r->seats[other].partner >= 0 || !is_candidate(r, rank, other))
        return UNFIT;
    meetings = assay_rail_meetings(&r->survey, rank, other, false);
    if (meetings || why == UNCONFIRMED)
        return why == UNCONFIRMED && meetings == 1 && !theirs->is_pinned ? LAST_RESORT : UNFIT;
    if (!on_rail && why != WITHOUT_COUNTERPART)
        return UNFIT;
    if (theirs->is_pinned)
        return r->survey.ends[rank].links.count ? UNFIT : LAST_RESORT;
    return theirs->is_cleared ? NEW_AND_CLEARED : NEW;
}

static void seat_together(assay_rail_rounds *r, int rank, int other)
{
    r->seats[rank].partner = other;
    r->seats[other].partner = rank;
}

/* Of equals it takes the next rank, whose node is most likely on the same switch. */
static void find_partner(assay_rail_rounds *r, int rank, need why)
{
    fitness best = UNFIT, enough = r->round == 1 ? NEW : NEW_AND_CLEARED;
    int chosen = -1;

    for (int step = 1; step < r->team->count && best < enough; step++) {
        int other = (rank + step) % r->team->count;
        fitness fit = fitness_of(r, rank, why, other);

        if (fit > best) {
            best = fit;
            chosen = other;
        }
    }
    if (chosen >= 0)
        seat_together(r, rank, chosen);
}

/* A bad link between two good ends was bad by chance, or has a bad switch on its way. */
static void repeat_odd_links(assay_rail_rounds *r)
{
    ASSAY_EACH_VALUE (link, r->survey.links) {
        int a = link->trial.ranks[0], b = link->trial.ranks[1];
        const assay_rail_standing *ends = r->survey.ends;

        if (link->is_bad && ends[a].is_cleared && ends[b].is_cleared && !ends[a].is_unusable &&
            !ends[b].is_unusable && r->seats[a].partner < 0 && r->seats[b].partner < 0 &&
            assay_rail_meetings(&r->survey, a, b, false) == 1)
            seat_together(r, a, b);
    }
}

static bool is_all_unsupported(const assay_rail_survey *survey)
{
    ASSAY_EACH_VALUE (link, survey->links) {
        if (link->trial.outcome != ASSAY_TRIAL_UNSUPPORTED)
            return false;
    }
    return survey->links.count > 0;
}

bool assay_rail_rounds_next(assay_rail_rounds *r)
{
    bool any = false;

    r->round++;
    for (int rank = 0; rank < r->team->count; rank++)
        r->seats[rank].partner = -1;
    if (is_all_unsupported(&r->survey))
        return false;
    if (r->round <= ASSAY_RAIL_ROUNDS)
        repeat_odd_links(r);
    for (need why = 0; why < NEEDS; why++) {
        for (int rank = 0; rank < r->team->count; rank++) {
            if (has_need(r, rank, why))
                find_partner(r, rank, why);
            any |= r->seats[rank].partner >= 0;
        }
    }
    return any;
}

void assay_rail_rounds_share(assay_rail_rounds *r, const assay_result *result)
{
    assay_rail_trial mine = { 0 }, *all = assay_new(r->survey.count, sizeof *all);

    if (result)
        mine = assay_rail_trial_of(result);
    r->team->comm->all_gather(&mine, all, sizeof mine, NULL);
    for (size_t rank = 0; rank < r->survey.count; rank++) {
        if (all[rank].outcome)
            assay_rail_survey_add(&r->arena, &r->survey, &all[rank]);
    }
    assay_rail_survey_update(&r->survey);
    free(all);
}
