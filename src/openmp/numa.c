/*
 * The host's NUMA nodes: confining the work to one, and finding out where its pages came to lie.
 * Containers often forbid the calls that place memory, so all of this works without them too.
 */
#include "openmp/private.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/allowance.h"

#define NODE_DIRECTORY "/sys/devices/system/node"
#define MIN_BOUND (64 * ASSAY_MI) /* bytes; a policy would outlast a buffer that is on the heap */
#define NEARLY_ALL 0.95

enum {
    MAX_NODES = 64,
    NO_NODE = -1
};

static cpu_set_t allowed_cpus, cpus_before;
static int entered = NO_NODE;

/* A kernel without NUMA shows no node, and is then one. */
static cpu_set_t cpus_of(uint32_t node)
{
    char path[64];
    cpu_set_t cpus;

    if (node == 0 && access(NODE_DIRECTORY "/online", F_OK))
        return allowed_cpus;
    assay_print_to(path, sizeof path, NODE_DIRECTORY "/node%u/cpulist", node);
    cpus = assay_read_cpus(path);
    CPU_AND(&cpus, &cpus, &allowed_cpus);
    return cpus;
}

uint64_t assay_openmp_find_nodes(const cpu_set_t *allowed)
{
    uint64_t nodes = 0;

    allowed_cpus = *allowed;
    for (uint32_t node = 0; node < MAX_NODES; node++) {
        cpu_set_t cpus = cpus_of(node);

        nodes |= (uint64_t)(CPU_COUNT(&cpus) > 0) << node;
    }
    return nodes;
}

static int enter(assay_dev *dev, uint32_t node, assay_err *err)
{
    cpu_set_t cpus = cpus_of(node), one;
    size_t cpu = 0;

    (void)dev;
    while (cpu < CPU_SETSIZE - 1 && !CPU_ISSET(cpu, &cpus))
        cpu++;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    if (sched_getaffinity(0, sizeof cpus_before, &cpus_before) ||
        sched_setaffinity(0, sizeof one, &one))
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "cannot move to a core of NUMA node %u: %s; run again, with cores "
                             "that stay allowed",
                             node, strerror(errno));
    entered = (int)node;
    return 0;
}

static void leave(assay_dev *dev)
{
    (void)dev;
    sched_setaffinity(0, sizeof cpus_before, &cpus_before);
    entered = NO_NODE;
}

bool assay_openmp_is_confined(void)
{
    return entered != NO_NODE;
}

static uint64_t node_bytes(const char *name)
{
    char path[64], key[64], value[64];

    assay_print_to(path, sizeof path, NODE_DIRECTORY "/node%d/meminfo", entered);
    assay_print_to(key, sizeof key, "Node %d %s", entered, name);
    return assay_read_field(path, key, value, sizeof value) ? strtoull(value, NULL, 10) * ASSAY_KI
                                                            : 0;
}

/*
 * A page goes to the node that touches it first, but to another if cached files fill that one.
 * Binding evicts those. It needs room to spare, since the kernel kills a process that finds none.
 */
void assay_openmp_bind(void *address, uint64_t bytes)
{
    uint64_t mask;

    if (entered == NO_NODE || bytes < MIN_BOUND ||
        node_bytes("MemFree") + node_bytes("Inactive(file)") + node_bytes("Active(file)") <
            2 * bytes)
        return;
    mask = UINT64_C(1) << entered;
    syscall(SYS_mbind, address, bytes, MPOL_BIND, &mask, MAX_NODES + 1, 0);
}

/* What /proc/self/smaps says of the mapping that holds an address. */
typedef struct {
    uintptr_t start;
    double resident_kib, huge_kib;
} mapping;

static mapping find_mapping(uintptr_t address)
{
    FILE *file = fopen("/proc/self/smaps", "re");
    mapping found = { 0 };
    bool inside = false;
    char *line = NULL, *rest;

    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        uintptr_t start = strtoull(line, &rest, 16);

        if (*rest == '-') {
            inside = start <= address && address < strtoull(rest + 1, NULL, 16);
            found.start = inside ? start : found.start;
        } else if (inside && assay_starts_with(line, "Rss:")) {
            found.resident_kib = strtod(strchr(line, ':') + 1, NULL);
        } else if (inside && assay_starts_with(line, "AnonHugePages:")) {
            found.huge_kib = strtod(strchr(line, ':') + 1, NULL);
        }
    }
    free(line);
    if (file)
        fclose(file);
    return found;
}

/* The mapping's line in /proc/self/numa_maps counts its pages on each node, as N0=512 N1=7. */
static bool is_remote(const mapping *map)
{
    char key[32], line[1024], *rest;
    double all = 0, here = 0;

    assay_print_to(key, sizeof key, "%08" PRIxPTR " ", map->start);
    if (!assay_read_field("/proc/self/numa_maps", key, line, sizeof line))
        return false;
    for (const char *word = strstr(line, " N"); word; word = strstr(word + 1, " N")) {
        long node = strtol(word + 2, &rest, 10);
        double count = *rest == '=' ? strtod(rest + 1, NULL) : 0;

        all += count;
        here += node == entered ? count : 0;
    }
    return here < NEARLY_ALL * all;
}

static uint64_t huge_page_bytes(void)
{
    char value[32];

    if (!assay_read_field("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", "", value,
                          sizeof value))
        return 0;
    return strtoull(value, NULL, 10);
}

/* A buffer that is smaller than a huge page shares its mapping, which then says nothing of it. */
static assay_pages pages(assay_buf *buf)
{
    uint64_t small_bytes = (uint64_t)sysconf(_SC_PAGESIZE), huge_bytes = huge_page_bytes();
    mapping map;

    if (buf->bytes < ASSAY_OPENMP_HUGE_PAGE)
        return (assay_pages){ small_bytes, false };
    map = find_mapping((uintptr_t)buf->address);
    if (!(map.resident_kib > 0))
        return (assay_pages){ 0 };
    return (assay_pages){ map.huge_kib >= NEARLY_ALL * map.resident_kib         ? huge_bytes
                          : map.huge_kib <= (1 - NEARLY_ALL) * map.resident_kib ? small_bytes
                                                                                : 0,
                          is_remote(&map) };
}

const struct assay_numa assay_openmp_numa = { enter, leave, pages };
