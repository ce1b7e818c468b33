#include "bench/launcher.h"
#include "kernels/level0/memory_layout.h"

enum {
    MEMORY_READ,
    MEMORY_WRITE,
    MEMORY_COPY,
    MEMORY_TRIAD,
    MEMORY_STRIDED_READ,
    MEMORY_STRIDED_WRITE,
    MEMORY_LOCAL_READ,
    MEMORY_LOCAL_WRITE,
    MEMORY_TEXTURE,
    MEMORY_L2_READ
};

struct memory {
    uint64_t length, stride;
    bool sweep;

    /* Derived. */
    uint32_t passes; /* over the arrays in one execution; more than 1 in a sweep and l2-read */
    uint32_t hop;    /* of l2-read, in segments */
    uint32_t rounds; /* of the local cases */
    uint32_t width, height; /* of the texture, in texels of four words */
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", offsetof(struct memory, length), ASSAY_MAX_LENGTH),
      .help = "words of 4 bytes in each array; sizes 1 to 4 are 256Ki, 2Mi, 16Mi and 64Mi, and "
              "auto is many times the device's cache; the local cases and l2-read have their own" },
    { "stride", 0, ASSAY_COUNT, offsetof(struct memory, stride), "16", .min = 1, .max = ASSAY_MI,
      .help = "the strided cases use one word in this many" },
    { "sweep", 0, ASSAY_FLAG, .offset = offsetof(struct memory, sweep),
      .help = "for read, write, copy, triad and texture, give a row for each length from 4Ki, "
              "doubling up to the length, with the data left in the caches; the rate steps down "
              "wherever the data outgrows one of them" },
    { 0 }
};

#define GLOBAL .unit = &assay_gigabytes_per_s, .peak = ASSAY_PEAK_MEMORY
#define LOCAL .unit = &assay_gigabytes_per_s, .peak = ASSAY_PEAK_LOCAL

static const assay_case cases[] = {
    { "read", "reads an array from end to end", GLOBAL, MEMORY_READ, .headline = true },
    { "write", "fills an array", GLOBAL, MEMORY_WRITE, .headline = true },
    { "copy", "copies one array to another", GLOBAL, MEMORY_COPY, .headline = true },
    { "triad", "a = b + 3 c, as in the STREAM benchmark", GLOBAL, MEMORY_TRIAD, .headline = true },
    { "strided-read", "reads one word in every few", GLOBAL, .variant = MEMORY_STRIDED_READ },
    { "strided-write", "writes one word in every few", GLOBAL, .variant = MEMORY_STRIDED_WRITE },
    { "local-read", "reads local memory", LOCAL, MEMORY_LOCAL_READ },
    { "local-write", "writes local memory", LOCAL, MEMORY_LOCAL_WRITE },
    { "texture", "reads an array as a 2D image, through the texture units", GLOBAL,
      .variant = MEMORY_TEXTURE },
    { "l2-read", "reads an array that stays in the L2 cache, again and again, past the L1",
      &assay_gigabytes_per_s, .variant = MEMORY_L2_READ, .stands_apart = true },
    { 0 }
};

enum {
    WORD = sizeof(uint32_t),
    VECTOR = 4 * WORD,
    L2_READERS =
        256, /* for each SM: many more than run at once, so that the faster SMs take more */
    L2_HOP = 37,
    SECTOR = 32 /* the fewest bytes that a GPU moves to or from its memory */
};

static const struct memory *params_of(const assay_plan *plan)
{
    return plan->params;
}

static uint32_t word(uint64_t index)
{
    return (uint32_t)assay_random(0, index);
}

ASSAY_DEFINE_FILL(random_words, uint32_t, word(i))

/* Zeros pad a texture's last row. */
static void words(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    size_t random = assay_min(count, assay_max(params_of(plan)->length, first) - first);

    random_words(plan, first, random, out);
    memset((uint32_t *)out + random, 0, (count - random) * WORD);
}

ASSAY_VECTORIZED static void segment_sums(const assay_plan *plan, uint64_t first, size_t count,
                                          void *out)
{
    uint64_t stride = params_of(plan)->stride;
    uint64_t used = assay_divide_up(params_of(plan)->length, stride);

    for (size_t i = 0; i < count; i++) {
        uint64_t start = (first + i) * MEMORY_SEGMENT,
                 end = assay_min(start + MEMORY_SEGMENT, used);
        uint32_t sum = 0;

        for (uint64_t k = start; k < end; k++)
            sum += word(k * stride);
        ((uint32_t *)out)[i] = sum;
    }
}

