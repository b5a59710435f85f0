// The report's table, source and graph. Only the rows in view exist, so its size does not matter.
// Text from the user's files goes in as text nodes, and never as markup.
"use strict";

const SHARES = {
  retiring: "Retiring",
  front_end: "Front-End",
  bad_speculation: "Bad Spec",
  back_end: "Back-End",
};
const ROW_HEIGHT = 28;
const SPARE_ROWS = 10;
const MOST_LINES = 3000;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const functions = data.functions;
const view = { shown: functions, chosen: null, column: null, descending: false };

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null && child !== undefined));
  return node;
}

function drawing(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

const percent = (part, digits = 0) => `${(100 * part).toFixed(digits)}%`;
const faint = (text) => element("span", { className: "faint" }, text);
const heat = (weight, most) => `rgb(var(--heat) / ${weight >= 0.005 ? 0.08 + (0.42 * weight) / most : 0})`;

function tinted(node, share) {
  node.style.setProperty("--own", `var(--${share})`);
  return node;
}

// As in the terminal they add up to 100: what is left over goes to the largest remainders.
function wholePercents(shares) {
  const keys = Object.keys(SHARES);
  const parts = Object.fromEntries(keys.map((key) => [key, Math.floor(100 * shares[key])]));
  const rest = (key) => 100 * shares[key] - parts[key];
  const left = keys.reduce((sum, key) => sum - parts[key], 100);
  keys.sort((a, b) => rest(b) - rest(a)).slice(0, left).forEach((key) => parts[key]++);
  return parts;
}

const describeShares = (shares) =>
  Object.entries(wholePercents(shares)).map(([key, part]) => `${part}% ${SHARES[key]}`).join(", ");

function bar(shares) {
  const parts = Object.keys(SHARES).filter((key) => shares[key] >= 0.005).map((key) => {
    const part = element("span");
    Object.assign(part.style, { flex: shares[key] * 100, background: `var(--${key})` });
    return part;
  });
  return element("div", { className: "bar", title: describeShares(shares) }, ...parts);
}

// ---- The table ----

const hasParts = functions.some((each) => each.part !== undefined);
const isInclusive = functions.some((each) => each.own);
const bestGain = (each) => (each.findings[0]?.program_gain?.high ?? 1) - 1;
const COLUMNS = [
  {
    title: "Function",
    key: (each) => each.name,
    cell: (each) => element("span", { title: each.file }, each.name,
      each.thin_sample || each.scaled_from ? " ? " : each.blurred ? " ~ " : " ",
      faint(each.file.split("/").pop())),
    rises: true,
  },
  isInclusive
    ? { title: "Own", key: (each) => (each.own ?? each).part, cell: (each) => percent((each.own ?? each).part, 1) }
    : data.facts_version
      ? { title: "Best gain", key: bestGain, cell: (each) => (bestGain(each) ? percent(bestGain(each), 1) : "") }
      : { title: "Origin", key: (each) => each.origin, cell: (each) => faint(each.origin), rises: true },
  ...Object.entries(SHARES).map(([share, title]) => ({
    title,
    share,
    key: (each) => each.shares[share],
    cell: (each) => `${wholePercents(each.shares)[share]}%`,
  })),
  { title: "Bottleneck", key: (each) => each.bottleneck ?? "~", cell: (each) => bar(each.shares), rises: true },
  hasParts
    ? { title: isInclusive ? "Inclusive" : "Of the run", key: (each) => each.part, cell: (each) => percent(each.part, 1) }
    : data.what_if
      ? { title: "Findings", key: (each) => each.findings.length, cell: (each) => `${each.findings.length || ""}` }
      : { title: "Line", key: (each) => each.line, cell: (each) => `${each.line}`, rises: true },
];

function makeRow(each, index) {
  const cells = COLUMNS.map((column) => element("div", { role: "gridcell" }, column.cell(each)));
  const row = element("div", { className: "row", role: "row", onclick: () => choose(each) }, ...cells);
  row.style.top = `${index * ROW_HEIGHT}px`;
  row.setAttribute("aria-selected", each === view.chosen);
  row.setAttribute("aria-rowindex", index + 2);
  return row;
}

function drawRows() {
  const table = byId("table");
  const first = Math.max(0, Math.floor(table.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const count = Math.ceil(table.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
  byId("rows").replaceChildren(...view.shown.slice(first, first + count).map((each, i) => makeRow(each, first + i)));
}

function matches(each, words, stall) {
  each.haystack ??= [each.name, each.file, ...each.findings.map((finding) => finding.rule)].join("\n").toLowerCase();
  return (!stall || each.bottleneck === stall) && words.every((word) => each.haystack.includes(word));
}

function refresh() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const stall = byId("stall").value;
  view.shown = functions.filter((each) => matches(each, words, stall));
  const key = view.column?.key;
  const sign = view.descending ? -1 : 1;
  if (key) view.shown.sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b))));
  byId("count").textContent = `${view.shown.length} of ${functions.length}`;
  byId("table").setAttribute("aria-rowcount", view.shown.length + 1);
  byId("rows").style.height = `${view.shown.length * ROW_HEIGHT}px`;
  byId("table").scrollTop = 0;
  drawRows();
}

