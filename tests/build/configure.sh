#!/bin/sh
# configure honours what it is asked for, and stops with a remedy where it cannot.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"
with_configure

script toolkit/bin/nvcc <<'END'
case $* in
--version) echo 'Cuda compilation tools, release 12.9, V12.9.1' ;;
--list-gpu-code) printf 'sm_%s\n' 75 100 80 90 ;;
*-broken*) echo 'unsupported GNU version' && exit 1 ;;
*) echo 'conftest.fatbin : conftest.cu /kit/targets/include/cuda.h' >conftest.d ;;
esac
END

# tests/build/compilers.sh covers the back ends that are left out here.
configure_bare() {
    configure --without-openmp --without-openmp-target --without-openacc "$@"
}

build_info() {
    succeeds make -o Makefile build-info.h "$@"
    cp build-info.h out
}

test_back_ends_can_be_turned_off() {
    succeeds configure_bare --without-cuda --without-opencl --without-hwloc --without-mpi \
        --without-egl --without-png
    says 'EGL.*no: turned off'
    says 'PNG.*no: turned off'
    says 'MPI  *no: turned off'
    says 'CUDA  *no: turned off'
    says 'OpenCL  *no: turned off'
    says 'cuBLASLt.*no: cuBLASLt needs the CUDA back end'
    says 'CLBlast.*no: CLBlast needs the OpenCL back end'
    says 'OpenMP target  *no: turned off by --without-openmp-target'
    says 'no back end will be built'
    build_info
    says 'ASSAY_HAVE_HWLOC 0'
}

test_a_toolkit_and_the_module_directory_are_found() {
    succeeds configure_bare --with-cuda=toolkit --prefix=/usr --libdir=/usr/lib/x86_64-linux-gnu
    says 'CUDA architectures  75 80 90 100$'
    grep -q '^CUDA_CFLAGS = -isystem /kit/targets/include$' Makefile ||
        fail "nvcc's cuda.h is not used"
    build_info DESTDIR="$work/stage"
    says 'ASSAY_NVCC_VERSION "nvcc 12.9.1"'
    says 'ASSAY_MODULE_DIR "../lib/x86_64-linux-gnu/assay"'
    build_info DESTDIR="$work/stage" prefix=/opt/assay
    says 'ASSAY_MODULE_DIR "../../../usr/lib/x86_64-linux-gnu/assay"'
}

test_architectures_and_libraries_can_be_chosen() {
    succeeds configure_bare CUDA_HOME=toolkit CUDA_ARCHS='10.0,sm_80 90, 80' \
        CMOCKA_LIBS=-lnone-such --without-cublas --without-clblast --without-cufft --without-vkfft
    says 'cuFFT.*no: turned off'
    says 'VkFFT.*no: turned off'
    says 'cuBLASLt.*no: turned off'
    says 'CLBlast.*no: turned off'
    says 'CUDA architectures  80 90 100$'
    fails make -o Makefile test-tools
    says 'install libcmocka-dev'
}

test_a_missing_optional_library_is_left_out_with_a_remedy() {
    mkdir old-sqlite
    printf 'int sqlite3_db_config(void *, int, ...);\nconst char *sqlite3_errstr(int);\n' \
        >old-sqlite/sqlite3.h
    succeeds configure_bare NVCC=/none/nvcc EGL_LIBS=-lnone-such PNG_LIBS=-lnone-such \
        --without-opencl SQLITE_CFLAGS="-I$PWD/old-sqlite"
    says 'no: SQLite 3.24 or later was not found'
    says 'EGL.*no: .*install libegl-dev'
    says 'PNG.*no: .*install libpng-dev'
    says 'CUDA  *no: nvcc was not found'
}

test_a_missing_or_unfit_toolkit_stops_configure() {
    fails configure_bare --with-cuda="$work/empty"
    says 'nvcc was not found.*install the CUDA Toolkit'
    fails configure_bare --with-cuda=toolkit CUDA_ARCHS='90 sm_9'
    says "CUDA_ARCHS has 'sm_9'"
    says 'choose from 75 80 90 100'
    fails configure_bare --with-cuda=toolkit NVCCFLAGS=-broken
    says 'unsupported GNU version.*-ccbin'
}

test_a_missing_library_that_is_asked_for_stops_configure() {
    fails configure_bare --without-cuda --with-opencl OPENCL_LIBS=-lnone-such
    says 'install ocl-icd-opencl-dev'
    fails configure_bare --without-cuda --without-opencl --with-hwloc HWLOC_LIBS=-lnone-such
    says 'install libhwloc-dev'
    fails configure_bare --without-cuda --without-opencl MPICC=/none/mpicc
    says 'install libopenmpi-dev'
    fails configure_bare --without-cuda --without-opencl --without-mpi --with-nccl
    says 'NCCL needs the CUDA back end'
    fails configure_bare --without-cuda --with-cublas
    says 'cuBLASLt needs the CUDA back end'
    fails configure_bare YAJL_LIBS=-lnone-such
    says 'install libyajl-dev'
}

test_relaxed_arithmetic_stops_configure() {
    fails configure_bare EXTRA_CLINKFLAGS=-Ofast
    says 'would hide NaN'
}

run_cases "$@"
