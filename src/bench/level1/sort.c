#include "bench/launcher.h"
#include "kernels/level1/sort_layout.h"

/* The host's own sort deals the keys into buckets by their high bits, from shares of the input. */
enum {
    BUCKET_BITS = 10,
    BUCKETS = 1 << BUCKET_BITS,
    DIGITS = 1 << (32 - BUCKET_BITS) / 2,
    LINE_PAIRS = 8,
    SHARES = 64,
    BLOCK = 1024 /* keys that are made at a time */
};

struct reference {
    uint64_t length;
    uint32_t next[SHARES][BUCKETS]; /* where a share's next key of a bucket goes */
    uint32_t order[];               /* the keys' indices, sorted */
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", 0, UINT32_MAX),
      .help = "keys to sort; sizes 1 to 4 are 1, 8, 48 and 96 MiB of them, as in SHOC, and auto is "
              "many times the device's cache" },
    { 0 }
};

static const assay_unit gigakeys_per_s = { "Gkey/s", 1e9, false, "10^9 keys sorted a second" };
static const assay_unit gigapairs_per_s = { "Gpair/s", 1e9, false,
                                            "10^9 keys sorted a second, each with its value" };

static const assay_case cases[] = { { "keys", "32-bit keys alone", &gigakeys_per_s,
                                      .variant = SORT_KEYS },
                                    { "pairs", "32-bit keys, each with a 32-bit value",
                                      &gigapairs_per_s, .variant = SORT_PAIRS, .headline = true },
                                    { 0 } };

static uint32_t key_at(uint64_t index)
{
    return (uint32_t)(assay_random(0, index) >> 32);
}

ASSAY_DEFINE_FILL(keys, uint32_t, key_at(i))

static void go_through_shares(struct reference *reference, uint64_t first, uint64_t count,
                              bool deal)
{
    uint32_t block[BLOCK] = { 0 };

    for (uint64_t share = first; share < first + count; share++) {
        assay_range range = assay_range_part(reference->length, 1, (int)share, SHARES);
        uint32_t *next = reference->next[share];

        for (uint64_t done = 0; done < range.count; done += BLOCK) {
            size_t length = assay_min(BLOCK, range.count - done);

            keys(NULL, range.first + done, length, block);
            for (size_t i = 0; i < length; i++) {
                uint32_t place = next[block[i] >> (32 - BUCKET_BITS)]++;

                if (!deal)
                    continue;
                reference->order[place] = (uint32_t)(range.first + done + i);
                /* No core follows so many streams by itself. */
                __builtin_prefetch(reference->order + assay_min(place + 32, reference->length), 1,
                                   2);
            }
        }
    }
}

static void count_shares(void *context, uint64_t first, uint64_t count)
{
    go_through_shares(context, first, count, false);
}

static void deal_shares(void *context, uint64_t first, uint64_t count)
{
    go_through_shares(context, first, count, true);
}

/* Two stable passes over the bits that the bucket leaves: into `pairs`, and back into `order`. */
ASSAY_VECTORIZED static void sort_bucket(uint32_t *restrict order, size_t length,
                                         uint32_t *restrict bucket_keys, uint64_t *restrict pairs)
{
    uint32_t low[DIGITS + 1] = { 0 }, high[DIGITS + 1] = { 0 };

    for (size_t i = 0; i < length; i++)
        bucket_keys[i] = key_at(order[i]);
    for (size_t i = 0; i < length; i++) {
        low[bucket_keys[i] % DIGITS + 1]++;
        high[bucket_keys[i] / DIGITS % DIGITS + 1]++;
    }
    for (size_t digit = 0; digit < DIGITS; digit++) {
        low[digit + 1] += low[digit];
        high[digit + 1] += high[digit];
    }
    for (size_t i = 0; i < length; i++) {
        uint64_t *pair = pairs + low[bucket_keys[i] % DIGITS]++;

        *pair = (uint64_t)bucket_keys[i] << 32 | order[i];
        __builtin_prefetch(pair + LINE_PAIRS, 1, 2);
    }
    for (size_t i = 0; i < length; i++)
        order[high[(pairs[i] >> 32) / DIGITS % DIGITS]++] = (uint32_t)pairs[i];
}

