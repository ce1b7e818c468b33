#include "directives/private.h"

#include <openacc.h>

uint32_t assay_runtime_gpus(void)
{
    int count = acc_get_num_devices(acc_device_nvidia);

    return count > 0 ? (uint32_t)count : 0;
}

uint32_t assay_runtime_host_threads(void)
{
#ifdef __NVCOMPILER
    return 0;
#else
    return 1;
#endif
}

bool assay_runtime_select(uint32_t device, uint32_t units)
{
    int on_host = 1;

    (void)units;
    if (device == ASSAY_RUNTIME_HOST)
        acc_set_device_type(acc_device_host);
    else
        acc_set_device_num((int)device, acc_device_nvidia);
        /* NOLINTNEXTLINE(clang-diagnostic-unknown-pragmas): Clang has no OpenACC */
#pragma acc parallel num_gangs(1) copyout(on_host)
    on_host = acc_on_device(acc_device_host);
    return on_host;
}

void *assay_runtime_alloc(size_t bytes)
{
    return acc_malloc(bytes);
}

void assay_runtime_free(void *address)
{
    acc_free(address);
}

/* OpenACC has no way to return an error: its runtime ends the process. */
bool assay_runtime_copy(void *to, void *from, size_t bytes, bool to_device)
{
    if (to_device)
        acc_memcpy_to_device(to, from, bytes);
    else
        acc_memcpy_from_device(to, from, bytes);
    return true;
}
