#include "cli/command.h"
#include "output/text/details.h"
#include "output/text/doctor.h"
#include "results/json.h"

/* Other formats show the doctor's faults as they do any findings. The table has every step. */
static void put_records(assay_sink *sink, const json_t *records, const assay_shared *shared)
{
    bool is_table = !shared->output && shared->format <= ASSAY_FORMAT_TABLE;
    const json_t *doctor = NULL; /* the head of its latest run */

    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);

        if (is_table && assay_record_is(record, "analysis", "doctor")) {
            doctor = record;
            fputs(i ? "\n" : "", stdout);
            assay_prose_run(stdout, record);
            putchar('\n');
        } else if (doctor && assay_record_is(record, "run", assay_record_text(doctor, "run"))) {
            assay_arena arena = { 0 };

            assay_steps_print(assay_record_of_json(&arena, record), shared->quiet);
            assay_arena_free(&arena);
        } else {
            assay_sink_put(sink, record);
        }
    }
}

static int show(const assay_invocation *invocation)
{
    const assay_shared *shared = &invocation->shared;
    const assay_settings *settings = &invocation->settings;
    assay_destination destination = { shared->output, shared->format, false, shared->quiet,
                                      shared->verbose };
    json_t *records = NULL;
    assay_sink *sink;
    assay_err err;

    if (!settings->word_count) {
        assay_err_set(&err, ASSAY_ERR_FAILED,
                      "show needs a result file; 'assay run' prints where "
                      "it saves one, and - is standard input");
        return assay_exit_with(&err, ASSAY_EXIT_USAGE);
    }
    if (assay_results_read(settings->words, settings->word_count, &records, &err) ||
        assay_sink_open(&destination, &sink, &err)) {
        json_decref(records);
        return assay_exit_with(&err, ASSAY_EXIT_USAGE);
    }
    put_records(sink, records, shared);
    json_decref(records);
    return assay_sink_close(sink) ? ASSAY_EXIT_SELF : ASSAY_EXIT_OK;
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
