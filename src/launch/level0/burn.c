#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/level0/burn_plan.h"
#include "bench/mathlib.h"
#include "bench/random.h"
#include "common/util.h"

enum {
    MAX_BUFFERS = ASSAY_MAX_SCRATCH - ASSAY_SCRATCH_SLOTS - 1
};

/* Scratch slots. The first is a library's. */
enum {
    TRIAL_LOG = 1,
    TRIAL_DONE,
    PRODUCT
};

#define PLANTED_BIT 0x80000000u

/* The memory under test. All buffers but the last have `tiles_each`. */
struct stock {
    assay_buf *buffers[MAX_BUFFERS];
    uint64_t tiles_each;
};

/* Where a launch notes what it finds, and counts its groups. */
typedef struct {
    assay_buf *log, *done;
} book;

typedef struct {
    uint32_t mask, bits;
} pattern;

/* A worker goes on through the patterns from one phase to the next. */
static uint64_t next_turn;

/* Each is followed by its inverse: random words, zeros, stripes, and one bit that walks. */
static pattern pattern_of(uint64_t turn)
{
    uint64_t pair = turn / 2;
    const pattern kinds[] = {
        { ~0u, (uint32_t)assay_random(2, pair) }, { 0, 0 },
        { ~0u, (uint32_t)assay_random(3, pair) }, { 0, 0x55555555 },
        { ~0u, (uint32_t)assay_random(4, pair) }, { 0, 1u << pair / 6 % 32 }
    };
    pattern chosen = kinds[pair % ASSAY_COUNT_OF(kinds)];

    chosen.bits ^= turn % 2 ? ~0u : 0;
    return chosen;
}

static int sweep(const assay_job *job, book to, uint32_t mode, pattern old, pattern new,
                 assay_err *err)
{
    const struct stock *stock = job->state;

    for (uint64_t first = 0; first < job->plan->items; first += stock->tiles_each) {
        if (assay_job_launch(job, &job->tools[0],
                             assay_min(stock->tiles_each, job->plan->items - first),
                             ASSAY_ARGS(ASSAY_BUF(to.log), ASSAY_BUF(to.done),
                                        ASSAY_BUF(stock->buffers[first / stock->tiles_each]),
                                        ASSAY_ARG_U64(first * BURN_TILE), ASSAY_ARG_U32(mode),
                                        ASSAY_ARG_U32(old.mask), ASSAY_ARG_U32(old.bits),
                                        ASSAY_ARG_U32(new.mask), ASSAY_ARG_U32(new.bits)),
                             err))
            return -1;
    }
    return 0;
}

/* cuBLASLt reaches tensor instructions that a portable kernel cannot. It has bf16 from 8.0 on. */
static int load(assay_job *job, assay_err *err)
{
    assay_plan *plan = job->plan;
    const assay_lib_problem task = { ASSAY_IN_BF16, assay_burn_gemm_side(plan),
                                     .transposed[0] = true };

    if (!assay_burn_is_arithmetic(job->plan) || !job->backend->cuda_stream ||
        plan->device->compute_capability < 80 || !task.length)
        return assay_job_load_own(job, err);
    if (assay_library_load(job, "cublas", NULL, &task, err)) {
        *plan->library = 0;
        plan->note =
            "cuBLASLt is not to be had, so the load may be lighter; assay run gemm/bf16 says why";
        return err->kind == ASSAY_ERR_UNSUPPORTED ? assay_job_load_own(job, err) : -1;
    }
    assay_burn_use_gemm(plan, task.length);
    if (assay_job_scratch(job, PRODUCT, task.length * task.length * sizeof(float), ASSAY_POISON,
                          err))
        return -1;
    return assay_job_find(job, "burn_product", &job->tools[0], err);
}

/* Checks the first `items`, against sums in which the bits of `flip` are wrong. */
static int multiply(assay_job *job, book to, uint64_t items, uint32_t flip, assay_err *err)
{
    assay_buf *const *arrays = job->arrays, *product = job->scratch[PRODUCT].buf;

    if (!assay_burn_uses_gemm(job->plan))
        return assay_job_launch(
            job, &job->tools[0], items,
            ASSAY_ARGS(ASSAY_BUF(to.log), ASSAY_BUF(to.done), ASSAY_BUF(arrays[BURN_MATRICES]),
                       ASSAY_BUF(arrays[BURN_WEIGHTS]), ASSAY_BUF(arrays[BURN_STARTS]),
                       ASSAY_ARG_U32(BURN_GOAL ^ flip)),
            err);
    if (assay_library_call(job, product, arrays[BURN_A], arrays[BURN_B], err))
        return -1;
    return assay_job_launch(job, &job->tools[0], items,
                            ASSAY_ARGS(ASSAY_BUF(to.log), ASSAY_BUF(to.done), ASSAY_BUF(product),
                                       ASSAY_BUF(arrays[BURN_CORNER]),
                                       ASSAY_ARG_U32((uint32_t)job->plan->items),
                                       ASSAY_ARG_U32(flip)),
                            err);
}

