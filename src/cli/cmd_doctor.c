#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "cli/command.h"
#include "common/backend/isa.h"
#include "common/file.h"
#include "common/module.h"
#include "common/subprocess.h"
#include "common/util.h"
#include "doctor/check_gl.h"
#include "doctor/summary.h"
#include "output/text/doctor.h"
#include "results/json.h"
#include "results/store.h"

struct doctor {
    const char *backends, *image;
    bool quiet;
    assay_doctor exam;
    const struct assay_encoder *encoder;
};

#define FIELD(name) .offset = offsetof(struct doctor, name)

static const assay_option options[] = {
    { "backend", 'b', ASSAY_TEXT, FIELD(backends), .value_name = "LIST",
      .help = "check only these back ends, with a vector add through each, and fail if one is "
              "absent; all tries every way to every device" },
    { "gl", 0, ASSAY_FLAG, FIELD(exam.gl),
      .help = "also let OpenGL draw what a CUDA kernel paints, on each card, and check the pixels; "
              "it needs no display" },
    { "image", 0, ASSAY_TEXT, FIELD(image), .value_name = "FILE",
      .help = "do as --gl, and save the first card's picture as PNG" },
    { "timeout", 0, ASSAY_TIME, FIELD(exam.timeout_s), "30s",
      .help = "call a driver broken that takes longer than this to answer" },
    { "quiet", 'q', ASSAY_FLAG, FIELD(quiet),
      .help = "leave the steps that are fine out of the table" },
    { 0 }
};

static int prepare_image(struct doctor *doctor, assay_err *err)
{
    struct stat info;

    if (!*doctor->image)
        return assay_fail(err, "--image is empty; name a file");
    if (strcmp(doctor->image, "-") == 0 ||
        (stat(doctor->image, &info) == 0 && !S_ISREG(info.st_mode)))
        return assay_fail(err, "--image: %s is not a regular file; name one", doctor->image);
    if (assay_encoder_load(&doctor->encoder, err))
        return assay_fail_in(err, "--image needs libpng");
    doctor->exam.gl = true;
    return assay_store_protect(doctor->image, err) ? -1 : assay_file_probe(doctor->image, err);
}

static int read_request(struct doctor *doctor, const assay_settings *settings, assay_err *err)
{
    if (assay_options_apply(options, settings, doctor, err) ||
        assay_backends_parse(doctor->backends, &doctor->exam.backends, err) ||
        assay_isa_cap(err) < 0)
        return -1;
    if (settings->word_count)
        return assay_fail(err, "doctor takes no names, but '%s' was given; name back ends with -b",
                          settings->words[0]);
    return doctor->image ? prepare_image(doctor, err) : 0;
}

static int save_image(const struct doctor *doctor, assay_err *err)
{
    char *bytes;
    size_t size;
    int status;

    if (!doctor->exam.picture)
        return assay_fail(err, "nothing was drawn, so %s is not written", doctor->image);
    if (doctor->encoder->encode(doctor->exam.picture, ASSAY_PICTURE_WIDTH, ASSAY_PICTURE_HEIGHT,
                                &bytes, &size, err))
        return -1;
    status = assay_file_replace(doctor->image, bytes, size, err);
    free(bytes);
    return status;
}

/* As an analysis, so that compare, screen and history never take it for a measurement. */
static void describe_run(json_t *head)
{
    struct utsname names;
    char os[256];

    uname(&names);
    assay_print_to(os, sizeof os, "%s %s %s", names.sysname, names.release, names.machine);
    assay_record_set_text(head, "analysis", "doctor");
    assay_record_set_text(head, "host", assay_host_name());
    assay_record_set_text(head, "os", os);
}

static void print_records(const json_t *head, const json_t *records, int format, bool quiet)
{
    if (format == ASSAY_FORMAT_JSONL)
        assay_jsonl_write(stdout, head);
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *body = json_array_get(records, i);
        json_t *record = json_pack("{ss ss}", "record", "", "run", assay_record_text(head, "run"));

        json_object_update(record, body);
        if (format == ASSAY_FORMAT_JSONL)
            assay_jsonl_write(stdout, record);
        else
            assay_steps_print(record, quiet);
        json_decref(record);
    }
}

static int report(const struct doctor *doctor, const json_t *head, int format)
{
    static const char *const columns[] = { "part", "step", "device", "state", "text", NULL };
    json_t *records = json_copy(doctor->exam.steps), *end = json_pack("{ss}", "record", "end");
    int status = assay_doctor_conclude(&doctor->exam, records);
    assay_err err;

    if (doctor->image && save_image(doctor, &err))
        status = assay_exit_with(&err, status ? status : ASSAY_EXIT_SELF);
    assay_record_set_time(end, "ended");
    json_object_set_new(end, "exit", json_integer(status));
    json_array_append_new(records, end);
    if (format == ASSAY_FORMAT_CSV)
        assay_csv_objects(stdout, columns, doctor->exam.steps);
    else
        print_records(head, records, format, doctor->quiet);
    json_decref(records);
    return assay_finish_output(status);
}

static int doctor_command(const assay_invocation *invocation)
{
    struct doctor doctor = { 0 };
    int status = ASSAY_EXIT_OK;
    assay_err err;
    json_t *head;

    if (read_request(&doctor, &invocation->settings, &err))
        return assay_exit_with(&err, ASSAY_EXIT_USAGE);
    head = assay_head_record(invocation);
    describe_run(head);
    assay_catch_signals();
    assay_doctor_take(&doctor.exam);
    if (!assay_stop_signal())
        status = report(&doctor, head, invocation->shared.format);
    json_decref(head);
    json_decref(doctor.exam.steps);
    free(doctor.exam.picture);
    return status;
}

const assay_command assay_doctor_command = {
    .name = "doctor",
    .arguments = "[OPTION...]",
    .summary = "checks the installation, and says how to mend it",
    .about = "Walks the chain from the card on the bus, through the kernel module and the driver's "
             "library, to a checked vector add; then OpenCL, the offload runtimes, MPI and NVML. "
             "Each step is fine, absent or broken, with the remedy. What was never installed is no "
             "fault. The exit status is 1 if a step is broken, no device is usable, or what -b or "
             "--gl asks for does not work. --format jsonl gives the same for a bug report.",
    .options = options,
    .run = doctor_command,
};
