#include "common/allowance.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/util.h"

/* Returns the limit that one cgroup's directory sets, in either version's files. */
typedef uint64_t limit_reader(const char *directory);

/* Returns the number at that place in a file's line; 0 if there is none, as for "max" or -1. */
static uint64_t read_number(const char *directory, const char *name, int place)
{
    char *path = assay_format("%s/%s", directory, name), text[64] = "";
    const char *word = text;

    assay_read_field(path, "", text, sizeof text);
    free(path);
    if (place)
        word += strcspn(word, " ");
    return *word == '-' ? 0 : strtoull(word, NULL, 10);
}

static uint64_t read_memory(const char *directory)
{
    uint64_t bytes = read_number(directory, "memory.max", 0) +
                     read_number(directory, "memory.limit_in_bytes", 0);

    return bytes && bytes < UINT64_C(1) << 62 ? bytes : UINT64_MAX; /* version 1's "none" is 2^63 */
}

static uint64_t read_cpus(const char *directory)
{
    uint64_t quota =
        read_number(directory, "cpu.max", 0) + read_number(directory, "cpu.cfs_quota_us", 0);
    uint64_t period =
        read_number(directory, "cpu.max", 1) + read_number(directory, "cpu.cfs_period_us", 0);

    return quota && period ? assay_divide_up(quota, period) : UINT64_MAX;
}

static bool lists(char *controllers, const char *wanted)
{
    for (const char *name; (name = strsep(&controllers, ","));) {
        if (strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

/* The limits of all ancestors apply. A container sees its own cgroup as the topmost. */
static uint64_t min_upwards(const char *root, const char *hierarchy, char *group,
                            limit_reader *read)
{
    uint64_t min = UINT64_MAX;
    char *slash;

    do {
        char *directory = assay_format("%s/sys/fs/cgroup/%s%s", root, hierarchy, group);

        min = assay_min(min, read(directory));
        free(directory);
        slash = strrchr(group, '/');
        if (slash)
            *slash = '\0';
    } while (slash);
    return min;
}

/* Each line of the file is ID:CONTROLLERS:PATH. That of version 2 names no controller. */
static uint64_t min_limit(const char *root, const char *controller, limit_reader *read)
{
    char *path = assay_format("%s/proc/self/cgroup", root), line[1024];
    FILE *file = fopen(path, "re");
    uint64_t min = UINT64_MAX;

    free(path);
    if (!file)
        return min;
    while (fgets(line, sizeof line, file)) {
        char *group = line, *controllers;
        const char *hierarchy;

        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        controllers = strsep(&group, ":");
        if (!group)
            continue;
        hierarchy = *controllers ? controller : "";
        if (lists(controllers, hierarchy))
            min = assay_min(min, min_upwards(root, hierarchy, group, read));
    }
    fclose(file);
    return min;
}

uint64_t assay_cgroup_memory_bytes(const char *root)
{
    return min_limit(root, "memory", read_memory);
}

uint64_t assay_cgroup_cpus(const char *root)
{
    return min_limit(root, "cpu", read_cpus);
}

void assay_spell_cpus(const cpu_set_t *cpus, char *text, size_t size)
{
    for (unsigned first = 0, last; first < CPU_SETSIZE; first = last + 1) {
        size_t used = strlen(text);

        last = first;
        if (!CPU_ISSET(first, cpus))
            continue;
        if (size - used < sizeof ",1000-1001,...") {
            assay_print_to(text + used, size - used, ",...");
            return;
        }
        while (CPU_ISSET(last + 1, cpus))
            last++;
        assay_print_to(text + used, size - used, last > first ? "%s%u-%u" : "%s%u", used ? "," : "",
                       first, last);
    }
}

cpu_set_t assay_read_cpus(const char *path)
{
    char text[4096];
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    if (assay_read_field(path, "", text, sizeof text) && *text) {
        for (char *rest = text, *item; (item = strsep(&rest, ","));) {
            size_t first = strtoul(item, &item, 10);
            size_t last = *item == '-' ? strtoul(item + 1, NULL, 10) : first;

            for (size_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
                CPU_SET(cpu, &cpus);
        }
    }
    return cpus;
}
