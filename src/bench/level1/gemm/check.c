/*
 * gemm's check, in quadratic time. For random weights w, each column c of C, with its column b of
 * op(B), must have w.c = (w op(A)).b. The weights are whole numbers, small enough for a double to
 * hold that exactly where the inputs are whole.
 */
#include <stdatomic.h>

#include "bench/level1/gemm/gemm.h"

#define DEVIATIONS 8 /* times the error that rounding typically leaves, which is allowed */

enum {
    WEIGHT_STREAM = 4,
    WEIGHT = 1 << 19, /* a weight is from one to two times this, of either sign */
    PARTS = 32,       /* of A's rows; a fixed number, so that the sums' order is fixed too */
    GRAIN = 64,
    LANES = 16, /* sums that go on side by side */
    RUN = 16 * LANES
};

struct assay_gemm_reference {
    assay_gemm_problem problem;
    double weight_norm;
    atomic_ullong searched[2]; /* the lowest column so far whose elements were computed */
    double *weights, *projections[2];
    double numbers[];
};

struct projecting {
    const assay_gemm_reference *reference;
    bool exact;
    double *parts; /* of w op(A); the first ends up as the whole */
};

/* In runs: added in one line, the host's rounding would outweigh the device's in fp64. */
ASSAY_VECTORIZED static double dot(const double *a, const double *b, uint64_t count)
{
    double sums[LANES] = { 0 }, sum = 0;
    uint64_t whole = count / LANES * LANES;

    for (uint64_t first = 0; first < whole; first += RUN) {
        double parts[LANES] = { 0 };

        for (uint64_t i = first; i < assay_min(first + RUN, whole); i += LANES) {
            for (size_t lane = 0; lane < LANES; lane++)
                parts[lane] += a[i + lane] * b[i + lane];
        }
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += parts[lane];
    }
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane] + (whole + lane < count ? a[whole + lane] * b[whole + lane] : 0);
    return sum;
}

ASSAY_VECTORIZED static void weigh_rows(void *context, uint64_t first, uint64_t count)
{
    const struct projecting *work = context;
    const assay_gemm_reference *reference = work->reference;
    uint64_t terms = reference->problem.k;
    double *row = assay_new(terms, sizeof *row);

    for (uint64_t part = first; part < first + count; part++) {
        for (uint64_t i = part; i < reference->problem.m; i += PARTS) {
            double weight = reference->weights[i], *sums = work->parts + part * terms;

            assay_gemm_line(&reference->problem, work->exact, 0, i, row);
            for (uint64_t k = 0; k < terms; k++)
                sums[k] += weight * row[k];
        }
    }
    free(row);
}

static void project_columns(void *context, uint64_t first, uint64_t count)
{
    const struct projecting *work = context;
    const assay_gemm_reference *reference = work->reference;
    uint64_t terms = reference->problem.k;
    double *column = assay_new(terms, sizeof *column);

    for (uint64_t j = first; j < first + count; j++) {
        assay_gemm_line(&reference->problem, work->exact, 1, j, column);
        reference->projections[work->exact][j] = dot(work->parts, column, terms);
    }
    free(column);
}

static void project(assay_gemm_reference *reference, bool exact)
{
    uint64_t n = reference->problem.n, terms = reference->problem.k;
    struct projecting work = { reference, exact, assay_new(PARTS * terms, sizeof(double)) };

    reference->projections[exact] = reference->numbers + reference->problem.m + exact * n;
    atomic_init(&reference->searched[exact], n);
    assay_parallel_for(PARTS, 1, weigh_rows, &work);
    for (uint64_t i = terms; i < PARTS * terms; i++)
        work.parts[i % terms] += work.parts[i];
    assay_parallel_for(n, GRAIN, project_columns, &work);
    free(work.parts);
}

assay_gemm_reference *assay_gemm_prepare(const assay_gemm_problem *problem)
{
    assay_gemm_reference *reference =
        assay_new(1, sizeof *reference + (problem->m + 2 * problem->n) * sizeof(double));

    reference->problem = *problem;
    reference->weights = reference->numbers;
    for (uint64_t i = 0; i < problem->m; i++) {
        int32_t offset = assay_random_nonzero(WEIGHT_STREAM, i, WEIGHT);

        reference->weights[i] = offset + (offset < 0 ? -WEIGHT : WEIGHT);
    }
    reference->weight_norm = sqrt(dot(reference->weights, reference->weights, problem->m));
    project(reference, false);
    project(reference, true);
    return reference;
}

