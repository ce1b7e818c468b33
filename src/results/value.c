#include "results/value.h"

#include <inttypes.h>
#include <math.h>

#include "common/intern.h"
#include "common/util.h"

assay_value assay_text_value(const char *name, const char *text)
{
    return (assay_value){ name, ASSAY_VALUE_TEXT, .text = assay_intern(text) };
}

assay_value assay_integer_value(const char *name, int64_t integer)
{
    return (assay_value){ name, ASSAY_VALUE_INTEGER, .integer = integer, .real = (double)integer };
}

assay_value assay_real_value(const char *name, double real)
{
    return isfinite(real) ? (assay_value){ name, ASSAY_VALUE_REAL, .real = real }
                          : (assay_value){ .name = name };
}

const assay_value *assay_values_find(const assay_values *values, const char *name)
{
    ASSAY_EACH (value, *values) {
        if (assay_equal(value->name, name))
            return value;
    }
    return NULL;
}

void assay_values_set(assay_arena *arena, assay_values *values, assay_value value)
{
    const assay_value *old = assay_values_find(values, value.name);

    if (old)
        values->items[old - values->items] = value;
    else
        ASSAY_APPEND(arena, *values, value);
}

double assay_values_number(const assay_values *values, const char *name)
{
    const assay_value *value = assay_values_find(values, name);

    return value ? value->real : 0;
}

const char *assay_values_text(const assay_values *values, const char *name)
{
    const assay_value *value = assay_values_find(values, name);

    return value && value->kind == ASSAY_VALUE_TEXT ? value->text : "";
}

assay_values assay_values_copy(assay_arena *arena, const assay_values *values)
{
    assay_values copy = { .count = values->count };

    if (values->items)
        copy.items = assay_arena_copy(arena, values->items, copy.count * sizeof *copy.items);
    ASSAY_EACH (value, copy) {
        assay_integers *counts = &value->counts;

        counts->items = assay_arena_copy(arena, counts->items, counts->count * sizeof(int64_t));
        counts->capacity = 0;
    }
    return copy;
}

void assay_real_text(char text[ASSAY_REAL_TEXT_SIZE], double real, int digits)
{
    char *exponent;

    assay_print_to(text, ASSAY_REAL_TEXT_SIZE, "%.*g", digits, real);
    exponent = strchr(text, 'e');
    if (exponent)
        assay_print_to(exponent, sizeof "e-308", "e%ld", strtol(exponent + 1, NULL, 10));
    else if (!strchr(text, '.'))
        stpcpy(text + strlen(text), ".0");
}

const char *assay_value_text(const assay_value *value, int digits)
{
    char real[ASSAY_REAL_TEXT_SIZE];
    assay_string counts = { 0 };

    switch (value->kind) {
    case ASSAY_VALUE_TEXT:
        return value->text;
    case ASSAY_VALUE_INTEGER:
        return assay_internf("%" PRId64, value->integer);
    case ASSAY_VALUE_REAL:
        assay_real_text(real, value->real, digits);
        return assay_intern(real);
    case ASSAY_VALUE_COUNTS:
        ASSAY_EACH_VALUE (count, value->counts)
            assay_string_join(&counts, ", ", count < 0 ? "null" : "%" PRId64, count);
        return assay_internf("[%s]", assay_string_finish(&counts));
    default:
        return "null";
    }
}
