/*
 * Each thread owns a run of the work, whose data it touched first. One that is done goes on to the
 * others' runs: cores differ in speed, by design or because they are shared. The work is a launch's
 * groups if they outnumber the threads. Otherwise a kernel may share its items out in the same way.
 */
#include "openmp/private.h"

#include <omp.h>
#include <stdalign.h>
#include <stdatomic.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "openmp/kernel_support.h"

enum {
    CHUNKS = 64 /* in a run, at most: each costs an atomic addition */
};

/* Tiles taken from each run. A pair of cache lines each, as some processors fetch them in pairs. */
static struct {
    alignas(128) _Atomic uint64_t taken;
} runs[ASSAY_OPENMP_MAX_THREADS];

bool assay_openmp_next_chunk(assay_chunk *chunk)
{
    uint64_t tiles = assay_divide_up(chunk->items, chunk->tile);
    uint64_t size = tiles / chunk->threads / CHUNKS + 1;

    for (; chunk->runs_done < chunk->threads; chunk->runs_done++) {
        uint64_t owner = (chunk->me + chunk->runs_done) % chunk->threads;
        uint64_t first = tiles * owner / chunk->threads, end = tiles * (owner + 1) / chunk->threads;

        if (first + runs[owner].taken >= end)
            continue;
        first += atomic_fetch_add(&runs[owner].taken, size);
        if (first < end) {
            chunk->first = first * chunk->tile;
            chunk->end = assay_min(assay_min(first + size, end) * chunk->tile, chunk->items);
            return true;
        }
    }
    return false;
}

static void run_groups(const assay_kernel *kernel, const assay_packed_arg *words, uint64_t groups)
{
    assay_chunk chunk = { .me = (uint64_t)omp_get_thread_num(),
                          .threads = (uint64_t)omp_get_num_threads(),
                          .items = groups,
                          .tile = 1 };

    if (groups <= chunk.threads) {
        if (chunk.me < groups)
            kernel->run((assay_group_index){ chunk.me, groups }, words);
        return;
    }
    while (assay_openmp_next_chunk(&chunk)) {
        for (uint64_t group = chunk.first; group < chunk.end; group++)
            kernel->run((assay_group_index){ group, groups }, words);
    }
}

int assay_openmp_launch(assay_kernel *kernel, int queue, uint64_t groups, const assay_arg *args,
                        assay_err *err)
{
    unsigned threads = assay_openmp_threads();
    assay_packed_arg words[ASSAY_MAX_ARGS];

    (void)queue;
    if (assay_sync_pack(kernel, args, words, err))
        return -1;
    for (uint64_t owner = 0; owner < assay_min(groups, threads); owner++)
        atomic_store_explicit(&runs[owner].taken, 0, memory_order_relaxed);
#pragma omp parallel num_threads(threads)
    {
        run_groups(kernel, words, groups);
#ifdef __SSE2__
        _mm_sfence(); /* the region's barrier need not order streaming stores */
#endif
    }
    return 0;
}
