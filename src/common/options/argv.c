/* The command line. No getopt_long: it accepts abbreviations and keeps global state. */

#include "common/options/private.h"

typedef struct {
    assay_settings *settings;
    const assay_option *const *tables;
    char *const *next, *const *end; /* the arguments not yet read */
} parser;

/* `value` is what was joined to the option's name, or NULL. */
static int take_option(parser *args, const assay_option *option, bool by_letter, const char *value,
                       assay_err *err)
{
    const char *origin = by_letter ? assay_internf("-%c/--%s", option->letter, option->name)
                                   : assay_internf("--%s", option->name);

    if (!value && option->type == ASSAY_FLAG)
        value = "true";
    if (!value && args->next == args->end)
        return assay_option_lacks_value(option, origin, err);
    assay_settings_add(args->settings, option->name, value ? value : *args->next++, origin);
    return 0;
}

/* In these two, `name` is `arg` up to any equals sign. */
static int take_long(parser *args, const char *arg, const char *name, assay_err *err)
{
    const assay_option *option = assay_tables_find(args->tables, name + 2);
    const char *equals = strchr(arg, '=');

    if (!option)
        return assay_tables_unknown(args->tables, name, "--", err);
    return take_option(args, option, false, equals ? equals + 1 : NULL, err);
}

static int take_letters(parser *args, const char *arg, const char *name, assay_err *err)
{
    /* Otherwise -output would quietly name the file "utput". */
    if (strlen(name) > 2 && assay_tables_find(args->tables, name + 1))
        return assay_fail(err, "%s has one dash, but a long option takes two; write -%s", name,
                          name);

    for (const char *at = arg + 1; *at; at++) {
        const assay_option *option = assay_tables_find_letter(args->tables, *at);

        if (!option)
            return assay_tables_unknown(args->tables, name, "--", err);
        if (at[1] == '=')
            return take_option(args, option, true, at + 2, err);
        if (option->type != ASSAY_FLAG)
            return take_option(args, option, true, at[1] ? at + 1 : NULL, err);
        if (take_option(args, option, true, NULL, err) < 0)
            return -1;
    }
    return 0;
}

static int take_arguments(parser *args, assay_err *err)
{
    bool only_words = false;
    int status = 0;

    while (status == 0 && args->next != args->end) {
        const char *arg = *args->next++;

        if (only_words || arg[0] != '-' || !arg[1]) {
            assay_settings_add_word(args->settings, arg);
        } else if (strcmp(arg, "--") == 0) {
            only_words = true;
        } else {
            const char *name = assay_internf("%.*s", (int)strcspn(arg, "="), arg);

            status = (arg[1] == '-' ? take_long : take_letters)(args, arg, name, err);
        }
    }
    return status;
}

/* Puts the contents of the option files that `settings` names before its own. */
static int merge_files(assay_settings *settings, const assay_option *const *tables, assay_err *err)
{
    assay_settings merged = { 0 };

    ASSAY_EACH (setting, *settings) {
        if (strcmp(setting->name, "config") == 0 &&
            assay_settings_read(&merged, tables, setting->value, err) < 0) {
            assay_settings_free(&merged);
            return -1;
        }
    }
    ASSAY_EACH (setting, *settings)
        assay_settings_add(&merged, setting->name, setting->value, setting->origin);
    if (settings->word_count)
        merged.word_count = 0;
    for (size_t i = 0; i < settings->word_count; i++)
        assay_settings_add_word(&merged, settings->words[i]);
    assay_settings_free(settings);
    *settings = merged;
    return 0;
}

int assay_settings_parse(assay_settings *settings, const assay_option *const *tables, int argc,
                         char *const *argv, assay_err *err)
{
    parser args = { settings, tables, argv, argc > 0 ? argv + argc : argv };

    if (take_arguments(&args, err) < 0)
        return -1;
    return merge_files(settings, tables, err);
}
