#!/bin/sh
# Kernels reach a module byte for byte, and OpenCL's includes are put in place.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"

inline() {
    awk -f "$top_srcdir/build-aux/inline.awk" -v root=src -v source=k.cl -v target=k -v depfile=k.d
}

mkdir -p src/deep
printf '%s\n' '#include "deep/outer.h"' kernel >src/k.cl
printf '%s\n' outer '  # include "inner.h" /* why */' >src/deep/outer.h
printf '%s\n' '#include "deep/outer.h"' inner >src/inner.h

test_kernels_are_embedded_byte_for_byte() {
    # Long runs of one byte are what od would abbreviate.
    { head -c 100 /dev/zero && printf '\377\n"\001'; } >first.fatbin
    printf 'no newline' >second.inlined
    cat >main.c <<'END'
#include <stdio.h>

#include "common/abi/backend.h"

int main(void)
{
    for (const assay_program *p = assay_programs; p->name; p++) {
        if ((uintptr_t)p->bytes % 16 || p->bytes[p->size])
            return 1;
        printf("%s:", p->name);
        fwrite(p->bytes, 1, p->size, stdout);
    }
}
END
    sh "$top_srcdir/build-aux/embed.sh" "$work/first.fatbin" second.inlined >programs.c
    # shellcheck disable=SC2086 # CC may have several words
    succeeds ${CC:-cc} -I"$top_srcdir/src" -o print main.c programs.c
    succeeds ./print
    { printf first: && cat first.fatbin && printf second: && cat second.inlined; } | cmp - out ||
        fail 'the embedded bytes differ'
}

test_a_missing_kernel_is_an_error() {
    fails sh "$top_srcdir/build-aux/embed.sh" absent.fatbin
}

test_includes_are_inlined_once_with_their_line_numbers() {
    succeeds inline
    [ "$(grep -v '^#line' out | xargs)" = 'outer inner kernel' ] || fail 'the text is not inlined'
    [ "$(tail -n 2 out | head -n 1)" = '#line 2 "k.cl"' ] || fail 'line numbers are not restored'
    grep -q '^k: src/inner.h$' k.d || fail 'a nested header is not a dependency'
}

test_a_missing_include_is_an_error() {
    rm src/inner.h
    fails inline
    says 'cannot read inner.h'
}

run_cases "$@"
