#include "run/trace_events.h"

#include <math.h>

#include "common/util.h"
#include "results/codec/codec.h"

typedef struct {
    const char *name; /* of a track */
    assay_status status;
    assay_speed_verdict verdict;
    const char *reason, *unit, *cause;
    double median;
    assay_values params;
    int64_t mhz, watts, celsius;
} assay_trace_args;

typedef struct {
    const char *type, *name;
    int32_t process, thread;
    int64_t at_us, duration_us;
    assay_trace_args args;
} assay_trace_event;

/* clang-format off */
ASSAY_FIELDS(assay_trace_args, ASSAY_NO_RECORD,
    ASSAY_FIELD(assay_trace_args, name, "name"),
    ASSAY_FIELD_WORDS(ASSAY_FIELD_ENUM, assay_trace_args, status, assay_status_words, "status"),
    ASSAY_FIELD(assay_trace_args, reason, "reason"),
    ASSAY_FIELD(assay_trace_args, median, "median"),
    ASSAY_FIELD(assay_trace_args, unit, "unit"),
    ASSAY_FIELD_WORDS(ASSAY_FIELD_ENUM, assay_trace_args, verdict, assay_speed_words, "verdict"),
    ASSAY_FIELD(assay_trace_args, cause, "cause"),
    ASSAY_FIELD(assay_trace_args, params, "params"),
    ASSAY_FIELD(assay_trace_args, mhz, "MHz"),
    ASSAY_FIELD(assay_trace_args, watts, "W"),
    ASSAY_FIELD(assay_trace_args, celsius, "C"));

ASSAY_FIELDS(assay_trace_event, ASSAY_NO_RECORD,
    ASSAY_FIELD(assay_trace_event, type, "ph"),
    ASSAY_FIELD(assay_trace_event, name, "name"),
    ASSAY_FIELD(assay_trace_event, process, "pid"),
    ASSAY_FIELD(assay_trace_event, thread, "tid"),
    ASSAY_FIELD(assay_trace_event, at_us, "ts"),
    ASSAY_FIELD(assay_trace_event, duration_us, "dur"),
    ASSAY_FIELD(assay_trace_event, args, "args", .object = &assay_trace_args_fields));
/* clang-format on */

/* Whole microseconds, so that a span never seems to stick out of the one around it. */
static int64_t microseconds(const assay_trace_events *events, double at_s)
{
    return llround(fmax(at_s - events->origin_s, 0) * 1e6);
}

/* Counters belong to a process, so each track is one, with a single thread. */
static assay_trace_event make_event(const assay_trace_events *events, const char *type,
                                    const char *name, double at_s)
{
    return (assay_trace_event){ type,
                                name,
                                events->track,
                                events->track,
                                microseconds(events, at_s),
                                -1,
                                ASSAY_BLANK(assay_trace_args) };
}

static assay_trace_event span_event(const assay_trace_events *events, assay_span span)
{
    assay_trace_event event = make_event(events, "X", span.name, span.from_s);

    event.duration_us = microseconds(events, span.until_s) - event.at_us;
    return event;
}

static void add(assay_trace_events *events, assay_trace_event event)
{
    assay_arena arena = { 0 };

    assay_string_join(&events->json, ",", "%s",
                      assay_encode(&arena, &assay_trace_event_fields, &event));
    assay_arena_free(&arena);
}

void assay_trace_events_name(assay_trace_events *events, const char *name)
{
    assay_trace_event process = make_event(events, "M", "process_name", 0);
    assay_trace_event thread = make_event(events, "M", "thread_name", 0);

    process.args.name = name;
    thread.args.name = "rows";
    add(events, process);
    add(events, thread);
}

void assay_trace_events_result(assay_trace_events *events, const assay_result_msg *msg)
{
    const assay_result *result = &msg->result;
    assay_span whole = { result->workload->name, HUGE_VAL, 0 };
    assay_trace_event event;

    ASSAY_EACH (span, msg->spans) {
        whole.from_s = fmin(whole.from_s, span->from_s);
        whole.until_s = span->until_s;
    }
    event = msg->spans.count ? span_event(events, whole)
                             : make_event(events, "i", whole.name, assay_now_s());
    event.args.status = result->status;
    event.args.reason = result->reason;
    event.args.median = result->median;
    event.args.unit = result->workload->unit;
    event.args.verdict = result->verdict;
    event.args.cause = result->cause;
    event.args.params = result->workload->params;
    add(events, event);
    /* The spans are listed as they ended. Of two that begin at once, a viewer nests the later. */
    for (size_t i = msg->spans.count; i > 0; i--)
        add(events, span_event(events, msg->spans.items[i - 1]));
}

void assay_trace_events_counters(assay_trace_events *events, const assay_readings *readings)
{
    ASSAY_EACH (reading, *readings) {
        assay_trace_event clock = make_event(events, "C", "clock", reading->at_s);
        assay_trace_event power = make_event(events, "C", "power", reading->at_s);
        assay_trace_event temperature = make_event(events, "C", "temperature", reading->at_s);

        if (reading->at_s < events->origin_s)
            continue;
        clock.args.mhz = llround(reading->clock_mhz);
        power.args.watts = llround(reading->power_w);
        temperature.args.celsius = llround(reading->temperature_c);
        if (reading->clock_mhz > 0)
            add(events, clock);
        if (reading->power_w > 0)
            add(events, power);
        if (reading->temperature_c > 0)
            add(events, temperature);
    }
}
