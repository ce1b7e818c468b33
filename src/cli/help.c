/* --help and the man page, both made from the tables that the commands and benchmarks run on. */
#include "bench/catalog.h"
#include "build-info.h"
#include "cli/command.h"
#include "output/text/table.h"

#define PURPOSE                                                                                    \
    "assay tells, for each compute device, whether it computes correctly and how close it comes "  \
    "to its hardware's limit."

struct entry {
    const char *name, *text;
};

static const struct entry exit_statuses[] = {
    { "0", "At least one result passed, and none failed." },
    { "1", "The hardware or its software is at fault: a result is wrong, an error or a timeout, a "
           "driver fails, or there are fewer devices than expected; or compare or screen found a "
           "fault." },
    { "2", "Bad usage or bad input; nothing ran." },
    { "3", "Nothing could run: the back end or device is absent, or every case is unsupported; or "
           "nothing could be judged." },
    { "4", "assay itself failed, as when its output could not be written. 1 takes precedence." },
    { "128+n", "Stopped by signal n. Finished rows are saved." },
};

static const struct entry environment[] = {
    { "XDG_STATE_HOME", "Runs are kept under assay/runs in this folder (~/.local/state)." },
    { "CUDA_VISIBLE_DEVICES", "NVIDIA's driver shows only these cards, and numbers them from 0." },
    { "OMP_NUM_THREADS", "The threads of the openmp back end (one for each allowed core)." },
    { "OMP_PROC_BIND, OMP_PLACES", "If either is set, OpenMP places those threads, not assay." },
    { "ASSAY_MAX_ISA", "The widest instruction set that it may use: plain, avx2 or avx512." },
    { "NO_COLOR", "If not empty, tables have no colour." },
};

void assay_print_overview(FILE *out)
{
    fputs("Usage: assay COMMAND [ARGUMENT...]\n\n", out);
    assay_text_wrap(out, 0, 0, PURPOSE);
    fputs("\nCommands:\n", out);
    for (const assay_command *const *command = assay_commands; *command; command++)
        fprintf(out, "  %-9s%s\n", (*command)->name, (*command)->summary);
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
    puts(".SH EXIT STATUS");
    for (size_t i = 0; i < ASSAY_COUNT_OF(exit_statuses); i++)
        roff_entry(exit_statuses[i].name, exit_statuses[i].text);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < ASSAY_COUNT_OF(environment); i++)
        roff_entry(environment[i].name, environment[i].text);
}
