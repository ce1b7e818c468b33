#include "analysis/rank_stats.h"

#include "common/util.h"

/* A link is slow below this share of the usual speed. Each switch on a path adds latency. */
#define SLOW_RATE 0.75
#define SLOW_LATENCY 0.4

#define MANY_LINKS 10 /* of five nodes: with fewer, one slow node has half of them */

assay_rank_rate assay_rank_rate_of(const assay_result *result)
{
    return (assay_rank_rate){ result->median,
                              { result->device, result->rank },
                              { result->peer, result->peer_rank },
                              result->workload->shared_by };
}

static int ascending(const void *left, const void *right)
{
    const assay_rank_rate *a = left, *b = right;

    return a->median != b->median ? (a->median > b->median) - (a->median < b->median)
                                  : (a->near.rank > b->near.rank) - (a->near.rank < b->near.rank);
}

static int descending(const void *left, const void *right)
{
    return ascending(right, left);
}

static double median_of(const assay_rank_rates *sorted)
{
    size_t count = sorted->count;

    return (sorted->items[(count - 1) / 2].median + sorted->items[count / 2].median) / 2;
}

assay_rank_stats assay_rank_rates_sort(assay_rank_rates *rates, assay_better better)
{
    assay_rank_stats stats = { .min = HUGE_VAL, .max = -HUGE_VAL };

    ASSAY_SORT(*rates, better == ASSAY_BETTER_LOWER ? descending : ascending);
    stats.median = median_of(rates);
    ASSAY_EACH (rate, *rates) {
        stats.min = fmin(stats.min, rate->median);
        stats.max = fmax(stats.max, rate->median);
        stats.sum += rate->median;
    }
    return stats;
}

static int host_length(assay_link_end end)
{
    return (int)strcspn(end.device, "/");
}

const char *assay_link_end_name(assay_link_end end)
{
    const char *colon = strchr(end.device + host_length(end), ':');
    char rank[24] = "";

    if (end.rank >= 0)
        assay_print_to(rank, sizeof rank, " (rank %d)", end.rank);
    return assay_internf("%.*s %s%s", host_length(end), end.device, colon ? colon + 1 : "", rank);
}

/*
 * A node is the host, for a link between two hosts, and else the device. Only between ranks is it
 * known by its rank too: a copy between cards has a rank at its near end alone.
 */
static const char *node_name(assay_link_end end, assay_link_end other)
{
    if (other.rank < 0)
        end.rank = -1;
    if (strncmp(end.device, other.device, (size_t)host_length(end) + 1) == 0)
        return assay_link_end_name(end);
    return assay_internf("%.*s", host_length(end), end.device);
}

static assay_tally count_links_by_node(assay_arena *arena, const assay_rank_rates *links)
{
    assay_tally nodes = { 0 };

    ASSAY_EACH (link, *links) {
        assay_tally_add(arena, &nodes, node_name(link->near, link->far));
        assay_tally_add(arena, &nodes, node_name(link->far, link->near));
    }
    return nodes;
}

/* Returns the start of the sorted list. The usual speed of a few links is that of the fastest. */
static assay_rank_rates slow_part(const assay_rank_rates *links, assay_better better)
{
    double usual =
        links->count >= MANY_LINKS ? median_of(links) : links->items[links->count - 1].median;
    assay_rank_rates slow = { .items = links->items };

    ASSAY_EACH (link, *links) {
        bool is_slow = better == ASSAY_BETTER_LOWER ? usual / link->median < SLOW_LATENCY
                                                    : link->median / usual < SLOW_RATE;

        if (!is_slow)
            break;
        slow.count++;
    }
    return slow;
}

assay_slow_links assay_slow_links_find(assay_arena *arena, const assay_rank_rates *rates,
                                       assay_better better)
{
    assay_slow_links found = { 0 };
    assay_tally all_by_node, slow_by_node, slow_nodes = { 0 };
    assay_rank_rates slow;

    if (!rates->count || !*rates->items->far.device)
        return found;
    slow = slow_part(rates, better);
    if (!slow.count)
        return found;
    all_by_node = count_links_by_node(arena, rates);
    slow_by_node = count_links_by_node(arena, &slow);
    ASSAY_EACH_VALUE (entry, slow_by_node) {
        assay_slow_node node = { entry->name, entry->count,
                                 assay_tally_count(&all_by_node, entry->name) };

        if (node.slow_links > 1 && 2 * node.slow_links > node.links) {
            ASSAY_APPEND(arena, found.nodes, node);
            assay_tally_add(arena, &slow_nodes, node.name);
        }
    }
    ASSAY_EACH (link, slow) {
        if (!assay_tally_count(&slow_nodes, node_name(link->near, link->far)) &&
            !assay_tally_count(&slow_nodes, node_name(link->far, link->near)))
            ASSAY_APPEND(arena, found.links, *link);
    }
    return found;
}