static int claim_memory(assay_job *job, assay_err *err)
{
    struct stock *stock = job->state = assay_new(1, sizeof *stock);
    assay_plan *plan = job->plan;

    assay_burn_claim(plan, job->backend->free_bytes(job->dev));
    stock->tiles_each = assay_min(plan->items, plan->device->max_buffer_bytes / BURN_TILE_BYTES);
    if (plan->items > MAX_BUFFERS * stock->tiles_each)
        return assay_fail(err, "the device's buffers are too small to cover that much of its "
                               "memory; ask for less with --memory");
    for (uint64_t first = 0; first < plan->items; first += stock->tiles_each) {
        if (assay_job_add_scratch(job, ASSAY_DEVICE,
                                  assay_min(stock->tiles_each, plan->items - first) *
                                      BURN_TILE_BYTES,
                                  false, &stock->buffers[first / stock->tiles_each], err))
            return -1;
    }
    return 0;
}

/* Flips the last word's highest bit. What the memory holds afterwards is the first pattern. */
static int plant_in_memory(const assay_job *job, book trial, assay_err *err)
{
    const struct stock *stock = job->state;
    const pattern zeros = { 0, 0 };
    uint64_t last = job->plan->items - 1;
    assay_place byte = { stock->buffers[last / stock->tiles_each],
                         (last % stock->tiles_each + 1) * BURN_TILE_BYTES - 1 };

    if (sweep(job, trial, BURN_WRITE, zeros, zeros, err) ||
        job->backend->fill(job->dev, 0, byte, PLANTED_BIT >> 24, 1, err))
        return -1;
    return sweep(job, trial, BURN_CHECK | BURN_WRITE, zeros, pattern_of(next_turn), err);
}

/* Whatever else is wrong beside the bit planted in the word at `index` is the device's own. */
static void forget_planted(burn_log *log, uint64_t index)
{
    uint64_t others = assay_burn_join(log->high, log->low) - 1;
    burn_log kept = { 0 };

    for (int from = 0, to = 0; from < BURN_MOST_FINDS; from++) {
        burn_find find = log->finds[from];

        if (assay_burn_join(find.high, find.low) == index) {
            find.expected = PLANTED_BIT;
            others += find.got != find.expected;
        }
        if (find.got != find.expected)
            kept.finds[to++] = find;
    }
    kept.low = (uint32_t)others;
    kept.high = (uint32_t)(others >> 32);
    *log = kept;
}

/* The device judges itself, so it must first show that it finds what is known to be wrong. */
static int set_up(assay_job *job, assay_err *err)
{
    bool in_memory = !assay_burn_is_arithmetic(job->plan);
    uint64_t planted = in_memory ? 1 : assay_burn_sums(job->plan), found;
    burn_log *log;
    assay_buf *copy;
    book trial;

    if (assay_job_scratch(job, TRIAL_LOG, sizeof *log, 0, err) ||
        assay_job_scratch(job, TRIAL_DONE, sizeof(uint32_t), 0, err) ||
        assay_job_add_scratch(job, ASSAY_PINNED, sizeof *log, false, &copy, err) ||
        (in_memory && claim_memory(job, err)))
        return -1;
    trial = (book){ job->scratch[TRIAL_LOG].buf, job->scratch[TRIAL_DONE].buf };
    memset(job->backend->host(copy), 0, sizeof *log);
    if (job->backend->fill(job->dev, 0, (assay_place){ trial.log, 0 }, 0, sizeof *log, err) ||
        (in_memory ? plant_in_memory(job, trial, err) : multiply(job, trial, 1, 1, err)) ||
        job->backend->copy(job->dev, 0, (assay_place){ copy, 0 }, (assay_place){ trial.log, 0 },
                           sizeof *log, err) ||
        job->backend->wait(job->dev, 0, err))
        return -1;
    log = job->backend->host(copy);
    found = assay_burn_join(log->high, log->low);
    if (found < planted)
        return assay_fail(err,
                          "the device finds %" PRIu64 " of %" PRIu64 " wrong values that were "
                          "planted, so its checks mean nothing; suspect the device or its driver",
                          found, planted);
    if (!in_memory)
        return 0;
    forget_planted(log, job->plan->items * BURN_TILE - 1);
    return job->backend->copy(job->dev, 0, (assay_place){ job->arrays[BURN_LOG], 0 },
                              (assay_place){ copy, 0 }, sizeof *log, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    book own = { job->arrays[BURN_LOG], job->arrays[BURN_DONE] };
    pattern old = pattern_of(next_turn), new = pattern_of(next_turn + 1);

    if (assay_burn_is_arithmetic(job->plan))
        return multiply(job, own, range.count, 0, err);
    next_turn++;
    if (sweep(job, own, BURN_CHECK | BURN_WRITE, old, new, err))
        return -1;
    return sweep(job, own, BURN_CHECK, new, new, err);
}

static void release(assay_job *job)
{
    if (assay_burn_is_arithmetic(job->plan))
        assay_library_release(job);
    else
        free(job->state);
}

const assay_launcher assay_burn_launcher = {
    .load = load, .set_up = set_up, .enqueue = enqueue, .release = release
};
