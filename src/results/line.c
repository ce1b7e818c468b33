#include "results/line.h"

#include <stdbool.h>
#include <string.h>

#include "common/util.h"
#include "results/json.h"

/*
 * Each brace left open by a tear costs a parse that fails, perhaps at the line's end. Records nest
 * only a few levels, so this many passes over a line find them all, and keep the time linear.
 */
#define MAX_PASSES 16

size_t assay_line_padding(const char *text, size_t length)
{
    size_t at = 0;

    while (at < length) {
        if (text[at] == '\0' || strchr(" \t\r\n", text[at]))
            at++;
        else if (length - at >= 3 && memcmp(text + at, "\xef\xbb\xbf", 3) == 0)
            at += 3;
        else
            break;
    }
    return at;
}

/* Inside a torn record, whole objects such as its `params` turn up too. */
static bool is_record(const json_t *value, bool after_damage)
{
    return *assay_record_text(value, "record") &&
           (!after_damage || *assay_record_text(value, "run"));
}

static bool nests_past(json_t *value, size_t levels)
{
    if (!json_is_object(value) && !json_is_array(value))
        return false;
    if (levels == 0)
        return true;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (nests_past(json_array_get(value, i), levels - 1))
            return true;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (nests_past(json_object_iter_value(at), levels - 1))
            return true;
    return false;
}

assay_line_state assay_line_parse(const char *text, size_t length, json_t *records, assay_err *err)
{
    size_t at = assay_line_padding(text, length), wasted = 0;
    bool damaged = false;

    while (at < length && wasted / MAX_PASSES <= length) {
        json_error_t error;
        json_t *value = json_loadb(text + at, length - at,
                                   JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
        size_t used = error.position > 0 ? assay_min((size_t)error.position, length - at) : 1;

        if (value ? nests_past(value, ASSAY_LINE_MAX_DEPTH)
                  : json_error_code(&error) == json_error_stack_overflow) {
            json_decref(value);
            assay_err_set(err, ASSAY_ERR_FAILED, "this line nests more than %d levels deep",
                          ASSAY_LINE_MAX_DEPTH);
            return ASSAY_LINE_TOO_DEEP;
        }
        if (is_record(value, damaged)) {
            json_array_append(records, value);
        } else if (!damaged) {
            damaged = true;
            if (value || text[at] != '{')
                assay_err_set(err, ASSAY_ERR_FAILED, "text that is not a record");
            else
                assay_err_set(err, ASSAY_ERR_FAILED, "a torn or damaged record (%s)", error.text);
        }
        if (value) {
            at += used;
        } else {
            const char *brace = memchr(text + at + 1, '{', length - at - 1);

            wasted += used;
            at = brace ? (size_t)(brace - text) : length;
        }
        json_decref(value);
        at += assay_line_padding(text + at, length - at);
    }
    if (!damaged && memchr(text, '\0', length)) {
        damaged = true;
        assay_err_set(err, ASSAY_ERR_FAILED,
                      "NUL bytes, which a crash leaves in place of unwritten records");
    }
    return damaged ? ASSAY_LINE_DAMAGED : ASSAY_LINE_WHOLE;
}

size_t assay_line_drop(char *text, size_t length, const char *key)
{
    char *start = memmem(text, length, key, strlen(key)), *value, *end;

    if (!start || start == text)
        return length;
    value = start + strlen(key);
    value += *value == ' ';
    start -= start[-1] == ' ' && start - 1 > text;
    if (*--start != ',')
        return length;
    if (*value == '[' || *value == '{') {
        /* After a tear, another record would have begun before the value ends. */
        end = memchr(value, *value == '[' ? ']' : '}', (size_t)(text + length - value));
        if (!end || memchr(value + 1, '{', (size_t)(end - value - 1)))
            return length;
        end++;
    } else if (*value == '"') {
        end = value + 1 + strspn(value + 1, "abcdefghijklmnopqrstuvwxyz");
        end = *end == '"' ? end + 1 : value;
    } else {
        end = value + strspn(value, "0123456789.eE+-");
    }
    if (end == value || end >= text + length || (*end != ',' && *end != '}'))
        return length;
    memmove(start, end, (size_t)(text + length + 1 - end));
    return length - (size_t)(end - start);
}
