#include "bench/level1/md/md.h"

#include <float.h>

static double epsilon(const assay_md_rule *rule)
{
    return rule->single ? (double)FLT_EPSILON : DBL_EPSILON;
}

/*
 * In roundings of half an epsilon, the squared distance is within 5 and its inverse within 10. The
 * seventh power and the products make that 80 for a term, and each addition brings one more. The
 * other half of each epsilon is for the reference's own roundings.
 */
double assay_md_tolerance(const assay_md_rule *rule)
{
    return (80 + rule->neighbors) * epsilon(rule);
}

enum {
    LANES = 16 /* neighbours that are taken side by side */
};

typedef struct {
    double values[3][LANES], scales[3][LANES], inside[LANES];
} lane_sums;

/* `apart` has each neighbour's three distances; `listed` is 1 for a neighbour, and 0 for padding.
 */
ASSAY_IN_LOOP void add_terms(const assay_md_rule *rule, double apart[3][LANES],
                             const double listed[LANES], lane_sums *restrict sums)
{
    double limit = rule->cutoff * rule->cutoff, doubt = 6 * epsilon(rule) * limit;
    double whole_term = 1 + 1 / assay_md_tolerance(rule);

    for (int i = 0; i < LANES; i++) {
        double square =
            apart[0][i] * apart[0][i] + apart[1][i] * apart[1][i] + apart[2][i] * apart[2][i];
        double inverse = listed[i] / square, sixth = inverse * inverse * inverse;
        double attraction = 2 * sixth * inverse, repulsion = 1.5 * sixth * sixth * inverse;
        /* These two are 1 or 0, without a branch: square < limit, and |square - limit| <= doubt. */
        double inside = 0.5 - copysign(0.5, square - limit);
        double doubtful = 0.5 + copysign(0.5, doubt - fabs(square - limit));
        double strength = inside * (repulsion - attraction);
        /* Rounding may put a pair on either side of the cutoff, so its whole term is allowed. */
        double weight = (inside + doubtful * whole_term) * (repulsion + attraction);

        sums->inside[i] += inside * listed[i];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            sums->values[axis][i] += apart[axis][i] * strength;
            sums->scales[axis][i] += fabs(apart[axis][i]) * weight;
        }
    }
}

ASSAY_VECTORIZED static void sum_lanes(const assay_md_rule *rule, const assay_md_point *points,
                                       const assay_md_point *centre, const uint32_t *row,
                                       lane_sums *restrict sums)
{
    double apart[ASSAY_MD_MAX_NEIGHBORS / LANES][3][LANES],
        listed[ASSAY_MD_MAX_NEIGHBORS / LANES][LANES];
    assay_md_point at = *centre;
    size_t batches = assay_divide_up(rule->neighbors, LANES);

    for (size_t batch = 0; batch < batches; batch++) {
        size_t count = assay_min(rule->neighbors - batch * LANES, LANES);

        for (size_t i = 0; i < LANES; i++)
            listed[batch][i] = (int32_t)i < (int32_t)count;
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++) {
            const assay_md_point *other = &points[row[i < count ? batch * LANES + i : 0]];

            apart[batch][0][i] = at.at[0] - other->at[0];
            apart[batch][1][i] = at.at[1] - other->at[1];
            apart[batch][2][i] = at.at[2] - other->at[2];
        }
    }
    for (size_t batch = 0; batch < batches; batch++)
        add_terms(rule, apart[batch], listed[batch], sums);
}

uint32_t assay_md_force(const assay_md_rule *rule, const assay_md_point *points,
                        const assay_md_point *centre, const uint32_t *row,
                        assay_md_component force[3])
{
    lane_sums sums = { 0 };
    double inside = 0;

    sum_lanes(rule, points, centre, row, &sums);
    memset(force, 0, 3 * sizeof *force);
    for (int i = 0; i < LANES; i++) {
        inside += sums.inside[i];
        for (int axis = 0; axis < 3; axis++) {
            force[axis].value += sums.values[axis][i];
            force[axis].scale += sums.scales[axis][i];
        }
    }
    return (uint32_t)inside;
}

/* Returns one of 2^16 evenly spaced numbers from 0 up to 1. */
static double fraction(uint64_t bits, int which)
{
    return (double)(bits >> 16 * which & 0xFFFF) * 0x1p-16;
}

assay_md_point assay_md_probe_source(uint32_t atom)
{
    uint64_t bits = assay_random(0, atom);
    assay_md_point source;

    for (int axis = 0; axis < 3; axis++)
        source.at[axis] = (fraction(bits, axis) - 0.5) / 4;
    return source;
}

/* The distances, from 0.75 to 3.9, span those at which an atom's farthest neighbours lie. */
assay_md_point assay_md_probe_centre(uint32_t atom)
{
    uint64_t bits = assay_random(1, atom);
    double reach = 0.7 + 1.4 * fraction(bits, 3);
    assay_md_point centre;

    for (int axis = 0; axis < 3; axis++)
        centre.at[axis] = (double)(float)(reach * (1 - fraction(bits, axis) / 5));
    return centre;
}
