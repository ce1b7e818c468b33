#include "unit.h"

#include "bench/level1/md5/reference.h"

#include "kernels/portable.h"

/* The host takes the steps as NVIDIA's cards do. */
#define TWO_PIPES 1

#include "kernels/level1/md5.h"

/* RFC 1321, appendix A.5. */
static const struct {
    const char *message, *digest;
} vectors[] = {
    { "", "d41d8cd98f00b204e9800998ecf8427e" },
    { "a", "0cc175b9c0f1b6a831c399e269772661" },
    { "abc", "900150983cd24fb0d6963f7d28e17f72" },
    { "message digest", "f96b697d7cb7938d525a2f31aaf161d0" },
    { "abcdefghijklmnopqrstuvwxyz", "c3fcd3d76192e4007dfb496cca67e13b" },
    { "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
      "d174ab98d277d9f5a5611c2c9f419d9f" },
    { "12345678901234567890123456789012345678901234567890123456789012345678901234567890",
      "57edf4a22be3c955ac49da2e2107b67a" },
};

static void read_digest(const char *text, uint32_t digest[MD5_WORDS])
{
    for (size_t i = 0; i < MD5_WORDS; i++) {
        char word[9];

        assay_print_to(word, sizeof word, "%.8s", text + 8 * i);
        digest[i] = __builtin_bswap32((uint32_t)strtoul(word, NULL, 16));
    }
}

static void the_host_gives_the_rfcs_digests(void **state)
{
    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(vectors); i++) {
        uint32_t got[MD5_WORDS], expected[MD5_WORDS];

        read_digest(vectors[i].digest, expected);
        assay_md5_digest(vectors[i].message, strlen(vectors[i].message), got);
        assert_memory_equal(got, expected, sizeof got);
    }
}

/* Searches the segment that holds the key, and holds its sum against the host's. */
static uint32_t search_near(assay_md5_space space, uint32_t key, const uint32_t *digest)
{
    uint64_t keys = assay_md5_key_count(&space), each = MD5_SEGMENT * space.base;
    uint64_t first = key / each * each;
    uint32_t found = 0;

    assert_int_equal(md5_search_part(&found, digest, (uint32_t)(keys / space.base),
                                     (uint32_t)space.key_bytes, (uint32_t)space.base, 1,
                                     (uint32_t)(key / each), 0, 1),
                     assay_md5_sum(&space, first, assay_min(each, keys - first)));
    return found;
}

static void the_kernel_finds_the_rfcs_keys(void **state)
{
    uint32_t digest[MD5_WORDS], abc = 'a' + 100 * 'b' + 10000 * 'c';

    (void)state;
    read_digest(vectors[1].digest, digest);
    assert_int_equal(search_near((assay_md5_space){ 1, 256 }, 'a', digest), 'a');
    read_digest(vectors[2].digest, digest);
    assert_int_equal(search_near((assay_md5_space){ 3, 100 }, abc, digest), abc);
    for (int i = 0; i < MD5_WORDS; i++) {
        digest[i] ^= 1;
        assert_int_equal(search_near((assay_md5_space){ 3, 100 }, abc, digest), 0);
        digest[i] ^= 1;
    }
}

/* Where the kernels' division has the least to spare. */
static void the_last_keys_of_the_largest_spaces_are_right(void **state)
{
    static const assay_md5_space spaces[] = { { 4, 256 }, { 4, 255 }, { 5, 84 },
                                              { 6, 40 },  { 7, 23 },  { 2, 2 } };

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(spaces); i++) {
        uint32_t last = (uint32_t)(assay_md5_key_count(&spaces[i]) - 1), digest[MD5_WORDS];
        uint8_t key[MD5_MAX_KEY_BYTES];

        memset(key, (int)spaces[i].base - 1, sizeof key);
        assay_md5_digest(key, spaces[i].key_bytes, digest);
        assert_int_equal(search_near(spaces[i], last, digest), last);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_gives_the_rfcs_digests),
        cmocka_unit_test(the_kernel_finds_the_rfcs_keys),
        cmocka_unit_test(the_last_keys_of_the_largest_spaces_are_right),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
