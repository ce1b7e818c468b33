#include "bench/level1/md5/reference.h"

#include "common/util.h"

/* The host hashes every key too, so it does several vectors of messages at once. */
typedef uint32_t words __attribute__((vector_size(16)));

enum {
    WIDTH = sizeof(words) / sizeof(uint32_t),
    VECTORS = 3, /* their states fit in 16 registers */
    MESSAGES = WIDTH * VECTORS,
    STEPS = 64,
    BLOCK_WORDS = 16,
    BLOCK_BYTES = 64,
    LENGTH_BYTES = 8,
    END_MARK = 0x80
};

typedef struct {
    words sines[STEPS];
    words block[BLOCK_WORDS][VECTORS], state[MD5_WORDS][VECTORS];
} hasher;

static void spread(words to[VECTORS], uint32_t value)
{
    for (int v = 0; v < VECTORS; v++)
        to[v] = (words){ 0 } + value;
}

static void set_sines(hasher *h)
{
    for (int i = 0; i < STEPS; i++)
        h->sines[i] = (words){ 0 } + (uint32_t)(0x1p32 * fabs(sin(i + 1)));
}

static void restart(hasher *h)
{
    static const uint32_t start[] = { 0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476 };

    for (int i = 0; i < MD5_WORDS; i++)
        spread(h->state[i], start[i]);
}

static void absorb_block(hasher *h)
{
    static const struct {
        int first_word, stride, turns[4];
    } rounds[] = { { 0, 1, { 7, 12, 17, 22 } },
                   { 1, 5, { 5, 9, 14, 20 } },
                   { 5, 3, { 4, 11, 16, 23 } },
                   { 0, 7, { 6, 10, 15, 21 } } };
    words s[MD5_WORDS][VECTORS];

    memcpy(s, h->state, sizeof s);
#pragma GCC unroll 64
    for (int i = 0; i < STEPS; i++) {
        int round = i / 16, turn = rounds[round].turns[i % 4], a = (STEPS - i) % 4;
        int word = (rounds[round].first_word + rounds[round].stride * i) % BLOCK_WORDS;

#pragma GCC unroll 4
        for (int v = 0; v < VECTORS; v++) {
            words b = s[(a + 1) % 4][v], c = s[(a + 2) % 4][v], d = s[(a + 3) % 4][v];
            words mixed = round == 0   ? (b & c) | (~b & d)
                          : round == 1 ? (b & d) | (c & ~d)
                          : round == 2 ? b ^ c ^ d
                                       : c ^ (b | ~d);
            words sum = s[a][v] + h->block[word][v] + h->sines[i] + mixed;

            s[a][v] = b + (sum << turn | sum >> (32 - turn));
        }
    }
    for (int i = 0; i < MD5_WORDS; i++) {
        for (int v = 0; v < VECTORS; v++)
            h->state[i][v] += s[i][v];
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
    hasher h;

    set_sines(&h);
    restart(&h);
    for (size_t at = 0; at < padded;) {
        for (int i = 0; i < BLOCK_WORDS; i++) {
            uint32_t word = 0;

            for (int shift = 0; shift < 32; shift += 8)
                word |= (uint32_t)padded_byte(message, bytes, padded, at++) << shift;
            spread(h.block[i], word);
        }
        absorb_block(&h);
    }
    for (int i = 0; i < MD5_WORDS; i++)
        digest[i] = h.state[i][0][0];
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

uint32_t assay_md5_sum(const assay_md5_space *space, uint64_t first, uint64_t count)
{
    uint64_t key = 0, mark = (uint64_t)END_MARK << 8 * space->key_bytes;
    uint8_t bytes[MD5_MAX_KEY_BYTES] = { 0 };
    uint32_t sum = 0;
    hasher h = { 0 };

    assay_md5_key(space, first, bytes);
    for (int j = 0; j < MD5_MAX_KEY_BYTES; j++)
        key |= (uint64_t)bytes[j] << 8 * j;
    set_sines(&h);
    spread(h.block[BLOCK_WORDS - 2], 8 * (uint32_t)space->key_bytes);
    for (uint64_t done = 0; done < count; done += MESSAGES) {
        uint64_t messages = assay_min(MESSAGES, count - done);

        for (uint64_t m = 0; m < messages; m++, key = next_key(space, key)) {
            h.block[0][m / WIDTH][m % WIDTH] = (uint32_t)(key | mark);
            h.block[1][m / WIDTH][m % WIDTH] = (uint32_t)((key | mark) >> 32);
        }
        restart(&h);
        absorb_block(&h);
        for (uint64_t m = 0; m < messages; m++)
            sum += h.state[MD5_SUMMED][m / WIDTH][m % WIDTH];
    }
    return sum;
}
