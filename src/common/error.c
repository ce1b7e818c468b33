#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/util.h"

void assay_err_set(assay_err *err, assay_err_kind kind, const char *format, ...)
{
    va_list args;

    err->kind = kind;
    err->has_culprit = false;
    err->remedy_at = 0;
    va_start(args, format);
    vsnprintf(err->text, sizeof err->text, format, args);
    va_end(args);
}

void assay_err_add_remedy(assay_err *err, const char *format, ...)
{
    va_list args;

    strncat(err->text, "; ", sizeof err->text - strlen(err->text) - 1);
    err->remedy_at = strlen(err->text);
    va_start(args, format);
    vsnprintf(err->text + err->remedy_at, sizeof err->text - err->remedy_at, format, args);
    va_end(args);
}

void assay_err_prefix(assay_err *err, const char *format, ...)
{
    assay_err cause = *err;
    char prefix[sizeof err->text];
    va_list args;

    va_start(args, format);
    vsnprintf(prefix, sizeof prefix, format, args);
    va_end(args);
    assay_print_to(err->text, sizeof err->text, "%s: %s", prefix, cause.text);
    if (err->remedy_at)
        err->remedy_at = assay_min(err->remedy_at + strlen(prefix) + 2, strlen(err->text));
}
