/* The report of assay screen. */
#include <inttypes.h>
#include <math.h>

#include "common/util.h"
#include "output/report/sections.h"

#define MAX_EXPLAINED 50 /* failed devices, whose every issue is listed */

static void write_failed_devices(assay_document *doc, const assay_db_run *analysis)
{
    assay_doc_section(doc, "Suspects, worst first", NULL);
    ASSAY_DOC_TABLE(doc, "Device", ">Shortfall", "Cause");
    ASSAY_EACH_RECORD (screened, assay_screened, analysis) {
        bool slow = screened->issues.count && !isnan(screened->issues.items[0].shortfall);

        if (screened->fault && assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, assay_device_cell(screened->device.id),
                          { slow ? assay_doc_percent(screened->shortfall, false) : "-",
                            .tone = ASSAY_TONE_BAD },
                          { .text = screened->cause });
    }
    assay_doc_end_table(doc);
}

static void write_requirements(assay_document *doc, const assay_summary *summary)
{
    assay_doc_section(doc, "Requirements", NULL);
    ASSAY_DOC_TABLE(doc, "Requirement", ">Met by", ">Worst", "Of peak");
    ASSAY_EACH (term, summary->terms) {
        uint64_t met = assay_count_or_zero(term->met), asked = assay_count_or_zero(term->asked);

        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, { .text = term->text },
                          { assay_internf("%" PRIu64 " of %" PRIu64, met, asked),
                            .tone = met < asked ? ASSAY_TONE_BAD : ASSAY_TONE_GOOD },
                          assay_figure_cell(term->worst, term->unit),
                          assay_share_cell(term->better, term->worst, term->peak));
    }
    assay_doc_end_table(doc);
}

static void write_cohort(assay_document *doc, const assay_cohort *cohort)
{
    size_t bins[ASSAY_BINS] = { 0 };

    for (size_t i = 0; i < assay_min(cohort->bins.count, ASSAY_BINS); i++)
        bins[i] = assay_count_or_zero(cohort->bins.items[i]);
    ASSAY_DOC_ROW(
        doc, assay_workload_cell(cohort->workload),
        { assay_doc_integer(cohort->count),
          .detail = cohort->failed > 0 ? assay_internf("%" PRId64 " failed", cohort->failed) : "" },
        assay_figure_cell(cohort->median, cohort->workload->unit),
        { .text = assay_doc_percent(cohort->sigma, false) },
        assay_histogram_cell(bins, cohort->min, cohort->max, cohort->median, cohort->cutoff),
        assay_figure_cell(cohort->cutoff, ""),
        assay_share_cell(cohort->workload->better, cohort->median, cohort->peak));
}

static void write_cohorts(assay_document *doc, const assay_db_run *analysis)
{
    const char *present = "";

    assay_doc_section(doc, "Distributions",
                      "Devices of one model, back end and work. One beyond the cutoff is a suspect "
                      "by that case alone.");
    ASSAY_DOC_TABLE(doc, "Case", ">Devices", ">Median", ">Deviation", "Spread", ">Cutoff",
                    "Of peak");
    ASSAY_EACH_RECORD (cohort, assay_cohort, analysis) {
        const char *model = assay_describe_model(cohort->name, cohort->backend);

        if (!assay_equal(model, present)) {
            assay_doc_end_table(doc);
            assay_doc_subsection(doc, present = model);
        }
        if (assay_doc_has_room(doc))
            write_cohort(doc, cohort);
    }
    assay_doc_end_table(doc);
}

/* All that a vendor will ask for. */
static void write_issues(assay_document *doc, const assay_screened *s)
{
    assay_doc_subsection(doc, s->device.id);
    assay_doc_paragraph(doc, ASSAY_DOC_JOIN(s->device.name, assay_doc_labelled("serial", s->serial),
                                            assay_doc_labelled("PCI", s->device.pci), s->link,
                                            assay_doc_labelled("driver", s->driver),
                                            assay_doc_labelled("VBIOS", s->firmware),
                                            assay_doc_labelled("measured", s->time),
                                            assay_doc_labelled("in run", s->measured_in)));
    ASSAY_DOC_TABLE(doc, "Kind", "Finding");
    ASSAY_EACH (issue, s->issues)
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, { .text = assay_enum_word(assay_issue_words, issue->kind) },
                          { issue->text, .detail = assay_describe_workload(issue->workload) });
    assay_doc_end_table(doc);
}

void assay_doc_screen(assay_document *doc, const assay_db_run *analysis)
{
    const assay_summary *summary = ASSAY_NEXT_RECORD(assay_summary, analysis, &(size_t){ 0 });
    size_t explained = 0;

    assay_doc_notices(doc, analysis);
    if (summary && doc->length != ASSAY_FAULTS_ONLY)
        write_requirements(doc, summary);
    if (doc->length != ASSAY_IN_FULL)
        return;
    write_failed_devices(doc, analysis);
    write_cohorts(doc, analysis);
    assay_doc_section(doc, "The worst suspects in full", NULL);
    ASSAY_EACH_RECORD (screened, assay_screened, analysis)
        if (screened->fault && explained++ < MAX_EXPLAINED)
            write_issues(doc, screened);
}
