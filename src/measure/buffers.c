#include "measure/buffers.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "measure/staging.h"

enum {
    LINE = 64
};

struct lines {
    char *memory;
    uint8_t byte;
};

/* A device's copy into lines that the host's caches hold would run at another speed. */
static void set_lines_past_caches(void *context, uint64_t first, uint64_t count)
{
    const struct lines *lines = context;

#ifdef __SSE2__
    for (uint64_t at = first * LINE; at < (first + count) * LINE; at += sizeof(__m128i))
        _mm_stream_si128((void *)(lines->memory + at), _mm_set1_epi8((char)lines->byte));
    _mm_sfence();
#else
    memset(lines->memory + first * LINE, lines->byte, count * LINE);
#endif
}

int assay_buffers_set(const assay_buffers *buffers, const assay_array *array, uint64_t offset,
                      uint8_t byte, uint64_t bytes, assay_err *err)
{
    const assay_job *job = buffers->job;

    if (!bytes)
        return 0;
    if (array->space != ASSAY_DEVICE) {
        struct lines lines = { assay_staging_view(buffers, array, offset), byte };
        bool streams = array->space == ASSAY_PINNED && (uintptr_t)lines.memory % 16 == 0;
        uint64_t count = streams ? bytes / LINE : 0;

        if (count)
            assay_parallel_for(count, 64 * ASSAY_KI, set_lines_past_caches, &lines);
        memset(lines.memory + count * LINE, byte, bytes - count * LINE);
        return 0;
    }
    if (job->backend->fill(assay_array_owner(job, array), 0,
                           (assay_place){ job->arrays[array - job->plan->arrays], offset }, byte,
                           bytes, err))
        return -1;
    /* Nothing else keeps the job's own queue behind the peer's. */
    return array->on_peer ? job->backend->wait(job->peer, 0, err) : 0;
}

static double *total_of(assay_buffers *buffers, const assay_array *array)
{
    return buffers->totals[array - buffers->job->plan->arrays];
}

/* Returns the total in the array's own type. `floats` is room for that. */
static const void *typed_total(assay_buffers *buffers, const assay_array *array, float *floats)
{
    const double *doubles = total_of(buffers, array);

    for (uint64_t i = 0; i < array->count; i++)
        floats[i] = (float)doubles[i];
    return array->type == ASSAY_F32 ? (const void *)floats : doubles;
}

static void judge_total(assay_buffers *buffers, const assay_array *array)
{
    const assay_plan *plan = buffers->job->plan;
    assay_stray stray = { array, .execution = plan->executions + 1 };
    float floats[ASSAY_MAX_SUMMED];

    array->judge(plan, 0, array->count, typed_total(buffers, array, floats), &stray.check);
    if (stray.check.wrong && !buffers->stray_total.array)
        buffers->stray_total = stray;
}

static int add_up(assay_buffers *buffers, const assay_array *array, assay_err *err)
{
    assay_job *job = buffers->job;
    const void *term = assay_staging_view(buffers, array, 0);
    double *total = total_of(buffers, array), start_s;
    bool idle = !job->plan->range.count;

    if (!idle && assay_staging_fetch(buffers, array, 0, assay_array_bytes(array), err))
        return -1;
    for (uint64_t i = 0; i < array->count; i++)
        total[i] = idle ? 0 : assay_type_element(array->type, term, i);
    start_s = assay_now_s();
    job->plan->team->comm->all_reduce(total, total, array->count, ASSAY_SUM_F64, NULL);
    job->communication_s += assay_now_s() - start_s;
    judge_total(buffers, array);
    return 0;
}

int assay_buffers_add_up(assay_buffers *buffers, assay_err *err)
{
    for (const assay_array *array = buffers->job->plan->arrays; array->name; array++) {
        if (assay_array_is_added_up(buffers->job->plan, array) && add_up(buffers, array, err))
            return -1;
    }
    return 0;
}

