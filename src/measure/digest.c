/* Digests of outputs: by a kernel where they are large and on a device, and else by the host. */
#include "measure/executions.h"

#include <stdatomic.h>

#include "kernels/portable.h"
#include "measure/staging.h"

#include "kernels/digest.h"

enum {
    WORD = sizeof(uint32_t),
    HOST_BYTES = 2 << 20, /* up to this, fetching an output costs less than loading a kernel */
    GRAIN = 1 << 20       /* words that are worth a thread */
};

struct host_sum {
    const uint32_t *words;
    _Atomic uint32_t sum;
};

ASSAY_VECTORIZED static void add_part(void *context, uint64_t first, uint64_t count)
{
    struct host_sum *total = context;

    atomic_fetch_add(&total->sum, digest_range(total->words, first, first + count));
}

static int digest_on_host(assay_buffers *buffers, const assay_array *array, uint64_t words,
                          uint32_t *digest, assay_err *err)
{
    struct host_sum total = { .words = assay_buffers_fetch(buffers, array, words * WORD, err) };

    if (!total.words)
        return -1;
    assay_parallel_for(words, GRAIN, add_part, &total);
    *digest = total.sum;
    return 0;
}

static int load(struct assay_digest_kernel *kernel, const struct assay_backend *backend,
                assay_dev *dev, assay_err *err)
{
    uint64_t bytes;

    if (backend->kernel(dev, "digest_words", &kernel->loaded.kernel, &kernel->loaded.shape, err))
        return -1;
    bytes = (uint64_t)kernel->loaded.shape.max_groups * WORD;
    if (backend->alloc(dev, ASSAY_DEVICE, bytes, &kernel->sums, err))
        return -1;
    return backend->alloc(dev, ASSAY_PINNED, bytes, &kernel->copy, err);
}

static int digest_on_device(assay_digester *digester, const assay_job *job,
                            const assay_array *array, uint64_t words, uint32_t *digest,
                            assay_err *err)
{
    const struct assay_backend *backend = job->backend;
    struct assay_digest_kernel *kernel = &digester->on[array->on_peer];
    assay_dev *dev = assay_array_owner(job, array);
    uint32_t salt = ++digester->salt;
    const uint32_t *sums;
    uint64_t groups;

    if (!kernel->copy && load(kernel, backend, dev, err))
        return -1;
    groups = assay_kernel_groups(&kernel->loaded, words, 1);
    if (backend->launch(kernel->loaded.kernel, 0, groups,
                        ASSAY_ARGS(ASSAY_BUF(kernel->sums),
                                   ASSAY_ARG_ARRAY(job, array - job->plan->arrays),
                                   ASSAY_ARG_U64(words), ASSAY_ARG_U32(salt)),
                        err) ||
        backend->copy(dev, 0, (assay_place){ kernel->copy, 0 }, (assay_place){ kernel->sums, 0 },
                      groups * WORD, err) ||
        backend->wait(dev, 0, err))
        return -1;
    sums = backend->host(kernel->copy);
    *digest = 0;
    for (uint64_t group = 0; group < groups; group++)
        *digest += sums[group] - salt;
    return 0;
}

int assay_digest(assay_digester *digester, assay_buffers *buffers, const assay_array *array,
                 uint32_t *digest, assay_err *err)
{
    uint64_t words = (assay_array_bytes(array) + ASSAY_GUARD_BYTES) / WORD;

    if (!assay_device_tends(buffers->job, array) ||
        words * WORD <= assay_min(HOST_BYTES, buffers->piece_bytes))
        return digest_on_host(buffers, array, words, digest, err);
    return digest_on_device(digester, buffers->job, array, words, digest, err);
}

/* One bit is flipped in the first word, in one at the middle and in the last. */
int assay_digest_prove(assay_digester *digester, assay_buffers *buffers, const assay_array *array,
                       bool *sees, assay_err *err)
{
    uint64_t words = assay_array_bytes(array) / WORD;
    const uint64_t places[] = { 0, words / 2, words - 1 };
    uint8_t poison = assay_array_poison(array), bytes[WORD];
    uint32_t clean, flipped, expected, digest;

    memset(bytes, poison, WORD);
    memcpy(&clean, bytes, WORD);
    bytes[0] ^= 1;
    memcpy(&flipped, bytes, WORD);
    if (assay_digest(digester, buffers, array, &expected, err))
        return -1;
    for (size_t i = 0; words && i < ASSAY_COUNT_OF(places); i++) {
        uint32_t index = (uint32_t)places[i];

        if (i && places[i] == places[i - 1])
            continue;
        if (assay_buffers_set(buffers, array, places[i] * WORD, bytes[0], 1, err))
            return -1;
        expected += digest_term(index, flipped) - digest_term(index, clean);
    }
    if (assay_digest(digester, buffers, array, &digest, err))
        return -1;
    *sees = digest == expected;
    return 0;
}

void assay_digester_release(assay_digester *digester, const assay_job *job)
{
    for (size_t i = 0; i < ASSAY_COUNT_OF(digester->on); i++) {
        if (digester->on[i].sums)
            job->backend->release(digester->on[i].sums);
        if (digester->on[i].copy)
            job->backend->release(digester->on[i].copy);
    }
}
