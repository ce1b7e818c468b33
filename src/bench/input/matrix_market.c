/* Matrix Market: a banner, a line of sizes, and then an entry on each line. */
#include <strings.h>

#include "bench/input/readers.h"

enum {
    COORDINATE,
    ARRAY
};
enum {
    PATTERN,
    COMPLEX
};
enum {
    GENERAL,
    SKEW
};

static const char *const objects[] = { "matrix", NULL };
static const char *const formats[] = { "coordinate", "array", NULL };
static const char *const fields[] = { "pattern", "complex",          "real", "integer",
                                      "double",  "unsigned-integer", NULL };
static const char *const symmetries[] = { "general", "skew-symmetric", "symmetric", "hermitian",
                                          NULL };

typedef struct {
    uint32_t row, column;
} place;

typedef struct {
    assay_tokenizer *in;
    assay_sparse *sparse;
    bool as_graph;
    int format, field, symmetry;
    uint64_t lines; /* of entries, by the header */

    /* The entries in the file's order, without their mirror images. */
    uint64_t count;
    place *places;
    double *values; /* NULL where none are needed, or all are ones */
} market;

bool assay_market_begins(assay_tokenizer *in)
{
    assay_token word;

    while (!assay_tokenizer_more(in) && assay_tokenizer_next_line(in))
        continue;
    word = assay_tokenizer_peek(in);
    /* Some collections write one percent sign. */
    return strcasecmp(word.text, "%%MatrixMarket") == 0 ||
           strcasecmp(word.text, "%MatrixMarket") == 0;
}

static int choose(assay_tokenizer *in, const char *what, const char *const *words,
                  const char *advice, int *choice, assay_err *err)
{
    assay_token word = assay_tokenizer_take(in);

    *choice = assay_index_of(words, word.text);
    if (*choice >= 0)
        return 0;
    return assay_tokenizer_fail(in, err, "the banner's %s is \"%s\"; it must be %s", what,
                                word.text, advice);
}

static int read_banner(market *m, assay_err *err)
{
    int object;

    assay_tokenizer_take(m->in);
    if (choose(m->in, "object", objects, "matrix", &object, err) ||
        choose(m->in, "format", formats, "coordinate or array", &m->format, err) ||
        choose(m->in, "field", fields, "real, integer or pattern", &m->field, err))
        return -1;
    if (m->field == COMPLEX)
        return assay_tokenizer_fail(
            m->in, err, "complex matrices are not supported; give a real, integer or pattern one");
    if (m->field == PATTERN && m->format == ARRAY)
        return assay_tokenizer_fail(m->in, err, "an array cannot be a pattern; correct the banner");
    return choose(m->in, "symmetry", symmetries, "general, symmetric or skew-symmetric",
                  &m->symmetry, err);
}

static int read_sizes(market *m, assay_err *err)
{
    assay_tokenizer *in = m->in;
    uint64_t rows, cols;

    if (!assay_tokenizer_next_line(in) || !assay_tokenizer_find(in))
        return assay_tokenizer_fail(
            in, err, "the file ends before its sizes, so it is truncated; fetch it again");
    if (assay_tokenizer_count(in, "number of rows", 1, ASSAY_MAX_SIDE, &rows, err) ||
        assay_tokenizer_count(in, "number of columns", 1, ASSAY_MAX_SIDE, &cols, err) ||
        (m->format == COORDINATE &&
         assay_tokenizer_count(in, "number of entries", 0, INT64_MAX, &m->lines, err)) ||
        assay_tokenizer_end_line(in,
                                 m->format == ARRAY ? "an array's numbers of rows and columns"
                                                    : "the numbers of rows, columns and entries",
                                 err))
        return -1;
    if (rows != cols && (m->as_graph || m->symmetry != GENERAL))
        return assay_tokenizer_fail(
            in, err, "the matrix is %" PRIu64 " by %" PRIu64 "; %s must be square", rows, cols,
            m->as_graph ? "that of a graph" : "one that is not general");
    if (m->format == ARRAY)
        m->lines = m->symmetry == GENERAL ? rows * cols
                   : m->symmetry == SKEW  ? rows * (rows - 1) / 2
                                          : rows * (rows + 1) / 2;
    *m->sparse = (assay_sparse){ .rows = rows, .cols = cols };
    return 0;
}

static bool is_mirrored(const market *m)
{
    return m->as_graph || m->symmetry != GENERAL;
}

/* At the peak the rows exist twice: here, and as they are handed on. */
static int make_room(market *m, uint64_t room_bytes, assay_err *err)
{
    uint64_t max = m->lines + (m->format == ARRAY ? m->sparse->rows : 0); /* a skew diagonal */
    double each = m->as_graph ? sizeof(uint32_t) : sizeof(uint32_t) + sizeof(double);
    double bytes = (double)m->lines * each * (is_mirrored(m) ? 4 : 2.5) +
                   (double)m->sparse->rows * 2 * sizeof(uint64_t);

    if (assay_tokenizer_check_room(m->in, bytes, room_bytes, err))
        return -1;
    m->places = assay_csr_array(max, sizeof *m->places);
    if (!m->as_graph && (m->field != PATTERN || m->symmetry == SKEW))
        m->values = assay_csr_array(max, sizeof *m->values);
    m->sparse->starts = assay_csr_array(m->sparse->rows + 2, sizeof *m->sparse->starts);
    return 0;
}

