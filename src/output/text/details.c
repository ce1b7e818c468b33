#include "output/text/details.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/stats.h"
#include "common/util.h"
#include "output/legacy_view.h"
#include "results/json.h"

/* Items with commas between them, of which any may be missing. Starts zeroed. */
typedef struct {
    char *text;
    size_t length;
} list;

ASSAY_PRINTF(2, 3) static void add(list *l, const char *format, ...)
{
    size_t comma = l->length ? 2 : 0, size;
    va_list args;

    va_start(args, format);
    size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    l->text = assay_resize(l->text, l->length + comma + size, 1);
    memcpy(l->text + l->length, ", ", comma);
    va_start(args, format);
    vsnprintf(l->text + l->length + comma, size, format, args);
    va_end(args);
    l->length += comma + size - 1;
}

static void add_text(list *l, const char *before, const json_t *record, const char *key)
{
    if (*assay_record_text(record, key))
        add(l, "%s%s", before, assay_record_text(record, key));
}

static void add_number(list *l, const char *before, const json_t *record, const char *key)
{
    const json_t *value = json_object_get(record, key);

    if (json_is_integer(value))
        add(l, "%s%" JSON_INTEGER_FORMAT, before, json_integer_value(value));
    else if (json_is_real(value))
        add(l, "%s%.*g", before, json_real_value(value) < 1 ? 3 : 15, json_real_value(value));
}

/* Writes the list and empties it. */
static void flush(FILE *out, const char *label, list *l)
{
    if (l->text)
        assay_prose_line(out, label, l->text);
    free(l->text);
    *l = (list){ 0 };
}

assay_label assay_prose_figure(double value)
{
    assay_label label = { "-" };

    if (value >= 1 && value < 1e9) {
        int decimals = value >= 1e4 ? 0 : value >= 100 ? 1 : value >= 10 ? 2 : 3;

        assay_print_to(label.text, sizeof label.text, "%.*f", decimals, value);
    } else if (isfinite(value)) {
        assay_print_to(label.text, sizeof label.text, "%#.4g", value);
    }
    return label;
}

