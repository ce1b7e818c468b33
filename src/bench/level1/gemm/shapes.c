/* gemm's shapes: the one that the user gives, and those of a sweep. */
#include "bench/level1/gemm/gemm.h"

/* The check is exact up to these: in a double for a weighted column, and in fp16 for a sum. */
#define MAX_SIDE (128 * ASSAY_KI)
#define MAX_TERMS (64 * ASSAY_KI)

enum {
    GRAIN = 16 /* every type takes sides that are multiples of this */
};

static int read_side(const char *text, size_t length, uint64_t max, uint64_t *side, assay_err *err)
{
    return assay_count_read(assay_internf("%.*s", (int)length, text), 1, max, side, err);
}

int assay_gemm_read_shape(const char *text, assay_gemm_shape *shape, assay_err *err)
{
    const char *n = strpbrk(text, "xX"), *k = n ? strpbrk(n + 1, "xX") : NULL;

    if (!k || strpbrk(k + 1, "xX"))
        assay_err_set(err, ASSAY_ERR_FAILED, "'%s' is not three numbers", text);
    else if (!read_side(text, (size_t)(n - text), MAX_SIDE, &shape->m, err) &&
             !read_side(n + 1, (size_t)(k - n - 1), MAX_SIDE, &shape->n, err) &&
             !read_side(k + 1, strlen(k + 1), MAX_TERMS, &shape->k, err))
        return 0;
    assay_err_prefix(err, "--shape");
    return assay_fail_with_remedy(err, "give MxNxK, such as 2048x2048x13312");
}

assay_gemm_shape assay_gemm_sweep(assay_plan *plan, uint64_t dimension)
{
    /* In eighths of the dimension. Long sums spread the cost of starting a tile and storing it. */
    static const assay_gemm_shape eighths[] = { { 1, 1, 1 },  { 2, 2, 2 }, { 2, 2, 13 },
                                                { 2, 2, 32 }, { 4, 4, 4 }, { 4, 4, 13 },
                                                { 8, 8, 8 } };
    uint64_t eighth = assay_divide_up(assay_divide_up(dimension, 8), GRAIN) * GRAIN;
    const assay_gemm_shape *step = &eighths[plan->step % ASSAY_COUNT_OF(eighths)];

    plan->steps = ASSAY_COUNT_OF(eighths);
    return (assay_gemm_shape){ step->m * eighth, step->n * eighth,
                               assay_min(step->k * eighth, MAX_TERMS) };
}
