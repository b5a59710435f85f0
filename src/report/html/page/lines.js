// The costliest lines of all functions.
import { element, faint, fileName, once, weightText } from "./dom.js";
import { isChosenStall, stallChooser } from "./findings.js";
import { ranked, sourceLine } from "./report.js";
import { breakable, functionAddress, nameOf } from "./route.js";
import { bottleneckOf, shareColumns, stallCell } from "./shares.js";
import { sortedTable } from "./table.js";

/** @typedef {{ owner: PageFunction, cost: LineCost }} OwnedLine */

const allLines = once(() => ranked
  .flatMap((owner) => (owner.lines ?? []).map((cost) => ({ owner, cost })))
  .sort((a, b) => Number(b.cost[1]) - Number(a.cost[1])));

/** @param {OwnedLine} row */
const placeOf = ({ owner, cost }) => (cost[0] ? `${fileName(owner.file)}:${cost[0]}` : "(no line)");

export function linesView() {
  /** @type {Column<OwnedLine>[]} */
  const columns = [
    {
      title: "Line",
      classes: "name",
      cell: (row) => [
        element("a", { href: functionAddress(row.owner, { line: row.cost[0] || null }) }, `${placeOf(row)} `, breakable(nameOf(row.owner))),
        " ",
        faint(element("code", {}, sourceLine(row.owner, row.cost[0])?.trim())),
      ],
    },
    { title: "Own", key: ({ cost }) => cost[1] ?? 0, cell: ({ cost }) => weightText(cost[1]) },
    ...shareColumns((/** @type {OwnedLine} */ { cost }) => cost[2]),
    { title: "Stall", classes: "text", cell: ({ cost }) => stallCell(cost[2], cost[3]) },
  ];
  return sortedTable(columns, {
    hint: "Filter by function or file",
    items: allLines().filter(({ cost }) => isChosenStall(cost[2] && bottleneckOf(cost[2]))),
    textOf: (row) => `${row.owner.name} ${row.owner.file}:${row.cost[0]}`,
    controls: [stallChooser()],
  });
}
