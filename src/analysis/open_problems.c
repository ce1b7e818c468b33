/* Finds the problems of runs that no later run of their host has cleared. */
#include "analysis/fleet.h"

/* The latest ordinary run and the latest burn, of a host or a GPU. */
typedef struct {
    const assay_db_run *of[2];
} latest_runs;

typedef struct {
    assay_arena scratch;
    ASSAY_MAP(latest_runs) hosts, hardware;
} tracker;

/* A run stands for a host if it is the latest of its kind there, or of a GPU that is still there.
 */
static assay_tally standing_hosts(tracker *t, const assay_fleet *fleet, const assay_fleet_run *run)
{
    bool burn = assay_db_run_is_burn(run->records);
    assay_tally hosts = { 0 };

    ASSAY_EACH_VALUE (host, run->hosts) {
        if (ASSAY_MAP_FIND(t->hosts, host->name)->of[burn] == run->records)
            assay_tally_add(&t->scratch, &hosts, host->name);
    }
    ASSAY_EACH_VALUE (entry, run->records->devices) {
        const assay_fleet_device *device =
            ASSAY_MAP_FIND(fleet->devices, entry->hardware, entry->device->backend);

        if (!assay_device_run_is_cpu(entry) && device->presence == ASSAY_PRESENCE_PRESENT &&
            ASSAY_MAP_FIND(t->hardware, entry->hardware)->of[burn] == run->records)
            assay_tally_add(&t->scratch, &hosts, entry->device->host);
    }
    return hosts;
}

static void add_open_problems(tracker *t, assay_fleet *fleet, const assay_fleet_run *run)
{
    assay_tally hosts = standing_hosts(t, fleet, run);
    assay_run_problem interruption = { run->records, NULL, ASSAY_BLANK(assay_problem) };

    ASSAY_EACH (problem, run->problems) {
        if (*problem->detail.host ? assay_tally_count(&hosts, problem->detail.host) : hosts.count)
            ASSAY_APPEND(&fleet->arena, fleet->open_problems, *problem);
    }
    interruption.detail.host = run->records->head->host;
    if (!run->records->end && hosts.count)
        ASSAY_APPEND(&fleet->arena, fleet->open_problems, interruption);
}

void assay_fleet_find_open_problems(assay_fleet *fleet)
{
    tracker t = { 0 };

    ASSAY_EACH_VALUE (run, fleet->runs) {
        bool burn = assay_db_run_is_burn(run->records);

        ASSAY_EACH_VALUE (host, run->hosts)
            ASSAY_MAP_ENSURE(&t.scratch, t.hosts, host->name)->of[burn] = run->records;
        ASSAY_EACH_VALUE (entry, run->records->devices)
            ASSAY_MAP_ENSURE(&t.scratch, t.hardware, entry->hardware)->of[burn] = run->records;
    }
    ASSAY_EACH_VALUE (run, fleet->runs)
        add_open_problems(&t, fleet, run);
    assay_arena_free(&t.scratch);
}

void assay_problem_notice(assay_findings *findings, const assay_run_problem *problem,
                          const char *side, bool blames)
{
    const assay_db_run *run = problem->run;

    if (problem->message)
        assay_findings_add_notice(findings, ASSAY_NOTICE_RUN, problem->detail.host,
                                  blames && run->end->exit_status == ASSAY_EXIT_FAULT,
                                  "run %s%s reported: %s", run->id, side,
                                  *problem->message ? problem->message : "a problem");
    else
        assay_findings_add_notice(findings, ASSAY_NOTICE_RUN, problem->detail.host, false,
                                  "run %s%s was interrupted, so results may be missing", run->id,
                                  side);
}
