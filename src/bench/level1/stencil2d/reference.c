/*
 * The input repeats one tile, and a step carries the ring's influence one cell further in. So the
 * cells that are more than `steps` from the ring repeat in the output too, and a grid with whole
 * tiles cut from its middle still holds every value that the full grid does.
 */
#include "bench/level1/stencil2d/stencil2d.h"

#include <stdalign.h>

enum {
    /* Primes, so that no kernel's tiles line up with these. */
    TILE_ROWS = 251,
    TILE_COLS = 257,
    TILE_CELLS = TILE_ROWS * TILE_COLS,
    RUN = 64 /* cells updated at a time; a fixed count is what makes compilers use vectors */
};

/* The rows, or the columns. Lengths include the ring. */
typedef struct {
    uint64_t full, kept;
    uint64_t period;
    uint64_t margin; /* cells at each end that the ring is, or reaches */
} axis;

struct assay_stencil2d_reference {
    axis down, across;
    size_t cell_bytes, row_bytes, grid_bytes;
    bool settled;
    alignas(double) char grids[]; /* the input, then the output */
};

static axis shortened(uint64_t interior, uint64_t period, uint64_t steps)
{
    uint64_t min = 2 * steps + period;
    uint64_t kept = interior <= min ? interior : min + (interior - min) % period;

    return (axis){ .full = interior + 2, .kept = kept + 2, .period = period, .margin = steps + 1 };
}

/* Where index i of the full grid is in the small one, and how many from there on follow suit. */
static uint64_t locate(const axis *along, uint64_t i, uint64_t *length)
{
    uint64_t phase;

    if (along->kept == along->full || i >= along->full - along->margin) {
        *length = along->full - i;
        return i - (along->full - along->kept);
    }
    if (i < along->margin) {
        *length = along->margin - i;
        return i;
    }
    phase = (i - along->margin) % along->period;
    *length = assay_min(along->period - phase, along->full - along->margin - i);
    return along->margin + phase;
}

/*
 * From -1 to 1, and exact as a float. The tile's second half is its first negated. With a mean of
 * zero, what is left of the pattern after many steps is not lost in the rounding of a constant.
 */
static double first_value(uint64_t row, uint64_t col)
{
    uint64_t cell = row % TILE_ROWS * TILE_COLS + col % TILE_COLS, half = TILE_CELLS / 2;
    double value = assay_random_nonzero(0, cell % half, 1 << 23) * 0x1p-23;

    if (cell == 2 * half)
        return 0;
    return cell < half ? value : -value;
}

/* Plain x86-64 has no fused multiply-add, and calling the C library for each is slow. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define WITH_FMA
#endif

/*
 * Defines NAME, which updates RUN cells. The pointers are to the cell west of the first. The order
 * of the operations is part of the benchmark's definition.
 */
#define DEFINE_UPDATE(name, real, multiply_add)                                                    \
    WITH_FMA static void name(const struct assay_stencil2d *problem, const real north[],           \
                              const real middle[], const real south[], void *to)                   \
    {                                                                                              \
        real center = (real)problem->center, cardinal = (real)problem->cardinal;                   \
        real diagonal = (real)problem->diagonal, cells[RUN];                                       \
                                                                                                   \
        for (int i = 0; i < RUN; i++) {                                                            \
            real west = multiply_add(diagonal, north[i] + south[i], cardinal * middle[i]);         \
            real east =                                                                            \
                multiply_add(diagonal, north[i + 2] + south[i + 2], cardinal * middle[i + 2]);     \
                                                                                                   \
            cells[i] = multiply_add(cardinal, north[i + 1] + south[i + 1],                         \
                                    multiply_add(center, middle[i + 1], west + east));             \
        }                                                                                          \
        memcpy(to, cells, sizeof cells);                                                           \
    }

DEFINE_UPDATE(update_floats, float, fmaf)
DEFINE_UPDATE(update_doubles, double, fma)

struct step {
    const struct assay_stencil2d *problem;
    const assay_stencil2d_reference *reference;
    const char *from;
    char *to;
};

