/* The lines of a stream that may hold records: all of a result file, and part of an HTML report. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "common/error.h"
#include "common/util.h"

#define ASSAY_SOURCE_MAX_LINE (16 * ASSAY_MI)

typedef struct {
    char *text; /* a newline or a NUL follows it */
    size_t length, number;
    bool embedded; /* among a page's records */
} assay_source_line;

/* Start with { .in, .name }. */
typedef struct {
    FILE *in;
    const char *name;
    assay_source_line *lines; /* the present batch */
    size_t count;
    size_t number;       /* of the last line so far */
    size_t first_page;   /* the line at which HTML first starts, or 0 */
    size_t cut;          /* the line at which a page first proves to be cut short, or 0 */
    bool cut_in_records; /* so the lines of a file that follows passed for embedded ones */

    enum {
        ASSAY_OUTSIDE,
        ASSAY_IN_MARKUP,
        ASSAY_IN_RECORDS
    } place;
    bool ended;
    char *buffer;
    size_t capacity, filled, used, room_for_lines;
} assay_source;

/* Replaces the batch by the next, which is empty only at the end. */
int assay_source_next(assay_source *source, assay_err *err);

/* Leaves the stream open. */
void assay_source_free(assay_source *source);
