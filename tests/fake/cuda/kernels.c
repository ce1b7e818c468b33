/* The fake driver's kernels, which run on the host. fake.h says how to plant faults in them. */
#include "fake.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef float four_floats __attribute__((vector_size(16), aligned(4), may_alias));

#include "kernels/portable.h"

#define UNIT 0
#define REALS four_floats
#define MAD(a, b, c) ((a) * (b) + (c))
#include "kernels/copy2d.h"
#include "kernels/digest.h"
#include "kernels/level0/burn.h"
#include "kernels/level0/launch_layout.h"

#define UNITS_UNIT 1
#include "kernels/level0/units/cpu.h"

#define FAT_BINARY_MAGIC 0xba55ed50u

enum {
    BLOCK = 4096
};

/* What a kernel wrote, for planting faults in. */
typedef struct {
    unsigned char *start;
    size_t element_bytes;
    uint64_t count;
} output;

typedef struct {
    CUfunction kernel;
    uint64_t groups;
    void **args;
} launch;

struct CUfunc_st {
    const char *name;
    output (*run)(const launch *);
    struct {
        uint32_t group, per_unit, tile, rows, steps, local_bytes;
    } shape;
    uint32_t allowed_bytes; /* of dynamic shared memory */
    uint64_t launches;
};

static bool planted(const char *fault, CUfunction kernel)
{
    return fake_fault(fault, fake_context->card, kernel->name);
}

static void *pointer_arg(const launch *call, int index)
{
    return fake_pointer(*(const CUdeviceptr *)call->args[index]);
}

static uint64_t count_arg(const launch *call, int index)
{
    return *(const uint64_t *)call->args[index];
}

static uint32_t word_arg(const launch *call, int index)
{
    return *(const uint32_t *)call->args[index];
}

static double real_arg(const launch *call, int index)
{
    return *(const double *)call->args[index];
}

/* Like the real one, it leaves out whatever lies beyond its groups' tiles. */
static output vecadd_fp32(const launch *call)
{
    float *c = pointer_arg(call, 0);
    const float *a = pointer_arg(call, 1), *b = pointer_arg(call, 2);
    uint64_t length = count_arg(call, 3), covered = call->groups * call->kernel->shape.tile;

    for (uint64_t i = 0; i < length && i < covered; i++)
        c[i] = a[i] + b[i];
    return (output){ (unsigned char *)c, sizeof *c, length };
}

static output launch_count(const launch *call)
{
    uint32_t *counter = pointer_arg(call, 0);

    *counter += LAUNCH_STEP;
    return (output){ (unsigned char *)counter, sizeof *counter, 1 };
}

static double add_range(const void *input, size_t element_bytes, uint64_t first, uint64_t end)
{
    double sum = 0;

    for (uint64_t i = first; i < end; i++)
        sum += element_bytes == sizeof(float) ? (double)((const float *)input)[i]
                                              : ((const double *)input)[i];
    return sum;
}

static double add_input(const launch *call, size_t element_bytes)
{
    const void *input = pointer_arg(call, 3);
    uint64_t length = count_arg(call, 4), middle = length / 2 / BLOCK * BLOCK;
    uint64_t resume = planted("drop-block", call->kernel) ? middle + BLOCK : middle;

    return add_range(input, element_bytes, 0, middle) +
           add_range(input, element_bytes, resume, length);
}

static output reduction_fp32(const launch *call)
{
    float *sum = pointer_arg(call, 0);

    *sum = (float)add_input(call, sizeof *sum);
    return (output){ (unsigned char *)sum, sizeof *sum, 1 };
}

static output reduction_fp64(const launch *call)
{
    double *sum = pointer_arg(call, 0);

    *sum = add_input(call, sizeof *sum);
    return (output){ (unsigned char *)sum, sizeof *sum, 1 };
}

static output stencil2d_fp64(const launch *call)
{
    double *to = pointer_arg(call, 0);
    const double *from = pointer_arg(call, 1);
    int64_t rows = word_arg(call, 2), cols = word_arg(call, 3), pitch = word_arg(call, 4);
    double center = real_arg(call, 8), cardinal = real_arg(call, 9), diagonal = real_arg(call, 10);

    memcpy(to, from, (size_t)((rows + 2) * pitch) * sizeof *to);
    for (int64_t row = 1; row <= rows; row++) {
        for (int64_t col = 1; col <= cols; col++) {
            const double *at = from + row * pitch + col;
            double west = fma(diagonal, at[-1 - pitch] + at[-1 + pitch], cardinal * at[-1]);
            double east = fma(diagonal, at[1 - pitch] + at[1 + pitch], cardinal * at[1]);

            to[at - from] = fma(cardinal, at[-pitch] + at[pitch], fma(center, *at, west + east));
        }
    }
    return (output){ (unsigned char *)to, sizeof *to, (uint64_t)((rows + 2) * pitch) };
}

