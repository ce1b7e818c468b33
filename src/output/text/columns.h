/*
 * The layout of text on a terminal: cells at fixed places, so that a table's rows can be written as
 * they come, and lines with a label in the margin. All but assay_cells_paint make text printable.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "common/error.h"

#define ASSAY_MARGIN 9 /* columns for a line's label: the width of the table's first column */

/* Colours are Select Graphic Rendition codes. NULL is the terminal's own colour. */
#define ASSAY_BOLD "1"
#define ASSAY_FAINT "2"
#define ASSAY_RED "1;31"
#define ASSAY_GREEN "32"
#define ASSAY_YELLOW "1;33"

typedef struct {
    FILE *out;
    bool coloured;
    bool unbroken; /* the line may be of any length */
    size_t column; /* of the cursor */
    size_t shift;  /* of every column but the first, to make room for a long label */
} assay_cells;

assay_cells assay_cells_start(FILE *out);

/* Makes room for this label in the first column, within reason. */
void assay_cells_fit(assay_cells *cells, const char *label);

/* A cell that is too long is not cut: it pushes the next ones aside, or on to another line. */
void assay_cell_from(assay_cells *cells, size_t column, const char *colour, const char *text);
void assay_cell_until(assay_cells *cells, size_t column, const char *colour, const char *text);
void assay_cells_end_line(assay_cells *cells);

/* Writes text that is printable already, wherever the cursor is. */
void assay_cells_paint(const assay_cells *cells, const char *colour, const char *text);

/* Writes a label in a margin of so many columns, and beside it the text, wrapped. Nothing for "".
 */
void assay_hanging_line(FILE *out, size_t margin, const char *label, const char *text);

/* Writes a hanging line in the table's own margin. */
void assay_labelled_line(FILE *out, const char *label, const char *format, ...) ASSAY_PRINTF(3, 4);

/* Writes text after an empty margin, and never wraps it, so that a search finds all of it. */
void assay_unwrapped_line(FILE *out, size_t margin, const char *format, ...) ASSAY_PRINTF(3, 4);
