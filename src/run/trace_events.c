#include "run/trace_events.h"

#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "common/util.h"
#include "results/json.h"

/* Whole microseconds, so that a phase never seems to stick out of the one around it. */
static json_int_t microseconds(const assay_trace_events *timeline, double at_s)
{
    return llround(fmax(at_s - timeline->origin_s, 0) * 1e6);
}

/* Counters belong to a process, so each track is one, with a single thread. */
static json_t *add_event(const assay_trace_events *timeline, const char *kind, const char *name,
                         double at_s)
{
    json_t *event = json_pack("{ss ss si si sI}", "ph", kind, "name", name, "pid", timeline->track,
                              "tid", timeline->track, "ts", microseconds(timeline, at_s));

    json_array_append_new(timeline->events, event);
    return event;
}

static json_t *add_span(const assay_trace_events *timeline, const char *name, double from_s,
                        double until_s)
{
    json_t *event = add_event(timeline, "X", name, from_s);

    json_object_set_new(
        event, "dur",
        json_integer(microseconds(timeline, until_s) - microseconds(timeline, from_s)));
    return event;
}

void assay_trace_events_name(const assay_trace_events *timeline, const char *name)
{
    json_object_set_new(add_event(timeline, "M", "process_name", 0), "args",
                        json_pack("{so}", "name", assay_text_json(name)));
    json_object_set_new(add_event(timeline, "M", "thread_name", 0), "args",
                        json_pack("{ss}", "name", "rows"));
}

static double time_of(const json_t *span, size_t place)
{
    return json_number_value(json_array_get(span, place));
}

void assay_trace_events_row(const assay_trace_events *timeline, const json_t *row,
                            const json_t *times)
{
    const json_t *spans = json_object_get(times, "spans");
    char *name =
        assay_format("%s/%s", assay_record_text(row, "benchmark"), assay_record_text(row, "case"));
    size_t count = json_array_size(spans);
    double from_s = HUGE_VAL;
    json_t *args = json_object();

    ASSAY_COPY_KEYS(args, row, "status", "reason", "median", "unit", "verdict", "cause", "params");
    for (size_t i = 0; i < count; i++)
        from_s = fmin(from_s, time_of(json_array_get(spans, i), 1));
    json_object_set_new(
        count ? add_span(timeline, name, from_s, time_of(json_array_get(spans, count - 1), 2))
              : add_event(timeline, "i", name, assay_now_s()),
        "args", args);
    /* They are listed as they ended. Of two that begin at once, a viewer nests the later. */
    while (count--) {
        const json_t *span = json_array_get(spans, count);

        add_span(timeline, json_string_value(json_array_get(span, 0)), time_of(span, 1),
                 time_of(span, 2));
    }
    free(name);
}

static void add_counter(const assay_trace_events *timeline, const char *name, const char *unit,
                        double at_s, double value)
{
    if (value > 0 && at_s >= timeline->origin_s)
        json_object_set_new(add_event(timeline, "C", name, at_s), "args",
                            json_pack("{sI}", unit, (json_int_t)llround(value)));
}

void assay_trace_events_counters(const assay_trace_events *timeline, const assay_readings *readings)
{
    for (size_t i = 0; i < readings->count; i++) {
        const assay_reading *r = &readings->items[i];

        add_counter(timeline, "clock", "MHz", r->at_s, r->clock_mhz);
        add_counter(timeline, "power", "W", r->at_s, r->power_w);
        add_counter(timeline, "temperature", "C", r->at_s, r->temperature_c);
    }
}
