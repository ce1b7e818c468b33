#include "bench/mathlib.h"

#include "common/module.h"

enum {
    WORKSPACE = 0 /* a scratch slot */
};

static void *queue_of(const assay_job *job)
{
    return (job->backend->cuda_stream ? job->backend->cuda_stream
                                      : job->backend->opencl_queue)(job->dev, 0);
}

static void *handle_of(const assay_job *job, assay_buf *buf)
{
    return buf ? job->backend->native(buf).address : NULL;
}

int assay_library_load(assay_job *job, const char *for_cuda, const char *for_opencl,
                       const assay_lib_problem *lib_problem, assay_err *err)
{
    assay_library_state *state = job->state = assay_arena_new(&job->plan->arena, 1, sizeof *state);
    const assay_lib_plan *lib_plan = &state->lib_plan;
    const char *name = job->backend->cuda_stream ? for_cuda : for_opencl;
    bool failed;

    if (!job->backend->cuda_stream && !job->backend->opencl_queue)
        return assay_fail_unsupported(err, ASSAY_TRY_OPENCL,
                                      "its libraries need the cuda or the opencl back end");
    failed =
        !(state->module = assay_module_load(ASSAY_MODULE_LIBRARY, name, err)) ||
        state->module->prepare(lib_problem, queue_of(job), &state->routine, &state->lib_plan, err);
    assay_print_to(job->plan->library, sizeof job->plan->library, "%s", lib_plan->version);
    if (failed && err->kind == ASSAY_ERR_ABSENT) {
        err->kind = ASSAY_ERR_UNSUPPORTED;
        assay_err_prefix(err, "%s", name);
    }
    if (failed)
        return -1;
    if (!lib_plan->workspace_bytes)
        return 0;
    return assay_job_scratch(job, WORKSPACE, lib_plan->workspace_bytes, ASSAY_POISON, err);
}

int assay_library_call(assay_job *job, assay_buf *output, assay_buf *first, assay_buf *second,
                       assay_err *err)
{
    assay_library_state *state = job->state;
    assay_operands operands = { handle_of(job, output),
                                { handle_of(job, first), handle_of(job, second) },
                                handle_of(job, job->scratch[WORKSPACE].buf) };
    int status =
        state->module->enqueue(state->routine, state->candidate, queue_of(job), &operands, err);

    state->refused = status == ASSAY_LIBRARY_REFUSED;
    return status ? -1 : 0;
}

void assay_library_release(assay_job *job)
{
    assay_library_state *state = job->state;
    assay_err ignored;

    if (state && state->routine) {
        job->backend->wait(job->dev, 0, &ignored);
        state->module->release(state->routine);
    }
}

/* Chooses among a library's candidates, by timing them. */

/* At its power cap a card's clock dips for 0.2 s at a time, so a round must be much shorter. */
#define TURN_S 0.002 /* of one candidate in one round; the host's clock is good enough for that */
#define ROUNDS_S 0.25
#define PATIENCE_S 2.0
#define CLEAR_LEAD 1.03
#define CLOCK_SWING 1.2
#define BRIEF_FINAL_S 0.04

enum {
    MAX_CANDIDATES = 8
};

/* `seconds` is for each of the executions. */
static int time_turn(assay_job *job, unsigned executions, double *seconds, assay_err *err)
{
    const assay_launcher *launcher = &job->plan->bench->launcher;
    double start_s = assay_now_s();

    for (unsigned i = 0; i < executions; i++) {
        if (launcher->enqueue(job, job->plan->range, err))
            return -1;
    }
    if (job->backend->wait(job->dev, 0, err))
        return -1;
    *seconds = (assay_now_s() - start_s) / executions;
    return 0;
}

typedef struct {
    unsigned candidate, executions; /* of a turn */
    double total_s; /* of its turns but the slowest, in which the host may have paused */
    double slowest_s;
} entrant;

/*
 * Enters the candidates that the library accepts, as many as there is time for. A first execution
 * says nothing: it loads the kernel.
 */
