/* Holds each device and each link against the rates that are required. */
#include <math.h>

#include "analysis/screen/private.h"
#include "common/util.h"
#include "health/thresholds.h"

#define MIN_COVERAGE 0.5 /* of the memory, for a burn's rate to be that of the card */

/* One requirement, and how the fleet has met it so far. */
typedef struct {
    assay_screening *screening;
    const assay_counted_devices *devices;
    const assay_requirement *required;
    const char *variant; /* keeps its alerts apart from those of other requirements */
    const assay_result *worst;
    size_t asked, met;
} rate_check;

static bool is_about(const rate_check *c, const assay_workload *workload)
{
    return assay_equal(workload->benchmark, c->required->benchmark) &&
           assay_equal(workload->case_name, c->required->case_name);
}

static double speed_of(const assay_result *result)
{
    return assay_speed(result->workload, result->median);
}

/* Returns the figure that the requirement is held against; NaN if the result lacks that. */
static double score(const rate_check *c, const assay_result *result)
{
    return speed_of(result) /
           (c->required->is_share ? assay_speed(result->workload, result->peak) : 1);
}

/* Returns the side of a cube with as much work as the shape MxNxK; 0 for no shape. */
static double side_of(const char *shape)
{
    double product = 1;
    char *end;

    do {
        product *= strtod(shape, &end);
        shape = end + 1;
    } while (*end == 'x');
    return cbrt(product);
}

static double size_of(const assay_result *result)
{
    const assay_values *params = &result->workload->params;

    return assay_values_number(params, "length") + assay_values_number(params, "bytes") +
           assay_values_number(params, "dimension") + side_of(assay_values_text(params, "shape"));
}

/* Of a sweep the longest result counts, and of several of one length the slowest. */
static bool counts_before(const assay_result *a, const assay_result *b)
{
    return !b || size_of(a) > size_of(b) || (size_of(a) == size_of(b) && speed_of(a) < speed_of(b));
}

/* Returns the device's result that the requirement applies to, or NULL. Every round must meet it.
 */
static const assay_result *find_result(const rate_check *c, const assay_screened_device *device)
{
    const assay_result *chosen = NULL;

    for (assay_result_group group = { 0 }; assay_next_result_group(device, &group);) {
        const assay_result *result = group.items[group.typical ? 0 : group.count - 1];

        if (is_about(c, result->workload) && result->status != ASSAY_STATUS_UNSUPPORTED &&
            counts_before(result, chosen))
            chosen = result;
    }
    return chosen;
}

/* Whether the case is one of those whose rate is that of the network between hosts. */
static bool needs_network(const assay_workload *workload)
{
    return assay_equal(workload->benchmark, "network") ||
           (assay_equal(workload->benchmark, "contention") &&
            !assay_starts_with(workload->case_name, "bus"));
}

/* Returns why a result is no evidence for the requirement, or NULL if it is. */
static const char *objection_to(const rate_check *c, const assay_result *result)
{
    if (assay_status_is_failure(result->status))
        return "it did not pass";
    if (result->cache == ASSAY_CACHE_FITS)
        return "it ran in the cache";
    if (isnan(score(c, result)) && !result->above_peak)
        return "its peak is not known";
    return NULL;
}

static const char *objection_on(const rate_check *c, const assay_screened_device *device,
                                const assay_result *result)
{
    const assay_workload *workload = result->workload;

    if (assay_equal(workload->benchmark, "collective") || needs_network(workload))
        return "it had one rank, so no link was crossed";
    if (assay_equal(workload->name, "burn/memory") && assay_is_gpu(device->record) &&
        assay_burn_coverage(device->hardware) < MIN_COVERAGE)
        return assay_internf("the burn tested only %.1f%% of the memory",
                             100 * assay_burn_coverage(device->hardware));
    return objection_to(c, result);
}

static void add_objection(const rate_check *c, assay_subject subject, const char *objection)
{
    subject.rule = ASSAY_RULE_NOT_JUDGED;
    subject.variant = c->variant;
    assay_screen_add(c->screening, subject, "the requirement on %s/%s is not met: %s",
                     c->required->benchmark, c->required->case_name, objection);
}

