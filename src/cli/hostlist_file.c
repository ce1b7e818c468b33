/* Reads the file of --expect-hosts: names, Slurm's ranges, and MPI's host files. */
#include <stdlib.h>
#include <string.h>

#include "cli/requirements_file.h"
#include "common/util.h"

enum {
    MAX_HOSTS = 1000000,
    MAX_NAME = 253,
    MAX_DIGITS = 9
};

static int bad_range(assay_err *err)
{
    return assay_fail(err, "a range of hosts is not understood; write it as node[01-16,20]");
}

/* Adds each name that `rest` stands for, after `start`. `budget` bounds the work. */
static int expand(assay_requirements *requirements, const char *start, const char *rest,
                  size_t *budget, assay_err *err)
{
    size_t plain = strcspn(rest, "[]");
    const char *at = rest + plain, *close = strchr(at, ']');
    char name[MAX_NAME + MAX_DIGITS + 1];

    if (strlen(start) + plain > MAX_NAME || !(*budget)-- || requirements->hosts.count > MAX_HOSTS)
        return assay_fail(
            err, "a name is too long for a host, or there are over a million; check the file");
    if (!*at) {
        assay_print_to(name, sizeof name, "%s%s", start, rest);
        assay_tally_add(&requirements->arena, &requirements->hosts, name);
        return 0;
    }
    if (*at != '[' || !close)
        return bad_range(err);
    while (at++ != close) {
        size_t width = strspn(at, "0123456789"),
               more = at[width] == '-' ? strspn(at + width + 1, "0123456789") : 0;
        unsigned long first = strtoul(at, NULL, 10),
                      last = more ? strtoul(at + width + 1, NULL, 10) : first;

        at += width + (more ? more + 1 : 0);
        if (!width || width > MAX_DIGITS || more > MAX_DIGITS || last < first ||
            (*at != ',' && at != close))
            return bad_range(err);
        for (; first <= last; first++) {
            assay_print_to(name, sizeof name, "%s%.*s%0*lu", start, (int)plain, rest, (int)width,
                           first);
            if (expand(requirements, name, close + 1, budget, err))
                return -1;
        }
    }
    return 0;
}

/* Up to a blank, or a comma that is outside brackets. */
static size_t word_length(const char *text)
{
    size_t length = 0;

    for (bool inside = false; text[length] && !strchr(inside ? " \t" : " \t,;", text[length]);
         length++)
        inside = text[length] == '[' || (inside && text[length] != ']');
    return length;
}

/* A host file of MPI's has slots=8 after a name, or :8 joined to it. */
int assay_take_hosts(void *context, char *line, const char *file, size_t number, assay_err *err)
{
    size_t budget = 2 * (size_t)MAX_HOSTS;
    int status = 0;

    (void)file, (void)number;
    line[strcspn(line, "#")] = '\0';
    for (line += strspn(line, " \t,;"); *line && !status; line += strspn(line, " \t,;")) {
        char *word = assay_format("%.*s", (int)word_length(line), line),
             *name = word + strspn(word, "\"'");

        line += strlen(word);
        name[strcspn(name, ":\"'")] = '\0';
        if (*name && !strchr(name, '='))
            status = expand(context, "", name, &budget, err);
        free(word);
    }
    return status;
}