static void sort_buckets(void *context, uint64_t first, uint64_t count)
{
    struct reference *reference = context;
    const uint32_t *ends = reference->next[SHARES - 1];
    uint32_t *bucket_keys = NULL;
    uint64_t *pairs = NULL;
    size_t room = 0;

    for (uint64_t bucket = first; bucket < first + count; bucket++) {
        uint32_t start = bucket ? ends[bucket - 1] : 0;
        size_t length = ends[bucket] - start;

        if (length >= room) {
            room = length + length / 16 + 1;
            bucket_keys = assay_resize(bucket_keys, room, sizeof *bucket_keys);
            pairs = assay_resize(pairs, room + LINE_PAIRS, sizeof *pairs);
        }
        sort_bucket(reference->order + start, length, bucket_keys, pairs);
    }
    free(bucket_keys);
    free(pairs);
}

static void sort_on_host(const assay_plan *plan, void *block)
{
    struct reference *reference = block;
    uint32_t place = 0;

    reference->length = plan->items;
    assay_parallel_for(SHARES, 1, count_shares, reference);
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        for (int share = 0; share < SHARES; share++) {
            uint32_t count = reference->next[share][bucket];

            reference->next[share][bucket] = place;
            place += count;
        }
    }
    assay_parallel_for(SHARES, 1, deal_shares, reference);
    assay_parallel_for(BUCKETS, 1, sort_buckets, reference);
}

static void prepare(assay_plan *plan)
{
    assay_plan_share(plan, plan->host_bytes, sort_on_host);
}

static uint32_t sorted_index(const assay_plan *plan, uint64_t place)
{
    return ((const struct reference *)plan->block)->order[place];
}

ASSAY_DEFINE_FILL(values, uint32_t, i)
ASSAY_DEFINE_FILL(sorted_keys, uint32_t, key_at(sorted_index(plan, i)))
ASSAY_DEFINE_FILL(sorted_values, uint32_t, sorted_index(plan, i))

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 1, 8, 48, 96 };
    uint64_t *length = plan->params;
    bool pairs = plan->bcase->variant == SORT_PAIRS;
    uint64_t bytes;

    (void)err;
    if (!*length)
        *length = assay_min(assay_plan_bytes(plan, mebibytes) / (plan->size ? 4 : 8), ASSAY_GI);
    assay_plan_show(plan, "length", *length);

    plan->items = plan->work = *length;
    assay_plan_array(plan, "sorted-keys", ASSAY_OUTPUT, ASSAY_U32, plan->items, sorted_keys);
    assay_plan_array(plan, "keys", ASSAY_INPUT, ASSAY_U32, plan->items, keys);
    if (pairs) {
        assay_plan_array(plan, "sorted-values", ASSAY_OUTPUT, ASSAY_U32, plan->items,
                         sorted_values);
        assay_plan_array(plan, "values", ASSAY_INPUT, ASSAY_U32, plan->items, values);
    }
    bytes = plan->items * sizeof(uint32_t) * (pairs ? 2 : 1);
    plan->footprint = 3 * bytes;
    plan->extra_bytes = bytes + plan->items; /* a copy between passes, and the counts */
    plan->host_bytes = sizeof(struct reference) + plan->items * sizeof(uint32_t);
    return 0;
}

/* The launcher. */

/* The plan's arrays. */
enum {
    SORTED_KEYS,
    KEYS,
    SORTED_VALUES,
    VALUES
};

/* sort_histogram.h says what these do, and what the tables hold. */
enum {
    MOVE,
    COUNT,
    ADD
};

enum {
    COUNTS,
    TOTALS,
    SPARE_KEYS,
    SPARE_VALUES
};

typedef struct {
    assay_arg keys, values;
} columns;

/* The keys of a part, the parts of a span, and how many there are of each. */
typedef struct {
    uint32_t part, parts, part_count, span_count;
} cuts;

/*
 * A span is whole tiles, and with two or more its length fits a word. Counting wants more groups
 * than moving does, so its tile is a fraction of the other, as a part is of a span.
 */
static cuts cuts_of(const assay_job *job)
{
    uint64_t length = job->plan->items;
    uint64_t spans = assay_max(assay_kernel_groups(&job->kernels[MOVE], length, 1), 2);
    uint32_t tile = job->kernels[MOVE].shape.tile, parts = tile / job->kernels[COUNT].shape.tile;
    uint64_t part = assay_divide_up(length, spans * tile) * tile / parts;

    return (cuts){ (uint32_t)part, parts, (uint32_t)assay_divide_up(length, part),
                   (uint32_t)assay_divide_up(length, parts * part) };
}

/*
 * Some cards have kernels with far larger tiles. They pay where the usual kernels have more than
 * one tile for each group. A card may also refuse them, for want of shared memory.
 */