char *assay_prose_param(const json_t *value)
{
    double number = json_number_value(value);

    if (json_is_string(value))
        return assay_format("%s", json_string_value(value));
    if (json_is_integer(value) && number >= 0)
        return assay_format("%s", assay_text_count((uint64_t)json_integer_value(value)).text);
    if (json_is_real(value) && number >= 0 && number < 0x1p63 && (double)(uint64_t)number == number)
        return assay_format("%s", assay_text_count((uint64_t)number).text);
    return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

const char *assay_prose_cache(const json_t *result)
{
    if (assay_record_is(result, "cache", "fits"))
        return "in cache";
    if (assay_record_is(result, "cache", "partly"))
        return "partly in cache";
    return assay_record_is(result, "cache", "flushed") ? "cache flushed" : "";
}

assay_label assay_prose_energy(const json_t *result)
{
    static const char *const prefixes[] = { "f", "p", "n", "u", "m", "", "k" };
    double value = assay_json_result_figure(result, "joules_per_work") * 1e15;
    assay_label label = { "" };
    size_t step = 0;

    for (; value >= 999.5 && step + 1 < ASSAY_COUNT_OF(prefixes); step++)
        value /= 1000;
    if (value > 0)
        assay_print_to(label.text, sizeof label.text, "%.3g %sJ", value, prefixes[step]);
    return label;
}

char *assay_prose_growth(const json_t *health)
{
    static const char *const names[][2] = { { "corrected_ecc", "corrected ECC errors +" },
                                            { "uncorrected_ecc", "uncorrected ECC errors +" },
                                            { "remapped_rows", "remapped rows +" },
                                            { "pcie_replays", "PCIe replays +" },
                                            { "nvlink_errors", "NVLink errors +" } };
    list l = { 0 };

    for (size_t i = 0; i < ASSAY_COUNT_OF(names); i++)
        add_number(&l, names[i][1], json_object_get(health, "growth"), names[i][0]);
    return l.text ? l.text : assay_format("%s", "");
}

char *assay_prose_case(const json_t *result)
{
    const char *variant = assay_record_text(result, "case");

    return assay_format("%s%s%s", assay_record_text(result, "benchmark"), *variant ? "/" : "",
                        variant);
}

char *assay_prose_size(json_t *params)
{
    static const char *const preferred[] = { "length", "bytes", "class" };
    void *at = NULL;
    char *value, *text;

    for (size_t i = 0; !at && i < ASSAY_COUNT_OF(preferred); i++)
        at = json_object_iter_at(params, preferred[i]);
    if (!at)
        at = json_object_iter(params);
    if (!at)
        return assay_format("-");
    value = assay_prose_param(json_object_iter_value(at));
    if (!json_is_string(json_object_iter_value(at)))
        return value;
    text = assay_format("%s %s", json_object_iter_key(at), value);
    free(value);
    return text;
}

void assay_prose_line(FILE *out, const char *label, const char *text)
{
    char *margin, *shown;

    if (!*text)
        return;
    margin = assay_text_printable(label);
    shown = assay_text_printable(text);
    fprintf(out, "%-*s ", ASSAY_PROSE_INDENT - 1, margin);
    assay_text_wrap(out, assay_max(strlen(margin) + 1, ASSAY_PROSE_INDENT), ASSAY_PROSE_INDENT,
                    shown);
    free(margin);
    free(shown);
}

void assay_prose_row(FILE *out, const char *text)
{
    char *shown = assay_text_printable(text);

    fprintf(out, "%*s%s\n", ASSAY_PROSE_INDENT, "", shown);
    free(shown);
}

void assay_prose_run(FILE *out, const json_t *run)
{
    const json_t *build = json_object_get(run, "build");
    list l = { 0 };

    add_text(&l, "", build, "version");
    add_text(&l, "built with ", build, "compiler");
    flush(out, "assay", &l);
    add_text(&l, "", run, "run");
    add_text(&l, "started ", run, "started");
    add_text(&l, "job ", run, "job");
    if (!json_object_get(run, "record"))
        add(&l, "its run record is missing");
    flush(out, "run", &l);
    assay_prose_line(out, "tag", assay_record_text(run, "tag"));
    if (json_object_get(run, "nodes")) {
        add_number(&l, "ranks ", run, "ranks");
        add_number(&l, "nodes ", run, "nodes");
        add_text(&l, "", run, "mpi");
        flush(out, "MPI", &l);
    }
    add_text(&l, "", run, "host");
    add_text(&l, "", run, "os");
    flush(out, "host", &l);
    assay_prose_line(out, "CPU", assay_record_text(run, "cpu"));
}

void assay_prose_device(FILE *out, const char *label, const json_t *device, const json_t *run)
{
    const char *id = assay_record_text(device, "device"), *colon = strchr(id, ':');
    double bytes = assay_record_number(device, "memory_bytes");
    list l = { 0 };

    if (*assay_record_text(device, "name"))
        add_text(&l, "", device, "name");
    else
        add(&l, "%s", json_object_get(device, "record") ? "unnamed" : "its record is missing");
    if (bytes >= 1 && bytes < 0x1p63)
        add(&l, "%s", assay_text_bytes((uint64_t)bytes).text);
    add_text(&l, "", device, "link");
    add_text(&l, "ECC ", device, "ecc");
    if (assay_record_number(device, "power_limit_w") > 0)
        add(&l, "up to %.0f W", assay_record_number(device, "power_limit_w"));
    flush(out, label, &l);
    if (*id)
        add(&l, "%s", colon ? colon + 1 : id);
    if (!strstr(id, assay_record_text(device, "pci")))
        add_text(&l, "PCI ", device, "pci");
    if (!assay_record_is(run, "host", assay_record_text(device, "host")))
        add_text(&l, "on ", device, "host");
    flush(out, "", &l);
    add_text(&l, "a slice of ", device, "parent");
    flush(out, "", &l);
    add_number(&l, "threads ", device, "threads");
    add_text(&l, "on cores ", device, "cores");
    add_text(&l, "instruction set ", device, "isa");
    flush(out, "", &l);
    add_text(&l, "driver ", device, "driver");
    add_text(&l, "", device, "runtime");
    add_text(&l, "", device, "toolkit");
    flush(out, "", &l);
    add_text(&l, "warning: ", device, "warning");
    flush(out, "", &l);
}

void assay_prose_team(FILE *out, const json_t *result)
{
    const json_t *params = json_object_get(result, "params");
    double compute_s = assay_json_result_figure(result, "compute_seconds");
    double communication_s = assay_json_result_figure(result, "communication_seconds");
    list l = { 0 };

    add_text(&l, "to ", result, "peer");
    add_number(&l, "rank ", result, "peer_rank");
    if (compute_s >= 0 && communication_s >= 0) {
        add(&l, "total of %.0f rank%s (%s)", assay_record_number(params, "ranks"),
            assay_record_number(params, "ranks") == 1 ? "" : "s",
            assay_record_text(params, "scaling"));
        add(&l, "computing %s", assay_text_seconds(compute_s).text);
        add(&l, "communicating %s", assay_text_seconds(communication_s).text);
    }
    flush(out, "", &l);
}

void assay_prose_host(FILE *out, const json_t *result)
{
    double host_s = assay_json_result_figure(result, "host_seconds"), device_s;
    double transfer_s = assay_json_result_figure(result, "transfer_seconds");
    list l = { 0 };

    if (!(host_s > 0))
        return;
    device_s = assay_json_result_seconds(result);
    add(&l, "one host core %s", assay_text_seconds(host_s).text);
    if (device_s > 0)
        add(&l, "device %s", assay_text_seconds(device_s).text);
    if (device_s > 0 && transfer_s > 0)
        add(&l, "with copies %s", assay_text_seconds(device_s + transfer_s).text);
    add_number(&l, "error ", json_object_get(result, "check"), "error");
    flush(out, "", &l);
}

/* An answer is shown digit for digit, to be compared with published values. */
static void write_members(FILE *out, const char *label, json_t *object, bool as_params)
{
    list l = { 0 };

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *value = json_object_iter_value(at);
        char *text = as_params ? assay_prose_param(value)
                               : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(16));

        add(&l, "%s%s %s", l.length ? "" : label, json_object_iter_key(at), text);
        free(text);
    }
    flush(out, "", &l);
}

