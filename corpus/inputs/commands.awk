# Writes an irregular yacc grammar, like that of a command language: many clauses that share words.
function draw(bound) {
    seed = seed * 16807 % 2147483647
    return seed % bound
}

BEGIN {
    seed = 1
    words = 300
    clauses = 700
    for (i = 0; i < words; i++) print "%token WORD" i
    print "%%\nscript: | script clause0 ';' ;"
    for (i = 0; i < clauses; i++) {
        printf "clause%d: WORD%d", i, draw(words)
        if (i + 1 < clauses) printf " | WORD%d clause%d", draw(words), i + 1
        for (rules = draw(5); rules > 0; rules--) {
            printf "\n    | WORD%d", draw(words)
            for (left = draw(5); left > 0; left--)
                printf " %s", draw(3) ? "WORD" draw(words) : "clause" draw(clauses)
            printf " { $$ = $1; }"
        }
        print " ;"
    }
}
