#include "output/report/document.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "output/text/details.h"
#include "results/json.h"

const char *assay_doc_keep(assay_document *doc, char *text)
{
    json_t *kept = json_string_nocheck(text);

    json_array_append_new(doc->texts, kept);
    free(text);
    return kept ? json_string_value(kept) : "";
}

const char *assay_doc_text(assay_document *doc, const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    va_end(args);
    return assay_doc_keep(doc, text);
}

const char *assay_doc_count(assay_document *doc, size_t count, const char *noun)
{
    return assay_doc_text(doc, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *assay_doc_figure(assay_document *doc, double value, const char *unit)
{
    if (!isfinite(value))
        return "";
    return assay_doc_text(doc, "%s%s%s", assay_prose_figure(value).text, *unit ? " " : "", unit);
}

const char *assay_doc_percent(assay_document *doc, double fraction, bool with_sign)
{
    if (!(fabs(fraction) < 1e9))
        return "";
    if (fabs(fraction) < 0.0005) /* never -0.0% */
        fraction = 0;
    return assay_doc_text(doc, with_sign ? "%+.1f%%" : "%.1f%%", 100 * fraction);
}

const char *assay_doc_join(assay_document *doc, const char *first, const char *second)
{
    return !*first ? second : !*second ? first : assay_doc_text(doc, "%s, %s", first, second);
}

const char *assay_doc_value(assay_document *doc, const char *prefix, const json_t *record,
                            const char *key)
{
    const json_t *value = json_object_get(record, key);

    if (!value || json_is_null(value))
        return "";
    return assay_doc_text(
        doc, "%s%s", prefix,
        json_is_string(value)
            ? json_string_value(value)
            : assay_doc_keep(doc, json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6))));
}

const char *assay_doc_facts(assay_document *doc, const json_t *record, const char *const *keys)
{
    const char *text = "";

    for (; *keys; keys += 2)
        text = assay_doc_join(doc, text, assay_doc_value(doc, keys[0], record, keys[1]));
    return text;
}

void assay_doc_verdict(assay_document *doc, assay_headline *verdict)
{
    verdict->is_first = doc->verdicts++ == 0;
    doc->medium->verdict(doc->out, verdict);
}

void assay_doc_finder(assay_document *doc)
{
    if (doc->medium->finder && !doc->has_finder)
        doc->medium->finder(doc->out);
    doc->has_finder = true;
}

void assay_doc_section(assay_document *doc, const char *title, const char *lead)
{
    doc->section = title;
    doc->lead = lead;
    doc->charts = 0;
}

static void open_section(assay_document *doc)
{
    if (doc->section)
        doc->medium->heading(doc->out, 2, doc->section);
    if (doc->lead)
        doc->medium->paragraph(doc->out, doc->lead);
    doc->section = doc->lead = NULL;
}

void assay_doc_subsection(assay_document *doc, const char *title)
{
    open_section(doc);
    doc->medium->heading(doc->out, 3, title);
}

void assay_doc_paragraph(assay_document *doc, const char *text)
{
    if (!*text)
        return;
    open_section(doc);
    doc->medium->paragraph(doc->out, text);
}

void assay_doc_chart(assay_document *doc, assay_chart *chart)
{
    size_t points = 0;

    for (size_t i = 0; i < chart->count; i++)
        points += chart->series[i].count;
    if (doc->medium->chart && points) {
        open_section(doc);
        if (doc->charts < ASSAY_MAX_CHARTS)
            doc->medium->chart(chart, doc->out);
        else if (doc->charts == ASSAY_MAX_CHARTS)
            assay_doc_paragraph(doc, "Further charts are left out.");
        doc->charts++;
    }
    assay_chart_free(chart);
}

void assay_doc_table(assay_document *doc, const char *const *names)
{
    doc->rows = doc->column_count = 0;
    for (; *names; names++)
        doc->columns[doc->column_count++] =
            (assay_heading){ *names + (**names == '>'), **names == '>' };
}

