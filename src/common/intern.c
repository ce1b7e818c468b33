#include "common/intern.h"

#include <pthread.h>

#include "common/containers.h"

const char *assay_intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static ASSAY_MAP(char) interned;
    static assay_arena arena;
    static const char empty[] = "";
    char *copy;

    if (!text || !*text)
        return empty;
    pthread_mutex_lock(&lock);
    copy = assay_map_ensure(&arena, &interned, &interned.table, ASSAY_KEY(text), strlen(text) + 1);
    if (!*copy)
        memcpy(copy, text, strlen(text) + 1);
    pthread_mutex_unlock(&lock);
    return copy;
}

/* Takes over `item`. */
static void append(assay_string *string, const char *separator, char *item)
{
    size_t needed;

    separator = string->length && *item ? separator : "";
    needed = string->length + strlen(separator) + strlen(item) + 1;
    if (needed > string->capacity) {
        string->capacity = 2 * needed;
        string->text = assay_resize(string->text, string->capacity, 1);
    }
    stpcpy(stpcpy(string->text + string->length, separator), item);
    string->length = needed - 1;
    free(item);
}

void assay_string_add(assay_string *string, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    append(string, "", assay_vformat(format, args));
    va_end(args);
}

void assay_string_join(assay_string *string, const char *separator, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    append(string, separator, assay_vformat(format, args));
    va_end(args);
}

void assay_string_item(assay_string *list, const char *before, const char *text)
{
    if (*text)
        assay_string_join(list, ", ", "%s%s", before, text);
}

const char *assay_string_finish(assay_string *string)
{
    const char *text = assay_intern(string->text);

    free(string->text);
    *string = (assay_string){ 0 };
    return text;
}

const char *assay_internf(const char *format, ...)
{
    assay_string string = { 0 };
    va_list args;

    va_start(args, format);
    string.text = assay_vformat(format, args);
    va_end(args);
    return assay_string_finish(&string);
}
