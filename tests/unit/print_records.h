/* Prints a database, or lines of records, in one format. */
#ifndef ASSAY_TESTS_PRINT_RECORDS_H
#define ASSAY_TESTS_PRINT_RECORDS_H

#include <string.h>

#include "output/format.h"
#include "results/codec/codec.h"

#define EVERY_PART (ASSAY_WITH_DETAILS | ASSAY_WITH_JSON)

/* Adds the record on each line. */
static inline void add_lines(assay_db *db, const char *lines)
{
    assay_arena arena = { 0 };

    for (size_t length; *lines; lines += length + (lines[length] != '\0')) {
        const assay_record *record;

        length = strcspn(lines, "\n");
        record = assay_record_decode(&arena, lines, length);
        if (record)
            assay_db_add(db, record);
    }
    assay_arena_free(&arena);
}

/* Returns the text, to free(). */
static inline char *print_db(const assay_db *db, int format, bool quiet, bool verbose)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assay_judgement judgement = { 0 };
    assay_printer printer = { assay_formatters[format], out, quiet, verbose, .db = db,
                              .judgement = &judgement };

    assay_judge(&judgement, &db, 1);
    ASSAY_EACH_VALUE (run, db->runs)
        assay_printer_put_run(&printer, run);
    assay_printer_finish(&printer);
    assay_arena_free(&judgement.arena);
    fclose(out);
    return text;
}

#endif