bool assay_doc_has_room(assay_document *doc)
{
    if (doc->rows == 0) {
        open_section(doc);
        doc->medium->begin_table(doc->out, doc->columns, doc->column_count);
    }
    return doc->rows++ < ASSAY_MAX_ROWS;
}

void assay_doc_row(assay_document *doc, const assay_cell *cells)
{
    doc->medium->row(doc->out, doc->columns, cells, doc->column_count);
}

void assay_doc_end_table(assay_document *doc)
{
    if (doc->rows && doc->medium->end_table)
        doc->medium->end_table(doc->out);
    if (doc->rows > ASSAY_MAX_ROWS)
        assay_doc_paragraph(doc, assay_doc_text(doc,
                                                "These are the first %d of %zu rows; the records "
                                                "have them all.",
                                                ASSAY_MAX_ROWS, doc->rows));
    doc->rows = 0;
}

assay_cell assay_doc_device_cell(assay_document *doc, const json_t *record)
{
    const char *id = assay_record_text(record, "device"), *slash = strchr(id, '/');

    if (!slash)
        return (assay_cell){ .text = assay_record_text(record, "host"), .detail = id };
    return (assay_cell){ .text = assay_doc_text(doc, "%.*s", (int)(slash - id), id),
                         .detail = slash + 1 };
}

assay_cell assay_doc_case_cell(assay_document *doc, const json_t *record)
{
    json_t *params = json_object_get(record, "params");

    return (assay_cell){ .text = assay_doc_keep(doc, assay_prose_case(record)),
                         .detail = assay_doc_keep(doc, assay_json_work_text(record)),
                         .brief = json_object_size(params)
                                      ? assay_doc_keep(doc, assay_prose_size(params))
                                      : "" };
}

assay_cell assay_doc_row_cell(assay_document *doc, const json_t *record)
{
    assay_cell cell = assay_doc_case_cell(doc, record);
    const char *seat = assay_doc_keep(doc, assay_json_seat_text(record));

    cell.detail = assay_doc_join(doc, cell.detail, seat);
    cell.brief = assay_doc_join(
        doc,
        assay_doc_join(doc, cell.brief, assay_doc_value(doc, "shared by ", record, "shared_by")),
        seat);
    return cell;
}

assay_cell assay_doc_rate_cell(assay_document *doc, const json_t *record, const char *key,
                               const json_t *with_unit)
{
    return (assay_cell){ .text = assay_doc_figure(doc, assay_number_or_nan(record, key),
                                                  assay_record_text(with_unit, "unit")) };
}

assay_cell assay_doc_bar_cell(assay_document *doc, double fraction)
{
    return (assay_cell){ .text = assay_doc_percent(doc, fraction, false),
                         .glyph = isfinite(fraction) ? ASSAY_GLYPH_BAR : ASSAY_GLYPH_NONE,
                         .value = fraction };
}

assay_cell assay_doc_share_cell(assay_document *doc, const json_t *about, double median,
                                double limit)
{
    double share = assay_record_is(about, "better", "lower") ? limit / median : median / limit;

    return assay_doc_bar_cell(doc, limit > 0 ? share : NAN);
}

/* It covers 5% on each side of the median at least, so that noise looks like noise. */
assay_cell assay_doc_bins_cell(assay_document *doc, const size_t *bins, double least, double most,
                               double median, double mark)
{
    double from = fmin(fmin(least, mark), 0.95 * median);
    double span = fmax(fmax(most, mark), 1.05 * median) - from;

    if (!(least <= most && span > 0))
        return (assay_cell){ 0 };
    return (assay_cell){ .detail = assay_doc_text(doc, "%s to %s", assay_prose_figure(least).text,
                                                  assay_prose_figure(most).text),
                         .glyph = ASSAY_GLYPH_BINS,
                         .bins = bins,
                         .low = (least - from) / span,
                         .high = (most - from) / span,
                         .value = (mark - from) / span };
}

void assay_bins_add(size_t *bins, double value, double least, double most)
{
    double at = most > least ? (value - least) / (most - least) : 0;

    if (!isnan(value) && at >= 0 && at <= 1)
        bins[(size_t)fmin(at * ASSAY_BINS, ASSAY_BINS - 1)]++;
}
