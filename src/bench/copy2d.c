#include "bench/halo_exchange.h"

#include <string.h>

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
