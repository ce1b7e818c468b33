#!/bin/sh
# gemm on a fake cuBLASLt: every type and layout, planted faults, and a library that is missing.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
needs_module cublas
set -- run -b cuda -n 1 --dimension 48

test_every_type_and_layout_agrees_with_numpy() {
    runs 0 "$@" gemm --dump NN -v
    holds 'results | map(.case + ":" + .params.layout) | join(" ") ==
        "fp64:NN fp32:NN tf32:NN fp16:NN bf16:NN fp8:TN int8:TN"'
    holds 'results | all(.status == "passed" and .work == 221184 and
        .library == "cuBLASLt 99.8.7" and .check.checked == 4608 and .transfer_seconds > 0) and
        map(.limit / 1000 | round) == [67, 67, 535, 1071, 1071, 2141, 2141] and
        .[6].unit == "GOP/s"'
    says out 'library: cuBLASLt 99.8.7'
    fits_schema results
    runs 0 "$@" gemm/fp64 gemm/int8 --transpose --dump NT
    holds 'results | map(.params.layout) == ["NT", "TN"]'

    numpy <<'END'
def load(directory, case, name):
    x = np.load(f"{directory}/gemm-{case}/{name}.npy").T
    if x.dtype == np.uint16:
        x = (x.astype(np.uint32) << 16).view(np.float32)
    if x.dtype == np.uint8:
        x = x.astype(int)
        x = (-1.0) ** (x >> 7) * (1 + (x & 7) / 8) * 2.0 ** ((x >> 3 & 15) - 7)
    return x.astype(float)
for directory, case, error in [("NN", "fp64", 1e-13), ("NN", "fp32", 1e-5), ("NN", "tf32", 1e-5),
        ("NN", "fp16", 1e-2), ("NN", "bf16", 1e-5), ("NN", "fp8", 1e-2), ("NN", "int8", 0),
        ("NT", "fp64", 1e-13)]:
    for kind in "", "exact-":
        a, b, c = (load(directory, case, kind + name) for name in "abc")
        product = (a.T if "8" in case else a) @ (b.T if directory == "NT" else b)
        assert abs(product - c).max() <= (0 if kind else error), case
        assert np.linalg.matrix_rank(a) == 48 and (a != b).mean() > 0.4 and abs(a).min() > 0
        assert set(a.flat) == {-1, 1} if kind else len(set(a.flat)) > 80
END
}

test_the_exact_product_shows_small_errors_in_narrow_types() {
    for fault in last-bit drop-term; do
        runs 1 FAKE_CUBLAS_FAULT=$fault "$@" gemm
        holds 'results | length == 7 and all(.status == "wrong" and .check.first_wrong == 37)'
        reason 'exact-c[37] is'
    done
    runs 1 FAKE_CUBLAS_FAULT=swap "$@" gemm/fp8
    statuses wrong
}

test_the_random_product_shows_a_coarse_type() {
    runs 1 FAKE_CUBLAS_FAULT=coarse "$@" gemm
    holds 'results | all(.status == "wrong" and (.reason | contains(": c[")))'
}

test_the_tf32_override_does_not_reach_fp32() {
    runs 0 NVIDIA_TF32_OVERRIDE=1 "$@" gemm/fp32
    statuses passed
}

test_a_refused_kernel_is_passed_over_unless_all_are() {
    runs 0 FAKE_CUBLAS_CANDIDATES=3 "$@" gemm/fp16
    runs 0 FAKE_CUBLAS_CANDIDATES=3 FAKE_CUBLAS_FAULT=refuse-others "$@" gemm/fp16
    statuses passed
    for candidates in 1 3; do
        runs 1 FAKE_CUBLAS_CANDIDATES=$candidates FAKE_CUBLAS_FAULT=refuse-all "$@" gemm/fp16
        reason 'cuBLASLt failed in multiplying'
    done
    runs 1 FAKE_CUBLAS_CANDIDATES=3 FAKE_CUBLAS_FAULT=no-product "$@" gemm/fp16
    statuses error
}

test_a_large_product_times_its_kernels_alone() {
    # Only a large product reaches the power cap, where a kernel must be timed alone.
    for choice in 48:1 4096:0; do
        runs 1 FAKE_CUBLAS_CANDIDATES=3 FAKE_CUBLAS_FAULT=hungry "$@" gemm/int8 \
            --dimension "${choice%:*}"
        [ "$(cat kernel)" = "${choice#*:}" ] || fail "kernel $(cat kernel) was chosen"
    done
}

