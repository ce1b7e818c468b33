/* What a run is to do, and who hears of it. */
#ifndef ASSAY_RUN_CONFIG_H
#define ASSAY_RUN_CONFIG_H

#include "bench/catalog.h"
#include "device/inventory.h"
#include "mpi/control.h"
#include "results/json.h"

typedef struct {
    const assay_listed_device *const *devices; /* in an inventory */
    size_t device_count;
    assay_choices cases;
    const assay_settings *settings;
    int size;
    uint64_t passes;
    double warm_up_s;
    const char *dump_folder;
    double timeout_s;  /* for each row */
    double deadline_s; /* on assay_now_s's clock; infinite for none */
    /*
     * If set, the cases are run in rounds until this time is up. A device sits the rest out after a
     * row that is neither passed nor wrong.
     */
    double repeat_s;
    bool parallel, traced;
    assay_scaling scaling; /* of the cases that can be divided */
    assay_control *post;   /* to the other ranks, which have the same cases and their own devices */
    unsigned shared_by;    /* the ranks that have this one's device, itself included */
} assay_run_config;

typedef struct {
    void *context;
    /* Called often while a row runs in a worker, and once before any other. */
    void (*progress)(void *context, const assay_plan *plan);
    /* The row is only lent, and lacks `record`, `run`, `time` and `device`. */
    void (*row)(void *context, const assay_listed_device *device, const assay_plan *plan,
                json_t *row);
    /* The same for this rank's part in a row that another rank gives. */
    void (*part)(void *context, const assay_listed_device *device, const assay_plan *plan,
                 json_t *row);
    /* A failure that belongs to no row, such as a dump that could not be written. */
    void (*problem)(void *context, const assay_err *err);
    /* On rank 0: the job is about to be killed, and no other rank can be waited for. */
    void (*abandon)(void *context);
} assay_run_callbacks;

/* For one rank alone. */
assay_request assay_run_config_request(const assay_run_config *agenda, size_t choice,
                                       unsigned step);

/* Whether the ranks run that case together. One rank has nobody to run it with. */
bool assay_run_config_is_joint(const assay_run_config *agenda, size_t choice);

/* To free(); NULL without --dump. A joint case has one dump, and any other one for each rank. */
char *assay_run_config_dump_folder(const assay_run_config *agenda,
                                   const assay_listed_device *device, bool joint);

/*
 * Plans each step of a case, and counts it in `rows`. Fails if a parameter is impossible or a size
 * does not fit.
 */
int assay_run_config_check_case(const assay_run_config *agenda, assay_request request,
                                const assay_listed_device *device, size_t *rows, assay_err *err);

#endif
