/* What check and accept hold a node to beyond the rules: --strict, --waive and --require. */
#pragma once

#include "analysis/screen/screen.h"
#include "common/options/option.h"

/* A policy starts zeroed. Its files are read once, since either may be standard input. */
typedef struct {
    assay_judgement waived; /* has the assay_policy, and owns its waivers */
    assay_requirements requirements;
    bool has_requirements;
} assay_node_policy;

/* `requirements` is the file of --require, or NULL. Free the policy after a failure too. */
int assay_node_policy_read(assay_node_policy *policy, const assay_shared *shared,
                           const char *requirements, assay_err *err);

/* Adds the alerts for the requirements that the live runs do not meet, once they are judged. */
void assay_node_policy_require(const assay_node_policy *policy, assay_judgement *judgement,
                               const assay_db *live);

void assay_node_policy_free(assay_node_policy *policy);
