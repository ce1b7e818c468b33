#!/bin/sh
# `make installcheck`: installed.sh BINDIR MODULEDIR FILE...
# The files are there, and the program links no vendor library. A copy of the tree in another place
# runs through a link from a read-only directory, with its own modules, and writes to neither.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"
bin=$1 modules=$2
shift 2
moved="$work/moved tree"
export XDG_STATE_HOME="$work/state"

for file; do
    [ -s "$file" ] || fail "$file is not installed; run 'make install' first"
done

# move_tree FILE...: makes a read-only copy of the files, and links to its programs. The prefix may
# hold much else.
move_tree() {
    for file; do
        directory=$moved$(realpath "${file%/*}")
        mkdir -p "$directory"
        cp "$file" "$directory"
    done
    bin=$moved$(realpath "$bin") modules=$moved$(realpath -m "$modules")
    mkdir links
    ln -s "$bin/assay" "$bin/assay-driver" links
    chmod -R a-w "$moved" links
}

linked() (
    cd links && PATH=$PWD:$PATH exec "$@"
)

test_nothing_links_a_vendor_library_or_needs_the_build_tree() {
    succeeds readelf -d "$bin/assay"
    tr '[:upper:]' '[:lower:]' <out >needed
    lacks needed 'needed.*(cuda|opencl|mpi|nccl|egl|png)'
    for file in "$bin/assay" "$modules"/*.so; do
        [ -f "$file" ] || continue
        succeeds readelf -d "$file"
        lacks out 'NEEDED.*cuda'
        ! grep -F -e "$top_builddir/.libs" out || fail "$file needs the build tree"
    done
}

test_a_moved_tree_sees_the_same_devices() {
    move_tree "$@"
    find "$moved" links >before
    # The status depends on the machine's devices; what is listed must not depend on the directory.
    "$top_builddir/assay" devices >expected 2>&1 || :
    linked assay devices >out 2>&1 || :
    diff expected out || fail 'the moved program sees other devices'
    succeeds linked assay-driver -help
    # Root can write whatever the permissions say.
    find "$moved" links | diff before - || fail 'the program wrote beside itself'
}

test_a_moved_tree_runs_and_writes_nothing_beside_itself() {
    [ -f "$modules/assay_openmp.so" ] || skip 'openmp is not in this build'
    move_tree "$@"
    find "$moved" links >before
    succeeds linked assay run vecadd -b openmp --length 1001 -n 1 --warm-up 1us
    succeeds linked assay show "$XDG_STATE_HOME"/assay/runs/* --format csv
    says 'vecadd.*passed'
    find "$moved" links | diff before - || fail 'the program wrote beside itself'
}

test_a_moved_tree_has_no_other_modules_to_fall_back_on() {
    move_tree "$@"
    chmod -R u+w "$moved"
    rm -rf "$modules"
    fails linked assay run vecadd -b openmp
    says 'openmp.*this build'
}

run_cases "$@"
