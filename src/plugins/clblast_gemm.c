/* gemm through CLBlast, which takes its kernel and tiles from its own table of devices. */
#include "common/abi/mathlib.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

#include "common/util.h"

struct assay_routine {
    bool fp64;
    size_t m, n, k, lda, ldb;
    CLBlastTranspose op_a, op_b;
};

static int check(CLBlastStatusCode status, const char *doing, assay_err *err)
{
    switch (status) {
    case CLBlastSuccess:
        return 0;
    case CLBlastNoDoublePrecision:
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED, "the device has no fp64");
    case CLBlastTempBufferAllocFailure:
    case CLBlastOpenCLOutOfHostMemory:
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "CLBlast ran out of memory in %s; ask for a smaller size", doing);
    default:
        return assay_fail(err,
                          "CLBlast failed in %s with status %d, which clblast_c.h names; update "
                          "CLBlast or the driver",
                          doing, (int)status);
    }
}

static int prepare(const assay_lib_problem *lib_problem, void *opencl_queue, assay_routine **made,
                   assay_lib_plan *lib_plan, assay_err *err)
{
    cl_command_queue queue = opencl_queue;
    size_t m = lib_problem->m, n = lib_problem->n, k = lib_problem->k, bytes = 0;
    assay_routine *routine;

    /* The library cannot be asked. */
    assay_print_to(lib_plan->version, sizeof lib_plan->version, "CLBlast %d.%d.%d",
                   CLBLAST_VERSION_MAJOR, CLBLAST_VERSION_MINOR, CLBLAST_VERSION_PATCH);
    if (lib_problem->precision == ASSAY_IN_FP16)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "CLBlast would keep the sums in fp16 too, which is other work");
    if (lib_problem->precision != ASSAY_IN_FP64 && lib_problem->precision != ASSAY_IN_FP32)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED, "CLBlast does not have this type");

    routine = *made = assay_new(1, sizeof *routine);
    *routine =
        (assay_routine){ lib_problem->precision == ASSAY_IN_FP64,
                         m,
                         n,
                         k,
                         lib_problem->transposed[0] ? k : m,
                         lib_problem->transposed[1] ? n : k,
                         lib_problem->transposed[0] ? CLBlastTransposeYes : CLBlastTransposeNo,
                         lib_problem->transposed[1] ? CLBlastTransposeYes : CLBlastTransposeNo };
    /* Left to itself, it would allocate its padded copies in every call. */
    if (check((routine->fp64 ? CLBlastDGemmTempBufferSize : CLBlastSGemmTempBufferSize)(
                  CLBlastLayoutColMajor, routine->op_a, routine->op_b, m, n, k, 0, routine->lda, 0,
                  routine->ldb, 0, m, &queue, &bytes),
              "planning", err))
        return -1;
    lib_plan->candidates = 1;
    lib_plan->workspace_bytes = bytes;
    return 0;
}

static int enqueue(assay_routine *routine, unsigned candidate, void *opencl_queue,
                   const assay_operands *operands, assay_err *err)
{
    cl_command_queue queue = opencl_queue;
    cl_mem a = operands->inputs[0], b = operands->inputs[1], c = operands->output;
    size_t m = routine->m, n = routine->n, k = routine->k, lda = routine->lda, ldb = routine->ldb;
    CLBlastStatusCode status;

    (void)candidate;
    if (routine->fp64)
        status = CLBlastDgemmWithTempBuffer(CLBlastLayoutColMajor, routine->op_a, routine->op_b, m,
                                            n, k, 1, a, 0, lda, b, 0, ldb, 0, c, 0, m, &queue, NULL,
                                            operands->workspace);
    else
        status = CLBlastSgemmWithTempBuffer(CLBlastLayoutColMajor, routine->op_a, routine->op_b, m,
                                            n, k, 1, a, 0, lda, b, 0, ldb, 0, c, 0, m, &queue, NULL,
                                            operands->workspace);
    return check(status, "multiplying", err);
}

static void release(assay_routine *routine)
{
    CLBlastClearCache(); /* its programs would outlive the context, and be released at exit */
    free(routine);
}

const struct assay_library assay_library = { ASSAY_LIBRARY_ABI, prepare, enqueue, release };
