#include "output/text/columns.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "common/util.h"

enum {
    WIDTH = 100,
    MAX_SHIFT = 10
};

/* Open MPI's launcher gives each rank a terminal, wherever its own output goes. */
assay_cells assay_cells_start(FILE *out)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool plain = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0) ||
                 getenv("OMPI_COMM_WORLD_SIZE");

    return (assay_cells){ out, .coloured = !plain && isatty(fileno(out)) };
}

void assay_cells_fit(assay_cells *cells, const char *label)
{
    if (strlen(label) >= ASSAY_MARGIN + cells->shift)
        cells->shift = assay_min(strlen(label) + 1 - ASSAY_MARGIN, MAX_SHIFT);
}

void assay_cells_paint(const assay_cells *cells, const char *colour, const char *text)
{
    if (colour && cells->coloured)
        fprintf(cells->out, "\033[%sm%s\033[0m", colour, text);
    else
        fputs(text, cells->out);
}

void assay_cells_end_line(assay_cells *cells)
{
    fputc('\n', cells->out);
    cells->column = 0;
}

static size_t count_characters(const char *utf8)
{
    size_t count = 0;

    for (; *utf8; utf8++)
        count += ((unsigned char)*utf8 & 0xc0) != 0x80;
    return count;
}

static void write_cell(assay_cells *cells, bool ends, size_t column, const char *colour,
                       const char *text)
{
    char *shown = assay_text_printable(text);
    size_t width = count_characters(shown);
    size_t place = column ? column + cells->shift : 0;
    size_t wanted = ends ? place - assay_min(width, place) : place;
    size_t start = cells->column ? assay_max(wanted, cells->column + 1) : wanted;

    if (width > 0) {
        if (!cells->unbroken && cells->column && start + width > WIDTH + cells->shift) {
            assay_cells_end_line(cells);
            start = assay_max(wanted, ASSAY_MARGIN);
        }
        fprintf(cells->out, "%*s", (int)(start - cells->column), "");
        assay_cells_paint(cells, colour, shown);
        cells->column = start + width;
    }
    free(shown);
}

void assay_cell_from(assay_cells *cells, size_t column, const char *colour, const char *text)
{
    write_cell(cells, false, column, colour, text);
}

void assay_cell_until(assay_cells *cells, size_t column, const char *colour, const char *text)
{
    write_cell(cells, true, column, colour, text);
}

void assay_hanging_line(FILE *out, size_t margin, const char *label, const char *text)
{
    char *shown_label = assay_text_printable(label), *shown = assay_text_printable(text);

    if (*shown) {
        fprintf(out, "%-*s ", (int)margin - 1, shown_label);
        assay_text_wrap(out, assay_max(strlen(shown_label) + 1, margin), margin, shown);
    }
    free(shown_label);
    free(shown);
}

void assay_labelled_line(FILE *out, const char *label, const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    text = assay_vformat(format, args);
    va_end(args);
    assay_hanging_line(out, ASSAY_MARGIN, label, text);
    free(text);
}

void assay_unwrapped_line(FILE *out, size_t margin, const char *format, ...)
{
    va_list args;
    char *text, *shown;

    va_start(args, format);
    text = assay_vformat(format, args);
    va_end(args);
    shown = assay_text_printable(text);
    fprintf(out, "%*s%s\n", (int)margin, "", shown);
    free(shown);
    free(text);
}
