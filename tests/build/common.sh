# shellcheck shell=sh
# What the tests of the build share.
# shellcheck source=tests/harness.sh
. "${top_srcdir:?}/tests/harness.sh"
unset MAKEFLAGS MFLAGS MAKELEVEL

# succeeds COMMAND... and fails COMMAND... leave what the command printed in the file `out`.
succeeds() {
    "$@" >out 2>&1 </dev/null || fail "$*"
}

fails() {
    ! "$@" >out 2>&1 </dev/null || fail "$* succeeded"
}

says() {
    grep -q -e "$1" out || fail "no line matches: $1"
}

needs_gcc() {
    gcc -fopenacc -E - </dev/null >/dev/null 2>&1 || skip 'GCC is not installed'
}

# with_configure: gives a test `configure`, which is quick after its first success.
with_configure() {
    unset NVCC NVCCFLAGS CUDA_HOME CUDA_ARCHS CC DEFINES TA EXTRA_CFLAGS EXTRA_CLINKFLAGS PXM CFLAGS
    unset MPICC
    export CONFIG_SITE="$cache/site" CONFIG_SHELL=/bin/sh
    # A view of the sources without config.status, which a build in the source tree leaves there.
    mkdir source
    for name in configure configure.ac aclocal.m4 Makefile.am Makefile.in build-aux doc packaging \
        src tests tools; do
        ln -s "$top_srcdir/$name" source/
    done
    # The trials of vector code, which are slow and concern none of these tests, fail at once.
    mkdir include
    echo '#error no intrinsics' >include/immintrin.h
    export CPATH="$work/include${CPATH:+:$CPATH}"
}

configure() {
    if [ -f "$CONFIG_SITE" ]; then
        sh source/configure --disable-dependency-tracking "$@"
    else
        sh source/configure --disable-dependency-tracking --cache-file=cache "$@" || return
        grep -v -E '^ac_cv_(env_|prog_(ac_ct_)?CC=)' cache >"$CONFIG_SITE"
    fi
}

# configure_lean ARGUMENT...: does not look for the optional libraries.
configure_lean() {
    configure --without-cuda --without-opencl --without-hwloc --without-mpi --without-sqlite \
        --without-egl --without-png "$@"
}

# script FILE: makes standard input a shell script.
script() {
    mkdir -p "$(dirname "$1")"
    { echo '#!/bin/sh' && cat; } >"$1"
    chmod +x "$1"
}