function makeHeading(column) {
  const button = element("button", {}, column.title);
  const heading = element("div", { role: "columnheader" }, column.share ? tinted(button, column.share) : button);
  button.onclick = () => {
    view.descending = view.column === column ? !view.descending : !column.rises;
    view.column = column;
    [...byId("head").children].forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
    refresh();
  };
  return heading;
}

function step(event) {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const index = view.shown.indexOf(view.chosen) + move;
  if (!view.shown[index]) return;
  event.preventDefault();
  const table = byId("table");
  const lowest = (index + 1) * ROW_HEIGHT + byId("head").offsetHeight - table.clientHeight;
  table.scrollTop = Math.min(Math.max(table.scrollTop, lowest), index * ROW_HEIGHT);
  choose(view.shown[index]);
}

// ---- One function ----

// Names from the source stand in backquotes.
const prose = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));

function makeFinding(finding) {
  const field = (label, text) => element("p", {}, faint(`${label}: `), ...prose(text));
  return tinted(element("div", { className: "finding" },
    element("p", {}, element("b", {}, finding.rule), faint(` ${SHARES[finding.stall] ?? "Kernel"}, line ${finding.line}${finding.file ? ` of ${finding.file}` : ""}`)),
    field("Why", finding.message),
    field("Fix", finding.fix),
    field("Gain", finding.gain_text),
    field("Evidence", finding.evidence),
    field("Assumes", finding.assumes)), finding.stall);
}

const textOf = (each, line) => each.source?.lines[line - each.source.first] ?? "";

// With no source, or with very much, only the lines that have something to say are listed.
function makeSource(each, costs, most) {
  const source = each.source;
  const here = each.findings.filter((finding) => !finding.file);
  const numbers = new Set([...costs.keys(), ...here.map((finding) => finding.line)]);
  if (source && source.lines.length <= MOST_LINES) source.lines.forEach((_, i) => numbers.add(source.first + i));
  const box = element("div", { className: "source" });
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const cost = costs.get(number);
    const line = element("div", { className: "line", title: cost?.shares ? describeShares(cost.shares) : "" },
      element("span", {}, cost?.weight >= 0.005 ? percent(cost.weight) : ""),
      element("span", { className: cost ? "" : "faint" }, `${number}`),
      element("span", {}, textOf(each, number)));
    line.style.background = heat(cost?.weight, most);
    box.append(line, ...here.filter((finding) => finding.line === number).map(makeFinding));
  }
  return numbers.size > 0 ? box : null;
}

