/* A table of options as --help and the man page show it. */
#include <stdlib.h>
#include <string.h>

#include "common/options/private.h"
#include "common/text.h"
#include "common/util.h"

enum {
    HELP_COLUMN = 26 /* fixed, so that tables printed one after another line up */
};

/* These three give text to free(). */
static char *names_of(const assay_option *option)
{
    if (option->letter)
        return assay_format("-%c, --%s", option->letter, option->name);
    return assay_format("--%s", option->name);
}

static char *value_name_of(const assay_option *option)
{
    static const char *const by_type[] = {
        [ASSAY_FLAG] = "",     [ASSAY_COUNT] = "N",   [ASSAY_REAL] = "X",
        [ASSAY_TIME] = "TIME", [ASSAY_TEXT] = "TEXT",
    };

    if (option->type == ASSAY_CHOICE && !option->value_name)
        return assay_option_choices(option, "|");
    return assay_format("%s", option->value_name ? option->value_name : by_type[option->type]);
}

static char *description_of(const assay_option *option)
{
    bool is_off = option->type == ASSAY_FLAG && option->preset && !strcmp(option->preset, "false");

    if (!option->preset || !*option->preset || is_off)
        return assay_format("%s", option->help);
    return assay_format("%s (default: %s)", option->help, option->preset);
}

static void write_help(FILE *out, const char *names, const char *value, const char *description)
{
    /* Long names line up whether or not a letter goes before them. */
    int width =
        fprintf(out, "%*s%s%s%s", names[1] == '-' ? 6 : 2, "", names, *value ? " " : "", value);

    if (width + 2 > HELP_COLUMN) {
        fputc('\n', out);
        width = 0;
    }
    fprintf(out, "%*s", HELP_COLUMN - width, "");
    assay_text_wrap(out, HELP_COLUMN, HELP_COLUMN, description);
}

static void write_roff(FILE *out, const char *names, const char *value, const char *description)
{
    fputs(".TP\n\\fB", out);
    assay_text_roff_part(out, names);
    if (*value) {
        fputs("\\fR \\fI", out);
        assay_text_roff_part(out, value);
    }
    fputs("\\fR\n", out);
    assay_text_roff(out, description);
}

static void write_table(FILE *out, const assay_option *table, bool as_roff)
{
    for (const assay_option *option = table; option && option->name; option++) {
        char *names = names_of(option), *value = value_name_of(option);
        char *description = description_of(option);

        (as_roff ? write_roff : write_help)(out, names, value, description);
        free(names);
        free(value);
        free(description);
    }
}

void assay_options_help(FILE *out, const assay_option *table)
{
    write_table(out, table, false);
}

void assay_options_roff(FILE *out, const assay_option *table)
{
    write_table(out, table, true);
}
