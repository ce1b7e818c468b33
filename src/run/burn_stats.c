#include "run/burn_stats.h"

#include <math.h>

#include "common/util.h"
#include "results/json.h"

#define WINDOW_S 60.0
#define MIN_DROOP 0.03 /* that is worth a cause */
#define MAX_FINDS 64

/* A short burn compares its first and last thirds. */
static double window_s(const assay_burn_stats *endurance)
{
    return fmin(WINDOW_S, endurance->planned_s / 3);
}

static void add_stint(assay_phase_log *log, assay_burn_sample stint, double first_s)
{
    if (!log->first.count)
        log->first.since_s = stint.at_s;
    if (stint.at_s - log->first.since_s < first_s) {
        log->first.rate += stint.rate;
        log->first.clock_mhz += stint.conditions.clock_mhz;
        log->first.count++;
    } else {
        log->recent[log->later++ % ASSAY_RECENT] = stint;
    }
}

static void keep_finds(assay_burn_stats *endurance, const json_t *round)
{
    const json_t *finds = json_object_get(round, "finds");

    if (!endurance->finds)
        endurance->finds = json_array();
    for (size_t i = 0; i < json_array_size(finds); i++) {
        json_t *find;

        if (json_array_size(endurance->finds) == MAX_FINDS)
            return;
        find = json_copy(json_array_get(finds, i));
        ASSAY_COPY_KEYS(find, round, "case", "round", "elapsed_seconds");
        assay_record_set_time(find, "time");
        json_array_append_new(endurance->finds, find);
    }
}

void assay_burn_stats_fail(assay_burn_stats *endurance, const char *status, json_t *reason)
{
    if (endurance->status)
        return;
    endurance->status = status;
    endurance->reason = json_incref(reason);
}

static void note_status(assay_burn_stats *endurance, assay_phase_log *log, const json_t *row)
{
    static const char *const failures[] = { "wrong", "error", "timeout", "unsupported" };

    for (size_t i = 0; i < ASSAY_COUNT_OF(failures); i++) {
        if (!assay_record_is(row, "status", failures[i]))
            continue;
        log->failed = true;
        assay_burn_stats_fail(endurance, failures[i], json_object_get(row, "reason"));
    }
}

/* A card that is held from the start has no droop. */
static void note_holds(assay_burn_stats *endurance, const assay_telemetry *conditions)
{
    assay_err cause = { 0 };

    if (endurance->cause || !conditions->held || assay_is_merely_capped(conditions))
        return;
    assay_cause_clocks(&cause, conditions, endurance->full_mhz);
    if (*cause.text)
        endurance->cause = json_string(cause.text);
}

json_t *assay_burn_stats_add(assay_burn_stats *endurance, size_t phase, json_t *row,
                             const assay_telemetry *conditions, double elapsed_s)
{
    assay_phase_log *log = &endurance->phases[phase];
    const json_t *check = json_object_get(row, "check");
    json_t *finds = json_object_get(json_object_get(row, "answer"), "finds");
    json_t *round =
        json_pack("{sI sf}", "round", (json_int_t)++log->ended, "elapsed_seconds", elapsed_s);

    ASSAY_COPY_KEYS(round, row, "case", "params", "status", "reason", "unit", "median", "sensors");
    ASSAY_COPY_KEYS(round, check, "checked", "wrong");
    if (json_array_size(finds))
        json_object_set(round, "finds", finds);
    json_object_del(row, "answer");
    keep_finds(endurance, round);
    note_status(endurance, log, row);
    note_holds(endurance, conditions);
    if (assay_record_is(row, "status", "passed"))
        add_stint(log,
                  (assay_burn_sample){ elapsed_s, assay_record_number(row, "median"), *conditions },
                  window_s(endurance));
    log->checked += check != NULL;
    json_decref(log->latest);
    log->latest = json_incref(row);
    endurance->wrong += assay_record_number(check, "wrong");
    endurance->peak_temperature_c = fmax(endurance->peak_temperature_c, conditions->temperature_c);
    endurance->peak_power_w = fmax(endurance->peak_power_w, conditions->power_w);
    return round;
}

uint64_t assay_burn_stats_rounds(const assay_burn_stats *endurance)
{
    return assay_min(endurance->phases[0].checked, endurance->phases[1].checked);
}

static void explain(json_t *droop, const assay_phase_log *log, const assay_telemetry *last)
{
    assay_err cause = { 0 };

    assay_cause_others(&cause, last);
    assay_cause_clocks(&cause, last, log->first.clock_mhz / log->first.count);
    assay_cause_finish(&cause, last);
    assay_record_set_text(droop, "cause", cause.text);
}

/* NULL unless some phase passed after the first window. */
static json_t *droop_of(const assay_phase_log *log, double last_s)
{
    const assay_burn_sample *newest = &log->recent[(log->later - 1) % ASSAY_RECENT],
                            *slowest = newest;
    double first, last = 0, count = 0;
    json_t *droop;

    if (!log->later)
        return NULL;
    for (const assay_burn_sample *stint = log->recent;
         stint < log->recent + assay_min(log->later, ASSAY_RECENT); stint++) {
        if (newest->at_s - stint->at_s >= last_s)
            continue;
        last += stint->rate;
        count++;
        slowest = stint->rate < slowest->rate ? stint : slowest;
    }
    first = log->first.rate / log->first.count;
    last /= count;
    droop = json_pack("{sf sf sf}", "first", first, "last", last, "droop", 1 - last / first);
    ASSAY_COPY_KEYS(droop, log->latest, "case", "unit");
    if (1 - last / first >= MIN_DROOP)
        explain(droop, log, &slowest->conditions);
    return droop;
}

json_t *assay_burn_stats_summary(const assay_burn_stats *endurance, bool interrupted,
                                 double elapsed_s)
{
    uint64_t rounds = assay_burn_stats_rounds(endurance);
    const char *unfailed = interrupted || !rounds ? "interrupted" : "passed";
    json_t *droops = json_array();
    json_t *summary = json_pack(
        "{ss sO* sI sf sI sO* sf so}", "status", endurance->status ? endurance->status : unfailed,
        "reason", endurance->reason, "rounds", (json_int_t)rounds, "elapsed_seconds", elapsed_s,
        "wrong", (json_int_t)fmin(endurance->wrong, 0x1p62), "finds",
        json_array_size(endurance->finds) ? endurance->finds : NULL, "window_seconds",
        window_s(endurance), "droops", droops);

    for (const assay_phase_log *log = endurance->phases; log < endurance->phases + ASSAY_PHASES;
         log++) {
        json_t *droop = droop_of(log, window_s(endurance));

        if (log->checked)
            ASSAY_COPY_KEYS(summary, json_object_get(log->latest, "params"), "bytes");
        if (droop)
            json_array_append_new(droops, droop);
    }
    if (endurance->cause)
        json_object_set(summary, "cause", endurance->cause);
    if (endurance->peak_temperature_c > 0)
        assay_record_set_number(summary, "peak_temperature_c", endurance->peak_temperature_c);
    if (endurance->peak_power_w > 0)
        assay_record_set_number(summary, "peak_power_w", round(endurance->peak_power_w));
    return summary;
}

void assay_burn_stats_free(assay_burn_stats *endurance)
{
    for (size_t i = 0; i < ASSAY_PHASES; i++)
        json_decref(endurance->phases[i].latest);
    json_decref(endurance->reason);
    json_decref(endurance->finds);
    json_decref(endurance->cause);
}
