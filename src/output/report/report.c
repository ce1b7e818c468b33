/* Chooses a document's reports, and writes what those of compare, screen and history share. */
#include <math.h>
#include <string.h>

#include "common/util.h"
#include "output/report/sections.h"

/* The words are those of the records, by which a summary's counts are named too. */
static const struct verdict_style {
    const char *word, *shown;
    assay_tone tone;
} verdict_styles[] = {
    { "undecided", "Undecided", ASSAY_TONE_DOUBT },
    { "slower", "Slower", ASSAY_TONE_BAD },
    { "faster", "Faster", ASSAY_TONE_GOOD },
    { "same", "Same", ASSAY_TONE_PLAIN },
    { "failed", "Newly failed", ASSAY_TONE_BAD },
    { "failing", "Failing", ASSAY_TONE_BAD },
    { "fixed", "Fixed", ASSAY_TONE_GOOD },
    { "only_a", "Only in A", ASSAY_TONE_DOUBT },
    { "only_b", "Only in B", ASSAY_TONE_FAINT },
    { "incomparable", "Not compared", ASSAY_TONE_DOUBT },
    { "suspect", "Suspect", ASSAY_TONE_BAD },
    { "clear", "Clear", ASSAY_TONE_PLAIN },
    { "unjudged", "Not judged", ASSAY_TONE_DOUBT },
    { "worse", "Worse", ASSAY_TONE_BAD },
    { "better", "Better", ASSAY_TONE_GOOD },
    { "steady", "Steady", ASSAY_TONE_PLAIN },
    { "abandoned", "Abandoned", ASSAY_TONE_FAINT },
    { "", "Unknown", ASSAY_TONE_DOUBT },
};

/* The first is for an analysis that has no report of its own. */
static const struct report {
    const char *title;
    void (*write)(assay_document *doc, const assay_db_run *analysis);
    const char *counted[7];
} reports[] = {
    { "Findings", assay_doc_notices, { NULL } },
    [ASSAY_ANALYSIS_COMPARE] = { "Comparison",
                                 assay_doc_compare,
                                 { "slower", "failed", "faster", "same", "undecided",
                                   "incomparable" } },
    [ASSAY_ANALYSIS_SCREEN] = { "Fleet screening",
                                assay_doc_screen,
                                { "suspect", "clear", "unjudged" } },
    [ASSAY_ANALYSIS_HISTORY] = { "History",
                                 assay_doc_history,
                                 { "failing", "worse", "better", "steady", "undecided" } },
};

static const struct verdict_style *style_of(const char *word)
{
    const struct verdict_style *style = verdict_styles;

    while (*style->word && strcmp(style->word, word) != 0)
        style++;
    return style;
}

assay_cell assay_verdict_cell(const char *const *words, unsigned verdict)
{
    const struct verdict_style *style = style_of(assay_enum_word(words, verdict));

    return (assay_cell){ style->shown, .tone = style->tone };
}

/* A notice that repeats an alert, with or without its device, is in the headline already. */
void assay_doc_notices(assay_document *doc, const assay_db_run *analysis)
{
    assay_tally said = { 0 };

    ASSAY_EACH_RECORD (alert, assay_alert, analysis) {
        assay_tally_add(&doc->arena, &said, alert->text);
        assay_tally_add(&doc->arena, &said,
                        assay_arena_format(&doc->arena, "%s: %s", alert->device, alert->text));
    }
    assay_doc_section(doc, "Notices", NULL);
    ASSAY_DOC_TABLE(doc, "Kind", "Notice");
    for (int faults = 1; faults >= (doc->length == ASSAY_FAULTS_ONLY); faults--) {
        ASSAY_EACH_RECORD (notice, assay_notice, analysis) {
            const char *host = notice->kind == ASSAY_NOTICE_RUN ? notice->host : "";

            if (notice->fault == faults && !assay_tally_count(&said, notice->text) &&
                assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc,
                              { faults ? "Fault" : "Note",
                                .tone = faults ? ASSAY_TONE_BAD : ASSAY_TONE_DOUBT },
                              { .text = ASSAY_DOC_JOIN(host, notice->text) });
        }
    }
    assay_doc_end_table(doc);
}

static void write_headline(assay_document *doc, const struct report *report,
                           const assay_summary *summary, bool complete)
{
    assay_headline headline = { report->title, .sentence = summary->text };

    if (!complete)
        headline.sentence = assay_internf("%s The findings are cut short.", summary->text);
    for (size_t i = 0; report->counted[i]; i++) {
        const struct verdict_style *style = style_of(report->counted[i]);

        headline.counts[i].name = style->shown;
        headline.counts[i].tone = style->tone;
        headline.counts[i].count =
            (size_t)fmin(fmax(assay_values_number(&summary->counts, style->word), 0), 1e15);
    }
    assay_doc_headline(doc, &headline);
}

void assay_doc_analysis(assay_document *doc, const assay_db_run *analysis)
{
    assay_analysis_kind kind = analysis->head->analysis;
    const struct report *report = &reports[kind < ASSAY_COUNT_OF(reports) ? kind : 0];
    const assay_summary *summary = ASSAY_NEXT_RECORD(assay_summary, analysis, &(size_t){ 0 });

    summary = summary ? summary : ASSAY_NEW(&doc->arena, assay_summary);
    write_headline(doc, report, summary, analysis->end != NULL);
    report->write(doc, analysis);
    if (doc->length != ASSAY_IN_FULL)
        return;
    assay_doc_section(doc, "Method", NULL);
    ASSAY_EACH_VALUE (paragraph, summary->method)
        assay_doc_paragraph(doc, paragraph);
    assay_doc_commands(doc, &analysis, 1);
}

void assay_document_write(assay_document doc, const assay_db *db)
{
    ASSAY_EACH_VALUE (run, db->runs) {
        if (run->head->analysis)
            assay_doc_analysis(&doc, run);
        else if (assay_db_run_is_measurement(run))
            ASSAY_APPEND(&doc.arena, doc.runs, run);
    }
    if (doc.runs.count || !doc.headlines)
        assay_doc_runs(&doc);
    assay_arena_free(&doc.arena);
}
