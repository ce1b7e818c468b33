# shellcheck shell=sh
# What the golden tests share; README.md explains them. A test names a file of expected/ with
# `golden`, and then adds the output of commands to it with `pin`. The files are compared when the
# test ends, which it must do by calling `finish`.
set -eu
top_builddir=$(cd "${top_builddir:?}" && pwd)
here=$(cd "${top_srcdir:?}/tests/golden" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir actual
cp -R "$here"/../data/*.jsonl "$here"/../data/format1 "$here"/../data/irregular .
chmod -R u+w .
# Reports print the command, so the program and its inputs go by names that are the same anywhere.
export PATH="$top_builddir:$PATH" XDG_STATE_HOME="$work/state"
failures=0
skips=0

# Some alerts depend on the present, or are dated by it, so the program's calendar stands still.
clock_shim=$top_builddir/tests/fake/clock_shim.so
assay() {
    LD_PRELOAD=$clock_shim command assay "$@"
}

skip() {
    echo "1..0 # SKIP $*"
    exit 77
}

# skip_rest PART REASON: ends the test, which is judged on what it has pinned so far.
skip_rest() {
    echo "ok - $1 # SKIP $2"
    skips=1
    finish
}

# fail TEXT: the test fails, but goes on.
fail() {
    printf 'FAILED: %s\n' "$*"
    failures=$((failures + 1))
}

# golden NAME: what is pinned from now on must match expected/NAME.txt.
golden() {
    actual=actual/$1.txt
    : >"$actual"
}

# derive NAME...: writes NAME.jsonl from the definition of that name in inputs.jq.
derive() {
    for name; do
        jq -n -c -L "$here" "include \"inputs\"; $name" >"$name.jsonl"
    done
}

# with_modules NAME...: assay is from now on a copy with only these modules, whatever else was
# built, and its NVIDIA libraries are the fake ones.
with_modules() {
    mkdir -p own/.libs
    cp "$top_builddir/assay" own
    for module; do
        cp "$top_builddir/.libs/assay_$module.so" own/.libs 2>/dev/null || skip "$module is not in this build"
    done
    unset CUDA_VISIBLE_DEVICES
    export PATH="$work/own:$PATH"
    export LD_LIBRARY_PATH="$top_builddir/tests/fake:$top_builddir/tests/fake/cuda${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

# Prints records without what two writers may differ in: the order of keys, and 3 against 3.0.
# With the argument `new`, it also masks what is not the same each time that an analysis runs.
canonical() {
    jq -S -c --arg age "${1-}" '
        def plain: if type == "number" then . + 0
            elif type == "object" or type == "array" then map_values(plain) else . end;
        def mask(value; $shape; $name):
            if value | type == "string" and test($shape) then value = $name else . end;
        plain | if $age != "new" then . else
            mask(.run; "^[0-9a-f]{16}$"; "ID") |
            if .record == "run" then
                mask(.build.version; "."; "VERSION") | mask(.build.compiler; "."; "COMPILER")
            else . end
        end'
}

# Prints the records that were read, without those that the judge adds.
without_alerts() {
    sed '/^{"record":"alert",/d'
}

# Prints the records that an HTML report holds.
embedded_records() {
    sed -e '1,/id="assay-records">$/d' -e '/^<\/script>$/,$d' -e 's/\\u003c/</g' "$1"
}

# Prints an HTML report without its style sheet, its records and its script.
page_body() {
    sed -e '/^<style>$/,/^<\/style>$/{' -e '/^<\/*style>$/!d' -e '}' \
        -e '/^<script/,/^<\/script>$/{' -e '/^<\/*script/!d' -e '}' "$1"
}

# Masks the one line in which the report of an analysis tells of the run of that analysis.
mask_own_run() {
    sed -E -e '/assay (compare|screen|history) .*built with/{' \
        -e 's/(Z |Z \(|Z<small>)[0-9a-f]{16}/\1ID/' \
        -e 's/assay [^ ]+, built with [^<|]*([<|]|$)/assay VERSION, built with COMPILER\1/' -e '}'
}

# capture ARGUMENT...: runs assay into the file `out`, and pins all but that: the command, its
# exit status and its standard error.
capture() {
    status=0
    assay "$@" >out 2>err || status=$?
    printf '\n==== assay %s\n---- exit status %s\n' "$*" "$status" >>"$actual"
    [ ! -s err ] || sed -e "s|$work/||g" -e 's/^/---- stderr: /' err >>"$actual"
}

# pin ARGUMENT...: runs assay, and pins everything that it prints.
pin() {
    capture "$@"
    case "$* " in
    show*'--format jsonl '*) canonical <out || cat out ;;
    show*'--format html '*) page_body out ;;
    *'--format jsonl '*) canonical new <out || cat out ;;
    show*) cat out ;;
    *'--format html '*) page_body out | mask_own_run ;;
    *) mask_own_run <out ;;
    esac >>"$actual"
}

# pin_formats 'FORMAT...' ARGUMENT...: pins the command in each format; -v and -q count as formats.
pin_formats() {
    formats=$1
    shift
    for format in $formats; do
        case $format in
        table) pin "$@" ;;
        -?) pin "$@" "$format" ;;
        *) pin "$@" --format "$format" ;;
        esac
    done
}

# same FILE FILE TEXT: fails with the text unless the two are equal, byte for byte.
same() {
    diff -u "$1" "$2" || fail "$3"
}

# pin_views ARGUMENT...: pins the command in every format but jsonl. HTML comes last, and the file
# `embedded` gets its records.
pin_views() {
    pin_formats 'table -v -q csv shoc markdown junit prometheus hosts html' "$@"
    embedded_records out >embedded
}

# pin_analysis ARGUMENT...: pins an analysis in every format. Its report must hold its records.
pin_analysis() {
    pin_views "$@"
    pin "$@" --format jsonl
    canonical new <out | sed 's/"--format","jsonl"/"--format","html"/' >records
    canonical new <embedded >embedded.canonical
    same records embedded.canonical "the report of '$*' holds other records than jsonl gives"
}

# Compares each file with its golden copy, or with UPDATE=1 replaces that, and ends the test.
# The outcomes are in TAP, whose plan comes last: a test that never gets here is an error.
finish() {
    if [ $failures = 0 ]; then echo 'ok - commands'; else echo 'not ok - commands'; fi
    count=$((1 + skips))
    for file in actual/*; do
        expected=$here/expected/${file#actual/}
        [ "${UPDATE-}" != 1 ] || cp "$file" "$expected"
        count=$((count + 1))
        if diff -u -F '^==== ' "$expected" "$file"; then
            echo "ok - ${file#actual/}"
        else
            fail "the output differs from $expected"
            echo "not ok - ${file#actual/}"
        fi
    done
    echo "1..$count"
    exit $((failures > 0))
}
