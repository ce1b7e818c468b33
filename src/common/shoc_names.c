#include "common/shoc_names.h"

#include <string.h>
#include <strings.h>

/* clang-format off */
#define ROWS(...) .rows = (const assay_shoc_row[]){ __VA_ARGS__ { 0 } }
#define ROW(key_, name_, unit_, ...) { .key = key_, .name = name_, .unit = unit_, __VA_ARGS__ },
#define PCIE(key_) { .key = key_ "_pcie", .copies = true },
#define ALSO(case_) { .ours = (case_) },
#define TOGETHER .copies = true, .total = true
#define SPMV_ATTS "{nonzeros}_elements_{rows}_rows"
#define LACKING .ours = NULL

/* To fill a key, put the case and its atts in place of LACKING. Its _pcie key follows by itself. */
const assay_shoc_program assay_shoc_programs[] = {
    { "BusSpeedDownload", .sizeless = true, ROWS(
        ROW("bspeed_download", "DownloadSpeed", "GB/sec", "bus/h2d", "{length:kB}")
        ROW(NULL, "DownloadTime", "ms", "bus/h2d", "{length:kB}")) },
    { "BusSpeedReadback", .sizeless = true, ROWS(
        ROW("bspeed_readback", "ReadbackSpeed", "GB/sec", "bus/d2h", "{length:kB}")
        ROW(NULL, "ReadbackTime", "ms", "bus/d2h", "{length:kB}")) },
    { "MaxFlops", .sizeless = true, ROWS(
        ROW("maxspflops", "MAddU-SP", "GFLOPS", "flops/fp32", "Size:{chains}")
        ROW("maxdpflops", "MAddU-DP", "GFLOPS", "flops/fp64", "Size:{chains}")) },
    { "DeviceMemory", .sizeless = true, ROWS(
        ROW("gmem_readbw", "readGlobalMemoryCoalesced", "GB/s", "memory/read", "{length}_words")
        ROW("gmem_readbw_strided", "readGlobalMemoryUnit", "GB/s", "memory/strided-read",
            "stride:{stride}")
        ROW("gmem_writebw", "writeGlobalMemoryCoalesced", "GB/s", "memory/write", "{length}_words")
        ROW("gmem_writebw_strided", "writeGlobalMemoryUnit", "GB/s", "memory/strided-write",
            "stride:{stride}")
        ROW("lmem_readbw", "readLocalMemory", "GB/s", "memory/local-read", "{items}_items")
        ROW("lmem_writebw", "writeLocalMemory", "GB/s", "memory/local-write", "{items}_items")
        ROW("tex_readbw", "TextureRepeatedRandomAccess", "GB/sec", "memory/texture",
            "linear:{length}_words")) },
    { "KernelCompile", .sizeless = true, .opencl_only = true, ROWS(
        ROW("ocl_kernel", "BuildProgram", "sec", "launch/compile", "short_kernel")) },
    { "QueueDelay", .sizeless = true, .opencl_only = true, ROWS(
        ROW("ocl_queue", "SSDelay", "ms", "launch/latency", "1Kernel")) },
    { "BFS", ROWS(
        ROW("bfs", "BFS", "GB/s", "bfs/tree", "v:{vertices}", ASSAY_SHOC_BFS_BYTES)
        PCIE("bfs")
        ROW("bfs_teps", "BFS_teps", "Edges/s", "bfs/tree", "v:{vertices}", .copies = true)
        ROW(NULL, "BFS", "GB/s", "bfs/file", "v:{vertices}", ASSAY_SHOC_BFS_BYTES)
        ROW(NULL, "BFS_PCIe", "GB/s", "bfs/file", "v:{vertices}",
            ASSAY_SHOC_BFS_BYTES, .copies = true)
        ROW(NULL, "BFS_teps", "Edges/s", "bfs/file", "v:{vertices}", .copies = true)) },
    { "FFT", ROWS(
        ROW("fft_sp", "SP-FFT", "GFLOPS", "fft/fp32", "N={points}x{batch}")
        PCIE("fft_sp")
        ROW("ifft_sp", "SP-FFT-INV", "GFLOPS", "fft/fp32-inverse", "N={points}x{batch}")
        PCIE("ifft_sp")
        ROW("fft_dp", "DP-FFT", "GFLOPS", "fft/fp64", "N={points}x{batch}")
        PCIE("fft_dp")
        ROW("ifft_dp", "DP-FFT-INV", "GFLOPS", "fft/fp64-inverse", "N={points}x{batch}")
        PCIE("ifft_dp")) },
    { "GEMM", .again = "transpose", ROWS(
        ROW("sgemm_n", "SGEMM-N", "GFlops", "gemm/fp32", "{dimension}", .only = "layout=NN")
        ROW("sgemm_t", "SGEMM-T", "GFlops", "gemm/fp32", "{dimension}", .only = "layout=NT")
        PCIE("sgemm_n") PCIE("sgemm_t")
        ROW("dgemm_n", "DGEMM-N", "GFlops", "gemm/fp64", "{dimension}", .only = "layout=NN")
        ROW("dgemm_t", "DGEMM-T", "GFlops", "gemm/fp64", "{dimension}", .only = "layout=NT")
        PCIE("dgemm_n") PCIE("dgemm_t")) },
    { "MD", .option = "order=random", ROWS(
        ROW("md_sp_flops", "MD-LJ", "GFLOPS", "md/fp32", "{atoms}_atoms")
        ROW("md_sp_bw", "MD-LJ-Bandwidth", "GB/s", "md/fp32", "{atoms}_atoms", ASSAY_SHOC_MD_BYTES)
        PCIE("md_sp_flops") PCIE("md_sp_bw")
        ROW("md_dp_flops", "MD-LJ-DP", "GFLOPS", "md/fp64", "{atoms}_atoms")
        ROW("md_dp_bw", "MD-LJ-DP-Bandwidth", "GB/s", "md/fp64", "{atoms}_atoms",
            ASSAY_SHOC_MD_BYTES)
        PCIE("md_dp_flops") PCIE("md_dp_bw")) },
    { "MD5Hash", ROWS(
        ROW("md5hash", "MD5Hash", "GHash/s", "md5/search", "{key_bytes}x{base}")) },
    { "NeuralNet", ROWS(
        ROW("nn_learning", "Learning-Rate", "training_sets/s", LACKING)
        PCIE("nn_learning")) },
    { "Reduction", ROWS(
        ROW("reduction", "Reduction", "GB/s", "reduction/fp32", "{length}_items")
        PCIE("reduction")
        ROW("reduction_dp", "Reduction-DP", "GB/s", "reduction/fp64", "{length}_items")
        PCIE("reduction_dp")
        ROW(NULL, "AllReduce-SP-Overall", "GB/s", "reduction/fp32", "{length}_items", TOGETHER)
        ROW(NULL, "AllReduce-DP-Overall", "GB/s", "reduction/fp64", "{length}_items", TOGETHER)) },
    { "Scan", ROWS(
        ROW("scan", "Scan", "GB/s", "scan/fp32", "{length}items", ASSAY_SHOC_SCAN_BYTES)
        PCIE("scan")
        ROW("scan_dp", "Scan-DP", "GB/s", "scan/fp64", "{length}items", ASSAY_SHOC_SCAN_BYTES)
        PCIE("scan_dp")
        ROW(NULL, "TPScan-SP-Overall", "GB/s", "scan/fp32", "{length}items",
            ASSAY_SHOC_SCAN_BYTES, TOGETHER)
        ROW(NULL, "TPScan-DP-Overall", "GB/s", "scan/fp64", "{length}items",
            ASSAY_SHOC_SCAN_BYTES, TOGETHER)) },
    { "Sort", ROWS(
        ROW("sort", "Sort-Rate", "GB/s", "sort/pairs", "{length}items", ASSAY_SHOC_SORT_BYTES)
        PCIE("sort")) },
    { "Spmv", .option = "pattern=uniform", ROWS(
        ROW("spmv_csr_scalar_sp", "CSR-Scalar-SP", "Gflop/s", "spmv/fp32", SPMV_ATTS)
        PCIE("spmv_csr_scalar_sp")
        ROW("spmv_csr_scalar_dp", "CSR-Scalar-DP", "Gflop/s", "spmv/fp64", SPMV_ATTS)
        PCIE("spmv_csr_scalar_dp")
        ROW("spmv_csr_vector_sp", "CSR-Vector-SP", "Gflop/s", "spmv/fp32", SPMV_ATTS)
        PCIE("spmv_csr_vector_sp")
        ROW("spmv_csr_vector_dp", "CSR-Vector-DP", "Gflop/s", "spmv/fp64", SPMV_ATTS)
        PCIE("spmv_csr_vector_dp")
        ROW("spmv_ellpackr_sp", "ELLPACKR-SP", "Gflop/s", "spmv/fp32", SPMV_ATTS)
        ROW("spmv_ellpackr_dp", "ELLPACKR-DP", "Gflop/s", "spmv/fp64", SPMV_ATTS)) },
    { "Stencil2D", .cooperative = true, ROWS(
        ROW("stencil", "SP_Sten2D", "GFLOPS", "stencil2d/fp32", "{steps}:{rows}x{cols}",
            ASSAY_SHOC_STENCIL_FLOPS)
        ROW("stencil_dp", "DP_Sten2D", "GFLOPS", "stencil2d/fp64", "{steps}:{rows}x{cols}",
            ASSAY_SHOC_STENCIL_FLOPS)) },
    { "Triad", .sizeless = true, ROWS(
        ROW("triad_bw", "TriadBdwth", "GB/s", "pipeline/fp32", "{length}_items")) },
    { "S3D", ROWS(
        ROW("s3d", "S3D-SP", "GFLOPS", LACKING)
        PCIE("s3d")
        ROW("s3d_dp", "S3D-DP", "GFLOPS", LACKING)
        PCIE("s3d_dp")) },
    { "BusCont", .by_name = true, ROWS(ALSO("contention")) },
    { "MTBusCont", .by_name = true, ROWS(ALSO("contention")) },
    { "QTC", .by_name = true, ROWS() },
    { "Stability", .by_name = true, ROWS() },
    { 0 }
};
/* clang-format on */

