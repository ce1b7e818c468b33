#include "cli/command.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "bench/catalog.h"
#include "common/text.h"
#include "common/util.h"
#include "health/models.h"
#include "mpi/bootstrap.h"

#define BLANKS " \t\r\n"

const assay_command *const assay_commands[] = {
    &assay_run_command,     &assay_list_command,  &assay_devices_command, &assay_doctor_command,
    &assay_show_command,    &assay_burn_command,  &assay_compare_command, &assay_screen_command,
    &assay_history_command, &assay_check_command, &assay_accept_command,  NULL
};

/* The first three of assay_format_names; the others are views of records alone. */
static const char *const list_formats[] = { "table", "jsonl", "csv", NULL };

static const assay_option list_options[] = {
    { .name = "format",
      .type = ASSAY_CHOICE,
      .offset = offsetof(assay_shared, format),
      .choices = list_formats,
      .help = "the format of standard output (table by default)" },
    { 0 }
};

const assay_option assay_common_options[] = {
    { .name = "help",
      .letter = 'h',
      .type = ASSAY_FLAG,
      .offset = offsetof(assay_shared, help),
      .help = "print this help" },
    { .name = "models",
      .type = ASSAY_TEXT,
      .offset = offsetof(assay_shared, models),
      .value_name = "FILE",
      .help = "add or correct models by the rows of this file; by default that of the variable "
              "ASSAY_MODELS" },
    { .name = "host",
      .type = ASSAY_TEXT,
      .offset = offsetof(assay_shared, host),
      .value_name = "NAME",
      .help = "the name of this node, where the system's is a container's; by default that of the "
              "variable ASSAY_HOST" },
    { 0 }
};

const assay_option assay_record_options[] = {
    { .name = "output",
      .letter = 'o',
      .type = ASSAY_TEXT,
      .offset = offsetof(assay_shared, output),
      .value_name = "FILE",
      .help = "write to this file too, in the format of its extension, else jsonl; a result file "
              "is appended to, and never replaced" },
    { .name = "format",
      .type = ASSAY_CHOICE,
      .offset = offsetof(assay_shared, format),
      .choices = assay_format_names,
      .help = "the format of standard output (table by default), or with -o that of the file" },
    { .name = "config",
      .letter = 'c',
      .type = ASSAY_TEXT,
      .offset = offsetof(assay_shared, config),
      .value_name = "FILE",
      .help = "read options from this file, one a line; the command line overrides them" },
    { .name = "waive",
      .type = ASSAY_TEXT,
      .offset = offsetof(assay_shared, waivers),
      .value_name = "FILE",
      .help = "clear the alerts that this file lists, a line each: a device or *, a code, the "
              "last date that counts, and a reason" },
    { .name = "strict",
      .type = ASSAY_FLAG,
      .offset = offsetof(assay_shared, strict),
      .help = "fail on every slow result, also on one that would only warn" },
    { .name = "quiet",
      .letter = 'q',
      .type = ASSAY_FLAG,
      .offset = offsetof(assay_shared, quiet),
      .help = "show only the rows that failed or are slow, and the closing line" },
    { .name = "verbose",
      .letter = 'v',
      .type = ASSAY_FLAG,
      .offset = offsetof(assay_shared, verbose),
      .help = "show each row's details" },
    { 0 }
};

const assay_command *assay_command_named(const char *name)
{
    const assay_command *const *command = assay_commands;

    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

const assay_option *assay_output_options(const assay_command *command)
{
    return command->gives_records ? assay_record_options : list_options;
}

int assay_finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        assay_log("cannot write to standard output: %s", strerror(errno));
    return status ? status : ASSAY_EXIT_SELF;
}

const assay_option **assay_command_tables(const assay_command *command)
{
    size_t benchmarks = 0, count = 0;
    const assay_option **tables;

    while (command->takes_parameters && assay_benchmarks[benchmarks])
        benchmarks++;
    tables = assay_new(benchmarks + 4, sizeof(const assay_option *));
    tables[count++] = assay_common_options;
    tables[count++] = assay_output_options(command);
    if (command->options)
        tables[count++] = command->options;
    for (size_t i = 0; i < benchmarks; i++)
        tables[count++] = assay_benchmarks[i]->options;
    return tables;
}

/* The name goes into the environment, where the workers find it too. */
static int name_host(const char *option, assay_err *err)
{
    const char *origin = option ? "--host" : "ASSAY_HOST";
    const char *name = option ? option : getenv("ASSAY_HOST");
    size_t length;

    if (!name || (!option && !*name))
        return 0;
    name += strspn(name, BLANKS);
    for (length = strlen(name); length && strchr(BLANKS, name[length - 1]);)
        length--;
    name = assay_internf("%.*s", (int)length, name);
    if (!length || length > HOST_NAME_MAX)
        return assay_fail(err, "%s has %zu characters; give the node's name, of 1 to %d", origin,
                          length, HOST_NAME_MAX);
    for (const char *at = name; *at; at++) {
        if (*at == '/' || *at == ':' || iscntrl((unsigned char)*at))
            return assay_fail(err,
                              "%s: '%s' cannot be part of a device's ID; give a name without /, : "
                              "or control characters",
                              origin, name);
    }
    return setenv("ASSAY_HOST", name, 1) ? assay_fail(err, "%s: %s", origin, strerror(errno)) : 0;
}

static int parse(const assay_command *command, assay_invocation *invocation, assay_err *err)
{
    const assay_option **tables = assay_command_tables(command);
    int status = assay_settings_parse(&invocation->settings, tables, invocation->argc - 2,
                                      invocation->argv + 2, err);

    free(tables);
    if (status ||
        assay_options_apply(assay_common_options, &invocation->settings, &invocation->shared,
                            err) ||
        assay_options_apply(assay_output_options(command), &invocation->settings,
                            &invocation->shared, err) ||
        name_host(invocation->shared.host, err))
        return -1;
    if (invocation->shared.output && !*invocation->shared.output)
        return assay_fail(err, "--output is empty; name a file");
    if (!invocation->shared.models)
        invocation->shared.models = getenv("ASSAY_MODELS");
    return assay_models_read(
        invocation->shared.models && *invocation->shared.models ? invocation->shared.models : NULL,
        err);
}

int assay_command_main(const assay_command *command, int argc, char **argv)
{
    assay_invocation invocation = { .argc = argc, .argv = argv, .shared.format = -1 };
    assay_err err;
    int status;

    if (parse(command, &invocation, &err)) {
        status = command->joins_ranks ? assay_refuse_together(argc, argv, &err)
                                      : assay_exit_with(&err, ASSAY_EXIT_USAGE);
    } else if (invocation.shared.help) {
        assay_print_help(command);
        status = assay_finish_output(ASSAY_EXIT_OK);
    } else {
        status = command->run(&invocation);
    }
    assay_settings_free(&invocation.settings);
    return status;
}
