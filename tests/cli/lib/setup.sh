# shellcheck shell=sh disable=SC2034,SC2154 # lib.sh and its parts share their variables
# Chooses the modules, drivers and inputs that a test runs with. Where one is missing, the case is
# skipped or, in a script's set-up, the whole script.

# These are words for `exits` and `runs`. The variables that steer a shim go after it.
shim="LD_PRELOAD=$top_builddir/tests/fake/opencl_shim.so"
mpi_shim="LD_PRELOAD=$top_builddir/tests/fake/mpi_shim.so"

# needs_module NAME: skips unless that module was built.
needs_module() {
    [ -f "$top_builddir/.libs/assay_$1.so" ] || skip "$1 is not in this build"
}

# needs_offload BACKEND: skips unless that directive back end has code for GPUs.
needs_offload() {
    needs_module "$1"
    grep -q '[.]target sm_' "$top_builddir/.libs/assay_$1.so" ||
        skip 'this build has no offloaded code'
}

# needs_sqlite: skips unless the program was built with SQLite, and so keeps an index.
needs_sqlite() {
    grep -q 'HAVE_SQLITE 1' "$top_builddir/build-info.h" || skip 'SQLite is not in this build'
}

# with_samples NAME: sets `samples` to that directory of real inputs, which lies beside the sources.
with_samples() {
    samples=$top_srcdir/../shared/samples/$1
    [ -d "$samples" ] || skip 'there is no ../shared/samples'
}

# with_modules NAME...: assay is from now on a copy with just these, whatever else was built.
with_modules() {
    rm -rf own
    mkdir -p own/.libs
    cp "$top_builddir/assay" own
    assay=$work/own/assay
    for module; do
        needs_module "$module"
        cp "$top_builddir/.libs/assay_$module.so" own/.libs
    done
    # Without the module, a real NVIDIA card that is not hidden would be an error.
    [ -f own/.libs/assay_cuda.so ] || export CUDA_VISIBLE_DEVICES=
}

# hide_opencl: leaves OpenCL only the drivers named in ./vendors.
hide_opencl() {
    mkdir -p vendors
    unset OCL_ICD_FILENAMES
    export OCL_ICD_VENDORS="$work/vendors/"
}

with_pocl() {
    needs_module opencl
    hide_opencl
    cp /etc/OpenCL/vendors/pocl*.icd vendors || skip 'PoCL is not installed'
}

# only_pocl: for tests of OpenCL's kernels. Flushing a server's real cache would be most of a small
# result's time, so the shim reports a small one, and no other back end is there to correct it.
only_pocl() {
    with_pocl
    with_modules opencl
    [ ! -f "$top_builddir/.libs/assay_mpi.so" ] || with_modules opencl mpi
    preload=$shim
}

# with_cards CARD...: OpenCL shows those cards of AMD or Intel; see tests/fake/opencl_cards.c.
with_cards() {
    export FAKE_CL_CARDS="$*"
    preload=LD_PRELOAD=$top_builddir/tests/fake/opencl_cards.so
}

# with_small_cache: the back ends of the host see a small cache, which is quick to flush.
with_small_cache() {
    preload=LD_PRELOAD=$top_builddir/tests/fake/cache_shim.so
}

with_fake_cuda() {
    needs_module cuda
    hide_opencl
    unset CUDA_VISIBLE_DEVICES
    export LD_LIBRARY_PATH="$top_builddir/tests/fake/cuda${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    export FAKE_CUDA_LOG="$work/driver.log"
}

# without_library NAME: an empty file takes the place of that fake library, and of any real one.
without_library() {
    mkdir broken
    for file in "$top_builddir/tests/fake/cuda/$1".so.*; do
        : >"broken/${file##*/}"
    done
    export LD_LIBRARY_PATH="$work/broken:$LD_LIBRARY_PATH"
}

# with_fake_nvml: FAKE_NVML steers the library; see tests/fake/nvml.c.
with_fake_nvml() {
    needs_module nvml
    warm_up=
    export LD_LIBRARY_PATH="$top_builddir/tests/fake${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

# with_mpi: after this, `ranks=N` makes `exits` and `runs` start that many ranks; `ranks=` undoes
# it. A variable RANK1_NAME is NAME on rank 1 alone.
with_mpi() {
    needs_module mpi
    needs mpirun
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

# newest_architecture: prints the newest one that the build has machine code for, as 90.
newest_architecture() {
    sed -n 's/^#define ASSAY_CUDA_ARCHS .*[" ]\([0-9][0-9]*\)"$/\1/p' "$top_builddir/build-info.h" |
        nonempty
}

# put DIRECTORY NAME=TEXT...: writes files, as in a made-up tree of /sys.
put() {
    directory=$1
    shift
    mkdir -p "$directory"
    for attribute; do
        printf '%b\n' "${attribute#*=}" >"$directory/${attribute%%=*}"
    done
}

# made_up RUN DAY HOST CARD [FILTER]: prints a run of one card on that day of January. The filter
# edits each record, with the functions of made_up.jq.
made_up() {
    jq -n -c -L "$lib" --arg run "$1" --arg time "2026-01-$2T09:00:00Z" --arg host "$3" \
        --arg id "GPU-$4" 'include "made_up"; run($run; $time; $host; $id) | '"${5:-.}"
}
