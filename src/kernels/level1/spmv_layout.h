/*
 * A sparse matrix on the device, for the host and the kernels. Its entries keep the order of
 * compressed rows, each in a slot with a column and a value, and a mark on the column ends a row.
 * An empty row gets a slot with a zero, and unmarked zeros fill the last tile.
 *
 * Every thread takes the same number of consecutive slots, whatever the lengths of the rows. Within
 * a warp's slice, the threads' slots are interleaved in units of 16 bytes.
 */
#ifndef ASSAY_KERNELS_SPMV_LAYOUT_H
#define ASSAY_KERNELS_SPMV_LAYOUT_H

#define SPMV_RUN 8    /* slots of a thread; a multiple of 4 */
#define SPMV_LANES 32 /* threads of a slice */
#define SPMV_WARPS 8  /* slices of a tile, which is a group's work */
#define SPMV_SLICE (SPMV_LANES * SPMV_RUN)
#define SPMV_TILE (SPMV_WARPS * SPMV_SLICE)

#define SPMV_ROW_END 0x80000000u

/* Where in its slice a lane's slot k lies, if 16 bytes hold `width` elements. */
#define SPMV_PLACE(lane, k, width) (((k) / (width)*SPMV_LANES + (lane)) * (width) + (k) % (width))

/*
 * A tile leaves the sum after its last row's end as its carry. A row that starts before the tile
 * in which it ends has a join, of these words, and a second kernel adds those tiles' carries to it.
 */
enum {
    SPMV_JOIN_ROW,
    SPMV_JOIN_FIRST,
    SPMV_JOIN_COUNT,
    SPMV_JOIN_WORDS
};

#define SPMV_LONG_JOIN 32 /* a join of more carries comes first, and gets a group, not a thread */

#endif
