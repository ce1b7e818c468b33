/* Statistics of one case over many devices or links, and the rule that finds the slow links. */
#pragma once

#include "results/record.h"

typedef struct {
    const char *device; /* HOST/BACKEND:ID; "" for the far end of what is no link */
    int32_t rank;       /* -1 if it has none */
} assay_link_end;

/* What is kept of one rank's result, which is little, as a large job has millions. */
typedef struct {
    double median;
    assay_link_end near, far;
    int32_t shared_by;
} assay_rank_rate;

/* The rates of one case: either all of links, or all of single devices. */
typedef ASSAY_LIST(assay_rank_rate) assay_rank_rates;

typedef struct {
    double min, median, max, sum;
} assay_rank_stats;

/* A host, or a device within one, of whose links several and most are slow. */
typedef struct {
    const char *name;
    size_t slow_links, links;
} assay_slow_node;

typedef struct {
    ASSAY_LIST(assay_slow_node) nodes;
    assay_rank_rates links; /* that end at none of those nodes, slowest first */
} assay_slow_links;

assay_rank_rate assay_rank_rate_of(const assay_result *result);

/* Sorts the rates, slowest first, and returns their statistics. There must be at least one. */
assay_rank_stats assay_rank_rates_sort(assay_rank_rates *rates, assay_better better);

/* Finds the links that are far slower than the others. The rates must be sorted. */
assay_slow_links assay_slow_links_find(assay_arena *arena, const assay_rank_rates *rates,
                                       assay_better better);

/* Names one end of a link, or a device: "node01 GPU-5f1c (rank 3)". */
const char *assay_link_end_name(assay_link_end end);
