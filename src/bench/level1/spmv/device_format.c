#include "bench/level1/spmv/device_format.h"

enum {
    SLICE = SPMV_SLICE,
    TILE = SPMV_TILE
};

uint64_t assay_spmv_tiles(const spmv_matrix *matrix)
{
    return assay_divide_up(matrix->entries + matrix->empty_rows, TILE);
}

uint64_t assay_spmv_slots_bytes(const spmv_matrix *matrix)
{
    return sizeof(assay_spmv_slots) + (matrix->rows + 1) * sizeof(uint64_t) +
           assay_spmv_tiles(matrix) * (SPMV_WARPS + SPMV_JOIN_WORDS) * sizeof(uint32_t);
}

static void count_slots(void *context, uint64_t first, uint64_t count)
{
    assay_spmv_slots *slots = context;

    for (uint64_t row = first; row < first + count; row++)
        slots->starts[row + 1] = assay_max(spmv_length_of(&slots->matrix, row), 1);
}

static void list_joins(assay_spmv_slots *slots, bool long_ones)
{
    for (uint64_t row = 0; row < slots->matrix.rows; row++) {
        uint64_t first = slots->starts[row] / TILE;
        uint64_t count = (slots->starts[row + 1] - 1) / TILE - first;

        if (count && (count > SPMV_LONG_JOIN) == long_ones) {
            uint32_t *join = slots->join_words + (uint64_t)slots->joins++ * SPMV_JOIN_WORDS;

            join[SPMV_JOIN_ROW] = (uint32_t)row;
            join[SPMV_JOIN_FIRST] = (uint32_t)first;
            join[SPMV_JOIN_COUNT] = (uint32_t)count;
        }
    }
}

assay_spmv_slots *assay_spmv_slots_make(const spmv_matrix *matrix)
{
    assay_spmv_slots *slots = assay_new(1, assay_spmv_slots_bytes(matrix));
    uint64_t slices = assay_spmv_tiles(matrix) * SPMV_WARPS;

    slots->matrix = *matrix;
    slots->first_rows = (uint32_t *)(slots->starts + matrix->rows + 1);
    slots->join_words = slots->first_rows + slices;
    assay_parallel_for(matrix->rows, 16 * ASSAY_KI, count_slots, slots);
    for (uint64_t row = 0; row < matrix->rows; row++)
        slots->starts[row + 1] += slots->starts[row];
    for (uint64_t slice = 0, row = 0; slice < slices; slice++) {
        while (row < matrix->rows && slots->starts[row + 1] <= slice * SLICE)
            row++;
        slots->first_rows[slice] = (uint32_t)row;
    }
    list_joins(slots, true);
    slots->long_joins = slots->joins;
    list_joins(slots, false);
    return slots;
}

/* The list starts zeroed. */
static void list_slice(const assay_spmv_slots *slots, uint64_t slice, spmv_entry *list)
{
    const spmv_matrix *a = &slots->matrix;
    uint64_t first = slice * SLICE, end = first + SLICE;

    for (uint64_t row = slots->first_rows[slice]; row < a->rows && slots->starts[row] < end;
         row++) {
        uint64_t start = slots->starts[row], next = slots->starts[row + 1];
        uint64_t length = a->file ? spmv_length_of(a, row) : next - start;

        for (uint64_t slot = assay_max(start, first); slot < assay_min(start + length, end); slot++)
            list[slot - first] = spmv_entry_of(a, row, slot - start, length);
        if (next <= end)
            list[next - 1 - first].column |= SPMV_ROW_END;
    }
}

void assay_spmv_interleave(const assay_plan *plan, int part, uint64_t first, size_t count,
                           void *out)
{
    bool wide = part == SPMV_VALUES && plan->bcase->variant == ASSAY_F64;

    for (uint64_t slice = first / SLICE; slice * SLICE < first + count; slice++) {
        spmv_entry list[SLICE] = { 0 };

        list_slice(plan->reference, slice, list);
        for (unsigned i = 0; i < SLICE; i++) {
            unsigned lane = i / SPMV_RUN, k = i % SPMV_RUN;
            uint64_t at =
                slice * SLICE + (wide ? SPMV_PLACE(lane, k, 2) : SPMV_PLACE(lane, k, 4)) - first;

            if (at >= count) /* or it has wrapped, being before the first */
                continue;
            if (part == SPMV_VALUES)
                assay_store_real((assay_type)plan->bcase->variant, out, at, list[i].value);
            else
                ((uint32_t *)out)[at] = list[i].column;
        }
    }
}

void assay_spmv_list_plainly(const assay_plan *plan, int part, uint64_t first, size_t count,
                             void *out)
{
    const assay_spmv_slots *slots = plan->reference;
    const spmv_matrix *a = &slots->matrix;
    const uint64_t *starts = a->file ? a->file->starts : slots->starts;
    uint64_t row = 0;

    for (uint64_t step = 2 * ASSAY_GI; step; step /= 2) {
        if (row + step < a->rows && starts[row + step] <= first)
            row += step;
    }
    for (size_t i = 0; i < count; i++) {
        spmv_entry entry;

        while (starts[row + 1] <= first + i)
            row++;
        entry = spmv_entry_of(a, row, first + i - starts[row], starts[row + 1] - starts[row]);
        if (part == SPMV_VALUES)
            assay_store_real((assay_type)plan->bcase->variant, out, i, entry.value);
        else
            ((uint32_t *)out)[i] = part == SPMV_ROWS ? (uint32_t)row : entry.column;
    }
}