static void prefer_bulk(assay_job *job)
{
    const assay_shape *usual = &job->kernels[MOVE].shape;
    assay_loaded_kernel move, count;
    assay_err ignored = { 0 };

    if (job->plan->items <= (uint64_t)usual->max_groups * usual->tile ||
        assay_job_find_own(job, "_bulk", &move, &ignored) ||
        assay_job_find(job, "sort_count_bulk", &count, &ignored))
        return;
    job->kernels[MOVE] = move;
    job->kernels[COUNT] = count;
}

static int load(assay_job *job, assay_err *err)
{
    const uint64_t row = SORT_DIGITS * sizeof(uint32_t), length = job->plan->items;

    if (assay_job_load_own(job, err) ||
        assay_job_find(job, "sort_count", &job->kernels[COUNT], err) ||
        assay_job_find(job, "sort_add", &job->kernels[ADD], err))
        return -1;
    prefer_bulk(job);
    if (assay_job_scratch(job, COUNTS, cuts_of(job).part_count * row, 0, err) ||
        assay_job_scratch(job, TOTALS, row, 0, err) ||
        assay_job_scratch(job, SPARE_KEYS, length * sizeof(uint32_t), ASSAY_POISON, err))
        return -1;
    if (job->plan->bcase->variant == SORT_KEYS)
        return 0;
    return assay_job_scratch(job, SPARE_VALUES, length * sizeof(uint32_t), ASSAY_POISON, err);
}

/* A kernel that moves no values still needs some buffer in their place. */
static columns columns_of(assay_buf *keys, assay_buf *values)
{
    return (columns){ ASSAY_BUF(keys), ASSAY_BUF(values ? values : keys) };
}

static int pass(const assay_job *job, columns to, columns from, uint32_t shift, assay_err *err)
{
    cuts cut = cuts_of(job);
    assay_arg length = ASSAY_ARG_U32((uint32_t)job->plan->items), bits = ASSAY_ARG_U32(shift);
    assay_arg part = ASSAY_ARG_U32(cut.part), part_count = ASSAY_ARG_U32(cut.part_count);
    assay_arg counts = ASSAY_ARG_SCRATCH(job, COUNTS);
    assay_arg totals = ASSAY_ARG_SCRATCH(job, TOTALS);

    if (job->backend->launch(job->kernels[COUNT].kernel, 0, cut.part_count,
                             ASSAY_ARGS(counts, from.keys, length, bits, part), err) ||
        ASSAY_LAUNCH(job, ADD, SORT_DIGITS, err, totals, counts, part_count))
        return -1;
    return job->backend->launch(job->kernels[MOVE].kernel, 0, cut.span_count,
                                ASSAY_ARGS(to.keys, to.values, from.keys, from.values, length, bits,
                                           part, ASSAY_ARG_U32(cut.parts), part_count, counts,
                                           totals),
                                err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    columns from = columns_of(job->arrays[KEYS], job->arrays[VALUES]);
    columns spare = columns_of(job->scratch[SPARE_KEYS].buf, job->scratch[SPARE_VALUES].buf);
    columns sorted = columns_of(job->arrays[SORTED_KEYS], job->arrays[SORTED_VALUES]);

    (void)range;
    for (uint32_t shift = 0; shift < 32; shift += 2 * SORT_BITS, from = sorted) {
        if (pass(job, spare, from, shift, err) || pass(job, sorted, spare, shift + SORT_BITS, err))
            return -1;
    }
    return 0;
}

const assay_bench assay_sort_bench = {
    .name = "sort",
    .level = 1,
    .summary = "sorts random 32-bit keys",
    .about = "A stable radix sort, in four passes of eight bits. Each pass counts the digits of "
             "the keys, and then sorts them tile by tile in local memory and writes them out in "
             "runs. That loads the memory, local memory and the integer units all at once. The "
             "input is never overwritten, so every execution starts from unsorted keys.",
    .work_help = "The keys. SHOC's GB/s is 8 bytes for each pair.",
    .check_help =
        "Every key and value must equal that of a stable sort on the host. A value is its "
        "key's place in the input, so this proves the order, that nothing was lost or "
        "doubled, and that equal keys kept their order.",
    .untimed_help = "Copying the arrays to the device and back.",
    ASSAY_BENCH_MEMBERS(uint64_t),
    .prepare = prepare,
    .launcher = { .load = load, .enqueue = enqueue },
};
