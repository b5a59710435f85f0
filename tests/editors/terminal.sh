# shellcheck shell=sh
# What the tests of terminal editors share: a scratch home with a project in it, and a tmux server of
# their own to type into and read from. The caller's first argument is the perfcast to test.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
program=$(realpath -e "${1:?usage: $0 PERFCAST}")

HOME=$(mktemp -d)
PATH=$HOME/bin:$PATH
LC_ALL=C.UTF-8
export HOME PATH LC_ALL
unset XDG_CONFIG_HOME XDG_CACHE_HOME TMUX DISPLAY WAYLAND_DISPLAY

terminal() { tmux -u -S "$HOME/tmux" "$@"; }

# An editor may still write files as it ends.
clean_up() {
    editor=$(terminal display-message -p '#{pane_pid}' 2>/dev/null) && terminal kill-server
    while [ -n "$editor" ] && ps -o stat= -p "$editor" | grep -qv Z; do sleep 0.1; done
    rm -rf "$HOME"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

mkdir "$HOME/bin" "$HOME/my project"
ln -s "$program" "$HOME/bin/perfcast"
cp "$root/tests/editors/data/grid.c" "$HOME/my project"
cd "$HOME/my project"
git init -q

need() {
    for tool; do
        command -v "$tool" >/dev/null || { echo "This test needs $tool on PATH." >&2 && exit 2; }
    done
}

start() { terminal new-session -d -x 160 -y 50 "$@"; }
press() { terminal send-keys "$@"; }
enter() { terminal send-keys -l "$1" && press Enter; }
shows() { terminal capture-pane -p | grep -Eq -- "$1"; }
lacks() { terminal has-session && ! shows "$1"; }

# usage: await shows|lacks PATTERN
await() {
    tries=600
    until "$1" "$2"; do
        tries=$((tries - 1))
        if [ $tries = 0 ]; then
            terminal capture-pane -p >&2
            echo "FAILED: gave up waiting until the screen $1 $2" >&2
            exit 1
        fi
        sleep 0.1
    done
    echo "ok: the screen $1 $2"
}
