/* The kernel NAME(), included once for each type of CELLS. A lane loads BATCH rows at a time. */

/* Updates `count` cells of a column, from the given one down. */
ASSAY_FUNCTION void NAME(_update)(CELLS *to, const CELLS *from, uint64_t pitch, uint64_t count)
{
    CELLS center = (CELLS)on.center, cardinal = (CELLS)on.cardinal, diagonal = (CELLS)on.diagonal;
    CELLS updated[BATCH];

    FOR_UNROLLED (k, count) {
        const CELLS *north = from - pitch, *south = from + pitch;
        CELLS west = SIDE(from[-1], north[-1] + south[-1]);
        CELLS east = SIDE(from[1], north[1] + south[1]);

        updated[k] = UPDATED(*from, *north + *south, west, east);
        from += pitch;
    }
    FOR_UNROLLED (k, count)
        to[k * pitch] = updated[k];
}

/* Fixed cells are copied. */
ASSAY_FUNCTION void NAME(_column)(uint32_t y, uint32_t x)
{
    uint32_t rows = on.rows, pitch = on.pitch, end = y + HEIGHT < rows + 2 ? y + HEIGHT : rows + 2;
    uint32_t inner_end = IS_FIXED(x, on.cols) ? 0 : end - (end == rows + 2);
    const CELLS *from = (const CELLS *)on.from + x;
    CELLS *to = (CELLS *)on.to + x;

    if (y == 0) {
        *to = *from;
        y++;
    }
    for (; y + BATCH <= inner_end; y += BATCH)
        NAME(_update)(ROW_OF(to, y), ROW_OF(from, y), pitch, BATCH);
    for (; y < inner_end; y++)
        NAME(_update)(ROW_OF(to, y), ROW_OF(from, y), pitch, 1);
    for (; y < end; y++)
        *ROW_OF(to, y) = *ROW_OF(from, y);
}

ASSAY_FUNCTION void NAME(_lane)(uint64_t group, uint32_t lane)
{
    uint32_t down = (uint32_t)(group / on.across), along = (uint32_t)group - down * on.across;

    NAME(_column)(down * HEIGHT, along * LANES + lane);
}

STEP_KERNEL(NAME(), LANES, 0, LANES, HEIGHT, 1, (CELLS *, to), (const CELLS *, from),
            (uint32_t, rows), (uint32_t, cols), (uint32_t, pitch), (uint32_t, across),
            (uint32_t, height), (uint32_t, steps), (CELLS, center), (CELLS, cardinal),
            (CELLS, diagonal))
{
    (void)height, (void)steps;
    on = (struct arguments){ to,     from,   rows,     cols,     pitch,
                             across, center, cardinal, diagonal, my.groups };
    LAUNCH_LANES(on, NAME(_lane));
}

#undef BATCH
#undef CELLS
#undef NAME
