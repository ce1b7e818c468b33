# shellcheck shell=sh
# What the tests of the command line share. Each runs in a scratch folder of its own, and says
# first which devices it wants: with_pocl or only_pocl, with_fake_cuda, or (gpu.sh) the real ones.
set -eu
assay=${top_builddir:?}/assay
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_STATE_HOME="$work/state" POCL_CACHE_DIR="$top_builddir/tests/pocl-cache"

fail() {
    printf 'FAILED: %s\n' "$*"
    for file in arguments out err results; do
        [ ! -s "$file" ] || { echo "--- $file" && cut -c 1-700 "$file" | tail -n 40; }
    done
    [ ! -s results ] || jq -r 'select(.reason and .status != "unsupported") |
        "--- \(.device) \(.benchmark)/\(.case): \(.reason)"' results | head -n 20
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# Leaves OpenCL only the drivers named in ./vendors.
hide_opencl() {
    mkdir -p vendors
    unset OCL_ICD_FILENAMES
    export OCL_ICD_VENDORS="$work/vendors/"
}

with_pocl() {
    [ -f "$top_builddir/.libs/assay_opencl.so" ] || skip 'OpenCL is not in this build'
    hide_opencl
    cp /etc/OpenCL/vendors/pocl*.icd vendors || skip 'PoCL is not installed'
}

# For tests of OpenCL's kernels. Flushing a server's real cache would be most of a small row's time,
# so the shim reports a small one, and no other back end is there to correct it.
preload=
only_pocl() {
    with_pocl
    with_modules opencl
    [ ! -f "$top_builddir/.libs/assay_mpi.so" ] || with_modules opencl mpi
    preload=$shim
}

# The same saving for the back ends of the host.
with_small_cache() {
    preload=LD_PRELOAD=$top_builddir/tests/fake/cache_shim.so
}

with_fake_cuda() {
    [ -f "$top_builddir/.libs/assay_cuda.so" ] || skip 'CUDA is not in this build'
    hide_opencl
    unset CUDA_VISIBLE_DEVICES
    export LD_LIBRARY_PATH="$top_builddir/tests/fake/cuda${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    export FAKE_CUDA_LOG="$work/driver.log"
}

with_module() {
    [ -f "$top_builddir/.libs/assay_$1.so" ] || skip "$1 is not in this build"
}

# without_library NAME: an empty file takes the place of that fake library, and of any real one.
without_library() {
    mkdir broken
    for file in "$top_builddir/tests/fake/cuda/$1".so.*; do
        : >"broken/${file##*/}"
    done
    export LD_LIBRARY_PATH="$work/broken:$LD_LIBRARY_PATH"
}

# FAKE_NVML steers it: see tests/fake/nvml.c.
with_fake_nvml() {
    [ -f "$top_builddir/.libs/assay_nvml.so" ] || skip 'the monitor is not in this build'
    warm_up=
    export LD_LIBRARY_PATH="$top_builddir/tests/fake${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

# After this, `ranks=N` makes `exits` and `runs` start that many ranks; `ranks=` undoes it.
# A variable RANK1_NAME is NAME on rank 1 alone.
ranks=
with_mpi() {
    [ -f "$top_builddir/.libs/assay_mpi.so" ] || skip 'MPI is not in this build'
    command -v mpirun >/dev/null || skip 'mpirun is not installed'
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    # Open MPI starts sooner if it probes no network, and ends a failed job without its pause.
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0
    export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
    export OMPI_MCA_orte_tmpdir_base="$work" HWLOC_COMPONENTS=-opencl,-gl
    export ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0" # Open MPI unloads the code that leaked
}

is_open_mpi() {
    mpirun --version | grep -q 'Open MPI'
}

# For `exits` and `runs`: VARIABLE=VALUE words for a shim go after it.
# shellcheck disable=SC2034
shim="LD_PRELOAD=$top_builddir/tests/fake/opencl_shim.so"
# shellcheck disable=SC2034
mpi_shim="LD_PRELOAD=$top_builddir/tests/fake/mpi_shim.so"

# exits STATUS [VARIABLE=VALUE...] COMMAND ARGUMENT...: runs assay, into the files out and err.
exits() {
    wanted=$1 got=0
    shift
    echo "$*" >arguments
    (
        [ -z "$preload" ] || export "${preload?}"
        while case ${1-} in [A-Z]*=*) ;; *) false ;; esac; do
            export "${1?}"
            shift
        done
        exec ${ranks:+mpirun -np "$ranks" "${top_srcdir:?}/tests/cli/rank"} "$assay" "$@"
    ) >out 2>err || got=$?
    [ "$got" = "$wanted" ] || fail "the exit status is $got, not $wanted"
}

# runs STATUS [VARIABLE=VALUE...] run ARGUMENT...: the same, with the records in a new file, results.
# A run has next to no warm-up, unless the test empties `warm_up`.
warm_up=1us
runs() {
    rm -f results
    case " $* " in
    *' run '*) exits "$@" -o results ${warm_up:+--warm-up "$warm_up"} ;;
    *) exits "$@" -o results ;;
    esac
}

