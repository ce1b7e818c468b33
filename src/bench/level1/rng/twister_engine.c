/* The three twisters as engines: the output is cut into segments, and a group fills each. */

#include "bench/level1/rng/twister.h"

enum {
    SEGMENT_GRAIN = 1024, /* words; the kernels make a whole number of rounds of it */
    CHECKPOINT = 8192,    /* words between the states that the check starts from */
    CPU_SEGMENTS_PER_UNIT = 4,
    MT2203_SEGMENT = 16384, /* words, at which a state is 0.4% of the traffic */
    MT2203_WAVES = 4,
    STEPPED_OFFSET = 32768 /* above any degree, so that the check's jump is not the kernel's */
};

/* Enough warps to hide their latency. More only add states to read, and MT19937's are large. */
static const unsigned gpu_segments_per_unit[] = {
    [ASSAY_MT19937] = 12, [ASSAY_MT2203] = 32, [ASSAY_MTGP32] = 32
};

/* Each member gives a run of words, in segments. The last member's run may be cut short. */
struct cut {
    assay_twister_kind kind;
    uint64_t run, segment; /* words */
    uint64_t segments, segments_per_run, checkpoints_per_segment;
    size_t record_words;
};

/* The records that the kernel starts from, one for each segment, and then the check's. */
struct reference {
    struct cut cut;
    uint32_t records[];
};

static assay_twister_kind kind_of(const assay_rng *rng)
{
    if (rng->engine == &assay_mt19937_engine)
        return ASSAY_MT19937;
    return rng->engine == &assay_mt2203_engine ? ASSAY_MT2203 : ASSAY_MTGP32;
}

static struct cut cut_of(const assay_plan *plan)
{
    const assay_rng *rng = assay_rng_of(plan);
    struct cut cut = { .kind = kind_of(rng) };
    uint64_t members = rng->one_member ? 1 : assay_max(rng->engine->members, 1);
    uint64_t total = rng->length, wanted = plan->device->units;

    if (rng->curand) {
        members = assay_min(assay_divide_up(total, CURAND_MTGP32_TURN), CURAND_MTGP32_MEMBERS);
        total = members * assay_rng_share(total, members, CURAND_MTGP32_TURN);
    } else if (rng->run) {
        members = assay_divide_up(total, rng->run);
    }
    wanted *=
        plan->device->kind == ASSAY_CPU ? CPU_SEGMENTS_PER_UNIT : gpu_segments_per_unit[cut.kind];
    /* Units get unequal shares of the bandwidth. Small states allow spare segments for the fast. */
    if (plan->device->kind != ASSAY_CPU && cut.kind == ASSAY_MT2203)
        wanted = assay_max(wanted, assay_min(total / MT2203_SEGMENT, MT2203_WAVES * wanted));
    cut.run = rng->run ? rng->run : assay_rng_share(total, members, ASSAY_RNG_GRAIN);
    cut.segment = assay_rng_share(cut.run, assay_max(wanted / members, 1), SEGMENT_GRAIN);
    cut.segments_per_run = assay_divide_up(cut.run, cut.segment);
    cut.segments =
        total / cut.run * cut.segments_per_run + assay_divide_up(total % cut.run, cut.segment);
    cut.checkpoints_per_segment = assay_divide_up(cut.segment, CHECKPOINT);
    cut.record_words = assay_twister_record_words(cut.kind);
    return cut;
}

static uint32_t *checkpoint_of(struct reference *reference, uint64_t segment, uint64_t word)
{
    const struct cut *cut = &reference->cut;
    uint64_t record = cut->segments + segment * cut->checkpoints_per_segment + word / CHECKPOINT;

    return reference->records + record * cut->record_words;
}

/* Members that share a seed start with visibly alike outputs, so each gets its own. */
static void seed_run(const assay_rng *rng, uint64_t run, assay_twister *twister)
{
    uint64_t seed = rng->curand ? (rng->seed ^ rng->seed >> 32) + 1 : rng->seed;
    uint64_t member = rng->member + run;

    assay_twister_seed(twister, kind_of(rng), (unsigned)member,
                       (uint32_t)(rng->one_member ? seed : seed + member));
}

static void start_check_of_run(const assay_rng *rng, uint64_t run, uint32_t *record)
{
    uint64_t stepped = assay_min(rng->offset, STEPPED_OFFSET);
    assay_twister twister;

    seed_run(rng, run, &twister);
    assay_twister_skip(&twister, rng->offset - stepped);
    assay_twister_step(&twister, stepped, NULL);
    assay_twister_save(&twister, record);
}

/*
 * A thread jumps to its first segment and steps from there. The check starts a segment from the
 * end of the one before, which single steps have reached, so a wrong jump fails the row.
 */
