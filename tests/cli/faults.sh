#!/bin/sh
# A fault planted in the driver costs its own row, with its cause in words and no rate.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda

# planted FAULT STATUS TEXT [ARGUMENT...]: the fault hits vecadd, between two rows that must pass.
planted() {
    fault=$1 status=$2 cause=$3
    shift 3
    runs 1 FAKE_CUDA_FAULT="$fault" FAKE_CUDA_KERNEL=vecadd \
        run reduction/fp32 vecadd reduction/fp64 --length 100003 -n 2 "$@"
    statuses passed "$status" passed
    reason "$cause"
    says out "$cause"
    holds 'last | .record == "end" and .exit == 1'
}

runs 0 run reduction/fp32 vecadd reduction/fp64 --length 100003 -n 2
statuses passed passed passed
holds 'rows | map(.work) == [400012, 1200036, 800024] and map(.check.checked) == [1, 100003, 1]'

planted skip wrong '100003 of 100003 values wrong'
planted skip-late wrong '100003 of 100003 values wrong'
planted wrong-first wrong '1 of 100003 values wrong: c[0]'
planted wrong-last wrong '1 of 100003 values wrong: c[100002]'
holds 'rows[1].check | .first_wrong == 100002 and .wrong == 1 and .error > 0 and .error < 1e-6'
planted nan wrong 'nan, not'
holds 'rows[1].check | has("error") | not'
planted overrun wrong "past the end of 'c'"
planted crash error 'the worker process'
planted exit error 'exited with status 1 after printing'
planted hang timeout 'no result within 5 s' --timeout 5
planted illegal-address error 'address'
planted no-binary error 'CUDA_ARCHS'
runs 1 FAKE_CUDA_FAULT=no-room run reduction -s 1 -n 1
statuses passed error
reason 'loading kernel reduction_fp64'

# The wrong element is found wherever the pieces and threads of the check divide the array.
runs 1 FAKE_CUDA_FAULT=wrong-last run reduction/fp64 -s 1 -n 1
holds 'rows[0].reason | capture("is (?<got>[^,]+), not (?<right>[^;]+)") | .got != .right'
runs 1 FAKE_CUDA_FAULT=wrong-last run vecadd --length 2^22+1 -n 1
reason 'c[4194304]'

runs 1 FAKE_CUDA_FAULT=drop-block run reduction/fp32 --length 2^28 -n 1
statuses wrong
reason 'output[0] is'
for fault in nan skip wrong-first; do
    runs 1 FAKE_CUDA_FAULT=$fault run reduction --length 100003 -n 1
    statuses wrong wrong
done
runs 1 FAKE_CUDA_FAULT=skip-late run launch/latency launch/throughput -n 1
statuses wrong wrong
runs 1 FAKE_CUDA_FAULT=skip-copy run bus vecadd --length 1001 -n 1
statuses wrong wrong wrong wrong wrong wrong

# on_card FAULT STATUS TEXT [ARGUMENT...]: the fault hits the first of two cards.
on_card() {
    fault=$1 status=$2 cause=$3
    shift 3
    runs 1 FAKE_CUDA_DEVICES=2 FAKE_CUDA_CARD=0 FAKE_CUDA_FAULT="$fault" \
        run vecadd reduction/fp32 --length 2Mi -n 2 "$@"
    statuses "$status" "$status" passed passed
    reason "$cause"
}

on_card oom error 'memory'
on_card zero-timer error 'timer'
on_card fast-timer error 'stop other processes that use the device'
runs 1 FAKE_CUDA_FAULT=fast-timer run vecadd --length 100003 -n 2 # with the cache flushed
statuses error

runs 1 FAKE_CUDA_DEVICES=2 FAKE_CUDA_CARD=0 FAKE_CUDA_FAULT=hang-open \
    run vecadd reduction/fp32 --length 1001 -n 1 --timeout 5
statuses timeout error passed passed
reason 'did not open'

# Too little free memory is an error before anything is allocated, and never a smaller size.
rm driver.log
runs 1 FAKE_CUDA_FREE_MIB=100 run vecadd
statuses error
reason 'out of device memory: 1.5 GiB is needed and 100 MiB is free'
! grep alloc driver.log || fail 'memory was allocated'

runs 1 FAKE_CUDA_FAULT=prohibited run vecadd --length 1
reason 'closed to computing' 'compute mode'

runs 1 FAKE_CUDA_FAULT=old-driver run vecadd launch/latency --length 1001
statuses error error
reason 11.4

# A case that the back end lacks is not a failure, but nothing ran if all are so.
runs 0 run launch/compile vecadd --length 1 -n 1
statuses unsupported passed
runs 3 run launch/compile
statuses unsupported

runs 1 FAKE_CUDA_FAULT=hang FAKE_CUDA_KERNEL=reduction run vecadd reduction --length 1 -n 1 \
    --deadline 5
statuses passed timeout timeout
reason 'before this row was done' 'before this row began'