static int check_total(assay_buffers *buffers, const assay_array *array, assay_err *err)
{
    const assay_plan *plan = buffers->job->plan;
    float floats[ASSAY_MAX_SUMMED];
    const void *total = typed_total(buffers, array, floats);

    assay_dump_write(&buffers->dump, total, array->count);
    assay_staging_take_answer(buffers, total);
    if (buffers->wrong_total)
        return 0;
    array->judge(plan, 0, array->count, total, &buffers->total_check);
    if (!buffers->total_check.wrong)
        return 0;
    buffers->wrong_total = array;
    if (!array->judge_term || !plan->range.count)
        return 0;
    if (assay_staging_fetch(buffers, array, 0, assay_array_bytes(array), err))
        return -1;
    array->judge_term(plan, 0, array->count, assay_staging_view(buffers, array, 0),
                      &buffers->term_check);
    return 0;
}

int assay_buffers_judge(assay_buffers *buffers, const assay_array *array, assay_check *check,
                        assay_err *err)
{
    *check = (assay_check){ 0 };
    return assay_staging_check(buffers, array, false, check, err);
}

const void *assay_buffers_fetch(assay_buffers *buffers, const assay_array *array, uint64_t bytes,
                                assay_err *err)
{
    char *view = assay_staging_view(buffers, array, 0);

    /* A copy that does nothing must not leave an earlier execution's output to be seen. */
    if (array->space == ASSAY_DEVICE)
        memset(view, 0, bytes);
    return assay_staging_fetch(buffers, array, 0, bytes, err) ? NULL : view;
}

static int check_output(assay_buffers *buffers, const assay_array *array, assay_err *err)
{
    assay_check check = { 0 };
    int status = assay_staging_check(buffers, array, true, &check, err);

    if (buffers->wrong_array) /* keep the earlier array's wrong element */
        check.first_wrong = UINT64_MAX;
    else if (check.wrong)
        buffers->wrong_array = array;
    assay_check_merge(&buffers->check, &check);
    return status;
}

static int allocate(assay_buffers *buffers, assay_err *err)
{
    assay_job *job = buffers->job;

    if (assay_staging_fit(buffers, err))
        return -1;
    for (int i = 0; job->plan->arrays[i].name; i++) {
        const assay_array *array = &job->plan->arrays[i];
        uint64_t bytes = assay_array_bytes(array);

        if (array->role == ASSAY_DUMP_ONLY)
            continue;
        /* A rank's part may be empty, which a buffer cannot be. */
        if (job->backend->alloc(assay_array_owner(job, array), array->space,
                                array->role == ASSAY_INPUT ? assay_max(bytes, sizeof(double))
                                                           : bytes + ASSAY_GUARD_BYTES,
                                &job->arrays[i], err))
            return -1;
    }
    return 0;
}

static bool is_checked(const assay_array *array)
{
    return array->role == ASSAY_OUTPUT || array->role == ASSAY_COUNTER;
}

static int fill_array(assay_buffers *buffers, const assay_array *array, assay_err *err)
{
    const assay_job *job = buffers->job;
    uint64_t bytes = assay_array_bytes(array);

    if (array->role == ASSAY_DUMP_ONLY)
        return assay_staging_upload(buffers, array, err);
    /* Touching an input first keeps a driver's lazy allocation out of the copy's time. */
    if (assay_buffers_set(buffers, array, 0,
                          array->role == ASSAY_COUNTER ? 0 : assay_array_poison(array), bytes,
                          err) ||
        job->backend->wait(job->dev, 0, err))
        return -1;
    return is_checked(array)
               ? assay_buffers_set(buffers, array, bytes, ASSAY_GUARD_BYTE, ASSAY_GUARD_BYTES, err)
               : assay_staging_upload(buffers, array, err);
}

int assay_buffers_create(assay_buffers *buffers, assay_err *err)
{
    const assay_job *job = buffers->job;
    int status = assay_team_agree(job->plan->team, allocate(buffers, err), err);

    if (status)
        return -1;
    for (const assay_array *array = job->plan->arrays; array->name; array++) {
        if (!is_checked(array))
            assay_dump_begin(&buffers->dump, job->plan, array);
        status = status ? status : fill_array(buffers, array, err);
        assay_dump_end(&buffers->dump);
    }
    return assay_team_agree(job->plan->team, status || job->backend->wait(job->dev, 0, err), err);
}

