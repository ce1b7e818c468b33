#!/bin/sh
# Philox and MRG32k3a on a device: their streams, their floats, their checks and their limits.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl

# dumps NAME ARGUMENT...: a run that passes, with kernels shaped as $gpu says.
dumps() {
    name=$1
    shift
    runs 0 "$shim" SHIM_CL_GPU="$gpu" run -b opencl -n 1 --dump "$name$gpu" "$@"
    holds 'results | all(.status == "passed" and .unit == "Gsample/s" and .work == .params.length)'
}

test_streams_and_floats_agree_with_known_answers() {
    for gpu in 0 1; do
        dumps plain 'rng/philox-*' 'rng/mrg32k3a-*' -s 1
        holds 'results | length == 6 and all(.params == {length: 2400000, seed: 777})'
        dumps odd 'rng/philox-*' 'rng/mrg32k3a-*' --length 20003 --offset 4099
        dumps curand 'rng/philox-u*' 'rng/mrg32k3a-*' --length 2^20+5 --ordering curand
        dumps curand-odd rng/philox-u32 rng/mrg32k3a-u32 --length 90001 --offset 200003 \
            --ordering curand
        dumps philox-far rng/philox-u32 --length 100000 --offset 2^40
        dumps mrg32k3a-far rng/mrg32k3a-u32 --length 100000 --offset 2^20 --seed 12345

        # The counter carries into its second word.
        dumps carry rng/philox-u32 --length 5000 --offset 2^34-2000
    done

    # Places where the least and the greatest words turn up.
    dumps philox-least 'rng/philox-*' --length 1 --offset 676501510
    dumps philox-greatest 'rng/philox-*' --length 1 --offset 4202215216
    dumps mrg32k3a-least 'rng/mrg32k3a-*' --length 1 --seed 4256195893
    dumps mrg32k3a-greatest 'rng/mrg32k3a-*' --length 1 --seed 4248152365
    dumps curand-greatest rng/mrg32k3a-u32 --length 1 --seed 1864581849 --ordering curand

    numpy <<'END'
import csv, math, os
from statistics import NormalDist
def known(table, *key):
    with open(f"{os.environ['top_srcdir']}/tests/data/{table}.tsv") as file:
        rows = [row for row in csv.reader(file, delimiter="\t") if tuple(row[:len(key)]) == key]
    assert rows
    return [row[len(key):] for row in rows]
def sums(words):
    words = words.astype(np.uint64)
    weighted = words * np.arange(1, len(words) + 1, dtype=np.uint64)
    return [f"{words.sum():016x}", f"{weighted.sum():016x}"]
def load(name, engine, kind="u32"):
    return np.load(f"{name}{gpu}/rng-{engine}-{kind}/output.npy")
M1 = 4294967087
def assert_floats(name, engine):
    words, z = load(name, engine), load(name, engine, "normal")
    p = (words + 0.5) / 2**32 if engine == "philox" else words / (M1 + 1.0)
    exact = np.vectorize(NormalDist().inv_cdf)(p)
    assert z.dtype == np.float32 and (abs(z - exact) <= 1e-6 * np.fmax(1, abs(exact))).all()
    assert (load(name, engine, "uniform") ==
            np.float32((words.astype(np.float32).astype(float) + 0.5) / 2**32)).all()

for gpu in 0, 1:
    for name, engine, key in (("plain", "philox", ("philox4x32-10", "key", "0", "777", "0")),
            ("philox-far", "philox", ("philox4x32-10", "key", "0", "777", "2^40")),
            ("mrg32k3a-far", "mrg32k3a", ("mrg32k3a", "all", "0", "12345", "2^20"))):
        assert sums(load(name, engine)[:100000]) == known("rng-kat-streams", *key)[0][9:11]

    for engine, key in (("philox", ("philox4x32-10", "both", "777")),
                        ("mrg32k3a", ("mrg32k3a", "default", "777"))):
        words, floats = load("curand", engine), load("curand", engine, "uniform").view(np.uint32)
        assert sums(words[:2**20]) == known("curand-kat-sums", *key, "1048576")[0]
        for i, word, bits in known("curand-kat-values", *key):
            if int(i) < len(words):
                assert word == f"{words[int(i)]:08x}" and bits in ("-", f"{floats[int(i)]:08x}")
        assert (load("curand-odd", engine) == words[200003:290004]).all()
        for kind in "u32", "uniform", "normal":
            assert (load("odd", engine, kind) == load("plain", engine, kind)[4099:24102]).all()

        assert_floats("odd", engine)

        # Four moments, the tie between neighbours and both tails, each within 4 standard errors.
        z = load("plain", engine, "normal").astype(float)
        assert np.isfinite(z).all()
        for values, mean, variance in ((z, 0, 1), (z * z, 1, 2), (z * z * z, 0, 15),
                                       (z * z * z * z, 3, 96), (z[1:] * z[:-1], 0, 1)):
            assert abs(values.mean() - mean) < 4 * math.sqrt(variance / len(z))
        for edge in 1, 2, 3, 4:
            expected = len(z) * math.erfc(edge / math.sqrt(2)) / 2
            for count in (z > edge).sum(), (z < -edge).sum():
                assert abs(count - expected) < 4 * math.sqrt(expected)

for engine, end, word, uniform in (("philox", "least", 0, 2**-33),
                                   ("philox", "greatest", 0xFFFFFFFF, 1),
                                   ("mrg32k3a", "least", 1, 3 * 2**-33),
                                   ("mrg32k3a", "greatest", M1, 1 - 2**-24)):
    name = f"{engine}-{end}"
    assert load(name, engine)[0] == word and load(name, engine, "uniform")[0] == uniform
    assert_floats(name, engine)
assert load("curand-greatest", "mrg32k3a")[0] == 0xFFFFFFFF
END
}

test_wrong_values_are_found() {
    for fault in drop-group flip-last; do
        runs 1 "$shim" SHIM_CL_GPU=1 SHIM_CL_FAULT=$fault SHIM_CL_BYTES=80012 \
            run -b opencl -n 1 --length 20003 'rng/philox-*' rng/mrg32k3a-normal
        statuses wrong wrong wrong wrong
    done
    holds 'results | all(.check | .wrong == 1 and .first_wrong == 20002)'
}

test_unsuitable_parameters_are_refused() {
    exits 2 run -b opencl rng --length 0
    for seed in 0 4294944443; do
        exits 2 run -b opencl rng/mrg32k3a-u32 --seed $seed
        says err '--seed from 1 to 4294944442'
    done
    exits 2 run -b opencl rng/philox-u32 --member 0
    says err 'philox is one generator'
}

test_among_others_an_unsuitable_engine_costs_only_its_own_result() {
    runs 0 run -b opencl rng/philox-u32 rng/mt2203-u32 --ordering curand --length 1 -n 1
    statuses passed unsupported
    reason 'cuRAND has no mt2203'
}

run_cases "$@"
