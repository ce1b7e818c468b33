/* The machine's devices, as every back end sees them. */
#ifndef ASSAY_DEVICE_INVENTORY_H
#define ASSAY_DEVICE_INVENTORY_H

#include <jansson.h>

#include "common/abi/backend.h"

/* A device as one back end reaches it. */
typedef struct {
    const char *backend;
    size_t index;    /* among that back end's devices, GPUs first */
    size_t physical; /* the same for all ways to one device: the position of the first, the best */
    char id[48];     /* its UUID, else its PCI address, else a name such as "cpu" */
    uint32_t own_units; /* as this back end counts them; those in `info` are for sizing */
    assay_info info;
} assay_listed_device;

typedef struct {
    const char *name;
    size_t count;      /* of its devices */
    assay_err trouble; /* why it has none, or may lack some; its text is empty if all is well */
} assay_backend_state;

/* Whether it is installed and fails, rather than just not there. */
static inline bool assay_backend_fails(const assay_backend_state *state)
{
    return *state->trouble.text &&
           (state->trouble.kind == ASSAY_ERR_FAILED || state->trouble.kind == ASSAY_ERR_SELF);
}

typedef struct {
    assay_backend_state *backends; /* the best first */
    size_t backend_count;
    assay_listed_device *devices; /* in the order of the back ends */
    size_t count;
} assay_inventory;

/* Asks all back ends at once, each in a worker that has `timeout_s` to answer. */
void assay_inventory_take(assay_inventory *inventory, double timeout_s);

/* Adds one back end's devices, after those of every better one. */
void assay_inventory_add(assay_inventory *inventory, const char *backend, const assay_info *infos,
                         size_t count);

void assay_inventory_free(assay_inventory *inventory);

/* This host's name. */
const char *assay_host_name(void);

/* HOST/BACKEND:ID, to free(). */
char *assay_device_name(const assay_listed_device *device);

/* The device's record, without `run`. */
json_t *assay_device_record(const assay_listed_device *device);

#endif
