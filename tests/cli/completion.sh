#!/bin/sh
# Bash completes commands, options, their values, benchmarks and cases.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
command -v bash >/dev/null || skip 'bash is not installed'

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
    bash tab.bash "$assay" "$@" | LC_ALL=C sort -u | paste -s -d " "
}

# gives WORDS ARGUMENT...
gives() {
    wanted=$1
    shift
    [ "$(tab "$@")" = "$wanted" ] || fail "'$*' gives '$(tab "$@")', not '$wanted'"
}

gives 'devices doctor' d
gives 'screen show' help s
gives --version --v
gives '' nonsense ''

gives 'md md5' run MD
gives 'level0 level1' list lev
gives 'bus/h2d bus/h2d-pageable' run -n 3 bus/h
gives vecadd run --quiet vec
gives stencil2d history --case ste

gives --class run --cla
gives '' devices --cla
gives 'csv jsonl table' list --format ''
gives 'csv jsonl table' list --format =
gives csv show --format = c
gives 'cuda,openmp cuda,openmp-target' run -b cuda,openm
gives '' run --passes ''

gives default compare old.jsonl ''
gives default run -o ''
gives dirnames run --dump ''

for command in $(tab ''); do
    exits 0 "$command" --help
    gives "$(sed -n -E 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p' out | LC_ALL=C sort -u | paste -s -d " ")" "$command" -
done
