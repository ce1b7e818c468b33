#!/bin/sh
# The doctor's steps for OpenCL, the offload runtimes and MPI.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_pocl
with_modules opencl openmp

# on_the_host BACKEND
on_the_host() {
    backend=$1
    export CUDA_VISIBLE_DEVICES=
    with_modules "$backend"
    examines 0 doctor -b "$backend"
    step absent "$backend offload" 'this build'
    step fine "$backend vecadd"
    holds '.[-2].text | endswith("on the CPU, but on no GPU.")'
}

# with_claimed_cards BACKEND: the runtime claims cards that the kernels then do not run on.
with_claimed_cards() {
    backend=$1
    needs_offload "$backend"
    export CUDA_VISIBLE_DEVICES=
    with_modules "$backend"
    examines 0 LD_PRELOAD="$top_builddir/tests/fake/offload_shim.so" doctor -b "$backend"
    step fine "$backend offload" 'the runtime finds one'
    holds '.[-2].text | endswith("on the CPU, but on no GPU.")'
}

test_a_healthy_opencl_is_fine_at_every_step() {
    examines 0 doctor -b opencl
    step fine 'opencl loader' libOpenCL
    step fine 'opencl driver' pocl
    step fine 'opencl platforms' 'Portable Computing Language (1 device)'
    step fine 'opencl vecadd' 'all 100003 sums'
    holds 'all(.part != "openmp" and .part != "mpi")'
}

test_broken_opencl_drivers_are_named() {
    # The loader passes over all of these in silence.
    rm vendors/*
    echo libnone-such.so >vendors/gone.icd
    echo libm.so.6 >vendors/other.icd
    : >vendors/empty.icd
    examines 1 doctor
    step broken 'opencl driver' 'gone.icd names libnone-such.so, which does not load' \
        'other.icd names libm.so.6, which is not an OpenCL driver' 'empty.icd is empty'
}

test_no_opencl_driver_is_no_fault() {
    rm vendors/*
    examines 0 doctor
    step absent 'opencl devices' install
}

test_an_unregistered_nvidia_driver_is_found() {
    rm vendors/*
    # Any library will do as NVIDIA's.
    ln -s "$top_builddir/tests/fake/offload_shim.so" libnvidia-opencl.so.1
    examines 3 LD_LIBRARY_PATH="$work" doctor -b opencl
    step absent 'opencl driver' 'no .icd file names it' "nvidia.icd, in the folder $work/vendors"
    holds 'all(.state != "broken") and (.[-2].text | contains("not working: opencl."))'
}

test_openacc_works_on_the_host() {
    on_the_host openacc
}

test_openmp_target_works_on_the_host() {
    on_the_host openmp-target
}

test_openacc_does_not_pass_the_host_off_as_a_card() {
    with_claimed_cards openacc
}

test_openmp_target_does_not_pass_the_host_off_as_a_card() {
    with_claimed_cards openmp-target
}

test_mpi_has_its_library_and_launcher_checked() {
    export CUDA_VISIBLE_DEVICES=
    with_modules mpi # and so no device is usable
    mkdir bin
    examines 3 PATH="$work/bin" doctor
    step fine 'mpi library' MPI
    step absent 'mpi launcher' 'no mpirun'
    touch bin/srun && chmod +x bin/srun
    examines 3 PATH="/none::$work/bin" doctor
    step fine 'mpi launcher' "$work/bin/srun"
}

run_cases "$@"
