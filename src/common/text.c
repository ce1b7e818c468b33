#include "common/text.h"

#include <strings.h>

#include "common/util.h"

enum {
    COLUMNS = 80
};

assay_label assay_text_count(uint64_t count)
{
    static const char *const suffixes[] = { "", "Ki", "Mi", "Gi", "Ti" };
    uint64_t number = count;
    size_t power = 0;
    assay_label label;

    while (number && number % 1024 == 0 && power + 1 < ASSAY_COUNT_OF(suffixes)) {
        number /= 1024;
        power++;
    }
    /* 10^10 is a multiple of 1024, but nobody would know it as 9765625Ki. */
    if (number >= 100000) {
        number = count;
        power = 0;
    }
    assay_print_to(label.text, sizeof label.text, "%llu%s", (unsigned long long)number,
                   suffixes[power]);
    return label;
}

/* Three significant digits, in the largest unit that leaves a number of about 1 or more. */
static assay_label scaled(double value, double step, const char *const *units)
{
    assay_label label;

    for (; units[1] && fabs(value) >= step - 0.5; units++)
        value /= step;
    if (fabs(value) >= 100 && fabs(value) < 1e9)
        assay_print_to(label.text, sizeof label.text, "%.0f %s", value, *units);
    else
        assay_print_to(label.text, sizeof label.text, "%.3g %s", value, *units);
    return label;
}

assay_label assay_text_bytes(uint64_t bytes)
{
    static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL };

    return scaled((double)bytes, 1024, units);
}

assay_label assay_text_seconds(double seconds)
{
    static const char *const units[] = { "ns", "us", "ms", "s", NULL };

    if (seconds == 0 || fabs(seconds) >= 1)
        return scaled(seconds, 1000, &units[3]);
    return scaled(seconds * 1e9, 1000, units);
}

/* The bytes in the UTF-8 character that starts `text`, or 0 if there is no valid one. */
static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 }; /* below these: overlong */
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fu);
    }
    if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
        return 0;
    return length;
}

char *assay_text_utf8(const char *bytes)
{
    static const char replacement[] = "\xef\xbf\xbd";
    char *valid = assay_new(strlen(bytes) + 1, sizeof replacement), *end = valid;

    while (*bytes) {
        uint32_t code;
        size_t length = decode(bytes, &code);

        end = length ? mempcpy(end, bytes, length) : stpcpy(end, replacement);
        bytes += length ? length : 1;
    }
    return valid;
}

/* Those from U+2028 break a line or turn the text after them round. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

char *assay_text_printable(const char *text)
{
    char *safe = assay_new(strlen(text) + 1, sizeof "\\xff"), *end = safe;

    while (*text) {
        uint32_t code;
        size_t length = decode(text, &code);

        if (length && !is_control(code)) {
            end = mempcpy(end, text, length);
            text += length;
            continue;
        }
        if (*text == '\n' || *text == '\r' || *text == '\t')
            end = stpcpy(end, *text == '\n' ? "\\n" : *text == '\r' ? "\\r" : "\\t");
        else
            end += snprintf(end, sizeof "\\xff", "\\x%02x", (unsigned char)*text);
        text++;
    }
    return safe;
}

void assay_log(const char *format, ...)
{
    char *text = NULL, *safe;
    va_list args;

    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    va_end(args);
    safe = assay_text_printable(text ? text : "out of host memory");
    fprintf(stderr, "assay: %s\n", safe);
    free(safe);
    free(text);
}

int assay_exit_with(const assay_err *err, int status)
{
    assay_log("%s", err->text);
    return status;
}

/* Counts each UTF-8 character as one column. */
static size_t columns_of(const char *text, size_t length)
{
    size_t columns = 0;

    for (size_t i = 0; i < length; i++)
        columns += ((unsigned char)text[i] & 0xc0) != 0x80;
    return columns;
}

void assay_text_wrap(FILE *out, size_t column, size_t indent, const char *text)
{
    size_t blanks = 0; /* held back until a word follows, so that no line ends in one */

    while (*text) {
        size_t length = strcspn(text, " \n"), width = columns_of(text, length);

        if (*text == ' ') {
            blanks++;
            text++;
        } else if (*text == '\n' || (column > indent && column + blanks + width > COLUMNS)) {
            fputc('\n', out);
            column = 0;
            blanks = indent;
            text += *text == '\n';
        } else {
            fprintf(out, "%*s%.*s", (int)blanks, "", (int)length, text);
            column += blanks + width;
            blanks = 0;
            text += length;
        }
    }
    fputc('\n', out);
}

/* Roff would obey these, or print a look-alike that cannot be pasted into a shell. */
static const char *roff_escape(uint32_t code)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };

    return code < ASSAY_COUNT_OF(escapes) ? escapes[code] : NULL;
}

void assay_text_roff_part(FILE *out, const char *text)
{
    bool starts_line = true;

    while (*text) {
        uint32_t code;
        size_t length = decode(text, &code);

        if (starts_line && *text == '.')
            fputs("\\&", out);
        if (code >= 0x80 || !length)
            fprintf(out, "\\[u%04X]", length ? code : 0xfffd);
        else if (roff_escape(code))
            fputs(roff_escape(code), out);
        else
            fputc(*text, out);
        starts_line = *text == '\n';
        text += length ? length : 1;
    }
}

void assay_text_roff(FILE *out, const char *text)
{
    assay_text_roff_part(out, text);
    fputc('\n', out);
}

static bool same_letter(const char *a, const char *b)
{
    return strncasecmp(a, b, 1) == 0;
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static size_t count_edits(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, width = strlen(b) + 1, edits;
    size_t *cost = assay_new(rows * width, sizeof *cost); /* between each pair of prefixes */

    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < width; j++) {
            size_t at = i * width + j;

            if (i == 0 || j == 0) {
                cost[at] = i + j;
                continue;
            }
            cost[at] = assay_min(assay_min(cost[at - 1], cost[at - width]) + 1,
                                 cost[at - width - 1] + !same_letter(&a[i - 1], &b[j - 1]));
            if (i > 1 && j > 1 && same_letter(&a[i - 1], &b[j - 2]) &&
                same_letter(&a[i - 2], &b[j - 1]))
                cost[at] = assay_min(cost[at], cost[at - 2 * width - 2] + 1);
        }
    }
    edits = cost[rows * width - 1];
    free(cost);
    return edits;
}

void assay_nearest_offer(assay_nearest *nearest, const char *name)
{
    size_t typed = strlen(nearest->typed), length = strlen(name), distance;

    if (typed == 0 || typed >= sizeof nearest->best || length >= sizeof nearest->best)
        return;
    distance = count_edits(nearest->typed, name);
    /* A word cut short ranks just behind a single slip, however much of it is missing. */
    if (typed >= 2 && strncasecmp(nearest->typed, name, typed) == 0)
        distance = assay_min(distance, 2);
    else if (distance > assay_min((typed + 1) / 3, 3))
        return;
    /* Of equals the first offered stays, unless it merely extends this one. */
    if (!nearest->best[0] || distance < nearest->distance ||
        (distance == nearest->distance && strncmp(nearest->best, name, length) == 0)) {
        memcpy(nearest->best, name, length + 1);
        nearest->distance = distance;
    }
}
