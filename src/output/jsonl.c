/* Records as they are stored. */
#include "output/format.h"
#include "results/results.h"

void assay_jsonl_write(FILE *out, const json_t *value)
{
    json_dumpf(value, out, JSON_COMPACT | JSON_ENCODE_ANY);
    fputc('\n', out);
}

static void write_record(assay_page *page, const json_t *record)
{
    assay_jsonl_write(page->out, record);
}

const assay_view assay_view_jsonl = { .extension = ".jsonl", .record = write_record };
