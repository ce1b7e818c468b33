#include "results/db.h"

#include <math.h>
#include <string.h>

const char *assay_record_device(const assay_record *record)
{
    switch (record->kind) {
    case ASSAY_RECORD_DEVICE:
        return ((const assay_device *)record)->id;
    case ASSAY_RECORD_RESULT:
        return ((const assay_result *)record)->device;
    case ASSAY_RECORD_HEALTH:
        return ((const assay_health *)record)->device;
    case ASSAY_RECORD_ROUND:
        return ((const assay_round *)record)->device;
    case ASSAY_RECORD_BURN:
        return ((const assay_burn *)record)->device;
    default:
        return NULL;
    }
}

static assay_db_run *enter_run(assay_db *db, const assay_record *record)
{
    static size_t sequence;
    assay_db_run *run = ASSAY_MAP_ENSURE(&db->arena, db->runs, record->run);

    if (!run->head) {
        assay_run *head = ASSAY_NEW(&db->arena, assay_run);

        head->base.run = record->run;
        *run = (assay_db_run){ record->run,           head,
                               .started = "",         .index = db->runs.count - 1,
                               .file = db->log.files, .sequence = sequence++ };
    }
    return run;
}

static void set_device(assay_device_run *entry, const assay_device *device)
{
    entry->device = device;
    entry->hardware = assay_device_hardware(device);
}

/* `device` is the record that describes it, or NULL if a placeholder must do for now. */
static assay_device_run *enter_device(assay_db *db, assay_db_run *run, const char *id,
                                      const assay_device *device)
{
    assay_device_run *entry = ASSAY_MAP_ENSURE(&db->arena, run->devices, id);

    if (!entry->run) {
        *entry = (assay_device_run){ run, .index = db->device_runs.count };
        ASSAY_APPEND(&db->arena, db->device_runs, entry);
    }
    if (device && !entry->described) {
        entry->described = true;
        set_device(entry, device);
    } else if (!entry->device) {
        assay_device *placeholder = ASSAY_NEW(&db->arena, assay_device);

        placeholder->base.run = run->id;
        placeholder->id = id;
        assay_device_complete(placeholder);
        set_device(entry, placeholder);
    }
    return entry;
}

/* `original` has the detail that the copy may lack. */
static void add_to_device(assay_db *db, assay_db_run *run, const assay_record *record,
                          const assay_record *original)
{
    const assay_round *round = assay_as_round(record);
    assay_device_run *entry =
        enter_device(db, run, assay_record_device(record), assay_as_device(record));
    const assay_result *result = assay_as_result(record);

    if (result) {
        ASSAY_APPEND(&db->arena, entry->results, result);
        run->started = *run->started ? run->started : result->time;
        entry->measured++;
        entry->passed += result->status == ASSAY_STATUS_PASSED;
        entry->load_s +=
            entry->rounds.count ? 0 : assay_result_timed_seconds(assay_as_result(original));
    } else if (record->kind == ASSAY_RECORD_HEALTH) {
        ASSAY_APPEND(&db->arena, entry->healths, assay_as_health(record));
    } else if (round) {
        ASSAY_APPEND(&db->arena, entry->rounds, round);
        entry->measured++;
        entry->passed += round->status == ASSAY_STATUS_PASSED;
        entry->load_s = fmax(entry->load_s, round->elapsed_seconds);
    } else if (record->kind == ASSAY_RECORD_BURN) {
        ASSAY_APPEND(&db->arena, entry->burns, assay_as_burn(record));
        entry->load_s = fmax(entry->load_s, assay_as_burn(record)->elapsed_seconds);
    }
}

/* Release 1.0 recorded --parallel only in the run's command. */
static void inherit_schedule(assay_result *result, const assay_run *head)
{
    assay_workload workload = *result->workload;

    if (workload.parallel || head->schedule != ASSAY_SCHEDULE_PARALLEL || head->burn_seconds > 0)
        return;
    workload.parallel = true;
    result->workload = assay_workload_intern(&workload);
}

/* A check learns only from its reading whether it saw every GPU. It asks no back end. */
static void add_node(assay_db *db, assay_db_run *run, const assay_node *node)
{
    assay_run_selection *selection = &((assay_run *)run->head)->selection;

    ASSAY_APPEND(&db->arena, run->nodes, node);
    if (!node->check)
        return;
    run->is_check = true;
    selection->devices = node->all_gpus ? ASSAY_SCOPE_ALL : ASSAY_SCOPE_SOME;
    selection->backends = ASSAY_SCOPE_SOME;
}

const assay_record *assay_db_add_parts(assay_db *db, const assay_record *record, unsigned parts)
{
    const assay_result *result = assay_as_result(record);
    const assay_record *copy = assay_record_copy(
        &db->arena, record,
        parts | (result && assay_status_is_failure(result->status) ? ASSAY_WITH_DETAILS : 0));
    assay_db_run *run = enter_run(db, copy);

    if (result)
        inherit_schedule((assay_result *)copy, run->head);
    if (copy->kind == ASSAY_RECORD_RUN) {
        run->head = (const assay_run *)copy;
        run->has_head = true;
        run->is_strict |= run->head->strict;
        run->started = *run->head->started ? run->head->started : run->started;
    } else if (copy->kind == ASSAY_RECORD_END) {
        run->end = (const assay_end *)copy;
        ASSAY_EACH (problem, run->end->problem_details)
            run->is_strict |= strcmp(problem->code, "slow") == 0;
    } else if (copy->kind == ASSAY_RECORD_DEVICE) {
        ASSAY_APPEND(&db->arena, run->device_records, copy);
    } else {
        ASSAY_APPEND(&db->arena, run->body, copy);
    }
    if (assay_as_node(copy))
        add_node(db, run, assay_as_node(copy));
    if (assay_record_device(copy))
        add_to_device(db, run, copy, record);
    return copy;
}

const assay_record *assay_db_add(assay_db *db, const assay_record *record)
{
    return assay_db_add_parts(db, record, db->parts);
}

static int take(void *db, const assay_record *record, assay_err *err)
{
    (void)err;
    assay_db_add(db, record);
    return 0;
}

int assay_db_read(assay_db *db, char *const *paths, size_t count, assay_err *err)
{
    if (assay_results_scan(paths, count, &(assay_scan){ take, db, db->parts, .log = &db->log },
                           err))
        return -1;
    assay_db_unify_hosts(&db, 1, NULL);
    return 0;
}

void assay_db_free(assay_db *db)
{
    assay_arena_free(&db->arena);
    assay_arena_free(&db->log.arena);
    *db = (assay_db){ .parts = db->parts };
}

void assay_db_run_visit(const assay_db_run *run,
                        void (*visit)(void *context, const assay_record *record), void *context)
{
    if (run->has_head)
        visit(context, &run->head->base);
    ASSAY_EACH_VALUE (record, run->device_records)
        visit(context, record);
    ASSAY_EACH_VALUE (record, run->body)
        visit(context, record);
    if (run->end)
        visit(context, &run->end->base);
}

const assay_record *assay_db_run_seek(const assay_db_run *run, assay_record_kind kind, size_t *at)
{
    for (; *at < run->body.count; ++*at) {
        if (run->body.items[*at]->kind == kind)
            return run->body.items[*at];
    }
    return NULL;
}

assay_problem assay_db_problem(const assay_db_run *run, size_t index)
{
    assay_problem problem = run->end->problem_details.items[index];

    if (run->head->ranks <= 1 && *run->head->host)
        problem.host = run->head->host;
    return problem;
}
