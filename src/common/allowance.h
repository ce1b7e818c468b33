/* What a batch job or a container is allowed of its host, by cgroups of either version. */
#pragma once

#include <sched.h>
#include <stddef.h>
#include <stdint.h>

/* Each of these reads /proc and /sys under `root`, which is "" but in tests. */

/* Returns the lowest memory limit of the process's cgroups, in bytes; UINT64_MAX if none. */
uint64_t assay_cgroup_memory_bytes(const char *root);

/* Returns the CPUs' worth of time that the cgroups grant, rounded up; UINT64_MAX if unlimited. */
uint64_t assay_cgroup_cpus(const char *root);

/* Appends the CPUs to a text, as taskset spells them: 0-7,16-23. */
void assay_spell_cpus(const cpu_set_t *cpus, char *text, size_t size);

/* Reads a file that spells CPUs in that way. It has none if the file is missing. */
cpu_set_t assay_read_cpus(const char *path);
