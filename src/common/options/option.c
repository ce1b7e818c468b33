/* The list of settings, and finding options in tables. */
#include <stdlib.h>
#include <string.h>

#include "common/options/private.h"
#include "common/text.h"
#include "common/util.h"

void assay_settings_add(assay_settings *settings, const char *name, const char *value,
                        const char *origin)
{
    assay_setting setting = { .name = assay_format("%s", name),
                              .value = assay_format("%s", value),
                              .origin = assay_format("%s", origin) };

    settings->items = assay_resize(settings->items, settings->count + 1, sizeof setting);
    settings->items[settings->count++] = setting;
}

void assay_settings_add_word(assay_settings *settings, const char *word)
{
    settings->words = assay_resize(settings->words, settings->word_count + 1, sizeof(char *));
    settings->words[settings->word_count++] = assay_format("%s", word);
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
    for (size_t i = 0; i < settings->count; i++) {
        free(settings->items[i].name);
        free(settings->items[i].value);
        free(settings->items[i].origin);
    }
    for (size_t i = 0; i < settings->word_count; i++)
        free(settings->words[i]);
    free(settings->items);
    free(settings->words);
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

void assay_tables_unknown(const assay_option *const *tables, const char *typed, const char *dashes,
                          assay_err *err)
{
    assay_nearest nearest = { .typed = typed + strspn(typed, "-") };

    for (; *tables; tables++)
        for (const assay_option *option = *tables; option->name; option++)
            assay_nearest_offer(&nearest, option->name);
    if (nearest.best[0])
        assay_err_set(err, ASSAY_ERR_FAILED, "unknown option \"%.80s\"; did you mean %s%s?", typed,
                      dashes, nearest.best);
    else
        assay_err_set(err, ASSAY_ERR_FAILED, "unknown option \"%.80s\"; --help lists the options",
                      typed);
}

void assay_option_lacks_value(const assay_option *option, const char *origin, assay_err *err)
{
    char *expected = assay_option_expects(option);

    assay_err_set(err, ASSAY_ERR_FAILED, "%s needs a value; give %s", origin, expected);
    free(expected);
}
