#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/catalog.h"
#include "cli/requirements_file.h"
#include "common/util.h"

#define EXAMPLES "write memory/triad >= 3000 GB/s, flops/fp64 >= 95%%, or devices >= 4000"

/* A line, taken apart. */
typedef struct {
    char *name, *number;
    const char *unit;
    char relation; /* >, < or = */
} clause;

static void drop_blanks_and_comment(char *line)
{
    for (const char *from = line; *from && *from != '#'; from++) {
        if (*from != ' ' && *from != '\t')
            *line++ = *from;
    }
    *line = '\0';
}

/* `number` is to free(). Digits joined by commas stay together, for a message about those. */
static int parse_clause(char *line, clause *parts, assay_err *err)
{
    static const struct {
        const char *sign;
        char relation;
    } signs[] = { { ">=", '>' },           { "\xe2\x89\xa5", '>' }, { "<=", '<' },
                  { "\xe2\x89\xa4", '<' }, { "==", '=' },           { "=", '=' } };
    char *at = line + strcspn(line, "<>=\xe2");
    size_t length;

    for (size_t i = 0; i < ASSAY_COUNT_OF(signs); i++) {
        const char *rest = at + strlen(signs[i].sign);

        if (at == line || strncmp(at, signs[i].sign, strlen(signs[i].sign)) != 0)
            continue;
        length = strspn(rest, "0123456789.,+-eE");
        if (!length)
            break;
        *at = '\0';
        *parts = (clause){ line, assay_format("%.*s", (int)length, rest), rest + length,
                           signs[i].relation };
        return 0;
    }
    return assay_fail(err, "this is not a name, then >= or <=, then a number; " EXAMPLES);
}

/* Both are without a prefix. Data sheets write FLOPS, OPS and TEPS, and SHOC writes B/sec. */
static bool spells(const char *given, const char *unit)
{
    static const char *const others[][2] = {
        { "FLOP/s", "FLOPS" }, { "OP/s", "OPS" }, { "edge/s", "TEPS" }, { "B/s", "B/sec" }
    };

    for (size_t i = 0; i < ASSAY_COUNT_OF(others); i++) {
        if (strcasecmp(unit, others[i][0]) == 0 && strcasecmp(given, others[i][1]) == 0)
            return true;
    }
    return strcasecmp(given, unit) == 0;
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

        if (prefixes[i].latency == unit->latency &&
            strncasecmp(given, prefixes[i].prefix, length) == 0 &&
            spells(given + length, unit->name + 1))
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
    char wanted = unit->latency && !is_share ? '<' : '>';

    if (size == 0)
        return assay_fail(err,
                          "%s/%s is measured in %s, and \"%s\" does not fit that; give it in %s%s",
                          choice->bench->name, choice->bcase->name, unit->name, parts->unit,
                          unit->name, choice->bcase->peak ? ", or in % of the limit" : "");
    if (is_share && (!choice->bcase->peak || value > 100))
        return assay_fail(err, "%s/%s %s; give it in %s", choice->bench->name, choice->bcase->name,
                          value > 100 ? "cannot pass 100% of its limit"
                                      : "has no hardware limit to take a % of",
                          unit->name);
    if (parts->relation != wanted)
        return assay_fail(err,
                          "%s is better in %s/%s; write %c=", wanted == '<' ? "lower" : "higher",
                          choice->bench->name, choice->bcase->name, wanted);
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
            cases->items[cases->count++] = (assay_choice){ &assay_burn_bench, load };
            return 0;
        }
    }
    return assay_fail(err, "\"%s\" is no load of a burn; name burn/arithmetic or burn/memory",
                      name);
}

static int add_rates(assay_requirements *requirements, clause *parts, assay_err *err)
{
    assay_choices cases;
    size_t group = requirements->rates.count + 1;
    double value = 0;
    int status = choose(parts->name, &cases, err);

    if (!status && assay_real_read(parts->number, 1e-30, 1e30, &value, err))
        status = assay_fail(
            err, "\"%s\" is not a number above 0; write it as 3000 or 97.5, without commas",
            parts->number);
    if (!status && *parts->unit != '%' &&
        assay_number_is_ambiguous(parts->unit - strlen(parts->number)))
        status = assay_fail(err, "the point in %s could mark thousands; write %g or %g",
                            parts->number, 1000 * value, value);
    for (size_t i = 0; i < cases.count && !status; i++)
        status =
            add_rate(requirements, &cases.items[i], parts, value, cases.count > 1 ? group : 0, err);
    free(cases.items);
    return status;
}

static int set_devices(assay_requirements *requirements, const clause *parts, assay_err *err)
{
    uint64_t count;

    if (parts->relation == '<' || *parts->unit ||
        assay_count_read(parts->number, 1, ASSAY_GI, &count, err))
        return assay_fail(
            err,
            "the count of devices must be a whole number, without commas; write devices >= 4000");
    requirements->devices = assay_max(requirements->devices, count);
    return 0;
}

int assay_take_requirement(void *context, char *line, const char *file, size_t number,
                           assay_err *err)
{
    clause parts;
    int status;

    (void)file, (void)number;
    drop_blanks_and_comment(line);
    if (parse_clause(line, &parts, err))
        return -1;
    status = strcasecmp(parts.name, "devices") == 0 ? set_devices(context, &parts, err)
                                                    : add_rates(context, &parts, err);
    free(parts.number);
    return status;
}
