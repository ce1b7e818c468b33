/* The doctor's steps for the host, on made-up trees of /sys, /proc and /dev. */
#include "unit.h"

#include <ftw.h>
#include <grp.h>
#include <limits.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor/doctor.h"

#define LIBRARY "/usr/lib/libcuda.so.580.65.06"
#define NEWER_LIBRARY "/usr/lib/libcuda.so.590.44.01"
#define FIRST "0000:3b:00.0"
#define SECOND "0000:5e:00.0"
#define NOBODY 65534

static char root[64];
static assay_judgement judgement;
static assay_steps steps;

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

/* Each test runs in its tree. */
static int enter_tree(void **state)
{
    (void)state;
    umask(0);
    assay_print_to(root, sizeof root, "/tmp/assay-host-XXXXXX");
    return !mkdtemp(root) || chmod(root, 0755) || chdir(root);
}

static int leave_tree(void **state)
{
    (void)state;
    assay_arena_free(&judgement.arena);
    judgement = (assay_judgement){ 0 };
    return chdir("/") || nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *line)
{
    char path[PATH_MAX];
    FILE *file;

    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        assay_print_to(path, sizeof path, "%.*s", (int)(slash - name), name);
        mkdir(path, 0755);
    }
    file = fopen(name, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", line);
    assert_int_equal(fclose(file), 0);
}

/* `module` is the one that holds it, or NULL. */
static void plug(const char *address, const char *vendor, const char *class, const char *module)
{
    char path[PATH_MAX], target[PATH_MAX];

    assay_print_to(path, sizeof path, "sys/bus/pci/devices/%s/vendor", address);
    put(path, vendor);
    assay_print_to(path, sizeof path, "sys/bus/pci/devices/%s/class", address);
    put(path, class);
    assay_print_to(path, sizeof path, "sys/bus/pci/devices/%s/driver", address);
    unlink(path);
    if (module) {
        assay_print_to(target, sizeof target, "../../../bus/pci/drivers/%s", module);
        assert_int_equal(symlink(target, path), 0);
    }
}

static void plug_card(const char *address, const char *module)
{
    plug(address, "0x10de", "0x030200", module);
}

static void install(void)
{
    plug_card(FIRST, "nvidia");
    put("sys/module/nvidia/version", "580.65.06");
    put("dev/nvidiactl", "");
    put("dev/nvidia0", "");
    put("dev/nvidia-uvm", "");
}

static void diagnose(assay_host_facts facts)
{
    assay_diag_log log = { &judgement, .part = "nvidia" };
    assay_diag_sink sink = assay_diag_log_sink(&log);

    facts.root = root;
    assay_host_diagnose(&facts, &sink);
    steps = log.steps;
}

static void expect(size_t index, const char *name, const char *state, const char *words)
{
    const assay_step *step;

    assert_true(index < steps.count);
    step = &steps.items[index];
    assert_string_equal(step->step, name);
    assert_string_equal(assay_state_words[step->state], state);
    if (!strstr(step->text, words))
        fail_msg("\"%s\" lacks \"%s\"", step->text, words);
}

/* The chain ends with this step. */
static void expect_last(size_t index, const char *name, const char *state, const char *words)
{
    expect(index, name, state, words);
    assert_int_equal(steps.count, index + 1);
}

static const assay_host_facts working = { .reached = true, .library = LIBRARY };
static const assay_host_facts failing = { .library = LIBRARY };
static const assay_host_facts bare = { .library_missing = true };

static void a_healthy_host_is_fine(void **state)
{
    (void)state;
    install();
    plug("0000:3b:00.1", "0x10de", "0x040300", "snd_hda_intel");
    plug("0000:00:02.0", "0x8086", "0x030000", "i915");
    diagnose(working);
    expect(0, "card", "fine", "1 on the PCI bus: " FIRST);
    expect(1, "driver", "fine", "kernel module 580.65.06");
    expect_last(2, "access", "fine", "1 of 1");
}

static void no_card_is_no_fault(void **state)
{
    (void)state;
    diagnose(bare);
    expect_last(0, "card", "absent", "bus is not shown");
    plug("0000:00:02.0", "0x8086", "0x030000", "i915");
    diagnose(failing); /* as on a login node */
    expect_last(0, "card", "absent", "no NVIDIA card on the PCI bus");
}

static void a_sandbox_may_hide_all_of_a_card_that_works(void **state)
{
    (void)state;
    diagnose(working);
    expect(0, "card", "fine", "the driver reaches one");
    expect(1, "driver", "fine", "not shown here");
    expect_last(2, "access", "fine", "not all here");
}

static void a_missing_module_is_broken_only_if_the_driver_is_installed(void **state)
{
    (void)state;
    plug_card(FIRST, NULL);
    diagnose(bare);
    expect_last(1, "driver", "absent", "install NVIDIA's driver");
    diagnose(failing);
    expect_last(1, "driver", "broken", "modprobe nvidia");
}

