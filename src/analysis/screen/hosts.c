/* Checks that each expected host has reported, and that no host's runs are stale. */
#include <ctype.h>
#include <math.h>

#include "analysis/screen/private.h"
#include "common/util.h"

#define STALE_DAYS 30
#define DAY_S 86400

typedef ASSAY_MAP(assay_texts) host_set; /* by the name's first label, in lower case */

static assay_texts *hosts_like(assay_arena *arena, host_set *set, const char *host)
{
    char label[64];

    assay_print_to(label, sizeof label, "%.*s", (int)strcspn(host, "."), host);
    for (char *at = label; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return ASSAY_MAP_ENSURE(arena, *set, label);
}

static bool has_host(assay_arena *arena, host_set *set, const char *host)
{
    const assay_texts *like = hosts_like(arena, set, host);

    ASSAY_EACH_VALUE (name, *like) {
        if (assay_is_same_host(name, host))
            return true;
    }
    return false;
}

static void add_host(assay_arena *arena, host_set *set, const char *host)
{
    assay_texts *like = hosts_like(arena, set, host);

    if (!like->count || !assay_equal(like->items[like->count - 1], host))
        ASSAY_APPEND(arena, *like, host);
}

/* Returns the host's latest run whose time can be believed, or else its earliest. */
static const assay_db_run *latest_run(const assay_host *host)
{
    size_t i = host->runs.count - 1;

    while (i && host->runs.items[i]->clock_ahead)
        i--;
    return host->runs.items[i]->run;
}

static void find_stale(assay_screening *s, assay_arena *arena, host_set *expected)
{
    assay_reals times = { 0 };

    ASSAY_EACH_VALUE (host, s->timeline->hosts) {
        double time_s = assay_time_seconds(latest_run(host)->started);

        if (!isnan(time_s) && !host->runs.items[0]->clock_ahead)
            ASSAY_APPEND(arena, times, time_s);
    }
    if (!times.count)
        return;
    assay_sort_reals(times.items, times.count);
    ASSAY_EACH_VALUE (host, s->timeline->hosts) {
        const assay_db_run *run = latest_run(host);
        double days = (times.items[times.count / 2] - assay_time_seconds(run->started)) / DAY_S;

        if (days > STALE_DAYS)
            assay_screen_add(s,
                             (assay_subject){ ASSAY_RULE_STALE_RUN, .run = run, .host = host->name,
                                              .severity = has_host(arena, expected, host->name)
                                                              ? 0
                                                              : ASSAY_SEVERITY_WARN },
                             "its latest run is of %.10s, %.0f days older than that of most hosts",
                             run->started, days);
    }
}

/* A host that has only ever been asked for its CPU may well have GPUs. */
static void add_missing(assay_screening *s, const char *name, bool has_reported)
{
    const assay_host *host = ASSAY_MAP_FIND(s->timeline->hosts, name);
    bool would_have_found = !host;

    for (size_t i = 0; host && i < host->runs.count; i++)
        would_have_found |= host->runs.items[i]->all_gpus;
    if (!has_reported && assay_has_unreadable_file(s->db, name))
        assay_screen_add(s, (assay_subject){ ASSAY_RULE_NOT_JUDGED, .host = name },
                         "%s has a file, which cannot be read", name);
    else if (would_have_found)
        assay_screen_add(s, (assay_subject){ ASSAY_RULE_HOST_MISSING, .host = name }, "%s %s", name,
                         has_reported ? "has reported, but has no GPU now"
                                      : "never reported a device");
    else
        assay_screen_add(s, (assay_subject){ ASSAY_RULE_NOT_JUDGED, .host = name },
                         "%s has reported, but no run there has looked for all GPUs", name);
}

void assay_screen_hosts(assay_screening *s, const assay_counted_devices *devices,
                        const assay_texts *expected)
{
    assay_arena arena = { 0 };
    host_set reported = { 0 }, counted = { 0 }, asked = { 0 };
    size_t count = 0, met = 0;

    ASSAY_EACH_VALUE (entry, s->db->device_runs)
        add_host(&arena, &reported, entry->device->host);
    ASSAY_EACH_VALUE (device, *devices)
        add_host(&arena, &counted, (*device)->record->host);
    ASSAY_EACH_VALUE (host, *expected) {
        if (has_host(&arena, &asked, host))
            continue;
        add_host(&arena, &asked, host);
        count++;
        if (has_host(&arena, &counted, host))
            met++;
        else
            add_missing(s, host, has_host(&arena, &reported, host));
    }
    if (count)
        assay_screen_add_term(s, "each expected host reports", count, met);
    find_stale(s, &arena, &asked);
    assay_arena_free(&arena);
}
