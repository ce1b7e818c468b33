/*
 * A stand-in for libcublasLt, beside the fake driver, whose memory is the host's. It refuses the
 * types, layouts and attributes that NVIDIA's manual refuses on an H100.
 *
 *   FAKE_CUBLAS_CANDIDATES   how many kernels the heuristics name (1). Of several, the second is
 *                            right, and the others are slow and write nothing
 *   FAKE_CUBLAS_FAULT        last-bit: the lowest bit of element 37 of the output is flipped
 *                            drop-term: that element lacks its last term
 *                            swap: elements 37 and 38 change places
 *                            coarse: inputs lose all but 2 bits of fraction, which 1 and -1 survive
 *                            tired: the third product writes nothing
 *                            hungry: no kernel writes. The second is the fastest in short turns,
 *                            and the slowest when it runs alone. The file `kernel` gets the number
 *                            of the latest. The host pauses once, in a turn of the second
 *                            refuse-others, refuse-all: those kernels are not supported after all
 *                            no-start, no-product: that call fails
 */
#include <cublasLt.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    VICTIM = 37,
    WORKSPACE_BYTES = 1 << 20
};

/* Places in the words of the opaque descriptors. */
enum {
    COMPUTE,
    SCALE,
    OP_A,
    OP_B
};

enum {
    TYPE,
    ROWS,
    COLUMNS
};

static bool planted(const char *fault)
{
    const char *wanted = getenv("FAKE_CUBLAS_FAULT");

    return wanted && strcmp(wanted, fault) == 0;
}

const char *cublasLtGetStatusString(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_EXECUTION_FAILED ? "the function failed to launch on the GPU"
                                                    : "the call was refused";
}

cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int *value)
{
    *value = type == MAJOR_VERSION ? 99 : type == MINOR_VERSION ? 8 : 7;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle)
{
    if (planted("no-start"))
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *lightHandle = malloc(1);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle)
{
    free(lightHandle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *matmulDesc,
                                        cublasComputeType_t computeType, cudaDataType_t scaleType)
{
    *matmulDesc = calloc(1, sizeof **matmulDesc);
    (*matmulDesc)->data[COMPUTE] = computeType;
    (*matmulDesc)->data[SCALE] = scaleType;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmulDesc,
                                              cublasLtMatmulDescAttributes_t attr, const void *buf,
                                              size_t sizeInBytes)
{
    if ((attr != CUBLASLT_MATMUL_DESC_TRANSA && attr != CUBLASLT_MATMUL_DESC_TRANSB) ||
        sizeInBytes != sizeof(int32_t))
        return CUBLAS_STATUS_INVALID_VALUE;
    matmulDesc->data[attr == CUBLASLT_MATMUL_DESC_TRANSA ? OP_A : OP_B] = *(const uint32_t *)buf;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmulDesc)
{
    free(matmulDesc);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld)
{
    if (!rows || !cols || ld != (int64_t)rows)
        return CUBLAS_STATUS_INVALID_VALUE;
    *matLayout = calloc(1, sizeof **matLayout);
    (*matLayout)->data[TYPE] = type;
    (*matLayout)->data[ROWS] = rows;
    (*matLayout)->data[COLUMNS] = cols;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t matLayout)
{
    free(matLayout);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *pref)
{
    *pref = calloc(1, sizeof **pref);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t pref,
                                                    cublasLtMatmulPreferenceAttributes_t attr,
                                                    const void *buf, size_t sizeInBytes)
{
    bool workspace = attr == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES;

    if (sizeInBytes != (workspace ? sizeof(uint64_t) : sizeof(uint32_t)))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (workspace)
        pref->data[0] = *(const uint64_t *)buf;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t pref)
{
    free(pref);
    return CUBLAS_STATUS_SUCCESS;
}

static bool is_supported(const uint64_t *product, const uint64_t *input, const uint64_t *output)
{
    static const struct {
        uint64_t compute, scale, input, output, tn_multiple;
    } rules[] = {
        { CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, 0 },
        { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, 0 },
        { CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, 0 },
        { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16F, 0 },
        { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F, 0 },
        { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8F_E4M3, CUDA_R_16F, 16 },
        { CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_32I, 4 },
    };

    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        if (rules[i].compute == product[COMPUTE] && rules[i].scale == product[SCALE] &&
            rules[i].input == input[TYPE] && rules[i].output == output[TYPE])
            return !rules[i].tn_multiple ||
                   (input[ROWS] % rules[i].tn_multiple == 0 &&
                    output[ROWS] % rules[i].tn_multiple == 0 && product[OP_A] == CUBLAS_OP_T &&
                    product[OP_B] == CUBLAS_OP_N);
    }
    return false;
}