static void another_module_may_hold_a_card(void **state)
{
    (void)state;
    plug_card(FIRST, "nouveau");
    diagnose(bare);
    expect_last(0, "card", "absent", "install NVIDIA's driver");
    diagnose(failing);
    expect_last(0, "card", "broken", "blacklist nouveau");
    plug_card(FIRST, "vfio-pci");
    diagnose(failing);
    expect_last(0, "card", "broken", FIRST " is held by vfio-pci");

    install();
    plug_card(SECOND, "vfio-pci");
    diagnose(working);
    expect(0, "card", "fine", SECOND " (held by vfio-pci)");
}

static void a_card_that_the_module_left_is_broken(void **state)
{
    (void)state;
    install();
    plug_card(SECOND, NULL);
    diagnose(working);
    expect(0, "card", "broken", "has not taken the card at " SECOND);
}

static void versions_may_differ_only_if_the_driver_starts(void **state)
{
    (void)state;
    install();
    diagnose((assay_host_facts){ .library = NEWER_LIBRARY });
    expect_last(1, "driver", "broken", "version 580.65.06, but the library is 590.44.01; reboot");
    diagnose((assay_host_facts){ .library = NEWER_LIBRARY, .reached = true });
    expect(1, "driver", "fine", "works with the library of 590.44.01");
    diagnose((assay_host_facts){ .library = NEWER_LIBRARY, .hidden = true });
    expect(1, "driver", "fine", "works with the library of 590.44.01");
}

static void proc_gives_the_version_of_either_module(void **state)
{
    static const char *const lines[] = {
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.65.06  Sun Jul 27 07:14:19 UTC 2025",
        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.65.06  Release Build"
    };

    (void)state;
    plug_card(FIRST, "nvidia");
    for (size_t i = 0; i < ASSAY_COUNT_OF(lines); i++) {
        put("proc/driver/nvidia/version", lines[i]);
        diagnose(failing);
        expect(1, "driver", "fine", "kernel module 580.65.06");
    }
}

static void a_missing_device_file_is_named(void **state)
{
    (void)state;
    install();
    assert_int_equal(unlink("dev/nvidia-uvm"), 0);
    diagnose(failing);
    expect_last(2, "access", "broken", "there is no /dev/nvidia-uvm; install nvidia-modprobe");
    put(".dockerenv", "");
    diagnose(failing);
    expect_last(2, "access", "broken", "on its host run 'sudo nvidia-modprobe");
    assert_int_equal(unlink("dev/nvidiactl"), 0);
    diagnose(failing);
    expect_last(2, "access", "absent", "--gpus all");
}

/* No file is closed to root. A change of user turns off tracing, which the leak check needs. */
static void diagnose_as_user(assay_host_facts facts)
{
    bool is_root = geteuid() == 0;

    if (is_root && seteuid(NOBODY))
        skip();
    diagnose(facts);
    assert_true(!is_root || seteuid(0) == 0);
    prctl(PR_SET_DUMPABLE, 1);
}

static void one_card_that_may_be_opened_is_enough(void **state)
{
    (void)state;
    install();
    assert_int_equal(chmod("dev/nvidia0", 0444), 0);
    diagnose_as_user(failing);
    expect_last(2, "access", "broken", "may not read and write /dev/nvidia0");
    put("dev/nvidia1", "");
    diagnose_as_user(working);
    expect_last(2, "access", "fine", "1 of 2");
}

static void the_group_that_may_open_a_card_is_named(void **state)
{
    const struct group *group = getgrnam("video");

    (void)state;
    install();
    if (!group || geteuid() != 0 || chown("dev/nvidiactl", 0, group->gr_gid))
        skip();
    assert_int_equal(chmod("dev/nvidiactl", 0660), 0);
    diagnose_as_user(failing);
    expect_last(2, "access", "broken", "usermod -aG video");
}

static void wsl_needs_the_library_of_windows(void **state)
{
    (void)state;
    put("dev/dxg", "");
    diagnose((assay_host_facts){ .reached = true, .library = "/usr/lib/wsl/lib/libcuda.so.1.1" });
    expect(1, "driver", "fine", "WSL2 needs no module");
    expect_last(2, "access", "fine", "/dev/dxg");
    diagnose(failing);
    expect_last(1, "driver", "broken", LIBRARY " belongs to a Linux driver");
    put("usr/lib/wsl/lib/libcuda.so.1", "");
    diagnose(bare);
    expect_last(3, "path", "broken", "libcuda.so.1 is in /usr/lib/wsl/lib");
}

#define IN_TREE(test) cmocka_unit_test_setup_teardown(test, enter_tree, leave_tree)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_TREE(a_healthy_host_is_fine),
        IN_TREE(no_card_is_no_fault),
        IN_TREE(a_sandbox_may_hide_all_of_a_card_that_works),
        IN_TREE(a_missing_module_is_broken_only_if_the_driver_is_installed),
        IN_TREE(another_module_may_hold_a_card),
        IN_TREE(a_card_that_the_module_left_is_broken),
        IN_TREE(versions_may_differ_only_if_the_driver_starts),
        IN_TREE(proc_gives_the_version_of_either_module),
        IN_TREE(a_missing_device_file_is_named),
        IN_TREE(one_card_that_may_be_opened_is_enough),
        IN_TREE(the_group_that_may_open_a_card_is_named),
        IN_TREE(wsl_needs_the_library_of_windows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
