/* Named values: the parts of a record whose keys are not fixed, such as a result's parameters. */
#pragma once

#include "common/containers.h"

typedef enum {
    ASSAY_VALUE_NONE,
    ASSAY_VALUE_TEXT,
    ASSAY_VALUE_INTEGER,
    ASSAY_VALUE_REAL,
    ASSAY_VALUE_COUNTS
} assay_value_kind;

typedef struct {
    const char *name;
    assay_value_kind kind;
    const char *text;
    int64_t integer;
    double real;           /* an integer has this too */
    assay_integers counts; /* a negative count is unknown */
} assay_value;

typedef ASSAY_LIST(assay_value) assay_values;

/* These make a value. Its name must last; a text is interned; a real must be finite to be one. */
assay_value assay_text_value(const char *name, const char *text);
assay_value assay_integer_value(const char *name, int64_t integer);
assay_value assay_real_value(const char *name, double real);

/* Replaces the value that has the same name, or else appends this one. */
void assay_values_set(assay_arena *arena, assay_values *values, assay_value value);

/* Returns the value of that name, or NULL. */
const assay_value *assay_values_find(const assay_values *values, const char *name);

/* Returns the number of that name, or 0 if there is none. */
double assay_values_number(const assay_values *values, const char *name);

/* Returns the text of that name, or "" if there is none. */
const char *assay_values_text(const assay_values *values, const char *name);

assay_values assay_values_copy(assay_arena *arena, const assay_values *values);

/* Spells a value as JSON does, but a text without quotes, and a real with so many digits. */
const char *assay_value_text(const assay_value *value, int digits);

/* Spells a real so that it reads as one: 3.0, 1e-7. */
#define ASSAY_REAL_TEXT_SIZE 32
void assay_real_text(char text[ASSAY_REAL_TEXT_SIZE], double real, int digits);
