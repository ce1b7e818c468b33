#!/bin/sh
# rng's MT19937, MT2203 and MTGP32: kernels of both shapes against known answers, and faults.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl

refuses() {
    text=$1
    shift
    exits 2 run -b opencl --no-save "$@"
    says err "$text"
}

# dumps DIRECTORY ARGUMENT...: a run that must pass, with the kernels for $shape.
dumps() {
    directory=$1
    shift
    runs 0 "$shim" "$shape" run -b opencl -n 1 --dump "$directory" "$@"
    holds 'results | all(.status == "passed")'
}

test_unsuitable_parameters_are_refused() {
    refuses 'from 0 to 511, 6023, or all' rng/mt2203-u32 --member 512
    refuses 'from 0 to 199, or all' rng/mtgp32-u32 --member 200
    refuses 'not a family' rng/mt19937-u32 --member 0
    refuses 'at most 4294967295' rng/mt19937-u32 --seed 2^32
    refuses 'takes no offset' rng/mt19937-u32 --ordering curand --offset 1
    refuses 'takes no offset' rng/mtgp32-u32 --ordering curand --offset 1
    refuses 'cuRAND has no mt2203' rng/mt2203-u32 --ordering curand
}

test_streams_agree_with_known_answers() {
    for shape in SHIM_CL_GPU=1 SHIM_CL_GPU=0; do
        dumps plain 'rng/mt*-u32' rng/mt19937-uniform rng/mtgp32-normal --length 300007 --offset 5
        dumps far rng/mt19937-u32 --length 100000 --offset 2^24
        dumps member rng/mt2203-u32 rng/mtgp32-u32 --length 100000 --member 199 --seed 976
        dumps known rng/mt2203-u32 --length 100000 --member 6023
        dumps known rng/mtgp32-u32 --length 100000 --member 199
        dumps curand rng/mtgp32-u32 --ordering curand --length 1048577
        dumps curand rng/mt19937-uniform --ordering curand --length 10001
        dumps tiny 'rng/mt*-u32' --length 1
        numpy <<'END'
import os
def answers(name, *start):
    rows = map(str.split, open(f"{os.environ['top_srcdir']}/tests/data/{name}.tsv"))
    return [row[len(start):] for row in rows if tuple(row[:len(start)]) == start]
def output(directory, case):
    return np.load(f"{directory}/rng-{case}/output.npy")
def weighted_sum(words):
    return int((words * np.arange(1, len(words) + 1, dtype=np.uint64)).sum())

words = np.random.RandomState(777).randint(0, 2**32, 300012, np.uint32)[5:]
assert np.array_equal(output("plain", "mt19937-u32"), words)
assert np.array_equal(output("plain", "mt19937-uniform"),
                      words.astype(np.float32) * np.float32(2**-32) + np.float32(2**-33))
normals = output("plain", "mtgp32-normal")
assert abs(normals.mean()) < 0.008 and abs(normals.std() - 1) < 0.006

for directory, case, start in (("far", "mt19937", "mt19937 scalar 0 777 2^24"),
                            ("known", "mt2203", "mt2203 scalar 6023 777 0"),
                            ("known", "mtgp32", "mtgp32-11213 mtgp 199 777 0")):
    (row,) = answers("rng-kat-streams", *start.split())
    assert weighted_sum(output(directory, case + "-u32")) == int(row[10], 16)

# Run 199 of a family is member 199, seeded with 777 + 199, less the offset.
for case, run in ("mt2203-u32", 608), ("mtgp32-u32", 1504):
    part = output("plain", case)[199 * run:200 * run]
    assert len(part) > 600 and np.array_equal(part, output("member", case)[5:5 + len(part)])

(row,) = answers("curand-kat-sums", "mtgp32-11213", "default", "777", "1048576")
assert weighted_sum(output("curand", "mtgp32-u32")[:-1]) == int(row[1], 16)
bits = output("curand", "mt19937-uniform").view(np.uint32)
values = answers("curand-kat-values", "mt19937", "both", "777")[:17]
assert len(values) == 17
for index, _, known in values:
    assert bits[int(index)] == int(known, 16)
END
    done
}

test_long_streams_pass() {
    # Far enough for a stream's second state, and for every thread of the host to jump.
    shape=SHIM_CL_GPU=1
    dumps long rng/mt19937-uniform --ordering curand --length 5200001
    dumps long 'rng/mt2203-u32' 'rng/mtgp32-u32' --member 16 --length 5200001 --offset 2^62+1
}

test_wrong_values_are_found() {
    shape=SHIM_CL_GPU=1
    for fault in skip-kernel drop-group flip-last; do
        runs 1 "$shim" "$shape" SHIM_CL_FAULT=$fault SHIM_CL_BYTES=400012 \
            run -b opencl -n 1 --length 100003 'rng/mt*-u32' rng/mtgp32-normal
        statuses wrong wrong wrong wrong
    done
    holds 'results | all(.check.first_wrong == 100002)'
    runs 1 "$shim" "$shape" SHIM_CL_FAULT=drop-group \
        run -b opencl -n 1 --length 1003 --ordering curand rng/mt19937-uniform rng/mtgp32-u32
    statuses wrong wrong
}

run_cases "$@"
