#!/bin/sh
# usage: packaging/manual.sh VERSION PAGE [PROGRAM...]
# Writes the man page. Its commands and options come from the help of PROGRAM, which may be an
# emulator and its arguments. Without one, as in a cross build, the page refers to that help.
set -eu

version=$1
page=$2
shift 2

# Help shows the defaults of the machine that runs it, and the page must suit any machine.
export HOME=/@HOME@ XDG_CACHE_HOME=

# shellcheck disable=SC2016
to_roff() {
    sed -e '/^  --jobs /s/ (default: [0-9]*)$//' -e 's|/@HOME@|~|g' -e 's/\\/\\e/g' \
        -e 's/~/\\(ti/g' -e "s/'/\\\\(aq/g" -e 's/`\([^`]*\)`/\\fB\1\\fR/g' |
        awk -v title="$1" '
        function literal(text) { gsub(/-/, "\\-", text); return text }
        NR == 1 { print ".SS " literal(title); sub(/^usage: /, ""); print ".B " literal($0); next }
        /^  -/ {
            name = $1
            sub(/^  [^ ]+/, "")
            value = match($0, /^ [^ ]+/) ? substr($0, 1, RLENGTH) : ""
            $0 = substr($0, length(value) + 1)
            sub(/^ +/, "")
            print ".TP\n\\fB" literal(name) "\\fI" literal(value) "\\fR\n\\&" literal($0)
            next
        }
        NF { print ".PP\n\\&" literal($0) }'
}

# Some options, such as --from, select another form of their command, with other options.
describe() {
    command=$1
    shift
    help=$("$@" "$command" --help)
    printf '%s\n' "$help" | to_roff "$command"
    options=$(printf '%s\n' "$help" | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
    # shellcheck disable=SC2086
    [ "$("$@" "$command" --help $options)" != "$help" ] || return 0
    for option in $options; do
        other=$("$@" "$command" --help "$option")
        [ "$other" = "$help" ] || printf '%s\n' "$other" | to_roff "$command $option"
    done
}

describe_all() {
    if [ $# = 0 ]; then
        printf '%s\n' '\fBperfcast \-\-help\fR lists the commands, and' \
            '\fBperfcast \fICOMMAND\fB \-\-help\fR the options of one.'
        return
    fi
    usage=$("$@" --help)
    for name in $(printf '%s\n' "$usage" | awk '/^  [a-z]/ { print $1 }'); do
        describe "$name" "$@"
    done
}

template=$(dirname "$0")/perfcast.1.in
{
    sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/,$d' "$template"
    describe_all "$@"
    sed '1,/^@COMMANDS@$/d' "$template"
} >"$page.new"
mv "$page.new" "$page"
