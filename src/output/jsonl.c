/* The format jsonl: records as they are stored, with the keys and kinds that are unknown here. */
#include "output/format.h"

static void begin_run(assay_printer *printer)
{
    printer->streams = true;
}

static void write_record(assay_printer *printer, const assay_record *record,
                         const assay_device_run *device)
{
    (void)device;
    fprintf(printer->out, "%s\n", record->json);
}

const assay_formatter assay_jsonl_formatter = {
    .extension = ".jsonl",
    .parts = ASSAY_WITH_JSON,
    .begin_run = begin_run,
    .record = write_record,
};
