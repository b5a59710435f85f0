# Writes a random word-level circuit in BTOR: `count` operations on words of `width` bits.
function draw(bound) {
    seed = seed * 16807 % 2147483647
    return seed % bound
}

# A word: as often a recent one as any, and sometimes inverted.
function word(    back) {
    back = draw(draw(2) ? 8 : words)
    return (draw(5) ? "" : "-") ids[words - back]
}

function emit(text) {
    print ++id, text
    return id
}

BEGIN {
    seed = 1
    kinds = split(operators, names)
    for (i = 0; i < 40; i++)
        ids[++words] = emit(i % 5 ? "var " width : "constd " width " " draw(200))
    for (i = 0; i < count; i++) {
        name = names[1 + draw(kinds)]
        left = word()
        right = word()
        if (name ~ /^(eq|ult|slt)$/) {
            made = emit("cond " width " " emit(name " 1 " left " " word()) " " left " " right)
        } else if (name == "concat") {
            left = emit("slice " width / 2 " " left " " width / 2 - 1 " 0")
            right = emit("slice " width / 2 " " right " " width - 1 " " width / 2)
            made = emit("concat " width " " left " " right)
        } else {
            made = emit(name " " width " " left " " right)
        }
        ids[++words] = made
    }
    for (i = 0; i < 20; i++) emit("root " width " " ids[words - i])
}
