#include "unit.h"

#include <time.h>

#include "bench/level1/gemm/gemm.h"
#include "device/inventory.h"
#include "measure/footprint.h"
#include "measure/sample.h"

enum {
    N = 2048,
    COLUMN = 1500
};

static double truncated(double value, int fraction_bits)
{
    return value == 0 ? 0
                      : ldexp(trunc(ldexp(value, fraction_bits - ilogb(value))),
                              ilogb(value) - fraction_bits);
}

/* One column of C, by a unit that cuts its sum short after every few terms, and never rounds up. */
static void multiply(const assay_gemm_problem *problem, int terms, int fraction_bits, float *out)
{
    double row[N], column[N];

    assay_gemm_line(problem, false, 1, COLUMN, column);
    for (uint64_t i = 0; i < N; i++) {
        double sum = 0;

        assay_gemm_line(problem, false, 0, i, row);
        for (int k = 0; k < N; k++) {
            sum += row[k] * column[k];
            if (k % terms == terms - 1)
                sum = truncated(sum, fraction_bits);
        }
        out[i] = (float)sum;
    }
}

/* The share of the tolerance that such a unit's error takes. Its output is left in fp32. */
static double share_of_tolerance(const char *name, int terms, int fraction_bits)
{
    assay_info device = h100();
    assay_plan plan = plan_for(name, &device, "dimension", "2048");
    assay_gemm_problem problem = assay_gemm_problem_of(&plan);
    assay_gemm_format format = *problem.format;
    assay_check check = { 0 };
    float column[N];

    format.output = ASSAY_F32;
    problem.format = &format;
    plan.reference = assay_gemm_prepare(&problem);
    multiply(&problem, terms, fraction_bits, column);
    assay_gemm_verify(plan.reference, false, (uint64_t)COLUMN * N, N, column, &check);
    assert_int_equal(check.checked, N);
    assert_int_equal(check.wrong, check.error > check.tolerance);
    assert_true(!check.wrong || check.first_wrong / N == COLUMN);
    assay_plan_free(&plan);
    return check.error / check.tolerance;
}

static void tolerances_admit_truncation_but_no_lesser_type(void **state)
{
    (void)state;
    assert_true(share_of_tolerance("gemm/tf32", 4, 23) < 0.3);
    assert_true(share_of_tolerance("gemm/fp8", 16, 13) < 0.6);
    assert_true(share_of_tolerance("gemm/fp8", N, 3) > 1);
    assert_true(share_of_tolerance("gemm/fp32", N, 10) > 1);
}

static void auto_sizes_fit(void **state)
{
    assay_info device = h100();
    assay_plan plan = plan_for("gemm/fp8", &device, NULL, NULL);
    assay_err err;

    (void)state;
    assert_int_equal(plan.work, 2 * 8192ull * 8192 * 8192);
    assert_int_equal(assay_cache_state_of(&plan), ASSAY_CACHE_IRRELEVANT);
    assay_plan_free(&plan);
    device.memory_bytes = ASSAY_GI;
    device.max_buffer_bytes = ASSAY_GI / 4;
    plan = plan_for("gemm/fp64", &device, NULL, NULL);
    assert_int_equal(assay_gemm_problem_of(&plan).n, 2048);
    assert_int_equal(assay_footprint_check_total(&plan, &err), 0);
    assay_plan_free(&plan);
}

