/* A group extends one twister's sequence by a batch, and then moves the state back to the start. */
#include "openmp/level1/rng_distributions.h"

#include "kernels/level1/rng/twister_math.h"

enum {
    BATCH = 2048 / LANES_32 /* vectors */
};

/* The vectors for a state. It ends where they do, so that new words are stored aligned. */
#define HISTORY(n) (((n) + LANES_32 - 1) / LANES_32)
#define SLACK(n) (HISTORY(n) * LANES_32 - (n))

ASSAY_FUNCTION void load_state(vu32 *x, const uint32_t *state, uint32_t n)
{
    x[0] = (vu32){ 0 };
    memcpy((uint32_t *)x + SLACK(n), state, n * sizeof *state);
}

/* A load across two recent stores would wait for both to reach the cache. */
ASSAY_FUNCTION vu32 words_at(const vu32 *x, uint32_t word)
{
    x += word / LANES_32;
    return word % LANES_32 ? slide(x[0], x[1], word % LANES_32) : x[0];
}

/* Stores words from number i of a part on, as far as the part has them. */
ASSAY_FUNCTION void store_words(int kind, bool in_turns, uint32_t *out, twister_part part,
                                uint64_t i, vu32 words[BATCH_VECTORS])
{
    make_samples(kind, words);
    store_samples(out + part.first + twister_place(i, in_turns), part.count - i, 0, words,
                  BATCH_VECTORS);
}

ASSAY_FUNCTION void mt_fill(int kind, uint32_t *out, twister_part part, twister_mt mt,
                            const uint32_t *state, vu32 *history)
{
    load_state(history, state, mt.n);
    for (uint64_t done = 0; done < part.count;) {
        for (vu32 *x = history; x < history + BATCH && done < part.count; done += BATCH_WORDS) {
            vu32 words[BATCH_VECTORS];

            FOR_EACH_VECTOR (i) {
                words[i] = MT_NEXT(mt, words_at(x, SLACK(mt.n)), words_at(x, SLACK(mt.n) + 1),
                                   words_at(x, SLACK(mt.n) + mt.m));
                x++ [HISTORY(mt.n)] = words[i];
                MT_TEMPER(mt, words[i]);
            }
            store_words(kind, false, out, part, done, words);
        }
        if (done < part.count)
            memcpy(history, history + BATCH, HISTORY(mt.n) * sizeof *history);
    }
}

/* Entries of a table of 16 words, by the low four bits of each index. */
ASSAY_FUNCTION vu32 look_up(const uint32_t *table, vu32 index)
{
#if VECTOR_BYTES == 64
    return (vu32)_mm512_permutexvar_epi32((__m512i)index, (__m512i)load_words(table));
#elif VECTOR_BYTES == 32
    /* The tables are linear in their index. */
    return (vu32)_mm256_permutevar8x32_epi32((__m256i)load_words(table), (__m256i)index) ^
           ((vu32)((vi32)(index << 28) >> 31) & table[8]);
#else
    UNROLL
    for (int i = 0; i < LANES_32; i++)
        index[i] = table[index[i] % 16];
    return index;
#endif
}

ASSAY_FUNCTION void mtgp32_fill(int kind, bool in_turns, uint32_t *out, twister_part part,
                                const uint32_t *record)
{
    const uint32_t pos = record[MTGP32_POS];
    const vu32 sh1 = SPLAT(vu32, record[MTGP32_SH1]);
    const vu32 sh2 = SPLAT(vu32, record[MTGP32_SH2]);
    vu32 history[HISTORY(MTGP32_N) + BATCH];
    uint32_t tables[MTGP32_POS]; /* a copy, which no store of a sample can be thought to change */

    memcpy(tables, record, sizeof tables);
    load_state(history, record + MTGP32_CONSTANTS, MTGP32_N);
    for (uint64_t done = 0; done < part.count;) {
        for (vu32 *x = history; x < history + BATCH && done < part.count; done += BATCH_WORDS) {
            vu32 words[BATCH_VECTORS];

            FOR_EACH_VECTOR (i) {
                const uint32_t *old = (const uint32_t *)x + SLACK(MTGP32_N);
                vu32 e = load_words(old + pos - 1);
                vu32 v = MTGP32_MIX(load_words(old), load_words(old + 1), load_words(old + pos),
                                    sh1, sh2);

                v ^= look_up(tables + MTGP32_R, v);
                x++ [HISTORY(MTGP32_N)] = v;
                MTGP32_FOLD(e);
                words[i] = v ^ look_up(tables + MTGP32_T, e);
            }
            store_words(kind, in_turns, out, part, done, words);
        }
        if (done < part.count)
            memcpy(history, history + BATCH, HISTORY(MTGP32_N) * sizeof *history);
    }
}

/* Each lane has one of cuRAND's streams. One past the last repeats that, and stores nothing. */
static void curand_start(vu32 x[MT19937_N], const uint32_t *records, uint64_t first,
                         uint64_t length)
{
    for (uint32_t lane = 0; lane < LANES_32; lane++) {
        uint64_t stream = assay_min(first + lane, (length - 1) / CURAND_MT19937_TURN);
        const uint32_t *state = records + stream * (MT_CONSTANTS + MT19937_N) + MT_CONSTANTS;

        for (uint32_t k = 0; k < MT19937_N; k++)
            x[k][lane] = state[k];
    }
}

