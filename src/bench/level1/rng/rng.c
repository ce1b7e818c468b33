
#include "bench/launcher.h"
#include "bench/level1/rng/engine.h"

/* Of the larger of 1 and the sample's magnitude. It covers OpenCL's bounds on log2 and division. */
#define NORMAL_TOLERANCE 1e-6

enum {
    BLOCK = 2048, /* words asked of an engine at a time */
    RUN = 128     /* normal floats that are compared at a time */
};

struct params {
    assay_rng rng; /* first, for assay_rng_of */
    const char *member;
    int ordering;
};

static const char *const orderings[] = { "sequential", "curand", NULL };

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", offsetof(struct params, rng.length), ASSAY_MAX_LENGTH),
      .help = "samples to make; sizes 1 to 4 are 2400000, 16Mi, 64Mi and 256Mi, and auto is 256Mi "
              "on most GPUs and 32Mi on a CPU" },
    { "seed", 0, ASSAY_COUNT, offsetof(struct params, rng.seed), "777",
      .help = "the number that the generator starts from" },
    { "offset", 0, ASSAY_COUNT, offsetof(struct params, rng.offset), "0",
      .help = "samples to skip at the start of each stream" },
    { "member", 0, ASSAY_TEXT, offsetof(struct params, member), "all", .value_name = "N|all",
      .help = "mt2203 and mtgp32 are families of generators: the one to use, counted from 0, or "
              "all of them, each for an equal run of the output" },
    { "ordering", 0, ASSAY_CHOICE, offsetof(struct params, ordering), "sequential",
      .choices = orderings,
      .help = "the generator's own stream, or the words and uniform numbers that NVIDIA's cuRAND "
              "gives by default, from kernels that are not tuned" },
    { 0 }
};

static const assay_unit gigasamples_per_s = { "Gsample/s", 1e9, false,
                                              "10^9 random numbers a second" };

/* A case's variant is RNG_KINDS times its engine's place here, plus its kind. */
static const assay_rng_engine *const engines[] = {
    &assay_philox_engine, &assay_mrg32k3a_engine, &assay_mt19937_engine,
    &assay_mt2203_engine, &assay_mtgp32_engine,
};

#define CASE(name, help, place, kind, is_headline)                                                 \
    {                                                                                              \
        name, help, &gigasamples_per_s, ASSAY_PEAK_MEMORY, RNG_KINDS *(place) + (kind),            \
            .headline = (is_headline)                                                              \
    }

/* `headline` is the kind that is part of `standard`, or RNG_KINDS for none. */
#define CASES(place, name, title, headline)                                                        \
    CASE(name "-u32", title ": 32-bit words", place, RNG_U32, (headline) == RNG_U32),              \
        CASE(name "-uniform", "the same, as floats in (0, 1]", place, RNG_UNIFORM, false),         \
        CASE(name "-normal", "the same, as normally distributed floats", place, RNG_NORMAL,        \
             (headline) == RNG_NORMAL)

static const assay_case cases[] = {
    CASES(0, "philox", "Philox4x32-10, which scrambles a counter", RNG_U32),
    CASES(1, "mrg32k3a", "L'Ecuyer's MRG32k3a, two linear recurrences", RNG_NORMAL),
    CASES(2, "mt19937", "MT19937, the Mersenne Twister", RNG_KINDS),
    CASES(3, "mt2203", "MT2203, a family of small Mersenne Twisters", RNG_KINDS),
    CASES(4, "mtgp32", "MTGP32-11213, a family of twisters made for GPUs", RNG_KINDS),
    { 0 }
};

ASSAY_VECTORIZED static void exact_block(const assay_plan *plan, uint64_t first, size_t count,
                                         void *out)
{
    const assay_rng *rng = assay_rng_of(plan);
    const assay_rng_engine *engine = rng->engine;
    uint32_t words[BLOCK];

    engine->words(plan, first, count, words);
    if (rng->kind == RNG_U32 && rng->curand && engine->curand_u32) {
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)out)[i] = engine->curand_u32(words[i]);
    } else if (rng->kind == RNG_U32) {
        memcpy(out, words, count * sizeof *words);
    } else if (rng->curand && engine->curand_uniform) {
        for (size_t i = 0; i < count; i++)
            ((float *)out)[i] = engine->curand_uniform(words[i]);
    } else {
        for (size_t i = 0; i < count; i++)
            ((float *)out)[i] = ((float)words[i] + 0.5f) * 0x1p-32f;
    }
}

