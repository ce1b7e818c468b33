#include "device/open.h"

#include <stdlib.h>
#include <string.h>

#include "common/module.h"

/* If a card has dropped out since the list was made, its number now belongs to another. */
static bool is_same_device(const assay_info *listed, const assay_info *wanted)
{
    if (strcmp(listed->uuid, wanted->uuid) != 0 || strcmp(listed->pci, wanted->pci) != 0 ||
        strcmp(listed->name, wanted->name) != 0 || strcmp(listed->runtime, wanted->runtime) != 0)
        return false;
    return *wanted->uuid || *wanted->pci || listed->ordinal == wanted->ordinal;
}

int assay_device_open(const char *backend_name, const assay_info *wanted,
                      const struct assay_backend **backend, assay_dev **dev, assay_err *err)
{
    assay_info *devices = NULL;
    size_t count, i = 0;
    int status;

    if (assay_backend_load(backend_name, backend, err) || (*backend)->list(&devices, &count, err))
        return -1;
    while (i < count && !is_same_device(&devices[i], wanted))
        i++;
    status = i < count ? (*backend)->open(devices[i].ordinal, dev, err)
                       : assay_fail(err, "the device has disappeared since the run began; see the "
                                         "kernel's log (dmesg)");
    free(devices);
    return status;
}
