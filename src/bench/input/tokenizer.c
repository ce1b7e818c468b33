#include "bench/input/readers.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "common/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    BUFFER_BYTES = 64 << 10,
    MAX_WORD = 512, /* no word this long is a number; any shorter one lies whole in the buffer */
    MAX_DIGITS = 19 /* that always fit in 64 bits */
};

static void note_read_error(assay_tokenizer *in)
{
    int kind;

    gzerror(in->file, &kind);
    if (kind == Z_ERRNO)
        assay_print_to(in->read_error, sizeof in->read_error,
                       "cannot read it: %s; give a readable file", strerror(errno));
    else if (kind != Z_OK)
        assay_print_to(in->read_error, sizeof in->read_error,
                       "the gzip data is %s; fetch the file again",
                       kind == Z_BUF_ERROR ? "truncated" : "damaged");
}

/* A CR that no LF follows ends a line by itself. */
static void mend_line_ends(assay_tokenizer *in, char *from)
{
    for (char *at = from; (at = memchr(at, '\r', (size_t)(in->end - at))); at++) {
        if ((at + 1 < in->end ? at[1] : gzungetc(gzgetc(in->file), in->file)) != '\n')
            *at = '\n';
    }
}

static void refill(assay_tokenizer *in)
{
    size_t kept = (size_t)(in->end - in->at);
    int wanted = (int)(BUFFER_BYTES - kept), got;

    memmove(in->buffer, in->at, kept);
    got = gzread(in->file, in->buffer + kept, (unsigned)wanted);
    in->at = in->buffer;
    in->end = in->buffer + kept + (got > 0 ? got : 0);
    *in->end = '\n';
    in->drained = got < wanted;
    if (in->drained)
        note_read_error(in);
    mend_line_ends(in, in->buffer + kept);
}

