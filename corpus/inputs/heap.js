// A large heap, in ES5: walks a random graph of records, and indexes them by name.
var seed = 7, count = 45000;
function random(bound) {
    seed = (seed * 16807) % 2147483647;
    return seed % bound;
}

function crawl() {
    var pages = [], byName = {}, queue = [], total = 0, i, page;
    for (i = 0; i < count; i++) {
        pages[i] = { name: "page/" + random(4000000), links: [], depth: -1 };
        if (i % 4 === 0) byName[pages[i].name] = pages[i];
    }
    for (i = 0; i < 3 * count; i++) pages[i % count].links.push(pages[random(count)]);
    pages[0].depth = 0;
    queue.push(pages[0]);
    for (var at = 0; at < queue.length; at++) {
        page = queue[at];
        for (i = 0; i < page.links.length; i++) {
            if (page.links[i].depth >= 0) continue;
            page.links[i].depth = page.depth + 1;
            queue.push(page.links[i]);
        }
        if (page.name in byName) total += page.name.length;
    }
    return total;
}

print(crawl());
