#include "common/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "common/util.h"

/* More threads than this cost more to start than they save on one piece of an array. */
enum {
    MAX_THREADS = 32
};

struct share {
    assay_loop_body *body;
    void *context;
    uint64_t first, count;
    pthread_t thread;
    bool started;
};

static void *run_share(void *argument)
{
    const struct share *share = argument;

    share->body(share->context, share->first, share->count);
    return NULL;
}

static cpu_set_t kept_cores;

void assay_parallel_keep_cores(void)
{
    sched_getaffinity(0, sizeof kept_cores, &kept_cores);
}

/* Empty if unknown. */
static cpu_set_t allowed_cores(void)
{
    cpu_set_t allowed = kept_cores;

    if (!CPU_COUNT(&allowed))
        sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
}

static bool start_share(struct share *share, const cpu_set_t *cores)
{
    pthread_attr_t attributes;
    bool started;

    if (pthread_attr_init(&attributes))
        return false;
    pthread_attr_setaffinity_np(&attributes, sizeof *cores, cores);
    started = pthread_create(&share->thread, &attributes, run_share, share) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void assay_parallel_for(uint64_t count, uint64_t grain, assay_loop_body *body, void *context)
{
    cpu_set_t cores = allowed_cores();
    uint64_t threads =
        assay_min(assay_min((uint64_t)CPU_COUNT(&cores), MAX_THREADS), count / grain);
    struct share shares[MAX_THREADS];
    uint64_t first = 0;

    if (threads < 2) {
        body(context, 0, count);
        return;
    }
    for (uint64_t i = 0; i < threads; i++) {
        uint64_t length = count / threads + (i < count % threads);

        shares[i] =
            (struct share){ .body = body, .context = context, .first = first, .count = length };
        shares[i].started = i && start_share(&shares[i], &cores);
        first += length;
    }
    /* This thread takes the first share, and any for which no thread could be started. */
    for (uint64_t i = 0; i < threads; i++) {
        if (shares[i].started)
            pthread_join(shares[i].thread, NULL);
        else
            run_share(&shares[i]);
    }
}
