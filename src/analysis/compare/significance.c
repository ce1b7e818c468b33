#include "analysis/compare/significance.h"

#include <math.h>

#include "common/stats.h"
#include "common/util.h"

#define Z_95 1.96
#define FEW_SAMPLES 0.02 /* the deviation of a median that has no interval */
#define RESTLESS 1.5     /* runs differ by this many times what their samples would suggest */

/* The share of unchanged comparisons in which noise alone may make some rate slower. */
#define FALSE_ALARMS 0.005
/* Where there are pools, they have this part of FALSE_ALARMS, and so have their single rates. */
#define PARTS 3

#define MEDIAN_OVER_MEAN 1.2533 /* of their deviations, for normal noise */
#define TYPICAL_Z 4.0           /* about as many deviations as a verdict needs */
#define MAX_MARGIN 2.5          /* with more, a few noisy values would hide any loss */

/* So many devices, or hosts, are needed to measure their spread. */
#define MIN_DEVICES 8
#define MANY_DEVICES 64 /* the spread of fewer counts only where it is twice that assumed */
#define MIN_HOSTS 16

/* So many cases of a model show its noise, if in most the spread is so many times that assumed. */
#define MIN_POOLS 5
#define MIN_EXCESS 1.5

/* From so many devices on, their median change is taken for shared noise, up to 3 deviations. */
#define MIN_SHARING 4
#define MAX_COMMON_STEP (3 * M_SQRT2 * ASSAY_NOISE_COMMON)

/* The spread of a pool is taken from about so many differences, and from 4 for each value. */
#define DIFFERENCES 2048
#define MIN_LAGS 4
#define DEVIATION_OVER_QUARTILE 2.219 /* of the distances between normal values */

static double deviation(assay_estimate estimate)
{
    double width = fabs(log(estimate.high / estimate.low));

    return isfinite(width) ? width / (2 * Z_95) : FEW_SAMPLES;
}

/* Returns the deviation of a change between two runs; `within` is that which the samples give. */
static double deviation_of_change(double within, double noise)
{
    return hypot(RESTLESS * within, M_SQRT2 * noise);
}

/* A change of a speed's logarithm, and how well it is known. */
typedef struct {
    double step;
    double within, sigma; /* its deviation without the noise between runs, and with it */
    double slack;         /* by which it may fall short of the threshold */
    double common;        /* the part of the step that may be noise which all devices share */
} measured_step;

static assay_significance test_step(measured_step m, double threshold, size_t comparisons)
{
    assay_significance found = { ASSAY_CHANGE_UNDECIDED, expm1(m.step),
                                 expm1(m.step - Z_95 * m.sigma), expm1(m.step + Z_95 * m.sigma) };
    bool counts = fabs(found.change) + m.slack >= threshold * (1 - 1e-9);

    if (counts && erfc(copysign(1, m.step) * (m.step - m.common) / m.sigma / M_SQRT2) / 2 <
                      FALSE_ALARMS / (double)comparisons)
        found.verdict = m.step > 0 ? ASSAY_CHANGE_FASTER : ASSAY_CHANGE_SLOWER;
    else if (m.step == 0 || fabs(found.change) + Z_95 * m.within < threshold)
        found.verdict = ASSAY_CHANGE_SAME;
    return found;
}

assay_significance assay_significance_of(assay_estimate a, assay_estimate b, double noise,
                                         double threshold, size_t comparisons)
{
    double within = hypot(deviation(a), deviation(b));

    return test_step((measured_step){ log(b.median / a.median), within,
                                      .sigma = deviation_of_change(within, noise) },
                     threshold, comparisons);
}

/*
 * Returns about Student's t over the normal quantile: the factor by which a deviation that was
 * measured from few values must be widened. One degree of freedom bounds nothing.
 */
static double margin_for(double degrees)
{
    if (degrees < 2)
        return HUGE_VAL;
    return sqrt(degrees * expm1(TYPICAL_Z * TYPICAL_Z * (degrees - 1.5) / pow(degrees - 1, 2))) /
           TYPICAL_Z;
}

