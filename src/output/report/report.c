/* What the reports of compare, screen and history share: the verdict, notices and the method. */
#include <math.h>
#include <string.h>

#include "analysis/config_diff.h"
#include "output/report/sections.h"
#include "results/json.h"

static const struct word {
    const char *name, *shown;
    assay_tone tone;
} words[] = {
    { "pass", "Passed", ASSAY_TONE_GOOD },
    { "fail", "Failed", ASSAY_TONE_BAD },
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
    { "clear", "Clear", ASSAY_TONE_GOOD },
    { "unjudged", "Not judged", ASSAY_TONE_DOUBT },
    { "worse", "Worse", ASSAY_TONE_BAD },
    { "better", "Better", ASSAY_TONE_GOOD },
    { "steady", "Steady", ASSAY_TONE_GOOD },
    { "abandoned", "Abandoned", ASSAY_TONE_FAINT },
    { "", "Unknown", ASSAY_TONE_DOUBT },
};

static const struct kind {
    const char *name, *title;
    void (*write)(assay_document *doc, const json_t *analysis);
    const char *counted[7];
} kinds[] = {
    { "compare",
      "Comparison",
      assay_doc_compare,
      { "slower", "failed", "faster", "same", "undecided", "incomparable" } },
    { "screen", "Fleet screening", assay_doc_screen, { "suspect", "clear", "unjudged" } },
    { "history",
      "History",
      assay_doc_history,
      { "failing", "worse", "better", "steady", "undecided" } },
    { "", "Findings", assay_doc_notices, { NULL } },
};

static const struct word *word_for(const char *name)
{
    const struct word *word = words;

    while (*word->name && strcmp(word->name, name) != 0)
        word++;
    return word;
}

assay_cell assay_doc_verdict_cell(const json_t *finding)
{
    const struct word *word = word_for(assay_record_text(finding, "verdict"));

    return (assay_cell){ word->shown, .tone = word->tone };
}

assay_cell assay_doc_differences_cell(assay_document *doc, const json_t *finding)
{
    return (assay_cell){ .text = assay_doc_keep(doc, assay_differences_text(json_object_get(
                                                         finding, "differences"))) };
}

void assay_doc_notices(assay_document *doc, const json_t *analysis)
{
    const json_t *notice;

    assay_doc_section(doc, "Notices", NULL);
    ASSAY_DOC_TABLE(doc, "Kind", "Notice");
    for (int faults = 1; faults >= (doc->length == ASSAY_FAULTS_ONLY); faults--) {
        ASSAY_JSON_EACH (notice, assay_findings(analysis, "notice")) {
            const char *host =
                assay_record_is(notice, "kind", "run") ? assay_record_text(notice, "host") : "";

            if (assay_is_fault(notice) == faults && assay_doc_has_room(doc))
                ASSAY_DOC_ROW(
                    doc,
                    { faults ? "Fault" : "Note",
                      .tone = faults ? ASSAY_TONE_BAD : ASSAY_TONE_DOUBT },
                    { .text = assay_doc_join(doc, host, assay_record_text(notice, "text")) });
        }
    }
    assay_doc_end_table(doc);
}

static void write_verdict(assay_document *doc, const struct kind *kind, const json_t *analysis,
                          const json_t *summary)
{
    const struct word *word = word_for(assay_record_text(summary, "verdict"));
    assay_headline verdict = { kind->title, .tone = word->tone, .word = word->shown,
                               .sentence = assay_record_text(summary, "text") };

    if (!json_object_get(analysis, "end"))
        verdict.sentence = assay_doc_text(doc, "%s The findings are cut short.", verdict.sentence);
    for (size_t i = 0; kind->counted[i]; i++) {
        word = word_for(kind->counted[i]);
        verdict.counts[i].name = word->shown;
        verdict.counts[i].tone = word->tone;
        verdict.counts[i].count = (size_t)fmin(
            fmax(assay_record_number(json_object_get(summary, "counts"), word->name), 0), 1e15);
    }
    assay_doc_verdict(doc, &verdict);
}

static void write_analysis(assay_document *doc, json_t *analysis)
{
    const json_t *summary = json_array_get(assay_findings(analysis, "summary"), 0), *text;
    json_t *alone = json_pack("[O]", analysis);
    const struct kind *kind = kinds;

    while (*kind->name &&
           !assay_record_is(json_object_get(analysis, "head"), "analysis", kind->name))
        kind++;
    write_verdict(doc, kind, analysis, summary);
    kind->write(doc, analysis);
    if (doc->length == ASSAY_IN_FULL) {
        assay_doc_section(doc, "Method", NULL);
        ASSAY_JSON_EACH (text, json_object_get(summary, "method"))
            assay_doc_paragraph(doc, json_is_string(text) ? json_string_value(text) : "");
        assay_doc_commands(doc, alone);
    }
    json_decref(alone);
}

void assay_document_write(assay_document doc)
{
    json_t *analysis;

    doc.texts = json_array();
    ASSAY_JSON_EACH (analysis, doc.dossier->analyses)
        write_analysis(&doc, analysis);
    if (json_array_size(doc.dossier->runs) || !doc.verdicts)
        assay_doc_runs(&doc);
    json_decref(doc.texts);
}
