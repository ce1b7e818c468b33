#include "output/text/record_lines.h"

#include <inttypes.h>

#include "common/util.h"
#include "health/routes.h"
#include "output/text/columns.h"
#include "results/describe.h"

/* These add an item to a list with commas, unless its value is unknown. */
static void add_count(assay_string *list, const char *before, int64_t count)
{
    if (count >= 0)
        assay_string_join(list, ", ", "%s%" PRId64, before, count);
}

static void add_real(assay_string *list, const char *before, double real)
{
    if (!isnan(real))
        assay_string_join(list, ", ", "%s%.*g", before, real < 1 ? 3 : 15, real);
}

static void add_seconds(assay_string *list, const char *before, double seconds)
{
    assay_string_item(list, before, assay_text_seconds(seconds).text);
}

/* Writes the list after `before`, unless it is empty, and empties it. */
static void flush(FILE *out, const char *label, const char *before, assay_string *list)
{
    if (list->length)
        assay_labelled_line(out, label, "%s%s", before, list->text);
    free(list->text);
    *list = (assay_string){ 0 };
}

void assay_write_run_header(FILE *out, const assay_db_run *run)
{
    const assay_run *head = run->head;
    bool is_first = head->stage.number <= 1 && head->check != ASSAY_CHECK_QUICK; /* of a command */
    assay_string list = { 0 };

    if (is_first) {
        assay_string_item(&list, "", head->build.version);
        assay_string_item(&list, "built with ", head->build.compiler);
        flush(out, "assay", "", &list);
    }
    assay_string_item(&list, "", run->id);
    assay_string_item(&list, "started ", head->started);
    assay_string_item(&list, "job ", head->job);
    assay_string_item(&list, "", run->has_head ? "" : "its run record is missing");
    flush(out, "run", "", &list);
    if (*head->stage.accept)
        assay_labelled_line(out, "stage", "%d of %d: %s", head->stage.number, head->stage.count,
                            head->stage.name);
    if (!is_first)
        return;
    assay_labelled_line(out, "tag", "%s", head->tag);
    if (head->nodes >= 0) {
        add_count(&list, "ranks ", head->ranks);
        add_count(&list, "nodes ", head->nodes);
        assay_string_item(&list, "", head->mpi);
        flush(out, "MPI", "", &list);
    }
    assay_string_item(&list, "", head->host);
    assay_string_item(&list, "", head->os);
    flush(out, "host", "", &list);
    assay_labelled_line(out, "CPU", "%s", head->cpu);
}

void assay_write_device_header(FILE *out, const char *label, const assay_device_run *entry)
{
    const assay_device *device = entry->device;
    const char *colon = strchr(device->id, ':');
    const char *unnamed = entry->described ? "unnamed" : "its record is missing";
    assay_string list = { 0 };

    assay_string_item(&list, "", *device->name ? device->name : unnamed);
    if (device->memory_bytes > 0)
        assay_string_item(&list, "", assay_text_bytes((uint64_t)device->memory_bytes).text);
    assay_string_item(&list, "", device->link);
    assay_string_item(&list, "ECC ", assay_enum_word(assay_ecc_words, device->ecc));
    if (device->power_limit_w > 0)
        assay_string_join(&list, ", ", "up to %.0f W", device->power_limit_w);
    flush(out, label, "", &list);
    assay_string_item(&list, "", colon ? colon + 1 : device->id);
    if (!strstr(device->id, device->pci))
        assay_string_item(&list, "PCI ", device->pci);
    if (!assay_equal(entry->run->head->host, device->host))
        assay_string_item(&list, "on ", device->host);
    flush(out, "", "", &list);
    if (*device->parent)
        assay_labelled_line(out, "", "a slice of %s", device->parent);
    add_count(&list, "threads ", device->threads);
    assay_string_item(&list, "on cores ", device->cores);
    assay_string_item(&list, "instruction set ", device->isa);
    flush(out, "", "", &list);
    assay_string_item(&list, "driver ", device->driver);
    assay_string_item(&list, "", device->runtime);
    assay_string_item(&list, "", device->toolkit);
    flush(out, "", "", &list);
    if (*device->warning)
        assay_labelled_line(out, "", "warning: %s", device->warning);
}

void assay_write_partners(FILE *out, const assay_result *result)
{
    const assay_result_detail *detail = result->detail;
    const assay_values *params = &result->workload->params;
    double ranks = assay_values_number(params, "ranks");
    assay_string list = { 0 };

    assay_string_item(&list, "to ", result->peer);
    add_count(&list, "rank ", result->peer_rank);
    if (result->route && assay_result_is_cooperative(result))
        assay_string_join(&list, ", ", "of %.0f GPUs together", ranks);
    assay_string_item(&list, "over ", assay_route_describe(result->route));
    if (result->alone > 0)
        assay_string_join(&list, ", ", "%.0f%% of its %s %s alone",
                          100 * result->median / result->alone,
                          assay_describe_figure(result->alone).text, result->workload->unit);
    for (size_t i = 0; i < result->ends.count; i++)
        assay_string_item(&list, i ? "there through " : "here through ",
                          result->ends.items[i].adapter);
    if (result->status == ASSAY_STATUS_PASSED && detail->compute_seconds >= 0 &&
        detail->communication_seconds >= 0) {
        assay_string_join(&list, ", ", "total of %.0f rank%s (%s)", ranks, ranks == 1 ? "" : "s",
                          assay_values_text(params, "scaling"));
        add_seconds(&list, "computing ", detail->compute_seconds);
        add_seconds(&list, "communicating ", detail->communication_seconds);
    }
    flush(out, "", "", &list);
}

