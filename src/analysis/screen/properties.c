#include "analysis/screen/properties.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>

#include "common/util.h"
#include "health/node_readings.h"
#include "health/pcie_link.h"

typedef assay_property_value value;

static value number_of(double number)
{
    return (value){ "", number, NAN };
}

static const assay_hardware_run *latest_run(const assay_hardware *hardware)
{
    return &hardware->runs.items[hardware->runs.count - 1];
}

/* One back end may report what another does not. */
static value read_text(const assay_property *property, const assay_hardware *hardware)
{
    const char *text = "";

    ASSAY_EACH_VALUE (entry, latest_run(hardware)->entries) {
        if (!*text)
            text = *(const char *const *)((const char *)entry->device + property->detail);
    }
    return (value){ text, NAN, NAN };
}

static value read_ecc(const assay_property *property, const assay_hardware *hardware)
{
    (void)property;
    return (value){ assay_enum_word(assay_ecc_words, hardware->latest->device->ecc), NAN, NAN };
}

static value read_power_limit(const assay_property *property, const assay_hardware *hardware)
{
    double watts = NAN;

    (void)property;
    ASSAY_EACH_VALUE (entry, latest_run(hardware)->entries)
        watts = fmin(watts, entry->device->power_limit_w);
    return number_of(watts);
}

static value read_link(const assay_property *property, const assay_hardware *hardware)
{
    assay_pcie_link link = assay_pcie_link_of(hardware);

    (void)property;
    return (value){ "", link.generation, link.width };
}

/* MIG turns a card's NVLinks off, so it does not show how many would be up. */
static value read_nvlinks(const assay_property *property, const assay_hardware *hardware)
{
    const assay_gpu_state *gpu = assay_latest_gpu_reading(hardware).gpu;
    int32_t up = gpu ? gpu->nvlinks.up : hardware->latest->device->nvlinks;

    (void)property;
    return number_of(up < 0 || (gpu && gpu->mig && !up) ? NAN : (double)up);
}

bool assay_run_is_repeated(const assay_hardware *hardware, const assay_hardware_run *run)
{
    for (const assay_hardware_run *later = latest_run(hardware); later > run; later--) {
        if (assay_db_run_is_burn(later->on->run) == assay_db_run_is_burn(run->on->run) &&
            assay_run_covers(later, run))
            return true;
    }
    return false;
}

/* A short run on a cold card must not hide how hot a long one made it. */
static value read_temperature(const assay_property *property, const assay_hardware *hardware)
{
    const assay_gpu_state *checked = assay_latest_gpu_reading(hardware).gpu;
    double max_c = checked ? checked->sensors.temperature_c : 0;

    (void)property;
    ASSAY_EACH (run, hardware->runs) {
        if (assay_run_is_repeated(hardware, run))
            continue;
        ASSAY_EACH_VALUE (entry, run->entries) {
            ASSAY_EACH_VALUE (result, entry->results)
                max_c = fmax(max_c, result->sensors.temperature_c);
            ASSAY_EACH_VALUE (round, entry->rounds)
                max_c = fmax(max_c, round->sensors.temperature_c);
            ASSAY_EACH_VALUE (burn, entry->burns)
                max_c = fmax(max_c, burn->peak_temperature_c);
        }
    }
    return number_of(max_c > 0 ? max_c : NAN);
}

/* The driver's count includes all that grew since the last reset, so the latest reading counts. */
static value read_counter(const assay_property *property, const assay_hardware *hardware)
{
    double count = -1;

    for (size_t i = hardware->runs.count; i-- > 0 && count < 0;) {
        ASSAY_EACH_VALUE (entry, hardware->runs.items[i].entries) {
            ASSAY_EACH_VALUE (health, entry->healths)
                count = fmax(count, fmax((double)health->counts.of[property->detail],
                                         (double)health->growth.of[property->detail]));
        }
    }
    return number_of(count < 0 ? NAN : count);
}

