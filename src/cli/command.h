/* The program's commands, and what they share. */
#pragma once

#include "common/options/option.h"
#include "common/text.h"
#include "output/output.h"

typedef struct {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *about;
    const assay_option *options; /* its own, which it applies itself; may be NULL */
    bool gives_records;          /* takes assay_record_options */
    bool takes_parameters;       /* takes every benchmark's options */
    bool joins_ranks;            /* under a launcher, its ranks refuse a command line as one */
    int (*run)(const assay_invocation *invocation);
} assay_command;

extern const assay_command assay_run_command, assay_list_command, assay_devices_command,
    assay_show_command, assay_compare_command, assay_screen_command, assay_history_command,
    assay_burn_command, assay_doctor_command, assay_check_command, assay_accept_command;
extern const assay_command *const assay_commands[]; /* ends with NULL */

const assay_command *assay_command_named(const char *name); /* or NULL */

/* These two tables fill an assay_shared. Every command takes assay_common_options. */
extern const assay_option assay_common_options[], assay_record_options[];

/* Returns assay_record_options, or for a command that lists things only its --format. */
const assay_option *assay_output_options(const assay_command *command);

/* Returns all of a command's tables of options, in a list to free() that ends with NULL. */
const assay_option **assay_command_tables(const assay_command *command);

/* Parses the command's arguments and runs it, or prints its help. Returns the exit status. */
int assay_command_main(const assay_command *command, int argc, char **argv);

/* Completes standard output. Returns `status`, or 4 if that was 0 and the output was lost. */
int assay_finish_output(int status);

void assay_print_overview(FILE *out);
void assay_print_help(const assay_command *command);
void assay_print_man_page(void);
void assay_print_driver_plan(void);
void assay_print_completions(int count, char *const *words);
