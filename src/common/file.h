/* Writes files so that no failure goes unnoticed, and reads small ones that people type. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "common/error.h"

/* Writes files so that no failure goes unnoticed. */

/* These two return 0 or an errno. A network file system may report a full disk only at close. */
int assay_file_write(int fd, const char *bytes, size_t size);
int assay_file_close(int fd);

/*
 * Sets fcntl's lock of that type on the whole file. Returns 0, also where there are no locks, or an
 * errno value, which is ETIMEDOUT if another process keeps the lock.
 */
int assay_file_lock(int fd, short type, double wait_s);

/* Makes an error of an errno value, with the remedy that suits it. */
void assay_file_explain(assay_err *err, const char *path, int error);
#define assay_file_fail(err, path, error) (assay_file_explain(err, path, error), -1)

/*
 * Makes every directory that a slash in `path` ends. Returns 0, or an errno value with `path` cut
 * short after the directory that could not be made.
 */
int assay_make_directories(char *path, mode_t mode);

/* Whether two paths lead to one file, or would once it is made. */
bool assay_file_is_same(const char *one, const char *other);

/* Whether assay_file_replace could work now. Changes nothing. */
int assay_file_probe(const char *path, assay_err *err);

/* Gives a regular file new contents, all or nothing. It keeps its mode, and links to it hold. */
int assay_file_rewrite(const char *path, void (*write)(FILE *out, void *context), void *context,
                       assay_err *err);

/* Calls assay_file_rewrite with contents that are in memory. */
int assay_file_replace(const char *path, const char *bytes, size_t size, assay_err *err);

/* A taker gets, and may change, each line but blank ones and comments, from its first word on. */
typedef int assay_line_taker(void *context, char *line, const char *file, size_t number,
                             assay_err *err);

/* Reads a file, or standard input for "-". `what` and `option` name it in messages. */
int assay_linefile_read(const char *path, const char *what, const char *option,
                        assay_line_taker *take, void *context, assay_err *err);
