#include "run/awake_clock.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>

#include "common/util.h"

#define TICK_MS 50
#define MIN_PAUSE_S 0.5

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double read_s, paused_s; /* `read_s` is 0 while no thread ticks */

double assay_awake_s(void)
{
    double now_s;

    pthread_mutex_lock(&lock);
    now_s = assay_now_s();
    if (read_s > 0) {
        paused_s += now_s - read_s > MIN_PAUSE_S ? now_s - read_s : 0;
        read_s = now_s;
    }
    now_s -= paused_s;
    pthread_mutex_unlock(&lock);
    return now_s;
}

/* No signal tells of a freeze, so a pause is known by the ticks that are missing. */
static void *tick(void *unused)
{
    pthread_mutex_lock(&lock);
    read_s = assay_now_s();
    pthread_mutex_unlock(&lock);
    while (poll(NULL, 0, TICK_MS) <= 0)
        assay_awake_s();
    return unused;
}

void assay_awake_clock_start(void)
{
    sigset_t all, before;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (!pthread_create(&thread, NULL, tick, NULL))
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
