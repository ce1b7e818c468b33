#include "bench/launcher.h"

enum {
    CREST = 1 << 21,
    BLOCK = 1024 /* terms that are made at a time */
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", 0, 1024 * ASSAY_GI),
      .help = "numbers in the array; sizes 1 to 4 are 1, 8, 32 and 64 MiB of them, as in SHOC, and "
              "auto is many times the device's cache" },
    { 0 }
};

/* The variant is the type. */
static const assay_case cases[] = { { "fp32", "single precision (float)", &assay_gigabytes_per_s,
                                      ASSAY_PEAK_MEMORY, .variant = ASSAY_F32, .headline = true },
                                    { "fp64", "double precision (double)", &assay_gigabytes_per_s,
                                      ASSAY_PEAK_MEMORY, .variant = ASSAY_F64 },
                                    { 0 } };

/*
 * The sums are chosen, and the terms are their differences. A sum is even noise on a wave that
 * rises or falls by 1 a term. So no term is 0, a tile's sum is far from 0, and no sum of
 * neighbouring terms comes near 2^24, from where a float would round.
 */
ASSAY_IN_LOOP int32_t sum_of_some(uint64_t count)
{
    int32_t phase = (int32_t)((uint32_t)count % (2 * CREST));

    return CREST - abs(phase - CREST) + 2 * (int32_t)(assay_random(0, count) >> 59);
}

static int32_t sum_of_first(uint64_t count)
{
    return count ? sum_of_some(count) : 0;
}

ASSAY_VECTORIZED static void input_block(assay_type type, uint64_t start, size_t count,
                                         void *restrict out)
{
    const uint64_t first = 0;
    int32_t sums[BLOCK + 1];

    sums[0] = sum_of_first(start);
    for (size_t i = 0; i < count; i++)
        sums[i + 1] = sum_of_some(start + i + 1);
    if (type == ASSAY_F32)
        ASSAY_FILL_LOOP(float, sums[i + 1] - sums[i])
    else
        ASSAY_FILL_LOOP(double, sums[i + 1] - sums[i])
}

static void input_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    assay_type type = (assay_type)plan->bcase->variant;

    for (size_t done = 0; done < count; done += BLOCK)
        input_block(type, plan->range.first + first + done, assay_min(BLOCK, count - done),
                    (char *)out + done * assay_type_bytes(type));
}

ASSAY_DEFINE_REAL_FILL(output_values, sum_of_some(plan->range.first + i + 1))

ASSAY_DEFINE_FILL(part_values, double,
                  sum_of_first(plan->range.first + plan->range.count) -
                      sum_of_first(plan->range.first))

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 1, 8, 32, 64 };
    assay_type type = (assay_type)plan->bcase->variant;
    uint64_t length = assay_plan_length(plan, mebibytes, type);
    assay_array *part;
    assay_range mine;

    (void)err;
    mine = assay_plan_divide(plan, length * assay_plan_copies(plan), 1);
    assay_array_place(
        assay_plan_array(plan, "output", ASSAY_OUTPUT, type, mine.count, output_values), mine.first,
        plan->items);
    assay_array_place(assay_plan_array(plan, "input", ASSAY_INPUT, type, mine.count, input_values),
                      mine.first, plan->items);
    plan->work = 2 * plan->items * assay_type_bytes(type);
    plan->footprint = 2 * mine.count * assay_type_bytes(type);
    plan->extra_bytes = plan->footprint / 512;
    plan->flops_each = 0.5 / (double)assay_type_bytes(type);
    plan->bytes_each = 1;
    if (plan->team->count == 1)
        return 0;
    /* If a rank tells the others a wrong sum, this keeps the blame from falling on them. */
    part = assay_plan_array(plan, "sum_of_its_part", ASSAY_OUTPUT, ASSAY_F64, 1, part_values);
    part->space = ASSAY_PAGEABLE;
    part->no_dump = true;
    return 0;
}

/* The launcher. */

enum {
    OUTPUT,
    INPUT,
    PART
};

/*
 * SUMS leaves the sum of each of its groups' shares. A SCAN with a group for each tile does without
 * those: one more group hands the sums on, through STATUS_WORDS for each tile in STATUSES.
 */
enum {
    SCAN,
    SUMS
};

enum {
    STATUSES,
    PARTIALS
};

enum {
    STATUS_WORDS = 6
};

struct ranks {
    assay_buf *partials; /* on the host */
    double parts[];
};

static bool is_single_pass(const assay_job *job)
{
    return !job->kernels[SCAN].shape.max_groups;
}

