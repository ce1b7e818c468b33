#!/bin/sh
# Usage: embed.sh FILE...
# Prints C source that holds the files as the table assay_programs of common/abi/backend.h.
set -eu

echo '/* Made by build-aux/embed.sh. */'
echo '#include "common/abi/backend.h"'

index=0
for file; do
    bytes=$(od -A n -v -t u1 "$file")
    index=$((index + 1))
    printf '\nstatic _Alignas(16) const unsigned char file%d[] = {\n' "$index"
    printf '%s\n' "$bytes" | awk -v OFS=, 'NF { $1 = $1; print $0 "," }'
    echo '0 };'
done

printf '\nconst assay_program assay_programs[] = {\n'
index=0
for file; do
    name=${file##*/}
    index=$((index + 1))
    echo "    { \"${name%%.*}\", file$index, sizeof file$index - 1 },"
done
printf '    { 0 }\n};\n'