static void note_worst(rate_check *c, const assay_result *result)
{
    if (!c->worst || score(c, result) < score(c, c->worst) ||
        (isnan(score(c, c->worst)) && !isnan(result->median)))
        c->worst = result;
}

/* Returns a shortfall without a result if the requirement is met. */
static assay_shortfall shortfall_of(const rate_check *c, const assay_result *result)
{
    const assay_requirement *required = c->required;
    const assay_workload *workload = result->workload;
    double min_speed = required->is_share ? required->value * assay_speed(workload, result->peak)
                                          : assay_speed(workload, required->value);

    if (!(speed_of(result) < min_speed * (1 - 1e-12)))
        return (assay_shortfall){ 0 };
    return (assay_shortfall){ result, assay_speed(workload, min_speed),
                              .what = required->is_share ? assay_internf("%g%% of the peak,",
                                                                         100 * required->value)
                                                         : "the required" };
}

static void check_device(rate_check *c, assay_screened_device *device, const assay_result *result)
{
    assay_subject subject =
        assay_subject_of_result(c->screening, ASSAY_RULE_REQUIREMENT_UNMET, result);
    const char *objection = objection_on(c, device, result);
    assay_shortfall shortfall = shortfall_of(c, result);

    c->asked++;
    note_worst(c, result);
    subject.variant = c->variant;
    subject.label = assay_internf("%s misses its requirement", result->workload->name);
    if (!objection && shortfall.result && assay_result_is_shared(result))
        objection = "it was slower, on a device that others used";
    device->judged |= !objection;
    if (objection)
        add_objection(c, subject, objection);
    else if (shortfall.result)
        assay_screen_add_shortfall(c->screening, subject, shortfall);
    else
        c->met++;
}

/* A case that is one of a group is asked of all only if half of them have it. */
static bool is_asked_of_all(const rate_check *c, size_t having, size_t all)
{
    return having && (!c->required->group || 2 * having >= all);
}

static void check_devices(rate_check *c)
{
    assay_workload any_params;

    ASSAY_EACH_VALUE (device, *c->devices) {
        const assay_result *result = find_result(c, *device);

        if (result)
            check_device(c, *device, result);
    }
    if (!c->worst || c->asked == c->devices->count ||
        !is_asked_of_all(c, c->asked, c->devices->count))
        return;
    any_params = (assay_workload){ c->required->benchmark, c->required->case_name,
                                   .better = c->worst->workload->better };
    ASSAY_EACH_VALUE (device, *c->devices) {
        if (!find_result(c, *device))
            add_objection(c,
                          (assay_subject){ .device = (*device)->latest,
                                           .workload = assay_workload_intern(&any_params) },
                          "the result is missing");
    }
    c->asked = c->devices->count;
}

typedef ASSAY_MAP(const assay_link *) link_map;

/* Returns a text that tells the writer's links apart: the far end, or a collective's devices. */
static const char *partners_of(const assay_link *link)
{
    assay_string text = { 0 };

    if (*link->result->peer || link->within_host)
        return link->result->peer;
    ASSAY_EACH_VALUE (entry, link->ends[0].entry->run->devices)
        assay_string_join(&text, " ", "%s", entry->device->id);
    return assay_string_finish(&text);
}

/* A total over ranks is no one device's rate, and so is held against no requirement. */
static link_map find_links(const rate_check *c, assay_arena *arena)
{
    link_map links = { 0 };

    ASSAY_EACH (link, c->screening->links) {
        const assay_result *result = link->result;
        const assay_link **chosen;

        if (!is_about(c, result->workload) || result->workload->total)
            continue;
        chosen = ASSAY_MAP_ENSURE(arena, links, result->device, partners_of(link));
        if (counts_before(result, *chosen ? (*chosen)->result : NULL))
            *chosen = link;
    }
    return links;
}

static void add_hosts(assay_arena *arena, assay_tally *hosts, const assay_link *link)
{
    const assay_device_run *writer = link->ends[0].entry, *far = link->ends[1].entry;

    assay_tally_add(arena, hosts, writer->device->host);
    if (far)
        assay_tally_add(arena, hosts, far->device->host);
    for (size_t i = 0; !link->ends[1].id && i < writer->run->devices.count; i++)
        assay_tally_add(arena, hosts, writer->run->devices.items[i]->device->host);
}

