/* All benchmarks, and choosing among their cases by name. */
#pragma once

#include "bench/bench.h"

#define ASSAY_BENCHMARK(name) extern const assay_bench assay_##name##_bench;
#include "bench/benchmark_list.h"
#undef ASSAY_BENCHMARK

extern const assay_bench *const assay_benchmarks[]; /* ends with NULL */

/* The loads of `assay burn`, which `assay run` does not offer. */
extern const assay_bench assay_burn_bench;

/* These number the benchmarks for messages to a worker: in their order, and then `burn`. */
size_t assay_catalog_number(const assay_bench *bench);
const assay_bench *assay_catalog_at(size_t number);

extern const char *const assay_catalog_sets[]; /* of cases, such as level0; ends with NULL */

typedef struct {
    const assay_bench *bench;
    const assay_case *bcase;
    bool by_default; /* only the set `standard` selects it */
} assay_choice;

/* Whether a choice is dropped in silence unless one worker has several cards to run it on. */
static inline bool assay_choice_needs_cards(const assay_choice *choice)
{
    return choice->by_default && choice->bcase->all_cards;
}

typedef struct {
    assay_choice *items; /* to free(), also after a failure */
    size_t count;
} assay_choices;

/* Returns whether any case of the benchmark is chosen. */
bool assay_choices_include(const assay_choices *chosen, const assay_bench *bench);

/*
 * Chooses the cases that the names select, each once, in the order named. A name is BENCHMARK or
 * BENCHMARK/CASE, with globs, a set (standard, all, level0, level1) or a program of SHOC's. No name
 * means standard.
 */
int assay_catalog_choose(char *const *names, size_t count, assay_choices *chosen, assay_err *err);

/*
 * Adapts the choice for benchmarks that have a case for the user's file. If the settings name a
 * file, that case replaces the others. If not, it is dropped, unless it was the only one chosen.
 */
void assay_catalog_suit_inputs(assay_choices *chosen, const assay_settings *settings);
