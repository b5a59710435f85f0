// A function's callers and callees.
import { countText, element, faint, fileName, groupBy, once, paragraph, section, weightText } from "./dom.js";
import { report, wholeTime } from "./report.js";
import { functionAddress, functionLink } from "./route.js";
import { shareColumns, sharesOfSlots, slotsAt, stallCell, timeAt } from "./shares.js";
import { plainTable } from "./table.js";

/** @typedef {{ caller: PageFunction, callee: PageFunction, line: number, count: number | null, isInlined: boolean, isRough: boolean, weight: number, isKernel: boolean, shares?: Shares }} Arc */

/** Each function's, the costliest first. */
export const arcs = once(() => {
  const { functions = [], arcs: all } = report.calls ?? {};
  /** @type {Arc[]} */
  const list = !all ? [] : all.line.map((line, i) => ({
    caller: report.functions[functions[all.caller[i]]],
    callee: report.functions[functions[all.callee[i]]],
    line,
    count: all.count[i],
    isInlined: all.inlined[i] > 0,
    isRough: all.rough[i] > 0,
    weight: timeAt(all, i) / wholeTime,
    isKernel: all.kernel_cycles[i] > all.cycles[i],
    shares: sharesOfSlots(slotsAt(all, i)),
  })).sort((a, b) => b.weight - a.weight || Number(b.count) - Number(a.count));
  return { from: groupBy(list, (arc) => arc.caller), to: groupBy(list, (arc) => arc.callee) };
});

/** @param {Arc} arc */
export const arcCountText = ({ count, isInlined }) => (count === null ? (isInlined ? "inlined" : "") : countText(count));

/** @param {Arc} arc */
export const arcWeightText = ({ weight, isRough }) => weightText(weight) && `${isRough ? "~" : ""}${weightText(weight)}`;

/** @param {string} title @param {"caller" | "callee"} end @param {Arc[]} rows */
const arcTable = (title, end, rows) => section(`${title}s`, rows.length === 0 ? paragraph(faint("None.")) : plainTable([
  {
    title,
    classes: "name",
    cell: (arc) => [functionLink(arc[end], { part: "calls" }), arc.line > 0 && faint(" at ",
      element("a", { href: functionAddress(arc.caller, { line: arc.line }) }, `${fileName(arc.caller.file)}:${arc.line}`))],
  },
  { title: "Cycles", cell: arcWeightText },
  { title: "Calls", cell: arcCountText },
  ...shareColumns((/** @type {Arc} */ arc) => arc.shares),
  { title: "Stall", classes: "text wide", cell: (arc) => stallCell(arc.shares, arc.isKernel) },
], rows));

/** @param {PageFunction} each */
export const callsPart = (each) => [
  arcTable("Caller", "caller", arcs().to.get(each) ?? []),
  arcTable("Callee", "callee", arcs().from.get(each) ?? []),
  paragraph(faint("A row has the callee's cycles and shares with all that it calls, and counts recursion once. " +
    "Those are from a sample, and ~ marks a thin one. Calls are counted exactly.")),
];
