// Two runs side by side, with the verdicts of `perfcast diff`. The other views are of the newer one.
import { box, countText, element, faint, fileName, once, paragraph, span } from "./dom.js";
import { report } from "./report.js";
import { address, breakable, chosen, functionCell, toggle } from "./route.js";
import { bar, breakdown } from "./shares.js";
import { commandLine, warningBoxes } from "./summary.js";
import { sortedTable } from "./table.js";

/** @param {{ name: string, file: string, line: number }} each */
const identityOf = ({ name, file, line }) => `${name} ${line > 0 ? `${file}:${line}` : ""}`;
const functionsByIdentity = once(() => new Map(report.functions.map((each) => [identityOf(each), each])));

/** @param {DiffSide} side @returns {Shares} */
function sharesOfSide({ shares }) {
  const [retiring, front, bad, back] = ["retiring", "front_end", "bad_speculation", "back_end"].map((key) => 10000 * shares[key]);
  return [retiring, front, bad, back, null, null];
}

/** @param {FunctionDiff} diff */
function verdictCell({ verdict, speedup }) {
  const ratio = speedup && Math.max(speedup, 1 / speedup);
  const isClear = verdict === "faster" || verdict === "slower";
  return span(isClear ? verdict : "faint", verdict, isClear && ratio ? ` by ${ratio.toFixed(ratio < 1.995 ? 2 : ratio < 9.95 ? 1 : 0)}x` : null);
}

/** @param {FunctionDiff} diff */
const changeOf = ({ before, after }) => (after?.cycles ?? 0) - (before?.cycles ?? 0);

/** @param {FunctionDiff} diff */
function diffNameCell(diff) {
  const owner = diff.after && functionsByIdentity().get(identityOf(diff));
  return [...(owner ? functionCell(owner) : [...breakable(diff.name), faint(` ${fileName(diff.file)}`)]), diff.reason && box("faint", diff.reason)];
}

/** @param {string} title @param {"before" | "after"} side @returns {Column<FunctionDiff>[]} */
const sideColumns = (title, side) => [
  { title, classes: "wide", key: (diff) => diff[side]?.cycles ?? 0, cell: ({ [side]: own }) => own?.cycles ? countText(own.cycles) : "" },
  { title: "", classes: "wide bars", cell: ({ [side]: own }) => own && bar(sharesOfSide(own)) },
];

/** @param {string} title @param {string} name @param {RunOutline} run */
const runBox = (title, name, { command, total }) => box("total",
  paragraph(element("b", {}, title), ` ${name}`, total && `: ${countText(total.cycles + total.kernelCycles)} cycles`),
  commandLine(command), total && breakdown(total.shares));

export function comparisonView() {
  if (!report.comparison) return [];
  const { total, functions, warnings, old, oldName, newName } = report.comparison;
  const whole = total?.before?.cycles ?? functions.reduce((sum, diff) => sum + (diff.before?.cycles ?? 0), 0);
  /** @param {FunctionDiff} diff */
  const changeText = (diff) => (whole ? `${changeOf(diff) < 0 ? "−" : "+"}${Math.abs((100 * changeOf(diff)) / whole).toFixed(2)}%` : "");
  return [
    total && element("h2", {}, "The whole run: ", verdictCell(total), total.reason && faint(`, since ${total.reason}`)),
    ...warningBoxes(warnings),
    box("pair", runBox("Old", oldName, old), runBox("New", newName, report)),
    paragraph(faint(report.notes[0], " Change is in a function's own cycles, as a part of the old run. "),
      old.calls && element("a", { href: address({ view: "flame", colour: "change" }) }, "See the changes in the flame graph")),
    ...sortedTable([
      { title: "Function", classes: "name", key: (diff) => diff.name, cell: diffNameCell },
      ...sideColumns("Old cycles", "before"),
      ...sideColumns("New cycles", "after"),
      { title: "Change", key: changeOf, cell: changeText },
      { title: "Verdict", classes: "text", key: (diff) => diff.verdict, cell: verdictCell },
    ], {
      hint: "Filter by function or file",
      items: functions.filter((diff) => chosen("all") || !(diff.minor || diff.verdict === "unchanged"))
        .sort((a, b) => Math.abs(changeOf(b)) - Math.abs(changeOf(a))),
      textOf: (diff) => `${diff.name} ${diff.file}`,
      controls: [toggle("Unchanged and small ones too", "all", "1")],
    }),
  ];
}
