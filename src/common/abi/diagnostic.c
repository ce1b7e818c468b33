#include "common/abi/diagnostic.h"

#include <stdio.h>

#include "common/util.h"

int assay_diag_note(const assay_diag_sink *sink, const char *name, assay_step_state state,
                    const char *format, ...)
{
    assay_diag_step step = { .state = state };
    va_list args;

    assay_print_to(step.name, sizeof step.name, "%s", name);
    va_start(args, format);
    vsnprintf(step.text, sizeof step.text, format, args);
    va_end(args);
    sink->take(sink->context, &step);
    return state == ASSAY_STEP_FINE ? 0 : -1;
}

int assay_diag_error(const assay_diag_sink *sink, const char *name, const assay_err *err)
{
    assay_diag_step step = { .state =
                                 assay_err_is_failure(err) ? ASSAY_STEP_BROKEN : ASSAY_STEP_ABSENT,
                             .kind = err->kind };

    assay_print_to(step.name, sizeof step.name, "%s", name);
    assay_print_to(step.text, sizeof step.text, "%s", err->text);
    sink->take(sink->context, &step);
    return -1;
}

void assay_list_add(char *list, size_t size, const char *format, ...)
{
    size_t used = strlen(list);
    va_list args;

    if (used)
        assay_print_to(list + used, size - used, ", ");
    used = strlen(list);
    va_start(args, format);
    vsnprintf(list + used, size - used, format, args);
    va_end(args);
}
