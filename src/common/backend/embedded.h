/* Searches a module's list of embedded kernel files. */
#pragma once

#include <string.h>

#include "common/abi/backend.h"

static inline size_t assay_programs_count(void)
{
    size_t count = 0;

    while (assay_programs[count].name)
        count++;
    return count;
}

/* Returns the file named by the kernel's name up to its first underscore, or NULL. */
static inline const assay_program *assay_programs_find(const char *kernel)
{
    size_t length = strcspn(kernel, "_");

    for (const assay_program *file = assay_programs; file->name; file++)
        if (strlen(file->name) == length && strncmp(file->name, kernel, length) == 0)
            return file;
    return NULL;
}
