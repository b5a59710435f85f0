# Bash completion for perfcast. It reads the commands, options and choices from the program's own
# help, so it always suits the version that is run. It does not need the bash-completion package.

# The help for the command on the line. Some options select another form of a command, so their
# names go along, after the --help that keeps the command from running.
_perfcast_help() {
    local word names=()
    for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        [[ $word == --?* ]] && names+=("$word")
    done
    "$1" "${COMP_WORDS[1]}" --help "${names[@]}" 2>/dev/null
}

_perfcast_offer() {
    local start=$1 word
    shift
    for word; do
        [[ $word == "$start"* ]] && COMPREPLY+=("$word")
    done
}

# $1 is the value as the help names it. With no reply, readline offers files.
_perfcast_value() {
    local choices
    case $1 in
    *\|*)
        IFS='|' read -ra choices <<<"$1"
        _perfcast_offer "$2" "${choices[@]}"
        compopt +o default
        ;;
    *DIR) compopt +o default -o dirnames ;;
    FILE | MODEL | TABLE | COMMAND) ;;
    *) compopt +o default ;;
    esac
}

_perfcast() {
    local program=${1/#\~\//$HOME/} current=$2 option=$3 word line names=(--help)
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        while IFS= read -r line; do
            [[ $line =~ ^\ \ ([a-z]+) ]] && names+=("${BASH_REMATCH[1]}")
        done < <("$program" --help 2>/dev/null)
        _perfcast_offer "$current" "${names[@]}" --version
        compopt +o default
        return
    fi
    for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        [[ $word == -- ]] && return
    done
    # Bash splits --name=value into three words.
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    while IFS= read -r line; do
        [[ $line =~ ^\ \ (-[-[:alnum:]]+)(\ ([^ ]+))? ]] || continue
        if [[ ${BASH_REMATCH[1]} == "$option" && ${BASH_REMATCH[3]} ]]; then
            _perfcast_value "${BASH_REMATCH[3]}" "$current"
            return
        fi
        names+=("${BASH_REMATCH[1]}")
    done < <(_perfcast_help "$program")
    if [[ $current == -* ]]; then
        _perfcast_offer "$current" "${names[@]}"
    fi
}

complete -o default -F _perfcast perfcast
