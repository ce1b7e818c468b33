/* The types of array elements, and the outcome of comparing them with what they should be. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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
