#include "unit.h"

#include "kernels/portable.h"
#include "measure/footprint.h"

#include "kernels/level0/latency_layout.h"

static void the_cycle_has_every_link_once(void **state)
{
    static const uint32_t counts[] = { 2, 3, 32, 781, 1024, 32769, 1 << 18 };

    (void)state;
    for (const uint32_t *links = counts; links < counts + ASSAY_COUNT_OF(counts); links++) {
        bool *seen = assay_new(*links, sizeof *seen);

        for (uint32_t position = 0; position < *links; position++) {
            uint32_t link = latency_link_at(position, *links);

            assert_true(link < *links && !seen[link]);
            seen[link] = true;
        }
        free(seen);
    }
}

/* Chance gives about one repeated stride in all these hops, and 64 within 64 KiB. */
static void a_prefetcher_finds_neither_stride_nor_region(void **state)
{
    const uint32_t links = 1 << 21, hops = 1 << 17;
    int64_t stride = 0, repeated = 0, near = 0;

    (void)state;
    for (uint32_t position = 0; position < hops; position++) {
        int64_t next =
            (int64_t)latency_link_at(position + 1, links) - latency_link_at(position, links);

        repeated += next == stride;
        near += llabs(next) * LATENCY_LINK_BYTES < 64 << 10;
        stride = next;
    }
    assert_true(repeated < 8 && near < 128);
}

/* A link comes again only in a later lap: after a flush, or after many times the cache. */
static void memory_never_finds_a_link_in_the_cache(void **state)
{
    assay_info device = h100();
    assay_plan large = plan_for("latency/memory", &device, NULL, NULL);
    assay_plan small = plan_for("latency/memory", &device, "length", "1Mi");

    (void)state;
    assert_int_equal(large.extra_bytes, ASSAY_GI);
    assert_int_equal(assay_cache_state_of(&large), ASSAY_CACHE_IRRELEVANT);
    assert_int_equal(assay_cache_state_of(&small), ASSAY_CACHE_FLUSHED);
    assert_true(small.work < ASSAY_MI / LATENCY_LINK_BYTES);
    assay_plan_free(&large);
    assay_plan_free(&small);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cycle_has_every_link_once),
        cmocka_unit_test(a_prefetcher_finds_neither_stride_nor_region),
        cmocka_unit_test(memory_never_finds_a_link_in_the_cache),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
