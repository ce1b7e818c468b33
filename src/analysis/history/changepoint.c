#include "analysis/history/changepoint.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/stats.h"
#include "common/util.h"

#define MIN_NOISE 0.0025  /* rates that repeat better than this still move with the room */
#define USUAL_NOISE 0.005 /* assumed of a short series, with the weight of PRIOR_RUNS runs */
#define PRIOR_RUNS 2.0
#define FALSE_ALARMS 2e-4 /* aimed at, for each series */

enum {
    WINDOW = 2 * ASSAY_TREND_LEVEL_RUNS - 1,
    SLOPE_RUNS = ASSAY_TREND_MIN_RUNS,
    MAX_STAIRS = 5 /* pieces that may turn out to be one drift */
};

/* The runs from `start` to before `end`, as a straight line through their middle. */
typedef struct {
    size_t start, end;
    double mean, slope;
    double cost; /* the squared residuals */
} piece;

typedef struct {
    size_t count;
    double *y;                 /* logarithms, less the first; odd runs replaced */
    double *sum, *moment, *sq; /* of y, i * y and y * y, over the runs before each index */
    double noise;
    double penalty; /* by which a further piece or slope must lower the cost */
    double least;   /* the threshold, as a logarithm */
} series;

/* From the differences of neighbours, less those so large that they are steps or odd runs. */
static void estimate_noise(series *s, double within)
{
    size_t count = s->count - 1, kept = 0;
    double *gaps = assay_new(count, sizeof *gaps), prior = fmax(within, USUAL_NOISE);
    double most, squares = 0, freedom;

    for (size_t i = 0; i < count; i++)
        gaps[i] = fabs(s->y[i + 1] - s->y[i]);
    most = 5 * fmax(assay_median(gaps, count), prior);
    for (; kept < count && gaps[kept] <= most; kept++)
        squares += gaps[kept] * gaps[kept] / 2;
    free(gaps);
    s->noise = sqrt((squares + PRIOR_RUNS * prior * prior) / ((double)kept + PRIOR_RUNS));
    s->noise = fmax(s->noise, MIN_NOISE);
    /* Student's t, squared, at the odds that are left for each place of a change. */
    freedom = (double)kept + 2 * PRIOR_RUNS;
    s->penalty = s->noise * s->noise * freedom *
                 (pow(0.1 * (double)s->count / FALSE_ALARMS, 2 / freedom) - 1);
}

/* The median of the runs nearest to one, which follows a level but not an odd run or two. */
static double nearby(const double *y, size_t count, size_t run)
{
    size_t width = assay_min(count, WINDOW);
    size_t start = assay_min(run - assay_min(run, WINDOW / 2), count - width);
    double window[WINDOW];

    memcpy(window, y + start, width * sizeof *y);
    return assay_median(window, width);
}

static void take_sums(series *s, const double *raw)
{
    for (size_t i = 0; i < s->count; i++) {
        double usual = nearby(raw, s->count, i);

        s->y[i] = fabs(raw[i] - usual) > 3 * s->noise ? usual : raw[i];
        s->sum[i + 1] = s->sum[i] + s->y[i];
        s->moment[i + 1] = s->moment[i] + (double)i * s->y[i];
        s->sq[i + 1] = s->sq[i] + s->y[i] * s->y[i];
    }
}

/* A level, or a slope where that earns its penalty, which the cost then includes. */
static piece fit(const series *s, size_t start, size_t end)
{
    double n = (double)(end - start), sum = s->sum[end] - s->sum[start];
    double lean = s->moment[end] - s->moment[start] - (double)(start + end - 1) / 2 * sum;
    double spread = n * (n * n - 1) / 12;
    piece level = { start, end, sum / n, 0, s->sq[end] - s->sq[start] - sum * sum / n };

    if (end - start >= SLOPE_RUNS && lean * lean / spread > s->penalty) {
        level.slope = lean / spread;
        level.cost += s->penalty - lean * lean / spread;
    }
    return level;
}

static double value_at(const piece *p, size_t run)
{
    return p->mean + p->slope * ((double)run - (double)(p->start + p->end - 1) / 2);
}

/* The cheapest division into pieces. Gives their count, and the pieces in order. */
static size_t divide(const series *s, piece *pieces)
{
    double *best = assay_new(s->count + 1, sizeof *best);
    size_t *starts = assay_new(s->count + 1, sizeof *starts), count = 0;

    for (size_t end = 1; end <= s->count; end++) {
        best[end] = fit(s, 0, end).cost;
        for (size_t start = ASSAY_TREND_LEVEL_RUNS; start + ASSAY_TREND_LEVEL_RUNS <= end;
             start++) {
            double cost = best[start] + s->penalty + fit(s, start, end).cost;

            if (cost < best[end]) {
                best[end] = cost;
                starts[end] = start;
            }
        }
    }
    for (size_t end = s->count; end; end = starts[end])
        count++;
    for (size_t end = s->count, i = count; end; end = starts[end])
        pieces[--i] = fit(s, starts[end], end);
    free(starts);
    free(best);
    return count;
}