static output copy2d_words(const launch *call)
{
    const assay_rect *rects = pointer_arg(call, 2);

    copy_words(pointer_arg(call, 0), pointer_arg(call, 1), rects + word_arg(call, 3), 0,
               count_arg(call, 4));
    return (output){ 0 };
}

static output digest_words(const launch *call)
{
    uint32_t *sums = pointer_arg(call, 0);
    uint64_t count = count_arg(call, 2), groups = call->groups;

    if (planted("drop-block", call->kernel))
        count -= BLOCK;
    for (uint64_t group = 0; group < groups; group++)
        sums[group] = word_arg(call, 3) + digest_range(pointer_arg(call, 1), count * group / groups,
                                                       count * (group + 1) / groups);
    return (output){ 0 };
}

/* Whether this is the launch in which a `flip` is planted. */
static bool flips(const launch *call)
{
    return planted("flip", call->kernel) &&
           call->kernel->launches == (uint64_t)fake_number("FAKE_CUDA_FLIP_LAUNCH", 1);
}

static void flip(void *memory)
{
    long bit = fake_number("FAKE_CUDA_FLIP_BIT", 0);

    ((unsigned char *)memory)[bit / 8] ^= (unsigned char)(1 << bit % 8);
}

static output burn_arithmetic(const launch *call)
{
    float square[BURN_SQUARE];
    bool flipped = flips(call);

    if (flipped)
        flip(pointer_arg(call, 2));
    for (uint64_t chain = 0; chain < call->groups; chain++)
        burn_chain(pointer_arg(call, 0), pointer_arg(call, 2), pointer_arg(call, 3),
                   pointer_arg(call, 4), chain, word_arg(call, 5), 0, 1, square);
    if (flipped)
        flip(pointer_arg(call, 2));
    *(uint32_t *)pointer_arg(call, 1) += (uint32_t)call->groups;
    return (output){ 0 };
}

#define BURN_REAL_KERNEL(type, real, fused)                                                        \
    BURN_DEFINE_REAL_CHAIN(chain_##type, real, real, fused)                                        \
                                                                                                   \
    static output burn_##type(const launch *call)                                                  \
    {                                                                                              \
        real square[BURN_SQUARE];                                                                  \
        bool flipped = flips(call);                                                                \
                                                                                                   \
        if (flipped)                                                                               \
            flip(pointer_arg(call, 2));                                                            \
        for (uint64_t chain = 0; chain < call->groups; chain++)                                    \
            chain_##type(pointer_arg(call, 0), pointer_arg(call, 2), pointer_arg(call, 3),         \
                         pointer_arg(call, 4), chain, word_arg(call, 5), 0, 1, square);            \
        if (flipped)                                                                               \
            flip(pointer_arg(call, 2));                                                            \
        *(uint32_t *)pointer_arg(call, 1) += (uint32_t)call->groups;                               \
        return (output){ 0 };                                                                      \
    }

/* NOLINTBEGIN(bugprone-sizeof-expression): a vector here has one lane */
BURN_REAL_KERNEL(fp32, float, fmaf)
BURN_REAL_KERNEL(fp64, double, fma)
/* NOLINTEND(bugprone-sizeof-expression) */

static output burn_product(const launch *call)
{
    if (flips(call))
        flip(pointer_arg(call, 2));
    for (uint32_t column = 0; column < call->groups; column++)
        burn_compare(pointer_arg(call, 0), pointer_arg(call, 2), pointer_arg(call, 3),
                     word_arg(call, 4), word_arg(call, 5), word_arg(call, 6), column, 0, 1);
    *(uint32_t *)pointer_arg(call, 1) += (uint32_t)call->groups;
    return (output){ 0 };
}

static output burn_scrambled(const launch *call)
{
    if (flips(call) || (planted("decay", call->kernel) && word_arg(call, 5) == BURN_RETAINED))
        flip(pointer_arg(call, 2));
    for (uint32_t tile = 0; tile < call->groups; tile++)
        burn_read_scrambled(pointer_arg(call, 0), pointer_arg(call, 2), count_arg(call, 3), tile,
                            (uint32_t)call->groups, 0, 1, word_arg(call, 4), word_arg(call, 5),
                            word_arg(call, 6), word_arg(call, 7), word_arg(call, 8));
    *(uint32_t *)pointer_arg(call, 1) += (uint32_t)call->groups;
    return (output){ 0 };
}

