#!/bin/sh
# Each compiler gets its own flags for the target in TA, or configure says why it cannot. The
# compilers here are scripts over GCC, which take and refuse flags as the real ones do.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"
with_configure
needs_gcc

script sdk/nvc <<'END'
[ "$*" != --version ] || exec printf '\nnvc 25.1-0 64-bit target\n'
echo "$*" >>"${0%/*}/log"
for flag; do
    shift
    case $flag in
    -acc=*) set -- "$@" -fopenacc -foffload=disable ;;
    -mp | -mp=*) set -- "$@" -fopenmp -foffload=disable ;;
    -gpu=cc[89]0* | -Kieee | -Mno* | -Mfma | -Minfo* | -tp=px) ;;
    -Wpedantic) echo "nvc-Warning-$flag is ignored" >&2 ;;
    -fPIC) set -- "$@" "$flag" ;;
    -gpu=* | -f* | -Wconversion | -W*-prototypes) echo "nvc-Error-Unknown switch: $flag" && exit 1 ;;
    *) set -- "$@" "$flag" ;;
    esac
done
exec gcc -D__NVCOMPILER "$@"
END
echo 'exit 1' | script sdk/nvc++

script sdk/clang <<'END'
for flag; do
    shift
    case $flag in
    --offload-arch=sm_80 | -Werror=unused-command-line-argument) ;;
    --offload-arch=* | -foffload* | -fopenacc | -fopenmp-targets=*) echo "error: $flag" && exit 1 ;;
    *) set -- "$@" "$flag" ;;
    esac
done
case " $* " in *' -E '*) set -- "$@" -D__clang__ ;; esac
exec gcc -foffload=disable "$@"
END

script sdk/gcc-for-host <<'END'
case $* in *-foffload=nvptx-none*) echo 'fatal error: could not find mkoffload' && exit 1 ;; esac
exec gcc "$@"
END

# flags NAME PATTERN: the Makefile's variable matches.
flags() {
    grep -q -e "^$1 = $2" Makefile || fail "$(grep "^$1 =" Makefile) does not match: $2"
}

has_offload_compiler() {
    gcc -fopenacc -foffload=nvptx-none -E - </dev/null >/dev/null 2>&1 &&
        [ -x "$(gcc -print-prog-name=accel/nvptx-none/mkoffload)" ] &&
        [ "$(gcc -dumpversion | cut -d . -f 1)" -ge 12 ]
}

test_a_gcc_without_an_offload_compiler_builds_for_the_host() {
    succeeds configure_lean CC="$work/sdk/gcc-for-host"
    says 'OpenMP  *yes: plain C'
    says 'OpenMP target  *yes, for the host only: .*mkoffload.*offload-nvptx'
    says 'OpenACC  *yes, for one core of the host only'
    flags OPENMP_CFLAGS '-fopenmp -foffload=disable$'
    flags OPENACC_CFLAGS ' *-fopenacc -foffload=disable$'
    fails make TA=nvidia,cc90
    says 'TA=nvidia,cc90 cannot be honoured.*offload-nvptx'
}

test_an_unknown_target_or_model_is_refused() {
    fails configure_lean TA=radeon
    says 'TA=radeon cannot be honoured.*give host, multicore'
    fails configure_lean PXM=cuda
    says "PXM has 'cuda'"
}

test_nvidias_compiler_gets_its_own_flags() {
    succeeds configure_lean CC="$work/sdk/nvc++" TA=nvidia,cc90,managed EXTRA_CLINKFLAGS=-Minfo=a,b
    flags ASSAY_CFLAGS '-std=c11 -Kieee -Mnoflushz -Mnodaz -Mnofma -tp=px -pthread -Wall -Wextra -Wshadow'
    flags OPENMP_CFLAGS '-mp$'
    flags OPENMP_TARGET_CFLAGS '-DASSAY_OFFLOADS=1 -mp=gpu -gpu=cc90,managed$'
    # A module of one object shows what gets through Libtool.
    cat >module.mk <<'END'
include Makefile
module.la: src/common/error.lo
	$(LINK) $(MODULE_FLAGS) -rpath /nowhere $(OPENACC_LDFLAGS) $< $(LIBS)
END
    succeeds make -f module.mk module.la CC="$work/sdk/nvc++"
    lacks out configuring # the C++ driver is not taken for another compiler
    grep -q -e '^-shared.* -acc=gpu -gpu=cc90,managed.* -Minfo=a,b' sdk/log ||
        fail "$(tail -1 sdk/log)"
    grep -q 'ASSAY_COMPILER "nvc 25.1' build-info.h ||
        fail 'the records would not name the compiler'
}

test_clang_gets_its_own_flags() {
    succeeds configure_lean CC="$work/sdk/clang" TA=nvidia,cc80
    says 'OpenACC  *no: Clang has no OpenACC'
    flags OPENMP_TARGET_LDFLAGS '.*-Xcompiler --offload-arch=sm_80'
}

test_a_gcc_with_an_offload_compiler_builds_for_gpus() {
    has_offload_compiler || skip 'GCC has no offload compiler'
    succeeds configure_lean CC=gcc TA=tesla:cc86,cc90 PXM=acc
    says 'OpenACC  *yes, for NVIDIA GPUs from sm_80 on'
    flags OPENMP_CFLAGS '-fopenmp -foffload=disable$'
}

run_cases "$@"
