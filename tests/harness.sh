# shellcheck shell=sh
# Runs the cases of a script test, and reports each of them in TAP.
#
# A script sets up what its cases share, defines each case as a function named test_NAME, and ends
# with `run_cases "$@"`. Each case runs in a subshell, in the directory $work as the set-up left it,
# so no case depends on another. A case passes only if it reaches its end.
#
# TEST_CASE=PATTERN in the environment runs just the cases whose NAME matches that regular
# expression. The exit status is 1 if anything failed, and 77 if everything was skipped.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"

harness_script=$(realpath "$0")
harness=$(mktemp -d)
work=$harness/work
# What a case leaves in $cache stays for later ones. It may only save them time.
cache=$harness/cache
mkdir "$work" "$cache"
cd "$work"
# No case may depend on this machine's kernel log, adapters or memory errors.
export ASSAY_HOST_ROOT="$work/host"

# Outcomes are kept in files, so that they count even from a pipeline or a command substitution.

# fail MESSAGE: ends the case as failed.
fail() {
    printf 'FAILED: %s\n' "$*" | tee -a "$harness/failed" >&2
    exit 1
}

# skip REASON: ends the case as skipped or, in the set-up, the whole script.
skip() {
    echo "$*" >"$harness/skipped"
    exit 77
}

# needs PROGRAM: skips unless the program is installed.
needs() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# nonempty: copies the lines of standard input, and fails if there are none. A list that a loop
# walks, or that is compared with another, goes through this.
nonempty() {
    grep . || fail 'a selection is empty'
}

# lacks FILE PATTERN: the file has lines, and none matches the extended regular expression.
lacks() {
    grep -a -q . "$1" || fail "$1 is missing or empty"
    harness_found=0
    LC_ALL=C grep -a -E -e "$2" "$1" >&2 || harness_found=$?
    [ $harness_found = 1 ] || fail "$1 must have no line that matches: $2"
}

# show_evidence: prints what helps to understand a failure. A library may define its own.
show_evidence() {
    [ ! -f out ] || cat out
}

harness_remove() {
    chmod -R u+w "$1"
    rm -rf "$1"
}

# harness_was_skipped STATUS
harness_was_skipped() {
    [ "$1" = 77 ] && [ -f "$harness/skipped" ] && [ ! -f "$harness/failed" ]
}

# The script's exit trap. Only run_cases sets harness_status.
harness_status=
harness_exit() {
    harness_code=$?
    if [ -n "$harness_status" ]; then
        harness_code=$harness_status
    elif harness_was_skipped $harness_code; then
        echo "1..0 # SKIP $(cat "$harness/skipped")"
    else
        show_evidence 2>&1 | sed 's/^/# /'
        echo "Bail out! The script ended, with status $harness_code, before its cases had run"
        harness_code=1
    fi
    harness_remove "$harness"
    exit "$harness_code"
}
trap harness_exit EXIT

# harness_run NAME ARGUMENT...: runs one case, and prints its line of TAP.
harness_run() {
    harness_case=$1
    shift
    rm -f "$harness/finished" "$harness/failed" "$harness/skipped"
    harness_remove "$work"
    cp -a "$harness/set-up" "$work"
    cd "$work"

    # To test the subshell with `if` or `||` would turn `set -e` off inside it.
    set +e
    (
        set -e
        "test_$harness_case" "$@"
        : >"$harness/finished"
    ) >"$harness/log" 2>&1 </dev/null
    harness_code=$?
    set -e

    if [ -f "$harness/finished" ] && [ ! -f "$harness/failed" ]; then
        echo "ok - $harness_case"
        harness_passed=true
    elif harness_was_skipped $harness_code; then
        echo "ok - $harness_case # SKIP $(cat "$harness/skipped")"
    else
        echo "not ok - $harness_case"
        [ -f "$harness/failed" ] || echo "# The case ended early, with status $harness_code."
        { cat "$harness/log" && show_evidence; } 2>&1 | awk '{ print "# " $0 }'
        harness_failed=true
    fi
}

# run_cases ARGUMENT...: runs the script's cases in order. Each gets the arguments.
run_cases() {
    harness_cases=$(sed -n 's/^ *test_\([A-Za-z0-9_]*\) *().*/\1/p' "$harness_script" |
        grep -E -e "${TEST_CASE:-.}") || fail 'there is no case to run'
    [ -z "$(echo "$harness_cases" | sort | uniq -d)" ] || fail 'two cases have one name'
    [ ! -f "$harness/failed" ] || fail 'the set-up failed'
    cp -a "$work" "$harness/set-up"

    echo "1..$(echo "$harness_cases" | grep -c .)"
    harness_passed=false harness_failed=false
    for harness_name in $harness_cases; do
        harness_run "$harness_name" "$@"
    done
    harness_status=77
    ! $harness_passed || harness_status=0
    ! $harness_failed || harness_status=1
}
