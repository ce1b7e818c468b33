/* The report as plain text: what the table shows of findings. */
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/util.h"
#include "output/report/sections.h"
#include "output/text/columns.h"

enum {
    MAX_WIDTH = 72 /* to which a column is padded; a longer cell pushes its row aside */
};

static const char *const colours[] = {
    [ASSAY_TONE_GOOD] = ASSAY_GREEN, [ASSAY_TONE_BAD] = ASSAY_RED, [ASSAY_TONE_FAINT] = ASSAY_FAINT
};

/* The table in hand, whose widths are known only at its end. Its first row is the headings. */
static struct {
    struct entry {
        char *text;
        const char *colour;
    } * entries;
    size_t count, columns;
    size_t widths[ASSAY_MAX_COLUMNS];
    const assay_heading *headings;
    bool verbose;
} table;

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

static void write_verdict(FILE *out, const assay_headline *verdict)
{
    const char *comma = "";

    fprintf(out, "%s: ", verdict->title);
    write_line(out, colours[verdict->tone], verdict->word);
    write_paragraph(out, verdict->sentence);
    for (size_t i = 0; verdict->counts[i].name; i++) {
        if (!verdict->counts[i].count)
            continue;
        fprintf(out, "%s%s: %zu", comma, verdict->counts[i].name, verdict->counts[i].count);
        comma = ", ";
    }
    fputs(*comma ? "\n" : "", out);
}

static void write_heading(FILE *out, int level, const char *text)
{
    (void)level;
    fputc('\n', out);
    write_line(out, ASSAY_BOLD, text);
}

static void add_entry(const char *text, const char *detail, const char *colour)
{
    char *both = assay_format("%s%s%s", text, *text && *detail ? " " : "", detail),
         *shown = assay_text_printable(both);
    size_t *width = &table.widths[table.count % table.columns];

    table.entries = assay_grow(table.entries, table.count, sizeof *table.entries);
    table.entries[table.count++] = (struct entry){ shown, colour };
    *width = assay_max(*width, assay_min(strlen(shown), MAX_WIDTH));
    free(both);
}

static void begin_table(FILE *out, const assay_heading *columns, size_t count)
{
    (void)out;
    table.headings = columns;
    table.columns = count;
    for (size_t i = 0; i < count; i++)
        add_entry(columns[i].name, "", ASSAY_FAINT);
}

static void add_row(FILE *out, const assay_heading *columns, const assay_cell *cells, size_t count)
{
    (void)out, (void)columns;
    for (const assay_cell *cell = cells; cell < cells + count; cell++) {
        const char *detail = cell->brief && !table.verbose ? cell->brief : cell->detail;

        add_entry(cell->text ? cell->text : "", detail ? detail : "", colours[cell->tone]);
    }
}

static void end_table(FILE *out)
{
    assay_cells cells = assay_cells_start(out);
    size_t owed = 0;

    for (size_t i = 0; i < table.count; i++) {
        size_t column = i % table.columns, width = table.widths[column];
        size_t slack = width - assay_min(strlen(table.entries[i].text), width);
        bool right = table.headings[column].numeric;

        owed = (column ? owed + 2 : 0) + (right ? slack : 0);
        if (*table.entries[i].text) {
            fprintf(out, "%*s", (int)owed, "");
            assay_cells_paint(&cells, table.entries[i].colour, table.entries[i].text);
            owed = 0;
        }
        owed += right ? 0 : slack;
        fputs(column + 1 == table.columns ? "\n" : "", out);
        free(table.entries[i].text);
    }
    free(table.entries);
    table.entries = NULL;
    table.count = 0;
    memset(table.widths, 0, sizeof table.widths);
}

static void finish(assay_page *page)
{
    static const assay_renderer medium = { write_verdict, write_heading, write_paragraph,
                                           begin_table,   add_row,       .end_table = end_table };

    table.verbose = page->verbose;
    assay_document_write((assay_document){ &medium, page->state, page->out,
                                           .length = page->quiet     ? ASSAY_FAULTS_ONLY
                                                     : page->verbose ? ASSAY_IN_FULL
                                                                     : ASSAY_BRIEF });
    assay_dossier_free(page->state);
}

const assay_view assay_view_findings = ASSAY_DOSSIER_VIEW(NULL, finish);
