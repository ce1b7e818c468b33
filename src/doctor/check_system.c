#include "doctor/doctor.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/backend/device_id.h"

#define INSTALL "install NVIDIA's driver (Debian: nvidia-driver, Ubuntu: 'ubuntu-drivers install')"
#define GIVE_GPUS "start it with the GPUs (Docker: --gpus all, Apptainer: --nv)"

struct host {
    assay_host_facts is;
    const assay_diag_sink *sink;
    bool wsl, container;
    char module[64]; /* the kernel module's version; empty if none shows */
};

static bool exists(const struct host *host, const char *path)
{
    return access(assay_internf("%s%s", host->is.root, path), F_OK) == 0;
}

/* What is missing matters only to a driver that is installed and has failed. */
static assay_step_state lacking(const struct host *host)
{
    return host->is.library ? ASSAY_STEP_BROKEN : ASSAY_STEP_ABSENT;
}

/* NVIDIA's cards, by the kernel module that has them. */
enum holder {
    NVIDIA,
    NOBODY,
    NOUVEAU,
    OTHER,
    HOLDERS
};

struct bus {
    bool shown;
    size_t cards, bound_to[HOLDERS];
    char list[1024];
    struct {
        const char *address, *module;
    } last[HOLDERS];
};

static void add_card(struct bus *bus, const char *directory)
{
    char link[PATH_MAX] = "";
    bool bound = readlink(assay_internf("%s%s", directory, "/driver"), link, sizeof link - 1) > 0;
    const char *module = basename(link);
    enum holder holder = !bound                           ? NOBODY
                         : strcmp(module, "nvidia") == 0  ? NVIDIA
                         : strcmp(module, "nouveau") == 0 ? NOUVEAU
                                                          : OTHER;

    bus->cards++;
    bus->bound_to[holder]++;
    bus->last[holder].address = assay_intern(basename(directory));
    bus->last[holder].module = assay_intern(module);
    if (holder == NVIDIA || holder == NOBODY)
        assay_list_add(bus->list, sizeof bus->list, "%s", basename(directory));
    else
        assay_list_add(bus->list, sizeof bus->list, "%s (held by %s)", basename(directory), module);
}

static void read_bus(const struct host *host, struct bus *bus)
{
    glob_t folders = { 0 };

    glob(assay_internf("%s%s", host->is.root, "/sys/bus/pci/devices/*"), 0, NULL, &folders);
    *bus = (struct bus){ .shown = folders.gl_pathc > 0 };
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        if (assay_is_nvidia_card(folders.gl_pathv[i]))
            add_card(bus, folders.gl_pathv[i]);
    }
    globfree(&folders);
}

static int note_no_card(const struct host *host, const struct bus *bus)
{
    if (host->is.reached)
        return assay_diag_note(host->sink, "card", ASSAY_STEP_FINE,
                               "the PCI bus shows none here, but the driver reaches one");
    if (host->wsl)
        return assay_diag_note(host->sink, "card", ASSAY_STEP_ABSENT,
                               "WSL2 hides cards from the PCI bus, and no driver reaches one of "
                               "NVIDIA's; if there is one, install its driver in Windows, never "
                               "in Linux");
    if (!bus->shown)
        return assay_diag_note(host->sink, "card", ASSAY_STEP_ABSENT,
                               "the PCI bus is not shown here, and no driver reaches an NVIDIA "
                               "card; if this is a container, " GIVE_GPUS);
    return assay_diag_note(host->sink, "card", ASSAY_STEP_ABSENT,
                           "there is no NVIDIA card on the PCI bus; if there should be, check its "
                           "seat and its power cables, or pass it to this virtual machine");
}

