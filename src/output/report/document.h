/*
 * A report for people. What it says is composed once, from a dossier; a medium (HTML, Markdown)
 * decides how that looks. Every text that a medium gets may be hostile.
 */
#ifndef ASSAY_OUTPUT_REPORT_DOCUMENT_H
#define ASSAY_OUTPUT_REPORT_DOCUMENT_H

#include "common/error.h"
#include "output/report/collect.h"
#include "output/report/svg_chart.h"

#define ASSAY_MAX_ROWS 1000 /* of a table; the rest are counted */
#define ASSAY_MAX_COLUMNS 8
#define ASSAY_MAX_IN_DETAIL 8 /* with more devices, a report sums them up */
#define ASSAY_MAX_CHARTS 24   /* of a section */
#define ASSAY_BINS 40

typedef enum {
    ASSAY_TONE_PLAIN,
    ASSAY_TONE_GOOD,
    ASSAY_TONE_DOUBT,
    ASSAY_TONE_BAD,
    ASSAY_TONE_FAINT
} assay_tone;

typedef struct {
    const char *title; /* what kind of report this is */
    bool is_first;     /* a stream that joins several commands' records has several verdicts */
    assay_tone tone;
    const char *word, *sentence;
    struct {
        const char *name;
        size_t count;
        assay_tone tone; /* unless the count is 0 */
    } counts[7];         /* ends with a name of NULL */
} assay_headline;

/* A picture in a cell. */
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
    assay_glyph glyph;
    double value, low, high;
    const size_t *bins; /* ASSAY_BINS counts */
} assay_cell;

typedef struct {
    const char *name;
    bool numeric; /* set to the right */
} assay_heading;

typedef struct assay_document assay_document;

typedef struct {
    void (*verdict)(FILE *out, const assay_headline *verdict);
    void (*heading)(FILE *out, int level, const char *text); /* 2 or 3 */
    void (*paragraph)(FILE *out, const char *text);
    void (*begin_table)(FILE *out, const assay_heading *columns, size_t count);
    void (*row)(FILE *out, const assay_heading *columns, const assay_cell *cells, size_t count);
    /* These may be NULL. */
    void (*end_table)(FILE *out);
    void (*chart)(const assay_chart *chart, FILE *out);
    void (*finder)(FILE *out); /* a way to look one device up among the records */
} assay_renderer;

struct assay_document {
    const assay_renderer *medium;
    const assay_dossier *dossier;
    FILE *out;
    json_t *texts;              /* those of assay_doc_text */
    const char *section, *lead; /* held back until the section has something in it */
    assay_heading columns[ASSAY_MAX_COLUMNS];
    size_t column_count, rows, charts, verdicts;
    bool has_finder;
    enum {
        ASSAY_FAULTS_ONLY,
        ASSAY_BRIEF,
        ASSAY_IN_FULL
    } length;
};

/* Texts that last as long as the document. assay_doc_keep frees its argument. */
const char *assay_doc_text(assay_document *doc, const char *format, ...) ASSAY_PRINTF(2, 3);
const char *assay_doc_keep(assay_document *doc, char *text);
const char *assay_doc_count(assay_document *doc, size_t count, const char *noun); /* 2 devices */
const char *assay_doc_figure(assay_document *doc, double value, const char *unit);
const char *assay_doc_percent(assay_document *doc, double fraction, bool with_sign);
/* Both with a comma between them, or the one that is not empty. */
const char *assay_doc_join(assay_document *doc, const char *first, const char *second);
/* The value under `key` after a prefix, whatever its type; "" if there is none. */
const char *assay_doc_value(assay_document *doc, const char *prefix, const json_t *record,
                            const char *key);

/* Several of those with commas between them, from pairs of a prefix and a key. */
#define ASSAY_DOC_FACTS(doc, record, ...)                                                          \
    assay_doc_facts(doc, record, (const char *const[]){ __VA_ARGS__, NULL })
const char *assay_doc_facts(assay_document *doc, const json_t *record, const char *const *keys);

/* A section or a table that gets no content is left out. `lead` may be NULL. */
void assay_doc_section(assay_document *doc, const char *title, const char *lead);
void assay_doc_subsection(assay_document *doc, const char *title);
void assay_doc_paragraph(assay_document *doc, const char *text);
void assay_doc_chart(assay_document *doc, assay_chart *chart); /* frees it */

void assay_doc_verdict(assay_document *doc, assay_headline *verdict);
void assay_doc_finder(assay_document *doc);

/*
 * A column whose name starts with ">" is numeric. Each row is announced, and then written only if
 * there is room.
 */
#define ASSAY_DOC_TABLE(doc, ...) assay_doc_table(doc, (const char *const[]){ __VA_ARGS__, NULL })
void assay_doc_table(assay_document *doc, const char *const *names);
bool assay_doc_has_room(assay_document *doc);
#define ASSAY_DOC_ROW(doc, ...) assay_doc_row(doc, (assay_cell[]){ __VA_ARGS__ })
void assay_doc_row(assay_document *doc, const assay_cell *cells);
void assay_doc_end_table(assay_document *doc);

/* Cells that several reports have. */
assay_cell assay_doc_device_cell(assay_document *doc, const json_t *record);
assay_cell assay_doc_case_cell(assay_document *doc, const json_t *record);
assay_cell assay_doc_row_cell(assay_document *doc, const json_t *record); /* with rank and peer */
assay_cell assay_doc_rate_cell(assay_document *doc, const json_t *record, const char *key,
                               const json_t *with_unit);
assay_cell assay_doc_bar_cell(assay_document *doc, double fraction);
assay_cell assay_doc_share_cell(assay_document *doc, const json_t *about, double median,
                                double limit);

/* `bins` reach from `least` to `most`. The picture takes in `mark` too, unless that is NaN. */
assay_cell assay_doc_bins_cell(assay_document *doc, const size_t *bins, double least, double most,
                               double median, double mark);
void assay_bins_add(size_t *bins, double value, double least, double most);

#endif
