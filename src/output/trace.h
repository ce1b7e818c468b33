/* The file of --trace: a JSON array of events. Viewers also open one that a kill has cut short. */
#pragma once

#include <stddef.h>

#include "common/error.h"

typedef struct assay_trace assay_trace;

/* Checks, changing nothing, that `path` could take a trace. `output` is that of -o, or NULL. */
int assay_trace_probe(const char *path, const char *output, assay_err *err);

assay_trace *assay_trace_open(const char *path);

/* Appends one event or more, with commas between. After a failure it writes nothing more. */
void assay_trace_put(assay_trace *trace, const char *events, size_t size);

/* Completes the file. Fails if opening it, or any write, has failed. */
int assay_trace_close(assay_trace *trace, assay_err *err);
