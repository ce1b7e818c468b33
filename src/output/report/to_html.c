/* The report as one page that needs nothing else. Only its device search needs a script. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "output/format.h"
#include "output/report/sections.h"
#include "output/xml_escape.h"

static const char *const style[] = {
#include "src/output/report/to_html.css.inc"
    NULL
};

static const char *const script[] = {
#include "src/output/report/to_html.js.inc"
    NULL
};

static const char *const tones[] = { "plain", "good", "doubt", "bad", "faint" };

static void write_lines(FILE *out, const char *const *lines)
{
    for (; *lines; lines++)
        fputs(*lines, out);
}

static void write_head(FILE *out, const char *title, const char *verdict)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>%s",
            title);
    assay_markup_between(out, ": ", verdict, "</title>\n<style>\n");
    write_lines(out, style);
    fputs("</style>\n</head>\n<body>\n<main>\n", out);
}

static void write_headline(const assay_document *doc, const assay_headline *headline)
{
    FILE *out = doc->out;
    const char *verdict = assay_verdict_headline(doc->judgement);

    if (!doc->headlines)
        write_head(out, headline->title, verdict);
    fprintf(out,
            "<header><b>assay</b> %s</header>\n"
            "<div class=\"verdict %s\">",
            headline->title, tones[assay_severity_tone(assay_judgement_severity(doc->judgement))]);
    assay_markup_between(out, "<h1>", verdict, "</h1>");
    assay_markup_between(out, "<p>", headline->sentence, "</p></div>\n<dl>");
    for (size_t i = 0; headline->counts[i].name; i++)
        fprintf(out, "<div><dt>%s</dt><dd class=\"%s\">%zu</dd></div>", headline->counts[i].name,
                tones[headline->counts[i].count ? headline->counts[i].tone : ASSAY_TONE_FAINT],
                headline->counts[i].count);
    fputs("</dl>\n", out);
}

static void write_heading(FILE *out, int level, const char *text)
{
    assay_markup_between(out, level == 2 ? "<h2>" : "<h3>", text,
                         level == 2 ? "</h2>\n" : "</h3>\n");
}

static void write_paragraph(FILE *out, const char *text)
{
    assay_markup_between(out, "<p>", text, "</p>\n");
}

static void begin_table(const assay_document *doc)
{
    fputs("<div class=\"table\"><table>\n<thead><tr>", doc->out);
    for (size_t i = 0; i < doc->column_count; i++)
        assay_markup_between(doc->out, doc->columns[i].numeric ? "<th class=\"number\">" : "<th>",
                             doc->columns[i].name, "</th>");
    fputs("</tr></thead>\n<tbody>\n", doc->out);
}

/* From 0 to 100, whatever the value. */
static double percent(double fraction)
{
    return 100 * fmin(fmax(fraction, 0), 1);
}

/* A bar with one result in it stays visible beside one with thousands. */
static void write_bins(FILE *out, const assay_cell *cell)
{
    double left = 2 * percent(cell->low), width = (2 * percent(cell->high) - left) / ASSAY_BINS;
    size_t max = 0;

    for (size_t i = 0; i < ASSAY_BINS; i++)
        max = assay_max(max, cell->bins[i]);
    fputs("<svg class=\"bins\" viewBox=\"-1 0 202 27\"><path class=\"fill\" d=\"", out);
    for (size_t i = 0; i < ASSAY_BINS; i++) {
        if (cell->bins[i])
            fprintf(out, "M%.2f 26h%.2fv-%.1fh-%.2fz", left + (double)i * width, fmax(width, 2),
                    3 + 22 * (double)cell->bins[i] / (double)max, fmax(width, 2));
    }
    fputs("\"/><path class=\"axis\" d=\"M0 26.5H200\"/>", out);
    if (!isnan(cell->value))
        fprintf(out, "<path class=\"mark\" d=\"M%.1f 0V27\"/>", 2 * percent(cell->value));
    fputs("</svg>", out);
}

