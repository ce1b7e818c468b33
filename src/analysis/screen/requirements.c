/* Holds a fleet against what was promised: rates, a count of devices, and a list of hosts. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/screen/private.h"
#include "common/module.h"
#include "common/util.h"

/* The devices that the requirements are about, by their hardware. */
typedef ASSAY_MAP(assay_screened_device *) counted_devices;

static size_t backend_order(const assay_screened_device *device)
{
    size_t order = 0;

    while (assay_backend_names[order] &&
           !assay_equal(device->record->backend, assay_backend_names[order]))
        order++;
    return order;
}

/* A device counts through its preferred back end. A CPU counts only in a fleet without GPUs. */
static counted_devices count_devices(assay_screening *s)
{
    counted_devices counted = { 0 };
    bool has_gpus = false;

    ASSAY_EACH (device, s->devices)
        has_gpus |= !assay_device_run_is_cpu(device->state->latest);
    ASSAY_EACH (device, s->devices) {
        assay_screened_device **best;

        if (has_gpus == assay_device_run_is_cpu(device->state->latest) ||
            device->state->presence != ASSAY_PRESENCE_PRESENT)
            continue;
        best = ASSAY_MAP_ENSURE(&s->scratch, counted, device->state->latest->hardware);
        if (!*best || backend_order(device) < backend_order(*best))
            *best = device;
    }
    return counted;
}

static bool is_about(const assay_requirement *required, const assay_workload *workload)
{
    return assay_equal(workload->benchmark, required->benchmark) &&
           assay_equal(workload->case_name, required->case_name);
}

static double speed_of(const assay_result *result)
{
    return assay_speed(result->workload, result->median);
}

/* Of a sweep the longest result counts, and of several of one length the slowest. */
static bool counts_before(const assay_result *a, const assay_result *b)
{
    double length = assay_values_number(&a->workload->params, "length");
    double other = assay_values_number(&b->workload->params, "length");

    return length > other || (length == other && speed_of(a) < speed_of(b));
}

/* Returns the device's result that the requirement applies to, or NULL. */
static const assay_device_result *find_result(const assay_screened_device *device,
                                              const assay_requirement *required)
{
    const assay_device_result *chosen = NULL;

    for (assay_result_group group = { 0 }; assay_next_result_group(device, &group);) {
        const assay_result *first = group.items->record;
        const assay_device_result *result =
            group.median ? group.median : &group.items[group.count - 1];

        if (is_about(required, first->workload) &&
            !(first->workload->total && assay_result_is_multi_rank(first)) &&
            result->record->status != ASSAY_STATUS_UNSUPPORTED &&
            (!chosen || counts_before(result->record, chosen->record)))
            chosen = result;
    }
    return chosen;
}

/* Returns whether the result meets the requirement. A failure is an issue already. */
static bool check_result(assay_screening *s, assay_screened_device *device,
                         const assay_device_result *result, const assay_requirement *required)
{
    const assay_result *record = result->record;
    const assay_workload *workload = record->workload;
    double min_speed = required->is_share ? required->value * assay_speed(workload, record->peak)
                                          : assay_speed(workload, required->value);
    bool in_cache = record->cache == ASSAY_CACHE_FITS;

    device->judged = true;
    if (assay_status_is_failure(record->status))
        return false;
    if (required->is_share && record->above_peak)
        return true;
    if (in_cache || isnan(min_speed))
        assay_add_issue(s, device, ASSAY_ISSUE_REQUIREMENT, workload,
                        assay_internf("%s cannot be held to its floor, as %s", workload->name,
                                      in_cache ? "it ran in the cache" : "its limit is not known"));
    else if (speed_of(record) < min_speed * (1 - 1e-12))
        assay_add_slow_issue(
            s, device, ASSAY_ISSUE_REQUIREMENT, result, assay_speed(workload, min_speed),
            required->is_share ? assay_internf("%g%% of the limit,", 100 * required->value)
                               : "the floor of",
            "");
    else
        return true;
    return false;
}

/* A result of all ranks says nothing of the device that wrote it, so its issue becomes a notice. */
static bool check_cooperative_result(assay_screening *s, const assay_screened_device *writer,
                                     const assay_device_result *result,
                                     const assay_requirement *required)
{
    assay_screened_device all = { .state = writer->state, .record = writer->record };
    bool met = check_result(s, &all, result, required);

    ASSAY_EACH (issue, all.issues)
        assay_raise(&s->findings->judgement,
                    (assay_subject){ .rule = ASSAY_RULE_REQUIREMENT_UNMET },
                    "on all ranks together, %s", issue->text);
    return met;
}

/* `example` is another device's workload of the case. */
static void add_missing(assay_screening *s, assay_screened_device *device,
                        const assay_workload *example)
{
    assay_workload any_params = { .benchmark = example->benchmark,
                                  .case_name = example->case_name,
                                  .better = example->better };

    ASSAY_EACH (issue, device->issues) {
        if (issue->kind == ASSAY_ISSUE_MISSING && issue->workload->name == example->name)
            return;
    }
    assay_add_issue(s, device, ASSAY_ISSUE_MISSING, assay_workload_intern(&any_params),
                    assay_internf("%s is missing, and has a floor", example->name));
}

static assay_term *add_term(assay_findings *findings, const char *text, size_t asked, size_t met)
{
    assay_term *term = ASSAY_PUSH(&findings->arena, findings->summary.terms);

    assay_fields_blank(&assay_term_fields, term);
    term->text = text;
    term->asked = (int64_t)asked;
    term->met = (int64_t)met;
    return term;
}

