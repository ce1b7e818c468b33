/* The kernel NAME(), included once for each type of CELLS, whose bits have the type BITS. */

#define PACK ((uint32_t)(sizeof(wide) / sizeof(CELLS)))

/* Returns `old` where `fixed` is all ones, and `updated` where it is 0. GCC would branch. */
ASSAY_FUNCTION BITS NAME(_choose)(BITS fixed, CELLS old, CELLS updated)
{
    return (TO_BITS(old) & fixed) | (TO_BITS(updated) & ~fixed);
}

/*
 * Updates the packs at `left` in `count` rows from `top` down. Unless `guarded`, which takes one
 * row, neither those nor the rows beside them are in the ring.
 */
ASSAY_FUNCTION void NAME(_update)(uint32_t top, uint32_t left, uint64_t count, bool guarded)
{
    const CELLS center = (CELLS)on.center, cardinal = (CELLS)on.cardinal;
    const CELLS diagonal = (CELLS)on.diagonal;
    const uint32_t rows = on.rows, cols = on.cols, pitch = on.pitch;
    const CELLS *from = (const CELLS *)on.from + left;
    CELLS *to = ROW_OF((CELLS *)on.to + left, top), cells[HEIGHT + 2][PACK + 2];

    if (guarded && IS_FIXED(top, rows)) {
        store_wide(to, load_wide(ROW_OF(from, top), 0));
        return;
    }
    from = ROW_OF(from, top - 1);
    FOR_UNROLLED (i, count + 2) {
        wide pack = load_wide(from, 0);

        FOR_UNROLLED (k, PACK)
            cells[i][k + 1] = FROM_BITS((BITS)(pack[k * 2 / PACK] >> k * 128 / PACK % 64));
        cells[i][0] = from[guarded && left == 0 ? 0 : -1];
        cells[i][PACK + 1] = from[guarded && left + PACK == pitch ? 0 : PACK];
        from += pitch;
    }
    FOR_UNROLLED (i, count) {
        CELLS vertical[PACK + 2], side[PACK + 2];
        uint64_t halves[2] = { 0, 0 };

        FOR_UNROLLED (k, PACK + 2) {
            vertical[k] = cells[i][k] + cells[i + 2][k];
            side[k] = SIDE(cells[i + 1][k], vertical[k]);
        }
        FOR_UNROLLED (k, PACK) {
            CELLS old = cells[i + 1][k + 1];
            CELLS updated = UPDATED(old, vertical[k + 1], side[k], side[k + 2]);
            BITS bits = NAME(_choose)((BITS)fixed_mask(left + (uint32_t)k, cols), old, updated);

            halves[k * 2 / PACK] |= (uint64_t)bits << k * 128 / PACK % 64;
        }
        store_wide(to, (wide){ halves[0], halves[1] });
        to += pitch;
    }
}

ASSAY_FUNCTION void NAME(_lane)(uint64_t group, uint32_t lane)
{
    uint32_t down = (uint32_t)group / on.across, along = (uint32_t)group - down * on.across;
    uint32_t top = down * HEIGHT, left = (along * LANES + lane) * PACK;

    if (left >= on.pitch)
        return;
    if (top > 0 && top + HEIGHT <= on.rows) {
        NAME(_update)(top, left, HEIGHT, false);
        return;
    }
    for (uint32_t row = top; row < top + HEIGHT && row < on.rows + 2; row++)
        NAME(_update)(row, left, 1, true);
}

STEP_KERNEL(NAME(), LANES, 0, (LANES * PACK), HEIGHT, 1, (CELLS *, to), (const CELLS *, from),
            (uint32_t, rows), (uint32_t, cols), (uint32_t, pitch), (uint32_t, across),
            (uint32_t, height), (uint32_t, steps), (CELLS, center), (CELLS, cardinal),
            (CELLS, diagonal))
{
    (void)height, (void)steps;
    on = (struct arguments){ to,     from,   rows,     cols,     pitch,
                             across, center, cardinal, diagonal, my.groups };
    LAUNCH_LANES(on, NAME(_lane));
}

#undef BITS
#undef CELLS
#undef FROM_BITS
#undef HEIGHT
#undef NAME
#undef PACK
#undef TO_BITS
