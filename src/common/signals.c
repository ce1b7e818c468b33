#include "common/signals.h"

#include <signal.h>
#include <unistd.h>

#include "common/util.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t caught;

void assay_die_of_stop_signal(void)
{
    signal(caught, SIG_DFL);
    raise(caught);
}

static void give_up(int number)
{
    (void)number;
    assay_die_of_stop_signal();
}

/* The alarm ends a supervisor that cannot tidy up, because its output is blocked. */
static void note_signal(int number)
{
    if (!caught)
        alarm((unsigned)ASSAY_STOP_GRACE_S + 1);
    caught = number;
}

void assay_catch_signals(void)
{
    struct sigaction catching = { .sa_handler = note_signal, .sa_flags = SA_RESTART }, before;

    for (size_t i = 0; i < ASSAY_COUNT_OF(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &before);
        if (stop_signals[i] != SIGHUP || before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(stop_signals[i], &catching, NULL);
    }
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = give_up }, NULL);
    signal(SIGCHLD, SIG_DFL); /* if inherited as ignored, how a worker died would be lost */
}

int assay_stop_signal(void)
{
    return caught;
}