ASSAY_DEFINE_FILL(full_pattern, uint32_t, MEMORY_PATTERN(i))

static uint64_t segments_of(const assay_plan *plan)
{
    return params_of(plan)->length / MEMORY_SEGMENT;
}

/* The reference has the sum of each segment. */
static void reader_sums(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const struct memory *params = params_of(plan);
    const uint32_t *sums = plan->reference;
    uint64_t segments = segments_of(plan);

    for (size_t i = 0; i < count; i++) {
        uint32_t sum = 0;

        for (uint64_t pass = 0; pass < params->passes; pass++)
            sum += sums[(first + i + params->hop * pass) % segments];
        ((uint32_t *)out)[i] = sum;
    }
}

/* The words between the strides must keep their poison. */
static void pattern(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    uint64_t stride = params_of(plan)->stride;
    uint32_t *values = out;

    for (size_t i = 0; i < count; i++)
        values[i] = ASSAY_POISON * 0x01010101u;
    for (uint64_t k = assay_divide_up(first, stride) * stride; k < first + count; k += stride)
        values[k - first] = MEMORY_PATTERN(k);
}

/* Whole numbers up to 2^21 keep b + 3 c exact, whether or not the device fuses it. */
static float triad_term(unsigned stream, uint64_t index)
{
    return (float)assay_random_nonzero(stream, index, 1 << 21);
}

ASSAY_DEFINE_FILL(triad_a, float, triad_term(0, i) + MEMORY_TRIAD_SCALE * triad_term(1, i))
ASSAY_DEFINE_FILL(triad_b, float, triad_term(0, i))
ASSAY_DEFINE_FILL(triad_c, float, triad_term(1, i))

/* Items LOCAL_WINDOW apart read the same vectors, so that many sums serve for all. */
static void prepare(assay_plan *plan)
{
    uint32_t *sums;

    if (plan->bcase->variant == MEMORY_L2_READ) {
        plan->reference = assay_new(segments_of(plan), WORD);
        segment_sums(plan, 0, segments_of(plan), plan->reference);
    }
    if (plan->bcase->variant != MEMORY_LOCAL_READ)
        return;
    sums = plan->reference = assay_new(LOCAL_WINDOW, VECTOR);
    for (uint64_t i = 0; i < LOCAL_WINDOW * UINT64_C(4); i++) {
        for (uint64_t round = 0; round < params_of(plan)->rounds; round++) {
            uint64_t start = (i / 4 + LOCAL_HOP * round) % LOCAL_WINDOW;

            for (uint64_t tap = 0; tap < LOCAL_TAPS; tap++)
                sums[i] += word(4 * (start + LOCAL_GAP * tap) + i % 4);
        }
    }
}

ASSAY_DEFINE_FILL(local_read_sums, uint32_t,
                  ((const uint32_t *)plan->reference)[i % (LOCAL_WINDOW * UINT64_C(4))])

static void local_write_sums(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    uint32_t rounds = params_of(plan)->rounds;

    for (size_t i = 0; i < count; i++) {
        uint32_t sum = 0;

        for (uint32_t round = rounds - LOCAL_SLOTS; round < rounds; round++)
            sum += MEMORY_PATTERN(first + i) + round * MEMORY_STEP;
        ((uint32_t *)out)[i] = sum;
    }
}

static void plan_local(assay_plan *plan, struct memory *params)
{
    /* Not multiples of the 128 rounds after which local-read's addresses repeat. */
    static const uint32_t rounds[] = { 1021, 17, 67, 257, 1021 };
    uint64_t accesses = (uint64_t)rounds[plan->size] * LOCAL_TAPS;

    plan->items = assay_max(plan->device->units, 1) * LOCAL_ITEMS;
    plan->work = plan->items * accesses * VECTOR;
    plan->untuned = rounds[plan->size] < rounds[0]; /* filling the table is then much of the work */
    assay_plan_show(plan, "items", plan->items);
    assay_plan_show(plan, "accesses", accesses);
    if (plan->bcase->variant == MEMORY_LOCAL_READ) {
        params->rounds = rounds[plan->size];
        params->length = LOCAL_TABLE * UINT64_C(4);
        assay_plan_array(plan, "output", ASSAY_OUTPUT, ASSAY_U32, 4 * plan->items, local_read_sums);
        assay_plan_array(plan, "input", ASSAY_INPUT, ASSAY_U32, params->length, words);
    } else {
        params->rounds = (uint32_t)accesses;
        assay_plan_array(plan, "output", ASSAY_OUTPUT, ASSAY_U32, 4 * plan->items,
                         local_write_sums);
        plan->partial = "only the last value stored in each place can be read back";
    }
}

