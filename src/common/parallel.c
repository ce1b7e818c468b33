/* The helper threads last as long as the process, since a loop may take under a millisecond. */
#include "common/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "common/allowance.h"
#include "common/util.h"

enum {
    MAX_THREADS = 32, /* more cost more to wake than they save on one piece of an array */
    RANGES_EACH = 4   /* so that a thread that wakes late, or loses its core, delays little */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t loop_started = PTHREAD_COND_INITIALIZER,
                      helper_left = PTHREAD_COND_INITIALIZER;

/* `lock` guards all of this, and the loops in it. */
static struct {
    assay_loop *newest;
    cpu_set_t cores;
    unsigned usable; /* how many of those cores; 0 until they are known */
    bool lifted;
    pthread_t helpers[MAX_THREADS];
    unsigned helper_count;
} pool;

static _Thread_local unsigned own_limit = MAX_THREADS;

static void read_cores(void)
{
    sched_getaffinity(0, sizeof pool.cores, &pool.cores);
    pool.usable =
        (unsigned)assay_max(assay_min((uint64_t)CPU_COUNT(&pool.cores), assay_cgroup_cpus("")), 1);
    for (unsigned i = 0; i < pool.helper_count; i++)
        pthread_setaffinity_np(pool.helpers[i], sizeof pool.cores, &pool.cores);
}

void assay_parallel_keep_cores(void)
{
    pthread_mutex_lock(&lock);
    read_cores();
    pthread_mutex_unlock(&lock);
}

unsigned assay_parallel_cores(void)
{
    unsigned usable;

    pthread_mutex_lock(&lock);
    if (!pool.usable)
        read_cores();
    usable = pool.usable;
    pthread_mutex_unlock(&lock);
    return usable;
}

void assay_parallel_limit(unsigned threads)
{
    own_limit = threads;
}

void assay_parallel_widen(unsigned factor)
{
    own_limit = (unsigned)assay_min((uint64_t)own_limit * factor, MAX_THREADS);
}

void assay_parallel_lift_limits(bool lifted)
{
    pthread_mutex_lock(&lock);
    pool.lifted = lifted;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&loop_started);
}

static bool wants_help(const assay_loop *loop)
{
    return loop->taken < loop->ranges && (pool.lifted || loop->helpers < loop->max_helpers);
}

/* The lock is held before and after. */
static void run_range(assay_loop *loop)
{
    uint64_t range = loop->taken++, each = loop->count / loop->ranges;
    uint64_t longer = loop->count % loop->ranges;

    pthread_mutex_unlock(&lock);
    loop->body(loop->context, range * each + assay_min(range, longer), each + (range < longer));
    pthread_mutex_lock(&lock);
}

static void *help(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        assay_loop *loop = pool.newest;

        while (loop && !wants_help(loop))
            loop = loop->older;
        if (!loop) {
            pthread_cond_wait(&loop_started, &lock);
            continue;
        }
        loop->helpers++;
        run_range(loop);
        if (!--loop->helpers && loop->taken == loop->ranges)
            pthread_cond_broadcast(&helper_left);
    }
    return unused;
}

/* Where no thread can be started, the caller does the work. Signals are left to the caller too. */
static void add_helpers(unsigned wanted)
{
    pthread_attr_t attributes;
    sigset_t blocked, before;

    if (pool.helper_count >= wanted || pthread_attr_init(&attributes))
        return;
    pthread_attr_setaffinity_np(&attributes, sizeof pool.cores, &pool.cores);
    sigfillset(&blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    while (pool.helper_count < wanted &&
           pthread_create(&pool.helpers[pool.helper_count], &attributes, help, NULL) == 0)
        pool.helper_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

void assay_parallel_start(assay_loop *loop, uint64_t count, uint64_t grain, assay_loop_body *body,
                          void *context)
{
    uint64_t threads = assay_min(assay_min(assay_parallel_cores(), MAX_THREADS), count / grain);

    *loop = (assay_loop){ body, context, count, .ranges = 1 };
    if (threads < 2)
        return;
    loop->ranges = assay_min(threads * RANGES_EACH, count / grain);
    loop->max_helpers = own_limit - 1;
    pthread_mutex_lock(&lock);
    add_helpers((unsigned)threads - 1);
    loop->older = pool.newest;
    pool.newest = loop;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&loop_started);
}

void assay_parallel_finish(assay_loop *loop)
{
    pthread_mutex_lock(&lock);
    while (loop->taken < loop->ranges)
        run_range(loop);
    while (loop->helpers)
        pthread_cond_wait(&helper_left, &lock);
    for (assay_loop **link = &pool.newest; *link; link = &(*link)->older) {
        if (*link == loop) {
            *link = loop->older;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

void assay_parallel_for(uint64_t count, uint64_t grain, assay_loop_body *body, void *context)
{
    assay_loop loop;

    assay_parallel_start(&loop, count, grain, body, context);
    assay_parallel_finish(&loop);
}