/* Returns whether the later steps have anything to add. */
static bool check_card(const struct host *host)
{
    struct bus bus;
    bool all_taken;

    read_bus(host, &bus);
    if (!bus.cards)
        return !note_no_card(host, &bus) || host->wsl || *host->module;
    all_taken = !host->is.reached && !bus.bound_to[NVIDIA] && !bus.bound_to[NOBODY];
    if (all_taken && bus.bound_to[NOUVEAU])
        assay_diag_note(host->sink, "card", lacking(host),
                        "the card at %s is held by nouveau, which cannot run CUDA; %s, run 'sudo "
                        "update-initramfs -u' (Fedora, RHEL: 'sudo dracut -f') and reboot",
                        bus.last[NOUVEAU].address,
                        host->is.library
                            ? "write 'blacklist nouveau' into /etc/modprobe.d/nouveau.conf"
                            : INSTALL);
    else if (all_taken)
        assay_diag_note(host->sink, "card", lacking(host),
                        "the card at %s is held by %s, so NVIDIA's driver cannot have it; use it "
                        "from its virtual machine, or take that module's claim out of "
                        "/etc/modprobe.d and the kernel's command line, and reboot",
                        bus.last[OTHER].address, bus.last[OTHER].module);
    else if (bus.bound_to[NOBODY] && (bus.bound_to[NVIDIA] || (*host->module && !host->is.reached)))
        assay_diag_note(host->sink, "card", ASSAY_STEP_BROKEN,
                        "NVIDIA's kernel module is loaded, but has not taken the card at %s; "
                        "'sudo dmesg | grep NVRM' says why, as when this version of the driver "
                        "does not support the card",
                        bus.last[NOBODY].address);
    else
        assay_diag_note(host->sink, "card", ASSAY_STEP_FINE, "%zu on the PCI bus: %s", bus.cards,
                        bus.list);
    return !all_taken;
}

/* Linux drivers' libraries are named like libcuda.so.580.65.06. Any other gives "". */
static const char *library_version(const struct host *host)
{
    const char *name = host->is.library ? basename(host->is.library) : "";
    const char *version =
        assay_starts_with(name, "libcuda.so.") ? name + strlen("libcuda.so.") : "";

    return strspn(version, "0123456789") >= 3 ? version : "";
}

static int check_wsl_driver(const struct host *host)
{
    if (*library_version(host) && !host->is.reached)
        return assay_diag_note(host->sink, "driver", ASSAY_STEP_BROKEN,
                               "%s belongs to a Linux driver, and hides the library that WSL2 "
                               "gets from Windows; remove the package that 'dpkg -S' names for it",
                               host->is.library);
    return assay_diag_note(host->sink, "driver", ASSAY_STEP_FINE,
                           "WSL2 needs no module of NVIDIA's, as it uses the driver of Windows");
}

static int check_module(const struct host *host)
{
    const char *theirs = library_version(host);
    bool differs = *theirs && strcmp(theirs, host->module) != 0;

    if (!*host->module && host->is.reached)
        return assay_diag_note(host->sink, "driver", ASSAY_STEP_FINE,
                               "the kernel module is not shown here, but the driver answers");
    if (!*host->module)
        return assay_diag_note(
            host->sink, "driver", lacking(host), "NVIDIA's kernel module is not loaded; %s%s",
            host->container ? "on this container's host, " : "",
            host->is.library ? "run 'sudo modprobe nvidia'. If that finds no module, install this "
                               "kernel's headers and run 'sudo dkms autoinstall'. If it rejects a "
                               "key, enrol the module's key for Secure Boot with mokutil"
                             : INSTALL " and reboot");
    if (differs && !host->is.reached && !host->is.hidden)
        return assay_diag_note(host->sink, "driver", ASSAY_STEP_BROKEN,
                               "the kernel module is version %s, but the library is %s; reboot to "
                               "finish an update of the driver, and if they still differ, remove "
                               "the package or the entry in LD_LIBRARY_PATH that gives %s",
                               host->module, theirs, host->is.library);
    /* NVIDIA's cuda-compat packages are made for that. */
    return assay_diag_note(host->sink, "driver", ASSAY_STEP_FINE, "kernel module %s%s%s",
                           host->module, differs ? ", which works with the library of " : "",
                           differs ? theirs : "");
}

/* 0, or an errno value. Opening it would start the card. A cgroup's refusal shows as EPERM. */
static int refusal_of(const char *path)
{
    return faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS) ? errno : 0;
}

static void note_missing(const struct host *host, const char *name)
{
    bool is_uvm = strcmp(name, "/dev/nvidia-uvm") == 0;

    if (host->container && !is_uvm)
        assay_diag_note(host->sink, "access", ASSAY_STEP_ABSENT,
                        "this container has no %s; " GIVE_GPUS, name);
    else if (host->container)
        assay_diag_note(host->sink, "access", lacking(host),
                        "this container has no %s; on its host run 'sudo nvidia-modprobe -u -c "
                        "0', and then " GIVE_GPUS,
                        name);
    else
        assay_diag_note(host->sink, "access", lacking(host),
                        "there is no %s; install nvidia-modprobe, which makes it when it is "
                        "needed, and run '%s'",
                        name, is_uvm ? "sudo nvidia-modprobe -u -c 0" : "sudo nvidia-smi");
}