void assay_run_spread_add(assay_run_spread *spread, const double *logs, size_t count)
{
    double mean = 0;

    for (size_t i = 0; i < count; i++)
        mean += logs[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        spread->squares += pow(logs[i] - mean, 2);
    spread->degrees += count ? count - 1 : 0;
}

/*
 * Steady runs lower the noise as far as their number proves. Unsteady ones raise it, with a margin
 * that grows as they contradict the assumption.
 */
double assay_noise_between_runs(assay_run_spread spread, double assumed)
{
    double margin = margin_for((double)spread.degrees), measured;

    if (!spread.degrees)
        return assumed;
    measured = sqrt(spread.squares / (double)spread.degrees);
    if (measured > assumed)
        return measured * fmin(fmin(margin, MAX_MARGIN), measured / assumed);
    return isfinite(margin) ? fmin(margin * measured, assumed) : assumed;
}

/*
 * Returns the deviation of the values, from the first quartile of their distances. Unlike the
 * median deviation, that stays small when half of the devices have lost speed together.
 */
static double robust_spread(assay_arena *arena, const double *values, size_t count)
{
    size_t lags = assay_min(count / 2, assay_max(MIN_LAGS, DIFFERENCES / count));
    double *distances = assay_arena_new(arena, lags * count, sizeof *distances);

    for (size_t k = 0; k < lags; k++) {
        size_t lag = 1 + k * (count / 2) / lags;

        for (size_t i = 0; i < count; i++)
            distances[k * count + i] = fabs(values[i] - values[(i + lag) % count]);
    }
    assay_median(distances, lags * count);
    return DEVIATION_OVER_QUARTILE * distances[lags * count / 4];
}

static double step_of(const assay_paired_rate *rate)
{
    return log(rate->b.median / rate->a.median);
}

/* The devices of one host in a pool. */
typedef struct {
    size_t count, losing;
    double sum; /* of their steps */
} host_part;

typedef struct {
    assay_arena arena;
    ASSAY_MAP(host_part) hosts;
    double step, within, sigma; /* each the median over the devices */
    double spread;              /* of the devices' steps; 0 unless it is more than assumed */
    double scatter;             /* the same, however small it is */
} pool_survey;

static void survey_pool(pool_survey *s, const assay_rate_pool *pool)
{
    size_t count = pool->rates.count;
    double *steps = assay_arena_new(&s->arena, 3 * count, sizeof *steps);
    double *withins = steps + count, *sigmas = withins + count;

    for (size_t i = 0; i < count; i++) {
        const assay_paired_rate *rate = &pool->rates.items[i];
        host_part *host = ASSAY_MAP_ENSURE(&s->arena, s->hosts, rate->host);

        steps[i] = step_of(rate);
        withins[i] = hypot(deviation(rate->a), deviation(rate->b));
        sigmas[i] = deviation_of_change(withins[i], rate->noise);
        host->count++;
        host->sum += steps[i];
    }
    s->within = assay_median(withins, count);
    s->sigma = assay_median(sigmas, count);
    s->scatter = count >= MIN_DEVICES ? robust_spread(&s->arena, steps, count) : 0;
    s->spread = s->scatter > (count >= MANY_DEVICES ? 1 : 2) * s->sigma ? s->scatter : 0;
    s->step = assay_median(steps, count);
}

static bool has_few_devices(const assay_rate_pool *pool)
{
    return pool->rates.count >= MIN_DEVICES && pool->rates.count < MANY_DEVICES;
}

void assay_share_noise(assay_rate_pool *const *pools, size_t count)
{
    assay_arena arena = { 0 };
    assay_reals scatters = { 0 };
    size_t noisy = 0;
    double noise = 0;

    for (size_t i = 0; i < count; i++) {
        pool_survey s = { 0 };

        if (!has_few_devices(pools[i]))
            continue;
        survey_pool(&s, pools[i]);
        ASSAY_APPEND(&arena, scatters, s.scatter);
        noisy += s.scatter > MIN_EXCESS * s.sigma;
        assay_arena_free(&s.arena);
    }
    if (scatters.count >= MIN_POOLS && 2 * noisy > scatters.count)
        noise = assay_median(scatters.items, scatters.count) / M_SQRT2;
    for (size_t i = 0; i < count; i++) {
        ASSAY_EACH (rate, pools[i]->rates)
            rate->noise = fmax(rate->noise, has_few_devices(pools[i]) ? noise : 0);
    }
    assay_arena_free(&arena);
}

/* Returns the deviation of the pool's median, as far as the noise of devices and hosts gives it. */
static double deviation_of_median(pool_survey *s, const assay_rate_pool *pool)
{
    double of_device = fmax(s->sigma, s->spread), of_host = pool->bound_by_host ? s->sigma : 0;
    assay_reals means = { 0 };

    ASSAY_EACH_VALUE (host, s->hosts)
        ASSAY_APPEND(&s->arena, means, host->sum / (double)host->count);
    if (means.count >= MIN_HOSTS)
        of_host = robust_spread(&s->arena, means.items, means.count);
    return MEDIAN_OVER_MEAN *
           fmax(of_device / sqrt((double)pool->rates.count), of_host / sqrt((double)means.count));
}

/*
 * The slack is half a deviation. Without it, the noise that a run's devices share would put a
 * loss of 3% under a threshold of 2% in more than one comparison of 100.
 */
static assay_significance test_median(pool_survey *s, const assay_rate_pool *pool,
                                      assay_test_plan plan)
{
    double assumed = hypot(ASSAY_NOISE_COMMON, deviation_of_median(s, pool) / M_SQRT2);
    double within = MEDIAN_OVER_MEAN * fmax(s->within, s->spread) / sqrt((double)pool->rates.count);
    double sigma = fmax(within, M_SQRT2 * assay_noise_between_runs(pool->spread, assumed));

    return test_step((measured_step){ s->step, within, sigma, .slack = sigma / 2 }, plan.threshold,
                     PARTS * plan.pools);
}

/* Whether the mean step of so many devices is a loss that noise does not tell from the pool's. */
static bool is_like_pool(const pool_survey *s, double step, size_t count)
{
    return step < 0 && step - s->step < TYPICAL_Z * fmax(s->sigma, s->spread) / sqrt((double)count);
}

static bool has_half_the_loss(const pool_survey *s, const assay_paired_rate *rate)
{
    return step_of(rate) <= s->step / 2;
}

/* Marks the rates that share the pool's loss, and returns false if most do not have it. */
static bool mark_common_loss(pool_survey *s, assay_rate_pool *pool)
{
    size_t losing = 0;

    ASSAY_EACH (rate, pool->rates) {
        ASSAY_MAP_FIND(s->hosts, rate->host)->losing += has_half_the_loss(s, rate);
        losing += has_half_the_loss(s, rate);
    }
    if (2 * losing <= pool->rates.count)
        return false;
    ASSAY_EACH (rate, pool->rates) {
        const host_part *host = ASSAY_MAP_FIND(s->hosts, rate->host);

        rate->shares_loss = (has_half_the_loss(s, rate) || is_like_pool(s, step_of(rate), 1)) &&
                            (2 * host->losing >= host->count ||
                             is_like_pool(s, host->sum / (double)host->count, host->count));
    }
    return true;
}

/* What a pool shows of the noise in each of its rates. */
typedef struct {
    double noise, step, common_step;
} pool_background;

static void test_rate(assay_paired_rate *rate, pool_background pool, assay_test_plan plan)
{
    size_t comparisons = plan.pools ? PARTS * plan.rates : plan.rates;
    double within = hypot(deviation(rate->a), deviation(rate->b));
    measured_step m = { step_of(rate), within,
                        deviation_of_change(within, fmax(rate->noise, pool.noise)),
                        .common = pool.common_step };

    rate->found = test_step(m, plan.threshold, comparisons);
    rate->stands_out = rate->found.verdict == ASSAY_CHANGE_SLOWER;
    if (rate->shares_loss) {
        m.step -= pool.step;
        m.common = 0;
        rate->stands_out = test_step(m, plan.threshold, comparisons).verdict == ASSAY_CHANGE_SLOWER;
        rate->found.verdict = ASSAY_CHANGE_SLOWER;
    }
}

assay_significance assay_test_pool(assay_rate_pool *pool, assay_test_plan plan)
{
    pool_survey s = { 0 };
    assay_significance found;
    pool_background background = { 0 };

    if (pool->rates.count == 1) {
        test_rate(pool->rates.items, background, plan);
        return pool->rates.items->found;
    }
    survey_pool(&s, pool);
    found = test_median(&s, pool, plan);
    if (found.verdict == ASSAY_CHANGE_SLOWER && !mark_common_loss(&s, pool))
        found.verdict = ASSAY_CHANGE_UNDECIDED;
    /* A quartile of distances is about as exact as a deviation of a third as many values. */
    background.noise =
        s.spread / M_SQRT2 * fmin(margin_for((double)pool->rates.count / 3), MAX_MARGIN);
    background.step = s.step;
    if (pool->rates.count >= MIN_SHARING)
        background.common_step = copysign(fmin(fabs(s.step), MAX_COMMON_STEP), s.step);
    ASSAY_EACH (rate, pool->rates)
        test_rate(rate, background, plan);
    assay_arena_free(&s.arena);
    return found;
}
