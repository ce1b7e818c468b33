#include "opencl/stream.clh"

#if HAS_WARP_OPS && ASSAY_GROUP == 256 && ASSAY_FP64

#define REAL float
#define NAME(suffix) scan_fp32##suffix
#include "kernels/level1/scan.h"

#define REAL double
#define NAME(suffix) scan_fp64##suffix
#include "kernels/level1/scan.h"

#else

/*
 * OpenCL 1.2 gives groups no way to wait for each other. So each has one run of tiles: a first
 * kernel adds up the runs, and the second scans each from the sum of those before it.
 */
#define GROUP ASSAY_GROUP
#include "kernels/block_scan.h"

#define PER_UNIT (ASSAY_CPU ? 1 : 4)
#define LOADS(T) (ASSAY_CPU ? 1 : 32 / sizeof(T)) /* vectors of a thread in a tile */
#define TILE(T) (LOADS(T) * GROUP * LANES)
#define RUN_START(T, length, group)                                                                \
    (TILES_IN(length, TILE(T)) * (group) / get_num_groups(0) * TILE(T))

/* Running sums along a vector, and its last lane. */
#if ASSAY_CPU
#define ALONG(T, v)                                                                                \
    (v += (T##16)((T)0, v.s012, v.s3456, v.s789a, v.sbcde),                                        \
     v += (T##16)((T##2)0, v.s01, v.s2345, v.s6789, v.sabcd),                                      \
     v += (T##16)((T##4)0, v.lo, v.s89ab), v += (T##16)((T##8)0, v.lo))
#define LAST(v) v.sf
#else
#define ALONG(T, v) (v.y += v.x, v.z += v.y, v.w += v.z)
#define LAST(v) v.w
#endif

#define SCAN_KERNELS(name, T)                                                                      \
    DEFINE_GROUP_SCAN(name##_group, T)                                                             \
                                                                                                   \
    typedef union {                                                                                \
        WIDE(T) all;                                                                               \
        T each[LANES];                                                                             \
    } name##_vector;                                                                               \
                                                                                                   \
    ASSAY_FUNCTION WIDE(T) name##_load(__global const T *restrict in, ulong at, ulong length)      \
    {                                                                                              \
        name##_vector loaded;                                                                      \
                                                                                                   \
        if (at + LANES <= length)                                                                  \
            return *WIDE_IN(T, in + at);                                                           \
        UNROLL for (int i = 0; i < LANES; i++) loaded.each[i] = at + i < length ? in[at + i] : 0;  \
        return loaded.all;                                                                         \
    }                                                                                              \
                                                                                                   \
    ASSAY_FUNCTION void name##_store(__global T *out, ulong at, ulong length, WIDE(T) values)      \
    {                                                                                              \
        name##_vector stored = { values };                                                         \
                                                                                                   \
        if (at + LANES <= length) {                                                                \
            STORE(WIDE_OUT(T, out + at), values, 1);                                               \
            return;                                                                                \
        }                                                                                          \
        UNROLL for (int i = 0; i < LANES; i++)                                                     \
        {                                                                                          \
            if (at + i < length)                                                                   \
                out[at + i] = stored.each[i];                                                      \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    ASSAY_KERNEL(name##_sums, GROUP, PER_UNIT, TILE(T))                                            \
    (__global T * partials, __global const T *restrict in, ulong length)                           \
    {                                                                                              \
        __local T scratch[GROUP_SCAN_SCRATCH];                                                     \
        ulong end = RUN_START(T, length, get_group_id(0) + 1);                                     \
        T sum = 0;                                                                                 \
                                                                                                   \
        for (ulong first = RUN_START(T, length, get_group_id(0)); first < end; first += TILE(T)) { \
            WIDE(T) part = 0;                                                                      \
                                                                                                   \
            UNROLL for (uint k = 0; k < LOADS(T); k++) part +=                                     \
                name##_load(in, first + (k * GROUP + LOCAL_ID) * LANES, length);                   \
            ALONG(T, part);                                                                        \
            sum += LAST(part);                                                                     \
        }                                                                                          \
        name##_group(sum, scratch, &sum);                                                          \
        if (LOCAL_ID == 0)                                                                         \
            partials[get_group_id(0)] = sum;                                                       \
    }                                                                                              \
                                                                                                   \
    ASSAY_KERNEL(name, GROUP, PER_UNIT, TILE(T))                                                   \
    (__global T * out, __global const T *restrict in, ulong length, T start,                       \
     __global const T *partials, uint epoch)                                                       \
    {                                                                                              \
        /* A thread loads every GROUPth vector, and scans the sums of LOADS neighbours. */         \
        __local T scratch[GROUP_SCAN_SCRATCH], sums[(LOADS(T) + 1) * GROUP];                       \
        __local T *row = sums + LOCAL_ID * (LOADS(T) + 1);                                         \
        ulong end = RUN_START(T, length, get_group_id(0) + 1);                                     \
        T total = 0;                                                                               \
                                                                                                   \
        for (uint i = get_group_id(0) * LOCAL_ID / GROUP;                                          \
             i < get_group_id(0) * (LOCAL_ID + 1) / GROUP; i++)                                    \
            total += partials[i];                                                                  \
        name##_group(total, scratch, &total);                                                      \
        start += total;                                                                            \
        for (ulong first = RUN_START(T, length, get_group_id(0)); first < end; first += TILE(T)) { \
            WIDE(T) mine[LOADS(T)];                                                                \
            T before = 0;                                                                          \
                                                                                                   \
            UNROLL for (uint k = 0; k < LOADS(T); k++) mine[k] =                                   \
                name##_load(in, first + (k * GROUP + LOCAL_ID) * LANES, length);                   \
            UNROLL for (uint k = 0, at = LOCAL_ID; k < LOADS(T); k++, at += GROUP)                 \
            {                                                                                      \
                ALONG(T, mine[k]);                                                                 \
                sums[at + at / LOADS(T)] = LAST(mine[k]);                                          \
            }                                                                                      \
            BARRIER();                                                                             \
            for (uint k = 0; k < LOADS(T); k++)                                                    \
                before += row[k];                                                                  \
            before = start + name##_group(before, scratch, &total);                                \
            start += total;                                                                        \
            for (uint k = 0; k < LOADS(T); k++) {                                                  \
                T term = row[k];                                                                   \
                                                                                                   \
                row[k] = before;                                                                   \
                before += term;                                                                    \
            }                                                                                      \
            BARRIER();                                                                             \
            UNROLL for (uint k = 0, at = LOCAL_ID; k < LOADS(T); k++, at += GROUP)                 \
                name##_store(out, first + at * LANES, length, mine[k] + sums[at + at / LOADS(T)]); \
        }                                                                                          \
    }

SCAN_KERNELS(scan_fp32, float)
#if ASSAY_FP64
SCAN_KERNELS(scan_fp64, double)
#endif

#endif