static void keep(market *m, uint64_t row, uint64_t column, double value)
{
    if (m->as_graph && (row == column || (m->format == ARRAY && value == 0)))
        return;
    if (m->values)
        m->values[m->count] = value;
    m->places[m->count++] = (place){ (uint32_t)row, (uint32_t)column };
}

static int find_entry(market *m, uint64_t done, assay_err *err)
{
    if (assay_tokenizer_find(m->in))
        return 0;
    return assay_tokenizer_fail(
        m->in, err,
        "the file ends after %" PRIu64 " of its %" PRIu64
        " entries, so it is truncated; fetch it again, or correct its sizes",
        done, m->lines);
}

static int read_coordinates(market *m, assay_err *err)
{
    const char *form =
        m->field == PATTERN ? "a row and a column, in a pattern" : "a row, a column and a value";

    for (uint64_t done = 0; done < m->lines; done++) {
        uint64_t row, column;
        double value = 1;

        if (find_entry(m, done, err) ||
            assay_tokenizer_count(m->in, "row index", 1, m->sparse->rows, &row, err) ||
            assay_tokenizer_count(m->in, "column index", 1, m->sparse->cols, &column, err) ||
            (m->field != PATTERN && assay_tokenizer_real(m->in, "value", &value, err)) ||
            assay_tokenizer_end_line(m->in, form, err))
            return -1;
        if (m->symmetry == SKEW && row == column && value != 0)
            return assay_tokenizer_fail(m->in, err,
                                        "a skew-symmetric matrix has only zeros on its diagonal; "
                                        "correct the entry or the banner");
        keep(m, row - 1, column - 1, value);
    }
    return 0;
}

/* Column by column; of a matrix with symmetry, only the lower triangle. */
static int read_array(market *m, assay_err *err)
{
    uint64_t done = 0;

    for (uint64_t column = 0; column < m->sparse->cols; column++) {
        uint64_t row = m->symmetry == GENERAL ? 0 : column;

        if (m->symmetry == SKEW)
            keep(m, row++, column, 0);
        for (; row < m->sparse->rows; row++) {
            double value;

            if (find_entry(m, done++, err) || assay_tokenizer_real(m->in, "value", &value, err) ||
                assay_tokenizer_end_line(m->in, "one value, in an array", err))
                return -1;
            keep(m, row, column, value);
        }
    }
    return 0;
}

static void put(assay_sparse *sparse, uint32_t row, uint32_t column, double value)
{
    uint64_t at = sparse->starts[row + 1]++;

    sparse->columns[at] = column;
    if (sparse->values)
        sparse->values[at] = value;
}

/* A counting sort. Each row's start moves to its end as it fills, which is the next one's start. */
static void gather_rows(const market *m)
{
    assay_sparse *sparse = m->sparse;
    uint64_t *counts = sparse->starts + 2;
    double sign = m->symmetry == SKEW ? -1 : 1;
    bool mirrored = is_mirrored(m);

    for (const place *at = m->places; at < m->places + m->count; at++) {
        counts[at->row]++;
        if (mirrored && at->row != at->column)
            counts[at->column]++;
    }
    for (uint64_t row = 1; row < sparse->rows; row++)
        counts[row] += counts[row - 1];
    sparse->columns = assay_csr_array(counts[sparse->rows - 1], sizeof *sparse->columns);
    if (m->values)
        sparse->values = assay_csr_array(counts[sparse->rows - 1], sizeof *sparse->values);
    for (uint64_t k = 0; k < m->count; k++) {
        place at = m->places[k];
        double value = m->values ? m->values[k] : 0;

        put(sparse, at.row, at.column, value);
        if (mirrored && at.row != at.column)
            put(sparse, at.column, at.row, sign * value);
    }
}

static void fill_with_ones(assay_sparse *sparse)
{
    sparse->values = assay_csr_array(sparse->starts[sparse->rows], sizeof *sparse->values);
    for (uint64_t k = 0; k < sparse->starts[sparse->rows]; k++)
        sparse->values[k] = 1;
}

static int read_entries(market *m, uint64_t room_bytes, assay_err *err)
{
    if (read_banner(m, err) || read_sizes(m, err) || make_room(m, room_bytes, err) ||
        (m->format == ARRAY ? read_array : read_coordinates)(m, err))
        return -1;
    if (assay_tokenizer_find(m->in))
        return assay_tokenizer_fail(
            m->in, err, "the file goes on after its %" PRIu64 " entries; correct its sizes",
            m->lines);
    gather_rows(m);
    return 0;
}

int assay_market_read(assay_tokenizer *in, bool as_graph, uint64_t room_bytes, assay_sparse *sparse,
                      assay_err *err)
{
    market m = { in, sparse, .as_graph = as_graph };
    int status = read_entries(&m, room_bytes, err);

    free(m.places);
    free(m.values);
    if (status)
        return -1;
    if (!as_graph && !sparse->values)
        fill_with_ones(sparse);
    assay_csr_sort_and_merge(sparse);
    for (uint64_t k = 0; sparse->values && k < sparse->entries; k++) {
        if (!isfinite(sparse->values[k]))
            return assay_tokenizer_fail(
                in, err,
                "duplicates in column %" PRIu32
                " add up to more than a double holds; scale the matrix down",
                sparse->columns[k] + 1);
    }
    return 0;
}
