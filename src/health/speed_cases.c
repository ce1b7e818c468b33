#include "health/speed_cases.h"

#include "common/util.h"

#define KI 1024.0
#define MI (KI * KI)

const char *const assay_share_words[] = { "cores", "stream",   "pass",     "half",    "tensor",
                                          "bus",   "pipeline", "mixed",    "nvlink",  "collective",
                                          "host",  "overlap",  "expected", "latency", NULL };

/* clang-format off */
#define LENGTH(least) .usual = { { "length", .min = (least) } }
#define ACCESSES .usual = { { "accesses", .min = 16000 } }
#define SAMPLES .usual = { { "length", .min = 256 * MI }, { "ordering", .texts = "||" } }
#define ATOMS .usual = { { "atoms", .min = MI, 2 * MI }, { "neighbors", .min = 128, 128 }, \
                         { "cutoff", .min = 4, 4 }, { "order", .texts = "|spatial|" } }
#define CHAINS .usual = { { "chains", .min = 128 * KI }, { "iterations", .min = 2 * KI } }
#define MATRICES .usual = { { "dimension", .min = 8 * KI, 8 * KI } }
#define GRID .usual = { { "rows", .min = 8 * KI }, { "cols", .min = 8 * KI }, \
                        { "steps", .min = 16 } }
#define BATCH .usual = { { "points", .min = 512, 512 }, { "batch", .min = 128 * KI } }
#define OVERLAPPED .usual = { { "dimension", .min = 8 * KI, 8 * KI }, { "length", .min = 64 * MI } }
#define BANDED .usual = { { "rows", .min = 4 * MI }, { "pattern", .texts = "|banded|" } }

#define CORES(kind) ASSAY_SHARE_CORES, ASSAY_PEAK_##kind, 1, CHAINS
#define GEMM(share, kind) ASSAY_SHARE_##share, ASSAY_PEAK_##kind, 1, MATRICES
#define MEMORY(share, scale) ASSAY_SHARE_##share, ASSAY_PEAK_MEMORY, (scale)
#define F32(count) .arithmetic = ASSAY_PEAK_FP32, .instructions = (count)
#define F64(count) .arithmetic = ASSAY_PEAK_FP64, .instructions = (count)

