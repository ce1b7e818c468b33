#include "bench/halo_exchange.h"

enum {
    COPY_QUEUE = 1,
    /* On queue 0, which stands idle from one to the other. */
    EVENT_HELD = ASSAY_EVENT_JOIN + 1,
    EVENT_FREED
};

void assay_mailbox_add(assay_arena *arena, assay_mailbox *box, assay_exchange_message message)
{
    if (message.bytes)
        ASSAY_APPEND(arena, box->messages, message);
}

static int by_offset(const void *a, const void *b)
{
    const assay_exchange_message *left = a, *right = b;

    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return left->rank - right->rank;
}

static int set_up_mailbox(assay_mailbox *box, assay_job *job, assay_buf *buf, assay_err *err)
{
    assay_native native;
    uint64_t end = 0;

    if (!box->messages.count)
        return 0;
    ASSAY_SORT(box->messages, by_offset);
    native = job->backend->native(buf);
    box->buf = buf;
    box->address = native.address;
    if (native.kind == ASSAY_HOST_ADDRESS ||
        (native.kind == ASSAY_CUDA_ADDRESS && job->plan->team->comm->takes_cuda_memory()))
        return 0;
    if (native.kind == ASSAY_CUDA_ADDRESS && !job->plan->note)
        job->plan->note = "this MPI is not CUDA-aware, or --host-staging was given, so messages "
                          "passed through host memory";
    ASSAY_EACH (message, box->messages)
        end = assay_max(end, message->offset + message->bytes);
    if (assay_job_add_scratch(job, ASSAY_PINNED, end, true, &box->staging, err))
        return -1;
    box->address = job->backend->host(box->staging);
    return 0;
}

int assay_exchange_set_up(assay_exchange *exchange, assay_job *job, assay_buf *from, assay_buf *to,
                          assay_err *err)
{
    exchange->job = job;
    if (set_up_mailbox(&exchange->out, job, from, err))
        return -1;
    return set_up_mailbox(&exchange->in, job, to, err);
}

/* Messages that touch or overlap make one copy. */
static int stage(const assay_job *job, const assay_mailbox *box, bool to_device, assay_err *err)
{
    for (size_t i = 0; box->staging && i < box->messages.count;) {
        uint64_t first = box->messages.items[i].offset, end = first;
        assay_place device = { box->buf, first }, host = { box->staging, first };

        for (; i < box->messages.count && box->messages.items[i].offset <= end; i++)
            end = assay_max(end, box->messages.items[i].offset + box->messages.items[i].bytes);
        if (job->backend->copy(job->dev, COPY_QUEUE, to_device ? device : host,
                               to_device ? host : device, end - first, err))
            return -1;
    }
    return 0;
}

/* Receiving waits for the device too, which may still be reading the last messages. */
static int post(assay_exchange *exchange, assay_err *err)
{
    const assay_job *job = exchange->job;
    const struct assay_comm *comm = job->plan->team->comm;
    const assay_mailbox *in = &exchange->in, *out = &exchange->out;

    if (job->backend->wait(job->dev, COPY_QUEUE, err))
        return -1;
    ASSAY_EACH (message, in->messages)
        comm->receive(in->address + message->offset, message->bytes, message->rank, ASSAY_TAG_WORK,
                      &exchange->pending);
    ASSAY_EACH (message, out->messages)
        comm->send(out->address + message->offset, message->bytes, message->rank, ASSAY_TAG_WORK,
                   &exchange->pending);
    return 0;
}

/*
 * Whether the host can tend to messages while a kernel runs. Where it cannot, because a launch
 * returns only when it is done or the kernel needs the host's cores, they must leave before it.
 */
static bool host_is_free(const assay_job *job)
{
    return job->plan->device->kind == ASSAY_GPU && !job->plan->device->plain_copies;
}

int assay_exchange_start(assay_exchange *exchange, assay_err *err)
{
    assay_job *job = exchange->job;
    double start_s;

    if (host_is_free(job)) {
        if (assay_job_order(job, 0, COPY_QUEUE, ASSAY_EVENT_FORK, err))
            return -1;
        return stage(job, &exchange->out, false, err);
    }
    if (job->backend->wait(job->dev, 0, err))
        return -1;
    start_s = assay_now_s();
    if (stage(job, &exchange->out, false, err) || post(exchange, err))
        return -1;
    /* MPI moves only inside its calls. This one takes in what ranks that are ahead have sent. */
    job->plan->team->comm->test(&exchange->pending);
    job->communication_s += assay_now_s() - start_s;
    return 0;
}

int assay_exchange_finish(assay_exchange *exchange, assay_err *err)
{
    const assay_job *job = exchange->job;

    if (assay_exchange_account(exchange, err) || assay_job_order(job, 0, 0, EVENT_HELD, err) ||
        (host_is_free(job) ? post(exchange, err) : job->backend->wait(job->dev, 0, err)))
        return -1;
    job->plan->team->comm->wait(&exchange->pending);
    if (stage(job, &exchange->in, true, err) ||
        assay_job_order(job, COPY_QUEUE, 0, ASSAY_EVENT_JOIN, err))
        return -1;
    exchange->untimed = true;
    return job->backend->mark(job->dev, 0, EVENT_FREED, err);
}

int assay_exchange_account(assay_exchange *exchange, assay_err *err)
{
    assay_job *job = exchange->job;
    double seconds;

    if (!exchange->untimed)
        return 0;
    exchange->untimed = false;
    if (job->backend->elapsed(job->dev, EVENT_HELD, EVENT_FREED, &seconds, err))
        return -1;
    job->communication_s += seconds;
    return 0;
}

void assay_copier_add(assay_copier *copier, assay_copy *copy, assay_rect rect)
{
    if (!rect.words)
        return;
    if (!copy->words)
        copy->start = copier->count;
    copy->words += rect.words;
    copier->rects[copier->count++] = rect;
}

int assay_copier_set_up(assay_copier *copier, assay_job *job, assay_err *err)
{
    const uint64_t bytes = sizeof copier->rects;
    assay_buf *source;

    if (assay_job_find(job, "copy2d_words", &copier->loaded, err) ||
        assay_job_add_scratch(job, ASSAY_DEVICE, bytes, false, &copier->table, err) ||
        assay_job_add_scratch(job, ASSAY_PINNED, bytes, false, &source, err))
        return -1;
    memcpy(job->backend->host(source), copier->rects, bytes);
    return job->backend->copy(job->dev, 0, (assay_place){ copier->table, 0 },
                              (assay_place){ source, 0 }, bytes, err);
}

int assay_copier_run(const assay_copier *copier, const assay_job *job, assay_copy copy,
                     assay_buf *to, assay_buf *from, assay_err *err)
{
    return assay_job_launch(job, &copier->loaded, copy.words,
                            ASSAY_ARGS(ASSAY_BUF(to), ASSAY_BUF(from), ASSAY_BUF(copier->table),
                                       ASSAY_ARG_U32(copy.start), ASSAY_ARG_U64(copy.words)),
                            err);
}
