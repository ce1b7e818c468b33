/* Philox and MRG32k3a on the host against every known answer, and the check of normal samples. */
#include "answers.h"

#include "bench/level1/rng/engine.h"
#include "kernels/level1/rng/mrg32k3a_layout.h"

enum {
    LEGACY_STREAMS = 4096
};

/* A skip is "0" or "2^N". */
static assay_mrg_state skipped(assay_mrg_state state, const char *skip)
{
    assay_mrg_jump jump =
        *skip == '0' ? assay_mrg_jump_of(0, 0) : assay_mrg_jump_of(1, (unsigned)decimal(skip + 2));

    return assay_mrg_after(state, &jump);
}

static assay_mrg_state all_equal(uint32_t s)
{
    return (assay_mrg_state){ { { s, s, s }, { s, s, s } } };
}

static void philox_vector(row field)
{
    uint32_t words[4];

    for (int i = 0; i < 4; i++)
        words[i] = (uint32_t)hex(field[1 + i]);
    assay_philox_scramble(words, hex(field[5]) | hex(field[6]) << 32, (int)decimal(field[0]));
    for (int i = 0; i < 4; i++)
        assert_int_equal(words[i], hex(field[7 + i]));
}

static void mrg_matrix(row field)
{
    int which = *field[1] == 'y';

    for (int column = 0; column < 3; column++) {
        assay_mrg_state state = { 0 };

        state.terms[which][column] = 1;
        state = skipped(state, field[0]);
        for (int i = 0; i < 3; i++)
            assert_int_equal(state.terms[which][i], decimal(field[2 + 3 * i + column]));
    }
}

static void mrg_state(row field)
{
    assay_mrg_state state = skipped(all_equal(12345), field[0]);

    for (int i = 0; i < 6; i++)
        assert_int_equal(state.terms[i / 3][i % 3], decimal(field[1 + i]));
    assert_true(assay_mrg_next(&state) * 2.328306549295727688e-10 == strtod(field[7], NULL));
}

static void the_authors_answers_hold(void **state)
{
    (void)state;
    assert_int_equal(for_rows("philox-kat", "", philox_vector), 6);
    assert_int_equal(for_rows("mrg32k3a-jump-matrices", "", mrg_matrix), 4);
    assert_int_equal(for_rows("mrg32k3a-kat-states", "", mrg_state), 6);
}

static void philox_stream(row field)
{
    uint32_t *words = assay_new(STREAM_WORDS, sizeof *words);

    for (uint32_t i = 0; i < STREAM_WORDS; i += 4) {
        if (*field[4] != '0') {
            uint64_t bit = decimal(field[4] + 2) - 2;

            words[i + bit / 32] = 1u << bit % 32;
        }
        words[i] += i / 4;
        assay_philox_scramble(words + i, decimal(field[3]), 10);
    }
    assert_stream(words, field);
    free(words);
}

static void mrg_stream(row field)
{
    uint32_t *words = assay_new(STREAM_WORDS, sizeof *words), seed = (uint32_t)decimal(field[3]);
    assay_mrg_state state = all_equal(strcmp(field[1], "mkl") == 0 ? 1 : seed);

    state.terms[0][0] = seed;
    state = skipped(state, field[4]);
    for (int i = 0; i < STREAM_WORDS; i++)
        words[i] = assay_mrg_next(&state);
    assert_stream(words, field);
    free(words);
}

static void streams_are_those_of_other_libraries(void **state)
{
    (void)state;
    assert_int_equal(for_rows("rng-kat-streams", "philox", philox_stream), 8);
    assert_int_equal(for_rows("rng-kat-streams", "mrg", mrg_stream), 9);
}

/* cuRAND's legacy ordering differs from its default only in having fewer of the same streams. */
static void curand_output(row field, int kind, uint64_t first, uint64_t count, uint32_t *out)
{
    const assay_info device = h100();
    char name[32];
    assay_plan plan;

    assay_print_to(name, sizeof name, "rng/%s-%s", *field[0] == 'p' ? "philox" : "mrg32k3a",
                   kind == RNG_U32 ? "u32" : "uniform");
    plan = plan_for(name, &device, "ordering", "curand");
    ((assay_rng *)plan.params)->seed = decimal(field[2]);
    plan.bench->prepare(&plan);
    if (strcmp(field[1], "legacy") != 0) {
        plan.arrays[0].values(&plan, first, count, out);
    } else {
        for (uint64_t i = first; i < first + count; i += LEGACY_STREAMS)
            plan.arrays[0].values(&plan,
                                  i / LEGACY_STREAMS * MRG_CURAND_STREAMS + i % LEGACY_STREAMS,
                                  assay_min(count, LEGACY_STREAMS), out + (i - first));
    }
    assay_plan_free(&plan);
}

