/* Numbers and times as people write them. Counts are exact, so they never pass through a double. */
#include <ctype.h>
#include <strings.h>

#include "common/options/private.h"

#define DIGITS "0123456789"

__extension__ typedef unsigned __int128 wide;

#define HUGE_COUNT ((wide)1 << 64) /* above every limit, so growth can stop here */

enum {
    MAX_DIGITS = 26,    /* 10^26 * 2^40 still fits in `wide` */
    MAX_EXPONENT = 1000 /* larger ones are out of range just the same */
};

/* The number digits * 10^exponent. */
typedef struct {
    wide digits;
    int exponent;
    bool could_be_grouped; /* 3.600 */
    const char *end;       /* of the number in the text */
    const char *unit;      /* what follows it, after any blanks */
} decimal;

static int refuse(const char *text, const char *fault, assay_err *err)
{
    return assay_fail(err, "\"%.80s\" %s", text, fault);
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads digits and moves past them. A number above `max` gives `max`. */
static wide take_digits(const char **at, wide max)
{
    wide number = 0;

    for (; isdigit((unsigned char)**at); ++*at) {
        number = number * 10 + (unsigned)(**at - '0');
        if (number > max)
            number = max;
    }
    return number;
}

static int take_exponent(const char **at)
{
    const char *sign = *at + 1, *digits;
    int size;

    if (**at != 'e' && **at != 'E')
        return 0;
    digits = sign + (*sign == '+' || *sign == '-');
    if (!isdigit((unsigned char)*digits))
        return 0;
    size = (int)take_digits(&digits, MAX_EXPONENT);
    *at = digits;
    return *sign == '-' ? -size : size;
}

/* Leaves the sign to the caller. */
static int read_decimal(const char *text, decimal *number, assay_err *err)
{
    const char *start = text + (*text == '+' || *text == '-');
    size_t whole = strspn(start, DIGITS);
    size_t fraction = start[whole] == '.' ? strspn(start + whole + 1, DIGITS) : 0;
    const char *end = start + whole + (fraction ? fraction + 1 : 0);

    if (whole + fraction == 0)
        return refuse(text, *text ? "is not a number" : "is empty", err);
    if (strncasecmp(start, "0x", 2) == 0)
        return refuse(text, "is hexadecimal", err);
    if (*end == ',' && isdigit((unsigned char)end[1]))
        return refuse(text, "has a comma (the decimal point is \".\", and digits are not grouped)",
                      err);
    if (*end && strchr(" ._'", *end) && isdigit((unsigned char)end[1]))
        return refuse(text, "has a separator between its digits", err);
    if (whole + fraction > MAX_DIGITS)
        return refuse(text, "has too many digits", err);

    *number = (decimal){ .end = end };
    for (const char *at = start; at < end; at++)
        if (*at != '.')
            number->digits = number->digits * 10 + (unsigned)(*at - '0');
    number->exponent = take_exponent(&number->end) - (int)fraction;
    number->unit = skip_blanks(number->end);

    /*
     * In much of the world 3.600 is 3600. With a unit the point is taken as decimal, as 1.125Gi
     * needs, unless the last digit is a zero, which no fraction needs.
     */
    number->could_be_grouped = whole >= 1 && whole <= 3 && *start != '0' && fraction == 3 &&
                               number->end == end && (!*number->unit || end[-1] == '0');
    return 0;
}

bool assay_number_is_ambiguous(const char *text)
{
    decimal number;
    assay_err unused;

    return read_decimal(text, &number, &unused) == 0 && number.could_be_grouped;
}

static int read_amount(const char *text, decimal *number, assay_err *err)
{
    if (read_decimal(text, number, err) < 0)
        return -1;
    if (*text == '-')
        return refuse(text, "is negative", err);
    if (number->could_be_grouped)
        return refuse(text,
                      "is ambiguous, as the point could mark thousands (leave out the point, or "
                      "write other than three decimals)",
                      err);
    return 0;
}

/* 2^31, 2^31+1, 10^9 - 1 */
static int read_power(const char *text, const decimal *base, wide *count, assay_err *err)
{
    const char *at = skip_blanks(base->unit + 1);
    bool well_formed = base->exponent == 0 && isdigit((unsigned char)*at);
    int exponent = (int)take_digits(&at, MAX_EXPONENT);
    wide offset = 0;
    char sign = *skip_blanks(at);

    if (sign == '+' || sign == '-') {
        at = skip_blanks(skip_blanks(at) + 1);
        well_formed = well_formed && isdigit((unsigned char)*at);
        offset = take_digits(&at, HUGE_COUNT);
    }
    if (!well_formed || *at)
        return refuse(text, "is not a power like 2^31 or 2^31+1", err);
    for (*count = 1; exponent > 0; exponent--)
        if (__builtin_mul_overflow(*count, base->digits, count) || *count > HUGE_COUNT)
            return refuse(text, "is too large", err);
    if (sign == '-' && offset > *count)
        return refuse(text, "is negative", err);
    *count = sign == '-' ? *count - offset : *count + offset;
    return 0;
}

static int read_scaled(const char *text, const decimal *number, wide *count, assay_err *err)
{
    static const struct {
        const char *name;
        uint64_t factor;
    } suffixes[] = {
        { "", 1 },
        { "k", 1000 },
        { "K", 1000 },
        { "Ki", ASSAY_KI },
        { "M", 1000000 },
        { "Mi", ASSAY_MI },
        { "G", 1000000000 },
        { "Gi", ASSAY_GI },
        { "T", 1000000000000 },
        { "Ti", ASSAY_GI << 10 },
    };
    int exponent = number->exponent;

    for (size_t i = 0; i < ASSAY_COUNT_OF(suffixes); i++) {
        size_t length = strlen(suffixes[i].name);

        if (strncmp(number->unit, suffixes[i].name, length) != 0)
            continue;
        if (strcasecmp(number->unit + length, "B") == 0)
            return assay_fail(err,
                              "\"%.80s\" says bytes, but a count is in the unit that the help "
                              "names (write %.*s%s for that many)",
                              text, (int)(number->end - text), text, suffixes[i].name);
        if (number->unit[length])
            continue;
        *count = number->digits * suffixes[i].factor;
        for (; exponent > 0 && *count < HUGE_COUNT; exponent--)
            *count *= 10;
        for (; exponent < 0 && *count % 10 == 0; exponent++)
            *count /= 10;
        return exponent < 0 ? refuse(text, "is not a whole number", err) : 0;
    }
    return refuse(text, "has an unknown suffix (there are Ki, Mi, Gi, Ti and k, M, G, T)", err);
}

int assay_count_read(const char *text, uint64_t min, uint64_t max, uint64_t *count, assay_err *err)
{
    decimal number;
    wide exact = 0;

    if (read_amount(text, &number, err) < 0)
        return -1;
    if ((*number.unit == '^' ? read_power : read_scaled)(text, &number, &exact, err) < 0)
        return -1;
    if (exact < min || exact > max)
        return refuse(text, exact < min ? "is too small" : "is too large", err);
    *count = (uint64_t)exact;
    return 0;
}

int assay_real_read(const char *text, double min, double max, double *real, assay_err *err)
{
    decimal number;
    double value;

    if (read_decimal(text, &number, err) < 0)
        return -1;
    if (*number.end)
        return refuse(text, "has something after the number", err);

    /* The program stays in the C locale, whose decimal point is the one just checked for. */
    value = number.digits ? strtod(text, NULL) : 0;
    if (value < min || value > max)
        return refuse(text, value < min ? "is too small" : "is too large", err);
    if (number.digits && !isnormal(value))
        return refuse(text, "is too close to zero", err);
    *real = value;
    return 0;
}

int assay_time_read(const char *text, double *seconds, assay_err *err)
{
    static const struct {
        const char *name;
        unsigned factor;
        int exponent;
    } units[] = {
        { "", 1, 0 },    { "us", 1, -6 }, { "ms", 1, -3 },  { "s", 1, 0 },
        { "sec", 1, 0 }, { "m", 60, 0 },  { "min", 60, 0 }, { "h", 3600, 0 },
    };
    decimal number;

    if (read_amount(text, &number, err) < 0)
        return -1;
    for (size_t i = 0; i < ASSAY_COUNT_OF(units); i++) {
        int exponent = number.exponent + units[i].exponent;
        double value = (double)(number.digits * units[i].factor);

        if (strcasecmp(number.unit, units[i].name) != 0)
            continue;
        /* 0.1 is inexact where 10 is not, so dividing gives the nearest double. */
        if (number.digits)
            value = exponent < 0 ? value / pow(10, -exponent) : value * pow(10, exponent);
        /* ASSAY_TIME_RANGE. A year in nanoseconds is far from overflowing 64 bits. */
        if (value < 1e-6 || value > 8760 * 3600.0)
            return refuse(text, value < 1 ? "is too short" : "is too long", err);
        *seconds = value;
        return 0;
    }
    return refuse(text, "has an unknown unit (there are us, ms, s, m and h)", err);
}

int assay_percent_read(const char *option, const char *text, double *fraction, assay_err *err)
{
    size_t length = strcspn(text, " %");
    const char *rest = text + length + strspn(text + length, " ");
    const char *number = assay_internf("%.*s", (int)length, text);

    if (assay_real_read(number, 0, 99, fraction, err) || (*rest && strcmp(rest, "%") != 0))
        return assay_fail(err, "%s: \"%s\" is not a percentage from 0 to 99; write it as 2%%",
                          option, text);
    if (!*rest && *fraction > 0 && *fraction < 1)
        return assay_fail(err, "%s: %s could be a fraction or a percentage; write %g%% or %g%%",
                          option, text, 100 * *fraction, *fraction);
    *fraction /= 100;
    return 0;
}
