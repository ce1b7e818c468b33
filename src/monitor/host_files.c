#include "monitor/host_files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

#include "common/intern.h"

const char *assay_host_path(const char *format, ...)
{
    const char *root = getenv("ASSAY_HOST_ROOT"), *path;
    char *own;
    va_list args;

    va_start(args, format);
    own = assay_vformat(format, args);
    va_end(args);
    path = assay_internf("%s%s", root ? root : "", own);
    free(own);
    return path;
}

const char *assay_attribute_text(const char *directory, const char *name)
{
    char text[256];

    return assay_read_field(assay_internf("%s/%s", directory, name), "", text, sizeof text)
               ? assay_intern(text)
               : "";
}

/* The limit leaves room for sums, and refuses a counter that has every bit set. */
int64_t assay_attribute_count(const char *directory, const char *name, const char *key)
{
    char text[32], *end;
    unsigned long long count;

    if (!assay_read_field(assay_internf("%s/%s", directory, name), key, text, sizeof text))
        return -1;
    count = strtoull(text, &end, 0);
    return end == text || count > INT64_MAX >> 10 ? -1 : (int64_t)count;
}

const char *assay_attribute_link(const char *directory, const char *name)
{
    char target[PATH_MAX] = "";

    return readlink(assay_internf("%s/%s", directory, name), target, sizeof target - 1) > 0
               ? assay_intern(basename(target))
               : "";
}

assay_texts assay_directory_names(assay_arena *arena, const char *directory, const char *pattern)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, versionsort);
    assay_texts names = { 0 };

    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0)
            ASSAY_APPEND(arena, names, assay_intern(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}
