/*
 * What every kernel file starts from. Each is compiled once for each instruction set, so all that
 * it defines must be static. The device layer opens the parallel region and calls a kernel once
 * for each group; see launch.c for which thread takes which. Arrays start on a page.
 */
#pragma once

#include <math.h>

#include "common/backend/c_kernel.h"
#include "common/util.h"
#include "openmp/kernel_support.h"

#if ASSAY_VARIANT >= ASSAY_AVX2
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#define ASSAY_FUNCTION static inline __attribute__((always_inline, unused))
#include "kernels/portable.h"

/*
 * VECTOR_BYTES is a register's size. X86(add_ps) is the intrinsic of that width, and X86_INTEGERS
 * the type that it takes.
 */
#if ASSAY_VARIANT >= ASSAY_AVX512
#define VECTOR_BYTES 64
#define X86(name) _mm512_##name
#define X86_INTEGERS __m512i
#elif ASSAY_VARIANT == ASSAY_AVX2
#define VECTOR_BYTES 32
#define X86(name) _mm256_##name
#define X86_INTEGERS __m256i
#else
#define VECTOR_BYTES 16
#ifdef __SSE2__
#define X86(name) _mm_##name
#define X86_INTEGERS __m128i
#endif
#endif

#define LANES_32 (VECTOR_BYTES / 4)
#define LANES_64 (VECTOR_BYTES / 8)

/* A pointer to one of these vectors may read or write any array, at a multiple of VECTOR_BYTES. */
#define VECTOR __attribute__((vector_size(VECTOR_BYTES), may_alias))
typedef float vf32 VECTOR;
typedef double vf64 VECTOR;
typedef int32_t vi32 VECTOR;
typedef int64_t vi64 VECTOR;
typedef uint32_t vu32 VECTOR;
typedef uint64_t vu64 VECTOR;

/* Puts x in every lane. Subtracting zero changes no number, not even -0, so it costs nothing. */
#define SPLAT(type, x) ((x) - (type){ 0 })

/* fma_f32 and fma_f64 give a * b + c, rounded once. */
#if ASSAY_VARIANT >= ASSAY_AVX2
#define fma_f32 X86(fmadd_ps)
#define fma_f64 X86(fmadd_pd)
#elif defined(__x86_64__) && !defined(FP_FAST_FMA)
#include "openmp/soft_fma.h"
#else
ASSAY_FUNCTION vf32 fma_f32(vf32 a, vf32 b, vf32 c)
{
    return (vf32){ fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                   fmaf(a[3], b[3], c[3]) };
}

ASSAY_FUNCTION vf64 fma_f64(vf64 a, vf64 b, vf64 c)
{
    return (vf64){ fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1]) };
}
#endif

/* mad_f32 and mad_f64 give a * b + c where either rounding will do: fused only if that is fast. */
#if ASSAY_VARIANT >= ASSAY_AVX2 || defined(FP_FAST_FMA)
#define mad_f32 fma_f32
#define mad_f64 fma_f64
#else
#define mad_f32(a, b, c) ((a) * (b) + (c))
#define mad_f64(a, b, c) ((a) * (b) + (c))
#endif

/*
 * Stores a vector past the caches, which saves reading the line first. Cast other types to vu32.
 * The device layer waits for these stores before a launch ends.
 */
ASSAY_FUNCTION void store_streaming(void *to, vu32 value)
{
#ifdef X86
    X86(stream_ps)(to, (vf32)value);
#else
    *(vu32 *)to = value;
#endif
}

/*
 * Returns whether a core's prefetcher keeps too few loads in flight for one run of memory. AMD's
 * does not, and loses up to a tenth of its bandwidth to any help.
 */
ASSAY_FUNCTION bool needs_help_to_stream(void)
{
#if ASSAY_VARIANT >= ASSAY_AVX2
    return !__builtin_cpu_is("amd");
#else
    return true;
#endif
}

/*
 * The runs of memory that a kernel which only reads should take side by side, on a core that needs
 * help to stream. Streaming stores, though, slow down when interleaved.
 */
#define READ_RUNS 4

typedef struct {
    uint64_t first, end;
} share;

/* Returns this group's part of `length` items, cut between tiles. Its thread touched that first. */
ASSAY_FUNCTION share share_of(assay_group_index my, uint64_t length, uint64_t tile)
{
    uint64_t tiles = assay_divide_up(length, tile);

    return (share){ tiles * my.group / my.groups * tile,
                    assay_min(tiles * (my.group + 1) / my.groups * tile, length) };
}

/*
 * For a kernel with one group a unit that streams through arrays: runs a statement for each chunk
 * that this thread gets of `length` items. Once in a launch.
 */
#define FOR_EACH_CHUNK(chunk, my, length)                                                          \
    for (assay_chunk chunk = { (my).group, (my).groups, length, .tile = CHUNK_TILE };              \
         assay_openmp_next_chunk(&(chunk));)
#define CHUNK_TILE 16384 /* items: long enough to hide the cost of taking a chunk */

/* Prefetches what a loop will read shortly. Past the end of an array it does no harm. */
ASSAY_FUNCTION void fetch_ahead(const void *now, size_t bytes)
{
    if (!needs_help_to_stream())
        return;
    UNROLL
    for (size_t line = 0; line < bytes; line += 64)
        __builtin_prefetch((const char *)now + 1024 + line);
}
