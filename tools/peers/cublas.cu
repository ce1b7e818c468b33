/* A direct call of cuBLASLt, with the kernel that its heuristics put first. */
#include <cstdio>
#include <cstdlib>
#include <string>

#include <cublasLt.h>
#include <cuda_fp8.h>

#include "peers.cuh"

static void must(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS) {
        fprintf(stderr, "peers: cuBLASLt failed: %s\n", cublasLtGetStatusString(status));
        exit(1);
    }
}

/* Random bits of another type would draw another amount of power. */
template <class T> static __global__ void fill(T *values, size_t count, size_t first, double most)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;

    if (i < count)
        values[i] = T(((double)(random_bits(first + i) >> 11) * 0x1p-52 - 1) * most);
}

static __global__ void cut_to_tf32(uint32_t *bits, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;

    if (i < count)
        bits[i] &= ~0u << 13;
}

struct types {
    cublasComputeType_t compute;
    cudaDataType_t scale, input, output;
};

template <class Input, class Scale> static void measure(const char *row, size_t n, types t)
{
    const size_t count = n * n, workspace_bytes = 32 << 20;
    const cublasOperation_t op_a = sizeof(Input) == 1 ? CUBLAS_OP_T : CUBLAS_OP_N;
    const Scale alpha = 1, beta = 0;
    device_array a(count * sizeof(Input)), b(count * sizeof(Input)), c(count * sizeof(Scale));
    device_array workspace(workspace_bytes);
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t input, output;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t best;
    double most = t.input == CUDA_R_8I ? 127 : 1;
    int found = 0;

    fill<<<(unsigned)(count / 256 + 1), 256>>>((Input *)a.memory, count, 0, most);
    fill<<<(unsigned)(count / 256 + 1), 256>>>((Input *)b.memory, count, count, most);
    if (t.compute == CUBLAS_COMPUTE_32F_FAST_TF32) {
        for (void *matrix : { a.memory, b.memory })
            cut_to_tf32<<<(unsigned)(count / 256 + 1), 256>>>((uint32_t *)matrix, count);
    }
    must(cublasLtCreate(&handle));
    must(cublasLtMatmulDescCreate(&product, t.compute, t.scale));
    must(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &op_a, sizeof op_a));
    must(cublasLtMatrixLayoutCreate(&input, t.input, n, n, (int64_t)n));
    must(cublasLtMatrixLayoutCreate(&output, t.output, n, n, (int64_t)n));
    must(cublasLtMatmulPreferenceCreate(&preference));
    must(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                              &workspace_bytes, sizeof workspace_bytes));
    must(cublasLtMatmulAlgoGetHeuristic(handle, product, input, input, output, output, preference,
                                        1, &best, &found));
    must(found ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED);
    /* Choosing a kernel loads the card for about 2.8 s, and then assay takes samples for 2 s. */
    report(
        row, "cuBLASLt", 2.0 * n * n * n,
        [&] {
            must(cublasLtMatmul(handle, product, &alpha, a.memory, input, b.memory, input, &beta,
                                c.memory, output, c.memory, output, &best.algo, workspace.memory,
                                workspace_bytes, nullptr));
        },
        2.8, 2);
    must(cublasLtMatmulPreferenceDestroy(preference));
    must(cublasLtMatrixLayoutDestroy(output));
    must(cublasLtMatrixLayoutDestroy(input));
    must(cublasLtMatmulDescDestroy(product));
    must(cublasLtDestroy(handle));
}

/* The row bf16:narrow shows what assay's wider output costs. */
void gemm_peers(const char *row, size_t n)
{
    const std::string type = row + sizeof "gemm";
    const cublasComputeType_t sums = CUBLAS_COMPUTE_32F;
    const cudaDataType_t f32 = CUDA_R_32F, f64 = CUDA_R_64F, i32 = CUDA_R_32I;

    if (type == "fp64")
        measure<double, double>(row, n, { CUBLAS_COMPUTE_64F, f64, f64, f64 });
    else if (type == "fp32")
        measure<float, float>(row, n, { sums, f32, f32, f32 });
    else if (type == "tf32")
        measure<float, float>(row, n, { CUBLAS_COMPUTE_32F_FAST_TF32, f32, f32, f32 });
    else if (type == "fp16")
        measure<__half, float>(row, n, { sums, f32, CUDA_R_16F, CUDA_R_16F });
    else if (type == "bf16")
        measure<__nv_bfloat16, float>(row, n, { sums, f32, CUDA_R_16BF, f32 });
    else if (type == "bf16:narrow")
        measure<__nv_bfloat16, float>(row, n, { sums, f32, CUDA_R_16BF, CUDA_R_16BF });
    else if (type == "fp8")
        measure<__nv_fp8_e4m3, float>(row, n, { sums, f32, CUDA_R_8F_E4M3, CUDA_R_16F });
    else if (type == "int8")
        measure<int8_t, int32_t>(row, n, { CUBLAS_COMPUTE_32I, i32, CUDA_R_8I, i32 });
}
