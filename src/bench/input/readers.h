/* The readers of Matrix Market and METIS files, and their helpers for compressed sparse rows. */
#pragma once

#include "bench/input/shared_input.h"

/* A text file of any size, plain or gzip, as lines of words. Errors name the file and the line. */
typedef struct {
    const char *name;
    uint64_t line; /* from 1 */

    struct gzFile_s *file;
    char *buffer, *at, *end; /* a newline stands guard at the end */
    bool drained;
    char read_error[256]; /* why the reading stopped early, if it did */
} assay_tokenizer;

/* A token is one word, returned by value. A long word is cut short. */
typedef struct {
    char text[44];
} assay_token;

int assay_tokenizer_open(assay_tokenizer *in, const char *path, assay_err *err);

/* Closes the file. Fails if it could not be read or unpacked, which explains other errors too. */
int assay_tokenizer_close(assay_tokenizer *in, assay_err *err);

/* Returns whether the current line has another word. */
bool assay_tokenizer_more(assay_tokenizer *in);

/* Returns whether the rest of the current line is a comment, which starts with %. */
bool assay_tokenizer_at_comment(assay_tokenizer *in);

/* Drops the rest of the current line. At the end of the file it stays there, and returns false. */
bool assay_tokenizer_next_line(assay_tokenizer *in);

/* Moves over blank lines and comments to the next word. Returns false if there is none. */
bool assay_tokenizer_find(assay_tokenizer *in);

/* These return the next word on the current line, or "" if there is none. */
assay_token assay_tokenizer_peek(assay_tokenizer *in);
assay_token assay_tokenizer_take(assay_tokenizer *in);

/* These take the next word on the current line as a number. `what` names it in errors: "row". */
int assay_tokenizer_count(assay_tokenizer *in, const char *what, uint64_t min, uint64_t max,
                          uint64_t *count, assay_err *err);
int assay_tokenizer_real(assay_tokenizer *in, const char *what, double *real, assay_err *err);

/* Fails if the line has more words. `form` says what it should hold: "a row and a column". */
int assay_tokenizer_end_line(assay_tokenizer *in, const char *form, assay_err *err);

/* Fails if the `bytes` that a file's header announces are more than `room_bytes`. */
int assay_tokenizer_check_room(const assay_tokenizer *in, double bytes, uint64_t room_bytes,
                               assay_err *err);

#define assay_tokenizer_fail(in, err, ...)                                                         \
    (assay_err_set(err, ASSAY_ERR_FAILED, __VA_ARGS__),                                            \
     assay_fail_in(err, "%s:%" PRIu64, (in)->name, (in)->line))

/* Moves to the first word of a file, and returns whether it is Matrix Market's banner. */
bool assay_market_begins(assay_tokenizer *in);

/* Both readers start at the file's first word. One that fails may leave arrays to free. */
int assay_market_read(assay_tokenizer *in, bool as_graph, uint64_t room_bytes, assay_sparse *sparse,
                      assay_err *err);
int assay_metis_read(assay_tokenizer *in, uint64_t room_bytes, assay_sparse *graph, assay_err *err);

/* Allocates as assay_new does, but in huge pages if it can, which speeds up scattered writes. */
void *assay_csr_array(uint64_t count, size_t size);

/* Sorts each row by column, adds up the entries that share one, and sets `entries`. */
void assay_csr_sort_and_merge(assay_sparse *sparse);