static output burn_memory(const launch *call)
{
    uint32_t *words = pointer_arg(call, 2);

    if (flips(call))
        flip(words);
    for (uint64_t at = 0; at < call->groups * BURN_TILE; at += BURN_TILE)
        burn_sweep(pointer_arg(call, 0), words + at, count_arg(call, 3) + at, 0, 1,
                   word_arg(call, 4), word_arg(call, 5), word_arg(call, 6), word_arg(call, 7),
                   word_arg(call, 8));
    *(uint32_t *)pointer_arg(call, 1) += (uint32_t)call->groups;
    return (output){ 0 };
}

/* Healthy SMs all give the same, so one does the work. */
static output units_vote(const launch *call)
{
    const size_t each = (size_t)UNITS_ROWS * UNITS_GROUP;
    units_digest *digests = (units_digest *)pointer_arg(call, 0) + word_arg(call, 4) * each;
    uint64_t chosen = (uint64_t)fake_number("FAKE_CUDA_SM", 0);
    units_digest *wrong = digests + chosen * each + (size_t)UNITS_FP32 * UNITS_GROUP + 5;

    units_run_cpu(digests, pointer_arg(call, 1), count_arg(call, 2), word_arg(call, 3), 0);
    for (uint64_t block = 1; block < call->groups; block++) {
        bool elsewhere = block == chosen && planted("idle-sm", call->kernel);

        memcpy(digests + block * each, digests, each * sizeof *digests);
        for (size_t lane = 0; lane < UNITS_GROUP && !elsewhere; lane++)
            digests[block * each + (size_t)UNITS_SIGNATURE * UNITS_GROUP + lane].low +=
                (uint32_t)block;
    }
    if (planted("wrong-sm", call->kernel)) {
        wrong->hash++;
        wrong->low ^= 1u << fake_number("FAKE_CUDA_FLIP_BIT", 0);
    }
    return (output){ 0 };
}

static output paint_squares(const launch *call)
{
    uint32_t *pixels = pointer_arg(call, 0), width = word_arg(call, 1), side = word_arg(call, 3);
    uint64_t count = (uint64_t)width * word_arg(call, 2);

    for (uint64_t i = 0; i < count && i < call->groups * call->kernel->shape.tile; i++)
        pixels[i] = word_arg(call, (i % width / side + i / width / side) % 2 ? 5 : 4);
    return (output){ (unsigned char *)pixels, sizeof *pixels, count };
}

/* A kernel may read another card's memory only once its context has been given access to that. */
static output peer_latency(const launch *call)
{
    uint32_t *trail = pointer_arg(call, 0), at = 0, sum = 0;
    const uint32_t *chain = pointer_arg(call, 1);

    if (!fake_can_read(*(const CUdeviceptr *)call->args[1])) {
        fake_context->sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
        return (output){ 0 };
    }
    for (uint32_t hop = 0; hop < word_arg(call, 3); hop++) {
        at = chain[at & word_arg(call, 2)];
        sum += at;
    }
    trail[0] = at;
    trail[1] = sum;
    return (output){ (unsigned char *)trail, sizeof *trail, 2 };
}

static struct CUfunc_st kernels[] = {
    { .name = "burn_arithmetic", .run = burn_arithmetic, .shape = { 32, 0, 1, 0, 0, 0 } },
    { .name = "burn_fp32", .run = burn_fp32, .shape = { 128, 0, 1, 0, 0, 0 } },
    { .name = "burn_fp64", .run = burn_fp64, .shape = { 128, 0, 1, 0, 0, 0 } },
    { .name = "burn_scrambled", .run = burn_scrambled, .shape = { 256, 0, 1, 0, 0, 0 } },
    { .name = "burn_product", .run = burn_product, .shape = { 256, 0, 1, 0, 0, 0 } },
    { .name = "burn_memory", .run = burn_memory, .shape = { 256, 0, 1, 0, 0, 0 } },
    { .name = "units_vote", .run = units_vote, .shape = { UNITS_GROUP, 1, 1, 0, 0, UINT32_MAX } },
    { .name = "paint_squares", .run = paint_squares, .shape = { 256, 0, 256, 0, 0, 0 } },
    { .name = "copy2d_words", .run = copy2d_words, .shape = { 256, 0, 256, 0, 0, 0 } },
    { .name = "digest_words", .run = digest_words, .shape = { 256, 1, BLOCK, 0, 0, 0 } },
    { .name = "stencil2d_fp64", .run = stencil2d_fp64, .shape = { 128, 0, 32, 4, 1, 0 } },
    { .name = "vecadd_fp32", .run = vecadd_fp32, .shape = { 256, 0, 1024, 0, 0, 0 } },
    { .name = "peer_latency", .run = peer_latency, .shape = { 1, 0, 1, 0, 0, 0 } },
    { .name = "launch_count", .run = launch_count, .shape = { 1, 0, 1, 0, 0, 0 } },
    { .name = "reduction_fp32", .run = reduction_fp32, .shape = { 256, 4, BLOCK, 0, 0, 0 } },
    { .name = "reduction_fp64", .run = reduction_fp64, .shape = { 256, 4, BLOCK, 0, 0, 65536 } },
};

