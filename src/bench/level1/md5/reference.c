#include "bench/level1/md5/reference.h"

#include "common/parallel.h"
#include "common/util.h"

enum {
    CHAINS = 2,     /* messages that are hashed side by side, since each step waits for the last */
    MESSAGES = 256, /* of each chain at a time; the host hashes every key too, so in vectors */
    STEPS = 64,
    BLOCK_WORDS = 16,
    BLOCK_BYTES = 64,
    LENGTH_BYTES = 8,
    END_MARK = 0x80
};

#define FIRST_STATE                                                                                \
    {                                                                                              \
        0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476                                             \
    }

static void set_sines(uint32_t sines[STEPS])
{
    for (int i = 0; i < STEPS; i++)
        sines[i] = (uint32_t)(0x1p32 * fabs(sin(i + 1)));
}

ASSAY_IN_LOOP void absorb_blocks(const uint32_t sines[STEPS], int chains,
                                 uint32_t blocks[][BLOCK_WORDS], uint32_t states[][MD5_WORDS])
{
    static const struct {
        int first_word, stride, turns[4];
    } rounds[] = { { 0, 1, { 7, 12, 17, 22 } },
                   { 1, 5, { 5, 9, 14, 20 } },
                   { 5, 3, { 4, 11, 16, 23 } },
                   { 0, 7, { 6, 10, 15, 21 } } };

#pragma GCC unroll 64
    for (int i = 0; i < STEPS; i++) {
        int round = i / 16, turn = rounds[round].turns[i % 4], a = (STEPS - i) % 4;
        int word = (rounds[round].first_word + rounds[round].stride * i) % BLOCK_WORDS;

#pragma GCC unroll 2
        for (int chain = 0; chain < chains; chain++) {
            uint32_t *s = states[chain], b = s[(a + 1) % 4], c = s[(a + 2) % 4], d = s[(a + 3) % 4];
            uint32_t mixed = round == 0   ? (b & c) | (~b & d)
                             : round == 1 ? (b & d) | (c & ~d)
                             : round == 2 ? b ^ c ^ d
                                          : c ^ (b | ~d);
            uint32_t sum = s[a] + blocks[chain][word] + sines[i] + mixed;

            s[a] = b + (sum << turn | sum >> (32 - turn));
        }
    }
}

/* Byte `at` of the message as it is padded to `padded` bytes. */
static uint8_t padded_byte(const uint8_t *message, size_t bytes, size_t padded, size_t at)
{
    if (at >= padded - LENGTH_BYTES)
        return (uint8_t)(8 * (uint64_t)bytes >> 8 * (at % LENGTH_BYTES));
    if (at < bytes)
        return message[at];
    return at == bytes ? END_MARK : 0;
}

void assay_md5_digest(const void *message, size_t bytes, uint32_t digest[MD5_WORDS])
{
    size_t padded = assay_divide_up(bytes + 1 + LENGTH_BYTES, BLOCK_BYTES) * BLOCK_BYTES;
    uint32_t sines[STEPS], state[MD5_WORDS] = FIRST_STATE;

    set_sines(sines);
    for (size_t at = 0; at < padded;) {
        uint32_t block[BLOCK_WORDS] = { 0 };

        for (int i = 0; i < BLOCK_BYTES; i++)
            block[i / 4] |= (uint32_t)padded_byte(message, bytes, padded, at++) << i % 4 * 8;
        memcpy(digest, state, sizeof state);
        absorb_blocks(sines, 1, &block, &state);
        for (int i = 0; i < MD5_WORDS; i++)
            state[i] += digest[i];
    }
    memcpy(digest, state, sizeof state);
}

uint64_t assay_md5_key_count(const assay_md5_space *space)
{
    uint64_t count = 1;

    for (uint64_t j = 0; j < space->key_bytes; j++)
        count *= space->base;
    return count;
}

void assay_md5_key(const assay_md5_space *space, uint64_t index, uint8_t key[MD5_MAX_KEY_BYTES])
{
    for (uint64_t j = 0; j < space->key_bytes; j++, index /= space->base)
        key[j] = (uint8_t)(index % space->base);
}

/* Counts up a key that is held as a number, with its first byte lowest. */
static uint64_t next_key(const assay_md5_space *space, uint64_t key)
{
    uint64_t last = space->base - 1;
    unsigned shift = 0;

    for (; (key >> shift & 0xFF) == last; shift += 8)
        key -= last << shift;
    return key + (UINT64_C(1) << shift);
}

/* The first two words of some messages, and then the summed word of each one's digest. */
typedef struct {
    uint32_t low[CHAINS * MESSAGES], high[CHAINS * MESSAGES], summed[CHAINS * MESSAGES];
} messages;

ASSAY_VECTORIZED static void hash(const uint32_t *restrict sines, uint32_t bits,
                                  messages *restrict m)
{
    const uint32_t first_state[] = FIRST_STATE;

    for (size_t i = 0; i < MESSAGES; i++) {
        uint32_t states[CHAINS][MD5_WORDS] = { FIRST_STATE, FIRST_STATE };
        uint32_t blocks[CHAINS][BLOCK_WORDS] = {
            { m->low[i], m->high[i], [BLOCK_WORDS - 2] = bits },
            { m->low[MESSAGES + i], m->high[MESSAGES + i], [BLOCK_WORDS - 2] = bits }
        };

        absorb_blocks(sines, CHAINS, blocks, states);
        m->summed[i] = states[0][MD5_SUMMED] + first_state[MD5_SUMMED];
        m->summed[MESSAGES + i] = states[1][MD5_SUMMED] + first_state[MD5_SUMMED];
    }
}

/* Lists the messages of `count` keys, and returns the key after them. */
ASSAY_VECTORIZED static uint64_t list_keys(const assay_md5_space *space, uint64_t key, size_t count,
                                           messages *restrict m)
{
    uint64_t mark = (uint64_t)END_MARK << 8 * space->key_bytes;

    for (size_t done = 0, run; done < count; done += run) {
        run = assay_min(space->base - (key & 0xFF), count - done); /* only the first byte differs */
        for (size_t i = 0; i < run; i++) {
            m->low[done + i] = (uint32_t)(key | mark) + (uint32_t)i;
            m->high[done + i] = (uint32_t)((key | mark) >> 32);
        }
        key = next_key(space, key + run - 1);
    }
    return key;
}

uint32_t assay_md5_sum(const assay_md5_space *space, uint64_t first, uint64_t count)
{
    uint8_t bytes[MD5_MAX_KEY_BYTES] = { 0 };
    uint32_t sines[STEPS], sum = 0;
    uint64_t key = 0;
    messages m = { 0 };

    assay_md5_key(space, first, bytes);
    for (int j = 0; j < MD5_MAX_KEY_BYTES; j++)
        key |= (uint64_t)bytes[j] << 8 * j;
    set_sines(sines);
    for (uint64_t done = 0; done < count; done += ASSAY_COUNT_OF(m.summed)) {
        size_t listed = assay_min(ASSAY_COUNT_OF(m.summed), count - done);

        key = list_keys(space, key, listed, &m);
        hash(sines, 8 * (uint32_t)space->key_bytes, &m);
        for (size_t i = 0; i < listed; i++)
            sum += m.summed[i];
    }
    return sum;
}
