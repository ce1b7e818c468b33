/* How a card fared while a row was timed, and what that says of its speed. */
#ifndef ASSAY_MONITOR_TELEMETRY_H
#define ASSAY_MONITOR_TELEMETRY_H

#include "monitor/poller_client.h"

/* All zero without a monitor; any number is 0 where it is unknown. */
typedef struct {
    bool watched;
    size_t readings;
    assay_card_facts facts;
    double clock_mhz, memory_clock_mhz, power_w; /* means */
    double temperature_c, memory_temperature_c;  /* the highest */
    unsigned held;                               /* in a quarter of the readings or more */
    unsigned generation, width;                  /* the best, as an idle link may slow down */
    unsigned others, drawing;                    /* processes that are not assay's */
    int64_t replays;                             /* since the row before */
} assay_telemetry;

/* From the readings between two times. `own` is how many of assay's processes are on the card. */
assay_telemetry assay_telemetry_of(const assay_monitored_gpu *card, double from_s, double until_s,
                                   unsigned own);

/* A record's `sensors`; NULL if there was no reading. */
json_t *assay_telemetry_json(const assay_telemetry *conditions);

/* Whether only the power limit that the card came with holds its clock: the sign of a heavy load.
 */
bool assay_is_merely_capped(const assay_telemetry *conditions);

/* These append a clause to a cause, if they find one. A cause starts empty. */
void assay_cause_add(assay_err *cause, const char *format, ...) ASSAY_PRINTF(2, 3);
/* `full_mhz` is the clock that was to be expected. */
void assay_cause_clocks(assay_err *cause, const assay_telemetry *conditions, double full_mhz);
/* The link that the card itself supports; 0 where unknown. */
void assay_cause_link(assay_err *cause, const assay_telemetry *conditions, unsigned generation,
                      unsigned width);
void assay_cause_others(assay_err *cause, const assay_telemetry *conditions);

/* If it is still empty, says that nothing was found, and what was looked at. */
void assay_cause_finish(assay_err *cause, const assay_telemetry *conditions);

#endif
