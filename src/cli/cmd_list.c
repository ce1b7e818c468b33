#include <stdlib.h>
#include <string.h>

#include "bench/catalog.h"
#include "cli/command.h"
#include "common/text.h"
#include "common/util.h"

enum {
    INDENT = 19
};

static void print_entry(const char *name, const char *mark, const char *text)
{
    int used = printf("  %s%s", name, mark);

    if (used >= INDENT)
        used = puts("") < 0;
    printf("%*s", INDENT - used, "");
    assay_text_wrap(stdout, INDENT, INDENT, text);
}

static void print_summaries(void)
{
    int level = -1;

    for (const assay_bench *const *bench = assay_benchmarks; *bench; bench++) {
        char names[1024] = "";

        if ((*bench)->level != level)
            puts((*bench)->level ? "\nlevel1: basic algorithms"
                                 : "level0: the hardware's own rates");
        level = (*bench)->level;
        for (const assay_case *which = (*bench)->cases; which->name; which++)
            assay_print_to(names + strlen(names), sizeof names - strlen(names), "%s%s%s",
                           *names ? ", " : "", which->name, which->headline ? "*" : "");
        print_entry((*bench)->name, "", (*bench)->summary);
        print_entry("", "", names);
    }
    puts("\n* is a case of 'standard', which a plain 'assay run' measures.\n"
         "'assay list NAME' explains a benchmark.");
}

static void print_section(const char *title, const char *text)
{
    printf("\n%s:\n  ", title);
    assay_text_wrap(stdout, 2, 2, text);
}

static void print_units(const assay_bench *bench)
{
    puts("\nUnits:");
    for (const assay_case *which = bench->cases; which->name; which++) {
        const assay_case *first = bench->cases;

        while (first->unit != which->unit)
            first++;
        if (first == which)
            print_entry(which->unit->name, "", which->unit->help);
    }
}

static void explain(const assay_bench *bench)
{
    printf("%s (level %d): %s\n\n", bench->name, bench->level, bench->summary);
    assay_text_wrap(stdout, 0, 0, bench->about);
    puts("\nCases (* is part of a plain 'assay run'):");
    for (const assay_case *which = bench->cases; which->name; which++) {
        char *text = assay_format(which->floor > 0 ? "%s; slow below %.0f%% of the limit" : "%s",
                                  which->help, 100 * which->floor);

        print_entry(which->name, which->headline ? "*" : "", text);
        free(text);
    }
    puts("\nParameters (Ki, Mi and Gi are 2^10, 2^20 and 2^30; sizes 1 to 4 are set by -s):");
    assay_options_help(stdout, bench->options);
    print_section("What counts as work", bench->work_help);
    print_section("How it is checked", bench->check_help);
    print_section("Not timed", bench->untimed_help);
    print_units(bench);
    putchar('\n');
}

static void print_explanations(const assay_choices *chosen)
{
    for (const assay_bench *const *bench = assay_benchmarks; *bench; bench++) {
        if (assay_choices_include(chosen, *bench))
            explain(*bench);
    }
    puts("Columns of the table:");
    for (const assay_column *column = assay_table_columns; column->name; column++)
        print_entry(column->name, "", column->help);
}

static void print_records(const assay_choices *chosen, int format)
{
    static const char *const keys[] = { "benchmark", "case", "level", "standard",
                                        "revision",  "unit", "help",  NULL };
    json_t *objects = json_array();

    for (const assay_choice *c = chosen->items; c < chosen->items + chosen->count; c++)
        json_array_append_new(objects,
                              json_pack("{ss ss si sb si ss ss}", keys[0], c->bench->name, keys[1],
                                        c->which->name, keys[2], c->bench->level, keys[3],
                                        c->which->headline, keys[4], assay_case_revision(c->which),
                                        keys[5], c->which->unit->name, keys[6], c->which->help));
    assay_print_objects(format, keys, objects);
    json_decref(objects);
}

static int list(const assay_invocation *invocation)
{
    const assay_settings *settings = &invocation->settings;
    char all[] = "all", *everything[] = { all };
    bool named = settings->word_count > 0;
    assay_choices chosen;
    assay_err err;
    int status = ASSAY_EXIT_OK;

    if (assay_catalog_choose(named ? settings->words : everything, named ? settings->word_count : 1,
                             &chosen, &err))
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    else if (invocation->shared.format > ASSAY_FORMAT_TABLE)
        print_records(&chosen, invocation->shared.format);
    else if (named)
        print_explanations(&chosen);
    else
        print_summaries();
    free(chosen.items);
    return assay_finish_output(status);
}

const assay_command assay_list_command = {
    .name = "list",
    .arguments = "[OPTION...] [NAME...]",
    .summary = "lists the benchmarks, or explains one",
    .about = "Lists the benchmarks and their cases. With a name, explains the benchmark, its "
             "parameters, its work count, its check, and the columns of the table.",
    .run = list,
};
