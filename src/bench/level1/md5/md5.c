
#include "bench/launcher.h"
#include "bench/level1/md5/reference.h"

#define MAX_KEYS (4 * ASSAY_GI) /* the kernels number them in 32 bits */

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("key-bytes", offsetof(assay_md5_space, key_bytes), MD5_MAX_KEY_BYTES),
      .help = "the length of a key; sizes 1 to 4 are 7, 5, 6 and 5, as in SHOC, and auto is 5" },
    { "base", 0, ASSAY_COUNT, offsetof(assay_md5_space, base), "auto", .min = 2, .max = 256,
      .help = "how many values each byte of a key takes; sizes 1 to 4 are 10, 35, 25 and 70, as in "
              "SHOC, and auto is 50 on a GPU and 30 on a CPU" },
    { 0 }
};

static const assay_unit gigahashes_per_s = { "GHash/s", 1e9, false, "10^9 digests a second" };

static const assay_case cases[] = { { "search", "tries every key for the one with a given digest",
                                      .unit = &gigahashes_per_s, .headline = true },
                                    { 0 } };

/* Never the last of 2^32, whose number is the poison. */
static uint32_t wanted_key(const assay_plan *plan)
{
    return (uint32_t)(assay_random(0, 0) % assay_min(plan->work, UINT32_MAX));
}

static void digest_of(const assay_plan *plan, uint32_t index, uint32_t digest[MD5_WORDS])
{
    const assay_md5_space *space = plan->params;
    uint8_t key[MD5_MAX_KEY_BYTES];

    assay_md5_key(space, index, key);
    assay_md5_digest(key, space->key_bytes, digest);
}

ASSAY_DEFINE_FILL(found_values, uint32_t, wanted_key(plan))
ASSAY_DEFINE_FILL(sum_values, uint32_t, ((const uint32_t *)plan->block)[i])

static void digest_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    uint32_t digest[MD5_WORDS];

    digest_of(plan, wanted_key(plan), digest);
    memcpy(out, digest + first, count * sizeof *digest);
}

struct summing {
    const assay_plan *plan;
    uint32_t *sums;
};

static void sum_segments(void *context, uint64_t first, uint64_t count)
{
    const struct summing *work = context;
    const assay_md5_space *space = work->plan->params;
    uint64_t keys = MD5_SEGMENT * space->base;

    for (uint64_t i = first; i < first + count; i++)
        work->sums[i] =
            assay_md5_sum(space, i * keys, assay_min(keys, work->plan->work - i * keys));
}

static void sum_on_host(const assay_plan *plan, void *block)
{
    assay_parallel_for(plan->arrays[MD5_SUMS].count, 16, sum_segments,
                       &(struct summing){ plan, block });
}

static void prepare(assay_plan *plan)
{
    assay_plan_share(plan, assay_array_bytes(&plan->arrays[MD5_SUMS]), sum_on_host);
}

static assay_values answer(const assay_plan *plan, const void *output, assay_arena *arena)
{
    uint32_t found = *(const uint32_t *)output, digest[MD5_WORDS];
    char text[8 * MD5_WORDS + 1];
    assay_values values = { 0 };

    digest_of(plan, wanted_key(plan), digest);
    for (size_t i = 0; i < sizeof digest; i++)
        assay_print_to(text + 2 * i, 3, "%02" PRIx32, digest[i / 4] >> 8 * (i % 4) & 0xFF);
    ASSAY_APPEND(arena, values, assay_text_value("digest", text));
    ASSAY_APPEND(arena, values,
                 found < plan->work ? assay_integer_value("key", found)
                                    : (assay_value){ .name = "key" });
    return values;
}

static assay_md5_space preset_space(const assay_plan *plan)
{
    static const assay_md5_space shoc[] = { { 7, 10 }, { 5, 35 }, { 6, 25 }, { 5, 70 } };

    if (plan->size)
        return shoc[plan->size - 1];
    return (assay_md5_space){ 5, plan->sizer->kind == ASSAY_GPU ? 50 : 30 };
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    assay_md5_space *space = plan->params, preset = preset_space(plan);

    if (!space->key_bytes)
        space->key_bytes = preset.key_bytes;
    if (!space->base)
        space->base = preset.base;
    plan->work = assay_md5_key_count(space);
    assay_plan_show(plan, "keys", plan->work);
    assay_plan_show(plan, "key_bytes", space->key_bytes);
    assay_plan_show(plan, "base", space->base);
    if (plan->work > MAX_KEYS)
        return assay_fail(err,
                          "%" PRIu64 "^%" PRIu64
                          " keys are above the limit of 2^32; lower --base or --key-bytes",
                          space->base, space->key_bytes);
    plan->items = plan->work / space->base;
    assay_plan_array(plan, "found", ASSAY_OUTPUT, ASSAY_U32, 1, found_values);
    assay_plan_array(plan, "sums", ASSAY_OUTPUT, ASSAY_U32,
                     assay_divide_up(plan->items, MD5_SEGMENT), sum_values);
    assay_plan_array(plan, "digest", ASSAY_INPUT, ASSAY_U32, MD5_WORDS, digest_values);
    return 0;
}

/* The launcher. */

/* The items are runs. kernels/level1/md5.h explains the last argument. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_md5_space *space = job->plan->params;

    return ASSAY_LAUNCH(job, 0, range.count, err, ASSAY_ARG_ARRAY(job, MD5_SUMS),
                        ASSAY_ARG_ARRAY(job, MD5_FOUND), ASSAY_ARG_ARRAY(job, MD5_DIGEST),
                        ASSAY_ARG_U32((uint32_t)range.count),
                        ASSAY_ARG_U32((uint32_t)space->key_bytes),
                        ASSAY_ARG_U32((uint32_t)space->base), ASSAY_ARG_U32(1));
}

const assay_bench assay_md5_bench = {
    .name = "md5",
    .level = 1,
    .summary = "finds the key that has a given MD5 digest, by trying them all",
    .about = "Hashes every key of a given length and alphabet, as SHOC's MD5Hash does, and reports "
             "the one whose digest is wanted. MD5 is 32-bit additions, rotations and logic with "
             "next to no memory traffic, so this shows the speed of the integer units.",
    .work_help = "One hash for each key. The search does not stop at the match, and every key "
                 "goes through all 64 steps of MD5: none is undone from the wanted digest or left "
                 "out after a mismatch. The only saving is that of a short message: the words of "
                 "padding that are 0 are not added, and constants are added up beforehand.",
    .check_help = "The key that is found must be the right one. The kernel also adds up the last "
                  "word that MD5 computes, over each 512 times --base keys. The host hashes every "
                  "key too, with code of its own that is tested on RFC 1321's vectors, and each "
                  "sum must be exactly right: one key left out or hashed wrongly shows.",
    .untimed_help = "Copying the digest to the device, and the key's number and the sums back.",
    ASSAY_BENCH_MEMBERS(assay_md5_space),
    .prepare = prepare,
    .answer = answer,
    .launcher = { .load = assay_job_load_own, .enqueue = enqueue },
};
