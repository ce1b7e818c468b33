/* Lays out the results that run/node.c measures: which cards run each step of a case, and with
 * whom. */
#pragma once

#include "run/config.h"
#include "run/node_worker.h"

#define ASSAY_NODE_BACKEND "cuda" /* the only one whose devices reach each other */

/* A card that CUDA shows. A peer need not be among the selected. */
typedef struct {
    const assay_listed_device *device;
    int place; /* among the worker's open cards; -1 if it is not open */
    bool lost; /* it did not open, for `reason` */
    assay_err reason;
} assay_node_card;

typedef struct {
    assay_node_card *items; /* in the back end's order; to free() */
    size_t count;
} assay_node_cards;

/* One step of a case, on the cards that run it at once: a card with its peer, or all selected. */
typedef struct {
    assay_prepare_msg prepare;
    bool by_default;
    size_t count;
    assay_node_card **cards, **peers; /* of each member; a peer may be NULL */
    assay_group_member *members;
    assay_group_plans made;
    assay_arena arena;

    /* The rest is for its supervisor. */
    assay_result_msg **results; /* of each member; NULL where there is none */
    assay_group_step step;      /* the worker's latest */
    double left_s, silent_s;
    bool opening;
} assay_node_work;

static inline bool assay_node_work_is_joint(const assay_node_work *work)
{
    return assay_case_is_joint(work->prepare.request.bench);
}

assay_node_cards assay_node_cards_of(const assay_run_config *config);

typedef int assay_work_visitor(void *context, assay_node_work *work, assay_err *err);

/* Plans each piece of work in turn, and lends it to `visit`. It stops at the first failure. */
int assay_node_visit_work(const assay_run_config *config, assay_node_cards cards,
                          assay_work_visitor *visit, void *context, assay_err *err);
