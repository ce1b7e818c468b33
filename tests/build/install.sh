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

test_the_staged_tree_passes_installcheck() {
    succeeds staged installcheck
    ! grep -q '# SKIP' out || skip "$(sed -n 's/.*# SKIP //p' out | sed 1q)"
}

test_uninstall_leaves_nothing() {
    succeeds staged uninstall
    fails staged installcheck
    says 'is not installed'
    [ -z "$(find stage -type f)" ] || fail "uninstall left $(find stage -type f)"
}

test_no_static_or_libtool_file_is_installed() {
    find stage -type f >files
    lacks files '\.l?a$'
}

test_slurms_scripts_are_installed() {
    prolog=$(find stage -name prolog.sh -perm -100)
    [ -f "${prolog%/*}/health.conf" ] || fail "the files that release 1.0's manual copies are missing"
    cmp "$prolog" "${prolog%/*}/slurm-check.sh" || fail 'the prolog is not the check'
    [ -x "${prolog%/*}/slurm-accept.sh" ] || fail 'the batch script is missing'
}

test_the_module_file_finds_its_tree_through_a_link() {
    needs modulecmd
    mkdir -p site/assay
    ln -s "$(find "$work/stage" -path '*/modulefiles/assay/*')" site/assay
    succeeds env -i PATH="$PATH" MODULEPATH="$work/site" modulecmd sh load assay
    [ "$(eval "$(cat out)" && command -v assay)" = \
        "$(find "$(pwd -P)/stage" -type f -name assay -perm -100 | nonempty)" ] ||
        fail 'the module does not put the program on PATH'
    lacks out MANPATH # which would hide the system's manual pages
}

test_each_module_exports_one_symbol_and_links_no_json_library() {
    for built in "$top_builddir"/.libs/assay_*.so; do
        [ -f "$built" ] || skip 'no module is in this build'
        name=${built##*/}
        module=$(find stage -name "$name")
        succeeds nm -D --defined-only "$module"
        case $name in
        assay_mpi.so) symbol=assay_comm ;;
        assay_cublas.so | assay_clblast.so | assay_cufft.so | assay_vkfft.so)
            symbol=assay_library
            ;;
        assay_nccl.so) symbol=assay_collectives ;;
        assay_nvml.so | assay_amdgpu.so) symbol=assay_monitor ;;
        assay_egl.so) symbol=assay_canvas ;;
        assay_png.so) symbol=assay_encoder ;;
        *) symbol=assay_backend ;;
        esac
        [ "$(awk '{ print $NF }' out)" = $symbol ] || fail "$name has the wrong exports"
        succeeds readelf -d "$module"
        lacks out 'NEEDED.*yajl'
    done
}

run_cases "$@"
