/*
 * A user's matrix or graph after parsing, as an "image": a file in memory, which workers inherit
 * and every plan maps. So the input is parsed once for all results, devices and ranks, and may be a
 * pipe.
 */
#pragma once

#include "bench/input/sparse.h"
#include "common/options/option.h"

/* A benchmark's parameter that names a file. */
typedef struct {
    const char *option; /* of the type ASSAY_TEXT */
    assay_sparse_reader *read;
} assay_input_kind;

typedef struct {
    int fd;
    void *bytes; /* mapped */
    uint64_t size;
} assay_image;

/* Parses the file at `path` into an image. */
int assay_image_make(assay_image *image, const assay_input_kind *kind, const char *path,
                     uint64_t room_bytes, assay_err *err);

/* Makes an empty image, to receive the bytes of another rank's. */
int assay_image_make_blank(assay_image *image, uint64_t size, assay_err *err);

/*
 * Unmaps the image, and adds the setting by which plans find it for as long as the process lives.
 */
void assay_image_publish(assay_image *image, const assay_input_kind *kind,
                         assay_settings *settings);

typedef struct {
    assay_sparse sparse; /* read-only */
    assay_image image;
} assay_input;

/* Maps the image that the settings name, in constant time. `input` is NULL if they name none. */
int assay_input_open(const assay_input_kind *kind, const assay_settings *settings,
                     assay_input **input, assay_err *err);
void assay_input_close(assay_input *input);
