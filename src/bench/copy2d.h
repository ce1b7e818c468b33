/* Copies on the device, each made of a few rectangles that are known before the first. */
#ifndef ASSAY_BENCH_COPY2D_H
#define ASSAY_BENCH_COPY2D_H

#include <stdint.h>

#include "bench/launcher.h"
#include "kernels/copy2d.h"

enum {
    ASSAY_MAX_RECTS = 20
};

/* Both of these start zeroed. */
typedef struct {
    assay_rect rects[ASSAY_MAX_RECTS];
    uint32_t count;
    assay_loaded_kernel loaded;
    assay_buf *table;
} assay_copier;

typedef struct {
    uint32_t start;
    uint64_t words;
} assay_copy;

/* One copy's rectangles must be added in a row. An empty one is left out. */
void assay_copier_add(assay_copier *copier, assay_copy *copy, assay_rect rect);

/* Finds the kernel, and puts the rectangles on the device, in the job's scratch. */
int assay_copier_set_up(assay_copier *copier, assay_job *job, assay_err *err);

/* Enqueues on queue 0. */
int assay_copier_run(const assay_copier *copier, const assay_job *job, assay_copy copy,
                     assay_buf *to, assay_buf *from, assay_err *err);

#endif
