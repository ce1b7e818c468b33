#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "bench/catalog.h"
#include "build-info.h"
#include "cli/command.h"
#include "common/signals.h"
#include "common/subprocess.h"
#include "doctor/doctor.h"
#include "run/worker.h"

static void set_up(void)
{
    /* With a standard stream closed, the next file opened would take its place. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            exit(ASSAY_EXIT_SELF);
    }
    /* A failed write is then an error to report, and the run's other outputs are completed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static int unknown_command(char *name)
{
    assay_nearest nearest = { .typed = name };
    assay_choices cases;
    assay_err err;

    for (const assay_command *const *command = assay_commands; *command; command++)
        assay_nearest_offer(&nearest, (*command)->name);
    if (assay_catalog_choose(&name, 1, &cases, &err) == 0)
        assay_log("there is no command '%s'; did you mean 'assay run %s'?", name, name);
    else if (*nearest.best)
        assay_log("there is no command '%s'; did you mean '%s'?", name, nearest.best);
    else
        assay_log(
            "there is no command '%s'; the command comes first, and 'assay --help' lists them",
            name);
    free(cases.items);
    return ASSAY_EXIT_USAGE;
}

static int print_about(int argc, char **argv)
{
    const char *word = argv[1];

    if (strcmp(word, "--version") == 0)
        puts("assay " PACKAGE_VERSION);
    else if (strcmp(word, "man") == 0)
        assay_print_man_page();
    else if (strcmp(word, "complete") == 0)
        assay_print_completions(argc - 2, argv + 2);
    else if (strcmp(word, "driver-plan") == 0)
        assay_print_driver_plan();
    else if (strcmp(word, "help") != 0 && strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0)
        return unknown_command(argv[1]);
    else if (argc == 2)
        assay_print_overview(stdout);
    else if (assay_command_named(argv[2]))
        assay_print_help(assay_command_named(argv[2]));
    else
        return unknown_command(argv[2]);
    return assay_finish_output(ASSAY_EXIT_OK);
}

int main(int argc, char **argv)
{
    int status;

    set_up();
    if (argc < 2) {
        assay_print_overview(stderr);
        return ASSAY_EXIT_USAGE;
    }
    if (argc == 4 && strcmp(argv[1], ASSAY_WORKER_COMMAND) == 0)
        return assay_worker_main(argv[2], (pid_t)strtol(argv[3], NULL, 10), assay_doctor_serve);
    if (!assay_command_named(argv[1]))
        return print_about(argc, argv);

    status = assay_command_main(assay_command_named(argv[1]), argc, argv);
    if (assay_stop_signal()) {
        assay_die_of_stop_signal();
        return 128 + assay_stop_signal();
    }
    return status;
}
