#!/bin/sh
# A burn passes only if it has checked rounds and no bit was wrong, and says where one was.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_fake_nvml

kinds='def burns: map(select(.record == "burn")); def rounds: map(select(.record == "round"));'
outcomes() {
    holds "$kinds (burns | map(.status) | join(\" \")) == \"$*\""
}
brief='burn --time 1ms --memory 128KiB'

# Memory is claimed from what is free, and given back after each phase.
runs 0 FAKE_CUDA_DEVICES=2 FAKE_CUDA_MEMORY_MIB=2 burn --time 1s
outcomes passed passed
statuses passed passed passed passed
holds "$kinds"' burns | all(.rounds >= 1 and .wrong == 0 and .elapsed_seconds >= 1 and
    .bytes >= 0.9 * 2097152 and .bytes <= 2097152 and .peak_power_w == 690)'
holds "$kinds"' .[0].burn_seconds == 1 and (rounds | group_by(.device) | all(map(.case) ==
    [range(length / 2) | "arithmetic", "memory"] and all(.checked > 0 and .median > 0)))'
grep -q -E '^cuda:1 +0:[0-9]{2}:[0-9]{2} +arithmetic' out || fail 'a round has no line'
says out '55 C 690 W 1980 MHz 0 wrong' '0 wrong values; up to 55 C'
[ -z "$(awk 'length > 100' out)" ] || fail 'the table is too wide'
fits_schema results
cp out live
exits 0 show results
cmp out live || fail 'show prints another table'

# LAUNCH:BIT. The second launch is the device's proof that it finds a bit, planted in the last word.
for flip in 2:0 2:1048574 3:1048575 4:524289; do
    bit=${flip#*:}
    # shellcheck disable=SC2086
    runs 1 FAKE_CUDA_FAULT=flip FAKE_CUDA_KERNEL=burn_memory FAKE_CUDA_FLIP_LAUNCH="${flip%:*}" \
        FAKE_CUDA_FLIP_BIT="$bit" $brief
    holds "$kinds burns[0] | .status == \"wrong\" and .wrong == 1 and (.finds | length == 1 and
        (.[0] | .index == $((bit / 32)) and (.got - .expected | fabs) == $((1 << bit % 32))))"
done
statuses wrong passed
says out 'in round 1: the word at byte 0x10000 is'
fits_schema results
exits 0 show results --format html
says out 'the word at byte 0x10000'

# The sign of an entry, on one of two cards. It spoils one row of sums.
# shellcheck disable=SC2086
runs 1 FAKE_CUDA_DEVICES=2 FAKE_CUDA_CARD=1 FAKE_CUDA_FAULT=flip FAKE_CUDA_KERNEL=burn_arithmetic \
    FAKE_CUDA_FLIP_LAUNCH=2 FAKE_CUDA_FLIP_BIT=$((65536 * 8 + 15)) $brief
outcomes passed wrong
holds "$kinds"' burns[1] | .wrong > 120 and .wrong <= 128 and (.finds | length == 16 and
    all(.case == "arithmetic" and .index >= 2048 and .index < 2048 + 128))'

# With room for its matrices, cuBLASLt does the arithmetic; without it, our kernel still does.
[ ! -f "$top_builddir/.libs/assay_cublas.so" ] || (
    set -- burn --time 1ms --memory 65Mi
    runs 0 "$@"
    holds 'rows[0] | .library == "cuBLASLt 99.8.7" and .params == {dimension: 256} and
        .work == 33554432 and .check.checked % 65536 == 1'
    runs 1 FAKE_CUDA_FAULT=flip FAKE_CUDA_KERNEL=burn_product FAKE_CUDA_FLIP_LAUNCH=2 \
        FAKE_CUDA_FLIP_BIT=$((65535 * 32)) "$@"
    holds "$kinds"' burns[0] | .wrong == 1 and (.finds[0] | .index == 65535 and
        (.got - .expected | fabs) == 1 and (has("unit") | not))'
    runs 1 FAKE_CUBLAS_FAULT=tired "$@"
    holds "$kinds"' burns[0] | .wrong == 65536 and .finds[0].got == 4294967295'
    without_library libcublasLt
    runs 0 FAKE_CUDA_UNITS=1 "$@"
    holds 'rows[0] | .params == {chains: 48} and (has("library") | not) and (.note | test("cuBLASLt"))'
)

