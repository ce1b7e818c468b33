/* Reads, line by line, small text files that people type in any editor and on any system. */
#pragma once

#include "common/error.h"

/* A taker gets, and may change, each line but blank ones and comments, from its first word on. */
typedef int assay_line_taker(void *context, char *line, const char *file, size_t number,
                             assay_err *err);

/* Reads a file, or standard input for "-". `what` and `option` name it in messages. */
int assay_linefile_read(const char *path, const char *what, const char *option,
                        assay_line_taker *take, void *context, assay_err *err);
