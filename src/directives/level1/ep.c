#include "directives/kernel.h"

/*
 * The device's code is made from the host's, which has no fused instruction unless the build asks
 * for one and would call the library instead. Left as two operations, they are fused on a GPU.
 */
#ifndef FP_FAST_FMA
#define fma(a, b, c) ((a) * (b) + (c))
#endif

/*
 * C cannot name the hardware's estimate. Halving the exponent gives 1 / sqrt(x) within 4%, and
 * three of Newton's steps take that to 22 bits.
 */
ASSAY_FUNCTION double assay_rsqrt_estimate(double x)
{
    assay_float_bits single = { .value = (float)x };
    float half = 0.5f * single.value, y = AS_FLOAT(0x5F376000u - (single.bits >> 1));

    FOR_UNROLLED (step, 3)
        y *= 1.5f - half * y * y;
    return (double)y;
}

#include "kernels/level1/ep_math.h"

/* One word holds the counts of a run of pairs. That of the rejected ones overflows its top. */
enum {
    BITS_PER_COUNT = 5,
    RUN = (1 << BITS_PER_COUNT) - 1
};

static struct arguments {
    double *out;
    const double *in;
    uint64_t first, count, groups;
    bool onto_earlier;
} on;
RESIDENT(on)

/*
 * Returns the next 2r - 1, exactly: the state is the fraction of 2 + 2r. ep_draw would need a
 * multiply-add that is always fused.
 */
ASSAY_FUNCTION double next_coordinate(uint64_t *state)
{
    uint32_t high = (uint32_t)(*state >> 32);
    uint64_t next = assay_multiply_wide((uint32_t)*state, EP_MULTIPLIER);

    high = high * EP_MULTIPLIER + (uint32_t)(next >> 32);
    *state = (uint64_t)high << 32 | (uint32_t)next;
    return assay_join_words(assay_mask_or(high, 0xFFFFFu, 0x40000000u), (uint32_t)next) - 3.0;
}

ASSAY_FUNCTION ep_pair next_pair(uint64_t *state)
{
    ep_pair pair;

    pair.u = next_coordinate(state);
    pair.v = next_coordinate(state);
    pair.t = fma(pair.u, pair.u, pair.v * pair.v);
    return pair;
}

/* Adds the next pairs to the sums, and returns their counts. */
ASSAY_FUNCTION uint64_t tally_run(uint64_t *state, double *sums, uint32_t pairs)
{
    uint64_t counts = 0;

    for (; pairs; pairs--) {
        ep_pair pair = next_pair(state);
        wide row = load_wide(on.in, ep_table_row(pair));
        uint32_t annulus = ep_tally(pair, AS_DOUBLE(row[0]), AS_DOUBLE(row[1]), sums, 1, 0);

        counts += UINT64_C(1) << (BITS_PER_COUNT * annulus & 63);
    }
    return counts;
}

/* The first pair of a lane, counted through all groups. */
ASSAY_FUNCTION uint64_t share_start(uint64_t lane)
{
    return on.count * lane / (on.groups * LANES);
}

/* GCC's OpenACC reduces no arrays, so each total has a name. */
#define EACH_SUM(X) X(0), X(1), X(2), X(3)
#define EACH_COUNT(X) EACH_SUM(X), X(4), X(5), X(6), X(7), X(8), X(9)
#define SUM(i) sum_##i
#define COUNT(i) count_##i
#define NO_SUM(i) sum_##i = 0
#define NO_COUNT(i) count_##i = 0
#define ADD_SUM(i) sum_##i += sums[i]
#define ADD_COUNT(i) (count_##i += (uint32_t)(counts >> BITS_PER_COUNT * (i)) & RUN)
#define STORE_SUM(i) on.out[(i)*on.groups + group] = sum_##i
#define STORE_COUNT(i) on.out[(EP_Q + (i)) * on.groups + group] = count_##i

GROUP_FUNCTION void tally_group(uint64_t group)
{
    double EACH_SUM(NO_SUM);
    uint32_t EACH_COUNT(NO_COUNT);

    FOR_LANES (lane, LANES, reduction(+ : EACH_SUM(SUM), EACH_COUNT(COUNT))) {
        uint64_t me = group * LANES + lane, start = share_start(me);
        uint64_t state = ep_state_at(on.first + start);
        uint32_t left = (uint32_t)(share_start(me + 1) - start);
        double sums[EP_Q] = { 0 };

        while (left) {
            uint32_t run = left < RUN ? left : RUN;
            uint64_t counts = tally_run(&state, sums, run);

            EACH_COUNT(ADD_COUNT);
            left -= run;
        }
        EACH_SUM(ADD_SUM);
    }
    EACH_SUM(STORE_SUM), EACH_COUNT(STORE_COUNT);
}

/* Many more groups than run at once: short ones leave no SM idle at the end. */
ASSAY_KERNEL(ep_fp64, LANES, 192, 1024 * LANES, (double *, partials), (const double *, rows),
             (uint64_t, first), (uint64_t, pairs))
{
    on = (struct arguments){ partials, rows, first, pairs, my.groups, false };
    LAUNCH(on, tally_group(group));
}

/* A group for each total. */
GROUP_FUNCTION void finish_group(uint64_t group)
{
    const double *partials = on.in + group * on.count;
    uint32_t count = (uint32_t)on.count;
    double sum = 0;

    FOR_LANES (i, count, reduction(+ : sum))
        sum += partials[i];
    on.out[group] = on.onto_earlier ? on.out[group] + sum : sum;
}

ASSAY_KERNEL(ep_fp64_finish, LANES, 0, 1, (double *, totals), (const double *, partials),
             (uint32_t, groups), (uint32_t, onto_earlier))
{
    on = (struct arguments){ totals, partials, 0, groups, my.groups, onto_earlier };
    LAUNCH(on, finish_group(group));
}
