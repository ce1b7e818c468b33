/* Reads the file of --expect-hosts: names, Slurm's ranges and nodes, and MPI's and LSF's files. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/requirements_file.h"
#include "common/file.h"
#include "common/util.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

enum {
    MAX_HOSTS = 1000000,
    MAX_NAME = 253,
    MAX_DIGITS = 9
};

/* The whole file is counted before any range is expanded, so that too many are refused at once. */
typedef struct {
    assay_arena arena;
    assay_texts patterns;
    double count;
    assay_tally names;
} host_list;

/* One part of what stands in brackets: 01-16, or 20. */
typedef struct {
    unsigned long first, last;
    int width;
} range;

/* Reads the range that follows the bracket or comma at `*at`, and moves to the one after it. */
static bool take_range(const char **at, range *r)
{
    const char *text = *at + 1;
    size_t width = strspn(text, DIGITS);
    size_t more = text[width] == '-' ? strspn(text + width + 1, DIGITS) : 0;

    r->width = (int)width;
    r->first = strtoul(text, NULL, 10);
    r->last = more ? strtoul(text + width + 1, NULL, 10) : r->first;
    *at = text + width + (more ? more + 1 : 0);
    return width && width <= MAX_DIGITS && more <= MAX_DIGITS && r->first <= r->last &&
           (**at == ',' || **at == ']');
}

static int add_pattern(host_list *list, const char *pattern, assay_err *err)
{
    const char *at = pattern + strcspn(pattern, "[]");
    size_t length = (size_t)(at - pattern);
    double count = 1;

    while (*at) {
        double choices = 0;
        bool is_open = *at == '[';
        range r;

        do {
            if (!is_open || !take_range(&at, &r))
                return assay_fail(err,
                                  "a range of hosts is not understood; write it as node[01-16,20]");
            choices += (double)(r.last - r.first + 1);
        } while (*at == ',');
        count *= choices;
        length += MAX_DIGITS + strcspn(++at, "[]");
        at += strcspn(at, "[]");
    }
    list->count += count;
    if (length > MAX_NAME || list->count > MAX_HOSTS)
        return assay_fail(
            err, "a name is too long for a host, or there are over a million; check the file");
    ASSAY_APPEND(&list->arena, list->patterns, assay_arena_format(&list->arena, "%s", pattern));
    return 0;
}

/* Adds each name that `rest` stands for, after `start`. add_pattern has checked it. */
static void expand(host_list *list, const char *start, const char *rest)
{
    int plain = (int)strcspn(rest, "[");
    const char *at = rest + plain;
    char name[MAX_NAME + 1];

    if (!*at) {
        assay_print_to(name, sizeof name, "%s%s", start, rest);
        assay_tally_add(&list->arena, &list->names, name);
        return;
    }
    for (range r; *at != ']' && take_range(&at, &r);) {
        for (; r.first <= r.last; r.first++) {
            assay_print_to(name, sizeof name, "%s%.*s%0*lu", start, plain, rest, r.width, r.first);
            expand(list, name, strchr(at, ']') + 1);
        }
    }
}

/* Up to a comma or a semicolon that is outside brackets. */
static size_t name_length(const char *text)
{
    size_t length = 0;

    for (bool inside = false; text[length] && (inside || !strchr(",;", text[length])); length++)
        inside = text[length] == '[' || (inside && text[length] != ']');
    return length;
}

/* A name may come as user@name, as name:8 with its slots, or be followed by their number. */
static int add_names(host_list *list, char *word, bool *after_name, assay_err *err)
{
    while (*word) {
        char *name = word, *colon;

        word += name_length(word);
        if (*word)
            *word++ = '\0';
        name = strrchr(name, '@') ? strrchr(name, '@') + 1 : name + strspn(name, "\"'");
        name[strcspn(name, "\"'")] = '\0';
        colon = strchr(name, ':');
        if (colon && !(strchr(colon + 1, ':') && !name[strspn(name, DIGITS "abcdefABCDEF:")]))
            *colon = '\0';
        if (!*name || (*after_name && !name[strspn(name, DIGITS)]))
            continue;
        if (add_pattern(list, name, err))
            return -1;
        *after_name |= name[strspn(name, DIGITS)] != '\0';
    }
    return 0;
}

/* Cuts the next word off. Blanks around = and within double quotes are part of it. */
static char *take_word(char **rest)
{
    char *word = *rest, *to = word, *from = word;

    for (bool quoted = false; *from; from++) {
        bool is_blank = !quoted && strchr(BLANKS, *from);

        if (is_blank && to[-1] != '=' && from[strspn(from, BLANKS)] != '=')
            break;
        quoted ^= *from == '"';
        if (!is_blank)
            *to++ = *from;
    }
    *rest = from + strspn(from, BLANKS);
    *to = '\0';
    return word;
}

static bool names_hosts(const char *key)
{
    return !strcasecmp(key, "NodeName") || !strcasecmp(key, "Nodes") ||
           !strcasecmp(key, "NodeList");
}

static int take_hosts(void *context, char *line, const char *file, size_t number, assay_err *err)
{
    host_list *list = context;
    size_t before = list->patterns.count;
    bool after_name = false, has_setting = false;

    (void)file, (void)number;
    line[strcspn(line, "#")] = '\0';
    while (*line) {
        char *word = take_word(&line), *key = strchr(word, '='), *value = key;

        if (value) {
            *value++ = '\0';
            while (key > word && !strchr(",;", key[-1]))
                key--;
            if (names_hosts(key) && (!strcasecmp(value, "DEFAULT") || !strcasecmp(value, "ALL")))
                return 0;
            if (names_hosts(key) && add_names(list, value, &after_name, err))
                return -1;
            has_setting = true;
            *key = '\0';
        }
        if (add_names(list, word, &after_name, err))
            return -1;
    }
    if (has_setting && list->patterns.count == before)
        return assay_fail(err, "this line has settings, and no host; begin it with a name, or with "
                               "NodeName=");
    return 0;
}

int assay_read_hosts(assay_requirements *requirements, const char *path, assay_err *err)
{
    host_list list = { 0 };
    int status = assay_linefile_read(path, "host file", "--expect-hosts", take_hosts, &list, err);

    if (!status && !list.patterns.count)
        status = assay_fail(err, "%s names no host; give one a line", path);
    for (size_t i = 0; i < list.patterns.count && !status; i++)
        expand(&list, "", list.patterns.items[i]);
    ASSAY_EACH_VALUE (host, list.names)
        ASSAY_APPEND(&requirements->arena, requirements->hosts, assay_intern(host->name));
    assay_arena_free(&list.arena);
    return status;
}

static bool is_address(const char *name)
{
    return assay_is_same_host(name, "localhost") || strchr(name, ':') ||
           (strchr(name, '.') && !name[strspn(name, DIGITS ".")]);
}

int assay_check_host_names(const assay_requirements *requirements, const assay_db *db,
                           assay_err *err)
{
    assay_arena arena = { 0 };
    assay_tally recorded = { 0 };
    int status = 0;

    ASSAY_EACH_VALUE (entry, db->device_runs)
        assay_tally_add(&arena, &recorded, entry->device->host);
    ASSAY_EACH_VALUE (name, requirements->hosts) {
        if (!status && is_address(name) && !assay_tally_count(&recorded, name))
            status = assay_fail(err,
                                "--expect-hosts has %s, but runs record their hosts' names and no "
                                "addresses; write the name that 'hostname' prints there",
                                name);
    }
    assay_arena_free(&arena);
    return status;
}
