/* The parts of the table that are running text: its headers, and the lines under a result. */
#pragma once

#include <stdio.h>

#include "results/db.h"

/* Writes what was run, when and where. */
void assay_write_run_header(FILE *out, const assay_db_run *run);

/* Writes what a device is, beside the label by which the table refers to it. */
void assay_write_device_header(FILE *out, const char *label, const assay_device_run *entry);

/* Writes a link's far end, or how a cooperative result's time divides; nothing for other results.
 */
void assay_write_partners(FILE *out, const assay_result *result);

/* Writes the host's time beside the device's, if the result has it. */
void assay_write_host_time(FILE *out, const assay_result *result);

/* Writes what -v adds to a result. */
void assay_write_result_details(FILE *out, const assay_result *result);
