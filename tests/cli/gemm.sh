#!/bin/sh
# gemm on a fake cuBLASLt: every type and layout, planted faults, and a library that is missing.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_module cublas
set -- run -b cuda -n 1 --dimension 48

runs 0 "$@" gemm --dump NN -v
holds 'rows | map(.case + ":" + .params.layout) | join(" ") ==
    "fp64:NN fp32:NN tf32:NN fp16:NN bf16:NN fp8:TN int8:TN"'
holds 'rows | all(.status == "passed" and .work == 221184 and .library == "cuBLASLt 99.8.7" and
    .check.checked == 4608 and .transfer_seconds > 0) and
    map(.limit / 1000 | round) == [67, 67, 535, 1071, 1071, 2141, 2141] and .[6].unit == "GOP/s"'
says out 'library: cuBLASLt 99.8.7'
fits_schema results
runs 0 "$@" gemm/fp64 gemm/int8 --transpose --dump NT
holds 'rows | map(.params.layout) == ["NT", "TN"]'

numpy <<'END'
def load(folder, case, name):
    x = np.load(f"{folder}/gemm-{case}/{name}.npy").T
    if x.dtype == np.uint16:
        x = (x.astype(np.uint32) << 16).view(np.float32)
    if x.dtype == np.uint8:
        x = x.astype(int)
        x = (-1.0) ** (x >> 7) * (1 + (x & 7) / 8) * 2.0 ** ((x >> 3 & 15) - 7)
    return x.astype(float)
for folder, case, error in [("NN", "fp64", 1e-13), ("NN", "fp32", 1e-5), ("NN", "tf32", 1e-5),
        ("NN", "fp16", 1e-2), ("NN", "bf16", 1e-5), ("NN", "fp8", 1e-2), ("NN", "int8", 0),
        ("NT", "fp64", 1e-13)]:
    for kind in "", "exact-":
        a, b, c = (load(folder, case, kind + name) for name in "abc")
        product = (a.T if "8" in case else a) @ (b.T if folder == "NT" else b)
        assert abs(product - c).max() <= (0 if kind else error), case
        assert np.linalg.matrix_rank(a) == 48 and (a != b).mean() > 0.4 and abs(a).min() > 0
        assert set(a.flat) == {-1, 1} if kind else len(set(a.flat)) > 80
END

# Only the exact product can show these in a narrow type.
for fault in last-bit drop-term; do
    runs 1 FAKE_CUBLAS_FAULT=$fault "$@" gemm
    holds 'rows | length == 7 and all(.status == "wrong" and .check.first_wrong == 37)'
    reason 'exact-c[37] is'
done
runs 1 FAKE_CUBLAS_FAULT=swap "$@" gemm/fp8
statuses wrong
# And only the other can show this.
runs 1 FAKE_CUBLAS_FAULT=coarse "$@" gemm
holds 'rows | all(.status == "wrong" and (.reason | contains(": c[")))'

runs 0 NVIDIA_TF32_OVERRIDE=1 "$@" gemm/fp32
runs 0 FAKE_CUBLAS_CANDIDATES=3 "$@" gemm/fp16
runs 0 FAKE_CUBLAS_CANDIDATES=3 FAKE_CUBLAS_FAULT=refuse-others "$@" gemm/fp16
statuses passed
for candidates in 1 3; do
    runs 1 FAKE_CUBLAS_CANDIDATES=$candidates FAKE_CUBLAS_FAULT=refuse-all "$@" gemm/fp16
    reason 'cuBLASLt failed in multiplying'
done
runs 1 FAKE_CUBLAS_CANDIDATES=3 FAKE_CUBLAS_FAULT=no-product "$@" gemm/fp16
statuses error
# Only a large product reaches the power cap, where a kernel must be timed alone.
for choice in 48:1 4096:0; do
    runs 1 FAKE_CUBLAS_CANDIDATES=3 FAKE_CUBLAS_FAULT=hungry "$@" gemm/int8 --dimension "${choice%:*}"
    [ "$(cat kernel)" = "${choice#*:}" ] || fail "kernel $(cat kernel) was chosen"
done
runs 3 FAKE_CUBLAS_CANDIDATES=0 "$@" gemm/fp16
reason 'cuBLASLt has no kernel'
runs 1 FAKE_CUBLAS_FAULT=no-start "$@" gemm/fp32 vecadd --length 9
statuses error passed
runs 1 FAKE_CUBLAS_FAULT=no-product "$@" gemm/fp32
reason 'cuBLASLt failed in multiplying: the function failed to launch'

runs 0 "$@" gemm/fp16 gemm/fp8 --dimension 1
statuses passed unsupported
exits 2 "$@" gemm/fp8 --dimension 50
says err 'multiple of 16; give --dimension 64'

sh "$top_srcdir/tools/assay-driver" -bindir "$top_builddir" -cuda -benchmark GEMM -- -n 1 --dimension 16 \
    >out 2>err || fail 'the driver failed'
cp results.jsonl results
holds "rows | map(.case + .params.layout) == [\"fp64NN\", \"fp32NN\", \"fp64NT\", \"fp32NT\"] and
    ([map(.median), [$(csv dgemm_n), $(csv sgemm_n), $(csv dgemm_t), $(csv sgemm_t)]] | transpose |
        all(.[0] / .[1] - 1 | fabs < 1e-5)) and (.[3].median_with_transfers / $(csv sgemm_t_pcie) - 1 | fabs) < 1e-5"

without_library libcublasLt
runs 0 "$@" gemm/fp32 vecadd --length 9
statuses unsupported passed
reason 'libcublasLt.so.' 'add its folder to LD_LIBRARY_PATH'
