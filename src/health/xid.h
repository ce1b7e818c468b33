/* NVIDIA's Xid events, classed by the immediate action in docs.nvidia.com/deploy/xid-errors. */
#pragma once

#include "health/rules.h"

typedef struct {
    assay_rule_id rule;
    const char *meaning;
    const char *action; /* NULL for the rule's own */
} assay_xid;

assay_xid assay_xid_of(int64_t number);
