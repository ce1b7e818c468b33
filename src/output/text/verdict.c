#include "output/text/verdict.h"

#include <ctype.h>

#include "common/text.h"
#include "common/util.h"
#include "output/alerts.h"
#include "output/text/columns.h"

static const char *colour_of(assay_severity severity)
{
    if (!severity)
        return ASSAY_GREEN;
    return severity <= ASSAY_SEVERITY_ERROR ? ASSAY_RED : ASSAY_YELLOW;
}

/* In a pipe or a file an alert is one line, so that a search finds all of it. */
static void write_alert(FILE *out, const assay_alert_line *line)
{
    assay_cells cells = assay_cells_start(out);
    char *label = assay_format("%-*s ", ASSAY_MARGIN - 1, assay_alert_line_label(line));
    char *shown = assay_text_printable(assay_alert_line_text(line));

    for (char *at = label; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    assay_cells_paint(&cells, line->waived ? ASSAY_FAINT : colour_of(line->severity), label);
    if (cells.coloured)
        assay_text_wrap(out, strlen(label), ASSAY_MARGIN, shown);
    else
        fprintf(out, "%s\n", shown);
    free(shown);
    free(label);
}

void assay_write_alerts(FILE *out, const assay_judgement *judgement, bool all)
{
    assay_arena arena = { 0 };
    assay_alert_lines lines = assay_alert_lines_of(&arena, judgement, all);

    ASSAY_EACH (line, lines)
        write_alert(out, line);
    assay_arena_free(&arena);
}

void assay_write_headline(FILE *out, const assay_judgement *judgement)
{
    assay_cells cells = assay_cells_start(out);

    cells.unbroken = true;
    assay_cell_from(&cells, 0, colour_of(assay_judgement_severity(judgement)),
                    assay_verdict_headline(judgement));
    assay_cells_end_line(&cells);
}

void assay_write_verdict_aside(assay_printer *printer)
{
    if (printer->out != stdout || !printer->runs || !printer->judgement->alerts.count)
        return;
    (void)fflush(stdout); /* its owner checks for errors */
    assay_write_alerts(stderr, printer->judgement, printer->verbose);
    assay_write_headline(stderr, printer->judgement);
}
