/* --help and the man page, both made from the tables that the commands and benchmarks run on. */
#include "bench/catalog.h"
#include "build-info.h"
#include "cli/command.h"
#include "common/text.h"
#include "output/alerts.h"
#include "output/text/columns.h"
#include "output/text/table.h"

#define PURPOSE                                                                                    \
    "assay tells, for each compute device, whether it computes correctly and how close it comes "  \
    "to its hardware's limit."

struct entry {
    const char *name, *text;
};

static const struct entry exit_statuses[] = {
    { "0",
      "Passed: all that was asked for was measured, and nothing failed. There may be warnings." },
    { "1", "Failed: the hardware, its driver or its set-up is at fault, and an alert names the "
           "host. This takes precedence over 4 and 3." },
    { "2", "Bad usage or bad input; nothing ran." },
    { "3", "Incomplete: something that was asked for could not be judged, as when a device is "
           "absent or in use, or a file is unreadable." },
    { "4", "Error: assay or its surroundings failed, as with a resource limit, a full disk or a "
           "missing module. This takes precedence over 3." },
    { "128+n", "Stopped by signal n. Finished results are saved." },
};

static const struct entry environment[] = {
    { "XDG_STATE_HOME", "Runs are kept under assay/runs in this directory (~/.local/state)." },
    { "CUDA_VISIBLE_DEVICES", "NVIDIA's driver shows only these cards, and numbers them from 0." },
    { "OMP_NUM_THREADS", "The threads of the openmp back end (one for each allowed core)." },
    { "OMP_PROC_BIND, OMP_PLACES", "If either is set, OpenMP places those threads, not assay." },
    { "ASSAY_MAX_ISA", "The widest instruction set that it may use: plain, avx2 or avx512." },
    { "ASSAY_HOST", "The name of this node, for a command that is not given --host." },
    { "ASSAY_HOST_ROOT",
      "Where the sys, proc and dev that show the node's state are mounted (/)." },
    { "ASSAY_MODELS", "A file of models, for a command that is not given --models." },
    { "NO_COLOR", "If not empty, tables have no colour." },
};

void assay_print_overview(FILE *out)
{
    fputs("Usage: assay COMMAND [ARGUMENT...]\n\n", out);
    assay_text_wrap(out, 0, 0, PURPOSE);
    fputs("\nCommands:\n", out);
    for (const assay_command *const *command = assay_commands; *command; command++)
        fprintf(out, "  %-9s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExit status:\n", out);
    for (size_t i = 0; i < ASSAY_COUNT_OF(exit_statuses); i++)
        assay_hanging_line(out, 11, assay_internf("  %s", exit_statuses[i].name),
                           exit_statuses[i].text);
    fputs("\nStart with 'assay run'. 'assay COMMAND --help' gives a command's options,\n"
          "and 'assay --version' the version.\n",
          out);
}

static void print_options(const assay_command *command, void (*print)(FILE *, const assay_option *))
{
    if (command->options)
        print(stdout, command->options);
    print(stdout, assay_output_options(command));
    print(stdout, assay_common_options);
}

void assay_print_help(const assay_command *command)
{
    printf("Usage: assay %s %s\n\n", command->name, command->arguments);
    assay_text_wrap(stdout, 0, 0, command->about);
    puts("\nOptions:");
    print_options(command, assay_options_help);
    for (const assay_bench *const *bench = assay_benchmarks; command->takes_parameters && *bench;
         bench++) {
        printf("\nParameters of %s:\n", (*bench)->name);
        assay_options_help(stdout, (*bench)->options);
    }
}

static void roff_entry(const char *name, const char *text)
{
    fputs(".TP\n.B ", stdout);
    assay_text_roff(stdout, name);
    assay_text_roff(stdout, text);
}

static void roff_benchmark(const assay_bench *bench)
{
    const struct entry notes[] = { { "Work:", bench->work_help },
                                   { "Check:", bench->check_help },
                                   { "Not timed:", bench->untimed_help } };

    printf(".SS %s\n", bench->name);
    assay_text_roff(stdout, bench->about);
    for (size_t i = 0; i < ASSAY_COUNT_OF(notes); i++) {
        printf(".PP\n.I %s\n", notes[i].name);
        assay_text_roff(stdout, notes[i].text);
    }
    for (const assay_case *bcase = bench->cases; bcase->name; bcase++)
        roff_entry(assay_internf("%s/%s", bench->name, bcase->name), bcase->help);
    assay_options_roff(stdout, bench->options);
}

void assay_print_man_page(void)
{
    puts(".TH ASSAY 1 \"\" \"assay " PACKAGE_VERSION "\" \"User Commands\"\n"
         ".SH NAME\nassay \\- verified benchmarks for GPUs and CPUs\n.SH SYNOPSIS");
    for (const assay_command *const *command = assay_commands; *command; command++) {
        printf(".B assay %s\n", (*command)->name);
        assay_text_roff(stdout, (*command)->arguments);
        puts(".br");
    }
    puts(".B assay \\-\\-version\n.SH DESCRIPTION");
    assay_text_roff(stdout, PURPOSE);
    puts(".SH COMMANDS");
    for (const assay_command *const *command = assay_commands; *command; command++) {
        printf(".SS %s\n", (*command)->name);
        assay_text_roff(stdout, (*command)->about);
        print_options(*command, assay_options_roff);
    }
    puts(".SH BENCHMARKS");
    for (const assay_bench *const *bench = assay_benchmarks; *bench; bench++)
        roff_benchmark(*bench);
    puts(".SH COLUMNS");
    for (const assay_column *column = assay_table_columns; column->name; column++)
        roff_entry(column->name, column->help);
    puts(".SH ALERTS");
    for (const assay_rule *rule = assay_rules; rule < assay_rules + ASSAY_RULE_COUNT; rule++)
        roff_entry(assay_internf("%s (%s; %s)", rule->code,
                                 assay_enum_word(assay_severity_words, rule->severity),
                                 rule->action),
                   assay_rule_help(rule));
    puts(".SH EXIT STATUS");
    for (size_t i = 0; i < ASSAY_COUNT_OF(exit_statuses); i++)
        roff_entry(exit_statuses[i].name, exit_statuses[i].text);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < ASSAY_COUNT_OF(environment); i++)
        roff_entry(environment[i].name, environment[i].text);
}
