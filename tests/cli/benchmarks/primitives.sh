#!/bin/sh
# scan, sort and pipeline give what NumPy does, as shaped for CPUs and for GPUs, or else fail.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl
set -- run -b opencl -n 1

test_results_agree_with_numpy_and_shocs_figures() {
    for gpu in 0 1; do
        runs 0 "$shim" SHIM_CL_GPU=$gpu "$@" scan sort pipeline --length 1
        runs 0 "$shim" SHIM_CL_GPU=$gpu "$@" scan sort pipeline --length 300007 --block 41000 \
            --dump dump
        statuses passed passed passed passed passed
    done
    holds 'results | map(.work / 300007) == [8, 16, 1, 1, 12]'
    holds 'results[:4] |
        all(.median_with_transfers * (.seconds[0] + .transfer_seconds) * 1e9 / .work - 1 |
        fabs < 1e-9)'
    fits_schema results
    numpy <<'END'
def load(case, *names):
    return [np.load(f"dump/{case}/{name}.npy") for name in names]
for case in "scan-fp32", "scan-fp64":
    terms, sums = load(case, "input", "output")
    assert set(terms) == set(range(-61, 64, 2)) and (terms.cumsum(dtype=np.float64) == sums).all()
keys, values, sorted_keys, sorted_values = load("sort-pairs", "keys", "values", "sorted-keys", "sorted-values")
order = keys.argsort(kind="stable")
assert (keys[order] == sorted_keys).all() and (values[order] == sorted_values).all()
assert (load("sort-keys", "sorted-keys")[0] == sorted_keys).all()
assert 299950 < len(set(keys)) < len(set(values)) and keys.max() > 2**32 - 2**20
a, b, c = load("pipeline-fp32", "a", "b", "c")
assert (c == a.astype(np.float64) + 1.75 * b).all()
END

    exits 0 show results --format shoc
    awk -F '	' '$1 ~ /^(Scan|Sort-Rate|TriadBdwth)$/ { print $4 }' out >figures
    holds "[[$(paste -s -d , figures)], (results | [.[0].median / 2, .[3].median * 8,
        .[4].median])] | transpose | all(.[0] / .[1] - 1 | fabs < 1e-5)"
}

test_a_wrong_scan_is_found() {
    set -- "$@" --length 100003
    runs 1 "$shim" SHIM_CL_FAULT=flip-first "$@" scan
    statuses wrong wrong
}

test_a_wrong_sort_is_found() {
    set -- "$@" --length 100003
    runs 1 "$shim" SHIM_CL_FAULT=drop-group SHIM_CL_KERNEL=sort_keys "$@" sort
    statuses wrong passed
    runs 1 "$shim" SHIM_CL_FAULT=flip-last SHIM_CL_BYTES=400012 SHIM_CL_KERNEL=sort_pairs \
        SHIM_CL_EVERY=4 "$@" sort/pairs
    reason 'sorted-keys[100002]'
}

test_a_wrong_pipeline_is_found() {
    set -- "$@" --length 100003
    # The last block's results stay on the device.
    runs 1 "$shim" SHIM_CL_FAULT=skip-read SHIM_CL_BYTES=12 "$@" pipeline --block 10000
    wrong_values 3 100003 100000
}

test_a_block_of_one_is_refused() {
    set -- "$@" --length 100003
    exits 2 "$@" pipeline --block 1
}

test_ranks_share_a_scan() {
    with_mpi
    set -- "$@" --length 100003
    ranks=3
    runs 0 "$@" scan/fp64 --cooperative --dump team
    runs 0 run -b opencl -n 1 scan/fp32 --cooperative --length 2
    ranks=
    runs 0 "$@" scan/fp64 --dump alone
    cmp alone/scan-fp64/output.npy team/scan-fp64/output.npy || fail 'ranks give other sums'
}

test_a_wrong_scan_is_put_on_its_rank() {
    with_mpi
    set -- "$@" --length 100003
    ranks=2
    runs 1 "$shim" RANK0_SHIM_CL_FAULT=flip-first SHIM_CL_KERNEL=scan_fp32_sums "$@" scan/fp32 \
        --cooperative
    statuses wrong
    reason 'rank 0 on'
}

run_cases "$@"
