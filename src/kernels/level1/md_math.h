/* The Lennard-Jones force, for kernels. The check has its own, in reference_force.c. */
#ifndef ASSAY_KERNELS_MD_MATH_H
#define ASSAY_KERNELS_MD_MATH_H

#include "kernels/level1/md_layout.h"

/*
 * With i = r^-2, a pair's force is its distance vector times i^4 (1.5 i^3 - 2). Leaving the 1.5
 * until the sum is complete saves an instruction for each pair.
 */
#define MD_STRENGTH(real, i) ((i) * (i) * ((i) * (i)) * ((i) * (i) * (i) - (real)4 / 3))
#define MD_SCALE 1.5f

/*
 * These return 1 / x. Plain division would spend more on special cases, which cannot arise, than on
 * the quotient.
 */
#if ASSAY_NVIDIA
#define md_inverse_float assay_rcp_estimate_float

/* The estimate has 20 good bits, and the correction triples them. */
ASSAY_FUNCTION double md_inverse_double(double x)
{
    double y = assay_rcp_estimate_double(x), error = fma(-x, y, 1.0);

    return fma(fma(error, error, error), y, y);
}
#else
#define md_inverse_float(x) (1 / (x))
#define md_inverse_double(x) (1 / (x))
#endif

/* Defines NAME(sum, centre, other, limit), where `limit` is the cutoff squared. */
/* NOLINTBEGIN(bugprone-macro-parentheses): three of these are types */
#define MD_DEFINE_ADD_PAIR(name, real, sum_type, point)                                            \
    ASSAY_FUNCTION void name(sum_type *sum, point centre, point other, real limit)                 \
    {                                                                                              \
        real x = centre.x - other.x, y = centre.y - other.y, z = centre.z - other.z;               \
        real square = x * x + y * y + z * z, inverse = md_inverse_##real(square);                  \
        real strength = MD_STRENGTH(real, inverse);                                                \
                                                                                                   \
        if (square < limit) {                                                                      \
            sum->x += x * strength;                                                                \
            sum->y += y * strength;                                                                \
            sum->z += z * strength;                                                                \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
