/* Fills tables of function pointers from a vendor's library, so that a module builds without it. */
#pragma once

#include "common/error.h"

typedef struct {
    const char *name; /* NULL ends a list */
    void *pointer;    /* the function pointer to set */
} assay_symbol;

/* Declares a pointer to the library's function, under that function's name. */
#define ASSAY_SYMBOL_MEMBER(name) __typeof__(name) *(name);

#define ASSAY_SPELL_(number) #number
#define ASSAY_SPELL(number) ASSAY_SPELL_(number)

/* Makes an entry of a symbol list, with the name that a header's macros give: cuMemAlloc_v2. */
#define ASSAY_SYMBOL(table, name)                                                                  \
    {                                                                                              \
        ASSAY_SPELL(name), (void *)&(table).name                                                   \
    }

/* Sets each pointer, to NULL if the library lacks it. Returns the first missing name, or NULL. */
const char *assay_symbols_find(void *library, const assay_symbol *symbols);

/*
 * Opens the library for the rest of the process's life. The error is ABSENT; `min_version` is what
 * it asks for if a symbol is missing.
 */
int assay_symbols_load(const char *file, const char *min_version, const assay_symbol *symbols,
                       assay_err *err);
