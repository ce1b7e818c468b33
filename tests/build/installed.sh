#!/bin/sh
# `make installcheck`: installed.sh BINDIR MODULEDIR FILE...
# The files are there, and the program links no vendor library. A copy of the tree in another place
# runs through a link from a read-only folder, with its own modules, and writes to neither.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"
bin=$1 modules=$2
shift 2
moved="$work/moved tree"
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
export XDG_STATE_HOME="$work/state"

for file; do
    [ -s "$file" ] || fail "$file is not installed; run 'make install' first"
done

succeeds readelf -d "$bin/assay"
! grep -i -E 'NEEDED.*(cuda|opencl|mpi|nccl|egl|png)' out || fail 'the program links a vendor library'
for file in "$bin/assay" "$modules"/*.so; do
    [ -f "$file" ] || continue
    succeeds readelf -d "$file"
    ! grep -E 'NEEDED.*cuda' out || fail "$file links CUDA"
    ! grep -F -e "$top_builddir/.libs" out || fail "$file needs the build tree"
done

# The prefix may hold much else, so only these files are copied.
for file; do
    folder=$moved$(realpath "${file%/*}")
    mkdir -p "$folder"
    cp "$file" "$folder"
done
bin=$moved$(realpath "$bin") modules=$moved$(realpath -m "$modules")
mkdir links
ln -s "$bin/assay" "$bin/assay-driver" links
chmod -R a-w "$moved" links
find "$moved" links >before

linked() (
    cd links && PATH=$PWD:$PATH exec "$@"
)

# The status depends on the machine's devices; what is listed must not depend on the folder.
"$top_builddir/assay" devices >expected 2>&1 || :
linked assay devices >out 2>&1 || :
diff expected out || fail 'the moved program sees other devices'
succeeds linked assay-driver -help

if [ -f "$modules/assay_openmp.so" ]; then
    succeeds linked assay run vecadd -b openmp --length 1001 -n 1 --warm-up 1us
    succeeds linked assay show "$XDG_STATE_HOME"/assay/runs/* --format csv
    says 'vecadd.*passed'
fi

# Root can write whatever the permissions say.
find "$moved" links | diff before - || fail 'the program wrote beside itself'

# Those modules were the copy's: it has no others to fall back on, in the prefix or the build tree.
chmod -R u+w "$moved"
rm -rf "$modules"
fails linked assay run vecadd -b openmp
says 'openmp.*this build'

echo 'The installed tree works, also when it is moved.'