static uint64_t partial_bytes(const assay_job *job)
{
    return assay_kernel_groups(&job->kernels[SUMS], assay_max(job->plan->range.count, 1), 1) *
           assay_type_bytes(job->plan->arrays[INPUT].type);
}

static int load(assay_job *job, assay_err *err)
{
    size_t count = (size_t)job->plan->team->count;
    struct ranks *ranks = job->state =
        assay_arena_new(&job->plan->arena, 1, sizeof *ranks + count * sizeof(double));
    uint64_t groups;

    if (assay_job_find_own(job, "", &job->kernels[SCAN], err) ||
        assay_job_find_own(job, "_sums", &job->kernels[SUMS], err))
        return -1;
    groups = assay_kernel_groups(&job->kernels[SCAN], assay_max(job->plan->range.count, 1), 1);
    if (assay_job_scratch(job, STATUSES, groups * STATUS_WORDS * sizeof(uint64_t), 0, err) ||
        assay_job_scratch(job, PARTIALS, partial_bytes(job), ASSAY_POISON, err))
        return -1;
    return assay_job_add_scratch(job, ASSAY_PINNED, partial_bytes(job), true, &ranks->partials,
                                 err);
}

/* Finds the sum of all that the ranks before this one have. */
static int ask_ranks(assay_job *job, assay_range range, double *before, assay_err *err)
{
    const assay_team *team = job->plan->team;
    struct ranks *ranks = job->state;
    double *part = job->backend->host(job->arrays[PART]), start_s;

    if (job->backend->copy(job->dev, 0, (assay_place){ ranks->partials, 0 },
                           (assay_place){ job->scratch[PARTIALS].buf, 0 }, partial_bytes(job),
                           err) ||
        job->backend->wait(job->dev, 0, err))
        return -1;
    *part = 0;
    for (uint64_t i = 0; i < assay_kernel_groups(&job->kernels[SUMS], range.count, 1); i++)
        *part += assay_type_element(job->plan->arrays[INPUT].type,
                                    job->backend->host(ranks->partials), i);
    start_s = assay_now_s();
    team->comm->all_gather(part, ranks->parts, sizeof *part, NULL);
    job->communication_s += assay_now_s() - start_s;
    for (int rank = 0; rank < team->rank; rank++)
        *before += ranks->parts[rank];
    return 0;
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    assay_arg input = ASSAY_ARG_ARRAY(job, INPUT), length = ASSAY_ARG_U64(range.count);
    assay_arg partials = ASSAY_ARG_SCRATCH(job, PARTIALS);
    /* Tells what this launch has put in the statuses from what earlier ones left there. */
    uint32_t epoch = (uint32_t)(job->plan->executions % INT32_MAX) + 1;
    bool shared = job->plan->team->count > 1;
    uint64_t spare = is_single_pass(job) && range.count ? job->kernels[SCAN].shape.tile : 0;
    double before = 0;

    if ((shared || !is_single_pass(job)) &&
        ASSAY_LAUNCH(job, SUMS, range.count, err, partials, input, length))
        return -1;
    if (shared && ask_ranks(job, range, &before, err))
        return -1;
    return ASSAY_LAUNCH(job, SCAN, range.count + spare, err, ASSAY_ARG_ARRAY(job, OUTPUT), input,
                        length, assay_real_arg((assay_type)job->plan->bcase->variant, before),
                        is_single_pass(job) ? ASSAY_ARG_SCRATCH(job, STATUSES) : partials,
                        ASSAY_ARG_U32(epoch));
}

const assay_bench assay_scan_bench = {
    .name = "scan",
    .level = 1,
    .summary = "gives the running sums of an array",
    .about = "An inclusive prefix sum: each output is the sum of the inputs up to its own. Every "
             "part of the array depends on all that comes before it, so this tests how quickly a "
             "device's units hand results to each other. CUDA reads the input once, as does OpenCL "
             "on NVIDIA's cards since Volta. Other devices, whose groups cannot wait for each "
             "other, and ranks that cooperate read it twice.",
    .work_help =
        "The bytes of the input and of the output, once each. SHOC counts the input alone.",
    .check_help = "Every sum, exactly. The numbers are odd, from -63 to 63, and their sums stay "
                  "where no order of adding them causes rounding.",
    .untimed_help = "Copying the array to the device and the sums back.",
    ASSAY_BENCH_MEMBERS(uint64_t),
    .mpi_mode = ASSAY_CAN_DIVIDE,
    .launcher = { .load = load, .enqueue = enqueue },
};
