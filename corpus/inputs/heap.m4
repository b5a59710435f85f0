divert(-1)
# Many macros for GNU m4: defines a table of long rows, then follows the links between them.
define(`count', 20000)
define(`filler', `a row of the table, with enough text in it to be copied and scanned again')
define(`fill', `ifelse($1, count, `',
  `define(`row$1', `$'`1('eval(($1 * 7621 + 1) % count)`, `'defn(`filler')`')')fill(incr($1))')')
define(`visit', `define(`left', decr(left))len(`$2') ifelse(left, 0, `', `row$1(`visit')')')
fill(0)
define(`left', count)
divert(0)dnl
row0(`visit')
