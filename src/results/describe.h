/* The parts of records in words, for the analyses and the formats. Each text is interned. */
#pragma once

#include "common/text.h"
#include "results/db.h"

/* Spells a rate or a time with four or five significant digits; NaN is "-". */
assay_label assay_describe_figure(double value);

/* Spells the wider side of a result's confidence interval, as +/-0.20%; "-" if it has none. */
assay_label assay_describe_interval(const assay_result *result);

/* Spells a share as a percentage, as 93.8%; "-" if it is unknown. */
assay_label assay_describe_share(double share);

/* Spells a result's energy for one unit of work, as 21.5 pJ; "" if it has none. */
assay_label assay_describe_energy(const assay_result *result);

/* Says how a result's data stood to the cache; "" if that makes no difference. */
const char *assay_describe_cache(const assay_result *result);

/* Spells a parameter as an option takes it: 256Mi, C. */
const char *assay_describe_param(const assay_value *param);

/* Spells the main one of the parameters: 256Mi, class C, 1Gi node 0; "-" if there is none. */
const char *assay_describe_size(const assay_values *params);

/* Names the case, and its NUMA node if it has one: latency/memory on NUMA node 1. */
const char *assay_describe_case(const assay_workload *workload);

/* Spells all of the parameters, sorted: "length=16Mi stride=32". */
const char *assay_describe_params(const assay_values *params);

/* Says what sets a workload apart from others of its case: "length=1Mi, both ways". */
const char *assay_describe_workload(const assay_workload *workload);

/* Says what sets a result apart from others of its device and workload: "rank 3, to ID". */
const char *assay_describe_placement(const assay_workload *workload, int32_t rank,
                                     const char *peer);

/* Lists what went wrong in a run outside its results, such as that it was interrupted. */
assay_texts assay_describe_problems(assay_arena *arena, const assay_db_run *run);

/* Names a model of device: "NVIDIA H100 through cuda". */
const char *assay_describe_model(const char *name, const char *backend);

/* Lists the error counters that grew during a run; "" if none did. */
const char *assay_describe_growth(const assay_health *health);

/* Spells the time since a burn began: 1:05:09. */
assay_label assay_describe_elapsed(double seconds);

/* Says how much a burn checked, what it found, and how hot the device got. */
const char *assay_describe_burn(const assay_burn *burn);

/* Compares one case's rate at the start of a burn with that at its end. */
const char *assay_describe_slowdown(const assay_burn *burn, const assay_slowdown *slowdown);

/* Lists how many operations of each kind a burn checked; "" if its record does not say. */
const char *assay_describe_operations(const assay_burn *burn);

/* Names the SM or core of a find that has one, on the device of this ID. */
const char *assay_describe_unit(const assay_find *find, const char *device);

/* Says when and where a burn found a wrong value, on the device of this ID. */
const char *assay_describe_find(const assay_find *find, const char *device);

/* Returns the command that repeats a burn's finds on that kind of device, from the burn's file. */
const char *assay_describe_replay(const assay_run *burn, const char *device);

static inline const char *assay_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