static int try_each(assay_job *job, entrant *entrants, unsigned *count, assay_err *err)
{
    assay_library_state *state = job->state;
    unsigned max = (unsigned)assay_min(state->lib_plan.candidates, MAX_CANDIDATES);
    double spent_s = 0, seconds;

    for (unsigned i = *count = 0; i < max && spent_s < PATIENCE_S; i++) {
        state->candidate = i;
        if (time_turn(job, 1, &seconds, err)) {
            if (state->refused)
                continue;
            return -1;
        }
        if (time_turn(job, 1, &seconds, err))
            return -1;
        entrants[(*count)++] = (entrant){ i, (unsigned)ceil(TURN_S / fmax(seconds, 1e-5)), 0, 0 };
        spent_s += 2 * seconds;
    }
    return *count ? 0 : -1;
}

/* A round goes there and back, so that a clock that rises or sinks favours no candidate. */
static int run_round(assay_job *job, entrant *entrants, unsigned count, assay_err *err)
{
    assay_library_state *state = job->state;

    for (unsigned i = 0; i < 2 * count; i++) {
        entrant *turn = &entrants[i < count ? i : 2 * count - 1 - i];
        double seconds;

        state->candidate = turn->candidate;
        if (time_turn(job, turn->executions, &seconds, err))
            return -1;
        turn->total_s += fmin(seconds, turn->slowest_s);
        turn->slowest_s = fmax(seconds, turn->slowest_s);
    }
    return 0;
}

static const entrant *fastest(const entrant *entrants, unsigned count)
{
    const entrant *best = entrants;

    for (unsigned i = 1; i < count; i++) {
        if (entrants[i].total_s < best->total_s)
            best = &entrants[i];
    }
    return best;
}

/* Leaves in `total_s` the mean time of an execution over a run of `duration_s`. */
static int run_alone(assay_job *job, entrant *one, double duration_s, assay_err *err)
{
    assay_library_state *state = job->state;
    double start_s = assay_now_s(), seconds;
    unsigned turns = 0;

    state->candidate = one->candidate;
    do {
        if (time_turn(job, one->executions, &seconds, err))
            return -1;
        turns++;
    } while (assay_now_s() - start_s < duration_s);
    one->total_s = (assay_now_s() - start_s) / turns / one->executions;
    return 0;
}

/*
 * Short turns compare candidates at one clock. But at the power cap the clock follows the
 * candidate, so a winner that is not the library's favourite must also hold its own alone. A close
 * race must span the clock's swings. After a clear lead, only a loss beyond those swings counts.
 */
static int run_final(assay_job *job, entrant *winner, entrant favourite, assay_err *err)
{
    bool is_close = favourite.total_s < CLEAR_LEAD * winner->total_s;
    double duration_s = is_close ? job->plan->min_span_s / 2 : BRIEF_FINAL_S;

    /* The winner's first run only lets the clock follow it. */
    if (run_alone(job, &favourite, duration_s, err) || run_alone(job, winner, BRIEF_FINAL_S, err) ||
        run_alone(job, winner, duration_s, err))
        return -1;
    if (winner->total_s > (is_close ? 1 : CLOCK_SWING) * favourite.total_s)
        *winner = favourite;
    return 0;
}

int assay_library_tune(assay_job *job, assay_err *err)
{
    assay_library_state *state = job->state;
    entrant entrants[MAX_CANDIDATES], best;
    unsigned count;
    double start_s;

    if (state->lib_plan.candidates < 2)
        return 0;
    if (job->backend->wait(job->dev, 0, err) || try_each(job, entrants, &count, err))
        return -1;
    start_s = assay_now_s();
    while (count > 1 && assay_now_s() - start_s < ROUNDS_S) {
        if (run_round(job, entrants, count, err))
            return -1;
    }
    best = *fastest(entrants, count);
    if (best.candidate != entrants[0].candidate && job->plan->min_span_s > 0 &&
        run_final(job, &best, entrants[0], err))
        return -1;
    state->candidate = best.candidate;
    return 0;
}