int assay_tokenizer_open(assay_tokenizer *in, const char *path, assay_err *err)
{
    bool is_stdin = strcmp(path, "-") == 0;

    *in = (assay_tokenizer){ .name = is_stdin ? "standard input" : path,
                             .line = 1,
                             .file =
                                 is_stdin ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re") };
    if (!in->file)
        return assay_fail(err, "cannot open \"%s\": %s; give a readable file", in->name,
                          strerror(errno));
    in->buffer = in->at = in->end = assay_new(BUFFER_BYTES + 1, 1);
    refill(in);
    if (assay_starts_with(in->at, BYTE_ORDER_MARK))
        in->at += strlen(BYTE_ORDER_MARK);
    return 0;
}

int assay_tokenizer_close(assay_tokenizer *in, assay_err *err)
{
    gzclose(in->file);
    free(in->buffer);
    return *in->read_error ? assay_tokenizer_fail(in, err, "%s", in->read_error) : 0;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static bool ends_word(char c)
{
    return is_blank(c) || c == '\n';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool assay_tokenizer_more(assay_tokenizer *in)
{
    for (;;) {
        while (is_blank(*in->at))
            in->at++;
        if (in->end - in->at >= MAX_WORD || in->drained)
            return *in->at != '\n';
        refill(in);
    }
}

bool assay_tokenizer_at_comment(assay_tokenizer *in)
{
    return assay_tokenizer_more(in) && *in->at == '%';
}

bool assay_tokenizer_next_line(assay_tokenizer *in)
{
    for (;;) {
        while (*in->at != '\n')
            in->at++;
        if (in->end - in->at > 1 || in->drained)
            break;
        refill(in);
    }
    if (in->end - in->at <= 1)
        return false;
    in->at++;
    in->line++;
    return true;
}

bool assay_tokenizer_find(assay_tokenizer *in)
{
    while (!assay_tokenizer_more(in) || *in->at == '%') {
        if (!assay_tokenizer_next_line(in))
            return false;
    }
    return true;
}

static size_t word_length(const assay_tokenizer *in)
{
    size_t length = 0;

    while (length < MAX_WORD && !ends_word(in->at[length]))
        length++;
    return length;
}

assay_token assay_tokenizer_peek(assay_tokenizer *in)
{
    assay_token word = { "" };
    size_t length = assay_tokenizer_more(in) ? assay_min(word_length(in), sizeof word.text - 1) : 0;

    for (size_t i = 0; i < length; i++)
        word.text[i] = (char)(in->at[i] ? in->at[i] : '?');
    return word;
}

assay_token assay_tokenizer_take(assay_tokenizer *in)
{
    assay_token word = assay_tokenizer_peek(in);

    in->at += word_length(in);
    return word;
}

static int fail_as_missing(const assay_tokenizer *in, const char *what, assay_err *err)
{
    if (in->at == in->end)
        return assay_tokenizer_fail(
            in, err, "the file ends before the %s, so it is truncated; fetch it again", what);
    return assay_tokenizer_fail(in, err, "the %s is missing; complete the line", what);
}

/* Appends digits to `number`, which wraps beyond MAX_DIGITS, and returns their end. */
static char *take_digits(char *at, uint64_t *number)
{
    uint64_t sum = *number;

    for (; is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *number = sum;
    return at;
}

int assay_tokenizer_count(assay_tokenizer *in, const char *what, uint64_t min, uint64_t max,
                          uint64_t *count, assay_err *err)
{
    char *digits, *end;

    *count = 0;
    if (!assay_tokenizer_more(in))
        return fail_as_missing(in, what, err);
    digits = in->at + (*in->at == '+' || *in->at == '-');
    end = take_digits(digits, count);
    if (end == digits || !ends_word(*end))
        return assay_tokenizer_fail(in, err, "the %s is \"%s\"; it must be a whole number", what,
                                    assay_tokenizer_peek(in).text);
    if (*in->at == '-' || end - digits > MAX_DIGITS || *count < min || *count > max)
        return assay_tokenizer_fail(
            in, err, "the %s is %s, which is out of range; it must be from %" PRIu64 " to %" PRIu64,
            what, assay_tokenizer_peek(in).text, min, max);
    in->at = end;
    return 0;
}

/*
 * Returns the end of a decimal number, or NULL. Where its digits and its power of ten are both
 * exact in a double, one operation rounds it correctly, and several times faster than strtod.
 */
static char *parse_real(char *text, double *real)
{
    static const double tens[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
    char *first = text + (*text == '+' || *text == '-'), *letter, *end;
    uint64_t digits = 0, exponent = 0;
    char *point = take_digits(first, &digits);
    int64_t power, decimals;

    end = letter = *point == '.' ? take_digits(point + 1, &digits) : point;
    decimals = end - point - (*point == '.');
    if (point - first + decimals == 0)
        return NULL;
    if ((*letter | ' ') == 'e' || (*letter | ' ') == 'd') {
        end = take_digits(letter + 1 + (letter[1] == '+' || letter[1] == '-'), &exponent);
        if (!is_digit(end[-1]))
            return NULL;
    }
    if (!ends_word(*end) || end - text >= MAX_WORD)
        return NULL;
    if (point - first + decimals <= MAX_DIGITS && digits <= UINT64_C(1) << 53 && end - letter < 8) {
        power = (exponent && letter[1] == '-' ? -(int64_t)exponent : (int64_t)exponent) - decimals;
        if (llabs(power) < (int64_t)ASSAY_COUNT_OF(tens)) {
            *real = power < 0 ? (double)digits / tens[-power] : (double)digits * tens[power];
            *real = *text == '-' ? -*real : *real;
            return end;
        }
    }
    if (end > letter)
        *letter = 'e';
    *real = strtod(text, NULL);
    return end;
}

int assay_tokenizer_real(assay_tokenizer *in, const char *what, double *real, assay_err *err)
{
    char *end;

    if (!assay_tokenizer_more(in))
        return fail_as_missing(in, what, err);
    end = parse_real(in->at, real);
    if (!end || !isfinite(*real))
        return assay_tokenizer_fail(in, err,
                                    "the %s is \"%s\"; it must be a finite number, such as -1.5e3",
                                    what, assay_tokenizer_peek(in).text);
    in->at = end;
    return 0;
}

int assay_tokenizer_end_line(assay_tokenizer *in, const char *form, assay_err *err)
{
    if (!assay_tokenizer_more(in) || *in->at == '%')
        return 0;
    return assay_tokenizer_fail(in, err, "\"%s\" is one word too many; the line must hold %s",
                                assay_tokenizer_peek(in).text, form);
}

int assay_tokenizer_check_room(const assay_tokenizer *in, double bytes, uint64_t room_bytes,
                               assay_err *err)
{
    if (bytes <= (double)room_bytes)
        return 0;
    return assay_tokenizer_fail(
        in, err,
        "these sizes need %s%s of host memory, and there is %s; correct them, or use a larger host",
        bytes < 0x1p63 ? "" : "over ", assay_text_bytes((uint64_t)fmin(bytes, 0x1p63)).text,
        assay_text_bytes(room_bytes).text);
}
