#include "run/recorder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "common/subprocess.h"
#include "common/text.h"
#include "common/util.h"
#include "mpi/bootstrap.h"
#include "results/fields.h"
#include "results/json.h"

#define MAX_SAID 20 /* remarks, and problems, on standard error */

enum letter_kind {
    RECORD = 1,
    EVENTS,
    REMARK,
    FAULT,
    OWN_FAULT
};

static json_t *new_record(const assay_recorder *report, const char *kind)
{
    return json_pack("{ss ss}", "record", kind, "run", report->id);
}

static void put(const assay_recorder *report, json_t *record)
{
    assay_sink_put(report->sink, record);
    json_decref(record);
}

static const char *batch_job(void)
{
    static const char *const variables[] = { "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                             "FLUX_JOB_ID" };

    for (size_t i = 0; i < ASSAY_COUNT_OF(variables); i++) {
        if (getenv(variables[i]))
            return getenv(variables[i]);
    }
    return NULL;
}

static void describe_host(json_t *record)
{
    struct utsname names;
    char text[256];

    uname(&names);
    assay_record_set_text(record, "host", assay_host_name());
    /* x86 and POWER name the model; Arm does not. */
    if (!assay_read_field("/proc/cpuinfo", "model name", text, sizeof text) &&
        !assay_read_field("/proc/cpuinfo", "cpu\t", text, sizeof text))
        assay_print_to(text, sizeof text, "%s", names.machine);
    assay_record_set_text(record, "cpu", text);
    assay_print_to(text, sizeof text, "%s %s %s", names.sysname, names.release, names.machine);
    assay_record_set_text(record, "os", text);
}

static void describe_ranks(json_t *record, const assay_ranks *ranks)
{
    char version[128];

    json_object_set_new(record, "ranks", json_integer(ranks->count));
    if (assay_is_launched(ranks))
        json_object_set_new(record, "nodes", json_integer(ranks->node_count));
    ranks->comm->version(version, sizeof version);
    assay_record_set_text(record, "mpi", version);
}

static json_t *run_record(const assay_recorder *report, const assay_recorder_args *opening)
{
    json_t *record = assay_head_record(opening->invocation);

    assay_record_set_text(record, "tag", opening->tag);
    assay_record_set_text(record, "job", batch_job());
    describe_host(record);
    describe_ranks(record, report->post->ranks);
    if (opening->burn_s > 0)
        assay_record_set_number(record, "burn_seconds", opening->burn_s);
    return record;
}

static void take_record(assay_recorder *report, char *text, size_t size)
{
    json_t *record = assay_sink_put_line(report->sink, text, size);

    if (assay_record_is(record, "record", "result")) {
        if (assay_record_is(record, "status", "passed"))
            report->passed = true;
        else if (!assay_record_is(record, "status", "unsupported"))
            report->faulty = true;
    }
    json_decref(record);
}

/* Kept as { text: [the lowest rank, how many] }. */
static void take_remark(assay_recorder *report, int from, const char *text)
{
    const json_t *before = json_object_get(report->remarks, text);
    json_int_t lowest = before ? json_integer_value(json_array_get(before, 0)) : from;

    if (!report->remarks)
        report->remarks = json_object();
    json_object_set_new_nocheck(report->remarks, text,
                                json_pack("[II]", from < lowest ? (json_int_t)from : lowest,
                                          json_integer_value(json_array_get(before, 1)) + 1));
}

static void take_problem(assay_recorder *report, const char *text, bool own)
{
    if (json_array_size(report->problems) < MAX_SAID)
        assay_log("%s", text);
    json_array_append_new(report->problems, assay_text_json(text));
    report->self_failed |= own;
    report->faulty |= !own;
}

static void read_letter(void *context, int from, int kind, char *text, size_t size)
{
    assay_recorder *report = context;
    const assay_ranks *ranks = report->post->ranks;

    assay_progress_clear(&report->progress);
    if (kind == RECORD) {
        take_record(report, text, size);
    } else if (kind == EVENTS) {
        assay_trace_put(report->trace, text, size);
    } else if (kind == REMARK) {
        take_remark(report, from, text);
    } else {
        char *named = assay_format("%s, rank %d: %s", ranks->seats[from].host, from, text);

        take_problem(report, ranks->count > 1 ? named : text, kind == OWN_FAULT);
        free(named);
    }
}

static void on_lull(void *context)
{
    const assay_recorder *report = context;

    if (report->sink)
        assay_sink_flush(report->sink);
}

void assay_recorder_open(assay_recorder *report, assay_control *post)
{
    *report = (assay_recorder){ .post = post };
    post->context = report;
    post->read = read_letter;
    post->lull = on_lull;
}

void assay_recorder_remark(assay_recorder *report, const char *format, ...)
{
    assay_err remark;
    va_list args;

    va_start(args, format);
    vsnprintf(remark.text, sizeof remark.text, format, args);
    va_end(args);
    assay_control_send(report->post, REMARK, remark.text, strlen(remark.text));
}

/* Returns once rank 0 has read all that was sent. */
static void catch_up(const assay_recorder *report)
{
    bool unused = false;

    assay_control_drain(report->post, &unused);
    assay_control_barrier(report->post);
}

void assay_recorder_say_remarks(assay_recorder *report)
{
    const assay_ranks *ranks = report->post->ranks;
    const json_t *senders;
    const char *text;
    size_t said = 0;

    catch_up(report);
    json_object_foreach (report->remarks, text, senders) {
        int first = (int)json_integer_value(json_array_get(senders, 0));
        int count = (int)json_integer_value(json_array_get(senders, 1));

        if (said++ == MAX_SAID) {
            assay_log("%zu more such remarks are left out",
                      json_object_size(report->remarks) - MAX_SAID);
            break;
        }
        if (count >= ranks->count)
            assay_log("%s", text);
        else if (count == 1)
            assay_log("%s, rank %d: %s", ranks->seats[first].host, first, text);
        else
            assay_log("%s, rank %d and %d more: %s", ranks->seats[first].host, first, count - 1,
                      text);
    }
    json_decref(report->remarks);
    report->remarks = NULL;
}

/* A record about this rank's device. */
static json_t *own_record(const assay_recorder *report, const char *kind)
{
    json_t *record = new_record(report, kind);

    if (assay_is_launched(report->post->ranks))
        json_object_set_new(record, "rank", json_integer(report->post->ranks->rank));
    if (report->shared_by > 1)
        json_object_set_new(record, "shared_by", json_integer(report->shared_by));
    return record;
}

/* Takes the value. */
static void send_json(const assay_recorder *report, int kind, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);

    assay_control_send(report->post, kind, text, strlen(text));
    free(text);
    json_decref(value);
}

