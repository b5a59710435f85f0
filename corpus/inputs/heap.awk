# A large heap for awk: walks a random graph that is kept in arrays. It reads no input.
BEGIN {
    seed = 7
    for (i = 0; i < count; i++) {
        targets = ""
        for (k = 0; k < 3; k++) {
            seed = seed * 16807 % 2147483647
            targets = targets " page/" seed % count
        }
        links["page/" i] = targets
    }
    depth[queue[last = 1] = "page/0"] = 0
    for (at = 1; at <= last; at++) {
        page = queue[at]
        for (k = split(links[page], found); k > 0; k--)
            if (!(found[k] in depth))
                depth[queue[++last] = found[k]] = depth[page] + 1
    }
    for (page in depth) {
        total += depth[page]
        delete links[page]
    }
    print last, total
}
