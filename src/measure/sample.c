#include "measure/sample.h"

#include <unistd.h>

#include "common/stats.h"

#define SAMPLE_S 0.005    /* makes the timer's own few microseconds 0.1% of a sample */
#define TIMER_TRIAL_S 0.1 /* for the device's timer to agree with the host's once */
#define NAP_SHARE 0.85    /* of the last sample, for which the host sleeps during the next */
#define NAP_MARGIN_S 2e-4 /* by which a sleeper may wake late */
#define MAX_NAP_S 0.1
#define PRECISION 0.005
#define MIN_S 0.15 /* of sampling, however well the first samples agree */
#define PATIENCE_S 1.5
#define MAX_S 10.0       /* for work so slow that PATIENCE_S gives no interval */
#define SHORT_SHARE 0.8  /* of SAMPLE_S: a longer sample is not worth another set of outputs */
#define PAUSE_SHARE 0.02 /* of the time, at the power cap; it raises the clock by some 0.2% */
#define REST_S 0.1       /* after which a card that was at its power cap has its full clock again */

enum {
    BURST_SAMPLES = 3,
    MAX_FILLERS = 8,
    MIN_SAMPLES = 10,
    INTERVAL_SAMPLES = 6,
    HELD_SAMPLES = 100,
    MAX_SAMPLES = 500,
    MAX_REPEATS = 4096
};

/* The times of a whole sample. */
enum {
    WHOLE,
    COMPUTING,
    TIMES
};

static const assay_team *team_of(const assay_sampler *sampler)
{
    return sampler->buffers->job->plan->team;
}

/* Each rank has its own clock and cache, yet all must make the same number of executions. */
static bool on_any_rank(const assay_sampler *sampler, bool condition)
{
    return assay_team_reduce(team_of(sampler), condition, ASSAY_MAX_U64) != 0;
}

bool assay_sampler_times_on_host(const assay_plan *plan)
{
    return plan->bcase->host_timer || plan->bcase->no_device || plan->team->count > 1;
}

static int enqueue(assay_sampler *sampler, uint64_t executions, assay_err *err)
{
    assay_job *job = sampler->buffers->job;

    for (uint64_t i = 0; i < executions; i++) {
        assay_output_sets_select(&sampler->checker.sets, job, i);
        if (sampler->launcher->enqueue(job, job->plan->range, err) ||
            assay_buffers_add_up(sampler->buffers, err))
            return -1;
        job->plan->executions++;
    }
    return 0;
}

static int await_launcher(const assay_sampler *sampler, assay_err *err)
{
    return sampler->launcher->wait ? sampler->launcher->wait(sampler->buffers->job, err) : 0;
}

static int time_on_host(assay_sampler *sampler, double *seconds, assay_err *err)
{
    const assay_job *job = sampler->buffers->job;
    double start_s;

    if (job->backend->wait(job->dev, 0, err))
        return -1;
    team_of(sampler)->comm->barrier(NULL);
    start_s = assay_now_s();
    if (enqueue(sampler, sampler->repeats, err) || await_launcher(sampler, err) ||
        job->backend->wait(job->dev, 0, err))
        return -1;
    *seconds = assay_now_s() - start_s;
    return 0;
}

/*
 * CUDA spins while it waits, so the host sleeps through most of a sample that is wholly enqueued.
 * Not in a copy, which a host that idles may slow; nor in a burn, whose load must not pause.
 */
static void nap(const assay_sampler *sampler, double start_s)
{
    const assay_job *job = sampler->buffers->job;
    double nap_s = start_s + NAP_SHARE * sampler->device_s - NAP_MARGIN_S - assay_now_s();

    if (job->backend->cuda_stream && job->plan->bcase->peak != ASSAY_PEAK_BUS &&
        !(job->plan->hold_s > 0) && nap_s > NAP_MARGIN_S)
        usleep((useconds_t)(1e6 * fmin(nap_s, MAX_NAP_S)));
}

static int time_on_device(assay_sampler *sampler, double *seconds, assay_err *err)
{
    const assay_job *job = sampler->buffers->job;
    double start_s = assay_now_s();

    if (job->backend->mark(job->dev, 0, ASSAY_EVENT_START, err) ||
        enqueue(sampler, sampler->repeats, err) ||
        job->backend->mark(job->dev, 0, ASSAY_EVENT_STOP, err))
        return -1;
    nap(sampler, start_s);
    if (await_launcher(sampler, err) ||
        job->backend->elapsed(job->dev, ASSAY_EVENT_START, ASSAY_EVENT_STOP, seconds, err))
        return -1;
    /* The first execution may include compiling, so it says nothing of the next. */
    sampler->device_s = job->plan->executions > 1 ? fmin(*seconds, assay_now_s() - start_s) : 0;
    return 0;
}

