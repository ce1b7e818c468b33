/* The table of `assay doctor`, which `assay show` prints too. */
#ifndef ASSAY_OUTPUT_TEXT_DOCTOR_H
#define ASSAY_OUTPUT_TEXT_DOCTOR_H

#include <jansson.h>
#include <stdbool.h>

/* Prints a record's part of the table, if any. `quiet` leaves out the steps that are fine. */
void assay_steps_print(const json_t *record, bool quiet);

#endif