/*
 * A GPU's array takes a third of the cache at most, since each half of a large card's L2 may keep a
 * copy of it. A CPU has an L2 in each core.
 */
static void plan_l2(assay_plan *plan, struct memory *params)
{
    static const uint32_t passes[] = { 31, 3, 7, 15, 31 }; /* odd, so that no bit is lost */
    const assay_info *device = plan->device;
    uint64_t bytes = 16 * ASSAY_MI, units = assay_max(device->units, 1);
    bool cpu = device->kind == ASSAY_CPU;

    while (bytes > ASSAY_MI / 2 && bytes > device->cache_bytes / 3)
        bytes /= 2;
    params->length = (cpu ? units * 256 * ASSAY_KI : bytes) / WORD;
    params->stride = 1;
    params->passes = passes[plan->size];
    params->hop = cpu ? 0 : L2_HOP;
    plan->items = cpu ? params->length : units * L2_READERS * MEMORY_SEGMENT;
    plan->work = plan->items * WORD * params->passes;
    assay_plan_show(plan, "length", params->length);
    assay_plan_show(plan, "passes", params->passes);
    assay_plan_array(plan, "output", ASSAY_OUTPUT, ASSAY_U32, plan->items / MEMORY_SEGMENT,
                     reader_sums);
    assay_plan_array(plan, "input", ASSAY_INPUT, ASSAY_U32, params->length, words);
}

/* About square, since devices limit both sides. A row holds whole segments. */
static uint64_t plan_texture(assay_plan *plan, struct memory *params)
{
    uint64_t texels = assay_divide_up(params->length, 4), width = MEMORY_SEGMENT / 4;

    while (width * width < texels)
        width *= 2;
    params->width = (uint32_t)width;
    params->height = (uint32_t)assay_divide_up(texels, width);
    plan->extra_bytes = width * params->height * VECTOR;
    return plan->extra_bytes / WORD;
}

/* Returns the number of long arrays. */
static uint64_t plan_arrays(assay_plan *plan, struct memory *params)
{
    uint64_t length = params->length, segments = assay_divide_up(plan->items, MEMORY_SEGMENT);

    switch (plan->bcase->variant) {
    case MEMORY_WRITE:
    case MEMORY_STRIDED_WRITE:
        assay_plan_array(plan, "output", ASSAY_OUTPUT, ASSAY_U32, length,
                         params->stride == 1 ? full_pattern : pattern);
        return 1;
    case MEMORY_COPY:
        assay_plan_array(plan, "output", ASSAY_OUTPUT, ASSAY_U32, length, words);
        assay_plan_array(plan, "input", ASSAY_INPUT, ASSAY_U32, length, words);
        return 2;
    case MEMORY_TRIAD:
        assay_plan_array(plan, "a", ASSAY_OUTPUT, ASSAY_F32, length, triad_a);
        assay_plan_array(plan, "b", ASSAY_INPUT, ASSAY_F32, length, triad_b);
        assay_plan_array(plan, "c", ASSAY_INPUT, ASSAY_F32, length, triad_c);
        return 3;
    default:
        if (plan->bcase->variant == MEMORY_TEXTURE)
            length = plan_texture(plan, params);
        assay_plan_array(plan, "output", ASSAY_OUTPUT, ASSAY_U32, segments, segment_sums);
        assay_plan_array(plan, "input", ASSAY_INPUT, ASSAY_U32, length, words);
        return 1;
    }
}