static void note_refusal(const struct host *host, const char *path, int refusal)
{
    const char *name = path + strlen(host->is.root);
    const struct group *group = NULL;
    struct stat info;

    if (stat(path, &info) == 0 && info.st_gid && (info.st_mode & 0060) == 0060)
        group = getgrgid(info.st_gid);
    if (refusal == ENOENT)
        note_missing(host, name);
    else if (refusal == EPERM)
        assay_diag_note(host->sink, "access", ASSAY_STEP_ABSENT,
                        "this job's cgroup denies it %s; ask the batch system for a GPU (Slurm: "
                        "--gpus=1) or, in a container, " GIVE_GPUS,
                        name);
    else if (group)
        assay_diag_note(host->sink, "access", ASSAY_STEP_BROKEN,
                        "%s is only for the group %s; run 'sudo usermod -aG %s $USER', and log "
                        "in again",
                        name, group->gr_name, group->gr_name);
    else
        assay_diag_note(host->sink, "access", ASSAY_STEP_BROKEN,
                        "this user may not read and write %s; run 'sudo chmod a+rw %s', and to "
                        "make that last take any NVreg_DeviceFileMode out of /etc/modprobe.d",
                        name, host->wsl ? name : "/dev/nvidia*");
}

/* Gives how many of the files can be opened. If none, and no card was reached, it notes why. */
static size_t count_open(const struct host *host, const char *pattern, const char *example,
                         size_t *all)
{
    glob_t files = { 0 };
    size_t count = 0;

    glob(assay_internf("%s%s", host->is.root, pattern), 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        count += !refusal_of(files.gl_pathv[i]);
    if (!count && !host->is.reached) {
        const char *path =
            files.gl_pathc ? files.gl_pathv[0] : assay_internf("%s%s", host->is.root, example);

        note_refusal(host, path, refusal_of(path));
    }
    *all = files.gl_pathc;
    globfree(&files);
    return count;
}

static bool is_open(const struct host *host, const char *path)
{
    size_t all;

    return count_open(host, path, path, &all);
}

/* A job or a container is often given some cards only, so one is enough. */
static void check_access(const struct host *host)
{
    size_t cards = 0, all = 0;

    if (host->wsl && is_open(host, "/dev/dxg"))
        assay_diag_note(host->sink, "access", ASSAY_STEP_FINE, "this user may use /dev/dxg");
    else if (!host->wsl && is_open(host, "/dev/nvidiactl") &&
             (cards = count_open(host, "/dev/nvidia[0-9]*", "/dev/nvidia0", &all)) > 0 &&
             is_open(host, "/dev/nvidia-uvm"))
        assay_diag_note(host->sink, "access", ASSAY_STEP_FINE,
                        "this user may use /dev/nvidiactl, /dev/nvidia-uvm and %zu of %zu "
                        "/dev/nvidiaN",
                        cards, all);
    else if (host->is.reached)
        assay_diag_note(host->sink, "access", ASSAY_STEP_FINE,
                        "the usual device files are not all here, but the driver reaches a card");
}

/* Where WSL2, Kubernetes and NixOS put the driver's library. */
static void check_library_path(const struct host *host)
{
    static const char *const folders[] = { "/usr/lib/wsl/lib", "/usr/local/nvidia/lib64",
                                           "/run/opengl-driver/lib" };

    for (size_t i = 0; i < ASSAY_COUNT_OF(folders); i++) {
        if (exists(host, assay_internf("%s%s", folders[i], "/libcuda.so.1"))) {
            assay_diag_note(host->sink, "path", ASSAY_STEP_BROKEN,
                            "libcuda.so.1 is in %s, where programs do not look; add that folder "
                            "to LD_LIBRARY_PATH",
                            folders[i]);
            return;
        }
    }
}

void assay_host_diagnose(const assay_host_facts *facts, const assay_diag_sink *sink)
{
    struct host host = { *facts, .sink = sink };

    host.wsl = exists(&host, "/dev/dxg");
    host.container = assay_find_nvidia_cards(facts->root).container;
    assay_nvidia_module_version(facts->root, host.module, sizeof host.module);
    if (check_card(&host) && !(host.wsl ? check_wsl_driver(&host) : check_module(&host)))
        check_access(&host);
    if (facts->library_missing)
        check_library_path(&host);
}
