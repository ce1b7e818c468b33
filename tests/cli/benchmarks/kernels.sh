#!/bin/sh
# Every OpenCL kernel of level 0, reduction and EP is right, as shaped for CPUs and for GPUs.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl

test_memory_kernels_pass_in_both_shapes() {
    for gpu in 0 1; do
        for length in 1 100003; do
            runs 0 "$shim" SHIM_CL_GPU=$gpu run -b opencl -s 1 -n 1 --length $length \
                vecadd bus memory reduction
            holds 'results | length == 18 and all(.status == "passed")'
        done
        holds 'results | map(select(.benchmark == "memory") | .work) | .[:6] ==
            [400012, 400012, 800024, 1200036, 25004, 25004]'
    done
}

test_arithmetic_kernels_pass_in_both_shapes() {
    for gpu in 0 1; do
        # Neither the chains nor the iterations fill their tiles.
        runs 0 "$shim" SHIM_CL_GPU=$gpu run -b opencl -n 1 --chains 4099 --iterations 131 \
            flops/fp32 flops/fp64 flops/int32 flops/fp16 launch ep --class S
        holds 'results | length == 9 and (del(.[3], .[7]) | all(.status == "passed"))'
        holds 'results[0].work == 1073938 and (results[3].status | IN("passed", "unsupported"))'
        holds 'results[8] | .work == 33554432 and .unit == "Mop/s" and
            .params.class == "S" and .answer.pairs == 13176389 and
            .answer.q == [6140517, 5865300, 1100361, 68546, 1648, 17, 0, 0, 0, 0] and ([.answer |
            .sx / -3247.834652034740, .sy / -6958.407078382297, .sx_abs / 1.051299420395306e7,
            .sy_abs / 1.051517131857535e7] | all(. - 1 | fabs < 1e-11))'
    done
}

test_a_sweep_repeats_what_fits_the_cache() {
    runs 0 run -b opencl memory/read memory/triad --sweep --length 10000 -n 1
    holds 'results | map(.params.length) == [4096, 8192, 10000, 4096, 8192, 10000] and
        all(.status == "passed" and .cache == "fits" and .params.passes > 1)'
    holds 'results[5] | .work == 12 * 10000 * .params.passes'
    says out 'in cache'
}

test_dumps_agree_with_numpy() {
    runs 0 run -b opencl reduction vecadd memory/triad memory/read memory/strided-write bus/h2d \
        flops/int32 flops/fp64 --length 300007 --stride 3 --chains 5 --iterations 9 -n 1 --dump dump
    numpy <<'END'
from fractions import Fraction
def load(case, *names):
    return [np.load(f"dump/{case}/{name}.npy") for name in names]
for case, kind in ("fp32", np.float32), ("fp64", np.float64):
    terms, total = load("reduction-" + case, "input", "output")
    assert terms.dtype == total.dtype == kind and terms.shape == (300007,) and total.shape == (1,)
    assert set(terms) == set(range(-63, 64)) - {0} and total[0] == terms.astype(np.int64).sum()
a, b, c = load("vecadd-fp32", "a", "b", "c")
assert (c == a + b).all() and len(set(a)) > 290000 and abs(np.corrcoef(a, b)[0, 1]) < 0.01
a, b, c = load("memory-triad", "a", "b", "c")
assert (a == b + 3 * c).all()
words, sums = load("memory-read", "input", "output")
assert (np.add.reduceat(words, range(0, 300007, 4096), dtype=np.uint32) == sums).all()
words, = load("memory-strided-write", "output")
assert ((words != 0xFFFFFFFF) == (np.arange(300007) % 3 == 0)).all()
sent, arrived = load("bus-h2d", "h2d-source", "h2d-target")
assert (sent == arrived).all() and len(set(sent)) == 255
x, end = load("flops-int32", "input", "output")
for _ in range(9):
    x = x * np.uint32(0x9E3779B5) + np.uint32(0x7F4A7C15)
assert (x == end).all()
x, end = load("flops-fp64", "input", "output")
a = Fraction(float.fromhex("0x1.0D4E73B9A5C6Fp-3"))
for step in range(9):
    to, other = step // 2 % 3, (step // 2 + 1 + step % 2) % 3
    x[to] = [float(Fraction(v) + (-1) ** step * a * Fraction(w)) for v, w in zip(x[to], x[other])]
assert x.shape == (3, 5)
assert (x == end).all()
END
}

run_cases "$@"
