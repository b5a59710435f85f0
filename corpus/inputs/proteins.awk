# Writes `count` aligned proteins of `width` residues as FASTA. Each descends from an earlier one,
# and differs from it in `change` percent of its places.
function draw(bound) {
    seed = seed * 16807 % 2147483647
    return seed % bound
}

BEGIN {
    seed += 1
    residues = "AAAACDDDEEEFFGGGGHIIIKKKLLLLLMNNPPQQRRRSSSSTTTVVVWYY"
    for (row = 0; row < count; row++) {
        parent = row ? rows[draw(row)] : ""
        for (i = 1; i <= width; i++) {
            if (row && draw(100) >= change)
                rows[row] = rows[row] substr(parent, i, 1)
            else
                rows[row] = rows[row] substr(residues, 1 + draw(length(residues)), 1)
        }
        print ">protein" row "\n" rows[row]
    }
}
