# Completion for bash, and for zsh after bashcompinit. The words come from dimex's own help, and
# the names of sizes from the model.
_dimex() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    if [ "$COMP_CWORD" = 1 ]; then
        choices="--help --version $("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
    elif [ "${COMP_WORDS[COMP_CWORD - 1]}" = --pass ]; then
        choices=$("$1" opt --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
    elif [ "${COMP_WORDS[COMP_CWORD - 1]}" = --backend ]; then
        choices="cuda opencl"
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} =~ ^--(bind|range)$ && -f ${COMP_WORDS[2]} ]]; then
        choices=$("$1" infer --json "${COMP_WORDS[2]}" 2>/dev/null |
            grep -oE '"[A-Za-z_][A-Za-z0-9_]*": \{"value": ' | sed -E 's/^"([^"]*)".*/\1=/')
        compopt -o nospace 2>/dev/null
    elif [[ $word == -* ]]; then
        choices="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -- '--[a-z][a-z-]*')"
    fi
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _dimex dimex
