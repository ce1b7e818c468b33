/* Output formats. A new one is a file that defines an assay_formatter, and a line below. */
#pragma once

#include <stdio.h>

#include "health/judge.h"

/* Each format: its enumerator, and its name in --format and in its formatter's name. */
/* clang-format off */
#define ASSAY_FORMATS(FORMAT) \
    FORMAT(ASSAY_FORMAT_TABLE, table) \
    FORMAT(ASSAY_FORMAT_JSONL, jsonl) \
    FORMAT(ASSAY_FORMAT_CSV, csv) \
    FORMAT(ASSAY_FORMAT_SHOC, shoc) \
    FORMAT(ASSAY_FORMAT_HTML, html) \
    FORMAT(ASSAY_FORMAT_MARKDOWN, markdown) \
    FORMAT(ASSAY_FORMAT_JUNIT, junit) \
    FORMAT(ASSAY_FORMAT_PROMETHEUS, prometheus) \
    FORMAT(ASSAY_FORMAT_HOSTS, hosts) \
    FORMAT(ASSAY_FORMAT_DRAIN, drain)
/* clang-format on */

#define ASSAY_FORMAT_ENUMERATOR(enumerator, name) enumerator,
typedef enum {
    ASSAY_FORMATS(ASSAY_FORMAT_ENUMERATOR) ASSAY_FORMAT_COUNT
} assay_output_format;

typedef struct assay_formatter assay_formatter;

/* One format being written to one stream. The stream's owner flushes it and checks for errors. */
typedef struct {
    const assay_formatter *formatter;
    FILE *out;
    bool quiet, verbose;
    bool lists_steps;   /* a table lists a doctor's every step, rather than only its findings */
    const assay_db *db; /* while a run is live, it may already hold later records */
    /* Of the whole database. It may be NULL until a live run's `end_run`, or `finish`. */
    const assay_judgement *judgement;
    const assay_db_run *run; /* the present one; NULL between runs */
    size_t runs;             /* begun so far, the present one included */
    /*
     * A formatter sets this in `begin_run` if it looks at that run's results and rounds only as
     * they pass. They are then lent, and a live run need not keep their details.
     */
    bool streams;
    void *state;                   /* the formatter's own, zeroed at first */
    assay_arena arena;             /* for the formatter's use, and freed after `finish` */
    assay_judgement own_judgement; /* in use only if the owner has given none in time */
} assay_printer;

/* Any of a formatter's functions may be NULL. */
struct assay_formatter {
    const char *extension;
    unsigned parts; /* that it needs of each record: ASSAY_WITH_DETAILS, ASSAY_WITH_JSON */
    size_t state_size;
    void (*begin_run)(assay_printer *printer);
    /*
     * Gets the run's records: the `run`, each `device`, the others, the `end`; any may be lost.
     * `device` is the one that the record is of, or NULL. It also gets records that have no
     * `run`, `end` or device beside them; those make no run, so the printer's is NULL.
     */
    void (*record)(assay_printer *printer, const assay_record *record,
                   const assay_device_run *device);
    void (*end_run)(assay_printer *printer);
    void (*finish)(assay_printer *printer); /* once, after the last run */
};

#define ASSAY_DECLARE_FORMATTER(enumerator, name)                                                  \
    extern const assay_formatter assay_##name##_formatter;
ASSAY_FORMATS(ASSAY_DECLARE_FORMATTER)

/* Both are in the order of assay_output_format. The names end with NULL. */
extern const assay_formatter *const assay_formatters[];
extern const char *const assay_format_names[];

/* Returns the format that a file's extension asks for, or else jsonl. */
assay_output_format assay_format_for_path(const char *path);

/* Passes on a record whose run, and device if it has one, are in the printer's database. */
void assay_printer_put(assay_printer *printer, const assay_record *record);

/* Passes on each record of one of the database's runs. */
void assay_printer_put_run(assay_printer *printer, const assay_db_run *run);

/* Completes the output, also of a run without `end`. A printer starts with all up to `judgement`
 * set. */
void assay_printer_finish(assay_printer *printer);
