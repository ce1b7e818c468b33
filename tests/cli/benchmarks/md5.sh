#!/bin/sh
# md5 agrees with Python's MD5, and fails when keys are left out, even if it finds the right one.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl

# 2401 runs of keys fill neither the last segment nor its last vector.
set -- run md5 -b opencl -n 1 --key-bytes 5 --base 7

test_too_many_keys_are_refused() {
    exits 2 run md5 -b opencl --key-bytes 7 --base 24
    says err '2^32' 'lower --base'
}

test_digests_agree_with_python() {
    for gpu in 0 1; do
        runs 0 "$shim" SHIM_CL_GPU=$gpu "$@" --dump dump
        holds 'results[0] | .work == 16807 and .unit == "GHash/s" and .check.checked == 6'
    done
    fits_schema results
    numpy <<'END'
import hashlib, json
digests = [hashlib.md5(bytes(i // 7 ** j % 7 for j in range(5))).digest() for i in range(7 ** 5)]
words = np.frombuffer(b"".join(digests), "<u4").reshape(-1, 4)
digest, found, sums = (np.load(f"dump/md5-search/{name}.npy") for name in ("digest", "found", "sums"))
assert (words[found[0]] == digest).all()
assert (np.add.reduceat(words[:, 1], range(0, 7 ** 5, 512 * 7), dtype=np.uint32) == sums).all()
answer, = (record["answer"] for record in map(json.loads, open("results")) if "answer" in record)
assert answer == {"digest": digests[found[0]].hex(), "key": found[0]}
END
    exits 0 show results --format shoc
    says out "$(printf 'MD5Hash\t5x7\tGHash/s')"
}

test_keys_that_are_left_out_are_found() {
    runs 1 "$shim" SHIM_CL_FAULT=drop-group "$@"
    statuses wrong
    wrong_values 1 6 4
    reason 'sums[4]'
    runs 1 "$shim" SHIM_CL_FAULT=skip-kernel "$@"
    wrong_values 6 6 0
    reason 'found[0]'
    holds 'results[0].answer.key == null'
}

run_cases "$@"
