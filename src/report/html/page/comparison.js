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

/** @param {string} verdict @param {string} text */
const verdictText = (verdict, text) => span(verdict === "faster" || verdict === "slower" ? verdict : "faint", text);

/** @param {FunctionDiff} diff */
const changeOf = ({ change }) => change?.value ?? 0;

/** @param {FunctionDiff} diff */
const changeText = (diff) => (diff.change ? `${changeOf(diff) < 0 ? "−" : "+"}${Math.abs(100 * changeOf(diff)).toFixed(2)}%` : "");

/** @param {FunctionDiff} diff */
const fieldLines = ({ fields }) => fields.map(([label, text]) => box("field", faint(`${label}: `), text.replaceAll("`", "")));

/** @param {FunctionDiff} diff */
function diffNameCell(diff) {
  const owner = diff.after && functionsByIdentity().get(identityOf(diff));
  return [...(owner ? functionCell(owner) : [...breakable(diff.name), faint(` ${fileName(diff.file)}`)]), ...fieldLines(diff)];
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
  const { total, functions, warnings, old, oldName, newName, workloads, method } = report.comparison;
  return [
    total && element("h2", {}, "The whole run: ", verdictText(total.verdict, total.outcome), total.size),
    ...(total ? fieldLines(total) : []),
    workloads.length > 0 && box("", paragraph("This page is of the worst of these workloads:"),
      element("ul", {}, workloads.map(({ run, verdict, size }) => element("li", {}, element("code", {}, run), ": ", verdictText(verdict, verdict), size)))),
    ...warningBoxes(warnings),
    box("pair", runBox("Old", oldName, old), runBox("New", newName, report)),
    paragraph(faint(method.replaceAll("`", ""), " Change is in a function's own cycles, as a part of the old run. "),
      old.calls && element("a", { href: address({ view: "flame", colour: "change" }) }, "See the changes in the flame graph")),
    ...sortedTable([
      { title: "Function", classes: "name", key: (diff) => diff.name, cell: diffNameCell },
      ...sideColumns("Old cycles", "before"),
      ...sideColumns("New cycles", "after"),
      { title: "Change", key: changeOf, cell: changeText },
      { title: "Verdict", classes: "text", key: (diff) => diff.verdict, cell: (diff) => verdictText(diff.verdict, diff.outcome) },
    ], {
      hint: "Filter by function or file",
      items: functions.filter((diff) => chosen("all") || (diff.change?.named ?? true)),
      textOf: (diff) => `${diff.name} ${diff.file}`,
      controls: [toggle("Unchanged and small ones too", "all", "1")],
    }),
  ];
}
