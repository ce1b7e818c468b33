#!/bin/sh
# `devices` describes the fake driver's cards, and says why a back end has none.
# shellcheck source=tests/golden/lib.sh
. "${top_srcdir:?}/tests/golden/lib.sh"
with_modules cuda
host=$(uname -n)

# Masks the name of this host, and the version of the toolkit that built the program.
pin_devices() {
    for format in table csv jsonl; do
        capture devices --format $format
        if [ $format = jsonl ]; then canonical <out; else cat out; fi |
            sed -E -e "s/(^|[\",])$host([\",/])/\\1HOST\\2/g" -e 's/nvcc [0-9.]+/nvcc VERSION/' >>"$actual"
    done
}

golden devices
export FAKE_CUDA_DEVICES=2
pin_devices
export FAKE_CUDA_FAULT=init-fails
pin_devices
finish
