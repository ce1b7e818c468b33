#include "bench/level1/rng/engine.h"

#include "kernels/level1/rng/mrg32k3a_layout.h"

enum {
    X,
    Y,
    LANES = 16,               /* runs of steps that the check takes side by side */
    LANE_STEPS = 5 * MRG_RUN, /* so that they cover a call of `words`, and a run before it */
    CURAND_SPACING = 76       /* its streams are 2^this steps apart */
};

struct reference {
    assay_mrg_jump jumps[MRG_RUNS]; /* to each run of a tile */
    assay_mrg_state starts[];       /* of each tile, or of each of cuRAND's streams */
};

/* Two constant moduli, so that the compiler needs no division. */
static uint32_t residue(int which, uint64_t value)
{
    return (uint32_t)(which == X ? value % MRG_M1 : value % MRG_M2);
}

static uint32_t next_term(int which, const uint32_t last[3])
{
    if (which == X)
        return residue(X, UINT64_C(1403580) * last[1] + UINT64_C(810728) * (MRG_M1 - last[0]));
    return residue(Y, UINT64_C(527612) * last[2] + UINT64_C(1370589) * (MRG_M2 - last[0]));
}

ASSAY_IN_LOOP uint32_t combine(uint32_t x, uint32_t y)
{
    return x - y + (x > y ? 0 : MRG_M1);
}

static inline uint32_t step(assay_mrg_state *state)
{
    uint32_t *x = state->terms[X], *y = state->terms[Y];

    *state =
        (assay_mrg_state){ { { x[1], x[2], next_term(X, x) }, { y[1], y[2], next_term(Y, y) } } };
    return combine(x[2], y[2]);
}

uint32_t assay_mrg_next(assay_mrg_state *state)
{
    return step(state);
}

static uint32_t weighted_sum(int which, const uint32_t weights[3], const uint32_t terms[3])
{
    uint64_t sum = 0;

    for (int i = 0; i < 3; i++)
        sum = residue(which, sum + (uint64_t)weights[i] * terms[i]);
    return (uint32_t)sum;
}

assay_mrg_state assay_mrg_after(assay_mrg_state state, const assay_mrg_jump *jump)
{
    assay_mrg_state after;

    for (int i = 0; i < 3; i++, step(&state)) {
        for (int which = X; which <= Y; which++)
            after.terms[which][i] = weighted_sum(which, jump->weights[which], state.terms[which]);
    }
    return after;
}

/* Weight i of a jump is the term that it reaches from the state with a 1 at i and 0 elsewhere. */
static assay_mrg_jump join(assay_mrg_jump first, assay_mrg_jump second)
{
    assay_mrg_jump both;

    for (int i = 0; i < 3; i++) {
        assay_mrg_state state = { 0 };

        state.terms[X][i] = state.terms[Y][i] = 1;
        state = assay_mrg_after(state, &first);
        for (int which = X; which <= Y; which++)
            both.weights[which][i] = weighted_sum(which, second.weights[which], state.terms[which]);
    }
    return both;
}

assay_mrg_jump assay_mrg_jump_of(uint64_t count, unsigned shift)
{
    assay_mrg_jump jump = { { { 1, 0, 0 }, { 1, 0, 0 } } };
    assay_mrg_jump power = { { { 0, 1, 0 }, { 0, 1, 0 } } };

    while (shift--)
        power = join(power, power);
    for (; count; count /= 2, power = join(power, power)) {
        if (count % 2)
            jump = join(jump, power);
    }
    return jump;
}

static assay_mrg_state skip(assay_mrg_state state, uint64_t count, unsigned shift)
{
    assay_mrg_jump jump = assay_mrg_jump_of(count, shift);

    return assay_mrg_after(state, &jump);
}

static assay_mrg_state curand_seeded(uint64_t seed)
{
    uint64_t s1 = seed ? (seed & UINT32_MAX) ^ 0x55555555 : 1;
    uint64_t s2 = seed ? (seed >> 32) ^ 0xAAAAAAAA : 1;
    assay_mrg_state state;

    for (int i = 0; i < 3; i++) {
        state.terms[X][i] = residue(X, 12345 * (i == 1 ? s2 : s1));
        state.terms[Y][i] = residue(Y, 12345 * (i == 1 ? s1 : s2));
    }
    return state;
}

