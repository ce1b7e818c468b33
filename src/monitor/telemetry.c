#include "monitor/telemetry.h"

#include <math.h>

#include "common/util.h"
#include "results/field.h"

#define COUNTED_WINDOW_S 4.0 /* from here on, the energy counter's steps matter 2.5% or less */
#define LAG_S 1.0
#define MIN_SLOWDOWNS 2 /* NVML may report one hardware slowdown as it changes the clock */
#define STEP_S 0.1      /* even the instant power is a mean over this long, and renewed as often */

typedef struct {
    double sum;
    size_t count;
} mean;

static void add(mean *m, double value)
{
    m->sum += value;
    m->count += value > 0;
}

static double value_of(mean m)
{
    return m.count ? m.sum / (double)m.count : 0;
}

static double mean_power_w(const assay_reading *first, const assay_reading *last)
{
    const assay_reading *from = first, *to = last;
    mean power = { 0 };

    /* Only some readings have the energy. */
    while (from < to && !(from->energy_j > 0))
        from++;
    while (to > from && !(to->energy_j > 0))
        to--;
    if (to->at_s - from->at_s >= COUNTED_WINDOW_S && to->energy_j > from->energy_j)
        return (to->energy_j - from->energy_j) / (to->at_s - from->at_s);
    for (const assay_reading *r = first; r <= last; r++) {
        if (r->at_s - first->at_s >= (r->power_lags ? LAG_S : STEP_S) ||
            (r == last && !r->power_lags))
            add(&power, r->power_w);
    }
    return value_of(power);
}

static void sum_up(assay_telemetry *telemetry, const assay_reading *first, unsigned own)
{
    mean clock = { 0 }, memory_clock = { 0 };
    size_t throttles[ASSAY_THROTTLE_REASONS] = { 0 };

    for (const assay_reading *r = first; r < first + telemetry->readings; r++) {
        add(&clock, r->clock_mhz);
        add(&memory_clock, r->memory_clock_mhz);
        telemetry->temperature_c = fmax(telemetry->temperature_c, r->temperature_c);
        telemetry->memory_temperature_c =
            fmax(telemetry->memory_temperature_c, r->memory_temperature_c);
        telemetry->generation = (unsigned)assay_max(telemetry->generation, r->generation);
        telemetry->width = (unsigned)assay_max(telemetry->width, r->width);
        telemetry->other_procs = (unsigned)assay_max(telemetry->other_procs,
                                                     r->processes - assay_min(r->processes, own));
        for (unsigned i = 0; i < ASSAY_THROTTLE_REASONS; i++)
            throttles[i] += r->throttled >> i & 1;
    }
    for (unsigned i = 0; i < ASSAY_THROTTLE_REASONS; i++)
        telemetry->throttled |= (unsigned)(4 * throttles[i] >= telemetry->readings) << i;
    telemetry->clock_mhz = value_of(clock);
    telemetry->memory_clock_mhz = value_of(memory_clock);
    telemetry->power_w = mean_power_w(first, first + telemetry->readings - 1);
}

/* The brake and the hardware's other slowdowns count however rare they are, in the warm-up too. */
static unsigned rare_throttles(const assay_readings *readings, assay_load_times load)
{
    unsigned throttled = 0, slowdowns = 0;

    ASSAY_EACH (r, *readings) {
        if (!(r->at_s >= load.busy_s && r->at_s <= load.until_s))
            continue;
        throttled |= r->throttled & ASSAY_THROTTLE_BRAKE;
        slowdowns += (r->throttled & (ASSAY_THROTTLE_HARDWARE | ASSAY_THROTTLE_HEAT)) ==
                     ASSAY_THROTTLE_HARDWARE;
    }
    return throttled | (slowdowns >= MIN_SLOWDOWNS ? ASSAY_THROTTLE_HARDWARE : 0);
}

/* The warm-up's last reading stands in, or else the next. Only one near the load has its clock. */
static void sum_up_nearest(assay_telemetry *telemetry, const assay_readings *all, size_t next,
                           assay_load_times load, unsigned own)
{
    bool earlier = next == all->count || (next && all->items[next - 1].at_s >= load.busy_s);
    const assay_reading *nearest = &all->items[next - earlier];

    telemetry->readings = 1;
    sum_up(telemetry, nearest, own);
    telemetry->power_w = 0;
    if (!(nearest->at_s >= load.busy_s && nearest->at_s <= load.until_s + STEP_S))
        telemetry->clock_mhz = telemetry->memory_clock_mhz = telemetry->generation = 0;
}

assay_telemetry assay_telemetry_of(const assay_monitored_gpu *card, assay_load_times load,
                                   unsigned own)
{
    const assay_readings *all = &card->readings;
    assay_telemetry telemetry = { true, card->kind, .facts = card->facts,
                                  .graphics_procs = card->latest.graphics_procs };
    size_t first = 0;

    if (card->replays_before >= 0)
        telemetry.replays = card->latest.counts[ASSAY_PCIE_REPLAYS] - card->replays_before;
    while (first < all->count && !(all->items[first].at_s >= load.from_s))
        first++;
    while (first + telemetry.readings < all->count &&
           all->items[first + telemetry.readings].at_s <= load.until_s)
        telemetry.readings++;
    if (telemetry.readings)
        sum_up(&telemetry, all->items + first, own);
    else if (all->count)
        sum_up_nearest(&telemetry, all, first, load, own);
    telemetry.throttled |= rare_throttles(all, load);
    if (card->was_in_use && !telemetry.other_procs) {
        telemetry.other_procs = 1;
        telemetry.earlier_use = card->use;
    }
    return telemetry;
}

/* A record has -1 for a value that is unknown. */
static int16_t rounded(double value)
{
    return (int16_t)(value > 0 ? lround(fmin(value, INT16_MAX)) : -1);
}

assay_sensors assay_telemetry_sensors(const assay_telemetry *telemetry)
{
    if (!telemetry->readings)
        return ASSAY_BLANK(assay_sensors);
    return (assay_sensors){
        .readings = (int32_t)telemetry->readings,
        .pcie_replays = telemetry->replays > 0
                            ? (int32_t)assay_min((uint64_t)telemetry->replays, INT32_MAX)
                            : -1,
        .throttled_by = telemetry->throttled,
        .clock_mhz = rounded(telemetry->clock_mhz),
        .memory_clock_mhz = rounded(telemetry->memory_clock_mhz),
        .power_w = rounded(telemetry->power_w),
        .temperature_c = rounded(telemetry->temperature_c),
        .link_generation = rounded(telemetry->generation),
        .link_width = rounded(telemetry->width),
        .other_processes = rounded(telemetry->other_procs),
    };
}
