/* The stencil's reference against a plain sweep of the whole grid, and the sizes that it plans. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "bench/catalog.h"
#include "bench/level1/stencil2d/stencil2d.h"
#include "common/util.h"

/* The definition as a textbook has it, which rounds differently. */
static void sweep(const struct assay_stencil2d *problem, double *grid, size_t count)
{
    ptrdiff_t pitch = (ptrdiff_t)assay_stencil2d_pitch(problem->cols);
    double *old = assay_new(count, sizeof *old);

    for (uint64_t step = 0; step < problem->steps; step++) {
        memcpy(old, grid, count * sizeof *old);
        for (ptrdiff_t row = 1; row <= (ptrdiff_t)problem->rows; row++) {
            for (ptrdiff_t col = 1; col <= (ptrdiff_t)problem->cols; col++) {
                const double *at = old + row * pitch + col;

                grid[row * pitch + col] =
                    problem->center * at[0] +
                    problem->cardinal * (at[-1] + at[1] + at[-pitch] + at[pitch]) +
                    problem->diagonal *
                        (at[-pitch - 1] + at[-pitch + 1] + at[pitch - 1] + at[pitch + 1]);
            }
        }
    }
    free(old);
}

static void compare_with_sweep(uint64_t rows, uint64_t cols, uint64_t steps)
{
    /* Heavy corners make the ring's farthest reach large enough to see. */
    struct assay_stencil2d problem = { rows, cols, steps, 0.1, -0.05, 0.25, 1, 1, 1 };
    assay_stencil2d_block whole = assay_stencil2d_block_of(&problem, 0);
    size_t count = (rows + 2) * assay_stencil2d_pitch(cols), piece = 1009;
    assay_stencil2d_reference *reference = assay_stencil2d_solve(&problem, ASSAY_F64);
    double *grid = assay_new(count, sizeof *grid), *claimed = assay_new(count, sizeof *claimed);

    assay_stencil2d_cells(reference, ASSAY_STENCIL2D_INPUT, &whole, 0, count, grid);
    sweep(&problem, grid, count);
    for (size_t first = 0; first < count; first += piece)
        assay_stencil2d_cells(reference, ASSAY_STENCIL2D_OUTPUT, &whole, first,
                              assay_min(piece, count - first), claimed + first);
    for (size_t i = 0; i < count; i++)
        assert_true(fabs(claimed[i] - grid[i]) < 1e-14);
    assert_false(assay_stencil2d_settled(reference));
    free(reference);
    free(grid);
    free(claimed);
}

static void the_small_grid_gives_every_cell(void **state)
{
    (void)state;
    compare_with_sweep(1, 1, 1);
    compare_with_sweep(2, 64, 2);
    compare_with_sweep(800, 1100, 4);
    /* With three steps, a tile is first cut from 508 rows, and from 520 columns. */
    for (uint64_t more = 0; more < 3; more++) {
        compare_with_sweep(507 + more, 5, 3);
        compare_with_sweep(5, 519 + more, 3);
    }
}

static assay_plan plan_for(const assay_info *device, int which, int size)
{
    const assay_bench *bench = &assay_stencil2d_bench;
    assay_request request = { bench, &bench->cases[which], .size = size };
    assay_plan plan;
    assay_err err;

    if (assay_plan_make(&plan, &request, device, &err))
        fail_msg("%s", err.text);
    return plan;
}

static void expect_grid(const assay_info *device, int which, int size, uint64_t rows, uint64_t cols)
{
    assay_plan plan = plan_for(device, which, size);

    assert_int_equal(plan.items, rows);
    assert_int_equal(plan.work, rows * cols * 48);
    assay_plan_free(&plan);
}

static const assay_info large = { .kind = ASSAY_GPU,
                                  .memory_bytes = 79 * ASSAY_GI,
                                  .max_buffer_bytes = 19 * ASSAY_GI,
                                  .cache_bytes = 50 * ASSAY_MI };

static void sizes_suit_the_device(void **state)
{
    assay_info small = large;

    (void)state;
    for (int which = 0; which < 4; which++) {
        expect_grid(&large, which, 0, 16384, 16384);
        expect_grid(&large, which, 1, 512, 512);
        expect_grid(&large, which, 4, 4096, 4096);
    }
    small.memory_bytes = 8 * ASSAY_GI;
    expect_grid(&small, 0, 0, 16384, 16384);
    expect_grid(&small, 1, 0, 8192, 16384);
}

static void only_plain_cases_are_bound_by_the_memory(void **state)
{
    (void)state;
    for (int which = 0; which < 4; which++) {
        assay_plan plan = plan_for(&large, which, 0);

        assert_int_equal(plan.bcase->peak, which < 2 ? ASSAY_PEAK_MEMORY : ASSAY_NO_PEAK);
        assert_true(plan.peak_scale == (which % 2 ? 1.0 / 16 : 1.0 / 8));
        assert_false(plan.wants_cache);
        assay_plan_free(&plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_small_grid_gives_every_cell),
        cmocka_unit_test(sizes_suit_the_device),
        cmocka_unit_test(only_plain_cases_are_bound_by_the_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
