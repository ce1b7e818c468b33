/* Lists the machine's devices as every back end sees them, and describes and opens them. */
#pragma once

#include <sched.h>

#include "common/abi/backend.h"
#include "device/topology.h"
#include "health/peaks.h"

/* A device as one back end reaches it. */
typedef struct {
    const char *backend;
    size_t index;       /* among that back end's devices, GPUs first */
    size_t physical;    /* the position of the first, and best, entry for the same hardware */
    char id[48];        /* its UUID, else its PCI address, else a name such as "cpu" */
    uint32_t own_units; /* as this back end counts them; those in `info` are for sizing */
    assay_info info;
} assay_listed_device;

typedef struct {
    const char *name;
    size_t count;      /* of its devices */
    assay_err trouble; /* why it has none, or may lack some; its text is empty if all is well */
} assay_backend_state;

/* Whether a back end is installed and fails, rather than just not there. */
static inline bool assay_backend_fails(const assay_backend_state *state)
{
    return *state->trouble.text && assay_err_is_failure(&state->trouble);
}

typedef struct {
    assay_backend_state *backends; /* the best first */
    size_t backend_count;
    assay_listed_device *devices; /* in the order of the back ends */
    size_t count;
} assay_inventory;

/* A worker's list of one back end's devices: the body of ASSAY_MSG_DEVICES. */
typedef struct {
    assay_err trouble; /* its text is empty if there is none */
    size_t count;
    assay_info devices[];
} assay_listing;

/* Asks all back ends for their devices at once, each in a worker that has `timeout_s` to answer. */
void assay_inventory_take(assay_inventory *inventory, double timeout_s);

/* Asks only the back end of that name, which is quicker. The others then show no device. */
void assay_inventory_take_one(assay_inventory *inventory, const char *backend, double timeout_s);

/* Adds one back end's devices, after those of every better one. */
void assay_inventory_add(assay_inventory *inventory, const char *backend, const assay_info *infos,
                         size_t count);

void assay_inventory_free(assay_inventory *inventory);

/* Returns the name by which records know a device, HOST/BACKEND:ID, interned. */
const char *assay_device_name(const assay_listed_device *device);

/* Returns a device's record, without `run`. */
assay_device assay_device_record(const assay_listed_device *device);

/*
 * Returns the PCIe links that a device's copies cross, which are none if they go another way. The
 * path is read once, and lasts as long as the process.
 */
const assay_pcie_path *assay_pcie_path_of(const assay_info *info, const char *pci_directory);

/* Returns a device's peaks, with that of its PCIe path as sysfs describes it in `pci_directory`. */
assay_peaks assay_read_peaks(const assay_info *info, const char *pci_directory);

/* Loads a back end, and opens in this process a device that another process listed. */
int assay_device_open(const char *backend_name, const assay_info *wanted,
                      const struct assay_backend **backend, assay_dev **dev, assay_err *err);

/* The null back end is plain host memory, without kernels, images or timer. Its device is NULL. */
extern const struct assay_backend assay_null_backend;

assay_info assay_host_info(void);

/* Finds the host's cores for a device's work. A "CPU" here is a core, or one of its threads. */

#define ASSAY_CPU_DIRECTORY "/sys/devices/system/cpu"

/* Returns the CPUs on a card's side of the host; none if that is unknown, or `pci` is empty. */
cpu_set_t assay_cores_near(const char *pci_directory, const char *pci);

/*
 * Returns part `part` of `parts` of the CPUs: whole cores, and neighbours together. With more parts
 * than cores, each gets one core.
 */
cpu_set_t assay_cores_share(const char *cpu_directory, const cpu_set_t *cpus, unsigned part,
                            unsigned parts);
