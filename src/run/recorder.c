#include "run/recorder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/node_log/node_log.h"
#include "common/processor.h"
#include "common/signals.h"
#include "common/text.h"
#include "common/util.h"
#include "mpi/bootstrap.h"
#include "results/codec/codec.h"

#define MAX_LOGGED 20 /* remarks, and problems, on standard error */

#define MAX_BLOCKED_S 1.0 /* more time in the outputs makes a missed --deadline their fault */

enum message_kind {
    RECORD = 1,
    EVENTS,
    REMARK,
    PROBLEM
};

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

static const assay_run *run_record(assay_recorder *recorder, const assay_recorder_args *args)
{
    const assay_ranks *ranks = recorder->control->ranks;
    assay_run *run = assay_run_new(&recorder->arena, args->argc, args->argv);
    assay_processor processor = assay_read_processor("");
    char version[128];

    ranks->comm->version(version, sizeof version);
    assay_run_set_host(run);
    run->cpu = assay_intern(processor.name);
    run->tag = assay_intern(args->tag);
    run->job = assay_intern(batch_job());
    run->mpi = assay_intern(version);
    run->selection = args->selection;
    run->schedule = args->schedule;
    run->check = args->check;
    if (args->stage)
        run->stage = *args->stage;
    run->strict = recorder->judgement.policy.strict;
    run->pid = getpid();
    run->boot_id = assay_boot_id();
    run->ranks = ranks->count;
    if (assay_is_launched(ranks))
        run->nodes = ranks->node_count;
    if (args->burn_s > 0)
        run->burn_seconds = args->burn_s;
    return run;
}

static void take_remark(assay_recorder *recorder, int from, const char *text)
{
    assay_remark *remark = ASSAY_MAP_ENSURE(&recorder->arena, recorder->remarks, text);

    remark->text = assay_intern(text);
    if (!remark->ranks++ || from < remark->first_rank)
        remark->first_rank = from;
}

static void add_problem(assay_recorder *recorder, const char *text, assay_problem details)
{
    if (recorder->end.problems.count < MAX_LOGGED)
        assay_log("%s", text);
    ASSAY_APPEND(&recorder->arena, recorder->end.problems, assay_intern(text));
    ASSAY_APPEND(&recorder->arena, recorder->end.problem_details, details);
}

/* The user reads a problem as "HOST, rank N: UUID: text", without the parts that it lacks. */
static void take_problem(assay_recorder *recorder, const char *json, size_t size)
{
    const assay_problem *problem =
        assay_decode(&recorder->arena, &assay_problem_fields, json, size);
    assay_string text = { 0 };

    if (!problem)
        return;
    if (problem->rank >= 0)
        assay_string_add(&text, "%s, rank %d", problem->host, problem->rank);
    assay_string_join(&text, ": ", "%s", problem->hardware);
    assay_string_join(&text, ": ", "%s", problem->text);
    add_problem(recorder, assay_string_finish(&text), *problem);
}

static void handle_message(void *context, int from, int kind, char *text, size_t size)
{
    assay_recorder *recorder = context;

    assay_progress_clear(&recorder->progress);
    if (kind == RECORD)
        assay_output_put_line(recorder->output, text, size);
    else if (kind == EVENTS)
        assay_trace_put(recorder->trace, text, size);
    else if (kind == REMARK)
        take_remark(recorder, from, text);
    else
        take_problem(recorder, text, size);
}

static void flush_output(void *context)
{
    assay_recorder *recorder = context;
    double start_s = assay_now_s();

    if (recorder->output)
        assay_output_flush(recorder->output);
    recorder->blocked_s += assay_now_s() - start_s;
}

void assay_recorder_open(assay_recorder *recorder, assay_control *control)
{
    *recorder = (assay_recorder){ .control = control, .end = ASSAY_BLANK(assay_end) };
    control->context = recorder;
    control->read = handle_message;
    control->on_idle = flush_output;
}

void assay_recorder_remark(assay_recorder *recorder, const char *format, ...)
{
    assay_err remark;
    va_list args;

    va_start(args, format);
    vsnprintf(remark.text, sizeof remark.text, format, args);
    va_end(args);
    assay_control_send(recorder->control, REMARK, remark.text, strlen(remark.text));
}

/* Returns once rank 0 has read all that was sent. */
static void catch_up(const assay_recorder *recorder)
{
    bool unused = false;

    assay_control_drain(recorder->control, &unused);
    assay_control_barrier(recorder->control);
}

