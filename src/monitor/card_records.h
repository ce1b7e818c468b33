/* Turns what a monitor has surveyed of a card into records. */
#pragma once

#include "monitor/survey.h"
#include "results/field.h"

/* Adds to a device's record what only its monitor knows. */
void assay_card_facts_describe(const assay_card_facts *facts, assay_device *device);

/* Returns the card's entry in a `node` record. */
assay_gpu_state assay_card_gpu_state(const assay_surveyed_card *card, bool with_sensors);

/* Returns the `health` record of a card at one moment. `state` is NULL if it is lost. */
assay_health assay_card_health(assay_arena *arena, const assay_card_state *state, bool is_amd);