/* Each host must have a part in a link that is evidence. `objection` says why none is, if so. */
static void check_coverage(rate_check *c, assay_arena *arena, assay_tally *covered,
                           const char *objection)
{
    assay_tally all = { 0 };

    ASSAY_EACH_VALUE (device, *c->devices)
        assay_tally_add(arena, &all, (*device)->record->host);
    if (!objection && !is_asked_of_all(c, covered->count, all.count))
        return;
    ASSAY_EACH_VALUE (device, *c->devices) {
        const char *host = (*device)->record->host;

        if (assay_tally_add(arena, covered, host) > 1)
            continue;
        c->asked++;
        add_objection(c, (assay_subject){ .run = (*device)->latest->run, .host = host },
                      objection ? objection : "the host has no such result");
    }
}

/* Returns whether any link or collective has the case. */
static bool check_links(rate_check *c)
{
    assay_arena arena = { 0 };
    link_map links = find_links(c, &arena);
    assay_slow_links slow = { 0 };
    assay_tally covered = { 0 }, cleared = { 0 };
    const char *last_objection = NULL;

    ASSAY_EACH_VALUE (slot, links) {
        const assay_link *link = *slot;
        const char *objection = link->within_host && needs_network(link->result->workload)
                                    ? "its ranks were on one host, so no network was crossed"
                                    : objection_to(c, link->result);
        assay_shortfall shortfall = shortfall_of(c, link->result);

        note_worst(c, link->result);
        if (objection) {
            last_objection = objection;
            continue;
        }
        add_hosts(&arena, &covered, link);
        assay_screen_mark_link(c->screening, link);
        if (shortfall.result) {
            ASSAY_APPEND(&arena, slow, (assay_slow_link){ link, shortfall, .cleared = &cleared });
            continue;
        }
        c->met++;
        if (!link->within_host)
            add_hosts(&arena, &cleared, link);
    }
    c->asked = c->met + assay_screen_blame_links(c->screening, &slow, ASSAY_RULE_REQUIREMENT_UNMET,
                                                 c->variant);
    if (links.count)
        check_coverage(c, &arena, &covered, covered.count ? NULL : last_objection);
    assay_arena_free(&arena);
    return links.count > 0;
}

static void add_term(const rate_check *c)
{
    const assay_workload *workload = c->worst->workload;
    double value = c->required->value;
    const char *text = c->required->is_share
                           ? assay_internf("%s >= %.10g%% of the peak", workload->name, 100 * value)
                           : assay_internf("%s %c= %.10g %s", workload->name,
                                           workload->better == ASSAY_BETTER_LOWER ? '<' : '>',
                                           value, workload->unit);
    assay_term *term = assay_screen_add_term(c->screening, text, c->asked, c->met);

    term->unit = workload->unit;
    term->better = workload->better;
    term->worst = c->worst->median;
    term->peak = c->worst->peak;
}

/* Returns whether any device or link has a result of the case. */
static bool check_rate(rate_check c)
{
    c.variant = assay_internf("%s/%s", c.required->benchmark, c.required->case_name);
    if (!check_links(&c))
        check_devices(&c);
    if (c.worst)
        add_term(&c);
    return c.worst != NULL;
}

void assay_screen_rates(assay_screening *s, const assay_counted_devices *devices,
                        const assay_requirements *requirements)
{
    const assay_requirement *rates = requirements->rates.items;

    for (size_t i = 0; i < requirements->rates.count;) {
        const assay_requirement *first = &rates[i];
        const char *name = assay_internf("%s/%s", first->benchmark, first->case_name);
        bool any = false;

        do
            any |= check_rate((rate_check){ s, devices, .required = &rates[i++] });
        while (first->group && i < requirements->rates.count && rates[i].group == first->group);
        if (any)
            continue;
        assay_screen_add(s, (assay_subject){ ASSAY_RULE_NOT_JUDGED, .variant = name },
                         "no device has a result of %s, which is required%s", name,
                         first->group ? ", or of another case of that line" : "");
        assay_screen_add_term(s, name, devices->count, 0);
    }
}
