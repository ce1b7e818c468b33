#include "run/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/intern.h"
#include "common/util.h"

assay_progress assay_progress_start(size_t results, bool quiet)
{
    const char *terminal = getenv("TERM");

    return (assay_progress){
        .enabled = !quiet && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
        .results = results,
        .start_s = assay_now_s(),
    };
}

bool assay_progress_is_due(const assay_progress *progress)
{
    return progress->enabled && (!progress->visible || assay_now_s() - progress->drawn_s >= 0.5);
}

static const char *bar_of(double share)
{
    static const char full[] = "####################", empty[] = "....................";
    const int width = sizeof full - 1, filled = (int)(fmin(fmax(share, 0), 1) * width);

    return assay_internf("[%.*s%.*s]", filled, full, width - filled, empty);
}

static void describe_stage(const assay_progress *progress, char *line, size_t size)
{
    const assay_progress_stage *stage = &progress->stage;
    double all_s = stage->earlier_s + stage->own_s + stage->later_s;
    double left_s = stage->later_s + stage->own_s * (1 - fmin(progress->share, 1));
    bool in_minutes = left_s > 120;

    assay_print_to(line, size, "%s %s, about %.0f %s left", bar_of(1 - left_s / all_s), stage->name,
                   ceil(in_minutes ? left_s / 60 : left_s), in_minutes ? "min" : "s");
}

/* A line that wraps, or scrolls away, could not be rubbed out. */
void assay_progress_show(assay_progress *progress, const char *const *lines, size_t count)
{
    size_t headings = progress->stage.name != NULL;
    struct winsize window = { 0 };
    char heading[160] = "";

    if (headings)
        describe_stage(progress, heading, sizeof heading);
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    assay_progress_clear(progress);
    progress->visible = assay_min(headings + count, window.ws_row ? window.ws_row : 24);
    for (size_t i = 0; i < progress->visible; i++)
        fprintf(stderr, "%s%.*s", i ? "\n" : "\r", window.ws_col ? window.ws_col - 1 : 79,
                i < headings ? heading : lines[i - headings]);
    progress->drawn_s = assay_now_s();
}

void assay_progress_draw(assay_progress *progress, const char *benchmark, const char *case_name)
{
    bool is_stage = progress->stage.name != NULL;
    char line[160], estimate[48] = "";

    if (!assay_progress_is_due(progress))
        return;
    progress->share = (double)progress->done / (double)assay_max(progress->results, 1);
    if (!is_stage && progress->done && progress->done < progress->results)
        assay_print_to(estimate, sizeof estimate, ", about %.0f s left",
                       ceil((assay_now_s() - progress->start_s) / (double)progress->done *
                            (double)(progress->results - progress->done)));
    assay_print_to(line, sizeof line, "%s%s%zu of %zu%s: %s/%s",
                   is_stage ? "" : bar_of(progress->share), is_stage ? "" : " ", progress->done + 1,
                   progress->results, estimate, benchmark, case_name);
    assay_progress_show(progress, &(const char *){ line }, 1);
}

void assay_progress_clear(assay_progress *progress)
{
    for (; progress->visible; progress->visible--)
        fputs(progress->visible > 1 ? "\r\033[K\033[A" : "\r\033[K", stderr);
}
