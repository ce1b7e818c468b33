/* The list of settings, and finding options in tables. */

#include "common/options/private.h"

void assay_settings_add(assay_settings *settings, const char *name, const char *value,
                        const char *origin)
{
    assay_arena *arena = &settings->arena;

    settings->items =
        assay_arena_resize(arena, settings->items, (settings->count + 1) * sizeof(assay_setting));
    settings->items[settings->count++] =
        (assay_setting){ assay_intern(name), assay_intern(value), assay_intern(origin) };
}

void assay_settings_add_word(assay_settings *settings, const char *word)
{
    assay_arena *arena = &settings->arena;

    settings->words =
        assay_arena_resize(arena, settings->words, (settings->word_count + 1) * sizeof(char *));
    settings->words[settings->word_count++] = assay_arena_copy(arena, word, strlen(word) + 1);
}

const assay_setting *assay_settings_find(const assay_settings *settings, const char *name)
{
    for (size_t i = settings->count; i > 0; i--)
        if (strcmp(settings->items[i - 1].name, name) == 0)
            return &settings->items[i - 1];
    return NULL;
}

void assay_settings_free(assay_settings *settings)
{
    assay_arena_free(&settings->arena);
    *settings = (assay_settings){ 0 };
}

const assay_option *assay_option_find(const assay_option *table, const char *name)
{
    for (const assay_option *option = table; option && option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

const assay_option *assay_tables_find(const assay_option *const *tables, const char *name)
{
    const assay_option *option = NULL;

    for (; *tables && !option; tables++)
        option = assay_option_find(*tables, name);
    return option;
}

const assay_option *assay_tables_find_letter(const assay_option *const *tables, char letter)
{
    for (; *tables && letter; tables++)
        for (const assay_option *option = *tables; option->name; option++)
            if (option->letter == letter)
                return option;
    return NULL;
}

int assay_tables_unknown(const assay_option *const *tables, const char *typed, const char *dashes,
                         assay_err *err)
{
    assay_nearest nearest = { .typed = typed + strspn(typed, "-") };

    for (; *tables; tables++)
        for (const assay_option *option = *tables; option->name; option++)
            assay_nearest_offer(&nearest, option->name);
    if (nearest.best[0])
        return assay_fail(err, "unknown option \"%.80s\"; did you mean %s%s?", typed, dashes,
                          nearest.best);
    return assay_fail(err, "unknown option \"%.80s\"; --help lists the options", typed);
}

int assay_option_lacks_value(const assay_option *option, const char *origin, assay_err *err)
{
    return assay_fail(err, "%s needs a value; give %s", origin, assay_option_expects(option));
}
