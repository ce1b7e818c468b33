/* cmocka, with the headers that it needs before it, and devices to plan for. */
#ifndef ASSAY_TESTS_UNIT_H
#define ASSAY_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "bench/catalog.h"
#include "common/util.h"

#define assert_near(value, expected, relative)                                                     \
    assert_true(fabs((value) - (expected)) <= (relative)*fabs(expected))

static inline assay_info h100(void)
{
    return (assay_info){ .kind = ASSAY_GPU,
                         .name = "NVIDIA H100 80GB HBM3",
                         .uuid = "GPU-5f1c0000-1111-2222-3333-444444444444",
                         .pci = "ffff:3b:00.0",
                         .compute_capability = 90,
                         .units = 132,
                         .clock_hz = 1980e6,
                         .memory_bytes_per_s = 3352.32e9,
                         .memory_bytes = 79 * ASSAY_GI,
                         .max_buffer_bytes = 79 * ASSAY_GI,
                         .cache_bytes = 50 * ASSAY_MI };
}

/* Plans the case with one parameter set, or none if that is NULL. */
static inline assay_plan plan_for(const char *name, const assay_info *device, const char *parameter,
                                  const char *value)
{
    char *word = assay_format("%s", name);
    assay_settings settings = { 0 };
    assay_choices chosen;
    assay_request request;
    assay_plan plan;
    assay_err err;

    if (parameter)
        assay_settings_add(&settings, parameter, value, parameter);
    assert_int_equal(assay_catalog_choose(&word, 1, &chosen, &err), 0);
    request = (assay_request){ chosen.items->bench, chosen.items->bcase, .settings = &settings };
    assert_int_equal(assay_plan_make(&plan, &request, device, &err), 0);
    assay_settings_free(&settings);
    free(chosen.items);
    free(word);
    return plan;
}

#endif
