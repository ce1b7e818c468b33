/* What all views share: where a run begins and ends, and which device a result belongs to. */
#include "output/legacy_view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/util.h"
#include "results/codec/codec.h"
#include "results/fields.h"
#include "results/json.h"
#include "results/results.h"

static void put_as_json(void *page, const assay_record *record)
{
    json_t *json = json_loads(record->json, 0, NULL);

    assay_page_put(page, json);
    json_decref(json);
}

void assay_legacy_put(const assay_view *view, assay_printer *printer, const assay_record *record)
{
    assay_page **page = printer->state;

    if (!*page)
        *page = assay_page_open_view(view, printer->out, printer->quiet, printer->verbose);
    (*page)->caller = printer;
    put_as_json(*page, record);
}

void assay_legacy_finish(assay_printer *printer)
{
    assay_page **page = printer->state;

    if (*page)
        assay_page_close(*page);
}

assay_page *assay_page_open_view(const assay_view *view, FILE *out, bool quiet, bool verbose)
{
    assay_page *page = assay_new(1, sizeof *page);

    *page = (assay_page){ .view = view,
                          .out = out,
                          .quiet = quiet,
                          .verbose = verbose,
                          .state = assay_new(1, view->state_size),
                          .devices = json_object() };
    return page;
}

static void end_run(assay_page *page, const json_t *end)
{
    if (page->run && page->view->end_run)
        page->view->end_run(page, end);
    json_decref(page->run);
    page->run = NULL;
    json_object_clear(page->devices);
}

/* Makes the record's run the present one. */
static void enter_run(assay_page *page, const json_t *record)
{
    const char *id = assay_record_text(record, "run");
    bool is_head = assay_record_is(record, "record", "run");

    if (page->run && !is_head && assay_record_is(page->run, "run", id))
        return;
    end_run(page, NULL);
    page->run = is_head ? json_deep_copy(record) : json_pack("{ss}", "run", id);
    page->printer = *page->caller;
    page->runs++;
    if (page->view->begin_run)
        page->view->begin_run(page);
}

/* The device that a `device` or `result` record names. */
static const json_t *enter_device(assay_page *page, const json_t *record)
{
    const char *id = assay_record_text(record, "device");
    json_t *device = json_object_get(page->devices, id);

    if (device)
        return device;
    device = assay_device_known(record);
    json_object_set_new(page->devices, id, device);
    if (page->view->device)
        page->view->device(page, device);
    return device;
}

void assay_page_put(assay_page *page, const json_t *record)
{
    if (assay_record_is(record, "record", "device"))
        enter_run(page, record);
    if (page->view->record)
        page->view->record(page, record);
    if (assay_record_is(record, "record", "run")) {
        enter_run(page, record);
    } else if (assay_record_is(record, "record", "device")) {
        enter_device(page, record);
    } else if (assay_record_is(record, "record", "result")) {
        const json_t *device;

        enter_run(page, record);
        device = enter_device(page, record);
        if (page->view->result)
            page->view->result(page, record, device);
    } else if (assay_record_is(record, "record", "end")) {
        enter_run(page, record);
        end_run(page, record);
    }
}

void assay_page_close(assay_page *page)
{
    end_run(page, NULL);
    if (page->view->finish)
        page->view->finish(page);
    json_decref(page->devices);
    free(page->state);
    free(page);
}

double assay_json_result_figure(const json_t *result, const char *key)
{
    const json_t *value = json_object_get(result, key);

    if (!assay_record_is(result, "status", "passed") || !json_is_number(value))
        return NAN;
    return json_number_value(value);
}

double assay_json_result_share(const json_t *result)
{
    double median = assay_json_result_figure(result, "median");
    double limit = assay_json_result_figure(result, "limit");
    double share = assay_record_is(result, "better", "lower") ? limit / median : median / limit;

    return limit > 0 && isfinite(share) ? share : NAN;
}

/* The wider side, rounded up, so that a view never claims more than the record does. */
assay_label assay_json_result_interval(const json_t *result)
{
    double median = assay_json_result_figure(result, "median");
    double below = median - assay_json_result_figure(result, "low");
    double above = assay_json_result_figure(result, "high") - median;
    double percent = 100 * (below > above ? below : above) / median;
    double steps = percent < 9.99 ? 100 : 1;
    assay_label label = { "-" };

    /* The 1e-6 keeps a rounding error from adding a step. */
    if (below >= 0 && above >= 0 && median > 0 && percent < 1e9)
        assay_print_to(label.text, sizeof label.text, "+/-%.*f%%", steps > 1 ? 2 : 0,
                       (double)(uint64_t)(percent * steps + (1 - 1e-6)) / steps);
    return label;
}
double assay_json_result_seconds(const json_t *result)
{
    char *text = json_dumps(result, JSON_COMPACT);
    assay_arena arena = { 0 };
    const assay_record *record = assay_record_decode(&arena, text, strlen(text));
    double seconds =
        record && assay_as_result(record) ? assay_result_seconds(assay_as_result(record)) : 0;

    assay_arena_free(&arena);
    free(text);
    return seconds;
}
