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

/* Lists a part of `count` entries of a row, from entry `k` on: the columns, or else the values. */
ASSAY_IN_LOOP void list_entries(const spmv_matrix *a, uint64_t row, uint64_t k, size_t count,
                                uint64_t length, uint32_t *columns, double *values)
{
    if (a->file || (columns && a->pattern != SPMV_BANDED)) {
        for (size_t i = 0; i < count && columns; i++)
            columns[i] = spmv_entry_of(a, row, k + i, length).column;
        for (size_t i = 0; i < count && values; i++)
            values[i] = spmv_entry_of(a, row, k + i, length).value;
    } else if (columns) {
        for (size_t i = 0; i < count; i++)
            columns[i] = spmv_column(SPMV_BANDED, a->rows, row, k + i, length);
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = spmv_generated_value(row, k + i);
    }
}

/* One of the two lists is NULL, and the other starts zeroed. */
ASSAY_IN_LOOP void list_slice(const assay_spmv_slots *slots, uint64_t slice, uint32_t *columns,
                              double *values)
{
    const spmv_matrix *a = &slots->matrix;
    uint64_t first = slice * SLICE, end = first + SLICE;

    for (uint64_t row = slots->first_rows[slice]; row < a->rows && slots->starts[row] < end;
         row++) {
        uint64_t start = slots->starts[row], next = slots->starts[row + 1];
        uint64_t length = a->file ? spmv_length_of(a, row) : next - start;
        uint64_t from = assay_max(start, first), to = assay_min(start + length, end);

        list_entries(a, row, from - start, to - from, length,
                     columns ? columns + (from - first) : NULL,
                     values ? values + (from - first) : NULL);
        if (columns && next <= end)
            columns[next - 1 - first] |= SPMV_ROW_END;
    }
}

ASSAY_VECTORIZED static void make_slice(const assay_plan *plan, int part, uint64_t slice, char *out)
{
    union {
        uint32_t columns[SLICE];
        double values[SLICE];
    } list = { .values = { 0 } };
    float floats[SLICE];
    const char *from = (const char *)&list;
    size_t vectors = SPMV_RUN * assay_type_bytes(plan->arrays[part].type) / 16; /* of a thread */

    if (part == SPMV_COLUMNS)
        list_slice(plan->reference, slice, list.columns, NULL);
    else
        list_slice(plan->reference, slice, NULL, list.values);
    if (plan->arrays[part].type == ASSAY_F32) {
        for (size_t i = 0; i < SLICE; i++)
            floats[i] = (float)list.values[i];
        from = (const char *)floats;
    }
    for (size_t vector = 0; vector < vectors; vector++) {
        for (size_t lane = 0; lane < SPMV_LANES; lane++)
            memcpy(out + SPMV_PLACE(lane, vector * 16, 16), from + (lane * vectors + vector) * 16,
                   16);
    }
}

void assay_spmv_interleave(const assay_plan *plan, int part, uint64_t first, size_t count,
                           void *out)
{
    size_t size = assay_type_bytes(plan->arrays[part].type);
    char made[SLICE * sizeof(double)];

    for (size_t done = 0, length; done < count; done += length) {
        uint64_t at = first + done;

        length = assay_min(SLICE - at % SLICE, count - done);
        make_slice(plan, part, at / SLICE, made);
        memcpy((char *)out + done * size, made + at % SLICE * size, length * size);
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
