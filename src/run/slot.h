/*
 * What supervisor.c and slot.c share. slot.c takes one device's worker through a result, and
 * supervisor.c decides when each takes its next step.
 */
#pragma once

#include "common/signals.h"
#include "common/subprocess.h"
#include "run/protocol.h"
#include "run/turns.h"

/* A device and its worker. Slots that run at once go through each result together. */
struct slot {
    const assay_listed_device *device;
    const assay_listed_device *peer; /* in this result, or NULL */
    assay_process process;
    char *dump_directory;
    enum {
        IDLE,
        OPENING,
        PREPARING,
        READY,
        RUNNING,
        SAMPLED, /* it waits with its check, which loads the host, until the others have sampled */
        CHECKING
    } state;
    assay_prepare_msg prepare;
    assay_prepare_msg next; /* to work on during the samples; it has no case if nothing is */
    assay_plan plan;
    double left_s;   /* of the result's timeout; waiting for other slots does not use it up */
    double silent_s; /* since the worker was last heard from, or asked anything */
    const char *first_error; /* of a result that is being tried again; else NULL */
    bool confirming;         /* a slow result is being measured once more */
    bool spent;              /* it takes part in no further round */
    bool has_worked;         /* in this round; if not, it has nothing left to do */
    bool resting;            /* nor in this one */
    bool lost;               /* every further result is an error... */
    assay_err reason;        /* ...for this reason */
};

struct batch {
    const assay_run_config *config;
    const assay_run_callbacks *callbacks;
    struct slot *slots;
    size_t count;
    uint64_t round;
    assay_turn *turns[ASSAY_TURN_KINDS];    /* of each slot */
    unsigned turn_counts[ASSAY_TURN_KINDS]; /* the same on all ranks */
    assay_turn_kind turn_kind;              /* of this result */
    assay_block_store store, next_store;    /* of this result, and of the one after it */
    bool started;                           /* the slots have passed the gate of this result */
    bool halted; /* no further result is run, but the other ranks are still met */
};

static inline bool stopping(const struct batch *batch)
{
    return batch->halted || batch->config->control->broken || assay_stop_signal();
}

static inline bool busy(const struct slot *slot)
{
    return slot->state != IDLE && slot->state != READY && slot->state != SAMPLED;
}

/* Starts the slot's planned result, in a new worker if it has none. */
void assay_slot_begin(struct batch *batch, struct slot *slot);

/* Lets a slot that is READY take its samples, or one that has SAMPLED check them. */
void assay_slot_go(struct slot *slot);

/* Handles what a busy slot's worker has sent, and its death or its time-out. */
void assay_slot_attend(struct batch *batch, struct slot *slot);
