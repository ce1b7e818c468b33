#!/bin/sh
# Includes point one way, and a vendor's headers stay in its module. doc/internals.md has the layers.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"

# Each folder of src/, and those that it may include besides itself and common. "kernels" stands for
# the headers in bench/ that do not lead to a description's bench.h, nor to Jansson.
cat >layers <<'END'
cli         doctor measure launch bench results
doctor      measure launch bench
measure     launch bench
launch      bench
bench
results
common
cuda        kernels
opencl      kernels
openmp      kernels
directives  kernels
mpi
nccl
nvml
cublas
cufft
clblast
vkfft
egl
png
END

# Headers, as a regular expression, and the folders that may include them.
cat >vendors <<'END'
^(cuda|mma[.]h|cooperative_groups|cub/|thrust/|nvtx|nvToolsExt|curand|cusparse)  cuda
^cublas         cublas
^cufft          cufft
^nccl           nccl
^nvml[.]h       nvml
^mpi(-ext)?[.]h mpi
^(CL|OpenCL)/   opencl clblast vkfft
^clblast        clblast
^vkFFT          vkfft
^(EGL|GL)/      egl
^png[.]h        png
^omp[.]h        openmp directives
^openacc[.]h    directives
^hwloc          openmp
^sqlite3[.]h    results
END

# breaches TREE: prints each include in TREE/src that breaks a rule.
breaches() {
    (cd "$1/src" && grep -r -E '^[[:space:]]*#[[:space:]]*include[[:space:]]*["<]' \
        --include='*.[ch]' --include='*.cu' --include='*.cuh' --include='*.cl' --include='*.clh' -- *) |
        sed -E 's/:[^"<]*["<](src\/)?([^">]*).*/ \2/' >includes
    awk '
        function folder(path) { return index(path, "/") ? substr(path, 1, index(path, "/") - 1) : "" }
        FILENAME == "layers" {
            may[$1, "common"] = known[$1] = 1
            for (i = 1; i <= NF; i++) may[$1, $i] = 1
        }
        FILENAME == "vendors" { vendor[$1] = 1; for (i = 2; i <= NF; i++) owns[$i, $1] = 1 }
        FILENAME == "includes" { file[++count] = $1; header[count] = $2 }
        END {
            hosts["bench/bench.h"] = hosts["jansson.h"] = 1
            do {
                grown = 0
                for (i = 1; i <= count; i++)
                    if (header[i] in hosts && !(file[i] in hosts)) grown = hosts[file[i]] = 1
            } while (grown)
            for (i = 1; i <= count; i++) {
                from = folder(file[i]); to = folder(header[i])
                fine = from in known && header[i] !~ /[.][.]\//
                if (to in known)
                    fine = fine && ((from, to) in may ||
                        to == "bench" && (from, "kernels") in may && !(header[i] in hosts))
                else
                    for (name in vendor)
                        if (header[i] ~ name && !((from, name) in owns)) fine = 0
                if (!fine) print file[i], header[i]
            }
        }' layers vendors includes | LC_ALL=C sort
}

breaches "$top_srcdir" >out
grep -q -x 'mpi/comm.c mpi.h' includes || fail 'the sources were not read'
[ ! -s out ] || fail 'these includes cross a boundary'

# plant FILE INCLUDE
plant() {
    mkdir -p "planted/src/${1%/*}"
    echo "#include $2" >>"planted/src/$1"
}

plant bench/b.c '"launch/launch.h"'
plant bench/host.h '"bench/bench.h"'
plant bench/math.h '<stdint.h>'
plant common/c.h '"../cli/command.h"'
plant cuda/level1/k.cu '"bench/host.h"'
plant cuda/level1/k.cu '"bench/math.h"'
plant cuda/level1/k.cu '<cuda_fp16.h>'
plant measure/m.c '<mpi.h>'
plant nccl/n.c '"cuda/layer.h"'
plant new/n.c '<stdio.h>'
plant results/r.c '"bench/math.h"'
breaches planted >out
diff - out <<'END' || fail 'not just the planted breaches were found'
bench/b.c launch/launch.h
common/c.h ../cli/command.h
cuda/level1/k.cu bench/host.h
measure/m.c mpi.h
nccl/n.c cuda/layer.h
new/n.c stdio.h
results/r.c bench/math.h
END
