#include "common/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "build-info.h"
#include "common/intern.h"
#include "common/util.h"

const char *const assay_backend_names[] = { "cuda",    "openmp",        "opencl",
                                            "openacc", "openmp-target", NULL };

static const struct {
    const char *symbol; /* a table that starts with its ABI's number */
    const char *remedy; /* for when a library that it needs is missing */
    uint32_t abi;
    bool global; /* later libraries see its libraries' symbols */
} kinds[] = {
    [ASSAY_MODULE_BACKEND] = { "assay_backend", "install it or choose another --backend",
                               ASSAY_BACKEND_ABI, false },
    /* MPI loads plug-ins of its own, which may look for its symbols. */
    [ASSAY_MODULE_COMM] = { "assay_comm", "load the MPI that assay was built with", ASSAY_COMM_ABI,
                            true },
    [ASSAY_MODULE_LIBRARY] = { "assay_library", "install it, or add its folder to LD_LIBRARY_PATH",
                               ASSAY_LIBRARY_ABI, false },
    [ASSAY_MODULE_COLLECTIVES] = { "assay_collectives", "reinstall assay", ASSAY_COLLECTIVES_ABI,
                                   false },
    [ASSAY_MODULE_MONITOR] = { "assay_monitor", "reinstall assay", ASSAY_MONITOR_ABI, false },
    /* CUDA's driver has to find EGL, to ask it for the current context. */
    [ASSAY_MODULE_CANVAS] = { "assay_canvas", "install libegl1 (Fedora, RHEL: libglvnd-egl)",
                              ASSAY_GRAPHICS_ABI, true },
    [ASSAY_MODULE_ENCODER] = { "assay_encoder", "install libpng16-16 (Fedora, RHEL: libpng)",
                               ASSAY_GRAPHICS_ABI, false },
};

#define OPENCL_REMEDY "install an OpenCL loader (ocl-icd-libopencl1) or choose another --backend"

static int find_module(const char *name, const char **path, assay_err *err)
{
    /* Where Libtool leaves modules in the build tree, and where they are installed. */
    static const char *const directories[] = { ".libs", ASSAY_MODULE_DIR };
    char program[PATH_MAX];

    if (!realpath("/proc/self/exe", program))
        return assay_fail_as(err, ASSAY_ERR_SELF, "cannot find the program's own folder: %s",
                             strerror(errno));
    *strrchr(program, '/') = '\0';
    for (size_t i = 0; i < ASSAY_COUNT_OF(directories); i++) {
        *path = assay_internf("%s/%s/assay_%s.so", program, directories[i], name);
        if (access(*path, F_OK) == 0)
            return 0;
    }
    assay_err_set(err, ASSAY_ERR_ABSENT, "it is not in this build");
    return assay_fail_with_remedy(err, "to add it, configure with --with-%s", name);
}

bool assay_module_exists(const char *name)
{
    assay_err err;
    const char *path;

    return find_module(name, &path, &err) == 0;
}

/* The loader crashes on a file that is cut short. The table of sections is an ELF file's end. */
static bool is_whole(const char *path)
{
    FILE *file = fopen(path, "re");
    ElfW(Ehdr) header;
    struct stat info;
    bool whole;

    if (!file)
        return true; /* the loader says why */
    whole =
        fread(&header, sizeof header, 1, file) == 1 && !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
        !fstat(fileno(file), &info) &&
        header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize <= (uint64_t)info.st_size;
    fclose(file);
    return whole;
}

/* A back end whose library is there, and yet does not load, is not merely absent. */
static void explain_not_loaded(assay_module_kind kind, const char *name, assay_err *err)
{
    const char *why = dlerror();

    if (kind == ASSAY_MODULE_BACKEND && !strstr(why, strerror(ENOENT))) {
        assay_err_set(err, ASSAY_ERR_SELF,
                      "%s; check this user's limits (ulimit -a), or reinstall that file", why);
        return;
    }
    assay_err_set(err, ASSAY_ERR_ABSENT, "%s", why);
    assay_err_add_remedy(err, "%s",
                         assay_equal(name, "opencl") ? OPENCL_REMEDY : kinds[kind].remedy);
}

const void *assay_module_load(assay_module_kind kind, const char *name, assay_err *err)
{
    const uint32_t *table;
    void *library;
    const char *path;

    if (find_module(name, &path, err))
        return NULL;
    if (!is_whole(path)) {
        assay_err_set(err, ASSAY_ERR_SELF, "%s is empty or damaged; reinstall assay", path);
        return NULL;
    }
    library = dlopen(path, RTLD_NOW | (kinds[kind].global ? RTLD_GLOBAL : RTLD_LOCAL));
    table = library ? dlsym(library, kinds[kind].symbol) : NULL;
    if (!library) {
        explain_not_loaded(kind, name, err);
    } else if (!table || *table != kinds[kind].abi) {
        assay_err_set(err, ASSAY_ERR_SELF, "%s belongs to another version of assay; reinstall",
                      path);
        table = NULL;
    }
    return table;
}
