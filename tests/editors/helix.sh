#!/bin/sh
# usage: tests/editors/helix.sh PERFCAST
# A session in Helix with the set-up of editors/helix, beside clangd.
# shellcheck source=tests/editors/terminal.sh
. "$(dirname "$0")/terminal.sh"
need tmux hx clangd

mkdir -p "$HOME/.config/helix"
cp "$root/editors/helix/languages.toml" "$HOME/.config/helix"
start hx grid.c
await shows 'void fill'
await shows '● +8 '

# Each server has a page of the hover, clangd first.
enter /fill
press Space k
await shows '\[1/2\] clangd'
press M-n
await shows 'fill: Back-End Bound'
await shows 'Back-End +[0-9]+% .*█'
press Escape
await lacks 'Back-End Bound'

# usage: act ENTRY   takes a code action, counting from 0
act() {
    press Space a
    await shows 'perfcast: open the report'
    for _ in $(seq "$1"); do press Down; done
    press Enter
}

enter :8
enter /grid
await shows 'swap the loop on line 6'
act 0
await shows 'perfcast: ignore column-order \*/'
await lacks 'swap the loop'

act 0
await shows 'fill: Back-End Bound \(predicted'
act 2
await shows '-O[23].*for grid.c as saved'

# clangd still reports errors.
press g e o
enter 'int wrong = missing; /* */'
press Escape
await shows '● +18 '
await shows ' NOR '
press Space d
await shows 'clang +undeclared_var_use'
await shows 'perfcast +recurrence'
