#include "output/text/node_lines.h"

#include "output/text/columns.h"
#include "results/describe.h"

static void add_count(assay_string *list, int64_t count, const char *what)
{
    if (count > 0)
        assay_string_join(list, ", ", "%" PRId64 " %s%s", count, what, assay_plural((size_t)count));
}

static void add_links(assay_string *list, const assay_gpu_links *links, const char *name)
{
    if (links->count > 0)
        assay_string_join(list, ", ", "%d of %d %s up", links->up, links->count, name);
}

static void add_counters(assay_string *list, const assay_db_run *run, const assay_gpu_state *gpu)
{
    static const char *const names[ASSAY_COUNTERS] = {
        [ASSAY_CORRECTED_ECC] = "corrected ECC error",
        [ASSAY_UNCORRECTED_ECC] = "uncorrected ECC error",
        [ASSAY_REMAPPED_ROWS] = "remapped row",
        [ASSAY_PCIE_REPLAYS] = "PCIe replay",
        [ASSAY_NVLINK_ERRORS] = "link error",
    };

    ASSAY_EACH_VALUE (entry, run->devices) {
        if (!entry->healths.count || !assay_equal(entry->device->pci, gpu->pci))
            continue;
        for (size_t i = 0; i < ASSAY_COUNTERS; i++)
            add_count(list, entry->healths.items[0]->counts.of[i], names[i]);
        return;
    }
}

static void write_gpu(FILE *out, const assay_db_run *run, const assay_gpu_state *gpu)
{
    assay_string list = { 0 };

    assay_string_item(&list, "PCI ", gpu->pci);
    if (gpu->presence != ASSAY_GPU_PRESENT) {
        assay_string_item(&list, "", assay_enum_word(assay_presence_words, gpu->presence));
        assay_string_join(&list, ": ", "%s", gpu->reason);
    }
    if (gpu->sensors.temperature_c > 0)
        assay_string_join(&list, ", ", "%d C", gpu->sensors.temperature_c);
    if (gpu->sensors.power_w > 0)
        assay_string_join(&list, ", ", "%d W", gpu->sensors.power_w);
    if (gpu->busy_percent >= 0)
        assay_string_join(&list, ", ", "%d%% busy", gpu->busy_percent);
    add_links(&list, &gpu->nvlinks, "NVLinks");
    add_links(&list, &gpu->c2c, "C2C links");
    add_counters(&list, run, gpu);
    assay_labelled_line(out, gpu->index >= 0 ? assay_internf("GPU%d", gpu->index) : "GPU", "%s",
                        assay_string_finish(&list));
}

static void write_port(FILE *out, const assay_port *port)
{
    assay_string list = { 0 };

    assay_string_item(&list, "", assay_enum_word(assay_layer_words, port->layer));
    assay_string_item(&list, "", assay_enum_word(assay_port_words, port->state));
    if (port->state == ASSAY_PORT_ACTIVE && port->gbit_per_s > 0)
        assay_string_join(&list, ", ", "%g Gb/s", port->gbit_per_s);
    add_count(&list, port->errors, "error");
    add_count(&list, port->link_downs, "flap");
    assay_labelled_line(out, "port", "%s:%d, %s", port->adapter, port->port,
                        assay_string_finish(&list));
}

void assay_write_node(FILE *out, const assay_db_run *run, const assay_node *node)
{
    fputc('\n', out);
    ASSAY_EACH (gpu, node->gpus) {
        if (gpu->presence != ASSAY_GPU_HIDDEN)
            write_gpu(out, run, gpu);
    }
    ASSAY_EACH (port, node->ports)
        write_port(out, port);
    ASSAY_EACH (unread, node->unread)
        assay_labelled_line(out, "unread", "%s: %s",
                            assay_enum_word(assay_source_words, unread->source), unread->reason);
}
