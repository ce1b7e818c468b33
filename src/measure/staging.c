#include "measure/staging.h"

#include <pthread.h>
#include <stdalign.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    MAX_PIECE_BYTES = 32 << 20,
    MUCH_PINNED_BYTES = 512 << 20,
    BLOCK = 2048,      /* elements compared at a time, within the first-level cache */
    CHECK_GRAIN = 256, /* the least that is worth a thread; see assay_verify_fn */
    FILL_GRAIN = 16 << 10,
    LINE_BYTES = 64
};

/* Elements [first, first + count) of an array, at `memory`. No elements mark the array's end. */
struct piece {
    const assay_plan *plan;
    const assay_array *array;
    uint64_t first, count;
    char *memory;
    int half;           /* the staging buffer that it passes through */
    assay_check *check; /* of the whole array */
};

static pthread_mutex_t check_lock = PTHREAD_MUTEX_INITIALIZER;

static bool has_own_memory(const assay_info *device)
{
    return device->kind == ASSAY_GPU && !device->shares_host_memory;
}

/* The elements that are never parted. */
static uint64_t unit_of(const assay_array *array)
{
    return array->whole_rows ? array->columns : 1;
}

void assay_staging_release(assay_staging *staging, const struct assay_backend *backend)
{
    for (size_t half = 0; half < ASSAY_COUNT_OF(staging->halves); half++) {
        if (staging->halves[half])
            backend->release(staging->halves[half]);
    }
    *staging = (assay_staging){ 0 };
}

int assay_staging_fit(assay_buffers *buffers, assay_err *err)
{
    const assay_job *job = buffers->job;
    assay_staging *staging = buffers->staging;
    uint64_t bytes = ASSAY_MI + ASSAY_GUARD_BYTES, host_bytes = 0;

    /* Whole elements of any type, and small beside the data. */
    for (const assay_array *array = job->plan->arrays; array->name; array++) {
        if (array->space != ASSAY_DEVICE)
            host_bytes += assay_array_bytes(array);
        else if (array->role != ASSAY_DUMP_ONLY)
            bytes = assay_max(bytes, assay_max(assay_array_bytes(array) / 32 * 8,
                                               unit_of(array) * assay_type_bytes(array->type)));
    }
    buffers->piece_bytes = bytes = assay_min(bytes, MAX_PIECE_BYTES);
    /* Buffers that are larger than needed must not add to the peak of a job that pins much. */
    if (staging->bytes == bytes || (staging->bytes > bytes && host_bytes < MUCH_PINNED_BYTES))
        return 0;
    assay_staging_release(staging, job->backend);
    if (job->backend->alloc(job->dev, ASSAY_PINNED, bytes, &staging->halves[0], err) ||
        job->backend->alloc(job->dev, ASSAY_PINNED, bytes, &staging->halves[1], err))
        return -1;
    staging->bytes = bytes;
    return 0;
}

static assay_buf *buffer_of(const assay_buffers *buffers, const assay_array *array)
{
    return buffers->job->arrays[array - buffers->job->plan->arrays];
}

static char *view_of(const assay_buffers *buffers, const assay_array *array, int half,
                     uint64_t offset)
{
    const struct assay_backend *backend = buffers->job->backend;

    if (array->space == ASSAY_DEVICE)
        return backend->host(buffers->staging->halves[half]);
    return (char *)backend->host(buffer_of(buffers, array)) + offset;
}

char *assay_staging_view(const assay_buffers *buffers, const assay_array *array, uint64_t offset)
{
    return view_of(buffers, array, 0, offset);
}

static int copy(const assay_buffers *buffers, const assay_array *array, int half, uint64_t offset,
                uint64_t bytes, assay_err *err)
{
    const assay_job *job = buffers->job;
    assay_dev *dev = assay_array_owner(job, array);
    assay_place device = { buffer_of(buffers, array), offset };
    assay_place host = { buffers->staging->halves[half], 0 };
    bool to_device = array->role == ASSAY_INPUT;

    if (job->backend->copy(dev, 0, to_device ? device : host, to_device ? host : device, bytes,
                           err))
        return -1;
    return job->backend->wait(dev, 0, err);
}

int assay_staging_fetch(const assay_buffers *buffers, const assay_array *array, uint64_t offset,
                        uint64_t bytes, assay_err *err)
{
    return array->space == ASSAY_DEVICE ? copy(buffers, array, 0, offset, bytes, err) : 0;
}

/* A copy that `counts` has a span in a trace, and its time goes into the result. */
static int copy_piece(assay_buffers *buffers, const struct piece *piece, bool counts,
                      assay_err *err)
{
    const assay_array *array = piece->array;
    size_t size = assay_type_bytes(array->type);
    double start_s;
    int status;

    if (!piece->count || array->space != ASSAY_DEVICE || array->role == ASSAY_DUMP_ONLY)
        return 0;
    if (counts)
        assay_span_begin(&buffers->spans,
                         array->role == ASSAY_INPUT ? "copy to device" : "copy to host");
    start_s = assay_now_s();
    status = copy(buffers, array, piece->half, piece->first * size, piece->count * size, err);
    if (counts && !array->untimed)
        buffers->transfer_s += assay_now_s() - start_s;
    return counts ? assay_span_end(&buffers->spans, status) : status;
}

static struct piece piece_after(const assay_buffers *buffers, struct piece piece)
{
    const assay_array *array = piece.array;
    size_t size = assay_type_bytes(array->type);
    uint64_t bytes = array->space == ASSAY_DEVICE ? buffers->piece_bytes : MAX_PIECE_BYTES;
    uint64_t max = bytes / size / unit_of(array) * unit_of(array);

