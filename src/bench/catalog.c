#include "bench/catalog.h"

#include <fnmatch.h>
#include <strings.h>

#include "common/shoc_names.h"
#include "common/text.h"

const assay_bench *const assay_benchmarks[] = {
#define ASSAY_BENCHMARK(name) &assay_##name##_bench,
#include "bench/benchmark_list.h"
#undef ASSAY_BENCHMARK
    NULL
};

size_t assay_catalog_number(const assay_bench *bench)
{
    size_t number = 0;

    while (assay_benchmarks[number] && assay_benchmarks[number] != bench)
        number++;
    return number;
}

const assay_bench *assay_catalog_at(size_t number)
{
    return assay_benchmarks[number] ? assay_benchmarks[number] : &assay_burn_bench;
}

const char *const assay_catalog_sets[] = { "standard", "all", "level0", "level1", NULL };

static bool is_benchmark(const char *name)
{
    const assay_bench *const *bench = assay_benchmarks;

    while (*bench && strcasecmp(name, (*bench)->name) != 0)
        bench++;
    return *bench != NULL;
}

static bool selects(const char *name, const assay_bench *bench, const assay_case *bcase)
{
    const bool in_set[] = { bcase->headline, true, bench->level == 0, bench->level == 1 };
    const char *slash = strchr(name, '/');
    const char *head = assay_internf("%.*s", (int)strcspn(name, "/"), name);
    int set = assay_index_of(assay_catalog_sets, head);
    bool found = fnmatch(head, bench->name, FNM_CASEFOLD) == 0 || (set >= 0 && in_set[set]);

    return found && (!slash || fnmatch(slash + 1, bcase->name, FNM_CASEFOLD) == 0);
}

static int unknown_name(const char *name, assay_err *err)
{
    assay_nearest nearest = { .typed = name };

    if (strcasecmp(name, "Stability") == 0 || strcasecmp(name, "burn") == 0)
        return assay_fail(err, "the stability test is a command of its own; use 'assay burn'");
    if (assay_shoc_program_named(name))
        return assay_fail(
            err, "assay has nothing that stands for SHOC's %s; 'assay list' shows what it measures",
            assay_shoc_program_named(name)->name);
    for (size_t i = 0; assay_catalog_sets[i]; i++)
        assay_nearest_offer(&nearest, assay_catalog_sets[i]);
    for (const assay_shoc_program *program = assay_shoc_programs; program->name; program++) {
        if (program->rows->ours && !is_benchmark(program->name))
            assay_nearest_offer(&nearest, program->name);
    }
    for (const assay_bench *const *bench = assay_benchmarks; *bench; bench++) {
        if (!strchr(name, '/'))
            assay_nearest_offer(&nearest, (*bench)->name);
        for (const assay_case *bcase = (*bench)->cases; bcase->name; bcase++) {
            const char *full = assay_internf("%s/%s", (*bench)->name, bcase->name);

            if (strcasecmp(name, bcase->name) == 0)
                return assay_fail(err, "'%s' is a case, not a benchmark; did you mean '%s'?", name,
                                  full);
            assay_nearest_offer(&nearest, full);
        }
    }
    if (*nearest.best)
        return assay_fail(err, "no benchmark or case is named '%s'; did you mean '%s'?", name,
                          nearest.best);
    return assay_fail(err, "no benchmark or case is named '%s'; 'assay list' shows them all", name);
}

static void add_once(assay_choices *chosen, assay_choice choice)
{
    for (size_t i = 0; i < chosen->count; i++) {
        if (chosen->items[i].bcase == choice.bcase) {
            chosen->items[i].by_default &= choice.by_default;
            return;
        }
    }
    chosen->items = assay_resize(chosen->items, chosen->count + 1, sizeof *chosen->items);
    chosen->items[chosen->count++] = choice;
}

static int choose(const char *name, assay_choices *chosen, assay_err *err)
{
    const assay_shoc_program *alias = is_benchmark(name) ? NULL : assay_shoc_program_named(name);
    bool found = false;

    for (const assay_bench *const *bench = assay_benchmarks; *bench; bench++) {
        for (const assay_case *bcase = (*bench)->cases; bcase->name; bcase++) {
            if (alias ? assay_shoc_has_case(alias, (*bench)->name, bcase->name)
                      : selects(name, *bench, bcase)) {
                add_once(chosen, (assay_choice){ *bench, bcase, !strcasecmp(name, "standard") });
                found = true;
            }
        }
    }
    return found ? 0 : unknown_name(name, err);
}

int assay_catalog_choose(char *const *names, size_t count, assay_choices *chosen, assay_err *err)
{
    *chosen = (assay_choices){ 0 };
    if (!count)
        return choose("standard", chosen, err);
    for (size_t i = 0; i < count; i++) {
        if (choose(names[i], chosen, err))
            return -1;
    }
    return 0;
}

static const assay_case *case_of_input(const assay_bench *bench)
{
    const assay_case *bcase = bench->cases;

    while (bcase->name && !bcase->of_input)
        bcase++;
    return bcase->name ? bcase : NULL;
}

bool assay_choices_include(const assay_choices *chosen, const assay_bench *bench)
{
    for (size_t i = 0; i < chosen->count; i++) {
        if (chosen->items[i].bench == bench)
            return true;
    }
    return false;
}

static bool has_sibling(const assay_choices *chosen, const assay_choice *choice)
{
    for (size_t i = 0; i < chosen->count; i++) {
        if (chosen->items[i].bench == choice->bench && chosen->items[i].bcase != choice->bcase)
            return true;
    }
    return false;
}

void assay_catalog_suit_inputs(assay_choices *chosen, const assay_settings *settings)
{
    assay_choices kept = { 0 };

    ASSAY_EACH (choice, *chosen) {
        const assay_case *own = case_of_input(choice->bench);

        if (own && assay_settings_find(settings, choice->bench->input.option))
            add_once(&kept, (assay_choice){ choice->bench, own, choice->by_default });
        else if (choice->bcase != own || !has_sibling(chosen, choice))
            add_once(&kept, *choice);
    }
    free(chosen->items);
    *chosen = kept;
}
