/* NVIDIA's Xid events, classed by the immediate action in docs.nvidia.com/deploy/xid-errors. */
#pragma once

#include "health/rules.h"

/* The driver logs this when the recovery action that it asks for changes. */
#define ASSAY_XID_RECOVERY_ACTION 154

typedef struct {
    assay_rule_id rule;
    const char *meaning;
    const char *action; /* NULL for the rule's own */
} assay_xid;

assay_xid assay_xid_of(int64_t number);

/* Does so for an Xid in the kernel's log, whose line may say that it is not fatal. */
assay_xid assay_logged_xid(const assay_log_event *event);

/* Returns what tells a logged event from all others, however often it is read. */
const char *assay_event_id(const assay_node *node, const assay_log_event *event);