void assay_write_host_time(FILE *out, const assay_result *result)
{
    const assay_result_detail *detail = result->detail;
    assay_string list = { 0 };
    double device_s;

    if (result->status != ASSAY_STATUS_PASSED || !(detail->host_seconds > 0))
        return;
    device_s = assay_result_seconds(result);
    add_seconds(&list, "one host core ", detail->host_seconds);
    if (device_s > 0)
        add_seconds(&list, "device ", device_s);
    if (device_s > 0 && detail->transfer_seconds > 0)
        add_seconds(&list, "with copies ", device_s + detail->transfer_seconds);
    add_real(&list, "error ", detail->check.error);
    flush(out, "", "", &list);
}

static void write_timing(FILE *out, const assay_result *result)
{
    const assay_result_detail *detail = result->detail;
    double device_s = assay_result_seconds(result);
    assay_string list = { 0 };

    if (!(device_s > 0))
        return;
    assay_string_add(&list, "%s an execution, %zu sample%s", assay_text_seconds(device_s).text,
                     detail->seconds.count, assay_plural(detail->seconds.count));
    if (detail->repeats > 1)
        assay_string_add(&list, ", %" PRId64 " executions each", detail->repeats);
    if (result->timer)
        assay_string_add(&list, ", %s timer", assay_enum_word(assay_timer_words, result->timer));
    flush(out, "", "timing: ", &list);
}

static void write_other_rates(FILE *out, const assay_result *result)
{
    const assay_workload *workload = result->workload;
    double device_s = assay_result_seconds(result), transfer_s = result->detail->transfer_seconds;
    assay_string list = { 0 };

    if (result->peak > 0)
        assay_string_add(&list, "limit: %s %s", assay_describe_figure(result->peak).text,
                         workload->unit);
    if (result->expected > 0)
        assay_string_join(&list, ", ", "expected: %s %s",
                          assay_describe_figure(result->expected).text, workload->unit);
    if (result->threshold > 0)
        assay_string_join(&list, ", ", "floor: %s %s%s",
                          assay_describe_figure(result->threshold).text, workload->unit,
                          result->threshold_measured ? ", measured on this model" : "");
    flush(out, "", "", &list);
    if (device_s > 0 && transfer_s > 0 && result->median > 0) {
        double factor = (device_s + transfer_s) / device_s;
        double median = workload->better == ASSAY_BETTER_LOWER ? result->median * factor
                                                               : result->median / factor;

        assay_labelled_line(out, "", "with transfers: %s %s", assay_describe_figure(median).text,
                            workload->unit);
    }
}

/* Each sensor is shown under its key in the record. */
static void add_sensor(void *list, const assay_field *field, const void *sensors)
{
    assay_value value = assay_field_value(field, sensors);
    assay_string words = { 0 };

    if (assay_field_is_unknown(field, sensors))
        return;
    if (field->type != ASSAY_FIELD_BITS) {
        assay_string_join(list, ", ", "%s %s", field->key, assay_value_text(&value, 16));
        return;
    }
    for (unsigned bit = 0; field->words[bit]; bit++) {
        if (*(const unsigned *)((const char *)sensors + field->offset) >> bit & 1)
            assay_string_join(&words, ", ", "\"%s\"", field->words[bit]);
    }
    assay_string_join(list, ", ", "%s [%s]", field->key, assay_string_finish(&words));
}

static void write_check(FILE *out, const assay_check_summary *check)
{
    assay_string list = { 0 };

    add_count(&list, "values compared ", check->checked);
    add_count(&list, "wrong ", check->wrong);
    add_count(&list, "the first at index ", check->first_wrong);
    add_real(&list, "error ", check->error);
    add_real(&list, "tolerance ", check->tolerance);
    assay_string_item(&list, "partial: ", check->partial);
    flush(out, "", "check: ", &list);
}

void assay_write_result_details(FILE *out, const assay_result *result)
{
    assay_string list = { 0 };

    ASSAY_EACH (param, result->workload->params)
        assay_string_join(&list, ", ", "%s %s", param->name, assay_describe_param(param));
    flush(out, "", "parameters: ", &list);
    if (*result->detail->library)
        assay_labelled_line(out, "", "library: %s", result->detail->library);
    write_timing(out, result);
    write_other_rates(out, result);
    assay_fields_visit(&assay_sensors_fields, &result->sensors, add_sensor, &list);
    flush(out, "", "sensors: ", &list);
    write_check(out, &result->detail->check);
    /* An answer is shown digit for digit, to be compared with published values. */
    ASSAY_EACH (value, result->detail->answer)
        assay_string_join(&list, ", ", value->kind == ASSAY_VALUE_TEXT ? "%s \"%s\"" : "%s %s",
                          value->name, assay_value_text(value, 16));
    flush(out, "", "answer: ", &list);
}
