/* Simulated fleets, pairs of runs and histories, for the tests and for tools/simulate.c. */
#ifndef ASSAY_TESTS_SIMULATION_H
#define ASSAY_TESTS_SIMULATION_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/significance.h"
#include "analysis/history/changepoint.h"
#include "analysis/screen/outliers.h"
#include "bench/random.h"
#include "common/util.h"

enum {
    CASES = 40
};

/* Each has a standard deviation of 1, and any tail is on the slow side. */
typedef enum {
    NORMAL,
    SKEWED,     /* skew-normal, shape 2 */
    ONE_CLOCK,  /* normal; any two cases have a correlation of 0.8 */
    TWO_CLOCKS, /* the same within each half of the cases, and none between the halves */
    EXPONENTIAL,
    NOISES
} noise_kind;

/* The first `slow` devices lose `loss` in `cases` cases; the same ones, as after a bad batch. */
typedef struct {
    size_t devices;
    noise_kind noise;
    size_t slow, cases;
    double loss;
} fleet;

static inline double uniform(uint64_t *draws)
{
    return assay_random_real(0, (*draws)++) + 0x1p-54;
}

static inline double normal(uint64_t *draws)
{
    double radius = sqrt(-2 * log(uniform(draws)));

    return radius * cos(2 * M_PI * uniform(draws));
}

/* `common` is a normal draw that several cases share. */
static inline double noise_of(noise_kind kind, double common, uint64_t *draws)
{
    double own = kind == EXPONENTIAL ? 1 + log(uniform(draws)) : normal(draws);

    if (kind == SKEWED)
        return (sqrt(0.2) * own - sqrt(0.8) * (fabs(normal(draws)) - sqrt(2 / M_PI))) /
               sqrt(1 - 1.6 / M_PI);
    return kind == ONE_CLOCK || kind == TWO_CLOCKS ? sqrt(0.8) * common + sqrt(0.2) * own : own;
}

/* Screens one fleet with 1% of noise. Gives how many of its slow devices, and of the rest, are
 * suspects. */
static inline void screen_fleet(fleet f, uint64_t *draws, size_t *found, size_t *accused)
{
    assay_cohort_sample *samples = assay_new(f.devices * CASES, sizeof *samples);
    assay_cohort_stats stats[CASES];
    double common = 0;

    for (uint32_t i = 0; i < f.devices * CASES; i++) {
        uint32_t device = i / CASES, which = i % CASES;

        if (which == 0 || (which == CASES / 2 && f.noise == TWO_CLOCKS))
            common = normal(draws);
        samples[i] = (assay_cohort_sample){ 1 + 0.01 * noise_of(f.noise, common, draws), which,
                                            which == 0, false };
        if (device < f.slow && which < f.cases)
            samples[i].speed *= 1 - f.loss;
    }
    assay_outliers_find(samples, f.devices * CASES, stats, CASES, 0.075);
    *found = *accused = 0;
    for (size_t device = 0; device < f.devices; device++) {
        bool suspect = false;

        for (size_t which = 0; which < CASES; which++)
            suspect = suspect || samples[device * CASES + which].slow;
        *(device < f.slow ? found : accused) += suspect;
    }
    free(samples);
}

/* The share of fleets with any alarm if none is slow, and else that of slow devices that are found.
 */
static inline double screening_rate(fleet f, size_t trials)
{
    uint64_t draws = (uint64_t)f.devices << 36;
    size_t hits = 0, found, accused;

    for (size_t trial = 0; trial < trials; trial++) {
        screen_fleet(f, &draws, &found, &accused);
        hits += f.slow ? found : accused > 0;
    }
    return (double)hits / (double)(trials * assay_max(f.slow, 1));
}

/*
 * The share of comparisons of so many rows in which any is slower. Medians are known to 0.25%, runs
 * differ by `noise` besides, and the first row loses `loss`.
 */
static inline double comparing_rate(size_t rows, double noise, double assumed, double loss,
                                    size_t trials)
{
    uint64_t draws = 0;
    size_t hits = 0;

    for (size_t trial = 0; trial < trials; trial++) {
        bool slower = false;

        for (size_t row = 0; row < rows; row++) {
            double a = 1 + hypot(noise, 0.00125) * normal(&draws);
            double b = (1 + hypot(noise, 0.00125) * normal(&draws)) * (row ? 1 : 1 - loss);
            assay_significance change = assay_significance_of(
                (assay_estimate){ a, a * 0.9975, a * 1.0025 },
                (assay_estimate){ b, b * 0.9975, b * 1.0025 }, assumed, 0.02, rows);

            slower = slower || change.verdict == ASSAY_CHANGE_SLOWER;
        }
        hits += slower;
    }
    return (double)hits / (double)trials;
}

