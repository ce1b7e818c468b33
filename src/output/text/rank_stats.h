/* One case's figures over many devices or links, and which of those stand out. */
#ifndef ASSAY_OUTPUT_TEXT_RANK_STATS_H
#define ASSAY_OUTPUT_TEXT_RANK_STATS_H

#include <stdbool.h>
#include <stdio.h>

/* The texts are lent. */
typedef struct {
    const char *device; /* HOST/BACKEND:ID; NULL for the far end of what is no link */
    int rank;           /* -1 if it has none */
} assay_link_end;

typedef struct {
    double value;
    assay_link_end near, far;
    unsigned shared_by;
} assay_entry;

/* Starts zeroed but for the first two. */
typedef struct {
    const char *unit;
    bool latency;
    assay_entry *entries; /* to free() */
    size_t count;
} assay_rank_stats;

typedef struct {
    double least, median, most, sum;
} assay_span;

void assay_rank_stats_add(assay_rank_stats *spread, assay_entry entry);

/* Sorts the entries, slowest first, as the next two need. All NaN if there are none. */
assay_span assay_rank_stats_sort(assay_rank_stats *spread);

/* A line for each of the `count` slowest. */
void assay_rank_stats_write(const assay_rank_stats *spread, size_t count, FILE *out);

/* Names the links that are far slower than the rest, and the ends that most of those have. */
void assay_rank_stats_name_slow(const assay_rank_stats *spread, FILE *out);

#endif