# says FILE TEXT...: the file holds each text, however its lines are wrapped.
says() {
    file=$1
    shift
    for text; do
        tr -s ' \n' ' ' <"$file" | grep -q -F -e "$text" || fail "$file does not say: $text"
    done
}

# holds FILTER: true of the array of all records in ./results. `rows` gives the results alone.
holds() {
    jq -e -s "def rows: map(select(.record == \"result\")); $1" results >/dev/null ||
        fail "this is not true of the records: $1"
}

# statuses STATUS...: those of the rows, in order. Only rows that passed may have a rate.
statuses() {
    holds "(rows | map(.status) | join(\" \")) == \"$*\" and"'
        (rows | all(if .status == "passed" then .median > 0 else
            (has("median") or has("low") or has("high") or has("seconds") | not) and
            (.reason | length > 0) end))'
}

# reason TEXT: a row's reason holds the text.
reason() {
    jq -r '.reason // empty' results >reasons
    says reasons "$@"
}

# The value of a key in the driver's results.csv.
csv() {
    awk -F , -v key="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } NR == 2 { print $at[key] }' \
        results.csv
}

# python_with MODULE: the Python that has it.
python_with() {
    python3 -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$1'))" 2>/dev/null &&
        echo python3 || echo /usr/bin/python3
}

# numpy: runs the Python program on standard input, with NumPy as np.
numpy() {
    { echo 'import numpy as np' && cat; } | "$(python_with numpy)" - || fail 'NumPy disagrees'
}

# eventually COMMAND...: waits for it to succeed, for a minute at most.
eventually() {
    for _ in $(seq 600); do
        ! "$@" 2>/dev/null || return 0
        sleep 0.1
    done
    fail "this never came true: $*"
}

# fits_schema FILE...: every record of theirs is as the published schema says.
fits_schema() {
    "$(python_with jsonschema)" - "$top_srcdir/doc/records.schema.json" "$@" <<'END' || fail 'the schema disagrees'
import json, sys, jsonschema
schema = json.load(open(sys.argv[1]))
jsonschema.Draft7Validator.check_schema(schema)
records = [json.loads(line) for name in sys.argv[2:] for line in open(name)]
assert records
for record in records:
    jsonschema.Draft7Validator(schema).validate(record)
    kind = schema['definitions'][record['record']]
    assert not set(record) - set(kind['properties']) - {'record', 'run'}, record
END
}

# made_up RUN DAY HOST CARD [FILTER]: a run of one card on that day of January. The filter, in which
# case(NAME; CHANGE) changes a row and `device` is the card's record, edits each record.
made_up() {
    jq -n -c --arg run "$1" --arg time "2026-01-$2T09:00:00Z" --arg host "$3" --arg id "GPU-$4" '
        def row($name; $unit; $median; $limit): {record: "result", time: $time, device: "\($host)/cuda:\($id)",
            benchmark: ($name | split("/")[0]), case: ($name | split("/")[1]), params: {length: 1024},
            status: "passed", unit: $unit, better: (if $unit == "us" then "lower" else "higher" end),
            median: $median, low: ($median * 0.999), high: ($median * 1.001), limit: $limit};
        def case($name; change): if .case == $name then change else . end;
        def device(change): if .record == "device" then change else . end;
        def times($x): .median *= $x | .low *= $x | .high *= $x;
        def fails: del(.median, .low, .high, .limit) + {status: "wrong", reason: "one value is wrong"};
        {record: "run", format: 1, started: $time, host: $host, command: [], build: {}},
        {record: "device", device: "\($host)/cuda:\($id)", host: $host, backend: "cuda", kind: "gpu",
            name: "Card", uuid: $id, driver: "570.1", link: "PCIe 5.0 x16"},
        row("memory/triad"; "GB/s"; 3000; 3200), row("flops/fp64"; "GFLOP/s"; 32000; 33000),
        (row("launch/latency"; "us"; 10; 0) | del(.limit)), {record: "end", exit: 0}
        | {record, run: $run} + . | '"${5:-.}"
}

# with_modules NAME...: assay is from now on a copy with just these, whatever else was built.
with_modules() {
    rm -rf own
    mkdir -p own/.libs
    cp "$top_builddir/assay" own
    assay=$work/own/assay
    for module; do
        cp "$top_builddir/.libs/assay_$module.so" own/.libs || skip "$module is not in this build"
    done
}

# examines STATUS [VARIABLE=VALUE...] doctor ARGUMENT...: like `runs`, for the doctor.
examines() {
    exits "$@" --format jsonl
    mv out results
}

# step STATE 'PART STEP' TEXT...: the doctor has such steps, and between them they say each text.
step() {
    jq -r --arg state "$1" --arg name "$2" \
        'select(.state == $state and .part + " " + .step == $name) | .text' results >texts
    [ -s texts ] || fail "no step '$2' is $1"
    shift 2
    says texts "$@"
}

# The newest architecture that the build has machine code for, as 90.
newest_architecture() {
    sed -n 's/^#define ASSAY_CUDA_ARCHS .*[" ]\([0-9][0-9]*\)"$/\1/p' "$top_builddir/build-info.h"
}
