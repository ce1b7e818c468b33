/* Holds a fleet against what was promised of its devices' properties, their count and its alerts.
 */
#include <inttypes.h>
#include <math.h>

#include "analysis/screen/private.h"
#include "common/module.h"
#include "common/util.h"
#include "health/node_readings.h"

static size_t backend_order(const assay_screened_device *device)
{
    size_t order = 0;

    while (assay_backend_names[order] &&
           !assay_equal(device->record->backend, assay_backend_names[order]))
        order++;
    return order;
}

/* A device counts through its preferred back end. A CPU counts only in a fleet without GPUs. */
static assay_counted_devices count_devices(assay_screening *s)
{
    assay_counted_devices counted = { 0 };
    bool has_gpus = false;

    ASSAY_EACH_VALUE (device, s->devices)
        has_gpus |= assay_is_gpu(device->record);
    ASSAY_EACH_VALUE (device, s->devices) {
        assay_screened_device **best;

        if (has_gpus != assay_is_gpu(device->record) || !assay_is_present(device))
            continue;
        best = ASSAY_MAP_ENSURE(&s->scratch, counted, device->latest->hardware);
        if (!*best || backend_order(device) < backend_order(*best))
            *best = device;
    }
    return counted;
}

assay_term *assay_screen_add_term(assay_screening *s, const char *text, size_t asked, size_t met)
{
    assay_term *term = ASSAY_PUSH(&s->findings->arena, s->findings->summary.terms);

    assay_fields_blank(&assay_term_fields, term);
    term->text = text;
    term->asked = (int64_t)asked;
    term->met = (int64_t)met;
    return term;
}

static void add_unrecorded(assay_screening *s, assay_subject subject, const char *term,
                           const char *what)
{
    subject.rule = ASSAY_RULE_NOT_JUDGED;
    subject.variant = term;
    assay_screen_add(s, subject, "the requirement \"%s\" is not met: no run has recorded %s", term,
                     what);
}

/* `links` is the reading from which a count of links or ports comes, and else NULL. */
static bool check_value(assay_screening *s, const assay_condition *condition, assay_subject subject,
                        assay_property_value value, const assay_node *links)
{
    const char *term = assay_describe_condition(condition);
    const char *start = links && value.number < condition->value.number
                            ? assay_allow_for_start(&subject, links)
                            : "";

    subject.rule = ASSAY_RULE_REQUIREMENT_UNMET;
    subject.variant = term;
    if (assay_condition_applies(condition, value))
        subject.label =
            assay_internf("%s %s, needs %s", condition->property->name,
                          assay_describe_property(condition->property, value),
                          assay_describe_property(condition->property, condition->value));
    if (!assay_condition_applies(condition, value))
        add_unrecorded(s, subject, term, "that");
    else if (!assay_condition_holds(condition, value))
        assay_screen_add(s, subject, "%s is %s, against the requirement \"%s\"%s",
                         condition->property->name,
                         assay_describe_property(condition->property, value), term, start);
    else
        return true;
    return false;
}

static void check_property(assay_screening *s, const assay_counted_devices *devices,
                           const assay_condition *condition)
{
    const assay_property *property = condition->property;
    size_t met = 0;

    ASSAY_EACH_VALUE (device, *devices) {
        const assay_hardware *hardware = (*device)->hardware;

        met += check_value(s, condition, (assay_subject){ .device = hardware->latest },
                           property->read(property, hardware),
                           property == assay_property_named("nvlinks")
                               ? assay_latest_gpu_reading(hardware).node
                               : NULL);
    }
    assay_screen_add_term(s, assay_describe_condition(condition), devices->count, met);
}

/* A run that chose its devices, or has no end, does not show how many a host has. */
static bool was_counted(const assay_host *host)
{
    ASSAY_EACH_VALUE (part, host->runs) {
        if (part->run->end && part->run->head->selection.devices == ASSAY_SCOPE_ALL &&
            (part->gpus.count || part->all_gpus))
            return true;
    }
    return false;
}

/* The slices of a partitioned GPU count as that one GPU. */
static void check_devices_per_host(assay_screening *s, const assay_counted_devices *devices,
                                   const assay_condition *condition)
{
    assay_tally seen = { 0 }, counts = { 0 };
    size_t met = 0;

    ASSAY_EACH_VALUE (device, *devices) {
        const assay_device_run *entry = (*device)->hardware->latest;
        const char *card = *entry->device->parent ? entry->device->parent : entry->hardware;

        if (entry->device->partition >= 0 && *entry->device->pci)
            card = assay_internf("%s %s", entry->device->host, entry->device->pci);
        if (assay_tally_add(&s->scratch, &seen, card) == 1)
            assay_tally_add(&s->scratch, &counts, entry->device->host);
    }
    ASSAY_EACH_VALUE (host, s->timeline->hosts) {
        assay_property_value count = { "", (double)assay_tally_count(&counts, host->name), NAN };
        assay_subject subject = { .run = host->runs.items[host->runs.count - 1]->run,
                                  .host = host->name };

        if (count.number < condition->value.number && !was_counted(host))
            count.number = NAN;
        met += check_value(s, condition, subject, count, NULL);
    }
    assay_screen_add_term(s, assay_describe_condition(condition), s->timeline->hosts.count, met);
}

