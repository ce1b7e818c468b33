/*
 * Errors as values, and the program's exit statuses. Modules see assay_err, so a change to it
 * raises every ABI number in abi/.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define ASSAY_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* The exit statuses are a public interface: scripts depend on these numbers. */
enum assay_exit {
    ASSAY_EXIT_OK = 0,
    ASSAY_EXIT_FAULT = 1,   /* the hardware or its software is at fault */
    ASSAY_EXIT_USAGE = 2,   /* bad usage or input; nothing ran */
    ASSAY_EXIT_NOTHING = 3, /* nothing could run */
    ASSAY_EXIT_SELF = 4     /* assay itself failed */
};

/* What a caller may conclude from an error, and whose fault it is. */
typedef enum {
    ASSAY_ERR_FAILED,      /* something that should work did not, by nobody knows whose fault */
    ASSAY_ERR_UNSUPPORTED, /* the device or back end cannot do this, by its nature */
    ASSAY_ERR_ABSENT,      /* the software is not installed */
    ASSAY_ERR_NO_DEVICE,   /* a GPU driver is installed and healthy, but shows no device */
    ASSAY_ERR_SELF,        /* assay or its surroundings failed: a resource limit, a full disk */
    ASSAY_ERR_DEVICE,      /* the device faulted */
    ASSAY_ERR_DRIVER,      /* its driver is missing or broken */
    ASSAY_ERR_BUSY,        /* another process has the device or its memory */
    ASSAY_ERR_DEADLINE,    /* the time was up, and nothing hung */
    ASSAY_ERR_TRANSIENT    /* it did not happen again in a new worker */
} assay_err_kind;

/* An error's text gives the cause, then after a semicolon the remedy; no capital, no full stop. */
typedef struct {
    assay_err_kind kind;
    bool has_culprit;
    int culprit;      /* the MPI rank that is to blame, if `has_culprit` */
    size_t remedy_at; /* where in the text assay_err_add_remedy put the remedy; 0 if it did not */
    char text[2048];
} assay_err;

/* Whether something went wrong, rather than being unsupported or not there. */
static inline bool assay_err_is_failure(const assay_err *err)
{
    return err->kind != ASSAY_ERR_UNSUPPORTED && err->kind != ASSAY_ERR_ABSENT &&
           err->kind != ASSAY_ERR_NO_DEVICE;
}

/* Starts an error afresh, with neither a culprit nor a remedy. */
void assay_err_set(assay_err *err, assay_err_kind kind, const char *format, ...) ASSAY_PRINTF(3, 4);

/*
 * Appends "; " and a remedy to the error's text, and marks it as such. An error that can make a
 * result unsupported gives its remedy this way, since the table groups those results by it.
 */
void assay_err_add_remedy(assay_err *err, const char *format, ...) ASSAY_PRINTF(2, 3);

/* Puts the formatted text and ": " before the error's text. */
void assay_err_prefix(assay_err *err, const char *format, ...) ASSAY_PRINTF(2, 3);

/* The assay_fail macros are -1, to be returned. As macros, they let static analysis see that. */
#define assay_fail_as(err, kind, ...) (assay_err_set(err, kind, __VA_ARGS__), -1)
#define assay_fail(err, ...) assay_fail_as(err, ASSAY_ERR_FAILED, __VA_ARGS__)
#define assay_fail_unsupported(err, remedy, ...)                                                   \
    (assay_err_set(err, ASSAY_ERR_UNSUPPORTED, __VA_ARGS__),                                       \
     assay_fail_with_remedy(err, "%s", remedy))
#define assay_fail_with_remedy(err, ...) (assay_err_add_remedy(err, __VA_ARGS__), -1)
#define assay_fail_in(err, ...) (assay_err_prefix(err, __VA_ARGS__), -1)
