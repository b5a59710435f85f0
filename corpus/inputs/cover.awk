# Writes a sparse covering problem in lp_solve's LP format. The first `whole` columns are integers.
function draw(bound) {
    seed = seed * 16807 % 2147483647
    return seed % bound
}

BEGIN {
    seed = 1
    printf "min:"
    for (j = 0; j < columns; j++) printf " +%d x%d", 10 + draw(90), j
    print ";"
    for (i = 0; i < rows; i++) {
        printf "r%d:", i
        for (left = 3 + draw(6); left > 0; left--) {
            weight = 1 + draw(9)
            printf " +%d x%d", weight, draw(columns)
        }
        print " >= " 10 + draw(40) ";"
    }
    for (j = 0; j < whole; j++) print "int x" j ";"
}
