/*
 * How a group of threads runs one twister, in CUDA and OpenCL C. Define GROUP first: the threads
 * in a group, a power of two up to 64.
 *
 * A group is one warp or wavefront, whose barriers cost nothing. It keeps the newest words of the
 * sequence in a ring. Every trip round the ring is unrolled, so that each place in it is a constant
 * plus the thread's number; the ring's first words are repeated behind its end for reads that run
 * over. A thread stores four neighbouring samples at once, which the memory takes 4% faster.
 */
#ifndef ASSAY_KERNELS_RNG_TWISTER_BLOCK_H
#define ASSAY_KERNELS_RNG_TWISTER_BLOCK_H

#include "kernels/level1/rng/twister_math.h"

/* A step's words do not depend on one another. A ring holds the state and at least one step. */
#define WIDEST_STEP 128
#define MT19937_STEP 128
#define MT19937_RING 1024
#define MT2203_STEP 32
#define MT2203_RING 512
#define MTGP32_STEP 128
#define MTGP32_RING 512

/* A step has at least a word for each thread. */
#define MT19937_GROUP GROUP
#define MT2203_GROUP (GROUP < MT2203_STEP ? GROUP : MT2203_STEP)

/*
 * MTGP32 needs nearly all of shared memory's bandwidth. A word comes from two pairs of neighbours,
 * so a thread makes SHARE words in a row, and loads each neighbour once. The ring is dealt out to
 * SHARE planes, which keeps the threads on different banks.
 */
#define SHARE (MTGP32_STEP / GROUP)
#define PLANE ((MTGP32_RING + MTGP32_STEP) / SHARE) /* a member's pos is at most 93 */
#define IN_PLANES(k) ((k) % SHARE * PLANE + (k) / SHARE)

ALWAYS_INLINE void copy_in(LOCAL uint32_t *to, uint32_t first, GLOBAL const uint32_t *from,
                           uint32_t count, int group, bool in_planes)
{
    UNROLL
    for (uint32_t done = 0; done < count; done += group) {
        uint32_t i = done + LOCAL_ID;

        if (i < count)
            to[in_planes ? IN_PLANES(first + i) : first + i] = from[i];
    }
}

/* Stores a thread's `count` neighbouring samples, of which the part has room for `room`. */
ALWAYS_INLINE void store_samples(GLOBAL uint32_t *to, const uint32_t *samples, int count,
                                 bool whole, int room)
{
    if (whole && count == 4) {
        STORE_STREAMING((GLOBAL uint4 *)to, samples);
        return;
    }
    UNROLL
    for (int i = 0; i < count; i++) {
        if (whole || i < room)
            to[i] = samples[i];
    }
}

/* Takes the steps of one trip round the ring. */
ALWAYS_INLINE void mt_trip(twister_mt mt, LOCAL uint32_t *ring, int ring_words, int step_words,
                           int group)
{
    LOCAL uint32_t *x = ring + LOCAL_ID;

    UNROLL
    for (int step = 0; step < ring_words; step += step_words) {
        uint32_t next[WIDEST_STEP / GROUP];

        ONE_WARP_BARRIER();
        UNROLL
        for (int i = 0; i < step_words / group; i++) {
            const uint32_t k = (step + i * group + ring_words - mt.n) % ring_words;

            next[i] = MT_TWIST(mt, assay_select_bits(x[k], x[k + 1], mt.upper), x[k + 1],
                               x[(k + mt.m) % ring_words]);
        }
        UNROLL
        for (int i = 0; i < step_words / group; i++)
            x[step + i * group] = next[i];
        if (step == 0)
            x[ring_words] = next[0];
    }
    ONE_WARP_BARRIER();
}

/* Stores the samples of the ring's words, of which the part has room for `room`. */
ALWAYS_INLINE void mt_store(int kind, GLOBAL uint32_t *to, twister_mt mt, LOCAL const uint4 *ring,
                            int ring_words, int group, bool whole, int room)
{
    UNROLL
    for (int k = 0; k < ring_words; k += 4 * group) {
        uint4 words = (ring + LOCAL_ID)[k / 4];
        uint32_t samples[4] = { words.x, words.y, words.z, words.w };

        UNROLL
        for (int i = 0; i < 4; i++) {
            MT_TEMPER(mt, samples[i]);
            samples[i] = rng_sample(kind, samples[i]);
        }
        store_samples(to + k, samples, 4, whole, room - k - 4 * (int)LOCAL_ID);
    }
}

ALWAYS_INLINE void mt_fill(int kind, GLOBAL uint32_t *out, twister_part part, twister_mt mt,
                           GLOBAL const uint32_t *state, LOCAL uint4 *ring, int ring_words,
                           int step_words, int group)
{
    copy_in((LOCAL uint32_t *)ring, ring_words - mt.n, state, mt.n, group, false);
    out += part.first + 4 * LOCAL_ID;
    for (int64_t left = (int64_t)part.count; left > 0; left -= ring_words, out += ring_words) {
        mt_trip(mt, (LOCAL uint32_t *)ring, ring_words, step_words, group);
        if (left >= ring_words)
            mt_store(kind, out, mt, ring, ring_words, group, true, 0);
        else
            mt_store(kind, out, mt, ring, ring_words, group, false, (int)left);
    }
}

