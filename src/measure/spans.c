#include "measure/spans.h"

#include "common/util.h"

void assay_phase_begin(assay_phases *phases, const char *name)
{
    if (phases->backend->phase)
        phases->backend->phase(name);
    phases->open[phases->depth].name = name;
    phases->open[phases->depth++].from_s = assay_now_s();
}

int assay_phase_end(assay_phases *phases, int status)
{
    phases->depth--;
    if (phases->spans)
        json_array_append_new(phases->spans,
                              json_pack("[sff]", phases->open[phases->depth].name,
                                        phases->open[phases->depth].from_s, assay_now_s()));
    if (phases->backend->phase)
        phases->backend->phase(NULL);
    return status;
}
