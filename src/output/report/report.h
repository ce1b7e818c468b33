/* The parts of the reports that the streaming table shows too, as plain text. */
#pragma once

#include "output/format.h"

/* Writes the findings of the printer's present run, which is an analysis. The alerts go with the
 * first report, before which `earlier_reports` is 0. */
void assay_report_findings_as_text(const assay_printer *printer, size_t earlier_reports);

/* Writes the present run's back ends side by side, if several reached the same hardware. */
void assay_report_backends_as_text(const assay_printer *printer);