static void prepare_segments(void *context, uint64_t first, uint64_t count)
{
    const assay_plan *plan = context;
    const assay_rng *rng = assay_rng_of(plan);
    struct reference *reference = plan->reference;
    const struct cut *cut = &reference->cut;
    assay_twister twister;

    for (uint64_t segment = first; segment < first + count; segment++) {
        uint64_t run = segment / cut->segments_per_run;
        uint64_t start = segment % cut->segments_per_run * cut->segment;
        uint64_t length = assay_min(cut->segment, cut->run - start);

        if (start == 0)
            start_check_of_run(rng, run, checkpoint_of(reference, segment, 0));
        if (start == 0 || segment == first) {
            seed_run(rng, run, &twister);
            assay_twister_skip(&twister, rng->offset);
            assay_twister_skip(&twister, start);
        }
        assay_twister_save(&twister, reference->records + segment * cut->record_words);

        for (uint64_t word = 0; word < length; word += CHECKPOINT) {
            if (word)
                assay_twister_save(&twister, checkpoint_of(reference, segment, word));
            assay_twister_step(&twister, assay_min(CHECKPOINT, length - word), NULL);
        }
        if (start + length < cut->run && segment + 1 < cut->segments)
            assay_twister_save(&twister, checkpoint_of(reference, segment + 1, 0));
    }
}

static void prepare(assay_plan *plan)
{
    struct cut cut = cut_of(plan);
    uint64_t words = cut.segments * (1 + cut.checkpoints_per_segment) * cut.record_words;
    struct reference *reference = assay_new(1, sizeof *reference + words * sizeof(uint32_t));

    reference->cut = cut;
    plan->reference = reference;
    assay_parallel_for(cut.segments, 1, prepare_segments, plan);
}

ASSAY_DEFINE_FILL(states, uint32_t, ((const struct reference *)plan->reference)->records[i])

static void words(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    struct reference *reference = plan->reference;
    const struct cut *cut = &reference->cut;
    const uint64_t turn = assay_rng_of(plan)->curand ? CURAND_MTGP32_TURN : cut->run;
    const uint64_t members = assay_divide_up(cut->segments, cut->segments_per_run);

    for (uint64_t at = first, end = first + count; at < end;) {
        uint64_t run = at / turn % members, in_run = at / turn / members * turn + at % turn;
        uint64_t segment = run * cut->segments_per_run + in_run / cut->segment;
        uint64_t word = in_run % cut->segment;
        uint64_t length = assay_min(assay_min(end - at, turn - at % turn),
                                    assay_min(cut->segment - word, CHECKPOINT - word % CHECKPOINT));
        assay_twister twister;

        assay_twister_load(&twister, cut->kind, checkpoint_of(reference, segment, word));
        assay_twister_step(&twister, word % CHECKPOINT, NULL);
        assay_twister_step(&twister, length, (uint32_t *)out + (at - first));
        at += length;
    }
}

static int refuse(const assay_rng *rng, assay_err *err)
{
    if (rng->curand && rng->offset)
        return assay_fail(err, "cuRAND's %s takes no offset; leave out --offset or --ordering",
                          rng->engine->name);
    if (!rng->curand && rng->seed > UINT32_MAX)
        return assay_fail(err, "%s is seeded with one word; give a --seed of at most %" PRIu32,
                          rng->engine->name, UINT32_MAX);
    return 0;
}

static int make_plan(assay_plan *plan, assay_rng *rng, assay_err *err)
{
    struct cut cut;

    if (refuse(rng, err))
        return -1;
    if (rng->curand && kind_of(rng) == ASSAY_MT19937) {
        assay_curand_mt19937_plan(plan, rng);
        return 0;
    }
    cut = cut_of(plan);
    assay_plan_array(plan, "states", ASSAY_INPUT, ASSAY_U32, cut.segments * cut.record_words,
                     states)
        ->columns = cut.record_words;
    rng->items = cut.segments;
    assay_rng_pass(rng, cut.run);
    assay_rng_pass(rng, cut.segment);
    return 0;
}

static void prepare_mt19937(assay_plan *plan)
{
    (assay_rng_of(plan)->curand ? assay_curand_mt19937_prepare : prepare)(plan);
}

static void words_of_mt19937(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    (assay_rng_of(plan)->curand ? assay_curand_mt19937_words : words)(plan, first, count, out);
}

static float uniform_rounded_once(uint32_t word)
{
    return (float)((word + 0.5) * 0x1p-32);
}

const assay_rng_engine assay_mt19937_engine = {
    .name = "mt19937",
    .kernels = "twister_mt19937",
    .in_curand = true,
    .plan = make_plan,
    .prepare = prepare_mt19937,
    .words = words_of_mt19937,
    .curand_uniform = uniform_rounded_once,
};

const assay_rng_engine assay_mt2203_engine = {
    .name = "mt2203",
    .kernels = "twister_mt2203",
    .members = ASSAY_MT2203_MEMBERS,
    .extra_member = ASSAY_MT2203_LAST,
    .plan = make_plan,
    .prepare = prepare,
    .words = words,
};

const assay_rng_engine assay_mtgp32_engine = {
    .name = "mtgp32",
    .kernels = "twister_mtgp32",
    .members = ASSAY_MTGP32_MEMBERS,
    .in_curand = true,
    .plan = make_plan,
    .prepare = prepare,
    .words = words,
};
