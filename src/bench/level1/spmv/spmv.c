#include <float.h>

#include "bench/launcher.h"
#include "bench/level1/spmv/device_format.h"

struct spmv {
    const char *matrix;
    uint64_t rows;
    int pattern;
};

static const char *const patterns[] = { "banded", "power-law", "uniform", NULL };

#define FIELD(name) .offset = offsetof(struct spmv, name)

static const assay_option options[] = {
    { "matrix", 0, ASSAY_TEXT, FIELD(matrix), .value_name = "FILE",
      .help = "a Matrix Market file, plain or gzip, in place of a generated matrix" },
    { "pattern", 0, ASSAY_CHOICE, FIELD(pattern), "banded", .choices = patterns,
      .help = "the generated matrix: 33 diagonals; a few very long rows among many short ones, as "
              "in a web graph; or 1% of the cells at random, as in SHOC" },
    { "rows", 0, ASSAY_COUNT, FIELD(rows), "auto", .min = 1, .max = ASSAY_MAX_SIDE,
      .help = "rows and columns of the generated matrix; sizes 1 to 4 are 1024, 8192, 12288 and "
              "16384, as in SHOC, and auto makes it many times the device's cache" },
    { 0 }
};

/* The variant is the type. */
static const assay_case cases[] = { { "fp32", "single precision (float)", &assay_gigaflops_per_s,
                                      ASSAY_PEAK_MEMORY, .variant = ASSAY_F32, .headline = true },
                                    { "fp64", "double precision (double)", &assay_gigaflops_per_s,
                                      ASSAY_PEAK_MEMORY, .variant = ASSAY_F64 },
                                    { 0 } };

typedef struct {
    double min, max, epsilon;
} precision;

static precision precision_of(const assay_plan *plan)
{
    return plan->bcase->variant == ASSAY_F32
               ? (precision){ (double)FLT_MIN, (double)FLT_MAX, (double)FLT_EPSILON }
               : (precision){ DBL_MIN, DBL_MAX, DBL_EPSILON };
}

static spmv_matrix matrix_of(const assay_plan *plan)
{
    const struct spmv *params = plan->params;
    const assay_sparse *file = plan->input ? &plan->input->sparse : NULL;
    spmv_pattern pattern = (spmv_pattern)params->pattern;

    if (file)
        return (spmv_matrix){ file->rows, file->cols, file->entries, file->empty_rows,
                              .file = file };
    return (spmv_matrix){ params->rows, params->rows, spmv_entries(pattern, params->rows),
                          .pattern = pattern };
}

ASSAY_DEFINE_REAL_FILL(x_values, spmv_x(i))

ASSAY_BIND_FILL(columns, assay_spmv_interleave, SPMV_COLUMNS)
ASSAY_BIND_FILL(values, assay_spmv_interleave, SPMV_VALUES)
ASSAY_BIND_FILL(plain_rows, assay_spmv_list_plainly, SPMV_ROWS)
ASSAY_BIND_FILL(plain_columns, assay_spmv_list_plainly, SPMV_COLUMNS)
ASSAY_BIND_FILL(plain_values, assay_spmv_list_plainly, SPMV_VALUES)
ASSAY_DEFINE_FILL(first_rows, uint32_t, ((const assay_spmv_slots *)plan->reference)->first_rows[i])
ASSAY_DEFINE_FILL(joins, uint32_t, ((const assay_spmv_slots *)plan->reference)->join_words[i])

static void prepare(assay_plan *plan)
{
    spmv_matrix matrix = matrix_of(plan);

    plan->reference = assay_spmv_slots_make(&matrix);
}

ASSAY_IN_LOOP int64_t generated_sum(spmv_pattern pattern, uint64_t rows, uint64_t row,
                                    uint64_t length)
{
    int64_t sum = 0;

    for (uint64_t k = 0; k < length; k++) {
        int32_t term =
            spmv_generated_value(row, k) * spmv_x(spmv_column(pattern, rows, row, k, length));

        sum += term;
    }
    return sum;
}

/* A constant pattern is what makes compilers use vectors. */
ASSAY_VECTORIZED static void verify_generated(const spmv_matrix *a, uint64_t row, double got,
                                              assay_check *check)
{
    uint64_t length = spmv_length_of(a, row);
    int64_t sum = a->pattern == SPMV_BANDED ? generated_sum(SPMV_BANDED, a->rows, row, length)
                                            : generated_sum(a->pattern, a->rows, row, length);

    assay_check_value(check, row, got, (double)sum, 1, 0);
}

