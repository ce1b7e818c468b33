/* assay show: prints stored records in any format. */
#include "cli/command.h"
#include "health/rejudge.h"
#include "health/waivers.h"
#include "output/output.h"

static int show(const assay_invocation *invocation)
{
    const assay_shared *shared = &invocation->shared;
    const assay_settings *settings = &invocation->settings;
    assay_destination destination = { shared->output, shared->format, false, shared->quiet,
                                      .verbose = shared->verbose };
    assay_db db = { .parts = assay_destination_parts(&destination) };
    assay_judgement judgement = { .policy.strict = shared->strict };
    assay_output *output;
    assay_err err;
    int status;

    if (!settings->word_count) {
        assay_err_set(&err, ASSAY_ERR_FAILED,
                      "show needs a result file; 'assay run' prints where "
                      "it saves one, and - is standard input");
        return assay_exit_with(&err, ASSAY_EXIT_USAGE);
    }
    if (assay_read_waivers(&judgement, shared->waivers, &err) ||
        assay_db_read(&db, settings->words, settings->word_count, &err) ||
        assay_output_open(&destination, &output, &err)) {
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    } else {
        assay_rejudge_speed(&db);
        assay_judge(&judgement, &(const assay_db *){ &db }, 1);
        assay_output_put_db(output, &db, &judgement);
        status = assay_exit_status(&judgement, assay_output_close(output) != 0);
    }
    assay_arena_free(&judgement.arena);
    assay_db_free(&db);
    return status;
}

const assay_command assay_show_command = {
    .name = "show",
    .arguments = "[OPTION...] FILE...",
    .summary = "prints stored results, in any format",
    .about = "Prints the runs in result files. It needs no device. A FILE of - is standard input. "
             "It judges them by today's rules, and the exit status is that of the verdict.",
    .gives_records = true,
    .run = show,
};
