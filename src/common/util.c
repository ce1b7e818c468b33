#include "common/util.h"

#include <stdio.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>

static void *or_exit(void *memory)
{
    if (!memory) {
        fputs("assay: out of host memory\n", stderr);
        exit(ASSAY_EXIT_SELF);
    }
    return memory;
}

/* Touching a large block costs several times less where it has huge pages. */
void *assay_new(size_t count, size_t size)
{
    const size_t huge_bytes = 2 * ASSAY_MI;
    char *memory = or_exit(calloc(count ? count : 1, size ? size : 1));
    size_t ahead = -(uintptr_t)memory % huge_bytes;

    if (count * size >= 8 * huge_bytes)
        madvise(memory + ahead, (count * size - ahead) / huge_bytes * huge_bytes, MADV_HUGEPAGE);
    return memory;
}

void *assay_resize(void *old, size_t count, size_t size)
{
    return or_exit(reallocarray(old, count ? count : 1, size ? size : 1));
}

void *assay_grow(void *old, size_t count, size_t size)
{
    return old && (count & (count - 1)) ? old : assay_resize(old, assay_max(2 * count, 1), size);
}

char *assay_vformat(const char *format, va_list args)
{
    char *text = NULL;

    return or_exit(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *assay_format(const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    text = assay_vformat(format, args);
    va_end(args);
    return text;
}

void assay_print_to(char *to, size_t size, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(to, size, format, args);
    va_end(args);
}

bool assay_read_field(const char *path, const char *key, char *value, size_t size)
{
    FILE *file = fopen(path, "re");
    size_t key_length = strlen(key), capacity = 0;
    char *line = NULL;
    bool found = false;

    if (!file)
        return false;
    while (!found && getline(&line, &capacity, file) >= 0) {
        if (strncmp(line, key, key_length) == 0) {
            char *rest = line + key_length;

            rest += strspn(rest, ": \t");
            rest[strcspn(rest, "\n")] = '\0';
            assay_print_to(value, size, "%s", rest);
            found = true;
        }
    }
    free(line);
    fclose(file);
    return found;
}

int assay_index_of(const char *const *words, const char *text)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], text) == 0)
            return i;
    return -1;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

void assay_sort_reals(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

const char *assay_host_name(void)
{
    static struct utsname names;
    const char *given = getenv("ASSAY_HOST");

    if (given && *given)
        return given;
    uname(&names);
    return names.nodename;
}

double assay_now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
