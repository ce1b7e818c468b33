#include "output/xml_escape.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"

void assay_markup_text(FILE *out, const char *text)
{
    char *shown = assay_text_printable(text);

    for (const char *at = shown; *at; at++) {
        if (strchr("<>&\"'", *at)) {
            fprintf(out, "&#%d;", *at);
        } else if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            fputs("&#xfffd;", out); /* U+FFFE and U+FFFF are valid UTF-8, but not XML */
            at += 2;
        } else {
            fputc(*at, out);
        }
    }
    free(shown);
}

void assay_markup_between(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    assay_markup_text(out, text);
    fputs(after, out);
}
