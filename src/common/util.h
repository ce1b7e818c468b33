/* Small helpers that the program and its modules share, and the C headers that they all use. */
#pragma once

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"

#define ASSAY_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define ASSAY_KI (UINT64_C(1) << 10)
#define ASSAY_MI (UINT64_C(1) << 20)
#define ASSAY_GI (UINT64_C(1) << 30)

static inline uint64_t assay_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t assay_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t assay_divide_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

static inline bool assay_equal(const char *a, const char *b)
{
    return a == b || strcmp(a, b) == 0;
}

static inline bool assay_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* These allocators are for bookkeeping, not benchmark data: without memory they exit with 4. */
void *assay_new(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *assay_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* Is a pointer to a copy of a value, to free(). */
#define ASSAY_CLONE(...)                                                                           \
    memcpy(assay_new(1, sizeof(__VA_ARGS__)), &(__VA_ARGS__), sizeof(__VA_ARGS__))

/* Makes room for one more in an array of `count` that has only ever grown this way. */
void *assay_grow(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *assay_format(const char *format, ...) ASSAY_PRINTF(1, 2) __attribute__((returns_nonnull));
char *assay_vformat(const char *format, va_list args) ASSAY_PRINTF(1, 0)
    __attribute__((returns_nonnull));

/* Acts as snprintf, for fields where cutting the text short is acceptable. */
void assay_print_to(char *to, size_t size, const char *format, ...) ASSAY_PRINTF(3, 4);

/*
 * Finds the first line of a text file that starts with `key` ("" for the first line) and gives
 * the rest of it, without the colon and blanks that follow the key. Made for /proc and /sys.
 */
bool assay_read_field(const char *path, const char *key, char *value, size_t size);

/* Returns the place of a text among words that end with NULL, in any letter case; or -1. */
int assay_index_of(const char *const *words, const char *text);

/* Sorts values into rising order. */
void assay_sort_reals(double *values, size_t count);

/* Returns this host's name: that in ASSAY_HOST, which --host sets, or else the kernel's. */
const char *assay_host_name(void);

/* Returns the time on a monotonic clock, which all processes of a host share. */
double assay_now_s(void);
