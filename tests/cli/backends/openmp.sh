#!/bin/sh
# The openmp back end: every kernel with each instruction set and several teams, and its threads.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
needs_module openmp
unset OMP_NUM_THREADS OMP_THREAD_LIMIT OMP_PROC_BIND OMP_PLACES ASSAY_MAX_ISA
hide_opencl
export OMP_WAIT_POLICY=passive # other tests need the cores

# device FILTER [VARIABLE=VALUE...]: true of the back end's device record.
device() {
    filter=$1
    shift
    exits 0 "$@" devices --format jsonl
    cp out results
    holds "map(select(.record == \"device\" and .backend == \"openmp\")) | .[0] | $filter"
}

# passes THREADS ISA ARGUMENT...: every result passes, and ran as asked.
passes() {
    threads=$1 isa=$2
    shift 2
    runs 0 OMP_NUM_THREADS="$threads" ASSAY_MAX_ISA="$isa" run -b openmp -n 1 "$@"
    holds 'results | all(.status == "passed")'
    holds ".[1] | .threads == $threads and .isa == \"$isa\""
}

device '.kind == "cpu" and .threads >= 1 and .threads == .units and (has("warning") | not)'
best=$(jq -r 'select(.backend == "openmp") | .isa' results)
core=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
with_small_cache

# Each instruction set that the machine has, and each team, at least once. No size fills its tiles.
case $best in
avx512) settings='1:avx2 2:plain 7:avx512' ;;
*) settings="1:$best 2:plain 7:$best" ;;
esac
integers='memory/read memory/write memory/copy memory/strided-read memory/strided-write flops/int32'
sizes='--length 100003 --stride 3 --chains 4099 --iterations 131'

test_vector_instructions_are_used_where_there_are_some() {
    [ -f "$top_builddir/libopenmp-avx2.la" ] || skip 'AVX2 is not in this build'
    grep -q -w avx2 /proc/cpuinfo || skip 'the processor lacks avx2'
    [ "$best" != plain ] || fail 'this processor has AVX2'
}

test_kernels_pass_with_each_instruction_set_and_team() {
    for setting in $settings; do
        # shellcheck disable=SC2086 # lists of words
        passes "${setting%:*}" "${setting#*:}" $sizes --class S $integers vecadd memory/triad \
            flops/fp32 flops/fp64 reduction ep
        holds 'results | map(select(.benchmark == "ep"))[0].answer |
            [.sx / -3247.834652034740, .sy / -6958.407078382297] | all(. - 1 | fabs < 1e-11)'
    done
}

test_the_smallest_and_largest_sizes_pass() {
    passes 7 "$best" vecadd memory/read memory/write memory/copy memory/triad reduction/fp32 \
        launch/latency --length 1
    passes 1 "$best" reduction/fp32 --length 256Mi
    passes 2 "$best" memory/read memory/write memory/copy memory/triad --sweep --length 4001
    holds 'results | all(.params.passes > 1)'
}

test_what_the_back_end_lacks_is_unsupported() {
    runs 0 run -b openmp -n 1 -s 1 --chains 999 --iterations 131 bus/h2d memory/local-read \
        memory/texture launch/compile launch/throughput flops/fp16
    half=unsupported
    [ "$best" != avx512 ] || ! grep -q -w avx512_fp16 /proc/cpuinfo || half=$(jq -r \
        'select(.case == "fp16") | .status' results) # passed, unless the compiler is too old for it
    statuses unsupported unsupported unsupported unsupported passed "$half"
    reason 'no bus lies between'
    # What this back end lacks is one note, with one remedy.
    runs 3 run -b openmp -s 1 'm*5' 'ff?/fp32' '*/texture'
    says out 'unsupported: md5/search, fft/fp32, memory/texture try -b opencl'
    reason 'no kernel md5_search'
}

test_an_unknown_instruction_set_is_refused() {
    for command in devices doctor run burn; do
        exits 2 ASSAY_MAX_ISA=sse9 "$command"
        says err "ASSAY_MAX_ISA is 'sse9'; set it to plain, avx2 or avx512"
    done
}

test_too_many_threads_are_refused() {
    exits 4 OMP_NUM_THREADS=100000 devices
    says out 'OMP_NUM_THREADS is 100000'
    exits 4 OMP_NUM_THREADS=100000 run -b openmp vecadd --no-save
    says err 'OMP_NUM_THREADS is 100000'
}

test_threads_keep_to_the_cores_allowed() {
    device '.threads == 3' OMP_NUM_THREADS=7 OMP_THREAD_LIMIT=3
    device ".threads == 1 and .cores == \"$core\"" OMP_PLACES="{$core}"
    taskset -c "$core" "$assay" run -b openmp launch/latency -n 1 --no-save >out 2>err
    says out "threads 1, on cores $core, instruction set $best"
    cat out err >both
    lacks both warning
}

test_more_threads_than_cores_bring_a_warning() {
    device '.warning | test("2 threads outnumber the 1 core ")' \
        OMP_NUM_THREADS=2 OMP_PLACES=threads OMP_PROC_BIND=master
    OMP_NUM_THREADS=2 taskset -c "$core" "$assay" \
        run -b openmp launch/latency -n 1 --no-save >out 2>err
    says err 'warning: openmp:0: 2 threads outnumber the 1 core allowed'
    says out 'warning: 2 threads outnumber'
}

test_hardware_threads_of_one_core_count_once() {
    grep -q 'ASSAY_HAVE_HWLOC 1' "$top_builddir/build-info.h" || skip 'hwloc is not in this build'
    [ "$(nproc)" -gt 1 ] || skip 'there is only one processor'
    # hwloc is told that all CPUs are hardware threads of one core.
    one_core="HWLOC_SYNTHETIC=core:1 pu:$((core + 1))"
    device '.threads == 1 and (.cores | test("^[0-9]+$"))' "$one_core"
    device '.units == 1 and (.cores | test("^[0-9]+[-,][0-9]+$"))' "$one_core" OMP_NUM_THREADS=2
}

test_inputs_and_integer_outputs_are_opencls_bit_for_bit() {
    needs_module opencl
    for setting in $settings; do
        # shellcheck disable=SC2086 # lists of words
        passes "${setting%:*}" "${setting#*:}" --dump "dump-$setting" $sizes $integers
    done
    only_pocl
    # shellcheck disable=SC2086 # lists of words
    runs 0 run -b opencl -n 1 --dump dump-opencl $sizes $integers
    for setting in $settings; do
        for name in $integers; do
            directory=$(echo "$name" | tr / -)
            diff -r "dump-opencl/$directory" "dump-$setting/$directory" ||
                fail "$name differs from OpenCL's"
        done
    done
}

run_cases "$@"
