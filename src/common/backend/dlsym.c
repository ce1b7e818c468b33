#include "common/backend/dlsym.h"

#include <dlfcn.h>
#include <string.h>

const char *assay_symbols_find(void *library, const assay_symbol *symbols)
{
    const char *missing = NULL;

    for (; symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);

        memcpy(symbols->pointer, &address, sizeof address);
        if (!address && !missing)
            missing = symbols->name;
    }
    return missing;
}

int assay_symbols_load(const char *file, const char *min_version, const assay_symbol *symbols,
                       assay_err *err)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    const char *missing;

    if (!library) {
        assay_err_set(err, ASSAY_ERR_ABSENT, "%s", dlerror());
        return assay_fail_with_remedy(err, "install it, or add its folder to LD_LIBRARY_PATH");
    }
    missing = assay_symbols_find(library, symbols);
    if (!missing)
        return 0;
    assay_err_set(err, ASSAY_ERR_ABSENT, "%s lacks %s", file, missing);
    return assay_fail_with_remedy(err, "install %s or later", min_version);
}
