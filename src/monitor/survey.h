/*
 * Reads all of a vendor's cards once, and at once, in a worker: a card that hangs costs only its
 * own reading. It opens no context, and so takes no memory on any card.
 */
#pragma once

#include "common/containers.h"
#include "common/subprocess.h"
#include "monitor/monitor_kind.h"
#include "monitor/poller.h"

/* The parts of a survey that may be left out, as they take longer. */
enum {
    ASSAY_SURVEY_SENSORS = 1, /* with the errors of the links */
    ASSAY_SURVEY_INFOROM = 2
};

/* All that a monitor reports of one card: the body of ASSAY_MSG_SURVEYED. */
typedef struct {
    size_t place;
    bool answered;     /* the rest is zero unless it did */
    assay_err trouble; /* why it could not be opened; its text is empty if it was */
    assay_card_identity identity;
    assay_card_facts facts;
    assay_card_details details;
    assay_card_state state;
    /* The rest is read only with ASSAY_SURVEY_SENSORS. The throttle reasons are those that lasted.
     */
    assay_reading reading;
    assay_card_use use;
} assay_surveyed_card;

typedef struct {
    assay_monitor_kind kind;
    assay_process process;
    assay_err trouble; /* why no card, or not every card, was read; its text is empty otherwise */
    bool timed_out;
    ASSAY_LIST(assay_surveyed_card) cards;
} assay_survey;

/* Starts the worker. With no `ids`, the monitor lists its own cards. */
void assay_survey_start(assay_survey *survey, assay_monitor_kind kind, const assay_texts *ids,
                        unsigned parts);

/* Collects what the worker has read by `until_s`, and ends it. */
void assay_survey_finish(assay_survey *survey, assay_arena *arena, double until_s);

/* Serves ASSAY_MSG_SURVEY through that module. */
void assay_survey_serve(assay_channel *channel, const char *module, const assay_message *request);
