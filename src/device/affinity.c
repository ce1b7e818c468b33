#include "device/inventory.h"

#include "common/allowance.h"
#include "common/intern.h"
#include "common/util.h"

cpu_set_t assay_cores_near(const char *pci_directory, const char *pci)
{
    return assay_read_cpus(assay_internf("%s/%s/local_cpulist", pci_directory, pci));
}

/* The CPUs of `left` that share a core or a package with `cpu`, which it loses. */
static cpu_set_t take_kin(const char *directory, size_t cpu, const char *list, cpu_set_t *left)
{
    cpu_set_t kin = assay_read_cpus(assay_internf("%s/cpu%zu/topology/%s", directory, cpu, list));

    CPU_SET(cpu, &kin);
    CPU_AND(&kin, &kin, left);
    CPU_XOR(left, left, &kin);
    return kin;
}

cpu_set_t assay_cores_share(const char *cpu_directory, const cpu_set_t *cpus, unsigned part,
                            unsigned parts)
{
    cpu_set_t *cores = assay_new(CPU_SETSIZE, sizeof *cores), left = *cpus, share;
    size_t count = 0, first;

    for (size_t lead = 0; lead < CPU_SETSIZE; lead++) {
        cpu_set_t package;

        if (!CPU_ISSET(lead, &left))
            continue;
        package = take_kin(cpu_directory, lead, "core_siblings_list", &left);
        for (size_t cpu = lead; cpu < CPU_SETSIZE; cpu++) {
            if (CPU_ISSET(cpu, &package))
                cores[count++] = take_kin(cpu_directory, cpu, "thread_siblings_list", &package);
        }
    }
    first = part * count / parts;
    share = cores[first];
    for (size_t core = first + 1; core < (part + 1) * count / parts; core++)
        CPU_OR(&share, &share, &cores[core]);
    free(cores);
    return share;
}
