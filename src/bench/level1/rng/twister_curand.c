/*
 * The reference is the streams' records, and then the whole output: a short piece of it draws on
 * hundreds of streams, so making pieces as they are checked would take far too long.
 */
#include "bench/level1/rng/twister.h"

enum {
    RECORD_WORDS = MT_CONSTANTS + MT19937_N,
    TURN = CURAND_MT19937_TURN,
    TURNS = MT19937_N / TURN,
    ROW_WORDS = CURAND_MT19937_STREAMS * TURN
};

/* Makes the streams from `known` on out of those from 0 on. */
struct doubling {
    uint32_t *records;
    uint64_t known;
    assay_gf2_terms jump;
};

ASSAY_DEFINE_FILL(states, uint32_t, ((const uint32_t *)plan->reference)[i])

static uint32_t *output_of(const assay_plan *plan)
{
    return (uint32_t *)plan->reference + assay_rng_of(plan)->items * RECORD_WORDS;
}

void assay_curand_mt19937_words(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    memcpy(out, output_of(plan) + first, count * sizeof(uint32_t));
}

void assay_curand_mt19937_plan(assay_plan *plan, assay_rng *rng)
{
    rng->items = assay_min(assay_divide_up(rng->length, TURN), CURAND_MT19937_STREAMS);
    assay_plan_array(plan, "states", ASSAY_INPUT, ASSAY_U32, rng->items * RECORD_WORDS, states)
        ->columns = RECORD_WORDS;
    plan->host_bytes = (rng->items * RECORD_WORDS + rng->length) * sizeof(uint32_t);
}

static void jump_streams(void *context, uint64_t first, uint64_t count)
{
    const struct doubling *doubling = context;
    assay_twister twister;

    for (uint64_t i = first; i < first + count; i++) {
        assay_twister_load(&twister, ASSAY_MT19937, doubling->records + i * RECORD_WORDS);
        assay_twister_jump(&twister, &doubling->jump);
        assay_twister_save(&twister, doubling->records + (doubling->known + i) * RECORD_WORDS);
    }
}

/* Which of a stream's 624 words stands at this place of this turn. */
static unsigned shuffled(unsigned turn, unsigned place)
{
    static const unsigned first_turn[TURN] = { 0, 113, 170, 283, 340, 397, 510, 567 };
    static const unsigned starts[] = { 1, 57, 114, 171, 227, 284, 341, 398, 454, 511, 568 };

    return turn ? starts[(turn - 1) / 7] + (turn - 1) % 7 + 7 * place : first_turn[place];
}

/* The kernel's streams come from squares of the spacing. Each square's first use is redone. */
static void load_for_check(const uint32_t *records, uint64_t stream, assay_twister *twister)
{
    bool redo = __builtin_popcountll(stream) == 1;

    assay_twister_load(twister, ASSAY_MT19937, records + (stream - redo) * RECORD_WORDS);
    if (redo) {
        assay_gf2_terms spacing;

        assay_gf2_list(&assay_curand_mt19937_spacing, &spacing);
        assay_twister_jump(twister, &spacing);
    }
}

static void fill_streams(void *context, uint64_t first, uint64_t count)
{
    const assay_plan *plan = context;
    uint64_t length = assay_rng_of(plan)->length;
    uint32_t *output = output_of(plan), block[MT19937_N];
    assay_twister twister;

    for (uint64_t stream = first; stream < first + count; stream++) {
        load_for_check(plan->reference, stream, &twister);
        for (uint64_t at = stream * TURN, turn = 0; at < length; at += ROW_WORDS, turn++) {
            if (turn % TURNS == 0)
                assay_twister_step(&twister, MT19937_N, block);
            for (unsigned place = 0; place < TURN && at + place < length; place++)
                output[at + place] = block[shuffled((unsigned)(turn % TURNS), place)];
        }
    }
}

void assay_curand_mt19937_prepare(assay_plan *plan)
{
    const assay_rng *rng = assay_rng_of(plan);
    struct doubling doubling = { .known = 1 };
    assay_gf2 jump = assay_curand_mt19937_spacing, phi;
    assay_gf2_terms modulus;
    assay_twister twister;

    plan->reference = assay_new(rng->items * RECORD_WORDS + rng->length, sizeof(uint32_t));
    doubling.records = plan->reference;
    assay_twister_seed(&twister, ASSAY_MT19937, 0, (uint32_t)rng->seed);
    assay_twister_save(&twister, doubling.records);
    assay_twister_polynomial(&twister, &phi);
    assay_gf2_list(&phi, &modulus);
    for (; doubling.known < rng->items; doubling.known *= 2) {
        assay_gf2_list(&jump, &doubling.jump);
        assay_parallel_for(assay_min(doubling.known, rng->items - doubling.known), 1, jump_streams,
                           &doubling);
        assay_gf2_square(&jump, &modulus);
    }
    assay_parallel_for(rng->items, 64, fill_streams, plan);
}
