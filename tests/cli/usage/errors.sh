#!/bin/sh
# Bad usage gets exit status 2 and a message that names the cause, and nothing runs.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda

# refused TEXT ARGUMENT...
refused() {
    cause=$1
    shift
    exits 2 "$@"
    says err "$cause"
    [ ! -s out ] || fail 'something was printed'
    [ ! -e driver.log ] || fail 'the device was used'
    [ ! -e state ] || fail 'a run was saved'
}

test_a_bad_value_is_refused() {
    for value in -1 0 1e99 12abc '' 1,000 0x10 99999999999999999999; do
        refused --length run reduction --length "$value"
    done
    refused --passes run -n 0
    refused --size run -s 5
    refused --timeout run --timeout 0
    refused --class run ep --class G
}

test_an_unknown_name_gets_a_suggestion() {
    refused "did you mean 'reduction'" run reductoin
    refused "did you mean 'memory/triad'" run memory/traid
    refused "did you mean 'memory/texture'" run texture
    refused "'assay list'" run 'zz*'
    refused "did you mean 'opencl'" run -b opencll
    refused "did you mean 'devices'" device
    refused "did you mean 'assay run ep'" ep
    refused "did you mean 'flops'" list flop
}

test_an_unknown_option_is_refused() {
    refused --length run --lenght 5
    refused --length run --len 5
    refused 'none of the selected benchmarks has this parameter' run ep --length 5
}

test_a_bad_list_of_devices_is_refused() {
    refused '--backend is empty' run -b ,
    refused '--device is empty' run -d ''
    refused 'separate several with commas' run -d 0-3
    refused 'not an index' run -d -1
}

test_a_missing_argument_or_file_is_refused() {
    refused 'Usage:'
    refused missing.conf run -c missing.conf
    refused 'needs a result file' show
    refused missing.jsonl show missing.jsonl
}

test_an_output_that_cannot_or_must_not_be_written_is_refused() {
    echo 'my notes' >notes
    cp "$top_srcdir/tests/data/sample.jsonl" kept
    refused no/such/file run vecadd -o no/such/file
    refused no/such/file.csv run vecadd -o no/such/file.csv
    refused "$work" run vecadd -o "$work"
    refused notes run vecadd -o notes
    refused kept run vecadd -o kept --format csv
    refused notes/dump run vecadd --dump notes/dump
    refused '--output is empty' run vecadd -o ''
    [ "$(cat notes)" = 'my notes' ] || fail 'the notes were changed'
    cmp kept "$top_srcdir/tests/data/sample.jsonl" || fail 'the result file was changed'
}

test_a_size_that_cannot_fit_is_refused() {
    # That holds even if only a later result is too large.
    refused 'needs 12 GiB of device memory, and the device has 4 GiB' run launch vecadd --length 1Gi
    refused 'device memory' run memory --length 2^48
    refused 'host memory' FAKE_CUDA_MEMORY_MIB=100000000 run bus/h2d --length 64Ti
}

run_cases "$@"