static void check_ports(assay_screening *s, const assay_condition *condition)
{
    size_t met = 0;

    ASSAY_EACH_VALUE (host, s->timeline->hosts) {
        const assay_host_reading *reading = assay_latest_reading_of(host, ASSAY_SOURCE_INFINIBAND);
        assay_subject subject = { .run = host->runs.items[host->runs.count - 1]->run,
                                  .host = host->name };

        met += check_value(
            s, condition, reading ? assay_subject_of_reading(0, reading) : subject,
            (assay_property_value){
                "", reading ? (double)assay_node_active_ports(reading->node) : NAN, NAN },
            reading ? reading->node : NULL);
    }
    assay_screen_add_term(s, assay_describe_condition(condition), s->timeline->hosts.count, met);
}

static bool is_recorded(const assay_property *property, const assay_screened_device *device)
{
    assay_property_value value = property->read(property, device->hardware);

    return *value.text || !isnan(value.number);
}

/* What the requirement uniform is about. */
static const struct {
    const char *name;
    assay_rule_id rule;
} uniform_properties[] = { { "driver", ASSAY_RULE_DRIVER_DIFFERS },
                           { "vbios", ASSAY_RULE_VBIOS_DIFFERS },
                           { "power-limit", ASSAY_RULE_POWER_LIMIT_DIFFERS } };

/* Returns the property in which the alert's device differs; NULL unless it is one of those. */
static const assay_property *uniform_property_of(const assay_alert *alert)
{
    for (size_t i = 0; i < ASSAY_COUNT_OF(uniform_properties); i++) {
        if (assay_rule_named(alert->code) == uniform_properties[i].rule)
            return assay_property_named(uniform_properties[i].name);
    }
    return NULL;
}

/* The judge has raised the differences. A device cannot be shown to be alike in what it omits. */
static void check_uniform(assay_screening *s, const assay_counted_devices *devices)
{
    assay_tally unmet = { 0 };

    ASSAY_EACH_VALUE (alert, s->findings->judgement.alerts) {
        if (uniform_property_of(alert))
            assay_tally_add(&s->scratch, &unmet, alert->device);
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(uniform_properties); i++) {
        const assay_property *property = assay_property_named(uniform_properties[i].name);
        assay_tally recording = { 0 };

        ASSAY_EACH_VALUE (device, *devices) {
            if (is_recorded(property, *device))
                assay_tally_add(&s->scratch, &recording, (*device)->record->name);
        }
        ASSAY_EACH_VALUE (device, *devices) {
            const assay_device_run *entry = (*device)->hardware->latest;

            if (is_recorded(property, *device) ||
                !assay_tally_count(&recording, (*device)->record->name))
                continue;
            add_unrecorded(s, (assay_subject){ .device = entry }, "uniform",
                           assay_internf("its %s", property->name));
            assay_tally_add(&s->scratch, &unmet, entry->device->id);
        }
    }
    assay_screen_add_term(s, "uniform", devices->count,
                          devices->count - assay_min(unmet.count, devices->count));
}

/* Whether only a GPU's monitor can give the evidence for an alert. */
static bool needs_monitor(assay_rule_id rule)
{
    switch (rule) {
    case ASSAY_RULE_UNCORRECTED_ECC:
    case ASSAY_RULE_XID_FATAL:
    case ASSAY_RULE_XID_BENIGN:
    case ASSAY_RULE_REMAP_FAILED:
    case ASSAY_RULE_NEEDS_RESET:
    case ASSAY_RULE_CORRECTED_ECC:
    case ASSAY_RULE_PCIE_REPLAYS:
    case ASSAY_RULE_NVLINK_ERRORS:
    case ASSAY_RULE_POWER_BRAKE:
    case ASSAY_RULE_HARDWARE_SLOWDOWN:
    case ASSAY_RULE_THERMAL_THROTTLE:
        return true;
    default:
        return false;
    }
}

static bool was_monitored(const assay_hardware *hardware)
{
    ASSAY_EACH (run, hardware->runs) {
        ASSAY_EACH_VALUE (entry, run->entries) {
            if (entry->healths.count)
                return true;
        }
    }
    return false;
}