static void curand_value(row field)
{
    for (int kind = RNG_U32; kind <= RNG_UNIFORM && *field[4 + kind] != '-'; kind++) {
        uint32_t bits = 0;

        curand_output(field, kind, decimal(field[3]), 1, &bits);
        assert_int_equal(bits, hex(field[4 + kind]));
    }
}

static void curand_sums(row field)
{
    uint64_t count = decimal(field[3]);
    uint32_t *words = assay_new(count, sizeof *words);

    curand_output(field, RNG_U32, 0, count, words);
    assert_sums(words, count, field + 4);
    free(words);
}

static void the_curand_ordering_is_curands(void **state)
{
    (void)state;
    assert_int_equal(for_rows("curand-kat-values", "philox", curand_value), 30);
    assert_int_equal(for_rows("curand-kat-values", "mrg", curand_value), 58);
    assert_int_equal(for_rows("curand-kat-sums", "philox", curand_sums), 7);
    assert_int_equal(for_rows("curand-kat-sums", "mrg", curand_sums), 10);
}

/* The error in z is that in its probability over the density. */
static void assert_quantiles(uint32_t word, uint32_t mirror, uint32_t largest, double p)
{
    double z[2];

    assay_normal_quantiles((const uint32_t[]){ word, mirror }, 2, largest, z);
    assert_true(fabs(erfc(-z[0] / M_SQRT2) / 2 - p) <
                1e-10 * exp(-z[0] * z[0] / 2) / sqrt(2 * M_PI));
    assert_true(z[1] == -z[0]);
}

static void quantiles_invert_the_distribution(void **state)
{
    (void)state;
    for (uint32_t word = 0; word < 1u << 31; word += 1 + word / 4096) {
        assert_quantiles(word, ~word, 0, (word + 0.5) / 0x1p32);
        assert_quantiles(word + 1, MRG_M1 - word, MRG_M1, (word + 1) / (MRG_M1 + 1.0));
    }
    assert_quantiles(0x7FFFFFFF, 0x80000000, 0, 0.5 - 0x1p-33);
}

static void a_normal_sample_must_be_close_and_finite(void **state)
{
    const assay_info device = h100();
    assay_plan plan = plan_for("rng/philox-normal", &device, NULL, NULL);
    const float faults[] = { 0, 1.2e-6f, -1.2e-6f, NAN, INFINITY };
    uint32_t words[100];
    double z[100];
    float got[100];

    (void)state;
    assay_philox_engine.words(&plan, 7, 100, words);
    assay_normal_quantiles(words, 100, 0, z);
    for (size_t fault = 0; fault < ASSAY_COUNT_OF(faults); fault++) {
        assay_check check = { 0 };

        for (int i = 0; i < 100; i++)
            got[i] = (float)z[i];
        got[40] += 1000 * faults[fault]; /* which must not hide the small fault after it */
        got[99] += faults[fault] * (float)fmax(1, fabs(z[99]));
        plan.arrays[0].judge(&plan, 7, 100, got, &check);
        assert_int_equal(check.checked, 100);
        assert_int_equal(check.wrong, fault ? 2 : 0);
        assert_true(fault ? check.first_wrong == 47 : check.error > 0 && check.error < 6e-8);
    }
    assay_plan_free(&plan);
}

static void auto_is_2_to_the_28_on_an_h100(void **state)
{
    const assay_info device = h100();
    assay_plan plan = plan_for("rng/mrg32k3a-normal", &device, NULL, NULL);

    (void)state;
    assert_int_equal(plan.work, 1 << 28);
    assert_int_equal(plan.footprint, 1 << 30);
    assay_plan_free(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_authors_answers_hold),
        cmocka_unit_test(streams_are_those_of_other_libraries),
        cmocka_unit_test(the_curand_ordering_is_curands),
        cmocka_unit_test(quantiles_invert_the_distribution),
        cmocka_unit_test(a_normal_sample_must_be_close_and_finite),
        cmocka_unit_test(auto_is_2_to_the_28_on_an_h100),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
