#include "mpi/watchdog.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/signals.h"
#include "common/surroundings.h"
#include "common/text.h"
#include "health/judge.h"

#define ROUND_S 0.05   /* between the watchdog's looks */
#define HANDOVER_S 1.0 /* for the main thread to come out of MPI */
#define ROLL_CALL_S 3.0
#define GRACE_S 10.0 /* for rank 0 to end the job, before another rank does */
#define HUNG_S 30.0  /* a result that the --deadline cuts off sooner has not been shown to hang */
#define REMEDY "run without --cooperative to test each device, and see the kernel's log (dmesg)"

enum {
    EXITED = -1,            /* in place of a signal's number */
    SPINS_PER_LISTEN = 1024 /* listening costs more than a spin, and would delay messages */
};

/* What a rank tells rank 0. */
struct alarm {
    enum {
        FAILED,
        WORKING, /* when time ran out */
        WAITING  /* for other ranks, then */
    } state;
    assay_err why;
};

static const int crashes[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT };

static struct {
    assay_team *team;
    const struct assay_comm *plain;
    struct assay_comm watched, direct;
    assay_abort_fn *act;
    void *context;
    pthread_t thread;
    struct sigaction before[ASSAY_COUNT_OF(crashes)];
    assay_err failure;
    bool is_bystander; /* of that failure */
    int stuck_status;  /* to exit with if the watchdog itself cannot go on */

    atomic_bool running, armed, waiting, failed, alerted, ending, lively;
    atomic_int inside, crash;
    _Atomic double timeout_s, deadline_s, used_s;
} watchdog;

static void nap(double seconds)
{
    poll(NULL, 0, (int)ceil(seconds * 1e3));
}

/* Fit for a signal handler. It gives up on a watchdog that needs a lock which this thread holds. */
static _Noreturn void yield_to_watchdog(void)
{
    for (int i = 0; i < 3 * GRACE_S; i++) {
        nap(1);
        if (atomic_exchange(&watchdog.lively, false))
            i = 0;
    }
    _exit(watchdog.stuck_status);
}

/*
 * Only the main thread changes the depth. A full fence here would add a tenth to a message's
 * latency, so in its place the watchdog lets some time pass between its writing and its reading.
 */
