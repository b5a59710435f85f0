// The standard library of ES5 at work: text, patterns, JSON, sorting and compiling.
var seed = 3, words = [], counts = {}, rows = [], total = 0, i;
function random(bound) {
    seed = (seed * 16807) % 2147483647;
    return seed % bound;
}

for (i = 0; i < 3000; i++) words.push(random(1 + random(9000)).toString(36) + "ing");
for (i = 0; i < words.length; i += 10) {
    var line = words.slice(i, i + 10).join(" ").replace(/([a-m]+)(\d)/g, "$2$1");
    line.toUpperCase().split(/\s+/).forEach(function (word) {
        counts[word] = (counts[word] || 0) + word.indexOf("IN") + word.charCodeAt(0);
    });
}
Object.keys(counts).sort().forEach(function (word, place) {
    rows.push({ word: word.toLowerCase(), share: counts[word] / 7, top: place < 100 });
});
rows = JSON.parse(JSON.stringify(rows)).sort(function (a, b) { return a.share - b.share; });
for (i = 0; i < 500; i++) {
    total += new Function("row", "var sum = " + i + "; for (var k = 0; k < 3; k++) " +
        "if (row.top || k % 2) sum += Math.floor(row.share); else sum--; return sum;")(rows[i]);
}
print(total);
