// The flame graph. d3-flame-graph draws it, and is given only the frames that are wide enough to see.
import { box, countText, element, faint, groupBy, once, paragraph, span, weightText } from "./dom.js";
import { report, wholeTime } from "./report.js";
import { changed, chooser, chosen, functionAddress, functionLink, go, nameOf, remember } from "./route.js";
import { bottleneckOf, describeShares, SHARE_TITLES, sharesOfSlots, slotsAt, timeAt } from "./shares.js";

const WHOLE_RUN = -1;
const NARROWEST_FRAME = 1.5; // in pixels
const LETTER_WIDTH = 7.5;
const MOST_LEVELS = 200;
/** The slots that make up each share. */
const SLOTS_OF_SHARE = [[0], [1, 2], [3], [4, 5]];

/** Each stack's children and inclusive costs, at 1 + its index. The whole run is at 0. @param {Stacks} stacks */
function sumStacks(stacks) {
  const count = stacks.parent.length;
  const times = new Float64Array(count + 1);
  const kernel = new Float64Array(count + 1);
  const slots = new Float64Array(6 * (count + 1));
  for (let at = count; at > 0; at--) {
    const parent = 1 + (stacks.parent[at - 1] ?? WHOLE_RUN);
    times[parent] += times[at] += timeAt(stacks, at - 1);
    kernel[parent] += kernel[at] += stacks.kernel_cycles[at - 1];
    slotsAt(stacks, at - 1).forEach((own, kind) => (slots[6 * parent + kind] += slots[6 * at + kind] += own));
  }
  const children = groupBy(stacks.parent.keys(), (stack) => stacks.parent[stack] ?? WHOLE_RUN);
  return {
    /** @param {number} stack */
    time: (stack) => times[stack + 1],
    /** @param {number} stack */
    isKernelBound: (stack) => 2 * kernel[stack + 1] > times[stack + 1],
    /** @param {number} stack */
    slots: (stack) => slots.subarray(6 * (stack + 1), 6 * (stack + 2)),
    /** @param {number} stack */
    children: (stack) => children.get(stack) ?? [],
  };
}

const calls = /** @type {NonNullable<PageData["calls"]>} */ (report.calls);
const oldCalls = report.comparison?.old.calls;
const sums = once(() => sumStacks(calls.stacks));
const oldSums = once(() => oldCalls && sumStacks(oldCalls.stacks));

/** @param {number} stack */
const functionOfStack = (stack) => report.functions[calls.functions[calls.stacks.function[stack]]];
/** @param {number} stack */
const parentOfStack = (stack) => calls.stacks.parent[stack] ?? WHOLE_RUN;

/** @type {Map<number, number | undefined>} */
const oldStacks = new Map([[WHOLE_RUN, WHOLE_RUN]]);

/** The stack with the same names in the older run. @param {number} stack @returns {number | undefined} */
function findOldStack(stack) {
  if (!oldStacks.has(stack)) {
    const parent = findOldStack(parentOfStack(stack));
    oldStacks.set(stack, parent === undefined ? undefined : oldSums()?.children(parent)
      .find((other) => oldCalls?.functions[oldCalls.stacks.function[other]].name === functionOfStack(stack).name));
  }
  return oldStacks.get(stack);
}

/** @param {number} stack */
function oldTimeOf(stack) {
  const old = findOldStack(stack);
  return old === undefined ? 0 : Number(oldSums()?.time(old));
}

/** @param {number} stack */
function widthOf(stack) {
  const kinds = SLOTS_OF_SHARE[SHARE_TITLES.indexOf(chosen("width"))];
  return kinds ? kinds.reduce((sum, kind) => sum + sums().slots(stack)[kind], 0) : sums().time(stack);
}

/** @param {number} stack */
const nameOfStack = (stack) => (stack === WHOLE_RUN ? "The whole run" : nameOf(functionOfStack(stack)));

/** A narrow frame drops the outer scopes of its name, which tell least. @param {number} stack @param {number} pixels */
function fittedName(stack, pixels) {
  let name = nameOfStack(stack);
  while (name.length * LETTER_WIDTH > pixels && /^\w+::/.test(name)) name = name.replace(/^\w+::/, "");
  return name;
}

