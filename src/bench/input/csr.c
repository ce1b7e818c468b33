#include "bench/input/readers.h"

#include <sys/mman.h>

enum {
    SHORT_ROW = 48,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

typedef struct {
    uint32_t *columns;
    double *values; /* may be NULL */
} row;

void *assay_csr_array(uint64_t count, size_t size)
{
    char *array = assay_new(count, size);
    size_t ragged = -(uintptr_t)array % (2 * ASSAY_MI);

    if (count * size > ragged)
        madvise(array + ragged, count * size - ragged, MADV_HUGEPAGE);
    return array;
}

static void move(row to, uint64_t at, row from, uint64_t k)
{
    to.columns[at] = from.columns[k];
    if (to.values && from.values)
        to.values[at] = from.values[k];
}

static bool is_sorted(row r, uint64_t count)
{
    for (uint64_t k = 1; k < count; k++) {
        if (r.columns[k - 1] > r.columns[k])
            return false;
    }
    return true;
}

static void sort_short(row r, uint64_t count)
{
    uint32_t column;
    double value = 0;
    row held = { &column, &value };

    for (uint64_t k = 1, at; k < count; k++) {
        move(held, 0, r, k);
        for (at = k; at && r.columns[at - 1] > column; at--)
            move(r, at, r, at - 1);
        move(r, at, held, 0);
    }
}

static void sort_by_digit(row to, row from, uint64_t count, unsigned shift)
{
    uint64_t next[DIGITS + 1] = { 0 };

    for (uint64_t k = 0; k < count; k++)
        next[(from.columns[k] >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (uint64_t k = 0; k < count; k++)
        move(to, next[(from.columns[k] >> shift) % DIGITS]++, from, k);
}

static void sort_long(row r, uint64_t count)
{
    row spare = { assay_new(count, sizeof(uint32_t)),
                  r.values ? assay_new(count, sizeof(double)) : NULL };

    for (unsigned shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
        sort_by_digit(spare, r, count, shift);
        sort_by_digit(r, spare, count, shift + DIGIT_BITS);
    }
    free(spare.columns);
    free(spare.values);
}

void assay_csr_sort_and_merge(assay_sparse *sparse)
{
    row all = { sparse->columns, sparse->values };
    uint64_t kept = 0;

    for (uint64_t i = 0; i < sparse->rows; i++) {
        uint64_t first = sparse->starts[i], count = sparse->starts[i + 1] - first;
        row r = { all.columns + first, all.values ? all.values + first : NULL };

        if (!is_sorted(r, count))
            (count <= SHORT_ROW ? sort_short : sort_long)(r, count);
        sparse->starts[i] = kept;
        for (uint64_t k = 0; k < count; k++) {
            if (!k || r.columns[k] != all.columns[kept - 1])
                move(all, kept++, r, k);
            else if (r.values)
                all.values[kept - 1] += r.values[k];
        }
    }
    sparse->entries = sparse->starts[sparse->rows] = kept;
}