static bool conform(const uint64_t *product, const uint64_t *a, const uint64_t *b,
                    const uint64_t *c)
{
    bool a_transposed = product[OP_A] == CUBLAS_OP_T, b_transposed = product[OP_B] == CUBLAS_OP_T;

    return a[TYPE] == b[TYPE] && a[a_transposed ? COLUMNS : ROWS] == c[ROWS] &&
           b[b_transposed ? ROWS : COLUMNS] == c[COLUMNS] &&
           a[a_transposed ? ROWS : COLUMNS] == b[b_transposed ? COLUMNS : ROWS];
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount)
{
    const char *text = getenv("FAKE_CUBLAS_CANDIDATES");
    int count = text ? (int)strtol(text, NULL, 10) : 1;

    if (!lightHandle || !conform(operationDesc->data, Adesc->data, Bdesc->data, Ddesc->data) ||
        Cdesc != Ddesc || preference->data[0] < WORKSPACE_BYTES)
        return CUBLAS_STATUS_INVALID_VALUE;
    if (!count || !is_supported(operationDesc->data, Adesc->data, Ddesc->data))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    *returnAlgoCount = count < requestedAlgoCount ? count : requestedAlgoCount;
    for (int i = 0; i < *returnAlgoCount; i++)
        heuristicResultsArray[i] =
            (cublasLtMatmulHeuristicResult_t){ .algo.data = { count == 1 || i == 1, (uint64_t)i },
                                               .workspaceSize = WORKSPACE_BYTES };
    return CUBLAS_STATUS_SUCCESS;
}

static double small_float(unsigned bits, int exponent_bits, int fraction_bits)
{
    unsigned one = 1u << fraction_bits, exponent = bits / one % (1u << exponent_bits);
    int bias = (1 << (exponent_bits - 1)) - 1;
    double size = exponent ? ldexp(one + bits % one, (int)exponent - bias - fraction_bits)
                           : ldexp(bits % one, 1 - bias - fraction_bits);

    return bits >> (exponent_bits + fraction_bits) ? -size : size;
}

static double load(uint64_t type, const void *from, size_t i)
{
    switch (type) {
    case CUDA_R_64F:
        return ((const double *)from)[i];
    case CUDA_R_32F:
        return ((const float *)from)[i];
    case CUDA_R_32I:
        return ((const int32_t *)from)[i];
    case CUDA_R_16F:
        return small_float(((const uint16_t *)from)[i], 5, 10);
    case CUDA_R_16BF:
        return small_float(((const uint16_t *)from)[i], 8, 7);
    case CUDA_R_8F_E4M3:
        return small_float(((const uint8_t *)from)[i], 4, 3);
    default:
        return ((const int8_t *)from)[i];
    }
}

static uint16_t to_half(double value)
{
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    long size = (exponent + 14) * 1024L + lrint(ldexp(fabs(value), 10 - exponent));

    return (uint16_t)(value < 0 ? size | 0x8000 : size);
}

/* Returns the size of an element. */
static size_t store(uint64_t type, void *to, size_t i, double value)
{
    if (type == CUDA_R_64F)
        ((double *)to)[i] = value;
    else if (type == CUDA_R_32F)
        ((float *)to)[i] = (float)value;
    else if (type == CUDA_R_32I)
        ((int32_t *)to)[i] = (int32_t)value;
    else
        ((uint16_t *)to)[i] = to_half(value);
    return type == CUDA_R_64F ? 8 : type == CUDA_R_16F ? 2 : 4;
}

