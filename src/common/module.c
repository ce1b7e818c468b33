#include "common/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "build-info.h"
#include "common/util.h"

const char *const assay_backend_names[] = { "cuda",    "openmp",        "opencl",
                                            "openacc", "openmp-target", NULL };

typedef struct {
    const char *name;   /* the file is assay_NAME.so */
    const char *symbol; /* a table that starts with its ABI's number */
    uint32_t abi;
    const char *remedy; /* for when a library that it needs is missing */
    bool global;        /* later libraries see its libraries' symbols */
} assay_module;

/* Sets *path to a name to free(). */
static int find_module(const char *name, char **path, assay_err *err)
{
    /* Where Libtool leaves modules in the build tree, and where they are installed. */
    static const char *const folders[] = { ".libs", ASSAY_MODULE_DIR };
    char *program = realpath("/proc/self/exe", NULL);

    if (!program)
        return assay_fail_as(err, ASSAY_ERR_SELF, "cannot find the program's own folder: %s",
                             strerror(errno));
    *strrchr(program, '/') = '\0';
    *path = NULL;
    for (size_t i = 0; i < ASSAY_COUNT_OF(folders) && !*path; i++) {
        *path = assay_format("%s/%s/assay_%s.so", program, folders[i], name);
        if (access(*path, F_OK)) {
            free(*path);
            *path = NULL;
        }
    }
    free(program);
    if (!*path)
        return assay_fail_as(err, ASSAY_ERR_ABSENT,
                             "it is not in this build; to add it, configure with --with-%s", name);
    return 0;
}

bool assay_module_exists(const char *name)
{
    assay_err err;
    char *path;

    if (find_module(name, &path, &err))
        return false;
    free(path);
    return true;
}

static int load(const assay_module *module, const void **table, assay_err *err)
{
    int status = -1;
    void *library;
    char *path;

    if (find_module(module->name, &path, err))
        return -1;
    library = dlopen(path, RTLD_NOW | (module->global ? RTLD_GLOBAL : RTLD_LOCAL));
    if (!library) {
        assay_err_set(err, ASSAY_ERR_ABSENT, "%s; %s", dlerror(), module->remedy);
        goto done;
    }
    *table = dlsym(library, module->symbol);
    if (!*table || *(const uint32_t *)*table != module->abi) {
        assay_err_set(err, ASSAY_ERR_SELF, "%s belongs to another version of assay; reinstall",
                      path);
        goto done;
    }
    status = 0;
done:
    free(path);
    return status;
}

int assay_backend_load(const char *name, const struct assay_backend **backend, assay_err *err)
{
    const char *remedy = strcmp(name, "opencl") == 0
                             ? "install an OpenCL loader (ocl-icd-libopencl1) or choose another "
                               "--backend"
                             : "install it or choose another --backend";
    assay_module module = { name, "assay_backend", ASSAY_BACKEND_ABI, remedy, false };
    const void *table = NULL;
    int status = load(&module, &table, err);

    *backend = table;
    return status;
}

int assay_comm_load(const struct assay_comm **comm, assay_err *err)
{
    /* MPI loads plug-ins of its own, which may look for its symbols. */
    static const assay_module module = { "mpi", "assay_comm", ASSAY_COMM_ABI,
                                         "load the MPI that assay was built with", true };
    const void *table = NULL;
    int status = load(&module, &table, err);

    *comm = table;
    return status;
}

int assay_library_module_load(const char *name, const struct assay_library **library,
                              assay_err *err)
{
    assay_module module = { name, "assay_library", ASSAY_LIBRARY_ABI,
                            "install it, or add its folder to LD_LIBRARY_PATH", false };
    const void *table = NULL;
    int status = load(&module, &table, err);

    *library = table;
    return status;
}

int assay_collectives_load(const struct assay_collectives **collectives, assay_err *err)
{
    static const assay_module module = { "nccl", "assay_collectives", ASSAY_COLLECTIVES_ABI,
                                         "reinstall assay", false };
    const void *table = NULL;
    int status = load(&module, &table, err);

    *collectives = table;
    return status;
}

int assay_monitor_load(const struct assay_monitor **monitor, assay_err *err)
{
    static const assay_module module = { "nvml", "assay_monitor", ASSAY_MONITOR_ABI,
                                         "reinstall assay", false };
    const void *table = NULL;
    int status = load(&module, &table, err);

    *monitor = table;
    return status;
}

int assay_canvas_load(const struct assay_canvas **canvas, assay_err *err)
{
    /* CUDA's driver has to find EGL, to ask it for the current context. */
    static const assay_module module = { "egl", "assay_canvas", ASSAY_GRAPHICS_ABI,
                                         "install libegl1 (Fedora, RHEL: libglvnd-egl)", true };
    const void *table = NULL;
    int status = load(&module, &table, err);

    *canvas = table;
    return status;
}

int assay_encoder_load(const struct assay_encoder **encoder, assay_err *err)
{
    static const assay_module module = { "png", "assay_encoder", ASSAY_GRAPHICS_ABI,
                                         "install libpng16-16 (Fedora, RHEL: libpng)", false };
    const void *table = NULL;
    int status = load(&module, &table, err);

    *encoder = table;
    return status;
}
