#!/bin/sh
# Which devices a run measures: never another in place of one that is missing.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_pocl
export FAKE_CUDA_DEVICES=3
with_modules cuda opencl

# measures 'ID...' [VARIABLE=VALUE...] run ARGUMENT...: UUIDs are cut to their first eight digits.
measures() {
    ids=$1
    shift
    runs 0 "$@" launch/latency -n 1
    holds "(rows | map(.device | sub(\".*/\"; \"\") | .[:17]) | join(\" \")) == \"$ids\""
}

first=cuda:GPU-fa4e0000 second=cuda:GPU-fa4e0001 third=cuda:GPU-fa4e0002
measures "$first $second $third" run
measures "$first $second $third opencl:cpu" run -b all
measures "$third $first" run -d 2,0,2
for name in 1 cuda:1 GPU-fa4e0001-1122-3344-5566-778899aabb01 gpu-FA4E0001 0000:3c:00.0 3C:00.0 \
    00000000:3C:00.0 "$(uname -n)/cuda:GPU-fa4e0001-1122-3344-5566-778899aabb01"; do
    measures "$second" run -d "$name"
done
measures "$third" CUDA_VISIBLE_DEVICES=2 run -d 0
measures opencl:cpu run -d cpu
measures opencl:cpu run -b OpenCL -d 0
measures opencl:cpu CUDA_VISIBLE_DEVICES= run
says err 'no GPU was found' CUDA_VISIBLE_DEVICES

exits 3 run -d 3
says err "no device '3'" GPU-fa4e0000 GPU-fa4e0002
exits 3 run -d 0,GPU-12345678
exits 3 run -b cuda -d cpu
exits 3 CUDA_VISIBLE_DEVICES=1 run -d 1
says err "CUDA_VISIBLE_DEVICES is set to '1'" GPU-fa4e0001
exits 3 CUDA_VISIBLE_DEVICES=9 run -q
says err "CUDA_VISIBLE_DEVICES is set to '9'" '-d cpu'
exits 3 CUDA_VISIBLE_DEVICES= run -d 0
says err CUDA_VISIBLE_DEVICES
exits 3 CUDA_VISIBLE_DEVICES= run -b cuda,opencl
says err 'cuda back end is not available'
[ ! -e state ] || fail 'a run that measured nothing was saved'

runs 1 FAKE_CUDA_DEVICES=7 run launch/latency -n 1 --expect-devices 8 --parallel
statuses passed passed passed passed passed passed passed
holds 'last | .exit == 1 and (.problems[0] | startswith("found 7 of the 8 devices"))'
runs 0 FAKE_CUDA_DEVICES=8 run launch/latency -n 1 --expect-devices 8 --parallel
runs 1 FAKE_CUDA_DEVICES=7 run launch/latency -n 1 --expect-devices 8 --parallel -b all
runs 1 CUDA_VISIBLE_DEVICES= run launch/latency -n 1 --expect-devices 1
says err 'found 0 of the 1'
runs 1 run launch/latency -n 1 --expect-devices 1 -b opencl -q
says err 'measures the CPU'

# A driver that fails is a fault, and no reason to measure the CPU.
for fault in init-fails stub hang-init; do
    runs 1 FAKE_CUDA_FAULT=$fault run launch/latency --timeout 1
    holds 'rows == [] and (last.problems[0] | startswith("the cuda back end fails"))'
done
runs 1 FAKE_CUDA_FAULT=init-fails run launch/latency -n 1 -b all
statuses passed
runs 1 FAKE_CUDA_FAULT=init-fails run launch/latency -n 1 -b opencl
holds 'rows == []'
runs 0 FAKE_CUDA_FAULT=init-fails run launch/latency -n 1 -d cpu
runs 1 FAKE_CUDA_FAULT=init-fails "$shim" SHIM_CL_GPU=1 run launch/latency -n 1
statuses passed
runs 0 FAKE_CUDA_FAULT=init-fails "$shim" SHIM_CL_GPU=1 run launch/latency -n 1 -b opencl

# One that this run does not need is only mentioned.
runs 0 "$shim" SHIM_CL_FAULT=no-listing run launch/latency -n 1 -d 0
says err 'opencl: the platform Portable Computing Language cannot list'
runs 1 "$shim" SHIM_CL_FAULT=no-listing run launch/latency -n 1 -d 0 -b all
runs 1 "$shim" SHIM_CL_FAULT=no-listing CUDA_VISIBLE_DEVICES= run launch/latency
runs 1 FAKE_CUDA_FAULT=old-driver run launch/latency -n 1 -b all -d 0,cpu
statuses error passed

# At once, the cards go through the cases together, and one that hangs holds up no other's time.
runs 1 FAKE_CUDA_FAULT=hang FAKE_CUDA_CARD=1 FAKE_CUDA_KERNEL=vecadd \
    run vecadd reduction/fp32 --length 1001 -n 1 --parallel --timeout 5
statuses passed passed timeout passed passed passed
holds 'rows[2].device | contains("fa4e0001")'

# The limits of an H100: 2 x 2619 MHz x 5120 bits, and 132 x 128 x 2 x 1980 MHz.
exits 0 devices --format jsonl
mv out results
holds 'map(select(.record == "device") | .backend) == ["cuda", "cuda", "cuda", "opencl"]'
holds '.[0].limits | [.memory, .fp32, .fp64] | map(round) == [3352, 66908, 33454]'
exits 0 devices
says out 'cuda:2 Fake H100' '3352.3 GB/s' opencl:0
exits 1 FAKE_CUDA_FAULT=stub devices
says out 'cuda BROKEN' stub opencl:0
rm vendors/*
exits 3 CUDA_VISIBLE_DEVICES= devices
says out 'cuda not available' 'opencl not available'
exits 3 CUDA_VISIBLE_DEVICES= run
says err 'no device to measure' CUDA_VISIBLE_DEVICES platform

# The CPU's best back end is openmp, which is no reason to overlook a GPU driver that fails.
cp "$top_builddir/.libs/assay_openmp.so" own/.libs || exit 0
with_pocl
export FAKE_CUDA_DEVICES=1
measures "$first" run
measures openmp:cpu CUDA_VISIBLE_DEVICES= run
measures "$first openmp:cpu" run -b cuda,openmp
measures openmp:cpu FAKE_CUDA_FAULT=init-fails run -b openmp
[ ! -s err ] || fail 'a run that asks for the CPU gets a notice'
runs 1 "$shim" SHIM_CL_FAULT=no-listing CUDA_VISIBLE_DEVICES= run launch/latency
holds 'rows == []'

measures opencl:cpu OMP_NUM_THREADS=100000 CUDA_VISIBLE_DEVICES= run -b opencl

# Every way to the CPU does the same work, and they share a matrix.
runs 0 OMP_NUM_THREADS=1 run -b all flops/fp32 --iterations 1 launch/latency -n 1
holds 'rows | map(select(.case == "fp32" and .status == "passed") | .work) |
    length == 2 and .[0] == .[1]'
says out 'benchmark size unit openmp opencl flops/fp32' 'Each model' '100%'
