/* gemm's inputs. Each is a number that its type holds exactly, so no device rounds it. */

#include "bench/level1/gemm/gemm.h"

#define LEAST 0x1p-6 /* the least normal number of fp8 */

enum {
    FRACTION_BITS = 52, /* of a double */
    BIAS = 1023,
    BLOCK = 512 /* inputs that are made at a time */
};

ASSAY_IN_LOOP double random_real(int fraction_bits, unsigned stream, uint64_t index)
{
    double value = LEAST + (1 - LEAST) * assay_random_real(stream, index);
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    bits &= UINT64_MAX << (FRACTION_BITS - fraction_bits);
    bits |= assay_random(stream, index) << 63;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double assay_gemm_random(const assay_gemm_format *format, unsigned stream, uint64_t index)
{
    return format->exponent_bits ? random_real(format->fraction_bits, stream, index)
                                 : assay_random_nonzero(stream, index, 127);
}

/*
 * Makes `count` terms that lie `step` apart. Term k of a line is number `line * problem->k + k`, so
 * it depends on neither the layout nor, but for its last bits, the real type.
 */
ASSAY_VECTORIZED static void make_terms(const assay_gemm_format *format, bool exact, int operand,
                                        uint64_t first, uint64_t step, size_t count,
                                        double *restrict out)
{
    unsigned stream = 2u * exact + (unsigned)operand;

    if (exact) {
        for (size_t i = 0; i < count; i++)
            out[i] = 1 - 2 * (int32_t)(assay_random(stream, first + i * step) & 1);
    } else if (format->exponent_bits) {
        for (size_t i = 0; i < count; i++)
            out[i] = random_real(format->fraction_bits, stream, first + i * step);
    } else {
        for (size_t i = 0; i < count; i++)
            out[i] = assay_gemm_random(format, stream, first + i * step);
    }
}

/* Of a normal number, in a type that is laid out as IEEE 754's are. */
ASSAY_IN_LOOP unsigned encode(const assay_gemm_format *format, double value)
{
    uint64_t bits, bias = (UINT64_C(1) << format->exponent_bits) / 2 - 1, magnitude;

    memcpy(&bits, &value, sizeof bits);
    magnitude = (bits & INT64_MAX) - ((BIAS - bias) << FRACTION_BITS);
    return (unsigned)(bits >> 63 << (format->exponent_bits + format->fraction_bits) |
                      magnitude >> (FRACTION_BITS - format->fraction_bits));
}

ASSAY_VECTORIZED static void store(const assay_gemm_format *format, const double *values,
                                   size_t count, void *restrict out)
{
    const uint64_t first = 0;

    switch (format->input) {
    case ASSAY_F64:
        memcpy(out, values, count * sizeof *values);
        break;
    case ASSAY_F32:
        ASSAY_FILL_LOOP(float, values[i])
        break;
    case ASSAY_I8:
        ASSAY_FILL_LOOP(int8_t, values[i])
        break;
    case ASSAY_U8:
        ASSAY_FILL_LOOP(uint8_t, encode(format, values[i]))
        break;
    default:
        ASSAY_FILL_LOOP(uint16_t, encode(format, values[i]))
    }
}

void assay_gemm_store(const assay_gemm_format *format, double value, void *out, size_t i)
{
    store(format, &value, 1, (char *)out + i * assay_type_bytes(format->input));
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
    double values[BLOCK];

    for (size_t done = 0, length; done < count; done += length) {
        uint64_t row = (first + done) % rows, column = (first + done) / rows;

        length = assay_min(assay_min(BLOCK, rows - row), count - done);
        make_terms(problem->format, exact, operand,
                   line_is_column ? column * problem->k + row : row * problem->k + column,
                   line_is_column ? 1 : problem->k, length, values);
        store(problem->format, values, length,
              (char *)out + done * assay_type_bytes(problem->format->input));
    }
}

void assay_gemm_line(const assay_gemm_problem *problem, bool exact, int operand, uint64_t line,
                     double *out)
{
    make_terms(problem->format, exact, operand, line * problem->k, 1, problem->k, out);
}
