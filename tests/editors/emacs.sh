#!/bin/sh
# usage: tests/editors/emacs.sh PERFCAST
# A session in Emacs with the set-up of editors/emacs, taking turns with clangd.
# shellcheck source=tests/editors/terminal.sh
. "$(dirname "$0")/terminal.sh"
need tmux emacs clangd

run() { press M-x && enter "$1"; }
find_text() { press 'M-<' C-s && enter "$1" && press C-b; }

act() {
    run eglot-code-actions
    await shows 'Pick an action'
    terminal send-keys -l "$1"
    press Tab Enter
}

mkdir "$HOME/.emacs.d"
echo '(setq native-comp-jit-compilation nil native-comp-deferred-compilation nil)' >"$HOME/.emacs.d/early-init.el"
start emacs -nw --no-splash -l "$root/editors/emacs/perfcast.el" grid.c
await shows 'void fill'
run eglot
await shows 'eglot:my project'
find_text 'void fill'
await shows 'function fill'

run perfcast-toggle
await shows 'Server .perfcast. now managing'
await shows 'Flymake.*\[0 0 2\]'
find_text 'unsigned mix'
await shows 'Back-End Bound|Retiring'
run eldoc-doc-buffer
await shows 'mix.?: Back-End Bound'
await shows 'Back-End +[0-9]+% .*█'
press C-x 1
if emacs --batch -l eglot --eval "(kill-emacs (if (fboundp 'eglot-inlay-hints-mode) 0 1))" 2>/dev/null; then
    await shows 'predicted R[0-9]+ F[0-9]+'
fi

find_text 'grid[row'
await shows 'steps 8,192 bytes'
act 'perfcast: ignore'
await shows 'perfcast: ignore column-order \*/'
await shows 'Flymake.*\[0 0 1\]'
act 'perfcast: recommend'
await shows '-O[23].*for grid.c as saved'

run perfcast-toggle
await shows 'Server .clangd. now managing'
find_text 'void fill'
await shows 'function fill'