static int time_sample(assay_sampler *sampler, double times_s[TIMES], assay_err *err)
{
    assay_job *job = sampler->buffers->job;
    bool flushes = sampler->flush->bytes > 0;
    double start_s = assay_now_s(), flush_s = 0, seconds, host_s;

    job->communication_s = job->timed_s = 0;
    if (flushes && (job->backend->mark(job->dev, 0, ASSAY_EVENT_FLUSH, err) ||
                    assay_flush_enqueue(sampler->flush, job, err)))
        return -1;
    if ((assay_sampler_times_on_host(job->plan) ? time_on_host : time_on_device)(sampler, &seconds,
                                                                                 err))
        return -1;
    host_s = assay_now_s() - start_s;
    if (team_of(sampler)->count > 1)
        host_s = seconds; /* the rest was flushing, and waiting for others to start */
    else if (flushes &&
             job->backend->elapsed(job->dev, ASSAY_EVENT_FLUSH, ASSAY_EVENT_START, &flush_s, err))
        return -1;
    sampler->best_agreement = fmax(sampler->best_agreement, (flush_s + seconds) / host_s);
    sampler->host_s = assay_team_reduce_real(team_of(sampler), host_s, ASSAY_MAX_F64);

    /* Waiting for a slower rank looks like communication, so computing is the slowest rank's. */
    times_s[WHOLE] = job->plan->bcase->own_timer ? job->timed_s : seconds;
    times_s[COMPUTING] = fmax(seconds - job->communication_s, 0);
    assay_ranks_reduce(job->plan, times_s, TIMES, ASSAY_MAX_F64);
    return 0;
}

static int run_sample(assay_sampler *sampler, double times_s[TIMES], assay_err *err)
{
    bool copies = sampler->buffers->job->plan->bcase->peak == ASSAY_PEAK_BUS;

    if (sampler->on_sample)
        sampler->on_sample(sampler->context);
    return ASSAY_SPAN(&sampler->buffers->spans, copies ? "copies" : "kernels",
                      time_sample(sampler, times_s, err));
}

/*
 * A card at its power cap spends on a higher clock what it saves in a pause. So work that swings
 * with the cap gets fillers between its samples: more of the same, neither counted nor checked.
 */
static int dilute_pause(assay_sampler *sampler, assay_err *err)
{
    double times_s[TIMES], due_s = sampler->pause_s / PAUSE_SHARE;

    if (!(sampler->buffers->job->plan->min_span_s > 0))
        return 0;
    for (int i = 0; i < MAX_FILLERS && on_any_rank(sampler, (i + 1) * sampler->host_s < due_s);
         i++) {
        if (run_sample(sampler, times_s, err))
            return -1;
    }
    return 0;
}

/* Takes a sample over poison, and checks each of its executions. */
static int take(assay_sampler *sampler, double times_s[TIMES], assay_err *err)
{
    double start_s;

    if (dilute_pause(sampler, err))
        return -1;
    start_s = assay_now_s();
    if (assay_executions_poison(&sampler->checker, sampler->buffers, sampler->repeats, err))
        return -1;
    sampler->pause_s = assay_now_s() - start_s;
    if (run_sample(sampler, times_s, err))
        return -1;
    start_s = assay_now_s();
    if (assay_executions_check(&sampler->checker, sampler->buffers, sampler->repeats, err))
        return -1;
    sampler->pause_s += assay_now_s() - start_s;
    return 0;
}

static bool timer_lags(const assay_sampler *sampler)
{
    /* A flushed sample may be so short that the host's own delays are most of it. */
    return sampler->best_agreement < (sampler->flush->bytes ? 0.02 : 0.1);
}

bool assay_sampler_is_cold(const assay_sampler *sampler)
{
    return assay_now_s() - sampler->busy_s <
           fmax(sampler->warm_up_s, timer_lags(sampler) ? TIMER_TRIAL_S : 0);
}

/* Multiplies `repeats`, as far as all ranks have room. Returns false if that was the limit. */
static bool lengthen(assay_sampler *sampler, double growth)
{
    uint64_t wanted = (uint64_t)ceil((double)sampler->repeats * growth), room;
    double start_s = assay_now_s();

    room = assay_executions_make_room(&sampler->checker, sampler->buffers,
                                      assay_min(wanted, MAX_REPEATS));
    sampler->repeats = wanted - assay_team_reduce(team_of(sampler), wanted - room, ASSAY_MAX_U64);
    sampler->busy_s += assay_now_s() - start_s; /* allocating warms nothing up */
    return sampler->repeats == wanted;
}

int assay_sampler_warm_up(assay_sampler *sampler, assay_err *err)
{
    bool may_grow = !on_any_rank(sampler, sampler->flush->bytes > 0), grew;
    double times_s[TIMES];
    /* A long load pauses after each sample, so it has few. */
    double sample_s = fmax(SAMPLE_S, sampler->buffers->job->plan->hold_s / HELD_SAMPLES);

    /* The first execution says nothing of the others: it may include compiling. */
    sampler->repeats = 1;
    if (assay_executions_start(&sampler->checker, sampler->buffers, err) ||
        take(sampler, times_s, err))
        return -1;
    sampler->busy_s = assay_now_s();
    do {
        if (take(sampler, times_s, err))
            return -1;
        /* By the host's clock, so that a broken device timer cannot make a sample endless. */
        grew = may_grow && sampler->host_s < SHORT_SHARE * sample_s;
        if (grew)
            may_grow = lengthen(sampler, fmin(1.1 * sample_s / sampler->host_s, 16));
    } while (grew || on_any_rank(sampler, assay_sampler_is_cold(sampler)));
    return 0;
}