const assay_shoc_program *assay_shoc_program_named(const char *name)
{
    for (const assay_shoc_program *program = assay_shoc_programs; program->name; program++) {
        if (strcasecmp(name, program->name) == 0)
            return program;
    }
    return NULL;
}

/* What follows the prefix; NULL if the text does not start with it. */
static const char *after(const char *prefix, const char *text)
{
    return prefix && text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix)
                                                                        : NULL;
}

const assay_shoc_row *assay_shoc_base(const assay_shoc_program *program, const assay_shoc_row *row)
{
    for (const assay_shoc_row *base = program->rows; base < row; base++) {
        const char *rest = after(base->key, row->key);

        if (rest && strcmp(rest, "_pcie") == 0)
            return base;
    }
    return row;
}

bool assay_shoc_stands_for(const assay_shoc_row *row, const char *benchmark, const char *case_name)
{
    const char *rest = after(benchmark, row->ours);

    return rest && (!*rest || (*rest == '/' && strcmp(rest + 1, case_name) == 0));
}

bool assay_shoc_has_case(const assay_shoc_program *program, const char *benchmark,
                         const char *case_name)
{
    ASSAY_SHOC_ROWS (row, program) {
        if (assay_shoc_stands_for(row, benchmark, case_name))
            return true;
    }
    return false;
}
