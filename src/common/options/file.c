/* Option files. doc/options.md has the syntax. */
#include <ctype.h>
#include <strings.h>

#include "common/file.h"
#include "common/options/private.h"

#define BLANKS " \t"

typedef struct {
    assay_settings *settings;
    const assay_option *const *tables;
} reader;

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

/* Cuts off a comment and the blanks at the end. `text` must not be the start of its line. */
static void trim(char *text)
{
    char *end = text;

    while (*end && !(*end == '#' && isblank((unsigned char)end[-1]) &&
                     (!end[1] || isblank((unsigned char)end[1]))))
        end++;
    while (end > text && isblank((unsigned char)end[-1]))
        end--;
    *end = '\0';
}

/* Without this check, `--tag a --no-save` would quietly be one long tag. */
static int refuse_second_option(const reader *in, const char *value, assay_err *err)
{
    for (const char *at = strchr(value, '-'); at; at = strchr(at + 1, '-')) {
        char word[128];

        if (at == value || !isblank((unsigned char)at[-1]))
            continue;
        assay_print_to(word, sizeof word, "%.*s", (int)strcspn(at, BLANKS "="), at);
        if ((word[1] == '-' && assay_tables_find(in->tables, word + 2)) ||
            (strlen(word) == 2 && assay_tables_find_letter(in->tables, word[1])))
            return assay_fail(err,
                              "%s is a second option on the line; give it a line of its own, "
                              "or put the value in quotes",
                              word);
    }
    return 0;
}

/* Cuts the value out of the rest of a line; it is NULL where there is none. */
static int find_value(const reader *in, char *rest, const char **value, assay_err *err)
{
    char *close, *after;

    if (assay_starts_with(rest, "\u201c") || assay_starts_with(rest, "\u2018") ||
        assay_starts_with(rest, "\u201e"))
        return assay_fail(err, "%.80s has a word processor's curly quotes; use straight ones",
                          rest);
    if (*rest != '"' && *rest != '\'') {
        trim(rest);
        *value = *rest ? rest : NULL;
        return refuse_second_option(in, rest, err);
    }
    close = strchr(rest + 1, *rest);
    if (!close)
        return assay_fail(err, "the quote in %.80s is not closed; add the closing %c", rest, *rest);
    after = skip_blanks(close + 1);
    if (*after && *after != '#')
        return assay_fail(err,
                          "text follows the closing quote in %.80s; put the whole value in one "
                          "pair of quotes",
                          rest);
    *close = '\0';
    *value = rest + 1;
    return 0;
}

static int take_words(const reader *in, char *rest, assay_err *err)
{
    static const char separators[] = BLANKS ",\"'"; /* people quote globs, as for the shell */
    size_t before = in->settings->word_count;
    char *word;

    trim(rest);
    while ((word = strsep(&rest, separators))) {
        if (*word == '-')
            return assay_fail(err, "\"run\" takes names only; give %.80s a line of its own", word);
        if (*word)
            assay_settings_add_word(in->settings, word);
    }
    if (in->settings->word_count == before)
        return assay_fail(err, "\"run\" names nothing; add names, or remove the line");
    return 0;
}

/* Finds the option that starts a line, and how many bytes name it. */
static const assay_option *find_option(const reader *in, const char *line, size_t *length,
                                       assay_err *err)
{
    size_t dashes = assay_min(strspn(line, "-"), 2);
    const assay_option *option;

    for (const assay_option *const *table = in->tables; *table; table++)
        for (option = *table; option->name; option++)
            if (strlen(option->name) == *length - dashes &&
                strncasecmp(option->name, line + dashes, *length - dashes) == 0)
                return option;

    option = dashes == 1 ? assay_tables_find_letter(in->tables, line[1]) : NULL;
    if (option) {
        *length = 2; /* the value may be joined on, as in -n5 */
        return option;
    }
    assay_tables_unknown(in->tables, *length ? assay_internf("%.*s", (int)*length, line) : line,
                         dashes ? "--" : "", err);
    return NULL;
}

static char *skip_separator(char *text)
{
    text = skip_blanks(text);
    return *text == '=' || *text == ':' ? skip_blanks(text + 1) : text;
}

static int take_line(void *context, char *line, const char *file, size_t number, assay_err *err)
{
    const reader *in = context;
    size_t length = strcspn(line, BLANKS "=:");
    const assay_option *option;
    const char *value = NULL;

    if (length == 3 && strncasecmp(line, "run", length) == 0)
        return take_words(in, skip_separator(line + length), err);
    option = find_option(in, line, &length, err);
    if (!option || find_value(in, skip_separator(line + length), &value, err) < 0)
        return -1;
    if (strcmp(option->name, "config") == 0)
        return assay_fail(err, "an option file cannot read another; give each its own --config on "
                               "the command line");
    if (!value && option->type != ASSAY_FLAG)
        return assay_option_lacks_value(option, option->name, err);
    assay_settings_add(in->settings, option->name, value ? value : "true",
                       assay_internf("%s:%zu: %s", file, number, option->name));
    return 0;
}

int assay_settings_read(assay_settings *settings, const assay_option *const *tables,
                        const char *path, assay_err *err)
{
    reader in = { settings, tables };

    return assay_linefile_read(path, "option file", "--config", take_line, &in, err);
}
