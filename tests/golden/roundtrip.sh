#!/bin/sh
# The records that a run writes today lead to the same decisions as those of assay 1.0 did.
# shellcheck source=tests/golden/lib.sh
. "${top_srcdir:?}/tests/golden/lib.sh"
with_modules cuda
host=$(uname -n)

# measure FILE ARGUMENT...: appends a short run to the file.
measure() {
    file=$1
    shift
    assay run "$@" --length 1 -n 1 --warm-up 1us --no-monitor -o "$file" >out 2>err ||
        fail "'run $*' fails: $(cat err)"
}

golden roundtrip
# A card is lost only if the later run would have measured it.
FAKE_CUDA_DEVICES=2 measure both.jsonl vecadd
export FAKE_CUDA_DEVICES=1
echo 'device = 0' >options
for selection in '' '-d 0' '-d gpu' '--device=all' '-b cuda' '-c options'; do
    cp both.jsonl later.jsonl
    # shellcheck disable=SC2086 # several words
    measure later.jsonl vecadd $selection
    printf '\n==== after a run with "%s"' "$selection" >>"$actual"
    capture screen later.jsonl --format jsonl
    jq -r 'select(.kind == "absent").text' out | sed "s|^$host/|HOST/|" >>"$actual"
done

# An unsupported result stays in the table only if the command names its benchmark.
for name in launch/compile 'launc?/compile'; do
    rm -f unsupported.jsonl
    measure unsupported.jsonl vecadd "$name"
    printf '\n==== after a run of %s' "$name" >>"$actual"
    capture show unsupported.jsonl
    grep -A 1 launch/compile out >>"$actual" || true
done
finish
