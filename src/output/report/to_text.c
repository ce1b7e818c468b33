/* The report as plain text: what the streaming table shows of an analysis. */
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/util.h"
#include "output/report/report.h"
#include "output/report/sections.h"
#include "output/text/columns.h"
#include "output/text/verdict.h"

enum {
    MAX_WIDTH = 72 /* to which a column is padded; a longer cell pushes its row aside */
};

static const char *const colours[] = {
    [ASSAY_TONE_GOOD] = ASSAY_GREEN, [ASSAY_TONE_BAD] = ASSAY_RED, [ASSAY_TONE_FAINT] = ASSAY_FAINT
};

typedef struct {
    const char *text, *colour;
} text_cell;

/* A table waits here until its end, when its widths are known. Its first row is the headings. */
typedef struct {
    assay_arena arena;
    ASSAY_LIST(text_cell) cells;
    size_t widths[ASSAY_MAX_COLUMNS];
    bool verbose;
} pending_table;

static void write_line(FILE *out, const char *colour, const char *text)
{
    assay_cells cells = assay_cells_start(out);
    char *shown = assay_text_printable(text);

    assay_cells_paint(&cells, colour, shown);
    fputc('\n', out);
    free(shown);
}

static void write_paragraph(FILE *out, const char *text)
{
    char *shown = assay_text_printable(text);

    assay_text_wrap(out, 0, 0, shown);
    free(shown);
}

static void write_headline(const assay_document *doc, const assay_headline *headline)
{
    FILE *out = doc->out;
    const char *comma = "";

    fprintf(out, "%s: ", headline->title);
    assay_write_headline(out, doc->judgement);
    write_paragraph(out, headline->sentence);
    for (size_t i = 0; headline->counts[i].name; i++) {
        if (!headline->counts[i].count)
            continue;
        fprintf(out, "%s%s: %zu", comma, headline->counts[i].name, headline->counts[i].count);
        comma = ", ";
    }
    fputs(*comma ? "\n" : "", out);
}

static void write_alerts(const assay_document *doc)
{
    fputs(doc->judgement->alerts.count ? "\n" : "", doc->out);
    assay_write_alerts(doc->out, doc->judgement, doc->length == ASSAY_IN_FULL);
}

static void write_heading(FILE *out, int level, const char *text)
{
    (void)level;
    fputc('\n', out);
    write_line(out, ASSAY_BOLD, text);
}

static void add_cell(const assay_document *doc, const char *text, const char *detail,
                     const char *colour)
{
    pending_table *table = doc->renderer_state;
    char *shown = assay_text_printable(
        assay_arena_format(&table->arena, "%s%s%s", text, *text && *detail ? " " : "", detail));
    size_t *width = &table->widths[table->cells.count % doc->column_count];

    ASSAY_APPEND(&table->arena, table->cells,
                 (text_cell){ assay_arena_format(&table->arena, "%s", shown), colour });
    *width = assay_max(*width, assay_min(strlen(shown), MAX_WIDTH));
    free(shown);
}

static void begin_table(const assay_document *doc)
{
    for (size_t i = 0; i < doc->column_count; i++)
        add_cell(doc, doc->columns[i].name, "", ASSAY_FAINT);
}

static void add_row(const assay_document *doc, const assay_cell *cells)
{
    const pending_table *table = doc->renderer_state;

    for (const assay_cell *cell = cells; cell < cells + doc->column_count; cell++) {
        const char *detail = cell->brief && !table->verbose ? cell->brief : cell->detail;

        add_cell(doc, cell->text ? cell->text : "", detail ? detail : "", colours[cell->tone]);
    }
}

static void end_table(const assay_document *doc)
{
    pending_table *table = doc->renderer_state;
    assay_cells line = assay_cells_start(doc->out);
    size_t blanks = 0; /* not yet written, so that no line ends in any */

    for (size_t i = 0; i < table->cells.count; i++) {
        text_cell cell = table->cells.items[i];
        size_t column = i % doc->column_count, width = table->widths[column];
        size_t padding = width - assay_min(strlen(cell.text), width);
        bool right = doc->columns[column].numeric;

        blanks = (column ? blanks + 2 : 0) + (right ? padding : 0);
        if (*cell.text) {
            fprintf(doc->out, "%*s", (int)blanks, "");
            assay_cells_paint(&line, cell.colour, cell.text);
            blanks = 0;
        }
        blanks += right ? 0 : padding;
        fputs(column + 1 == doc->column_count ? "\n" : "", doc->out);
    }
    assay_arena_free(&table->arena);
    *table = (pending_table){ .verbose = table->verbose };
}

void assay_report_findings_as_text(const assay_printer *printer, size_t earlier_reports)
{
    static const assay_renderer renderer = {
        write_headline, write_heading,          write_paragraph,       begin_table,
        add_row,        .end_table = end_table, .alerts = write_alerts
    };
    pending_table table = { .verbose = printer->verbose };
    assay_document doc = { &renderer,
                           printer->out,
                           printer->quiet     ? ASSAY_FAULTS_ONLY
                           : printer->verbose ? ASSAY_IN_FULL
                                              : ASSAY_BRIEF,
                           .renderer_state = &table,
                           .judgement = printer->judgement,
                           .headlines = earlier_reports };

    assay_doc_analysis(&doc, printer->run);
    assay_arena_free(&doc.arena);
}
