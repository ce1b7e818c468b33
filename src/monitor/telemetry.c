#include "monitor/telemetry.h"

#include <math.h>
#include <stdarg.h>

#include "common/util.h"

#define COUNTED_WINDOW_S 4.0 /* from here on, the energy counter's steps matter 2.5% or less */
#define LAG_S 1.0
#define STEP_S 0.1 /* even the instant power is a mean over this long, and renewed as often */
#define FULL 0.97  /* of a clock: less than this is worth naming */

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
    mean power = { 0 };

    if (last->at_s - first->at_s >= COUNTED_WINDOW_S && first->energy_j > 0 &&
        last->energy_j > first->energy_j)
        return (last->energy_j - first->energy_j) / (last->at_s - first->at_s);
    for (const assay_reading *r = first; r <= last; r++) {
        if (r->at_s - first->at_s >= (r->power_lags ? LAG_S : STEP_S) ||
            (r == last && !r->power_lags))
            add(&power, r->power_w);
    }
    return value_of(power);
}

static void sum_up(assay_telemetry *c, const assay_reading *first, unsigned own)
{
    mean clock = { 0 }, memory_clock = { 0 };
    size_t holds[ASSAY_THROTTLE_REASONS] = { 0 };

    for (const assay_reading *r = first; r < first + c->readings; r++) {
        add(&clock, r->clock_mhz);
        add(&memory_clock, r->memory_clock_mhz);
        c->temperature_c = fmax(c->temperature_c, r->temperature_c);
        c->memory_temperature_c = fmax(c->memory_temperature_c, r->memory_temperature_c);
        c->generation = (unsigned)assay_max(c->generation, r->generation);
        c->width = (unsigned)assay_max(c->width, r->width);
        c->others = (unsigned)assay_max(c->others, r->processes - assay_min(r->processes, own));
        for (unsigned i = 0; i < ASSAY_THROTTLE_REASONS; i++)
            holds[i] += r->held >> i & 1;
    }
    for (unsigned i = 0; i < ASSAY_THROTTLE_REASONS; i++)
        c->held |= (unsigned)(4 * holds[i] >= c->readings) << i;
    c->clock_mhz = value_of(clock);
    c->memory_clock_mhz = value_of(memory_clock);
    c->power_w = mean_power_w(first, first + c->readings - 1);
}

assay_telemetry assay_telemetry_of(const assay_monitored_gpu *card, double from_s, double until_s,
                                   unsigned own)
{
    const assay_readings *all = &card->readings;
    assay_telemetry c = { true, .facts = card->facts, .drawing = card->latest.drawing };
    size_t first = 0;

    if (card->replays_before >= 0)
        c.replays = card->latest.counts[ASSAY_PCIE_REPLAYS] - card->replays_before;
    while (first < all->count && all->items[first].at_s < from_s)
        first++;
    while (first + c.readings < all->count && all->items[first + c.readings].at_s <= until_s)
        c.readings++;
    if (c.readings)
        sum_up(&c, all->items + first, own);
    return c;
}

static void set_whole(json_t *object, const char *key, double value)
{
    if (value > 0)
        json_object_set_new(object, key, json_integer(llround(value)));
}

json_t *assay_telemetry_json(const assay_telemetry *c)
{
    static const char *const names[ASSAY_THROTTLE_REASONS] = { "heat",     "power-brake",
                                                               "hardware", "power-cap",
                                                               "setting",  "sync-boost" };
    json_t *object, *held;

    if (!c->readings)
        return NULL;
    object = json_object();
    held = json_array();
    set_whole(object, "readings", (double)c->readings);
    set_whole(object, "clock_mhz", c->clock_mhz);
    set_whole(object, "memory_clock_mhz", c->memory_clock_mhz);
    set_whole(object, "power_w", c->power_w);
    set_whole(object, "temperature_c", c->temperature_c);
    set_whole(object, "link_generation", c->generation);
    set_whole(object, "link_width", c->width);
    set_whole(object, "other_processes", c->others);
    set_whole(object, "pcie_replays", (double)c->replays);
    for (unsigned i = 0; i < ASSAY_THROTTLE_REASONS; i++) {
        if (c->held >> i & 1)
            json_array_append_new(held, json_string(names[i]));
    }
    if (c->held)
        json_object_set(object, "held_by", held);
    json_decref(held);
    return object;
}

static bool has_lowered_limit(const assay_telemetry *c)
{
    return c->facts.power_limit_w < 0.99 * c->facts.default_power_limit_w;
}

/* A broken power sensor caps a card too, but then at a draw far below its limit. */
static bool draws_too_little(const assay_telemetry *c)
{
    return c->power_w > 0 && c->power_w < 0.7 * c->facts.power_limit_w;
}

bool assay_is_merely_capped(const assay_telemetry *c)
{
    return c->held == ASSAY_THROTTLE_POWER_CAP && !has_lowered_limit(c) && !draws_too_little(c);
}