/*
 * A term is rounded as a product, by at most a tile's additions, and by one for each carry. A
 * device may also flush a tiny value or sum to zero, for which the scale is widened.
 */
static void verify_real(const assay_plan *plan, const spmv_matrix *a, uint64_t row, double got,
                        assay_check *check)
{
    uint64_t length = spmv_length_of(a, row), tile = (uint64_t)SPMV_TILE;
    uint64_t roundings = assay_min(length, tile) + length / tile + 1;
    precision p = precision_of(plan);
    long double sum = 0;
    double magnitude = 0;
    bool whole = true;

    for (uint64_t k = 0; k < length; k++) {
        spmv_entry entry = spmv_entry_of(a, row, k, length);
        double value = plan->bcase->variant == ASSAY_F32 ? (double)(float)entry.value : entry.value;
        double x = spmv_x(entry.column);

        sum += (long double)value * (long double)x;
        magnitude += fabs(value * x);
        whole = whole && value == trunc(value);
    }
    if (whole && magnitude < 2 / p.epsilon)
        assay_check_value(check, row, got, (double)sum, 1, 0);
    else
        assay_check_value(check, row, got, (double)sum,
                          magnitude + (double)length * SPMV_MAX_X * p.min / p.epsilon,
                          (double)roundings * p.epsilon);
}

static void judge(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                  assay_check *check)
{
    spmv_matrix a = matrix_of(plan);

    for (size_t i = 0; i < count; i++) {
        double y = assay_type_element((assay_type)plan->bcase->variant, got, i);

        if (a.file)
            verify_real(plan, &a, first + i, y, check);
        else
            verify_generated(&a, first + i, y, check);
    }
}

static uint64_t rows_for_size(const assay_plan *plan, spmv_pattern pattern)
{
    static const uint64_t shoc_rows[] = { 1024, 8192, 12288, 16384 };
    uint64_t entries;

    if (plan->size)
        return shoc_rows[plan->size - 1];
    entries = assay_plan_bytes(plan, NULL) / (sizeof(uint32_t) + sizeof(float));
    if (pattern == SPMV_UNIFORM)
        return (uint64_t)sqrt((double)entries / SPMV_SPARSITY) * SPMV_SPARSITY;
    return entries / (pattern == SPMV_BANDED ? 2 * (uint64_t)SPMV_REACH : SPMV_MEAN_ROW);
}

/* Overflow would look like a fault of the device, and underflow would hide one. */
static int check_file(const assay_plan *plan, assay_err *err)
{
    const struct spmv *params = plan->params;
    const assay_sparse *file = &plan->input->sparse;
    precision p = precision_of(plan);

    if (!file->entries)
        return assay_fail(err, "%s has no entries, so there is nothing to measure; give another",
                          params->matrix);
    if (file->norm > p.max / (2 * SPMV_MAX_X) ||
        (file->norm > 0 && file->norm < p.min / (p.epsilon * p.epsilon)))
        return assay_fail_unsupported(
            err,
            plan->bcase->variant == ASSAY_F32 ? "scale the matrix, or run spmv/fp64"
                                              : "scale the matrix",
            "the largest row of %s adds up to %.3g in magnitude, which is too %s for %s",
            params->matrix, file->norm, file->norm > 1 ? "large" : "small", plan->bcase->name);
    return 0;
}