/* Nodes of eight cards, each measured once in A and once in B. Noises are standard deviations. */
typedef struct {
    size_t cards, cases;
    double own, common; /* the noise of each card, and that which all cards of a run share */
    double assumed;     /* by compare, for each card */
    double loss;        /* of every card, in the first case */
} paired_fleet;

static inline assay_estimate measured_speed(double speed)
{
    return (assay_estimate){ speed, speed * 0.999, speed * 1.001 };
}

static inline assay_rate_pool *measure_case(assay_arena *arena, paired_fleet f, double loss,
                                            uint64_t *draws)
{
    double in_a = 1 + f.common * normal(draws), in_b = 1 + f.common * normal(draws);
    assay_rate_pool *pool = assay_arena_new(arena, 1, sizeof *pool);
    const char *host = "";

    for (size_t card = 0; card < f.cards; card++) {
        double a = in_a * (1 + f.own * normal(draws));
        double b = in_b * (1 + f.own * normal(draws)) * (1 - loss);

        host = card % 8 ? host : assay_internf("node%zu", card / 8);
        ASSAY_APPEND(
            arena, pool->rates,
            (assay_paired_rate){ measured_speed(a), measured_speed(b), f.assumed, .host = host });
    }
    return pool;
}

/*
 * Returns whether the first case is slower; if `f` has no loss, whether any case or card is. Over
 * 100 cards show their noise in each case by itself, so the others then have no bearing on a loss.
 */
static inline bool compare_fleet(paired_fleet f, uint64_t *draws)
{
    assay_test_plan plan = { 0.02, f.cards * f.cases, f.cases };
    size_t measured = f.loss > 0 && f.cards > 100 ? 1 : f.cases;
    assay_arena arena = { 0 };
    ASSAY_LIST(assay_rate_pool *) pools = { 0 };
    bool slower = false;

    for (size_t i = 0; i < measured; i++) {
        assay_rate_pool *pool = measure_case(&arena, f, i ? 0 : f.loss, draws);

        ASSAY_APPEND(&arena, pools, pool);
    }
    assay_share_noise(pools.items, pools.count);
    for (size_t i = 0; i < pools.count && (!i || f.loss == 0); i++) {
        slower |= assay_test_pool(pools.items[i], plan).verdict == ASSAY_CHANGE_SLOWER;
        ASSAY_EACH (rate, pools.items[i]->rates)
            slower |= f.loss == 0 && rate->found.verdict == ASSAY_CHANGE_SLOWER;
    }
    assay_arena_free(&arena);
    return slower;
}

/* The share of comparisons that find the loss or, if there is none, raise an alarm in any case. */
static inline double pooling_rate(paired_fleet f, size_t trials)
{
    uint64_t draws = 0;
    size_t hits = 0;

    for (size_t trial = 0; trial < trials; trial++)
        hits += compare_fleet(f, &draws);
    return (double)hits / (double)trials;
}

/*
 * The share of series with any shift if `loss` is 0. Else the second half of the runs loses that,
 * at once or by degrees, and it is the share with a shift of that kind.
 */
static inline double following_rate(size_t runs, noise_kind noise, assay_shift_kind kind,
                                    double loss, size_t trials)
{
    double *values = assay_new(runs, sizeof *values);
    size_t hits = 0, half = runs / 2;
    uint64_t draws = 0;

    for (size_t trial = 0; trial < trials; trial++) {
        assay_trend trend;
        bool hit = false;

        for (size_t i = 0; i < runs; i++) {
            double share = i < half ? 0
                           : kind == ASSAY_SHIFT_STEP
                               ? 1
                               : (double)(i + 1 - half) / (double)(runs - half);

            values[i] = (1 + 0.01 * noise_of(noise, 0, &draws)) * (1 - loss * share);
        }
        trend = assay_trend_of(values, runs, 0.001, 0.02);
        for (size_t i = 0; i < trend.count; i++)
            hit = hit || loss == 0 ||
                  (trend.shifts[i].kind == kind && trend.shifts[i].to < trend.shifts[i].from);
        hits += hit;
        free(trend.shifts);
    }
    free(values);
    return (double)hits / (double)trials;
}

#endif