/* `whole` asks for every load; otherwise that of the memory will do. */
static bool is_clean_burn(const assay_hardware_run *run, bool whole)
{
    const assay_run *head = run->on->run->head;

    return assay_db_run_is_burn(run->on->run) && run->passed && !run->failed &&
           (whole ? assay_burn_is_whole(head)
                  : assay_burn_holds(head, ASSAY_LOAD_MEMORY) && !head->selection.replay);
}

/* One burn must have both the time and the coverage. Of those about as long, the widest counts. */
static const assay_hardware_run *longest_clean_burn(const assay_hardware *hardware, bool whole)
{
    const assay_hardware_run *best = NULL;
    double max_s = 0;

    ASSAY_EACH (run, hardware->runs) {
        if (is_clean_burn(run, whole))
            max_s = fmax(max_s, run->load_s);
    }
    ASSAY_EACH (run, hardware->runs) {
        if (is_clean_burn(run, whole) && run->load_s >= 0.9 * max_s &&
            (!best || assay_burned_bytes(run) > 1.01 * assay_burned_bytes(best) ||
             (assay_burned_bytes(run) >= 0.99 * assay_burned_bytes(best) &&
              run->load_s > best->load_s)))
            best = run;
    }
    return best;
}

static value read_burn_time(const assay_property *property, const assay_hardware *hardware)
{
    const assay_hardware_run *burn = longest_clean_burn(hardware, true);

    (void)property;
    return number_of(burn && burn->load_s > 0 ? burn->load_s : NAN);
}

double assay_burn_coverage(const assay_hardware *hardware)
{
    const assay_hardware_run *burn = longest_clean_burn(hardware, true);
    const assay_device *device;

    burn = burn ? burn : longest_clean_burn(hardware, false);
    device = burn ? burn->entries.items[0]->device : NULL;
    if (!burn || device->memory_bytes <= 0)
        return NAN;
    return assay_burned_bytes(burn) * fmax(device->shared_by, 1) / (double)device->memory_bytes;
}

static value read_burn_coverage(const assay_property *property, const assay_hardware *hardware)
{
    (void)property;
    return number_of(100 * assay_burn_coverage(hardware));
}

#define TEXT(member) read_text, offsetof(assay_device, member)

const assay_property assay_properties[] = {
    { "devices-per-host", ASSAY_FORM_QUANTITY, "= 8", NULL, ASSAY_HOST_DEVICES },
    { "ib-ports", ASSAY_FORM_QUANTITY, ">= 8", NULL, ASSAY_HOST_PORTS },
    { "nvlinks", ASSAY_FORM_QUANTITY, "= 18", read_nvlinks, 0 },
    { "model", ASSAY_FORM_NAME, "= H100 80GB HBM3", TEXT(name) },
    { "driver", ASSAY_FORM_VERSION, ">= 570.86", TEXT(driver) },
    { "vbios", ASSAY_FORM_VERSION, "= 96.00.DA.00.0C", TEXT(firmware) },
    { "ecc", ASSAY_FORM_SWITCH, "= on", read_ecc, 0 },
    { "power-limit", ASSAY_FORM_WATTS, ">= 700 W", read_power_limit, 0 },
    { "temperature", ASSAY_FORM_CELSIUS, "<= 85 C", read_temperature, 0 },
    { "pcie", ASSAY_FORM_LINK, ">= 5.0 x16", read_link, 0 },
    { "corrected-ecc", ASSAY_FORM_COUNT, "<= 10", read_counter, ASSAY_CORRECTED_ECC },
    { "uncorrected-ecc", ASSAY_FORM_COUNT, "= 0", read_counter, ASSAY_UNCORRECTED_ECC },
    { "remapped-rows", ASSAY_FORM_COUNT, "= 0", read_counter, ASSAY_REMAPPED_ROWS },
    { "pcie-replays", ASSAY_FORM_COUNT, "<= 10", read_counter, ASSAY_PCIE_REPLAYS },
    { "nvlink-errors", ASSAY_FORM_COUNT, "= 0", read_counter, ASSAY_NVLINK_ERRORS },
    { "burn/time", ASSAY_FORM_SECONDS, ">= 30 min", read_burn_time, 0 },
    { "burn/coverage", ASSAY_FORM_PERCENT, ">= 90%", read_burn_coverage, 0 },
    { 0 }
};

