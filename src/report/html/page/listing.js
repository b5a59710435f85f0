// A pane of source or assembly. It is one stop for Tab, and the arrow keys move through its rows.
import { box, element, span } from "./dom.js";

/** @param {string[]} cells the classes of its cells @param {(Child | Child[])[]} contents */
const cellsOf = (cells, contents) => contents.map((content, i) => span(cells[i], content));

/**
 * @param {string} kind "source" or "assembly"
 * @param {Record<string, string>} columns each title, with the classes of its cells
 * @param {(line: number) => void} onChoose for the line of a row that the reader has moved to
 */
export function makeListing(kind, columns, onChoose) {
  const classes = Object.values(columns);
  const body = box("rows", box("row head", cellsOf(classes, Object.keys(columns))));
  const pane = element("div", { className: `listing ${kind}`, role: "group", ariaLabel: kind, tabIndex: -1 }, body);
  /** @type {HTMLElement[]} */
  const rows = [];
  /** @type {HTMLElement | undefined} */
  let stop;
  /** @param {HTMLElement} row */
  const makeStop = (row) => {
    if (stop) stop.tabIndex = -1;
    (stop = row).tabIndex = 0;
  };
  pane.onkeydown = (event) => {
    const next = rows[rows.findIndex((row) => row === event.target) + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? NaN)];
    if (!next || event.target !== stop) return;
    event.preventDefault();
    next.focus();
  };
  return {
    pane,
    /** What stands between the rows. @param {Node} node */
    note: (node) => body.append(node),
    /** `weight` tells which row of a line is shown first. @param {number} line @param {number} weight @param {(Child | Child[])[]} contents */
    row(line, weight, contents) {
      const row = element("div", { className: "row", tabIndex: -1 }, cellsOf(classes, contents));
      Object.assign(row.dataset, { line, weight });
      row.onfocus = () => {
        makeStop(row);
        onChoose(line);
      };
      if (!stop) makeStop(row);
      rows.push(row);
      body.append(row);
      return row;
    },
    /** Marks the rows of a line, and returns the costliest. It is scrolled to, unless the pane has the focus. @param {number} line */
    mark(line) {
      const own = rows.filter((row) => row.classList.toggle("chosen", row.dataset.line === `${line}`));
      const best = own.sort((a, b) => Number(b.dataset.weight) - Number(a.dataset.weight))[0];
      if (best && !pane.contains(document.activeElement)) {
        pane.scrollTop = best.offsetTop - pane.clientHeight / 3;
        makeStop(best);
      }
      return best;
    },
  };
}
