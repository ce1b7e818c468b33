/* Text for people: safe to print, wrapped, and with readable quantities. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "common/error.h"

/* A label is returned by value, for use inside one printf call: assay_text_count(n).text. */
typedef struct {
    char text[40];
} assay_label;

assay_label assay_text_count(uint64_t count);   /* exact, as an option takes it: 64Mi, 1001 */
assay_label assay_text_bytes(uint64_t bytes);   /* rounded: 512 B, 50 MiB, 79.2 GiB */
assay_label assay_text_seconds(double seconds); /* rounded: 346 us, 1.25 ms, 90 s */

/* Returns a copy to free() in which each byte that is not UTF-8 has become U+FFFD. */
char *assay_text_utf8(const char *bytes);

/*
 * Returns a copy to free() that a terminal shows as text: control characters (the newline too) and
 * bytes that are not UTF-8 are spelled out, as \n or \x1b.
 */
char *assay_text_printable(const char *text);

/* Writes "assay: ", the text made printable, and a newline to standard error. */
void assay_log(const char *format, ...) ASSAY_PRINTF(1, 2);

/* Logs the error, and returns the exit status. */
int assay_exit_with(const assay_err *err, int status);

/*
 * Writes text and a newline, wrapped at 80 columns. The cursor is at `column` now, and later lines
 * start at `indent`. A newline in the text is kept.
 */
void assay_text_wrap(FILE *out, size_t column, size_t indent, const char *text);

/* Writes text and a newline so that roff takes all of it as text. */
void assay_text_roff(FILE *out, const char *text);
void assay_text_roff_part(FILE *out, const char *text); /* without the newline */

/* The search for the name nearest to a mistyped one. Start with { .typed = word }. */
typedef struct {
    const char *typed;
    char best[128]; /* empty while nothing offered is near enough to suggest */
    size_t distance;
} assay_nearest;

void assay_nearest_offer(assay_nearest *nearest, const char *name);
