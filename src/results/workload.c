#include "results/workload.h"

#include <inttypes.h>
#include <pthread.h>

#include "common/intern.h"
#include "common/util.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ASSAY_MAP(assay_workload) workloads;
static assay_arena arena;

/* A hash of all that makes two workloads differ. 3 and 3.0 are the same value. */
static uint64_t digest_of(const assay_workload *w)
{
    const int64_t numbers[] = { w->revision, w->better, w->total, w->directions, w->shared_by };
    uint64_t digest = 0, bits;

    ASSAY_EACH (param, w->params) {
        memcpy(&bits, &param->real, sizeof bits);
        if (param->kind != ASSAY_VALUE_REAL &&
            (param->kind != ASSAY_VALUE_INTEGER || param->real >= 0x1p53))
            bits = assay_hash_text(0, assay_value_text(param, 17));
        digest += assay_hash_text(bits, param->name);
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(numbers); i++)
        digest = assay_hash_word(digest, (uint64_t)numbers[i]);
    digest += w->parallel;
    return assay_hash_text(assay_hash_text(assay_hash_text(digest, w->benchmark), w->case_name),
                           w->unit);
}

static assay_workload with_defaults(assay_workload w)
{
    static assay_value no_params[1];

    w.benchmark = w.benchmark ? w.benchmark : "";
    w.case_name = w.case_name ? w.case_name : "";
    w.unit = w.unit ? w.unit : "";
    w.directions = w.directions > 0 ? w.directions : -1;
    w.shared_by = w.shared_by > 1 ? w.shared_by : -1;
    if (w.revision <= 0)
        w.revision = *w.case_name ? 1 : -1;
    if (*w.case_name && w.better != ASSAY_BETTER_LOWER)
        w.better = ASSAY_BETTER_HIGHER;
    if (*w.case_name && !w.params.items)
        w.params.items = no_params;
    return w;
}

const assay_workload *assay_workload_intern(const assay_workload *workload)
{
    assay_workload w = with_defaults(*workload), *shared;
    char key[17];

    assay_print_to(key, sizeof key, "%016" PRIx64, digest_of(&w));
    pthread_mutex_lock(&lock);
    shared = ASSAY_MAP_ENSURE(&arena, workloads, key);
    if (!shared->key) {
        *shared = w;
        shared->benchmark = assay_intern(w.benchmark);
        shared->case_name = assay_intern(w.case_name);
        shared->unit = assay_intern(w.unit);
        shared->params = assay_values_copy(&arena, &w.params);
        shared->name = assay_internf("%s%s%s", w.benchmark, *w.case_name ? "/" : "", w.case_name);
        shared->key = assay_intern(key);
        shared->id = workloads.count - 1;
    }
    pthread_mutex_unlock(&lock);
    return shared;
}

size_t assay_workload_count(void)
{
    return workloads.count;
}
