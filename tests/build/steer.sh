#!/bin/sh
# SHOC's variables take effect from make's command line and environment, and none of them lets
# relaxed arithmetic in.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"
with_configure
needs_gcc

object=src/common/error.lo
compiled='libtool: compile: '

# builds [VARIABLE=VALUE...] and refuses VARIABLE=VALUE...: make's answer for one object.
builds() {
    succeeds make V=1 $object "$@"
}

refuses() {
    fails make V=1 $object "$@"
    says 'would hide NaN'
}

# is_idle: make neither compiled nor configured. It may then have printed nothing at all.
is_idle() {
    [ ! -s out ] || lacks out "$compiled|configuring"
}

echo 'exec gcc "$@"' | script other-cc
export CC="$work/other-cc" DEFINES=-DFIRST
succeeds configure_lean --without-openmp CC=gcc TA=host
builds

test_values_that_are_not_new_make_no_work() {
    says "$compiled gcc .*-DFIRST"
    builds TA=host CC=gcc
    is_idle
}

test_new_values_take_effect_and_hold() {
    # These stand for modules that an earlier build made and installed.
    installed=stage/usr/local/lib/assay
    mkdir -p .libs $installed
    touch .libs/assay_openacc.so .libs/assay_openmp-target.so
    cp .libs/*.so $installed

    builds all-local CC=./other-cc PXM=omp TA=multicore DEFINES="-DTEXT='\"a b\"'" EXTRA_CFLAGS=-O1
    says "$compiled ./other-cc .*-DTEXT=.*a b.* -O2 -g -O1 "
    says 'OpenACC  *no: left out by PXM=omp'
    succeeds make install-exec-hook DESTDIR=stage
    for directory in .libs $installed; do
        [ "$(ls "$directory")" = assay_openmp-target.so ] ||
            fail "$directory holds $(ls "$directory")"
    done
    builds
    is_idle # the values hold, and the unchanged environment does not undo them

    unset CC DEFINES
    succeeds env PXM=acc TA=host EXTRA_CLINKFLAGS=-static-libstdc++ make V=1 libassay-base.la \
        libassay_base_la_OBJECTS=$object
    says "$compiled"
    says 'mode=link.* -Xcompiler -static-libstdc++'
    says 'OpenMP target  *no: left out by PXM=acc'
    says 'OpenACC  *yes, for one core of the host'

    fails make $object TA=multicore
    says 'TA=multicore cannot be honoured.*GCC runs OpenACC on one core'

    builds CFLAGS=-O0
    says "$compiled.* -O0 -O1 "
}

test_relaxed_arithmetic_is_refused() {
    refuses EXTRA_CFLAGS=-ffast-math
    refuses CFLAGS=-Ofast
    refuses CPPFLAGS=-ffinite-math-only
    refuses LDFLAGS=-funsafe-math-optimizations
    refuses OPENACC_LDFLAGS=-foffload-options=-ffast-math

    # Only a trial finds these: lost NaN, reordered sums, and subnormal numbers flushed by the link.
    echo '-ffinite-math-only -U__FINITE_MATH_ONLY__' >finite
    echo '-funsafe-math-optimizations -U__ASSOCIATIVE_MATH__' >unsafe
    refuses CFLAGS='-O2 @finite'
    refuses CFLAGS='-O2 @unsafe'
    builds
    is_idle # no refused value left a trace
}

test_a_link_that_flushes_subnormal_numbers_is_refused() {
    startup=$(gcc -print-file-name=crtfastmath.o)
    [ -f "$startup" ] || skip 'GCC has no crtfastmath.o'
    refuses LIBS="$startup"
    builds
    is_idle # no refused value left a trace
}

run_cases "$@"
