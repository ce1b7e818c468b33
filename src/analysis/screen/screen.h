/* assay screen: finds the devices, links and hosts that stand out, or miss a requirement. */
#pragma once

#include "analysis/findings.h"
#include "analysis/screen/properties.h"

/* The rate that each device, or each link, must reach in one case. */
typedef struct {
    const char *benchmark, *case_name;
    double value; /* in the case's unit, or as a fraction of the peak */
    bool is_share;
    size_t group; /* above 0, and the same, for the several cases that one name selects */
} assay_requirement;

/* What a fleet must meet. It starts zeroed, and is freed by freeing its arena. */
typedef struct {
    assay_arena arena;
    ASSAY_LIST(assay_requirement) rates;
    ASSAY_LIST(assay_condition) conditions;
    ASSAY_LIST(assay_rule_id) forbidden; /* alerts that must be absent */
    bool uniform;
    uint64_t devices;  /* that there must be */
    assay_texts hosts; /* that must have reported, each once */
} assay_requirements;

/* Judges the database's runs by the policy that the findings have, and adds to the findings. */
void assay_screen(const assay_db *db, const assay_requirements *requirements, double threshold,
                  assay_findings *findings);

/*
 * Adds to a judgement of one node the alerts for what the database's runs do not meet, or do not
 * show. Call it after assay_judge, whose policy must have had the requirements' `uniform`.
 */
void assay_require_of_node(assay_judgement *judgement, const assay_db *db,
                           const assay_requirements *requirements);
