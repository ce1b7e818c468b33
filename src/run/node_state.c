#include "run/node_state.h"

void assay_record_node_reading(assay_recorder *recorder, const assay_node_reading *reading)
{
    assay_node *node = reading->node;

    ASSAY_EACH (device, reading->devices)
        assay_recorder_put(recorder, &device->base);
    ASSAY_EACH (health, reading->healths)
        assay_recorder_put(recorder, &health->base);
    /* A run on a host that shows nothing is spared an empty record. */
    if (node->check || node->gpus.count || node->ports.count || node->events.count ||
        node->memory_corrected >= 0)
        assay_recorder_put(recorder, &node->base);
}

void assay_record_node_state(assay_recorder *recorder, const assay_node_request *request)
{
    assay_arena arena = { 0 };
    assay_node_reading reading = assay_node_read(&arena, request);

    assay_record_node_reading(recorder, &reading);
    assay_arena_free(&arena);
}
