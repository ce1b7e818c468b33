#include "measure/footprint.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common/allowance.h"
#include "common/text.h"
#include "common/util.h"

#define WORKER_BYTES (512 * ASSAY_MI) /* a driver, its libraries and staging */

typedef struct {
    uint64_t device, host, largest;
} needs;

assay_cache_fit assay_cache_state_of(const assay_plan *plan)
{
    uint64_t cache = plan->device->cache_bytes;

    if (!plan->footprint || plan->footprint >= 4 * cache)
        return ASSAY_CACHE_IRRELEVANT;
    if (!plan->wants_cache)
        return ASSAY_CACHE_FLUSHED;
    return plan->footprint <= cache ? ASSAY_CACHE_FITS : ASSAY_CACHE_PARTLY;
}

uint64_t assay_flush_bytes(const assay_plan *plan)
{
    if (assay_cache_state_of(plan) != ASSAY_CACHE_FLUSHED)
        return 0;
    return assay_min(2 * plan->device->cache_bytes, plan->device->max_buffer_bytes / 2);
}

static needs needs_of(const assay_plan *plan)
{
    needs need = { .device = plan->extra_bytes + assay_flush_bytes(plan),
                   .host = plan->is_prepared ? 0 : plan->host_bytes };

    for (const assay_array *array = plan->arrays; array->name; array++) {
        uint64_t bytes = assay_array_bytes(array);

        if (array->role == ASSAY_DUMP_ONLY)
            continue;
        if (array->space == ASSAY_DEVICE) {
            need.device += bytes;
            need.largest = assay_max(need.largest, bytes);
        } else {
            need.host += bytes;
        }
    }
    if (plan->device->shares_host_memory)
        need.host += need.device;
    return need;
}

uint64_t assay_footprint_host_bytes(const assay_plan *plan)
{
    return needs_of(plan).host;
}

/* UINT64_MAX where the file or the number is missing. */
static uint64_t read_bytes(const char *path, const char *key, uint64_t unit)
{
    char text[64], *end;
    uint64_t value;

    if (!assay_read_field(path, key, text, sizeof text))
        return UINT64_MAX;
    value = strtoull(text, &end, 10);
    return end == text ? UINT64_MAX : value * unit;
}

static uint64_t address_limit(void)
{
    struct rlimit addresses;
    bool limited = getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY;

    return limited ? addresses.rlim_cur : UINT64_MAX;
}

/* A batch job's or a container's allowance: the least of its ulimit and its control groups'. */
static uint64_t job_allowance(void)
{
    return assay_min(address_limit(), assay_cgroup_memory_bytes(""));
}

uint64_t assay_footprint_on_host(void)
{
    return assay_min(read_bytes("/proc/meminfo", "MemTotal", ASSAY_KI), job_allowance());
}

static int too_large(uint64_t need, const char *what, uint64_t have, assay_err *err)
{
    if (need <= have)
        return 0;
    return assay_fail(err, "needs %s of %s %s; ask for a smaller size", assay_text_bytes(need).text,
                      what, assay_text_bytes(have).text);
}

int assay_footprint_check_total(const assay_plan *plan, assay_err *err)
{
    needs need = needs_of(plan);

    /* The guard behind an array must fit in its buffer too. */
    if (need.largest >= plan->device->max_buffer_bytes && need.device <= plan->device->memory_bytes)
        return assay_fail(err,
                          "needs an array of %s, and the device's buffers must stay below %s; ask "
                          "for a smaller size",
                          assay_text_bytes(need.largest).text,
                          assay_text_bytes(plan->device->max_buffer_bytes).text);
    if (too_large(need.device, "device memory, and the device has", plan->device->memory_bytes,
                  err) ||
        too_large(need.host, "host memory, and the host has",
                  read_bytes("/proc/meminfo", "MemTotal", ASSAY_KI), err))
        return -1;
    return too_large(need.host, "host memory, and this job is allowed", job_allowance(), err);
}

static int too_full(uint64_t need, const char *what, uint64_t have, assay_err_kind kind,
                    assay_err *err)
{
    if (need <= have)
        return 0;
    return assay_fail_as(
        err, kind,
        "out of %s memory: %s is needed and %s is free; stop the other programs that "
        "use it, or ask for a smaller size",
        what, assay_text_bytes(need).text, assay_text_bytes(have).text);
}

int assay_footprint_check_free(const assay_plan *plan, uint64_t device_free_bytes, assay_err *err)
{
    needs need = needs_of(plan);

    if (too_full(need.device, "device", device_free_bytes,
                 plan->device->kind == ASSAY_GPU ? ASSAY_ERR_BUSY : ASSAY_ERR_SELF, err))
        return -1;
    return too_full(need.host, "host", read_bytes("/proc/meminfo", "MemAvailable", ASSAY_KI),
                    ASSAY_ERR_SELF, err);
}

static uint64_t left_of(uint64_t have, uint64_t used)
{
    return have - assay_min(have, used);
}

/* Returns the host memory that is left once each of the workers has `each_bytes`. */
static uint64_t left_on_host(uint64_t workers, uint64_t each_bytes)
{
    return assay_min(read_bytes("/proc/meminfo", "MemAvailable", ASSAY_KI),
                     left_of(assay_cgroup_memory_bytes(""), workers * each_bytes));
}

bool assay_footprint_workers_fit(uint64_t workers, uint64_t bytes)
{
    return bytes + workers * WORKER_BYTES <= left_on_host(0, 0);
}

/* All sharers look at the same moment, and so see the same memory as free. */
uint64_t assay_footprint_spare(const assay_plan *plan, assay_sharers sharers,
                               uint64_t device_free_bytes, uint64_t device_bytes,
                               uint64_t host_bytes)
{
    needs need = needs_of(plan);
    uint64_t ranks = assay_max(sharers.on_device, 1), workers = assay_max(sharers.on_host, 1);
    uint64_t on_device = assay_min(device_free_bytes / 2,
                                   left_of(plan->device->memory_bytes, ranks * need.device) / 3);
    uint64_t mapped = read_bytes("/proc/self/status", "VmSize", ASSAY_KI);
    uint64_t addresses = left_of(address_limit(), mapped == UINT64_MAX ? need.host : mapped);
    uint64_t on_host =
        assay_min(left_on_host(workers, need.host) / assay_max(16, 2 * workers), addresses / 2);

    if (plan->device->shares_host_memory)
        host_bytes += device_bytes;
    return assay_min(device_bytes ? on_device / ranks / device_bytes : UINT64_MAX,
                     host_bytes ? on_host / host_bytes : UINT64_MAX);
}
