// The address holds all that the reader has chosen, so every view can be linked to and Back works.
import { element, fileName, span } from "./dom.js";
import { keys, report } from "./report.js";

/** @typedef {Record<string, string | number | null>} Choices */

/** These hold in every view. */
const LASTING = ["level", "names"];

/** Where the options of the command that wrote the page make it open. */
function opening() {
  const { by, inclusive, level2, fullNames } = report.opening;
  const perFunction = by === "instruction" || by === "caller";
  const chosen = report.functions[report.opening.function ?? (perFunction ? 0 : -1)];
  const view = { line: "lines", stack: "flame", data: "data" }[by] ?? (inclusive ? "functions" : null);
  return encode({
    ...(chosen && !view
      ? { function: keys().texts.get(chosen) ?? "", part: by === "caller" ? "calls" : null }
      : { view: view ?? (report.comparison ? "comparison" : "summary"), inclusive: inclusive ? 1 : null }),
    level: level2 ? 2 : null,
    names: fullNames ? "full" : null,
  });
}

/** @param {Choices} choices */
function encode(choices) {
  return `${new URLSearchParams(Object.entries(choices).flatMap(([key, value]) => (value === null || value === "" ? [] : [[key, `${value}`]])))}`;
}

let current = new URLSearchParams();
/** @type {() => void} */
let redraw = () => {};

/** @param {string} key */
export const chosen = (key) => current.get(key) ?? "";

/** The address of another view. @param {Choices} choices */
export const address = (choices) => `#${encode({ ...choices, ...Object.fromEntries(LASTING.map((key) => [key, chosen(key)])) })}`;
/** The address of this view, with some choices changed. @param {Choices} choices */
export const changed = (choices) => `#${encode({ ...Object.fromEntries(current), ...choices })}`;

function readAddress() {
  current = new URLSearchParams(location.hash.slice(1) || opening());
}

/** Notes a choice that the view has already shown. Back does not undo it. @param {Choices} choices */
export function remember(choices) {
  history.replaceState(history.state, "", changed(choices));
  readAddress();
}

/** Back returns to the same place on the page, with the focus on the same link. @param {string} target */
export function go(target) {
  const from = document.activeElement?.closest("main a")?.getAttribute("href");
  history.replaceState({ scroll: scrollY, from }, "");
  history.pushState(null, "", target);
  readAddress();
  redraw();
}

/** An editor's web view takes over plain clicks on links, so the page follows them itself. @param {() => void} draw */
export function startRouting(draw) {
  redraw = draw;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    readAddress();
    draw();
  });
  document.body.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    link.focus({ preventScroll: true });
    go(link.getAttribute("href") ?? "");
  });
  readAddress();
  draw();
}

/** @param {PageFunction} each */
export const nameOf = (each) => (chosen("names") === "full" ? each.name : each.label);
/** @param {PageFunction} each @param {Choices} choices */
export const functionAddress = (each, choices = {}) => address({ function: keys().texts.get(each) ?? "", ...choices });

/** A long name breaks after its scopes. @param {string} name */
export const breakable = (name) => name.split(/(?<=::|,)/).flatMap((part) => [part, element("wbr")]);

/** @param {PageFunction} each @param {Choices} choices */
export const functionLink = (each, choices = {}) =>
  element("a", { href: functionAddress(each, choices), title: each.name }, breakable(nameOf(each)));

/** Its link, any doubt about its figures, and its file. @param {PageFunction} each */
export const functionCell = (each) => [
  functionLink(each),
  each.doubt && " ",
  each.doubt && span("tag", each.doubt),
  !each.label.includes(fileName(each.file)) && span("faint wide", ` ${fileName(each.file)}`),
];

/** @param {string} title @param {string} key @param {string} value */
export function toggle(title, key, value) {
  const input = element("input", { type: "checkbox", id: key, checked: chosen(key) === value });
  input.onchange = () => go(changed({ [key]: input.checked ? value : null }));
  return element("label", {}, input, title);
}

/** @param {string} title @param {string} key @param {[string, string][]} options each a value and its title */
export function chooser(title, key, options) {
  const select = element("select", { id: key, ariaLabel: title },
    options.map(([value, text]) => element("option", { value, selected: chosen(key) === value }, text)));
  select.onchange = () => go(changed({ [key]: select.value }));
  return select;
}

/** @param {string} label @param {[string, string, boolean][]} links each a title, an address, and whether it is the one in view */
export const tabs = (label, links) =>
  element("nav", { ariaLabel: label }, links.map(([title, href, isCurrent]) => element("a", { href, ariaCurrent: isCurrent ? "page" : null }, title)));
