/* Walking records, and reading their fields. They come from files, so any may be absent or odd. */
#ifndef ASSAY_RESULTS_FIELDS_H
#define ASSAY_RESULTS_FIELDS_H

#include <jansson.h>
#include <stdbool.h>

#define ASSAY_JSON_EACH(item, array)                                                               \
    for (size_t item##_at = 0; ((item) = json_array_get(array, item##_at)); item##_at++)
#define ASSAY_JSON_EACH_VALUE(item, object)                                                        \
    for (void *item##_at = json_object_iter(object); ((item) = json_object_iter_value(item##_at)); \
         item##_at = json_object_iter_next(object, item##_at))

typedef enum {
    ASSAY_ROW_PASSED,
    ASSAY_ROW_UNSUPPORTED,
    ASSAY_ROW_FAILED, /* a status that is not known, too */
    ASSAY_ROW_OUTCOMES
} assay_row_outcome;

assay_row_outcome assay_row_outcome_of(const json_t *result);

bool assay_row_is_slow(const json_t *result);

/* Of a `run` record. */
static inline bool assay_head_is_burn(const json_t *head)
{
    return json_object_get(head, "burn_seconds") != NULL;
}

/* Whether the key is one of ASSAY_DETAILS. */
bool assay_is_detail(const char *key);

/* "length=16Mi stride=32" with the keys sorted, to free(). */
char *assay_json_params_text(const json_t *record);

/* What else tells a row from others of its case, to free(): "length=1Mi, both ways". */
char *assay_json_work_text(const json_t *record);

/* And from others of the same device and work, to free(): "rank 3, to node02/cuda:GPU-5f1c". */
char *assay_json_seat_text(const json_t *record);

/* The array or object under `key`, which `make` supplies if there is none. */
json_t *assay_json_member(json_t *parent, const char *key, json_t *(*make)(void));

/* The number under `key`; NaN if there is none. */
double assay_number_or_nan(const json_t *record, const char *key);

/* The time under `key`, in seconds since 1970; NaN if there is none. */
double assay_time_or_nan(const json_t *record, const char *key);

/* A new object with what the record's `device` tells: that, and its `host` and `backend`. */
json_t *assay_device_told(const json_t *record);

/* That, and all else that it has if it is a `device` record. */
json_t *assay_device_known(const json_t *record);

/* To free(): what stays the same through any back end, and in another slot: a UUID, or HOST/ID. */
char *assay_json_device_hardware(const json_t *record);

/*
 * To free(): the same for every way to one card or CPU of one host. A CPU has several IDs where
 * several OpenCL platforms offer it.
 */
char *assay_json_device_on_host(const json_t *device);

/* To free(): "NVIDIA H100 through cuda". */
char *assay_json_model_text(const json_t *device);

bool assay_json_is_same_case(const json_t *a, const json_t *b);

/* To free(): the host that one of a run's `problems` is about; empty if none is. */
char *assay_problem_host(const json_t *run, const json_t *problem);

/* From a figure of this work to one that is higher for the faster device, and back. */
double assay_json_speed(const json_t *work, double figure);

/* To free(): the list, a comma unless that is empty, and `more`. It frees both. */
char *assay_list_extend(char *text, char *more);

/* `order` gets pointers to two of the array's pointers. */
void assay_json_sort(json_t *array, int (*order)(const void *, const void *));

/* Adds one to the count under `key`. */
void assay_count_up(json_t *counts, const char *key);

#endif
