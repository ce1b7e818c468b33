/* Judges cards without peer access, and a node's collective that did not run. */
#include "health/judge_node_links.h"

#include "common/util.h"
#include "health/peaks.h"
#include "health/retests.h"
#include "health/routes.h"

typedef struct {
    assay_judgement *judgement;
    assay_arena arena;
    assay_retests retests;
    ASSAY_LIST(assay_visited_result) unjoined;
    ASSAY_MAP(const assay_host_run *) joined; /* the latest run with access, by the pair's IDs */
} checker;

/* A peer that was not selected has no record, so its host stands for it. */
size_t assay_link_subjects(assay_subject about, const assay_result *result,
                           const assay_failures *failures, assay_subject subjects[2])
{
    assay_attribution found = assay_attribute(failures, result);
    size_t count = 0;

    about.run = about.device->run;
    about.host = about.device->device->host;
    do {
        const char *id = found.devices[count];

        subjects[count] = about;
        subjects[count].device = id ? ASSAY_MAP_FIND(about.run->devices, id) : NULL;
        subjects[count].peer =
            subjects[count].device && assay_equal(id, result->peer) ? result->device : result->peer;
    } while (++count < ASSAY_COUNT_OF(found.devices) && found.devices[count]);
    return count;
}

static const assay_host_run **latest_joined(checker *c, const assay_result *result)
{
    bool in_order = strcmp(result->device, result->peer) < 0;

    return ASSAY_MAP_ENSURE(&c->arena, c->joined, in_order ? result->device : result->peer,
                            in_order ? result->peer : result->device);
}

/* NVIDIA's driver gives no peer access to a slice or a vGPU, and promises none to a desktop card.
 */
static bool is_excused(const assay_device_run *entry)
{
    return entry && (assay_is_part_of_card(entry->device) ||
                     assay_model_of_record(entry->device)->is_desktop);
}

static bool lacks_access(const assay_device_run *entry, const assay_result *result)
{
    return result->peer_access == ASSAY_PEER_ACCESS_NONE && assay_route_is_nvlink(result->route) &&
           !is_excused(entry) && !is_excused(ASSAY_MAP_FIND(entry->run->devices, result->peer));
}

static bool names_collective(const assay_run *head)
{
    ASSAY_EACH_VALUE (name, head->selection.benchmarks) {
        if (assay_equal(name, "collective"))
            return true;
    }
    return false;
}

static void judge_collective(checker *c, assay_visited_result f)
{
    const assay_run *head = f.entry->run->head;

    if (head->ranks > 1 || assay_is_part_of_card(f.entry->device) ||
        !assay_result_is_cooperative(f.result) ||
        !assay_equal(f.result->workload->benchmark, "collective") ||
        assay_is_retested(&c->retests, f.run, f.result, ASSAY_RETEST_CASE_RAN))
        return;
    assay_raise(c->judgement,
                (assay_subject){ ASSAY_RULE_COLLECTIVE_UNTESTED, .run = f.entry->run,
                                 .host = f.entry->device->host, .time = f.result->time,
                                 .severity = names_collective(head) ? 0 : ASSAY_SEVERITY_WARN },
                "no collective ran on its %.0f GPUs: %s",
                assay_values_number(&f.result->workload->params, "ranks"), f.result->reason);
}

static void survey(void *context, const assay_hardware_run *run, const assay_device_run *entry,
                   const assay_result *result)
{
    checker *c = context;
    assay_visited_result f = { run, entry, result };

    if (result->peer_access == ASSAY_PEER_ACCESS_DIRECT) {
        const assay_host_run **latest = latest_joined(c, result);

        if (!*latest || assay_run_follows(run->on, *latest))
            *latest = run->on;
    } else if (lacks_access(entry, result)) {
        ASSAY_APPEND(&c->arena, c->unjoined, f);
    } else if (result->status == ASSAY_STATUS_UNSUPPORTED) {
        judge_collective(c, f);
    }
}

static void raise_unjoined(checker *c, assay_visited_result f, const assay_failures *failures)
{
    assay_subject subjects[2];
    size_t count = assay_link_subjects(
        (assay_subject){ ASSAY_RULE_NO_PEER_ACCESS, f.entry, .time = f.result->time }, f.result,
        failures, subjects);

    for (size_t i = 0; i < count; i++)
        assay_raise(c->judgement, subjects[i], "no peer access, though %s leads to %s",
                    assay_route_describe(f.result->route), subjects[i].peer);
}

void assay_judge_node_links(assay_judgement *j)
{
    checker c = { .judgement = j };
    ASSAY_MAP(assay_failures) by_run = { 0 };

    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        c.retests = (assay_retests){ &j->timeline, .hardware = hardware };
        assay_hardware_visit(hardware, survey, &c);
        assay_arena_free(&c.retests.arena);
    }
    ASSAY_EACH (f, c.unjoined)
        assay_failures_add(&c.arena,
                           ASSAY_MAP_ENSURE(&c.arena, by_run, assay_failures_key(f->entry->run)),
                           f->result);
    ASSAY_EACH (f, c.unjoined) {
        const assay_host_run *joined = *latest_joined(&c, f->result);

        if (!joined || !assay_run_follows(joined, f->run->on))
            raise_unjoined(&c, *f, ASSAY_MAP_FIND(by_run, assay_failures_key(f->entry->run)));
    }
    assay_arena_free(&c.arena);
}
