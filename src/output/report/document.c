#include "output/report/document.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "output/alerts.h"

const char *assay_doc_count(size_t count, const char *noun)
{
    return assay_internf("%zu %s%s", count, noun, assay_plural(count));
}

const char *assay_doc_figure(double value, const char *unit)
{
    if (!isfinite(value))
        return "";
    return assay_internf("%s%s%s", assay_describe_figure(value).text, *unit ? " " : "", unit);
}

const char *assay_doc_percent(double fraction, bool with_sign)
{
    if (!(fabs(fraction) < 1e9))
        return "";
    if (fabs(fraction) < 0.0005) /* never -0.0% */
        fraction = 0;
    return assay_internf(with_sign ? "%+.1f%%" : "%.1f%%", 100 * fraction);
}

const char *assay_doc_labelled(const char *label, const char *text)
{
    return *text ? assay_internf("%s %s", label, text) : "";
}

const char *assay_doc_integer(int64_t integer)
{
    return integer >= 0 ? assay_internf("%" PRId64, integer) : "";
}

const char *assay_doc_join(const char *const *texts)
{
    assay_string joined = { 0 };

    for (; *texts; texts++)
        assay_string_join(&joined, ", ", "%s", *texts);
    return assay_string_finish(&joined);
}

assay_tone assay_severity_tone(assay_severity severity)
{
    if (!severity)
        return ASSAY_TONE_GOOD;
    return severity <= ASSAY_SEVERITY_ERROR ? ASSAY_TONE_BAD : ASSAY_TONE_DOUBT;
}

static void write_alerts(assay_document *doc)
{
    assay_alert_lines lines = assay_alert_lines_of(&doc->arena, doc->judgement, false);

    assay_doc_section(doc, "Alerts", NULL);
    ASSAY_DOC_TABLE(doc, "Severity", "Code", "Host and devices", "Evidence", "Date", "Action");
    ASSAY_EACH (line, lines) {
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(
                doc,
                { assay_alert_line_label(line),
                  .tone = line->waived ? ASSAY_TONE_FAINT : assay_severity_tone(line->severity) },
                { line->code, .unbroken = true }, { line->host, .detail = line->devices },
                { .text = line->text }, { line->date, .unbroken = true },
                { line->action, .unbroken = !line->waived });
    }
    assay_doc_end_table(doc);
}

void assay_doc_headline(assay_document *doc, const assay_headline *headline)
{
    doc->renderer->headline(doc, headline);
    if (doc->headlines++)
        return;
    if (doc->renderer->alerts)
        doc->renderer->alerts(doc);
    else
        write_alerts(doc);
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
        doc->renderer->heading(doc->out, 2, doc->section);
    if (doc->lead)
        doc->renderer->paragraph(doc->out, doc->lead);
    doc->section = doc->lead = NULL;
}

void assay_doc_subsection(assay_document *doc, const char *title)
{
    open_section(doc);
    doc->renderer->heading(doc->out, 3, title);
}

void assay_doc_paragraph(assay_document *doc, const char *text)
{
    if (!*text)
        return;
    open_section(doc);
    doc->renderer->paragraph(doc->out, text);
}

void assay_doc_chart(assay_document *doc, assay_chart *chart)
{
    size_t points = 0;

    for (size_t i = 0; i < chart->count; i++)
        points += chart->series[i].count;
    if (doc->renderer->chart && points) {
        open_section(doc);
        if (doc->charts < ASSAY_MAX_CHARTS)
            doc->renderer->chart(chart, doc->out);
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
        doc->renderer->begin_table(doc);
    }
    return doc->rows++ < ASSAY_MAX_ROWS;
}

void assay_doc_row(assay_document *doc, const assay_cell *cells)
{
    doc->renderer->row(doc, cells);
}

void assay_doc_end_table(assay_document *doc)
{
    if (doc->rows && doc->renderer->end_table)
        doc->renderer->end_table(doc);
    if (doc->rows > ASSAY_MAX_ROWS)
        assay_doc_paragraph(
            doc, assay_internf("These are the first %d of %zu rows; the records have them all.",
                               ASSAY_MAX_ROWS, doc->rows));
    doc->rows = 0;
}

assay_cell assay_device_cell(const char *id)
{
    const char *slash = strchr(id, '/');

    if (!slash)
        return (assay_cell){ .text = "", .detail = id };
    return (assay_cell){ assay_internf("%.*s", (int)(slash - id), id), .detail = slash + 1 };
}

assay_cell assay_workload_cell(const assay_workload *workload)
{
    return (assay_cell){ workload->name, assay_describe_workload(workload),
                         .brief =
                             workload->params.count ? assay_describe_size(&workload->params) : "" };
}

assay_cell assay_placed_workload_cell(const assay_workload *workload, int32_t rank,
                                      const char *peer)
{
    assay_cell cell = assay_workload_cell(workload);
    const char *placement = assay_describe_placement(workload, rank, peer);

    cell.detail = ASSAY_DOC_JOIN(cell.detail, placement);
    cell.brief = ASSAY_DOC_JOIN(
        cell.brief, assay_doc_labelled("shared by", assay_doc_integer(workload->shared_by)),
        placement);
    return cell;
}

assay_cell assay_figure_cell(double value, const char *unit)
{
    return (assay_cell){ .text = assay_doc_figure(value, unit) };
}

assay_cell assay_share_cell(assay_better better, double median, double peak)
{
    double share = better == ASSAY_BETTER_LOWER ? peak / median : median / peak;

    if (!(peak > 0 && isfinite(share)))
        return (assay_cell){ 0 };
    return (assay_cell){ assay_doc_percent(share, false), .glyph = ASSAY_GLYPH_BAR,
                         .value = share };
}

/* It covers 5% on each side of the median at least, so that noise looks like noise. */
assay_cell assay_histogram_cell(const size_t *bins, double min, double max, double median,
                                double mark)
{
    double from = fmin(fmin(min, mark), 0.95 * median);
    double span = fmax(fmax(max, mark), 1.05 * median) - from;

    if (!(min <= max && span > 0))
        return (assay_cell){ 0 };
    return (assay_cell){ .detail = assay_internf("%s to %s", assay_describe_figure(min).text,
                                                 assay_describe_figure(max).text),
                         .glyph = ASSAY_GLYPH_BINS,
                         .bins = bins,
                         .low = (min - from) / span,
                         .high = (max - from) / span,
                         .value = (mark - from) / span };
}
