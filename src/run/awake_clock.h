/* A clock that stands still while the process is stopped or frozen, as a suspended job is. */
#pragma once

/* Starts the thread that notices such a pause. Until then, the clock is assay_now_s's. */
void assay_awake_clock_start(void);

/* Returns assay_now_s, less the pauses of over half a second. */
double assay_awake_s(void);
