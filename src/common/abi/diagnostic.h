/* A step of `assay doctor`: one link of the chain from a card to a finished kernel. */
#pragma once

#include "common/error.h"

typedef enum {
    ASSAY_STEP_FINE,
    ASSAY_STEP_ABSENT, /* never installed, or hidden on purpose */
    ASSAY_STEP_BROKEN
} assay_step_state;

typedef struct {
    char name[16];
    assay_step_state state;
    assay_err_kind kind; /* whose fault a broken step is */
    char text[2048]; /* what was found; unless that is fine, a semicolon and the remedy follow */
} assay_diag_step;

/* A sink takes each step as soon as it is known, since the next may hang. The step is lent. */
typedef struct {
    void (*take)(void *context, const assay_diag_step *step);
    void *context;
} assay_diag_sink;

/* Sends a step to the sink. Returns 0 if the step is fine, and else -1. */
int assay_diag_note(const assay_diag_sink *sink, const char *name, assay_step_state state,
                    const char *format, ...) ASSAY_PRINTF(4, 5);
/* Sends an error as a step, broken if it is a failure and else absent. Returns -1. */
int assay_diag_error(const assay_diag_sink *sink, const char *name, const assay_err *err);

/* Adds an item to a list with commas between, as far as `size` allows. */
void assay_list_add(char *list, size_t size, const char *format, ...) ASSAY_PRINTF(3, 4);
