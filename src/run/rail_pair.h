/* Measures one pair of the rail test, so that whatever befalls it leaves the other pairs alone. */
#pragma once

#include "measure/measurement.h"

/*
 * Both ends call these. The measurement's team is an open pair (mpi/pair.h), and `whole` is the
 * job's, all of whose ranks pass one barrier meanwhile.
 */

/* Returns this end's result. The pair is closed by then, and the two may yet disagree. */
assay_result_msg *assay_rail_pair_measure(assay_measurement *measurement, const assay_team *whole);

/*
 * Gives the lower rank's result the routes of both ends, and the other's error if that says more.
 * The higher rank calls it once its own result has its sensors. `rails` are this end's and the
 * other's.
 */
void assay_rail_pair_combine(assay_measurement *measurement, const assay_team *whole,
                             const int rails[2], assay_result *result);