/* The kernel whose name, followed by `suffix`, is `name`. */
static CUfunction find_kernel(const char *name, const char *suffix)
{
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        size_t length = strlen(kernels[i].name);

        if (strncmp(name, kernels[i].name, length) == 0 && strcmp(name + length, suffix) == 0)
            return &kernels[i];
    }
    return NULL;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    FAKE_NEED_CONTEXT();
    if (*(const uint32_t *)image != FAT_BINARY_MAGIC)
        return CUDA_ERROR_INVALID_IMAGE;
    /* A module has no name to match, so a fault limited by name waits for cuModuleGetFunction. */
    if (fake_fault("no-binary", fake_context->card, ""))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    if (fake_fault("new-ptx", fake_context->card, ""))
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    *module = (CUmodule)image;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    FAKE_NEED_CONTEXT();
    return module ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    FAKE_NEED_CONTEXT();
    if (!module)
        return CUDA_ERROR_INVALID_HANDLE;
    if (fake_fault("no-binary", fake_context->card, name))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    *function = find_kernel(name, "");
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name)
{
    CUfunction kernel = find_kernel(name, "_shape");

    FAKE_NEED_CONTEXT();
    if (!module || !kernel)
        return CUDA_ERROR_NOT_FOUND;
    *address = (uintptr_t)&kernel->shape;
    *bytes = sizeof kernel->shape;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute, int value)
{
    FAKE_NEED_CONTEXT();
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || planted("no-room", kernel))
        return CUDA_ERROR_INVALID_VALUE;
    kernel->allowed_bytes = (uint32_t)value;
    return CUDA_SUCCESS;
}

static void stop_process(CUfunction kernel)
{
    /* A rank has handlers of its own. */
    bool in_rank = getenv("OMPI_COMM_WORLD_RANK") || getenv("PMI_RANK");

    if (planted("crash", kernel)) {
        /* No core file, and no report from a sanitizer's handler. */
        prctl(PR_SET_DUMPABLE, 0);
        if (!in_rank)
            signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (planted("exit", kernel)) {
        fputs("fake driver: giving up\n", stderr);
        (in_rank ? exit : _exit)(1);
    }
    if (planted("hang", kernel))
        fake_hang(fake_context->card);
}

/* Elements are little-endian, as on every host that CUDA runs on. */
static void spoil(output out, CUfunction kernel)
{
    size_t size = out.element_bytes;

    if (out.count == 0)
        return;
    if (planted("wrong-first", kernel))
        out.start[0] ^= 1;
    if (planted("wrong-last", kernel))
        out.start[(out.count - 1) * size] ^= 1;
    /* Not all ones, which a caller's poison may be. */
    if (planted("nan", kernel))
        memcpy(out.start + (out.count / 2 + 1) * size - 2, "\xf8\x7f", 2);
    if (planted("overrun", kernel))
        memcpy(out.start + out.count * size, out.start, size);
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned group_x, unsigned group_y, unsigned group_z, unsigned shared_bytes,
                        CUstream stream, void **args, void **extra)
{
    CUresult status = cuStreamSynchronize(stream);

    if (status != CUDA_SUCCESS)
        return status;
    if (grid_x < 1 || grid_x > INT32_MAX || grid_y != 1 || grid_z != 1 ||
        group_x != kernel->shape.group || group_y != 1 || group_z != 1 ||
        shared_bytes != (kernel->shape.local_bytes < FAKE_MAX_SHARED_BYTES
                             ? kernel->shape.local_bytes
                             : FAKE_MAX_SHARED_BYTES) ||
        shared_bytes > kernel->allowed_bytes || extra)
        return CUDA_ERROR_INVALID_VALUE;
    if (fake_capture(stream, kernel, grid_x, group_x, args))
        return CUDA_SUCCESS;
    kernel->launches++;
    fake_trace(kernel->name, stream, grid_x);
    stop_process(kernel);
    if (fake_number("FAKE_CUDA_SLEEP_US", 0))
        usleep((useconds_t)fake_number("FAKE_CUDA_SLEEP_US", 0));
    if (planted("illegal-address", kernel))
        fake_context->sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    else if (kernel->launches % (uint64_t)fake_number("FAKE_CUDA_EVERY", 1))
        kernel->run(&(launch){ kernel, grid_x, args });
    else if (!planted("skip", kernel) && !(planted("skip-late", kernel) && kernel->launches > 2))
        spoil(kernel->run(&(launch){ kernel, grid_x, args }), kernel);
    return CUDA_SUCCESS;
}
