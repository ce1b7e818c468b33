/* Options. One table drives the command line, option files, --help and the man page. */
#pragma once

#include <stdio.h>

#include "common/containers.h"

/* The types of option, each with the C type of the field that it fills. */
typedef enum {
    ASSAY_FLAG,   /* bool */
    ASSAY_COUNT,  /* uint64_t: 4096, 64Mi, 2M, 1e6, 2^31+1 */
    ASSAY_REAL,   /* double: 0.25, -3, 1e-6 */
    ASSAY_TIME,   /* double, in seconds, above 0: 90, 1.5s, 250ms, 10m, 2h */
    ASSAY_CHOICE, /* int: an index into `choices`, matched in any letter case */
    ASSAY_TEXT    /* const char *, which is interned, or is `preset` */
} assay_option_type;

/* A table ends with { 0 }. A number or time whose preset is "auto" takes that word, as 0. */
typedef struct {
    const char *name; /* without dashes */
    char letter;      /* 0 for none */
    assay_option_type type;
    size_t offset;              /* of the field */
    const char *preset;         /* the default, as a user would type it; NULL leaves the field */
    uint64_t min, max;          /* of a count; a max of 0 is 2^63 - 1 */
    double min_real, max_real;  /* of a real number; both are allowed, and both must be set */
    const char *const *choices; /* ends with NULL */
    const char *value_name;     /* FILE; by default from the type or the choices */
    const char *help;           /* a phrase; no capital, no full stop */
} assay_option;

/* An option as the user gave it, not yet interpreted. Its texts are interned. */
typedef struct {
    const char *name;   /* the long name */
    const char *value;  /* "true" for a bare flag */
    const char *origin; /* for messages: "--length", or "site.conf:3: length" */
} assay_setting;

/* The settings start zeroed. Later ones win, and those from option files come first. */
typedef struct {
    assay_setting *items;
    size_t count;
    char **words; /* the arguments that are not options */
    size_t word_count;
    assay_arena arena; /* owns both lists, and the words */
} assay_settings;

/* The options that all commands share which write records or lists. */
typedef struct {
    const char *output, *config;
    int format; /* an assay_output_format, or -1 */
    bool quiet, verbose, help;
    const char *waivers; /* the file of --waive */
    const char *models;  /* the file of --models */
    const char *host;
    bool strict;
} assay_shared;

/* A command line, parsed. */
typedef struct {
    int argc; /* the whole command line */
    char **argv;
    assay_settings settings;
    assay_shared shared;
} assay_invocation;

/* Find an option by its exact name or letter, in the first table that has it; else NULL. */
const assay_option *assay_tables_find(const assay_option *const *tables, const char *name);
const assay_option *assay_tables_find_letter(const assay_option *const *tables, char letter);

/*
 * Reads arguments (after the command's name) against `tables`, a list that ends with NULL. Tables
 * may share a name. Where one has the option "config", its files are read too. Free the settings
 * after a failure as well.
 */
int assay_settings_parse(assay_settings *settings, const assay_option *const *tables, int argc,
                         char *const *argv, assay_err *err);
void assay_settings_add(assay_settings *settings, const char *name, const char *value,
                        const char *origin);
void assay_settings_add_word(assay_settings *settings, const char *word);
/* Returns the setting of that name which wins, or NULL. */
const assay_setting *assay_settings_find(const assay_settings *settings, const char *name);
void assay_settings_free(assay_settings *settings);

const assay_option *assay_option_find(const assay_option *table, const char *name);

/*
 * Fills the fields of `target`: the presets, then the settings (NULL for none) that the table
 * knows. A bad one fails even where a later one overrides it.
 */
int assay_options_apply(const assay_option *table, const assay_settings *settings, void *target,
                        assay_err *err);

/* Read a count or a real number. The error has the text and its fault, but no remedy. */
int assay_count_read(const char *text, uint64_t min, uint64_t max, uint64_t *count, assay_err *err);
int assay_real_read(const char *text, double min, double max, double *real, assay_err *err);
int assay_time_read(const char *text, double *seconds, assay_err *err);

/* Reads 2% or 2 as the fraction 0.02. On failure it names the option, and gives a remedy. */
int assay_percent_read(const char *option, const char *text, double *fraction, assay_err *err);

/* Whether the point in a number, which a unit may follow, could mark thousands: 3.600 s. */
bool assay_number_is_ambiguous(const char *text);

/* Print a table as a list for --help, or as roff for the man page. */
void assay_options_help(FILE *out, const assay_option *table);
void assay_options_roff(FILE *out, const assay_option *table);