void assay_recorder_log_remarks(assay_recorder *recorder)
{
    const assay_ranks *ranks = recorder->control->ranks;

    catch_up(recorder);
    for (size_t i = 0; i < assay_min(recorder->remarks.count, MAX_LOGGED); i++) {
        const assay_remark *remark = recorder->remarks.items[i];
        const char *host = ranks->locations[remark->first_rank].host;

        if (remark->ranks >= ranks->count)
            assay_log("%s", remark->text);
        else if (remark->ranks == 1)
            assay_log("%s, rank %d: %s", host, remark->first_rank, remark->text);
        else
            assay_log("%s, rank %d and %d more: %s", host, remark->first_rank, remark->ranks - 1,
                      remark->text);
    }
    if (recorder->remarks.count > MAX_LOGGED)
        assay_log("%zu more such remarks are left out", recorder->remarks.count - MAX_LOGGED);
    memset(&recorder->remarks, 0, sizeof recorder->remarks);
    /* A run that ends before it begins never closes its recorder. */
    if (!recorder->output)
        assay_arena_free(&recorder->arena);
}

void assay_recorder_begin(assay_recorder *recorder, const assay_recorder_args *args)
{
    uint64_t id = 0;

    recorder->output = args->output;
    recorder->trace = args->trace;
    recorder->shared_by = args->shared_by;
    recorder->is_parallel = args->schedule == ASSAY_SCHEDULE_PARALLEL && !(args->burn_s > 0);
    recorder->is_stage = args->stage != NULL;
    recorder->progress = assay_progress_start(args->results, args->quiet || !args->output);
    if (recorder->output) {
        const assay_run *run = run_record(recorder, args);
        double start_s = assay_now_s();

        id = strtoull(run->base.run, NULL, 16);
        assay_output_put(recorder->output, &run->base);
        recorder->blocked_s += assay_now_s() - start_s;
    }
    assay_control_reduce(recorder->control, &id, 1, ASSAY_SUM_U64);
    recorder->run_id = assay_internf("%016" PRIx64, id);
}

static void send_encoded(const assay_recorder *recorder, int kind, const assay_fields *fields,
                         const void *object)
{
    assay_arena arena = { 0 };
    const char *text = assay_encode(&arena, fields, object);

    assay_control_send(recorder->control, kind, text, strlen(text));
    assay_arena_free(&arena);
}

/* The records about a device have these members under the same names, in different places. */
#define STAMP(own)                                                                                 \
    ((own)->rank = rank, (own)->time = assay_time_now(), (own)->device = assay_device_name(device))

void assay_recorder_send(assay_recorder *recorder, const assay_listed_device *device,
                         assay_record *record)
{
    const assay_ranks *ranks = recorder->control->ranks;
    int32_t rank = assay_is_launched(ranks) ? ranks->rank : -1;
    int32_t shared_by = recorder->shared_by > 1 ? (int32_t)recorder->shared_by : -1;

    record->run = recorder->run_id;
    if (record->kind == ASSAY_RECORD_DEVICE) {
        ((assay_device *)record)->rank = rank;
        ((assay_device *)record)->shared_by = shared_by;
    } else if (record->kind == ASSAY_RECORD_RESULT) {
        assay_result *result = (assay_result *)record;
        assay_workload workload = *result->workload;

        STAMP(result);
        workload.shared_by = shared_by;
        workload.parallel = recorder->is_parallel;
        result->workload = assay_workload_intern(&workload);
    } else if (record->kind == ASSAY_RECORD_HEALTH) {
        STAMP((assay_health *)record);
        ((assay_health *)record)->shared_by = shared_by;
    } else if (record->kind == ASSAY_RECORD_ROUND) {
        STAMP((assay_round *)record);
        ((assay_round *)record)->shared_by = shared_by;
    } else {
        STAMP((assay_burn *)record);
        ((assay_burn *)record)->shared_by = shared_by;
    }
    send_encoded(recorder, RECORD, assay_fields_of(record->kind), record);
}

void assay_recorder_put(assay_recorder *recorder, assay_record *record)
{
    record->run = recorder->run_id;
    send_encoded(recorder, RECORD, assay_fields_of(record->kind), record);
}

void assay_recorder_events(assay_recorder *recorder, const assay_string *json)
{
    assay_control_send(recorder->control, EVENTS, json->text, json->length);
}

