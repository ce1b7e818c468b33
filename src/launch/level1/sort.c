#include "bench/level1/sort.h"

#include "bench/job.h"
#include "common/util.h"

/* The plan's arrays. */
enum {
    SORTED_KEYS,
    KEYS,
    SORTED_VALUES,
    VALUES
};

/* sort_count.h says what these do, and what the tables hold. */
enum {
    MOVE,
    COUNT,
    ADD
};

enum {
    COUNTS,
    TOTALS,
    SPARE_KEYS,
    SPARE_VALUES = ASSAY_SCRATCH_SLOTS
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
    uint64_t spans = assay_max(assay_kernel_groups(&job->tools[MOVE], length, 1), 2);
    uint32_t tile = job->tools[MOVE].shape.tile, parts = tile / job->tools[COUNT].shape.tile;
    uint64_t part = assay_divide_up(length, spans * tile) * tile / parts;

    return (cuts){ (uint32_t)part, parts, (uint32_t)assay_divide_up(length, part),
                   (uint32_t)assay_divide_up(length, parts * part) };
}

static int load(assay_job *job, assay_err *err)
{
    const uint64_t row = SORT_DIGITS * sizeof(uint32_t), length = job->plan->items;
    assay_buf *spare;

    if (assay_job_load_own(job, err) ||
        assay_job_find(job, "sort_count", &job->tools[COUNT], err) ||
        assay_job_find(job, "sort_add", &job->tools[ADD], err) ||
        assay_job_scratch(job, COUNTS, cuts_of(job).part_count * row, 0, err) ||
        assay_job_scratch(job, TOTALS, row, 0, err) ||
        assay_job_scratch(job, SPARE_KEYS, length * sizeof(uint32_t), ASSAY_POISON, err))
        return -1;
    if (job->plan->which->variant == SORT_KEYS)
        return 0;
    return assay_job_add_scratch(job, ASSAY_DEVICE, length * sizeof(uint32_t), true, &spare, err);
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
    assay_arg counts = ASSAY_BUF(job->scratch[COUNTS].buf);
    assay_arg totals = ASSAY_BUF(job->scratch[TOTALS].buf);

    if (job->backend->launch(job->tools[COUNT].kernel, 0, cut.part_count,
                             ASSAY_ARGS(counts, from.keys, length, bits, part), err) ||
        assay_job_launch(job, &job->tools[ADD], SORT_DIGITS, ASSAY_ARGS(totals, counts, part_count),
                         err))
        return -1;
    return job->backend->launch(job->tools[MOVE].kernel, 0, cut.span_count,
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

const assay_launcher assay_sort_launcher = { .load = load, .enqueue = enqueue };
