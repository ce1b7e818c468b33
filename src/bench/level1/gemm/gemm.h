/* gemm's problem: C = op(A) op(B), stored by columns, on two sets of inputs. */
#pragma once

#include "bench/bench.h"
#include "common/abi/mathlib.h"

/* The plan's arrays. */
enum {
    GEMM_EXACT_C,
    GEMM_C,
    GEMM_A,
    GEMM_B,
    GEMM_EXACT_A,
    GEMM_EXACT_B
};

typedef struct {
    assay_type input, output;
    int exponent_bits, fraction_bits;     /* of an input; no exponent for an integer */
    double output_rounding, sum_rounding; /* half of the last place of 1 */
    unsigned truncates_every;             /* terms, at worst; 0 where sums are rounded to nearest */
    unsigned longest_run; /* terms, before a sum moves to fp32; 0 if it is there throughout */
    unsigned
        multiple; /* if set, the library needs the layout TN, and sides that are its multiples */
    unsigned min_capability; /* of an NVIDIA card that has the type */
} assay_gemm_format;

typedef struct {
    const assay_gemm_format *format;
    uint64_t m, n, k; /* op(A) is m by k, and op(B) is k by n */
    bool transposed[2];
} assay_gemm_problem;

const assay_gemm_format *assay_gemm_format_of(assay_precision precision);
assay_gemm_problem assay_gemm_problem_of(const assay_plan *plan);

/* shapes.c reads --shape, and has the shapes of a sweep. */

typedef struct {
    uint64_t m, n, k;
} assay_gemm_shape;

int assay_gemm_read_shape(const char *text, assay_gemm_shape *shape, assay_err *err);

/* Makes the plan a sweep of shapes that suit a cube of `dimension`, and returns this step's. */
assay_gemm_shape assay_gemm_sweep(assay_plan *plan, uint64_t dimension);

/* In inputs.c, `exact` chooses the inputs of 1 and -1, and `operand` is 0 for A and 1 for B. */

/* Returns a random input of either sign, with a full mantissa. */
double assay_gemm_random(const assay_gemm_format *format, unsigned stream, uint64_t index);

/* Writes input number `i`, which is a normal number that the type holds exactly. */
void assay_gemm_store(const assay_gemm_format *format, double value, void *out, size_t i);

/* Returns the rows of an operand as it is stored. */
uint64_t assay_gemm_stored_rows(const assay_gemm_problem *problem, int operand);

/* Writes elements of an operand as it is stored. */
void assay_gemm_fill(const assay_gemm_problem *problem, bool exact, int operand, uint64_t first,
                     size_t count, void *out);

/* Writes a row of op(A), or a column of op(B). */
void assay_gemm_line(const assay_gemm_problem *problem, bool exact, int operand, uint64_t line,
                     double *out);

/* check.c has the reference for C. */

typedef struct assay_gemm_reference assay_gemm_reference;

assay_gemm_reference *assay_gemm_prepare(const assay_gemm_problem *problem); /* to free() */

/* Checks whole columns of C. Each that is wrong counts once. */
void assay_gemm_verify(assay_gemm_reference *reference, bool exact, uint64_t first, size_t count,
                       const void *got, assay_check *check);
