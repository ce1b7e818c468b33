/* The report on runs: the verdict, the faults, and each rate beside its peak. */
#include "analysis/config_diff.h"
#include "common/util.h"
#include "output/report/sections.h"

#define MAX_MODELS 50
#define MAX_DEVICE_TABLES 16 /* a node of eight cards, through two back ends */

typedef struct {
    assay_tally devices, hosts, failed_devices;
    size_t passed, slow, failed, unsupported, failed_rounds;
} totals;

/* The runs of one device share a table while it is described alike and repeats no workload. */
typedef struct {
    const assay_model_results *model;
    ASSAY_LIST(const assay_device_run *) device_runs;
    assay_tally workloads; /* their keys */
} device_table;

typedef struct {
    device_table items[MAX_DEVICE_TABLES];
    size_t count;
} device_tables;

static void count_device_run(assay_arena *arena, totals *t, const assay_device_run *entry)
{
    const char *hardware = assay_device_on_host(entry->device);

    assay_tally_add(arena, &t->devices, hardware);
    assay_tally_add(arena, &t->hosts, entry->device->host);
    ASSAY_EACH_VALUE (result, entry->results) {
        t->passed += result->status == ASSAY_STATUS_PASSED;
        t->slow += assay_result_is_slow(result);
        t->unsupported += result->status == ASSAY_STATUS_UNSUPPORTED;
        if (assay_status_is_failure(result->status)) {
            t->failed++;
            assay_tally_add(arena, &t->failed_devices, hardware);
        }
    }
}

static totals count_runs(assay_document *doc)
{
    totals t = { 0 };

    ASSAY_EACH_VALUE (run, doc->runs) {
        ASSAY_EACH_VALUE (entry, run->devices)
            count_device_run(&doc->arena, &t, entry);
        ASSAY_EACH_RECORD (round, assay_round, run)
            t.failed_rounds += assay_status_is_failure(round->status);
    }
    return t;
}

static bool has_only_checks(const assay_document *doc)
{
    ASSAY_EACH_VALUE (run, doc->runs) {
        if (!run->is_check)
            return false;
    }
    return doc->runs.count > 0;
}

static void write_headline(assay_document *doc, const totals *t)
{
    const char *devices = assay_doc_count(t->devices.count, "device");
    const char *results = assay_doc_count(t->passed + t->failed, "result");
    assay_headline h = { "Device report",
                         .counts = { { "Devices", t->devices.count, ASSAY_TONE_PLAIN },
                                     { "Hosts", t->hosts.count, ASSAY_TONE_PLAIN },
                                     { "Results passed", t->passed, ASSAY_TONE_PLAIN },
                                     { "Results slow", t->slow, ASSAY_TONE_DOUBT },
                                     { "Results failed", t->failed, ASSAY_TONE_BAD },
                                     { "Unsupported", t->unsupported, ASSAY_TONE_PLAIN } } };

    if (t->failed)
        h.sentence = assay_internf("%zu of %s failed, on %zu of %s.", t->failed, results,
                                   t->failed_devices.count, devices);
    else if (t->failed_rounds) /* a burn that is cut short has no results */
        h.sentence =
            assay_internf("%s of a burn failed.", assay_doc_count(t->failed_rounds, "round"));
    else if (has_only_checks(doc))
        h.sentence = assay_internf("The state of %s was read, under no load of ours.", devices);
    else if (!t->passed)
        h.sentence = "No result passed, and none failed.";
    else if (doc->judgement->alerts.count)
        h.sentence =
            assay_internf("No wrong output in %s on %s, but see the alerts.", results, devices);
    else
        h.sentence = assay_internf("Every checked output was correct: %s on %s.", results, devices);
    assay_doc_headline(doc, &h);
}

static const char *remarks_on(const assay_result *result)
{
    const assay_result_detail *detail = result->detail;
    assay_label energy = assay_describe_energy(result);
    const char *times = "";

    if (result->status == ASSAY_STATUS_PASSED && detail->communication_seconds >= 0)
        times = assay_internf("computing %s, communicating %s",
                              assay_text_seconds(assay_real_or_zero(detail->compute_seconds)).text,
                              assay_text_seconds(detail->communication_seconds).text);
    return ASSAY_DOC_JOIN(assay_describe_cache(result), result->reason, result->cause, result->note,
                          *energy.text ? assay_internf("%s a unit of work", energy.text) : "",
                          times);
}

static assay_cell case_cell(const assay_result *result)
{
    return assay_placed_workload_cell(result->workload, result->rank, result->peer);
}

