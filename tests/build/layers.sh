#!/bin/sh
# Includes point one way, and a library's headers stay in the files that wrap it.
# doc/internals.md has a picture of the layers.
# shellcheck source=tests/harness.sh
. "${top_srcdir:?}/tests/harness.sh"

# On each line, a directory of src/ may include itself and those to its right.
cat >layers <<'END'
cli doctor run monitor measure device bench mpi health results common
cli doctor run output analysis health results common
measure bench kernels
cuda kernels
cuda common
opencl kernels
opencl common
openmp kernels
openmp common
directives kernels
directives common
plugins kernels
plugins common
END

# A library's headers, and the files that may include them, both as regular expressions.
cat >libraries <<'END'
^(cuda_|cuda[A-Z/]|mma[.]h|cooperative_groups|cub/|thrust/|nvtx|nvToolsExt|curand|cusparse)  ^cuda/
^cuda[.]h       ^(cuda/|plugins/nccl_)
^cublas         ^plugins/cublas_
^cufft          ^plugins/cufft_
^nccl           ^plugins/nccl_
^nvml[.]h       ^plugins/nvml_
^mpi(-ext)?[.]h ^mpi/module[.]c
^(CL|OpenCL)/   ^(opencl/|plugins/(clblast|vkfft)_)
^clblast        ^plugins/clblast_
^vkFFT          ^plugins/vkfft_
^(EGL|GL)/      ^plugins/egl_
^png[.]h        ^plugins/png_
^omp[.]h        ^(openmp|directives)/
^openacc[.]h    ^directives/
^hwloc          ^openmp/
^sqlite3[.]h    ^results/sqlite[.]
^yajl           ^results/codec/
^results/codec/json ^results/codec/
END

# breaches TREE: prints each include in TREE/src that breaks a rule.
breaches() {
    (cd "$1/src" && grep -r -E '^[[:space:]]*#[[:space:]]*include[[:space:]]*["<]' \
        --include='*.[ch]' --include='*.cu' --include='*.cuh' --include='*.cl' --include='*.clh' -- *) |
        sed -E 's/:[^"<]*["<](src\/)?([^">]*).*/ \2/' >includes
    awk '
        function layer(path) { return index(path, "/") ? substr(path, 1, index(path, "/") - 1) : "" }
        FILENAME == "layers" {
            for (i = 1; i <= NF; i++)
                for (k = i; k <= NF; k++) known[$i] = may[$i, $k] = 1
        }
        FILENAME == "libraries" { owners[$1] = $2 }
        FILENAME == "includes" {
            from = layer($1)
            to = layer($2)
            fine = from in known && $2 !~ /[.][.]\// && (!(to in known) || (from, to) in may)
            for (header in owners)
                if ($2 ~ header && $1 !~ owners[header]) fine = 0
            if (!fine) print
        }' layers libraries includes | LC_ALL=C sort
}

# plant FILE INCLUDE
plant() {
    mkdir -p "planted/src/${1%/*}"
    echo "#include $2" >>"planted/src/$1"
}

test_planted_breaches_are_found() {
    plant bench/b.c '"device/inventory.h"'
    plant bench/b.c '"kernels/layout.h"'
    plant common/c.h '"../cli/command.h"'
    plant cuda/level1/k.cu '"bench/bench.h"'
    plant cuda/level1/k.cu '"kernels/portable.h"'
    plant cuda/level1/k.cu '<cuda_fp16.h>'
    plant kernels/k.h '"common/util.h"'
    plant measure/m.c '"output/output.h"'
    plant mpi/control.c '<mpi.h>'
    plant new/n.c '<stdio.h>'
    plant output/o.c '"analysis/findings.h"'
    plant output/o.c '"bench/bench.h"'
    plant plugins/nccl_n.c '"cuda/private.h"'
    plant results/db.c '<yajl/yajl_parse.h>'
    breaches planted >found
    diff - found <<'END' || fail 'not just the planted breaches were found'
bench/b.c device/inventory.h
common/c.h ../cli/command.h
cuda/level1/k.cu bench/bench.h
kernels/k.h common/util.h
measure/m.c output/output.h
mpi/control.c mpi.h
new/n.c stdio.h
output/o.c bench/bench.h
plugins/nccl_n.c cuda/private.h
results/db.c yajl/yajl_parse.h
END
}

test_no_include_crosses_a_boundary() {
    breaches "$top_srcdir" >out
    grep -q -x 'mpi/module.c mpi.h' includes || fail 'the sources were not read'
    [ ! -s out ] || fail 'these includes cross a boundary'
}

run_cases "$@"
