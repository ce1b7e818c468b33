/* The metrics of the hardware's state: cards, error counters, sensors and ports. */
#include "output/prometheus/exposition.h"
#include "results/describe.h"

typedef struct {
    assay_exposition *all;
    const char *command;
    assay_owner_labels owner;
} state_writer;

/* A count of -1 is unknown, and withdraws an earlier one. `labels` may be "". */
static void put(const state_writer *writer, assay_metric metric, const char *labels, int64_t count)
{
    const char *topic = assay_internf("%s%s", labels, writer->command);

    assay_exposition_set(writer->all, metric,
                         assay_exposition_labels(writer->all, writer->owner, topic),
                         count < 0 ? NAN : (double)count);
}

static void add_host(const state_writer *writer, const assay_node *node)
{
    for (assay_gpu_presence presence = ASSAY_GPU_PRESENT; presence <= ASSAY_GPU_UNREAD;
         presence++) {
        int64_t count = (int64_t)assay_node_count_gpus(node, presence);

        put(writer, ASSAY_METRIC_GPUS,
            assay_metric_label("state", assay_enum_word(assay_presence_words, presence)), count);
    }
    ASSAY_EACH (port, node->ports) {
        const char *labels = assay_internf(
            "%s,port=\"%d\"", assay_metric_label("adapter", port->adapter), port->port);

        put(writer, ASSAY_METRIC_PORT_ACTIVE, labels, port->state == ASSAY_PORT_ACTIVE);
        put(writer, ASSAY_METRIC_PORT_ERRORS, labels, port->errors);
        put(writer, ASSAY_METRIC_PORT_DOWNS, labels, port->link_downs);
    }
    put(writer, ASSAY_METRIC_HOST_MEMORY_ERRORS, assay_metric_label("kind", "corrected"),
        node->memory_corrected);
    put(writer, ASSAY_METRIC_HOST_MEMORY_ERRORS, assay_metric_label("kind", "uncorrected"),
        node->memory_uncorrected);
}

/* Keeps the highest temperature, and every reason for throttling. */
static void merge_sensors(assay_sensors *worst, const assay_sensors *sensors)
{
    if (sensors->readings <= 0)
        return;
    worst->readings = 1;
    worst->throttled_by |= sensors->throttled_by;
    if (sensors->temperature_c > worst->temperature_c)
        worst->temperature_c = sensors->temperature_c;
}

static void add_sensors(const state_writer *writer, const assay_device_run *entry,
                        const assay_gpu_state *gpu)
{
    assay_sensors worst = { .temperature_c = -1 };

    if (gpu)
        merge_sensors(&worst, &gpu->sensors);
    ASSAY_EACH_VALUE (result, entry->results)
        merge_sensors(&worst, &result->sensors);
    ASSAY_EACH_VALUE (round, entry->rounds)
        merge_sensors(&worst, &round->sensors);
    if (!worst.readings)
        return;
    put(writer, ASSAY_METRIC_TEMPERATURE, "", worst.temperature_c);
    for (unsigned bit = 0; bit < ASSAY_THROTTLE_REASONS; bit++)
        put(writer, ASSAY_METRIC_THROTTLED, assay_metric_label("reason", assay_throttle_words[bit]),
            worst.throttled_by >> bit & 1);
}

/* Returns the run's last reading of a device's card, or NULL. */
static const assay_gpu_state *last_state(const assay_db_run *run, const assay_device *device)
{
    const assay_gpu_state *last = NULL;

    ASSAY_EACH_VALUE (node, run->nodes) {
        const assay_gpu_state *gpu =
            node->host == device->host ? assay_node_gpu(node, device) : NULL;

        if (gpu)
            last = gpu;
    }
    return last;
}

static void add_device(const state_writer *writer, const assay_device_run *entry)
{
    const assay_device *device = entry->device;
    const assay_gpu_state *gpu = last_state(entry->run, device);

    if (device->kind == ASSAY_DEVICE_CPU)
        return;
    assay_exposition_name_card(writer->all, device->id,
                               *device->parent ? device->parent : device->uuid,
                               gpu ? gpu->index : -1);
    ASSAY_EACH_VALUE (health, entry->healths) {
        for (size_t i = 0; i < ASSAY_COUNTERS; i++)
            put(writer, ASSAY_METRIC_GPU_ERRORS,
                assay_metric_label("kind", assay_counters_fields.items[i].key),
                health->counts.of[i]);
    }
    add_sensors(writer, entry, gpu);
    if (!gpu)
        return;
    put(writer, ASSAY_METRIC_MEMORY_TEMPERATURE, "", gpu->memory_temperature_c);
    put(writer, ASSAY_METRIC_NVLINKS, "", gpu->nvlinks.count > 0 ? gpu->nvlinks.up : -1);
}

void assay_exposition_add_state(assay_exposition *all, const assay_db_run *run, const char *command)
{
    ASSAY_EACH_VALUE (node, run->nodes)
        add_host(&(state_writer){ all, command, assay_labels_of_host(node->host) }, node);
    ASSAY_EACH_VALUE (entry, run->devices) {
        assay_owner_labels owner = assay_labels_of_device(assay_device_ref_of(entry->device), "");

        add_device(&(state_writer){ all, command, owner }, entry);
    }
}
