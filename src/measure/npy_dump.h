/* Writes a case's arrays as NumPy files, for --dump. */
#pragma once

#include <stdio.h>

#include "bench/bench.h"

/* A failure to write costs the dump and not the result, so the dump keeps its own error. */
typedef struct {
    const char *directory; /* NULL for no dump */
    const char *path;
    FILE *file;
    bool active;            /* this rank has elements to give */
    const assay_team *team; /* those that have */
    assay_slice portion;
    size_t size;       /* of an element */
    uint64_t next;     /* the index of the next element, in the rank's array */
    uint64_t position; /* of the file, in bytes from the first element */
    bool failed;
    assay_err err;
} assay_dump;

/* Makes the directory and those above it, and checks that files can be made there. */
int assay_dump_make_directory(const char *directory, assay_err *err);

/*
 * One array at a time goes to DIRECTORY/BENCHMARK-CASE/NAME.npy. Its elements are written in order,
 * padding and all, in pieces of any length. Rank 0 alone has the file, and the others send it their
 * portions, so every rank must begin and end each array, whatever becomes of its device.
 */
void assay_dump_begin(assay_dump *dump, const assay_plan *plan, const assay_array *array);
void assay_dump_write(assay_dump *dump, const void *elements, size_t count);
void assay_dump_end(assay_dump *dump);
