/* The kinds of sample that each engine gives. Valid as C, CUDA and OpenCL C. */
#ifndef ASSAY_KERNELS_RNG_SAMPLE_TYPES_H
#define ASSAY_KERNELS_RNG_SAMPLE_TYPES_H

enum {
    RNG_U32,
    RNG_UNIFORM,
    RNG_NORMAL,
    RNG_KINDS
};

/* Defines an engine's three kernels, given a macro that defines one from its name and kind. */
#define RNG_FOR_EACH_KIND(DEFINE, prefix)                                                          \
    DEFINE(prefix##_u32, RNG_U32)                                                                  \
    DEFINE(prefix##_uniform, RNG_UNIFORM)                                                          \
    DEFINE(prefix##_normal, RNG_NORMAL)

#endif
