/* What of a ledger still holds. These complete it, in this order, once all is read. */
#ifndef ASSAY_ANALYSIS_STANDING_H
#define ASSAY_ANALYSIS_STANDING_H

#include "analysis/ledger.h"

/* Puts a link's row at its far end too, and a failure with its culprit. */
void assay_ledger_share_rows(assay_ledger *ledger);

/* Marks the rows, and drops the faults, that a later run of the device has measured again. */
void assay_ledger_supersede(assay_ledger *ledger);

/* Follows each host from run to run: sets each visit's `fate`, and the ledger's `problems`. */
void assay_ledger_follow_hosts(assay_ledger *ledger);

#endif
