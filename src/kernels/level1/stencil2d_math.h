/*
 * What all the stencil's kernels share. The check does not use it. REAL is the type of a cell,
 * CELLS that of the cells updated at once, and GLOBAL the address space of a grid.
 *
 * A cell takes six operations. Its column of three gives `vertical` = north + south, and `side`,
 * which is all that the column adds to the cell west of it or the cell east of it. No product is
 * left for a compiler to fuse with a sum, so every device rounds alike.
 */
#ifndef ASSAY_KERNELS_STENCIL2D_MATH_H
#define ASSAY_KERNELS_STENCIL2D_MATH_H

/* One more level of macro lets NAME expand before a suffix is pasted to it. */
#define KERNEL(name, group, per_unit, columns, rows, steps)                                        \
    ASSAY_GRID_KERNEL(name, group, per_unit, columns, rows, steps)

/* The interior is rows 1 to `rows` and columns 1 to `cols`. Tiles are `across` to a row of them. */
#define PARAMETERS                                                                                 \
    GLOBAL REAL *__restrict__ to, GLOBAL const REAL *__restrict__ from, int rows, int cols,        \
        int pitch, uint32_t across, int height, int steps, REAL center, REAL cardinal,             \
        REAL diagonal
#define ARGUMENTS to, from, rows, cols, pitch, across, height, steps, center, cardinal, diagonal

#define SIDE(middle, vertical) fma((CELLS)diagonal, vertical, (middle)*cardinal)
#define UPDATED(middle, vertical, west, east)                                                      \
    fma((CELLS)cardinal, vertical, fma((CELLS)center, middle, (west) + (east)))

#define IS_FIXED(index, interior) ((uint32_t)((index)-1) >= (uint32_t)(interior))
#define CLAMPED(index, last) min(max(index, 0), last)
#define ROW_OF(grid, row) ((grid) + (uint64_t)(uint32_t)(row) * (uint32_t)pitch)

#endif