/** The frames below `zoomed`, and its callers stretched to its width. @param {number} zoomed @param {number} pixels */
function visibleFrames(zoomed, pixels) {
  const least = (widthOf(zoomed) * NARROWEST_FRAME) / pixels;
  /** @param {number} stack @param {number} value @param {Frame[]} children @returns {Frame} */
  const makeFrame = (stack, value, children) => ({ stack, value, children, name: fittedName(stack, (value * pixels) / widthOf(zoomed)) });
  /** @param {number} stack @param {number} level @returns {Frame} */
  const descend = (stack, level) => makeFrame(stack, widthOf(stack), sums().children(stack)
    .filter((child) => level < MOST_LEVELS && widthOf(child) > least)
    .sort((a, b) => widthOf(b) - widthOf(a))
    .map((child) => descend(child, level + 1)));
  let root = descend(zoomed, 0);
  for (let level = 0; root.stack !== WHOLE_RUN; level++) {
    root = makeFrame(level < MOST_LEVELS ? parentOfStack(root.stack) : WHOLE_RUN, root.value, [root]);
  }
  return root;
}

/** A change counts if it is 5% of the stack, and 0.2% of the run. @param {number} stack */
function colourOf(stack) {
  const time = sums().time(stack);
  if (chosen("colour") === "change") {
    const change = time - oldTimeOf(stack);
    return Math.abs(change) < Math.max(0.05 * time, 0.002 * wholeTime) ? "same" : change > 0 ? "more" : "less";
  }
  const shares = sharesOfSlots(sums().slots(stack));
  return !shares || sums().isKernelBound(stack) ? "same" : `flame${bottleneckOf(shares) ?? 0}`;
}

/** @param {number} stack */
function describeStack(stack) {
  const shares = sharesOfSlots(sums().slots(stack));
  const count = stack === WHOLE_RUN ? null : calls.stacks.calls[stack];
  return [
    stack !== WHOLE_RUN && `${weightText(sums().time(stack) / wholeTime) || "0%"} of the run`,
    stack !== WHOLE_RUN && `${weightText(timeAt(calls.stacks, stack) / wholeTime) || "0%"} its own`,
    oldCalls && `${countText(sums().time(stack))} cycles, from ${countText(oldTimeOf(stack))}`,
    count === null ? calls.stacks.inlined[stack] && "inlined" : `${calls.stacks.estimated[stack] ? "about " : ""}${countText(count)} call${count === 1 ? "" : "s"}`,
    shares && describeShares(shares),
  ].filter(Boolean).join("; ");
}

function flameLegend() {
  const entries = chosen("colour") === "change"
    ? { more: "More cycles than before", less: "Fewer", same: "About the same" }
    : { flame0: "No bottleneck", flame1: SHARE_TITLES[1], flame2: SHARE_TITLES[2], flame3: SHARE_TITLES[3], same: "Kernel" };
  return element("p", { className: "legend" }, Object.entries(entries).map(([colour, title]) => {
    const key = span("stall", title);
    key.style.setProperty("--own", `var(--${colour})`);
    return key;
  }));
}

/** What the search finds, as a part of the run. Recursion counts once. @param {(stack: number) => boolean} isFound */
function foundWeight(isFound) {
  const pending = [WHOLE_RUN];
  let time = 0;
  for (let stack; (stack = pending.pop()) !== undefined;) {
    if (isFound(stack)) time += sums().time(stack);
    else for (const child of sums().children(stack)) pending.push(child);
  }
  return time / wholeTime;
}

/** @param {string} key */
function chosenStack(key) {
  const stack = Number(chosen(key) || WHOLE_RUN);
  return stack in calls.stacks.parent ? stack : WHOLE_RUN;
}

/** Returns the element and the frame of each stack that it drew. @param {HTMLElement} canvas @param {number} pixels @param {(stack: number) => void} onHover */
function drawFlames(canvas, pixels, onHover) {
  const style = getComputedStyle(document.body);
  const chart = flamegraph.default().width(pixels).cellHeight(20).inverted(true).transitionDuration(0)
    .setColorMapper(({ data }) => style.getPropertyValue(`--${colourOf(data.stack)}`))
    .setLabelHandler(({ data }) => `${nameOfStack(data.stack)}: ${describeStack(data.stack)}`)
    .onHover(({ data }) => onHover(data.stack))
    .onClick(({ data }) => go(changed({ zoom: data.stack < 0 ? null : data.stack })));
  canvas.replaceChildren();
  d3.select(canvas).datum(visibleFrames(chosenStack("zoom"), pixels)).call(chart);
  return new Map([...canvas.querySelectorAll("g.frame")].map((node) => {
    const frame = d3.select(node).datum().data;
    // The library would let each frame grow from nothing.
    d3.select(node).select("rect").interrupt().attr("width", node.getAttribute("width"));
    return [frame.stack, { node, frame }];
  }));
}

