/*
 * A user's matrix or graph after parsing, as an "image": a file in memory, which workers inherit
 * and every plan maps. So the input is parsed once for all results, devices and ranks, and may be a
 * pipe.
 */
#pragma once

#include "common/options/option.h"

/* Users' matrices and graphs, read into compressed rows. doc/inputs.md has the formats. */

#define ASSAY_MAX_SIDE INT32_MAX /* rows, columns or vertices; there is at least one of each */

/*
 * A row's columns count from 0, rise, and never repeat. A graph is a symmetric matrix with neither
 * values nor a diagonal, so it has `entries / 2` edges.
 */
typedef struct {
    uint64_t rows, cols, entries;
    uint64_t *starts; /* of each row among the entries, and then the end of the last */
    uint32_t *columns;
    double *values;    /* finite; NULL for a graph */
    uint64_t checksum; /* of all the above, and so the same however a file spells them */
    uint64_t empty_rows;
    double norm; /* the largest sum of a row's magnitudes */
} assay_sparse;

/*
 * Reads Matrix Market or, `as_graph`, METIS or square Matrix Market. It goes through the file once,
 * so that may be a pipe; "-" is standard input, and gzip is undone. It refuses a file that would
 * take over `room_bytes` of memory. After a failure there is nothing to free.
 */
int assay_sparse_read(const char *path, bool as_graph, uint64_t room_bytes, assay_sparse *sparse,
                      assay_err *err);

void assay_sparse_free(assay_sparse *sparse);

/* A benchmark's parameter that names a file. */
typedef struct {
    const char *option; /* of the type ASSAY_TEXT */
    bool as_graph;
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

/* Unmaps the image, and adds the setting by which plans find it while the process lives. */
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
