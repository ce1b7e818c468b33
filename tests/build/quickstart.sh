#!/bin/sh
# tools/quickstart installs only what is missing, and only with the rights to. It runs here in a
# mock project, on a PATH of mock tools; a file in absent/ makes a library look missing.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"
unset CC NVCC CUDA_HOME CONFIGURE_FLAGS YAJL_LIBS OPENCL_LIBS CMOCKA_LIBS HWLOC_LIBS \
    SQLITE_LIBS MPICC TA OCL_ICD_FILENAMES
unset EGL_LIBS PNG_LIBS ZLIB_LIBS
export work OCL_ICD_VENDORS="$work/vendors"

mkdir -p bin absent vendors 'my project/tools'
cp "$top_srcdir/tools/quickstart" 'my project/tools/'
touch 'my project/Makefile.in'
for tool in cat chmod dirname env grep mkdir mktemp nproc readlink rm sed sort timeout; do
    ln -s "$(command -v $tool)" bin/
done

script 'my project/configure' <<'END'
echo "configure $*" && : >Makefile
printf '#!/bin/sh\necho "assay $* in $PWD"\n' >assay && chmod +x assay
END
script bin/cc <<'END'
case $* in
-dM*) echo '#define __GNUC__ 12' && exit ;;
-print-prog-name=*) echo "$work/mkoffload" && exit ;;
esac
for word; do
    [ ! -e "$work/absent/$word" ] || exit 1
    [ "${last-}" != -o ] || output=$word
    last=$word
done
printf '#!/bin/sh\n[ ! -e "$work/absent/device" ] || [ -f "$OCL_ICD_VENDORS/nvidia.icd" ]\n' >"$output"
chmod +x "$output"
END
echo 'echo "make $*"' | script bin/make
echo 'echo "apt-get $*"' | script bin/apt-get
echo 'echo 1000' | script bin/id
echo true | script bin/g++

quickstart() {
    PATH=$work/bin NVCC=nvcc 'my project/tools/quickstart' "$@"
}

become_root() {
    echo 'echo 0' | script bin/id
}

test_without_the_rights_it_says_what_to_install() {
    mkdir -p absent/yajl && touch absent/yajl/yajl_parse.h
    fails quickstart
    says 'sudo apt-get install .*recommends libyajl-dev$'
    lacks out '^apt-get'
}

test_as_root_it_installs_what_is_missing_once() {
    become_root
    mkdir -p absent/yajl && touch absent/yajl/yajl_parse.h
    succeeds quickstart vecadd -n 3
    says '^apt-get install .*recommends libyajl-dev -qq$'
    says "^assay run vecadd -n 3 in $work\$"

    rm absent/yajl/yajl_parse.h
    succeeds quickstart
    lacks out '^(apt-get|configure)'
    [ "$(quickstart -q 2>/dev/null)" = "assay run -q in $work" ] ||
        fail 'the build is on standard output'
}

test_the_cpu_needs_no_opencl_or_offload_compiler() {
    become_root
    touch absent/device absent/hwloc.h absent/png.h
    mkdir absent/CL && touch absent/CL/cl.h
    succeeds quickstart
    says '^apt-get install .*recommends libhwloc-dev -qq$'
    lacks out 'opencl|offload'
}

test_it_can_do_without_hwloc() {
    touch absent/device absent/hwloc.h absent/png.h
    mkdir absent/CL && touch absent/CL/cl.h
    succeeds quickstart
    says 'going on without them'
    says '^assay run'
}

test_a_registered_opencl_driver_needs_the_headers() {
    become_root
    touch absent/device absent/hwloc.h absent/png.h
    mkdir absent/CL && touch absent/CL/cl.h
    touch vendors/other.icd
    succeeds quickstart
    says 'missing: ocl-icd-opencl-dev$'
}

test_the_tests_need_more_packages() {
    become_root
    touch absent/device absent/cmocka.h
    succeeds quickstart check
    says 'missing: pocl-opencl-icd libcmocka-dev jq'
    says '^make .* check'
}

test_a_gpu_without_nvcc_is_reached_through_opencl() {
    become_root
    touch absent/device
    echo 'echo "GPU 0: a card"' | script bin/nvidia-smi
    succeeds quickstart
    says 'no nvcc.*install the CUDA Toolkit'
    says '^apt-get install .*recommends gcc-12-offload-nvptx -qq$'
    lacks out pocl
    grep -q libnvidia-opencl 'my project/build/icd/nvidia.icd' ||
        fail 'the driver is not registered'
}

test_a_gpu_with_nvcc_gets_cuda_and_its_extras() {
    become_root
    echo 'echo "GPU 0: a card"' | script bin/nvidia-smi
    succeeds quickstart
    echo true | script bin/nvcc
    echo true | script mkoffload
    succeeds quickstart
    says '^configure .*--with-cuda'
    lacks out '^apt-get' # the offload compiler is there by now

    mkdir absent/EGL && touch absent/EGL/egl.h absent/png.h
    succeeds quickstart
    says '^apt-get install .*recommends libegl-dev libpng-dev -qq$'
}

test_a_new_setting_configures_again() {
    succeeds quickstart
    succeeds quickstart
    lacks out '^configure'
    export PXM=acc
    succeeds quickstart
    says '^configure '
}

run_cases "$@"
