/* Works out whether a plan's data fits in memory and in the cache, before any is allocated. */
#pragma once

#include "bench/bench.h"

/* Returns how a plan's data stands to the device's last-level cache. */
assay_cache_fit assay_cache_state_of(const assay_plan *plan);

/* Returns the size of the buffer that flushes the cache; 0 if the plan needs none. */
uint64_t assay_flush_bytes(const assay_plan *plan);

/* Returns the most host memory that this job could have. */
uint64_t assay_footprint_on_host(void);

/* Fails if the plan could never fit: the user asked for too much. */
int assay_footprint_check_total(const assay_plan *plan, assay_err *err);

/* Fails if the plan does not fit now: something else holds the memory. */
int assay_footprint_check_free(const assay_plan *plan, uint64_t device_free_bytes, assay_err *err);

/* The processes that measure at the same time, this one included. 0 stands for 1. */
typedef struct {
    unsigned on_device, on_host;
} assay_sharers;

/*
 * Returns how many more times the given bytes of device and host memory can be spared, now that the
 * plan's own are allocated. `device_free_bytes` is UINT64_MAX if it is not known.
 */
uint64_t assay_footprint_spare(const assay_plan *plan, assay_sharers sharers,
                               uint64_t device_free_bytes, uint64_t device_bytes,
                               uint64_t host_bytes);

/* Returns the host memory that a plan's arrays and reference take. */
uint64_t assay_footprint_host_bytes(const assay_plan *plan);

/* Whether the host and the job's cgroup have room for workers whose plans take `bytes` in all. */
bool assay_footprint_workers_fit(uint64_t workers, uint64_t bytes);
