/* Output formats. A new one is a file that defines an assay_view, and a line in ASSAY_VIEWS. */
#ifndef ASSAY_OUTPUT_LEGACY_VIEW_H
#define ASSAY_OUTPUT_LEGACY_VIEW_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "common/text.h"
#include "output/format.h"

/* In the order of assay_output_format. */
/* clang-format off */
#define ASSAY_VIEWS(VIEW) \
    VIEW(table) \
    VIEW(csv) \
    VIEW(shoc) \
    VIEW(prometheus) \
    VIEW(hosts)
/* clang-format on */

typedef struct assay_view assay_view;

/* One view writing to one stream. The owner of the stream flushes it and checks it for errors. */
typedef struct {
    const assay_view *view;
    FILE *out;
    bool quiet, verbose;
    bool summarizes; /* set by a view that, in this run, needs no key of a result from `work` on */
    void *state;     /* the view's own, zeroed at first */
    size_t runs;     /* begun so far, the present one included */
    json_t *run;     /* the present run's `run` record; if that is lost, an object with its ID */
    json_t *devices; /* its `device` records so far, by their `device` */
    const assay_printer *caller;
    assay_printer printer; /* the caller, as it was when the present run began */
} assay_page;

/* Any function may be NULL. Records come from files too, so no key or type can be relied on. */
struct assay_view {
    const char *extension;
    size_t state_size;
    void (*record)(assay_page *page, const json_t *record); /* each one, of unknown kinds too */
    void (*begin_run)(assay_page *page);
    /* Once a device, before its results. If its record is lost, this has what its ID tells. */
    void (*device)(assay_page *page, const json_t *device);
    void (*result)(assay_page *page, const json_t *result, const json_t *device);
    void (*end_run)(assay_page *page, const json_t *end); /* NULL if the run was interrupted */
    void (*finish)(assay_page *page);                     /* once, after every record */
};

#define ASSAY_DECLARE_VIEW(name) extern const assay_view assay_view_##name;
ASSAY_VIEWS(ASSAY_DECLARE_VIEW)

void assay_legacy_put(const assay_view *view, assay_printer *printer, const assay_record *record);
void assay_legacy_finish(assay_printer *printer);
double assay_json_result_seconds(const json_t *result);

/* Defines the formatter of a format that still reads JSON. */
#define ASSAY_LEGACY_FORMATTER(name, ending)                                                       \
    static void legacy_put(assay_printer *printer, const assay_record *record,                     \
                           const assay_device_run *device)                                         \
    {                                                                                              \
        (void)device;                                                                              \
        assay_legacy_put(&assay_view_##name, printer, record);                                     \
    }                                                                                              \
    const assay_formatter assay_##name##_formatter = { ending, ASSAY_WITH_JSON,                    \
                                                       sizeof(assay_page *), .record = legacy_put, \
                                                       .finish = assay_legacy_finish };

assay_page *assay_page_open_view(const assay_view *view, FILE *out, bool quiet, bool verbose);
void assay_page_put(assay_page *page, const json_t *record);
void assay_page_close(assay_page *page);

/* A figure of the measurement, such as "median": NaN unless the result passed and has it. */
double assay_json_result_figure(const json_t *result, const char *key);

/* How much of the hardware's limit the result reached, 1 being all of it; NaN if unknown. */
double assay_json_result_share(const json_t *result);

assay_label assay_json_result_interval(const json_t *result); /* +/-0.20%; "-" if it has none */

#endif
