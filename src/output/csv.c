/* The format csv: a line for each result, or for each finding of an analysis. */
#include "output/csv.h"

#include "common/text.h"
#include "common/util.h"
#include "output/text/verdict.h"

/* The columns of results, from 1, that no field has. The table of fields numbers the others. */
enum {
    SHARE_COLUMN = 19,
    SAMPLES_COLUMN = 21
};

static const char *const finding_keys[] = { "record", "verdict", "fault",     "host", "backend",
                                            "device", "name",    "benchmark", "case", "params",
                                            "peer",   "unit",    "time",      "a",    "b",
                                            "median", "change",  "low",       "high", "shortfall",
                                            "text",   NULL };

/* One line's values, in the order of its columns. Each has its column's key as its name. */
typedef struct {
    assay_arena *arena;
    assay_values cells;
} line;

/* Runs and findings have different columns, so a file of both has a header at each change. */
typedef enum {
    NO_HEADER,
    RESULT_HEADER,
    FINDING_HEADER
} header_kind;

/* Whether a spreadsheet would run a cell that starts here. It may skip blanks and quotes. */
static bool starts_formula(const char *cell)
{
    cell += strspn(cell, " \"");
    return *cell && strchr("=+-@", *cell);
}

/* Where the decimal sign is a comma, a spreadsheet splits at ";", so a cell starts there too. */
static void write_text(FILE *out, const char *text)
{
    char *shown = assay_text_printable(text);
    bool quoted = strpbrk(shown, ",\"") != NULL;

    if (quoted)
        fputc('"', out);
    for (const char *at = shown; *at; at++) {
        if ((at == shown || at[-1] == ';') && starts_formula(at))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    if (quoted)
        fputc('"', out);
    free(shown);
}

/* Exact, but 3352.3 rather than 3352.3000000000002. */
static void write_real(FILE *out, double value)
{
    char text[32];

    for (int digits = 15; digits <= 17; digits++) {
        assay_print_to(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    fputs(text, out);
}

static void write_cells(FILE *out, const assay_values *cells)
{
    ASSAY_EACH (cell, *cells) {
        if (cell->kind == ASSAY_VALUE_INTEGER)
            fprintf(out, "%lld", (long long)cell->integer);
        else if (cell->kind == ASSAY_VALUE_REAL)
            write_real(out, cell->real);
        else if (cell->kind == ASSAY_VALUE_TEXT)
            write_text(out, cell->text);
        fputc(cell + 1 < cells->items + cells->count ? ',' : '\n', out);
    }
}

/* Parameters are spelled as "length=1024 stride=2". */
static assay_value cell_of(const assay_field *field, const void *object)
{
    assay_value value = assay_field_value(field, object);
    assay_string pairs = { 0 };

    if (field->type == ASSAY_FIELD_BOOL && !value.integer && !field->required)
        return (assay_value){ .name = field->key };
    if (field->type == ASSAY_FIELD_BOOL)
        return assay_text_value(field->key, value.integer ? "true" : "false");
    if (field->type != ASSAY_FIELD_VALUES)
        return value;
    ASSAY_EACH (item, *(const assay_values *)((const char *)object + field->offset))
        assay_string_join(&pairs, " ", "%s=%s", item->name, assay_value_text(item, 17));
    return assay_text_value(field->key, assay_string_finish(&pairs));
}

/* Lines whose columns are chosen by key. */

static line empty_line(assay_arena *arena, const char *const *keys)
{
    line l = { .arena = arena };

    for (; *keys; keys++)
        ASSAY_PUSH(arena, l.cells)->name = *keys;
    return l;
}

/* Sets the cells for which the struct has a value. */
static void fill_by_key(line *l, const assay_fields *fields, const void *object)
{
    ASSAY_EACH (field, *fields) {
        if (!field->key)
            fill_by_key(l, field->object, assay_field_object(field, object));
        else if (assay_values_find(&l->cells, field->key) &&
                 cell_of(field, object).kind != ASSAY_VALUE_NONE)
            assay_values_set(l->arena, &l->cells, cell_of(field, object));
    }
}

void assay_csv_header(FILE *out, const char *const *keys)
{
    for (; *keys; keys++) {
        write_text(out, *keys);
        fputc(keys[1] ? ',' : '\n', out);
    }
}

void assay_csv_line(FILE *out, const char *const *keys, const assay_fields *fields,
                    const void *object)
{
    assay_arena arena = { 0 };
    line l = empty_line(&arena, keys);

    fill_by_key(&l, fields, object);
    write_cells(out, &l.cells);
    assay_arena_free(&arena);
}

static void write_finding(FILE *out, assay_arena *arena, const assay_record *record)
{
    const assay_change *change = assay_as_change(record);
    const assay_screened *screened = assay_as_screened(record);
    line l = empty_line(arena, finding_keys);

    fill_by_key(&l, assay_fields_of(record->kind), record);
    if (change) {
        assay_values_set(arena, &l.cells, assay_real_value("a", change->a.median));
        assay_values_set(arena, &l.cells, assay_real_value("b", change->b.median));
    } else if (screened) {
        assay_values_set(arena, &l.cells, assay_text_value("text", screened->cause));
    }
    write_cells(out, &l.cells);
}

/* A series has a line for each point, with the change and text of a shift that began there. */
static void write_series(FILE *out, assay_arena *arena, assay_series series)
{
    series.median = series.change = NAN;
    ASSAY_EACH (point, series.points) {
        line l = empty_line(arena, finding_keys);

        fill_by_key(&l, &assay_series_fields, &series);
        fill_by_key(&l, &assay_point_fields, point);
        ASSAY_EACH (shift, series.shifts) {
            if (*point->measured_in && assay_equal(shift->measured_in, point->measured_in))
                fill_by_key(&l, &assay_shift_fields, shift);
        }
        write_cells(out, &l.cells);
    }
}

/* Lines of results, whose columns the table of fields numbers. */

/* A value that is unknown does not replace one that the column has. */
static void set_column(line *l, size_t column, assay_value value)
{
    while (l->cells.count < column)
        ASSAY_PUSH(l->arena, l->cells)->name = "";
    if (value.kind != ASSAY_VALUE_NONE || !*l->cells.items[column - 1].name)
        l->cells.items[column - 1] = value;
}

static void fill_by_number(void *l, const assay_field *field, const void *object)
{
    if (field->csv)
        set_column(l, (size_t)field->csv, cell_of(field, object));
}

static assay_values result_cells(assay_arena *arena, const assay_run *run,
                                 const assay_device *device, const assay_result *result)
{
    size_t samples = result->detail->seconds.count;
    line l = { .arena = arena };

    assay_fields_visit(&assay_run_fields, run, fill_by_number, &l);
    assay_fields_visit(&assay_device_fields, device, fill_by_number, &l);
    assay_fields_visit(&assay_result_fields, result, fill_by_number, &l);
    set_column(&l, SHARE_COLUMN, assay_real_value("share", assay_result_share(result)));
    set_column(&l, SAMPLES_COLUMN, assay_real_value("samples", samples ? (double)samples : NAN));
    return l.cells;
}

static void write_result_header(FILE *out)
{
    assay_arena arena = { 0 };
    assay_values cells =
        result_cells(&arena, ASSAY_NEW(&arena, assay_run), ASSAY_NEW(&arena, assay_device),
                     ASSAY_NEW(&arena, assay_result));

    ASSAY_EACH (cell, cells)
        *cell = assay_text_value(cell->name, cell->name);
    write_cells(out, &cells);
    assay_arena_free(&arena);
}

static void begin_run(assay_printer *printer)
{
    header_kind *header = printer->state;
    header_kind wanted = printer->run->head->analysis ? FINDING_HEADER : RESULT_HEADER;

    printer->streams = true;
    if (*header == wanted)
        return;
    *header = wanted;
    if (wanted == FINDING_HEADER)
        assay_csv_header(printer->out, finding_keys);
    else
        write_result_header(printer->out);
}

static void write_record(assay_printer *printer, const assay_record *record,
                         const assay_device_run *device)
{
    bool is_finding = printer->run && printer->run->head->analysis;
    assay_record_kind kind = record->kind;
    assay_arena arena = { 0 };

    if (kind == ASSAY_RECORD_RESULT) {
        assay_values cells =
            result_cells(&arena, device->run->head, device->device, assay_as_result(record));

        write_cells(printer->out, &cells);
    } else if (is_finding && kind == ASSAY_RECORD_SERIES) {
        write_series(printer->out, &arena, *assay_as_series(record));
    } else if (is_finding && (kind == ASSAY_RECORD_CHANGE || kind == ASSAY_RECORD_SCREENED ||
                              kind == ASSAY_RECORD_NOTICE)) {
        write_finding(printer->out, &arena, record);
    }
    assay_arena_free(&arena);
}

const assay_formatter assay_csv_formatter = {
    .extension = ".csv",
    .parts = ASSAY_WITH_DETAILS,
    .state_size = sizeof(header_kind),
    .begin_run = begin_run,
    .record = write_record,
    .finish = assay_write_verdict_aside,
};
