/* From the text of a setting to the field that it fills. */
#include <strings.h>

#include "common/options/private.h"

static bool takes_auto(const assay_option *option)
{
    return option->preset && strcmp(option->preset, "auto") == 0;
}

/* Records hold counts as signed 64-bit integers. */
static uint64_t max_of(const assay_option *option)
{
    return option->max ? assay_min(option->max, INT64_MAX) : INT64_MAX;
}

const char *assay_option_choices(const assay_option *option, const char *separator)
{
    assay_string list = { 0 };

    for (const char *const *choice = option->choices; *choice; choice++)
        assay_string_join(&list, separator, "%s", *choice);
    return assay_string_finish(&list);
}

const char *assay_option_expects(const assay_option *option)
{
    const char *or_auto = takes_auto(option) ? ", or auto" : "";

    switch (option->type) {
    case ASSAY_FLAG:
        return "true or false";
    case ASSAY_COUNT:
        return assay_internf(
            "a whole number from %s to %s%s", assay_text_count(option->min).text,
            max_of(option) == INT64_MAX ? "2^63-1" : assay_text_count(option->max).text, or_auto);
    case ASSAY_REAL:
        return assay_internf("a number from %.15g to %.15g%s", option->min_real, option->max_real,
                             or_auto);
    case ASSAY_TIME:
        return assay_internf("a time from " ASSAY_TIME_RANGE ", such as 1.5s or 10m%s", or_auto);
    case ASSAY_CHOICE:
        return assay_internf("one of %s", assay_option_choices(option, ", "));
    case ASSAY_TEXT:
        break;
    }
    return assay_internf("the %s after its name", option->value_name ? option->value_name : "text");
}

/* Where the help names bytes, 8GiB has one reading. */
static int read_count(const assay_option *option, const char *text, void *field, assay_err *err)
{
    size_t length = strlen(text);
    bool says_bytes = option->value_name && strcmp(option->value_name, "BYTES") == 0 &&
                      length > 1 && text[length - 1] == 'B';

    return assay_count_read(assay_internf("%.*s", (int)(length - says_bytes), text), option->min,
                            max_of(option), field, err);
}

static int read_field(const assay_option *option, const char *text, void *field, assay_err *err)
{
    static const char *const truths[] = {
        "false", "true", "no", "yes", "off", "on", "0", "1", NULL
    };
    bool is_auto = takes_auto(option) && strcasecmp(text, "auto") == 0;
    int index;

    switch (option->type) {
    case ASSAY_FLAG:
        index = assay_index_of(truths, text);
        if (index < 0)
            return assay_fail(err, "\"%.80s\" is not a value for a flag", text);
        *(bool *)field = index % 2 == 1;
        break;
    case ASSAY_COUNT:
        if (!is_auto)
            return read_count(option, text, field, err);
        *(uint64_t *)field = 0;
        break;
    case ASSAY_REAL:
        if (!is_auto)
            return assay_real_read(text, option->min_real, option->max_real, field, err);
        *(double *)field = 0;
        break;
    case ASSAY_TIME:
        if (!is_auto)
            return assay_time_read(text, field, err);
        *(double *)field = 0;
        break;
    case ASSAY_CHOICE:
        index = assay_index_of(option->choices, text);
        if (index < 0)
            return assay_fail(err, "\"%.80s\" is not among the choices", text);
        *(int *)field = index;
        break;
    case ASSAY_TEXT:
        *(const char **)field = text;
        break;
    }
    return 0;
}

static int set_field(const assay_option *option, const char *text, void *target, assay_err *err)
{
    assay_err cause;

    if (read_field(option, text, (char *)target + option->offset, &cause) == 0)
        return 0;
    return assay_fail(err, "%s; give %s", cause.text, assay_option_expects(option));
}

int assay_options_apply(const assay_option *table, const assay_settings *settings, void *target,
                        assay_err *err)
{
    for (const assay_option *option = table; option && option->name; option++)
        if (option->preset && set_field(option, option->preset, target, err) < 0)
            return assay_fail_in(err, "the default of --%s", option->name);

    /* Overridden settings too: a bad line in a file should not wait for the day that it counts. */
    for (size_t i = 0; settings && i < settings->count; i++) {
        const assay_setting *setting = &settings->items[i];
        const assay_option *option = assay_option_find(table, setting->name);

        if (option && set_field(option, setting->value, target, err) < 0)
            return assay_fail_in(err, "%s", setting->origin);
    }
    return 0;
}
