/* The types of array elements, and the outcome of comparing them with what they should be. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    ASSAY_U8,
    ASSAY_I8,
    ASSAY_U16,
    ASSAY_U32,
    ASSAY_I32,
    ASSAY_F16,
    ASSAY_F32,
    ASSAY_F64
} assay_type;

size_t assay_type_bytes(assay_type type);
double assay_type_element(assay_type type, const void *array, size_t i);

/* Stores element i of an array whose `type` is ASSAY_F32 or ASSAY_F64. */
static inline void assay_store_real(assay_type type, void *array, size_t i, double value)
{
    if (type == ASSAY_F32)
        ((float *)array)[i] = (float)value;
    else
        ((double *)array)[i] = value;
}

/* The outcome of checking some values. It starts zeroed. */
typedef struct {
    uint64_t checked, wrong;
    double error;     /* the largest; infinite after a NaN */
    double tolerance; /* the largest that was allowed */

    /* The wrong element with the lowest index. */
    uint64_t first_wrong;
    double got, expected;
} assay_check;

/* Counts one value, which is wrong unless |got - expected| / scale is within the tolerance. */
void assay_check_value(assay_check *check, uint64_t index, double got, double expected,
                       double scale, double tolerance);

/* Counts elements that must match bit for bit. `first` is the index of the first. */
void assay_check_exact(assay_check *check, assay_type type, uint64_t first, size_t count,
                       const void *got, const void *expected);

void assay_check_merge(assay_check *into, const assay_check *part);

/* IEEE binary16 on the host, which C11 lacks. Values travel as doubles. */

/* Returns the nearest binary16 value, ties to even, for |x| < 65520. */
static inline double assay_half_round(double x)
{
    const uint64_t min_exponent = 1023 - 14;
    uint64_t bits, exponent;
    double shifter;

    /* Adding 1.5 * 2^42 times x's own power of two leaves room for just ten bits of fraction. */
    memcpy(&bits, &x, sizeof bits);
    exponent = (bits >> 52) & 0x7FF;
    bits = ((exponent < min_exponent ? min_exponent : exponent) + 42) << 52 | UINT64_C(1) << 51;
    memcpy(&shifter, &bits, sizeof shifter);
    return copysign((x + shifter) - shifter, x);
}

/* Returns the encoding of a value that binary16 holds exactly. */
static inline uint16_t assay_half_bits(double x)
{
    int exponent = fabs(x) < 0x1p-14 ? -14 : ilogb(x);
    int magnitude = ((exponent + 14) << 10) + (int)ldexp(fabs(x), 10 - exponent);

    return (uint16_t)(signbit(x) ? magnitude | 0x8000 : magnitude);
}

static inline double assay_half_value(uint16_t bits)
{
    int exponent = (bits >> 10) & 31, fraction = bits & 1023;
    double magnitude = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);

    if (exponent == 31)
        magnitude = fraction ? (double)NAN : HUGE_VAL;
    return bits & 0x8000 ? -magnitude : magnitude;
}
