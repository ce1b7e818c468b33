#!/bin/sh
# On a terminal, tables are coloured and the doctor's steps are wrapped.
# shellcheck source=tests/golden/lib.sh
. "${top_srcdir:?}/tests/golden/lib.sh"
command -v script >/dev/null || skip 'script is not installed'
unset NO_COLOR OMPI_COMM_WORLD_SIZE
export TERM=xterm

golden terminal
for file in run slow failures burn-faults job links doctor compare screen history; do
    status=0
    script -q -e -c "env LD_PRELOAD='$clock_shim' assay show format1/$file.jsonl" /dev/null >out </dev/null ||
        status=$?
    printf '\n==== assay show format1/%s.jsonl\n---- exit status %s\n' $file $status >>"$actual"
    tr -d '\r' <out | sed "s/$(printf '\033')/\\\\e/g" >>"$actual"
done
finish