static void write_timing(FILE *out, const json_t *result)
{
    size_t samples = json_array_size(json_object_get(result, "seconds"));
    double device_s = assay_json_result_seconds(result),
           repeats = assay_record_number(result, "repeats");
    double transfer_s = assay_json_result_figure(result, "transfer_seconds");
    double median = assay_json_result_figure(result, "median");
    double limit = assay_json_result_figure(result, "limit");
    double least = assay_json_result_figure(result, "floor");
    const char *unit = assay_record_text(result, "unit");
    list l = { 0 };

    if (device_s > 0) {
        add(&l, "timing: %s an execution", assay_text_seconds(device_s).text);
        add(&l, "%zu sample%s", samples, samples == 1 ? "" : "s");
        if (repeats > 1)
            add(&l, "%.15g executions each", repeats);
        if (*assay_record_text(result, "timer"))
            add(&l, "%s timer", assay_record_text(result, "timer"));
        flush(out, "", &l);
    }
    if (limit > 0)
        add(&l, "limit: %s %s", assay_prose_figure(limit).text, unit);
    if (least > 0)
        add(&l, "floor: %s %s", assay_prose_figure(least).text, unit);
    flush(out, "", &l);
    if (device_s > 0 && transfer_s > 0 && median > 0) {
        double slower = (device_s + transfer_s) / device_s;

        median = assay_record_is(result, "better", "lower") ? median * slower : median / slower;
        add(&l, "with transfers: %s %s", assay_prose_figure(median).text, unit);
        flush(out, "", &l);
    }
}

static void write_check(FILE *out, const json_t *check)
{
    list l = { 0 };

    add_number(&l, "values compared ", check, "checked");
    add_number(&l, "wrong ", check, "wrong");
    add_number(&l, "the first at index ", check, "first_wrong");
    add_number(&l, "error ", check, "error");
    add_number(&l, "tolerance ", check, "tolerance");
    add_text(&l, "partial: ", check, "partial");
    if (l.text) {
        char *text = assay_format("check: %s", l.text);

        assay_prose_line(out, "", text);
        free(text);
    }
    free(l.text);
}

void assay_prose_details(FILE *out, const json_t *result)
{
    list l = { 0 };

    write_members(out, "parameters: ", json_object_get(result, "params"), true);
    add_text(&l, "library: ", result, "library");
    flush(out, "", &l);
    write_timing(out, result);
    write_members(out, "sensors: ", json_object_get(result, "sensors"), false);
    write_check(out, json_object_get(result, "check"));
    write_members(out, "answer: ", json_object_get(result, "answer"), false);
}
