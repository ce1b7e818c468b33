/*
 * The interface of a module over a tuned library. It exports one symbol, `assay_library`, and has
 * one routine, which works on a back end's buffers and queue.
 */
#pragma once

#include <stdint.h>

#include "common/error.h"

#define ASSAY_LIBRARY_ABI 5u /* raise on any change to this interface */

#define ASSAY_LIBRARY_REFUSED 1 /* a failure of one candidate, where another may do */

/* A precision is the inputs' type. Its note names any other type of gemm's sums or output. */
typedef enum {
    ASSAY_IN_FP64,
    ASSAY_IN_FP32,
    ASSAY_IN_TF32, /* stored as fp32; sums and output in fp32 */
    ASSAY_IN_FP16, /* sums in fp32 */
    ASSAY_IN_BF16, /* sums and output in fp32 */
    ASSAY_IN_FP8,  /* E4M3; sums in fp32, output in fp16 */
    ASSAY_IN_INT8  /* sums and output in int32 */
} assay_precision;

typedef struct {
    assay_precision precision;

    /* gemm: output = op(input 0) op(input 1), which are m by k and k by n, stored by columns. */
    uint64_t m, n, k;
    bool transposed[2];

    /* fft: `batch` complex transforms of input 0, each of `length` points. None is scaled. */
    uint64_t length, batch;
    bool inverse;
} assay_lib_problem;

/* A plan is a library's answer to a problem. */
typedef struct {
    char version[64];    /* cuBLASLt 13.1.0 */
    unsigned candidates; /* algorithms to try, the likeliest first; at least 1 */
    uint64_t workspace_bytes;
} assay_lib_plan;

/* Each operand is a CUDA address or a cl_mem. */
typedef struct {
    void *output, *inputs[2];
    void *workspace; /* NULL if none is wanted; its contents do not last */
} assay_operands;

typedef struct assay_routine assay_routine;

/* A routine keeps to one queue: a CUDA stream of the current context, or a cl_command_queue. */
struct assay_library {
    uint32_t abi; /* first, so that any loader can read it */

    /*
     * `prepare` fails with ABSENT if the library is not installed, and UNSUPPORTED if it cannot
     * solve the problem. `*routine` must be released even then, unless it is still NULL.
     */
    int (*prepare)(const assay_lib_problem *problem, void *queue, assay_routine **routine,
                   assay_lib_plan *plan, assay_err *err);
    /* `enqueue` leaves the inputs as they are, and returns 0, -1 or ASSAY_LIBRARY_REFUSED. */
    int (*enqueue)(assay_routine *routine, unsigned candidate, void *queue,
                   const assay_operands *operands, assay_err *err);
    void (*release)(assay_routine *routine); /* once the queue is idle */
};
