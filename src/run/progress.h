/* The progress bar of a run, or the live lines of a burn: on standard error, and only if that is a
 * terminal. */
#ifndef ASSAY_RUN_PROGRESS_H
#define ASSAY_RUN_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool enabled;
    size_t visible;    /* lines */
    size_t rows, done; /* the caller counts `done` */
    double start_s, drawn_s;
} assay_progress;

assay_progress assay_progress_start(size_t rows, bool quiet);
void assay_progress_draw(assay_progress *progress, const char *benchmark, const char *which);

/* Lines in place of the bar. Those that the window has no room for are left out. */
bool assay_progress_is_due(const assay_progress *progress);
void assay_progress_show(assay_progress *progress, const char *const *lines, size_t count);

/* Call before anything else is printed. */
void assay_progress_clear(assay_progress *progress);

#endif