static int poison_output(const assay_buffers *buffers, const assay_array *array, assay_err *err)
{
    const assay_job *job = buffers->job;
    assay_place start = { job->arrays[array - job->plan->arrays], 0 };

    if (array->space == ASSAY_PINNED && assay_device_tends(job, array))
        return job->backend->fill(job->dev, 0, start, assay_array_poison(array),
                                  assay_array_bytes(array), err);
    return assay_buffers_set(buffers, array, 0, assay_array_poison(array), assay_array_bytes(array),
                             err);
}

int assay_buffers_poison(assay_buffers *buffers, bool all, assay_err *err)
{
    const assay_job *job = buffers->job;

    for (const assay_array *array = job->plan->arrays; array->name; array++) {
        if (assay_array_is_timed_output(array) && (all || !array->one_buffer) &&
            poison_output(buffers, array, err))
            return -1;
    }
    for (int i = 0; i < (all ? ASSAY_MAX_SCRATCH : ASSAY_SCRATCH_SLOTS); i++) {
        const assay_scratch *scratch = &job->scratch[i];

        if (scratch->bytes && scratch->space != ASSAY_DEVICE)
            memset(job->backend->host(scratch->buf), scratch->byte, scratch->bytes);
        else if (scratch->bytes && job->backend->fill(job->dev, 0, (assay_place){ scratch->buf, 0 },
                                                      scratch->byte, scratch->bytes, err))
            return -1;
    }
    return 0;
}

static int check_guard(assay_buffers *buffers, const assay_array *array, assay_err *err)
{
    uint64_t end = assay_array_bytes(array);
    const uint8_t *guard = (const uint8_t *)assay_staging_view(buffers, array, end);

    if (assay_staging_fetch(buffers, array, end, ASSAY_GUARD_BYTES, err))
        return -1;
    for (int i = 0; i < ASSAY_GUARD_BYTES && !buffers->overrun; i++) {
        if (guard[i] != ASSAY_GUARD_BYTE)
            buffers->overrun = array;
    }
    return 0;
}

int assay_buffers_check(assay_buffers *buffers, assay_err *err)
{
    const assay_plan *plan = buffers->job->plan;
    bool failed = false;

    for (const assay_array *array = plan->arrays; array->name; array++) {
        if (!is_checked(array))
            continue;
        assay_dump_begin(&buffers->dump, plan, array);
        failed = failed ||
                 (assay_array_is_added_up(buffers->job->plan, array) ? check_total : check_output)(
                     buffers, array, err) ||
                 check_guard(buffers, array, err);
        assay_dump_end(&buffers->dump);
    }
    return assay_team_agree(plan->team, failed, err);
}

void assay_buffers_release(assay_buffers *buffers)
{
    assay_job *job = buffers->job;

    /* Scratch first: an image may stand on an array. */
    for (int i = 0; i < ASSAY_MAX_SCRATCH; i++) {
        if (job->scratch[i].buf)
            job->backend->release(job->scratch[i].buf);
    }
    for (int i = 0; i < ASSAY_MAX_ARRAYS; i++) {
        if (job->arrays[i])
            job->backend->release(job->arrays[i]);
    }
    assay_arena_free(&buffers->arena);
}

void assay_span_begin(assay_span_log *log, const char *name)
{
    if (log->backend->phase)
        log->backend->phase(name);
    log->open[log->depth++] = (assay_span){ name, .from_s = assay_now_s() };
}

int assay_span_end(assay_span_log *log, int status)
{
    assay_span *span = &log->open[--log->depth];

    span->until_s = assay_now_s();
    if (log->arena)
        ASSAY_APPEND(log->arena, log->ended, *span);
    if (log->backend->phase)
        log->backend->phase(NULL);
    return status;
}
