/* The rail test. Its pairs follow from earlier results, so run/cooperative.c gives it its partner.
 */
#pragma once

#include "bench/launcher.h"
#include "common/abi/collectives.h"

extern const assay_bench assay_rail_bench;

/* Returns how NCCL connected the job, or tried to; it is blank if the job came less far. */
assay_nccl_route assay_rail_route(const assay_job *job);
