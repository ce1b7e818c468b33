/* Preloaded, it makes every lock fail as it does on a network file system that has none. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

int fcntl(int fd, int command, ...)
{
    void *found = dlsym(RTLD_NEXT, "fcntl"), *argument;
    int (*next)(int, int, ...);
    va_list args;

    if (command == F_GETLK || command == F_SETLK || command == F_SETLKW) {
        errno = ENOLCK;
        return -1;
    }
    va_start(args, command);
    argument = va_arg(args, void *);
    va_end(args);
    memcpy(&next, &found, sizeof next);
    return next(fd, command, argument);
}

int fcntl64(int fd, int command, ...) __attribute__((alias("fcntl")));
