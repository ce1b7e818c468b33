#include "results/node_record.h"

const assay_unread *assay_node_unread(const assay_node *node, assay_state_source source)
{
    ASSAY_EACH (unread, node->unread) {
        if (unread->source == source)
            return unread;
    }
    return NULL;
}

void assay_node_add_unread(assay_arena *arena, assay_node *node, assay_state_source source,
                           const char *reason)
{
    if (!assay_node_unread(node, source))
        ASSAY_APPEND(arena, node->unread, (assay_unread){ source, assay_intern(reason), false });
}

size_t assay_node_count_gpus(const assay_node *node, assay_gpu_presence presence)
{
    size_t count = 0;

    ASSAY_EACH (gpu, node->gpus)
        count += gpu->presence == presence;
    return count;
}

int assay_node_active_ports(const assay_node *node)
{
    int active = 0;

    ASSAY_EACH (port, node->ports)
        active += assay_port_is_active_infiniband(port);
    return assay_node_unread(node, ASSAY_SOURCE_INFINIBAND) ? -1 : active;
}

const assay_gpu_state *assay_node_gpu(const assay_node *node, const assay_device *device)
{
    const char *uuid = *device->parent ? device->parent : device->uuid;

    ASSAY_EACH (gpu, node->gpus) {
        if (*gpu->uuid && assay_starts_with(uuid, "GPU-")
                ? assay_equal(gpu->uuid, uuid)
                : *gpu->pci && assay_equal(gpu->pci, device->pci))
            return gpu;
    }
    return NULL;
}
