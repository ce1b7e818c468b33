/* gemm through cuBLASLt. Its candidates are those that the library's heuristics name. */
#include "common/abi/mathlib.h"

#include <cublasLt.h>

#include "common/backend/dlsym.h"
#include "common/util.h"

enum {
    MAX_CANDIDATES = 8,
    WORKSPACE_BYTES = 32 << 20 /* what NVIDIA recommends from Hopper on */
};

/* clang-format off */
#define SYMBOLS(X) \
    X(cublasLtGetProperty) X(cublasLtGetStatusString) X(cublasLtCreate) X(cublasLtDestroy) \
    X(cublasLtMatmulDescCreate) X(cublasLtMatmulDescSetAttribute) X(cublasLtMatmulDescDestroy) \
    X(cublasLtMatrixLayoutCreate) X(cublasLtMatrixLayoutDestroy) \
    X(cublasLtMatmulPreferenceCreate) X(cublasLtMatmulPreferenceSetAttribute) \
    X(cublasLtMatmulPreferenceDestroy) X(cublasLtMatmulAlgoGetHeuristic) X(cublasLtMatmul)
/* clang-format on */

#define SYMBOL(name) { #name, &lt.name },

static struct {
    SYMBOLS(ASSAY_SYMBOL_MEMBER)
} lt;

static const assay_symbol symbols[] = { SYMBOLS(SYMBOL){ 0 } };

/* Each is a row of the tables of types in the manual of cublasLtMatmul. */
static const struct types {
    cublasComputeType_t compute;
    cudaDataType_t scale, input, output;
} all_types[] = {
    [ASSAY_IN_FP64] = { CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F },
    [ASSAY_IN_FP32] = { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F },
    [ASSAY_IN_TF32] = { CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F },
    [ASSAY_IN_FP16] = { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16F },
    [ASSAY_IN_BF16] = { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F },
    [ASSAY_IN_FP8] = { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8F_E4M3, CUDA_R_16F },
    [ASSAY_IN_INT8] = { CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_32I },
};

struct assay_routine {
    const struct types *types;
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t a, b, c;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t candidates[MAX_CANDIDATES];
};

static int check(cublasStatus_t status, const char *doing, assay_err *err)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return 0;
    return assay_fail_as(err,
                         status == CUBLAS_STATUS_ALLOC_FAILED ? ASSAY_ERR_BUSY : ASSAY_ERR_FAILED,
                         "cuBLASLt failed in %s: %s; set CUBLASLT_LOG_LEVEL=1 and "
                         "CUBLASLT_LOG_FILE to see why",
                         doing, lt.cublasLtGetStatusString(status));
}

static int lay_out(cublasLtMatrixLayout_t *layout, cudaDataType_t type, uint64_t rows,
                   uint64_t columns, bool transposed, assay_err *err)
{
    uint64_t stored_rows = transposed ? columns : rows;

    return check(lt.cublasLtMatrixLayoutCreate(layout, type, stored_rows,
                                               transposed ? rows : columns, (int64_t)stored_rows),
                 "describing a matrix", err);
}

static int describe(assay_routine *routine, const assay_lib_problem *lib_problem, assay_err *err)
{
    const struct types *types = routine->types;
    const int32_t op_a = lib_problem->transposed[0] ? CUBLAS_OP_T : CUBLAS_OP_N;
    const int32_t op_b = lib_problem->transposed[1] ? CUBLAS_OP_T : CUBLAS_OP_N;
    const char *doing = "describing the product";
    uint64_t m = lib_problem->m, n = lib_problem->n, k = lib_problem->k;

    if (check(lt.cublasLtMatmulDescCreate(&routine->product, types->compute, types->scale), doing,
              err) ||
        check(lt.cublasLtMatmulDescSetAttribute(routine->product, CUBLASLT_MATMUL_DESC_TRANSA,
                                                &op_a, sizeof op_a),
              doing, err) ||
        check(lt.cublasLtMatmulDescSetAttribute(routine->product, CUBLASLT_MATMUL_DESC_TRANSB,
                                                &op_b, sizeof op_b),
              doing, err) ||
        lay_out(&routine->a, types->input, m, k, lib_problem->transposed[0], err) ||
        lay_out(&routine->b, types->input, k, n, lib_problem->transposed[1], err))
        return -1;
    return lay_out(&routine->c, types->output, m, n, false, err);
}