static void step_rows(void *context, uint64_t first, uint64_t count)
{
    const struct step *step = context;
    size_t cell = step->reference->cell_bytes, row = step->reference->row_bytes;
    size_t east_ring = (step->reference->across.kept - 1) * cell;

    for (size_t start = (first + 1) * row; count; count--, start += row) {
        for (size_t at = start; at + cell < start + east_ring; at += RUN * cell) {
            const void *north = step->from + at - row, *middle = step->from + at;
            const void *south = step->from + at + row;

            if (cell == sizeof(float))
                update_floats(step->problem, north, middle, south, step->to + at + cell);
            else
                update_doubles(step->problem, north, middle, south, step->to + at + cell);
        }
        /* The last run goes on over the ring, into room that is there for it. */
        memcpy(step->to + start + east_ring, step->from + start + east_ring, row - east_ring);
    }
}

static void fill_input(assay_stencil2d_reference *reference, assay_type type)
{
    for (uint64_t row = 0; row < reference->down.kept; row++) {
        void *cells = reference->grids + row * reference->row_bytes;

        for (uint64_t col = 0; col < reference->across.kept; col++)
            assay_store_real(type, cells, col, first_value(row, col));
    }
}

static void take_steps(const struct assay_stencil2d *problem, assay_stencil2d_reference *reference)
{
    size_t bytes = reference->grid_bytes;
    char *output = reference->grids + bytes, *spare = assay_new(bytes, 1);
    struct step step = { problem, reference, .from = reference->grids };

    memcpy(output, reference->grids, bytes);
    memcpy(spare, reference->grids, bytes);
    for (uint64_t left = problem->steps; left; left--, step.from = step.to) {
        step.to = left % 2 ? output : spare;
        assay_parallel_for(reference->down.kept - 2,
                           assay_divide_up(256 * ASSAY_KI, reference->row_bytes), step_rows, &step);
    }
    reference->settled = memcmp(output, spare, bytes) == 0;
    free(spare);
}

static size_t padded_row_bytes(axis across, assay_type type)
{
    return (assay_divide_up(across.kept - 2, RUN) * RUN + 2) * assay_type_bytes(type);
}

uint64_t assay_stencil2d_reference_bytes(const struct assay_stencil2d *problem, assay_type type)
{
    return 3 * shortened(problem->rows, TILE_ROWS, problem->steps).kept *
           padded_row_bytes(shortened(problem->cols, TILE_COLS, problem->steps), type);
}

assay_stencil2d_reference *assay_stencil2d_solve(const struct assay_stencil2d *problem,
                                                 assay_type type)
{
    axis down = shortened(problem->rows, TILE_ROWS, problem->steps);
    axis across = shortened(problem->cols, TILE_COLS, problem->steps);
    size_t row_bytes = padded_row_bytes(across, type);
    assay_stencil2d_reference *reference =
        assay_new(1, sizeof *reference + 2 * down.kept * row_bytes);

    reference->down = down;
    reference->across = across;
    reference->cell_bytes = assay_type_bytes(type);
    reference->row_bytes = row_bytes;
    reference->grid_bytes = down.kept * row_bytes;
    fill_input(reference, type);
    take_steps(problem, reference);
    return reference;
}

bool assay_stencil2d_settled(const assay_stencil2d_reference *reference)
{
    return reference->settled;
}

void assay_stencil2d_cells(const assay_stencil2d_reference *reference, int array,
                           const assay_stencil2d_block *block, uint64_t first, size_t count,
                           void *cells)
{
    const char *grid =
        reference->grids + (array == ASSAY_STENCIL2D_OUTPUT ? reference->grid_bytes : 0);
    char *out = cells;
    uint64_t width = block->across.length, pitch = assay_stencil2d_pitch(width - 2), length;
    size_t cell = reference->cell_bytes;

    for (uint64_t i = first; i < first + count; i += length, out += length * cell) {
        uint64_t row = locate(&reference->down, block->down.first + i / pitch, &length);
        uint64_t col = i % pitch, left = first + count - i;

        if (col < width) {
            uint64_t source = locate(&reference->across, block->across.first + col, &length);

            length = assay_min(assay_min(length, width - col), left);
            memcpy(out, grid + row * reference->row_bytes + source * cell, length * cell);
        } else {
            length = assay_min(pitch - col, left);
            memset(out, 0, length * cell);
        }
    }
}
