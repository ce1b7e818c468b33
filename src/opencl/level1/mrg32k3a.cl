#include "opencl/stream.clh"

#include "kernels/level1/rng/mrg32k3a_math.h"
#define RNG_LARGEST MRG_M1
#include "kernels/level1/rng/distributions.h"

#if ASSAY_CPU
#define LOAD_LANES(from) vload16(0, from)
#else
#define LOAD_LANES(from) (*(from))
#endif

/* The state at the start of a run of this group's tile; on a CPU, of 16 runs from that one on. */
ALWAYS_INLINE void start(mrg_term state[MRG_STATE], __global const uint *starts,
                         __global const uint *jumps, uint run)
{
    uint windows[2 * MRG_WINDOW];
    rng_words weights[MRG_STATE];

#pragma unroll
    for (int i = 0; i < 2 * MRG_WINDOW; i++)
        windows[i] = starts[(ulong)get_group_id(0) * 2 * MRG_WINDOW + i];
#pragma unroll
    for (int i = 0; i < MRG_STATE; i++)
        weights[i] = LOAD_LANES(jumps + i * MRG_RUNS + run);
    mrg_jump(state, windows, weights, MRG_M1);
    mrg_jump(state + 3, windows + MRG_WINDOW, weights + 3, MRG_M2);
}

#if ASSAY_CPU
#define GROUP 1
#define SHARED_VECTORS 1

/* Four perfect shuffles transpose a square of 16. */
ALWAYS_INLINE void transpose(uint16 rows[16])
{
#pragma unroll
    for (int round = 0; round < 4; round++) {
        uint16 mixed[16];

#pragma unroll
        for (int i = 0; i < 8; i++) {
            mixed[2 * i] = ((uint16)(rows[i].lo, rows[i + 8].lo)).s08192a3b4c5d6e7f;
            mixed[2 * i + 1] = ((uint16)(rows[i].hi, rows[i + 8].hi)).s08192a3b4c5d6e7f;
        }
#pragma unroll
        for (int i = 0; i < 16; i++)
            rows[i] = mixed[i];
    }
}

/* Each lane makes a run. */
ALWAYS_INLINE void fill(int kind, __global uint *out, __global const uint *starts,
                        __global const uint *jumps, ulong length, __local uint4 *unused)
{
    uint16 state[MRG_STATE], rows[16];

    for (uint run = 0; run < MRG_RUNS; run += 16) {
        start(state, starts, jumps, run);
        for (uint done = 0; done < MRG_RUN; done += 16) {
            for (int i = 0; i < 16; i++)
                rows[i] = mrg_next(state);
            transpose(rows);
            for (uint i = 0; i < 16; i++) {
                ulong at = (ulong)get_group_id(0) * MRG_TILE + (run + i) * MRG_RUN + done;
                uint16 samples = rng_sample16(kind, rows[i]);

                if (at + 16 <= length) {
                    STORE((__global uint16 *)(out + at), samples, 1);
                    continue;
                }
                for (; at < length; at++, samples = samples.s123456789abcdef0)
                    out[at] = samples.s0;
            }
        }
    }
}
#else
#define GROUP (ASSAY_GROUP < MRG_RUNS ? ASSAY_GROUP : MRG_RUNS)
#define VECTORS (MRG_RUN / 4) /* in a run */
#define ROW (VECTORS + 1)     /* the spare spreads a column over the banks */
#define SHARED_VECTORS (MRG_RUNS * ROW)

/* Each thread makes a run. The runs pass through local memory, to be stored in order. */
ALWAYS_INLINE void fill(int kind, __global uint *out, __global const uint *starts,
                        __global const uint *jumps, ulong length, __local uint4 *runs)
{
    ulong tile = (ulong)get_group_id(0) * MRG_TILE;
    uint me = (uint)get_local_id(0) % GROUP;
    mrg_term state[MRG_STATE];

    for (uint run = me; run < MRG_RUNS; run += GROUP) {
        start(state, starts, jumps, run);
#pragma unroll
        for (int i = 0; i < VECTORS; i++) {
            uint4 words;

            words.x = mrg_next(state);
            words.y = mrg_next(state);
            words.z = mrg_next(state);
            words.w = mrg_next(state);
            runs[run * ROW + i] = words;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (tile + MRG_TILE <= length) {
#pragma unroll 8
        for (uint done = 0; done < MRG_TILE / 4; done += GROUP)
            ((__global uint4 *)(out + tile))[done + me] =
                rng_sample4(kind, runs[done + me + (done + me) / VECTORS]);
    } else {
#pragma unroll 1
        for (uint i = me; i < length - tile; i += GROUP)
            out[tile + i] = rng_sample(kind, ((__local uint *)runs)[i + i / MRG_RUN * 4]);
    }
}
#endif

#define SEQUENTIAL(name, kind)                                                                     \
    ASSAY_KERNEL(name, GROUP, 0, MRG_TILE)                                                         \
    (__global uint * out, __global const uint *starts, __global const uint *jumps, ulong length)   \
    {                                                                                              \
        __local uint4 runs[SHARED_VECTORS];                                                        \
                                                                                                   \
        fill(kind, out, starts, jumps, length, runs);                                              \
    }

RNG_FOR_EACH_KIND(SEQUENTIAL, mrg32k3a)

/* cuRAND's samples are defined in double precision. */
#if ASSAY_FP64
ASSAY_FUNCTION uint curand_sample(int kind, uint word)
{
    if (kind == RNG_U32)
        return convert_uint_sat(word * MRG_CURAND_WORD);
    if (kind == RNG_UNIFORM)
        return as_uint((float)(word * MRG_CURAND_UNIFORM));
    return rng_sample(kind, word);
}

/* A lane for each stream. */
ALWAYS_INLINE void fill_as_curand(int kind, __global uint *out, __global const uint *starts,
                                  ulong length)
{
    uint stream = get_global_id(0) * RNG_LANES;
    mrg_term state[MRG_STATE];

    for (int i = 0; i < MRG_STATE; i++)
        state[i] = mrg_term_of(LOAD_LANES(starts + i * MRG_CURAND_STREAMS + stream));
    for (ulong at = stream; at < length; at += MRG_CURAND_STREAMS) {
        union {
            rng_words all;
            uint each[RNG_LANES];
        } words = { mrg_next(state) };

        for (int i = 0; i < RNG_LANES && at + i < length; i++)
            out[at + i] = curand_sample(kind, words.each[i]);
    }
}

#define AS_CURAND(name, kind)                                                                      \
    ASSAY_KERNEL(name, ASSAY_GROUP, 0, RNG_LANES *ASSAY_GROUP)                                     \
    (__global uint * out, __global const uint *starts, ulong length)                               \
    {                                                                                              \
        fill_as_curand(kind, out, starts, length);                                                 \
    }

RNG_FOR_EACH_KIND(AS_CURAND, mrg32k3a_curand)
#endif
