/* The threads: how many there are, and where they run. */
#include "openmp/private.h"

#include <errno.h>
#include <omp.h>

#include "common/allowance.h"
#include "common/processor.h"

static unsigned team_size;

unsigned assay_openmp_threads(void)
{
    return assay_openmp_is_confined() ? 1 : team_size;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value && *value;
}

static bool user_places_threads(void)
{
#ifdef KMP_VERSION_MAJOR /* LLVM's and Intel's runtimes; GCC's ignores the variable */
    if (is_set("KMP_AFFINITY"))
        return true;
#endif
    return is_set("OMP_PROC_BIND") || is_set("OMP_PLACES") || is_set("GOMP_CPU_AFFINITY");
}

/* A runtime that has places has already narrowed this thread's mask to the first of them. */
static int find_allowed(cpu_set_t *allowed, assay_err *err)
{
    if (sched_getaffinity(0, sizeof *allowed, allowed))
        return assay_fail_as(err, ASSAY_ERR_ABSENT,
                             "cannot tell which cores are allowed: %s; choose another --backend",
                             strerror(errno));
    for (int place = 0; user_places_threads() && place < omp_get_num_places(); place++) {
        int cpus[CPU_SETSIZE];

        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < omp_get_place_num_procs(place); i++)
            CPU_SET((unsigned)cpus[i], allowed);
    }
    return 0;
}

static unsigned threads_wanted(const assay_openmp_layout *allowed, uint32_t quota)
{
    uint64_t threads = assay_min(allowed->cores, quota);

    if (is_set("OMP_NUM_THREADS"))
        return (unsigned)omp_get_max_threads();
    if (user_places_threads() && omp_get_proc_bind() != omp_proc_bind_false &&
        omp_get_num_places() > 0)
        threads = assay_min(threads, (uint64_t)omp_get_num_places());
    return (unsigned)threads;
}

/* Fewer threads than cores are spread out, to reach every socket's memory and cache. */
static void bind_thread(const assay_openmp_layout *allowed, unsigned me, unsigned threads)
{
    unsigned slot = threads < allowed->cores ? me * allowed->cores / threads : me % allowed->cpus;
    cpu_set_t mine;

    CPU_ZERO(&mine);
    CPU_SET(allowed->order[slot], &mine);
    sched_setaffinity(0, sizeof mine, &mine);
}

/* Asks the threads themselves where they may run, so that `used` is true whoever placed them. */
static void start_threads(const assay_openmp_layout *allowed, unsigned wanted, bool bind,
                          cpu_set_t *used)
{
    CPU_ZERO(used);
    omp_set_dynamic(0);
#pragma omp parallel num_threads(wanted)
    {
        cpu_set_t mine;

        if (bind)
            bind_thread(allowed, (unsigned)omp_get_thread_num(), (unsigned)omp_get_num_threads());
        CPU_ZERO(&mine);
        sched_getaffinity(0, sizeof mine, &mine);
#pragma omp critical
        {
            CPU_OR(used, used, &mine);
            team_size = (unsigned)omp_get_num_threads();
        }
    }
}

/* A list that does not fit ends in dots. */
int assay_openmp_start_team(assay_info *info, assay_err *err)
{
    uint32_t quota = (uint32_t)assay_min(assay_cgroup_cpus(""), UINT32_MAX), room;
    assay_openmp_layout layout;
    cpu_set_t allowed, used;

    if (is_set("OMP_NUM_THREADS") && omp_get_max_threads() > ASSAY_OPENMP_MAX_THREADS)
        return assay_fail_as(err, ASSAY_ERR_SELF, "OMP_NUM_THREADS is %d; set it to %d or less",
                             omp_get_max_threads(), ASSAY_OPENMP_MAX_THREADS);
    if (find_allowed(&allowed, err))
        return -1;
    assay_openmp_lay_out(&allowed, &layout);
    /* Under a quota the cores are shared with other jobs, which might all choose the same ones. */
    start_threads(&layout, threads_wanted(&layout, quota),
                  layout.known && !user_places_threads() && quota >= layout.cores, &used);

    info->threads = team_size;
    info->numa_nodes = assay_openmp_find_nodes(&allowed);
    room = (uint32_t)assay_min((uint64_t)CPU_COUNT(&used), quota);
    info->units = (uint32_t)assay_min(assay_min(info->threads, room), layout.cores);
    info->cache_bytes = assay_processor_cache_bytes("", &used);
    assay_spell_cpus(&used, info->cores, sizeof info->cores);
    if (info->threads > room)
        assay_print_to(info->warning, sizeof info->warning,
                       "%u threads outnumber the %u core%s allowed, so rates will be low; lower "
                       "OMP_NUM_THREADS, or allow more cores",
                       info->threads, room, room == 1 ? "" : "s");
    return 0;
}