const assay_property *assay_property_named(const char *name)
{
    const assay_property *property = assay_properties;

    while (property->name && !assay_equal(property->name, name))
        property++;
    return property->name ? property : NULL;
}

static unsigned relation_of(double own, double asked)
{
    return own < asked ? ASSAY_BELOW : own > asked ? ASSAY_ABOVE : ASSAY_SAME;
}

/*
 * Compares only the parts that `asked` has, so 580.178.04 is the same as 580. A VBIOS's parts are
 * hexadecimal, and decimal ones keep their order when they are read so.
 */
static unsigned compare_versions(const char *own, const char *asked)
{
    unsigned relation = ASSAY_SAME;

    while (*asked && relation == ASSAY_SAME) {
        relation = relation_of((double)strtoull(own, NULL, 16), (double)strtoull(asked, NULL, 16));
        own += strcspn(own, ".");
        own += *own == '.';
        asked += strcspn(asked, ".");
        asked += *asked == '.';
    }
    return relation;
}

/* So A10 is not found in A100, nor H200 in GH200. */
static bool has_words(const char *name, const char *pattern)
{
    const char *with_more = assay_internf("%s[!a-z0-9]*", pattern);

    for (const char *at = name; *at; at++) {
        if ((at == name || !isalnum((unsigned char)at[-1])) &&
            (!fnmatch(pattern, at, FNM_CASEFOLD) || !fnmatch(with_more, at, FNM_CASEFOLD)))
            return true;
    }
    return false;
}

bool assay_condition_applies(const assay_condition *condition, value own)
{
    const value *asked = &condition->value;

    return (!*asked->text || *own.text) && (isnan(asked->number) || !isnan(own.number)) &&
           (isnan(asked->width) || !isnan(own.width));
}

bool assay_condition_holds(const assay_condition *condition, value own)
{
    const value *asked = &condition->value;
    unsigned relation = condition->relation;

    if (condition->property->form == ASSAY_FORM_NAME)
        return has_words(own.text, asked->text);
    if (*asked->text && asked->text[strspn(asked->text, ASSAY_VERSION_CHARACTERS)])
        return fnmatch(asked->text, own.text, FNM_CASEFOLD) == 0;
    if (*asked->text)
        return relation & compare_versions(own.text, asked->text);
    return (isnan(asked->number) || relation & relation_of(own.number, asked->number)) &&
           (isnan(asked->width) || relation & relation_of(own.width, asked->width));
}

const char *assay_describe_property(const assay_property *property, value own)
{
    static const char *const units[] = {
        [ASSAY_FORM_COUNT] = "",     [ASSAY_FORM_QUANTITY] = "",  [ASSAY_FORM_WATTS] = " W",
        [ASSAY_FORM_CELSIUS] = " C", [ASSAY_FORM_SECONDS] = " s", [ASSAY_FORM_PERCENT] = "%",
    };
    assay_string link = { 0 };

    if (property->form < ASSAY_COUNT_OF(units))
        return assay_internf("%.15g%s", round(100 * own.number) / 100, units[property->form]);
    if (!isnan(own.number))
        assay_string_add(&link, "%.1f", own.number);
    if (!isnan(own.width))
        assay_string_join(&link, " ", "x%.0f", own.width);
    return link.length ? assay_string_finish(&link) : own.text;
}

const char *assay_describe_condition(const assay_condition *condition)
{
    unsigned relation = condition->relation;

    return assay_internf("%s %s%s%s %s", condition->property->name,
                         relation & ASSAY_BELOW ? "<" : "", relation & ASSAY_ABOVE ? ">" : "",
                         relation & ASSAY_SAME ? "=" : "",
                         assay_describe_property(condition->property, condition->value));
}
