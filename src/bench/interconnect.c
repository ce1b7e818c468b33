#include "bench/interconnect.h"

#include <endian.h>

#include "common/module.h"

#define PAYLOAD_BLOCK 2048 /* bytes that are made at a time */

int assay_load_nccl(assay_job *job, bool for_adapters, const struct assay_collectives **module,
                    assay_err *err)
{
    if (!job->backend->cuda_stream)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED, "NCCL needs the cuda back end");
    *module = assay_module_load(ASSAY_MODULE_COLLECTIVES, "nccl", err);
    if (!*module || (*module)->load(for_adapters, err)) {
        if (err->kind == ASSAY_ERR_ABSENT)
            err->kind = ASSAY_ERR_UNSUPPORTED;
        return assay_fail_in(err, "NCCL");
    }
    assay_print_to(job->plan->library, sizeof job->plan->library, "%s", (*module)->version());
    return 0;
}

const char *const assay_pairs_names[] = { "one", "all", NULL };

unsigned assay_pairs_rounds(int count)
{
    return (unsigned)(count - 1 + count % 2);
}

/* In round r, i meets r - i, modulo an odd number. Who would meet itself meets the last instead. */
int assay_pairs_opponent(int count, unsigned round, int player)
{
    int64_t odd = assay_pairs_rounds(count), other = (round + odd - player) % odd;

    if (player == odd)
        other = round * ((odd + 1) / 2) % odd;
    else if (other == player)
        other = odd;
    return other < count ? (int)other : -1;
}

static int players(const assay_team *team)
{
    return team->nodes > 1 ? team->nodes : team->count;
}

unsigned assay_pairs_count(const assay_team *team, int pairs)
{
    if (pairs == ASSAY_PAIRS_ALL)
        return assay_pairs_rounds(players(team));
    return team->count > 1 && players(team) % 2 ? 2 : 1;
}

static int partner_in(const assay_team *team, unsigned round, bool whole_nodes)
{
    const assay_member *me = &team->members[team->rank];
    int node;

    if (team->nodes == 1)
        return assay_pairs_opponent(team->count, round, team->rank);
    node = assay_pairs_opponent(team->nodes, round, me->node);
    for (int rank = 0; rank < team->count && (whole_nodes || me->place == 0); rank++) {
        if (team->members[rank].node == node && team->members[rank].place == me->place)
            return rank;
    }
    return -1;
}

void assay_pairs_plan(assay_plan *plan, int pairs, bool whole_nodes)
{
    unsigned rounds = assay_pairs_count(plan->team, pairs);

    plan->steps *= rounds;
    plan->pairwise = plan->team->count > 1;
    plan->partner = partner_in(plan->team, plan->step % rounds, whole_nodes);
    if (plan->team->nodes == 1)
        plan->note = "the ranks are on one node, so this measures its memory and not a network";
}

static void message_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    int sender = plan->partner < plan->team->rank ? plan->partner : plan->team->rank;

    assay_payload((uint64_t)sender, first, count, out);
}

static void add_array(assay_plan *plan, const char *name, assay_role role, uint64_t bytes)
{
    assay_array *array = assay_plan_array(plan, name, role, ASSAY_U8, bytes, message_values);

    array->space = ASSAY_PAGEABLE;
    array->is_message = array->no_dump = true;
}

void assay_pairs_add_message(assay_plan *plan, uint64_t bytes)
{
    if (plan->partner >= 0)
        add_array(plan, "received", ASSAY_OUTPUT, bytes);
    if (plan->partner > plan->team->rank)
        add_array(plan, "sent", ASSAY_INPUT, bytes);
}

/* The higher rank sends back what it got, so the lower one's check covers both ways. */
void assay_pairs_ping_pong(const assay_job *job, int first, uint64_t trips)
{
    const assay_plan *plan = job->plan;
    const struct assay_comm *comm = plan->team->direct;
    uint64_t bytes = plan->arrays[first].count;
    void *received = job->backend->host(job->arrays[first]);
    const void *sent = job->arrays[first + 1] ? job->backend->host(job->arrays[first + 1]) : NULL;

    for (uint64_t trip = 0; trip < trips; trip++) {
        if (sent)
            comm->send(sent, bytes, plan->partner, ASSAY_TAG_WORK, NULL);
        comm->receive(received, bytes, plan->partner, ASSAY_TAG_WORK, NULL);
        if (!sent)
            comm->send(received, bytes, plan->partner, ASSAY_TAG_WORK, NULL);
    }
}

enum {
    WEIGHTS = 64 /* rank r has the weight r % WEIGHTS + 1 */
};

/* A word of the random stream gives eight bytes, its lowest first. */
ASSAY_VECTORIZED static void payload_block(uint64_t word, size_t skipped, size_t count,
                                           uint8_t *restrict out)
{
    uint64_t words[PAYLOAD_BLOCK / 8 + 1];

    for (size_t i = 0; i < assay_divide_up(skipped + count, 8); i++)
        words[i] = htole64(assay_random(0, word + i));
    memcpy(out, (const char *)words + skipped, count);
    for (size_t i = 0; i < count; i++)
        out[i] = out[i] == ASSAY_POISON ? 0x5A : out[i];
}

void assay_payload(uint64_t sender, uint64_t first, size_t count, uint8_t *out)
{
    for (size_t done = 0; done < count; done += PAYLOAD_BLOCK)
        payload_block(sender * (ASSAY_MAX_LENGTH / 8) + (first + done) / 8, first % 8,
                      assay_min(PAYLOAD_BLOCK, count - done), out + done);
}

void assay_payload_out(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    (void)plan;
    assay_payload(0, first, count, out);
}

void assay_payload_back(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    (void)plan;
    assay_payload(1, first, count, out);
}

/* The sum of `ranks` terms whose weights add up to `weight`. */
static void add_terms(uint64_t ranks, uint64_t weight, uint64_t first, size_t count, float *out)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = assay_random(0, first + i);

        out[i] = (float)(ranks * (bits % 16 + 1) + weight * (bits / 16 % 16 + 1));
    }
}

void assay_payload_terms(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    add_terms(1, (uint64_t)plan->team->rank % WEIGHTS + 1, first, count, out);
}

void assay_payload_sums(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    uint64_t ranks = (uint64_t)plan->team->count, rest = ranks % WEIGHTS;

    add_terms(ranks, ranks / WEIGHTS * (WEIGHTS * (WEIGHTS + 1) / 2) + rest * (rest + 1) / 2, first,
              count, out);
}
