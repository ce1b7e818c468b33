# shellcheck shell=sh disable=SC2154 # lib.sh and its parts share their variables
# Asserts what a command left behind. Prefer a record's field, through `holds`, to the words of a
# message; use `says` and `reason` where the message or the rendering is itself under test.

show_evidence() {
    for file in arguments out err results; do
        [ ! -s "$file" ] || { echo "--- $file" && cut -c 1-700 "$file" | tail -n 40; }
    done
    [ ! -s results ] || jq -r 'select(.reason and .status != "unsupported") |
        "--- \(.device) \(.benchmark)/\(.case): \(.reason)"' results | head -n 20
}

# holds FILTER [FILE]: the jq filter, given the array of all records in the file (./results), yields
# exactly one value, true. assertions.jq has the functions that it may use.
holds() {
    [ "$(jq -s -L "$lib" "include \"assertions\"; nonempty | ($1)" "${2:-results}" || echo error)" \
        = true ] || fail "this is not true of ${2:-the records}: $1"
}

# statuses STATUS...: those of the results, in order. Only results that passed may have a rate.
statuses() {
    holds "(results | map(.status) | join(\" \")) == \"$*\" and"'
        (results | all(if .status == "passed" then .median > 0 else
            (has("median") or has("low") or has("high") or has("seconds") | not) and
            (.reason | length > 0) end))'
}

# raises ALERT...: all of the alerts, sorted, each as CODE:SEVERITY. Where the run has several
# devices, that of a device comes after the last two characters of its ID, as in 01:slow:fail.
raises() {
    # shellcheck disable=SC2016
    holds '(map(select(.record == "device")) | length > 1) as $several | map(select(.record == "alert") |
        (if $several and .device then .device[-2:] + ":" else "" end) + .code + ":" + .severity) |
        unique | join(" ") == '"\"$*\""
}

# wrong_values WRONG CHECKED FIRST: a result is wrong in so many of so many values, from that index.
wrong_values() {
    holds "results | any(.status == \"wrong\" and
        (.check | [.wrong, .checked, .first_wrong]) == [$1, $2, $3])"
}

# says FILE TEXT...: the file holds each text, however its lines are wrapped.
says() {
    said_by=$1
    shift
    [ $# -gt 0 ] || fail "no text is asked of $said_by"
    for text; do
        [ -n "$text" ] || fail "an empty text is asked of $said_by"
        tr -s ' \n' ' ' <"$said_by" | grep -q -F -e "$text" || fail "$said_by does not say: $text"
    done
}

# reason TEXT...: the results' reasons hold each text.
reason() {
    jq -r '.reason // empty' results >reasons
    says reasons "$@"
}

# step STATE 'PART STEP' [TEXT...]: the doctor has such steps, and between them they say each text.
step() {
    jq -r --arg state "$1" --arg name "$2" \
        'select(.state == $state and .part + " " + .step == $name) | .text' results >texts
    [ -s texts ] || fail "no step '$2' is $1"
    shift 2
    [ $# = 0 ] || says texts "$@"
}

# python_with MODULE: prints the name of the Python that has the module.
python_with() {
    python3 -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$1'))" 2>/dev/null &&
        echo python3 || echo /usr/bin/python3
}

# numpy: runs the Python program on standard input, with NumPy as np.
numpy() {
    { echo 'import numpy as np' && cat; } | "$(python_with numpy)" - || fail 'NumPy disagrees'
}

# fits_schema FILE...: every record of theirs is as the published schema says.
fits_schema() {
    "$(python_with jsonschema)" "$lib/fits_schema.py" "$top_srcdir/doc/records.schema.json" "$@" ||
        fail 'the schema disagrees'
}