static void space_out(assay_mrg_state *states, uint64_t count, assay_mrg_state first,
                      assay_mrg_jump jump)
{
    for (uint64_t i = 0; i < count; i++, first = assay_mrg_after(first, &jump))
        states[i] = first;
}

/* An offset turns the streams round: those that it has passed go last, a step further on. */
static void start_curand(const assay_rng *rng, assay_mrg_state *starts)
{
    uint64_t passed = rng->offset % MRG_CURAND_STREAMS, ahead = MRG_CURAND_STREAMS - passed;
    assay_mrg_state first = skip(curand_seeded(rng->seed), rng->offset / MRG_CURAND_STREAMS, 0);
    assay_mrg_jump jump = assay_mrg_jump_of(1, CURAND_SPACING);

    space_out(starts, ahead, skip(first, passed, CURAND_SPACING), jump);
    space_out(starts + ahead, passed, skip(first, 1, 0), jump);
}

static void prepare(assay_plan *plan)
{
    const assay_rng *rng = assay_rng_of(plan);
    uint64_t count = rng->curand ? MRG_CURAND_STREAMS : assay_divide_up(rng->length, MRG_TILE);
    struct reference *reference = assay_new(1, sizeof *reference + count * sizeof(assay_mrg_state));
    uint32_t s = (uint32_t)rng->seed;

    plan->reference = reference;
    if (rng->curand) {
        start_curand(rng, reference->starts);
        return;
    }
    for (unsigned run = 0; run < MRG_RUNS; run++)
        reference->jumps[run] = assay_mrg_jump_of((uint64_t)run * MRG_RUN, 0);
    space_out(reference->starts, count,
              skip((assay_mrg_state){ { { s, s, s }, { s, s, s } } }, rng->offset, 0),
              assay_mrg_jump_of(MRG_TILE, 0));
}

static void tile_starts(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const struct reference *reference = plan->reference;

    for (uint64_t i = first; i < first + count; i++) {
        assay_mrg_state state = reference->starts[i / MRG_WINDOW / 2];

        for (uint64_t term = 0; term < i % MRG_WINDOW; term++)
            step(&state);
        ((uint32_t *)out)[i - first] = state.terms[i / MRG_WINDOW % 2][0];
    }
}

static void run_jumps(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const struct reference *reference = plan->reference;

    for (uint64_t i = first; i < first + count; i++)
        ((uint32_t *)out)[i - first] =
            reference->jumps[i % MRG_RUNS].weights[i / MRG_RUNS / 3][i / MRG_RUNS % 3];
}

static void stream_starts(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const struct reference *reference = plan->reference;

    for (uint64_t i = first; i < first + count; i++) {
        uint64_t row = i / MRG_CURAND_STREAMS;

        ((uint32_t *)out)[i - first] =
            reference->starts[i % MRG_CURAND_STREAMS].terms[row / 3][row % 3];
    }
}

static void curand_words(const struct reference *reference, uint64_t first, size_t count,
                         uint32_t *out)
{
    assay_mrg_jump jump = { 0 };

    for (uint64_t i = first; i < first + count; i++) {
        const assay_mrg_state *start = &reference->starts[i % MRG_CURAND_STREAMS];

        if (i == first || i % MRG_CURAND_STREAMS == 0) /* the first word is from term 3 */
            jump = assay_mrg_jump_of(i / MRG_CURAND_STREAMS + 3, 0);
        *out++ = combine(weighted_sum(X, jump.weights[X], start->terms[X]),
                         weighted_sum(Y, jump.weights[Y], start->terms[Y]));
    }
}

/* Returns the residue nearest to 0. Doubles hold these whole numbers exactly, and suit vectors. */
ASSAY_IN_LOOP double reduce(double value, double modulus)
{
    const double rounder = 0x1.8p52;

    return value - (value * (1 / modulus) + rounder - rounder) * modulus;
}