static assay_cell status_cell(const assay_result *result)
{
    if (assay_result_is_slow(result))
        return (assay_cell){ "passed, slow", .tone = ASSAY_TONE_DOUBT };
    if (result->status == ASSAY_STATUS_PASSED)
        return (assay_cell){ result->verdict == ASSAY_SPEED_OK ? "passed, ok" : "passed",
                             .tone = ASSAY_TONE_GOOD };
    return (assay_cell){
        result->status ? assay_enum_word(assay_status_words, result->status) : "unknown",
        .tone = assay_status_is_failure(result->status) ? ASSAY_TONE_BAD : ASSAY_TONE_FAINT
    };
}

static void write_faults(assay_document *doc)
{
    assay_doc_section(
        doc, "Failed results and problems",
        "These are as they were recorded. The alerts say which still count, and against whom.");
    ASSAY_DOC_TABLE(doc, "Device", "Case", "Check", "Reason");
    ASSAY_EACH_VALUE (run, doc->runs)
        ASSAY_EACH_VALUE (entry, run->devices)
            ASSAY_EACH_VALUE (result, entry->results)
                if (assay_status_is_failure(result->status) && assay_doc_has_room(doc))
                    ASSAY_DOC_ROW(doc, assay_device_cell(result->device), case_cell(result),
                                  status_cell(result), { .text = remarks_on(result) });
    assay_doc_end_table(doc);
    ASSAY_DOC_TABLE(doc, "Run", "Problem");
    ASSAY_EACH_VALUE (run, doc->runs) {
        assay_texts problems = assay_describe_problems(&doc->arena, run);

        ASSAY_EACH_VALUE (problem, problems)
            if (assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc, { run->head->host, .detail = run->id }, { .text = problem });
    }
    assay_doc_end_table(doc);
}

static void write_slow_results(assay_document *doc)
{
    assay_doc_section(doc, "Slow results",
                      "These are correct, but below the floor that a healthy device reaches.");
    ASSAY_DOC_TABLE(doc, "Device", "Case", ">Median", ">Floor", "Cause");
    ASSAY_EACH_VALUE (run, doc->runs)
        ASSAY_EACH_RECORD (result, assay_result, run)
            if (assay_result_is_slow(result) && assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc, assay_device_cell(result->device), case_cell(result),
                              assay_figure_cell(result->median, result->workload->unit),
                              assay_figure_cell(result->threshold, result->workload->unit),
                              { .text = result->cause });
    assay_doc_end_table(doc);
}

static void write_counter_growth(assay_document *doc)
{
    assay_doc_section(doc, "Error counters that grew", NULL);
    ASSAY_DOC_TABLE(doc, "Device", "During the run");
    ASSAY_EACH_VALUE (run, doc->runs) {
        ASSAY_EACH_RECORD (health, assay_health, run) {
            const char *growth = assay_describe_growth(health);

            if (*growth && assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc, assay_device_cell(health->device), { .text = growth });
        }
    }
    assay_doc_end_table(doc);
}

/* Where there is a chart, a table has only a sweep's last point, and those that failed. */
static bool is_charted(const assay_document *doc, const assay_result_set *set)
{
    return doc->renderer->chart && set->inside_sweep;
}

static void write_result(assay_document *doc, const assay_result *result)
{
    assay_label interval = assay_describe_interval(result);
    assay_cell check = status_cell(result);

    check.detail = remarks_on(result);
    ASSAY_DOC_ROW(doc, case_cell(result), assay_figure_cell(result->median, result->workload->unit),
                  { .text = *interval.text == '+' ? assay_internf("±%s", interval.text + 3) : "" },
                  assay_figure_cell(result->peak, ""),
                  assay_share_cell(result->workload->better, result->median, result->peak), check);
}

static void write_device_table(assay_document *doc, const device_table *table)
{
    const assay_device_run *first = table->device_runs.items[0];
    const char *about =
        ASSAY_DOC_JOIN(first->device->id, doc->runs.count > 1 ? first->run->head->started : "");

    if (table->device_runs.count > 1)
        about = assay_internf("%s and %s", about,
                              assay_doc_count(table->device_runs.count - 1, "other run"));
    assay_doc_subsection(doc, table->model->title);
    assay_doc_paragraph(
        doc, ASSAY_DOC_JOIN(about, assay_doc_labelled("warning:", first->device->warning)));
    ASSAY_DOC_TABLE(doc, "Case", ">Median", ">Interval", ">Limit", "Of limit", "Check");
    ASSAY_EACH_VALUE (entry, table->device_runs) {
        ASSAY_EACH_VALUE (result, entry->results) {
            const assay_result_set *set = ASSAY_MAP_FIND(table->model->sets, result->workload->key);

            if ((result->status != ASSAY_STATUS_PASSED || !is_charted(doc, set)) &&
                assay_doc_has_room(doc))
                write_result(doc, result);
        }
    }
    assay_doc_end_table(doc);
}

