#!/bin/sh
# SHOC's variables take effect from make's command line and environment, and none of them lets
# relaxed arithmetic in.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"
with_configure
gcc -fopenacc -E - </dev/null >/dev/null 2>&1 || exit 77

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

is_idle() {
    ! grep -q -e "$compiled" -e configuring out || fail "$1"
}

echo 'exec gcc "$@"' | script other-cc
export CC="$work/other-cc" DEFINES=-DFIRST
succeeds configure_lean --without-openmp CC=gcc TA=host
builds
says "$compiled gcc .*-DFIRST"
builds TA=host CC=gcc
is_idle 'values that are not new made work'

# These stand for modules that an earlier build made and installed.
installed=stage/usr/local/lib/assay
mkdir -p .libs $installed
touch .libs/assay_openacc.so .libs/assay_openmp-target.so
cp .libs/*.so $installed

builds all-local CC=./other-cc PXM=omp TA=multicore DEFINES="-DTEXT='\"a b\"'" EXTRA_CFLAGS=-O1
says "$compiled ./other-cc .*-DTEXT=.*a b.* -O2 -g -O1 "
says 'OpenACC  *no: left out by PXM=omp'
succeeds make install-exec-hook DESTDIR=stage
for folder in .libs $installed; do
    [ "$(ls "$folder")" = assay_openmp-target.so ] || fail "$folder holds $(ls "$folder")"
done
builds
is_idle 'the values did not hold, or the unchanged environment undid them'

unset CC DEFINES
succeeds env PXM=acc TA=host EXTRA_CLINKFLAGS=-static-libstdc++ make V=1 libassay-base.la \
    libassay_base_la_OBJECTS=$object
says "$compiled"
says 'mode=link.* -Xcompiler -static-libstdc++'
says 'OpenMP target  *no: left out by PXM=acc'
says 'OpenACC  *yes, for one core of the host'

fails make $object TA=multicore
says 'TA=multicore cannot be honoured.*GCC runs OpenACC on one core'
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
startup=$(gcc -print-file-name=crtfastmath.o)
[ ! -f "$startup" ] || refuses LIBS="$startup"

builds
is_idle 'a refused value left a trace'
builds CFLAGS=-O0
says "$compiled.* -O0 -O1 "
