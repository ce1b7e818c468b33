/* The part of the judge that has the rules on a node's own links, and says whose fault a link is.
 */
#pragma once

#include "health/attribution.h"
#include "health/judge.h"

void assay_judge_node_links(assay_judgement *judgement);

/*
 * Fills in the subjects of an alert on a result that has a route, and returns their number. They
 * are the link's common end among `failures`, or both its ends; for a collective, the host.
 */
size_t assay_link_subjects(assay_subject about, const assay_result *result,
                           const assay_failures *failures, assay_subject subjects[2]);
