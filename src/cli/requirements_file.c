#include "cli/requirements_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/catalog.h"
#include "common/file.h"
#include "common/text.h"
#include "common/util.h"
#include "health/waivers.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define AT_LEAST (ASSAY_ABOVE | ASSAY_SAME)
#define AT_MOST (ASSAY_BELOW | ASSAY_SAME)

/* A line, taken apart. */
typedef struct {
    char *name;        /* without blanks */
    unsigned relation; /* 0 if the line is only a name */
    char *value;
    const char *number, *unit; /* the value's start, and the rest of it without blanks */
} clause;

static char *drop_blanks(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++) {
        if (!strchr(BLANKS, *from))
            *to++ = *from;
    }
    *to = '\0';
    return text;
}

static char *trim(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    for (size_t end = strlen(text); end && strchr(unwanted, text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

/* Digits joined by commas or blanks stay together, so that they are refused as a number. */
static clause parse_clause(assay_arena *arena, char *line)
{
    static const struct {
        const char *sign;
        unsigned relation;
    } signs[] = { { ">=", AT_LEAST },          { "\xe2\x89\xa5", AT_LEAST }, { "<=", AT_MOST },
                  { "\xe2\x89\xa4", AT_MOST }, { "==", ASSAY_SAME },         { "=", ASSAY_SAME },
                  { ">", ASSAY_ABOVE },        { "<", ASSAY_BELOW } };
    char *at = line + strcspn(line, "<>=\xe2"), *number;
    clause parts = { line, .value = line + strlen(line) };
    size_t length;

    for (size_t i = 0; i < ASSAY_COUNT_OF(signs) && !parts.relation; i++) {
        if (assay_starts_with(at, signs[i].sign)) {
            parts.relation = signs[i].relation;
            parts.value = trim(at + strlen(signs[i].sign), BLANKS "\"'");
            *at = '\0';
        }
    }
    drop_blanks(parts.name);
    length = strspn(parts.value, DIGITS BLANKS ".,+-eE");
    number = assay_arena_new(arena, length + 1, 1);
    parts.number = trim(memcpy(number, parts.value, length), BLANKS);
    parts.unit = drop_blanks(
        assay_arena_copy(arena, parts.value + length, strlen(parts.value + length) + 1));
    return parts;
}

static int read_number(const clause *parts, double min, double *value, assay_err *err)
{
    if (assay_real_read(parts->number, min, 1e30, value, err))
        return assay_fail(
            err, "\"%s\" is not a number%s; write it as 3000 or 97.5, without commas or blanks",
            parts->value, min > 0 ? " above 0" : "");
    if (*parts->unit != '%' && assay_number_is_ambiguous(parts->value))
        return assay_fail(err, "the point in %s could mark thousands; write %g or %g",
                          parts->number, 1000 * *value, *value);
    return 0;
}

/* Both are without a prefix. Data sheets write FLOPS, OPS and TEPS, and SHOC writes B/sec. */
static bool spells(const char *given, const char *unit)
{
    static const char *const others[][2] = { { "FLOP/s", "FLOPS" },
                                             { "OP/s", "OPS" },
                                             { "edge/s", "TEPS" },
                                             { "B/s", "B/sec" },
                                             { "B/s", "Bps" } };

    for (size_t i = 0; i < ASSAY_COUNT_OF(others); i++) {
        if (strcasecmp(unit, others[i][0]) == 0 && strcasecmp(given, others[i][1]) == 0)
            return true;
    }
    return strcasecmp(given, unit) == 0;
}

/* Whether a unit without its prefix is of bits. gb/s, all in lower case, may well be of bytes. */
static bool is_bits(const char *prefix, const char *given)
{
    static const char *const spellings[] = { "bit/s", "bits/s", "bit/sec", "bits/sec" };

    for (size_t i = 0; i < ASSAY_COUNT_OF(spellings); i++) {
        if (strcasecmp(given, spellings[i]) == 0)
            return true;
    }
    return assay_equal(given, "bps") ||
           (*given == 'b' && spells(given, "B/s") && !islower((unsigned char)*prefix));
}

/* How many of the case's unit make one of that given; 0 if it is of another kind. */
static double size_of_unit(const char *given, const assay_unit *unit)
{
    static const struct {
        const char *prefix;
        double size;
        bool latency;
    } prefixes[] = { { "", 1, true },
                     { "m", 1e-3, true },
                     { "u", 1e-6, true },
                     { "\xc2\xb5", 1e-6, true },
                     { "\xce\xbc", 1e-6, true },
                     { "n", 1e-9, true },
                     { "k", 1e3, false },
                     { "M", 1e6, false },
                     { "G", 1e9, false },
                     { "T", 1e12, false },
                     { "P", 1e15, false } };

    for (size_t i = 0; i < ASSAY_COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i].prefix);

        if (prefixes[i].latency != unit->latency ||
            strncasecmp(given, prefixes[i].prefix, length) != 0)
            continue;
        if (assay_equal(unit->name + 1, "B/s") && is_bits(given, given + length))
            return prefixes[i].size / unit->size / 8;
        if (spells(given + length, unit->name + 1))
            return prefixes[i].size / unit->size;
    }
    return 0;
}

static int add_rate(assay_requirements *requirements, const assay_choice *choice,
                    const clause *parts, double value, size_t group, assay_err *err)
{
    const assay_unit *unit = choice->bcase->unit;
    bool is_share = strcmp(parts->unit, "%") == 0;
    double size = is_share ? 0.01 : size_of_unit(parts->unit, unit);
    bool lower = unit->latency && !is_share;

    if (size == 0)
        return assay_fail(err,
                          "%s/%s is measured in %s, and \"%s\" does not fit that; give it in %s%s",
                          choice->bench->name, choice->bcase->name, unit->name, parts->unit,
                          unit->name, choice->bcase->peak ? ", or in % of the peak" : "");
    if (is_share && (!choice->bcase->peak || value > 100))
        return assay_fail(err, "%s/%s %s; give it in %s", choice->bench->name, choice->bcase->name,
                          value > 100 ? "cannot pass 100% of its peak"
                                      : "has no peak to take a % of",
                          unit->name);
    if (assay_equal(choice->bench->name, "network") && islower((unsigned char)*parts->unit) &&
        parts->unit[1] == 'b' && spells(parts->unit + 1, "B/s") &&
        !is_bits(parts->unit, parts->unit + 1))
        return assay_fail(err, "\"%s\" could be bits or bytes; write Gb/s or GB/s", parts->unit);
    if (parts->relation != (lower ? AT_MOST : AT_LEAST))
        return assay_fail(err, "%s is better in %s/%s; write %s", lower ? "lower" : "higher",
                          choice->bench->name, choice->bcase->name, lower ? "<=" : ">=");
    *ASSAY_PUSH(&requirements->arena, requirements->rates) =
        (assay_requirement){ choice->bench->name, choice->bcase->name, value * size, is_share,
                             group };
    return 0;
}

/* The loads of a burn are no cases of `assay run`, so only their full names select them. */
static int choose(char *name, assay_choices *cases, assay_err *err)
{
    const char *slash = name + strcspn(name, "/");

    if (slash != name + strlen("burn") || strncasecmp(name, "burn", strlen("burn")) != 0)
        return assay_catalog_choose(&name, 1, cases, err);
    *cases = (assay_choices){ assay_new(1, sizeof *cases->items), 0 };
    for (const assay_case *load = assay_burn_bench.cases; *slash && load->name; load++) {
        if (strcasecmp(slash + 1, load->name) == 0) {
            cases->items[cases->count++] =
                (assay_choice){ .bench = &assay_burn_bench, .bcase = load };
            return 0;
        }
    }
    return assay_fail(err,
                      "\"%s\" is nothing that a burn has; name burn/arithmetic, burn/memory, "
                      "burn/units, burn/time or burn/coverage",
                      name);
}

/* A name that selects no case may be a mistyped property. */
static int suggest_property(const char *name, assay_err *err)
{
    assay_nearest nearest = { .typed = name };

    for (const assay_property *property = assay_properties; property->name; property++)
        assay_nearest_offer(&nearest, property->name);
    if (*nearest.best && !strchr(name, '/') && !strchr(nearest.best, '/'))
        return assay_fail(err, "\"%s\" is no requirement; did you mean %s?", name, nearest.best);
    return -1;
}

/* `peer >= 300 GB/s` is about copies between two cards, and not those from the host. */
static void drop_cases_apart(assay_choices *cases)
{
    bool has_others = false;

    ASSAY_EACH (choice, *cases)
        has_others |= !choice->bcase->stands_apart;
    if (has_others)
        ASSAY_DROP(choice, *cases, choice->bcase->stands_apart);
}

static int add_rates(assay_requirements *requirements, clause *parts, assay_err *err)
{
    assay_choices cases;
    size_t group = requirements->rates.count + 1;
    double value = 0;
    int status = choose(parts->name, &cases, err);

    status = status ? suggest_property(parts->name, err) : read_number(parts, 1e-30, &value, err);
    if (!status)
        drop_cases_apart(&cases);
    for (size_t i = 0; i < cases.count && !status; i++)
        status =
            add_rate(requirements, &cases.items[i], parts, value, cases.count > 1 ? group : 0, err);
    free(cases.items);
    return status;
}

static int set_devices(assay_requirements *requirements, const clause *parts, assay_err *err)
{
    uint64_t count;

    if (!(parts->relation & ASSAY_SAME) || parts->relation & ASSAY_BELOW || *parts->unit ||
        assay_count_read(parts->number, 1, ASSAY_GI, &count, err))
        return assay_fail(err, "the count of devices must be one whole number, without commas or "
                               "blanks; write devices >= 4000");
    requirements->devices = assay_max(requirements->devices, count);
    return 0;
}

/* `words` has a blank before and after each. */
static bool is_among(const char *word, const char *words)
{
    return strcasestr(words, assay_internf(" %s ", word)) != NULL;
}

static const char *skip_word(const char *text, const char *word)
{
    text += strncasecmp(text, word, strlen(word)) == 0 ? strlen(word) : 0;
    return text + strspn(text, BLANKS);
}

/* Reads PCIe 5.0 x16, Gen5 x16, 5.0, or x16. */
static bool read_link(const char *text, assay_property_value *link)
{
    const char *at = skip_word(skip_word(text, "PCIe"), "Gen");

    if (*at >= '1' && *at <= '9') {
        link->number = *at - '0';
        at = skip_word(at + 1, ".0");
    }
    if (tolower((unsigned char)*at) == 'x') {
        at = skip_word(at, "x");
        if (!is_among(at, " 1 2 4 8 12 16 32 ") || strchr(at, ' '))
            return false;
        link->width = strtod(at, NULL);
        return true;
    }
    return !*at && !isnan(link->number);
}

static bool read_value(const clause *parts, assay_value_form form, assay_property_value *value)
{
    static const char *const units[] = {
        [ASSAY_FORM_COUNT] = "  ",         [ASSAY_FORM_QUANTITY] = "  ",
        [ASSAY_FORM_WATTS] = "  W watts ", [ASSAY_FORM_CELSIUS] = "  C \302\260C degC ",
        [ASSAY_FORM_PERCENT] = " % ",
    };
    const char *text = parts->value;
    bool is_equality = parts->relation == ASSAY_SAME;
    assay_err unused;

    switch (form) {
    case ASSAY_FORM_NAME:
        value->text = assay_intern(text);
        return is_equality;
    case ASSAY_FORM_VERSION:
        value->text = assay_intern(text);
        return text[strspn(text, ASSAY_VERSION_CHARACTERS)] ? is_equality && !strpbrk(text, ",;")
                                                            : *text != '.';
    case ASSAY_FORM_SWITCH:
        value->text = is_among(text, " on enabled yes true ") ? "on" : "off";
        return is_equality && is_among(text, " on enabled yes true off disabled no false ");
    case ASSAY_FORM_LINK:
        return read_link(text, value);
    case ASSAY_FORM_SECONDS:
        return *parts->unit && assay_time_read(text, &value->number, &unused) == 0;
    default:
        return is_among(parts->unit, units[form]) &&
               read_number(parts, 0, &value->number, &unused) == 0 &&
               ((form != ASSAY_FORM_COUNT && form != ASSAY_FORM_QUANTITY) ||
                value->number == floor(value->number)) &&
               (form != ASSAY_FORM_PERCENT || value->number <= 100);
    }
}

/* A line that a good device would miss, as temperature >= 85 C, is a slip of the pen. */
static bool points_right_way(const assay_property *property, unsigned relation)
{
    if (property->form == ASSAY_FORM_SECONDS || property->form == ASSAY_FORM_PERCENT)
        return relation & ASSAY_ABOVE;
    if (property->form == ASSAY_FORM_CELSIUS)
        return relation & ASSAY_BELOW;
    return property->form != ASSAY_FORM_COUNT || !(relation & ASSAY_ABOVE);
}

static int add_condition(assay_requirements *requirements, const assay_property *property,
                         const clause *parts, assay_err *err)
{
    assay_condition condition = { property, parts->relation, { "", NAN, NAN } };

    if (!*parts->value || !points_right_way(property, parts->relation) ||
        !read_value(parts, property->form, &condition.value))
        return assay_fail(err, "this requirement on %s is not understood; write it as %s %s",
                          property->name, property->name, property->example);
    ASSAY_APPEND(&requirements->arena, requirements->conditions, condition);
    return 0;
}

/* Returns the name in lower case, and with hyphens for underscores. */
static const char *keyword_of(assay_arena *arena, const char *name)
{
    char *keyword = assay_arena_copy(arena, name, strlen(name) + 1);

    for (char *at = keyword; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    return keyword;
}

static int forbid(assay_requirements *requirements, const char *code, assay_err *err)
{
    assay_rule_id rule;

    if (assay_read_alert_code(code, &rule, err))
        return -1;
    ASSAY_APPEND(&requirements->arena, requirements->forbidden, rule);
    return 0;
}

static int take_requirement(void *context, char *line, const char *file, size_t number,
                            assay_err *err)
{
    assay_requirements *requirements = context;
    bool is_absence = strncasecmp(line, "no", 2) == 0 && line[2] && strchr(BLANKS, line[2]);
    const char *keyword;
    clause parts;

    (void)file, (void)number;
    line[strcspn(line, "#")] = '\0';
    parts = parse_clause(&requirements->arena, line);
    keyword = keyword_of(&requirements->arena, parts.name);
    if (is_absence && !parts.relation)
        return forbid(requirements, keyword + 2, err);
    if (assay_property_named(keyword))
        return add_condition(requirements, assay_property_named(keyword), &parts, err);
    if (assay_rule_named(keyword) < ASSAY_RULE_COUNT)
        return parts.relation & ASSAY_ABOVE || !assay_equal(parts.value, "0")
                   ? assay_fail(err, "an alert can only be forbidden; write no %s", keyword)
                   : forbid(requirements, keyword, err);
    if (assay_equal(keyword, "uniform")) {
        requirements->uniform = true;
        return !parts.relation || is_among(parts.value, " on yes true ")
                   ? 0
                   : assay_fail(err, "uniform takes no value; write it alone, or leave it out");
    }
    if (!*keyword || !*parts.value)
        return assay_fail(err, "this is not a name, then >=, <= or =, then a value; write "
                               "memory/triad >= 3000 GB/s, ecc = on, uniform or no xid-benign");
    if (assay_equal(keyword, "devices"))
        return set_devices(requirements, &parts, err);
    return add_rates(requirements, &parts, err);
}

int assay_read_requirements(assay_requirements *requirements, const char *path, assay_err *err)
{
    if (assay_linefile_read(path, "file of requirements", "--require", take_requirement,
                            requirements, err))
        return -1;
    if (!requirements->rates.count && !requirements->conditions.count &&
        !requirements->forbidden.count && !requirements->uniform && !requirements->devices)
        return assay_fail(
            err, "%s has no requirement; give one a line, such as memory/triad >= 3000 GB/s", path);
    return 0;
}