/* Steps each lane on from its first three terms of x and y. */
ASSAY_VECTORIZED static void step_lanes(double (*restrict x)[LANES], double (*restrict y)[LANES],
                                        uint32_t (*restrict words)[LANES])
{
    for (size_t i = 0; i < LANE_STEPS; i++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            double new_x = reduce(1403580 * x[1][lane] - 810728 * x[0][lane], MRG_M1);
            double new_y = reduce(527612 * y[2][lane] - 1370589 * y[0][lane], MRG_M2);
            /* Both lie within 2^31 of 0. */
            int32_t whole_x = (int32_t)new_x, whole_y = (int32_t)new_y;

            x[0][lane] = x[1][lane], x[1][lane] = x[2][lane], x[2][lane] = new_x;
            y[0][lane] = y[1][lane], y[1][lane] = y[2][lane], y[2][lane] = new_y;
            words[i][lane] = combine((uint32_t)whole_x + (whole_x < 0 ? MRG_M1 : 0),
                                     (uint32_t)whole_y + (whole_y < 0 ? MRG_M2 : 0));
        }
    }
}

/*
 * Plain steps, from a run that starts before `first`. So the first words of a tile are reached from
 * the tile before, and a wrong start in the kernel's table shows.
 */
static void sequential_words(const struct reference *reference, uint64_t first, size_t count,
                             uint32_t *out)
{
    uint64_t from = first ? (first - 1) / MRG_RUN * MRG_RUN : 0, skipped = first - from;
    double terms[2][3][LANES] = { 0 };
    uint32_t words[LANE_STEPS][LANES];

    for (uint64_t lane = 0, at = from; at < first + count; lane++, at += LANE_STEPS) {
        assay_mrg_state state = assay_mrg_after(reference->starts[at / MRG_TILE],
                                                &reference->jumps[at % MRG_TILE / MRG_RUN]);

        for (int i = 0; i < 3; i++) {
            terms[X][i][lane] = state.terms[X][i];
            terms[Y][i][lane] = state.terms[Y][i];
        }
    }
    step_lanes(terms[X], terms[Y], words);
    for (size_t lane = 0; count; lane++, skipped = 0) {
        size_t length = assay_min(LANE_STEPS - skipped, count);

        for (size_t i = 0; i < length; i++)
            *out++ = words[skipped + i][lane];
        count -= length;
    }
}

static void words(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    (assay_rng_of(plan)->curand ? curand_words : sequential_words)(plan->reference, first, count,
                                                                   out);
}

static uint32_t curand_u32(uint32_t word)
{
    return (uint32_t)fmin(word * MRG_CURAND_WORD, UINT32_MAX);
}

static float curand_uniform(uint32_t word)
{
    return (float)(word * MRG_CURAND_UNIFORM);
}

static void add_table(assay_plan *plan, const char *name, uint64_t rows, uint64_t columns,
                      assay_fill_fn *values)
{
    assay_plan_array(plan, name, ASSAY_INPUT, ASSAY_U32, rows * columns, values)->columns = columns;
}

static int make_plan(assay_plan *plan, assay_rng *rng, assay_err *err)
{
    if (rng->curand) {
        add_table(plan, "starts", MRG_STATE, MRG_CURAND_STREAMS, stream_starts);
        rng->items = assay_min(rng->length, MRG_CURAND_STREAMS);
        return 0;
    }
    if (rng->seed == 0 || rng->seed >= MRG_M2)
        return assay_fail(err,
                          "mrg32k3a cannot start from that seed, which becomes all six terms of "
                          "its state; give --seed from 1 to %u",
                          MRG_M2 - 1);
    add_table(plan, "starts", assay_divide_up(rng->length, MRG_TILE), UINT64_C(2) * MRG_WINDOW,
              tile_starts);
    add_table(plan, "jumps", MRG_STATE, MRG_RUNS, run_jumps);
    rng->items = rng->length;
    return 0;
}

const assay_rng_engine assay_mrg32k3a_engine = {
    .name = "mrg32k3a",
    .kernels = "mrg32k3a",
    .largest = MRG_M1,
    .in_curand = true,
    .curand_skips = true,
    .plan = make_plan,
    .prepare = prepare,
    .words = words,
    .curand_u32 = curand_u32,
    .curand_uniform = curand_uniform,
};