    piece.first += piece.count;
    piece.count = assay_min(max, array->count - piece.first);
    piece.half = !piece.half;
    piece.memory = view_of(buffers, array, piece.half, piece.first * size);
    return piece;
}

/*
 * Runs a loop over one piece while another is copied. Where the copy is itself the host's work,
 * they go in turn, or the loop would lengthen the copy's time.
 */
static int work_beside_copy(assay_buffers *buffers, struct piece *piece, assay_loop_body *body,
                            uint64_t grain, const struct piece *copied, bool counts, assay_err *err)
{
    uint64_t unit = unit_of(piece->array);
    bool overlaps = has_own_memory(piece->plan->device);
    int status = overlaps ? 0 : copy_piece(buffers, copied, counts, err);
    assay_loop loop;

    assay_parallel_start(&loop, piece->count / unit, assay_divide_up(grain, unit), body, piece);
    if (overlaps)
        status = copy_piece(buffers, copied, counts, err);
    assay_parallel_finish(&loop);
    return status;
}

/* A store that goes past the caches spares the core from first reading the line that it fills. */
static void copy_past_caches(char *to, const char *from, size_t bytes)
{
    size_t done = 0;

#ifdef __SSE2__
    done = assay_min(-(uintptr_t)to % sizeof(__m128i), bytes);
    memcpy(to, from, done);
    for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i))
        _mm_stream_si128((void *)(to + done), _mm_loadu_si128((const void *)(from + done)));
#endif
    memcpy(to + done, from + done, bytes - done);
}

static void fill_part(void *context, uint64_t first, uint64_t count)
{
    const struct piece *piece = context;
    const assay_array *array = piece->array;
    size_t size = assay_type_bytes(array->type);
    alignas(LINE_BYTES) char made[BLOCK * sizeof(double)];

    if (array->space != ASSAY_DEVICE || !has_own_memory(piece->plan->device)) {
        array->values(piece->plan, piece->first + first, count, piece->memory + first * size);
        return;
    }
    for (uint64_t i = first; i < first + count; i += BLOCK) {
        size_t length = assay_min(BLOCK, first + count - i);

        array->values(piece->plan, piece->first + i, length, made);
        copy_past_caches(piece->memory + i * size, made, length * size);
    }
#ifdef __SSE2__
    _mm_sfence();
#endif
}

int assay_staging_upload(assay_buffers *buffers, const assay_array *array, assay_err *err)
{
    struct piece made = { buffers->job->plan, .array = array };

    for (struct piece next; (next = piece_after(buffers, made)).count; made = next) {
        if (array->role == ASSAY_DUMP_ONLY && !buffers->dump.active)
            return 0;
        if (work_beside_copy(buffers, &next, fill_part, FILL_GRAIN, &made, true, err))
            return -1;
        assay_dump_write(&buffers->dump, next.memory, next.count);
    }
    return copy_piece(buffers, &made, true, err);
}

static void check_part(void *context, uint64_t first_unit, uint64_t units)
{
    const struct piece *piece = context;
    const assay_array *array = piece->array;
    alignas(LINE_BYTES) char expected[BLOCK * sizeof(double)];
    uint64_t first = first_unit * unit_of(array), count = units * unit_of(array);
    uint64_t block = array->whole_rows ? count : BLOCK;
    size_t size = assay_type_bytes(array->type);
    assay_check check = { 0 };

    for (uint64_t i = first; i < first + count; i += block) {
        const char *got = piece->memory + i * size;
        size_t length = assay_min(block, first + count - i);

        /* The block is on its way from memory while its expected values are made. */
        for (size_t at = 0; !array->whole_rows && at < length * size; at += LINE_BYTES)
            __builtin_prefetch(got + at, 0, 2);
        if (array->judge) {
            array->judge(piece->plan, piece->first + i, length, got, &check);
        } else {
            array->values(piece->plan, piece->first + i, length, expected);
            assay_check_exact(&check, array->type, piece->first + i, length, got, expected);
        }
    }
    pthread_mutex_lock(&check_lock);
    assay_check_merge(piece->check, &check);
    pthread_mutex_unlock(&check_lock);
}

void assay_staging_take_answer(assay_buffers *buffers, const void *output)
{
    const assay_plan *plan = buffers->job->plan;

    if (plan->bench->answer && !buffers->answered)
        buffers->answer = plan->bench->answer(plan, output, &buffers->arena);
    if (plan->bench->finds && !buffers->answered)
        buffers->finds = plan->bench->finds(plan, output, &buffers->arena);
    buffers->answered = true;
}

static void poison_part(void *context, uint64_t first, uint64_t count)
{
    const struct piece *piece = context;
    size_t size = assay_type_bytes(piece->array->type);

    memset(piece->memory + first * size, assay_array_poison(piece->array), count * size);
}

/* A staging buffer may still hold the very values that are expected, from an earlier array. */
static void poison(struct piece piece)
{
    if (piece.array->space == ASSAY_DEVICE)
        assay_parallel_for(piece.count, 256 * ASSAY_KI, poison_part, &piece);
}

int assay_staging_check(assay_buffers *buffers, const assay_array *array, bool last,
                        assay_check *check, assay_err *err)
{
    struct piece piece =
        piece_after(buffers, (struct piece){ buffers->job->plan, array, .check = check });

    poison(piece);
    poison(piece_after(buffers, piece));
    if (copy_piece(buffers, &piece, last, err))
        return -1;
    for (struct piece next; piece.count; piece = next) {
        next = piece_after(buffers, piece);
        if (work_beside_copy(buffers, &piece, check_part, CHECK_GRAIN, &next, last, err))
            return -1;
        if (last) {
            assay_staging_take_answer(buffers, piece.memory);
            assay_dump_write(&buffers->dump, piece.memory, piece.count);
        }
    }
    return 0;
}
