#include "bench/check.h"

size_t assay_type_bytes(assay_type type)
{
    static const size_t bytes[] = {
        [ASSAY_U8] = 1,  [ASSAY_I8] = 1,  [ASSAY_U16] = 2, [ASSAY_U32] = 4,
        [ASSAY_I32] = 4, [ASSAY_F16] = 2, [ASSAY_F32] = 4, [ASSAY_F64] = 8
    };

    return bytes[type];
}

double assay_type_element(assay_type type, const void *array, size_t i)
{
    switch (type) {
    case ASSAY_U8:
        return ((const uint8_t *)array)[i];
    case ASSAY_I8:
        return ((const int8_t *)array)[i];
    case ASSAY_U16:
        return ((const uint16_t *)array)[i];
    case ASSAY_U32:
        return ((const uint32_t *)array)[i];
    case ASSAY_I32:
        return ((const int32_t *)array)[i];
    case ASSAY_F16:
        return assay_half_value(((const uint16_t *)array)[i]);
    case ASSAY_F32:
        return (double)((const float *)array)[i];
    default:
        return ((const double *)array)[i];
    }
}

void assay_check_merge(assay_check *into, const assay_check *part)
{
    if (part->wrong && (!into->wrong || part->first_wrong < into->first_wrong)) {
        into->first_wrong = part->first_wrong;
        into->got = part->got;
        into->expected = part->expected;
    }
    into->checked += part->checked;
    into->wrong += part->wrong;
    if (part->error > into->error)
        into->error = part->error;
    if (part->tolerance > into->tolerance)
        into->tolerance = part->tolerance;
}

void assay_check_value(assay_check *check, uint64_t index, double got, double expected,
                       double scale, double tolerance)
{
    double error = got == expected ? 0 : fabs(got - expected) / scale;
    assay_check one = {
        .checked = 1,
        .wrong = !(error <= tolerance), /* so that NaN is wrong */
        .error = isnan(error) ? HUGE_VAL : error,
        .tolerance = tolerance,
        .first_wrong = index,
        .got = got,
        .expected = expected,
    };

    assay_check_merge(check, &one);
}

void assay_check_exact(assay_check *check, assay_type type, uint64_t first, size_t count,
                       const void *got, const void *expected)
{
    size_t bytes = assay_type_bytes(type);

    if (memcmp(got, expected, count * bytes) == 0) {
        check->checked += count;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (memcmp((const char *)got + i * bytes, (const char *)expected + i * bytes, bytes) == 0)
            check->checked++;
        else /* No error is within -1, so even -0 in place of 0 is wrong. */
            assay_check_value(check, first + i, assay_type_element(type, got, i),
                              assay_type_element(type, expected, i), 1, -1);
    }
}
