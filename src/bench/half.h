/* IEEE binary16 on the host, which C11 lacks. Values travel as doubles. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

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
