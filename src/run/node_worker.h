/*
 * The worker's side of the cases that have a node's cards to themselves; run/node.c is the other.
 *
 * ADD_CARD opens a card, which stays open and is known by its place in the order of opening. GROUP
 * names the members of the next PREPARE. While it measures, the worker sends a HEARTBEAT with an
 * assay_group_step before each step, and a RESULT is that of the member in the latest of those. No
 * further result follows one that is neither passed nor wrong.
 */
#pragma once

#include "measure/group.h"
#include "run/protocol.h"

/* The body of ASSAY_MSG_GROUP is an array of these. */
typedef struct {
    int card, peer; /* places; the peer's is -1 for none */
    assay_member identity;
} assay_group_member;

/* A group's plans, which point into the struct's other lists. */
typedef struct {
    assay_plan *plans;
    assay_team *teams;
    assay_member *identities;
    size_t count;
} assay_group_plans;

/* Makes a plan for each member, whose devices are `infos`. Free them even after a failure. */
int assay_group_plans_make(assay_group_plans *made, assay_request request,
                           const assay_group_member *members, const assay_info *const *infos,
                           size_t count, assay_err *err);
void assay_group_plans_free(assay_group_plans *made);

/* Serves a worker from its first ADD_CARD, which is `first`, until its channel closes. */
void assay_node_worker_serve(assay_channel *channel, const char *backend_name,
                             const assay_message *first);