static void add_arrays(assay_plan *plan, const spmv_matrix *a)
{
    assay_type type = (assay_type)plan->bcase->variant;
    uint64_t tiles = assay_spmv_tiles(a);

    assay_plan_array(plan, "y", ASSAY_OUTPUT, type, a->rows, NULL)->judge = judge;
    assay_plan_array(plan, "x", ASSAY_INPUT, type, a->cols, x_values);
    assay_plan_array(plan, "columns", ASSAY_INPUT, ASSAY_U32, plan->items, columns);
    assay_plan_array(plan, "values", ASSAY_INPUT, type, plan->items, values);
    assay_plan_array(plan, "first-rows", ASSAY_INPUT, ASSAY_U32, tiles * SPMV_WARPS, first_rows);
    assay_plan_array(plan, "joins", ASSAY_INPUT, ASSAY_U32, tiles * SPMV_JOIN_WORDS, joins);
    for (int i = SPMV_COLUMNS; i <= SPMV_JOINS; i++)
        plan->arrays[i].no_dump = true;
    assay_plan_array(plan, "row", ASSAY_DUMP_ONLY, ASSAY_U32, a->entries, plain_rows);
    assay_plan_array(plan, "column", ASSAY_DUMP_ONLY, ASSAY_U32, a->entries, plain_columns);
    assay_plan_array(plan, "value", ASSAY_DUMP_ONLY, type, a->entries, plain_values);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    struct spmv *params = plan->params;
    uint64_t real_bytes = assay_type_bytes((assay_type)plan->bcase->variant), min_bytes;
    spmv_matrix a;

    if (!params->rows)
        params->rows = rows_for_size(plan, (spmv_pattern)params->pattern);
    a = matrix_of(plan);
    assay_plan_show(plan, "rows", a.rows);
    assay_plan_show(plan, "cols", a.cols);
    assay_plan_show(plan, "nonzeros", a.entries);
    assay_plan_show_text(plan, "pattern", a.file ? "file" : patterns[a.pattern]);
    if (a.file) {
        assay_plan_show_input(plan);
        if (check_file(plan, err))
            return -1;
    }
    plan->items = assay_spmv_tiles(&a) * (uint64_t)SPMV_TILE;
    add_arrays(plan, &a);
    min_bytes = a.entries * (sizeof(uint32_t) + real_bytes) + a.rows * real_bytes;
    plan->work = 2 * a.entries;
    plan->footprint = min_bytes + assay_min(a.cols, a.entries) * real_bytes;
    plan->extra_bytes = assay_spmv_tiles(&a) * real_bytes;
    plan->host_bytes = assay_spmv_slots_bytes(&a);
    plan->flops_each = 1;
    plan->bytes_each = (double)min_bytes / (double)plan->work;
    plan->peak_scale = 1 / plan->bytes_each;
    plan->untuned = a.file || a.pattern != SPMV_BANDED;
    return 0;
}

/* The launcher. */

enum {
    TILES,
    JOINS
};

enum {
    CARRIES
};

static int load(assay_job *job, assay_err *err)
{
    if (assay_job_find_own(job, "", &job->kernels[TILES], err) ||
        assay_job_find_own(job, "_join", &job->kernels[JOINS], err))
        return -1;
    return assay_job_scratch(job, CARRIES, job->plan->extra_bytes, ASSAY_POISON, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_spmv_slots *slots = job->plan->reference;
    assay_buf *const *arrays = job->arrays;
    assay_arg y = ASSAY_BUF(arrays[SPMV_Y]), carries = ASSAY_ARG_SCRATCH(job, CARRIES);
    uint64_t threads = (uint64_t)slots->long_joins * job->kernels[JOINS].shape.tile + slots->joins -
                       slots->long_joins;

    if (ASSAY_LAUNCH(job, TILES, range.count, err, y, ASSAY_BUF(arrays[SPMV_X]),
                     ASSAY_BUF(arrays[SPMV_COLUMNS]), ASSAY_BUF(arrays[SPMV_VALUES]),
                     ASSAY_BUF(arrays[SPMV_FIRST_ROWS]), carries))
        return -1;
    return ASSAY_LAUNCH(job, JOINS, threads, err, y, carries, ASSAY_BUF(arrays[SPMV_JOINS]),
                        ASSAY_ARG_U32(slots->joins), ASSAY_ARG_U32(slots->long_joins));
}

const assay_bench assay_spmv_bench = {
    .name = "spmv",
    .level = 1,
    .summary = "multiplies a sparse matrix by a vector",
    .about = "Computes y = A x, for a generated matrix or your own. Every thread takes the same "
             "number of entries, however long the rows are. A banded matrix streams at the speed "
             "of the memory; with scattered columns, the cache's speed at fetching x decides.",
    .work_help = "Two operations for each stored entry. The limit is that of reading each entry's "
                 "column and value, and writing y.",
    .check_help = "Every element of y. A generated matrix and x hold small whole numbers, never 0, "
                  "so y must be exactly right, and so must a file's rows of such numbers. Its "
                  "other rows may differ by rounding: one epsilon of the sum of the terms' "
                  "magnitudes for each addition in turn.",
    .untimed_help = "Reading or generating the matrix; marking the ends of its rows and "
                    "interleaving its entries, which is done once for any number of products; the "
                    "copies to and from the device.",
    ASSAY_BENCH_MEMBERS(struct spmv),
    .input = { "matrix", .as_graph = false },
    .prepare = prepare,
    .launcher = { .load = load, .enqueue = enqueue },
};
