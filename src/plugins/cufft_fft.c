/* fft through cuFFT. */
#include "common/abi/mathlib.h"

#include <cufft.h>

#include "common/backend/dlsym.h"
#include "common/util.h"

/* clang-format off */
#define SYMBOLS(X) \
    X(cufftGetProperty) X(cufftCreate) X(cufftDestroy) X(cufftSetAutoAllocation) \
    X(cufftMakePlanMany64) X(cufftSetStream) X(cufftSetWorkArea) X(cufftExecC2C) X(cufftExecZ2Z)
/* clang-format on */

#define SYMBOL(name) { #name, &cufft.name },

static struct {
    SYMBOLS(ASSAY_SYMBOL_MEMBER)
} cufft;

static const assay_symbol symbols[] = { SYMBOLS(SYMBOL){ 0 } };

struct assay_routine {
    cufftHandle plan;
    bool fp64;
    int direction;
    void *workspace; /* as the plan has it */
};

static int check(cufftResult result, const char *doing, assay_err *err)
{
    switch (result) {
    case CUFFT_SUCCESS:
        return 0;
    case CUFFT_INVALID_SIZE:
    case CUFFT_NOT_SUPPORTED:
        return assay_fail_unsupported(err, "choose other --points, or a smaller --batch",
                                      "cuFFT has no transform of this size");
    case CUFFT_ALLOC_FAILED:
        return assay_fail_as(err, ASSAY_ERR_BUSY,
                             "cuFFT ran out of memory in %s; ask for a smaller size", doing);
    default:
        return assay_fail(err,
                          "cuFFT failed in %s with status %d, which cufft.h names; check that it "
                          "suits the driver and the card",
                          doing, (int)result);
    }
}

static int prepare(const assay_lib_problem *lib_problem, void *queue, assay_routine **made,
                   assay_lib_plan *lib_plan, assay_err *err)
{
    long long points = (long long)lib_problem->length;
    bool fp64 = lib_problem->precision == ASSAY_IN_FP64;
    int major = 0, minor = 0, patch = 0;
    cufftHandle plan;
    size_t bytes = 0;

    if (assay_symbols_load("libcufft.so." ASSAY_SPELL(CUFFT_VER_MAJOR), "CUDA 11.8", symbols, err))
        return -1;
    cufft.cufftGetProperty(MAJOR_VERSION, &major);
    cufft.cufftGetProperty(MINOR_VERSION, &minor);
    cufft.cufftGetProperty(PATCH_LEVEL, &patch);
    assay_print_to(lib_plan->version, sizeof lib_plan->version, "cuFFT %d.%d.%d", major, minor,
                   patch);

    if (check(cufft.cufftCreate(&plan), "starting", err))
        return -1;
    *made = ASSAY_CLONE(
        (assay_routine){ plan, fp64, lib_problem->inverse ? CUFFT_INVERSE : CUFFT_FORWARD, NULL });
    if (check(cufft.cufftSetAutoAllocation(plan, 0), "planning", err) ||
        check(cufft.cufftMakePlanMany64(plan, 1, &points, NULL, 1, points, NULL, 1, points,
                                        fp64 ? CUFFT_Z2Z : CUFFT_C2C, (long long)lib_problem->batch,
                                        &bytes),
              "planning", err))
        return -1;
    lib_plan->candidates = 1;
    lib_plan->workspace_bytes = assay_max(bytes, 1); /* a plan needs one, even to use none */
    return check(cufft.cufftSetStream(plan, queue), "planning", err);
}

static int enqueue(assay_routine *routine, unsigned candidate, void *queue,
                   const assay_operands *operands, assay_err *err)
{
    void *from = operands->inputs[0], *to = operands->output;

    (void)candidate, (void)queue;
    if (routine->workspace != operands->workspace &&
        check(cufft.cufftSetWorkArea(routine->plan, operands->workspace), "planning", err))
        return -1;
    routine->workspace = operands->workspace;
    return check(routine->fp64 ? cufft.cufftExecZ2Z(routine->plan, from, to, routine->direction)
                               : cufft.cufftExecC2C(routine->plan, from, to, routine->direction),
                 "transforming", err);
}

static void release(assay_routine *routine)
{
    cufft.cufftDestroy(routine->plan);
    free(routine);
}

const struct assay_library assay_library = { ASSAY_LIBRARY_ABI, prepare, enqueue, release };
