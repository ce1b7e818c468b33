/* assay show: prints stored records in any format. */
#include "cli/command.h"
#include "output/output.h"

static int show(const assay_invocation *invocation)
{
    const assay_shared *shared = &invocation->shared;
    const assay_settings *settings = &invocation->settings;
    assay_destination destination = { shared->output, shared->format, false, shared->quiet,
                                      shared->verbose };
    assay_db db = { assay_destination_parts(&destination), .check_medians = true };
    assay_output *output;
    assay_err err;
    int status;

    if (!settings->word_count) {
        assay_err_set(&err, ASSAY_ERR_FAILED,
                      "show needs a result file; 'assay run' prints where "
                      "it saves one, and - is standard input");
        return assay_exit_with(&err, ASSAY_EXIT_USAGE);
    }
    if (assay_db_read(&db, settings->words, settings->word_count, &err) ||
        assay_output_open(&destination, &output, &err)) {
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    } else {
        assay_output_put_db(output, &db);
        status = assay_output_close(output) ? ASSAY_EXIT_SELF : ASSAY_EXIT_OK;
    }
    assay_db_free(&db);
    return status;
}

const assay_command assay_show_command = {
    .name = "show",
    .arguments = "[OPTION...] FILE...",
    .summary = "prints stored results, in any format",
    .about = "Prints the runs in result files. It needs no device. A FILE of - is standard input. "
             "The exit status is 0 if the files could be read, whatever their results say.",
    .gives_records = true,
    .run = show,
};
