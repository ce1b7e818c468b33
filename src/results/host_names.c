/* Gives a host that has been spelled in several ways one name: gpu01, GPU01, gpu01.lab.example. */
#include <ctype.h>

#include "common/util.h"
#include "results/db.h"

typedef struct {
    assay_arena arena;
    ASSAY_MAP(assay_tally) by_label; /* the spellings, by their first label in lower case */
    assay_tally preferred;
    ASSAY_MAP(const char *) chosen;
} spellings;

static assay_tally *spellings_like(spellings *s, const char *name)
{
    char *label = assay_arena_copy(&s->arena, name, strlen(name) + 1);

    label[strcspn(label, ".")] = '\0';
    for (char *at = label; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return ASSAY_MAP_ENSURE(&s->arena, s->by_label, label);
}

static void note(spellings *s, const char **name)
{
    if (!ASSAY_MAP_FIND(s->chosen, *name)) {
        ASSAY_MAP_ENSURE(&s->arena, s->chosen, *name);
        assay_tally_add(&s->arena, spellings_like(s, *name), *name);
    }
}

/* Whether a name could be that of two different hosts, as n1 of n1.east and n1.west. */
static bool is_ambiguous(const assay_tally *like, const char *name)
{
    const char *longest = name;

    ASSAY_EACH_VALUE (other, *like) {
        if (!assay_is_same_host(other->name, name))
            continue;
        if (!assay_is_same_host(other->name, longest))
            return true;
        longest = strlen(other->name) > strlen(longest) ? other->name : longest;
    }
    return false;
}

static bool is_better(const spellings *s, const char *name, const char *than)
{
    if (assay_tally_count(&s->preferred, name) != assay_tally_count(&s->preferred, than))
        return assay_tally_count(&s->preferred, name) > 0;
    return strlen(name) != strlen(than) ? strlen(name) < strlen(than) : strcmp(name, than) > 0;
}

static void respell(spellings *s, const char **name)
{
    const char **chosen = ASSAY_MAP_FIND(s->chosen, *name);

    if (!*chosen) {
        const assay_tally *like = spellings_like(s, *name);

        *chosen = *name;
        for (size_t i = 0; **name && i < like->count && !is_ambiguous(like, *name); i++) {
            const char *other = like->items[i]->name;

            if (assay_is_same_host(other, *name) && is_better(s, other, *chosen) &&
                !is_ambiguous(like, other))
                *chosen = assay_intern(other);
        }
    }
    *name = *chosen;
}

/* The database owns its records, and lends them to others as constants. */
static void visit_names(spellings *s, assay_db *db, void (*visit)(spellings *s, const char **name))
{
    ASSAY_EACH_VALUE (run, db->runs) {
        visit(s, &((assay_run *)run->head)->host);
        for (size_t i = 0; run->end && i < run->end->problem_details.count; i++)
            visit(s, &run->end->problem_details.items[i].host);
        ASSAY_EACH_VALUE (node, run->nodes)
            visit(s, &((assay_node *)node)->host);
        ASSAY_EACH_VALUE (entry, run->devices) {
            const char *before = entry->device->host;

            visit(s, &((assay_device *)entry->device)->host);
            if (entry->device->host != before)
                entry->hardware = assay_device_hardware(entry->device);
        }
    }
}

void assay_db_unify_hosts(assay_db *const *dbs, size_t count, const assay_texts *preferred)
{
    spellings s = { 0 };

    for (size_t i = 0; preferred && i < preferred->count; i++) {
        if (!assay_tally_count(&s.preferred, preferred->items[i]))
            assay_tally_add(&s.arena, &s.preferred, preferred->items[i]);
        note(&s, &preferred->items[i]);
    }
    for (size_t i = 0; i < count; i++)
        visit_names(&s, dbs[i], note);
    for (size_t i = 0; i < count; i++)
        visit_names(&s, dbs[i], respell);
    assay_arena_free(&s.arena);
}