/* Fits a level that bends into a slope, and gives its cost. */
static double fit_bend(const series *s, size_t start, size_t end, assay_changepoint *drift)
{
    double n = (double)(end - start), mean = (s->sum[end] - s->sum[start]) / n, most = -1;

    *drift = (assay_changepoint){ .kind = ASSAY_SHIFT_DRIFT, .last = end - 1 };
    for (size_t bend = start; bend + ASSAY_TREND_LEVEL_RUNS < end; bend++) {
        double m = (double)(end - 1 - bend), rise = m * (m + 1) / 2;
        double spread = rise * (2 * m + 1) / 3 - rise * rise / n;
        double lean = s->moment[end] - s->moment[bend] -
                      (double)bend * (s->sum[end] - s->sum[bend]) - rise * mean;

        if (lean * lean / spread > most) {
            double slope = lean / spread;

            most = lean * lean / spread;
            drift->first = bend + 1;
            drift->doubt = (size_t)fmin(ceil(s->noise / fabs(slope)), n);
            drift->from = mean - slope * rise / n;
            drift->to = drift->from + slope * m;
        }
    }
    return s->sq[end] - s->sq[start] - n * mean * mean - most + s->penalty;
}

static void add(assay_trend *trend, const series *s, assay_changepoint shift)
{
    if (fabs(shift.to - shift.from) < s->least)
        return;
    trend->shifts = assay_resize(trend->shifts, trend->count + 1, sizeof shift);
    trend->shifts[trend->count++] = shift;
}

/* The variance of a piece's value at either of its ends, in units of one run's. */
static double looseness(const piece *p)
{
    return (p->slope != 0 ? 4 : 1) / (double)(p->end - p->start);
}

static void add_step(assay_trend *trend, const series *s, const piece *before, const piece *after)
{
    double from = value_at(before, before->end - 1), to = value_at(after, after->start);
    double gap = fabs(to - from) - fabs(before->slope) - fabs(after->slope);
    double doubt = fmin(pow(3 * s->noise / (to - from), 2), (double)s->count);
    bool levels = before->slope == 0 && after->slope == 0;

    if (levels || (gap > 0 && gap * gap > s->penalty * (looseness(before) + looseness(after))))
        add(trend, s,
            (assay_changepoint){ ASSAY_SHIFT_STEP, after->start, after->start, (size_t)doubt, from,
                                 to });
}

/* Adds the drift, if any, that explains the most pieces from `first` on. Returns the last one. */
static const piece *add_drift(assay_trend *trend, const series *s, const piece *first,
                              const piece *end)
{
    const piece *last = first;
    double cost = first->cost;
    assay_changepoint drift, longer;

    fit_bend(s, first->start, first->end, &drift);
    for (const piece *p = first + 1; p < end && p - first < MAX_STAIRS; p++) {
        cost += s->penalty + p->cost;
        if (fit_bend(s, first->start, p->end, &longer) < cost) {
            drift = longer;
            last = p;
        }
    }
    if (last > first || first->slope != 0)
        add(trend, s, drift);
    return last;
}

/* Returns the level at which the series ends. */
static double add_pieces(assay_trend *trend, const series *s)
{
    piece *pieces = assay_new(s->count, sizeof *pieces), *end = pieces + divide(s, pieces);
    double level = value_at(end - 1, s->count - 1);

    for (const piece *p = pieces; p < end; p = add_drift(trend, s, p, end) + 1) {
        if (p > pieces)
            add_step(trend, s, p - 1, p);
    }
    free(pieces);
    if (trend->count && trend->shifts[trend->count - 1].last == s->count - 1)
        return trend->shifts[trend->count - 1].to;
    return level;
}

static void add_latest(assay_trend *trend, const series *s, const double *raw, double level)
{
    size_t last = s->count - 1, first = s->count;
    double bound = fmax(sqrt(s->penalty), s->least);

    while (first + ASSAY_TREND_LEVEL_RUNS > s->count + 1 &&
           (raw[first - 1] - level) * copysign(1, raw[last] - level) > bound)
        first--;
    if (first <= last)
        add(trend, s, (assay_changepoint){ ASSAY_SHIFT_LATEST, first, last, 0, level, raw[last] });
}

assay_trend assay_trend_of(const double *values, size_t count, double within, double threshold)
{
    size_t skipped = count - assay_min(count, ASSAY_TREND_MAX_RUNS), n = count - skipped;
    series s = { .count = n, .least = log1p(threshold) };
    assay_trend trend = { 0 };
    double *raw;

    if (n <= ASSAY_TREND_LEVEL_RUNS)
        return trend;
    raw = assay_new(5 * (n + 1), sizeof *raw);
    s.y = raw + (n + 1);
    s.sum = s.y + (n + 1);
    s.moment = s.sum + (n + 1);
    s.sq = s.moment + (n + 1);
    for (size_t i = 0; i < n; i++)
        raw[i] = s.y[i] = log(values[skipped + i]) - log(values[skipped]);
    estimate_noise(&s, within);
    take_sums(&s, raw);
    add_latest(&trend, &s, raw, add_pieces(&trend, &s));
    free(raw);
    trend.noise = s.noise;
    for (size_t i = 0; i < trend.count; i++) {
        assay_changepoint *shift = &trend.shifts[i];

        shift->first += skipped;
        shift->last += skipped;
        shift->from = values[skipped] * exp(shift->from);
        shift->to = values[skipped] * exp(shift->to);
    }
    return trend;
}
