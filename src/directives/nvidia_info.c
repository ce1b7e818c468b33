#include "directives/private.h"

#include <dlfcn.h>

#include "common/backend/device_id.h"
#include "common/backend/dlsym.h"
#include "common/util.h"

/* The driver's binary interface, which is fixed. A build need not have cuda.h. */
enum {
    DEVICE_KILOHERTZ = 13,
    DEVICE_UNITS = 16,
    DEVICE_PCI_BUS = 33,
    DEVICE_PCI_SLOT = 34,
    DEVICE_CACHE_BYTES = 38,
    DEVICE_PCI_DOMAIN = 50,
    POINTER_ORDINAL = 9
};

static struct {
    int (*cuInit)(unsigned flags);
    int (*cuDeviceGet)(int *device, int ordinal);
    int (*cuDeviceGetName)(char *name, int size, int device);
    int (*cuDeviceTotalMem_v2)(size_t *bytes, int device);
    int (*cuDeviceGetAttribute)(int *value, int what, int device);
    int (*cuDeviceGetUuid_v2)(unsigned char *uuid, int device);
    int (*cuPointerGetAttribute)(void *value, int what, unsigned long long address);
} driver;

static const assay_symbol required[] = {
    ASSAY_SYMBOL(driver, cuInit),
    ASSAY_SYMBOL(driver, cuDeviceGet),
    ASSAY_SYMBOL(driver, cuDeviceGetName),
    ASSAY_SYMBOL(driver, cuDeviceTotalMem_v2),
    ASSAY_SYMBOL(driver, cuDeviceGetAttribute),
    { 0 },
};

static const assay_symbol optional[] = {
    ASSAY_SYMBOL(driver, cuDeviceGetUuid_v2),    /* from CUDA 11.4 on */
    ASSAY_SYMBOL(driver, cuPointerGetAttribute), /* not needed to list */
    { 0 },
};

static bool start(void)
{
    static void *library; /* never closed: the driver starts threads of its own */

    if (!library)
        library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    assay_symbols_find(library, optional);
    return !assay_symbols_find(library, required) && !driver.cuInit(0);
}

static uint32_t attribute(int device, int what)
{
    int value = 0;

    return driver.cuDeviceGetAttribute(&value, what, device) || value < 0 ? 0 : (uint32_t)value;
}

bool assay_nvidia_describe(uint32_t ordinal, assay_info *info)
{
    unsigned char uuid[16];
    size_t memory_bytes;
    int device;

    if (!start() || driver.cuDeviceGet(&device, (int)ordinal) ||
        driver.cuDeviceGetName(info->name, (int)sizeof info->name - 1, device) ||
        driver.cuDeviceTotalMem_v2(&memory_bytes, device))
        return false;
    info->ordinal = ordinal;
    info->kind = ASSAY_GPU;
    info->memory_bytes = info->max_buffer_bytes = memory_bytes;
    info->units = attribute(device, DEVICE_UNITS);
    info->clock_hz = 1e3 * attribute(device, DEVICE_KILOHERTZ);
    info->cache_bytes = attribute(device, DEVICE_CACHE_BYTES);
    assay_print_to(info->vendor, sizeof info->vendor, "NVIDIA");
    if (driver.cuDeviceGetUuid_v2 && !driver.cuDeviceGetUuid_v2(uuid, device))
        assay_info_set_uuid(info, uuid);
    assay_info_set_pci(info, attribute(device, DEVICE_PCI_DOMAIN),
                       attribute(device, DEVICE_PCI_BUS), attribute(device, DEVICE_PCI_SLOT), 0);
    return true;
}

bool assay_nvidia_holds(uint32_t ordinal, const void *address)
{
    int owner;

    return driver.cuPointerGetAttribute &&
           !driver.cuPointerGetAttribute(&owner, POINTER_ORDINAL, (uintptr_t)address) &&
           owner == (int)ordinal;
}
