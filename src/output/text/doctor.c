#include "output/text/doctor.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/text.h"
#include "doctor/check_record.h"
#include "output/text/columns.h"
#include "results/json.h"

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

static void print_step(const json_t *step)
{
    assay_cells cells = assay_cells_start(stdout);
    const char *state = assay_record_text(step, "state");
    char *label = assay_step_label(step);
    size_t start;

    if (assay_record_is(step, "state", "broken"))
        assay_cell_from(&cells, 0, ASSAY_RED, "BROKEN");
    else
        assay_cell_from(&cells, 0, assay_record_is(step, "state", "fine") ? ASSAY_GREEN : NULL,
                        state);
    assay_cell_from(&cells, LABEL_START, NULL, label);
    start = cells.column + 2 > TEXT_START ? cells.column + 2 : TEXT_START;
    printf("%*s", (int)(start - cells.column), "");
    finish_line(start, TEXT_START, assay_record_text(step, "text"));
    free(label);
}

void assay_steps_print(const json_t *record, bool quiet)
{
    if (assay_record_is(record, "record", "step") &&
        !(quiet && assay_record_is(record, "state", "fine"))) {
        print_step(record);
    } else if (assay_record_is(record, "record", "summary")) {
        putchar('\n');
        finish_line(0, 0, assay_record_text(record, "text"));
    }
}
