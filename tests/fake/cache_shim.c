/* Preloaded, it makes sysfs tell of caches of 4 MiB, whatever the processor has. */
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

FILE *fopen(const char *path, const char *mode)
{
    static char size[] = "4096K\n";
    void *found = dlsym(RTLD_NEXT, "fopen");
    FILE *(*next)(const char *, const char *);

    if (fnmatch("/sys/devices/system/cpu/cpu*/cache/index*/size", path, 0) == 0)
        return fmemopen(size, strlen(size), mode);
    memcpy(&next, &found, sizeof next);
    return next(path, mode);
}
