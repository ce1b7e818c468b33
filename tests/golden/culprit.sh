#!/bin/sh
# When one rank makes a cooperative result fail, the record names its device as the culprit.
# shellcheck source=tests/golden/lib.sh
. "${top_srcdir:?}/tests/golden/lib.sh"
with_modules cuda mpi
command -v mpirun >/dev/null || skip 'mpirun is not installed'
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0
export OMPI_MCA_orte_tmpdir_base="$work" HWLOC_COMPONENTS=-opencl,-gl
export ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0" # Open MPI unloads the code that leaked
export FAKE_CUDA_DEVICES=2 FAKE_CUDA_KERNEL=reduction_fp32 SHIM_NODE_RANKS=1
set -- "LD_PRELOAD=$top_builddir/tests/fake/mpi_shim.so $clock_shim" \
    assay run --cooperative reduction/fp32 --length 100003 -n 1 --warm-up 1us --no-monitor -o job.jsonl

golden culprit
for fault in drop-block oom illegal-address crash; do
    rm -f job.jsonl
    status=0
    mpirun -np 1 env "$@" : -np 1 env FAKE_CUDA_FAULT=$fault "$@" >out 2>err </dev/null || status=$?
    printf '\n==== a job whose rank 1 has the fault %s\n---- exit status %s\n' $fault $status >>"$actual"
    jq -c 'select(.record == "result") | {status, culprit, reason}' job.jsonl >>"$actual" || fail 'the job left no records'
    pin show job.jsonl --format hosts
done
finish
