/* A run's settings, and the callbacks through which its results come. */
#pragma once

#include "bench/catalog.h"
#include "device/inventory.h"
#include "measure/measurement.h"
#include "mpi/control.h"

typedef struct {
    const assay_listed_device *const *devices; /* in an inventory */
    size_t device_count;
    assay_choices cases;
    const assay_settings *settings;
    int size;
    uint64_t passes;
    double warm_up_s;
    const char *dump_directory;
    double timeout_s;  /* for each result */
    double deadline_s; /* on assay_now_s's clock; infinite for none */
    /*
     * If `repeat_s` is set, the cases are run in rounds until this time is up. A device sits the
     * rest out after a result that is neither passed nor wrong, unless it lacks an optional case.
     */
    double repeat_s;
    uint64_t min_rounds;  /* that are run even so */
    const bool *occupied; /* for each device, whether --idle-only spares it; may be NULL */
    assay_schedule schedule;
    bool traced;
    bool host_staging;     /* MPI is given no device memory, whatever it claims */
    assay_scaling scaling; /* of the cases that can be divided */
    assay_control
        *control;       /* to the other ranks, which have the same cases and their own devices */
    unsigned shared_by; /* the ranks that have this one's device, itself included */
} assay_run_config;

/* A command learns of its run's progress and results through these. Each result is only lent. */
typedef struct {
    void *context;
    /* `progress` is called often while a case runs in a worker, and once before any other case. */
    void (*progress)(void *context, const assay_plan *plan);
    void (*result)(void *context, const assay_listed_device *device, const assay_plan *plan,
                   assay_result_msg *msg);
    /* `part` gets this rank's part in a result that another rank records. */
    void (*part)(void *context, const assay_listed_device *device, const assay_plan *plan,
                 assay_result_msg *msg);
    /* `problem` gets a failure that belongs to no result, such as a dump that was not written. */
    void (*problem)(void *context, const assay_err *err);
    /* `abandon` is called on rank 0 when the job is about to be killed, and returns its status. */
    int (*abandon)(void *context);
    /*
     * These two are for rounds, which count from 0. `begin_case` may change the settings, and
     * `takes_part` then says whether a device runs the case.
     */
    void (*begin_case)(void *context, uint64_t round, size_t choice);
    bool (*takes_part)(void *context, const assay_listed_device *device);
} assay_run_callbacks;

/* Returns the request for one step of a chosen case, as one rank alone would run it. */
assay_request assay_run_config_request(const assay_run_config *config, size_t choice,
                                       unsigned step);

/* Returns who shares a device and its host, while each rank measures so many devices at once. */
assay_sharers assay_run_config_sharers(const assay_run_config *config, size_t devices);

/* Fails for a device that --idle-only spares. */
int assay_run_config_check_idle(const assay_run_config *config, const assay_listed_device *device,
                                assay_err *err);

/* Whether the ranks run a chosen case together. One rank has nobody to run it with. */
bool assay_run_config_is_cooperative(const assay_run_config *config, size_t choice);

/*
 * Returns the directory for a device's dumps, to free(); NULL without --dump. A cooperative case
 * has one dump, and any other case one for each rank.
 */
char *assay_run_config_dump_directory(const assay_run_config *config,
                                      const assay_listed_device *device, bool cooperative);

/*
 * Plans each step of a case, and counts it in `results`. Fails if a parameter is impossible or a
 * size does not fit.
 */
int assay_run_config_check_case(const assay_run_config *config, assay_request request,
                                const assay_listed_device *device, size_t *results, assay_err *err);

/* What a GPU's worker was doing when it fell silent. */
typedef enum {
    ASSAY_SILENT_OPENING,
    ASSAY_SILENT_SAMPLING,
    ASSAY_SILENT_ON_HOST /* making inputs, or checking outputs */
} assay_silence;

/* Whether a worker whose time is up has hung, rather than being at work. */
bool assay_silence_is_hang(double silent_s, double timeout_s, assay_silence during);