static void curand_twist(vu32 x[MT19937_N])
{
    const twister_mt mt = twister_mt19937();

    for (uint32_t k = 0; k < MT19937_N; k++)
        x[k] = MT_NEXT(mt, x[k], x[(k + 1) % MT19937_N], x[(k + mt.m) % MT19937_N]);
}

/* The words of one turn of every lane, in the order of the output. */
static void curand_turn(uint32_t *words, const vu32 x[MT19937_N], uint32_t turn)
{
    const twister_mt mt = twister_mt19937();

    for (uint32_t place = 0; place < CURAND_MT19937_TURN; place += 4) {
        vu32 rows[4];

        UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            rows[i] = x[curand_shuffled(turn, place + i)];
            MT_TEMPER(mt, rows[i]);
        }
        transpose_parts(rows);
        UNROLL
        for (uint32_t lane = 0; lane < LANES_32; lane++)
            memcpy(words + lane * CURAND_MT19937_TURN + place,
                   (const char *)&rows[lane % 4] + lane / 4 * PART_BYTES, PART_BYTES);
    }
}

/* (word + 1/2) / 2^32, rounded only once: the two halves of the word are exact as floats. */
ASSAY_FUNCTION vu32 uniform_rounded_once(vu32 word)
{
    vf32 high = __builtin_convertvector((vi32)(word >> 16), vf32);
    vf32 low = __builtin_convertvector((vi32)(word & 0xFFFF), vf32);

    return (vu32)(high * 0x1p-16f + (low + 0.5f) * 0x1p-32f);
}

ASSAY_FUNCTION void curand_fill(int kind, uint64_t first, uint32_t *out, const uint32_t *records,
                                uint64_t length)
{
    vu32 x[MT19937_N];
    uint32_t turn = 0, all[CURAND_MT19937_TURN * LANES_32];

    curand_start(x, records, first, length);
    for (uint64_t at = first * CURAND_MT19937_TURN; at < length;
         at += CURAND_MT19937_STREAMS * CURAND_MT19937_TURN) {
        if (turn == 0)
            curand_twist(x);
        curand_turn(all, x, turn);
        turn = (turn + 1) % (MT19937_N / CURAND_MT19937_TURN);
        for (uint32_t done = 0; done < ASSAY_COUNT_OF(all); done += BATCH_WORDS) {
            vu32 words[BATCH_VECTORS];

            FOR_EACH_VECTOR (i) {
                words[i] = load_words(all + done + i * LANES_32);
                if (kind == RNG_UNIFORM)
                    words[i] = uniform_rounded_once(words[i]);
            }
            if (kind == RNG_NORMAL)
                make_normal(words);
            store_samples(out, length, at + done, words, BATCH_VECTORS);
        }
    }
}

#define KERNEL(name)                                                                               \
    ASSAY_KERNEL(name, 1, 0, 1, (uint32_t *, out), (const uint32_t *, records),                    \
                 (uint64_t, length), (uint64_t, run), (uint64_t, segment))
#define MY_PART(in_turns) twister_part_of((uint32_t)my.group, length, run, segment, in_turns)

#define MT(name, kind, n, constants)                                                               \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        const uint32_t *record = records + my.group * (MT_CONSTANTS + (n));                        \
        vu32 history[HISTORY(n) + BATCH];                                                          \
                                                                                                   \
        mt_fill(kind, out, MY_PART(false), constants, record + MT_CONSTANTS, history);             \
    }

#define MTGP(name, kind, in_turns)                                                                 \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        mtgp32_fill(kind, in_turns, out, MY_PART(in_turns),                                        \
                    records + my.group * (MTGP32_CONSTANTS + MTGP32_N));                           \
    }

#define CURAND_MT19937(name, kind)                                                                 \
    ASSAY_KERNEL(name, 1, 0, LANES_32, (uint32_t *, out), (const uint32_t *, records),             \
                 (uint64_t, length))                                                               \
    {                                                                                              \
        curand_fill(kind, my.group *LANES_32, out, records, length);                               \
    }

#define MT19937(name, kind) MT(name, kind, MT19937_N, twister_mt19937())
#define MT2203(name, kind) MT(name, kind, MT2203_N, twister_mt2203(record))
#define MTGP32(name, kind) MTGP(name, kind, false)
#define CURAND_MTGP32(name, kind) MTGP(name, kind, true)

RNG_FOR_EACH_KIND(MT19937, twister_mt19937)
RNG_FOR_EACH_KIND(MT2203, twister_mt2203)
RNG_FOR_EACH_KIND(MTGP32, twister_mtgp32)
RNG_FOR_EACH_KIND(CURAND_MT19937, twister_mt19937_curand)
RNG_FOR_EACH_KIND(CURAND_MTGP32, twister_mtgp32_curand)