static void plan_global(assay_plan *plan, struct memory *params)
{
    static const unsigned mebibytes[] = { 1, 8, 64, 256 };
    int variant = plan->bcase->variant;
    bool strided = variant == MEMORY_STRIDED_READ || variant == MEMORY_STRIDED_WRITE;
    uint64_t words_used, moved_per_word;

    if (!params->length)
        params->length = assay_plan_bytes(plan, mebibytes) / WORD;
    params->passes = 1;
    if (params->sweep && !strided) {
        /* A short array gets many passes, or the samples would time the kernel's launch. */
        uint64_t long_enough = (plan->device->kind == ASSAY_GPU ? 256 : 32) * ASSAY_MI;

        params->length = assay_plan_sweep(plan, MEMORY_SEGMENT, params->length, 1);
        params->passes =
            (uint32_t)assay_divide_up(long_enough, assay_max(params->length, MEMORY_SEGMENT));
        plan->wants_cache = true;
    }
    assay_plan_show(plan, "length", params->length);
    if (plan->wants_cache)
        assay_plan_show(plan, "passes", params->passes);
    if (strided)
        assay_plan_show(plan, "stride", params->stride);
    else
        params->stride = 1;

    plan->items = assay_divide_up(params->length, params->stride);
    words_used = plan->items * plan_arrays(plan, params);
    moved_per_word = assay_min(params->stride * WORD, SECTOR);
    plan->work = words_used * WORD * params->passes;
    plan->footprint = words_used * moved_per_word;
    plan->peak_scale = (double)WORD / (double)moved_per_word;
    if (plan->bcase->variant == MEMORY_TRIAD) {
        plan->flops_each = 2.0 / (3 * WORD);
        plan->bytes_each = 1;
    }
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    (void)err;
    if (plan->bcase->peak == ASSAY_PEAK_LOCAL)
        plan_local(plan, plan->params);
    else if (plan->bcase->variant == MEMORY_L2_READ)
        plan_l2(plan, plan->params);
    else
        plan_global(plan, plan->params);
    return 0;
}

/* The launcher. */

static int set_up(assay_job *job, assay_err *err)
{
    const struct memory *params = job->plan->params;

    if (job->plan->bcase->variant != MEMORY_TEXTURE)
        return 0;
    return job->backend->image(job->dev, job->arrays[1], params->width, params->height,
                               &job->scratch[0].buf, err);
}

/* A kernel takes its arrays, the number of items, and then what its case needs. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const struct memory *params = job->plan->params;
    assay_arg args[ASSAY_MAX_ARGS] = { { 0 } }, *arg = args;
    uint32_t passes = 1;

    for (int i = 0; job->arrays[i]; i++)
        *arg++ = ASSAY_ARG_ARRAY(job, i);
    *arg++ = ASSAY_ARG_U64(range.count);
    switch (job->plan->bcase->variant) {
    case MEMORY_STRIDED_READ:
    case MEMORY_STRIDED_WRITE:
        *arg = ASSAY_ARG_U64(params->stride);
        break;
    case MEMORY_LOCAL_READ:
    case MEMORY_LOCAL_WRITE:
        *arg = ASSAY_ARG_U32(params->rounds);
        break;
    case MEMORY_L2_READ:
        *arg++ = ASSAY_ARG_U32(params->passes);
        *arg++ = ASSAY_ARG_U32(params->hop);
        *arg = ASSAY_ARG_U32((uint32_t)segments_of(job->plan));
        break;
    default:
        passes = params->passes;
        *arg++ = ASSAY_ARG_U32(passes);
        if (job->plan->bcase->variant == MEMORY_TEXTURE) {
            args[1] = ASSAY_ARG_SCRATCH(job, 0);
            *arg = ASSAY_ARG_U32((uint32_t)__builtin_ctz(params->width));
        }
    }
    return job->backend->launch(job->kernels[0].kernel, 0,
                                assay_kernel_groups(&job->kernels[0], range.count, passes), args,
                                err);
}

const assay_bench assay_memory_bench = {
    .name = "memory",
    .level = 0,
    .summary = "reads and writes the device's own memory",
    .about = "Measures how fast the device's cores reach its memory, which sets the speed of most "
             "programs. The strided cases show the price of scattered access: memory moves at "
             "least 32 bytes at a time, however few are used, and their limit allows for that. "
             "Local memory (CUDA calls it shared memory) is the small, fast store inside each of a "
             "GPU's multiprocessors; on a CPU it is just the first-level cache.",
    .work_help = "The bytes that the kernel asks to read, plus those that it asks to write. "
                 "Whatever else the hardware moves to do so is not counted.",
    .check_help = "Every word written must be exactly right, and words between strides untouched. "
                  "The cases that read add up each run of 4096 words, and every such sum must be "
                  "exactly right. Of local-write, only the last value in each place can be seen.",
    .untimed_help = "Copying the arrays to the device and back, and making the texture.",
    ASSAY_BENCH_MEMBERS(struct memory),
    .prepare = prepare,
    .launcher = { .load = assay_job_load_own, .set_up = set_up, .enqueue = enqueue },
};