/*
 * As a share of a typical element of C. Errors of rounding to nearest add up as a random walk, and
 * those of truncating in a straight line.
 */
static double tolerance_of(const assay_gemm_problem *problem)
{
    const assay_gemm_format *format = problem->format;
    double n =
        (double)assay_min(problem->k, format->longest_run ? format->longest_run : UINT64_MAX);
    double roundings = sqrt(n) + (format->truncates_every ? n / format->truncates_every : 0);

    return DEVIATIONS * (format->output_rounding + roundings * format->sum_rounding);
}

/* Computes a wrong column in full, to name its worst element. That too takes quadratic time. */
static void find_worst(const assay_gemm_problem *problem, bool exact, uint64_t j, const void *got,
                       assay_check *found)
{
    uint64_t m = problem->m, terms = problem->k;
    double *row = assay_new(2 * terms, sizeof *row), *column = row + terms, worst = -1;

    assay_gemm_line(problem, exact, 1, j, column);
    for (uint64_t i = 0; i < m && !isnan(worst); i++) {
        double value = assay_type_element(problem->format->output, got, i), expected;

        assay_gemm_line(problem, exact, 0, i, row);
        expected = dot(row, column, terms);
        if (!(fabs(value - expected) <= worst)) {
            worst = fabs(value - expected);
            found->first_wrong = j * m + i;
            found->got = value;
            found->expected = expected;
        }
    }
    free(row);
}

/* Only the first wrong column is reported, so later ones need no search. */
static bool is_lowest(atomic_ullong *lowest, uint64_t column)
{
    unsigned long long seen = atomic_load(lowest);

    while (column <= seen) {
        if (atomic_compare_exchange_weak(lowest, &seen, column))
            return true;
    }
    return false;
}

/* Reads a column as doubles, and returns whether any has a fraction. */
ASSAY_VECTORIZED static bool read_column(assay_type type, const void *got, uint64_t count,
                                         double *restrict values)
{
    const double rounder = 0x1.8p52;
    uint64_t whole = 0;

    if (type == ASSAY_F32) {
        for (uint64_t i = 0; i < count; i++)
            values[i] = (double)((const float *)got)[i];
    } else {
        for (uint64_t i = 0; i < count; i++)
            values[i] = assay_type_element(type, got, i);
    }
    for (uint64_t i = 0; i < count; i++)
        whole += values[i] + rounder - rounder == values[i];
    return whole < count;
}

static void verify_column(assay_gemm_reference *reference, bool exact, uint64_t j, const void *got,
                          assay_check *check)
{
    const assay_gemm_problem *problem = &reference->problem;
    bool whole = exact || !problem->format->exponent_bits;
    /* An input's mean square is a third. Whole numbers are checked in units of one. */
    double typical = whole ? 1 : sqrt((double)problem->k) / 3;
    double *values = assay_new(problem->m, sizeof *values);
    bool fractional = read_column(problem->format->output, got, problem->m, values);
    assay_check column = { 0 };

    assay_check_value(&column, j * problem->m, dot(reference->weights, values, problem->m),
                      reference->projections[exact][j], typical * reference->weight_norm,
                      whole ? 0 : tolerance_of(problem));
    free(values);
    column.checked = problem->m;
    column.wrong |= whole && fractional; /* a wrong last bit would be lost in the sum */
    if (column.wrong && is_lowest(&reference->searched[exact], j))
        find_worst(problem, exact, j, got, &column);
    assay_check_merge(check, &column);
}

void assay_gemm_verify(assay_gemm_reference *reference, bool exact, uint64_t first, size_t count,
                       const void *got, assay_check *check)
{
    uint64_t m = reference->problem.m;
    size_t size = assay_type_bytes(reference->problem.format->output);

    for (uint64_t at = 0; at < count; at += m)
        verify_column(reference, exact, (first + at) / m, (const char *)got + at * size, check);
}
