/* CUDA's steps of `assay doctor`. */
#include "cuda/private.h"

#include <dlfcn.h>
#include <libgen.h>

#include "build-info.h"
#include "common/backend/device_id.h"

static bool is_on_library_path(const char *directory)
{
    const char *list = getenv("LD_LIBRARY_PATH");
    size_t length = strlen(directory);

    for (; list; list = strchr(list, ':') ? strchr(list, ':') + 1 : NULL) {
        const char *rest = assay_starts_with(list, directory) ? list + length : "no";

        if (strchr(":", rest[strspn(rest, "/")]))
            return true;
    }
    return false;
}

static int note_stub(const assay_diag_sink *sink, const char *path)
{
    char *copy = assay_format("%s", path);
    const char *directory = dirname(copy);
    assay_err err;

    if (is_on_library_path(directory))
        assay_err_set(&err, ASSAY_ERR_SELF,
                      "%s is the toolkit's stub, which is only for linking; take %s out of "
                      "LD_LIBRARY_PATH",
                      path, directory);
    else
        assay_err_set(&err, ASSAY_ERR_SELF,
                      "%s is the toolkit's stub, which is only for linking; remove that file, "
                      "take any stubs folder out of /etc/ld.so.conf.d, and run 'sudo ldconfig'",
                      path);
    free(copy);
    return assay_diag_error(sink, "library", &err);
}

static int check_library(const assay_diag_sink *sink)
{
    Dl_info found = { .dli_fname = "libcuda.so.1" };
    assay_err err;
    char *file;
    int version;

    if (assay_cuda_load(&err)) {
        if (err.kind == ASSAY_ERR_ABSENT)
            assay_err_set(&err, err.kind,
                          "libcuda.so.1 was not found; it comes with NVIDIA's driver, not with the "
                          "toolkit (Debian: libcuda1, Ubuntu: libnvidia-compute-VERSION), and a "
                          "container or WSL2 gets it from its host");
        return assay_diag_error(sink, "library", &err);
    }
    dladdr(dlsym(assay_cuda_library, "cuInit"), &found);
    /* The stub fails every call. The driver answers this one without touching a card. */
    if (assay_cuda.cuDriverGetVersion(&version) != CUDA_SUCCESS)
        return note_stub(sink, found.dli_fname);
    file = realpath(found.dli_fname, NULL); /* its name ends with the driver's version */
    assay_diag_note(sink, "library", ASSAY_STEP_FINE, "%s", file ? file : found.dli_fname);
    free(file);
    return 0;
}

static int check_version(const assay_diag_sink *sink)
{
    int version = assay_cuda_version();
    assay_err err;

    if (assay_cuda_check_version(&err))
        return assay_diag_error(sink, "version", &err);
    return assay_diag_note(
        sink, "version", ASSAY_STEP_FINE,
        "the driver offers CUDA %d.%d, and this build is of %d.%d%s", VERSION_PARTS(version),
        VERSION_PARTS(CUDA_VERSION),
        version < CUDA_VERSION ? ", which is enough for machine code but not for PTX" : "");
}

/* The newest architecture of this build whose machine code runs on the card, or 0. */
static uint32_t machine_code_for(uint32_t capability, uint32_t *newest)
{
    const char *list = ASSAY_CUDA_ARCHS; /* in rising order */
    uint32_t best = 0;

    for (char *end; *list; list = end) {
        *newest = (uint32_t)strtoul(list, &end, 10);
        if (*newest / 10 == capability / 10 && *newest <= capability)
            best = *newest;
    }
    return best;
}

/* Whether the driver takes the build's PTX depends on too much to be told without trying. */
static int try_ptx(uint32_t ordinal, assay_err *err)
{
    assay_kernel *kernel;
    assay_shape shape;
    assay_dev *dev;
    int status;

    if (assay_cuda_open(ordinal, &dev, err))
        return -1;
    status = assay_cuda_kernel(dev, "vecadd_fp32", &kernel, &shape, err);
    assay_cuda_close(dev);
    return status;
}

static void check_code(const assay_diag_sink *sink, const assay_info *card)
{
    uint32_t capability = card->compute_capability, major = capability / 10,
             minor = capability % 10;
    uint32_t newest = 0, exact = machine_code_for(capability, &newest);
    assay_err err;

    if (!exact && newest > capability)
        assay_err_set(&err, ASSAY_ERR_SELF,
                      "this build has neither machine code nor PTX for compute capability "
                      "%u.%u, only for architectures %s; configure again with CUDA_ARCHS=%u%s",
                      major, minor, ASSAY_CUDA_ARCHS, capability,
                      capability < 75 ? " and a toolkit before CUDA 13 that supports it" : "");
    if (exact)
        assay_diag_note(sink, "code", ASSAY_STEP_FINE,
                        "this build has machine code (sm_%u) for compute capability %u.%u", exact,
                        major, minor);
    else if (newest > capability || try_ptx(card->ordinal, &err))
        assay_diag_error(sink, "code", &err);
    else
        assay_diag_note(sink, "code", ASSAY_STEP_FINE,
                        "for compute capability %u.%u this build has only PTX (compute_%u), "
                        "which the driver compiles; CUDA_ARCHS=%u would give machine code",
                        major, minor, newest, capability);
}

static int note_hidden(const assay_diag_sink *sink, const char *list)
{
    if (assay_count_named_cards())
        return assay_diag_note(sink, "visibility", ASSAY_STEP_BROKEN,
                               "CUDA_VISIBLE_DEVICES=\"%s\" leaves the driver no card; unset it, "
                               "or name each card once, as 'nvidia-smi -L' lists them",
                               list);
    return assay_diag_note(sink, "visibility", ASSAY_STEP_ABSENT,
                           "CUDA_VISIBLE_DEVICES=\"%s\" hides every card; unset it or, in a batch "
                           "job, ask for a GPU",
                           list);
}

static void check_visibility(const assay_diag_sink *sink, const assay_info *cards, size_t count)
{
    static const char *const variables[] = { "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                                             "NVIDIA_VISIBLE_DEVICES" };
    const char *list = getenv(variables[0]);
    char settings[1024] = "";

    /* The driver shows a process fewer MIG slices than it may name. */
    if (count < assay_count_named_cards() && !assay_starts_with(cards->uuid, "MIG")) {
        assay_diag_note(sink, "visibility", ASSAY_STEP_BROKEN,
                        "CUDA_VISIBLE_DEVICES=\"%s\" names %zu cards, but the driver knows only "
                        "the first %zu; name only cards that 'nvidia-smi -L' lists",
                        list, assay_count_named_cards(), count);
        return;
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);

        if (value)
            assay_list_add(settings, sizeof settings, "%s=\"%s\"", variables[i], value);
    }
    assay_diag_note(sink, "visibility", ASSAY_STEP_FINE, "%s",
                    *settings ? settings : "no variable hides a card");
}

int assay_cuda_diagnose(const assay_diag_sink *sink)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    assay_info *cards;
    assay_err err;
    size_t count;

    if (check_library(sink) || check_version(sink))
        return -1;
    if (assay_cuda_list(&cards, &count, &err)) {
        if (list && err.kind == ASSAY_ERR_NO_DEVICE)
            return note_hidden(sink, list);
        return assay_diag_error(sink, "devices", &err);
    }
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;

        while (cards[first].compute_capability != cards[i].compute_capability)
            first++;
        if (first == i)
            check_code(sink, &cards[i]);
    }
    check_visibility(sink, cards, count);
    free(cards);
    return 0;
}
