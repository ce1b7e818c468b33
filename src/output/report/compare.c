/* The report of assay compare. */
#include <inttypes.h>
#include <math.h>

#include "analysis/config_diff.h"
#include "common/util.h"
#include "output/report/sections.h"

#define FULL_SCALE 0.15 /* of a change's picture */

typedef ASSAY_MAP(const assay_pool *) slower_pools; /* by model, back end and workload */

static assay_cell side_cell(const assay_change_side *side, const char *unit)
{
    if (!isnan(side->median))
        return assay_figure_cell(side->median, unit);
    return (assay_cell){ side->status ? assay_enum_word(assay_status_words, side->status) : "-",
                         .tone = ASSAY_TONE_FAINT };
}

static assay_cell interval_cell(double change, double low, double high, assay_tone tone)
{
    if (!isfinite(change + low + high))
        return (assay_cell){ 0 };
    return (assay_cell){ assay_internf("%s to %s", assay_doc_percent(low, true),
                                       assay_doc_percent(high, true)),
                         .tone = tone,
                         .glyph = ASSAY_GLYPH_RANGE,
                         .value = change / FULL_SCALE,
                         .low = low / FULL_SCALE,
                         .high = high / FULL_SCALE };
}

static void write_change(assay_document *doc, const assay_change *change, bool with_device)
{
    assay_cell verdict = assay_verdict_cell(assay_change_words, change->verdict);
    assay_cell cells[] = {
        assay_device_cell(change->device.id),
        assay_placed_workload_cell(change->workload, -1, change->peer),
        side_cell(&change->a, change->workload->unit),
        side_cell(&change->b, change->workload->unit),
        { assay_doc_percent(change->change, true), .tone = verdict.tone },
        interval_cell(change->change, change->low, change->high, verdict.tone),
        { verdict.text, change->text, .tone = verdict.tone },
    };

    assay_doc_row(doc, cells + !with_device);
}

static void write_pool(assay_document *doc, const assay_pool *pool)
{
    assay_cell verdict = assay_verdict_cell(assay_change_words, pool->verdict);

    ASSAY_DOC_ROW(doc, { .text = assay_describe_model(pool->name, pool->backend) },
                  assay_workload_cell(pool->workload),
                  { .text = assay_internf("%" PRId64 " of %" PRId64, pool->slower, pool->count) },
                  { assay_doc_percent(pool->change, true), .tone = verdict.tone },
                  interval_cell(pool->change, pool->low, pool->high, verdict.tone), verdict);
}

/* The cases that are slower come first. */
static void write_pools(assay_document *doc, const assay_db_run *analysis)
{
    assay_doc_section(doc, "Over all devices of a model", NULL);
    ASSAY_DOC_TABLE(doc, "Model", "Case", ">Slower", ">Median change", "95% interval", "Verdict");
    for (int slower = 1; slower >= (doc->length == ASSAY_FAULTS_ONLY); slower--) {
        ASSAY_EACH_RECORD (pool, assay_pool, analysis) {
            if ((pool->verdict == ASSAY_CHANGE_SLOWER) == slower && assay_doc_has_room(doc))
                write_pool(doc, pool);
        }
    }
    assay_doc_end_table(doc);
}

static const char *side_text(const assay_pair_side *side)
{
    if (!*side->device)
        return "absent";
    return ASSAY_DOC_JOIN(side->device, side->started, assay_doc_labelled("tag", side->tag));
}

/* The changes are in the order of their pairs; `next` is where those not yet written start. */
static void write_pair(assay_document *doc, const assay_db_run *analysis, const assay_pair *pair,
                       size_t *next)
{
    const assay_change *change;

    assay_doc_subsection(doc, assay_describe_model(pair->device.name, pair->device.backend));
    assay_doc_paragraph(doc, assay_internf("A: %s", side_text(&pair->a)));
    assay_doc_paragraph(doc, assay_internf("B: %s", side_text(&pair->b)));
    assay_doc_paragraph(
        doc, assay_doc_labelled("What differs:", assay_describe_differences(&pair->differences)));
    ASSAY_DOC_TABLE(doc, "Case", ">A", ">B", ">Change", "95% interval", "Verdict");
    while ((change = ASSAY_NEXT_RECORD(assay_change, analysis, next)) &&
           assay_equal(change->device.id, pair->device.id)) {
        if (assay_doc_has_room(doc))
            write_change(doc, change, false);
        ++*next;
    }
    assay_doc_end_table(doc);
}

/* Whether a pool's line says all of a change: the pool is slower, and the device not far more so.
 */
static bool is_in_pool(const slower_pools *pools, const assay_change *change)
{
    const assay_pool **pool =
        ASSAY_MAP_FIND(*pools, change->device.name, change->device.backend, change->workload->key);

    return pool && change->verdict == ASSAY_CHANGE_SLOWER &&
           change->change >= (*pool)->change - 2 * (change->high - change->change);
}

static void write_changes(assay_document *doc, const assay_db_run *analysis, const char *title,
                          bool faults)
{
    slower_pools pools = { 0 };

    ASSAY_EACH_RECORD (pool, assay_pool, analysis) {
        if (pool->verdict == ASSAY_CHANGE_SLOWER)
            *ASSAY_MAP_ENSURE(&doc->arena, pools, pool->name, pool->backend, pool->workload->key) =
                pool;
    }
    assay_doc_section(doc, title, NULL);
    ASSAY_DOC_TABLE(doc, "Device", "Case", ">A", ">B", ">Change", "95% interval", "Verdict");
    ASSAY_EACH_RECORD (change, assay_change, analysis) {
        if (change->fault == faults && change->verdict != ASSAY_CHANGE_SAME &&
            change->verdict != ASSAY_CHANGE_UNDECIDED && !is_in_pool(&pools, change) &&
            assay_doc_has_room(doc))
            write_change(doc, change, true);
    }
    assay_doc_end_table(doc);
}

static void write_differences(assay_document *doc, const assay_db_run *analysis)
{
    assay_tally differences = { 0 };

    ASSAY_EACH_RECORD (pair, assay_pair, analysis) {
        const char *text = !*pair->a.device   ? "only in B"
                           : !*pair->b.device ? "only in A"
                                              : assay_describe_differences(&pair->differences);

        assay_tally_add(&doc->arena, &differences, *text ? text : "nothing");
    }
    assay_doc_section(doc, "What differs between the runs", NULL);
    ASSAY_DOC_TABLE(doc, ">Devices", "Difference");
    ASSAY_EACH_VALUE (entry, differences)
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, { .text = assay_internf("%zu", entry->count) },
                          { .text = entry->name });
    assay_doc_end_table(doc);
}

void assay_doc_compare(assay_document *doc, const assay_db_run *analysis)
{
    size_t pairs = 0, next = 0;

    ASSAY_EACH_RECORD (pair, assay_pair, analysis)
        pairs++;
    write_pools(doc, analysis);
    assay_doc_notices(doc, analysis);
    if (pairs <= ASSAY_MAX_IN_DETAIL && doc->length != ASSAY_FAULTS_ONLY) {
        assay_doc_section(doc, "From A to B", NULL);
        ASSAY_EACH_RECORD (pair, assay_pair, analysis)
            write_pair(doc, analysis, pair, &next);
        return;
    }
    write_changes(doc, analysis, "Slower, or newly failed", true);
    if (doc->length == ASSAY_FAULTS_ONLY)
        return;
    write_differences(doc, analysis);
    write_changes(doc, analysis, "Other changes", false);
}