void assay_recorder_begin(assay_recorder *report, const assay_recorder_args *opening)
{
    uint64_t id = 0;

    report->sink = opening->sink;
    report->trace = opening->trace;
    report->shared_by = opening->shared_by;
    report->progress =
        assay_progress_start(opening->rows, opening->invocation->shared.quiet || !opening->sink);
    if (report->sink) {
        json_t *head = run_record(report, opening);

        report->problems = json_array();
        id = strtoull(assay_record_text(head, "run"), NULL, 16);
        put(report, head);
    }
    assay_control_reduce(report->post, &id, 1, ASSAY_SUM_U64);
    assay_print_to(report->id, sizeof report->id, "%016" PRIx64, id);
}

void assay_recorder_device(assay_recorder *report, json_t *device)
{
    json_t *record = own_record(report, "device");

    json_object_update(record, device);
    send_json(report, RECORD, record);
}

void assay_recorder_send(assay_recorder *report, const char *kind,
                         const assay_listed_device *device, json_t *body)
{
    json_t *record = own_record(report, kind), *details = json_object(), *value;
    const char *name = assay_device_name(device);
    const char *key;

    assay_record_set_time(record, "time");
    assay_record_set_text(record, "device", name);
    /* The sink may stop reading at `work`, so only details follow it. */
    if (json_object_get(body, "work"))
        json_object_set(details, "work", json_object_get(body, "work"));
    json_object_foreach (body, key, value)
        json_object_set(assay_is_detail(key) ? details : record, key, value);
    json_object_update(record, details);
    json_decref(details);
    send_json(report, RECORD, record);
}

void assay_recorder_events(assay_recorder *report, json_t *events)
{
    if (json_array_size(events))
        send_json(report, EVENTS, json_incref(events));
    json_array_clear(events);
}

void assay_recorder_problem(assay_recorder *report, const assay_err *err)
{
    assay_control_send(report->post, err->kind == ASSAY_ERR_SELF ? OWN_FAULT : FAULT, err->text,
                       strlen(err->text));
}

static int exit_status(const assay_recorder *report)
{
    if (report->faulty)
        return ASSAY_EXIT_FAULT;
    if (report->self_failed)
        return ASSAY_EXIT_SELF;
    return report->passed ? ASSAY_EXIT_OK : ASSAY_EXIT_NOTHING;
}

int assay_recorder_close(assay_recorder *report)
{
    assay_err err;

    assay_progress_clear(&report->progress);
    if (report->trace && assay_trace_close(report->trace, &err))
        take_problem(report, err.text, true);
    report->post->silence_told = *report->post->silence.text;
    if (report->post->silence_told)
        take_problem(report, report->post->silence.text, false);
    assay_sink_flush(report->sink);
    report->self_failed |= assay_sink_failed(report->sink);
    if (!assay_stop_signal()) {
        json_t *record = new_record(report, "end");

        assay_record_set_time(record, "ended");
        json_object_set_new(record, "exit", json_integer(exit_status(report)));
        if (json_array_size(report->problems))
            json_object_set(record, "problems", report->problems);
        put(report, record);
    }
    report->self_failed |= assay_sink_close(report->sink) != 0;
    json_decref(report->problems);
    return exit_status(report);
}

int assay_recorder_end(assay_recorder *report)
{
    catch_up(report);
    return assay_control_status(report->post, report->sink ? assay_recorder_close(report) : 0);
}
