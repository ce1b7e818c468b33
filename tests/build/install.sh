#!/bin/sh
# A staged installation passes `make installcheck`, its modules export one symbol each, and
# `make uninstall` leaves nothing.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"

# With UPDATE=: nothing is rebuilt under the tests that run beside this one.
staged() {
    make -C "$top_builddir" DESTDIR="$work/stage" UPDATE=: "$@"
}

succeeds staged install
succeeds staged installcheck
cp -R stage copy
succeeds staged uninstall
fails staged installcheck
says 'is not installed'
[ -z "$(find stage -type f)" ] || fail "uninstall left $(find stage -type f)"
[ -z "$(find copy -name '*.la' -o -name '*.a')" ] || fail 'static or Libtool files are installed'

# The prolog looks for its option file beside itself.
prolog=$(find copy -name prolog.sh -perm -100)
[ -f "${prolog%/*}/health.conf" ] || fail "Slurm's prolog is not installed, with its option file"

# The module file finds the tree that it lies in, also through a link.
if command -v modulecmd >/dev/null; then
    mkdir -p site/assay
    ln -s "$(find "$work/copy" -path '*/modulefiles/assay/*')" site/assay
    succeeds env -i PATH="$PATH" MODULEPATH="$work/site" modulecmd sh load assay
    [ "$(eval "$(cat out)" && command -v assay)" = "$(find "$(pwd -P)/copy" -type f -name assay -perm -100)" ] ||
        fail 'the module does not put the program on PATH'
    ! grep -q MANPATH out || fail "the module hides the system's manual pages"
fi

for built in "$top_builddir"/.libs/assay_*.so; do
    [ -f "$built" ] || exit 77
    name=${built##*/}
    module=$(find copy -name "$name")
    succeeds nm -D --defined-only "$module"
    case $name in
    assay_mpi.so) symbol=assay_comm ;;
    assay_cublas.so | assay_clblast.so | assay_cufft.so | assay_vkfft.so) symbol=assay_library ;;
    assay_nccl.so) symbol=assay_collectives ;;
    assay_nvml.so) symbol=assay_monitor ;;
    assay_egl.so) symbol=assay_canvas ;;
    assay_png.so) symbol=assay_encoder ;;
    *) symbol=assay_backend ;;
    esac
    [ "$(awk '{ print $NF }' out)" = $symbol ] || fail "$name has the wrong exports"
    succeeds readelf -d "$module"
    ! grep -E 'NEEDED.*jansson' out || fail "$name links Jansson"
done
