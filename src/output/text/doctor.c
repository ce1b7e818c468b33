#include "output/text/doctor.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/text.h"
#include "output/text/columns.h"

enum {
    LABEL_START = 8,
    TEXT_START = 26
};

/* In a pipe or a file a step is one line, so that a search finds all of it. */
static void finish_line(size_t column, size_t indent, const char *text)
{
    char *shown = assay_text_printable(text);

    if (isatty(STDOUT_FILENO))
        assay_text_wrap(stdout, column, indent, shown);
    else
        puts(shown);
    free(shown);
}

const char *assay_step_label(const assay_step *step)
{
    if (step->index >= 0)
        return assay_internf("%s:%d %s", step->part, step->index, step->step);
    return assay_internf("%s %s", step->part, step->step);
}

static void print_step(const assay_step *step)
{
    assay_cells cells = assay_cells_start(stdout);
    size_t start;

    if (step->state == ASSAY_STATE_BROKEN)
        assay_cell_from(&cells, 0, ASSAY_RED, "BROKEN");
    else
        assay_cell_from(&cells, 0, step->state == ASSAY_STATE_FINE ? ASSAY_GREEN : NULL,
                        assay_enum_word(assay_state_words, step->state));
    assay_cell_from(&cells, LABEL_START, NULL, assay_step_label(step));
    start = cells.column + 2 > TEXT_START ? cells.column + 2 : TEXT_START;
    printf("%*s", (int)(start - cells.column), "");
    finish_line(start, TEXT_START, step->text);
}

void assay_steps_print(const assay_record *record, bool quiet)
{
    const assay_step *step = assay_as_step(record);
    const assay_summary *summary = assay_as_summary(record);

    if (step && !(quiet && step->state == ASSAY_STATE_FINE)) {
        print_step(step);
    } else if (summary) {
        putchar('\n');
        finish_line(0, 0, summary->text);
    }
}