static void send_problem(const assay_recorder *recorder, int rank, const char *code,
                         const char *hardware, const char *text, assay_gpu_events events)
{
    const assay_ranks *ranks = recorder->control->ranks;
    assay_problem problem = { ranks->locations[rank].host,
                              ranks->count > 1 ? rank : -1,
                              hardware,
                              text,
                              .code = code,
                              .events = events };

    send_encoded(recorder, PROBLEM, &assay_problem_fields, &problem);
}

void assay_recorder_problem(assay_recorder *recorder, assay_rule_id rule, const assay_err *err)
{
    send_problem(recorder, err->has_culprit ? err->culprit : recorder->control->ranks->rank,
                 assay_rules[rule].code, "", err->text, (assay_gpu_events){ 0 });
}

void assay_recorder_gpu_fault(assay_recorder *recorder, const char *hardware,
                              const assay_gpu_fault *fault)
{
    send_problem(recorder, recorder->control->ranks->rank, "", hardware, fault->text,
                 fault->events);
}

static void add_own_problem(assay_recorder *recorder, const char *text)
{
    add_problem(recorder, text,
                (assay_problem){ "", -1, "", assay_intern(text),
                                 .code = assay_rules[ASSAY_RULE_ASSAY_ERROR].code });
}

static void add_silent_hosts(assay_recorder *recorder)
{
    assay_control *control = recorder->control;

    for (size_t i = 0; i < control->silent_count; i++) {
        int rank = control->silent_ranks[i];
        const char *host = assay_intern(control->ranks->locations[rank].host);

        add_problem(recorder, assay_internf("%s, rank %d: " ASSAY_SILENCE_TEXT, host, rank),
                    (assay_problem){ host, rank, "", ASSAY_SILENCE_TEXT,
                                     .code = assay_rules[ASSAY_RULE_HOST_DIED].code });
    }
    control->silence_reported = control->silent_count > 0;
}

static void put_interrupt(const assay_recorder *recorder)
{
    assay_interrupt interrupt = ASSAY_BLANK(assay_interrupt);

    interrupt.base.run = recorder->run_id;
    interrupt.time = assay_time_now();
    interrupt.signal = assay_stop_signal();
    assay_output_put(recorder->output, &interrupt.base);
}

int assay_recorder_close(assay_recorder *recorder)
{
    assay_control *control = recorder->control;
    assay_output *output = recorder->output;
    bool interrupted = assay_stop_signal();
    assay_err err;
    int status;

    assay_progress_clear(&recorder->progress);
    if (recorder->trace && assay_trace_close(recorder->trace, &err))
        add_own_problem(recorder, err.text);
    add_silent_hosts(recorder);
    if (recorder->blocked_s > MAX_BLOCKED_S && assay_now_s() > control->deadline_s)
        add_own_problem(
            recorder,
            assay_internf("writing the records took %s of the time before the --deadline; "
                          "look for a lock on the result file, or a reader that has stopped",
                          assay_text_seconds(recorder->blocked_s).text));
    if (interrupted)
        put_interrupt(recorder);
    recorder->end.base.run = recorder->run_id;
    recorder->end.ended = assay_time_now();
    assay_output_judge(output, &recorder->judgement, &recorder->end, recorder->judge);
    assay_output_put_judgement(output, &recorder->judgement, recorder->run_id);
    recorder->end.exit_status =
        assay_exit_status(&recorder->judgement, assay_output_failed(output));
    if (!interrupted)
        assay_output_put(output, &recorder->end.base);
    /* The next check finds a saved run by itself, but not one that went to the file of -o. */
    if (assay_output_is_saved_elsewhere(output))
        assay_node_log_offer(assay_output_runs(output),
                             assay_judgement_severity(&recorder->judgement) == ASSAY_SEVERITY_FAIL);
    if (recorder->is_stage)
        assay_output_set_judgement(output, NULL);
    status = assay_exit_status(&recorder->judgement, recorder->is_stage
                                                         ? assay_output_failed(output)
                                                         : assay_output_close(output) != 0);
    assay_arena_free(&recorder->judgement.arena);
    assay_arena_free(&recorder->arena);
    return status;
}

int assay_recorder_end(assay_recorder *recorder)
{
    catch_up(recorder);
    return assay_control_status(recorder->control,
                                recorder->output ? assay_recorder_close(recorder) : 0);
}
