/* The report as GitHub's Markdown, for tickets, wikis and the summaries of CI jobs. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"
#include "output/format.h"
#include "output/report/sections.h"

/* Also keeps an address from becoming a link, and @name from notifying someone. */
static void write_text(FILE *out, const char *text)
{
    char *shown = assay_text_printable(text ? text : "");

    for (const char *at = shown; *at; at++) {
        bool in_address =
            strncmp(at, "://", 3) == 0 || (at - shown >= 3 && strncasecmp(at - 3, "www.", 4) == 0);

        if (strchr("<>&", *at))
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
        else if (*at == '@')
            fputs("@&#8288;", out);
        else if (in_address || strchr("\\`*_[]|~#$", *at))
            fprintf(out, "\\%c", *at);
        else
            fputc(*at, out);
    }
    free(shown);
}

static void write_headline(const assay_document *doc, const assay_headline *headline)
{
    FILE *out = doc->out;

    fprintf(out, "%s# %s: ", doc->headlines ? "\n" : "", headline->title);
    write_text(out, assay_verdict_headline(doc->judgement));
    fputs("\n\n", out);
    write_text(out, headline->sentence);
    fputs("\n\n", out);
    for (size_t i = 0; headline->counts[i].name; i++)
        fprintf(out, "%s%s: **%zu**", i ? " · " : "", headline->counts[i].name,
                headline->counts[i].count);
    fputc('\n', out);
}

static void write_heading(FILE *out, int level, const char *text)
{
    fprintf(out, "\n%.*s ", level, "###");
    write_text(out, text);
    fputc('\n', out);
}

/* At the start of a line, these would make a list, a rule or a block of code. */
static void write_paragraph(FILE *out, const char *text)
{
    size_t digits = strspn(text, "0123456789");
    bool numbered = digits && text[digits] && strchr(".)", text[digits]);

    fputc('\n', out);
    if (numbered || (*text && strchr(" -+=", *text)))
        fprintf(out, "&#%d;", *text++);
    write_text(out, text);
    fputc('\n', out);
}

static void begin_table(const assay_document *doc)
{
    FILE *out = doc->out;

    fputc('\n', out);
    for (size_t i = 0; i < doc->column_count; i++) {
        fputs("| ", out);
        write_text(out, doc->columns[i].name);
        fputc(' ', out);
    }
    fputs("|\n", out);
    for (size_t i = 0; i < doc->column_count; i++)
        fputs(doc->columns[i].numeric ? "|--:" : "|---", out);
    fputs("|\n", out);
}

static void write_row(const assay_document *doc, const assay_cell *cells)
{
    FILE *out = doc->out;

    for (const assay_cell *cell = cells; cell < cells + doc->column_count; cell++) {
        bool has_text = cell->text && *cell->text;
        const char *stress = has_text && cell->tone == ASSAY_TONE_BAD ? "**" : "";

        fprintf(out, "| %s", stress);
        write_text(out, cell->text);
        fputs(stress, out);
        if (cell->detail && *cell->detail) {
            fputs(has_text ? " (" : "", out);
            write_text(out, cell->detail);
            fputs(has_text ? ")" : "", out);
        }
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static void finish(assay_printer *printer)
{
    static const assay_renderer renderer = { write_headline, write_heading, write_paragraph,
                                             begin_table, .row = write_row };

    assay_document_write(
        (assay_document){ &renderer, .out = printer->out, .judgement = printer->judgement },
        printer->db);
}

const assay_formatter assay_markdown_formatter = { ".md", ASSAY_WITH_DETAILS, .finish = finish };
