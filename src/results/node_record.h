/*
 * The `node` record: one reading of a host's state, taken without load. doc/records.md explains
 * each member, and doc/node-state.md where it is read from. Unknown values are as in record.h.
 */
#pragma once

#include "results/record.h"

/* Whether the driver reaches a GPU that it, the PCI bus or the kernel's log knows of. */
typedef enum {
    ASSAY_GPU_PRESENT = 1,
    ASSAY_GPU_LOST,     /* it has fallen off the bus */
    ASSAY_GPU_UNUSABLE, /* it is on the bus, and the driver has not started it */
    ASSAY_GPU_HIDDEN,   /* a container, a cgroup or the administrator keeps it from this process */
    ASSAY_GPU_UNREAD
} assay_gpu_presence;

/* A GPU's NVLinks, or its C2C links to the CPU. */
typedef struct {
    int32_t count, up;
    int32_t to_switch; /* how many lead to an NVSwitch */
    double gb_per_s;   /* of the slowest that is up, each way, as the driver gives it */
} assay_gpu_links;

/* One whole card. Its error counters are in the run's `health` record. */
typedef struct {
    int32_t index; /* as nvidia-smi counts */
    const char *pci, *uuid, *name;
    assay_gpu_presence presence;
    const char *reason; /* why it is not present */
    bool mig;
    assay_virtualization virtualization;
    assay_gpu_links nvlinks, c2c;
    assay_fabric_state fabric;
    assay_recovery_action recovery;
    unsigned flags; /* ASSAY_FLAG_ bits */
    int64_t lifetime_corrected_ecc, lifetime_uncorrected_ecc;
    assay_pcie_speeds pcie_speeds; /* of the links of its path, which may be idle */
    /* Only a check reads the rest. */
    assay_sensors sensors;
    int32_t memory_temperature_c, busy_percent;
    int64_t used_bytes;
} assay_gpu_state;

typedef enum {
    ASSAY_LAYER_INFINIBAND = 1,
    ASSAY_LAYER_ETHERNET,
    ASSAY_LAYER_NVSWITCH /* InfiniBand that only manages the board's NVSwitches */
} assay_link_layer;

typedef enum {
    ASSAY_PORT_ACTIVE = 1,
    ASSAY_PORT_INIT, /* it has a link, which no subnet manager has brought up */
    ASSAY_PORT_DOWN,
    ASSAY_PORT_DISABLED
} assay_port_state;

/* One port of an RDMA adapter. Its counters run from the host's start, unless a tool clears them.
 */
typedef struct {
    const char *adapter; /* as NCCL names it: mlx5_0 */
    int32_t port;
    const char *pci, *board;
    assay_link_layer layer;
    assay_port_state state;
    double gbit_per_s;
    int64_t errors, link_downs;
    assay_pcie_speed pcie, pcie_max; /* the adapter's link, and the best that both its ends have */
} assay_port;

/* What PCIe's advanced error reporting has counted at one end of a link since the host's start. */
typedef struct {
    const char *pci;
    const char *serves; /* the address of a GPU or an adapter whose path it is on */
    int64_t corrected, nonfatal, fatal;
} assay_aer_counts;

typedef enum {
    ASSAY_EVENT_XID = 1,
    ASSAY_EVENT_SXID,
    ASSAY_EVENT_MACHINE_CHECK,
    ASSAY_EVENT_HOST_MEMORY /* an uncorrected error */
} assay_event_kind;

/* The lines of the kernel's log that tell of one kind of event on one device. */
typedef struct {
    assay_event_kind kind;
    const char *pci;
    int64_t code;
    bool nonfatal; /* the lines say so */
    int64_t count;
    int64_t sequence; /* of the last line, which with the boot's ID tells one event from another */
    const char *time, *text;
} assay_log_event;

/* What lets an adapter reach a GPU's memory, or keeps it from that. */
typedef struct {
    bool peermem, dma_buf;
    bool iommu_translates;     /* for a GPU, on a host that is no virtual machine */
    assay_texts acs_redirects; /* the ports of PCIe switches that send peers' traffic to the root */
} assay_gpudirect;

typedef enum {
    ASSAY_SOURCE_NVML = 1,
    ASSAY_SOURCE_AMDGPU,
    ASSAY_SOURCE_KERNEL_LOG,
    ASSAY_SOURCE_EARLIER_LOG, /* the log has wrapped */
    ASSAY_SOURCE_PCI,
    ASSAY_SOURCE_AER,
    ASSAY_SOURCE_ACS,
    ASSAY_SOURCE_INFINIBAND,
    ASSAY_SOURCE_EDAC,
    ASSAY_SOURCE_SRAM,
    ASSAY_SOURCE_GPUDIRECT,
    ASSAY_SOURCE_INFOROM
} assay_state_source;

typedef struct {
    assay_state_source source;
    const char *reason;
    bool driver_fault; /* the driver is missing, broken or hung */
} assay_unread;

typedef struct {
    assay_record base;
    const char *time, *host;
    const char *boot; /* the kernel's ID of this start of the host */
    double uptime_seconds;
    bool check;    /* `assay check` took the reading, and wrote the run's devices from it */
    bool all_gpus; /* no card of NVIDIA's or AMD's was hidden or left unread */
    ASSAY_LIST(assay_gpu_state) gpus;
    ASSAY_LIST(assay_port) ports;
    ASSAY_LIST(assay_aer_counts) aer;             /* only those that have counted something */
    ASSAY_LIST(assay_log_event) events;           /* a GPU's are those since its last reset */
    int64_t memory_corrected, memory_uncorrected; /* errors of the host's memory */
    assay_gpudirect gpudirect;
    ASSAY_LIST(assay_unread) unread;
} assay_node;

static inline bool assay_port_is_active_infiniband(const assay_port *port)
{
    return port->layer == ASSAY_LAYER_INFINIBAND && port->state == ASSAY_PORT_ACTIVE;
}

/* Returns why a source went unread, or NULL if it was read. */
const assay_unread *assay_node_unread(const assay_node *node, assay_state_source source);

void assay_node_add_unread(assay_arena *arena, assay_node *node, assay_state_source source,
                           const char *reason);

size_t assay_node_count_gpus(const assay_node *node, assay_gpu_presence presence);

/* Returns how many InfiniBand ports are active; -1 if they went unread. */
int assay_node_active_ports(const assay_node *node);

/* Returns the card that a device is, or is a slice of; NULL if the reading lacks it. */
const assay_gpu_state *assay_node_gpu(const assay_node *node, const assay_device *device);
