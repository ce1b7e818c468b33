/*
 * A prefix sum over the threads of a group, for CUDA and OpenCL C. A kernel's file first defines
 * GROUP, their number: a power of two up to 512.
 */
#ifndef ASSAY_KERNELS_BLOCK_SCAN_H
#define ASSAY_KERNELS_BLOCK_SCAN_H

/* A few threads go along a run of values each. The gap after a run spreads them over the banks. */
#define SCAN_RUN (GROUP < 16 ? GROUP : 16)
#define SCAN_RUNS (GROUP / SCAN_RUN)
#define GROUP_SCAN_SCRATCH (GROUP + SCAN_RUNS)

/*
 * Defines NAME(value, room, &total): the sum of the values of the threads before this one. Every
 * thread must call it, and a barrier must come before `scratch` is used again. The loops are
 * unrolled only by four, as callers need their registers.
 */
#define DEFINE_GROUP_SCAN(name, type)                                                              \
    ASSAY_FUNCTION type name(type value, LOCAL type *scratch, type *total)                         \
    {                                                                                              \
        type before, sum = 0;                                                                      \
                                                                                                   \
        scratch[LOCAL_ID + LOCAL_ID / SCAN_RUN] = value;                                           \
        BARRIER();                                                                                 \
        if (LOCAL_ID < SCAN_RUNS) {                                                                \
            LOCAL type *run = scratch + LOCAL_ID * (SCAN_RUN + 1);                                 \
            type so_far = 0;                                                                       \
                                                                                                   \
            UNROLL_BY(4)                                                                           \
            for (uint32_t i = 0; i < SCAN_RUN; i++) {                                              \
                type term = run[i];                                                                \
                                                                                                   \
                run[i] = so_far;                                                                   \
                so_far += term;                                                                    \
            }                                                                                      \
            run[SCAN_RUN] = so_far;                                                                \
        }                                                                                          \
        BARRIER();                                                                                 \
        before = scratch[LOCAL_ID + LOCAL_ID / SCAN_RUN];                                          \
        UNROLL_BY(4)                                                                               \
        for (uint32_t run = 0; run < SCAN_RUNS; run++) {                                           \
            before += run == LOCAL_ID / SCAN_RUN ? sum : 0;                                        \
            sum += scratch[run * (SCAN_RUN + 1) + SCAN_RUN];                                       \
        }                                                                                          \
        *total = sum;                                                                              \
        return before;                                                                             \
    }

#endif
