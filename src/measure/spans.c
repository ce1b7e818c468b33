#include "measure/buffers.h"

#include "common/util.h"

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
