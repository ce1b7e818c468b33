#include "common/backend/isa.h"

#include <strings.h>

#include "common/util.h"

const char *const assay_isa_names[3] = { "plain", "avx2", "avx512" };

int assay_isa_cap(assay_err *err)
{
    const char *cap = getenv("ASSAY_MAX_ISA");

    for (int i = (int)ASSAY_COUNT_OF(assay_isa_names) - 1; i >= 0; i--) {
        if (!cap || !*cap || strcasecmp(cap, assay_isa_names[i]) == 0)
            return i;
    }
    return assay_fail(err, "ASSAY_MAX_ISA is '%s'; set it to plain, avx2 or avx512", cap);
}
