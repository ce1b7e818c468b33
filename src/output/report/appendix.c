/* The end of a report: which devices were measured, by which commands, and how. */
#include <stdlib.h>

#include "common/text.h"
#include "common/util.h"
#include "output/report/sections.h"
#include "output/text/details.h"
#include "results/json.h"

#define MAX_RUNS 20 /* a fleet's are alike */
#define MAX_DEVICES 200
#define MAX_GAPS 20

/* A new object of { device, rows, failed }: one for all runs that describe a device alike. */
static json_t *take_inventory(const assay_dossier *dossier)
{
    json_t *items = json_object();
    const json_t *subject;

    ASSAY_JSON_EACH (subject, dossier->subjects) {
        json_t *facts = json_object(), *item;
        char *key;

        ASSAY_COPY_KEYS(facts, json_object_get(subject, "device"), "device", "name", "memory_bytes",
                        "serial", "pci", "link", "ecc", "threads", "isa", "shared_by", "driver",
                        "firmware", "runtime", "toolkit");
        key = json_dumps(facts, JSON_COMPACT);
        item = assay_json_member(items, key, json_object);
        ASSAY_COPY_KEYS(item, subject, "device");
        assay_record_set_number(item, "rows",
                                assay_record_number(item, "rows") +
                                    (double)json_array_size(json_object_get(subject, "results")));
        assay_record_set_number(item, "failed",
                                assay_record_number(item, "failed") +
                                    (double)json_array_size(json_object_get(subject, "failed")));
        free(key);
        json_decref(facts);
    }
    return items;
}

static void write_device(assay_document *doc, const json_t *item)
{
    const json_t *device = json_object_get(item, "device");
    double bytes = assay_record_number(device, "memory_bytes");
    double failed = assay_record_number(item, "failed");
    const char *memory = bytes >= 1 && bytes < 0x1p63
                             ? assay_doc_text(doc, "%s", assay_text_bytes((uint64_t)bytes).text)
                             : "";

    ASSAY_DOC_ROW(
        doc, assay_doc_device_cell(doc, device),
        { .text = assay_record_text(device, "name"),
          .detail = assay_doc_join(doc, memory,
                                   ASSAY_DOC_FACTS(doc, device, "serial ", "serial", "PCI ", "pci",
                                                   "", "link", "ECC ", "ecc", "threads ", "threads",
                                                   "", "isa", "shared by ", "shared_by")) },
        { .text = assay_doc_value(doc, "driver ", device, "driver"),
          .detail =
              ASSAY_DOC_FACTS(doc, device, "firmware ", "firmware", "", "runtime", "", "toolkit") },
        { .text = assay_doc_text(doc, "%.0f of %.0f", failed, assay_record_number(item, "rows")),
          .tone = failed > 0 ? ASSAY_TONE_BAD : ASSAY_TONE_PLAIN });
}

/* Of a fleet too large to list, the devices with a fault are the ones that a vendor asks about. */
void assay_doc_inventory(assay_document *doc)
{
    json_t *items = take_inventory(doc->dossier);
    bool too_many = json_object_size(items) > MAX_DEVICES;
    const json_t *item;

    assay_doc_section(doc, too_many ? "Devices with a fault" : "Devices", NULL);
    ASSAY_DOC_TABLE(doc, "Device", "Hardware", "Software", ">Failed");
    ASSAY_JSON_EACH_VALUE (item, items)
        if ((!too_many || assay_record_number(item, "failed") > 0) && assay_doc_has_room(doc))
            write_device(doc, item);
    assay_doc_end_table(doc);
    json_decref(items);
}

static const char *command_line(assay_document *doc, const json_t *head)
{
    const json_t *word;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return "";
    ASSAY_JSON_EACH (word, json_object_get(head, "command"))
        fprintf(out, "%s%s", word_at ? " " : "", assay_doc_keep(doc, assay_prose_param(word)));
    fclose(out);
    return assay_doc_keep(doc, text);
}

void assay_doc_commands(assay_document *doc, const json_t *runs)
{
    size_t count = json_array_size(runs);

    ASSAY_DOC_TABLE(doc, "Run", "Host", "Command");
    for (size_t i = 0; i < assay_min(count, MAX_RUNS) && assay_doc_has_room(doc); i++) {
        const json_t *head = json_object_get(json_array_get(runs, i), "head");

        ASSAY_DOC_ROW(doc,
                      { .text = assay_record_text(head, "started"),
                        .detail = ASSAY_DOC_FACTS(doc, head, "", "run", "tag ", "tag", "job ",
                                                  "job", "ranks ", "ranks") },
                      { .text = assay_record_text(head, "host"),
                        .detail = ASSAY_DOC_FACTS(doc, head, "", "cpu", "", "os") },
                      { .text = command_line(doc, head),
                        .detail = ASSAY_DOC_FACTS(doc, json_object_get(head, "build"), "assay ",
                                                  "version", "built with ", "compiler") });
    }
    assay_doc_end_table(doc);
    if (count > MAX_RUNS)
        assay_doc_paragraph(
            doc, assay_doc_text(doc, "These are the first %d of %zu runs.", MAX_RUNS, count));
}

static void write_partial_checks(assay_document *doc)
{
    json_t *seen = json_object();
    const json_t *record, *unused;
    const char *gap, *name;
    json_t *cases;

    ASSAY_JSON_EACH (record, doc->dossier->records) {
        gap = assay_record_text(json_object_get(record, "check"), "partial");
        if (!*gap || (!json_object_get(seen, gap) && json_object_size(seen) == MAX_GAPS))
            continue;
        cases = assay_json_member(seen, gap, json_object);
        if (json_object_size(cases) < MAX_GAPS)
            assay_count_up(cases, assay_doc_keep(doc, assay_prose_case(record)));
    }
    json_object_foreach (seen, gap, cases) {
        const char *names = "";

        json_object_foreach (cases, name, unused)
            names = assay_doc_join(doc, names, name);
        assay_doc_paragraph(doc,
                            assay_doc_text(doc, "The check of %s is partial: %s.", names, gap));
    }
    json_decref(seen);
}

void assay_doc_method(assay_document *doc)
{
    assay_doc_section(doc, "Method", NULL);
    assay_doc_paragraph(doc,
                        "Each case runs on seeded random inputs, after a warm-up. Its outputs "
                        "are poisoned, the timed kernel runs at the timed size, and every "
                        "element is checked against a reference. A wrong answer gets no rate. "
                        "Passed means that the output was correct. Where the case has a floor, "
                        "a share of the limit, its speed is ok or slow too.");
    write_partial_checks(doc);
    assay_doc_paragraph(doc, "A rate is the work over the median time of the samples, never the "
                             "best. Its interval holds the true median with 95% confidence, and "
                             "needs six samples. It describes one run: expect more between runs. "
                             "GB is 10⁹ bytes; Ki, Mi and Gi are powers of 1024.");
    assay_doc_paragraph(doc, "A limit follows from the highest clock and the best link that the "
                             "device reports, so a throttled card or a narrow slot shows as a low "
                             "share. assay changes no clock, limit or mode. The command assay list "
                             "NAME explains a benchmark's work count and its check.");
    assay_doc_commands(doc, doc->dossier->runs);
}