typedef struct {
    uint32_t pos, sh1, sh2;
    LOCAL const uint32_t *tables;
    uint32_t entries[2]; /* the lane's entry of each table */
} mtgp32_member;

/* Looks up an index's lowest four bits. A shuffle needs no instruction to make an address. */
ALWAYS_INLINE uint32_t mtgp32_look_up(mtgp32_member member, uint32_t table, uint32_t index)
{
#if HAS_WARP_OPS && GROUP == WARP_SIZE
    return SHUFFLE(member.entries[table == MTGP32_T], index);
#else
    return member.tables[table + index % 16];
#endif
}

/* Makes the thread's words of the step at place `step` of the ring, and their samples. */
ALWAYS_INLINE void mtgp32_step(int kind, uint32_t *samples, LOCAL uint32_t *ring, uint32_t step,
                               mtgp32_member member)
{
    const uint32_t oldest = (step + MTGP32_RING - MTGP32_N) % MTGP32_RING;
    const uint32_t lead = (MTGP32_RING - MTGP32_N) % MTGP32_STEP;
    LOCAL uint32_t *x = ring + LOCAL_ID, *from = x + (oldest - lead) / SHARE;
    uint32_t words[SHARE + 1], helpers[SHARE + 1];

    ONE_WARP_BARRIER();
    UNROLL
    for (uint32_t i = 0; i <= SHARE; i++) {
        words[i] = from[IN_PLANES(lead + i)];
        helpers[i] = from[IN_PLANES(lead + i + member.pos - 1)];
    }
    UNROLL
    for (uint32_t i = 0; i < SHARE; i++) {
        uint32_t word = MTGP32_MIX(words[i], words[i + 1], helpers[i + 1], member.sh1, member.sh2);

        word ^= mtgp32_look_up(member, MTGP32_R, word);
        x[IN_PLANES(step + i)] = word;
        if (step == 0)
            x[IN_PLANES(MTGP32_RING + i)] = word;
        MTGP32_FOLD(helpers[i]);
        samples[i] = rng_sample(kind, word ^ mtgp32_look_up(member, MTGP32_T, helpers[i]));
    }
}

ALWAYS_INLINE void mtgp32_store(GLOBAL uint32_t *to, const uint32_t *samples, bool in_turns,
                                bool whole, int room)
{
    UNROLL
    for (int k = 0; k < MTGP32_RING; k += MTGP32_STEP)
        store_samples(to + twister_place(k, in_turns), samples + k / GROUP, SHARE, whole,
                      room - k - SHARE * (int)LOCAL_ID);
}

ALWAYS_INLINE void mtgp32_fill(int kind, bool in_turns, GLOBAL uint32_t *out, twister_part part,
                               GLOBAL const uint32_t *record, LOCAL uint32_t *ring,
                               LOCAL uint32_t *tables)
{
    const mtgp32_member member = { record[MTGP32_POS],
                                   record[MTGP32_SH1],
                                   record[MTGP32_SH2],
                                   tables,
                                   { record[MTGP32_R + LOCAL_ID % 16],
                                     record[MTGP32_T + LOCAL_ID % 16] } };

    copy_in(tables, 0, record, MTGP32_POS, GROUP, false);
    copy_in(ring, MTGP32_RING - MTGP32_N, record + MTGP32_CONSTANTS, MTGP32_N, GROUP, true);
    out += part.first + SHARE * LOCAL_ID;
    for (int64_t left = (int64_t)part.count; left > 0; left -= MTGP32_RING) {
        uint32_t samples[MTGP32_RING / GROUP];

        UNROLL
        for (int k = 0; k < MTGP32_RING; k += MTGP32_STEP)
            mtgp32_step(kind, samples + k / GROUP, ring, k, member);
        if (left >= MTGP32_RING)
            mtgp32_store(out, samples, in_turns, true, 0);
        else
            mtgp32_store(out, samples, in_turns, false, (int)left);
        out += twister_place(MTGP32_RING, in_turns);
    }
}

#define DEFINE_MT(name, kind, FAMILY, constants)                                                   \
    ASSAY_KERNEL(name, FAMILY##_GROUP, 0, 1)(TWISTER_ARGUMENTS)                                    \
    {                                                                                              \
        SHARED uint4 ring[(FAMILY##_RING + FAMILY##_GROUP + 3) / 4];                               \
        GLOBAL const uint32_t *record = MY_RECORD(MT_CONSTANTS + FAMILY##_N);                      \
                                                                                                   \
        mt_fill(kind, out, MY_PART(false), constants, record + MT_CONSTANTS, ring, FAMILY##_RING,  \
                FAMILY##_STEP, FAMILY##_GROUP);                                                    \
    }

#define DEFINE_MTGP(name, kind, in_turns)                                                          \
    ASSAY_KERNEL(name, GROUP, 0, 1)(TWISTER_ARGUMENTS)                                             \
    {                                                                                              \
        SHARED uint32_t ring[SHARE * PLANE], tables[MTGP32_POS];                                   \
                                                                                                   \
        mtgp32_fill(kind, in_turns, out, MY_PART(in_turns),                                        \
                    MY_RECORD(MTGP32_CONSTANTS + MTGP32_N), ring, tables);                         \
    }

#endif