bool assay_sampler_is_nearly_done(const assay_sampler *sampler, double elapsed_s)
{
    const assay_plan *plan = sampler->buffers->job->plan;
    size_t count = sampler->count + 1;
    assay_median_interval summary;

    if (sampler->passes)
        return count >= sampler->passes;
    if (plan->hold_s > 0)
        return count >= MAX_SAMPLES || elapsed_s + sampler->host_s >= plan->hold_s;
    if (count >= MAX_SAMPLES || elapsed_s >= MAX_S)
        return true;
    if (elapsed_s < plan->min_span_s)
        return false;
    if (elapsed_s >= PATIENCE_S)
        return count >= INTERVAL_SAMPLES;
    if (count < MIN_SAMPLES || (elapsed_s < MIN_S && !plan->steady))
        return false;
    if (plan->pairwise && plan->partner < 0)
        return true;
    summary = assay_summarize(sampler->seconds, sampler->count);
    return summary.low >= summary.median * (1 - PRECISION) &&
           summary.high <= summary.median * (1 + PRECISION);
}

/* Short samples would run out before `min_span_s`, so more work between spreads them out. */
static int keep_pace(assay_sampler *sampler, double start_s, assay_err *err)
{
    double span_s = sampler->passes ? 0 : sampler->buffers->job->plan->min_span_s, times_s[TIMES];
    double due_s = start_s + span_s * (double)sampler->count / (MAX_SAMPLES - 1);

    while (span_s > 0 && on_any_rank(sampler, assay_now_s() < due_s)) {
        if (take(sampler, times_s, err))
            return -1;
    }
    return 0;
}

void assay_sampler_make_room(assay_sampler *sampler)
{
    size_t room = assay_max(sampler->passes, MAX_SAMPLES);

    sampler->seconds = assay_arena_new(&sampler->buffers->arena, room, sizeof(double));
    sampler->compute_seconds = assay_arena_new(&sampler->buffers->arena, room, sizeof(double));
}

int assay_sampler_run(assay_sampler *sampler, assay_err *err)
{
    const assay_job *job = sampler->buffers->job;
    double start_s = assay_now_s(), times_s[TIMES] = { 0 };
    /* Work that outlasts the whole allowance gets one sample. */
    bool last = !sampler->passes && sampler->host_s >= MAX_S;

    assay_sampler_make_room(sampler);
    do {
        if (keep_pace(sampler, start_s, err))
            return -1;
        last =
            last ||
            !on_any_rank(sampler, !assay_sampler_is_nearly_done(sampler, assay_now_s() - start_s));
        if (take(sampler, times_s, err))
            return -1;
        sampler->compute_seconds[sampler->count] = times_s[COMPUTING] / (double)sampler->repeats;
        sampler->seconds[sampler->count++] = times_s[WHOLE] / (double)sampler->repeats;
    } while (!last);
    sampler->from_s = start_s;
    sampler->until_s = assay_now_s();
    return job->backend->wait(job->dev, 0, err);
}

int assay_sampler_burst(assay_sampler *sampler, assay_err *err)
{
    const assay_plan *plan = sampler->buffers->job->plan;
    double times_s[TIMES] = { 0 };

    if (!plan->has_burst)
        return 0;
    sampler->burst_s = HUGE_VAL;
    for (size_t i = 0; i < sampler->count; i++)
        sampler->burst_s = fmin(sampler->burst_s, sampler->seconds[i]);
    if (!(plan->min_span_s > 0) || sampler->host_s > REST_S)
        return 0; /* the work stays below the cap, or one sample is enough to reach it */
    usleep((useconds_t)(1e6 * fmax(sampler->until_s + REST_S - assay_now_s(), 0)));
    for (int i = 0; i < BURST_SAMPLES; i++) {
        sampler->pause_s = 0; /* fillers would undo the rest */
        if (take(sampler, times_s, err))
            return -1;
        sampler->burst_s = fmin(sampler->burst_s, times_s[WHOLE] / (double)sampler->repeats);
    }
    return 0;
}

int assay_sampler_check_timer(const assay_sampler *sampler, assay_err *err)
{
    for (size_t i = 0; i < sampler->count; i++) {
        if (!(sampler->seconds[i] > 0 && isfinite(sampler->seconds[i])))
            return assay_fail(err,
                              "the device's timer gave %g s for work that takes time; update "
                              "the driver",
                              sampler->seconds[i]);
    }
    if (timer_lags(sampler) || sampler->best_agreement > 1.25)
        return assay_fail(
            err,
            "the device's timer shows %.2g times the time that passed on the host's "
            "clock; %s",
            sampler->best_agreement,
            timer_lags(sampler)
                ? "stop other processes that use the device, or else update the driver"
                : "update the driver");
    return 0;
}
