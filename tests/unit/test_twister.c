/* MT19937, MT2203 and MTGP32 on the host, against every known answer. */
#include "answers.h"

#include "bench/level1/rng/engine.h"
#include "bench/level1/rng/twister.h"

enum {
    CURAND_WORDS = 1 << 24
};

/* oneMKL's seeding, which only its known answers need. The state is that of the seed 19650218. */
static void mix_in_key(uint32_t *x, uint32_t n, uint32_t key)
{
    for (uint32_t done = 0, i = 1; done < 2 * n - 1; done++) {
        uint32_t folded = x[i - 1] ^ x[i - 1] >> 30;

        x[i] = done < n ? (x[i] ^ 1664525U * folded) + key : (x[i] ^ 1566083941U * folded) - i;
        if (++i == n) {
            x[0] = x[n - 1];
            i = 1;
        }
    }
    x[0] = 0x80000000;
}

static void stream(row field)
{
    static uint32_t words[STREAM_WORDS];
    assay_twister_kind kind = strcmp(field[0], "mt19937") == 0  ? ASSAY_MT19937
                              : strcmp(field[0], "mt2203") == 0 ? ASSAY_MT2203
                                                                : ASSAY_MTGP32;
    uint32_t seed = (uint32_t)decimal(field[3]);
    bool array = strcmp(field[1], "array") == 0;
    assay_twister twister;

    assay_twister_seed(&twister, kind, (unsigned)decimal(field[2]), array ? 19650218 : seed);
    if (array)
        mix_in_key(twister.x, kind == ASSAY_MT19937 ? MT19937_N : MT2203_N, seed);
    if (*field[4] != '0') /* "2^N" */
        assay_twister_skip(&twister, UINT64_C(1) << decimal(field[4] + 2));
    assay_twister_step(&twister, STREAM_WORDS, words);
    assert_stream(words, field);
}

static void mt2203_member(row field)
{
    assay_twister twister;
    uint32_t words[1000];
    uint64_t weighted = 0;

    assay_twister_seed(&twister, ASSAY_MT2203, (unsigned)decimal(field[0]), 777);
    assay_twister_step(&twister, 1000, words);
    for (uint64_t i = 0; i < 1000; i++)
        weighted += (i + 1) * words[i];
    assert_int_equal(words[0], hex(field[1]));
    assert_int_equal(weighted, hex(field[2]));
}

static void streams_are_those_of_other_libraries(void **state)
{
    (void)state;
    assert_int_equal(for_rows("rng-kat-streams", "mt", stream), 43);
    assert_int_equal(for_rows("mt2203-kat-members", "", mt2203_member), ASSAY_MT2203_MEMBERS + 1);
}

static void polynomials_are_those_of_the_outputs(void **state)
{
    static const unsigned degrees[] = { 19937, 2203, 11213 }, counts[] = { 135, 37, 665 };
    static uint32_t words[2 * 19937];
    static assay_gf2_terms terms;

    (void)state;
    for (assay_twister_kind kind = ASSAY_MT19937; kind <= ASSAY_MTGP32; kind++) {
        assay_gf2 phi, minimal;
        assay_twister twister;

        assay_twister_seed(&twister, kind, 0, 1);
        assay_twister_polynomial(&twister, &phi);
        assay_gf2_list(&phi, &terms);
        assert_int_equal(terms.count, counts[kind]);
        assert_int_equal(terms.exponents[terms.count - 1], degrees[kind]);

        assay_twister_step(&twister, ASSAY_COUNT_OF(words), words);
        for (size_t i = 0; i < ASSAY_COUNT_OF(words); i++)
            words[i] >>= 31;
        assay_gf2_minimal(&minimal, words, 2 * degrees[kind]);
        assert_memory_equal(&minimal, &phi, sizeof phi);
    }
}

/* So it is if t^(2^2203) is t. */
static bool has_full_period(uint32_t a)
{
    static assay_gf2_terms modulus;
    assay_twister twister = { ASSAY_MT2203, .constants[MT_A] = a };
    assay_gf2 t = { { 2 } }, power = t, phi;

    assay_twister_polynomial(&twister, &phi);
    assay_gf2_list(&phi, &modulus);
    for (int i = 0; i < 2203; i++)
        assay_gf2_square(&power, &modulus);
    return memcmp(&power, &t, sizeof t) == 0;
}

static void the_period_test_agrees_with_dcmt(void **state)
{
    static const uint32_t first_accepted[] = { 0x80B20000, 0x805F0001, 0x81E50002,
                                               0x81470200, 0x82030201, 0x82740202 };

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(first_accepted); i++) {
        assert_true(has_full_period(first_accepted[i]));
        assert_false(has_full_period(first_accepted[i] - 0x10000));
    }
}

static void assert_same_future(assay_twister *one, assay_twister *other)
{
    uint32_t words[2][MT19937_N];

    assay_twister_step(one, MT19937_N, words[0]);
    assay_twister_step(other, MT19937_N, words[1]);
    assert_memory_equal(words[0], words[1], sizeof words[0]);
}

static void jumps_agree_with_steps_and_add_up(void **state)
{
    (void)state;
    for (assay_twister_kind kind = ASSAY_MT19937; kind <= ASSAY_MTGP32; kind++) {
        assay_twister one, other;

        assay_twister_seed(&one, kind, 16, 0);
        other = one;
        assay_twister_skip(&one, 3000001);
        assay_twister_step(&other, 3000001, NULL);
        assert_same_future(&one, &other);

        assay_twister_skip(&one, UINT64_MAX);
        assay_twister_skip(&other, UINT64_C(0x0123456789ABCDEF));
        assay_twister_skip(&other, UINT64_C(0xFEDCBA9876543210));
        assert_same_future(&one, &other);
    }
}