/* The source from which a reading has the evidence for each of these alerts. */
static const struct {
    assay_rule_id rule;
    assay_state_source source;
} sources[] = {
    { ASSAY_RULE_XID_FATAL, ASSAY_SOURCE_KERNEL_LOG },
    { ASSAY_RULE_XID_BENIGN, ASSAY_SOURCE_KERNEL_LOG },
    { ASSAY_RULE_SXID, ASSAY_SOURCE_KERNEL_LOG },
    { ASSAY_RULE_MACHINE_CHECK, ASSAY_SOURCE_KERNEL_LOG },
    { ASSAY_RULE_NVLINK_DOWN, ASSAY_SOURCE_NVML },
    { ASSAY_RULE_FABRIC_FAULT, ASSAY_SOURCE_NVML },
    { ASSAY_RULE_INFOROM_CORRUPT, ASSAY_SOURCE_NVML },
    { ASSAY_RULE_SRAM_THRESHOLD, ASSAY_SOURCE_NVML },
    { ASSAY_RULE_SRAM_THRESHOLD, ASSAY_SOURCE_SRAM },
    { ASSAY_RULE_PCIE_ERRORS, ASSAY_SOURCE_AER },
    { ASSAY_RULE_IB_PORT_DOWN, ASSAY_SOURCE_INFINIBAND },
    { ASSAY_RULE_IB_PORT_SLOW, ASSAY_SOURCE_INFINIBAND },
    { ASSAY_RULE_IB_ERRORS, ASSAY_SOURCE_INFINIBAND },
    { ASSAY_RULE_IB_FLAPS, ASSAY_SOURCE_INFINIBAND },
    { ASSAY_RULE_GPUDIRECT, ASSAY_SOURCE_INFINIBAND },
    { ASSAY_RULE_GPUDIRECT, ASSAY_SOURCE_GPUDIRECT },
    { ASSAY_RULE_GPUDIRECT, ASSAY_SOURCE_ACS },
    { ASSAY_RULE_HOST_MEMORY, ASSAY_SOURCE_EDAC },
};

/* A run's monitor watches for Xids itself, so only a host that was merely checked needs its log. */
static bool needs_source(const assay_host *host, assay_rule_id rule)
{
    ASSAY_EACH_VALUE (part, host->runs) {
        if (!part->run->is_check && needs_monitor(rule))
            return false;
    }
    return true;
}

static void check_sources(assay_screening *s, assay_rule_id rule, const char *term,
                          assay_tally *unmet)
{
    ASSAY_EACH_VALUE (host, s->timeline->hosts) {
        for (size_t i = 0; i < ASSAY_COUNT_OF(sources); i++) {
            const char *reason = "";

            if (sources[i].rule != rule || !needs_source(host, rule) ||
                assay_latest_reading_of(host, sources[i].source))
                continue;
            if (host->readings.count)
                reason = assay_node_unread(host->readings.items[host->readings.count - 1].node,
                                           sources[i].source)
                             ->reason;
            assay_tally_add(&s->scratch, unmet, host->name);
            add_unrecorded(s,
                           (assay_subject){ .run = host->runs.items[host->runs.count - 1]->run,
                                            .host = host->name },
                           term, *reason ? assay_internf("that (%s)", reason) : "the node's state");
        }
    }
}

static void check_absence(assay_screening *s, const assay_counted_devices *devices,
                          assay_rule_id rule)
{
    const char *term = assay_internf("no %s", assay_rules[rule].code);
    assay_tally unmet = { 0 };

    ASSAY_EACH_VALUE (alert, s->findings->judgement.alerts) {
        const assay_screened_device *device = assay_screened_device_of(s, alert->device);

        /* An alert whose device is not listed is of a GPU that has been replaced. */
        if (assay_rule_named(alert->code) != rule || assay_alert_is_waived(alert) ||
            (*alert->device && !device))
            continue;
        assay_tally_add(&s->scratch, &unmet, device ? device->latest->hardware : alert->host);
        if (alert->severity != ASSAY_SEVERITY_FAIL)
            assay_screen_add(s,
                             (assay_subject){ ASSAY_RULE_REQUIREMENT_UNMET,
                                              device ? device->latest : NULL, .host = alert->host,
                                              .time = alert->time, .action = alert->action,
                                              .variant = term },
                             "%s, against the requirement \"%s\"", alert->text, term);
    }
    ASSAY_EACH_VALUE (device, *devices) {
        if (needs_monitor(rule) && !was_monitored((*device)->hardware) &&
            assay_tally_add(&s->scratch, &unmet, (*device)->latest->hardware) == 1)
            add_unrecorded(s, (assay_subject){ .device = (*device)->latest }, term, "its health");
    }
    check_sources(s, rule, term, &unmet);
    assay_screen_add_term(s, term, devices->count,
                          devices->count - assay_min(unmet.count, devices->count));
}