for fault in 'skip:wrong values that were planted' 'skip-late:groups_that_ran' 'crash:crashed'; do
    # shellcheck disable=SC2086
    runs 1 FAKE_CUDA_FAULT="${fault%%:*}" $brief
    holds "$kinds"' burns[0].status != "passed" and (rows | length == 2 and all(.status != "passed"))'
    reason "${fault#*:}"
done

# shellcheck disable=SC2086
runs 1 FAKE_NVML=xid=48 $brief
says out 'Xid 48'
outcomes error

# Cards that are held from the start do not droop. Only the first is as it should be.
runs 0 FAKE_CUDA_DEVICES=4 FAKE_NVML0='clock=1400 reasons=4' FAKE_NVML1='clock=500 reasons=0x88' \
    FAKE_NVML2='clock=900 reasons=4 power_mw=400000 later_limit_mw=400000' \
    FAKE_NVML3='reasons=0x20 memory_temperature=95' burn --time 2s --memory 64Ki
holds "$kinds"' burns | map(.cause) == [null,
    "clock held at 500 of 1980 MHz by the power supply'\''s brake signal",
    "clock held at 900 of 1980 MHz by a power limit of 400 W, where the card'\''s default is 700 W",
    "slowed by heat (95 C in the memory)"]'
says out 'brake signal'
fits_schema results

runs 0 FAKE_CUDA_MEMORY_MIB=16 FAKE_CUDA_FREE_MIB=4 FAKE_CUDA_UNITS=1 burn --time 1ms
says out 'goes untested'

for bad in 'burn 10m' 'burn --time 0s' 'burn --time 1m --deadline 119s' 'burn --memory 1' 'run burn'; do
    # shellcheck disable=SC2086
    exits 2 $bad
done

# Stopped after its first round, it has that on record, and no pass.
rm results
FAKE_NVML=corrected+=9 "$assay" burn --time 1h --timeout 2s --memory 64Ki -o results >out 2>err &
eventually grep -q '"case":"memory"' results
kill -s TERM $!
! wait $! || fail 'a burn that was cut short passed'
outcomes interrupted
holds 'rows == [] and (last | .growth == {corrected_ecc: 9} and .partial)'

if command -v script >/dev/null; then
    FAKE_CUDA_DEVICES=2 script -q -c "'$assay' $brief --no-save" /dev/null >out </dev/null
    says out 'cuda:0 ' 'cuda:1 ' '% arithmetic -'
fi

if [ -f "$top_builddir/.libs/assay_openmp.so" ]; then
    # shellcheck disable=SC2086
    runs 0 $brief -b all
    outcomes passed passed
    holds 'map(.backend | values) == ["cuda", "openmp"]'
fi

(
    with_pocl
    for gpu in 0 1; do
        # shellcheck disable=SC2086
        runs 0 "$shim" SHIM_CL_GPU=$gpu $brief -b opencl
        outcomes passed
    done
) || [ $? = 77 ]

with_mpi
ranks=2
# shellcheck disable=SC2086
runs 1 FAKE_CUDA_DEVICES=2 RANK1_FAKE_CUDA_FAULT=flip RANK1_FAKE_CUDA_FLIP_LAUNCH=3 \
    FAKE_CUDA_KERNEL=burn_memory $brief
holds "$kinds"' burns | sort_by(.rank) | map(.status) == ["passed", "wrong"]'
says out 'the word at byte 0x0 is'
