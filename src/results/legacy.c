/* Puts each run's records together and in order. */
#include <string.h>

#include "results/json.h"
#include "results/reader.h"
#include "results/results.h"

static int take_as_json(void *context, const assay_record *record, assay_err *err)
{
    const assay_json_scan *scan = context;
    json_t *json = json_loads(record->json, 0, NULL);
    int status = json ? scan->take(scan->context, json, err) : 0;

    json_decref(json);
    return status;
}

int assay_json_scan_files(char *const *paths, size_t count, const assay_json_scan *scan,
                          assay_err *err)
{
    return assay_results_scan(
        paths, count, &(assay_scan){ take_as_json, (void *)scan, ASSAY_WITH_JSON, !scan->unwanted },
        err);
}

json_t *assay_sink_put_line(assay_sink *sink, char *text, size_t length)
{
    assay_output_put_line(sink, text, length);
    return json_loadb(text, length, 0, NULL);
}

void assay_sink_put(assay_sink *sink, json_t *record)
{
    char *text = json_dumps(record, JSON_COMPACT);

    assay_output_put_line(sink, text, strlen(text));
    assay_output_flush(sink);
    free(text);
}

void assay_jsonl_write(FILE *out, const json_t *value)
{
    json_dumpf(value, out, JSON_COMPACT | JSON_ENCODE_ANY);
    fputc('\n', out);
}

/* The parts of a run, in the order that a sink takes them. Other kinds go with the results. */
enum {
    HEAD,
    DEVICES,
    BODY,
    END,
    PARTS
};

static size_t part_of(const json_t *record)
{
    if (assay_record_is(record, "record", "run"))
        return HEAD;
    if (assay_record_is(record, "record", "device"))
        return DEVICES;
    return assay_record_is(record, "record", "end") ? END : BODY;
}

/* The context maps a run's ID to an array of PARTS arrays of records. */
static int keep(void *runs, json_t *record, assay_err *err)
{
    const char *id = assay_record_text(record, "run");
    json_t *run = json_object_get(runs, id);

    (void)err;
    if (!run) {
        run = json_array();
        for (size_t part = 0; part < PARTS; part++)
            json_array_append_new(run, json_array());
        json_object_set_new(runs, id, run);
    }
    json_array_append(json_array_get(run, part_of(record)), record);
    return 0;
}

int assay_results_read(char *const *paths, size_t count, json_t **records, assay_err *err)
{
    json_t *runs = json_object();
    int status = assay_json_scan_files(paths, count, &(assay_json_scan){ keep, runs, NULL }, err);

    *records = NULL;
    if (status == 0) {
        *records = json_array();
        for (void *at = json_object_iter(runs); at; at = json_object_iter_next(runs, at))
            for (size_t part = 0; part < PARTS; part++)
                json_array_extend(*records, json_array_get(json_object_iter_value(at), part));
    }
    json_decref(runs);
    return status;
}
