/* The host's cores and caches, and how much of them this process may use. */
#include "openmp/private.h"

#include <unistd.h>

#include "build-info.h"

#if ASSAY_HAVE_HWLOC
#include <hwloc.h>

/* Moves each core's first CPU that is still in `left` to the layout. Returns how many it moved. */
static unsigned take_one_each(hwloc_topology_t topology, cpu_set_t *left,
                              assay_openmp_layout *layout)
{
    unsigned before = layout->cpus;
    hwloc_obj_t core = NULL;

    while ((core = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_CORE, core))) {
        int cpu = hwloc_bitmap_first(core->cpuset);

        while (cpu >= 0 && !CPU_ISSET((unsigned)cpu, left))
            cpu = hwloc_bitmap_next(core->cpuset, cpu);
        if (cpu >= 0) {
            layout->order[layout->cpus++] = (unsigned)cpu;
            CPU_CLR((unsigned)cpu, left);
        }
    }
    return layout->cpus - before;
}

static bool ask_hwloc(const cpu_set_t *cpus, assay_openmp_layout *layout)
{
    hwloc_topology_t topology;
    cpu_set_t left = *cpus;

    /* Its plug-ins look for devices, and would load their drivers into this process. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    if (hwloc_topology_init(&topology))
        return false;
    if (hwloc_topology_load(topology) == 0) {
        layout->cores = take_one_each(topology, &left, layout);
        while (take_one_each(topology, &left, layout))
            continue;
    }
    hwloc_topology_destroy(topology);
    return CPU_COUNT(&left) == 0;
}
#endif

void assay_openmp_lay_out(const cpu_set_t *cpus, assay_openmp_layout *layout)
{
#if ASSAY_HAVE_HWLOC
    *layout = (assay_openmp_layout){ .known = true };
    if (ask_hwloc(cpus, layout))
        return;
#endif
    *layout = (assay_openmp_layout){ .cpus = (unsigned)CPU_COUNT(cpus) };
    layout->cores = layout->cpus;
}

/* The number that a file starts with; 0 if there is none. */
static uint64_t cache_attribute(unsigned cpu, int index, const char *name)
{
    char path[128], text[32];

    assay_print_to(path, sizeof path, "/sys/devices/system/cpu/cpu%u/cache/index%d/%s", cpu, index,
                   name);
    return assay_read_field(path, "", text, sizeof text) ? strtoull(text, NULL, 10) : 0;
}

/* For sandboxes that hide sysfs. It tells of one cache only. */
static uint64_t cache_by_libc(void)
{
#ifdef _SC_LEVEL3_CACHE_SIZE
    long third = sysconf(_SC_LEVEL3_CACHE_SIZE), second = sysconf(_SC_LEVEL2_CACHE_SIZE);

    return (uint64_t)(third > 0 ? third : second > 0 ? second : 0);
#else
    return 0;
#endif
}

uint64_t assay_openmp_cache_of(const cpu_set_t *cpus)
{
    cpu_set_t counted; /* caches, each by the first CPU that it serves */
    uint64_t bytes = 0;

    CPU_ZERO(&counted);
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        int last = 0;
        uint64_t owner;

        if (!CPU_ISSET(cpu, cpus))
            continue;
        while (cache_attribute(cpu, last + 1, "level"))
            last++;
        owner = cache_attribute(cpu, last, "shared_cpu_list");
        if (!CPU_ISSET(owner, &counted))
            bytes += cache_attribute(cpu, last, "size") * ASSAY_KI;
        CPU_SET(owner, &counted);
    }
    return bytes ? bytes : cache_by_libc();
}