/*
 * Names the hosts that have less than an equal share of the count. That takes a count which the
 * hosts divide, and a shortfall too small to be a whole host that never reported. Returns whether
 * it named any.
 */
static bool name_short_hosts(assay_screening *s, const assay_counted_devices *devices,
                             uint64_t count)
{
    assay_tally hosts = { 0 };
    uint64_t share;

    ASSAY_EACH_VALUE (device, *devices)
        assay_tally_add(&s->scratch, &hosts, (*device)->record->host);
    if (!hosts.count || count % hosts.count)
        return false;
    share = count / hosts.count;
    ASSAY_EACH_VALUE (host, hosts) {
        if (host->count > share || host->count <= count - devices->count)
            return false;
    }
    ASSAY_EACH_VALUE (counted, hosts) {
        const assay_host *host = ASSAY_MAP_FIND(s->timeline->hosts, counted->name);

        if (counted->count < share)
            assay_screen_add(s,
                             (assay_subject){ was_counted(host) ? ASSAY_RULE_DEVICE_MISSING
                                                                : ASSAY_RULE_NOT_JUDGED,
                                              .run = host->runs.items[host->runs.count - 1]->run,
                                              .host = host->name },
                             "found %zu of the %" PRIu64
                             " devices expected; the host has shown %zu of its %" PRIu64,
                             devices->count, count, counted->count, share);
    }
    return true;
}

/* A file that cannot be read may hold the devices that are missed. */
static void check_count(assay_screening *s, const assay_counted_devices *devices, uint64_t count)
{
    if (devices->count < count && !name_short_hosts(s, devices, count))
        assay_screen_add(s,
                         (assay_subject){ .rule = s->db->log.unreadable.count
                                                      ? ASSAY_RULE_NOT_JUDGED
                                                      : ASSAY_RULE_DEVICE_MISSING },
                         "found %zu of the %" PRIu64 " devices expected", devices->count, count);
    assay_screen_add_term(s, assay_internf("devices >= %" PRIu64, count), count, devices->count);
}

/* Whether requirements name the property, and the device meets them all. */
static bool is_as_required(const assay_requirements *requirements, const assay_property *property,
                           const assay_hardware *hardware)
{
    bool is_named = false;

    ASSAY_EACH (condition, requirements->conditions) {
        assay_property_value value = property->read(property, hardware);

        if (condition->property != property)
            continue;
        if (!assay_condition_applies(condition, value) || !assay_condition_holds(condition, value))
            return false;
        is_named = true;
    }
    return is_named;
}

/* Whether half of the devices of the model, or more, are not as required in the property. */
static bool is_model_amiss(const assay_screening *s, const assay_requirements *requirements,
                           const assay_property *property, const char *model)
{
    size_t all = 0, right = 0;

    ASSAY_EACH_VALUE (device, s->devices) {
        if (assay_is_present(device) && assay_equal(device->record->name, model)) {
            all++;
            right += is_as_required(requirements, property, device->hardware);
        }
    }
    return 2 * right <= all;
}

void assay_screen_excuse_required(assay_screening *s, const assay_requirements *requirements)
{
    ASSAY_MAP(bool) amiss = { 0 };

    ASSAY_EACH_VALUE (alert, s->findings->judgement.alerts) {
        const assay_screened_device *device = assay_screened_device_of(s, alert->device);
        const assay_property *property = uniform_property_of(alert);
        const char *model = device ? device->record->name : "";

        if (!device || !property || !is_as_required(requirements, property, device->hardware))
            continue;
        if (!ASSAY_MAP_FIND(amiss, property->name, model))
            *ASSAY_MAP_ENSURE(&s->scratch, amiss, property->name, model) =
                is_model_amiss(s, requirements, property, model);
        if (*ASSAY_MAP_FIND(amiss, property->name, model))
            alert->severity = ASSAY_SEVERITY_WARN;
    }
}

void assay_screen_requirements(assay_screening *s, const assay_requirements *requirements)
{
    assay_counted_devices devices = count_devices(s);

    assay_screen_rates(s, &devices, requirements);
    ASSAY_EACH (condition, requirements->conditions) {
        if (condition->property->read)
            check_property(s, &devices, condition);
        else if (condition->property->detail == ASSAY_HOST_PORTS)
            check_ports(s, condition);
        else
            check_devices_per_host(s, &devices, condition);
    }
    if (requirements->uniform)
        check_uniform(s, &devices);
    if (requirements->devices)
        check_count(s, &devices, requirements->devices);
    assay_screen_hosts(s, &devices, &requirements->hosts);
    assay_screen_raise_pending(s);
    ASSAY_EACH_VALUE (rule, requirements->forbidden)
        check_absence(s, &devices, rule);
    ASSAY_EACH_VALUE (device, devices)
        (*device)->judged |= requirements->conditions.count || requirements->forbidden.count ||
                             requirements->uniform;
}
