# shellcheck shell=sh disable=SC2154 # lib.sh and its parts share their variables
# Runs the program, and asserts its exit status. What it prints goes to the files out and err.

preload='' ranks='' warm_up=1us

# exits STATUS [VARIABLE=VALUE...] COMMAND ARGUMENT...: runs assay.
exits() {
    wanted=$1 got=0
    shift
    echo "$*" >arguments
    (
        [ -z "$preload" ] || export "${preload?}"
        while case ${1-} in [A-Z]*=*) ;; *) false ;; esac; do
            export "${1?}"
            shift
        done
        exec ${ranks:+mpirun -np "$ranks" "$lib/rank"} "$assay" "$@"
    ) >out 2>err || got=$?
    [ "$got" = "$wanted" ] || fail "the exit status is $got, not $wanted"
}

# runs STATUS [VARIABLE=VALUE...] COMMAND ARGUMENT...: like `exits`, with the records in a new file,
# results. A run has next to no warm-up, unless the test empties `warm_up`.
runs() {
    rm -f results
    case " $* " in
    *' run '*) exits "$@" -o results ${warm_up:+--warm-up "$warm_up"} ;;
    *) exits "$@" -o results ;;
    esac
}

# examines STATUS [VARIABLE=VALUE...] doctor ARGUMENT...: like `runs`, for the doctor.
examines() {
    exits "$@" --format jsonl
    mv out results
}

# drives STATUS FLAG...: runs assay-driver, which stands in for SHOC's.
drives() {
    wanted=$1 got=0
    shift
    echo "$*" >arguments
    sh "$top_srcdir/tools/assay-driver" -bindir "$top_builddir" "$@" >out 2>err || got=$?
    [ "$got" = "$wanted" ] || fail "the exit status is $got, not $wanted"
}

# csv KEY: prints that value of the driver's results.csv.
csv() {
    awk -F , -v key="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR == 2 && key in at { print $at[key]; found = 1 } END { exit !found }' results.csv ||
        fail "results.csv has no $1"
}

# job_exits STATUS: waits for the command that was last started in the background.
job_exits() {
    got=0
    wait $! || got=$?
    [ "$got" = "$1" ] || fail "the exit status is $got, not $1"
}

# eventually COMMAND...: waits for it to succeed, for a minute at most.
eventually() {
    tries=0
    until "$@" 2>/dev/null; do
        [ $((tries += 1)) -le 600 ] || fail "this never came true: $*"
        sleep 0.1
    done
}

# gone PID: that process has ended.
gone() {
    ! grep -q '^State:.[^Z]' "/proc/$1/status"
}

# hung_worker: waits until the fake CUDA driver hangs, and prints the ID of that process.
hung_worker() {
    eventually grep -q '^hang.*pid=' driver.log
    sed -n 's/^hang.*pid=//p' driver.log | nonempty
}
