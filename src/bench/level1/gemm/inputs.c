/* gemm's inputs. Each is a number that its type holds exactly, so no device rounds it. */

#include "bench/level1/gemm/gemm.h"

#define LEAST 0x1p-6 /* the least normal number of fp8 */

enum {
    FRACTION_BITS = 52, /* of a double */
    BIAS = 1023
};

double assay_gemm_random(const assay_gemm_format *format, unsigned stream, uint64_t index)
{
    double value = LEAST + (1 - LEAST) * assay_random_real(stream, index);
    uint64_t bits;

    if (!format->exponent_bits)
        return assay_random_nonzero(stream, index, 127);
    memcpy(&bits, &value, sizeof bits);
    bits &= UINT64_MAX << (FRACTION_BITS - format->fraction_bits);
    bits |= assay_random(stream, index) << 63;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Term k of a line depends on neither the layout nor, but for its last bits, the real type. */
static double element(const assay_gemm_problem *problem, bool exact, int operand, uint64_t line,
                      uint64_t k)
{
    unsigned stream = 2u * exact + (unsigned)operand;
    uint64_t index = line * problem->k + k;

    if (exact)
        return assay_random(stream, index) & 1 ? -1 : 1;
    return assay_gemm_random(problem->format, stream, index);
}

/* Of a normal number, in a type that is laid out as IEEE 754's are. */
static unsigned encode(const assay_gemm_format *format, double value)
{
    uint64_t bits, bias = (UINT64_C(1) << format->exponent_bits) / 2 - 1, magnitude;

    memcpy(&bits, &value, sizeof bits);
    magnitude = (bits & INT64_MAX) - ((BIAS - bias) << FRACTION_BITS);
    return (unsigned)(bits >> 63 << (format->exponent_bits + format->fraction_bits) |
                      magnitude >> (FRACTION_BITS - format->fraction_bits));
}

void assay_gemm_store(const assay_gemm_format *format, double value, void *out, size_t i)
{
    switch (format->input) {
    case ASSAY_F64:
    case ASSAY_F32:
        assay_store_real(format->input, out, i, value);
        break;
    case ASSAY_I8:
        ((int8_t *)out)[i] = (int8_t)value;
        break;
    case ASSAY_U8:
        ((uint8_t *)out)[i] = (uint8_t)encode(format, value);
        break;
    default:
        ((uint16_t *)out)[i] = (uint16_t)encode(format, value);
    }
}

uint64_t assay_gemm_stored_rows(const assay_gemm_problem *problem, int operand)
{
    if (problem->transposed[operand] == (operand == 0))
        return problem->k;
    return operand == 0 ? problem->m : problem->n;
}

void assay_gemm_fill(const assay_gemm_problem *problem, bool exact, int operand, uint64_t first,
                     size_t count, void *out)
{
    bool line_is_column = problem->transposed[operand] == (operand == 0);
    uint64_t rows = assay_gemm_stored_rows(problem, operand);
    uint64_t row = first % rows, column = first / rows;

    for (size_t i = 0; i < count; i++) {
        assay_gemm_store(problem->format,
                         element(problem, exact, operand, line_is_column ? column : row,
                                 line_is_column ? row : column),
                         out, i);
        if (++row == rows) {
            row = 0;
            column++;
        }
    }
}

void assay_gemm_line(const assay_gemm_problem *problem, bool exact, int operand, uint64_t line,
                     double *out)
{
    for (uint64_t k = 0; k < problem->k; k++)
        out[k] = element(problem, exact, operand, line, k);
}
