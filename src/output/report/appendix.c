/* The end of a report: which devices were measured, by which commands, and how. */
#include "common/util.h"
#include "output/report/sections.h"

#define MAX_RUNS 20 /* a fleet's are alike */
#define MAX_DEVICES 200
#define MAX_PARTIAL_CHECKS 20 /* and as many cases for each */

/* All runs that describe a device alike share one of these. */
typedef struct {
    const assay_device *device;
    size_t results, failed;
} inventory_item;

typedef ASSAY_MAP(inventory_item) inventory;

static void add_to_inventory(assay_arena *arena, inventory *items, const assay_device_run *entry)
{
    const assay_device *d = entry->device;
    inventory_item *item = ASSAY_MAP_ENSURE(
        arena, *items, d->id, d->name, assay_doc_integer(d->memory_bytes), d->serial, d->pci,
        d->link, assay_enum_word(assay_ecc_words, d->ecc), assay_doc_integer(d->threads), d->isa,
        assay_doc_integer(d->shared_by), d->driver, d->firmware, d->runtime, d->toolkit);

    item->device = d;
    item->results += entry->results.count;
    ASSAY_EACH_VALUE (result, entry->results)
        item->failed += assay_status_is_failure(result->status);
}

static void write_device(assay_document *doc, const inventory_item *item)
{
    const assay_device *d = item->device;
    assay_label memory = assay_text_bytes((uint64_t)d->memory_bytes);
    const char *hardware =
        ASSAY_DOC_JOIN(d->memory_bytes > 0 ? memory.text : "",
                       assay_doc_labelled("serial", d->serial), assay_doc_labelled("PCI", d->pci),
                       d->link, assay_doc_labelled("ECC", assay_enum_word(assay_ecc_words, d->ecc)),
                       assay_doc_labelled("threads", assay_doc_integer(d->threads)), d->isa,
                       assay_doc_labelled("shared by", assay_doc_integer(d->shared_by)));
    const char *software =
        ASSAY_DOC_JOIN(assay_doc_labelled("firmware", d->firmware), d->runtime, d->toolkit);

    ASSAY_DOC_ROW(doc, assay_device_cell(d->id), { d->name, .detail = hardware },
                  { assay_doc_labelled("driver", d->driver), .detail = software },
                  { assay_internf("%zu of %zu", item->failed, item->results),
                    .tone = item->failed ? ASSAY_TONE_BAD : ASSAY_TONE_PLAIN });
}

/* Of a fleet too large to list, the devices with a fault are the ones that a vendor asks about. */
void assay_doc_inventory(assay_document *doc)
{
    inventory items = { 0 };
    bool too_many;

    ASSAY_EACH_VALUE (run, doc->runs)
        ASSAY_EACH_VALUE (entry, run->devices)
            add_to_inventory(&doc->arena, &items, entry);
    too_many = items.count > MAX_DEVICES;
    assay_doc_section(doc, too_many ? "Devices with a fault" : "Devices", NULL);
    ASSAY_DOC_TABLE(doc, "Device", "Hardware", "Software", ">Failed");
    ASSAY_EACH_VALUE (item, items)
        if ((!too_many || item->failed) && assay_doc_has_room(doc))
            write_device(doc, item);
    assay_doc_end_table(doc);
}

static void write_command(assay_document *doc, const assay_run *head)
{
    const char *about = ASSAY_DOC_JOIN(head->base.run, assay_doc_labelled("tag", head->tag),
                                       assay_doc_labelled("job", head->job),
                                       assay_doc_labelled("ranks", assay_doc_integer(head->ranks)));
    const char *build = ASSAY_DOC_JOIN(assay_doc_labelled("assay", head->build.version),
                                       assay_doc_labelled("built with", head->build.compiler));
    assay_string command = { 0 };

    for (size_t i = 0; i < head->command.count; i++)
        assay_string_add(&command, "%s%s", i ? " " : "", head->command.items[i]);
    ASSAY_DOC_ROW(doc, { head->started, .detail = about },
                  { head->host, .detail = ASSAY_DOC_JOIN(head->cpu, head->os) },
                  { assay_string_finish(&command), .detail = build });
}

void assay_doc_commands(assay_document *doc, const assay_db_run *const *runs, size_t count)
{
    ASSAY_DOC_TABLE(doc, "Run", "Host", "Command");
    for (size_t i = 0; i < assay_min(count, MAX_RUNS) && assay_doc_has_room(doc); i++)
        write_command(doc, runs[i]->head);
    assay_doc_end_table(doc);
    if (count > MAX_RUNS)
        assay_doc_paragraph(doc,
                            assay_internf("These are the first %d of %zu runs.", MAX_RUNS, count));
}

static void write_partial_checks(assay_document *doc)
{
    struct partial_check {
        const char *text;
        assay_tally cases;
    };
    ASSAY_MAP(struct partial_check) checks = { 0 };

    ASSAY_EACH_VALUE (run, doc->runs) {
        ASSAY_EACH_RECORD (result, assay_result, run) {
            const char *text = result->detail->check.partial;
            struct partial_check *check;

            if (!*text || (checks.count == MAX_PARTIAL_CHECKS && !ASSAY_MAP_FIND(checks, text)))
                continue;
            check = ASSAY_MAP_ENSURE(&doc->arena, checks, text);
            check->text = text;
            if (check->cases.count < MAX_PARTIAL_CHECKS)
                assay_tally_add(&doc->arena, &check->cases, result->workload->name);
        }
    }
    ASSAY_EACH_VALUE (check, checks) {
        assay_string names = { 0 };

        ASSAY_EACH_VALUE (entry, check->cases)
            assay_string_join(&names, ", ", "%s", entry->name);
        assay_doc_paragraph(doc, assay_internf("The check of %s is partial: %s.",
                                               assay_string_finish(&names), check->text));
    }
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
    assay_doc_commands(doc, doc->runs.items, doc->runs.count);
}
