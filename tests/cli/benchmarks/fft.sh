#!/bin/sh
# fft on a fake cuFFT: both directions, any length, planted faults, and a library that is missing.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
needs_module cufft
set -- run -b cuda -n 1 --batch 3

test_both_directions_agree_with_numpy() {
    runs 0 "$@" fft --dump dump
    # Memory at 3352 GB/s carries 23040 operations in 8192 bytes.
    holds 'results | length == 4 and all(.status == "passed" and
        .work == 69120 and .check.checked == 3072 and .library == "cuFFT 98.7.6") and
        map(.limit | round) == [9428, 9428, 4714, 4714]'
    fits_schema results
    numpy <<'END'
for case, kind, error in ("fp32", np.complex64, 1e-5), ("fp64", np.complex128, 1e-12):
    for way, transform in ("", np.fft.fft), ("-inverse", lambda x: 512 * np.fft.ifft(x)):
        x, y = (np.load(f"dump/fft-{case}{way}/{name}.npy").view(kind) for name in ("input", "output"))
        assert x.shape == (3, 512) and len(set(x.flat)) == 1536
        assert abs(transform(x.astype(complex)) - y).max() < error
END
}

test_any_length_passes() {
    for points in 2 127; do
        runs 0 "$@" fft/fp32 fft/fp64-inverse --points $points
        statuses passed passed
    done
}

test_the_last_value_of_the_last_piece_is_checked() {
    # The output comes back in two pieces, and a transform's length divides neither's room.
    runs 1 FAKE_CUFFT_FAULT=nudge run -b cuda -n 1 fft/fp32 fft/fp64 --points 3 --batch 50001
    holds 'results | all(.status == "wrong" and
        (.check | .checked == 300006 and .wrong == 1 and .first_wrong == 300005))'
}

test_a_wrong_transform_is_found() {
    set -- "$@" --points 16
    runs 1 FAKE_CUFFT_FAULT=short "$@" fft/fp32
    holds 'results[0] | .status == "wrong" and .check.first_wrong == 95'
    reason nan
    runs 1 FAKE_CUFFT_FAULT=single "$@" fft/fp64
    statuses wrong
    runs 1 FAKE_CUFFT_FAULT=forward "$@" fft/fp32-inverse
    statuses wrong
}

test_the_librarys_refusals_and_errors_are_told_apart() {
    set -- "$@" --points 16
    runs 3 FAKE_CUFFT_FAULT=no-plan "$@" fft/fp32
    statuses unsupported
    reason 'no transform of this size'
    runs 1 FAKE_CUFFT_FAULT=no-transform "$@" fft/fp32
    statuses error
    reason 'cuFFT failed in transforming'
}

test_one_point_is_refused() {
    exits 2 "$@" fft --points 1
}

test_the_driver_gives_shocs_figures() {
    drives 0 -cuda -benchmark FFT -- -n 1 --batch 1
    cp results.jsonl results
    holds "results | [map(.median) + [.[3].median_with_transfers],
        [$(csv fft_sp), $(csv ifft_sp), $(csv fft_dp), $(csv ifft_dp), $(csv ifft_dp_pcie)]] |
        transpose | all(.[0] / .[1] - 1 | fabs < 1e-5)"
    says Logs/dev0_FFT.log "$(printf 'SP-FFT-INV\tN=512x1')"
}

test_a_missing_library_costs_only_its_own_results() {
    set -- "$@" --points 16
    without_library libcufft
    runs 0 "$@" fft/fp32 vecadd --length 9
    statuses unsupported passed
    reason 'libcufft.so.'
}

run_cases "$@"
