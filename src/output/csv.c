/* One line for each result, quoted as in RFC 4180. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/findings.h"
#include "common/util.h"
#include "output/legacy_view.h"
#include "results/json.h"
#include "results/results.h"

static const char *const columns[] = { "run",     "time",
                                       "tag",     "host",
                                       "backend", "device",
                                       "name",    "benchmark",
                                       "case",    "revision",
                                       "params",  "status",
                                       "unit",    "better",
                                       "median",  "low",
                                       "high",    "limit",
                                       "share",   "work",
                                       "samples", "cache",
                                       "error",   "tolerance",
                                       "reason",  "note",
                                       "rank",    "shared_by",
                                       "peer",    "total",
                                       "verdict", "floor",
                                       "cause",   "joules_per_work",
                                       NULL };

static const char *const finding_columns[] = {
    "record", "verdict", "fault", "host",      "backend", "device", "name", "benchmark",
    "case",   "params",  "peer",  "unit",      "time",    "a",      "b",    "median",
    "change", "low",     "high",  "shortfall", "text",    NULL
};

static void write_text(FILE *out, const char *text)
{
    char *shown = assay_text_printable(text);
    bool quoted = strpbrk(shown, ",\"") != NULL;

    if (quoted)
        fputc('"', out);
    if (*shown && strchr("=+-@", *shown))
        fputc('\'', out); /* or a spreadsheet would run the cell as a formula */
    for (const char *at = shown; *at; at++) {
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

static char *spell(const json_t *value)
{
    return json_is_string(value) ? assay_format("%s", json_string_value(value))
                                 : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
}

static void write_cell(FILE *out, const json_t *value)
{
    if (json_is_integer(value)) {
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        write_real(out, json_real_value(value));
    } else if (value && !json_is_null(value)) {
        char *text = spell(value);

        write_text(out, text);
        free(text);
    }
}

static void write_header(FILE *out, const char *const *keys)
{
    for (size_t i = 0; keys[i]; i++) {
        write_text(out, keys[i]);
        fputc(keys[i + 1] ? ',' : '\n', out);
    }
}

static void write_line(FILE *out, const char *const *keys, const json_t *object)
{
    for (size_t i = 0; keys[i]; i++) {
        write_cell(out, json_object_get(object, keys[i]));
        fputc(keys[i + 1] ? ',' : '\n', out);
    }
}

void assay_csv_objects(FILE *out, const char *const *keys, const json_t *objects)
{
    write_header(out, keys);
    for (size_t i = 0; i < json_array_size(objects); i++)
        write_line(out, keys, json_array_get(objects, i));
}

/* As "length=1024 stride=2". */
static void set_params(json_t *line, json_t *params)
{
    char *text = assay_new(1, 1);
    size_t length = 0;

    for (void *at = json_object_iter(params); at; at = json_object_iter_next(params, at)) {
        char *value = spell(json_object_iter_value(at));
        char *pair = assay_format("%s%s=%s", length ? " " : "", json_object_iter_key(at), value);
        size_t size = strlen(pair) + 1;

        text = assay_resize(text, length + size, 1);
        memcpy(text + length, pair, size);
        length += size - 1;
        free(pair);
        free(value);
    }
    assay_record_set_text(line, "params", text);
    free(text);
}

/* The state is the present header. Runs and findings differ, so a file of both has one for each. */
static void begin_run(assay_page *page)
{
    const char *const **header = page->state;
    const char *const *wanted = json_object_get(page->run, "analysis") ? finding_columns : columns;

    if (*header != wanted)
        write_header(page->out, *header = wanted);
}

static void write_finding_line(FILE *out, json_t *line, const json_t *finding)
{
    json_object_set(line, "a", json_object_get(json_object_get(finding, "a"), "median"));
    json_object_set(line, "b", json_object_get(json_object_get(finding, "b"), "median"));
    json_object_set(line, "text", json_object_get(finding, "cause"));
    json_object_del(line, "params");
    set_params(line, json_object_get(finding, "params"));
    write_line(out, finding_columns, line);
    json_decref(line);
}

/* A series has a line for each point, and there the text of a shift that began with it. */
static void write_points(FILE *out, const json_t *series)
{
    json_t *point, *shift;

    ASSAY_JSON_EACH (point, json_object_get(series, "points")) {
        json_t *line = json_pack("{ss}", "record", "series");

        assay_set_about_case(line, series);
        ASSAY_COPY_KEYS(line, series, "host", "backend", "device", "name", "peer", "verdict");
        ASSAY_COPY_KEYS(line, point, "time", "median");
        ASSAY_JSON_EACH (shift, json_object_get(series, "shifts")) {
            if (json_equal(json_object_get(shift, "measured_in"),
                           json_object_get(point, "measured_in")))
                ASSAY_COPY_KEYS(line, shift, "change", "text");
        }
        write_finding_line(out, line, series);
    }
}

static void write_finding(assay_page *page, const json_t *record)
{
    json_t *line;

    if (!json_object_get(page->run, "analysis"))
        return;
    if (assay_record_is(record, "record", "series"))
        write_points(page->out, record);
    if (!assay_record_is(record, "record", "change") &&
        !assay_record_is(record, "record", "screened") &&
        !assay_record_is(record, "record", "notice"))
        return;
    line = json_deep_copy(record);
    json_object_del(line, "a");
    json_object_del(line, "b");
    write_finding_line(page->out, line, record);
}

static void write_result(assay_page *page, const json_t *result, const json_t *device)
{
    static const char *const copied[] = { "run",      "time",   "device",  "benchmark", "case",
                                          "revision", "status", "unit",    "better",    "work",
                                          "cache",    "reason", "note",    "rank",      "shared_by",
                                          "peer",     "total",  "verdict", "cause" };
    static const char *const figures[] = { "median", "low",   "high",
                                           "limit",  "floor", "joules_per_work" };
    json_t *line = json_pack("{siss}", "revision", 1, "better", "higher");
    size_t samples = json_array_size(json_object_get(result, "seconds"));

    ASSAY_COPY_KEYS(line, page->run, "tag");
    ASSAY_COPY_KEYS(line, page->run, "host");
    ASSAY_COPY_KEYS(line, device, "host");
    ASSAY_COPY_KEYS(line, device, "backend");
    ASSAY_COPY_KEYS(line, device, "name");
    ASSAY_COPY_KEYS(line, json_object_get(result, "check"), "error");
    ASSAY_COPY_KEYS(line, json_object_get(result, "check"), "tolerance");
    for (size_t i = 0; i < ASSAY_COUNT_OF(copied); i++)
        ASSAY_COPY_KEYS(line, result, copied[i]);
    for (size_t i = 0; i < ASSAY_COUNT_OF(figures); i++)
        assay_record_set_number(line, figures[i], assay_json_result_figure(result, figures[i]));
    assay_record_set_number(line, "share", assay_json_result_share(result));
    assay_record_set_number(line, "samples", samples ? (double)samples : NAN);
    set_params(line, json_object_get(result, "params"));
    write_line(page->out, columns, line);
    json_decref(line);
}

const assay_view assay_view_csv = {
    .extension = ".csv",
    .state_size = sizeof(const char *const *),
    .record = write_finding,
    .begin_run = begin_run,
    .result = write_result,
};

ASSAY_LEGACY_FORMATTER(csv, ".csv")