const assay_speed_case assay_speed_cases[] = {
    { "bus/h2d",             ASSAY_SHARE_BUS, ASSAY_PEAK_BUS, 1, LENGTH(64 * MI) },
    { "bus/d2h",             ASSAY_SHARE_BUS, ASSAY_PEAK_BUS, 1, LENGTH(64 * MI) },
    { "pipeline/fp32",       ASSAY_SHARE_PIPELINE, ASSAY_PEAK_BUS, 1.5,
      .usual = { { "length", .min = 64 * MI }, { "block", .min = MI, 4 * MI } } },
    { "launch/latency",      .share = ASSAY_SHARE_LATENCY },
    { "peer/copy",           ASSAY_SHARE_NVLINK, LENGTH(256 * MI) },
    { "peer/duplex",         ASSAY_SHARE_NVLINK, LENGTH(256 * MI) },
    { "peer/ring",           ASSAY_SHARE_NVLINK, LENGTH(256 * MI) },
    { "peer/from-host",      ASSAY_SHARE_HOST, LENGTH(64 * MI) },
    { "peer/to-host",        ASSAY_SHARE_HOST, LENGTH(64 * MI) },
    { "collective/allreduce", ASSAY_SHARE_COLLECTIVE, LENGTH(KI * MI) },
    { "collective/allgather", ASSAY_SHARE_COLLECTIVE, LENGTH(KI * MI) },
    { "collective/alltoall", ASSAY_SHARE_COLLECTIVE, LENGTH(KI * MI) },
    { "overlap/gemm",        ASSAY_SHARE_OVERLAP, OVERLAPPED },
    { "overlap/copies",      ASSAY_SHARE_OVERLAP, ASSAY_PEAK_BUS, 1, OVERLAPPED },
    { "flops/fp32",          CORES(FP32) },
    { "flops/fp64",          CORES(FP64) },
    { "flops/fp16",          CORES(FP16) },
    { "flops/int32",         CORES(INT32) },
    { "gemm/tf32",           GEMM(TENSOR, TENSOR_TF32) },
    { "gemm/fp16",           GEMM(HALF, TENSOR_FP16) },
    { "gemm/bf16",           GEMM(HALF, TENSOR_BF16) },
    { "gemm/fp8",            GEMM(TENSOR, TENSOR_FP8) },
    { "gemm/int8",           GEMM(TENSOR, TENSOR_INT8) },
    { "memory/local-read",   ASSAY_SHARE_STREAM, ASSAY_PEAK_LOCAL, 1, ACCESSES },
    { "memory/local-write",  ASSAY_SHARE_STREAM, ASSAY_PEAK_LOCAL, 1, ACCESSES },
    { "memory/read",         MEMORY(STREAM, 1), LENGTH(256 * MI) },
    { "memory/write",        MEMORY(STREAM, 1), LENGTH(256 * MI) },
    { "memory/copy",         MEMORY(STREAM, 1), LENGTH(256 * MI) },
    { "memory/triad",        MEMORY(STREAM, 1), F32(1.0 / 12), LENGTH(256 * MI) },
    { "vecadd/fp32",         MEMORY(STREAM, 1), F32(1.0 / 12), LENGTH(256 * MI) },
    { "reduction/fp32",      MEMORY(STREAM, 1), F32(1.0 / 4), LENGTH(256 * MI) },
    { "reduction/fp64",      MEMORY(STREAM, 1), F64(1.0 / 8), LENGTH(128 * MI) },
    { "stencil2d/fp32",      MEMORY(PASS, 1.0 / 8), F32(6), GRID },
    { "stencil2d/fp64",      MEMORY(PASS, 1.0 / 16), F64(6), GRID },
    { "fft/fp32",            MEMORY(PASS, 0), F32(0.5), BATCH },
    { "fft/fp32-inverse",    MEMORY(PASS, 0), F32(0.5), BATCH },
    { "fft/fp64",            MEMORY(EXPECTED, 0), F64(0.5), BATCH },
    { "fft/fp64-inverse",    MEMORY(EXPECTED, 0), F64(0.5), BATCH },
    { "spmv/fp32",           MEMORY(PASS, 0), F32(0.5), BANDED },
    { "spmv/fp64",           MEMORY(EXPECTED, 0), F64(0.5), BANDED },
    { "scan/fp32",           MEMORY(EXPECTED, 1), F32(1.0 / 8), LENGTH(256 * MI) },
    { "scan/fp64",           MEMORY(EXPECTED, 1), F64(1.0 / 16), LENGTH(128 * MI) },
    { "rng/philox-u32",      MEMORY(EXPECTED, 1.0 / 4), SAMPLES },
    { "rng/mrg32k3a-normal", MEMORY(EXPECTED, 1.0 / 4), SAMPLES },
    { "sort/keys",           ASSAY_SHARE_EXPECTED, LENGTH(128 * MI) },
    { "sort/pairs",          ASSAY_SHARE_EXPECTED, LENGTH(128 * MI) },
    { "bfs/tree",            ASSAY_SHARE_EXPECTED,
      .usual = { { "vertices", .min = 16 * MI, 64 * MI }, { "degree", .min = 2, 2 },
                 { "source", .min = 0, 0.5 } } },
    { "md/fp32",             ASSAY_SHARE_EXPECTED, ATOMS },
    { "md/fp64",             ASSAY_SHARE_EXPECTED, ATOMS },
    { "md5/search",          ASSAY_SHARE_EXPECTED,
      .usual = { { "keys", .min = 3e8 }, { "key_bytes", .min = 5, 5 },
                 { "base", .min = 50, 70 } } },
    { "ep/fp64",             ASSAY_SHARE_EXPECTED, .usual = { { "class", .texts = "|C|D|E|" } } },
};
/* clang-format on */

const assay_speed_case *assay_speed_case_named(const char *name)
{
    for (int i = 0; i < ASSAY_SPEED_CASES; i++) {
        if (assay_equal(assay_speed_cases[i].name, name))
            return &assay_speed_cases[i];
    }
    return NULL;
}

static bool is_usual_value(const assay_usual_param *usual, const assay_values *params)
{
    double number = assay_values_number(params, usual->name);

    if (usual->texts)
        return strstr(usual->texts, assay_internf("|%s|", assay_values_text(params, usual->name)));
    return number >= usual->min && (usual->max == 0 || number <= usual->max);
}

bool assay_is_usual_workload(const assay_speed_case *known, const assay_workload *workload)
{
    for (size_t i = 0; i < ASSAY_COUNT_OF(known->usual) && known->usual[i].name; i++) {
        if (!is_usual_value(&known->usual[i], &workload->params))
            return false;
    }
    return true;
}