static void exact_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    for (size_t done = 0; done < count; done += BLOCK)
        exact_block(plan, first + done, assay_min(count - done, BLOCK), (uint32_t *)out + done);
}

/* The larger of 1 and the sample's magnitude, without a branch. */
ASSAY_IN_LOOP double scale_of(double expected)
{
    return (fabs(expected) + 1 + fabs(fabs(expected) - 1)) / 2;
}

ASSAY_VECTORIZED static bool are_within(const float *got, const double *expected, size_t count,
                                        double max_error)
{
    size_t within = 0;

    for (size_t i = 0; i < count; i++)
        within += fabs((double)got[i] - expected[i]) <= max_error * scale_of(expected[i]);
    return within == count;
}

static void verify_block(const assay_plan *plan, uint64_t first, size_t count, const float *got,
                         assay_check *check)
{
    const assay_rng_engine *engine = assay_rng_of(plan)->engine;
    uint32_t words[BLOCK];
    double expected[BLOCK];

    engine->words(plan, first, count, words);
    assay_normal_quantiles(words, count, engine->largest, expected);
    /* Only a run with a new largest error, or a NaN, is worth counting one by one. */
    for (size_t i = 0; i < count; i += RUN) {
        size_t length = assay_min(RUN, count - i);

        if (are_within(got + i, expected + i, length, fmin(check->error, NORMAL_TOLERANCE))) {
            check->checked += length;
            continue;
        }
        for (size_t k = i; k < i + length; k++)
            assay_check_value(check, first + k, (double)got[k], expected[k], scale_of(expected[k]),
                              NORMAL_TOLERANCE);
    }
}

static void verify_normals(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                           assay_check *check)
{
    for (size_t done = 0; done < count; done += BLOCK)
        verify_block(plan, first + done, assay_min(count - done, BLOCK), (const float *)got + done,
                     check);
}

static uint64_t default_length(const assay_plan *plan)
{
    static const unsigned mebibytes[] = { 0, 64, 256, 1024 };
    uint64_t length = assay_plan_bytes(plan, mebibytes) / sizeof(uint32_t);

    if (plan->size == 1)
        return 2400000;
    /* A CPU has to make every sample twice, the second time to check it. */
    return !plan->size && plan->sizer->kind == ASSAY_CPU ? assay_min(length, 32 * ASSAY_MI)
                                                         : length;
}

static int settle_member(assay_rng *rng, const char *text, assay_err *err)
{
    const assay_rng_engine *engine = rng->engine;

    if (strcmp(text, "all") == 0)
        return 0;
    if (!engine->members)
        return assay_fail_unsupported(
            err, "leave out --member, or run only 'rng/mt2203-*' or 'rng/mtgp32-*'",
            "%s is one generator, not a family", engine->name);
    if (rng->curand)
        return assay_fail(err, "cuRAND's ordering mixes many members; leave out --member or "
                               "--ordering");
    if (assay_count_read(text, 0, INT64_MAX, &rng->member, err) ||
        (rng->member >= engine->members && rng->member != engine->extra_member))
        return assay_fail(err, "%s has no member \"%.80s\"; give --member from 0 to %u,%s or all",
                          engine->name, text, engine->members - 1,
                          engine->extra_member ? assay_internf(" %u,", engine->extra_member) : "");
    rng->one_member = true;
    return 0;
}

/* A rank jumps to its part of a single stream, or takes whole members of a family. */
static assay_range take_part(assay_plan *plan, assay_rng *rng)
{
    uint64_t whole = rng->length * assay_plan_copies(plan);
    assay_range mine;

    if (plan->team->count > 1 && rng->engine->members && !rng->one_member)
        rng->run = assay_rng_share(whole, rng->engine->members, ASSAY_RNG_GRAIN);
    mine = assay_plan_divide(plan, whole, rng->run ? rng->run : ASSAY_RNG_GRAIN);
    rng->length = assay_max(mine.count, 1); /* engines know no empty part; it is never launched */
    if (!rng->run)
        rng->offset += mine.first;
    else if (mine.count)
        rng->member = mine.first / rng->run;
    return mine;
}