// Statements stand in a column. Jumps forward curve to the right, and jumps back to the left.
function makeGraph(each, costs, most) {
  const [WIDTH, HEIGHT, PITCH, MARGIN, LETTERS] = [400, 22, 36, 90, 50];
  const lines = [...new Set(each.flow.flatMap(([from, to]) => [from, to]))].sort((a, b) => a - b);
  const top = (line) => lines.indexOf(line) * PITCH + 1;
  const nodes = lines.flatMap((line) => {
    const box = drawing("rect", { x: MARGIN, y: top(line), width: WIDTH, height: HEIGHT, rx: 4 });
    box.style.fill = heat(costs.get(line)?.weight, most);
    const label = `${line}  ${textOf(each, line).trim()}`;
    const shown = label.length > LETTERS ? `${label.slice(0, LETTERS - 1)}…` : label;
    return [box, drawing("text", { x: MARGIN + 8, y: top(line) + 15 }, shown)];
  });
  const edges = each.flow.map(([from, to, may]) => {
    const rise = top(to) - top(from);
    const reach = Math.sign(rise) * Math.min(24 + Math.abs(rise) / 5, 1.25 * MARGIN);
    const path = rise === PITCH
      ? `M${MARGIN + WIDTH / 2} ${top(from) + HEIGHT} v${PITCH - HEIGHT}`
      : `M${rise > 0 ? MARGIN + WIDTH : MARGIN} ${top(from) + HEIGHT / 2} c${reach} 0 ${reach} ${rise} 0 ${rise}`;
    return drawing("path", { d: path, class: may ? "may" : "", "marker-end": "url(#arrow)" });
  });
  const arrow = drawing("marker", { id: "arrow", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" },
    drawing("path", { d: "M0 0L6 3L0 6z" }));
  const size = { width: WIDTH + 2 * MARGIN, height: lines.length * PITCH, role: "img", "aria-label": "Control flow" };
  return element("div", { className: "graph" }, drawing("svg", size, arrow, ...nodes, ...edges));
}

function describeOrigin(each) {
  if (each.origin === "predicted") {
    const ranges = Object.entries(SHARES).map(([key, title]) => `${title} ${each.interval[key].map((end) => percent(end)).join(" to ")}`);
    return `Predicted from source${each.basis === "compiled" ? " and machine code" : ""}. 80% intervals: ${ranges.join(", ")}`;
  }
  if (each.assumes !== undefined) return `From a what-if replay${each.assumes && `, with ${each.assumes}`}`;
  const origin = each.origin[0].toUpperCase() + each.origin.slice(1);
  const kernel = each.kernel_cycles ? `, and ${each.kernel_cycles.toLocaleString("en")} in the kernel` : "";
  return each.cycles === null ? origin : `${origin}: ${each.cycles.toLocaleString("en")} cycles${each.own ? " of its own" : ""}${kernel}`;
}

const isUnfit = data.warnings?.some((each) => each.unfit);
const describeBottleneck = (each) => SHARES[each.bottleneck] ??
  (each.kernel_cycles > each.cycles ? "the kernel" : each.depends_on_data ? "depends on the data" : isUnfit || each.unfit || each.blurred ? "not known" : "none");

function makeMeasurement(run) {
  const origin = `In the saved run (${run.origin}, on ${run.cpu}) it took ${percent(run.weight, 1)}`;
  return element("div", { className: "measurement" },
    element("p", {}, `${origin}: ${describeShares(run.shares)}. Bottleneck: ${describeBottleneck(run)}.`),
    bar(run.shares));
}

function describeSource(each) {
  const shading = each.origin === "predicted" ? "its likely part of the lost slots" : "its part of the function's own time";
  if (!each.source) return [each.no_source];
  const moved = each.source.now === each.source.first ? null : faint(` (it has since moved to line ${each.source.now})`);
  return [`Each line, shaded by ${shading}`, moved];
}

function choose(each) {
  view.chosen = each;
  const costs = new Map(each.lines.map((line) => [line.line, line]));
  const most = each.lines.reduce((high, line) => Math.max(high, line.weight), 1e-9);
  byId("detail").replaceChildren(element("div", {},
    element("h2", {}, each.name),
    element("p", {}, faint(each.line ? `${each.file}:${each.line}` : each.file || (each.object ?? ""))),
    bar(each.shares),
    element("p", {}, each.own ? "With all that it calls: " : null,
      `${describeShares(each.shares)}. Bottleneck: ${describeBottleneck(each)}.`),
    each.own ? element("p", {}, `Its own code: ${describeShares(each.own.shares)}.`) : null,
    element("p", {}, faint(`${describeOrigin(each)}${each.note ? ` (${each.note})` : ""}.`)),
    each.measurement ? makeMeasurement(each.measurement) : null,
    each.limit ? element("p", {}, ...prose(`It has no finding, and is limited by ${each.limit}.`)) : null,
    ...each.findings.filter((finding) => finding.file).map(makeFinding),
    element("h3", {}, ...describeSource(each)),
    makeSource(each, costs, most),
    each.flow?.length ? element("h3", {}, "Control flow ", faint("(dashed where there is a choice)")) : null,
    each.flow?.length ? makeGraph(each, costs, most) : null));
  byId("detail").scrollTop = 0;
  drawRows();
}

// ---- The page ----

function listSkipped() {
  const box = byId("skipped");
  box.hidden = data.skipped.length === 0;
  box.firstChild.textContent = `${data.skipped.length} skipped`;
  for (const each of data.skipped)
    box.lastChild.append(element("li", {}, [each.file, each.name, each.reason].filter(Boolean).join(": ")));
}

function describeRun() {
  byId("command").hidden = !data.command_line;
  byId("command").firstChild.textContent = `$ ${data.command_line ?? ""}`;
  for (const each of data.warnings ?? [])
    byId("warnings").append(element("p", { className: each.unfit ? "unfit" : "" },
      element("b", {}, each.unfit ? "Warning: " : "Note: "), ...prose(each.message)));
}

document.title = byId("title").textContent = data.title;
byId("notes").append(...prose(data.notes));
byId("head").append(...COLUMNS.map(makeHeading));
byId("stall").append(...Object.entries(SHARES).slice(1).map(([value, title]) => element("option", { value }, title)));
byId("filter").oninput = byId("stall").onchange = refresh;
byId("table").onscroll = window.onresize = drawRows;
byId("table").onkeydown = step;
describeRun();
listSkipped();
refresh();
if (functions.length > 0) choose(functions[0]);
