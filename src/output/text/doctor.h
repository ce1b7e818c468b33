/* The table of `assay doctor`, which `assay show` prints too. */
#pragma once

#include "results/field.h"

/* Returns the heading of a step's line, interned: "cuda library", "cuda:0 vecadd". */
const char *assay_step_label(const assay_step *step);

/* Prints a record's part of the table, if any. `quiet` leaves out the steps that are fine. */
void assay_steps_print(const assay_record *record, bool quiet);