/* A device whose every execution takes the same time, so that the median is known at once. */
static int execute(assay_job *job, assay_range range, assay_err *err)
{
    (void)job, (void)range, (void)err;
    return nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

static int mark(assay_dev *dev, int queue, int event, assay_err *err)
{
    (void)dev, (void)queue, (void)event, (void)err;
    return 0;
}

static int finish(assay_dev *dev, int queue, assay_err *err)
{
    return mark(dev, queue, 0, err);
}

static int elapsed(assay_dev *dev, int from, int to, double *seconds, assay_err *err)
{
    *seconds = 0.001;
    return mark(dev, from, to, err);
}

static assay_sampler sample_product(const char *dimension, uint64_t passes)
{
    const struct assay_backend steady = { .mark = mark, .wait = finish, .elapsed = elapsed };
    assay_info device = h100();
    assay_plan plan = plan_for("gemm/bf16", &device, "dimension", dimension), bare = plan;
    assay_job job = { .backend = &steady, .plan = &bare };
    assay_sampler sampler = { &(assay_buffers){ .job = &job, .spans.backend = &steady },
                              &(assay_launcher){ .enqueue = execute }, &(assay_flush){ 0 }, passes,
                              .repeats = 1 };
    assay_err err;

    bare.arrays[0].name = NULL;
    assert_int_equal(assay_sampler_run(&sampler, &err), 0);
    assay_arena_free(&sampler.buffers->arena);
    assay_plan_free(&plan);
    return sampler;
}

static void large_products_are_sampled_over_two_swings_of_the_clock(void **state)
{
    assay_sampler large = sample_product("4Ki", 0);

    (void)state;
    assert_true(large.until_s - large.from_s >= 2 && large.count <= 500);
    assert_true(sample_product("2Ki", 0).count <= 151);
    assert_int_equal(sample_product("4Ki", 3).count, 3);
}

static int fast_after_a_rest(assay_dev *dev, int from, int to, double *seconds, assay_err *err)
{
    static double latest_s;

    *seconds = assay_now_s() - latest_s > 0.09 ? 0.0008 : 0.001;
    latest_s = assay_now_s();
    return mark(dev, from, to, err);
}

static void a_burst_follows_a_rest_and_stays_out_of_the_median(void **state)
{
    const struct assay_backend capped = { .mark = mark,
                                          .wait = finish,
                                          .elapsed = fast_after_a_rest };
    assay_info device = h100();
    assay_plan plan = plan_for("gemm/bf16", &device, "shape", "2048x2048x13312");
    assay_job job = { .backend = &capped, .plan = &plan };
    assay_sampler sampler = { &(assay_buffers){ .job = &job, .spans.backend = &capped },
                              &(assay_launcher){ .enqueue = execute },
                              &(assay_flush){ 0 },
                              .repeats = 1,
                              .seconds = &(double){ 0.001 },
                              .count = 1 };
    assay_err err;
    double seconds;

    (void)state;
    plan.arrays[0].name = NULL;
    fast_after_a_rest(NULL, 0, 0, &seconds, &err);
    sampler.until_s = assay_now_s();
    assert_int_equal(assay_sampler_burst(&sampler, &err), 0);
    assert_near(sampler.burst_s, 0.0008, 1e-9);
    assert_true(sampler.count == 1 && sampler.buffers->executions > 0);
    assay_plan_free(&plan);
}

static double limit(const char *name, uint32_t capability, uint32_t units, double mhz,
                    assay_peak_kind which)
{
    assay_info device = { .compute_capability = capability, .units = units, .clock_hz = mhz * 1e6 };

    assay_print_to(device.name, sizeof device.name, "%s", name);
    return assay_read_peaks(&device, "/nonexistent").per_s[which] / 1e12;
}

static void tensor_limits_are_the_published_peaks(void **state)
{
    const char *hopper = "NVIDIA H100 80GB HBM3", *ampere = "NVIDIA A100-SXM4-40GB";

    (void)state;
    assert_near(limit(hopper, 90, 132, 1980, ASSAY_PEAK_TENSOR_FP64), 66.9, 1e-3);
    assert_near(limit(hopper, 90, 132, 1830, ASSAY_PEAK_TENSOR_TF32), 494.7, 1e-3);
    assert_near(limit(hopper, 90, 132, 1830, ASSAY_PEAK_TENSOR_BF16), 989.4, 1e-3);
    assert_near(limit("NVIDIA GH200 480GB", 90, 132, 1830, ASSAY_PEAK_TENSOR_FP8), 1978.9, 1e-3);
    assert_near(limit(ampere, 80, 108, 1410, ASSAY_PEAK_TENSOR_FP64), 19.5, 1e-3);
    assert_near(limit(ampere, 80, 108, 1410, ASSAY_PEAK_TENSOR_FP16), 312.0, 1e-3);
    assert_near(limit(ampere, 80, 108, 1410, ASSAY_PEAK_TENSOR_INT8), 624.0, 1e-3);
    assert_true(limit(ampere, 80, 108, 1410, ASSAY_PEAK_TENSOR_FP8) == 0);
    /* An H20's SM has a quarter of an H100's tensor lanes. */
    assert_near(limit("NVIDIA H20", 90, 78, 1830, ASSAY_PEAK_TENSOR_FP16), 989.4 / 132 * 78 / 4,
                1e-3);
    assert_true(limit("NVIDIA H20", 90, 78, 1980, ASSAY_PEAK_TENSOR_FP64) == 0);
    assert_true(limit("NVIDIA Unheard-of", 90, 78, 1980, ASSAY_PEAK_TENSOR_FP16) == 0);
    assert_true(limit("NVIDIA RTX A1000", 86, 18, 1462, ASSAY_PEAK_TENSOR_FP16) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tolerances_admit_truncation_but_no_lesser_type),
        cmocka_unit_test(auto_sizes_fit),
        cmocka_unit_test(large_products_are_sampled_over_two_swings_of_the_clock),
        cmocka_unit_test(a_burst_follows_a_rest_and_stays_out_of_the_median),
        cmocka_unit_test(tensor_limits_are_the_published_peaks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
