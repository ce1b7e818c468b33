/* The report of assay screen. */
#include <math.h>
#include <string.h>

#include "output/report/sections.h"
#include "results/json.h"

#define MAX_EXPLAINED 50 /* suspects, whose every flaw is listed */

static void write_suspects(assay_document *doc, const json_t *devices)
{
    const json_t *device;

    assay_doc_section(doc, "Suspects, worst first", NULL);
    ASSAY_DOC_TABLE(doc, "Device", ">Shortfall", "Cause");
    ASSAY_JSON_EACH (device, devices) {
        bool slow = json_object_get(json_array_get(json_object_get(device, "flaws"), 0),
                                    "shortfall") != NULL;

        if (assay_is_fault(device) && assay_doc_has_room(doc))
            ASSAY_DOC_ROW(
                doc, assay_doc_device_cell(doc, device),
                { slow ? assay_doc_percent(doc, assay_number_or_nan(device, "shortfall"), false)
                       : "-",
                  .tone = ASSAY_TONE_BAD },
                { .text = assay_record_text(device, "cause") });
    }
    assay_doc_end_table(doc);
}

static void write_terms(assay_document *doc, const json_t *summary)
{
    const json_t *term;

    assay_doc_section(doc, "Contract", NULL);
    ASSAY_DOC_TABLE(doc, "Term", ">Met by", ">Worst", "Of limit");
    ASSAY_JSON_EACH (term, json_object_get(summary, "terms")) {
        double asked = assay_record_number(term, "asked"), met = assay_record_number(term, "met");

        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, { .text = assay_record_text(term, "text") },
                          { assay_doc_text(doc, "%.0f of %.0f", met, asked),
                            .tone = met < asked ? ASSAY_TONE_BAD : ASSAY_TONE_GOOD },
                          assay_doc_rate_cell(doc, term, "worst", term),
                          assay_doc_share_cell(doc, term, assay_number_or_nan(term, "worst"),
                                               assay_number_or_nan(term, "limit")));
    }
    assay_doc_end_table(doc);
}

static void write_cohort(assay_document *doc, const json_t *cohort)
{
    size_t bins[ASSAY_BINS];
    double median = assay_number_or_nan(cohort, "median"),
           failed = assay_record_number(cohort, "failed");

    for (size_t i = 0; i < ASSAY_BINS; i++)
        bins[i] = (size_t)fmin(
            fmax(json_number_value(json_array_get(json_object_get(cohort, "bins"), i)), 0), 1e15);
    ASSAY_DOC_ROW(doc, assay_doc_case_cell(doc, cohort),
                  { .text = assay_doc_value(doc, "", cohort, "count"),
                    .detail = failed > 0 ? assay_doc_text(doc, "%g failed", failed) : "" },
                  assay_doc_rate_cell(doc, cohort, "median", cohort),
                  { .text = assay_doc_percent(doc, assay_number_or_nan(cohort, "sigma"), false) },
                  assay_doc_bins_cell(doc, bins, assay_number_or_nan(cohort, "least"),
                                      assay_number_or_nan(cohort, "most"), median,
                                      assay_number_or_nan(cohort, "cutoff")),
                  { .text = assay_doc_figure(doc, assay_number_or_nan(cohort, "cutoff"), "") },
                  assay_doc_share_cell(doc, cohort, median, assay_number_or_nan(cohort, "limit")));
}

static void write_cohorts(assay_document *doc, const json_t *cohorts)
{
    const char *present = "";
    const json_t *cohort;

    assay_doc_section(doc, "Distributions",
                      "Devices of one model, back end and work. One beyond the cutoff is a suspect "
                      "by that case alone.");
    ASSAY_DOC_TABLE(doc, "Case", ">Devices", ">Median", ">Deviation", "Spread", ">Cutoff",
                    "Of limit");
    ASSAY_JSON_EACH (cohort, cohorts) {
        const char *model = assay_doc_keep(doc, assay_json_model_text(cohort));

        if (strcmp(model, present) != 0) {
            assay_doc_end_table(doc);
            assay_doc_subsection(doc, present = model);
        }
        if (assay_doc_has_room(doc))
            write_cohort(doc, cohort);
    }
    assay_doc_end_table(doc);
}

/* All that a vendor will ask for. */
static void write_flaws(assay_document *doc, const json_t *devices)
{
    const json_t *device, *flaw;

    assay_doc_section(doc, "The worst suspects in full", NULL);
    ASSAY_JSON_EACH (device, devices) {
        if (device_at == MAX_EXPLAINED || !assay_is_fault(device))
            break;
        assay_doc_subsection(doc, assay_record_text(device, "device"));
        assay_doc_paragraph(doc, ASSAY_DOC_FACTS(doc, device, "", "name", "serial ", "serial",
                                                 "PCI ", "pci", "", "link", "driver ", "driver",
                                                 "firmware ", "firmware", "measured ", "time",
                                                 "in run ", "measured_in"));
        ASSAY_DOC_TABLE(doc, "Kind", "Flaw");
        ASSAY_JSON_EACH (flaw, json_object_get(device, "flaws")) {
            if (assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc, { .text = assay_record_text(flaw, "kind") },
                              { .text = assay_record_text(flaw, "text"),
                                .detail = assay_doc_keep(doc, assay_json_work_text(flaw)) });
        }
        assay_doc_end_table(doc);
    }
}

void assay_doc_screen(assay_document *doc, const json_t *analysis)
{
    write_suspects(doc, assay_findings(analysis, "screened"));
    assay_doc_notices(doc, analysis);
    if (doc->length != ASSAY_FAULTS_ONLY)
        write_terms(doc, json_array_get(assay_findings(analysis, "summary"), 0));
    if (doc->length != ASSAY_IN_FULL)
        return;
    write_cohorts(doc, assay_findings(analysis, "cohort"));
    write_flaws(doc, assay_findings(analysis, "screened"));
}
