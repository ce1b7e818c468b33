/* OpenCL's steps of `assay doctor`. The loader skips a driver that does not load in silence. */
#include "opencl/private.h"

#include <dirent.h>
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"

static const char *variable_or(const char *name, const char *preset)
{
    const char *value = getenv(name);

    return value && *value ? value : preset;
}

static void note_loader(const assay_diag_sink *sink)
{
    __typeof__(&clCreateContext) function = clCreateContext;
    Dl_info found = { .dli_fname = "libOpenCL.so.1" };
    void *address;

    memcpy(&address, &function, sizeof address);
    dladdr(address, &found);
    assay_diag_note(sink, "loader", ASSAY_STEP_FINE, "%s", found.dli_fname);
}

/* `source` is the file or the variable that names it. */
static void check_library(const assay_diag_sink *sink, const char *source, const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL); /* never closed, like any driver */

    if (!library)
        assay_diag_note(sink, "driver", ASSAY_STEP_BROKEN,
                        "%s names %s, which does not load (%s); reinstall that driver, or remove "
                        "%s",
                        source, name, dlerror(), source);
    else if (!dlsym(library, "clGetExtensionFunctionAddress") &&
             !dlsym(library, "clIcdGetPlatformIDsKHR"))
        assay_diag_note(sink, "driver", ASSAY_STEP_BROKEN,
                        "%s names %s, which is not an OpenCL driver; correct or remove %s", source,
                        name, source);
    else
        assay_diag_note(sink, "driver", ASSAY_STEP_FINE, "%s names %s, which loads", source, name);
}

static void check_file(const assay_diag_sink *sink, const char *path)
{
    char name[1024] = "";

    if (assay_read_field(path, "", name, sizeof name) && *name)
        check_library(sink, path, name);
    else
        assay_diag_note(sink, "driver", ASSAY_STEP_BROKEN,
                        "%s is empty or cannot be read; let it name a driver's library and be "
                        "readable by all, or remove it",
                        path);
}

static bool is_icd(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot && strcmp(dot, ".icd") == 0;
}

static void check_directory(const assay_diag_sink *sink, const char *directory)
{
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++) {
        char *path = assay_format("%s%s%s", directory, slash, entries[i]->d_name);

        if (is_icd(path))
            check_file(sink, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
}

/* Looks where ocl-icd does, as libOpenCL(7) says, and where Khronos's loader does. */
static void check_drivers(const assay_diag_sink *sink)
{
    const char *usual = variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *chosen = variable_or("OCL_ICD_VENDORS", usual);
    char *inside = assay_format("%s/%s", usual, chosen);
    char *names = assay_format("%s", variable_or("OCL_ICD_FILENAMES", "")), *rest;
    struct stat info;

    if (chosen == usual || (stat(chosen, &info) == 0 && S_ISDIR(info.st_mode)))
        check_directory(sink, chosen);
    else if (is_icd(chosen))
        check_file(sink, !strchr(chosen, '/') && access(inside, F_OK) == 0 ? inside : chosen);
    else
        check_library(sink, "OCL_ICD_VENDORS", chosen);
    for (char *name = strtok_r(names, ":", &rest); name; name = strtok_r(NULL, ":", &rest))
        check_library(sink, "OCL_ICD_FILENAMES", name);
    free(names);
    free(inside);
}

/* Containers get NVIDIA's library without the file that registers it. */
static void check_unregistered(const assay_diag_sink *sink)
{
    if (!dlopen(NVIDIA_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) && dlopen(NVIDIA_LIBRARY, RTLD_LAZY))
        assay_diag_note(sink, "driver", ASSAY_STEP_ABSENT,
                        NVIDIA_LIBRARY " is installed, but no .icd file names it; write that name "
                                       "into nvidia.icd, in the folder %s",
                        variable_or("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"));
}

/* That there is none is for `list` to say. */
static void note_platforms(const assay_diag_sink *sink)
{
    cl_platform_id platforms[64];
    char list[1024] = "";
    cl_uint count = 0;

    if (clGetPlatformIDs(ASSAY_COUNT_OF(platforms), platforms, &count) != CL_SUCCESS || !count)
        return;
    for (cl_uint i = 0; i < count && i < ASSAY_COUNT_OF(platforms); i++) {
        char name[256] = "";
        cl_uint devices = 0;

        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices) != CL_SUCCESS)
            devices = 0;
        assay_list_add(list, sizeof list, "%s (%u device%s)", name, devices,
                       devices == 1 ? "" : "s");
    }
    assay_diag_note(sink, "platforms", ASSAY_STEP_FINE, "%s", list);
}

int assay_opencl_diagnose(const assay_diag_sink *sink)
{
    note_loader(sink);
    check_drivers(sink);
    note_platforms(sink);
    check_unregistered(sink); /* last, since the loader may know of places that this does not */
    return 0;
}