void assay_cause_add(assay_err *cause, const char *format, ...)
{
    size_t used = strlen(cause->text);
    va_list args;

    if (used) {
        assay_print_to(cause->text + used, sizeof cause->text - used, "; ");
        used = strlen(cause->text);
    }
    va_start(args, format);
    vsnprintf(cause->text + used, sizeof cause->text - used, format, args);
    va_end(args);
}

static void name_holder(const assay_telemetry *c, char *to, size_t size)
{
    if (c->held & ASSAY_THROTTLE_HEAT && c->memory_temperature_c > c->temperature_c)
        assay_print_to(to, size, "heat (%.0f C in the memory)", c->memory_temperature_c);
    else if (c->held & ASSAY_THROTTLE_HEAT)
        assay_print_to(to, size, c->temperature_c > 0 ? "heat (%.0f C)" : "heat", c->temperature_c);
    else if (c->held & ASSAY_THROTTLE_BRAKE)
        assay_print_to(to, size, "the power supply's brake signal");
    else if (c->held & ASSAY_THROTTLE_HARDWARE)
        assay_print_to(to, size, "a hardware slowdown, for heat or for power");
    else if (c->held & ASSAY_THROTTLE_POWER_CAP && has_lowered_limit(c))
        assay_print_to(to, size, "a power limit of %.0f W, where the card's default is %.0f W",
                       c->facts.power_limit_w, c->facts.default_power_limit_w);
    else if (c->held & ASSAY_THROTTLE_POWER_CAP && draws_too_little(c))
        assay_print_to(to, size, "the power cap, though the card draws only %.0f of %.0f W",
                       c->power_w, c->facts.power_limit_w);
    else if (c->held & ASSAY_THROTTLE_SETTING)
        assay_print_to(to, size, "a clock setting (see nvidia-smi -q -d CLOCK)");
    else if (c->held & ASSAY_THROTTLE_SYNC)
        assay_print_to(to, size, "a slower card in its sync-boost group");
    else if (c->held & ASSAY_THROTTLE_POWER_CAP)
        assay_print_to(to, size, "the power cap");
    else
        assay_print_to(to, size, "nothing that the driver names, so it may be locked");
}

void assay_cause_clocks(assay_err *cause, const assay_telemetry *c, double full_mhz)
{
    char holder[128];

    name_holder(c, holder, sizeof holder);
    if (c->clock_mhz > 0 && c->clock_mhz < FULL * full_mhz)
        assay_cause_add(cause, "clock held at %.0f of %.0f MHz by %s", c->clock_mhz, full_mhz,
                        holder);
    else if (c->held & (ASSAY_THROTTLE_HEAT | ASSAY_THROTTLE_BRAKE | ASSAY_THROTTLE_HARDWARE))
        assay_cause_add(cause, "slowed by %s", holder); /* the clock need not show that */
    /* Desktop cards compute with their memory some 5% below its highest clock. */
    if (c->memory_clock_mhz > 0 && c->memory_clock_mhz < 0.93 * c->facts.memory_clock_mhz)
        assay_cause_add(cause, "memory clock at %.0f of %.0f MHz", c->memory_clock_mhz,
                        c->facts.memory_clock_mhz);
}

void assay_cause_link(assay_err *cause, const assay_telemetry *c, unsigned generation,
                      unsigned width)
{
    generation = (unsigned)assay_max(generation, c->facts.generation);
    width = (unsigned)assay_max(width, c->facts.width);
    if (c->width && c->width < width)
        assay_cause_add(cause, "link is x%u, the card supports x%u", c->width, width);
    if (c->generation && c->generation < generation)
        assay_cause_add(cause, "link is PCIe %u.0, the card supports %u.0%s", c->generation,
                        generation,
                        c->generation == c->facts.generation ? " but its slot does not" : "");
    if (c->replays > 0)
        assay_cause_add(cause, "the link had to repeat %lld packets", (long long)c->replays);
}

void assay_cause_others(assay_err *cause, const assay_telemetry *c)
{
    if (c->others == 1)
        assay_cause_add(cause, "another process uses the card");
    else if (c->others)
        assay_cause_add(cause, "%u other processes use the card", c->others);
}

void assay_cause_finish(assay_err *cause, const assay_telemetry *c)
{
    if (*cause->text)
        return;
    if (!c->watched)
        assay_cause_add(cause, "no cause was found, as no monitor reads this device");
    else if (c->clock_mhz <= 0)
        assay_cause_add(cause, "no cause was found, as NVML gave no readings");
    else if (c->drawing)
        assay_cause_add(cause, "no cause was found, but the card also draws for %u program%s",
                        c->drawing, c->drawing > 1 ? "s" : "");
    else
        assay_cause_add(cause, "no cause was found in the card's clocks, link or processes");
}
