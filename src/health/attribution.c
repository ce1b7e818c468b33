#include "health/attribution.h"

#include "common/util.h"
#include "health/rail_survey.h"

static void add_partner(assay_arena *arena, assay_failures *failures, const char *device,
                        const char *partner)
{
    assay_device_failures *entry = ASSAY_MAP_ENSURE(arena, *failures, device);

    entry->device = device;
    assay_tally_add(arena, &entry->partners, partner);
}

/* The rules of the rail test pin such a failure on an adapter, which is no device. */
static bool is_failure_of_rail(const assay_result *result)
{
    return assay_result_is_of_rail(result) && assay_status_is_failure(result->status);
}

void assay_failures_add(assay_arena *arena, assay_failures *failures, const assay_result *result)
{
    if (*result->culprit) {
        add_partner(arena, failures, result->culprit, "");
    } else if (is_failure_of_rail(result)) {
        return;
    } else if (*result->peer) {
        add_partner(arena, failures, result->device, result->peer);
        add_partner(arena, failures, result->peer, result->device);
    } else if (!assay_result_is_cooperative(result)) {
        add_partner(arena, failures, result->device, "");
    }
}

static size_t count_partners(const assay_failures *failures, const char *device)
{
    const assay_device_failures *entry = ASSAY_MAP_FIND(*failures, device);

    return entry ? entry->partners.count : 0;
}

/* `peer` is "" for a failure of the device alone. */
static assay_attribution attribute_link(const assay_failures *failures, const char *device,
                                        const char *peer)
{
    size_t near = count_partners(failures, device), far = count_partners(failures, peer);

    if (*peer && near == far)
        return (assay_attribution){ { device, peer } };
    return (assay_attribution){ { !*peer || near > far ? device : peer } };
}

assay_failures assay_failures_of_run(assay_arena *arena, const assay_db_run *run)
{
    assay_failures failures = { 0 };

    ASSAY_EACH_VALUE (record, run->body) {
        const assay_result *result = assay_as_result(record);

        if (result && assay_status_is_failure(result->status))
            assay_failures_add(arena, &failures, result);
    }
    return failures;
}

assay_attribution assay_attribute(const assay_failures *failures, const assay_result *result)
{
    if (*result->culprit)
        return (assay_attribution){ { result->culprit } };
    if (assay_result_is_cooperative(result) || is_failure_of_rail(result))
        return (assay_attribution){ { NULL } };
    return attribute_link(failures, result->device, result->peer);
}

bool assay_attribution_includes(assay_attribution attribution, const char *device)
{
    return (attribution.devices[0] && assay_equal(attribution.devices[0], device)) ||
           (attribution.devices[1] && assay_equal(attribution.devices[1], device));
}

bool assay_is_stand_in(const char *device)
{
    return strstr(device, "/host:") != NULL;
}
