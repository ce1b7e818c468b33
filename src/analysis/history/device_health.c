#include "analysis/history/device_health.h"

#include "common/util.h"

/* A database of this run alone has no later run that could clear an alert. */
static void judge_alone(assay_past_alerts *past, const assay_db_run *run)
{
    assay_db_run *only = (assay_db_run *)run;
    const assay_db *db = &(assay_db){ .runs = { .items = &only, .count = 1 } };
    assay_judgement judgement = { .policy = { past->strict, .is_excerpt = true } };

    assay_judge(&judgement, &db, 1);
    ASSAY_EACH_VALUE (alert, judgement.alerts) {
        assay_alert_group *group = ASSAY_MAP_ENSURE(&past->arena, past->alerts, run->id,
                                                    *alert->device ? alert->device : alert->host);

        ASSAY_APPEND(&past->arena, *group,
                     assay_as_alert(assay_record_copy(&past->arena, &alert->base, 0)));
    }
    assay_arena_free(&judgement.arena);
}

/* The latest episode of one code: its index, and the last run that it has. */
typedef struct {
    size_t index;
    const assay_hardware_run *run;
} episode_end;

typedef struct {
    assay_arena *arena, scratch;
    assay_tracked *tracked;
    ASSAY_MAP(episode_end) ends; /* by code */
} tracker;

static void add_to_episode(tracker *t, const assay_hardware_run *run, const assay_alert *alert)
{
    episode_end *end = ASSAY_MAP_ENSURE(&t->scratch, t->ends, alert->code);
    assay_episode *episode;

    if (!end->run || end->run + 1 < run) {
        *end = (episode_end){ .index = t->tracked->episodes.count };
        ASSAY_APPEND(t->arena, t->tracked->episodes,
                     (assay_episode){ alert->code, alert->severity, .first = alert->time });
    }
    episode = &t->tracked->episodes.items[end->index];
    episode->last = alert->time;
    episode->runs += end->run != run;
    end->run = run;
    if (alert->severity <= episode->severity) {
        episode->severity = alert->severity;
        episode->measured_in = run->on->run->id;
        episode->text = alert->text;
    }
}

/* `about` is a device's ID or a host's name. */
static void add_alerts(tracker *t, const assay_past_alerts *past, const assay_hardware_run *run,
                       const char *about)
{
    const assay_alert_group *group = ASSAY_MAP_FIND(past->alerts, run->on->run->id, about);

    for (size_t i = 0; group && i < group->count; i++)
        add_to_episode(t, run, group->items[i]);
}

void assay_track_alerts(assay_arena *arena, assay_tracked *tracked, const assay_hardware *hardware,
                        assay_past_alerts *past)
{
    tracker t = { arena, .tracked = tracked };

    ASSAY_EACH (run, hardware->runs) {
        if (assay_tally_add(&past->arena, &past->judged, run->on->run->id) == 1)
            judge_alone(past, run->on->run);
        ASSAY_EACH_VALUE (entry, run->entries)
            add_alerts(&t, past, run, entry->device->id);
        add_alerts(&t, past, run, run->on->host->name);
    }
    assay_arena_free(&t.scratch);
}

static void add_temperature(assay_health_point *point, double temperature_c)
{
    if (temperature_c > 0)
        point->temperature_c = fmax(point->temperature_c, temperature_c);
}

/* Ranks and back ends that share a GPU each read the same counters and events. */
static void add_reading(assay_arena *arena, assay_health_point *point, const assay_health *health)
{
    for (size_t i = 0; i < ASSAY_COUNTERS; i++) {
        if (health->counts.of[i] > point->counts.of[i])
            point->counts.of[i] = health->counts.of[i];
        if (health->growth.of[i] > 0 && health->growth.of[i] > point->growth.of[i])
            point->growth.of[i] = health->growth.of[i];
    }
    ASSAY_EACH_VALUE (xid, health->events.xids) {
        bool is_new = true;

        ASSAY_EACH_VALUE (known, point->xids)
            is_new &= known != xid;
        if (is_new)
            ASSAY_APPEND(arena, point->xids, xid);
    }
}

/* Counters grow under other users' work too. `latest` has each one's last known count. */
static void add_growth_between_runs(assay_health_point *point, assay_counters *latest)
{
    for (size_t i = 0; i < ASSAY_COUNTERS; i++) {
        int64_t count = point->counts.of[i];

        if (latest->of[i] >= 0 && count > latest->of[i] &&
            count - latest->of[i] > point->growth.of[i])
            point->growth.of[i] = count - latest->of[i];
        if (count >= 0)
            latest->of[i] = count;
    }
}

static bool has_errors(const assay_health_point *point)
{
    bool grew = false;

    for (size_t i = 0; i < ASSAY_COUNTERS; i++)
        grew |= point->growth.of[i] > 0;
    return grew || point->xids.count;
}

void assay_track_health(assay_arena *arena, assay_tracked *tracked, const assay_hardware *hardware,
                        bool in_full)
{
    assay_counters latest = ASSAY_BLANK(assay_counters);

    ASSAY_EACH (run, hardware->runs) {
        assay_health_point point = ASSAY_BLANK(assay_health_point);
        size_t readings = 0;

        point.time = run->on->run->started;
        point.measured_in = run->on->run->id;
        ASSAY_EACH_VALUE (entry, run->entries) {
            ASSAY_EACH_VALUE (result, entry->results)
                add_temperature(&point, result->sensors.temperature_c);
            ASSAY_EACH_VALUE (round, entry->rounds)
                add_temperature(&point, round->sensors.temperature_c);
            ASSAY_EACH_VALUE (burn, entry->burns)
                add_temperature(&point, burn->peak_temperature_c);
            ASSAY_EACH_VALUE (health, entry->healths)
                add_reading(arena, &point, health);
            readings += entry->healths.count;
        }
        add_growth_between_runs(&point, &latest);
        if (in_full ? readings || point.temperature_c > 0 : has_errors(&point))
            ASSAY_APPEND(arena, tracked->health, point);
    }
}
