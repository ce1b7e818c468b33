#include "output/text/rank_stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "output/text/details.h"
#include "results/json.h"

/* A link is slow below this share of the usual speed. Each switch on a path adds latency. */
#define SLOW_RATE 0.75
#define SLOW_LATENCY 0.4

enum {
    MANY_LINKS = 10, /* of five nodes: with fewer, one slow node has half of them */
    MAX_NAMED = 20
};

void assay_rank_stats_add(assay_rank_stats *spread, assay_entry entry)
{
    spread->entries = assay_grow(spread->entries, spread->count, sizeof entry);
    spread->entries[spread->count++] = entry;
}

static int ascending(const void *left, const void *right)
{
    const assay_entry *a = left, *b = right;

    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : (a->near.rank > b->near.rank) - (a->near.rank < b->near.rank);
}

static int descending(const void *left, const void *right)
{
    return ascending(right, left);
}

static double median_of(const assay_rank_stats *spread)
{
    return (spread->entries[(spread->count - 1) / 2].value +
            spread->entries[spread->count / 2].value) /
           2;
}

assay_span assay_rank_stats_sort(assay_rank_stats *spread)
{
    assay_span span = { NAN, NAN, NAN, NAN };

    if (!spread->count)
        return span;
    qsort(spread->entries, spread->count, sizeof *spread->entries,
          spread->latency ? descending : ascending);
    span = (assay_span){ HUGE_VAL, median_of(spread), -HUGE_VAL, 0 };
    for (size_t i = 0; i < spread->count; i++) {
        span.least = fmin(span.least, spread->entries[i].value);
        span.most = fmax(span.most, spread->entries[i].value);
        span.sum += spread->entries[i].value;
    }
    return span;
}

static int host_length(assay_link_end end)
{
    return (int)strcspn(end.device, "/");
}

/* To free(): the host, the ID and the rank. */
static char *name_of(assay_link_end end)
{
    const char *colon = strchr(end.device + host_length(end), ':');
    char rank[24] = "";

    if (end.rank >= 0)
        assay_print_to(rank, sizeof rank, " (rank %d)", end.rank);
    return assay_format("%.*s %s%s", host_length(end), end.device, colon ? colon + 1 : "", rank);
}

static void write_entry(const assay_rank_stats *spread, const assay_entry *entry, const char *label,
                        FILE *out)
{
    char *near = name_of(entry->near), *far = entry->far.device ? name_of(entry->far) : NULL;
    char shared[40] = "", *text;

    if (entry->shared_by > 1 && !far)
        assay_print_to(shared, sizeof shared, ", shared by %u ranks", entry->shared_by);
    text = assay_format("%s%s%s%s%s: %s %s", label, near, far ? " to " : "", far ? far : "", shared,
                        assay_prose_figure(entry->value).text, spread->unit);
    assay_prose_row(out, text);
    free(text);
    free(far);
    free(near);
}

void assay_rank_stats_write(const assay_rank_stats *spread, size_t count, FILE *out)
{
    for (size_t i = 0; i < assay_min(count, spread->count); i++)
        write_entry(spread, &spread->entries[i], i ? "" : "slowest: ", out);
}

/*
 * To free(): the node of a link between two, and else the device. Only between ranks is it known by
 * its rank too: a copy between cards has a rank at its near end alone.
 */
static char *station_of(assay_link_end end, assay_link_end other)
{
    if (other.rank < 0)
        end.rank = -1;
    if (strncmp(end.device, other.device, (size_t)host_length(end) + 1) == 0)
        return name_of(end);
    return assay_format("%.*s", host_length(end), end.device);
}

/* Adds to the count of each end of the entry, and gives the larger; `step` may be 0. */
static json_int_t tally(json_t *counts, const assay_entry *entry, int step)
{
    char *names[] = { station_of(entry->near, entry->far), station_of(entry->far, entry->near) };
    json_int_t most = 0;

    for (int i = 0; i < 2; i++) {
        json_int_t count = json_integer_value(json_object_get(counts, names[i])) + step;

        if (step)
            json_object_set_new_nocheck(counts, names[i], json_integer(count));
        most = count > most ? count : most;
        free(names[i]);
    }
    return most;
}

static size_t count_slow(const assay_rank_stats *spread, double usual)
{
    size_t slow = 0;

    while (slow < spread->count &&
           (spread->latency ? usual / spread->entries[slow].value < SLOW_LATENCY
                            : spread->entries[slow].value / usual < SLOW_RATE))
        slow++;
    return slow;
}

/* Leaves in `slow` only the stations that it names: those with several slow links, and most. */
static void name_stations(json_t *slow, const json_t *all, FILE *out)
{
    const json_t *count;
    const char *name;
    void *next;

    json_object_foreach_safe (slow, next, name, count) {
        double links = assay_record_number(all, name), bad = json_number_value(count);
        char *text =
            assay_format("SLOW NODE %s: %.0f of its %.0f links are slow", name, bad, links);

        if (bad > 1 && bad > links / 2)
            assay_prose_row(out, text);
        else
            json_object_del(slow, name);
        free(text);
    }
}

void assay_rank_stats_name_slow(const assay_rank_stats *spread, FILE *out)
{
    json_t *all = json_object(), *stations = json_object();
    size_t slow = 0, named = 0;
    char more[64];

    if (spread->count && spread->entries->far.device)
        slow = count_slow(spread, spread->count >= MANY_LINKS
                                      ? median_of(spread)
                                      : spread->entries[spread->count - 1].value);
    for (size_t i = 0; slow && i < spread->count; i++)
        tally(all, &spread->entries[i], 1);
    for (size_t i = 0; i < slow; i++)
        tally(stations, &spread->entries[i], 1);
    name_stations(stations, all, out);
    for (size_t i = 0; i < slow; i++) {
        if (!tally(stations, &spread->entries[i], 0) && named++ < MAX_NAMED)
            write_entry(spread, &spread->entries[i], "SLOW LINK ", out);
    }
    if (named > MAX_NAMED) {
        assay_print_to(more, sizeof more, "and %zu more slow links", named - MAX_NAMED);
        assay_prose_row(out, more);
    }
    json_decref(stations);
    json_decref(all);
}