static void add_rate_term(assay_findings *findings, const assay_requirement *required,
                          const assay_result *worst, size_t asked, size_t met)
{
    const assay_workload *workload = worst->workload;
    const char *text =
        required->is_share
            ? assay_internf("%s >= %.10g%% of the limit", workload->name, 100 * required->value)
            : assay_internf("%s %c= %.10g %s", workload->name,
                            workload->better == ASSAY_BETTER_LOWER ? '<' : '>', required->value,
                            workload->unit);
    assay_term *term = add_term(findings, text, asked, met);

    term->unit = workload->unit;
    term->better = workload->better;
    term->worst = worst->median;
    term->peak = worst->peak;
}

/* Returns the figure that the requirement is held against; NaN if the result lacks that. */
static double score(const assay_result *result, const assay_requirement *required)
{
    return speed_of(result) /
           (required->is_share ? assay_speed(result->workload, result->peak) : 1);
}

/*
 * Returns whether any device has the result. Only some have those that ranks make together, and a
 * case that is one of a group is asked of all only if half of them have it.
 */
static bool check_rate(assay_screening *s, const counted_devices *devices,
                       const assay_requirement *required)
{
    const assay_result *worst = NULL;
    bool multi_rank = false, asked_of_all;
    size_t count = 0, met = 0;

    ASSAY_EACH_VALUE (device, *devices) {
        const assay_device_result *result = find_result(*device, required);

        if (!result)
            continue;
        met += assay_result_is_cooperative(result->record)
                   ? check_cooperative_result(s, *device, result, required)
                   : check_result(s, *device, result, required);
        if (!worst || score(result->record, required) < score(worst, required) ||
            (isnan(score(worst, required)) && !isnan(result->record->median)))
            worst = result->record;
        count++;
        multi_rank |= assay_result_is_multi_rank(result->record);
    }
    if (!worst)
        return false;
    asked_of_all = !multi_rank && (!required->group || 2 * count >= devices->count);
    ASSAY_EACH_VALUE (device, *devices) {
        if (asked_of_all && count < devices->count && !find_result(*device, required))
            add_missing(s, *device, worst->workload);
    }
    add_rate_term(s->findings, required, worst, asked_of_all ? devices->count : count, met);
    return true;
}

static void check_rates(assay_screening *s, const counted_devices *devices,
                        const assay_requirement *rates, size_t count)
{
    for (size_t i = 0; i < count;) {
        const assay_requirement *first = &rates[i];
        bool any = false;

        do
            any |= check_rate(s, devices, &rates[i++]);
        while (first->group && i < count && rates[i].group == first->group);
        if (!any)
            assay_raise(&s->findings->judgement,
                        (assay_subject){ ASSAY_RULE_NOT_JUDGED, .variant = first->case_name },
                        "no device has a row of %s/%s, which has a floor%s", first->benchmark,
                        first->case_name, first->group ? ", or of another case of that line" : "");
    }
}

/* A set of hosts, in lower case: as they were named, and without their domains. */
typedef struct {
    assay_tally full, bare;
} host_set;

/* Returns the name in lower case, up to the first of the characters in `ends`. */
static const char *lower_case(assay_arena *arena, const char *host, const char *ends)
{
    size_t length = strcspn(host, ends);
    char *name = assay_arena_new(arena, length + 1, 1);

    for (size_t i = 0; i < length; i++)
        name[i] = (char)tolower((unsigned char)host[i]);
    return name;
}

static void add_host(assay_arena *arena, host_set *set, const char *host)
{
    assay_tally_add(arena, &set->full, lower_case(arena, host, ""));
    assay_tally_add(arena, &set->bare, lower_case(arena, host, "."));
}

/* node01 and node01.example.org are one host, but two names with domains must agree in full. */
static bool has_host(assay_arena *arena, const host_set *set, const char *host)
{
    return assay_tally_count(&set->full, lower_case(arena, host, "")) ||
           assay_tally_count(strchr(host, '.') ? &set->full : &set->bare,
                             lower_case(arena, host, "."));
}

static void check_hosts(assay_screening *s, const counted_devices *devices,
                        const assay_tally *expected)
{
    host_set reported = { 0 }, counted = { 0 };
    size_t met = 0;

    ASSAY_EACH_VALUE (entry, s->fleet->db.device_runs)
        add_host(&s->scratch, &reported, entry->device->host);
    ASSAY_EACH_VALUE (device, *devices)
        add_host(&s->scratch, &counted, (*device)->record->host);
    ASSAY_EACH_VALUE (host, *expected) {
        if (has_host(&s->scratch, &counted, host->name))
            met++;
        else
            assay_raise(
                &s->findings->judgement,
                (assay_subject){ ASSAY_RULE_HOST_MISSING, .host = host->name }, "%s %s", host->name,
                has_host(&s->scratch, &reported, host->name) ? "has reported, but has no GPU now"
                                                             : "never reported a device");
    }
    add_term(s->findings, "each expected host reports", expected->count, met);
}

void assay_screen_requirements(assay_screening *screening, const assay_requirements *requirements)
{
    counted_devices devices = count_devices(screening);

    check_rates(screening, &devices, requirements->rates.items, requirements->rates.count);
    if (devices.count < requirements->devices)
        assay_raise(
            &screening->findings->judgement, (assay_subject){ .rule = ASSAY_RULE_DEVICE_MISSING },
            "found %zu of the %" PRIu64 " devices expected", devices.count, requirements->devices);
    if (requirements->devices)
        add_term(screening->findings, assay_internf("devices >= %" PRIu64, requirements->devices),
                 requirements->devices, devices.count);
    if (requirements->hosts.count)
        check_hosts(screening, &devices, &requirements->hosts);
}
