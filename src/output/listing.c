#include "output/listing.h"

#include "output/csv.h"
#include "results/codec/codec.h"

assay_list_output assay_list_output_start(FILE *out, int format, const char *const *csv_keys)
{
    if (format == ASSAY_FORMAT_CSV)
        assay_csv_header(out, csv_keys);
    return (assay_list_output){ out, format, csv_keys };
}

void assay_list_output_put(const assay_list_output *output, const assay_fields *fields,
                           const void *object)
{
    assay_arena arena = { 0 };

    if (output->format == ASSAY_FORMAT_CSV)
        assay_csv_line(output->out, output->csv_keys, fields, object);
    else if (output->format == ASSAY_FORMAT_JSONL)
        fprintf(output->out, "%s\n", assay_encode(&arena, fields, object));
    assay_arena_free(&arena);
}
