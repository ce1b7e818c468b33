/*
 * Part of kernel.h: fused multiply-adds from SSE2, for finite numbers. On a processor without the
 * instruction, libm's are so slow that flops would time out. Rounding first "to odd", with bits to
 * spare, keeps a second rounding from differing from a single one.
 */
#pragma once

/* Returns what rounding took from `sum`, which is a + b. */
ASSAY_FUNCTION vf64 error_of_sum(vf64 a, vf64 b, vf64 sum)
{
    vf64 b_part = sum - a;

    return (a - (sum - b_part)) + (b - b_part);
}

/* Returns a + b, cut towards zero, with the last bit set if anything was cut. */
ASSAY_FUNCTION vf64 add_to_odd(vf64 a, vf64 b)
{
    vf64 sum = a + b, error = error_of_sum(a, b, sum);
    vu64 inexact = (vu64)_mm_cmpneq_pd(error, _mm_setzero_pd()) >> 63;
    vu64 too_large = ((vu64)sum ^ (vu64)error) >> 63 & inexact;

    return (vf64)(((vu64)sum - too_large) | inexact);
}

/* Computes the two low lanes. A double holds the product of two floats exactly. */
ASSAY_FUNCTION vf32 fma_of_two(vf32 a, vf32 b, vf32 c)
{
    return _mm_cvtpd_ps(add_to_odd(_mm_cvtps_pd(a) * _mm_cvtps_pd(b), _mm_cvtps_pd(c)));
}

ASSAY_FUNCTION vf32 fma_f32(vf32 a, vf32 b, vf32 c)
{
    return _mm_movelh_ps(fma_of_two(a, b, c),
                         fma_of_two(_mm_movehl_ps(a, a), _mm_movehl_ps(b, b), _mm_movehl_ps(c, c)));
}

/* Returns the leading 26 bits of x. */
ASSAY_FUNCTION vf64 upper_half(vf64 x)
{
    vf64 scaled = x * (0x1p27 + 1);

    return scaled - (scaled - x);
}

/* In fma_f64, a, b and a * b must be 0, or between 2^-900 and 2^900 in size. */
ASSAY_FUNCTION vf64 fma_f64(vf64 a, vf64 b, vf64 c)
{
    vf64 a1 = upper_half(a), a0 = a - a1, b1 = upper_half(b), b0 = b - b1;
    vf64 product = a * b, sum = product + c;
    vf64 error_of_product = a1 * b1 - product + a1 * b0 + a0 * b1 + a0 * b0;

    return sum + add_to_odd(error_of_sum(product, c, sum), error_of_product);
}
