# shellcheck shell=bash
# Bash completion for assay. The program itself says which words fit.

_assay() {
    local word before=()

    # Bash makes three words of --format=csv.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || before+=("$word")
    done
    mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" complete "${before[@]}" "$2" 2>/dev/null)
    case ${COMPREPLY[0]-} in
    :files) COMPREPLY=() && compopt -o default ;;
    :folders) COMPREPLY=() && compopt -o dirnames ;;
    esac
}

complete -F _assay assay
