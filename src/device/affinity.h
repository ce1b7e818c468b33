/* Which of the host's cores a device's work belongs on. A "CPU" is a core, or one of its threads.
 */
#ifndef ASSAY_DEVICE_AFFINITY_H
#define ASSAY_DEVICE_AFFINITY_H

#include <sched.h>

/* The kernel describes each PCI device in this directory. */
#define ASSAY_PCI_DIRECTORY "/sys/bus/pci/devices"

#define ASSAY_CPU_FOLDER "/sys/devices/system/cpu"

/* Those on a card's side of the host; empty if that is unknown, or the address is empty. */
cpu_set_t assay_cores_near(const char *pci_folder, const char *pci);

/*
 * Part `part` of `parts`: whole cores, and neighbours together. With more parts than cores, each
 * gets one core.
 */
cpu_set_t assay_cores_share(const char *cpu_folder, const cpu_set_t *cpus, unsigned part,
                            unsigned parts);

#endif