static void write_result_set(assay_document *doc, const assay_result_set *set)
{
    size_t unsupported = set->results.count - set->passed - set->failed;
    assay_cell check = { assay_internf("%zu passed", set->passed),
                         unsupported ? assay_internf("%zu unsupported", unsupported) : "",
                         .tone = set->passed ? ASSAY_TONE_GOOD : ASSAY_TONE_FAINT };

    if (set->failed)
        check = (assay_cell){ assay_internf("%zu failed", set->failed),
                              ASSAY_DOC_JOIN(check.text, check.detail), .tone = ASSAY_TONE_BAD };
    ASSAY_DOC_ROW(doc, assay_workload_cell(set->workload),
                  assay_figure_cell(set->median, set->workload->unit),
                  assay_figure_cell(set->peak, ""),
                  assay_share_cell(set->workload->better, set->median, set->peak), check);
}

static void write_model_tables(assay_document *doc, const assay_model_map *models)
{
    for (size_t i = 0; i < assay_min(models->count, MAX_MODELS); i++) {
        assay_doc_subsection(doc, models->items[i]->title);
        ASSAY_DOC_TABLE(doc, "Case", ">Median of all", ">Limit", "Of limit", "Check");
        ASSAY_EACH_VALUE (set, models->items[i]->sets)
            if ((set->failed || !is_charted(doc, set)) && assay_doc_has_room(doc))
                write_result_set(doc, set);
        assay_doc_end_table(doc);
    }
    if (models->count > MAX_MODELS)
        assay_doc_paragraph(
            doc, assay_internf("These are the first %d of %zu models.", MAX_MODELS, models->count));
    if (doc->renderer->device_search)
        doc->renderer->device_search(doc->out);
}

static bool is_described_alike(const assay_device_run *a, const assay_device_run *b)
{
    assay_config first = { .device = assay_config_of(a).device };
    assay_arena arena = { 0 };
    size_t differences = assay_config_diff(&arena, first, assay_config_of(b)).count;

    assay_arena_free(&arena);
    return differences == 0;
}

/* Returns the device's latest table if this run may join it, or else NULL. */
static device_table *table_to_join(device_tables *tables, const assay_model_results *model,
                                   const assay_device_run *entry)
{
    device_table *latest = NULL;

    ASSAY_EACH (table, *tables)
        if (table->model == model &&
            assay_equal(table->device_runs.items[0]->device->id, entry->device->id))
            latest = table;
    if (!latest || !is_described_alike(latest->device_runs.items[0], entry))
        return NULL;
    ASSAY_EACH_VALUE (result, entry->results)
        if (assay_tally_count(&latest->workloads, result->workload->key))
            return NULL;
    return latest;
}

/* Returns false if the devices need too many tables. */
static bool plan_device_tables(assay_arena *arena, const assay_model_map *models,
                               device_tables *tables)
{
    ASSAY_EACH_VALUE (model, *models) {
        ASSAY_EACH_VALUE (entry, model->device_runs) {
            device_table *table = table_to_join(tables, model, entry);

            if (entry->run->is_check)
                continue;
            if (!table && tables->count == MAX_DEVICE_TABLES)
                return false;
            table = table ? table : &tables->items[tables->count++];
            table->model = model;
            ASSAY_APPEND(arena, table->device_runs, entry);
            ASSAY_EACH_VALUE (result, entry->results)
                assay_tally_add(arena, &table->workloads, result->workload->key);
        }
    }
    return true;
}

static void write_results(assay_document *doc, const assay_model_map *models, bool few_devices)
{
    device_tables tables = { 0 };

    assay_doc_section(doc, "Results against the limit",
                      "A full bar is the most that the hardware can do, going by its clocks and "
                      "widths. A row has no bar where no limit is known.");
    if (!few_devices || !plan_device_tables(&doc->arena, models, &tables)) {
        write_model_tables(doc, models);
        return;
    }
    ASSAY_EACH (table, tables)
        write_device_table(doc, table);
}

void assay_doc_runs(assay_document *doc)
{
    assay_model_map models = assay_results_by_model(&doc->arena, &doc->runs);
    totals t = count_runs(doc);
    bool few_devices = t.devices.count <= ASSAY_MAX_IN_DETAIL;

    write_headline(doc, &t);
    if (has_only_checks(doc)) {
        assay_doc_inventory(doc);
        assay_doc_section(doc, "Checks", NULL);
        assay_doc_commands(doc, doc->runs.items, doc->runs.count);
        return;
    }
    write_faults(doc);
    write_slow_results(doc);
    write_counter_growth(doc);
    assay_doc_burns(doc);
    write_results(doc, &models, few_devices);
    if (few_devices)
        assay_doc_backends(doc);
    assay_doc_sweeps(doc, &models);
    assay_doc_rooflines(doc, &models);
    assay_doc_distributions(doc, &models);
    assay_doc_inventory(doc);
    assay_doc_method(doc);
}