/* The matrix as doubles, in which the terms of each sum lie together. */
static double *unpack(const uint64_t *layout, const void *from, bool together)
{
    size_t rows = layout[ROWS], columns = layout[COLUMNS];
    double *matrix = calloc(rows * columns, sizeof *matrix);
    bool coarse = planted("coarse") || getenv("NVIDIA_TF32_OVERRIDE");

    for (size_t i = 0; i < rows * columns; i++) {
        double value = load(layout[TYPE], from, together ? i : i % columns * rows + i / columns);

        matrix[i] = coarse ? ldexp(trunc(ldexp(value, 2 - ilogb(value))), ilogb(value) - 2) : value;
    }
    return matrix;
}

static cublasStatus_t go_hungry(uint64_t kernel)
{
    static uint64_t latest, in_a_row, calls_of_second;
    static FILE *file; /* truncating it each time could wait for the disk */

    if (!file)
        file = fopen("kernel", "w");
    if (kernel == 1 && ++calls_of_second == 3)
        usleep(300000);
    in_a_row = kernel == latest ? in_a_row + 1 : 1;
    latest = kernel;
    usleep(kernel != 1 ? 20000 : in_a_row > 4 ? 60000 : 2000);
    if (!file)
        return CUBLAS_STATUS_INTERNAL_ERROR;
    rewind(file);
    fprintf(file, "%u\n", (unsigned)kernel);
    return fflush(file) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}

/* It reads only this library's own copies, so the sanitizers would slow it for nothing. */
__attribute__((no_sanitize("address", "undefined"))) static double dot(const double *a,
                                                                       const double *b, size_t n)
{
    double sum = 0;

    for (size_t k = 0; k < n; k++)
        sum += a[k] * b[k];
    return sum;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream)
{
    const uint64_t *product = computeDesc->data;
    size_t m = Ddesc->data[ROWS], n = Ddesc->data[COLUMNS], size = 0;
    size_t k = Adesc->data[product[OP_A] == CUBLAS_OP_T ? ROWS : COLUMNS];
    bool swap = planted("swap"), drop = planted("drop-term");
    static unsigned products;
    double *a, *b;

    if (!lightHandle || !stream || C != D || Cdesc != Ddesc ||
        load(product[SCALE], alpha, 0) != 1 || load(product[SCALE], beta, 0) != 0 || !workspace ||
        (uintptr_t)workspace % 256 || workspaceSizeInBytes < WORKSPACE_BYTES)
        return CUBLAS_STATUS_INVALID_VALUE;
    if (planted("no-product"))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    if (planted("refuse-all") || (planted("refuse-others") && !algo->data[0]))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    ((char *)workspace)[workspaceSizeInBytes - 1] = 0;
    if (planted("hungry"))
        return go_hungry(algo->data[1]);
    if (!algo->data[0]) {
        usleep(20000);
        return CUBLAS_STATUS_SUCCESS;
    }
    if (++products == 3 && planted("tired"))
        return CUBLAS_STATUS_SUCCESS;
    a = unpack(Adesc->data, A, product[OP_A] == CUBLAS_OP_T);
    b = unpack(Bdesc->data, B, product[OP_B] == CUBLAS_OP_N);
    for (size_t at = 0; m && at < m * n; at++) {
        bool swapped = swap && (at == VICTIM || at == VICTIM + 1);
        size_t terms = k - (drop && at == VICTIM);
        double sum = dot(a + at % m * k, b + at / m * k, terms);

        size = store(Ddesc->data[TYPE], D, swapped ? 2 * VICTIM + 1 - at : at, sum);
    }
    if (planted("last-bit"))
        ((uint8_t *)D)[VICTIM * size] ^= 1;
    free(a);
    free(b);
    return CUBLAS_STATUS_SUCCESS;
}
