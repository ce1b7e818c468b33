/* A table of options as --help and the man page show it. */

#include "common/options/private.h"

enum {
    HELP_COLUMN = 26 /* fixed, so that tables printed one after another line up */
};

static const char *names_of(const assay_option *option)
{
    if (option->letter)
        return assay_internf("-%c, --%s", option->letter, option->name);
    return assay_internf("--%s", option->name);
}

static const char *value_name_of(const assay_option *option)
{
    static const char *const by_type[] = {
        [ASSAY_FLAG] = "",     [ASSAY_COUNT] = "N",   [ASSAY_REAL] = "X",
        [ASSAY_TIME] = "TIME", [ASSAY_TEXT] = "TEXT",
    };

    if (option->type == ASSAY_CHOICE && !option->value_name)
        return assay_option_choices(option, "|");
    return option->value_name ? option->value_name : by_type[option->type];
}

static const char *description_of(const assay_option *option)
{
    bool is_off = option->type == ASSAY_FLAG && option->preset && !strcmp(option->preset, "false");

    if (!option->preset || !*option->preset || is_off)
        return option->help;
    return assay_internf("%s (default: %s)", option->help, option->preset);
}

void assay_options_help(FILE *out, const assay_option *table)
{
    for (const assay_option *option = table; option && option->name; option++) {
        const char *value = value_name_of(option);
        /* Long names line up whether or not a letter goes before them. */
        int width = fprintf(out, "%*s%s%s%s", option->letter ? 2 : 6, "", names_of(option),
                            *value ? " " : "", value);

        if (width + 2 > HELP_COLUMN) {
            fputc('\n', out);
            width = 0;
        }
        fprintf(out, "%*s", HELP_COLUMN - width, "");
        assay_text_wrap(out, HELP_COLUMN, HELP_COLUMN, description_of(option));
    }
}

void assay_options_roff(FILE *out, const assay_option *table)
{
    for (const assay_option *option = table; option && option->name; option++) {
        fputs(".TP\n\\fB", out);
        assay_text_roff_part(out, names_of(option));
        if (*value_name_of(option)) {
            fputs("\\fR \\fI", out);
            assay_text_roff_part(out, value_name_of(option));
        }
        fputs("\\fR\n", out);
        assay_text_roff(out, description_of(option));
    }
}
