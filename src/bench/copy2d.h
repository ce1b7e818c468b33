/* Copies on the device, each made of a few rectangles of words that are known in advance. */
#pragma once

#include <stdint.h>

#include "bench/launcher.h"
#include "kernels/copy2d.h"

enum {
    ASSAY_MAX_RECTS = 20
};

/* A copier holds the rectangles of all its copies, and their kernel. It starts zeroed. */
typedef struct {
    assay_rect rects[ASSAY_MAX_RECTS];
    uint32_t count;
    assay_loaded_kernel loaded;
    assay_buf *table;
} assay_copier;

/* A copy is the rectangles from number `start` on that add up to `words`. It starts zeroed. */
typedef struct {
    uint32_t start;
    uint64_t words;
} assay_copy;

/* Adds a rectangle to a copy, unless it is empty. One copy's must be added one after another. */
void assay_copier_add(assay_copier *copier, assay_copy *copy, assay_rect rect);

/* Finds the kernel, and puts the rectangles on the device, in the job's scratch. */
int assay_copier_set_up(assay_copier *copier, assay_job *job, assay_err *err);

/* Enqueues one copy on queue 0. */
int assay_copier_run(const assay_copier *copier, const assay_job *job, assay_copy copy,
                     assay_buf *to, assay_buf *from, assay_err *err);
