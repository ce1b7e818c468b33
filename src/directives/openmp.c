#include "directives/private.h"

#include <omp.h>

/* Only a GPU's memory needs these, and Clang links their library only when it offloads. */
#if defined __clang__ && !ASSAY_OFFLOADS
#pragma weak omp_target_alloc
#pragma weak omp_target_free
#pragma weak omp_target_memcpy
#endif

/*
 * So many warps of 128 registers fit in an SM. GCC's own estimate is often one too many,
 * and the team that is left over then does its share alone, after all the others.
 */
#define TEAMS_PER_UNIT 16

int assay_runtime_max_teams;

uint32_t assay_runtime_gpus(void)
{
    int count = omp_get_num_devices();

    return count > 0 ? (uint32_t)count : 0;
}

uint32_t assay_runtime_host_threads(void)
{
    int wanted = omp_get_max_threads(), limit = omp_get_thread_limit();

    return (uint32_t)(wanted < limit ? wanted : limit);
}

bool assay_runtime_select(uint32_t device, uint32_t units)
{
    int on_host = 1;

    omp_set_default_device(device == ASSAY_RUNTIME_HOST ? omp_get_initial_device() : (int)device);
    assay_runtime_max_teams = TEAMS_PER_UNIT * (units ? (int)units : 1);
#pragma omp target update to(assay_runtime_max_teams)
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    return on_host;
}

void *assay_runtime_alloc(size_t bytes)
{
    return omp_target_alloc(bytes, omp_get_default_device());
}

void assay_runtime_free(void *address)
{
    omp_target_free(address, omp_get_default_device());
}

bool assay_runtime_copy(void *to, void *from, size_t bytes, bool to_device)
{
    int device = omp_get_default_device(), host = omp_get_initial_device();

    return !omp_target_memcpy(to, from, bytes, 0, 0, to_device ? device : host,
                              to_device ? host : device);
}
