/* Users' matrices and graphs, read into compressed rows. doc/inputs.md has the formats. */
#pragma once

#include <stdint.h>

#include "common/error.h"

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
 * A reader goes through a file once, so it may be a pipe; "-" is standard input, and gzip is
 * undone. It refuses a file that would take over `room_bytes` of memory. After a failure there is
 * nothing to free.
 */
typedef int assay_sparse_reader(const char *path, uint64_t room_bytes, assay_sparse *sparse,
                                assay_err *err);

assay_sparse_reader assay_sparse_read_matrix; /* Matrix Market */
assay_sparse_reader assay_sparse_read_graph;  /* METIS, or square Matrix Market */

void assay_sparse_free(assay_sparse *sparse);
