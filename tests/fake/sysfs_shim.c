/*
 * Puts a made-up tree in the place of the PCI devices, the NUMA nodes and KFD in /sys, for tests:
 * name it in LD_PRELOAD, or link it in. FAKE_SYSFS is the directory that stands for /sys.
 */
#undef _FORTIFY_SOURCE /* which would define readlink too */
#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *redirect(const char *path, char moved[PATH_MAX])
{
    const char *root = getenv("FAKE_SYSFS");

    if (!root ||
        (!starts_with(path, "/sys/devices/system/node/") &&
         !starts_with(path, "/sys/bus/pci/devices/") && !starts_with(path, "/sys/class/kfd/")))
        return path;
    snprintf(moved, PATH_MAX, "%s%s", root, path + strlen("/sys"));
    return moved;
}

#define NEXT(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

FILE *fopen(const char *path, const char *mode)
{
    char moved[PATH_MAX];

    return NEXT(fopen)(redirect(path, moved), mode);
}

DIR *opendir(const char *path)
{
    char moved[PATH_MAX];

    return NEXT(opendir)(redirect(path, moved));
}

ssize_t readlink(const char *path, char *target, size_t size)
{
    char moved[PATH_MAX];

    return NEXT(readlink)(redirect(path, moved), target, size);
}
