// Tables, with the filter and the order that the address holds. A long one is drawn in parts.
import { box, countText, element, faint, paragraph } from "./dom.js";
import { changed, chosen, go, remember } from "./route.js";
import { tinted } from "./shares.js";

const ROWS_AT_ONCE = 200;

/** Up and Down go from the link of one row to the next. @param {KeyboardEvent} event */
function stepThroughRows(event) {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  /** @type {Element | null | undefined} */
  let next = document.activeElement?.closest("tr");
  do next = event.key === "ArrowDown" ? next?.nextElementSibling : next?.previousElementSibling;
  while (next && !next.querySelector("a"));
  if (!next) return;
  event.preventDefault();
  next.querySelector("a")?.focus();
}

/** @template Row @param {Column<Row>} column @param {Child} content */
function heading(column, content) {
  const cell = element("th", { scope: "col", className: column.classes ?? "" }, content);
  return column.share === undefined ? cell : tinted(cell, column.share);
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows @param {Node[]} headings */
export function plainTable(columns, rows, headings = columns.map((column) => heading(column, column.title))) {
  const body = element("tbody", { onkeydown: stepThroughRows }, rows.map((row) =>
    element("tr", {}, columns.map((column) => element("td", { className: column.classes ?? "" }, column.cell(row))))));
  return box("scrolls", element("table", {}, element("thead", {}, element("tr", {}, headings)), body));
}

/** The first click sorts, the second reverses, and the third restores the order of importance. @template Row @param {Column<Row>} column */
function sortingHeading(column) {
  if (!column.key) return heading(column, column.title);
  const isSorted = chosen("sort") === column.title;
  const isReversed = isSorted && chosen("reverse") !== "";
  const next = { sort: isReversed ? null : column.title, reverse: isSorted && !isReversed ? 1 : null };
  const cell = heading(column, element("button", { id: `sort ${column.title}`, onclick: () => go(changed(next)) }, column.title));
  if (isSorted) cell.ariaSort = isReversed === /name|text/.test(column.classes ?? "") ? "descending" : "ascending";
  return cell;
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows */
function inChosenOrder(columns, rows) {
  const key = columns.find((column) => column.title === chosen("sort"))?.key;
  if (!key) return rows;
  const sign = chosen("reverse") ? -1 : 1;
  return rows.map((row) => ({ row, key: key(row) }))
    .sort((a, b) => sign * (typeof a.key === "string" ? a.key.localeCompare(`${b.key}`) : Number(b.key) - a.key))
    .map(({ row }) => row);
}

/**
 * A filter above what `draw` makes of the items that pass it. Enter opens the first of them.
 * @template Item
 * @param {{ hint: string, items: Item[], textOf: (item: Item) => string, controls?: Child[] }} options
 * @param {(shown: Item[]) => Child} draw
 */
export function filtered({ hint, items, textOf, controls = [] }, draw) {
  const input = element("input", { type: "search", id: "filter", placeholder: hint, ariaLabel: hint, value: chosen("filter") });
  const count = element("output", { className: "faint" });
  const results = box("results");
  const refresh = () => {
    const words = chosen("filter").toLowerCase().split(/\s+/).filter(Boolean);
    const passing = words.length === 0 ? items : items.filter((item) => {
      const text = textOf(item).toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const most = Number(chosen("rows")) || ROWS_AT_ONCE;
    const more = element("button", { id: "more" }, `Show ${countText(Math.min(most, passing.length - most))} more`);
    more.onclick = () => {
      remember({ rows: 2 * most });
      refresh();
      results.querySelectorAll("tbody tr, article")[most]?.querySelector("a")?.focus();
    };
    count.textContent = `${countText(passing.length)} of ${countText(items.length)}`;
    results.replaceChildren(box("", passing.length > 0 ? draw(passing.slice(0, most)) : paragraph(faint("Nothing matches.")), passing.length > most && more));
  };
  input.oninput = () => {
    remember({ filter: input.value, rows: null });
    refresh();
  };
  input.onkeydown = (event) => {
    const first = results.querySelector("a");
    if (!first || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    if (event.key === "Enter") first.click();
    else first.focus();
  };
  refresh();
  return [box("controls", input, controls, count), results];
}

/**
 * `items` come in the order of their importance.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {{ hint: string, items: Row[], textOf: (item: Row) => string, controls?: Child[] }} options
 */
export function sortedTable(columns, options) {
  const restore = chosen("sort") && element("a", { id: "restore", href: changed({ sort: null, reverse: null }) }, "Order by importance");
  return filtered({ ...options, items: inChosenOrder(columns, options.items), controls: [...options.controls ?? [], restore] },
    (rows) => plainTable(columns, rows, columns.map(sortingHeading)));
}
