/*
 * Decides which devices run at once, and where those take turns so as not to measure each other.
 * Turns hold within one process, and among the ranks of one host. doc/topology.md has the rules.
 */
#pragma once

#include "run/config.h"

/* What the devices that take turns in a case would otherwise share. */
typedef enum {
    ASSAY_TURNS_NONE,
    ASSAY_TURNS_LINK, /* a link on the way to the host's memory */
    ASSAY_TURNS_HOST, /* all devices of a host take turns */
    ASSAY_TURN_KINDS
} assay_turn_kind;

/* One device's place among those that it takes turns with. */
typedef struct {
    unsigned place;   /* from 0; the devices with the same place run at once */
    unsigned sharers; /* the devices that take these turns, itself included */
} assay_turn;

/* Whether a device may run at once with `count` others. */
bool assay_may_join(const assay_run_config *config, const assay_listed_device *const *others,
                    size_t count, const assay_listed_device *device);

assay_turn_kind assay_case_turn_kind(const assay_run_config *config, size_t choice);

/*
 * Gives a turn to each of the devices that this rank runs at once, and returns how many turns the
 * whole job needs. All ranks call it, also with no device. `max_count` is the most that any has.
 */
unsigned assay_assign_turns(const assay_run_config *config, assay_turn_kind kind,
                            const assay_listed_device *const *devices, size_t count,
                            size_t max_count, assay_turn *turns);

/* Returns the note for a result that was measured in a turn on a link; "" if it had no sharer. */
const char *assay_turn_note(assay_turn turn);
