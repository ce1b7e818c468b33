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

/*
 * Makes the very numbers of assay's inputs (bench/level1/gemm/inputs.c), since other bits draw
 * other power. A line is a row of op(A) or a column of B, and a matrix holds them side by side or,
 * if `across`, interleaved.
 */
template <class T>
static __global__ void fill(T *values, size_t lines, size_t terms, bool across, uint64_t operand,
                            int fraction_bits)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t index = across ? i % lines * terms + i / lines : i;
    uint64_t z = ((operand << 56) + index + 1) * 0x9E3779B97F4A7C15u;

    if (i >= lines * terms)
        return;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    z ^= z >> 31;

    int whole = (int)((z >> 32) * 254 >> 32);
    double size = __dadd_rn(0x1p-6, __dmul_rn(1 - 0x1p-6, (double)(z >> 11) * 0x1p-53));
    uint64_t bits = (__double_as_longlong(size) & ~0ull << (52 - fraction_bits)) | z << 63;

    values[i] = T(fraction_bits ? __longlong_as_double(bits) : whole - 127 + (whole >= 127));
}

struct types {
    cublasComputeType_t compute;
    cudaDataType_t scale, input, output;
    int fraction_bits; /* of an input; 0 for an integer */
};

struct shape {
    size_t m, n, k;
};

template <class Input, class Scale> static void measure(const char *row, shape s, types t)
{
    const size_t m = s.m, n = s.n, k = s.k, workspace_bytes = 32 << 20;
    const cublasOperation_t op_a = sizeof(Input) == 1 ? CUBLAS_OP_T : CUBLAS_OP_N;
    const Scale alpha = 1, beta = 0;
    device_array a(m * k * sizeof(Input)), b(k * n * sizeof(Input)), c(m * n * sizeof(Scale));
    device_array workspace(workspace_bytes);
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t left, right, output;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t best;
    const bool across = op_a == CUBLAS_OP_N;
    int found = 0;

    fill<<<(unsigned)(m * k / 256 + 1), 256>>>((Input *)a.memory, m, k, across, 0, t.fraction_bits);
    fill<<<(unsigned)(n * k / 256 + 1), 256>>>((Input *)b.memory, n, k, false, 1, t.fraction_bits);
    must(cublasLtCreate(&handle));
    must(cublasLtMatmulDescCreate(&product, t.compute, t.scale));
    must(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &op_a, sizeof op_a));
    must(cublasLtMatrixLayoutCreate(&left, t.input, across ? m : k, across ? k : m,
                                    (int64_t)(across ? m : k)));
    must(cublasLtMatrixLayoutCreate(&right, t.input, k, n, (int64_t)k));
    must(cublasLtMatrixLayoutCreate(&output, t.output, m, n, (int64_t)m));
    must(cublasLtMatmulPreferenceCreate(&preference));
    must(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                              &workspace_bytes, sizeof workspace_bytes));
    must(cublasLtMatmulAlgoGetHeuristic(handle, product, left, right, output, output, preference, 1,
                                        &best, &found));
    must(found ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED);

    auto multiply = [&] {
        must(cublasLtMatmul(handle, product, &alpha, a.memory, left, b.memory, right, &beta,
                            c.memory, output, c.memory, output, &best.algo, workspace.memory,
                            workspace_bytes, nullptr));
    };
    /* Choosing a kernel and warming up load the card for about 0.5 s, and the samples for 2 s. */
    double sustained_s = median_seconds(multiply, 0.5, 2), gigaflops = 2e-9 * m * n * k;

    print(row, "cuBLASLt", gigaflops / sustained_s);
    print((std::string(row) + ":burst").c_str(), "cuBLASLt",
          gigaflops / burst_seconds(multiply, sustained_s));
    must(cublasLtMatmulPreferenceDestroy(preference));
    must(cublasLtMatrixLayoutDestroy(output));
    must(cublasLtMatrixLayoutDestroy(right));
    must(cublasLtMatrixLayoutDestroy(left));
    must(cublasLtMatmulDescDestroy(product));
    must(cublasLtDestroy(handle));
}

/* The row bf16:narrow shows what assay's wider output costs. A tag may also be MxNxK. */
void gemm_peers(const char *row, size_t n)
{
    std::string type = row + sizeof "gemm";
    const cublasComputeType_t sums = CUBLAS_COMPUTE_32F;
    const cudaDataType_t f32 = CUDA_R_32F, f64 = CUDA_R_64F, i32 = CUDA_R_32I;
    size_t colon = type.find(':');
    shape s = { n, n, n };

    if (colon != type.npos && sscanf(&type[colon], ":%zux%zux%zu", &s.m, &s.n, &s.k) == 3)
        type.resize(colon);
    if (type == "fp64")
        measure<double, double>(row, s, { CUBLAS_COMPUTE_64F, f64, f64, f64, 52 });
    else if (type == "fp32")
        measure<float, float>(row, s, { sums, f32, f32, f32, 23 });
    else if (type == "tf32")
        measure<float, float>(row, s, { CUBLAS_COMPUTE_32F_FAST_TF32, f32, f32, f32, 10 });
    else if (type == "fp16")
        measure<__half, float>(row, s, { sums, f32, CUDA_R_16F, CUDA_R_16F, 10 });
    else if (type == "bf16")
        measure<__nv_bfloat16, float>(row, s, { sums, f32, CUDA_R_16BF, f32, 7 });
    else if (type == "bf16:narrow")
        measure<__nv_bfloat16, float>(row, s, { sums, f32, CUDA_R_16BF, CUDA_R_16BF, 7 });
    else if (type == "fp8")
        measure<__nv_fp8_e4m3, float>(row, s, { sums, f32, CUDA_R_8F_E4M3, CUDA_R_16F, 3 });
    else if (type == "int8")
        measure<int8_t, int32_t>(row, s, { CUBLAS_COMPUTE_32I, i32, CUDA_R_8I, i32, 0 });
}
