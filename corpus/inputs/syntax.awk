# Writes `count` syntax trees as compact JSON: deep, with short strings and few numbers.
function draw(bound) {
    seed = seed * 16807 % 2147483647
    return seed % bound
}

function node(depth,    form, left) {
    form = depth < 12 ? draw(8) : draw(3)
    if (form < 2) {
        printf "{\"id\":\"v%x\"}", draw(4 ^ (1 + draw(8)))
    } else if (form == 2) {
        printf "%s", literals[1 + draw(6)]
    } else if (form < 6) {
        printf "{\"op\":\"%s\",\"a\":", substr("+-*<&|", 1 + draw(6), 1)
        node(depth + 1)
        printf ",\"b\":"
        node(depth + 2)
        printf "}"
    } else {
        printf "["
        for (left = draw(5); left > 0; left--) {
            node(depth + 2)
            if (left > 1) printf ","
        }
        printf "]"
    }
}

BEGIN {
    seed = 1
    split("true false null 1 \"\\t\\u00b5s\" \"\"", literals)
    for (i = 0; i < count; i++) {
        printf i ? "," : "["
        node(0)
    }
    print "]"
}
