/*
 * A document is a report for people. Its sections are composed once, from the database, and a
 * renderer (HTML, Markdown, plain text) decides how they look. A renderer must escape every text.
 */
#pragma once

#include "health/judge.h"
#include "output/report/svg_chart.h"
#include "results/describe.h"

#define ASSAY_MAX_ROWS 1000 /* A table shows so many rows, and counts the rest. */
#define ASSAY_MAX_COLUMNS 8
#define ASSAY_MAX_IN_DETAIL 8 /* A report on more devices than this sums them up. */
#define ASSAY_MAX_CHARTS 24   /* A section shows so many charts. */
#define ASSAY_BINS 40         /* A histogram has so many bars. */

typedef enum {
    ASSAY_TONE_PLAIN,
    ASSAY_TONE_GOOD,
    ASSAY_TONE_DOUBT,
    ASSAY_TONE_BAD,
    ASSAY_TONE_FAINT
} assay_tone;

/* A headline opens a report, under the judge's verdict. Records of several commands make several.
 */
typedef struct {
    const char *title; /* what kind of report this is */
    const char *sentence;
    struct {
        const char *name;
        size_t count;
        assay_tone tone; /* unless the count is 0 */
    } counts[7];         /* ends with a name of NULL */
} assay_headline;

/* A glyph is a small picture in a cell. */
typedef enum {
    ASSAY_GLYPH_NONE,
    ASSAY_GLYPH_BAR,   /* `value`, of 1 */
    ASSAY_GLYPH_RANGE, /* `value` between `low` and `high`, each from -1 to 1 */
    ASSAY_GLYPH_BINS   /* a histogram from `low` to `high`, and a line at `value`, each of 1 */
} assay_glyph;

typedef struct {
    const char *text, *detail; /* either may be NULL */
    const char *brief;         /* in place of the detail, where room is short; may be NULL */
    assay_tone tone;
    bool unbroken; /* the text stays on one line */
    assay_glyph glyph;
    double value, low, high;
    const size_t *bins; /* ASSAY_BINS counts */
} assay_cell;

typedef struct {
    const char *name;
    bool numeric; /* aligned to the right */
} assay_heading;

typedef struct assay_document assay_document;

/* A renderer finds the present table's columns in the document. Its last four may be NULL. */
typedef struct {
    void (*headline)(const assay_document *doc, const assay_headline *headline);
    void (*heading)(FILE *out, int level, const char *text); /* of level 2 or 3 */
    void (*paragraph)(FILE *out, const char *text);
    void (*begin_table)(const assay_document *doc);
    void (*row)(const assay_document *doc, const assay_cell *cells);
    void (*end_table)(const assay_document *doc);
    void (*chart)(const assay_chart *chart, FILE *out);
    void (*device_search)(FILE *out); /* a form that looks one device up among the records */
    void (*alerts)(const assay_document *doc); /* in place of a table of them */
} assay_renderer;

typedef enum {
    ASSAY_IN_FULL,
    ASSAY_BRIEF,
    ASSAY_FAULTS_ONLY
} assay_document_length;

typedef ASSAY_LIST(const assay_db_run *) assay_run_list;

/* A document starts zeroed, but for its first five members. */
struct assay_document {
    const assay_renderer *renderer;
    FILE *out;
    assay_document_length length;
    void *renderer_state;
    const assay_judgement *judgement;
    assay_arena arena;          /* for what the sections derive from the records */
    assay_run_list runs;        /* those that measured, and are no analyses */
    const char *section, *lead; /* not written until the section has something in it */
    assay_heading columns[ASSAY_MAX_COLUMNS];
    size_t column_count, rows, charts, headlines;
};

/*
 * These functions spell the contents of cells, and return "" for a value that is unknown. Their
 * texts are interned, so call them only for a row that assay_doc_has_room has admitted.
 */
const char *assay_doc_count(size_t count, const char *noun); /* 2 devices */
const char *assay_doc_figure(double value, const char *unit);
const char *assay_doc_percent(double fraction, bool with_sign);
const char *assay_doc_labelled(const char *label, const char *text); /* driver 580.159 */
const char *assay_doc_integer(int64_t integer);

/* ASSAY_DOC_JOIN joins those of its texts that are not empty, with commas. */
#define ASSAY_DOC_JOIN(...) assay_doc_join((const char *const[]){ __VA_ARGS__, NULL })
const char *assay_doc_join(const char *const *texts);

/* Writes a headline and, after a document's first, the alerts. */
void assay_doc_headline(assay_document *doc, const assay_headline *headline);

/* Returns the tone of a severity, or of none (0). */
assay_tone assay_severity_tone(assay_severity severity);

/* A section that gets no content is left out. Its opening paragraph, `lead`, may be NULL. */
void assay_doc_section(assay_document *doc, const char *title, const char *lead);
void assay_doc_subsection(assay_document *doc, const char *title);
void assay_doc_paragraph(assay_document *doc, const char *text);

/* Draws the chart if the renderer can, and frees it. */
void assay_doc_chart(assay_document *doc, assay_chart *chart);

/*
 * A table starts with the names of its columns; one that starts with ">" is numeric. Each row is
 * announced by assay_doc_has_room, and written only if there is room. An empty table is left out.
 */
#define ASSAY_DOC_TABLE(doc, ...) assay_doc_table(doc, (const char *const[]){ __VA_ARGS__, NULL })
void assay_doc_table(assay_document *doc, const char *const *names);
bool assay_doc_has_room(assay_document *doc);
#define ASSAY_DOC_ROW(doc, ...) assay_doc_row(doc, (assay_cell[]){ __VA_ARGS__ })
void assay_doc_row(assay_document *doc, const assay_cell *cells);
void assay_doc_end_table(assay_document *doc);

/* These functions make the cells that several reports have. A rank may be -1, and a peer "". */
assay_cell assay_device_cell(const char *id);
assay_cell assay_workload_cell(const assay_workload *workload);
assay_cell assay_placed_workload_cell(const assay_workload *workload, int32_t rank,
                                      const char *peer);
assay_cell assay_figure_cell(double value, const char *unit);
assay_cell assay_share_cell(assay_better better, double median, double peak);

/* Makes a histogram of `bins`, from `min` to `max`, with a line at `mark` unless that is NaN. */
assay_cell assay_histogram_cell(const size_t *bins, double min, double max, double median,
                                double mark);
