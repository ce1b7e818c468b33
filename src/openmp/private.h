/* What the files of the OpenMP device layer share. */
#pragma once

#include <sched.h>

#include "common/backend/sync_backend.h"
#include "common/util.h"

/* topology.c. A "CPU" is what the kernel schedules: a core, or one of its hardware threads. */

typedef struct {
    unsigned cpus, cores;
    bool known;                  /* if not, each CPU passes for a core */
    unsigned order[CPU_SETSIZE]; /* a CPU of each core, neighbours together; then the others */
} assay_openmp_layout;

void assay_openmp_lay_out(const cpu_set_t *cpus, assay_openmp_layout *layout);

/* threads.c */
#define ASSAY_OPENMP_MAX_THREADS CPU_SETSIZE

/* Starts and places the threads, and describes them. Call it once. */
int assay_openmp_start_team(assay_info *info, assay_err *err);

/* Returns the team's size. While regions keep to it, the runtime keeps its threads in order. */
unsigned assay_openmp_threads(void);

/* numa.c */
extern const struct assay_numa assay_openmp_numa;

/* Returns a bit for each NUMA node that has one of these CPUs. Call it before the others. */
uint64_t assay_openmp_find_nodes(const cpu_set_t *allowed);

/* Whether the work is confined to one core of a node. assay_openmp_bind then keeps memory there. */
bool assay_openmp_is_confined(void);
void assay_openmp_bind(void *address, uint64_t bytes);

/* launch.c */
/* Calls the kernel for each group, in one parallel region of the whole team. */
int assay_openmp_launch(assay_kernel *kernel, int queue, uint64_t groups, const assay_arg *args,
                        assay_err *err);

#define ASSAY_OPENMP_HUGE_PAGE (2 * ASSAY_MI)

/* memory.c: members of struct assay_backend */
int assay_openmp_alloc(assay_dev *dev, assay_space space, uint64_t bytes, assay_buf **buf,
                       assay_err *err);
void assay_openmp_release(assay_buf *buf);
int assay_openmp_copy(assay_dev *dev, int queue, assay_place to, assay_place from, uint64_t bytes,
                      assay_err *err);
int assay_openmp_fill(assay_dev *dev, int queue, assay_place to, uint8_t byte, uint64_t bytes,
                      assay_err *err);
