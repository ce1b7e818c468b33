/* Draws a run's progress bar, or a burn's live lines, on standard error if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* One stage of a longer command, whose bar then stands for all of them. The times are estimates. */
typedef struct {
    const char *name; /* NULL outside such a command */
    double earlier_s, own_s, later_s;
} assay_progress_stage;

typedef struct {
    bool enabled;
    assay_progress_stage stage;
    double share;         /* of the stage that is done; a burn sets it */
    size_t visible;       /* lines */
    size_t results, done; /* the caller counts `done` */
    double start_s, drawn_s;
} assay_progress;

assay_progress assay_progress_start(size_t results, bool quiet);
void assay_progress_draw(assay_progress *progress, const char *benchmark, const char *case_name);

/* A burn shows lines in place of the bar, when that is due, and as many as fit the window. */
bool assay_progress_is_due(const assay_progress *progress);
void assay_progress_show(assay_progress *progress, const char *const *lines, size_t count);

/* Erases the bar or the lines. Call it before anything else is printed. */
void assay_progress_clear(assay_progress *progress);
