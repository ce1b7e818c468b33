#!/bin/sh
# Oclgrind finds no race, stray access or divergent barrier in any kernel, as shaped for GPUs.
# Its device has OpenCL 1.2's minimum of memory. OCLGRIND_DRIVER names its liboclgrind-rt-icd.so.
# shellcheck source=tests/portability/lib.sh
. "${top_srcdir:?}/tests/portability/lib.sh"

driver=${OCLGRIND_DRIVER:-/usr/lib/oclgrind/liboclgrind-rt-icd.so}
[ -f "$driver" ] || skip 'Oclgrind is not installed'
only_driver "$driver"
export SHIM_CL_GPU=1 OCLGRIND_DATA_RACES=1 OCLGRIND_NUM_THREADS=1 OCLGRIND_MAX_ERRORS=3

# simulates STATUS [VARIABLE=VALUE...] COMMAND ARGUMENT...: like `runs`, and leaves what Oclgrind
# finds in ./findings. Each worker would empty a log that is a file, so it is a pipe.
simulates() {
    status=$1
    shift
    rm -f pipe
    mkfifo pipe
    cat pipe >findings &
    runs "$status" OCLGRIND_LOG="$work/pipe" "$@" "$patience" 9>pipe
    wait $!
    jq -r 'select(.record == "result") | .benchmark + "/" + .case' results >>covered
}

nothing_found() {
    [ ! -s findings ] || fail "$(head -n 60 findings)"
}

# clean [VARIABLE=VALUE...] COMMAND ARGUMENT...: the answers are right, and nothing is found.
clean() {
    simulates 0 "$@" -s 1 -n 1
    nothing_found
    all_passed
}

# clean_once: like `clean`, for slow kernels. Each runs only once, so the answers are wrong.
clean_once() {
    simulates 1 SHIM_CL_LAUNCHES=1 "$@"
    nothing_found
    holds 'results | all(.status != "error" and .status != "timeout")'
}

# clean_at_the_ends: for work that cannot be made tiny. Only the first and the last group run.
clean_at_the_ends() {
    clean_once OCLGRIND_QUICK=1 "$@"
}

# The sizes leave a tile partly filled, and give a kernel more than one where that is affordable.
test_every_kernel_is_clean() {
    clean OCLGRIND_MAX_WGSIZE=16 run flops launch --chains 131 --iterations 7 --launches 2
    clean run latency --length 5003 --hops 21
    clean_at_the_ends run atomic memory/l2-read --length 301 -s 1 -n 1
    clean run bfs --scale 6 --vertices 41
    clean run md --atoms 131 --neighbors 9
    clean_once run md --atoms 3001 --neighbors 4 --order random -n 1
    clean run md5 --key-bytes 2 --base 17
    clean run spmv --rows 101 --pattern banded
    clean run stencil2d --rows 1 --cols 251 --steps 2
    for shape in 128x128x16 131x5x11; do
        clean run gemm/fp32 --shape $shape
        clean run gemm/fp32 --shape $shape --transpose
    done
    clean run sort/keys --length 101
    clean_once run sort/pairs --length 6201 -n 1
    clean run 'rng/mt2203-*' 'rng/mtgp32-*' --member 1 --length 601
    clean run 'rng/philox-*' 'rng/mrg32k3a-*' 'rng/mt19937-*' --length 1101
    clean run 'rng/philox-*' 'rng/mt19937-*' 'rng/mtgp32-*' --ordering curand --length 11
    # MRG32k3a has thousands of streams then, and the first group makes the whole output.
    clean OCLGRIND_QUICK=1 run 'rng/mrg32k3a-*' --ordering curand --length 11
    clean_at_the_ends run 'memory/local-*' -s 1 -n 1
    # Only an output above 2 MiB is compared on the device.
    clean_at_the_ends run memory/write --length 524301 -n 1
    clean run memory/write --length 5003
    # No option makes these two small, so the shim shortens their kernels' loops.
    clean_at_the_ends 'SHIM_CL_OLD=i < mine / EP_BATCH' 'SHIM_CL_NEW=i < 3' run ep -s 1 -n 1
    clean_at_the_ends OCLGRIND_MAX_WGSIZE=64 SHIM_CL_LAUNCHES=2 \
        SHIM_CL_OLD="$(printf '%s\n' 'step < BURN_STEPS' 'step < BURN_REAL_STEPS' '& UNITS_MAX_SIZE')" \
        SHIM_CL_NEW="$(printf '%s\n' 'step < 2' 'step < 2' '& 0')" \
        burn --time 1ms --memory 256Ki

    # All other cases, but for those that need other ranks, devices, libraries or a user's file.
    exits 0 list --format jsonl
    jq -r '.benchmark + "/" + .case' out | grep -v -x -F -f covered |
        grep -v -E '^(peer|network|contention|collective|rail|fft|gemm)/|/file$' | nonempty >others
    # shellcheck disable=SC2046 # each is a word
    clean run $(cat others) --length 5003
    # Only ranks that cooperate copy halos.
    every_kernel_ran copy2d
}

test_twisters_are_clean_in_wavefronts_of_64() {
    clean OCLGRIND_BUILD_OPTIONS=-DASSAY_WAVEFRONT=64 run rng/mt19937-u32 --length 2101
    clean OCLGRIND_BUILD_OPTIONS=-DASSAY_WAVEFRONT=64 run rng/mt2203-u32 rng/mtgp32-u32 \
        --member 1 --length 1101
}

test_groups_of_one_thread_are_enough() {
    clean OCLGRIND_MAX_WGSIZE=1 run sort/pairs spmv/fp32 rng/mt19937-u32 --length 101 --rows 41
}

test_a_planted_race_is_found() {
    # The barriers still stop the threads, but no longer order their accesses to local memory.
    simulates 0 'OCLGRIND_BUILD_OPTIONS=-Dbarrier(flags)=barrier(CLK_GLOBAL_MEM_FENCE)' \
        run reduction/fp32 --length 1001 -n 1
    says findings 'data race' reduction_fp32
}

run_cases "$@"