static int prefer(assay_routine *routine, assay_err *err)
{
    const uint64_t workspace_bytes = WORKSPACE_BYTES;
    /* A kernel that splits its sums must not keep the parts in a narrower type. */
    const uint32_t schemes = routine->types->output == CUDA_R_16F
                                 ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE
                                 : CUBLASLT_REDUCTION_SCHEME_MASK;
    const char *doing = "setting preferences";

    if (check(lt.cublasLtMatmulPreferenceCreate(&routine->preference), doing, err) ||
        check(lt.cublasLtMatmulPreferenceSetAttribute(routine->preference,
                                                      CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                      &workspace_bytes, sizeof workspace_bytes),
              doing, err))
        return -1;
    return check(lt.cublasLtMatmulPreferenceSetAttribute(routine->preference,
                                                         CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                                                         &schemes, sizeof schemes),
                 doing, err);
}

static int find_candidates(assay_routine *routine, assay_lib_plan *lib_plan, assay_err *err)
{
    int count = 0;
    cublasStatus_t status = lt.cublasLtMatmulAlgoGetHeuristic(
        routine->handle, routine->product, routine->a, routine->b, routine->c, routine->c,
        routine->preference, MAX_CANDIDATES, routine->candidates, &count);

    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
        count = 0;
    else if (check(status, "choosing kernels", err))
        return -1;
    for (int i = 0; i < count; i++) {
        if (routine->candidates[i].state == CUBLAS_STATUS_SUCCESS)
            routine->candidates[lib_plan->candidates++] = routine->candidates[i];
    }
    if (!lib_plan->candidates)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "cuBLASLt has no kernel for this type and size on this card");
    lib_plan->workspace_bytes = WORKSPACE_BYTES;
    return 0;
}

static int prepare(const assay_lib_problem *lib_problem, void *queue, assay_routine **made,
                   assay_lib_plan *lib_plan, assay_err *err)
{
    assay_routine *routine;
    int major = 0, minor = 0, patch = 0;

    (void)queue;
    /* Each would make the library compute in another type than the case names. */
    unsetenv("NVIDIA_TF32_OVERRIDE");
    unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
    unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
    if (assay_symbols_load("libcublasLt.so." ASSAY_SPELL(CUBLAS_VER_MAJOR), "CUDA 11.8", symbols,
                           err))
        return -1;
    lt.cublasLtGetProperty(MAJOR_VERSION, &major);
    lt.cublasLtGetProperty(MINOR_VERSION, &minor);
    lt.cublasLtGetProperty(PATCH_LEVEL, &patch);
    assay_print_to(lib_plan->version, sizeof lib_plan->version, "cuBLASLt %d.%d.%d", major, minor,
                   patch);

    routine = *made = assay_new(1, sizeof *routine);
    routine->types = &all_types[lib_problem->precision];
    if (check(lt.cublasLtCreate(&routine->handle), "starting", err) ||
        describe(routine, lib_problem, err) || prefer(routine, err))
        return -1;
    return find_candidates(routine, lib_plan, err);
}

static int enqueue(assay_routine *routine, unsigned candidate, void *queue,
                   const assay_operands *operands, assay_err *err)
{
    union scalar {
        double f64;
        float f32;
        int32_t i32;
    } alpha = { .f64 = 1 }, beta = { .f64 = 0 };
    cublasStatus_t status;

    if (routine->types->scale == CUDA_R_32F)
        alpha.f32 = 1;
    else if (routine->types->scale == CUDA_R_32I)
        alpha.i32 = 1;
    status = lt.cublasLtMatmul(routine->handle, routine->product, &alpha, operands->inputs[0],
                               routine->a, operands->inputs[1], routine->b, &beta, operands->output,
                               routine->c, operands->output, routine->c,
                               &routine->candidates[candidate].algo, operands->workspace,
                               WORKSPACE_BYTES, queue);
    if (!check(status, "multiplying", err))
        return 0;
    return status == CUBLAS_STATUS_NOT_SUPPORTED ? ASSAY_LIBRARY_REFUSED : -1;
}

static void release(assay_routine *routine)
{
    if (routine->preference)
        lt.cublasLtMatmulPreferenceDestroy(routine->preference);
    if (routine->c)
        lt.cublasLtMatrixLayoutDestroy(routine->c);
    if (routine->b)
        lt.cublasLtMatrixLayoutDestroy(routine->b);
    if (routine->a)
        lt.cublasLtMatrixLayoutDestroy(routine->a);
    if (routine->product)
        lt.cublasLtMatmulDescDestroy(routine->product);
    if (routine->handle)
        lt.cublasLtDestroy(routine->handle);
    free(routine);
}

const struct assay_library assay_library = { ASSAY_LIBRARY_ABI, prepare, enqueue, release };
