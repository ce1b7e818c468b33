#!/bin/sh
# Bash completes commands, options, their values, benchmarks and cases.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
needs bash

# Calls the function as Bash would with the cursor after the last word. compopt works only at a
# prompt, so here it tells what it was asked.
cat >tab.bash <<'END'
. "$top_srcdir/packaging/completion.bash"
compopt() { echo "$2"; }
read -r _ _ function _ < <(complete -p assay)
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
"$function" "$1" "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}"
for word in "${COMPREPLY[@]}"; do printf "%s\n" "$word"; done
END

tab() {
    bash tab.bash "$assay" "$@" >words || fail 'the completion failed'
    LC_ALL=C sort -u words | paste -s -d " "
}

# gives WORDS ARGUMENT...
gives() {
    wanted=$1
    shift
    [ "$(tab "$@")" = "$wanted" ] || fail "'$*' gives '$(tab "$@")', not '$wanted'"
}

test_commands_are_completed() {
    gives 'devices doctor' d
    gives 'screen show' help s
    gives --version --v
    gives '' nonsense ''
}

test_benchmarks_and_cases_are_completed() {
    gives 'md md5' run MD
    gives 'level0 level1' list lev
    gives 'alerts all' list al
    gives all run al
    gives 'bus/h2d bus/h2d-pageable' run -n 3 bus/h
    gives vecadd run --quiet vec
    gives stencil2d history --case ste
}

test_options_and_their_values_are_completed() {
    gives --class run --cla
    gives '' devices --cla
    gives 'csv jsonl table' list --format ''
    gives 'csv jsonl table' list --format =
    gives csv show --format = c
    gives 'cuda,openmp cuda,openmp-target' run -b cuda,openm
    gives '' run --passes ''
}

test_paths_are_left_to_bash() {
    gives default compare old.jsonl ''
    gives default run -o ''
    gives dirnames run --dump ''
}

test_every_option_in_the_help_is_completed() {
    for command in $(tab '' | nonempty); do
        exits 0 "$command" --help
        options=$(sed -n -E 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p' out | nonempty)
        gives "$(echo "$options" | LC_ALL=C sort -u | paste -s -d " ")" "$command" -
    done
}

run_cases "$@"
