/* NVIDIA's cuSPARSE, on compressed rows with the entries where assay has them. */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <cusparse.h>

#include "bench/level1/spmv/sparsity_patterns.h"
#include "peers.cuh"

static void must(cusparseStatus_t status)
{
    if (status != CUSPARSE_STATUS_SUCCESS) {
        fprintf(stderr, "peers: cuSPARSE: %s\n", cusparseGetErrorString(status));
        exit(1);
    }
}

static void place_entries(spmv_pattern pattern, size_t n, void *starts, void *columns)
{
    std::vector<int> start = { 0 }, column;

    for (size_t row = 0; row < n; row++) {
        uint64_t length = spmv_row_length(pattern, n, row);

        for (uint64_t k = 0; k < length; k++)
            column.push_back((int)spmv_column(pattern, n, row, k, length));
        start.push_back((int)column.size());
    }
    must(cudaMemcpy(starts, start.data(), start.size() * sizeof(int), cudaMemcpyHostToDevice));
    must(cudaMemcpy(columns, column.data(), column.size() * sizeof(int), cudaMemcpyHostToDevice));
}

/* Indices of 32 bits are its fastest. Its analysis of the matrix is not timed, like our layout. */
template <class T>
static void spmv_peer(const char *row, spmv_pattern pattern, size_t n, cudaDataType type)
{
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const size_t entries = spmv_entries(pattern, n);
    const T one = 1, zero = 0;
    device_array starts((n + 1) * sizeof(int)), columns(entries * sizeof(int));
    device_array values(entries * sizeof(T)), in(n * sizeof(T)), out(n * sizeof(T));
    cusparseHandle_t handle;
    cusparseDnVecDescr_t x, y;

    place_entries(pattern, n, starts.memory, columns.memory);
    must(cusparseCreate(&handle));
    must(cusparseCreateDnVec(&x, n, in.memory, type));
    must(cusparseCreateDnVec(&y, n, out.memory, type));
    for (cusparseSpMVAlg_t how : { CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2 }) {
        cusparseSpMatDescr_t a;
        size_t bytes;

        must(cusparseCreateCsr(&a, n, n, entries, starts.memory, columns.memory, values.memory,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                               type));
        must(cusparseSpMV_bufferSize(handle, plain, &one, a, x, &zero, y, type, how, &bytes));
        device_array scratch(bytes);
#if CUSPARSE_VERSION >= 12300
        must(cusparseSpMV_preprocess(handle, plain, &one, a, x, &zero, y, type, how,
                                     scratch.memory));
#endif
        report(
            row, how == CUSPARSE_SPMV_CSR_ALG1 ? "cuSPARSE ALG1" : "cuSPARSE ALG2", 2.0 * entries,
            [&] {
                must(cusparseSpMV(handle, plain, &one, a, x, &zero, y, type, how, scratch.memory));
            });
        must(cusparseDestroySpMat(a));
    }
    must(cusparseDestroyDnVec(x));
    must(cusparseDestroyDnVec(y));
    must(cusparseDestroy(handle));
}

void spmv_peers(const char *row, size_t length)
{
    spmv_pattern pattern = strstr(row, ":power-law") ? SPMV_POWER_LAW : SPMV_BANDED;

    if (strstr(row, "/fp32"))
        spmv_peer<float>(row, pattern, length, CUDA_R_32F);
    else
        spmv_peer<double>(row, pattern, length, CUDA_R_64F);
}