export function flameView() {
  const canvas = element("div", { id: "flames", tabIndex: 0, role: "application", ariaLabel: "Flame graph" });
  const status = element("p", { id: "frame", ariaLive: "polite" });
  const search = element("input", { type: "search", id: "filter", placeholder: "Find a function", ariaLabel: "Find a function", value: chosen("filter") });
  const found = element("output", { className: "faint" });
  /** @type {ReturnType<typeof drawFlames>} */
  let drawn = new Map();
  let selected = chosenStack("zoom");

  /** @param {number} stack */
  const describe = (stack) =>
    status.replaceChildren(stack === WHOLE_RUN ? "The whole run" : functionLink(functionOfStack(stack)), `: ${describeStack(stack)}`);
  /** @param {number} stack */
  const select = (stack) => {
    drawn.get(selected)?.node.classList.remove("selected");
    drawn.get((selected = stack))?.node.classList.add("selected");
    describe(stack);
  };
  const mark = () => {
    const text = search.value.trim().toLowerCase();
    const matches = new Set(report.functions.filter((each) => text && `${each.label} ${each.name}`.toLowerCase().includes(text)));
    /** @param {number} stack */
    const isFound = (stack) => stack !== WHOLE_RUN && matches.has(functionOfStack(stack));
    for (const [stack, { node }] of drawn) node.classList.toggle("dimmed", text !== "" && !isFound(stack));
    found.textContent = text ? `${weightText(foundWeight(isFound)) || "0%"} of the run` : "";
    return [...drawn.keys()].filter(isFound).sort((a, b) => widthOf(b) - widthOf(a))[0];
  };
  let width = 0;
  let hovered = selected;
  /** @param {number} pixels */
  const resize = (pixels) => {
    if (pixels === 0 || pixels === width) return;
    drawn = drawFlames(canvas, (width = pixels), (stack) => (hovered = stack));
    mark();
    select(selected);
  };
  // It is drawn at once where the view before it was, so that the page keeps its place.
  resize(document.querySelector("main > div")?.clientWidth ?? 0);
  new ResizeObserver(() => resize(canvas.clientWidth)).observe(canvas);

  canvas.onmousemove = () => describe(hovered);
  canvas.onmouseleave = () => describe(selected);
  canvas.onkeydown = (event) => {
    const siblings = drawn.get(selected === WHOLE_RUN ? NaN : parentOfStack(selected))?.frame.children ?? [];
    const place = siblings.findIndex((frame) => frame.stack === selected);
    const next = {
      ArrowDown: drawn.get(selected)?.frame.children[0]?.stack,
      ArrowUp: selected === WHOLE_RUN ? undefined : parentOfStack(selected),
      ArrowLeft: siblings[place - 1]?.stack,
      ArrowRight: siblings[place + 1]?.stack,
    }[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.startsWith("Arrow")) event.preventDefault();
    if (next !== undefined) select(next);
    if (next !== undefined) drawn.get(next)?.node.scrollIntoView({ block: "nearest" });
    if (event.key === "Enter" || event.key === "Escape") go(changed({ zoom: event.key === "Enter" && selected >= 0 ? selected : null }));
    if (event.key === "o" && selected !== WHOLE_RUN) go(functionAddress(functionOfStack(selected)));
  };
  search.oninput = () => {
    remember({ filter: search.value });
    mark();
  };
  search.onkeydown = (event) => {
    const widest = event.key === "Enter" ? mark() : undefined;
    if (widest !== undefined) select(widest);
    if (widest !== undefined) canvas.focus();
  };
  return [
    box("controls", search,
      chooser("Width", "width", [["", "Width: cycles"], ...SHARE_TITLES.map((title) => /** @type {[string, string]} */ ([title, `Width: ${title}`]))]),
      oldCalls && chooser("Colour", "colour", [["", "Colour: bottleneck"], ["change", "Colour: change"]]),
      chosen("zoom") && element("a", { href: changed({ zoom: null }) }, "Zoom out"), found),
    flameLegend(),
    status,
    canvas,
    paragraph(faint("Callers are above what they call, and a frame's colour takes in its callees. Click a frame to zoom. " +
      "The arrow keys move, Enter zooms, Escape zooms out, and O opens the function.")),
  ];
}