static void mtgp32_members_suit_the_kernels(void **state)
{
    (void)state;
    for (int i = 0; i < ASSAY_MTGP32_MEMBERS; i++)
        assert_in_range(assay_mtgp32_members[i].pos, 1, 93);
}

/* The words that the check expects. `settings` has names and values in turn. */
static uint32_t *expected_words(const char *name, const assay_info *device,
                                const char *const *settings)
{
    assay_plan model = plan_for(name, device, NULL, NULL), plan;
    assay_settings given = { 0 };
    assay_request request = { model.bench, model.bcase, .settings = &given };
    uint32_t *words;
    assay_err err;

    for (; *settings; settings += 2)
        assay_settings_add(&given, settings[0], settings[1], settings[0]);
    assert_int_equal(assay_plan_make(&plan, &request, device, &err), 0);
    plan.bench->prepare(&plan);
    words = assay_new(plan.arrays[0].count, sizeof *words);
    plan.arrays[0].values(&plan, 0, plan.arrays[0].count, words);
    assay_plan_free(&plan);
    assay_plan_free(&model);
    assay_settings_free(&given);
    return words;
}

static void the_cut_does_not_change_the_output(void **state)
{
    static const char *const names[] = { "rng/mt19937-u32", "rng/mt2203-u32", "rng/mtgp32-u32" };
    static const char *const settings[] = { "length", "5000003", "offset", "40001", NULL };
    static const uint64_t runs[] = { 5000003, 9792, 25024 }, length = 5000003;
    uint32_t *stepped = assay_new(length, sizeof *stepped);
    assay_info device = h100();

    (void)state;
    for (assay_twister_kind kind = ASSAY_MT19937; kind <= ASSAY_MTGP32; kind++) {
        for (unsigned member = 0; member * runs[kind] < length; member++) {
            uint64_t first = member * runs[kind];
            assay_twister twister;

            assay_twister_seed(&twister, kind, member, 777 + member);
            assay_twister_step(&twister, 40001, NULL);
            assay_twister_step(&twister, assay_min(runs[kind], length - first), stepped + first);
        }
        for (device.units = 1; device.units <= 169; device.units *= 13) {
            uint32_t *words = expected_words(names[kind], &device, settings);

            assert_int_equal(memcmp(words, stepped, length * sizeof *words), 0);
            free(words);
        }
    }
    free(stepped);
}

/* cuRAND's legacy ordering of MTGP32, which the benchmark does not offer: 64 members take turns. */
static uint32_t *legacy_mtgp32_words(uint32_t seed)
{
    uint32_t *words = assay_new(CURAND_WORDS, sizeof *words);

    for (unsigned member = 0; member < 64; member++) {
        assay_twister twister;

        assay_twister_seed(&twister, ASSAY_MTGP32, member, seed + member + 1);
        for (size_t turn = member; turn < CURAND_WORDS / 256; turn += 64)
            assay_twister_step(&twister, 256, words + 256 * turn);
    }
    return words;
}

/* The output that the rows in hand speak of, which is too costly to make for each. */
static uint32_t *curand_words;

static void curand_value(row field)
{
    uint32_t word = curand_words[decimal(field[3])], bits;
    float uniform = strcmp(field[0], "mt19937") == 0 ? assay_mt19937_engine.curand_uniform(word)
                                                     : (float)word * 0x1p-32f + 0x1p-33f;

    memcpy(&bits, &uniform, sizeof bits);
    assert_int_equal(word, hex(field[4]));
    if (*field[5] != '-')
        assert_int_equal(bits, hex(field[5]));
}

static void curand_sums(row field)
{
    assert_sums(curand_words, decimal(field[3]), field + 4);
}

/* Checks all answers for one generator, ordering and seed, and counts them. */
static int check_curand(const char *generator, const char *ordering, const char *seed)
{
    const char *length = strcmp(seed, "777") == 0 ? "16Mi" : "1Mi";
    const char *settings[] = { "ordering", "curand", "seed", seed, "length", length, NULL };
    const char *name = strcmp(generator, "mt19937") == 0 ? "rng/mt19937-u32" : "rng/mtgp32-u32";
    char *prefix = assay_format("%s\t%s\t%s\t", generator, ordering, seed);
    assay_info device = h100();
    int rows;

    curand_words = strcmp(ordering, "legacy") == 0 ? legacy_mtgp32_words(777)
                                                   : expected_words(name, &device, settings);
    rows = for_rows("curand-kat-values", prefix, curand_value) +
           for_rows("curand-kat-sums", prefix, curand_sums);
    free(curand_words);
    free(prefix);
    return rows;
}

static void curand_orderings_are_curands(void **state)
{
    static const char *const seeds[] = { "777", "0", "81985529216486895" };
    int rows = check_curand("mtgp32-11213", "legacy", "777");

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(seeds); i++)
        rows += check_curand("mt19937", "both", seeds[i]) +
                check_curand("mtgp32-11213", "default", seeds[i]);
    assert_int_equal(rows, 114);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_are_those_of_other_libraries),
        cmocka_unit_test(polynomials_are_those_of_the_outputs),
        cmocka_unit_test(the_period_test_agrees_with_dcmt),
        cmocka_unit_test(jumps_agree_with_steps_and_add_up),
        cmocka_unit_test(mtgp32_members_suit_the_kernels),
        cmocka_unit_test(the_cut_does_not_change_the_output),
        cmocka_unit_test(curand_orderings_are_curands),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