/* These are drawn, not coloured boxes, since browsers leave backgrounds out of print. */
static void write_glyph(FILE *out, const assay_cell *cell)
{
    if (cell->glyph == ASSAY_GLYPH_BAR) {
        fprintf(out,
                "<svg class=\"bar\" viewBox=\"0 0 100 1\" preserveAspectRatio=\"none\"><path "
                "class=\"track\" d=\"M0 0h100v1H0z\"/><path class=\"fill\" d=\"M0 "
                "0h%.1fv1H0z\"/></svg>",
                percent(cell->value));
    } else if (cell->glyph == ASSAY_GLYPH_RANGE) {
        fprintf(out,
                "<svg class=\"range\" viewBox=\"-4 0 208 14\"><path class=\"grid\" d=\"M0 7H200\"/>"
                "<path class=\"axis\" d=\"M100 0V14\"/><path class=\"curve\" d=\"M%.1f 7H%.1f\"/>"
                "<circle class=\"dot\" cx=\"%.1f\" cy=\"7\" r=\"3.5\"/></svg>",
                2 * percent(0.5 + cell->low / 2), 2 * percent(0.5 + cell->high / 2),
                2 * percent(0.5 + cell->value / 2));
    } else if (cell->glyph == ASSAY_GLYPH_BINS) {
        write_bins(out, cell);
    }
}

static void write_row(const assay_document *doc, const assay_cell *cells)
{
    FILE *out = doc->out;

    fputs("<tr>", out);
    for (size_t i = 0; i < doc->column_count; i++) {
        const assay_cell *cell = &cells[i];

        fprintf(out, "<td class=\"%s%s\">", tones[cell->tone],
                cell->glyph               ? " glyph"
                : doc->columns[i].numeric ? " number"
                : cell->unbroken          ? " unbroken"
                                          : "");
        write_glyph(out, cell);
        assay_markup_text(out, cell->text ? cell->text : "");
        if (cell->detail && *cell->detail)
            assay_markup_between(out, "<small>", cell->detail, "</small>");
        fputs("</td>", out);
    }
    fputs("</tr>\n", out);
}

static void end_table(const assay_document *doc)
{
    fputs("</tbody></table></div>\n", doc->out);
}

static void write_device_search(FILE *out)
{
    fputs("<form id=\"finder\" hidden><h3><label for=\"sought\">One device's results</label></h3>"
          "<input id=\"sought\" type=\"search\" placeholder=\"Host name or UUID\" required> "
          "<button>Find</button><div id=\"found\" aria-live=\"polite\"></div></form>\n",
          out);
}

/* In JSON a "<" can only be inside a string, where it may be escaped. */
static void write_record(void *out, const assay_record *record)
{
    for (const char *at = record->json; *at;) {
        size_t length = strcspn(at, "<");

        fwrite(at, 1, length, out);
        at += length;
        if (*at) {
            fputs("\\u003c", out);
            at++;
        }
    }
    fputc('\n', out);
}

static void count_record(void *count, const assay_record *record)
{
    (void)record;
    ++*(size_t *)count;
}

/* The records come last, so that a browser shows the report while it still reads a fleet's. */
static void finish(assay_printer *printer)
{
    static const assay_renderer renderer = {
        write_headline, write_heading, write_paragraph,   begin_table,
        write_row,      end_table,     assay_chart_write, .device_search = write_device_search
    };
    FILE *out = printer->out;
    size_t records = 0;

    assay_document_write((assay_document){ &renderer, .out = out, .judgement = printer->judgement },
                         printer->db);
    ASSAY_EACH_VALUE (run, printer->db->runs)
        assay_db_run_visit(run, count_record, &records);
    fprintf(out,
            "<footer>This file holds the %zu records that it was made from. <code>assay show "
            "FILE</code> reads them back. <button id=\"save\" hidden>Save the records</button>"
            "</footer>\n</main>\n<script type=\"application/x-ndjson\" id=\"assay-records\">\n",
            records);
    ASSAY_EACH_VALUE (run, printer->db->runs)
        assay_db_run_visit(run, write_record, out);
    fputs("</script>\n<script>\n", out);
    write_lines(out, script);
    fputs("</script>\n</body>\n</html>\n", out);
}

const assay_formatter assay_html_formatter = { ".html", ASSAY_WITH_DETAILS | ASSAY_WITH_JSON,
                                               .finish = finish };