static int deepen(int step)
{
    int depth = atomic_load_explicit(&watchdog.inside, memory_order_relaxed) + step;

    atomic_store_explicit(&watchdog.inside, depth, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    return depth;
}

void assay_watchdog_enter(void)
{
    if (deepen(1) == 1 && watchdog.ending)
        assay_watchdog_leave();
}

void assay_watchdog_leave(void)
{
    if (deepen(-1) == 0 && watchdog.ending)
        yield_to_watchdog();
}

void assay_watchdog_raise(const assay_err *err, bool is_own)
{
    watchdog.failure = *err;
    watchdog.is_bystander = !is_own;
    watchdog.failed = true;
    yield_to_watchdog();
}

static void note_crash(int number)
{
    watchdog.crash = number;
    yield_to_watchdog();
}

static void note_exit(int status, void *unused)
{
    (void)unused;
    if (watchdog.running && !watchdog.ending && status != ASSAY_EXIT_SELF)
        note_crash(EXITED);
}

/* The communicator that can be interrupted: it starts each operation, and then polls. */

#define ENCLOSED(call) (assay_watchdog_enter(), (call), assay_watchdog_leave())

static bool test(assay_pending **pending)
{
    bool done;

    ENCLOSED(done = watchdog.plain->test(pending));
    return done;
}

static bool probe(int tag, int *from, uint64_t *bytes)
{
    bool found;

    ENCLOSED(found = watchdog.plain->probe(tag, from, bytes));
    return found;
}

static void wait_for(assay_pending **pending)
{
    uint64_t bytes;
    int from;

    watchdog.waiting = true;
    for (unsigned spins = 1; *pending && !test(pending); spins++) {
        if (spins % SPINS_PER_LISTEN == 0 && probe(ASSAY_TAG_ALARM, &from, &bytes))
            watchdog.alerted = true;
    }
    watchdog.waiting = false;
}

#define WATCHED(operation, ...)                                                                    \
    do {                                                                                           \
        assay_pending *own = NULL;                                                                 \
                                                                                                   \
        ENCLOSED(watchdog.plain->operation(__VA_ARGS__, pending ? pending : &own));                \
        wait_for(&own);                                                                            \
    } while (0)

static void send_to(const void *data, uint64_t bytes, int to, int tag, assay_pending **pending)
{
    WATCHED(send, data, bytes, to, tag);
}

static void receive(void *data, uint64_t bytes, int from, int tag, assay_pending **pending)
{
    WATCHED(receive, data, bytes, from, tag);
}

static void barrier(assay_pending **pending)
{
    assay_pending *own = NULL;

    ENCLOSED(watchdog.plain->barrier(pending ? pending : &own));
    wait_for(&own);
}

static void broadcast(void *data, uint64_t bytes, int root, assay_pending **pending)
{
    WATCHED(broadcast, data, bytes, root);
}

static void all_gather(const void *mine, void *all, uint64_t bytes, assay_pending **pending)
{
    WATCHED(all_gather, mine, all, bytes);
}

static void all_reduce(const void *mine, void *result, uint64_t count, assay_reduction how,
                       assay_pending **pending)
{
    WATCHED(all_reduce, mine, result, count, how);
}

/* The direct one. */

static void send_directly(const void *data, uint64_t bytes, int to, int tag,
                          assay_pending **pending)
{
    ENCLOSED(watchdog.plain->send(data, bytes, to, tag, pending));
}

static void receive_directly(void *data, uint64_t bytes, int from, int tag, assay_pending **pending)
{
    ENCLOSED(watchdog.plain->receive(data, bytes, from, tag, pending));
}

static void reduce_directly(const void *mine, void *result, uint64_t count, assay_reduction how,
                            assay_pending **pending)
{
    ENCLOSED(watchdog.plain->all_reduce(mine, result, count, how, pending));
}

/* The watchdog's thread. */

static struct alarm own_alarm(void)
{
    struct alarm alarm = { FAILED, watchdog.failure };
    const assay_team *team = watchdog.team;

    if (watchdog.crash == EXITED) {
        assay_err_set(&alarm.why, ASSAY_ERR_FAILED, "a library ended the process; " REMEDY);
    } else if (watchdog.crash && watchdog.inside && watchdog.plain->takes_cuda_memory()) {
        assay_err_set(&alarm.why, ASSAY_ERR_SELF,
                      "crashed (%s) inside an MPI that claims to take CUDA memory, which its "
                      "transport may not; give --host-staging",
                      strsignal(watchdog.crash));
    } else if (watchdog.crash) {
        assay_err_set(&alarm.why, ASSAY_ERR_FAILED, "crashed (%s); " REMEDY,
                      strsignal(watchdog.crash));
    } else if (!watchdog.failed) {
        alarm.state = watchdog.waiting ? WAITING : WORKING;
        if (assay_now_s() >= watchdog.deadline_s - ROLL_CALL_S &&
            watchdog.used_s < watchdog.timeout_s)
            assay_err_set(&alarm.why,
                          watchdog.used_s < HUNG_S ? ASSAY_ERR_DEADLINE : ASSAY_ERR_FAILED,
                          "the --deadline passed before this row was done; allow more time or ask "
                          "for less work");
        else
            assay_err_set(&alarm.why, ASSAY_ERR_FAILED,
                          "no result within %s; if the work is slow and not hung, raise --timeout",
                          assay_text_seconds(watchdog.timeout_s).text);
        return alarm;
    }
    assay_blame_surroundings(&alarm.why, "");
    assay_team_blame(team, team->rank, &alarm.why);
    alarm.why.has_culprit &= !watchdog.is_bystander;
    return alarm;
}

/*
 * Takes another rank's failure, or else blames a timeout on those that are not seen to wait. One
 * that does not answer comes before one that is still at work.
 */
static void roll_call(struct alarm *verdict, bool *silent)
{
    const assay_team *team = watchdog.team;
    bool *waits = assay_new((size_t)team->count, sizeof *waits);
    double until_s = assay_now_s() + ROLL_CALL_S;
    int heard = 1, suspects = 0, first = 0, from;
    bool has_report = false;
    struct alarm theirs;
    uint64_t bytes;

    waits[0] = verdict->state == WAITING;
    for (int rank = 1; rank < team->count; rank++)
        silent[rank] = true;
    while (heard < team->count && !(verdict->state == FAILED && verdict->why.has_culprit) &&
           assay_now_s() < until_s) {
        if (!watchdog.plain->probe(ASSAY_TAG_ALARM, &from, &bytes)) {
            nap(0.001);
            continue;
        }
        watchdog.plain->receive(&theirs, sizeof theirs, from, ASSAY_TAG_ALARM, NULL);
        waits[from] = theirs.state == WAITING;
        silent[from] = false;
        heard++;
        /* Of errors that blame nobody, the first to be reported is nearest to the cause. */
        if (theirs.state == FAILED && (theirs.why.has_culprit || !has_report))
            *verdict = theirs;
        has_report |= theirs.state == FAILED;
    }
    for (int rank = team->count - 1; rank >= 0; rank--) {
        suspects += !waits[rank];
        first = waits[rank] || (silent[first] && !silent[rank]) ? first : rank;
    }
    free(waits);
    if (verdict->state == FAILED || suspects == 0 || suspects == team->count)
        return;
    if (suspects > 1)
        assay_err_prefix(&verdict->why, "one of %d ranks that kept the others waiting", suspects);
    assay_team_blame(team, first, &verdict->why);
}

static double time_left_s(void)
{
    if (!watchdog.armed)
        return 0;
    return fmax(fmin(watchdog.timeout_s - watchdog.used_s, watchdog.deadline_s - assay_now_s()), 0);
}

/* Returns only if rank 0 fails to end the job. It cannot listen while it computes. */
static void alert_rank_0(const struct alarm *alarm, bool has_mpi)
{
    double until_s = assay_now_s() + time_left_s() + GRACE_S;
    assay_pending *pending = NULL;

    if (has_mpi)
        watchdog.plain->send(alarm, sizeof *alarm, 0, ASSAY_TAG_ALARM, &pending);
    while (assay_now_s() < until_s && !assay_stop_signal()) {
        if (has_mpi)
            watchdog.plain->test(&pending);
        watchdog.lively = true;
        nap(0.001);
    }
    if (assay_stop_signal())
        assay_die_of_stop_signal();
    if (alarm->state == FAILED || watchdog.team->rank == 1)
        assay_log("rank 0 does not answer on %s, so rank %d ends the job: %s",
                  watchdog.team->members[0].host, watchdog.team->rank, alarm->why.text);
}

static _Noreturn void end_job(void)
{
    struct alarm alarm = own_alarm();
    double until_s = assay_now_s() + HANDOVER_S;
    bool *silent = assay_new((size_t)watchdog.team->count, sizeof *silent);
    bool has_mpi;
    int status;

    watchdog.ending = true;
    do
        nap(0.01);
    while (watchdog.inside && assay_now_s() < until_s);
    has_mpi = !watchdog.inside || watchdog.crash; /* a crash inside MPI leaves nothing to lose */
    if (assay_stop_signal()) {
        if (watchdog.team->rank == 0)
            watchdog.act(watchdog.context, ASSAY_STATUS_INTERRUPTED, NULL, NULL);
        assay_die_of_stop_signal();
    }
    if (watchdog.team->rank) {
        alert_rank_0(&alarm, has_mpi);
        status = assay_exit_status_of_rule(assay_rule_for_error(&alarm.why));
    } else {
        if (has_mpi)
            roll_call(&alarm, silent);
        status = alarm.state == FAILED
                     ? watchdog.act(watchdog.context, ASSAY_STATUS_ERROR, &alarm.why, NULL)
                     : watchdog.act(watchdog.context, ASSAY_STATUS_TIMEOUT, &alarm.why, silent);
    }
    if (has_mpi)
        watchdog.plain->abort(status);
    _exit(status);
}

static void *watchdog_main(void *unused)
{
    while (watchdog.running) {
        double before_s = assay_now_s();

        if (watchdog.crash || watchdog.failed || watchdog.alerted)
            end_job();
        if (watchdog.armed && (watchdog.used_s >= watchdog.timeout_s ||
                               before_s >= watchdog.deadline_s || assay_stop_signal()))
            end_job();
        nap(ROUND_S);
        /* A longer gap is no rank's fault: the job was suspended. */
        watchdog.used_s = watchdog.used_s + fmin(assay_now_s() - before_s, 1);
    }
    return unused;
}

void assay_watchdog_arm(double timeout_s, double deadline_s)
{
    watchdog.timeout_s = timeout_s;
    watchdog.deadline_s = deadline_s;
    watchdog.used_s = 0;
    watchdog.armed = true;
}

void assay_watchdog_disarm(void)
{
    watchdog.armed = false;
}

int assay_watchdog_start(assay_team *team, assay_abort_fn *act, void *context, assay_err *err)
{
    int problem;

    watchdog.team = team;
    watchdog.act = act;
    watchdog.context = context;
    watchdog.plain = team->comm;
    watchdog.stuck_status = assay_exit_status_of_rule(ASSAY_RULE_JOB_FAILED);
    watchdog.armed = false;
    watchdog.running = true;
    problem = pthread_create(&watchdog.thread, NULL, watchdog_main, NULL);
    if (problem) {
        watchdog.running = false;
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "cannot start a thread: %s; check this user's limits (ulimit -a)",
                             strerror(problem));
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){ .sa_handler = note_crash }, &watchdog.before[i]);
    on_exit(note_exit, NULL);

    watchdog.watched = *watchdog.plain;
    watchdog.watched.send = send_to;
    watchdog.watched.receive = receive;
    watchdog.watched.probe = probe;
    watchdog.watched.barrier = barrier;
    watchdog.watched.broadcast = broadcast;
    watchdog.watched.all_gather = all_gather;
    watchdog.watched.all_reduce = all_reduce;
    watchdog.watched.test = test;
    watchdog.watched.wait = wait_for;
    watchdog.direct = watchdog.watched;
    watchdog.direct.send = send_directly;
    watchdog.direct.receive = receive_directly;
    watchdog.direct.all_reduce = reduce_directly;
    team->comm = &watchdog.watched;
    team->direct = &watchdog.direct;
    return 0;
}

void assay_watchdog_stop(void)
{
    if (!watchdog.running)
        return;
    watchdog.running = false;
    pthread_join(watchdog.thread, NULL);
    for (size_t i = 0; i < ASSAY_COUNT_OF(crashes); i++)
        sigaction(crashes[i], &watchdog.before[i], NULL);
    watchdog.team->comm = watchdog.team->direct = watchdog.plain;
}
