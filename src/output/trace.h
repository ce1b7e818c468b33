/* The file of --trace: a JSON array of events. Viewers also open one that a kill has cut short. */
#ifndef ASSAY_OUTPUT_TRACE_H
#define ASSAY_OUTPUT_TRACE_H

#include <stddef.h>

#include "common/error.h"

typedef struct assay_trace assay_trace;

/* Whether `path` could be opened so. `output` is that of -o, or NULL. Changes nothing. */
int assay_trace_probe(const char *path, const char *output, assay_err *err);

assay_trace *assay_trace_open(const char *path);

/* Takes the text of a JSON array that is not empty. After a failure it writes nothing more. */
void assay_trace_put(assay_trace *trace, const char *events, size_t size);

/* Fails if anything did. */
int assay_trace_close(assay_trace *trace, assay_err *err);

#endif