static int check_divisible(const assay_plan *plan, const assay_rng *rng, assay_err *err)
{
    if (plan->team->count > 1 && rng->curand && !rng->engine->curand_skips)
        return assay_fail_unsupported(err, "leave out --ordering or --cooperative",
                                      "cuRAND's %s cannot jump ahead, so ranks cannot divide it",
                                      rng->engine->name);
    if (rng->length > ASSAY_MAX_LENGTH / assay_plan_copies(plan))
        return assay_fail(err, "the ranks together would make more than 2^48 samples; give a "
                               "smaller --length");
    return 0;
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    struct params *params = plan->params;
    assay_rng *rng = &params->rng;
    assay_array *output;
    assay_range mine;

    rng->engine = engines[plan->bcase->variant / RNG_KINDS];
    rng->kind = plan->bcase->variant % RNG_KINDS;
    rng->curand = params->ordering != 0;
    if (!rng->length)
        rng->length = default_length(plan);
    if (rng->curand && !rng->engine->in_curand)
        return assay_fail_unsupported(err, "leave out --ordering, or run only other engines",
                                      "cuRAND has no %s", rng->engine->name);
    if (settle_member(rng, params->member, err) || check_divisible(plan, rng, err))
        return -1;

    assay_plan_show(plan, "length", rng->length);
    assay_plan_show(plan, "seed", rng->seed);
    if (rng->offset)
        assay_plan_show(plan, "offset", rng->offset);
    if (rng->one_member)
        assay_plan_show(plan, "member", rng->member);
    if (rng->curand)
        assay_plan_show_text(plan, "ordering", orderings[params->ordering]);

    mine = take_part(plan, rng);
    output = assay_plan_array(plan, "output", ASSAY_OUTPUT,
                              rng->kind == RNG_U32 ? ASSAY_U32 : ASSAY_F32, mine.count, NULL);
    assay_array_place(output, mine.first, plan->items);
    if (rng->kind == RNG_NORMAL)
        output->judge = verify_normals;
    else
        output->values = exact_values;
    plan->work = plan->items;
    plan->footprint = assay_array_bytes(output);
    plan->peak_scale = 1.0 / sizeof(uint32_t);
    if (rng->engine->plan(plan, rng, err))
        return -1;
    /* Each rank has starting states of its own, which make up no whole. */
    for (assay_array *input = output + 1; input->name && plan->team->count > 1; input++)
        input->no_dump = true;
    return 0;
}

static void prepare(assay_plan *plan)
{
    const assay_rng_engine *engine = assay_rng_of(plan)->engine;

    if (engine->prepare)
        engine->prepare(plan);
}

/* The launcher. */

static int load(assay_job *job, assay_err *err)
{
    static const char *const kinds[RNG_KINDS] = { "u32", "uniform", "normal" };
    const assay_rng *rng = assay_rng_of(job->plan);
    const char *name = assay_internf("%s%s_%s", rng->engine->kernels, rng->curand ? "_curand" : "",
                                     kinds[rng->kind]);

    return assay_job_find(job, name, &job->kernels[0], err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_rng *rng = assay_rng_of(job->plan);
    assay_arg args[ASSAY_MAX_ARRAYS + 1 + ASSAY_RNG_NUMBERS + 1] = { 0 }, *arg = args;

    if (!range.count)
        return 0;
    for (int i = 0; job->plan->arrays[i].name; i++)
        *arg++ = ASSAY_ARG_ARRAY(job, i);
    *arg++ = ASSAY_ARG_U64(rng->length);
    for (unsigned i = 0; i < rng->number_count; i++)
        *arg++ = ASSAY_ARG_U64(rng->numbers[i]);
    return assay_job_launch(job, &job->kernels[0], rng->items, args, err);
}

const assay_bench assay_rng_bench = {
    .name = "rng",
    .level = 1,
    .summary = "fills an array with random numbers from well-known generators",
    .about = "Each engine fills device memory with its raw 32-bit words, with uniform floats or "
             "with normally distributed ones. The output is the stream that the generator gives "
             "when one thread steps through it, on any device: threads jump ahead to their own "
             "part. The fastest cases are bound by writing to memory, the others by arithmetic.",
    .work_help = "One sample for each element of the output, which is 4 bytes written.",
    .check_help = "Every element, against the generator run on the host. Words and uniform floats "
                  "must match bit for bit. A normal float z must be within 1e-6 of the normal "
                  "quantile of its word in double precision, or within 1e-6 |z| beyond 1.",
    .untimed_help = "Seeding, and jumping ahead to the start of each part of the output: the host "
                    "makes a table of starting states, as a library does when a generator is "
                    "created. Philox needs none.",
    ASSAY_BENCH_MEMBERS(struct params),
    .mpi_mode = ASSAY_CAN_DIVIDE,
    .prepare = prepare,
    .launcher = { .load = load, .enqueue = enqueue },
};
