/* Finds the host's cores for a device's work. A "CPU" here is a core, or one of its threads. */
#pragma once

#include <sched.h>

/* The kernel describes each PCI device in this directory. */
#define ASSAY_PCI_DIRECTORY "/sys/bus/pci/devices"

#define ASSAY_CPU_DIRECTORY "/sys/devices/system/cpu"

/* Returns the CPUs on a card's side of the host; none if that is unknown, or `pci` is empty. */
cpu_set_t assay_cores_near(const char *pci_directory, const char *pci);

/*
 * Returns part `part` of `parts` of the CPUs: whole cores, and neighbours together. With more parts
 * than cores, each gets one core.
 */
cpu_set_t assay_cores_share(const char *cpu_directory, const cpu_set_t *cpus, unsigned part,
                            unsigned parts);