test_the_librarys_refusals_and_errors_are_told_apart() {
    runs 3 FAKE_CUBLAS_CANDIDATES=0 "$@" gemm/fp16
    statuses unsupported
    reason 'cuBLASLt has no kernel'
    runs 1 FAKE_CUBLAS_FAULT=no-start "$@" gemm/fp32 vecadd --length 9
    statuses error passed
    runs 1 FAKE_CUBLAS_FAULT=no-product "$@" gemm/fp32
    statuses error
    reason 'cuBLASLt failed in multiplying: the function failed to launch'
}

test_fp8_needs_a_multiple_of_16() {
    runs 0 "$@" gemm/fp16 gemm/fp8 --dimension 1
    statuses passed unsupported
    exits 2 "$@" gemm/fp8 --dimension 50
    says err 'multiple of 16; give --dimension 64'
}

test_a_shape_agrees_with_numpy_and_is_checked() {
    set -- run -b cuda -n 2 --shape 32x16x80
    runs 0 "$@" gemm/fp32 gemm/int8 --dump NN
    runs 0 "$@" gemm --transpose --dump NT
    holds 'results | length == 7 and all(.params.shape == "32x16x80" and .work == 81920 and
        .check.checked == 1024 and (has("cache") | not) and .burst >= .median and
        (.burst * (.seconds | min) * 1e9 / .work - 1 | fabs) < 1e-5)'
    says out 32x16x80 burst
    numpy <<'END'
for name, op_a, op_b in ("NN/gemm-fp32", 0, 0), ("NT/gemm-fp64", 0, 1), ("NN/gemm-int8", 1, 0):
    a, b, c = (np.load(f"{name}/{x}.npy").T.astype(float) for x in "abc")
    a, b = a.T if op_a else a, b.T if op_b else b
    assert a.shape == (32, 80) and b.shape == (80, 16) and abs(a @ b - c).max() < 1e-5
END
    runs 1 FAKE_CUBLAS_FAULT=drop-term "$@" gemm/bf16 --shape 5x31x7
    wrong_values 2 310 37
}

test_a_bad_shape_is_refused() {
    for shape in '' 8x8 8x8x8x8 8x0x8 8xx8 1Mix8x8 8x8x65Ki; do
        exits 2 run -b cuda gemm --shape "$shape"
        says err '--shape' MxNxK
    done
    exits 2 "$@" gemm --shape 8x8x8
    exits 2 run -b cuda gemm/fp8 --shape 1KiX20x16
    says err 'give --shape 1024x32x16'
}

test_a_sweep_has_shapes() {
    runs 0 "$@" gemm/fp8 --sweep
    holds 'results | length > 4 and all(.status == "passed") and any(.params.shape == "32x32x208")'
    runs 0 run -b cuda -n 1 gemm/fp32 --sweep --shape 3x5x600
    holds 'results | map(.params.shape) == ["3x5x256", "3x5x512", "3x5x600"]'
    # A requirement is about the largest.
    mv results sweep
    echo 'gemm/fp32 >= 1e9 GFLOP/s' >requirements
    runs 1 screen sweep --require requirements
    holds 'records("alert") | map(select(.code == "requirement-unmet").params.shape) == ["3x5x600"]'
}

test_the_driver_gives_shocs_figures() {
    drives 0 -cuda -benchmark GEMM -- -n 1 --dimension 16
    cp results.jsonl results
    holds "results |
        map(.case + .params.layout) == [\"fp64NN\", \"fp32NN\", \"fp64NT\", \"fp32NT\"] and
        ([map(.median), [$(csv dgemm_n), $(csv sgemm_n), $(csv dgemm_t), $(csv sgemm_t)]] |
        transpose | all(.[0] / .[1] - 1 | fabs < 1e-5)) and
        (.[3].median_with_transfers / $(csv sgemm_t_pcie) - 1 | fabs) < 1e-5"
}

test_a_missing_library_costs_only_its_own_results() {
    without_library libcublasLt
    runs 0 "$@" gemm/fp32 vecadd --length 9
    statuses unsupported passed
    reason 'libcublasLt.so.' LD_LIBRARY_PATH
}

run_cases "$@"
