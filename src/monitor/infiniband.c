#include "monitor/infiniband.h"

#include <stdio.h>

#include "monitor/host_files.h"
#include "results/codec/codec.h"

/* The states of a port in the InfiniBand specification, with which its files start. */
enum {
    STATE_INIT = 2,
    STATE_ARMED = 3,
    STATE_ACTIVE = 4,
    STATE_ACTIVE_DEFER = 5,
    PHYSICALLY_DISABLED = 3
};

static assay_port_state read_state(const char *port)
{
    switch (assay_attribute_count(port, "state", "")) {
    case -1:
        return 0;
    case STATE_ACTIVE:
    case STATE_ACTIVE_DEFER:
        return ASSAY_PORT_ACTIVE;
    case STATE_INIT:
    case STATE_ARMED:
        return ASSAY_PORT_INIT;
    default:
        return assay_attribute_count(port, "phys_state", "") == PHYSICALLY_DISABLED
                   ? ASSAY_PORT_DISABLED
                   : ASSAY_PORT_DOWN;
    }
}

/* These count faults of the port's own link. Discards and waits are the fabric's congestion. */
static void read_counters(const char *directory, assay_port *port)
{
    static const char *const errors[] = { "counters/symbol_error", "counters/port_rcv_errors",
                                          "counters/link_error_recovery",
                                          "counters/local_link_integrity_errors",
                                          "counters/excessive_buffer_overrun_errors" };

    for (size_t i = 0; i < ASSAY_COUNT_OF(errors); i++)
        assay_add_count(&port->errors, assay_attribute_count(directory, errors[i], ""));
    port->link_downs = assay_attribute_count(directory, "counters/link_downed", "");
}

enum {
    CLASS_INFINIBAND = 0x0207, /* of PCI */
    BRIDGE_FUNCTIONS = 4,
    VPD_BYTES = 1024 /* each word is a slow cycle of the bus */
};

/* Only root may read a function's vital product data. For others, the bridge's shape must do. */
static bool may_be_marked_as_bridge(const char *function)
{
    FILE *file = fopen(assay_internf("%s/vpd", function), "re");
    char data[VPD_BYTES];
    size_t size;

    if (!file)
        return true;
    setvbuf(file, NULL, _IONBF, 0);
    size = fread(data, 1, sizeof data, file);
    fclose(file);
    return !size || memmem(data, size, "SW_MNG", strlen("SW_MNG"));
}

/*
 * Boards from the HGX B200 on manage their NVSwitches through a ConnectX bridge of four physical
 * functions. NVIDIA's Fabric Manager knows it by SW_MNG in their vital product data.
 */
static bool manages_nvswitches(const char *pci)
{
    static const char *last_slot;
    static bool found;
    const char *slot = assay_host_path("/sys/bus/pci/devices/%.*s", (int)strcspn(pci, "."), pci);
    const char *last = assay_internf("%s.%d", slot, BRIDGE_FUNCTIONS - 1);

    if (slot == last_slot)
        return found;
    last_slot = slot;
    found = false;
    if (assay_attribute_count(last, "class", "") / 256 != CLASS_INFINIBAND ||
        *assay_attribute_link(last, "physfn"))
        return false;
    for (int i = 0; i < BRIDGE_FUNCTIONS && !found; i++)
        found = may_be_marked_as_bridge(assay_internf("%s.%d", slot, i));
    return found;
}

/* A port without a link gives a rate too, which means nothing. */
static assay_port read_port(const char *adapter, const char *number)
{
    const char *directory = assay_internf("%s/ports/%s", adapter, number);
    const char *layer = assay_attribute_text(directory, "link_layer");
    double rate = strtod(assay_attribute_text(directory, "rate"), NULL);
    assay_port port = ASSAY_BLANK(assay_port);

    port.adapter = assay_intern(basename(adapter));
    port.port = (int32_t)(strtoul(number, NULL, 10) & INT16_MAX);
    port.pci = assay_attribute_link(adapter, "device");
    port.board = assay_attribute_text(adapter, "board_id");
    port.layer = assay_equal(layer, "InfiniBand") ? ASSAY_LAYER_INFINIBAND
                 : assay_equal(layer, "Ethernet") ? ASSAY_LAYER_ETHERNET
                                                  : 0;
    if (port.layer == ASSAY_LAYER_INFINIBAND && manages_nvswitches(port.pci))
        port.layer = ASSAY_LAYER_NVSWITCH;
    port.state = read_state(directory);
    if ((port.state == ASSAY_PORT_ACTIVE || port.state == ASSAY_PORT_INIT) && rate > 0 &&
        rate < 1e6)
        port.gbit_per_s = rate;
    if (port.layer == ASSAY_LAYER_INFINIBAND)
        read_counters(directory, &port);
    return port;
}

static assay_texts list_adapters(assay_arena *arena)
{
    return assay_directory_names(arena, assay_host_path("/sys/class/infiniband"), "*");
}

/* A virtual function comes and goes with its user, and has the link of a port that is listed. */
static bool repeats_another(assay_arena *arena, const char *adapter)
{
    return assay_directory_names(arena, assay_internf("%s/device/physfn/infiniband", adapter), "*")
               .count > 0;
}

void assay_ports_serve(const assay_channel *channel)
{
    assay_arena arena = { 0 };
    assay_texts adapters = list_adapters(&arena);

    ASSAY_EACH_VALUE (name, adapters) {
        const char *adapter = assay_host_path("/sys/class/infiniband/%s", name), *json;
        assay_texts numbers =
            assay_directory_names(&arena, assay_internf("%s/ports", adapter), "[0-9]*");
        assay_node part = ASSAY_BLANK(assay_node);

        if (repeats_another(&arena, adapter))
            continue;
        ASSAY_EACH_VALUE (number, numbers)
            ASSAY_APPEND(&arena, part.ports, read_port(adapter, number));
        json = assay_record_encode(&arena, &part.base);
        assay_channel_send(channel, ASSAY_MSG_SURVEYED, json, strlen(json));
    }
    assay_channel_send(channel, ASSAY_MSG_READY, NULL, 0);
    assay_arena_free(&arena);
}

void assay_ports_start(assay_process *worker, assay_arena *arena, assay_node *node)
{
    assay_err err;

    if (!list_adapters(arena).count)
        return;
    if (assay_process_start(worker, "infiniband", &err))
        assay_node_add_unread(arena, node, ASSAY_SOURCE_INFINIBAND, err.text);
    else
        assay_channel_send(&worker->channel, ASSAY_MSG_READ_HOST, NULL, 0);
}

void assay_ports_finish(assay_process *worker, assay_arena *arena, assay_node *node, double until_s)
{
    for (bool more = worker->pid != 0; more;) {
        assay_message reply = { 0 };
        int got = assay_process_recv(worker, until_s, &reply);
        const assay_node *part;

        more = got > 0 && reply.type == ASSAY_MSG_SURVEYED;
        part = more ? assay_decode(arena, &assay_node_fields, reply.body, reply.size) : NULL;
        for (size_t i = 0; part && i < part->ports.count; i++)
            ASSAY_APPEND(arena, node->ports, part->ports.items[i]);
        if (got <= 0)
            assay_node_add_unread(arena, node, ASSAY_SOURCE_INFINIBAND,
                                  "an adapter does not answer; see whether ibstat does");
        free(reply.body);
    }
    assay_process_kill(worker);
    ASSAY_EACH (port, node->ports) {
        if (!port->state)
            assay_node_add_unread(
                arena, node, ASSAY_SOURCE_INFINIBAND,
                assay_internf("%s does not give its state; see whether ibstat shows it",
                              port->adapter));
    }
}
